/* What a model file says to users' mechanisms: parameters, globals, pointers and net_event. */
#include <math.h>
#include <stdio.h>

#include "fixture.h"

static const char *const files[][2] = {
    {"leak.mod", "NEURON { SUFFIX leak NONSPECIFIC_CURRENT i RANGE g GLOBAL e }\n"
                 "PARAMETER { g = 0.001 e = -70 }\n"
                 "ASSIGNED { v i }\n"
                 "BREAKPOINT { i = g*(v - e) }\n"},
    {"sized.mod", "NEURON { SUFFIX sized RANGE rate, y GLOBAL shared }\n"
                  "PARAMETER { rate[3] shared[2] }\n"
                  "ASSIGNED { v diam area y }\n"
                  "BREAKPOINT { y = v*diam + area*rate[0] + rate[1]*rate[2] + shared[1] }\n"},
    {"curved.mod", "NEURON { SUFFIX curved RANGE y }\n"
                   "ASSIGNED { v y }\n"
                   "BREAKPOINT { y = one(v) }\n"
                   "FUNCTION_TABLE one(u)\n"
                   "FUNCTION_TABLE two(u, w)\n"},
    {"tabled.mod", "NEURON { SUFFIX tabled RANGE shift, y }\n"
                   "PARAMETER { shift = 0 }\n"
                   "ASSIGNED { v y }\n"
                   "BREAKPOINT { y = f(v) }\n"
                   "FUNCTION f(u) { TABLE FROM -100 TO 100 WITH 10\n f = u + shift }\n"},
    {"reader.mod", "NEURON { SUFFIX reader POINTER p, idle RANGE y }\n"
                   "ASSIGNED { p idle y }\n"
                   "BREAKPOINT { y = p }\n"},
    {"Writer.mod", "NEURON { POINT_PROCESS Writer POINTER p }\n"
                   "ASSIGNED { p }\n"
                   "NET_RECEIVE(w) { p = p + w }\n"},
    {"pool.mod", "NEURON { SUFFIX pool USEION ca WRITE cai RANGE settled }\n"
                 "ASSIGNED { cai settled }\n"
                 "INITIAL { settled = 2 }\n"
                 "BREAKPOINT { cai = settled*t }\n"},
    {"Relay.mod", "NEURON { ARTIFICIAL_CELL Relay RANGE count }\n"
                  "ASSIGNED { count }\n"
                  "NET_RECEIVE(w) { count = count + w\n net_event(t) }\n"},
    {"vecstim.mod", "NEURON { ARTIFICIAL_CELL VecStim }\n"
                    "ASSIGNED { index }\n"
                    "NET_RECEIVE(w) { net_event(t) }\n"
                    "PROCEDURE element() { index = 1 }\n"
                    "PROCEDURE play() {\nVERBATIM\n  vector_arg(1);\nENDVERBATIM\n}\n"},
};

static void write_mechanisms(void)
{
    for (int i = 0; i < AX_COUNT_OF(files); i++)
        write_scratch_file(files[i][0], files[i][1]);
}

#define WITH(keys) MODEL("'mechanisms': ['.'], " keys)
#define INSERT(inserts) ONE_CELL(STICK ", 'paint': [{'on': 'dend', 'insert': {" inserts "}}]")
#define GLOBALS(globals, inserts) WITH("'globals': {" globals "}, " INSERT(inserts))
#define PLACE(labels) ONE_CELL(STICK ", 'place': {" labels "}")
#define WRITE(pointee)                                                                             \
    WITH(ONE_CELL(                                                                                 \
        STICK ", 'paint': [{'on': 'all', 'insert': {'pool': {}}}], "                               \
              "'place': {'x': {'at': 'soma(0.5)', 'mechanism': 'Writer', 'set': {" pointee "}}}"))
#define LOOP(keys)                                                                                 \
    ", 'projections': [{'from': 'p', 'to': 'p', 'target': 'a', 'rule': 'all', 'weight': 1, " keys  \
    "}]"
#define RELAYS "'a': {'at': ['soma(0.5)', 'dend(0.5)'], 'mechanism': 'Relay'}"

