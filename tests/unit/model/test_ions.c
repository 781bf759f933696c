/* Where Nernst's equation applies, and which of an ion's values need an array. */
#include "fixture.h"

enum { CALCIUM = 2 };

static void write_mechanisms(void)
{
    write_scratch_file("channel.mod", "NEURON { SUFFIX channel USEION ca READ eca WRITE ica }\n"
                                      "ASSIGNED { v eca ica }\n"
                                      "BREAKPOINT { ica = 0.001*(v - eca) }\n");
    write_scratch_file("sensor.mod", "NEURON { SUFFIX sensor USEION ca READ cai }\n"
                                     "ASSIGNED { cai }\n");
    write_scratch_file("pool.mod", "NEURON { SUFFIX pool USEION ca READ ica WRITE cai }\n"
                                   "ASSIGNED { ica } STATE { cai }\n"
                                   "BREAKPOINT { SOLVE fill METHOD cnexp }\n"
                                   "DERIVATIVE fill { cai' = -ica - cai }\n");
    write_scratch_file("clamp.mod", "NEURON { SUFFIX clamp USEION ca WRITE eca }\n"
                                    "ASSIGNED { v eca }\n"
                                    "BREAKPOINT { eca = v + 10 }\n");
    write_scratch_file("Puff.mod", "NEURON { POINT_PROCESS Puff USEION ca WRITE cai }\n"
                                   "ASSIGNED { cai }\n"
                                   "BREAKPOINT { cai = t }\n");
    write_scratch_file("gaba.mod", "NEURON { SUFFIX gaba USEION cl READ cli VALENCE -1 }\n"
                                   "ASSIGNED { cli }\n");
}

#define CELL(run, keys, rest)                                                                      \
    "{'format': 1, 'mechanisms': ['.'], 'run': {'tstop': 1, 'celsius': 37" run                     \
    "}, " ONE_CELL(STICK ", " keys) rest "}"
#define PAINT(inserts, ions)                                                                       \
    "'paint': [{'on': 'dend', 'insert': {" inserts "}, 'ions': {" ions "}}]"
#define DENDRITE(inserts, ions) CELL("", PAINT(inserts, ions), "")
#define RECORD(name)                                                                               \
    ", 'record': {'x': {'population': 'p', 'at': 'dend(0.9)', 'variable': '" name "'}}"
#define PUFF(site) ", 'place': {'x': {'at': '" site "', 'mechanism': 'Puff'}}"
#define CRANK_NICOLSON ", 'method': 'crank-nicolson'"

/* NEURON's nernst(5e-5, 2, 2) and nernst(1e-4, 2, 2) at 37 degrees. */
#define USUAL_MV 141.60632
#define PAINTED_MV 132.34357

static const struct {
    const char *text;
    double eca_mV; /* At the start, in the dendrite's last segment. */
    int32_t n_nernst;
    bool is_live;
    const char *warning;
} rules[] = {
    {DENDRITE("'channel': {}", "'eca': 100, 'cai': 1e-4"), 100, 0, false, NULL},
    {DENDRITE("'channel': {}", ""), 132.45793, 0, false, NULL},
    {DENDRITE("'channel': {}, 'sensor': {}", "'cai': 1e-4"), PAINTED_MV, 0, false, NULL},
    {DENDRITE("'channel': {}, 'sensor': {}", "'eca': 100"), USUAL_MV, 0, false,
     "eca has no effect in dend[0]"},
    {DENDRITE("'channel': {}, 'pool': {}", ""), USUAL_MV, 4, true, NULL},
    {DENDRITE("'pool': {}", "'eca': 100"), USUAL_MV, 0, false, NULL},
    {CELL("", PAINT("'pool': {}", ""), RECORD("eca")), USUAL_MV, 1, true, NULL},
    {DENDRITE("'channel': {}, 'pool': {}, 'clamp': {}", "'eca': 100"), 100, 0, true, NULL},
    {CELL("", PAINT("'channel': {}", "") PUFF("dend(0.1)"), ""), 132.45793, 1, true, NULL},
    {CELL("", PAINT("'pool': {}", "") PUFF("dend(0.1)"), ""), USUAL_MV, 0, false,
     "write cai at one place in dend"},
};

