/* Takes a simulation's changed constants to the back end, with all that follows from them. */
#include "engine/simulation/simulation.h"

/* What one round of updates shares. */
typedef struct update {
    axil_sim *sim;
    bool has_new_globals;
    bool keeps_state; /* Or else it is about to be initialised. */
} update;

static bool has_leak_with_new_globals(const ax_changes *changes, const ax_membrane *membrane)
{
    for (int32_t i = 0; i < membrane->n_leaks; i++)
        if (changes->has_new_globals[membrane->leaks[i].mechanism->id])
            return true;
    return false;
}

static bool points_to_new_globals(const ax_changes *changes, const ax_membrane *membrane)
{
    for (int64_t i = 0; i < membrane->n_constant_pointers; i++) {
        ax_constant constant = membrane->constant_pointers[i].constant;
        if (constant.kind == AX_GLOBAL && changes->has_new_globals[constant.mechanism_id])
            return true;
    }
    return false;
}

/* A lowered cell holds globals in its leaks and its pointees. */
static axil_status mark_holder_of_globals(axil_sim *sim, ax_cell_ref cell, axil_error **err)
{
    const ax_membrane *membrane = ax_type_of_cell(sim->model, cell)->membrane;
    bool has_new_leak = has_leak_with_new_globals(&sim->changes, membrane);
    if (!has_new_leak && !points_to_new_globals(&sim->changes, membrane))
        return AXIL_OK;
    ax_own_cell *own = ax_edit_cell(sim, cell).own;
    if (!own)
        return ax_out_of_memory(err);
    own->has_new_cable |= has_new_leak;
    return AXIL_OK;
}

static ax_own_cell *pending_cell(const axil_sim *sim, ax_cell_ref cell)
{
    ax_own_cell *own = ax_own_cell_of(sim, cell);
    return own && own->is_pending ? own : NULL;
}

static axil_status finish_cell(const update *round, ax_cell_ref cell, axil_error **err)
{
    if (round->has_new_globals)
        AX_TRY(mark_holder_of_globals(round->sim, cell, err));
    if (!pending_cell(round->sim, cell))
        return AXIL_OK;
    ax_editor edit = ax_edit_cell(round->sim, cell);
    return ax_finish_editing(&edit) ? AXIL_OK : ax_out_of_memory(err);
}

/* A field that changes anywhere in a cell is an array over all of it, and so holds the constant
 * values of the other nodes too. Returns how many those are, and lists them if there is room. */
static int64_t list_live_constants(const axil_sim *sim, const ax_group *group, int32_t index,
                                   ax_probe *places, double *values)
{
    const ax_own_cell *own = pending_cell(sim, group->cells[index]);
    const ax_membrane *membrane = ax_type_of_cell(sim->model, group->cells[index])->membrane;
    int64_t count = 0;
    for (int32_t field = 0; own && own->has_new_ions && field < sim->settings.n_fields; field++) {
        const ax_node_field *source = &own->lowered->fields[field];
        if (!source->is_live || ax_field_is_sum(field))
            continue;
        for (int32_t node = 0; node < own->lowered->n_nodes; node++) {
            uint32_t flags = ax_stretch_at(membrane->ions[field / AX_FIELDS_PER_ION], node).flags;
            if (!(flags & AX_IS_PRESENT) || ax_ion_value_changes(flags, field % AX_FIELDS_PER_ION))
                continue;
            if (places) {
                places[count] = (ax_probe){index, {AX_FIELD, node, field, 0}};
                values[count] = ax_value_at(source->initial, node);
            }
            count++;
        }
    }
    return count;
}

static axil_status write_live_constants(const axil_sim *sim, const ax_group *group,
                                        ax_arena *scratch, axil_error **err)
{
    int64_t count = 0;
    for (int32_t i = 0; i < group->n_cells; i++)
        count += list_live_constants(sim, group, i, NULL, NULL);
    if (count == 0)
        return AXIL_OK;
    ax_probe *places = AX_NEW(scratch, ax_probe, count);
    double *values = AX_NEW(scratch, double, count);
    if (!places || !values)
        return ax_out_of_memory(err);
    count = 0;
    for (int32_t i = 0; i < group->n_cells; i++)
        count += list_live_constants(sim, group, i, places + count, values + count);
    ax_backend_failure failure = {0};
    if (!sim->backend->write_values(group->lowered, places, count, values, &failure))
        return ax_backend_error(sim, &failure, err);
    return AXIL_OK;
}