static const struct {
    const char *text, *place, *cause;
} mistakes[] = {
    {WITH(INSERT("'leak': {'e': 0}")), "insert.leak.e", "under \"globals\""},
    {WITH(INSERT("'sized': {'y': 0}")), "insert.sized.y", "is computed"},
    {WITH(INSERT("'sized': {'diam': 1}")), "insert.sized", "no parameter \"diam\""},
    {WITH(INSERT("'sized': {'rate': 1}")), "insert.sized.rate", "a list of 3 numbers"},
    {WITH(INSERT("'sized': {'rate': [1, 2]}")), "insert.sized.rate", "a list of 3 numbers"},
    {WITH(INSERT("'sized': {'rate[3]': 1}")), "insert.sized", "no parameter \"rate[3]\""},
    {WITH(INSERT("'sized': {'rate': [1, 2, 3], 'rate[0]': 1}")), "sized.rate[0]", "keep one"},
    {WITH(INSERT("'curved': {}")), "paint[0].insert", "set globals.curved.one"},
    {WITH(INSERT("'reader': {}")), "cells.c.paint", "POINTER p of reader is not set in dend[0]"},
    {WITH(INSERT("'reader': {'p': 1}")), "insert.reader.p", "is a POINTER"},
    {WITH(INSERT("'reader': {'p': {'variable': 'cai'}}")), "reader.p.variable", "no \"cai\""},
    {WITH(PLACE("'x': {'mechanism': 'VecStim'}")), "place.x.mechanism", "with \"spikes\""},
    {GLOBALS("'leak': {'g': 0}", ""), "globals.leak.g", "under \"insert\""},
    {GLOBALS("'leak': {'E': 0}", ""), "globals.leak", "nearest is \"e\""},
    {GLOBALS("'leak': {'e': {'x': [0], 'y': [0]}}", ""), "globals.leak.e", "expected a number"},
    {GLOBALS("'curved': {'one': [1]}", ""), "globals.curved.one", "takes a number, or"},
    {GLOBALS("'curved': {'two': {'x': [0], 'y': [0]}}", ""), "curved.two", "several arguments"},
    {WRITE(""), "place.x.set", "POINTER p of Writer is not set"},
    {WRITE("'p': {'variable': 'v'}"), "place.x.set.p", "is a voltage"},
    {WRITE("'p': {'variable': 'cm'}"), "place.x.set.p", "is a constant"},
    {WRITE("'p': {'variable': 'eca'}"), "place.x.set.p", "Nernst"},
    {WRITE("'p': {'variable': 'pool.settled'}"), "place.x.set.p", "never to change"},
    {WITH(PLACE(RELAYS) LOOP("'delay': 1")), "projections[0].from", "has 2 sites"},
    {WITH(PLACE(RELAYS ", 'b': {'mechanism': 'Relay'}") LOOP("'delay': 1, 'detector': 'a'")),
     "projections[0].detector", "has 2 sites"},
    {WITH(ONE_CELL("'place': {'a': {'mechanism': 'Relay'}}") ", 'record': {'x': {'population': "
                                                             "'p', 'at': 'soma(0.5)'}}"),
     "record.x.at", "no section"},
};

START_TEST(mistake_is_named)
{
    axil_model *model = NULL;
    axil_error *error = NULL;
    ck_assert_int_eq(try_load(mistakes[_i].text, 1, &model, &error), AXIL_E_INPUT);
    assert_contains(axil_error_message(error), mistakes[_i].place);
    assert_contains(axil_error_message(error), mistakes[_i].cause);
    axil_error_destroy(error);
}
END_TEST

START_TEST(leaks_are_folded_with_their_globals)
{
    axil_model *model = load(WITH("'globals': {'leak': {'e': -20}}, " INSERT(
        "'leak': {}, 'pas': {}") ", 'record': {'x': {'population': 'p', 'at': 'dend(0.5)', "
                                 "'variable': 'leak.e'}}"));
    const ax_lowered_cell *cell = &model->cell_types[0].lowered;
    double each_uS = 0.001 * M_PI * 2 * 25 * 1e-2;
    ck_assert_int_eq(cell->n_mechanisms, 0);
    assert_close(cell->leak_uS[2], 2 * each_uS);
    assert_close(cell->leak_drive_nA[2], each_uS * (-20 - 70));
    ck_assert(model->traces[0].is_constant && model->traces[0].constant == -20);
    axil_model_destroy(model);
}
END_TEST

static double parameter_of(const ax_instances *instances, ax_parameter_role role, const char *name)
{
    for (int32_t p = 0; p < instances->mechanism->n_parameters; p++) {
        const ax_parameter *parameter = &instances->mechanism->parameters[p];
        if (parameter->role == role && (!name || strcmp(parameter->name, name) == 0))
            return ax_value_at(instances->parameters[p], 0);
    }
    return NAN;
}

