/* When detectors fire, on which step events arrive, and in what order. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "harness.h"

/* Its synapse does not decay, so its conductance is the running sum of the weights received. */
#define COUNTER                                                                                    \
    "'counter': {" BALL ", 'place': {'syn': {'at': 'soma(0.5)', 'mechanism': 'ExpSyn',"            \
    " 'set': {'tau': 1e30}}}}"
#define RECORD_COUNTER "'record': {'g': {'population': 'sink', 'of': 'syn', 'variable': 'g'}}"

/* Rises from -65 mV by 0.25 mV a step. */
#define RAMP_CLAMP                                                                                 \
    "'step': {'at': 'soma(0.5)', 'mechanism': 'IClamp', 'set': {'dur': 100, 'amp': 0.1}}"

/* A threshold that the ramp crosses during the step that ends at `step`. */
static double ramp_threshold_mV(int step)
{
    return -65 + 0.25 * (step - 0.5);
}

/* The sample at a step's start does not show its events yet. */
static int64_t delivery_step(const results *got)
{
    for (int64_t i = 0; i < got->n_samples; i++)
        if (value_at(got, i, 0) != 0)
            return i - 1;
    return -1;
}

static const struct {
    double delay_ms;
    int steps;
} delays[] = {
    {0, 0},     {0.012, 0},   {0.0125 - 1e-8, 0}, {0.0125 - 1e-10, 1}, {0.0125, 1}, {0.025, 1},
    {0.037, 1}, {0.0375, 2},  {0.05, 2},          {0.0625, 3},         {0.075, 3},  {0.1, 4},
    {0.125, 5}, {0.3124, 12}, {0.3125, 13},       {1.0125, 41},
};

START_TEST(given_spike_arrives_on_the_nearest_step)
{
    static const int spike_steps[] = {0, 1, 7, 999, 1000};
    for (int i = 0; i < COUNT(spike_steps); i++) {
        results got = simulate_and_destroy(
            model_from("{'format': 1, 'run': {'tstop': 27}, 'cells': {" COUNTER "},"
                       " 'populations': {'sink': {'cell': 'counter'}, 'in': {'spikes': [[%g]]}},"
                       " 'projections': [{'from': 'in', 'to': 'sink', 'target': 'syn',"
                       "  'rule': 'all', 'weight': 0.001, 'delay': %.17g}], " RECORD_COUNTER "}",
                       spike_steps[i] * DT_MS, delays[_i].delay_ms));
        ck_assert_int_eq(delivery_step(&got), spike_steps[i] + delays[_i].steps);
        ck_assert_int_eq(got.n_spikes, 0); /* Given spikes are not reported. */
        release_results(&got);
    }
}
END_TEST

static axil_model *ramp_into_counter(int spike_step, double delay_ms)
{
    return model_from("{'format': 1, 'run': {'tstop': 3}, 'cells': {" COUNTER ","
                      "  'ramp': {" BALL ", 'place': {" RAMP_CLAMP ","
                      "   'spike': {'at': 'soma(0.5)', 'threshold': %.17g}}}},"
                      " 'populations': {'sink': {'cell': 'counter'}, 'in': {'cell': 'ramp'}},"
                      " 'projections': [{'from': 'in', 'to': 'sink', 'target': 'syn',"
                      "  'rule': 'all', 'weight': 0.001, 'delay': %.17g}], " RECORD_COUNTER "}",
                      ramp_threshold_mV(spike_step), delay_ms);
}

static void assert_one_spike_and_event(const results *got, int spike_step, int delay_steps)
{
    ck_assert_int_eq(got->n_spikes, 1);
    ck_assert_double_eq_tol(got->spikes[0].time_ms, spike_step * DT_MS, 1e-12);
    ck_assert_int_eq(delivery_step(got), spike_step + delay_steps);
    ck_assert_double_eq(value_at(got, got->n_samples - 1, 0), 0.001);
}

/* The spike falls on every place in a period. At step 0 the detector starts above threshold. */
START_TEST(fired_spike_arrives_on_the_nearest_step)
{
    for (int spike_step = 0; spike_step <= delays[_i].steps / 2 + 3; spike_step++) {
        results got = simulate_and_destroy(ramp_into_counter(spike_step, delays[_i].delay_ms));
        assert_one_spike_and_event(&got, spike_step, delays[_i].steps);
        release_results(&got);
    }
}
END_TEST