static axil_status send_cells(const update *round, const ax_group *group, ax_arena *scratch,
                              axil_error **err)
{
    const axil_sim *sim = round->sim;
    ax_group_spec spec;
    AX_TRY(ax_make_group_spec(sim, group, scratch, &spec, err));
    ax_backend_failure failure = {0};
    if (!sim->backend->update_cells(group->lowered, &spec, &failure))
        return ax_backend_error(sim, &failure, err);
    if (round->keeps_state)
        AX_TRY(write_live_constants(sim, group, scratch, err));
    for (int32_t i = 0; i < group->n_cells; i++) {
        ax_own_cell *own = pending_cell(sim, group->cells[i]);
        if (own)
            own->is_pending = own->has_new_cable = own->has_new_ions = false;
    }
    return AXIL_OK;
}

static axil_status update_group(void *context, int64_t index, int worker, axil_error **err)
{
    (void)worker;
    const update *round = context;
    const ax_group *group = &round->sim->groups[index];
    bool is_changed = round->has_new_globals;
    for (int32_t i = 0; !is_changed && i < group->n_cells; i++)
        is_changed = pending_cell(round->sim, group->cells[i]) != NULL;
    if (!is_changed)
        return AXIL_OK;
    ax_arena scratch = {0};
    axil_status status = send_cells(round, group, &scratch, err);
    ax_arena_release(&scratch);
    return status;
}

static axil_status refresh_trace_constants(axil_sim *sim, axil_error **err)
{
    const axil_model *model = sim->model;
    ax_changes *changes = &sim->changes;
    if (!changes->trace_constants)
        changes->trace_constants = AX_NEW(&changes->arena, double, model->n_traces);
    if (!changes->trace_constants)
        return ax_out_of_memory(err);
    for (int32_t i = 0; i < model->n_traces; i++) {
        const ax_trace *trace = &model->traces[i];
        ax_cell_place place = ax_place_of_trace(sim, trace);
        changes->trace_constants[i] =
            trace->is_constant && trace->source.kind != AX_UNCHANGING && place.group != AX_ELSEWHERE
                ? ax_get_constant(sim, sim->groups[place.group].cells[place.index], trace->source)
                : trace->constant;
    }
    return AXIL_OK;
}

static axil_status send_own_constants(axil_sim *sim, bool keeps_state, axil_error **err)
{
    update round = {.sim = sim, .keeps_state = keeps_state};
    for (int32_t id = 0; id < sim->settings.n_mechanisms; id++)
        round.has_new_globals |= sim->changes.has_new_globals[id];
    for (const ax_group *group = sim->groups; group < sim->groups + sim->n_groups; group++)
        for (int32_t i = 0; i < group->n_cells; i++)
            AX_TRY(finish_cell(&round, group->cells[i], err));
    AX_TRY(refresh_trace_constants(sim, err));
    ax_backend_failure failure = {0};
    if (round.has_new_globals && !sim->backend->update_globals(sim->context, &failure))
        return ax_backend_error(sim, &failure, err);
    return ax_pool_run(sim->pool, sim->n_groups, update_group, &round, err);
}

static axil_status send_constants(axil_sim *sim, bool keeps_state, axil_error **err)
{
    ax_changes *changes = &sim->changes;
    if (!changes->is_pending)
        return AXIL_OK;
    AX_TRY(ax_ranks_agree(sim->ranks, send_own_constants(sim, keeps_state, err), err));
    for (int32_t id = 0; id < sim->settings.n_mechanisms; id++)
        changes->has_new_globals[id] = false;
    changes->is_pending = false;
    return AXIL_OK;
}

axil_status ax_agree_on_changes(axil_sim *sim, axil_status status, axil_error **err)
{
    int64_t is_pending = sim->changes.is_pending;
    ax_ranks_combine(sim->ranks, AX_MOST, &is_pending, 1);
    sim->changes.is_pending = is_pending;
    return ax_ranks_agree(sim->ranks, status, err);
}

axil_status ax_update_backend(axil_sim *sim, axil_error **err)
{
    axil_status status = send_constants(sim, false, err);
    sim->needs_reset |= status != AXIL_OK;
    return status;
}

static axil_status apply(axil_sim *sim, axil_error **err)
{
    ax_changes *changes = &sim->changes;
    if (changes->is_pending && ax_would_initialise(sim)) {
        AX_TRY(send_constants(sim, false, err));
        return ax_initialise_again(sim, err);
    }
    bool has_stale_sample = sim->step == 0 && (changes->is_pending || changes->has_stale_sample);
    AX_TRY(send_constants(sim, true, err));
    changes->has_stale_sample = false;
    return has_stale_sample ? ax_retake_first_sample(sim, err) : AXIL_OK;
}

axil_status ax_apply_changes(axil_sim *sim, axil_error **err)
{
    axil_status status = apply(sim, err);
    sim->needs_reset |= status != AXIL_OK;
    return status;
}
