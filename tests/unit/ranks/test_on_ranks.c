/* Runs on three ranks. Each makes the same calls alone and with the others, and compares. */
#include <math.h>
#include <mpi.h>
#include <stdlib.h>
#include <string.h>

#include "engine/simulation/simulation.h"
#include "runner.h"
#include "support/digest.h"
#include "transcript.h"

static axil_ranks *all_three;
static axil_ranks *split; /* Ranks 2 and 0, in that order; and 1 alone. */

static void start_ranks(void)
{
    int rank = 0, level = 0;
    MPI_Init_thread(NULL, NULL, MPI_THREAD_FUNNELED, &level);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm part;
    MPI_Comm_split(MPI_COMM_WORLD, rank % 2, -rank, &part);
    axil_ranks_options options = {.size = sizeof options, .communicator = &part};
    ck_assert_int_eq(axil_ranks_create(&options, &split, NULL), AXIL_OK);
    MPI_Comm_free(&part);
    ck_assert_int_eq(axil_ranks_create(NULL, &all_three, NULL), AXIL_OK);
    ck_assert_int_eq(axil_ranks_count(all_three), 3);
    ck_assert_int_eq(axil_ranks_index(all_three), rank);
}

static void stop_ranks(void)
{
    axil_ranks_destroy(all_three);
    axil_ranks_destroy(split);
    MPI_Finalize();
}

typedef struct variant {
    const char *timing;
    double delay_ms;
    int n_points, n_balls;
    const char *junctions;
} variant;

static const variant variants[] = {
    {"steps", 1, 14, 5, ""},
    {"exact", 1, 14, 5, ""},
    {"steps", 0, 14, 5, ""},
    {"steps", 0.5, 1, 1, ""},
    {"steps", 1, 14, 5,
     "{'from': 'balls', 'to': 'points', 'at': 'soma(0.5)', 'rule': {'shift': 3}, 'conductance': "
     "0.001}"},
    /* They all fire in the first period, which is more than an exchange has room for. */
    {"steps", 1, 150, 5, ""}};

static axil_model *make_model(variant kind)
{
    char text[4096];
    (void)snprintf(
        text, sizeof text,
        "{'format': 1, 'run': {'tstop': 20, 'dt': 0.05, 'sample': 0.15, 'timing': '%s'},"
        " 'cells': {'point': {'point': {'capacitance': 0.05, 'bias': 0.3,"
        "                               'v_init': {'uniform': [-52, -50.1]}},"
        "                     'place': {'syn': {'mechanism': 'ExpSynSTDP'}}},"
        "  'ball': {'morphology': {'sections': [{'name': 'soma', 'length': 20, 'diameter': 20}]},"
        "           'paint': [{'on': 'soma', 'insert': {'hh': {}}}],"
        "           'place': {'syn': {'at': 'soma(0.5)', 'mechanism': 'ExpSyn'},"
        "                     'clamp': {'at': 'soma(0.5)', 'mechanism': 'IClamp'},"
        "                     'spike': {'at': 'soma(0.5)', 'threshold': -10}}}},"
        " 'populations': {'points': {'cell': 'point', 'count': %d},"
        "                 'balls': {'cell': 'ball', 'count': %d},"
        "                 'noise': {'poisson': {'rate': 200}, 'count': 3},"
        "                 'outside': {'external': true, 'count': 2}},"
        " 'projections': ["
        "  {'from': 'points', 'to': 'balls', 'target': 'syn', 'rule': 'all', 'weight': 3e-4, "
        "'delay': %g},"
        "  {'from': 'balls', 'to': 'points', 'target': 'syn', 'rule': 'all', 'weight': 1e-3, "
        "'delay': 2},"
        "  {'from': 'noise', 'to': 'points', 'target': 'syn', 'rule': {'shift': 1}, 'weight': "
        "1e-3, 'delay': 1},"
        "  {'from': 'outside', 'to': 'balls', 'target': 'syn', 'rule': 'all', 'weight': 1e-3, "
        "'delay': 0}],"
        " 'drives': [{'to': 'balls', 'target': 'syn', 'weight': 2e-3, 'poisson': {'rate': 300}}],"
        " 'junctions': [%s],"
        " 'record': {'point': {'population': 'points', 'cell': %d},"
        "            'ball': {'population': 'balls', 'at': 'soma(0.5)'},"
        "            'constant': {'population': 'balls', 'cell': %d, 'at': 'soma(0.5)', "
        "'variable': 'hh.gnabar'}}}",
        kind.timing, kind.n_points, kind.n_balls, kind.delay_ms, kind.junctions, kind.n_points - 1,
        kind.n_balls - 1);
    for (char *quote = text; (quote = strchr(quote, '\''));)
        *quote = '"';
    axil_model *model = NULL;
    axil_error *error = NULL;
    axil_model_options options = {.size = sizeof options, .threads = 1};
    ck_assert_msg(axil_model_parse(text, NULL, &options, &model, &error) == AXIL_OK, "%s",
                  axil_error_message(error));
    return model;
}

