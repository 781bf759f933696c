/* Simulations share a process with each other, and with the program that embeds them. */
#include <float.h>
#include <pthread.h>
#include <sys/wait.h>
#include <unistd.h>

#include "network.h"

/* The two differ in temperature, tables and method: all that other simulators keep in globals. */
static axil_model *one_of_two_models(int which)
{
    return random_model((network_recipe){.seed = 500 + (uint64_t)which,
                                         .n_cells = 60,
                                         .n_types = 7,
                                         .max_sections = 10,
                                         .max_segments = 5,
                                         .min_delay_ms = 0.5,
                                         .tstop_ms = 10,
                                         .sample_steps = 4,
                                         .crank_nicolson = which,
                                         .use_tables = which});
}

/* For threads and child processes, so it makes no assertions. Destroys the simulation. */
static bool finishes_as_expected(axil_sim *sim, const results *expected)
{
    results got = {.n_traces = expected->n_traces};
    bool ran = axil_sim_run(sim, 10, NULL) == AXIL_OK;
    take_results(sim, &got);
    bool agrees = ran && same_bits(&got, expected);
    release_results(&got);
    axil_sim_destroy(sim);
    return agrees;
}

typedef struct job {
    axil_model *model;
    results expected;
    bool agrees;
} job;

static void *run_job(void *context)
{
    job *own = context;
    axil_sim_options options = threaded_options(2, 16);
    axil_sim *sim = NULL;
    own->agrees = axil_sim_create(own->model, &options, &sim, NULL) == AXIL_OK &&
                  finishes_as_expected(sim, &own->expected);
    return NULL;
}

static job make_job(int which)
{
    job made = {.model = one_of_two_models(which)};
    made.expected = simulate(made.model, NULL);
    return made;
}

static void release_job(job *released)
{
    release_results(&released->expected);
    axil_model_destroy(released->model);
}

START_TEST(simulations_run_at_once_on_their_own_threads)
{
    job jobs[3] = {make_job(0), make_job(1)};
    jobs[2] = jobs[1]; /* Two of them share a model. */
    pthread_t threads[COUNT(jobs)];
    for (int i = 0; i < COUNT(jobs); i++)
        ck_assert_int_eq(pthread_create(&threads[i], NULL, run_job, &jobs[i]), 0);
    for (int i = 0; i < COUNT(jobs); i++) {
        ck_assert_int_eq(pthread_join(threads[i], NULL), 0);
        ck_assert(jobs[i].agrees);
    }
    release_job(&jobs[0]);
    release_job(&jobs[1]);
}
END_TEST

START_TEST(simulations_take_turns_on_one_thread)
{
    job jobs[2] = {make_job(0), make_job(1)};
    axil_sim *sims[2] = {create_sim(jobs[0].model, NULL), create_sim(jobs[1].model, NULL)};
    for (int turn = 0; turn < 20; turn++)
        run_to(sims[turn % 2], 0.4 * turn);
    for (int i = 0; i < COUNT(jobs); i++) {
        ck_assert(finishes_as_expected(sims[i], &jobs[i].expected));
        release_job(&jobs[i]);
    }
}
END_TEST

static void assert_child_succeeds(pid_t child)
{
    ck_assert_int_gt(child, 0);
    int status = 0;
    ck_assert_int_eq(waitpid(child, &status, 0), child);
    ck_assert(WIFEXITED(status));
    ck_assert_int_eq(WEXITSTATUS(status), 0);
}

START_TEST(forked_child_runs_its_own_and_an_inherited_simulation)
{
    job own = make_job(0);
    axil_sim_options options = threaded_options(3, 8);
    axil_sim *continued = create_sim(own.model, &options);
    axil_sim *abandoned = create_sim(own.model, &options);
    run_to(continued, 4.2);
    run_to(abandoned, 1);

    pid_t child = fork();
    if (child == 0) {
        alarm(250); /* A child that waits for its parent's threads must not outlive the test. */
        axil_sim_destroy(abandoned);
        run_job(&own);
        _exit(!own.agrees ? 1 : !finishes_as_expected(continued, &own.expected) ? 2 : 0);
    }
    assert_child_succeeds(child);
    ck_assert(finishes_as_expected(continued, &own.expected));
    axil_sim_destroy(abandoned);
    release_job(&own);
}
END_TEST

