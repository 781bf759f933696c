/* Which models a checkpoint fits. */
#include <stdlib.h>

#include "rig.h"

#define TRACE(name, cell, rest) "'" name "': {'population': 'cables', 'cell': " #cell ", " rest "}"
#define AT(site, variable) "'at': '" site "', 'variable': '" variable "'"
#define OF(label, site, variable) "'of': '" label "', 'site': " #site ", 'variable': '" variable "'"
#define VOLTAGE TRACE("v", 1, "'at': 'soma(0.5)'")

/* These add outputs, fields, instances of a leak and of an ion's helpers, and part idle synapses.
 */
static const char *const records[] = {
    "",
    TRACE("a", 0, AT("soma(0.5)", "ina")) "," TRACE("b", 1, AT("dend(0.5)", "eca")),
    TRACE("a", 2, AT("dend(0.1)", "pas.i")) "," TRACE("b", 3, AT("soma(0.5)", "hh.gk")),
    TRACE("a", 2, AT("dend(0.9)", "pas.i")) "," TRACE("b", 3, OF("syn", 2, "i")),
    TRACE("a", 5, OF("alarm", 0, "level")) "," TRACE("b", 4, OF("alarm", 0, "first")),
    TRACE("a", 1, OF("idle", 1, "g")) "," VOLTAGE,
};

START_TEST(other_records_give_the_bits_of_their_own_run)
{
    const char *method = _i % 2 ? ", 'method': 'crank-nicolson'" : "";
    text other_run = {0};
    append(&other_run, "%s, 'sample': 0.175, 'v_limit': 500, 'self_event_room': 9", method);
    axil_model *after = network((variant){other_run.chars, records[_i / 2], 0.5});
    for (int k = 1; k <= 2; k++) {
        results expected = rest_of_run(after, 2.55);
        axil_model *before =
            network((variant){method, records[(_i / 2 + k) % COUNT(records)], 0.5});
        results unused = rest_of_run(before, 2.55);
        expect_same(resumed_run(after, NULL), expected);
        release_results(&unused);
        axil_model_destroy(before);
    }
    axil_model_destroy(after);
    free(other_run.chars);
}
END_TEST

static void save_at(axil_model *consumed, double time_ms, const char *set_selector)
{
    axil_sim *sim = create_sim(consumed, NULL);
    run_to(sim, time_ms);
    if (set_selector)
        set_to(sim, set_selector, 0.2);
    save(sim);
    axil_sim_destroy(sim);
    axil_model_destroy(consumed);
}

static axil_model *recording(const char *record)
{
    return network((variant){.record = record, .least_delay_ms = 0.5});
}

START_TEST(record_that_needs_what_was_not_kept_is_refused)
{
    static const char parted[] = TRACE("a", 0, OF("syn", 1, "g"));
    static const char rung[] = TRACE("a", 0, OF("alarm", 0, "rung"));
    save_at(recording(VOLTAGE), 2, NULL);
    expect_refused_by(recording(parted), "synapses of \"syn\" in cell 0 of \"cables\" are merged");
    expect_refused_by(recording(rung), "lacks \"rung\" of Alarm in cell 0 of \"cables\"");
    save_at(recording(parted), 2, NULL);
    expect_refused_by(recording(VOLTAGE), "set run.merge_synapses to false");
    save_at(recording(VOLTAGE), 2, "'population': 'cables', 'of': 'idle', 'variable': 'tau1'");
    expect_refused_by(recording(TRACE("a", 0, OF("idle", 1, "g"))), "a parameter that was set");
    expect_refused_by(recording(TRACE("a", 0, OF("alarm", 0, "first"))), "lacks \"first\"");

    axil_model *model = recording(VOLTAGE);
    axil_sim *sim = create_sim(model, NULL);
    inject(sim, "'population': 'cables', 'cell': 0, 'of': 'syn', 'site': 0", 1, &(double){0.1});
    save(sim);
    expect_refused_by(recording(parted), "an event on its way");
    axil_sim_destroy(sim);
    axil_model_destroy(model);
}
END_TEST

START_TEST(any_record_fits_at_time_zero)
{
    axil_model *model = recording(TRACE("a", 0, OF("syn", 1, "g")) "," TRACE(
        "b", 0, OF("alarm", 0, "rung")) "," TRACE("c", 1, OF("alarm", 0, "first")));
    static const char patience[] = "'population': 'cables', 'of': 'alarm', 'variable': 'patience'";
    axil_sim *sim = create_sim(model, NULL);
    ck_assert_int_eq(axil_sim_take_traces(sim, 1, NULL, NULL), 1);
    set_to(sim, patience, 0.2);
    results expected = finish(sim, model);
    axil_sim_destroy(sim);
    save_at(recording(""), 0, patience);
    expect_same(resumed_run(model, NULL), expected);
    axil_model_destroy(model);
}
END_TEST