/* What the caller's functions do on this rank. */
typedef struct caller {
    int cancellations_left, refusals_left, mistakes_left;
    double refusal_ms;
} caller;

static int32_t fire_every_ms(axil_sim *sim, double from_ms, double until_ms, void *context)
{
    caller *plan = context;
    if (plan && until_ms > plan->refusal_ms && plan->refusals_left-- > 0)
        return 1;
    if (plan && until_ms > plan->refusal_ms && plan->mistakes_left-- > 0)
        (void)axil_sim_emit(sim, &from_ms, &(int64_t){7}, NULL, 1, NULL);
    for (int64_t ms = (int64_t)ceil(from_ms); (double)ms < until_ms; ms++)
        (void)axil_sim_emit(sim, &(double){(double)ms}, &(int64_t){ms % 2}, NULL, 1, NULL);
    return 0;
}

static int32_t cancel_if_planned(axil_sim *sim, double time_ms, void *context)
{
    (void)sim, (void)time_ms;
    return ((caller *)context)->cancellations_left-- > 0;
}

static void begin(transcript *notes, const axil_model *model, axil_ranks *ranks, caller *plan)
{
    begin_transcript(notes, model,
                     (axil_sim_options){.threads = 1,
                                        .group_size = ranks ? 4 : 0,
                                        .backend = "multicore",
                                        .progress = plan ? cancel_if_planned : NULL,
                                        .progress_context = plan,
                                        .ranks = ranks});
    ck_assert_int_eq(axil_sim_set_generator(notes->sim, "outside", fire_every_ms, plan, NULL),
                     AXIL_OK);
}

static axil_status run(transcript *notes, double until_ms)
{
    return note(notes, axil_sim_run(notes->sim, until_ms, &notes->error));
}

static axil_status set(transcript *notes, const char *selector, double value)
{
    return note(notes, axil_sim_set(notes->sim, selector, &value, 1, &notes->error));
}

static void note_count(transcript *notes, const char *key)
{
    char *report = NULL;
    ck_assert_int_eq(axil_sim_report(notes->sim, &report, NULL), AXIL_OK);
    const char *found = strstr(report, key);
    ck_assert_ptr_nonnull(found);
    (void)fprintf(notes->answers.file, "%.*s\n", (int)strcspn(found, ","), found);
    axil_text_destroy(report);
}

typedef void (*story)(transcript *notes);

static void compare_story(story tell, variant kind, axil_ranks *ranks)
{
    axil_model *model = make_model(kind);
    transcript alone, shared;
    begin(&alone, model, NULL, NULL);
    tell(&alone);
    end_transcript(&alone);
    ck_assert_int_gt(alone.n_spikes, 0);
    begin(&shared, model, ranks, NULL);
    tell(&shared);
    end_transcript(&shared);
    compare_transcripts(&alone, &shared, ranks);
    axil_model_destroy(model);
}

