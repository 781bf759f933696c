/* Generated trains and drives in simulations. Loops go through both timings. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "rig.h"

static const char *const timings[] = {"steps", "exact"};

#define DRIVE(weight, generator)                                                                   \
    "{'to': 'net', 'target': 'syn', 'weight': " weight ", " generator "}"
#define PROJECTION(from, rule, delay)                                                              \
    ", {'from': '" from "', 'to': 'net', 'target': 'syn', 'rule': " rule ", 'weight': 0.0003,"     \
    " 'delay': " delay "}"

#define RAMP "'poisson': {'rate': {'time': [0, 20], 'value': [200, 1500]}}"
#define TICKS "'regular': {'interval': 1.0125, 'start': 0.3}"

static network generated(const char *timing)
{
    return (network){.timing = timing,
                     .inputs = ", 'noise': {'poisson': {'rate': 150, 'start': 1}, 'count': 40},"
                               " 'clock': {" TICKS ", 'count': 2}",
                     .projections = PROJECTION("noise", "{'shift': 2}", "0")
                         PROJECTION("clock", "'all'", "3.1"),
                     .drives = DRIVE("0.0005", RAMP) ", " DRIVE("0.0001", TICKS)};
}

/* Frees the list. */
static void write_spikes(const char *name, spike_list list, bool with_sites)
{
    FILE *file =
        fopen(write_scratch_file(name, with_sites ? "time,cell,site\n" : "time,cell\n"), "a");
    ck_assert_ptr_nonnull(file);
    for (int64_t i = list.count - 1; i >= 0; i--) {
        (void)fprintf(file, "%.17g,%d", list.items[i].time_ms, list.items[i].cell);
        (void)(with_sites ? fprintf(file, ",%d\n", list.items[i].site) : fprintf(file, "\n"));
    }
    ck_assert_int_eq(fclose(file), 0);
    free(list.items);
}

START_TEST(a_driven_synapse_sums_its_own_train)
{
    const double weight_uS = 0.0005, tau_ms = 2;
    axil_model *model = load_network((network){timings[_i], .drives = DRIVE("0.0005", RAMP)});
    spike_list list = drive_spikes(model, 0, TSTOP_MS);
    static samples got;
    run_plainly(model, &got);
    for (int step = 0; step <= N_STEPS; step++) {
        double now_ms = step * DT_MS, expected_uS = 0;
        for (int64_t i = 0; i < list.count; i++) {
            ax_site_spike spike = list.items[i];
            double arrival_ms = _i ? spike.time_ms : round(spike.time_ms / DT_MS) * DT_MS;
            if (spike.cell == 4 && spike.site == 1 && arrival_ms < now_ms)
                expected_uS += weight_uS * exp((arrival_ms - now_ms) / tau_ms);
        }
        /* Only rounding differs. */
        ck_assert_double_eq_tol(got.values[step][N_TRACES - 1], expected_uS, 1e-14);
    }
    free(list.items);
}
END_TEST

START_TEST(exported_trains_give_the_same_bits)
{
    network parts = generated(timings[_i]);
    axil_model *model = load_network(parts);
    write_spikes("noise.csv", population_spikes(model, "noise", TSTOP_MS), false);
    write_spikes("clock.csv", population_spikes(model, "clock", TSTOP_MS), false);
    write_spikes("ramp.csv", drive_spikes(model, 0, TSTOP_MS), true);
    write_spikes("ticks.csv", drive_spikes(model, 1, TSTOP_MS), true);
    static samples expected, got;
    run_plainly(model, &expected);
    parts.inputs = ", 'noise': {'spikes': 'noise.csv', 'count': 40},"
                   " 'clock': {'spikes': 'clock.csv', 'count': 2}";
    parts.drives =
        DRIVE("0.0005", "'spikes': 'ramp.csv'") ", " DRIVE("0.0001", "'spikes': 'ticks.csv'");
    run_plainly(load_network(parts), &got);
    ck_assert_mem_eq(&got, &expected, sizeof got);
}
END_TEST

START_TEST(a_drive_acts_like_a_connection_to_every_site)
{
    write_scratch_file("edges.csv", "source,cell,site\n0,0,0\n0,0,1\n0,0,2\n0,1,0\n0,1,1\n0,2,0\n"
                                    "0,2,1\n0,2,2\n0,3,0\n0,3,1\n0,4,0\n0,4,1\n0,4,2\n");
    write_scratch_file("times.csv",
                       "time,cell\n9,0\n9,1\n9,2\n9,3\n9,4\n0,4\n0,3\n0,2\n0,1\n0,0\n");
    static const char *const drives[] = {
        DRIVE("0.0003", "'spikes': [9, 0]"), DRIVE("0.0003", "'spikes': 'times.csv'"),
        DRIVE("0.0003", "'spikes': [[0, 9], [9, 0], [0, 9], [0, 9], [0, 9, 1e300]]"),
        DRIVE("0.0003", "'regular': {'interval': 9, 'stop': 18}")};
    static samples expected, got;
    run_plainly(load_network((network){timings[_i], ", 'in': {'spikes': [[0, 9]]}",
                                       PROJECTION("in", "{'file': 'edges.csv'}", "0"), NULL, 0}),
                &expected);
    for (int i = 0; i < AX_COUNT_OF(drives); i++) {
        run_plainly(load_network((network){timings[_i], .drives = drives[i]}), &got);
        ck_assert_mem_eq(&got, &expected, sizeof got);
    }
}
END_TEST

