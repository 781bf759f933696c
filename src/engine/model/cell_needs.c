#include "engine/model/cell_needs.h"

#include <math.h>

#include "mechanisms/mechanism.h"

/* In bytes. Alike cells share all that is constant, so a cell has little more than its state. */
enum {
    KEPT_PER_SEGMENT = 12,
    DRAFTED_PER_SEGMENT = 56,
    TILED_PER_SEGMENT = 100,
    KEPT_PER_SITE = 4,
    DRAFTED_PER_SITE = 64,
    PER_CELL = 40,
    PER_MAILBOX = 64,
    PER_SELF_EVENT = 24
};

/* Room for self-events that a small model gets for nothing: 25 MB a mechanism at most. */
enum { SPARE_SHARES = 1 << 18, SPARE_SHARES_PER_CELL = 256 };

int32_t ax_count_spare_shares(const axil_model *model)
{
    return AX_MIN(SPARE_SHARES_PER_CELL, SPARE_SHARES / AX_MAX(ax_count_serials(model), 1));
}

static double bytes_per_state(const axil_model *model)
{
    return model->run.single_precision ? sizeof(float) : sizeof(double);
}

static ax_need in_each(ax_holder holder, ax_factor factor, const char *things, double bytes)
{
    return (ax_need){holder, factor, factor.size, things, .bytes = bytes * factor.size};
}

static axil_status require_type(const ax_compiler *compiler, const ax_type_size *size)
{
    AX_TRY(ax_foresee_memory(compiler, in_each(AX_IN_MODEL, size->segments, "segments in a cell",
                                               KEPT_PER_SEGMENT + DRAFTED_PER_SEGMENT)));
    if (size->sites.size > 0)
        AX_TRY(ax_foresee_memory(
            compiler, in_each(AX_IN_MODEL, size->sites, "sites in a cell", DRAFTED_PER_SITE)));
    AX_TRY(ax_demand_memory(
        compiler, in_each(AX_IN_MODEL, size->segments, "segments in a cell", KEPT_PER_SEGMENT)));
    return ax_demand_memory(compiler,
                            in_each(AX_IN_MODEL, size->sites, "sites in a cell", KEPT_PER_SITE));
}

axil_status ax_require_cells(const ax_compiler *compiler, const ax_type_size *size)
{
    AX_TRY(require_type(compiler, size));
    if (size->n_cells == 0)
        return AXIL_OK;
    double n_cells = (double)size->n_cells, n_segments = n_cells * size->segments.size;
    bool is_cable = size->segments.size > 1;
    AX_TRY(ax_demand_memory(
        compiler, (ax_need){AX_IN_SIMULATION, ax_larger_factor(size->count, size->segments),
                            is_cable ? n_segments : n_cells, is_cable ? "compartments" : "cells",
                            PER_CELL * n_cells + bytes_per_state(compiler->model) * n_segments,
                            .is_for_each_copy = true}));
    return ax_demand_memory(
        compiler, in_each(AX_IN_SETUP, size->segments, "segments in a cell", TILED_PER_SEGMENT));
}

ax_need ax_self_event_need(const axil_model *model, ax_factor cause, double n_shares)
{
    ax_factor room = {model->run.self_event_room, "run", "self_event_room"};
    /* Whoever has raised the room should look there first. */
    bool is_raised = room.size > AX_USUAL_SELF_EVENT_ROOM;
    double n_events = room.size * n_shares;
    return (ax_need){AX_IN_RESERVE,
                     is_raised ? (ax_factor){INFINITY, room.where, room.key} : cause,
                     n_events,
                     "places for self-events",
                     PER_SELF_EVENT * n_events,
                     .is_for_each_copy = true};
}

axil_status ax_require_instances(const ax_compiler *compiler, const ax_type_size *size,
                                 const ax_lowered_cell *cell)
{
    const axil_model *model = compiler->model;
    const double n_cells = (double)size->n_cells;
    for (int32_t m = 0; size->n_cells > 0 && m < cell->n_mechanisms; m++) {
        const ax_mechanism *mechanism = cell->mechanisms[m].mechanism;
        const int32_t count = cell->mechanisms[m].count;
        ax_factor in_cell = mechanism->is_point ? size->sites : size->segments;
        in_cell.size = count;
        ax_factor cause = ax_larger_factor(size->count, in_cell);
        bool has_mailbox = mechanism->sends_to_itself || mechanism->n_connection_values > 0;
        double bytes = bytes_per_state(model) * mechanism->n_states + PER_MAILBOX * has_mailbox;
        AX_TRY(ax_demand_memory(compiler,
                                (ax_need){AX_IN_SIMULATION, cause, n_cells * count,
                                          mechanism->is_point ? "point processes" : "compartments",
                                          n_cells * count * bytes, .is_for_each_copy = true}));
        if (!mechanism->sends_to_itself)
            continue;
        /* Connections add theirs, but where there are few, spare shares take their place. */
        int32_t shares =
            AX_MAX(mechanism->is_artificial ? 2 : 1, ax_count_spare_shares(model) / count);
        AX_TRY(
            ax_demand_memory(compiler, ax_self_event_need(model, cause, n_cells * count * shares)));
    }
    return AXIL_OK;
}
