#include "rig.h"

#include <stdio.h>
#include <stdlib.h>

static void append_types(text *json)
{
    append(json, "'cells': {");
    for (int i = 0; i < 2; i++)
        append(json,
               "'cable%d': {'morphology': {'sections': ["
               "  {'name': 'soma', 'length': 12, 'diameter': 12},"
               "  {'name': 'dend', 'parent': 'soma(1)', 'length': %d, 'diameter': 1}]},"
               " 'paint': [{'on': 'all', 'insert': {'hh': {}}}, {'on': 'dend', 'insert': {'pas':"
               "  {'g': 1e-4}}}],"
               " 'place': {'alarm': {'at': 'dend(0.5)', 'mechanism': 'Alarm'},"
               "  'syn': {'at': ['soma(0.5)', 'soma(0.5)', 'dend(0.9)'], 'mechanism': 'ExpSyn',"
               "   'set': {'tau': 1}},"
               "  'idle': {'at': ['dend(0.1)', 'dend(0.1)'], 'mechanism': 'Exp2Syn'},"
               "  'learn': {'at': 'soma(0.5)', 'mechanism': 'ExpSynSTDP'},"
               "  'pulse': {'at': 'soma(0.5)', 'mechanism': 'IClamp',"
               "   'set': {'delay': 3.0125, 'dur': 1, 'amp': 0.1}},"
               "  'spike': {'at': 'soma(0.5)', 'threshold': -10}}},",
               i, 50 + 90 * i);
    append(json,
           "'noise': {'place': {'out': {'mechanism': 'NetStim',"
           "  'set': {'start': 0, 'interval': 0.4, 'noise': 0.7, 'number': 1e9}}}},"
           " 'relay': {'place': {'out': {'mechanism': 'IntFire1', 'set': {'refrac': 0.3}}}}}");
}

static void append_projection(text *json, const char *from, const char *to, const char *target,
                              double weight, double least_delay_ms)
{
    append(json,
           "{'from': '%s', 'to': '%s', 'target': '%s', 'rule': {'in_degree': 4, 'repeats': true},"
           " 'weight': {'uniform': [0, %g]}, 'delay': {'uniform': [%g, 1.5]}},",
           from, to, target, weight, least_delay_ms);
}

axil_model *network(variant wanted)
{
    static const char usual_record[] =
        "'v': {'population': 'cables', 'cell': 1, 'at': 'dend(0.9)'},"
        "'cai': {'population': 'cables', 'cell': 2, 'at': 'dend(0.5)', 'variable': 'cai'},"
        "'rung': {'population': 'cables', 'cell': 3, 'of': 'alarm', 'variable': 'rung'},"
        "'g': {'population': 'cables', 'cell': 4, 'of': 'learn', 'variable': 'g'}";
    double delay_ms = wanted.least_delay_ms;
    text json = {0};
    append(&json, "{'format': 1, 'run': {'tstop': %g%s}, 'mechanisms': ['%s/alarm.mod'],", TSTOP_MS,
           wanted.run ? wanted.run : "", OWN_FOLDER);
    append_types(&json);
    append(&json, ", 'populations': {'cables': {'cell': ['cable0', 'cable1'], 'count': 6},"
                  " 'given': {'spikes': [[0, 0.31, 2.9], [1.3]]},"
                  " 'noise': {'cell': 'noise', 'count': 3},"
                  " 'poisson': {'poisson': {'rate': 1500}, 'count': 5},"
                  " 'relays': {'cell': 'relay', 'count': 4}}, 'projections': [");
    append_projection(&json, "noise", "cables", "syn", 0.003, delay_ms);
    append_projection(&json, "poisson", "cables", "learn", 0.002, 0);
    append_projection(&json, "relays", "cables", "alarm", 0.2, delay_ms);
    append_projection(&json, "cables", "relays", "out", 1, delay_ms);
    append_projection(&json, "given", "cables", "syn", 0.002, 0);
    append(
        &json,
        "{'from': 'noise', 'to': 'relays', 'target': 'out', 'rule': 'all', 'weight': 0.3,"
        " 'delay': %g}],"
        " 'drives': [{'to': 'cables', 'target': 'syn', 'weight': 1e-4, 'poisson': {'rate': 3000}},"
        "  {'to': 'cables', 'target': 'syn', 'weight': 3e-4, 'regular': {'interval': 0.2}}],"
        " 'junctions': [{'from': 'cables', 'to': 'cables', 'at': 'soma(0.5)',"
        "  'rule': {'shift': 2}, 'conductance': 0.001}], 'record': {%s}}",
        delay_ms, wanted.record ? wanted.record : usual_record);
    return model_from_text(&json);
}

