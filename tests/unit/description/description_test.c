/* Valid model files: every key arrives, with the documented defaults. */
#include <math.h>

#include "reading.h"

static const char full_model[] =
    "{'format': 1.0, 'mechanisms': ['mod', '/a.mod'],"
    " 'globals': {'k': {'q': 3, 'rate': [1, 2], 'tau': {'x': [0, 1], 'y': [5, 4]}}},"
    " 'run': {'tstop': 80, 'dt': 0.01, 'celsius': 34, 'v_init': -70, 'sample': 0.5,"
    "  'method': 'crank-nicolson', 'tables': false, 'seed': 9007199254740993, 'v_limit': 200,"
    "  'merge_synapses': false, 'self_event_room': 9},"
    " 'cells': {'tree': {"
    "  'morphology': {'file': 'a.swc', 'drop': ['axon', 'dend[2]'], 'segments': {'d_lambda': 0.1},"
    "   'sections': [{'name': 'ais', 'length': 30, 'diameter': [2, 1], 'parent': 'soma(0)'},"
    "    {'name': 'ais[1]', 'length': 5, 'diameter': 3, 'parent': 'ais[0](1)', 'segments': 4.0}]},"
    "  'paint': [{'on': 'all', 'Ra': 100},"
    "   {'on': ['soma', 'dend[13]'], 'cm': 2, 'insert': {'hh': {}, 'pas': {'g': 1e-4, 'e': -60}},"
    "    'ions': {'ek': -80}}],"
    "  'place': {'syn': {'at': {'spread': 'dend', 'count': 1e3}, 'mechanism': 'ExpSyn'},"
    "   'stim': {'at': ['soma(.5)', 'dend[3]( 0.25 )'], 'mechanism': 'IClamp', 'set': {'amp': 2}},"
    "   'spike': {'at': 'soma(0.5)', 'threshold': -10}}}},"
    " 'populations': {'z': {'cell': ['tree', 'other'], 'count': 10.0}, 'one': {'cell': 'tree'},"
    "  'given': {'spikes': [[3, 1.5], [], [0]], 'count': 3}},"
    " 'projections': ["
    "  {'from': 'given', 'to': 'z', 'target': 'syn', 'rule': 'all', 'weight': -1, 'delay': 0},"
    "  {'from': 'z', 'to': 'z', 'target': 'syn', 'rule': {'shift': -3}, 'weight': 1, 'delay': 2,"
    "   'detector': 'spike'},"
    "  {'from': 'z', 'to': 'z', 'target': 'syn', 'rule': 'one_to_one', 'weight': 1, 'delay': 2}],"
    " 'record': {'v': {'population': 'z', 'at': 'dend[3](1)'},"
    "  'm': {'population': 'z', 'cell': 4, 'at': 'soma(0.5)', 'variable': 'hh.m'},"
    "  'g': {'population': 'z', 'of': 'syn', 'site': 7, 'variable': 'g'}}}";

static reading full;

static void read_full(void)
{
    full = read_valid(full_model);
}

static void release_full(void)
{
    release_reading(&full);
}

static bool is_name(ax_section_name name, const char *region, int32_t index)
{
    return strcmp(name.region, region) == 0 && name.index == index;
}

static bool is_site(ax_site_spec site, const char *region, int32_t index, double x)
{
    return is_name(site.section, region, index) && site.x == x;
}

static bool is_setting(ax_setting setting, const char *name, double value)
{
    return strcmp(setting.name, name) == 0 && setting.value == value;
}

START_TEST(run_settings_arrive)
{
    ax_run_settings run = full.model.run;
    ck_assert(run.tstop_ms == 80 && run.dt_ms == 0.01 && run.sample_ms == 0.5);
    ck_assert(run.celsius == 34 && run.v_init_mV == -70 && run.v_limit_mV == 200);
    ck_assert(run.crank_nicolson && !run.use_tables && !run.merge_synapses);
    ck_assert_uint_eq(run.seed, 9007199254740993U); /* No double holds this. */
    ck_assert_int_eq(run.self_event_room, 9);
    ck_assert_int_eq(full.warnings.count, 0);
}
END_TEST

START_TEST(mechanisms_and_globals_arrive)
{
    ck_assert(full.model.n_mechanism_paths == 2 && full.model.n_globals == 1);
    ck_assert_str_eq(full.model.mechanism_paths[0] + strlen(scratch_folder()), "/mod");
    ck_assert_str_eq(full.model.mechanism_paths[1], "/a.mod");
    const ax_setting *q = full.model.globals[0].parameters.items, *rate = q + 1, *tau = q + 2;
    ck_assert(is_setting(*q, "q", 3));
    ck_assert(rate->kind == AX_SET_TO_LIST && rate->count == 2 && rate->numbers[1] == 2);
    ck_assert(tau->kind == AX_SET_TO_CURVE && tau->count == 2 && tau->numbers[2] == 5);
}
END_TEST

