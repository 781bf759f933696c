/* Reading and changing point neurons between runs, through the public interface. */
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "axil/axil.h"
#include "runner.h"

enum { TEXT_BYTES = 1024 };

/* Two cells that charge towards -45 mV with a time constant of 20 ms. Each gets one event at 1 ms,
 * which has no weight until the cell fires. Quotes are single, to be readable. */
static const char model_text[] =
    "{'format': 1, 'run': {'tstop': 40, 'dt': 0.01, 'method': 'crank-nicolson'}, 'cells': {"
    " 'lif': {'point': {'capacitance': 0.2, 'leak': 0.01, 'bias': 0.2, 'v_init': -65},"
    "  'place': {'syn': {'mechanism': 'ExpSynSTDP', 'set': {'w_max': 1, 'a_plus': 0.5}}}}},"
    " 'populations': {'cells': {'cell': 'lif', 'count': 2}, 'input': {'spikes': [[0]]}},"
    " 'projections': [{'from': 'input', 'to': 'cells', 'target': 'syn', 'rule': 'all',"
    "  'weight': 0, 'delay': 1}]}";

static axil_sim *sim;

static const char *quoted(const char *text, char copy[TEXT_BYTES])
{
    ck_assert_int_lt(snprintf(copy, TEXT_BYTES, "%s", text), TEXT_BYTES);
    for (char *c = strchr(copy, '\''); c; c = strchr(c, '\''))
        *c = '"';
    return copy;
}

static void set_up(void)
{
    char text[TEXT_BYTES];
    axil_model *model = NULL;
    axil_sim_options options = {.size = sizeof options, .threads = 1, .backend = "multicore"};
    ck_assert_int_eq(axil_model_parse(quoted(model_text, text), NULL, NULL, &model, NULL), AXIL_OK);
    ck_assert_int_eq(axil_sim_create(model, &options, &sim, NULL), AXIL_OK);
    axil_model_destroy(model);
}

static void tear_down(void)
{
    axil_sim_destroy(sim);
}

static void set_both(const char *selector, double first, double second)
{
    char text[TEXT_BYTES];
    const double values[] = {first, second};
    ck_assert_int_eq(axil_sim_set(sim, quoted(selector, text), values, 2, NULL), AXIL_OK);
}

static void assert_both(const char *selector, double first, double second, double tolerance)
{
    char text[TEXT_BYTES];
    double values[2];
    int64_t count = 0;
    ck_assert_int_eq(axil_sim_get(sim, quoted(selector, text), values, 2, &count, NULL), AXIL_OK);
    ck_assert_int_eq(count, 2);
    ck_assert_double_eq_tol(values[0], first, tolerance);
    ck_assert_double_eq_tol(values[1], second, tolerance);
}

START_TEST(parameters_and_voltages_need_no_site)
{
    set_both("{'population': 'cells', 'variable': 'capacitance'}", 0.2, 0.4);
    set_both("{'population': 'cells', 'variable': 'bias'}", 0.1, 0.05);
    assert_both("{'population': 'cells', 'variable': 'capacitance'}", 0.2, 0.4, 1e-15);
    ck_assert_int_eq(axil_sim_run(sim, 20, NULL), AXIL_OK);
    /* Crank-Nicolson's relative error is (dt / tau)^2 / 12. */
    assert_both("{'population': 'cells'}", -55 - 10 * exp(-1), -60 - 5 * exp(-0.5), 1e-6);
    set_both("{'population': 'cells', 'variable': 'v'}", -56, -40);
    ck_assert_int_eq(axil_sim_run(sim, 21, NULL), AXIL_OK);
    assert_both("{'population': 'cells'}", -55 - exp(-0.05), -65, 1e-6);
    ck_assert_int_eq(axil_sim_spike_count(sim), 1);
}
END_TEST

START_TEST(a_starting_voltage_outlasts_a_reset)
{
    set_both("{'population': 'cells', 'of': 'v_init', 'variable': 'mean'}", -70, -52);
    ck_assert_int_eq(axil_sim_run(sim, 5, NULL), AXIL_OK);
    ck_assert_int_eq(axil_sim_reset(sim, NULL), AXIL_OK);
    assert_both("{'population': 'cells'}", -70, -52, 1e-12);
}
END_TEST

START_TEST(plasticity_follows_a_new_threshold)
{
    set_both("{'population': 'cells', 'variable': 'v_threshold'}", -55, -53);
    ck_assert_int_eq(axil_sim_run(sim, 20, NULL), AXIL_OK);
    /* They fire when exp(-t / 20) is 0.5 and 0.4, or up to a step later. */
    double trace = exp(1.0 / 20);
    assert_both("{'projection': 0, 'variable': 'weight'}", 0.5 * 0.5 * trace, 0.5 * 0.4 * trace,
                0.27 * 0.01 / 20);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("point neurons");
    TCase *tests = add_case(suite, "between runs");
    tcase_add_checked_fixture(tests, set_up, tear_down);
    tcase_add_test(tests, parameters_and_voltages_need_no_site);
    tcase_add_test(tests, a_starting_voltage_outlasts_a_reset);
    tcase_add_test(tests, plasticity_follows_a_new_threshold);
    return suite;
}