START_TEST(crossing_in_the_last_step_is_reported_once_in_that_run)
{
    axil_model *model = ramp_into_counter(13, delays[_i].delay_ms);
    axil_sim *sim = create_sim(model, NULL);
    run_to(sim, 12 * DT_MS);
    ck_assert_int_eq(axil_sim_spike_count(sim), 0);
    run_to(sim, 13 * DT_MS);
    ck_assert_int_eq(axil_sim_spike_count(sim), 1);
    run_to(sim, 13 * DT_MS);
    run_to(sim, 3);
    results got = empty_results(model);
    take_results(sim, &got);
    ck_assert_int_eq(got.n_samples, 121);
    assert_one_spike_and_event(&got, 13, delays[_i].steps);
    release_results(&got);
    axil_sim_destroy(sim);
    axil_model_destroy(model);
}
END_TEST

START_TEST(detector_that_starts_above_fires_at_zero_after_each_reset)
{
    axil_model *model = ramp_into_counter(0, 1);
    axil_sim *sim = create_sim(model, NULL);
    for (int i = 0; i < 2; i++) {
        ck_assert_int_eq(axil_sim_spike_count(sim), 1);
        run_to(sim, 3);
        results got = empty_results(model);
        take_results(sim, &got);
        assert_one_spike_and_event(&got, 0, 40);
        release_results(&got);
        ck_assert_int_eq(axil_sim_reset(sim, NULL), AXIL_OK);
    }
    axil_sim_destroy(sim);
    axil_model_destroy(model);
}
END_TEST

START_TEST(detector_fires_again_only_after_falling_below)
{
    /* Up for 20 steps, down for 20, then up: step 10, and step 50. */
    results got = simulate_and_destroy(model_from(
        "{'format': 1, 'run': {'tstop': 3}, 'cells': {'ramp': {" BALL ", 'place': {" RAMP_CLAMP ","
        "  'dip': {'at': 'soma(0.5)', 'mechanism': 'IClamp',"
        "   'set': {'delay': 0.5, 'dur': 0.5, 'amp': -0.2}},"
        "  'spike': {'at': 'soma(0.5)', 'threshold': %.17g}}}},"
        " 'populations': {'cell': {'cell': 'ramp'}}}",
        ramp_threshold_mV(10)));
    ck_assert_int_eq(got.n_spikes, 2);
    ck_assert_double_eq_tol(got.spikes[0].time_ms, 10 * DT_MS, 1e-12);
    ck_assert_double_eq_tol(got.spikes[1].time_ms, 50 * DT_MS, 1e-12);
    release_results(&got);
}
END_TEST

/* Every source spikes at 0, and every event is due on step 40. In the order of delivery: */
static const struct {
    const char *population, *detector;
    double delay_ms;
    int cell, place_in_model;
} arrivals[] = {
    {"c", NULL, 0.995, 1, 6}, {"a", NULL, 1, 0, 9},     {"a", NULL, 1, 1, 2}, {"b", "x", 1, 0, 8},
    {"b", "y", 1, 0, 4},      {"b", "x", 1, 1, 1},      {"b", "x", 1, 1, 7},  {"b", "y", 1, 1, 3},
    {"c", NULL, 1, 0, 0},     {"a", NULL, 1.005, 0, 5},
};

/* Each arrival is a projection of two rows. */
enum { N_ARRIVALS = COUNT(arrivals), N_WEIGHTS = 2 * N_ARRIVALS };

static void append_arrival(text *json, int index, const double weights_uS[2])
{
    char name[32], rows[128];
    (void)snprintf(name, sizeof name, "arrival-%d.csv", index);
    (void)snprintf(rows, sizeof rows, "source,cell,weight\n%d,0,%.17g\n%d,0,%.17g\n",
                   arrivals[index].cell, weights_uS[0], arrivals[index].cell, weights_uS[1]);
    write_scratch_file(name, rows);
    append(json, "{'from': '%s', 'to': 'sink', 'target': 'syn', 'rule': {'file': '%s'}",
           arrivals[index].population, name);
    if (arrivals[index].detector)
        append(json, ", 'detector': '%s'", arrivals[index].detector);
    append(json, ", 'delay': %g}", arrivals[index].delay_ms);
}

