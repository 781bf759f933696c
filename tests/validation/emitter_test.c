/* Artificial cells: when their spikes are, when those arrive, and how the caller gets them. */
#include <math.h>
#include <stdlib.h>

#include "harness.h"

/* A cell type, up to its settings. Four braces close it. */
#define PACER "{'place': {'out': {'mechanism': 'Pacer', 'set': {"
#define LINK "'target': 'out', 'weight': 1"

START_TEST(generator_fires_at_its_own_times)
{
    /* From time 0, between steps, several times in a step, and dated many periods ahead. */
    static const double start_ms[] = {0, 0.31, 0.004, 0},
                        interval_ms[] = {0.77, 0.413, 0.0071, 0.3}, lead_ms[] = {0, 0, 0, 27.01};
    axil_model *model =
        model_from("{'format': 1, 'run': {'tstop': 30}, " MECHANISMS ", 'cells': {"
                   " 'pacer': " PACER "'start': %g, 'interval': %g, 'lead': %g}}}}},"
                   " 'populations': {'p': {'cell': 'pacer', 'count': 3}}}",
                   start_ms[_i], interval_ms[_i], lead_ms[_i]);
    axil_sim *sim = create_sim(model, NULL);
    results got = empty_results(model), expected = got;
    run_to(sim, 30);
    take_results(sim, &got);
    /* The run ends before the events of its last half step. */
    for (double t_ms = start_ms[_i]; t_ms < 30 - DT_MS / 2 && t_ms + lead_ms[_i] <= 30;) {
        for (int cell = 0; cell < 3; cell++)
            add_spike(&expected, (spike){.time_ms = t_ms + lead_ms[_i], .cell = cell});
        t_ms += interval_ms[_i];
    }
    assert_same_bits(&got, &expected);
    ck_assert_double_eq(reported(sim, "spikes"), (double)expected.n_spikes);
    ck_assert_double_eq(reported(sim, "cells"), 3);
    ck_assert_double_eq(reported(sim, "compartments"), 0);
    release_results(&got);
    release_results(&expected);
    axil_sim_destroy(sim);
    axil_model_destroy(model);
}
END_TEST

static const double delays_ms[] = {0, 0.004, 0.0249, 0.025, 0.04, 0.05, 0.0749, 0.1, 0.137, 0.5};

/* Spikes go round a ring of relays, which `source` enters at cell 0. */
static axil_model *relay_ring(double start_ms, double lead_ms, double delay_ms, int n_relays)
{
    return model_from(
        "{'format': 1, 'run': {'tstop': 3}, " MECHANISMS ", 'cells': {"
        " 'pacer': " PACER "'start': %.17g, 'lead': %g}}}}, 'relay': " PACER "}}}}},"
        " 'populations': {'source': {'cell': 'pacer'}, 'ring': {'cell': 'relay', 'count': %d}},"
        " 'projections': ["
        "  {'from': 'source', 'to': 'ring', " LINK ", 'rule': {'shift': 0}, 'delay': %g},"
        "  {'from': 'ring', 'to': 'ring', " LINK ", 'rule': {'shift': 1}, 'delay': %g}],"
        " 'record': {'heard': {'population': 'ring', 'of': 'out', 'variable': 'heard'}}}",
        start_ms, lead_ms, n_relays, delay_ms, delay_ms);
}

static int64_t step_of(double time_ms)
{
    return (int64_t)floor((time_ms + 1e-9) / DT_MS + 0.5);
}

START_TEST(emitted_event_arrives_on_its_step_or_the_next_possible)
{
    /* While initialising, and at both ends of steps all through a period. */
    static const double starts_ms[] = {0, 0.0125, 0.0374, 0.0625, 0.0875, 0.2375, 0.2624, 0.4875};
    for (int i = 0; i < 2 * COUNT(starts_ms); i++) {
        double start_ms = starts_ms[i / 2], lead_ms = i % 2 ? 1.003 : 0;
        double arrival_ms = start_ms + lead_ms + delays_ms[_i];
        int64_t step = step_of(arrival_ms);
        if (start_ms > 0 && step == step_of(start_ms))
            step++;
        results got = simulate_and_destroy(relay_ring(start_ms, lead_ms, delays_ms[_i], 2));
        ck_assert_double_eq(value_at(&got, step, 0), -1);
        ck_assert_double_eq(value_at(&got, step + 1, 0), arrival_ms);
        release_results(&got);
    }
}
END_TEST

/* Below a step of delay each hop still takes a step, so the spikes fall behind the simulation. */
START_TEST(chain_keeps_exact_times_and_sorted_spikes)
{
    enum { N_RELAYS = 5, RING = 0, SOURCE = 1, N_STEPS = 120 };
    axil_model *model = relay_ring(0.2376, 0, delays_ms[_i], N_RELAYS);
    results expected = empty_results(model);
    double t_ms = 0.2376;
    add_spike(&expected, (spike){.time_ms = t_ms, .population = SOURCE});
    for (int64_t hop = 0, step = step_of(t_ms);; hop++) {
        t_ms += delays_ms[_i];
        step = step_of(t_ms) > step ? step_of(t_ms) : step + 1;
        if (step >= N_STEPS)
            break;
        add_spike(&expected, (spike){.time_ms = t_ms, .population = RING, .cell = hop % N_RELAYS});
    }
    sort_spikes(&expected);
    for (int64_t group_size = 0; group_size < 3; group_size++) {
        axil_sim_options options = threaded_options(2, group_size);
        results got = simulate(model, &options);
        got.n_samples = 0;
        assert_same_bits(&got, &expected);
        release_results(&got);
    }
    release_results(&expected);
    axil_model_destroy(model);
}
END_TEST

