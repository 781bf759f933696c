/* The period loop and the calls around it, through the public interface. */
#include <json.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "axil/axil.h"
#include "runner.h"

enum { N_CELLS = 6, MOST_SPIKES = 256, MOST_SAMPLES = 1024, N_TRACES = 2 };
static const double dt_ms = 0.025;

/* A ring of six cells, the first kicked at 1 ms. Takes `run`, the ring's delay, and a current
 * that flows from 5 ms into the odd cells. Quotes are single, to be readable. */
static const char ring_format[] =
    "{'format': 1, 'run': {'tstop': 20, %s}, 'cells': {"
    " 'a': {'morphology': {'sections': [{'name': 'soma', 'length': 12, 'diameter': 12}]},"
    "  'paint': [{'on': 'all', 'insert': {'hh': {}}}],"
    "  'place': {'syn': {'at': 'soma(0.5)', 'mechanism': 'ExpSyn', 'set': {'tau': 0.5}},"
    "   'spike': {'at': 'soma(0.5)', 'threshold': -10}}},"
    " 'b': {'morphology': {'sections': [{'name': 'soma', 'length': 12, 'diameter': 12},"
    "   {'name': 'dend', 'parent': 'soma(1)', 'length': 50, 'diameter': 1}]},"
    "  'paint': [{'on': 'all', 'insert': {'hh': {}}}],"
    "  'place': {'syn': {'at': 'soma(0.5)', 'mechanism': 'ExpSyn', 'set': {'tau': 0.5}},"
    "   'clamp': {'at': 'soma(0.5)', 'mechanism': 'IClamp',"
    "    'set': {'delay': 5, 'dur': 1, 'amp': %g}},"
    "   'spike': {'at': 'soma(0.5)', 'threshold': -10},"
    "   'early': {'at': 'soma(0.5)', 'threshold': -66}}}},"
    " 'populations': {'ring': {'cell': ['a', 'b'], 'count': 6}, 'kick': {'spikes': [[1, 1e300]]}},"
    " 'projections': ["
    "  {'from': 'kick', 'to': 'ring', 'target': 'syn', 'rule': {'shift': 0}, 'weight': 0.01,"
    "   'delay': 0},"
    "  {'from': 'ring', 'to': 'ring', 'target': 'syn', 'rule': {'shift': 1}, 'weight': 0.01,"
    "   'detector': 'spike', 'delay': %g}],"
    " 'record': {'g': {'population': 'ring', 'cell': 1, 'of': 'syn', 'variable': 'g'},"
    "  'v': {'population': 'ring', 'cell': 4, 'at': 'soma(0.5)'}}}";
enum { EARLY, SPIKE };

static axil_model *parse(char *text)
{
    for (char *c = strchr(text, '\''); c; c = strchr(c, '\''))
        *c = '"';
    axil_model *model = NULL;
    axil_error *err = NULL;
    axil_status status = axil_model_parse(text, NULL, NULL, &model, &err);
    ck_assert_msg(status == AXIL_OK, "%s", axil_error_message(err));
    return model;
}

static axil_model *ring_model(const char *run, double clamp_nA, double delay_ms)
{
    char text[sizeof ring_format + 128];
    ck_assert_int_gt(snprintf(text, sizeof text, ring_format, run, clamp_nA, delay_ms), 0);
    return parse(text);
}

/* Takes over the model. */
static axil_sim *simulate(axil_model *model, axil_sim_options options)
{
    options.size = sizeof options;
    axil_sim *sim = NULL;
    ck_assert_int_eq(axil_sim_create(model, &options, &sim, NULL), AXIL_OK);
    axil_model_destroy(model);
    return sim;
}

static axil_sim *ring(double delay_ms, axil_sim_options options)
{
    return simulate(ring_model("'sample': 0.025", 0, delay_ms), options);
}

static const axil_sim_options one_thread = {.threads = 1};

typedef struct results {
    int64_t n_spikes, n_samples;
    double spike_ms[MOST_SPIKES], sample_ms[MOST_SAMPLES], values[MOST_SAMPLES][N_TRACES];
    int64_t cell[MOST_SPIKES];
    int32_t detector[MOST_SPIKES];
} results;

static void take(axil_sim *sim, int64_t most, results *r)
{
    int64_t n = r->n_spikes;
    axil_spike_arrays arrays = {.size = sizeof arrays,
                                .capacity = most < MOST_SPIKES - n ? most : MOST_SPIKES - n,
                                .time_ms = r->spike_ms + n,
                                .cell = r->cell + n,
                                .detector = r->detector + n};
    r->n_spikes += axil_sim_take_spikes(sim, &arrays);
    n = r->n_samples;
    r->n_samples += axil_sim_take_traces(sim, most, r->sample_ms + n, r->values[n]);
}

