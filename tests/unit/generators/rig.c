#include "rig.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include "engine/generators/export.h"
#include "engine/model/names.h"

axil_model *load_formatted(const char *format, ...)
{
    char *text = NULL;
    va_list arguments;
    va_start(arguments, format);
    int length = vasprintf(&text, format, arguments);
    va_end(arguments);
    ck_assert_int_gt(length, 0);
    axil_model *model = load(text);
    free(text);
    return model;
}

static axil_status keep_spike(void *context, double time_ms, int32_t cell, int32_t site,
                              axil_error **err)
{
    spike_list *list = context;
    if (!AX_RESERVE(list->items, list->capacity, list->count + 1))
        return ax_out_of_memory(err);
    list->items[list->count++] = (ax_site_spike){time_ms, cell, site};
    return AXIL_OK;
}

spike_list population_spikes(const axil_model *model, const char *name, double until_ms)
{
    spike_list list = {0};
    int32_t index = ax_names_find(AX_NAMES(model->populations, model->n_populations), name);
    ck_assert_int_eq(ax_visit_population_spikes(model, index, until_ms, keep_spike, &list, NULL),
                     AXIL_OK);
    return list;
}

spike_list drive_spikes(const axil_model *model, int32_t drive, double until_ms)
{
    spike_list list = {0};
    ck_assert_int_eq(ax_visit_drive_spikes(model, drive, until_ms, keep_spike, &list, NULL),
                     AXIL_OK);
    return list;
}

#define CELL(sites)                                                                                \
    "{" STICK ", 'paint': [{'on': 'all', 'insert': {'hh': {}}}], 'place': {"                       \
    " 'syn': {'at': " sites ", 'mechanism': 'ExpSyn', 'set': {'tau': 2}},"                         \
    " 'ring': {'at': 'soma(0.5)', 'mechanism': 'ExpSyn'},"                                         \
    " 'spike': {'at': 'soma(0.5)', 'threshold': -10}}}"
#define THREE_SITES CELL("['soma(0.5)', 'dend(0.9)', 'soma(0.5)']")
#define TWO_SITES CELL("['dend(0.1)', 'dend(0.6)']")
#define VOLTAGE(cell) "'v" cell "': {'population': 'net', 'cell': " cell ", 'at': 'soma(0.5)'}, "
#define VOLTAGES VOLTAGE("0") VOLTAGE("1") VOLTAGE("2") VOLTAGE("3") VOLTAGE("4")

static const char *or_else(const char *text, const char *fallback)
{
    return text ? text : fallback;
}

axil_model *load_network(network parts)
{
    return load_formatted(
        "{'format': 1, 'run': {'tstop': 20, 'seed': 3, 'timing': '%s'},"
        " 'cells': {'a': " THREE_SITES ", 'b': " TWO_SITES "},"
        " 'populations': {'net': {'cell': ['a', 'b'], 'count': 5}%s},"
        " 'projections': [{'from': 'net', 'to': 'net', 'target': 'ring', 'rule': {'shift': 1},"
        "  'weight': 0, 'delay': %g}%s], 'drives': [%s],"
        " 'record': {" VOLTAGES
        "  'g': {'population': 'net', 'cell': 4, 'of': 'syn', 'site': 1, 'variable': 'g'}}}",
        or_else(parts.timing, "steps"), or_else(parts.inputs, ""),
        parts.ring_delay_ms > 0 ? parts.ring_delay_ms : 2, or_else(parts.projections, ""),
        or_else(parts.drives, ""));
}

axil_sim *simulate(const axil_model *model, axil_sim_options options)
{
    options.size = sizeof options;
    options.backend = "multicore";
    options.threads = AX_MAX(options.threads, 1);
    axil_sim *sim = NULL;
    axil_error *err = NULL;
    axil_status status = axil_sim_create(model, &options, &sim, &err);
    ck_assert_msg(status == AXIL_OK, "%s", axil_error_message(err));
    return sim;
}

void run_until(axil_sim *sim, double until_ms)
{
    axil_error *err = NULL;
    axil_status status = axil_sim_run(sim, until_ms, &err);
    ck_assert_msg(status == AXIL_OK, "%s", axil_error_message(err));
}

void take_samples(axil_sim *sim, samples *out)
{
    out->count = axil_sim_take_traces(sim, N_STEPS + 1, NULL, &out->values[0][0]);
}

void assert_ends_like(axil_sim *sim, const samples *expected)
{
    samples got;
    run_until(sim, TSTOP_MS);
    take_samples(sim, &got);
    ck_assert_int_gt(got.count, 0);
    ck_assert_mem_eq(got.values, expected->values[expected->count - got.count],
                     (size_t)got.count * sizeof got.values[0]);
}

void run_plainly(axil_model *model, samples *out)
{
    axil_sim *sim = simulate(model, (axil_sim_options){0});
    axil_model_destroy(model);
    run_until(sim, TSTOP_MS);
    take_samples(sim, out);
    axil_sim_destroy(sim);
    ck_assert_int_eq(out->count, N_STEPS + 1);
    ck_assert_double_gt(out->values[N_STEPS][N_TRACES - 1], 0);
}
