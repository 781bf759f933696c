/* Each mistake that compiling finds is refused with its place and its cause. */
#include <stdio.h>
#include <stdlib.h>

#include "fixture.h"

#define SHAPE(keys) MODEL(ONE_CELL("'morphology': {" keys "}"))
#define ADDED(keys) SHAPE("'sections': [" SOMA ", {'length': 1, 'diameter': 1, " keys "}]")
#define PAINT(keys) MODEL(ONE_CELL(STICK ", 'paint': [{" keys "}]"))
#define PLACE(keys) MODEL(ONE_CELL(STICK ", 'place': {'x': {" keys "}}"))
#define NETWORK(keys)                                                                              \
    MODEL("'cells': {'c': {" STICK ", 'paint': [{'on': 'soma', 'insert': {'hh': {}}}], "           \
          "'place': {'syn': {'at': 'soma(0.5)', 'mechanism': 'ExpSyn'}, "                          \
          "'step': {'at': 'soma(0.5)', 'mechanism': 'IClamp'}, "                                   \
          "'near': {'at': 'soma(0.5)', 'threshold': 0}, 'far': {'at': 'dend(1)', 'threshold': "    \
          "0}}}, "                                                                                 \
          "'bare': {" BALL "}}, 'populations': {'p': {'cell': 'c', 'count': 2}, "                  \
          "'mute': {'cell': 'bare'}, 'in': {'spikes': [[1]]}}, " keys)
#define LINK(keys) NETWORK("'projections': [{'weight': 1, 'delay': 1, " keys "}]")
#define FROM(keys) LINK("'to': 'p', 'target': 'syn', 'rule': 'all', " keys)
#define TO(keys) LINK("'from': 'in', 'rule': 'all', " keys)
#define RULE(rule) LINK("'from': 'in', 'to': 'p', 'target': 'syn', 'rule': " rule)
#define RECORD(keys) NETWORK("'record': {'x': {" keys "}}")