static void finish(axil_sim *sim, results *r)
{
    ck_assert_int_eq(axil_sim_run(sim, 20, NULL), AXIL_OK);
    take(sim, MOST_SAMPLES, r);
    ck_assert_int_eq(axil_sim_spike_count(sim) + axil_sim_trace_sample_count(sim), 0);
    axil_sim_destroy(sim);
}

static void assert_as_one_run(double delay_ms, const results *r)
{
    results whole = {0};
    finish(ring(delay_ms, one_thread), &whole);
    ck_assert_int_eq(r->n_samples, 801);
    ck_assert_mem_eq(r, &whole, sizeof whole);
}

static int64_t reported(const axil_sim *sim, const char *key)
{
    char *text = NULL;
    ck_assert_int_eq(axil_sim_report(sim, &text, NULL), AXIL_OK);
    json_object *report = json_tokener_parse(text), *value = NULL;
    ck_assert(json_object_object_get_ex(report, key, &value));
    int64_t number = json_object_get_int64(value);
    json_object_put(report);
    axil_text_destroy(text);
    return number;
}

static const struct {
    double ms;
    int64_t steps, period_steps;
} delays[] = {{0, 0, 1},     {0.0125, 1, 1}, {0.05, 2, 1},
              {0.075, 3, 1}, {0.11, 4, 2},   {1.525, 61, 30}};
enum { N_DELAYS = sizeof delays / sizeof *delays };

START_TEST(a_spike_arrives_after_its_delay)
{
    axil_sim *sim = ring(delays[_i].ms, one_thread);
    ck_assert_int_eq(reported(sim, "period_steps"), delays[_i].period_steps);
    ck_assert_int_eq(reported(sim, "overlapped"), delays[_i].steps >= 2);
    results r = {0};
    finish(sim, &r);

    /* The three detectors that start above their threshold come first, then the kicked cell. */
    for (int i = 0; i < 3; i++)
        ck_assert(r.spike_ms[i] == 0 && r.cell[i] == 2 * i + 1 && r.detector[i] == EARLY);
    ck_assert(r.cell[3] == 0 && r.detector[3] == SPIKE);
    /* A sample shows the state before its step's events. */
    int64_t arrival = llround(r.spike_ms[3] / dt_ms) + delays[_i].steps;
    ck_assert_double_eq(r.values[arrival][0], 0);
    ck_assert_double_eq_tol(r.values[arrival + 1][0], 0.01 * exp(-dt_ms / 0.5), 1e-12);
    ck_assert_int_gt(r.n_spikes, 3 + N_CELLS);
}
END_TEST

START_TEST(stages_groups_and_partial_takes_change_nothing)
{
    axil_sim *sim = ring(delays[_i].ms, (axil_sim_options){.threads = -1, .group_size = _i + 1});
    results r = {0};
    for (int step = 0, stage = 0; step < 800; step += stage++ * 7 % 45) {
        ck_assert_int_eq(axil_sim_run(sim, step * dt_ms, NULL), AXIL_OK);
        take(sim, stage % 5 == 0 ? 90 : 1, &r);
    }
    finish(sim, &r);
    assert_as_one_run(delays[_i].ms, &r);
}
END_TEST

static int32_t take_and_cancel(axil_sim *sim, double time_ms, void *context)
{
    ck_assert_double_eq(time_ms, axil_sim_time_ms(sim));
    ck_assert_int_eq(axil_sim_run(sim, 20, NULL), AXIL_E_INPUT);
    ck_assert_int_eq(axil_sim_reset(sim, NULL), AXIL_E_INPUT);
    take(sim, MOST_SAMPLES, context);
    return 1;
}

START_TEST(a_cancelled_run_continues_exactly)
{
    results r = {0};
    axil_sim *sim = ring(delays[_i].ms,
                         (axil_sim_options){.progress = take_and_cancel, .progress_context = &r});
    int n_cancelled = 0;
    while (axil_sim_run(sim, 20, NULL) == AXIL_E_CANCELLED) {
        /* Ends inside the batch that was prepared ahead. */
        ck_assert_int_eq(axil_sim_run(sim, axil_sim_time_ms(sim) + dt_ms, NULL), AXIL_OK);
        n_cancelled++;
    }
    ck_assert_int_gt(n_cancelled, 20);
    finish(sim, &r);
    assert_as_one_run(delays[_i].ms, &r);
}
END_TEST