const char *checkpoint_path(void)
{
    static char path[4096];
    ck_assert_int_gt(snprintf(path, sizeof path, "%s/state", scratch_folder()), 0);
    return path;
}

void save(axil_sim *sim)
{
    axil_error *error = NULL;
    if (axil_sim_checkpoint(sim, checkpoint_path(), &error) != AXIL_OK)
        ck_abort_msg("%s", axil_error_message(error));
}

void resume_from(axil_sim *sim, const char *path)
{
    axil_error *error = NULL;
    if (axil_sim_resume(sim, path, &error) != AXIL_OK)
        ck_abort_msg("%s", axil_error_message(error));
}

void set_to(axil_sim *sim, const char *selector, double value)
{
    text json = {0};
    append(&json, "{%s}", selector);
    axil_error *error = NULL;
    if (axil_sim_set(sim, json.chars, &value, 1, &error) != AXIL_OK)
        ck_abort_msg("%s", axil_error_message(error));
    free(json.chars);
}

void inject(axil_sim *sim, const char *selector, double time_ms, const double *weight)
{
    text json = {0};
    append(&json, "{%s}", selector);
    axil_error *error = NULL;
    if (axil_sim_inject(sim, json.chars, &time_ms, weight, 1, &error) != AXIL_OK)
        ck_abort_msg("%s", axil_error_message(error));
    free(json.chars);
}

results finish(axil_sim *sim, const axil_model *model)
{
    results got = empty_results(model);
    run_to(sim, TSTOP_MS);
    take_results(sim, &got);
    return got;
}

results rest_of_run(const axil_model *model, double from_ms)
{
    axil_sim *sim = create_sim(model, NULL);
    results before = empty_results(model);
    run_to(sim, from_ms);
    take_results(sim, &before);
    release_results(&before);
    save(sim);
    results after = finish(sim, model);
    axil_sim_destroy(sim);
    return after;
}

results resumed_run(const axil_model *model, const axil_sim_options *options)
{
    axil_sim *sim = create_sim(model, options);
    resume_from(sim, checkpoint_path());
    results got = finish(sim, model);
    axil_sim_destroy(sim);
    return got;
}

void expect_same(results got, results expected)
{
    assert_same_bits(&got, &expected);
    release_results(&got);
    release_results(&expected);
}

void expect_refusal(axil_sim *sim, const char *path, const char *words)
{
    axil_error *error = NULL;
    ck_assert_int_eq(axil_sim_resume(sim, path, &error), AXIL_E_INPUT);
    assert_contains(axil_error_message(error), path);
    assert_contains(axil_error_message(error), words);
    axil_error_destroy(error);
}

void expect_refused_by(axil_model *model, const char *words)
{
    axil_sim *sim = create_sim(model, NULL);
    expect_refusal(sim, checkpoint_path(), words);
    axil_sim_destroy(sim);
    axil_model_destroy(model);
}

Suite *test_suite(void)
{
    Suite *suite = suite_create("checkpoint");
    add_resume_tests(suite);
    add_model_tests(suite);
    add_file_tests(suite);
    return suite;
}