START_TEST(morphology_arrives)
{
    const ax_morphology_spec *shape = &full.model.cells[0].morphology;
    ck_assert_ptr_eq(strstr(shape->file, scratch_folder()), shape->file);
    ck_assert_str_eq(shape->file + strlen(scratch_folder()), "/a.swc");
    ck_assert(shape->drop.count == 2 && is_name(shape->drop.names[0], "axon", -1) &&
              is_name(shape->drop.names[1], "dend", 2));
    ck_assert(shape->segment_rule == AX_BY_D_LAMBDA && shape->segment_rule_value == 0.1);
    ck_assert_int_eq(shape->n_sections, 2);
    const ax_section_spec *cone = &shape->sections[0], *tube = &shape->sections[1];
    ck_assert(is_name(cone->name, "ais", 0) && cone->length_um == 30 && cone->n_segments == 0);
    ck_assert(cone->diameter_um[0] == 2 && cone->diameter_um[1] == 1);
    ck_assert(cone->has_parent && is_site(cone->parent, "soma", 0, 0));
    ck_assert(is_name(tube->name, "ais", 1) && tube->n_segments == 4);
    ck_assert(tube->diameter_um[0] == 3 && tube->diameter_um[1] == 3);
    ck_assert_str_eq(tube->where, "cells.tree.morphology.sections[1]");
}
END_TEST

START_TEST(paint_arrives)
{
    ck_assert_int_eq(full.model.cells[0].n_paints, 2);
    const ax_paint_spec *first = &full.model.cells[0].paints[0], *second = first + 1;
    ck_assert(first->on.count == 1 && is_name(first->on.names[0], "all", -1));
    ck_assert(first->Ra_ohm_cm == 100 && !first->cm.name && first->n_inserts == 0);
    ck_assert(second->on.count == 2 && is_name(second->on.names[1], "dend", 13));
    ck_assert(isnan(second->Ra_ohm_cm) && second->cm.value == 2 && second->n_inserts == 2);
    ck_assert_str_eq(second->inserts[0].mechanism, "hh");
    ax_settings pas = second->inserts[1].parameters;
    ck_assert(pas.count == 2 && is_setting(pas.items[0], "g", 1e-4) &&
              is_setting(pas.items[1], "e", -60));
    ck_assert(second->ions.count == 1 && is_setting(second->ions.items[0], "ek", -80));
}
END_TEST

START_TEST(places_arrive)
{
    ck_assert_int_eq(full.model.cells[0].n_places, 3);
    const ax_place_spec *syn = full.model.cells[0].places, *stim = syn + 1, *spike = syn + 2;
    ck_assert(!syn->sites && syn->n_sites == 1000 && is_name(syn->spread.names[0], "dend", -1));
    ck_assert_str_eq(syn->mechanism, "ExpSyn");
    ck_assert(stim->n_sites == 2 && is_site(stim->sites[0], "soma", 0, 0.5) &&
              is_site(stim->sites[1], "dend", 3, 0.25));
    ck_assert(stim->parameters.count == 1 && is_setting(stim->parameters.items[0], "amp", 2));
    ck_assert(!spike->mechanism && spike->n_sites == 1 && spike->threshold_mV == -10);
    ck_assert_str_eq(spike->label, "spike");
    ck_assert_str_eq(spike->where, "cells.tree.place.spike");
}
END_TEST

START_TEST(populations_keep_their_order)
{
    ck_assert_int_eq(full.model.n_populations, 3);
    const ax_population_spec *mixed = full.model.populations, *one = mixed + 1, *given = mixed + 2;
    ck_assert_str_eq(mixed->name, "z");
    ck_assert(mixed->count == 10 && mixed->n_cell_types == 2);
    ck_assert_str_eq(mixed->cell_types[1], "other");
    ck_assert(one->count == 1 && one->n_cell_types == 1);
    ck_assert(given->count == 3 && given->n_cell_types == 0 && given->n_spikes == 3);
    ck_assert(given->spikes[1].time_ms == 1.5 && given->spikes[1].cell == 0);
    ck_assert(given->spikes[2].time_ms == 0 && given->spikes[2].cell == 2);
}
END_TEST

