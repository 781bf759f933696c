/* A network of artificial cells and cable cells with calcium gives the same bits however its run
 * is divided. */
#include <stdlib.h>

#include "harness.h"

enum { N_CELLS = 12, CABLES = 0, LEAKY = 1, PACERS = 2 };
static const double tstop_ms = 8;

/* Events that come late, periods of one step without overlap and with it, and long periods. */
static const double min_delays_ms[] = {0, DT_MS, 0.06, 0.43};

static void append_projection(text *json, uint64_t *seed, const char *from, const char *to,
                              const char *target, double most_weight, double min_delay_ms)
{
    text edges = {0}, name = {0};
    append(&name, "%s-%s-%s.csv", from, to, target);
    append(&edges, "source,cell,weight,delay\n");
    for (int i = 0; i < 2 * N_CELLS; i++) {
        int source = random_below(seed, N_CELLS);
        double weight = random_between(seed, 0, most_weight);
        double delay_ms = min_delay_ms + (i % 2 ? random_between(seed, 0, 1) : 0);
        append(&edges, "%d,%d,%g,%g\n", source, i / 2, weight, delay_ms);
    }
    write_scratch_file(name.chars, edges.chars);
    append(json, "%s{'from': '%s', 'to': '%s', 'target': '%s', 'rule': {'file': '%s'}}",
           comma(json->chars[json->length - 1] != '['), from, to, target, name.chars);
    free(edges.chars);
    free(name.chars);
}

static void append_cell_types(text *json)
{
    for (int i = 0; i < 2; i++)
        append(json,
               "%s'cable%d': {'morphology': {'sections': ["
               "  {'name': 'soma', 'length': 12, 'diameter': 12},"
               "  {'name': 'dend', 'parent': 'soma(1)', 'length': %d, 'diameter': 1}]},"
               " 'paint': [{'on': 'all', 'insert': {'hh': {}, 'pool': {}}}], 'place': {"
               "  'tally': {'at': ['soma(0.5)', 'dend(0.5)'], 'mechanism': 'Tally',"
               "   'set': {'gain': 0.01}},"
               "  'syn': {'at': 'dend(0.5)', 'mechanism': 'ExpSyn', 'set': {'tau': 1}},"
               "  'pulse': {'at': 'soma(0.5)', 'mechanism': 'IClamp',"
               "   'set': {'delay': 3.0125, 'dur': 1, 'amp': 0.1}},"
               "  'spike': {'at': 'soma(0.5)', 'threshold': -10}}},"
               " 'leaky%d': {'place': {'out': {'mechanism': 'Leaky', 'set': {'tau': %g}}}},"
               " 'pacer%d': {'place': {'out': {'mechanism': 'Pacer',"
               "  'set': {'start': %g, 'interval': 0.4875, 'lead': %g}}}}",
               comma(i), i, 50 + 90 * i, i, 0.9 + i, i, 0.11 * i, 1.3 * i);
}

static axil_model *mixed_network(int variant)
{
    uint64_t seed = (uint64_t)variant;
    double delay_ms = min_delays_ms[variant];
    text json = {0};
    append(&json, "{'format': 1, 'run': {'tstop': %g, 'method': '%s'}, " MECHANISMS ", 'cells': {",
           tstop_ms, method_name(variant % 2));
    append_cell_types(&json);
    append(&json,
           "}, 'populations': {'cables': {'cell': ['cable0', 'cable1'], 'count': %d},"
           " 'leaky': {'cell': ['leaky0', 'leaky1'], 'count': %d},"
           " 'pacers': {'cell': ['pacer0', 'pacer1'], 'count': %d}}, 'projections': [",
           N_CELLS, N_CELLS, N_CELLS);
    append_projection(&json, &seed, "pacers", "leaky", "out", 0.3, delay_ms);
    append_projection(&json, &seed, "leaky", "leaky", "out", 1, delay_ms);
    append_projection(&json, &seed, "cables", "leaky", "out", -0.5, delay_ms);
    append_projection(&json, &seed, "leaky", "cables", "tally", 1, delay_ms);
    append_projection(&json, &seed, "cables", "cables", "tally", 1, delay_ms);
    append_projection(&json, &seed, "pacers", "cables", "syn", 0.002, delay_ms);
    append(&json, "], 'record': {");
    for (int i = 0; i < N_CELLS; i++)
        append(&json,
               "%s'cai%d': {'population': 'cables', 'cell': %d, 'at': 'soma(0.5)',"
               "  'variable': 'cai'},"
               " 'v%d': {'population': 'cables', 'cell': %d, 'at': 'dend(0.9)'},"
               " 'h%d': {'population': 'cables', 'cell': %d, 'of': 'tally', 'variable': 'history'}",
               comma(i), i, i, i, i, i, i);
    append(&json, "}}");
    return model_from_text(&json);
}