START_TEST(arrays_and_sizes_reach_the_instances)
{
    axil_model *model = load(WITH("'globals': {'sized': {'shared': [7, 8]}}, " ONE_CELL(
        STICK ", 'paint': ["
              "{'on': 'dend', 'insert': {'sized': {'rate': [1, 2, 3]}}}, "
              "{'on': 'dend', 'insert': {'sized': {'rate[1]': '5*diam'}}}]")));
    const ax_instances *sized = instances_of(model, "sized");
    assert_close(parameter_of(sized, AX_GIVEN, "rate[0]"), 1);
    assert_close(parameter_of(sized, AX_GIVEN, "rate[1]"), 10);
    assert_close(parameter_of(sized, AX_GIVEN, "rate[2]"), 3);
    assert_close(parameter_of(sized, AX_DIAMETER, NULL), 2);
    assert_close(parameter_of(sized, AX_AREA, NULL), M_PI * 2 * 25);
    ck_assert_double_eq(sized->mechanism->global_values[1], 8);
    axil_model_destroy(model);
}
END_TEST

START_TEST(function_tables_take_points_or_a_constant)
{
    axil_model *model =
        load(GLOBALS("'curved': {'one': {'x': [0, 1], 'y': [5, 4]}, 'two': 3}", "'curved': {}"));
    const ax_curve *one = instances_of(model, "curved")->mechanism->curves, *two = one + 1;
    ck_assert(one->n_points == 2 && one->x[1] == 1 && one->y[0] == 5 && one->y[1] == 4);
    ck_assert(two->n_points == 1 && two->y[0] == 3);
    axil_model_destroy(model);
}
END_TEST

#define SHIFTED(tables, shift)                                                                     \
    "{'format': 1, 'mechanisms': ['tabled.mod'], 'run': {'tstop': 1, 'tables': " tables            \
    "}, " INSERT("'tabled': {'shift': '" shift "'}") "}"

START_TEST(a_varying_parameter_in_a_table_is_warned_of)
{
    const char *texts[] = {SHIFTED("true", "distance"), SHIFTED("true", "diam"),
                           SHIFTED("false", "distance")};
    axil_model *model = load(texts[_i]);
    assert_warning(model, _i == 0 ? "a TABLE in tabled reads shift" : NULL);
    axil_model_destroy(model);
}
END_TEST

START_TEST(pointers_default_to_their_own_segment)
{
    axil_model *model = load(WITH(INSERT("'reader': {'p': {'variable': 'pas.i'}}, 'pas': {}")));
    const ax_instances *reader = instances_of(model, "reader"), *pas = instances_of(model, "pas");
    for (int64_t i = 0; i < 4; i++) {
        ax_observable pointee = reader->pointees[2 * i];
        ck_assert_ptr_eq(&model->cell_types[0].lowered.mechanisms[pointee.mechanism], pas);
        ck_assert_int_eq(pas->node[pointee.index], reader->node[i]);
        ck_assert_int_eq(reader->pointees[2 * i + 1].mechanism, AX_FIXED_VALUE);
    }
    axil_model_destroy(model);
}
END_TEST

START_TEST(what_is_pointed_to_stays_itself)
{
    axil_model *model = load(
        WITH(PLACE("'a': {'at': ['soma(0.5)', 'soma(0.5)', 'soma(0.5)'], 'mechanism': 'ExpSyn'}, "
                   "'b': {'at': 'dend(1)', 'mechanism': 'Writer', 'set': {'p': {'of': 'a', 'site': "
                   "2, 'variable': 'g'}}}")));
    ck_assert_int_eq(instances_of(model, "ExpSyn")->count, 2);
    ck_assert_int_eq(instances_of(model, "Writer")->pointees[0].index, 1);
    axil_model_destroy(model);

    model = load(WRITE("'p': {'at': 'dend(0.1)', 'variable': 'cao'}"));
    ax_observable cao = instances_of(model, "Writer")->pointees[0];
    ck_assert(cao.mechanism == AX_FIELD && field_of(model, "cao")->is_live);
    assert_node_is(model, cao.index, "dend[0](0.125)");
    axil_model_destroy(model);
}
END_TEST

