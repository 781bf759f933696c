/* Populations, projections and the public calls on a model. */
#include <json.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "fixture.h"

#define SYN "'syn': {'at': ['soma(0.5)', 'soma(1)'], 'mechanism': 'ExpSyn'}"
#define NETWORK(projections)                                                                       \
    MODEL("'cells': {"                                                                             \
          "'one': {" BALL ", 'place': {'z': {'at': 'soma(0.5)', 'threshold': -5}, " SYN "}}, "     \
          "'two': {" STICK ", 'place': {'z': {'at': 'soma(0.5)', 'threshold': 1}, "                \
          "'a': {'at': 'dend(1)', 'threshold': 2}}}}, "                                            \
          "'populations': {'q': {'cell': 'one', 'count': 3}, 'p': {'cell': ['one', 'two'], "       \
          "'count': 5}, "                                                                          \
          "'in': {'spikes': [[3, 1], [1]]}}, 'projections': [" projections "], "                   \
          "'record': {'y': {'population': 'q', 'cell': 2, 'at': 'soma(0.5)'}, "                    \
          "'x': {'population': 'p', 'cell': 3, 'at': 'dend(0)'}}")

START_TEST(cells_and_sources_are_numbered_by_name)
{
    axil_model *model = load(NETWORK(""));
    ck_assert_str_eq(axil_model_text(model, AXIL_POPULATIONS, 0), "in");
    ck_assert_str_eq(axil_model_text(model, AXIL_DETECTORS, 0), "a");
    ck_assert_str_eq(axil_model_text(model, AXIL_TRACES, 0), "y");
    ck_assert_int_eq(axil_model_count(model, AXIL_DETECTORS), 2);
    ck_assert_ptr_null(axil_model_text(model, AXIL_TRACES, 2));
    ck_assert_int_eq(model->n_cells, 8);
    ck_assert_int_eq(model->n_sources, 2 + 5 * 2 + 3);
    ck_assert_int_eq(model->n_compartments, 3 + 3 + 2 * 5);
    ck_assert_int_eq(model->populations[2].first_source, 12);
    ck_assert_int_eq(model->populations[2].detector_labels[0], 1);
    ck_assert_int_eq(model->traces[0].cell, 7);
    ck_assert_int_eq(model->traces[1].observable.mechanism, -1);
    ck_assert_int_eq(model->traces[1].observable.index, 1);
    const ax_given_spike spikes[] = {{1, 0}, {1, 1}, {3, 0}};
    for (int i = 0; i < AX_COUNT_OF(spikes); i++) {
        ck_assert_double_eq(model->given_spikes[i].time_ms, spikes[i].time_ms);
        ck_assert_int_eq(model->given_spikes[i].source, spikes[i].source);
    }
    axil_model_destroy(model);
}
END_TEST

START_TEST(rules_count_their_connections)
{
    axil_model *model = load(NETWORK("{'from': 'p', 'detector': 'z', 'to': 'q', 'target': 'syn', "
                                     "'rule': 'all', 'weight': 1, 'delay': 2}, "
                                     "{'from': 'in', 'to': 'p', 'target': 'syn', 'rule': {'shift': "
                                     "-6}, 'weight': 1, 'delay': 0}"));
    const ax_projection *all = &model->projections[0], *shift = &model->projections[1];
    ck_assert_int_eq(all->n_connections, 15);
    ck_assert_int_eq(all->source_offset[0], 1);
    ck_assert_int_eq(all->source_offset[1], 1);
    /* Cells 4 and 0 are reached, so the type that lacks the label does not matter. */
    ck_assert_int_eq(shift->shift, 4);
    ck_assert_int_eq(shift->sites[0].count, 2);
    ck_assert_double_eq(shift->min_delay_ms, 0);
    ck_assert_int_eq(model->n_connections, 17);
    axil_model_destroy(model);
}
END_TEST

START_TEST(edges_keep_their_order_within_a_cell)
{
    write_scratch_file("edges.csv", "source,cell,site,delay\n1,2,0,4\n0,0,1,3\n0,2,1,2\n1,0,0,5\n");
    axil_model *model = load(NETWORK(
        "{'from': 'in', 'to': 'q', 'target': 'syn', 'rule': {'file': 'edges.csv'}, 'weight': 1}"));
    ax_edges edges = model->projections[0].edges;
    const int64_t first[] = {0, 2, 2, 4};
    const int32_t source[] = {0, 1, 1, 0}, site[] = {1, 0, 0, 1};
    const double delay_ms[] = {3, 5, 4, 2};
    ck_assert_mem_eq(edges.first, first, sizeof first);
    ck_assert_mem_eq(edges.source, source, sizeof source);
    ck_assert_mem_eq(edges.site, site, sizeof site);
    ck_assert_mem_eq(edges.delay_ms, delay_ms, sizeof delay_ms);
    ck_assert_ptr_null(edges.weight);
    ck_assert_double_eq(model->projections[0].min_delay_ms, 2);
    axil_model_destroy(model);
}
END_TEST

static json_object *describe(const axil_model *model)
{
    char *text = NULL;
    ck_assert_int_eq(axil_model_inspect(model, &text, NULL), AXIL_OK);
    json_object *root = json_tokener_parse(text);
    ck_assert_ptr_nonnull(root);
    axil_text_destroy(text);
    return root;
}

static json_object *at(json_object *root, const char *pointer)
{
    json_object *found = NULL;
    ck_assert_msg(json_pointer_get(root, pointer, &found) == 0, "no %s", pointer);
    return found;
}

