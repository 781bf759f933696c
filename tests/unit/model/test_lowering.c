/* Cell types against the formulas for cylinders. */
#include <math.h>
#include <stdio.h>

#include "fixture.h"

static double cylinder_megohm(double Ra_ohm_cm, double length_um, double diameter_um)
{
    return Ra_ohm_cm * length_um * 1e-4 / (M_PI * pow(diameter_um * 1e-4 / 2, 2)) * 1e-6;
}

START_TEST(cable_matches_cylinders)
{
    axil_model *model = load(MODEL(ONE_CELL(STICK ", 'paint': [{'on': 'dend', 'Ra': 100, 'cm': 2, "
                                                  "'insert': {'pas': {'g': 0.002}}}]")));
    const ax_lowered_cell *cell = &model->cell_types[0].lowered;
    ck_assert_int_eq(model->n_compartments, 5);
    ck_assert_int_eq(cell->n_nodes, 6);
    ck_assert_int_eq(cell->n_mechanisms, 0);
    for (int32_t i = 0; i < cell->n_nodes; i++)
        ck_assert_int_eq(cell->parent[i], i - 1);
    assert_node_is(model, 0, "soma[0](0.5)");
    assert_node_is(model, 1, "soma[0](1)");
    assert_node_is(model, 5, "dend[0](0.875)");
    assert_close(1 / cell->axial_uS[1], cylinder_megohm(35.4, 5, 10));
    assert_close(1 / cell->axial_uS[2], cylinder_megohm(100, 12.5, 2));
    assert_close(1 / cell->axial_uS[3], cylinder_megohm(100, 25, 2));
    double area_cm2 = M_PI * 2 * 25 * 1e-8;
    assert_close(cell->capacitance_nF[2], 2 * area_cm2 * 1e3);
    assert_close(cell->leak_uS[2], 0.002 * area_cm2 * 1e6);
    assert_close(cell->leak_drive_nA[2], -70 * cell->leak_uS[2]);
    ck_assert_double_eq(cell->capacitance_nF[1], 0);
    ck_assert_double_eq(cell->leak_uS[0], 0);
    axil_model_destroy(model);
}
END_TEST

START_TEST(sections_at_zero_hang_from_the_parents_anchor)
{
    axil_model *model = load(
        MODEL(ONE_CELL("'morphology': {'sections': ["
                       "{'name': 'b', 'parent': 'a(0)', 'length': 10, 'diameter': 1}, " SOMA ", "
                       "{'name': 'a', 'parent': 'soma(0)', 'length': 10, 'diameter': 1}]}")));
    const ax_lowered_cell *cell = &model->cell_types[0].lowered;
    ck_assert_int_eq(cell->n_nodes, 4);
    assert_node_is(model, 0, "soma[0](0.5)");
    assert_node_is(model, 1, "soma[0](0)");
    ck_assert_int_eq(cell->parent[1], 0);
    ck_assert_int_eq(cell->parent[2], 1);
    ck_assert_int_eq(cell->parent[3], 1);
    assert_close(1 / cell->axial_uS[1], cylinder_megohm(35.4, 5, 10));
    axil_model_destroy(model);
}
END_TEST

START_TEST(free_ends_get_nodes_only_for_point_processes)
{
    axil_model *model = load(MODEL(ONE_CELL(
        STICK ", 'place': {"
              "'a': {'at': 'dend(1)', 'threshold': 0}, 'b': {'at': 'soma(0)', 'threshold': 0}}")));
    const ax_lowered_cell *cell = &model->cell_types[0].lowered;
    assert_node_is(model, cell->detectors[0].node, "dend[0](0.875)");
    assert_node_is(model, cell->detectors[1].node, "soma[0](0.5)");
    axil_model_destroy(model);

    model = load(MODEL(
        ONE_CELL(STICK ", 'place': {'a': {'at': 'dend(1)', 'threshold': 0}, "
                       "'in': {'at': ['soma(0)', 'dend(1)', 'dend(0)'], 'mechanism': 'IClamp'}}")));
    const ax_instances *clamps = instances_of(model, "IClamp");
    ck_assert_int_eq(clamps->first_target, -1);
    assert_node_is(model, clamps->node[0], "soma[0](1)");
    assert_node_is(model, clamps->node[1], "dend[0](1)");
    assert_node_is(model, clamps->node[2], "soma[0](0)");
    assert_node_is(model, model->cell_types[0].lowered.detectors[0].node, "dend[0](1)");
    axil_model_destroy(model);
}
END_TEST