START_TEST(a_stage_releases_spikes_up_to_its_end)
{
    axil_model *model =
        model_from("{'format': 1, 'run': {'tstop': 3}, " MECHANISMS ", 'cells': {"
                   " 'ahead': " PACER "'start': 0, 'lead': 1}}}},"
                   " 'late': " PACER "'start': 0.99}}}},"
                   " 'far': " PACER "'start': 0, 'lead': 1.001}}}}},"
                   " 'populations': {'p': {'cell': ['ahead', 'late', 'far'], 'count': 3}}}");
    axil_sim *sim = create_sim(model, NULL);
    for (int attempt = 0; attempt < 2; attempt++) {
        results got = empty_results(model);
        run_to(sim, 1 - DT_MS);
        ck_assert_int_eq(axil_sim_spike_count(sim), 0);
        /* A reset must forget the two that are held. */
        ck_assert_int_eq(axil_sim_reset(sim, NULL), AXIL_OK);
        run_to(sim, 1);
        ck_assert_int_eq(axil_sim_spike_count(sim), 1);
        run_to(sim, 3);
        take_results(sim, &got);
        ck_assert_int_eq(got.n_spikes, 3);
        ck_assert(got.spikes[0].time_ms == 1 && got.spikes[1].time_ms == 0.99 &&
                  got.spikes[2].time_ms == 1.001);
        release_results(&got);
        ck_assert_int_eq(axil_sim_reset(sim, NULL), AXIL_OK);
    }
    axil_sim_destroy(sim);
    axil_model_destroy(model);
}
END_TEST

/* leaky.mod's parameters. */
static const double tau_ms = 2, drive = 1.5, refractory_ms = 0.7;

static double time_to_fire_ms(double m)
{
    return m >= 1 ? 0 : tau_ms * log((drive - m) / (drive - 1));
}

/* One Leaky cell's spikes, for inputs of one weight at rising times. */
static results fire_plainly(const results *inputs, double weight, double delay_ms, double end_ms)
{
    results fired = {0};
    double m = 0, since_ms = 0;
    for (int64_t i = 0; i <= inputs->n_spikes; i++) {
        double t_ms = i < inputs->n_spikes ? inputs->spikes[i].time_ms + delay_ms : end_ms;
        while (since_ms + time_to_fire_ms(m) < fmin(t_ms, end_ms)) {
            add_spike(&fired, (spike){.time_ms = since_ms + time_to_fire_ms(m)});
            since_ms += time_to_fire_ms(m) + refractory_ms;
            m = 0;
        }
        if (t_ms >= since_ms) {
            m = drive + (m - drive) * exp((since_ms - t_ms) / tau_ms) + weight;
            since_ms = t_ms;
        }
    }
    return fired;
}

START_TEST(chain_of_integrate_and_fire_cells_matches_a_plain_one)
{
    static const double weights[] = {0.21, -0.35, 1.2}, chain_delays_ms[] = {0.31, 0.03, 1.7};
    const double end_ms = 60 - DT_MS / 2;
    text json = {0};
    append(&json, "{'format': 1, 'run': {'tstop': 60}, " MECHANISMS ","
                  " 'cells': {'leaky': {'place': {'out': {'mechanism': 'Leaky'}}}},"
                  " 'populations': {'p1': {'cell': 'leaky'}, 'p2': {'cell': 'leaky'},"
                  "  'p3': {'cell': 'leaky'}, 'p0': {'spikes': [[");
    results inputs = {0}, expected = {0};
    uint64_t seed = (uint64_t)_i;
    for (double t_ms = 0; inputs.n_spikes < 70;) {
        t_ms += random_between(&seed, 0, 1.5);
        append(&json, "%s%.17g", comma((int)inputs.n_spikes), t_ms);
        add_spike(&inputs, (spike){.time_ms = t_ms});
    }
    append(&json, "]]}}, 'projections': [");
    for (int i = 0; i < 3; i++) {
        double weight = weights[(i + _i) % 3], delay_ms = chain_delays_ms[i];
        append(&json,
               "%s{'from': 'p%d', 'to': 'p%d', 'target': 'out', 'rule': 'all', 'weight': %g,"
               " 'delay': %g}",
               comma(i), i, i + 1, weight, delay_ms);
        results fired = fire_plainly(&inputs, weight, delay_ms, end_ms);
        ck_assert_int_gt(fired.n_spikes, 3);
        for (int64_t n = 0; n < fired.n_spikes; n++)
            add_spike(&expected, (spike){.time_ms = fired.spikes[n].time_ms, .population = i + 1});
        release_results(&inputs);
        inputs = fired;
    }
    append(&json, "]}");
    results got = simulate_and_destroy(model_from_text(&json));
    sort_spikes(&expected);
    assert_close(&got, &expected, 0); /* Times to 1e-8 ms: exp and log differ in the last bits. */
    release_results(&got);
    release_results(&expected);
    release_results(&inputs);
}
END_TEST

void add_emitter_tests(Suite *suite)
{
    TCase *tests = add_case(suite, "emitters");
    tcase_add_loop_test(tests, generator_fires_at_its_own_times, 0, 4);
    tcase_add_loop_test(tests, emitted_event_arrives_on_its_step_or_the_next_possible, 0,
                        COUNT(delays_ms));
    tcase_add_loop_test(tests, chain_keeps_exact_times_and_sorted_spikes, 0, COUNT(delays_ms));
    tcase_add_test(tests, a_stage_releases_spikes_up_to_its_end);
    tcase_add_loop_test(tests, chain_of_integrate_and_fire_cells_matches_a_plain_one, 0, 3);
}
