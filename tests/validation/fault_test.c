/* What a run says when a mechanism goes wrong. */
#include <stdio.h>
#include <stdlib.h>

#include "harness.h"

/* A cell type, up to its settings. Four braces close it. */
#define FAULTY "{" BALL ", 'place': {'f': {'at': 'soma(0.5)', 'mechanism': 'Faulty', 'set': {"

/* Of six cells, 1 and 4 misbehave at when_ms, and 2 and 5 a little later. */
static axil_model *faulty_model(int misdeed, double when_ms, int room)
{
    return model_from("{'format': 1, 'run': {'tstop': 2, 'self_event_room': %d}, " MECHANISMS
                      ", 'cells': {"
                      " 'later': " FAULTY "'misdeed': 7, 'when': %g}}}}, 'sound': " FAULTY "}}}},"
                      " 'bad': " FAULTY "'misdeed': %d, 'when': %g}}}}},"
                      " 'populations': {'p': {'cell': ['sound', 'bad', 'later'], 'count': 6}},"
                      " 'record': {'v': {'population': 'p', 'at': 'soma(0.5)'}}}",
                      room, when_ms + 0.1, misdeed, when_ms);
}

/* Zero if no line of faulty.mod has that misdeed's comment. */
static int line_of(int misdeed)
{
    char mark[32], line[256];
    (void)snprintf(mark, sizeof mark, ": misdeed %d\n", misdeed);
    FILE *file = fopen(MECHANISMS_FOLDER "/faulty.mod", "r");
    ck_assert_ptr_nonnull(file);
    int found = 0;
    for (int number = 1; !found && fgets(line, sizeof line, file); number++)
        found = strstr(line, mark) ? number : 0;
    (void)fclose(file);
    return found;
}

static void assert_fault(axil_error *consumed, int misdeed, const char *when, const char *cause)
{
    text expected = {0};
    append(&expected, "faulty.mod");
    if (line_of(misdeed) > 0)
        append(&expected, ":%d", line_of(misdeed));
    append(&expected, ": Faulty in population p, cell 1, %s: ", when);
    assert_contains(axil_error_message(consumed), expected.chars);
    assert_contains(axil_error_message(consumed), cause);
    free(expected.chars);
    axil_error_destroy(consumed);
}

static const char *const causes[] = {
    [1] = "the equations did not converge; check",
    [2] = "the equations have no single solution; check",
    [3] = "an index is outside its array; expected",
    [4] = "a loop does not end; check",
    [5] = "in the past or not a number; give net_send",
    [6] = "in the past or not a number; give net_send",
    [7] = "net_move has no event to move; first send",
    [8] = "raise run.self_event_room, which is 4",
    [9] = "too many events in one step; check",
};

START_TEST(fault_names_its_line_cell_time_and_cause)
{
    axil_model *model = faulty_model(_i, 1.01, 4);
    axil_sim_options options = threaded_options(2, _i % 3);
    axil_sim *sim = create_sim(model, &options);
    for (int attempt = 0; attempt < 2; attempt++) {
        axil_error *error = NULL;
        ck_assert_int_eq(axil_sim_run(sim, 2, &error), AXIL_E_NUMERICAL);
        assert_fault(error, _i, "in the step from 1 ms", causes[_i]);
        ck_assert_int_eq(axil_sim_trace_sample_count(sim), 41);
        ck_assert_int_eq(axil_sim_run(sim, 2, NULL), AXIL_E_INPUT);
        ck_assert_int_eq(axil_sim_reset(sim, NULL), AXIL_OK);
    }
    axil_sim_destroy(sim);
    axil_model_destroy(model);
}
END_TEST

START_TEST(fault_while_initialising_makes_no_simulation)
{
    axil_model *model = faulty_model(3, 0, 4);
    axil_sim_options options = test_options();
    axil_sim *sim = NULL;
    axil_error *error = NULL;
    ck_assert_int_eq(axil_sim_create(model, &options, &sim, &error), AXIL_E_NUMERICAL);
    ck_assert_ptr_null(sim);
    assert_fault(error, 3, "while initialising at 0 ms", causes[3]);
    axil_model_destroy(model);
}
END_TEST

START_TEST(more_room_cures_too_many_self_events)
{
    axil_model *model = faulty_model(8, 1.01, 6);
    axil_sim *sim = create_sim(model, NULL);
    run_to(sim, 1.1);
    axil_sim_destroy(sim);
    axil_model_destroy(model);
}
END_TEST

/* Cell 0 comes first, and its voltage passes the limit in the same step. */
START_TEST(fault_is_named_before_a_voltage_in_any_grouping)
{
    axil_model *model = model_from(
        "{'format': 1, 'run': {'tstop': 2}, " MECHANISMS ", 'cells': {"
        " 'burnt': {" BALL ", 'place': {'step': {'at': 'soma(0.5)', 'mechanism': 'IClamp',"
        "  'set': {'delay': 1, 'dur': 1, 'amp': 1e6}}}}, 'bad': " FAULTY "'misdeed': 3}}}}},"
        " 'populations': {'p': {'cell': ['burnt', 'bad', 'burnt'], 'count': 3}}}");
    axil_sim_options options = threaded_options(1, _i);
    axil_sim *sim = create_sim(model, &options);
    axil_error *error = NULL;
    ck_assert_int_eq(axil_sim_run(sim, 2, &error), AXIL_E_NUMERICAL);
    assert_fault(error, 3, "in the step from 1 ms", causes[3]);
    axil_sim_destroy(sim);
    axil_model_destroy(model);
}
END_TEST

void add_fault_tests(Suite *suite)
{
    TCase *tests = add_case(suite, "faults");
    tcase_add_loop_test(tests, fault_names_its_line_cell_time_and_cause, 1, COUNT(causes));
    tcase_add_test(tests, fault_while_initialising_makes_no_simulation);
    tcase_add_test(tests, more_room_cures_too_many_self_events);
    tcase_add_loop_test(tests, fault_is_named_before_a_voltage_in_any_grouping, 0, 2);
}