/* For 100 um by 1 um with Ra 200 and cm 2, lambda is 1e5 / sqrt(4 pi 100 * 400) = 141.05 um. */
static const struct {
    const char *rule;
    int segments;
} rules[] = {
    {"'max_length': 20", 5},  {"'max_length': 25", 5}, {"'max_length': 19.9", 7},
    {"'max_length': 100", 1}, {"'chunk': 40", 5},      {"'chunk': 50", 5},
    {"'chunk': 101", 1},      {"'d_lambda': 0.1", 7},  {"'d_lambda': 0.01", 71},
};

START_TEST(segment_rules_follow_their_formulas)
{
    char text[512];
    (void)snprintf(
        text, sizeof text,
        MODEL(ONE_CELL("'morphology': {'segments': {%s}, 'sections': [{'name': 'a', 'length': 100, "
                       "'diameter': 1}]}, 'paint': [{'on': 'a', 'Ra': 200, 'cm': 2}]")),
        rules[_i].rule);
    axil_model *model = load(text);
    ck_assert_int_eq(model->n_compartments, rules[_i].segments);
    axil_model_destroy(model);
}
END_TEST

START_TEST(later_paint_keeps_what_it_does_not_set)
{
    axil_model *model = load(
        MODEL(ONE_CELL(STICK ", 'paint': ["
                             "{'on': 'dend', 'ions': {'ek': -90}}, "
                             "{'on': 'all', 'insert': {'hh': {'gnabar': 0.2, 'gl': 0.001}}}, "
                             "{'on': ['dend', 'dend[0]'], 'insert': {'hh': {'gnabar': 0.3}}}]")));
    const ax_instances *hh = instances_of(model, "hh");
    ck_assert_int_eq(hh->count, 5);
    const double soma[] = {0.2, 0.036, 0.001, -54.3};
    const double dend[] = {0.3, 0.036, 0.001, -54.3};
    for (int p = 0; p < AX_COUNT_OF(soma); p++) {
        ck_assert_double_eq(ax_value_at(hh->parameters[p], 0), soma[p]);
        ck_assert_double_eq(ax_value_at(hh->parameters[p], 4), dend[p]);
        ck_assert((hh->parameters[p].each == NULL) == (soma[p] == dend[p]));
    }
    ax_values ek = field_of(model, "ek")->initial;
    ck_assert(ax_value_at(ek, hh->node[0]) == -77 && ax_value_at(ek, hh->node[4]) == -90);
    assert_close(ax_value_at(hh->scale, 0), M_PI);
    assert_close(ax_value_at(hh->scale, 1), M_PI / 2);
    axil_model_destroy(model);
}
END_TEST

/* The first section, where distances start, hangs from the middle of the root. Each path runs
 * between nodes: dend(0.3) stands for the middle of its second segment, 37.5 um along. */
#define MEASURED(site)                                                                             \
    MODEL(ONE_CELL(                                                                                \
        "'morphology': {'sections': ["                                                             \
        "{'name': 'first', 'parent': 'dend(0.3)', 'length': 20, 'diameter': 1, 'segments': "       \
        "2}, " SOMA ", " DEND ", "                                                                 \
        "{'name': 'tip', 'parent': 'dend(1)', 'length': 8, 'diameter': [3, 1], 'segments': 2}, "   \
        "{'name': 'back', 'parent': 'first(0)', 'length': 6, 'diameter': 1}]}, "                   \
        "'paint': [{'on': 'all', 'insert': {'hh': {'gl': '1/0', 'el': 'distance + 1000*diam'}}}, " \
        "{'on': 'all', 'insert': {'hh': {'gl': 0}}}]") ", 'record': {'x': {'population': 'p', "    \
                                                       "'at': '" site "', 'variable': 'hh.el'}}")

