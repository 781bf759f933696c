/* A resumed run gives the bits of one that was never interrupted. */
#include <math.h>

#include "rig.h"

/* Late events, periods of one step, long periods, and the other method and timing. */
static const variant variants[] = {
    {.least_delay_ms = 0},
    {.least_delay_ms = 0.06},
    {.least_delay_ms = 0.8},
    {.least_delay_ms = 0.43, .run = ", 'method': 'crank-nicolson', 'sample': 0.075"},
    {.least_delay_ms = 0.43, .run = ", 'timing': 'exact'"},
};

static results plain_run(const axil_model *model)
{
    results plain = simulate(model, NULL);
    int64_t n_spikes[5] = {0};
    for (int64_t i = 0; i < plain.n_spikes; i++)
        n_spikes[plain.spikes[i].population]++;
    ck_assert(n_spikes[0] > 0 && n_spikes[2] > 0 && n_spikes[4] > 0);
    return plain;
}

/* Saves a simulation, and goes on in a new one that is divided in another way. */
static axil_sim *hand_over(axil_sim *sim, const axil_model *model, axil_sim_options options,
                           results *so_far)
{
    take_results(sim, so_far);
    save(sim);
    axil_sim *next = create_sim(model, &options);
    resume_from(next, checkpoint_path());
    ck_assert_double_eq(axil_sim_time_ms(next), axil_sim_time_ms(sim));
    ck_assert_double_eq(reported(next, "spikes"), (double)so_far->n_spikes);
    ck_assert_double_eq(reported(next, "events"), reported(sim, "events"));
    ck_assert_int_eq(axil_sim_spike_count(next) + axil_sim_trace_sample_count(next), 0);
    axil_sim_destroy(sim);
    return next;
}

START_TEST(chain_of_resumes_gives_one_run)
{
    static const int steps[] = {0, 0, 1, 2, 13, 16, 47, 81, 82, 120, 121, 150, 199, TSTOP_STEPS};
    axil_model *model = network(variants[_i]);
    results got = empty_results(model);
    axil_sim *sim = create_sim(model, NULL);
    for (int i = 0; i < COUNT(steps); i++) {
        run_to(sim, steps[i] * DT_MS);
        sim = hand_over(sim, model, threaded_options(1 + i % 2, i % 4), &got);
    }
    /* Each stage sorts its own spikes. */
    sort_spikes(&got);
    expect_same(got, plain_run(model));
    axil_sim_destroy(sim);
    axil_model_destroy(model);
}
END_TEST

static int32_t cancel(axil_sim *sim, double time_ms, void *context)
{
    (void)sim, (void)time_ms, (void)context;
    return 1;
}

/* The next batch has then been made, with the spikes of generators and drives. */
START_TEST(resumes_after_cancels_give_one_run_in_its_order)
{
    axil_model *model = network(variants[2 + _i]);
    results got = empty_results(model);
    axil_sim_options options = test_options();
    options.progress = cancel;
    axil_sim *sim = create_sim(model, &options);
    int n_cancels = 0;
    while (axil_sim_run(sim, TSTOP_MS, NULL) == AXIL_E_CANCELLED) {
        options.group_size = n_cancels++ % 3;
        sim = hand_over(sim, model, options, &got);
    }
    ck_assert_int_gt(n_cancels, 10);
    take_results(sim, &got);
    expect_same(got, plain_run(model));
    axil_sim_destroy(sim);
    axil_model_destroy(model);
}
END_TEST

#define CELL(number) "'population': 'cables', 'cell': " #number ", "

static void change_everything(axil_sim *sim, double factor)
{
    set_to(sim, CELL(1) "'on': 'dend', 'variable': 'hh.gnabar'", 0.1 * factor);
    set_to(sim, CELL(1) "'at': 'dend(0.9)', 'variable': 'pas.g'", 3e-4 * factor);
    set_to(sim, CELL(2) "'on': 'all', 'variable': 'cm'", 1.2 * factor);
    set_to(sim, CELL(4) "'on': 'soma', 'variable': 'ek'", -80 * factor);
    set_to(sim, CELL(2) "'at': 'dend(0.5)', 'variable': 'cao'", 3 * factor);
    set_to(sim, CELL(3) "'of': 'alarm', 'variable': 'patience'", 0.1 * factor);
    set_to(sim, CELL(1) "'of': 'syn', 'variable': 'tau'", 2 * factor);
    set_to(sim, "'mechanism': 'Alarm', 'variable': 'gain'", 3e-4 * factor);
    set_to(sim, "'projection': 0, 'variable': 'weight'", 0.002 * factor);
    set_to(sim, "'projection': 1, 'variable': 'weight'", 0.001 * factor);
}

/* The sum of the three simultaneous ones depends on their order. */
static void inject_several(axil_sim *sim)
{
    static const double weights[] = {1e13, -1e13, 0.001};
    double now_ms = axil_sim_time_ms(sim);
    for (int i = 0; i < COUNT(weights); i++) {
        inject(sim, CELL(1) "'of': 'syn', 'site': 2", now_ms + 0.5, &weights[i]);
        inject(sim, CELL(1) "'of': 'syn', 'site': 2", now_ms + 2, &weights[i]);
    }
    inject(sim, "'population': 'given', 'cell': 1", now_ms + 0.45, NULL);
    inject(sim, "'population': 'given', 'cell': 0", now_ms + 1.5, NULL);
}

