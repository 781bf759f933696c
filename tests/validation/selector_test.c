/* What selectors name, when a change takes effect, and what is refused. */
#include <math.h>

#include "variables.h"

#define TREE(rest) "{'population': 'trees', " rest "}"
#define ONE(rest) "{'population': 'trees', 'cell': 0, " rest "}"
#define BALL_AT "{'population': 'ball', 'at': 'soma(0.5)'"
#define VOLTAGE BALL_AT "}"

static axil_model *model;
static axil_sim *sim;

static void set_up(void)
{
    model = model_from(
        "{'format': 1, 'run': {'tstop': 1}, " MECHANISMS ", 'cells': {'ball': {" BALL ","
        " 'paint': [{'on': 'all', 'insert': {'pas': {'g': 1e-4, 'e': -65}}}],"
        " 'place': {'syn': {'at': 'soma(0.5)', 'mechanism': 'ExpSyn'},"
        "  'spike': {'at': 'soma(0.5)', 'threshold': -70}}},"
        " 'tree': {'morphology': {'sections': ["
        "  {'name': 'dend', 'parent': 'soma(1)', 'segments': 2,"
        "   'points': [[1, 2, 3, 2], [1, 12, 3, 2], [1, 12, 33, 2]]},"
        "  {'name': 'soma', 'length': 10, 'diameter': [8, 4], 'segments': 2}]},"
        " 'paint': [{'on': 'soma', 'insert': {'hh': {}, 'pool': {}, 'drain': {}}},"
        "  {'on': 'dend', 'cm': {'each': [2, 3]}, 'insert': {'pas': {}}, 'ions': {'ko': 7}}],"
        " 'place': {'spike': {'at': 'soma(0.5)', 'threshold': 0},"
        "  'pair': {'at': ['dend(0.1)', 'dend(0.9)', 'dend(0.2)'], 'mechanism': 'ExpSyn'},"
        "  'near': {'at': 'soma(0.1)', 'mechanism': 'ExpSyn'},"
        "  'twin': {'at': 'soma(0.2)', 'mechanism': 'ExpSyn'}}}},"
        " 'populations': {'ball': {'cell': 'ball'}, 'trees': {'cell': 'tree', 'count': 3},"
        "  'input': {'spikes': [[]]}},"
        " 'record': {'v': " VOLTAGE ", 'g': " BALL_AT ", 'variable': 'pas.g'},"
        "  'gna': " ONE("'at': 'soma(0.1)', 'variable': 'hh.gna'") "}}");
    axil_sim_options options = threaded_options(2, 2);
    sim = create_sim(model, &options);
}

static void tear_down(void)
{
    axil_sim_destroy(sim);
    axil_model_destroy(model);
}

#define assert_values(selector, tolerance, ...)                                                    \
    compare_values(selector, tolerance, (const double[]){__VA_ARGS__},                             \
                   COUNT(((const double[]){__VA_ARGS__})))

static void compare_values(const char *selector, double tolerance, const double *expected,
                           int count)
{
    numbers got = get_values(sim, selector);
    ck_assert_int_eq(got.count, count);
    for (int i = 0; i < count; i++)
        ck_assert_msg(fabs(got.at[i] - expected[i]) <= tolerance,
                      "%s: value %d is %.17g, not %.17g", selector, i, got.at[i], expected[i]);
}

START_TEST(geometry_is_that_of_the_cones)
{
    assert_values(ONE("'on': 'all', 'variable': 'diam'"), 1e-12, 2, 2, 7, 5);
    assert_values(ONE("'on': 'all', 'variable': 'area'"), 1e-12, 40 * M_PI, 40 * M_PI,
                  7 * M_PI * hypot(5, 1), 5 * M_PI * hypot(5, 1));
    assert_values(ONE("'on': 'all', 'variable': 'x0'"), 0, 1, 1, 0, 5);
    assert_values(ONE("'on': 'all', 'variable': 'distance'"), 0, 20, 0, 37.5, 32.5);
    assert_values(ONE("'on': 'dend', 'variable': 'x1'"), 0, 1, 1);
    assert_values(ONE("'on': 'dend', 'variable': 'y0'"), 0, 2, 12);
    assert_values(ONE("'on': 'dend', 'variable': 'y1'"), 0, 12, 12);
    assert_values(ONE("'on': 'dend', 'variable': 'z0'"), 1e-6, 3, 13);
    assert_values(ONE("'on': 'dend', 'variable': 'z1'"), 1e-6, 13, 33);
}
END_TEST