static const struct {
    const char *text, *place, *cause;
} mistakes[] = {
    {SHAPE("'file': 'none.swc'"), "cells.c.morphology.file", "none.swc"},
    {SHAPE("'file': 'cell.swc', 'drop': ['dend[0]']"), "morphology.drop",
     "dend[1] hangs from dend[0]"},
    {SHAPE("'file': 'cell.swc', 'drop': ['axno']"), "morphology.drop", "nearest is \"axon\""},
    {SHAPE("'file': 'cell.swc', 'drop': ['all']"), "morphology", "no sections are left"},
    {SHAPE("'file': 'cell.swc', 'sections': [" DEND "]"), "sections[0].name",
     "already a section dend[0]"},
    {SHAPE("'sections': [" SOMA "], 'segments': {'max_length': 1e-300}"), "segments.max_length",
     "32767"},
    {SHAPE("'sections': [" SOMA "], 'segments': {'d_lambda': 1e-9}"), "segments.d_lambda", "32767"},
    {SHAPE("'sections': [{'name': 'a', 'length': 1e-60, 'diameter': 1}]"), "morphology",
     "no membrane area"},
    {SHAPE("'sections': [{'name': 'a', 'length': 1e60, 'diameter': 1}]"), "sections[0]", "1e+60"},
    {ADDED("'name': 'a'"), "sections[1].parent", "soma[0] is the root"},
    {ADDED("'name': 'a', 'parent': 'a(1)'"), "sections[1].parent", "lead back to itself"},
    {ADDED("'name': 'a', 'parent': 'Soma(1)'"), "sections[1].parent", "nearest is \"soma\""},
    {PAINT("'on': 'dned', 'cm': 2"), "paint[0].on", "nearest is \"dend\""},
    {PAINT("'on': 'dend[3]', 'cm': 2"), "paint[0].on", "no section dend[3]"},
    {PAINT("'on': 'all', 'insert': {'HH': {}}"), "paint[0].insert", "nearest is \"hh\""},
    {PAINT("'on': 'all', 'insert': {'ExpSyn': {}}"), "paint[0].insert", "a point process"},
    {PAINT("'on': 'all', 'insert': {'hh': {'gnbar': 1}}"), "insert.hh", "nearest is \"gnabar\""},
    {PAINT("'on': 'all', 'insert': {'hh': {'ena': 1}}"), "insert.hh.ena", "under \"ions\""},
    {PAINT("'on': 'all', 'insert': {'pas': {'g': 1e308}}"), "cells.c", "soma[0]"},
    {PAINT("'on': 'all', 'ions': {'Ena': 1}"), "paint[0].ions", "nearest is \"ena\""},
    {PAINT("'on': 'all', 'ions': {'cao': -1}"), "ions.cao", "-1 mM"},
    {PAINT("'on': 'all', 'ions': {'cao': '50 - distance'}"), "ions.cao", "at dend[0](0.625)"},
    {PAINT("'on': 'all', 'cm': '3 - diam'"), "paint[0].cm", "-7 at soma[0](0.5)"},
    {PAINT("'on': 'all', 'insert': {'pas': {'g': '1/distance'}}"), "insert.pas.g",
     "inf at soma[0](0.5)"},
    {PAINT("'on': 'dend', 'cm': {'each': [1, 1, 1]}"), "paint[0].cm.each",
     "has 3 numbers; expected 4"},
    {PAINT("'on': 'all', 'insert': {'pas': {'g': {'each': []}}}"), "insert.pas.g.each",
     "has 0 numbers; expected 5"},
    {PAINT("'on': 'soma', 'ions': {'ek': {'each': [1, 2]}}"), "ions.ek.each",
     "has 2 numbers; expected 1"},
    {PAINT("'on': 'all', 'cm': {'each': [1, 1, -2, 1, 1]}"), "cm.each[2]",
     "is -2, for dend[0](0.375)"},
    {PAINT("'on': 'dend', 'ions': {'cao': {'each': [1, 1, 1, -1]}}"), "cao.each[3]",
     "zero or more"},
    {PLACE("'mechanism': 'Netstim'"), "place.x.mechanism", "nearest is \"NetStim\""},
    {PLACE("'mechanism': 'IntFire1', 'set': {'tau': 0}"), "set.tau", "positive"},
    {PAINT("'on': 'all', 'insert': {'hh': {'m': 1}}"), "insert.hh.m", "is computed"},
    {PAINT("'on': 'all', 'insert': {'hh': {'gl': [1]}}"), "insert.hh.gl", "is a list"},
    {PAINT("'on': 'all', 'insert': {'hh': {'gl': {}}}"), "insert.hh.gl", "is an object"},
    {NETWORK("'globals': {'hh': {'gl': 1}}"), "globals.hh.gl", "under \"insert\""},
    {NETWORK("'globals': {'h': {}}"), "globals.h", "nearest is \"hh\""},
    {PLACE("'mechanism': 'ExpSyn'"), "place.x.at", "is missing"},
    {PLACE("'at': 'soma(0.5)', 'mechanism': 'pas'"), "place.x.mechanism", "a density"},
    {PLACE("'at': 'soma(0.5)', 'mechanism': 'ExpSyn', 'set': {'tau': 0}"), "set.tau", "positive"},
    {PLACE("'at': 'soma(0.5)', 'mechanism': 'IClamp', 'set': {'del': 0, 'delay': 1}"), "set.delay",
     "both"},
    {PLACE("'at': {'spread': 'apic', 'count': 2}, 'mechanism': 'ExpSyn'"), "at.spread",
     "no sections"},
    {PLACE("'at': {'spread': 'all', 'count': 2000000000}, 'mechanism': 'ExpSyn'"), "at.count",
     "2000000000"},
    {MODEL("'cells': {'cell': {" BALL "}}, 'populations': {'p': {'cell': 'cel'}}"),
     "populations.p.cell", "nearest is \"cell\""},
    {MODEL("'cells': {'c': {" BALL "}}, 'populations': {'p': {'cell': 'c', 'count': 2000000000}, "
           "'q': {'cell': 'c', 'count': 2000000000}}"),
     "populations.q.count", "2147483647"},
    {FROM("'from': 'inn'"), "projections[0].from", "nearest is \"in\""},
    {FROM("'from': 'p'"), "projections[0].detector", "2 detectors"},
    {FROM("'from': 'p', 'detector': 'fat'"), "projections[0].detector", "nearest is \"far\""},
    {FROM("'from': 'in', 'detector': 'far'"), "projections[0].detector", "given spike trains"},
    {FROM("'from': 'mute'"), "projections[0].from", "no detector"},
    {TO("'to': 'in', 'target': 'syn'"), "projections[0].to", "given spike trains"},
    {TO("'to': 'p', 'target': 'sin'"), "projections[0].target", "nearest is \"syn\""},
    {TO("'to': 'p', 'target': 'step'"), "projections[0].target", "receives no events"},
    {TO("'to': 'mute', 'target': 'syn'"), "projections[0].target", "no label \"syn\""},
    {RULE("'one_to_one'"), "projections[0].rule", "equal sizes"},
    {RULE("{'file': 'source.csv'}"), "source.csv:3", "source is 1"},
    {RULE("{'file': 'cell.csv'}"), "cell.csv:2", "cell is 2"},
    {RULE("{'file': 'site.csv'}"), "site.csv:2", "site is 1"},
    {RECORD("'population': 'in', 'at': 'soma(0.5)'"), "record.x.population", "given spike trains"},
    {RECORD("'population': 'p', 'cell': 2, 'at': 'soma(0.5)'"), "record.x.cell", "no cell 2"},
    {RECORD("'population': 'p', 'at': 'soma(0.5)', 'variable': 'hh.M'"), "record.x.variable",
     "\"hh.m\""},
    {RECORD("'population': 'p', 'at': 'soma(0.5)', 'variable': 'm_hh'"), "record.x.variable",
     "\"hh.m\""},
    {RECORD("'population': 'p', 'at': 'dend(0.5)', 'variable': 'ena'"), "record.x.variable",
     "no \"ena\" in dend[0]"},
    {RECORD("'population': 'p', 'of': 'sin', 'variable': 'g'"), "record.x.of",
     "nearest is \"syn\""},
    {RECORD("'population': 'p', 'of': 'far', 'variable': 'g'"), "record.x.of", "a detector"},
    {RECORD("'population': 'p', 'of': 'syn', 'site': 1, 'variable': 'g'"), "record.x.site",
     "no site 1"},
    {RECORD("'population': 'p', 'of': 'syn', 'variable': 'tau1'"), "record.x.variable", "\"tau\""},
};

