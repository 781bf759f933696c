/* Tables, weights and injected events, against models written with them and plain lists. */
#include "wiring.h"

#include <math.h>
#include <stdlib.h>

enum { N_SPLITS = 3 };

static axil_sim_options split(int index)
{
    return threaded_options(1 + index % N_SPLITS, index % N_SPLITS);
}

static int32_t cancel_once(axil_sim *sim, double time_ms, void *has_cancelled)
{
    (void)sim;
    (void)time_ms;
    bool is_first = !*(bool *)has_cancelled;
    *(bool *)has_cancelled = true;
    return is_first;
}

static text selector_of(int projection, int column)
{
    text selector = {0};
    append(&selector, "{'projection': %d, 'variable': '%s'}", projection, column_names[column]);
    return selector;
}

static void assert_column(axil_sim *sim, int projection, int column, const double *expected,
                          int count)
{
    text selector = selector_of(projection, column);
    double got[MOST_ROWS] = {0};
    int64_t n_got = 0;
    ck_assert_int_eq(axil_sim_get(sim, selector.chars, NULL, 0, &n_got, NULL), AXIL_OK);
    ck_assert_int_eq(n_got, count);
    ck_assert_int_eq(axil_sim_get(sim, selector.chars, got, count, &n_got, NULL), AXIL_OK);
    for (int i = 0; i < count; i++)
        ck_assert_double_eq(got[i], expected[i]);
    free(selector.chars);
}

static void assert_connections(axil_sim *sim, const wiring *net)
{
    for (int p = 0; p < N_PROJECTIONS; p++)
        for (int column = 0; column < N_COLUMNS; column++)
            assert_column(sim, p, column, net->projections[p].columns[column],
                          net->projections[p].count);
}

static void set_weights(axil_sim *sim, int projection, const double *weights, int count)
{
    text selector = selector_of(projection, WEIGHT);
    ck_assert_int_eq(axil_sim_set(sim, selector.chars, weights, count, NULL), AXIL_OK);
    free(selector.chars);
}

static void inject(axil_sim *sim, text *consumed, const double *time_ms, const double *weights,
                   int count)
{
    axil_error *error = NULL;
    if (axil_sim_inject(sim, consumed->chars, time_ms, weights, count, &error) != AXIL_OK)
        ck_abort_msg("%s", axil_error_message(error));
    free(consumed->chars);
    *consumed = (text){0};
}

/* The rest of the run gives the bits of the wiring's files. */
static void assert_runs_as(axil_sim *sim, const wiring *net)
{
    axil_model *written = model_of_wiring(net, AS_FILES);
    results got = empty_results(written), expected = simulate_and_destroy(written);
    run_to(sim, WIRING_TSTOP_MS);
    take_results(sim, &got);
    ck_assert_int_gt(expected.n_spikes, 0);
    assert_same_bits(&got, &expected);
    release_results(&got);
    release_results(&expected);
}

static axil_sim *sim_of(const wiring *net, wiring_form form, axil_sim_options options)
{
    axil_model *model = model_of_wiring(net, form);
    axil_sim *sim = create_sim(model, &options);
    axil_model_destroy(model);
    return sim;
}

/* Stops with events in flight and none delivered. Cancelling also leaves the next batch made. */
static axil_sim *paused_sim(const wiring *net, int index, bool *has_cancelled)
{
    axil_sim_options options = split(index);
    options.progress = cancel_once;
    options.progress_context = has_cancelled;
    *has_cancelled = index % 2;
    axil_sim *sim = sim_of(net, WITH_RULES, options);
    if (*has_cancelled)
        run_to(sim, LEAST_DELAY_MS);
    else
        ck_assert_int_eq(axil_sim_run(sim, WIRING_TSTOP_MS, NULL), AXIL_E_CANCELLED);
    ck_assert_double_eq(axil_sim_time_ms(sim), LEAST_DELAY_MS);
    return sim;
}

START_TEST(connections_are_read_in_the_given_order)
{
    wiring net = random_wiring((uint64_t)_i);
    axil_sim *sim = sim_of(&net, (wiring_form)(_i / N_SPLITS), split(_i));
    assert_connections(sim, &net);
    assert_runs_as(sim, &net);
    axil_sim_destroy(sim);
}
END_TEST

START_TEST(set_weights_reach_events_in_flight_and_outlast_a_reset)
{
    uint64_t seed = (uint64_t)_i;
    wiring net = random_wiring(seed);
    bool has_cancelled = false;
    axil_sim *sim = paused_sim(&net, _i, &has_cancelled);
    for (int p = 0; p < N_PROJECTIONS; p++) {
        double *weights = net.projections[p].columns[WEIGHT];
        int n_given = p == _i ? 1 : net.projections[p].count;
        for (int i = 0; i < net.projections[p].count; i++)
            weights[i] = i < n_given ? random_between(&seed, 0.0002, 0.002) : weights[0];
        set_weights(sim, p, weights, n_given);
    }
    assert_runs_as(sim, &net);
    ck_assert_int_eq(axil_sim_reset(sim, NULL), AXIL_OK);
    assert_connections(sim, &net);
    assert_runs_as(sim, &net);
    axil_sim_destroy(sim);
}
END_TEST