static const struct {
    const char *text;
    double diam_um, distance_um;
} measures[] = {
    {MEASURED("first(0.5)"), 1, 0},    {MEASURED("first(0.1)"), 1, 10},
    {MEASURED("dend(0.3)"), 2, 15},    {MEASURED("dend(0.9)"), 2, 65},
    {MEASURED("soma(0.5)"), 10, 57.5}, {MEASURED("tip(0.9)"), 1.5, 83.5},
    {MEASURED("back(0.5)"), 1, 18},
};

START_TEST(formulas_see_each_segment)
{
    axil_model *model = load(measures[_i].text);
    assert_close(model->traces[0].constant, measures[_i].distance_um + 1000 * measures[_i].diam_um);
    axil_model_destroy(model);
}
END_TEST

START_TEST(formulas_reach_the_cable_and_the_instances)
{
    axil_model *model =
        load(MODEL(ONE_CELL(STICK ", 'paint': [{'on': 'dend', 'cm': 'distance', "
                                  "'insert': {'pas': {'g': 'distance', 'e': '-distance'}, 'hh': "
                                  "{'gl': 'distance', 'el': 'diam'}}, "
                                  "'ions': {'ek': '-distance'}}]")));
    const ax_lowered_cell *cell = &model->cell_types[0].lowered;
    const ax_instances *hh = instances_of(model, "hh");
    for (int32_t k = 0; k < 4; k++) {
        double distance_um = 5 + 25 * (k + 0.5), area_cm2 = M_PI * 2 * 25 * 1e-8;
        int32_t node = hh->node[k];
        assert_close(cell->capacitance_nF[node], distance_um * area_cm2 * 1e3);
        assert_close(cell->leak_uS[node], distance_um * area_cm2 * 1e6);
        assert_close(cell->leak_drive_nA[node], -distance_um * cell->leak_uS[node]);
        assert_close(ax_value_at(hh->parameters[2], k), distance_um);
        assert_close(ax_value_at(field_of(model, "ek")->initial, node), -distance_um);
    }
    ck_assert_ptr_null(hh->parameters[3].each);
    axil_model_destroy(model);
}
END_TEST

START_TEST(spread_follows_the_cells_order_of_sections)
{
    /* 110 um in 11 parts: one site in the soma, then 5, 15, ... um along segments of 25 um. */
    axil_model *model = load(MODEL(ONE_CELL(
        STICK ", 'place': {'in': "
              "{'at': {'spread': ['dend', 'soma'], 'count': 11}, 'mechanism': 'IClamp'}}")));
    const int32_t nodes[] = {0, 2, 2, 3, 3, 3, 4, 4, 5, 5, 5};
    ck_assert_int_eq(instances_of(model, "IClamp")->count, 11);
    ck_assert_mem_eq(instances_of(model, "IClamp")->node, nodes, sizeof nodes);
    axil_model_destroy(model);
}
END_TEST

START_TEST(dropped_names_can_be_used_again)
{
    write_swc();
    axil_model *model = load(MODEL(
        ONE_CELL("'morphology': {'file': 'cell.swc', "
                 "'drop': ['axon', 'dend[1]'], 'segments': {'max_length': 1000}, 'sections': ["
                 "{'name': 'axon', 'parent': 'dend[2](0.5)', 'length': 7, 'diameter': 1}]}")));
    const ax_lowered_cell *cell = &model->cell_types[0].lowered;
    ck_assert_int_eq(model->n_compartments, 4);
    int32_t last = cell->n_nodes - 1;
    assert_node_is(model, last, "axon[0](0.5)");
    assert_node_is(model, cell->parent[last], "dend[2](0.5)");
    assert_close(cell->capacitance_nF[last], M_PI * 7 * 1e-5);
    axil_model_destroy(model);
}
END_TEST