static axil_model *simultaneous_events(const double weights_uS[N_WEIGHTS])
{
    text json = {0};
    append(&json, "{'format': 1, 'run': {'tstop': 1.025}, 'cells': {" COUNTER ","
                  "  'eager': {" BALL ", 'place': {'y': {'at': 'soma(0.5)', 'threshold': -80},"
                  "   'x': {'at': 'soma(0.5)', 'threshold': -70}}}},"
                  " 'populations': {'c': {'spikes': [[0], [0]]}, 'sink': {'cell': 'counter'},"
                  "  'b': {'cell': 'eager', 'count': 2}, 'a': {'spikes': [[0], [0]]}},"
                  " 'projections': [");
    for (int place = 0; place < N_ARRIVALS; place++) {
        append(&json, "%s", comma(place));
        for (int i = 0; i < N_ARRIVALS; i++)
            if (arrivals[i].place_in_model == place)
                append_arrival(&json, i, &weights_uS[2 * (size_t)i]);
    }
    append(&json, "], " RECORD_COUNTER "}");
    return model_from_text(&json);
}

/* Addition rounds differently in another order. Each set of weights exposes an exchange of two
 * neighbours with a chance of about one in six, so there are many sets. */
START_TEST(simultaneous_events_go_by_time_then_source_then_order_given)
{
    for (uint64_t trial = 0; trial < 60; trial++) {
        uint64_t seed = trial;
        double weights_uS[N_WEIGHTS], sum_uS = 0;
        for (int i = 0; i < N_WEIGHTS; i++) {
            /* The sum stays small, so that later additions keep the earlier ones' last bits. */
            weights_uS[i] = random_between(&seed, -1e-3, 1e-3) - 0.9 * sum_uS;
            sum_uS += weights_uS[i];
        }
        axil_model *model = simultaneous_events(weights_uS);
        axil_sim_options options = threaded_options(1, (int64_t)trial % 3);
        results got = simulate(model, &options);
        ck_assert_int_eq(delivery_step(&got), 40);
        ck_assert_double_eq(value_at(&got, 41, 0), sum_uS);
        release_results(&got);
        axil_model_destroy(model);
    }
}
END_TEST

START_TEST(spikes_are_sorted_by_time_population_cell_and_detector)
{
    results got = simulate_and_destroy(model_from(
        "{'format': 1, 'run': {'tstop': 1}, 'cells': {'ramp': {" BALL ", 'place': {" RAMP_CLAMP ","
        "  'z': {'at': 'soma(0.5)', 'threshold': %.17g},"
        "  'y': {'at': 'soma(0.5)', 'threshold': %.17g},"
        "  'x': {'at': 'soma(0.5)', 'threshold': %.17g},"
        "  'w': {'at': 'soma(0.5)', 'threshold': %.17g}}}},"
        " 'populations': {'b': {'cell': 'ramp', 'count': 20}, 'a': {'cell': 'ramp', 'count': 20}}}",
        ramp_threshold_mV(3), ramp_threshold_mV(3), ramp_threshold_mV(4), ramp_threshold_mV(4)));
    results expected = {0};
    for (int i = 0; i < 160; i++) {
        bool is_late = i >= 80;
        add_spike(&expected, (spike){.time_ms = (3 + is_late) * DT_MS,
                                     .population = i / 40 % 2,
                                     .cell = i / 2 % 20,
                                     .detector = (is_late ? 0 : 2) + i % 2});
    }
    assert_close(&got, &expected, 0);
    release_results(&got);
    release_results(&expected);
}
END_TEST