START_TEST(injected_spikes_give_the_bits_of_written_ones_until_a_reset)
{
    wiring net = random_wiring((uint64_t)_i);
    for (int i = N_SPIKES / 2; i < N_SPIKES; i++)
        net.spike_ms[i] += LEAST_DELAY_MS + 0.01 * (i % 3);
    net.spike_ms[N_SPIKES - 1] = LEAST_DELAY_MS;
    net.spike_ms[N_SPIKES - 2] = 1e300;
    wiring before = net;
    before.n_spikes = N_SPIKES / 2;
    bool has_cancelled = false;
    axil_sim *sim = paused_sim(&before, _i, &has_cancelled);
    for (int attempt = 0; attempt < 2; attempt++) {
        for (int i = before.n_spikes; i < N_SPIKES; i++) {
            text train = {0};
            append(&train, "{'population': 'in', 'cell': %g}", net.spike_train[i]);
            inject(sim, &train, &net.spike_ms[i], NULL, 1);
        }
        if (attempt == 0)
            assert_runs_as(sim, &net);
        ck_assert_int_eq(axil_sim_reset(sim, NULL), AXIL_OK);
    }
    assert_runs_as(sim, &before);
    axil_sim_destroy(sim);
}
END_TEST

/* Synapses that only add up, so that rounding shows the order of their events. */
static axil_model *adders(void)
{
    return model_from(
        "{'format': 1, 'run': {'tstop': 2, 'sample': 2}, 'cells': {'ball': {" BALL ", 'place': {"
        "  'sum': {'at': ['soma(0.5)', 'soma(0.5)'], 'mechanism': 'ExpSyn', 'set': {'tau': "
        "1e30}}}}},"
        " 'populations': {'net': {'cell': 'ball', 'count': 4}, 'in': {'spikes': [[0], [0]]}},"
        " 'projections': [{'from': 'in', 'to': 'net', 'target': 'sum', 'rule': 'all', 'weight': 1, "
        "'delay': 1}],"
        " 'record': {'g': {'population': 'net', 'cell': 3, 'of': 'sum', 'site': 1, 'variable': "
        "'g'},"
        "  'other': {'population': 'net', 'cell': 3, 'of': 'sum', 'variable': 'g'}}}");
}

START_TEST(injected_events_follow_simultaneous_ones_in_the_given_order)
{
    enum { N_EVENTS = 90 };
    static const double times_ms[] = {0.995, 1, 1.005}; /* All in one step. */
    const double connection_weight = 0.001;
    uint64_t seed = (uint64_t)_i;
    double time_ms[N_EVENTS], weights[N_EVENTS], expected = 0;
    for (int i = 0; i < N_EVENTS; i++) {
        time_ms[i] = times_ms[random_below(&seed, COUNT(times_ms))];
        /* Large ones cancel in pairs, and wipe out the low bits of what came before. */
        weights[i] =
            i % 3 == 0 ? random_between(&seed, 0, 0.001) : ldexp(1, random_below(&seed, 30));
        if (i % 3 == 2) {
            time_ms[i] = time_ms[i - 1];
            weights[i] = -weights[i - 1];
        }
    }
    for (int slot = 0; slot < COUNT(times_ms); slot++) {
        expected += slot == 1 ? connection_weight : 0;
        for (int i = 0; i < N_EVENTS; i++)
            expected += time_ms[i] == times_ms[slot] ? weights[i] : 0;
    }
    axil_model *model = adders();
    axil_sim_options options = split(_i);
    axil_sim *sim = create_sim(model, &options);
    for (int first = 0; first < N_EVENTS; first += N_EVENTS / 2) {
        text synapse = {0};
        append(&synapse, "{'population': 'net', 'cell': 3, 'of': 'sum', 'site': 1}");
        inject(sim, &synapse, time_ms + first, weights + first, N_EVENTS / 2);
        run_to(sim, 0.5);
    }
    set_weights(sim, 0, &connection_weight, 1);
    results got = empty_results(model);
    run_to(sim, 2);
    take_results(sim, &got);
    ck_assert_double_eq(value_at(&got, 1, 0), expected);
    ck_assert_double_eq(value_at(&got, 1, 1), connection_weight);
    release_results(&got);
    axil_sim_destroy(sim);
    axil_model_destroy(model);
}
END_TEST