#define SYNAPSES                                                                                   \
    ONE_CELL(STICK ", 'place': {"                                                                  \
                   "'a': {'at': ['dend(0.1)', 'soma(0.5)', 'dend(0.2)'], 'mechanism': 'ExpSyn'}, " \
                   "'b': {'at': 'dend(0.1)', 'mechanism': 'ExpSyn', 'set': {'tau': 3}}, "          \
                   "'c': {'at': 'dend(0.1)', 'mechanism': 'ExpSyn', 'set': {'e': 0}}, "            \
                   "'d': {'at': 'soma(0.5)', 'mechanism': 'Exp2Syn'}, "                            \
                   "'spike': {'at': 'soma(0.5)', 'threshold': 0}}")                                \
    ", 'projections': ["                                                                           \
    "{'from': 'p', 'to': 'p', 'target': 'a', 'rule': 'all', 'weight': 1, 'delay': 1}, "            \
    "{'from': 'p', 'to': 'p', 'target': 'b', 'rule': 'all', 'weight': 1, 'delay': 1}, "            \
    "{'from': 'p', 'to': 'p', 'target': 'c', 'rule': 'all', 'weight': 1, 'delay': 1}, "            \
    "{'from': 'p', 'to': 'p', 'target': 'd', 'rule': 'all', 'weight': 1, 'delay': 1}]"

static const struct {
    const char *text;
    int32_t targets[6]; /* Of a's three sites, then of b, c and d. */
} mergers[] = {
    {MODEL(SYNAPSES), {1, 0, 1, 2, 1, 3}},
    {MODEL(SYNAPSES ", 'record': {'x': {'population': 'p', 'of': 'a', 'variable': 'tau'}}"),
     {1, 0, 1, 2, 1, 3}},
    {MODEL(SYNAPSES ", 'record': {'x': {'population': 'p', 'of': 'a', 'variable': 'g'}}"),
     {1, 0, 2, 3, 2, 4}},
    {MODEL(SYNAPSES
           ", 'record': {'x': {'population': 'p', 'of': 'a', 'site': 2, 'variable': 'i'}}"),
     {1, 0, 2, 3, 1, 4}},
    {"{'format': 1, 'run': {'tstop': 1, 'merge_synapses': false}, " SYNAPSES "}",
     {1, 0, 2, 3, 4, 5}},
};

START_TEST(alike_synapses_merge_unless_recorded)
{
    axil_model *model = load(mergers[_i].text);
    const int32_t *expected = mergers[_i].targets;
    for (int32_t i = 0; i < model->n_projections; i++) {
        const ax_sites *sites = model->projections[i].sites;
        for (int32_t k = 0; k < sites->count; k++)
            ck_assert_int_eq(sites->target[k], *expected++);
    }
    ck_assert_int_eq(model->cell_types[0].lowered.n_targets, mergers[_i].targets[5] + 1);
    ck_assert_double_eq(
        ax_value_at(instances_of(model, "ExpSyn")->parameters[0], mergers[_i].targets[3]), 3);
    axil_model_destroy(model);
}
END_TEST

#define RECORDED(entry)                                                                            \
    MODEL(ONE_CELL(STICK ", 'paint': ["                                                            \
                         "{'on': 'all', 'insert': {'pas': {}, 'hh': {}}}, {'on': 'dend', 'cm': "   \
                         "3, 'ions': {'cao': 4}}], "                                               \
                         "'place': {'in': {'at': 'soma(0.5)', 'mechanism': 'IClamp', 'set': "      \
                         "{'del': 7}}}") ", 'record': {'x': {'population': 'p', " entry "}}")

