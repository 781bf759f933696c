/* A model's summary as JSON. */
#include "engine/generators/describe.h"
#include "engine/ensemble/ensemble.h"
#include "engine/instruments/monitors.h"
#include "engine/instruments/stimuli.h"
#include "engine/junctions/junctions.h"
#include "engine/model/naming.h"
#include "support/json_writer.h"

static void write_section(ax_writer *out, const ax_cell_naming *naming,
                          const ax_named_section *section)
{
    ax_open_bracket(out, NULL, '{');
    ax_write_formatted(out, "name", "%s[%d]", section->region, section->index);
    if (section->parent >= 0) {
        const ax_named_section *parent = &naming->sections[section->parent];
        ax_write_formatted(out, "parent", "%s[%d](%.15g)", parent->region, parent->index,
                           section->parent_x);
    } else {
        ax_write_text(out, "parent", NULL);
    }
    ax_write_number(out, "length_um", section->length_um);
    ax_write_number(out, "area_um2", section->area_um2);
    ax_write_count(out, "segments", section->n_segments);
    ax_close_bracket(out, '}');
}

static void write_label(ax_writer *out, const ax_label *label)
{
    ax_open_bracket(out, NULL, '{');
    ax_write_text(out, "name", label->name);
    if (label->mechanism)
        ax_write_text(out, "mechanism", label->mechanism->name);
    else
        ax_write_number(out, "threshold", label->threshold_mV);
    ax_write_count(out, "sites", label->sites.count);
    ax_close_bracket(out, '}');
}

/* Only random streams need an instance's number. */
static bool draws_random_numbers(const ax_mechanism *mechanism)
{
    for (int32_t p = 0; p < mechanism->n_parameters; p++)
        if (mechanism->parameters[p].role == AX_INSTANCE_NUMBER)
            return true;
    return false;
}

static void write_mechanisms(ax_writer *out, const axil_model *model, const ax_cell_naming *naming,
                             bool only_random)
{
    ax_open_bracket(out, only_random ? "random_mechanisms" : "mechanisms", '[');
    for (int32_t i = 0; i < naming->n_mechanisms; i++) {
        const ax_mechanism *mechanism = model->catalogue.mechanisms[naming->mechanisms[i]];
        if (!only_random || draws_random_numbers(mechanism))
            ax_write_text(out, NULL, mechanism->name);
    }
    ax_close_bracket(out, ']');
}

static void write_cell_type(ax_writer *out, const axil_model *model, const ax_cell_type *type)
{
    const ax_cell_naming *naming = type->naming;
    double length_um = 0, area_um2 = 0;
    for (int32_t i = 0; i < naming->n_sections; i++) {
        length_um += naming->sections[i].length_um;
        area_um2 += naming->sections[i].area_um2;
    }
    ax_open_bracket(out, NULL, '{');
    ax_write_text(out, "name", type->name);
    ax_write_text(out, "point", naming->point ? naming->point->mechanism->name : NULL);
    ax_write_count(out, "compartments", type->n_compartments);
    ax_write_number(out, "length_um", length_um);
    ax_write_number(out, "area_um2", area_um2);
    ax_open_bracket(out, "sections", '[');
    for (int32_t i = 0; i < naming->n_sections; i++)
        write_section(out, naming, &naming->sections[i]);
    ax_close_bracket(out, ']');
    write_mechanisms(out, model, naming, false);
    write_mechanisms(out, model, naming, true);
    ax_open_bracket(out, "labels", '[');
    for (int32_t i = 0; i < naming->n_labels; i++)
        write_label(out, &naming->labels[i]);
    ax_close_bracket(out, ']');
    ax_close_bracket(out, '}');
}

static void write_population(ax_writer *out, const axil_model *model,
                             const ax_population *population)
{
    ax_open_bracket(out, NULL, '{');
    ax_write_text(out, "name", population->name);
    ax_write_count(out, "count", population->count);
    ax_open_bracket(out, "cell_types", '[');
    for (int32_t i = 0; i < population->n_cell_types; i++)
        ax_write_text(out, NULL, ax_type_of(model, population, i)->name);
    ax_close_bracket(out, ']');
    ax_write_count(out, "spikes", population->n_given_spikes);
    if (population->generator)
        ax_describe_generator(out, population->generator);
    ax_write_flag(out, "positions", population->positions != NULL);
    ax_close_bracket(out, '}');
}

