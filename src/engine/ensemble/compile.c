/* Compiles what an ensemble adds to a model: its variants, its traces and its shared weights. */
#include <stdio.h>
#include <string.h>

#include "engine/ensemble/ensemble.h"
#include "engine/model/editor.h"
#include "engine/model/targets.h"

axil_status ax_begin_ensemble(ax_compiler *compiler, bool is_unvaried)
{
    axil_model *model = compiler->model;
    const ax_ensemble_spec *given = compiler->description->ensemble;
    model->n_copies = 1;
    if (!given || is_unvaried)
        return AXIL_OK;
    ax_ensemble *ensemble = AX_NEW(&model->arena, ax_ensemble, 1);
    if (!ensemble)
        return ax_out_of_memory(compiler->err);
    ax_ensemble_spec *spec = &ensemble->spec;
    *spec = *given;
    spec->trials = AX_DUPLICATE(&model->arena, given->trials, given->n_copies);
    spec->rules = AX_DUPLICATE(&model->arena, given->rules, given->n_rules);
    spec->paths = ax_copy_names(given->paths, given->n_paths, &model->arena);
    if (!spec->trials || !spec->rules || !spec->paths)
        return ax_out_of_memory(compiler->err);
    for (int32_t i = 0; i < compiler->description->n_populations; i++) {
        const ax_population_spec *population = &compiler->description->populations[i];
        ensemble->varies_given_spikes |= population->of_copy && !population->generator;
    }
    model->ensemble = ensemble;
    model->n_copies = spec->n_copies;
    return AXIL_OK;
}

static axil_status check_count(const ax_compiler *compiler, int32_t count, const char *what)
{
    int32_t n_copies = compiler->model->n_copies;
    if ((int64_t)count * n_copies <= INT32_MAX)
        return AXIL_OK;
    return ax_fail(compiler->err, AXIL_E_INPUT,
                   "ensemble.copies: %d copies of %d %s pass the limit of %d in all", n_copies,
                   count, what, INT32_MAX);
}

axil_status ax_check_copies(const ax_compiler *compiler)
{
    const axil_model *model = compiler->model;
    const int32_t n_records = compiler->description->n_records;
    AX_TRY(check_count(compiler, model->n_cells, "cells"));
    AX_TRY(check_count(compiler, model->n_sources, "detectors and spike trains"));
    AX_TRY(check_count(compiler, n_records, "recordings"));
    return ax_demand_memory(compiler,
                            (ax_need){AX_IN_MODEL,
                                      {0},
                                      n_records,
                                      "recordings",
                                      model->ensemble ? (double)n_records * sizeof(ax_trace) : 0,
                                      .is_for_each_copy = true});
}

static const ax_cell_type *type_of_number(const axil_model *model, int32_t number)
{
    ax_cell_ref cell = ax_cell_of_number(model, number);
    return ax_type_of_cell(model, cell);
}

static bool name_trace(axil_model *model, ax_trace *trace)
{
    size_t capacity = strlen(trace->name) + sizeof "[1000000]";
    char *name = AX_NEW(&model->arena, char, (int64_t)capacity);
    if (name)
        (void)snprintf(name, capacity, "%s[%d]", trace->name, trace->copy);
    trace->name = name;
    return name != NULL;
}

static axil_status repeat_traces(const ax_compiler *compiler)
{
    axil_model *model = compiler->model;
    ax_trace *all = AX_NEW(&model->arena, ax_trace, (int64_t)model->n_traces * model->n_copies);
    if (!all)
        return ax_out_of_memory(compiler->err);
    ax_trace *next = all;
    for (const ax_trace *trace = model->traces; trace < model->traces + model->n_traces; trace++) {
        const ax_cell_type *type = type_of_number(model, trace->cell);
        for (int32_t copy = 0; copy < model->n_copies; copy++, next++) {
            *next = *trace;
            next->copy = copy;
            ax_editor reader = {.mechanisms = ax_models_mechanisms(model),
                                .type = ax_type_in_copy(model, type, copy)};
            if (trace->is_constant && trace->source.kind != AX_UNCHANGING)
                next->constant = ax_read_constant(&reader, trace->source);
            if (!name_trace(model, next))
                return ax_out_of_memory(compiler->err);
        }
    }
    model->traces = all;
    model->n_traces *= model->n_copies;
    return AXIL_OK;
}

static axil_status check_learner(const ax_compiler *compiler, const ax_sharing_rule *rule,
                                 const ax_cell_type *type)
{
    const char *target = compiler->model->projections[rule->projection].target_label;
    const ax_label *label = NULL;
    AX_TRY(ax_find_target(type, "projection", target, &label, compiler->err));
    int32_t n_values = label->mechanism->n_connection_values;
    if (n_values == 0)
        return ax_fail(compiler->err, AXIL_E_INPUT,
                       "projection: it ends in %s, whose connections never change; expected a "
                       "plastic synapse, such as ExpSynSTDP",
                       label->mechanism->name);
    if (rule->argument >= n_values)
        return ax_fail(compiler->err, AXIL_E_INPUT,
                       "argument: is %d, but NET_RECEIVE of %s has %d, counted from 0",
                       rule->argument, label->mechanism->name, n_values);
    return AXIL_OK;
}

static axil_status check_rule(const ax_compiler *compiler, const ax_sharing_rule *rule)
{
    const axil_model *model = compiler->model;
    if (rule->projection >= model->n_projections)
        return ax_fail(compiler->err, AXIL_E_INPUT,
                       "projection: there is no projection %d; the model has %d, counted from 0",
                       rule->projection, model->n_projections);
    for (const ax_sharing_rule *other = model->ensemble->spec.rules; other < rule; other++)
        if (other->projection == rule->projection)
            return ax_fail(compiler->err, AXIL_E_INPUT, "projection: %d is listed twice",
                           rule->projection);
    const ax_projection *projection = &model->projections[rule->projection];
    if (projection->weight_of_copy && rule->argument == 0)
        return ax_fail(compiler->err, AXIL_E_INPUT,
                       "projection: the weights of %d cannot both vary and be shared",
                       rule->projection);
    const ax_population *to = &model->populations[projection->to];
    for (int32_t i = 0; projection->n_connections > 0 && i < to->n_cell_types; i++)
        if (projection->sites[i].count > 0)
            AX_TRY(check_learner(compiler, rule, ax_type_of(model, to, i)));
    return AXIL_OK;
}

axil_status ax_finish_ensemble(ax_compiler *compiler)
{
    axil_model *model = compiler->model;
    ax_ensemble *ensemble = (ax_ensemble *)model->ensemble;
    if (!ensemble)
        return AXIL_OK;
    const ax_variant **variants = AX_NEW(&model->arena, const ax_variant *, model->n_cell_types);
    if (!variants)
        return ax_out_of_memory(compiler->err);
    ensemble->variants = variants;
    for (int32_t type = 0; type < model->n_cell_types; type++)
        if (compiler->description->cells[type].variations)
            AX_TRY(ax_make_variants(compiler, type, &variants[type]));
    for (int32_t i = 0; i < ensemble->spec.n_rules; i++) {
        axil_status status = check_rule(compiler, &ensemble->spec.rules[i]);
        if (status != AXIL_OK) {
            ax_prefix_error(compiler->err, "ensemble.share[%d].", i);
            return status;
        }
    }
    return repeat_traces(compiler);
}