static const char swc[] = "1 1 0 0 0 6 -1\n2 3 6 0 0 1 1\n3 3 60 0 0 1 2\n";
static const char mod[] = "NEURON { SUFFIX drip NONSPECIFIC_CURRENT i }\n"
                          "ASSIGNED { v i }\nBREAKPOINT { i = 1e-4*(v + 60) }\n";

static const char small_model[] =
    "{'format': 1, 'run': {'tstop': 6}, 'mechanisms': ['drip.mod'],"
    " 'cells': {'tree': {'morphology': {'file': 'tree.swc'},"
    "  'paint': [{'on': 'all', 'insert': {'hh': {'gl': 0.0002, 'el': -55}, 'drip': {}}}],"
    "  'place': {'fast': {'at': 'soma(0.5)', 'mechanism': 'ExpSyn', 'set': {'tau': 1}},"
    "   'slow': {'at': 'soma(0.5)', 'mechanism': 'ExpSyn', 'set': {'tau': 3}},"
    "   'up': {'at': 'soma(0.5)', 'threshold': -60}, 'top': {'at': 'soma(0.5)', 'threshold': 99}}},"
    "  'noise': {'place': {'a': {'mechanism': 'NetStim'}, 'b': {'mechanism': 'NetStim'}}}},"
    " 'populations': {'in': {'spikes': [[0.5, 1], [1.9]]}, 'noise': {'cell': 'noise'},"
    "  'trees': {'cell': 'tree', 'count': 2, 'positions': {'file': 'positions.csv'}}},"
    " 'projections': [{'from': 'in', 'to': 'trees', 'target': 'slow',"
    "  'rule': {'file': 'edges.csv'}, 'delay': 1}],"
    " 'junctions': [{'from': 'trees', 'to': 'trees', 'at': 'soma(0.5)',"
    "  'rule': {'file': 'pairs.csv'}}],"
    " 'drives': [{'to': 'trees', 'target': 'slow', 'weight': 0.001, 'spikes': [[1], [3]]}],"
    " 'record': {'v': {'population': 'trees', 'at': 'soma(0.5)'}}}";

static void write_files(void)
{
    write_scratch_file("tree.swc", swc);
    write_scratch_file("drip.mod", mod);
    write_scratch_file("edges.csv", "source,cell,weight\n0,0,0.01\n1,0,0.02\n");
    write_scratch_file("pairs.csv", "source,cell,conductance\n0,1,0.001\n");
    write_scratch_file("positions.csv", "x,y,z\n0,0,0\n1,2,3\n");
}

static axil_model *edited(const char *old, const char *new)
{
    const char *at = strstr(small_model, old);
    ck_assert_ptr_nonnull(at);
    return model_from("%.*s%s%s", (int)(at - small_model), small_model, new, at + strlen(old));
}

START_TEST(same_model_in_other_words_and_files_fits)
{
    write_files();
    save_at(model_from("%s", small_model), 2.5, NULL);
    write_scratch_file("copy.swc", swc);
    write_scratch_file("copy.mod", mod);
    write_scratch_file("other edges.csv", "# Moved.\nweight;cell;source\n1e-2;0;0\n0.020;0;1\n");
    write_scratch_file("in.csv", "time,cell\n1.9,1\n1,0\n0.5,0\n");
    axil_model *model = model_from(
        "{'run': {'tstop': 6.0, 'celsius': 6.3}, 'format': 1, 'mechanisms': ['copy.mod'],\n"
        " 'populations': {'noise': {'cell': ['noise'], 'count': 1},"
        "  'trees': {'count': 2e0, 'cell': 'tree', 'positions': {'file': './positions.csv'}},"
        "  'in': {'spikes': 'in.csv', 'count': 2}},"
        " 'cells': {'noise': {'place': {'a': {'mechanism': 'NetStim'}, 'b': {'mechanism': "
        "'NetStim'}}},"
        "  'tree': {'place': {'top': {'at': 'soma(0.5)', 'threshold': 99},"
        "   'slow': {'mechanism': 'ExpSyn', 'at': 'soma(0.5)', 'set': {'tau': 3.0}},"
        "   'up': {'at': 'soma(0.5)', 'threshold': -60},"
        "   'fast': {'at': 'soma(0.5)', 'mechanism': 'ExpSyn', 'set': {'tau': 1}}},"
        "  'paint': [{'insert': {'drip': {}, 'hh': {'el': -55, 'gl': 2e-4}}, 'on': 'all'}],"
        "  'morphology': {'file': 'copy.swc'}}},"
        " 'junctions': [{'from': 'trees', 'to': 'trees', 'at': 'soma(0.5)',"
        "  'rule': {'file': 'pairs.csv'}}],"
        " 'drives': [{'to': 'trees', 'target': 'slow', 'weight': 0.001, 'spikes': [[1], [3]]}],"
        " 'projections': [{'from': 'in', 'to': 'trees', 'target': 'slow',"
        "  'rule': {'file': 'other edges.csv'}, 'delay': 1}],"
        " 'record': {'v': {'population': 'trees', 'at': 'soma(0.5)'}}}");
    results got = resumed_run(model, NULL);
    expect_same(got, rest_of_run(model, 2.5));
    axil_model_destroy(model);
}
END_TEST