static void write_projection(ax_writer *out, const axil_model *model,
                             const ax_projection *projection)
{
    ax_open_bracket(out, NULL, '{');
    ax_write_text(out, "from", model->populations[projection->from].name);
    ax_write_text(out, "to", model->populations[projection->to].name);
    ax_write_text(out, "target", projection->target_label);
    ax_write_count(out, "connections", projection->n_connections);
    ax_write_flag(out, "estimated", ax_count_is_by_chance(projection));
    ax_write_number(out, "min_delay_ms", projection->min_delay_ms);
    ax_close_bracket(out, '}');
}

static void write_junction_set(ax_writer *out, const axil_model *model, const ax_junction_set *set)
{
    ax_open_bracket(out, NULL, '{');
    ax_write_text(out, "from", model->populations[set->from].name);
    ax_write_text(out, "to", model->populations[set->to].name);
    ax_write_count(out, "count", set->count);
    ax_close_bracket(out, '}');
}

static void write_run(ax_writer *out, const ax_run_settings *run)
{
    ax_open_bracket(out, "run", '{');
    ax_write_number(out, "tstop", run->tstop_ms);
    ax_write_number(out, "dt", run->dt_ms);
    ax_write_count(out, "subdivide", run->subdivide);
    ax_write_number(out, "celsius", run->celsius);
    ax_write_number(out, "v_init", run->v_init_mV);
    ax_write_text(out, "method", run->crank_nicolson ? "crank-nicolson" : "backward-euler");
    ax_write_text(out, "timing", run->exact_timing ? "exact" : "steps");
    ax_write_text(out, "precision", run->single_precision ? "single" : "double");
    ax_write_count(out, "seed", (int64_t)run->seed);
    ax_write_count(out, "trial", run->trial);
    ax_close_bracket(out, '}');
}

static void write_list(ax_writer *out, const char *key, const axil_model *model, axil_list list)
{
    ax_open_bracket(out, key, '[');
    for (int64_t i = 0; i < axil_model_count(model, list); i++)
        ax_write_text(out, NULL, axil_model_text(model, list, i));
    ax_close_bracket(out, ']');
}

static void write_ensemble(ax_writer *out, const ax_ensemble_spec *spec)
{
    ax_open_bracket(out, "ensemble", '{');
    ax_write_count(out, "copies", spec->n_copies);
    ax_open_bracket(out, "vary", '[');
    for (int32_t i = 0; i < spec->n_paths; i++)
        ax_write_text(out, NULL, spec->paths[i]);
    ax_close_bracket(out, ']');
    ax_open_bracket(out, "shared_projections", '[');
    for (int32_t i = 0; i < spec->n_rules; i++)
        ax_write_count(out, NULL, spec->rules[i].projection);
    ax_close_bracket(out, ']');
    ax_close_bracket(out, '}');
}

static void write_model(ax_writer *out, const void *subject)
{
    const axil_model *model = subject;
    ax_write_count(out, "cells", model->n_cells);
    ax_write_count(out, "compartments", model->n_compartments);
    ax_write_count(out, "connections", model->n_connections);
    write_run(out, &model->run);
    ax_open_bracket(out, "cell_types", '[');
    for (int32_t i = 0; i < model->n_cell_types; i++)
        write_cell_type(out, model, &model->cell_types[i]);
    ax_close_bracket(out, ']');
    ax_open_bracket(out, "populations", '[');
    for (int32_t i = 0; i < model->n_populations; i++)
        write_population(out, model, &model->populations[i]);
    ax_close_bracket(out, ']');
    ax_open_bracket(out, "projections", '[');
    for (int32_t i = 0; i < model->n_projections; i++)
        write_projection(out, model, &model->projections[i]);
    ax_close_bracket(out, ']');
    ax_describe_drives(out, model);
    ax_open_bracket(out, "junctions", '[');
    for (int32_t i = 0; i < model->n_junction_sets; i++)
        write_junction_set(out, model, &model->junction_sets[i]);
    ax_close_bracket(out, ']');
    ax_describe_stimuli(out, model);
    ax_describe_monitors(out, model);
    if (model->ensemble)
        write_ensemble(out, &model->ensemble->spec);
    ax_open_bracket(out, "traces", '[');
    for (int32_t i = 0; i < model->n_traces; i += model->n_copies)
        ax_write_text(out, NULL, model->traces[i].record);
    ax_close_bracket(out, ']');
    write_list(out, "warnings", model, AXIL_WARNINGS);
}

axil_status axil_model_inspect(const axil_model *model, char **json, axil_error **err)
{
    if (json)
        *json = NULL;
    if (!model || !json)
        return ax_fail(err, AXIL_E_INPUT, "%s: %s is NULL", __func__, json ? "model" : "json");
    return ax_write_json(write_model, model, json, err);
}