START_TEST(artificial_cells_need_no_morphology)
{
    axil_model *model = load(WITH(ONE_CELL("'place': {'a': {'mechanism': 'Relay'}}") LOOP(
        "'delay': 0.01") ", 'record': {'x': {'population': 'p', 'of': 'a', 'variable': 'count'}}"));
    const ax_lowered_cell *cell = &model->cell_types[0].lowered;
    ck_assert(cell->n_nodes == 1 && cell->capacitance_nF[0] > 0 && cell->leak_uS[0] == 0);
    ck_assert(model->n_compartments == 0 && model->n_sources == 1 && cell->n_emitters == 1);
    ck_assert(!model->traces[0].is_constant && model->min_emitter_delay_ms == 0.01);
    assert_warning(model, "a step later");
    char *json = NULL;
    ck_assert_int_eq(axil_model_inspect(model, &json, NULL), AXIL_OK);
    assert_contains(json, "Relay");
    axil_text_destroy(json);
    axil_model_destroy(model);
}
END_TEST

START_TEST(emitters_are_numbered_after_detectors)
{
    axil_model *model = load(WITH(PLACE(RELAYS ", 'b': {'at': 'dend(0.9)', 'mechanism': 'Relay'}, "
                                               "'z': {'at': 'soma(0.5)', 'threshold': 0}")
                                      LOOP("'delay': 0, 'detector': 'z'")));
    const int32_t sources[] = {-1, -1, 1};
    const int32_t *label = model->cell_types[0].detector_label;
    ck_assert_mem_eq(instances_of(model, "Relay")->source, sources, sizeof sources);
    ck_assert_str_eq(model->detector_labels[label[0]], "z");
    ck_assert_str_eq(model->detector_labels[label[1]], "b");
    ck_assert(model->n_sources == 2 && model->projections[0].source_offset[0] == 1);
    ck_assert(isinf(model->min_emitter_delay_ms));
    axil_model_destroy(model);
}
END_TEST

START_TEST(callers_add_mechanisms_and_see_every_file)
{
    write_swc();
    write_scratch_file("spikes.csv", "time,cell\n1,0\n");
    char extra[1024];
    (void)snprintf(extra, sizeof extra, "%s/leak.mod", scratch_folder());
    const char *path = write_scratch_file(
        "model.json", "{\"format\": 1, \"run\": {\"tstop\": 1}, \"cells\": {\"a\": "
                      "{\"morphology\": {\"file\": \"cell.swc\"}}, "
                      "\"b\": {\"morphology\": {\"file\": \"cell.swc\"}, \"paint\": [{\"on\": "
                      "\"all\", \"insert\": {\"leak\": {}, \"hh\": {}}}]}}, "
                      "\"populations\": {\"in\": {\"spikes\": \"spikes.csv\"}, \"p\": {\"cell\": "
                      "[\"a\", \"b\"]}}}");
    const char *paths[] = {extra, NULL};
    axil_model_options options = {.size = sizeof options, .mechanisms = paths, .n_mechanisms = 2};
    axil_model *model = NULL;
    ck_assert_int_eq(axil_model_load(path, &options, &model, NULL), AXIL_E_INPUT);
    options.n_mechanisms = 1;
    ck_assert_int_eq(axil_model_load(path, &options, &model, NULL), AXIL_OK);
    const char *names[] = {"/model.json", "/cell.swc", "/leak.mod", "/spikes.csv"};
    ck_assert_int_eq(axil_model_count(model, AXIL_FILES), AX_COUNT_OF(names));
    for (int i = 0; i < AX_COUNT_OF(names); i++)
        assert_contains(axil_model_text(model, AXIL_FILES, i), names[i]);
    /* The population's one cell has the first type. */
    ck_assert_ptr_null(model->used_mechanisms[ax_catalogue_find(&model->catalogue, "hh")->id]);
    axil_model_destroy(model);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("mechanisms");
    TCase *tests = add_case(suite, "users' files");
    tcase_add_checked_fixture(tests, write_mechanisms, NULL);
    tcase_add_loop_test(tests, mistake_is_named, 0, AX_COUNT_OF(mistakes));
    tcase_add_test(tests, leaks_are_folded_with_their_globals);
    tcase_add_test(tests, arrays_and_sizes_reach_the_instances);
    tcase_add_test(tests, function_tables_take_points_or_a_constant);
    tcase_add_loop_test(tests, a_varying_parameter_in_a_table_is_warned_of, 0, 3);
    tcase_add_test(tests, pointers_default_to_their_own_segment);
    tcase_add_test(tests, what_is_pointed_to_stays_itself);
    tcase_add_test(tests, artificial_cells_need_no_morphology);
    tcase_add_test(tests, emitters_are_numbered_after_detectors);
    tcase_add_test(tests, callers_add_mechanisms_and_see_every_file);
    return suite;
}