START_TEST(projections_arrive)
{
    ck_assert_int_eq(full.model.n_projections, 3);
    const ax_projection_spec *all = full.model.projections, *shift = all + 1, *pairs = all + 2;
    ck_assert_str_eq(all->from, "given");
    ck_assert_str_eq(all->to, "z");
    ck_assert_str_eq(all->target, "syn");
    ck_assert(all->rule == AX_RULE_ALL && all->weight == -1 && all->delay_ms == 0);
    ck_assert_ptr_null(all->detector);
    ck_assert(shift->rule == AX_RULE_SHIFT && shift->shift == -3 && shift->delay_ms == 2);
    ck_assert_str_eq(shift->detector, "spike");
    ck_assert_int_eq(pairs->rule, AX_RULE_ONE_TO_ONE);
}
END_TEST

START_TEST(records_arrive)
{
    ck_assert_int_eq(full.model.n_records, 3);
    const ax_record_spec *v = full.model.records, *m = v + 1, *g = v + 2;
    ck_assert(!v->variable.of && v->cell == 0 && is_site(v->variable.at, "dend", 3, 1));
    ck_assert_str_eq(v->variable.name, "v");
    ck_assert_int_eq(m->cell, 4);
    ck_assert_str_eq(m->variable.name, "hh.m");
    ck_assert_str_eq(g->variable.of, "syn");
    ck_assert_int_eq(g->variable.site, 7);
}
END_TEST

/* Whatever byte is lost, the reader gives a model or a message, and sanitizers see no fault. */
START_TEST(damaged_text_is_read_or_refused)
{
    char text[sizeof full_model];
    for (size_t lost = 0; lost + 1 < sizeof text; lost++) {
        memcpy(text, full_model, lost);
        text[lost] = '\0';
        assert_refused(text, "not valid JSON");
        memcpy(text + lost, full_model + lost + 1, sizeof text - lost - 1);
        reading result = try_reading(text);
        if (result.status != AXIL_OK) {
            ck_assert_int_eq(result.status, AXIL_E_INPUT);
            assert_contains(axil_error_message(result.error), "m.json:");
        }
        release_reading(&result);
    }
}
END_TEST

START_TEST(defaults_are_neurons)
{
    reading result = read_valid(
        "\xEF\xBB\xBF" MODEL("'cells': {'c': {'morphology': {'file': '/a.swc', 'drop': []}}},"
                             "'populations': {'none': {'cell': 'c', 'count': 0}}") "\r\n");
    ax_run_settings run = result.model.run;
    ck_assert(run.dt_ms == 0.025 && run.celsius == 6.3 && run.v_init_mV == -65);
    ck_assert(run.sample_ms == 0 && run.v_limit_mV == 1000 && run.seed == 0);
    ck_assert(!run.crank_nicolson && run.use_tables && run.merge_synapses);
    ck_assert_int_eq(run.self_event_room, 4);
    const ax_morphology_spec *shape = &result.model.cells[0].morphology;
    ck_assert(shape->segment_rule == AX_BY_MAX_LENGTH && shape->segment_rule_value == 20);
    ck_assert_str_eq(shape->file, "/a.swc");
    ck_assert_int_eq(result.model.populations[0].count, 0);
    release_reading(&result);
}
END_TEST

START_TEST(brackets_and_quotes_in_names_are_not_syntax)
{
    reading result = read_valid(MODEL("'populations': {'}\\':{`\\\\': {'spikes': []},"
                                      " 'spikes': {'spikes': []}}"));
    ck_assert_str_eq(result.model.populations[0].name, "}\":{'\\");
    release_reading(&result);
}
END_TEST

START_TEST(error_and_folder_may_be_null)
{
    ax_description model;
    ax_warnings warnings = {0};
    const char *json = "{\"format\": 1, \"run\": {\"tstop\": 1}, \"cells\": {\"c\": "
                       "{\"morphology\": {\"file\": \"a.swc\"}}}}";
    ck_assert_int_eq(ax_description_read(json, "text", NULL, NULL, &model, &warnings, NULL),
                     AXIL_E_INPUT);
    ck_assert_str_eq(model.cells[0].morphology.file, "a.swc");
    ax_arena_release(&model.arena);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("description");
    TCase *keys = add_case(suite, "every key");
    tcase_add_checked_fixture(keys, read_full, release_full);
    tcase_add_test(keys, run_settings_arrive);
    tcase_add_test(keys, mechanisms_and_globals_arrive);
    tcase_add_test(keys, morphology_arrives);
    tcase_add_test(keys, paint_arrives);
    tcase_add_test(keys, places_arrive);
    tcase_add_test(keys, populations_keep_their_order);
    tcase_add_test(keys, projections_arrive);
    tcase_add_test(keys, records_arrive);
    TCase *edges = add_case(suite, "edge cases");
    tcase_add_test(edges, damaged_text_is_read_or_refused);
    tcase_add_test(edges, defaults_are_neurons);
    tcase_add_test(edges, brackets_and_quotes_in_names_are_not_syntax);
    tcase_add_test(edges, error_and_folder_may_be_null);
    return suite;
}
