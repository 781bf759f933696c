/* Wrong use of the C interface gets an error that names the mistake, and does no harm. */
#include <math.h>

#include "harness.h"

static axil_model *model;
static axil_sim *sim;
static axil_error *error;

/* Five cells that fire at time 0. */
static void set_up(void)
{
    model = model_from("{'format': 1, 'run': {'tstop': 1}, 'cells': {'ball': {" BALL ","
                       "  'paint': [{'on': 'all', 'insert': {'hh': {}}}],"
                       "  'place': {'spike': {'at': 'soma(0.5)', 'threshold': -80}}}},"
                       " 'populations': {'cells': {'cell': 'ball', 'count': 5}},"
                       " 'record': {'v': {'population': 'cells', 'at': 'soma(0.5)'},"
                       "  'm': {'population': 'cells', 'at': 'soma(0.5)', 'variable': 'hh.m'}}}");
    sim = create_sim(model, NULL);
}

static void tear_down(void)
{
    axil_sim_destroy(sim);
    axil_model_destroy(model);
}

static void assert_refused(axil_status status, const char *cause)
{
    ck_assert_msg(status == AXIL_E_INPUT, "status %d; expected an error about %s", status, cause);
    assert_contains(axil_error_message(error), cause);
    axil_error_destroy(error);
    error = NULL;
}

static void assert_options_refused(const axil_sim_options *options, const char *cause)
{
    axil_sim *made = sim;
    assert_refused(axil_sim_create(model, options, &made, &error), cause);
    ck_assert_ptr_null(made);
    ck_assert_int_eq(axil_sim_create(model, options, &made, NULL), AXIL_E_INPUT);
}

START_TEST(null_arguments_are_refused)
{
    axil_model *loaded = model;
    axil_sim *made = sim;
    char *json = NULL;
    assert_refused(axil_model_load(NULL, NULL, &loaded, &error), "NULL");
    ck_assert_ptr_null(loaded);
    assert_refused(axil_model_load("model.json", NULL, NULL, &error), "NULL");
    assert_refused(axil_model_parse(NULL, NULL, NULL, &loaded, &error), "NULL");
    assert_refused(axil_model_parse("{}", NULL, NULL, NULL, &error), "NULL");
    assert_refused(axil_model_inspect(NULL, &json, &error), "NULL");
    assert_refused(axil_model_inspect(model, NULL, &error), "NULL");
    assert_refused(axil_sim_create(NULL, NULL, &made, &error), "NULL");
    ck_assert_ptr_null(made);
    assert_refused(axil_sim_create(model, NULL, NULL, &error), "NULL");
    assert_refused(axil_sim_run(NULL, 1, &error), "NULL");
    assert_refused(axil_sim_reset(NULL, &error), "NULL");
    assert_refused(axil_sim_report(NULL, &json, &error), "NULL");
    assert_refused(axil_sim_report(sim, NULL, &error), "NULL");
    ck_assert_ptr_null(json);
}
END_TEST

START_TEST(calls_without_a_status_accept_null)
{
    axil_spike_arrays arrays = {.size = sizeof arrays, .capacity = 1};
    axil_error_destroy(NULL);
    axil_text_destroy(NULL);
    axil_model_destroy(NULL);
    axil_sim_destroy(NULL);
    ck_assert_ptr_nonnull(axil_error_message(NULL));
    ck_assert(!(axil_model_tstop_ms(NULL) > 0) && !(axil_sim_time_ms(NULL) > 0));
    ck_assert_int_le(axil_model_count(NULL, AXIL_TRACES), 0);
    ck_assert_ptr_null(axil_model_text(NULL, AXIL_TRACES, 0));
    ck_assert_int_le(axil_sim_spike_count(NULL), 0);
    ck_assert_int_le(axil_sim_trace_sample_count(NULL), 0);
    ck_assert_int_eq(axil_sim_take_spikes(NULL, &arrays), -1);
    ck_assert_int_eq(axil_sim_take_spikes(sim, NULL), -1);
    ck_assert_int_eq(axil_sim_take_traces(NULL, 1, NULL, NULL), -1);
}
END_TEST