START_TEST(description_lists_the_parts)
{
    axil_model *model = load(NETWORK("{'from': 'q', 'to': 'q', 'target': 'syn', 'rule': "
                                     "'one_to_one', 'weight': 1, 'delay': 2}"));
    json_object *root = describe(model);
    static const char *const texts[][2] = {
        {"/cells", "8"},
        {"/compartments", "16"},
        {"/connections", "3"},
        {"/run/method", "backward-euler"},
        {"/cell_types/1/sections/1/name", "dend[0]"},
        {"/cell_types/1/sections/1/parent", "soma[0](1)"},
        {"/cell_types/1/sections/1/segments", "4"},
        {"/cell_types/0/labels/0/mechanism", "ExpSyn"},
        {"/cell_types/0/labels/0/sites", "2"},
        {"/populations/0/spikes", "3"},
        {"/populations/1/cell_types/1", "two"},
        {"/projections/0/target", "syn"},
        {"/traces/1", "x"},
    };
    for (int i = 0; i < AX_COUNT_OF(texts); i++)
        ck_assert_str_eq(json_object_get_string(at(root, texts[i][0])), texts[i][1]);
    ck_assert_ptr_null(json_object_object_get(at(root, "/cell_types/1/sections/0"), "parent"));
    assert_close(json_object_get_double(at(root, "/cell_types/1/area_um2")), 300 * M_PI);
    assert_close(json_object_get_double(at(root, "/cell_types/0/labels/1/threshold")), -5);
    json_object_put(root);
    axil_model_destroy(model);
}
END_TEST

START_TEST(file_without_populations_loads_from_its_folder)
{
    write_swc();
    const char *path = write_scratch_file(
        "model.json", "{\"format\": 1, \"populations\": {}, \"run\": {\"tstop\": 2}, \"cells\": "
                      "{\"c\": {\"morphology\": {\"file\": \"cell.swc\"}}}}");
    axil_model *model = NULL;
    ck_assert_int_eq(axil_model_load(path, NULL, &model, NULL), AXIL_OK);
    ck_assert_ptr_eq(ax_model_retain(model), model);
    axil_model_destroy(model);
    ck_assert_double_eq(axil_model_tstop_ms(model), 2);
    json_object *root = describe(model);
    assert_close(json_object_get_double(at(root, "/cell_types/0/length_um")),
                 10 + 30 + 50 + 20 + 40);
    json_object_put(root);
    axil_model_destroy(model);
}
END_TEST

START_TEST(threads_change_neither_model_nor_warnings)
{
    enum { N_TYPES = 60 };
    char *text = NULL, *described[2];
    size_t length = 0;
    FILE *stream = open_memstream(&text, &length);
    ck_assert_ptr_nonnull(stream);
    (void)fputs("{'format': 1, 'populations': {}, 'run': {'tstop': 1}, 'cells': {", stream);
    for (int i = 0; i < N_TYPES; i++)
        (void)fprintf(stream,
                      "%s'c%d': {'morphology': {'sections': [{'name': 'soma', 'length': %d, "
                      "'diameter': 1}]}, 'paint': [{'on': 'apic', 'cm': 2}]}",
                      i > 0 ? ", " : "", i, 1000 * (N_TYPES - i));
    (void)fputs("}}", stream);
    ck_assert_int_eq(fclose(stream), 0);
    for (int i = 0; i < 2; i++) {
        axil_model *model = NULL;
        ck_assert_int_eq(try_load(text, i == 0 ? 1 : 0, &model, NULL), AXIL_OK);
        ck_assert_int_eq(axil_model_count(model, AXIL_WARNINGS), N_TYPES);
        assert_contains(axil_model_text(model, AXIL_WARNINGS, 11),
                        "cells.c11.paint[0].on: \"apic\"");
        ck_assert_int_eq(axil_model_inspect(model, &described[i], NULL), AXIL_OK);
        axil_model_destroy(model);
    }
    ck_assert(strcmp(described[0], described[1]) == 0);
    axil_text_destroy(described[0]);
    axil_text_destroy(described[1]);
    free(text);
}
END_TEST

START_TEST(unknown_ion_is_a_warning)
{
    axil_model *model =
        load(MODEL(ONE_CELL(BALL ", 'paint': [{'on': 'all', 'ions': {'ecl': -70, 'eca': 120}}]")));
    ck_assert_int_eq(axil_model_count(model, AXIL_WARNINGS), 1);
    assert_contains(axil_model_text(model, AXIL_WARNINGS, 0), "ions.ecl: has no effect");
    axil_model_destroy(model);
}
END_TEST

START_TEST(null_arguments_are_refused)
{
    axil_model *model = NULL;
    char *text = NULL;
    ck_assert_int_eq(axil_model_load(NULL, NULL, &model, NULL), AXIL_E_INPUT);
    ck_assert_int_eq(axil_model_parse("{}", NULL, NULL, NULL, NULL), AXIL_E_INPUT);
    ck_assert_int_eq(axil_model_inspect(NULL, &text, NULL), AXIL_E_INPUT);
    ck_assert_ptr_null(axil_model_text(NULL, AXIL_TRACES, 0));
    axil_model_destroy(NULL);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("model network");
    TCase *tests = add_case(suite, "models");
    tcase_add_test(tests, cells_and_sources_are_numbered_by_name);
    tcase_add_test(tests, rules_count_their_connections);
    tcase_add_test(tests, edges_keep_their_order_within_a_cell);
    tcase_add_test(tests, description_lists_the_parts);
    tcase_add_test(tests, file_without_populations_loads_from_its_folder);
    tcase_add_test(tests, threads_change_neither_model_nor_warnings);
    tcase_add_test(tests, unknown_ion_is_a_warning);
    tcase_add_test(tests, null_arguments_are_refused);
    return suite;
}