#define BALLS "{\"population\": \"balls\", "
#define AT_SOMA "\"at\": \"soma(0.5)\""
#define WEIGHTS(projection) "{\"projection\": " #projection ", \"variable\": \"weight\"}"

static void run_and_change(transcript *notes)
{
    axil_sim *sim = notes->sim;
    ck_assert_int_eq(set(notes, BALLS AT_SOMA ", \"variable\": \"hh.gnabar\"}", 0.13), AXIL_OK);
    ck_assert_int_eq(set(notes, WEIGHTS(1), 2e-3), AXIL_OK);
    note_values(notes, WEIGHTS(1));
    ck_assert_int_eq(set(notes, BALLS AT_SOMA ", \"cell\": 0}", -60), AXIL_OK);
    ck_assert_int_eq(run(notes, 7.3), AXIL_OK);
    note_results(notes);

    ck_assert_int_eq(set(notes, WEIGHTS(0), 5e-4), AXIL_OK);
    ck_assert_int_eq(
        set(notes, "{\"population\": \"points\", \"cell\": 0, \"variable\": \"bias\"}", 0.5),
        AXIL_OK);
    ck_assert_int_eq(set(notes, BALLS AT_SOMA ", \"cell\": 0}", NAN), AXIL_E_INPUT);
    const double time_ms = 7.4, weight = 0.01;
    ck_assert_int_eq(
        axil_sim_inject(sim, BALLS "\"cell\": 0, \"of\": \"syn\"}", &time_ms, &weight, 1, NULL),
        AXIL_OK);
    ck_assert_int_eq(run(notes, 15), AXIL_OK);
    note_values(notes, "{\"population\": \"points\"}");
    note_values(notes, "{\"population\": \"points\", \"variable\": \"bias\"}");
    note_values(notes, BALLS AT_SOMA ", \"variable\": \"hh.m\"}");
    note_values(notes, "{\"projection\": 1, \"variable\": \"source\"}");
    note_values(notes, WEIGHTS(0));
    note_values(notes, WEIGHTS(1));
    note_count(notes, "\"spikes\"");
    note_count(notes, "\"events\"");
    note_count(notes, "\"connections\"");
    note_results(notes);

    ck_assert_int_eq(axil_sim_reset(sim, NULL), AXIL_OK);
    note_results(notes);
    ck_assert_int_eq(set(notes, "{\"population\": \"points\", \"variable\": \"bias\"}", 0.4),
                     AXIL_OK);
    ck_assert_int_eq(run(notes, 4), AXIL_OK);
}

START_TEST(ranks_give_the_results_of_one_process)
{
    compare_story(run_and_change, variants[_i], all_three);
    compare_story(run_and_change, variants[_i], split);
}
END_TEST

static const char *clamped_cells;

static void fail_in_cells(transcript *notes)
{
    const char *const names[] = {"del", "dur", "amp"};
    const double values[] = {4.2, 1, 1e9};
    for (int i = 0; i < AX_COUNT_OF(names); i++) {
        char selector[256];
        (void)snprintf(selector, sizeof selector,
                       BALLS "\"cell\": %s, \"of\": \"clamp\", \"variable\": \"%s\"}",
                       clamped_cells, names[i]);
        ck_assert_int_eq(set(notes, selector, values[i]), AXIL_OK);
    }
    ck_assert_int_eq(run(notes, 10), AXIL_E_NUMERICAL);
    ck_assert_int_eq(run(notes, 10), AXIL_E_INPUT);
    note_results(notes);
    ck_assert_int_eq(axil_sim_reset(notes->sim, NULL), AXIL_OK);
    ck_assert_int_eq(run(notes, 3), AXIL_OK);
    ck_assert_int_eq(run(notes, 4.3), AXIL_E_NUMERICAL);
}

START_TEST(a_failed_cell_is_named_as_by_one_process)
{
    const char *const choices[] = {"[0]", "[4]", "[4, 3, 2]"};
    for (int i = 0; i < AX_COUNT_OF(choices); i++) {
        clamped_cells = choices[i];
        compare_story(fail_in_cells, variants[_i], all_three);
    }
}
END_TEST