START_TEST(lists_end_in_null)
{
    ck_assert_str_eq(axil_model_text(model, AXIL_TRACES, 1), "m");
    ck_assert_ptr_null(axil_model_text(model, AXIL_TRACES, 2));
    ck_assert_ptr_null(axil_model_text(model, AXIL_TRACES, -1));
    ck_assert_ptr_null(axil_model_text(model, AXIL_POPULATIONS, INT64_C(1) << 32));
    ck_assert_ptr_null(axil_model_text(model, 99, 0));
    ck_assert_int_le(axil_model_count(model, 99), 0);
}
END_TEST

START_TEST(struct_size_must_be_set)
{
    static const uint64_t sizes[] = {0, 4, 9, UINT64_MAX};
    for (int i = 0; i < COUNT(sizes); i++) {
        axil_model *loaded = NULL;
        assert_options_refused(&(axil_sim_options){.size = sizes[i]}, "size");
        assert_refused(
            axil_model_parse("{}", NULL, &(axil_model_options){.size = sizes[i]}, &loaded, &error),
            "size");
        ck_assert_int_eq(
            axil_sim_take_spikes(sim, &(axil_spike_arrays){.size = sizes[i], .capacity = 1}), -1);
    }
    ck_assert_int_eq(axil_sim_spike_count(sim), 5);
}
END_TEST

START_TEST(older_and_newer_callers_are_understood)
{
    /* What lies beyond an older caller's struct is not read. */
    axil_sim_options older = {.size = offsetof(axil_sim_options, group_size), .group_size = -1};
    axil_sim_destroy(create_sim(model, &older));

    struct {
        axil_sim_options known;
        int64_t added;
    } newer = {.known = test_options()};
    newer.known.size = sizeof newer;
    axil_sim_destroy(create_sim(model, &newer.known));
    newer.added = 1;
    assert_options_refused(&newer.known, "field");
}
END_TEST

START_TEST(options_out_of_range_are_refused)
{
    const uint64_t size = sizeof(axil_sim_options);
    assert_options_refused(&(axil_sim_options){.size = size, .group_size = -3}, "-3");
    assert_options_refused(&(axil_sim_options){.size = size, .backend = "abacus"}, "abacus");
    assert_options_refused(&(axil_sim_options){.size = size, .threads = INT64_MAX}, "threads");
}
END_TEST

START_TEST(extreme_options_that_make_sense_are_accepted)
{
    axil_sim_options options = threaded_options(INT64_MIN, INT64_MAX);
    axil_sim *made = create_sim(model, &options);
    run_to(made, 1);
    ck_assert_double_eq(reported(made, "threads"), 1);
    axil_sim_destroy(made);
}
END_TEST

START_TEST(impossible_end_is_refused_and_the_run_can_go_on)
{
    static const double ends_ms[] = {0.25, -1, NAN, INFINITY, 1e300};
    run_to(sim, 0.5);
    for (int i = 0; i < COUNT(ends_ms); i++)
        assert_refused(axil_sim_run(sim, ends_ms[i], &error), "until");
    run_to(sim, 1);
    ck_assert_int_eq(axil_sim_trace_sample_count(sim), 41);
}
END_TEST

START_TEST(results_are_taken_in_pieces_within_the_capacity)
{
    int64_t cells[3] = {-1, -1, -1};
    axil_spike_arrays arrays = {.size = sizeof arrays, .capacity = -1, .cell = cells};
    ck_assert_int_eq(axil_sim_take_spikes(sim, &arrays), -1);
    arrays.capacity = 2;
    ck_assert_int_eq(axil_sim_take_spikes(sim, &arrays), 2);
    ck_assert_int_eq(axil_sim_take_spikes(sim, &arrays), 2);
    ck_assert(cells[0] == 2 && cells[1] == 3 && cells[2] == -1);
    ck_assert_int_eq(axil_sim_take_spikes(sim, &arrays), 1);
    ck_assert_int_eq(axil_sim_take_spikes(sim, &arrays), 0);

    double times_ms[2] = {-1, -1}, values[3] = {-1, -1, -1};
    run_to(sim, 1);
    ck_assert_int_eq(axil_sim_take_traces(sim, -1, times_ms, values), -1);
    ck_assert_int_eq(axil_sim_take_traces(sim, 0, times_ms, values), 0);
    ck_assert_int_eq(axil_sim_take_traces(sim, 1, NULL, values), 1);
    ck_assert(values[0] == -65 && values[1] > 0 && values[2] == -1);
    ck_assert_int_eq(axil_sim_take_traces(sim, 1, times_ms, NULL), 1);
    ck_assert(times_ms[0] == DT_MS && times_ms[1] == -1);
    ck_assert_int_eq(axil_sim_take_traces(sim, INT64_MAX, NULL, NULL), 39);
}
END_TEST