/* Also checks that it is sorted, and that every part of the network took part. */
static results one_plain_run(const axil_model *model)
{
    results plain = simulate(model, NULL), sorted = empty_results(model);
    int64_t n_spikes[3] = {0};
    for (int64_t i = 0; i < plain.n_spikes; i++) {
        n_spikes[plain.spikes[i].population]++;
        add_spike(&sorted, plain.spikes[i]);
    }
    sort_spikes(&sorted);
    ck_assert(same_spikes(&plain, &sorted));
    ck_assert(n_spikes[CABLES] >= N_CELLS && n_spikes[LEAKY] > N_CELLS && n_spikes[PACERS] > 0);
    ck_assert_double_gt(value_at(&plain, plain.n_samples - 1, 0), 2e-4);
    release_results(&sorted);
    return plain;
}

static void finish_and_compare(axil_sim *sim, results *got, const results *expected, bool is_staged)
{
    take_results(sim, got);
    if (is_staged)
        sort_spikes(got);
    assert_same_bits(got, expected);
    release_results(got);
    axil_sim_destroy(sim);
}

START_TEST(threads_group_size_and_reset_change_nothing)
{
    static const int64_t splits[][2] = {{1, 1}, {2, 0}, {3, 7}};
    axil_model *model = mixed_network(_i);
    results expected = one_plain_run(model), got = empty_results(model);
    for (int i = 0; i < COUNT(splits); i++) {
        axil_sim_options options = threaded_options(splits[i][0], splits[i][1]);
        axil_sim *sim = create_sim(model, &options);
        run_to(sim, 1.7 * i);
        ck_assert_int_eq(axil_sim_reset(sim, NULL), AXIL_OK);
        run_to(sim, tstop_ms);
        finish_and_compare(sim, &got, &expected, false);
    }
    release_results(&expected);
    axil_model_destroy(model);
}
END_TEST

static int32_t take_and_cancel(axil_sim *sim, double time_ms, void *context)
{
    (void)time_ms;
    take_results(sim, context);
    return 1;
}

/* With stages, some of which end inside the batch that was made before cancelling. */
START_TEST(pauses_change_nothing_but_the_order_across_stages)
{
    axil_model *model = mixed_network(_i / 2);
    bool is_staged = _i % 2;
    results expected = one_plain_run(model), got = empty_results(model);
    axil_sim_options options = threaded_options(2, 20);
    options.progress = take_and_cancel;
    options.progress_context = &got;
    axil_sim *sim = create_sim(model, &options);
    uint64_t seed = (uint64_t)_i;
    int n_cancelled = 0;
    for (; axil_sim_run(sim, tstop_ms, NULL) == AXIL_E_CANCELLED; n_cancelled++)
        if (is_staged)
            run_to(sim, axil_sim_time_ms(sim) + DT_MS * random_below(&seed, 2));
    ck_assert_int_gt(n_cancelled, 20);
    finish_and_compare(sim, &got, &expected, is_staged);
    release_results(&expected);
    axil_model_destroy(model);
}
END_TEST

void add_mixed_tests(Suite *suite)
{
    TCase *tests = add_case(suite, "mixed");
    tcase_add_loop_test(tests, threads_group_size_and_reset_change_nothing, 0,
                        COUNT(min_delays_ms));
    tcase_add_loop_test(tests, pauses_change_nothing_but_the_order_across_stages, 0,
                        2 * COUNT(min_delays_ms));
}