static void assert_alike_on_all(const transcript *notes, axil_status status)
{
    const char *message = axil_error_message(notes->error);
    uint64_t digest = ax_fnv1a((uint64_t)(status + 8 * notes->sim->step), message, strlen(message));
    ck_assert_int_eq(ax_ranks_enter(all_three, AXIL_OK, "", digest, NULL), AXIL_OK);
}

static void expect_stop(transcript *notes, axil_status expected, const char *words)
{
    axil_status status = axil_sim_run(notes->sim, 10, &notes->error);
    assert_alike_on_all(notes, status);
    ck_assert_int_eq(status, expected);
    assert_contains(axil_error_message(notes->error), words);
    ck_assert_double_lt(axil_sim_time_ms(notes->sim), 5);
    axil_error_destroy(notes->error);
    notes->error = NULL;
}

START_TEST(one_rank_stops_all_and_they_go_on)
{
    axil_model *model = make_model(variants[_i]);
    int64_t rank = axil_ranks_index(all_three);
    caller plan = {rank == 2, rank == 1, rank == 1, .refusal_ms = 4};
    transcript alone, shared;
    begin(&alone, model, NULL, NULL);
    run(&alone, 10);
    end_transcript(&alone);
    begin(&shared, model, all_three, &plan);
    expect_stop(&shared, AXIL_E_CANCELLED, "the run was cancelled at");
    expect_stop(&shared, AXIL_E_CANCELLED, "the generator of \"outside\" cancelled");
    expect_stop(&shared, AXIL_E_INPUT, "cell 0 is 7");
    run(&shared, 10);
    end_transcript(&shared);
    compare_transcripts(&alone, &shared, all_three);
    axil_model_destroy(model);
}
END_TEST

/* The multicore back end, but that one of its calls fails. */
static int calls_until_fault;

static bool survives(ax_backend_failure *failure)
{
    if (--calls_until_fault != 0)
        return true;
    (void)snprintf(failure->message, sizeof failure->message, "a planned fault");
    return false;
}

static bool prepare(ax_backend_group *group, const ax_batch *batch, ax_backend_failure *failure)
{
    return survives(failure) && ax_multicore_backend.prepare(group, batch, failure);
}

static bool collect(ax_backend_group *group, ax_period_results *results,
                    ax_backend_failure *failure)
{
    return ax_multicore_backend.collect(group, results, failure) && survives(failure);
}

static bool dispatch(ax_backend_group *group, ax_backend_failure *failure)
{
    return survives(failure) && ax_multicore_backend.dispatch(group, failure);
}

static bool update_cells(ax_backend_group *group, const ax_group_spec *spec,
                         ax_backend_failure *failure)
{
    return survives(failure) && ax_multicore_backend.update_cells(group, spec, failure);
}

static bool read_values(ax_backend_group *group, const ax_probe *places, int64_t count,
                        double *values, ax_backend_failure *failure)
{
    return survives(failure) &&
           ax_multicore_backend.read_values(group, places, count, values, failure);
}

static ax_device_counters count_no_calls(const ax_backend_context *context)
{
    (void)context;
    return (ax_device_counters){0};
}

static axil_status make_several_calls(transcript *notes, double until_ms)
{
    double values[256] = {0.35};
    int64_t count = 0;
    axil_sim *sim = notes->sim;
    AX_TRY(axil_sim_reset(sim, &notes->error));
    AX_TRY(axil_sim_set(sim, "{\"population\": \"points\", \"variable\": \"bias\"}", values, 1,
                        &notes->error));
    AX_TRY(axil_sim_get(sim, WEIGHTS(1), values, 256, &count, &notes->error));
    AX_TRY(axil_sim_run(sim, until_ms, &notes->error));
    return axil_sim_get(sim, "{\"population\": \"points\"}", values, 256, &count, &notes->error);
}