START_TEST(other_model_is_refused_by_its_part)
{
    static const struct {
        const char *old, *new, *words;
    } edits[] = {
        {"'tstop': 6", "'tstop': 6, 'dt': 0.0125", "a dt of 0.025 ms, and this run has 0.0125 ms"},
        {"'tstop': 6", "'tstop': 6, 'seed': 1", "run.seed differs"},
        {"'tstop': 6", "'tstop': 6, 'celsius': 20", "run.celsius differs"},
        {"'tstop': 6", "'tstop': 6, 'timing': 'exact'", "run.timing differs"},
        {"0.0002", "0.00020000000001", "cells.tree differs"},
        {"1.9", "1.8", "populations.in differs"},
        {"{'cell': 'noise'}", "{'cell': 'noise', 'count': 2}", "populations.noise differs"},
        {"'noise': {'cell'", "'loud': {'cell'", "populations.loud is only in this one"},
        {"'noise': {'cell': 'noise'},", "", "populations.noise is only in that one"},
        {"'delay': 1", "'delay': 2", "projections[0] differs"},
        {"[3]", "[4]", "drives[0] differs"},
        {"'a': {'mechanism': 'NetStim'}, 'b'", "'b': {'mechanism': 'NetStim'}, 'a'",
         "labels of NetStim in another order"},
    };
    write_files();
    save_at(model_from("%s", small_model), 1, NULL);
    for (int i = 0; i < COUNT(edits); i++)
        expect_refused_by(edited(edits[i].old, edits[i].new), edits[i].words);
}
END_TEST

START_TEST(other_contents_of_a_file_are_refused)
{
    static const struct {
        const char *name, *contents, *words;
    } files[] = {
        {"tree.swc", "1 1 0 0 0 6 -1\n2 3 6 0 0 1 1\n3 3 60 0 0 1.1 2\n",
         "cells.tree.morphology.file differs"},
        {"drip.mod",
         "NEURON { SUFFIX drip NONSPECIFIC_CURRENT i }\n"
         "ASSIGNED { v i }\nBREAKPOINT { i = 1e-4*(v + 61) }\n",
         "mechanisms.drip differs"},
        {"edges.csv", "source,cell,weight\n0,0,0.01\n1,1,0.02\n", "projections[0] differs"},
        {"pairs.csv", "source,cell,conductance\n0,1,0.002\n", "junctions[0] differs"},
        {"positions.csv", "x,y,z\n0,0,0\n1,2,4\n", "populations.trees differs"},
    };
    write_files();
    axil_model *loaded = model_from("%s", small_model);
    write_scratch_file(files[_i].name, files[_i].contents);
    save_at(loaded, 1, NULL);
    expect_refused_by(model_from("%s", small_model), files[_i].words);
}
END_TEST

void add_model_tests(Suite *suite)
{
    TCase *tests = add_case(suite, "model");
    tcase_add_loop_test(tests, other_records_give_the_bits_of_their_own_run, 0, 2 * COUNT(records));
    tcase_add_test(tests, record_that_needs_what_was_not_kept_is_refused);
    tcase_add_test(tests, any_record_fits_at_time_zero);
    tcase_add_test(tests, same_model_in_other_words_and_files_fits);
    tcase_add_test(tests, other_model_is_refused_by_its_part);
    tcase_add_loop_test(tests, other_contents_of_a_file_are_refused, 0, 5);
}
