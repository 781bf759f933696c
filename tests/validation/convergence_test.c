/* Halving the step halves backward Euler's error, and quarters Crank-Nicolson's. */
#include <math.h>

#include "harness.h"

/* The model's text has a place for the method and then one for the step. */
static results simulate_with_step(const char *format, int method, double dt_ms)
{
    axil_model *model = model_from(format, method_name(method), dt_ms);
    results got = simulate(model, NULL);
    axil_model_destroy(model);
    return got;
}

START_TEST(rc_cell_converges_on_its_exponential)
{
    const char *model =
        "{'format': 1, 'run': {'tstop': 10, 'sample': 10, 'method': '%s', 'dt': %.17g},"
        " 'cells': {'ball': {" BALL ","
        "  'paint': [{'on': 'all', 'insert': {'pas': {'g': 0.0001, 'e': -45}}}]}},"
        " 'populations': {'cell': {'cell': 'ball'}},"
        " 'record': {'v': {'population': 'cell', 'at': 'soma(0.5)'}}}";
    double errors_mV[4];
    for (int i = 0; i < COUNT(errors_mV); i++) {
        results got = simulate_with_step(model, _i, ldexp(0.2, -i));
        errors_mV[i] = value_at(&got, 1, 0) - (-45 - 20 * exp(-1));
        release_results(&got);
        if (i > 0)
            ck_assert_double_eq_tol(log2(errors_mV[i - 1] / errors_mV[i]), 1 + _i, 0.01);
    }
}
END_TEST

/* Without a closed form, the differences between successive halvings show the order. */
START_TEST(spike_in_a_branched_cell_converges)
{
    const char *model =
        "{'format': 1, 'run': {'tstop': 8, 'sample': 0.1, 'tables': false, 'method': '%s',"
        "  'dt': %.17g},"
        " 'cells': {'fork': {'morphology': {'sections': ["
        "   {'name': 'soma', 'length': 20, 'diameter': 20},"
        "   {'name': 'dend', 'parent': 'soma(1)', 'length': 200, 'diameter': [2, 1]},"
        "   {'name': 'axon', 'parent': 'soma(1)', 'length': 300, 'diameter': 1}]},"
        "  'paint': [{'on': 'all', 'Ra': 100}, {'on': ['soma', 'axon'], 'insert': {'hh': {}}},"
        "   {'on': 'dend', 'insert': {'pas': {'e': -65}}}],"
        "  'place': {'step': {'at': 'soma(0.5)', 'mechanism': 'IClamp',"
        "    'set': {'delay': 1, 'dur': 100, 'amp': 0.5}},"
        "   'spike': {'at': 'axon(0.9)', 'threshold': 0}}}},"
        " 'populations': {'cell': {'cell': 'fork'}},"
        " 'record': {'v': {'population': 'cell', 'at': 'axon(0.9)'}}}";
    results runs[3];
    for (int i = 0; i < COUNT(runs); i++)
        runs[i] = simulate_with_step(model, _i, ldexp(0.005, -i));
    ck_assert_int_eq(runs[0].n_spikes, 1);
    double order = log2(largest_gap(&runs[0], &runs[1], 0) / largest_gap(&runs[1], &runs[2], 0));
    ck_assert_double_eq_tol(order, 1 + _i, 0.05);
    for (int i = 0; i < COUNT(runs); i++)
        release_results(&runs[i]);
}
END_TEST

void add_convergence_tests(Suite *suite)
{
    TCase *tests = add_case(suite, "convergence");
    tcase_add_loop_test(tests, rc_cell_converges_on_its_exponential, 0, 2);
    tcase_add_loop_test(tests, spike_in_a_branched_cell_converges, 0, 2);
}
