#include "backend/common/state.h"

#include <string.h>

#include "backend/common/settings.h"

/* One cell on its way out of its tile, or back in. Calls are false for lack of memory. */
typedef struct passage {
    const ax_atlas *atlas;
    const ax_tile_access *access;
    int32_t tile, first_detector;
    const ax_lowered_cell *cell;
    ax_cell_state state;
} passage;

static double *stored_value(const passage *pass, ax_location location)
{
    return pass->access->find(pass->access->storage, pass->tile, location, false).present;
}

static void copy_column(const passage *pass, ax_whereabouts where, int32_t column, double *values,
                        bool stores)
{
    for (int32_t i = 0; i < where.count; i++) {
        double *stored =
            stored_value(pass, (ax_location){where.block, where.position[i], column, 0});
        if (stores)
            *stored = values[i];
        else
            values[i] = *stored;
    }
}

static ax_whereabouts find(const passage *pass, int32_t mechanism)
{
    return ax_find_in_tile(pass->atlas, pass->tile, pass->state.cell, mechanism);
}

static bool read_mailbox(passage *pass, ax_mailboxes *mail, int32_t position, ax_mailbox_state *out)
{
    const ax_mailbox *box = ax_mailbox_at(mail, position);
    ax_arena *arena = &pass->state.arena;
    int64_t n_values = ((int64_t)box->n_connections + 1) * mail->n_values;
    *out = (ax_mailbox_state){.n_connections = box->n_connections,
                              .capacity = box->capacity,
                              .weights = AX_NEW(arena, double, box->n_connections),
                              .values = AX_NEW(arena, double, n_values),
                              .n_waiting = box->n_pending,
                              .waiting = AX_NEW(arena, ax_waiting_event, box->n_pending),
                              .movable = -1};
    if (!out->weights || !out->values || !out->waiting)
        return false;
    memcpy(out->weights, AX_MAIL(double, mail, weights) + box->first_row,
           (size_t)box->n_connections * sizeof(double));
    memcpy(out->values, ax_connection_row(mail, position, 0), (size_t)n_values * sizeof(double));
    for (int32_t i = 0; i < box->n_pending; i++) {
        const ax_self_event *event = ax_pending_event(mail, box, i);
        out->waiting[i] = (ax_waiting_event){event->time_ms, event->flag, event->connection};
        if (box->movable != 0 && event->serial == box->movable)
            out->movable = i;
    }
    return true;
}

/* Serials need only differ, so they begin anew. */
static void write_mailbox(ax_mailboxes *mail, int32_t position, const ax_mailbox_state *state)
{
    ax_mailbox *box = ax_mailbox_at(mail, position);
    memcpy(AX_MAIL(double, mail, weights) + box->first_row, state->weights,
           (size_t)box->n_connections * sizeof(double));
    ax_mailbox_clear(mail, position);
    memcpy(ax_connection_row(mail, position, 0), state->values,
           ((size_t)box->n_connections + 1) * (size_t)mail->n_values * sizeof(double));
    for (int32_t i = 0; i < state->n_waiting; i++) {
        ax_waiting_event event = state->waiting[i];
        unsigned serial = event.flag == 1 ? ++box->last_serial : 0;
        if (i == state->movable)
            box->movable = serial;
        ax_insert_pending(mail, position,
                          (ax_self_event){event.time_ms, event.flag, event.connection, serial});
    }
}

static bool read_instances(passage *pass, int32_t index)
{
    const ax_mechanism *mechanism = pass->cell->mechanisms[index].mechanism;
    ax_instances_state *out = &pass->state.mechanisms[index];
    ax_whereabouts where = find(pass, index);
    ax_location first_output = {where.block, where.position[0], mechanism->n_states, 0};
    bool has_outputs = mechanism->n_outputs > 0 && stored_value(pass, first_output);
    out->n_columns = mechanism->n_states + (has_outputs ? mechanism->n_outputs : 0);
    out->columns = AX_NEW(&pass->state.arena, double, (int64_t)out->n_columns *where.count);
    if (!out->columns)
        return false;
    for (int32_t k = 0; k < out->n_columns; k++)
        copy_column(pass, where, k, out->columns + (int64_t)k * where.count, false);

    ax_mailboxes *mail = pass->access->mail(pass->access->storage, pass->tile, where.block);
    if (!mail)
        return true;
    out->mailboxes = AX_NEW(&pass->state.arena, ax_mailbox_state, where.count);
    for (int32_t i = 0; out->mailboxes && i < where.count; i++)
        if (!read_mailbox(pass, mail, where.position[i], &out->mailboxes[i]))
            return false;
    return out->mailboxes != NULL;
}