START_TEST(values_come_by_cell_then_section_and_segment)
{
    assert_values(ONE("'on': ['soma', 'dend', 'dend[0]'], 'variable': 'cm'"), 0, 2, 3, 1, 1);
    assert_values(ONE("'on': 'all', 'variable': 'ko'"), 0, 7, 7, 2.5, 2.5);
    static const char *const selectors[][2] = {
        {TREE("'cell': [2, 0, 2], 'on': 'dend'"), TREE("'on': 'dend'")},
        {TREE("'cell': [2, 0, 2], 'on': 'dend', 'variable': 'pas.e'"),
         TREE("'on': 'dend', 'variable': 'pas.e'")}};
    set_values(sim, selectors[_i][0], (double[]){1, 2, 3, 4, 5, 6}, 6);
    assert_values(selectors[_i][1], 0, 3, 4, _i ? -70 : -65, _i ? -70 : -65, 5, 6);
    ck_assert_int_eq(get_values(sim, TREE("'cell': [], 'on': 'all'")).count, 0);
}
END_TEST

START_TEST(values_that_do_not_fit_are_only_counted)
{
    const char *selector = "{\"population\": \"trees\", \"on\": \"all\"}";
    double values[11] = {0};
    int64_t count = 0;
    ck_assert_int_eq(axil_sim_get(sim, selector, values, 11, &count, NULL), AXIL_OK);
    ck_assert_int_eq(count, 12);
    ck_assert_double_eq(values[0], 0);
    ck_assert_int_eq(axil_sim_get(sim, selector, NULL, 0, &count, NULL), AXIL_OK);
    ck_assert_int_eq(axil_sim_get(sim, selector, NULL, 12, &count, NULL), AXIL_E_INPUT);
    ck_assert_int_eq(axil_sim_get(sim, selector, values, -1, &count, NULL), AXIL_E_INPUT);
    ck_assert_int_eq(axil_sim_get(sim, selector, values, 11, NULL, NULL), AXIL_E_INPUT);
    ck_assert_int_eq(axil_sim_get(sim, NULL, values, 11, &count, NULL), AXIL_E_INPUT);
    ck_assert_int_eq(axil_sim_set(NULL, selector, values, 1, NULL), AXIL_E_INPUT);
    ck_assert_int_eq(axil_sim_set(sim, selector, NULL, 1, NULL), AXIL_E_INPUT);
}
END_TEST

/* Backward Euler divides the distance from rest by 1 + dt / tau in each step. */
START_TEST(a_set_voltage_decays_at_the_set_rate_until_a_reset)
{
    set_value(sim, VOLTAGE, -35);
    set_value(sim, BALL_AT ", 'variable': 'pas.g'}", 5e-4);
    run_to(sim, 1);
    double distance_mV = 30 * pow(1 + DT_MS / 2, -40);
    assert_values(VOLTAGE, 1e-9, -65 + distance_mV);
    set_value(sim, BALL_AT ", 'variable': 'cm'}", 4);
    run_to(sim, 2);
    assert_values(VOLTAGE, 1e-9, -65 + distance_mV * pow(1 + DT_MS / 8, -40));

    double first[3];
    ck_assert_int_eq(axil_sim_take_traces(sim, 1, NULL, first), 1);
    ck_assert_double_eq(first[0], -35);
    ck_assert_double_eq(first[1], 5e-4);
    ck_assert_int_eq(axil_sim_reset(sim, NULL), AXIL_OK);
    assert_values(VOLTAGE, 0, -65);
    assert_values(BALL_AT ", 'variable': 'cm'}", 0, 4);
}
END_TEST

START_TEST(results_for_time_zero_come_once_and_injected_events_stay)
{
    results got = empty_results(model);
    double weight_uS = 0.5, time_ms = 0;
    ck_assert_int_eq(axil_sim_inject(sim, "{\"population\": \"ball\", \"of\": \"syn\"}", &time_ms,
                                     &weight_uS, 1, NULL),
                     AXIL_OK);
    for (int round = 1; round <= 2; round++) {
        if (_i)
            take_results(sim, &got);
        set_value(sim, BALL_AT ", 'variable': 'pas.g'}", round);
        run_to(sim, 0);
    }
    run_to(sim, DT_MS);
    take_results(sim, &got);
    ck_assert_int_eq(got.n_spikes, 1);
    ck_assert_int_eq(got.n_samples, 2);
    ck_assert_double_eq(got.time_ms[1], DT_MS);
    ck_assert_double_eq(value_at(&got, 0, 1), _i ? 1e-4 : 2);
    ck_assert_double_eq(value_at(&got, 1, 1), 2);
    assert_values("{'population': 'ball', 'of': 'syn', 'variable': 'g'}", 1e-12,
                  0.5 * exp(-DT_MS / 0.1));
    release_results(&got);
}
END_TEST