static bool child_is_refused_the_gpu(const job *own, axil_sim *inherited)
{
    axil_error *error = NULL;
    bool refused = axil_sim_run(inherited, 2, &error) == AXIL_E_PLATFORM &&
                   strstr(axil_error_message(error), "fork");
    axil_error_destroy(error);
    axil_sim_destroy(inherited);
    axil_sim_options options = test_options();
    axil_sim *fresh = NULL;
    refused = refused && axil_sim_create(own->model, &options, &fresh, NULL) != AXIL_OK;
    options.backend = "multicore";
    return refused && axil_sim_create(own->model, &options, &fresh, NULL) == AXIL_OK &&
           axil_sim_run(fresh, 2, NULL) == AXIL_OK;
}

START_TEST(forked_child_is_refused_the_gpu_and_runs_on_the_cpu)
{
    job own = make_job(0);
    axil_sim *sim = create_sim(own.model, NULL);
    run_to(sim, 1);
    pid_t child = fork();
    if (child == 0) {
        alarm(250);
        _exit(!child_is_refused_the_gpu(&own, sim));
    }
    assert_child_succeeds(child);
    ck_assert(finishes_as_expected(sim, &own.expected));
    release_job(&own);
}
END_TEST

static bool keeps_denormals(void)
{
    volatile double tiny = DBL_MIN;
    tiny /= 4;
    return tiny * 4 == DBL_MIN;
}

static int32_t cancel_if_denormals_are_kept(axil_sim *sim, double time_ms, void *context)
{
    (void)sim, (void)time_ms, (void)context;
    ck_assert(keeps_denormals());
    return 1;
}

START_TEST(callers_arithmetic_is_left_as_it_was)
{
    axil_model *model = one_of_two_models(0);
    axil_sim_options options = test_options();
    options.progress = cancel_if_denormals_are_kept;
    axil_sim *sim = create_sim(model, &options);
    ck_assert(keeps_denormals());
    ck_assert_int_eq(axil_sim_run(sim, 1e6, NULL), AXIL_E_CANCELLED);
    ck_assert(keeps_denormals());
    axil_sim_destroy(sim);
    axil_model_destroy(model);
}
END_TEST

/* A conductance that stuck among the denormals would slow every later step. */
START_TEST(decaying_conductance_reaches_zero)
{
    results got = simulate_and_destroy(model_from(
        "{'format': 1, 'run': {'tstop': 100, 'sample': 50}, 'cells': {'ball': {" BALL ","
        "  'place': {'syn': {'at': 'soma(0.5)', 'mechanism': 'ExpSyn'}}}},"
        " 'populations': {'cell': {'cell': 'ball'}, 'input': {'spikes': [[0]]}},"
        " 'projections': [{'from': 'input', 'to': 'cell', 'target': 'syn', 'rule': 'all',"
        "  'weight': 0.001, 'delay': 0}],"
        " 'record': {'g': {'population': 'cell', 'of': 'syn', 'variable': 'g'}}}"));
    ck_assert_double_gt(value_at(&got, 1, 0), 0);
    ck_assert_double_eq(value_at(&got, 2, 0), 0);
    release_results(&got);
}
END_TEST

void add_process_tests(Suite *suite)
{
    TCase *tests = add_case(suite, "process");
    tcase_add_test(tests, simulations_run_at_once_on_their_own_threads);
    tcase_add_test(tests, simulations_take_turns_on_one_thread);
    tcase_add_test(tests, callers_arithmetic_is_left_as_it_was);
    /* A GPU computes with denormals at full speed, and so keeps them. */
    const char *backend = test_options().backend;
    bool on_gpu = backend && strcmp(backend, "gpu") == 0;
    if (!on_gpu)
        tcase_add_test(tests, decaying_conductance_reaches_zero);

    /* Apart, since ThreadSanitizer cannot follow threads started after a fork. */
    tcase_add_test(add_case(suite, "fork"),
                   on_gpu ? forked_child_is_refused_the_gpu_and_runs_on_the_cpu
                          : forked_child_runs_its_own_and_an_inherited_simulation);
}