START_TEST(reversal_potentials_follow_neurons_rule)
{
    axil_model *model = load(rules[_i].text);
    const ax_node_field *eca = field_of(model, "eca");
    ck_assert_double_eq_tol(ax_value_at(eca->initial, 5), rules[_i].eca_mV, 1e-5);
    ck_assert_int_eq(eca->is_live, rules[_i].is_live);
    ck_assert_int_eq(count_instances(model, model->catalogue.ions[CALCIUM].nernst),
                     rules[_i].n_nernst);
    assert_warning(model, rules[_i].warning);
    axil_model_destroy(model);
}
END_TEST

static const struct {
    const char *text;
    bool is_live;
    int32_t n_centring;
} currents[] = {
    {DENDRITE("'channel': {}", ""), false, 0},
    {DENDRITE("'pool': {}", ""), false, 0},
    {DENDRITE("'pool': {}", "'ica': 1"), true, 0},
    {DENDRITE("'channel': {}, 'pool': {}", ""), true, 0},
    {CELL("", PAINT("'channel': {}", ""), RECORD("ica")), true, 0},
    {CELL(CRANK_NICOLSON, PAINT("'channel': {}", ""), ""), false, 0},
    {CELL(CRANK_NICOLSON, PAINT("'channel': {}, 'pool': {}", ""), ""), true, 4},
};

START_TEST(currents_are_summed_only_for_a_reader)
{
    axil_model *model = load(currents[_i].text);
    const ax_node_field *current = field_of(model, "ica"), *slope = current + 1;
    const ax_mechanism *centring = model->catalogue.ions[CALCIUM].centring;
    ck_assert_int_eq(current->is_live, currents[_i].is_live);
    ck_assert_int_eq(slope->is_live, currents[_i].n_centring > 0);
    ck_assert_int_eq(count_instances(model, centring), currents[_i].n_centring);
    ck_assert_ptr_eq(model->used_mechanisms[centring->id], slope->is_live ? centring : NULL);
    axil_model_destroy(model);
}
END_TEST

START_TEST(records_read_live_fields_and_are_otherwise_constant)
{
    axil_model *model = load(CELL("", PAINT("'pool': {}", ""), RECORD("cai")));
    ax_observable cai = model->traces[0].observable;
    ck_assert(!model->traces[0].is_constant && cai.mechanism == AX_FIELD);
    ck_assert_int_eq(cai.column, CALCIUM * AX_FIELDS_PER_ION + AX_INSIDE);
    assert_node_is(model, cai.index, "dend[0](0.875)");
    axil_model_destroy(model);

    /* Ten times as much outside, and one negative charge: NEURON's nernst(4, 40, -1). */
    model = load(CELL("", PAINT("'gaba': {}", "'cli': 4, 'clo': 40"), RECORD("ecl")));
    ck_assert(model->traces[0].is_constant);
    ck_assert_double_eq_tol(model->traces[0].constant, -61.54041, 1e-5);
    ck_assert_ptr_null(field_of(model, "cli")->initial.each);
    axil_model_destroy(model);
}
END_TEST

START_TEST(a_point_with_ions_needs_membrane)
{
    axil_model *model = NULL;
    axil_error *error = NULL;
    ck_assert_int_eq(try_load(CELL("", PAINT("", "") PUFF("dend(1)"), ""), 1, &model, &error),
                     AXIL_E_INPUT);
    assert_contains(axil_error_message(error), "place.x.at: Puff uses the ion ca");
    axil_error_destroy(error);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("ions");
    TCase *tests = add_case(suite, "lowering");
    tcase_add_checked_fixture(tests, write_mechanisms, NULL);
    tcase_add_loop_test(tests, reversal_potentials_follow_neurons_rule, 0, AX_COUNT_OF(rules));
    tcase_add_loop_test(tests, currents_are_summed_only_for_a_reader, 0, AX_COUNT_OF(currents));
    tcase_add_test(tests, records_read_live_fields_and_are_otherwise_constant);
    tcase_add_test(tests, a_point_with_ions_needs_membrane);
    return suite;
}