START_TEST(merged_synapses_are_set_only_alike)
{
    const char *pair = ONE("'of': 'pair', 'variable': 'tau'");
    set_values(sim, pair, (double[]){2, 3, 2}, 3);
    assert_set_refused(sim, pair, (double[]){4, 5, 6}, 3, "set run.merge_synapses to false");
    assert_values(pair, 0, 2, 3, 2);
    set_value(sim, ONE("'of': 'pair', 'site': 1, 'variable': 'g'"), 1);
    set_value(sim, ONE("'of': 'near', 'variable': 'tau'"), 0.1);
    assert_set_refused(sim, ONE("'of': 'near', 'variable': 'tau'"), (double[]){4}, 1,
                       "cannot be 4 at site 0 of \"near\" in cell 0, which is merged");
    assert_get_refused(sim, ONE("'of': 'twin', 'variable': 'g'"), "run.merge_synapses to false");
}
END_TEST

static const char *const unreadable[][2] = {
    {"[1]", "selector: is [1]; expected an object"},
    {"{'population': ", "selector:1:"},
    {"{}", "needs a \"population\", a \"projection\" or a \"mechanism\""},
    {TREE("'varible': 'v'"), "\"variable\""},
    {"{'population': 'tree'}", "no population \"tree\"; the nearest is \"trees\""},
    {"{'population': 'input', 'on': 'all'}", "holds given spike trains"},
    {"{'population': 'trees'}", "needs \"at\" with a site"},
    {TREE("'cell': [0, 3], 'on': 'all'"), "cell: there is no cell 3; \"trees\" has 3"},
    {TREE("'cell': -1, 'on': 'all'"), "cell: is -1"},
    {TREE("'on': 'all', 'at': 'soma(0)'"), "\"at\""},
    {TREE("'on': 'all', 'site': 0"), "there is no \"of\""},
    {TREE("'at': 'soma'"), "expected a site"},
    {TREE("'at': 'dend[4](0)'"), "at: there is no section dend[4]; cell type \"tree\" has 1"},
    {TREE("'on': 'dent'"), "no section named \"dent\"; the nearest is \"dend\""},
    {TREE("'on': 'soma', 'variable': 'hh.gnbar'"), "the nearest is \"hh.gnabar\""},
    {TREE("'on': 'all', 'variable': 'hh.m'"), "\"hh.m\" does not exist in dend[0] of cell type"},
    {TREE("'on': 'all', 'variable': 'pas.g'"), "does not exist in soma[0]"},
    {TREE("'on': 'all', 'variable': 'ena'"), "does not exist in dend[0]"},
    {TREE("'at': 'soma(0.1)', 'variable': 'hh.gna'"), "at soma[0](0.25) in cell 1; record it"},
    {ONE("'on': 'soma', 'variable': 'hh.gna'"), "at soma[0](0.75) in cell 0; record it"},
    {ONE("'on': 'soma', 'variable': 'ina'"), "record it"},
    {ONE("'on': 'soma', 'variable': 'eca'"), "record it"},
    {ONE("'on': 'dend', 'variable': 'pas.i'"), "record it"},
    {TREE("'of': 'pare'"), "no label \"pare\"; the nearest is \"pair\""},
    {TREE("'of': 'spike'"), "is a detector"},
    {TREE("'of': 'pair', 'site': 3"), "there is no site 3; \"pair\" has 3"},
    {TREE("'of': 'pair'"), "variable: is missing"},
    {TREE("'of': 'pair', 'variable': 'tao'"), "no \"tao\" in ExpSyn; the nearest is \"tau\""},
    {"{'mechanism': 'drane'}", "no mechanism \"drane\"; the nearest is \"drain\""},
    {"{'mechanism': 'drain', 'variable': 'g'}", "is no GLOBAL"},
    {"{'mechanism': 'drain', 'cell': 0}", "\"cell\""},
    {"{'projection': 0}", "there is no projection 0; the model has 0"},
};

