/* How a run is divided, over threads, groups or time, changes no bit of its results. */
#include <math.h>

#include "network.h"

/* Periods of one step without overlap, of one step with it, and of many. */
static const double min_delays_ms[] = {0, 3 * DT_MS, 0.93};

/* Sanitizers are slow, so they get one network for each kind of period. */
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
static const int variants[] = {0, 3, 5};
#else
static const int variants[] = {0, 1, 2, 3, 4, 5};
#endif
enum { N_NETWORKS = COUNT(variants) };

static network_recipe busy_network(int index)
{
    const int variant = variants[index];
    return (network_recipe){.seed = 400 + (uint64_t)variant,
                            .n_cells = 75,
                            .n_types = variant % 2 ? 75 : 4,
                            .max_sections = 12,
                            .max_segments = 4,
                            .min_delay_ms = min_delays_ms[variant / 2],
                            .tstop_ms = 10,
                            .sample_steps = 3,
                            .crank_nicolson = variant % 2,
                            .use_tables = variant % 4 < 2};
}

/* Compares what waits in the simulation, after `got`, with one plain run to the same time. */
static void assert_same_as_one_run(const axil_model *model, axil_sim *sim, results *got)
{
    axil_sim *plain = create_sim(model, NULL);
    results expected = empty_results(model);
    run_to(plain, axil_sim_time_ms(sim));
    take_results(plain, &expected);
    take_results(sim, got);
    ck_assert_int_gt(expected.n_spikes, 10);
    assert_same_bits(got, &expected);
    ck_assert_double_eq(reported(sim, "events"), reported(plain, "events"));
    release_results(&expected);
    release_results(got);
    axil_sim_destroy(plain);
}

START_TEST(threads_and_group_size_change_nothing)
{
    static const int64_t splits[][2] = {{1, 1}, {1, 1000}, {2, 0},  {2, 33},
                                        {3, 7}, {0, 16},   {-1, 2}, {5, 0}};
    axil_model *model = random_model(busy_network(_i));
    results expected = simulate(model, NULL);
    ck_assert_int_gt(expected.n_spikes, 10);
    for (int i = 0; i < COUNT(splits); i++) {
        axil_sim_options options = threaded_options(splits[i][0], splits[i][1]);
        results got = simulate(model, &options);
        assert_same_bits(&got, &expected);
        release_results(&got);
    }
    release_results(&expected);
    axil_model_destroy(model);
}
END_TEST

START_TEST(stages_change_nothing)
{
    axil_model *model = random_model(busy_network(_i));
    axil_sim_options options = threaded_options(2, 20);
    axil_sim *sim = create_sim(model, &options);
    results got = empty_results(model);
    uint64_t seed = (uint64_t)_i;
    /* Stages of no steps, of a few, and of more than a period, to beyond the model's tstop. */
    for (double until_ms = 0; axil_sim_time_ms(sim) < 12;) {
        run_to(sim, until_ms);
        ck_assert_double_eq_tol(axil_sim_time_ms(sim), round(until_ms / DT_MS) * DT_MS, 1e-9);
        if (random_below(&seed, 2))
            take_results(sim, &got);
        double longest_ms = random_below(&seed, 8) ? 3 * DT_MS : 1.5;
        until_ms += random_between(&seed, 0, longest_ms);
    }
    assert_same_as_one_run(model, sim, &got);
    axil_sim_destroy(sim);
    axil_model_destroy(model);
}
END_TEST

static int32_t take_and_cancel(axil_sim *sim, double time_ms, void *context)
{
    ck_assert_double_eq(time_ms, axil_sim_time_ms(sim));
    take_results(sim, context);
    return 1;
}

START_TEST(cancelling_and_continuing_changes_nothing)
{
    axil_model *model = random_model(busy_network(_i));
    results got = empty_results(model);
    axil_sim_options options = threaded_options(2, 20);
    options.progress = take_and_cancel;
    options.progress_context = &got;
    axil_sim *sim = create_sim(model, &options);
    for (int i = 0; axil_sim_time_ms(sim) < 10; i++) {
        ck_assert_int_eq(axil_sim_run(sim, 1e6, NULL), AXIL_E_CANCELLED);
        /* Sometimes end inside the period that was prepared before the cancellation. */
        if (i % 2)
            run_to(sim, axil_sim_time_ms(sim) + DT_MS);
    }
    assert_same_as_one_run(model, sim, &got);
    axil_sim_destroy(sim);
    axil_model_destroy(model);
}
END_TEST

START_TEST(reset_forgets_events_in_flight_and_results)
{
    axil_model *model = random_model(busy_network(_i));
    axil_sim_options options = threaded_options(2, 20);
    axil_sim *sim = create_sim(model, &options);
    run_to(sim, 5.3);
    ck_assert_int_gt(axil_sim_spike_count(sim), 0);
    ck_assert_int_eq(axil_sim_reset(sim, NULL), AXIL_OK);
    ck_assert_double_eq(axil_sim_time_ms(sim), 0);
    ck_assert_int_eq(axil_sim_trace_sample_count(sim), 1);
    run_to(sim, 10);
    results got = empty_results(model);
    assert_same_as_one_run(model, sim, &got);
    axil_sim_destroy(sim);
    axil_model_destroy(model);
}
END_TEST

static results results_of_cell(const results *all, int cell)
{
    results own = {.n_traces = N_PROBES};
    add_samples(&own, all->n_samples);
    for (int64_t i = 0; i < all->n_samples; i++) {
        own.time_ms[i] = all->time_ms[i];
        for (int probe = 0; probe < N_PROBES; probe++)
            own.values[i * N_PROBES + probe] = value_at(all, i, cell * N_PROBES + probe);
    }
    return own;
}

START_TEST(cell_alone_has_the_bits_it_has_among_others)
{
    network_recipe recipe = busy_network(_i);
    recipe.min_delay_ms = -1;
    recipe.n_cells = 36;
    recipe.n_types = _i % 2 ? 36 : 4;
    recipe.max_sections = _i < 2 ? 12 : 80;
    results all = simulate_and_destroy(random_model(recipe));
    for (int cell = 0; cell < recipe.n_cells; cell += 3) {
        network net = random_network(recipe);
        keep_only_cell(&net, cell);
        results alone = simulate_and_destroy(model_of(&net)), among = results_of_cell(&all, cell);
        alone.n_spikes = 0; /* They follow from the voltage at the first probe. */
        assert_same_bits(&alone, &among);
        release_results(&alone);
        release_results(&among);
        release_network(&net);
    }
    release_results(&all);
}
END_TEST

void add_same_bits_tests(Suite *suite)
{
    TCase *tests = add_case(suite, "same-bits");
    tcase_add_loop_test(tests, threads_and_group_size_change_nothing, 0, N_NETWORKS);
    tcase_add_loop_test(tests, stages_change_nothing, 0, N_NETWORKS);
    tcase_add_loop_test(tests, cancelling_and_continuing_changes_nothing, 0, N_NETWORKS);
    tcase_add_loop_test(tests, reset_forgets_events_in_flight_and_results, 0, N_NETWORKS);
    tcase_add_loop_test(tests, cell_alone_has_the_bits_it_has_among_others, 0,
                        N_NETWORKS < 4 ? N_NETWORKS : 4);
}