START_TEST(a_fault_at_any_moment_ends_the_call_on_all)
{
    axil_model *model = make_model(variants[_i]);
    ax_backend faulty = ax_multicore_backend;
    faulty.prepare = prepare;
    faulty.dispatch = dispatch;
    faulty.collect = collect;
    faulty.update_cells = update_cells;
    faulty.read_values = read_values;
    faulty.count_device_calls = count_no_calls;
    transcript alone, shared;
    begin(&shared, model, all_three, NULL);
    shared.sim->backend = &faulty;
    double until_ms = 3 * ax_time_of_step_ms(shared.sim, shared.sim->settings.max_period_steps);
    int n_faults = 0;
    for (axil_status status = AXIL_E_PLATFORM; status != AXIL_OK; n_faults++) {
        calls_until_fault = axil_ranks_index(all_three) == _i % 3 ? n_faults + 1 : 0;
        status = make_several_calls(&shared, until_ms);
        assert_alike_on_all(&shared, status);
        if (status != AXIL_OK)
            ck_assert_str_eq(axil_error_message(shared.error),
                             "multicore back end: a planned fault");
        axil_error_destroy(shared.error);
        shared.error = NULL;
    }
    ck_assert_int_gt(n_faults, 20);
    end_transcript(&shared);
    begin(&alone, model, NULL, NULL);
    ck_assert_int_eq(make_several_calls(&alone, until_ms), AXIL_OK);
    end_transcript(&alone);
    compare_transcripts(&alone, &shared, all_three);
    axil_model_destroy(model);
}
END_TEST

static void expect_error(axil_status status, axil_error **error, const char *words)
{
    ck_assert_int_eq(status, AXIL_E_INPUT);
    assert_contains(axil_error_message(*error), words);
    axil_error_destroy(*error);
}

START_TEST(ranks_that_differ_are_refused)
{
    bool is_odd = axil_ranks_index(all_three) == 1;
    axil_model *model = make_model(variants[0]), *other = make_model(variants[is_odd ? 3 : 0]);
    axil_sim *sim = NULL;
    axil_error *error = NULL;
    axil_sim_options options = {
        .size = sizeof options, .group_size = is_odd ? -1 : 0, .ranks = all_three};
    expect_error(axil_sim_create(model, &options, &sim, &error), &error, "group size is -1");
    options.group_size = 0;
    expect_error(axil_sim_create(other, &options, &sim, &error), &error, "the ranks differ");
    ck_assert_int_eq(axil_sim_create(model, &options, &sim, NULL), AXIL_OK);
    expect_error(axil_sim_run(sim, is_odd ? 1 : 2, &error), &error, "the ranks differ");
    expect_error(is_odd ? axil_sim_reset(sim, &error) : axil_sim_run(sim, 1, &error), &error,
                 "the ranks differ");
    expect_error(axil_ranks_agree(all_three,
                                  axil_ranks_index(all_three) > 0 ? AXIL_E_INPUT : AXIL_OK,
                                  is_odd ? "the lower" : "the higher", &error),
                 &error, "the lower");
    axil_sim_destroy(sim);
    axil_model_destroy(model);
    axil_model_destroy(other);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("ranks");
    TCase *tests = add_case(suite, "ranks");
    tcase_add_unchecked_fixture(tests, start_ranks, stop_ranks);
    tcase_add_loop_test(tests, ranks_give_the_results_of_one_process, 0, AX_COUNT_OF(variants));
    tcase_add_loop_test(tests, a_failed_cell_is_named_as_by_one_process, 0, 3);
    tcase_add_loop_test(tests, a_failed_cell_is_named_as_by_one_process, 4, 5);
    tcase_add_loop_test(tests, one_rank_stops_all_and_they_go_on, 0, 3);
    tcase_add_loop_test(tests, a_fault_at_any_moment_ends_the_call_on_all, 0, 3);
    tcase_add_test(tests, ranks_that_differ_are_refused);
    return suite;
}
