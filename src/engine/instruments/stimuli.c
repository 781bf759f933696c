#include "engine/instruments/stimuli.h"

#include <string.h>

#include "engine/ensemble/ensemble.h"
#include "engine/instruments/segments.h"

static axil_status compile_stimulus(const ax_compiler *compiler, const ax_stimulus_entry *entry,
                                    ax_stimulus *out)
{
    axil_model *model = compiler->model;
    const char *where = entry->cells.where;
    out->source = entry->source;
    if (model->ensemble && entry->scale_of_copy) {
        out->scale_of_copy = AX_DUPLICATE(&model->arena, entry->scale_of_copy, model->n_copies);
        if (!out->scale_of_copy)
            return ax_out_of_memory(compiler->err);
    }
    if (out->source.kind == AX_FROM_TRANSFER)
        return ax_compile_matrix(compiler, &out->cells, &entry->transfer_mV, where, "transfer",
                                 &out->transfer_mV);
    const bool is_field = out->source.kind == AX_FROM_FIELD;
    return ax_check_places(compiler, &out->cells, where, is_field ? "field" : "electrode",
                           !is_field);
}

/* A potential acts only through its differences along a cell. */
static axil_status warn_if_idle(const ax_compiler *compiler, const ax_stimulus_entry *entry,
                                const ax_cell_list *cells)
{
    axil_model *model = compiler->model;
    for (int32_t place = 0; place < cells->count; place++)
        if (ax_count_segments_of(ax_type_of_cell(model, ax_listed_cell(model, cells, place))) > 1)
            return AXIL_OK;
    return ax_warn(&model->warnings, compiler->err,
                   "%s: %s: has no effect, as none of its cells has more than one segment",
                   compiler->description->origin, entry->cells.where);
}

/* Each has a current for every node. They are one need, since none alone outweighs its cells. */
static axil_status list_cells(const ax_compiler *compiler, ax_stimulus *stimuli)
{
    ax_need need = {AX_IN_SIMULATION, .things = "stimulated compartments",
                    .is_for_each_copy = true};
    for (int32_t s = 0; s < compiler->description->n_stimuli; s++) {
        const ax_cell_list_entry *entry = &compiler->description->stimuli[s].cells;
        AX_TRY(ax_compile_cell_list(compiler, entry, &stimuli[s].cells));
        double n_nodes = ax_count_listed_nodes(compiler->model, &stimuli[s].cells);
        need.cause = ax_larger_factor(need.cause, (ax_factor){n_nodes, entry->where, "to"});
        need.count += n_nodes;
    }
    need.bytes = need.count * sizeof(double);
    return ax_demand_memory(compiler, need);
}

axil_status ax_compile_stimuli(ax_compiler *compiler)
{
    const ax_description *description = compiler->description;
    axil_model *model = compiler->model;
    for (int32_t s = 0; s < description->n_stimuli; s++)
        model->n_wave_values += description->stimuli[s].waveform.n_parts_values;
    ax_stimulus *stimuli = AX_NEW(&model->arena, ax_stimulus, description->n_stimuli);
    double *waves = AX_NEW(&model->arena, double, model->n_wave_values);
    if (!stimuli || !waves)
        return ax_out_of_memory(compiler->err);
    model->n_stimuli = description->n_stimuli;
    model->stimuli = stimuli;
    model->waves = waves;
    AX_TRY(list_cells(compiler, stimuli));
    for (int32_t s = 0; s < model->n_stimuli; s++) {
        const ax_stimulus_entry *entry = &description->stimuli[s];
        stimuli[s].wave = waves - model->waves;
        stimuli[s].n_wave_values = entry->waveform.n_parts_values;
        memcpy(waves, entry->waveform.parts, (size_t)stimuli[s].n_wave_values * sizeof *waves);
        waves += stimuli[s].n_wave_values;
        AX_TRY(compile_stimulus(compiler, entry, &stimuli[s]));
        AX_TRY(warn_if_idle(compiler, entry, &stimuli[s].cells));
    }
    return AXIL_OK;
}

static double outside_mV(const ax_stimulus *stimulus, int32_t place, const ax_sited_node *at)
{
    const double nA_per_uA = 1e3, mV_per_uV = 1e-3, *vector = stimulus->source.vector.um;
    if (stimulus->source.kind == AX_FROM_TRANSFER)
        return ax_row_for_cell(&stimulus->transfer_mV, 0, place)[at->segment];
    if (stimulus->source.kind == AX_FROM_ELECTRODE)
        return nA_per_uA * ax_point_source_mV(at, vector) / stimulus->source.conductivity_S_per_m;
    return -mV_per_uV * (vector[0] * at->middle_um[0] + vector[1] * at->middle_um[1] +
                         vector[2] * at->middle_um[2]);
}

/* The inside is at the membrane's voltage plus the outside's, so each axial conductance also
 * carries the current that the outside's difference drives. Going from the tips, a node first
 * turns its potential into what flows in from its parent; going back, the parent loses that. */
void ax_fill_stimulus_currents(const axil_model *model, const ax_stimulus *stimulus,
                               ax_cell_ref cell, double *currents_nA)
{
    const ax_lowered_cell *tree =
        &ax_type_in_copy(model, ax_type_of_cell(model, cell), cell.copy)->lowered;
    const int32_t place = ax_find_in_list(model, &stimulus->cells, cell);
    const double scale = stimulus->scale_of_copy ? stimulus->scale_of_copy[cell.copy] : 1;
    double *potentials_mV = currents_nA;
    for (ax_node_walk walk = {.model = model, .cell = cell}; ax_walk_on(&walk);)
        potentials_mV[walk.at.node] = scale * outside_mV(stimulus, place, &walk.at);
    for (int32_t node = tree->n_nodes - 1; node > 0; node--)
        currents_nA[node] =
            tree->axial_uS[node] * (potentials_mV[tree->parent[node]] - potentials_mV[node]);
    currents_nA[0] = 0;
    for (int32_t node = 1; node < tree->n_nodes; node++)
        currents_nA[tree->parent[node]] -= currents_nA[node];
}