static const struct {
    const char *text;
    double value;
} constants[] = {
    {RECORDED("'at': 'dend(0)', 'variable': 'cm'"), 3},
    {RECORDED("'at': 'dend(1)', 'variable': 'diam'"), 2},
    {RECORDED("'at': 'dend(0.5)', 'variable': 'cao'"), 4},
    {RECORDED("'at': 'dend(0.5)', 'variable': 'cai'"), 5e-5},
    {RECORDED("'at': 'soma(0.5)', 'variable': 'ek'"), -77},
    {RECORDED("'at': 'soma(0.5)', 'variable': 'nao'"), 140},
    {RECORDED("'at': 'soma(0.5)', 'variable': 'pas.e'"), -70},
    {RECORDED("'of': 'in', 'variable': 'delay'"), 7},
};

START_TEST(fixed_values_are_recorded_as_constants)
{
    axil_model *model = load(constants[_i].text);
    ck_assert(model->traces[0].is_constant);
    assert_close(model->traces[0].constant, constants[_i].value);
    axil_model_destroy(model);
}
END_TEST

static const struct {
    const char *text, *mechanism, *variable, *site;
} observables[] = {
    {RECORDED("'at': 'dend(0.5)', 'variable': 'hh.n'"), "hh", "n", "dend[0](0.625)"},
    {RECORDED("'at': 'dend(0)', 'variable': 'hh.gna'"), "hh", "gna", "dend[0](0.125)"},
    {RECORDED("'at': 'dend(1)', 'variable': 'pas.i'"), "pas", "i", "dend[0](0.875)"},
    {RECORDED("'of': 'in', 'variable': 'i'"), "IClamp", "i", "soma[0](0.5)"},
};

START_TEST(variables_are_read_from_the_sites_instance)
{
    axil_model *model = load(observables[_i].text);
    ax_observable observable = model->traces[0].observable;
    const ax_instances *instances = instances_of(model, observables[_i].mechanism);
    ck_assert(!model->traces[0].is_constant);
    ck_assert_ptr_eq(&model->cell_types[0].lowered.mechanisms[observable.mechanism], instances);
    assert_node_is(model, instances->node[observable.index], observables[_i].site);
    const ax_variable *variable = instances->mechanism->variables;
    while (strcmp(variable->name, observables[_i].variable) != 0)
        variable++;
    ck_assert_int_eq(observable.column, variable->column);
    if (instances->mechanism->is_leak) {
        ck_assert_int_eq(instances->count, 1);
        ck_assert_double_eq(ax_value_at(instances->scale, 0), 0);
    }
    axil_model_destroy(model);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("lowering");
    TCase *tests = add_case(suite, "cell types");
    tcase_add_test(tests, cable_matches_cylinders);
    tcase_add_test(tests, sections_at_zero_hang_from_the_parents_anchor);
    tcase_add_test(tests, free_ends_get_nodes_only_for_point_processes);
    tcase_add_loop_test(tests, segment_rules_follow_their_formulas, 0, AX_COUNT_OF(rules));
    tcase_add_test(tests, later_paint_keeps_what_it_does_not_set);
    tcase_add_loop_test(tests, formulas_see_each_segment, 0, AX_COUNT_OF(measures));
    tcase_add_test(tests, formulas_reach_the_cable_and_the_instances);
    tcase_add_test(tests, spread_follows_the_cells_order_of_sections);
    tcase_add_test(tests, dropped_names_can_be_used_again);
    tcase_add_loop_test(tests, alike_synapses_merge_unless_recorded, 0, AX_COUNT_OF(mergers));
    tcase_add_loop_test(tests, fixed_values_are_recorded_as_constants, 0, AX_COUNT_OF(constants));
    tcase_add_loop_test(tests, variables_are_read_from_the_sites_instance, 0,
                        AX_COUNT_OF(observables));
    return suite;
}