START_TEST(recorded_synapse_is_not_merged_with_its_like)
{
    results got = simulate_and_destroy(model_from(
        "{'format': 1, 'run': {'tstop': 2, 'sample': 2}, 'cells': {'ball': {" BALL ", 'place': {"
        "  'syn': {'at': {'spread': 'soma', 'count': 4}, 'mechanism': 'ExpSyn',"
        "   'set': {'tau': 2}}}}},"
        " 'populations': {'sink': {'cell': 'ball', 'count': 2},"
        "  'in': {'spikes': [[0], [0.5], [1], [1.5]]}},"
        " 'projections': [{'from': 'in', 'to': 'sink', 'target': 'syn', 'rule': 'all',"
        "  'weight': 0.001, 'delay': 0}],"
        " 'record': {'second': {'population': 'sink', 'of': 'syn', 'site': 1, 'variable': 'g'},"
        "  'third': {'population': 'sink', 'cell': 1, 'of': 'syn', 'site': 2, 'variable': 'g'}}}"));
    ck_assert_double_eq_tol(value_at(&got, 1, 0), 0.001 * exp(-1.5 / 2), 1e-16);
    ck_assert_double_eq_tol(value_at(&got, 1, 1), 0.001 * exp(-1.0 / 2), 1e-16);
    release_results(&got);
}
END_TEST

/* From NEURON 9.0.2: for each clamp below, a 1 where the rounding of its clock makes the edge come
 * one step later than exact arithmetic would. */
static const struct {
    double dt_ms;
    const char *starts_late, *ends_late;
} clamp_edges[] = {
    {0.02, "010000000000000", "000000000000000"}, {0.03, "000000000011111", "000000011111111"},
    {0.04, "010000000000000", "000000000000000"}, {0.1, "010000111111111", "000111111111111"},
    {0.2, "010000111111111", "000111111111111"},
};

START_TEST(clamp_edges_on_half_steps_fall_as_in_neuron)
{
    double dt_ms = clamp_edges[_i].dt_ms;
    for (int first = 1; first < 60; first += 4) {
        int start = first + (clamp_edges[_i].starts_late[first / 4] == '1');
        int end = first + 10 + (clamp_edges[_i].ends_late[first / 4] == '1');
        results got = simulate_and_destroy(
            model_from("{'format': 1, 'run': {'tstop': %g, 'dt': %g}, 'cells': {'ball': {" BALL ","
                       "  'place': {'step': {'at': 'soma(0.5)', 'mechanism': 'IClamp',"
                       "   'set': {'delay': %g, 'dur': %g, 'amp': 0.01}}}}},"
                       " 'populations': {'cell': {'cell': 'ball'}},"
                       " 'record': {'i': {'population': 'cell', 'of': 'step', 'variable': 'i'}}}",
                       80 * dt_ms, dt_ms, (first + 0.5) * dt_ms, 10 * dt_ms));
        for (int step = 0; step < 80; step++)
            ck_assert_double_eq(value_at(&got, step + 1, 0),
                                step >= start && step < end ? 0.01 : 0);
        release_results(&got);
    }
}
END_TEST

START_TEST(sample_interval_on_a_half_step_goes_to_the_even_one)
{
    static const double sample_ms[] = {0.625, 0.875}, rounded_ms[] = {0.5, 1};
    results got = simulate_and_destroy(
        model_from("{'format': 1, 'run': {'tstop': 2, 'dt': 0.25, 'sample': %g},"
                   " 'cells': {" COUNTER "}, 'populations': {'sink': {'cell': 'counter'}},"
                   " " RECORD_COUNTER "}",
                   sample_ms[_i]));
    ck_assert_double_eq(got.time_ms[1], rounded_ms[_i]);
    release_results(&got);
}
END_TEST

void add_event_tests(Suite *suite)
{
    TCase *tests = add_case(suite, "events");
    tcase_add_loop_test(tests, given_spike_arrives_on_the_nearest_step, 0, COUNT(delays));
    tcase_add_loop_test(tests, fired_spike_arrives_on_the_nearest_step, 0, COUNT(delays));
    tcase_add_loop_test(tests, crossing_in_the_last_step_is_reported_once_in_that_run, 0,
                        COUNT(delays));
    tcase_add_test(tests, detector_that_starts_above_fires_at_zero_after_each_reset);
    tcase_add_test(tests, detector_fires_again_only_after_falling_below);
    tcase_add_test(tests, simultaneous_events_go_by_time_then_source_then_order_given);
    tcase_add_test(tests, spikes_are_sorted_by_time_population_cell_and_detector);
    tcase_add_test(tests, recorded_synapse_is_not_merged_with_its_like);
    tcase_add_loop_test(tests, clamp_edges_on_half_steps_fall_as_in_neuron, 0, COUNT(clamp_edges));
    tcase_add_loop_test(tests, sample_interval_on_a_half_step_goes_to_the_even_one, 0, 2);
}