START_TEST(threads_groups_stages_and_periods_keep_the_bits)
{
    static const struct {
        int threads, group_size, stage_steps;
        double ring_delay_ms;
    } splits[] = {
        {3, 0, N_STEPS, 2}, {2, 1, 7, 2}, {1, 2, 1, 100}, {1, 0, 333, 0.025}, {2, 3, 90, 0.15}};
    network parts = generated(timings[_i]);
    static samples expected;
    run_plainly(load_network(parts), &expected);
    for (int i = 0; i < AX_COUNT_OF(splits); i++) {
        /* In exact timing even an event without weight splits a step. */
        parts.ring_delay_ms = _i ? 2 : splits[i].ring_delay_ms;
        axil_model *model = load_network(parts);
        axil_sim *sim = simulate(model, (axil_sim_options){.threads = splits[i].threads,
                                                           .group_size = splits[i].group_size});
        for (int step = 0; step < N_STEPS; step += splits[i].stage_steps)
            run_until(sim, step * DT_MS);
        assert_ends_like(sim, &expected);
        ck_assert_int_eq(axil_sim_reset(sim, NULL), AXIL_OK);
        assert_ends_like(sim, &expected);
        axil_sim_destroy(sim);
        axil_model_destroy(model);
    }
}
END_TEST

static int32_t cancel(axil_sim *sim, double time_ms, void *context)
{
    (void)sim;
    (void)time_ms;
    (void)context;
    return 1;
}

/* A cancelled run has fed the calendars beyond the present. */
static void run_until_cancelled(axil_sim *sim)
{
    ck_assert_int_eq(axil_sim_run(sim, TSTOP_MS, NULL), AXIL_E_CANCELLED);
}

START_TEST(new_weights_leave_a_drives_pending_events_alone)
{
    static samples expected;
    run_plainly(load_network(generated(timings[_i])), &expected);
    axil_model *model = load_network(generated(timings[_i]));
    axil_sim *sim = simulate(model, (axil_sim_options){.progress = cancel});
    const double same_uS = 0.0003;
    while (axil_sim_run(sim, TSTOP_MS, NULL) == AXIL_E_CANCELLED)
        ck_assert_int_eq(
            axil_sim_set(sim, "{\"projection\": 1, \"variable\": \"weight\"}", &same_uS, 1, NULL),
            AXIL_OK);
    assert_ends_like(sim, &expected);
    axil_sim_destroy(sim);
    axil_model_destroy(model);
}
END_TEST

START_TEST(a_resumed_run_goes_on_with_the_same_trains)
{
    static samples expected;
    run_plainly(load_network(generated(timings[_i])), &expected);
    axil_model *model = load_network(generated(timings[_i]));
    axil_sim *first = simulate(model, (axil_sim_options){.progress = cancel});
    axil_sim *second = simulate(model, (axil_sim_options){.group_size = 2});
    const char *path = write_scratch_file("state", "");
    for (int i = 0; i < 6; i++) {
        run_until_cancelled(first);
        ck_assert_int_eq(axil_sim_checkpoint(first, path, NULL), AXIL_OK);
        ck_assert_int_eq(axil_sim_resume(second, path, NULL), AXIL_OK);
        assert_ends_like(second, &expected);
    }
    axil_sim_destroy(first);
    axil_sim_destroy(second);
    axil_model_destroy(model);
}
END_TEST

START_TEST(a_generated_train_takes_injected_spikes_too)
{
    network parts = {.inputs = ", 'in': {'spikes': [[1, 4.5, 11]]}",
                     .projections = PROJECTION("in", "'all'", "1") PROJECTION("in", "'all'", "1"),
                     .drives = DRIVE("0.0001", TICKS)};
    static samples expected;
    run_plainly(load_network(parts), &expected);
    parts.inputs = ", 'in': {'regular': {'interval': 10, 'start': 1}}";
    axil_model *model = load_network(parts);
    axil_sim *sim = simulate(model, (axil_sim_options){0});
    ck_assert_int_eq(axil_sim_inject(sim, "{\"population\": \"in\", \"cell\": 0}", &(double){4.5},
                                     NULL, 1, NULL),
                     AXIL_OK);
    assert_ends_like(sim, &expected);
    axil_sim_destroy(sim);
    axil_model_destroy(model);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("generators-runs");
    TCase *tests = add_case(suite, "runs");
    tcase_add_loop_test(tests, a_driven_synapse_sums_its_own_train, 0, 2);
    tcase_add_loop_test(tests, exported_trains_give_the_same_bits, 0, 2);
    tcase_add_loop_test(tests, a_drive_acts_like_a_connection_to_every_site, 0, 2);
    tcase_add_loop_test(tests, threads_groups_stages_and_periods_keep_the_bits, 0, 2);
    tcase_add_loop_test(tests, new_weights_leave_a_drives_pending_events_alone, 0, 2);
    tcase_add_loop_test(tests, a_resumed_run_goes_on_with_the_same_trains, 0, 2);
    tcase_add_test(tests, a_generated_train_takes_injected_spikes_too);
    return suite;
}
