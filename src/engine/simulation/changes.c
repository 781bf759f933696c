/* Reads and sets a simulation's constants, copying what it shares with the model as it goes. */
#include <string.h>

#include "engine/simulation/simulation.h"

static const ax_mechanism *with_own_globals(ax_changes *changes, const ax_mechanism *mechanism)
{
    if (mechanism->n_globals == 0)
        return mechanism;
    ax_mechanism *copy = AX_DUPLICATE(&changes->arena, mechanism, 1);
    if (!copy)
        return NULL;
    copy->global_values =
        AX_DUPLICATE(&changes->arena, mechanism->global_values, mechanism->n_globals);
    return copy->global_values ? copy : NULL;
}

axil_status ax_changes_init(ax_changes *changes, const axil_model *model, axil_error **err)
{
    int32_t count = model->catalogue.n_mechanisms;
    changes->mechanisms = AX_NEW(&changes->arena, const ax_mechanism *, count);
    changes->used = AX_NEW(&changes->arena, const ax_mechanism *, count);
    changes->has_new_globals = AX_NEW(&changes->arena, bool, count);
    if (!changes->mechanisms || !changes->used || !changes->has_new_globals)
        return ax_out_of_memory(err);
    for (int32_t id = 0; id < count; id++) {
        changes->mechanisms[id] = with_own_globals(changes, model->catalogue.mechanisms[id]);
        if (!changes->mechanisms[id])
            return ax_out_of_memory(err);
        changes->used[id] = model->used_mechanisms[id] ? changes->mechanisms[id] : NULL;
    }
    return AXIL_OK;
}

ax_own_cell *ax_own_cell_of(const axil_sim *sim, ax_cell_ref cell)
{
    return sim->changes.cells ? sim->changes.cells[ax_serial_of_cell(sim->model, cell)] : NULL;
}

const ax_cell_type *ax_variant_of_cell(const axil_model *model, ax_cell_ref cell)
{
    return ax_type_in_copy(model, ax_type_of_cell(model, cell), cell.copy);
}

const ax_lowered_cell *ax_present_cell(const axil_sim *sim, ax_cell_ref cell)
{
    const ax_own_cell *own = ax_own_cell_of(sim, cell);
    return own ? own->lowered : &ax_variant_of_cell(sim->model, cell)->lowered;
}

double ax_get_constant(const axil_sim *sim, ax_cell_ref cell, ax_constant constant)
{
    ax_editor reader = {.mechanisms = sim->changes.mechanisms};
    if (constant.kind != AX_GLOBAL) {
        reader.type = ax_variant_of_cell(sim->model, cell);
        reader.own = ax_own_cell_of(sim, cell);
    }
    return ax_read_constant(&reader, constant);
}

double ax_model_constant(const axil_model *model, ax_cell_ref cell, ax_constant constant)
{
    ax_editor reader = {.mechanisms = ax_models_mechanisms(model)};
    if (constant.kind != AX_GLOBAL)
        reader.type = ax_variant_of_cell(model, cell);
    return ax_read_constant(&reader, constant);
}

ax_editor ax_edit_cell(axil_sim *sim, ax_cell_ref cell)
{
    ax_changes *changes = &sim->changes;
    ax_editor edit = {sim->model, changes->mechanisms, &changes->arena,
                      ax_variant_of_cell(sim->model, cell), NULL};
    if (!changes->cells)
        changes->cells = AX_NEW(&changes->arena, ax_own_cell *, ax_count_serials(sim->model));
    if (!changes->cells)
        return edit;
    const ax_lowered_cell *before = ax_present_cell(sim, cell);
    ax_own_cell **kept = &changes->cells[ax_serial_of_cell(sim->model, cell)];
    if (!*kept)
        *kept = AX_NEW(&changes->arena, ax_own_cell, 1);
    ax_own_cell *own = edit.own = *kept;
    if (own && !own->is_pending) {
        own->lowered = &own->versions[before == &own->versions[0]];
        *own->lowered = *before;
        own->is_pending = changes->is_pending = true;
    }
    return edit;
}

axil_status ax_set_constant(axil_sim *sim, ax_cell_ref cell, ax_constant constant, double value,
                            axil_error **err)
{
    ax_changes *changes = &sim->changes;
    changes->has_set_constants = true;
    if (constant.kind != AX_GLOBAL) {
        ax_editor edit = ax_edit_cell(sim, cell);
        return edit.own && ax_change_constant(&edit, constant, value) ? AXIL_OK
                                                                      : ax_out_of_memory(err);
    }
    const char *name = changes->mechanisms[constant.mechanism_id]->name;
    for (int32_t id = 0; id < sim->model->catalogue.n_mechanisms; id++) {
        if (strcmp(changes->mechanisms[id]->name, name) != 0)
            continue;
        changes->mechanisms[id]->global_values[constant.column] = value;
        changes->has_new_globals[id] = changes->is_pending = true;
    }
    return AXIL_OK;
}