START_TEST(mistake_is_named)
{
    write_swc();
    write_scratch_file("source.csv", "source,cell\n0,0\n1,0\n");
    write_scratch_file("cell.csv", "source,cell\n0,2\n");
    write_scratch_file("site.csv", "source,cell,site\n0,0,1\n");
    axil_model *model = NULL;
    axil_error *error = NULL;
    ck_assert_int_eq(try_load(mistakes[_i].text, 1, &model, &error), AXIL_E_INPUT);
    ck_assert_ptr_null(model);
    assert_contains(axil_error_message(error), "model text: ");
    assert_contains(axil_error_message(error), mistakes[_i].place);
    assert_contains(axil_error_message(error), mistakes[_i].cause);
    axil_error_destroy(error);
    ck_assert_int_eq(try_load(mistakes[_i].text, 1, &model, NULL), AXIL_E_INPUT);
}
END_TEST

START_TEST(huge_cell_is_refused_before_it_is_cut)
{
    char *text = NULL;
    size_t length = 0;
    FILE *stream = open_memstream(&text, &length);
    ck_assert_ptr_nonnull(stream);
    (void)fputs("{'format': 1, 'run': {'tstop': 1}, 'populations': {}, "
                "'cells': {'c': {'morphology': {'sections': [" SOMA,
                stream);
    for (int i = 0; i < 4000; i++)
        (void)fprintf(stream,
                      ", {'name': 'dend[%d]', 'parent': 'soma(1)', 'length': 1, "
                      "'diameter': 1, 'segments': 30000}",
                      i);
    (void)fputs("]}}}}", stream);
    ck_assert_int_eq(fclose(stream), 0);
    axil_model *model = NULL;
    axil_error *error = NULL;
    ck_assert_int_eq(try_load(text, 1, &model, &error), AXIL_E_INPUT);
    assert_contains(axil_error_message(error), "sections[3334].segments");
    assert_contains(axil_error_message(error), "100000000 nodes");
    axil_error_destroy(error);
    free(text);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("model errors");
    TCase *tests = add_case(suite, "mistakes");
    tcase_add_loop_test(tests, mistake_is_named, 0, AX_COUNT_OF(mistakes));
    tcase_add_test(tests, huge_cell_is_refused_before_it_is_cut);
    return suite;
}