static int32_t run_and_reset_from_inside(axil_sim *running, double time_ms, void *context)
{
    (void)context;
    assert_refused(axil_sim_run(running, time_ms + 1, &error), "progress");
    assert_refused(axil_sim_reset(running, &error), "progress");
    return -1;
}

START_TEST(progress_function_cannot_run_or_reset)
{
    axil_sim_options options = test_options();
    options.progress = run_and_reset_from_inside;
    axil_sim *made = create_sim(model, &options);
    ck_assert_int_eq(axil_sim_run(made, 1e9, NULL), AXIL_E_CANCELLED);
    axil_sim_destroy(made);
}
END_TEST

START_TEST(simulation_outlives_its_model)
{
    results expected = simulate(model, NULL), got = empty_results(model);
    axil_model_destroy(model);
    model = NULL;
    run_to(sim, 1);
    take_results(sim, &got);
    assert_same_bits(&got, &expected);
    ck_assert_double_eq(reported(sim, "compartments"), 5);
    release_results(&got);
    release_results(&expected);
}
END_TEST

START_TEST(missing_file_is_named)
{
    axil_model *loaded = NULL;
    assert_refused(axil_model_load(CASES_FOLDER "/absent.json", NULL, &loaded, &error),
                   "absent.json");
}
END_TEST

START_TEST(hopelessly_large_model_is_refused_with_its_size)
{
    axil_model *huge = model_from(
        "{'format': 1, 'run': {'tstop': 1}, 'cells': {'cable': {'morphology': {'sections':"
        "  [{'name': 'dend', 'length': 1000, 'diameter': 1, 'segments': 10000}]}}},"
        " 'populations': {'cells': {'cell': 'cable', 'count': 1e9}}}");
    axil_sim_options options = test_options();
    axil_sim *unmade = NULL;
    axil_error *refusal = NULL;
    ck_assert_int_eq(axil_sim_create(huge, &options, &unmade, &refusal), AXIL_E_INPUT);
    assert_contains(axil_error_message(refusal),
                    "populations.cells.count: with 10000000000000 compartments");
    axil_error_destroy(refusal);
    axil_model_destroy(huge);
}
END_TEST

void add_interface_tests(Suite *suite)
{
    TCase *tests = add_case(suite, "interface");
    tcase_add_test(tests, hopelessly_large_model_is_refused_with_its_size);
    tcase_add_checked_fixture(tests, set_up, tear_down);
    tcase_add_test(tests, null_arguments_are_refused);
    tcase_add_test(tests, calls_without_a_status_accept_null);
    tcase_add_test(tests, lists_end_in_null);
    tcase_add_test(tests, struct_size_must_be_set);
    tcase_add_test(tests, older_and_newer_callers_are_understood);
    tcase_add_test(tests, options_out_of_range_are_refused);
    tcase_add_test(tests, extreme_options_that_make_sense_are_accepted);
    tcase_add_test(tests, impossible_end_is_refused_and_the_run_can_go_on);
    tcase_add_test(tests, results_are_taken_in_pieces_within_the_capacity);
    tcase_add_test(tests, progress_function_cannot_run_or_reset);
    tcase_add_test(tests, simulation_outlives_its_model);
    tcase_add_test(tests, missing_file_is_named);
}