START_TEST(plastic_weights_are_read_as_they_are_now)
{
    write_scratch_file("grower.mod",
                       "NEURON { POINT_PROCESS Grower }\n"
                       "NET_RECEIVE(w, first) {\n INITIAL { first = w }\n w = w + first\n}\n");
    axil_model *model = model_from(
        "{'format': 1, 'run': {'tstop': 1}, 'mechanisms': ['grower.mod'], 'cells': {'ball': {" BALL
        ","
        " 'place': {'syn': {'at': 'soma(0.5)', 'mechanism': 'Grower'}}}},"
        " 'populations': {'net': {'cell': 'ball', 'count': 2}, 'in': {'spikes': [[0], [], [0, "
        "0.5]]}},"
        " 'projections': [{'from': 'in', 'to': 'net', 'target': 'syn', 'rule': {'shift': 1}, "
        "'weight': 1, 'delay': 0}]}");
    axil_sim_options options = split(1);
    axil_sim *sim = create_sim(model, &options);
    const double given[] = {3, 5, 7};
    set_weights(sim, 0, given, 3);
    run_to(sim, 1);
    assert_column(sim, 0, WEIGHT, (const double[]){6, 5, 21}, 3);
    ck_assert_int_eq(axil_sim_reset(sim, NULL), AXIL_OK);
    assert_column(sim, 0, WEIGHT, given, 3);
    axil_sim_destroy(sim);
    axil_model_destroy(model);
}
END_TEST

static void assert_refused(axil_status status, axil_error **error, const char *message)
{
    ck_assert_int_eq(status, AXIL_E_INPUT);
    assert_contains(axil_error_message(*error), message);
    axil_error_destroy(*error);
}

#define TRAIN "{'population': 'in', 'cell': 0}"
#define IN_CELL(rest) "{'population': 'net', 'cell': 0" rest "}"
#define SYNAPSE IN_CELL(", 'of': 'syn', 'site': 2")

START_TEST(a_refused_call_changes_nothing)
{
    /* Each call has two times or weights, of which the first is sound. */
    static const struct {
        const char *selector;
        double time_ms, weight; /* Without a time it sets; without a weight it has none. */
        const char *message;
    } calls[] = {
        {TRAIN, 0.9, 0,
         "time 1 is 0.9 ms; expected a finite time, no earlier than the present 1 ms"},
        {TRAIN, NAN, 0, "time 1 is nan ms"},
        {SYNAPSE, INFINITY, 1, "time 1 is inf ms"},
        {SYNAPSE, 2, INFINITY, "weight 1 is inf; expected a finite number"},
        {SYNAPSE, 2, 0, "the weights are missing"},
        {TRAIN, 2, 1, "expected times alone"},
        {"{'population': 'in'}", 2, 0, "names 7 cells; expected one"},
        {"{'population': 'in', 'cell': 0, 'of': 'syn'}", 2, 0, "have no synapses"},
        {"{'projection': 0}", 2, 1, "and nothing else"},
        {IN_CELL(", 'at': 'soma(0.5)'"), 2, 1, "and nothing else"},
        {IN_CELL(""), 2, 1, "of: is missing"},
        {IN_CELL(", 'of': 'syn'"), 2, 1, "site: is missing, and \"syn\" has 3"},
        {IN_CELL(", 'of': 'clamp'"), 2, 1, "(IClamp) receives no events"},
        {IN_CELL(", 'of': 'tally'"), 2, 1, "connect a given spike train to it, and inject there"},
        {"{'projection': 0}", 0, 1, "variable: is missing"},
        {"{'projection': 0, 'variable': 'w'}", 0, 1, "a connection has no \"w\""},
        {"{'projection': 0, 'variable': 'delay'}", 0, 1, "\"delay\" cannot be set"},
        {"{'projection': 0, 'variable': 'weight'}", 0, 1,
         "2 weights for projection 0; expected 40"}};
    wiring net = random_wiring(1);
    axil_sim *sim = sim_of(&net, AS_TABLES, test_options());
    run_to(sim, 1);
    axil_error *error = NULL;
    for (int i = 0; i < COUNT(calls); i++) {
        text selector = {0};
        append(&selector, "%s", calls[i].selector);
        const double time_ms[] = {2, calls[i].time_ms}, weights[] = {0.1, calls[i].weight};
        axil_status status = time_ms[1] == 0
                                 ? axil_sim_set(sim, selector.chars, weights, 2, &error)
                                 : axil_sim_inject(sim, selector.chars, time_ms,
                                                   weights[1] != 0 ? weights : NULL, 2, &error);
        assert_refused(status, &error, calls[i].message);
        free(selector.chars);
    }
    assert_refused(axil_sim_set(sim, "{\"projection\": 5, \"variable\": \"weight\"}",
                                (const double[]){1, 1, 1, 1, NAN}, 5, &error),
                   &error, "weight 4 is nan");
    assert_runs_as(sim, &net);
    axil_sim_destroy(sim);
}
END_TEST

void add_wiring_tests(Suite *suite)
{
    TCase *tests = add_case(suite, "wiring");
    tcase_add_loop_test(tests, connections_are_read_in_the_given_order, 0, 3 * N_SPLITS);
    tcase_add_loop_test(tests, set_weights_reach_events_in_flight_and_outlast_a_reset, 0,
                        2 * N_SPLITS);
    tcase_add_loop_test(tests, injected_spikes_give_the_bits_of_written_ones_until_a_reset, 0,
                        2 * N_SPLITS);
    tcase_add_loop_test(tests, injected_events_follow_simultaneous_ones_in_the_given_order, 0,
                        2 * N_SPLITS);
    tcase_add_test(tests, plastic_weights_are_read_as_they_are_now);
    tcase_add_test(tests, a_refused_call_changes_nothing);
}