/* At time 0, later, and later with some injected events in the calendars. */
START_TEST(changes_and_injected_events_are_carried_over)
{
    axil_model *model = network(variants[2]);
    axil_sim_options options = test_options();
    options.progress = _i == 2 ? cancel : NULL;
    axil_sim *sim = create_sim(model, &options);
    while (_i > 0 && axil_sim_run(sim, 1.6, NULL) == AXIL_E_CANCELLED)
        continue;
    change_everything(sim, 1);
    inject_several(sim);
    if (_i == 2)
        ck_assert_int_eq(axil_sim_run(sim, TSTOP_MS, NULL), AXIL_E_CANCELLED);
    save(sim);
    results expected = empty_results(model);
    take_results(sim, &expected);
    expected.n_samples = expected.n_spikes = 0;
    while (axil_sim_run(sim, TSTOP_MS, NULL) == AXIL_E_CANCELLED)
        continue;
    take_results(sim, &expected);

    options = threaded_options(2, 1);
    axil_sim *other = create_sim(model, &options);
    resume_from(other, checkpoint_path());
    expect_same(finish(other, model), expected);

    /* Parameters and weights outlast a reset in both. */
    ck_assert_int_eq(axil_sim_reset(sim, NULL), AXIL_OK);
    ck_assert_int_eq(axil_sim_reset(other, NULL), AXIL_OK);
    while (axil_sim_run(sim, TSTOP_MS, NULL) == AXIL_E_CANCELLED)
        continue;
    expect_same(finish(other, model), finish(sim, model));
    axil_sim_destroy(other);
    axil_sim_destroy(sim);
    axil_model_destroy(model);
}
END_TEST

START_TEST(used_simulation_keeps_no_trace_of_its_own_run)
{
    axil_model *model = network(variants[2]);
    results expected = rest_of_run(model, 2.1);
    axil_sim *sim = create_sim(model, NULL);
    change_everything(sim, 0.9);
    run_to(sim, 3);
    inject_several(sim);
    if (_i == 1) {
        set_to(sim, CELL(0) "'of': 'pulse', 'variable': 'amp'", 1e6);
        ck_assert_int_eq(axil_sim_run(sim, 4, NULL), AXIL_E_NUMERICAL);
        ck_assert_int_eq(axil_sim_checkpoint(sim, checkpoint_path(), NULL), AXIL_E_INPUT);
    }
    resume_from(sim, checkpoint_path());
    expect_same(finish(sim, model), expected);
    axil_sim_destroy(sim);
    axil_model_destroy(model);
}
END_TEST

/* Otherwise a parameter that is set at time 0 would initialise the voltage again. */
START_TEST(state_that_was_set_at_time_zero_stays_set)
{
    axil_model *model = network(variants[2]);
    axil_sim *sims[2] = {create_sim(model, NULL), create_sim(model, NULL)};
    if (_i == 1)
        set_to(sims[0], CELL(1) "'on': 'all', 'variable': 'v'", -50);
    save(sims[0]);
    resume_from(sims[1], checkpoint_path());
    results got[2] = {empty_results(model), empty_results(model)};
    for (int k = 0; k < 2; k++) {
        take_results(sims[k], &got[k]);
        release_results(&got[k]);
        set_to(sims[k], CELL(3) "'of': 'alarm', 'variable': 'patience'", 0.1);
        got[k] = finish(sims[k], model);
        axil_sim_destroy(sims[k]);
    }
    expect_same(got[1], got[0]);
    axil_model_destroy(model);
}
END_TEST

static int32_t every_third_of_a_ms(axil_sim *sim, double from_ms, double until_ms, void *context)
{
    (void)context;
    for (int k = (int)floor(from_ms * 3); k / 3.0 < until_ms; k++)
        if (k / 3.0 >= from_ms &&
            axil_sim_emit(sim, &(double){k / 3.0}, &(int64_t){0}, NULL, 1, NULL) != AXIL_OK)
            return 1;
    return 0;
}

START_TEST(external_generator_is_asked_for_the_rest)
{
    axil_model *model = model_from(
        "{'format': 1, 'run': {'tstop': 6}, 'cells': {'a': {" BALL ", 'place': {'syn':"
        " {'at': 'soma(0.5)', 'mechanism': 'ExpSyn'}}}}, 'populations': {'a': {'cell': 'a'},"
        " 'mine': {'external': true}}, 'projections': [{'from': 'mine', 'to': 'a', 'target': 'syn',"
        " 'rule': 'all', 'weight': 0.01, 'delay': 0.5}],"
        " 'record': {'v': {'population': 'a', 'at': 'soma(0.5)'}}}");
    axil_sim *sims[2] = {create_sim(model, NULL), create_sim(model, NULL)};
    for (int k = 0; k < 2; k++)
        ck_assert_int_eq(axil_sim_set_generator(sims[k], "mine", every_third_of_a_ms, NULL, NULL),
                         AXIL_OK);
    run_to(sims[0], 2);
    ck_assert_int_eq(axil_sim_take_traces(sims[0], 1000, NULL, NULL), 81);
    save(sims[0]);
    resume_from(sims[1], checkpoint_path());
    expect_same(finish(sims[1], model), finish(sims[0], model));
    axil_sim_destroy(sims[0]);
    axil_sim_destroy(sims[1]);
    axil_model_destroy(model);
}
END_TEST

void add_resume_tests(Suite *suite)
{
    TCase *tests = add_case(suite, "resume");
    tcase_add_loop_test(tests, chain_of_resumes_gives_one_run, 0, COUNT(variants));
    tcase_add_loop_test(tests, resumes_after_cancels_give_one_run_in_its_order, 0, 3);
    tcase_add_loop_test(tests, changes_and_injected_events_are_carried_over, 0, 3);
    tcase_add_loop_test(tests, used_simulation_keeps_no_trace_of_its_own_run, 0, 2);
    tcase_add_loop_test(tests, state_that_was_set_at_time_zero_stays_set, 0, 2);
    tcase_add_test(tests, external_generator_is_asked_for_the_rest);
}