static void write_instances(const passage *pass, int32_t index)
{
    const ax_instances_state *state = &pass->state.mechanisms[index];
    ax_whereabouts where = find(pass, index);
    for (int32_t k = 0; k < state->n_columns; k++)
        copy_column(pass, where, k, state->columns + (int64_t)k * where.count, true);
    ax_mailboxes *mail = pass->access->mail(pass->access->storage, pass->tile, where.block);
    for (int32_t i = 0; mail && i < where.count; i++)
        write_mailbox(mail, where.position[i], &state->mailboxes[i]);
}

static bool read_cell(passage *pass)
{
    const ax_lowered_cell *cell = pass->cell;
    ax_cell_state *state = &pass->state;
    int32_t n_fields = pass->atlas->settings->n_fields;
    state->v_mV = AX_NEW(&state->arena, double, cell->n_nodes);
    state->fields = AX_NEW(&state->arena, double *, n_fields);
    state->is_above = AX_NEW(&state->arena, bool, cell->n_detectors);
    state->mechanisms = AX_NEW(&state->arena, ax_instances_state, cell->n_mechanisms);
    if (!state->v_mV || !state->fields || !state->is_above || !state->mechanisms)
        return false;
    copy_column(pass, find(pass, AX_VOLTAGE), 0, state->v_mV, false);
    for (int32_t f = 0; f < n_fields; f++) {
        if (!cell->fields[f].is_live)
            continue;
        state->fields[f] = AX_NEW(&state->arena, double, cell->n_nodes);
        if (!state->fields[f])
            return false;
        copy_column(pass, find(pass, AX_FIELD), f, state->fields[f], false);
    }
    for (int32_t i = 0; i < cell->n_detectors; i++)
        state->is_above[i] =
            pass->access->is_above(pass->access->storage, pass->tile, pass->first_detector + i);
    for (int32_t m = 0; m < cell->n_mechanisms; m++)
        if (!read_instances(pass, m))
            return false;
    return true;
}

static void write_cell(const passage *pass)
{
    const ax_cell_state *state = &pass->state;
    copy_column(pass, find(pass, AX_VOLTAGE), 0, state->v_mV, true);
    for (int32_t f = 0; f < pass->atlas->settings->n_fields; f++)
        if (state->fields[f])
            copy_column(pass, find(pass, AX_FIELD), f, state->fields[f], true);
    for (int32_t i = 0; i < pass->cell->n_detectors; i++)
        pass->access->set_above(pass->access->storage, pass->tile, pass->first_detector + i,
                                state->is_above[i]);
    for (int32_t m = 0; m < pass->cell->n_mechanisms; m++)
        write_instances(pass, m);
}

static bool visit_cells(passage *pass, const ax_group_state *visitor, bool writes,
                        ax_backend_failure *failure)
{
    const ax_tiling *tiling = pass->atlas->tiling;
    for (int32_t c = tiling->first_cell[pass->tile]; c < tiling->first_cell[pass->tile + 1]; c++) {
        pass->cell = tiling->cells[c];
        pass->state = (ax_cell_state){.cell = c};
        bool is_visited = (read_cell(pass) || ax_backend_out_of_memory(failure)) &&
                          visitor->visit(visitor->context, &pass->state);
        if (is_visited && writes)
            write_cell(pass);
        ax_arena_release(&pass->state.arena);
        if (!is_visited)
            return false;
        pass->first_detector += pass->cell->n_detectors;
    }
    return true;
}

bool ax_visit_tile_state(ax_atlas *atlas, int32_t tile, const ax_tile_access *access,
                         const ax_group_state *visitor, bool writes, ax_backend_failure *failure)
{
    passage pass = {.atlas = atlas, .access = access, .tile = tile};
    return (ax_map_tile(atlas, tile) || ax_backend_out_of_memory(failure)) &&
           visit_cells(&pass, visitor, writes, failure);
}