static const struct {
    const char *selector;
    double value;
    const char *message;
} unsettable[] = {
    {ONE("'on': 'soma', 'variable': 'diam'"), 1, "is part of the morphology"},
    {ONE("'on': 'soma', 'variable': 'ica'"), 1, "is a sum of currents"},
    {ONE("'on': 'soma', 'variable': 'hh.gna'"), 1, "is computed by its mechanism"},
    {ONE("'on': 'soma', 'variable': 'drain.e'"), 1, "is a GLOBAL"},
    {ONE("'on': 'soma', 'variable': 'eca'"), 1, "Nernst's equation in soma[0]"},
    {ONE("'on': 'soma', 'variable': 'cai'"), -1, "is -1; expected a finite number, zero or more"},
    {ONE("'on': 'soma', 'variable': 'cm'"), 0, "is 0; expected a finite, positive number"},
    {ONE("'of': 'pair', 'variable': 'tau'"), 0, "is 0; expected a finite, positive number"},
    {ONE("'on': 'soma', 'variable': 'hh.gl'"), NAN, "is nan; expected a finite number"},
    {"{'mechanism': 'drain', 'variable': 'e'}", INFINITY, "is inf; expected a finite number"},
    {ONE("'on': 'soma'"), 1001, "expected a voltage within run.v_limit"},
};

START_TEST(a_refusal_says_why_and_changes_nothing)
{
    for (int i = 0; i < COUNT(unreadable); i++)
        assert_get_refused(sim, unreadable[i][0], unreadable[i][1]);
    for (int i = 0; i < COUNT(unsettable); i++)
        assert_set_refused(sim, unsettable[i].selector, &unsettable[i].value, 1,
                           unsettable[i].message);
    const char *cm = TREE("'at': 'dend(0)', 'variable': 'cm'");
    assert_set_refused(sim, cm, (double[]){5, 5}, 2, "2 values for \"cm\"; expected 3, or one");
    assert_set_refused(sim, cm, (double[]){5, 5, -5}, 3, "value 2 for \"cm\" is -5");
    assert_values(cm, 0, 2, 2, 2);
}
END_TEST

START_TEST(after_a_failure_only_constants_are_read_and_set)
{
    const char *rest = BALL_AT ", 'variable': 'pas.e'}";
    set_value(sim, rest, 1e9);
    ck_assert_int_eq(axil_sim_run(sim, 1, NULL), AXIL_E_NUMERICAL);
    assert_get_refused(sim, VOLTAGE, "reset it first");
    assert_set_refused(sim, VOLTAGE, (double[]){0}, 1, "reset it first");
    assert_values(rest, 0, 1e9);
    set_value(sim, rest, -65);
    ck_assert_int_eq(axil_sim_reset(sim, NULL), AXIL_OK);
    run_to(sim, 1);
    assert_values(VOLTAGE, 1e-9, -65);
}
END_TEST

static int32_t meddle(axil_sim *running, double time_ms, void *has_meddled)
{
    assert_get_refused(running, VOLTAGE, "called from the progress function");
    assert_set_refused(running, VOLTAGE, &time_ms, 1, "called from the progress function");
    *(bool *)has_meddled = true;
    return 1;
}

START_TEST(the_progress_function_cannot_read_or_set)
{
    bool has_meddled = false;
    axil_sim_options options = test_options();
    options.progress = meddle;
    options.progress_context = &has_meddled;
    axil_sim *watched = create_sim(model, &options);
    ck_assert_int_eq(axil_sim_run(watched, 100, NULL), AXIL_E_CANCELLED);
    ck_assert(has_meddled);
    ck_assert_double_eq_tol(get_value(watched, VOLTAGE), -65, 1e-9);
    axil_sim_destroy(watched);
}
END_TEST

void add_selector_tests(Suite *suite)
{
    TCase *tests = add_case(suite, "selectors");
    tcase_add_checked_fixture(tests, set_up, tear_down);
    tcase_add_test(tests, geometry_is_that_of_the_cones);
    tcase_add_loop_test(tests, values_come_by_cell_then_section_and_segment, 0, 2);
    tcase_add_test(tests, values_that_do_not_fit_are_only_counted);
    tcase_add_test(tests, a_set_voltage_decays_at_the_set_rate_until_a_reset);
    tcase_add_loop_test(tests, results_for_time_zero_come_once_and_injected_events_stay, 0, 2);
    tcase_add_test(tests, merged_synapses_are_set_only_alike);
    tcase_add_test(tests, a_refusal_says_why_and_changes_nothing);
    tcase_add_test(tests, after_a_failure_only_constants_are_read_and_set);
    tcase_add_test(tests, the_progress_function_cannot_read_or_set);
}