START_TEST(reset_discards_events_in_flight)
{
    axil_sim *sim = ring(1.525, one_thread);
    ck_assert_int_eq(axil_sim_run(sim, 2.9, NULL), AXIL_OK);
    ck_assert_int_eq(reported(sim, "steps"), 116);
    ck_assert_int_eq(reported(sim, "periods"), 4);
    ck_assert_int_eq(reported(sim, "events"), 1);
    ck_assert_int_eq(reported(sim, "spikes"), 4);
    ck_assert_int_eq(axil_sim_reset(sim, NULL), AXIL_OK);
    ck_assert_int_eq(reported(sim, "events") + reported(sim, "periods"), 0);
    results r = {0};
    finish(sim, &r);
    assert_as_one_run(1.525, &r);
}
END_TEST

START_TEST(samples_fall_on_whole_steps)
{
    results every = {0}, some = {0};
    finish(ring(0.11, one_thread), &every);
    finish(simulate(ring_model("'sample': 0.17", 0, 0.11), one_thread), &some);
    ck_assert_int_eq(some.n_samples, 800 / 7 + 1);
    for (int64_t i = 0; i < some.n_samples; i++) {
        ck_assert_double_eq(some.sample_ms[i], (double)(7 * i) * dt_ms);
        ck_assert_double_eq(some.values[i][1], every.values[7 * i][1]);
    }
}
END_TEST

START_TEST(a_failure_names_its_place_and_keeps_results)
{
    axil_sim *sim = simulate(ring_model("'v_limit': 200", 1000, 1.525),
                             (axil_sim_options){.threads = 1, .group_size = _i});
    for (int attempt = 0; attempt < 2; attempt++) {
        axil_error *err = NULL;
        ck_assert_int_eq(axil_sim_run(sim, 20, &err), AXIL_E_NUMERICAL);
        assert_contains(axil_error_message(err), "population ring, cell 1, soma");
        assert_contains(axil_error_message(err), "at 5.025 ms");
        assert_contains(axil_error_message(err), "200 mV (run.v_limit)");
        axil_error_destroy(err);
        ck_assert_int_eq(axil_sim_trace_sample_count(sim), 201);
        ck_assert_int_ge(axil_sim_spike_count(sim), 4);
        ck_assert_int_eq(axil_sim_run(sim, 20, NULL), AXIL_E_INPUT);
        ck_assert_int_eq(axil_sim_reset(sim, NULL), AXIL_OK);
    }
    axil_sim_destroy(sim);
}
END_TEST

START_TEST(wrong_arguments_are_refused)
{
    const struct {
        axil_sim_options options;
        const char *message;
    } wrong[] = {{{.group_size = -2}, "group size is -2"},
                 {{.backend = "fpga"}, "\"fpga\"; expected auto, multicore or gpu"}};
    axil_model *model = ring_model("'seed': 0", 0, 1e300);
    axil_sim *sim = NULL;
    for (size_t i = 0; i < sizeof wrong / sizeof *wrong; i++) {
        axil_sim_options options = wrong[i].options;
        options.size = sizeof options;
        axil_error *err = NULL;
        ck_assert_int_eq(axil_sim_create(model, &options, &sim, &err), AXIL_E_INPUT);
        assert_contains(axil_error_message(err), wrong[i].message);
        axil_error_destroy(err);
    }
    sim = simulate(model, one_thread);
    ck_assert_int_eq(axil_sim_run(sim, 3, NULL), AXIL_OK);
    const double times_ms[] = {2, -1, NAN, INFINITY, 1e300};
    for (int i = 0; i < 5; i++)
        ck_assert_int_eq(axil_sim_run(sim, times_ms[i], NULL), AXIL_E_INPUT);
    ck_assert_int_eq(axil_sim_take_spikes(sim, NULL), -1);
    ck_assert_int_eq(axil_sim_take_traces(sim, -1, NULL, NULL), -1);
    ck_assert_int_eq(axil_sim_run(sim, 4, NULL), AXIL_OK);
    axil_sim_destroy(sim);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("simulation");
    TCase *tests = add_case(suite, "simulation");
    tcase_add_loop_test(tests, a_spike_arrives_after_its_delay, 0, N_DELAYS);
    tcase_add_loop_test(tests, stages_groups_and_partial_takes_change_nothing, 0, N_DELAYS);
    tcase_add_loop_test(tests, a_cancelled_run_continues_exactly, 0, N_DELAYS);
    tcase_add_test(tests, reset_discards_events_in_flight);
    tcase_add_test(tests, samples_fall_on_whole_steps);
    tcase_add_loop_test(tests, a_failure_names_its_place_and_keeps_results, 0, 4);
    tcase_add_test(tests, wrong_arguments_are_refused);
    return suite;
}
