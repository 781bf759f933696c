#include "engine/model/cell_needs.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "engine/model/membrane.h"
#include "engine/model/naming.h"

/* In bytes. Alike cells share all that is constant, so a cell has little more than its state. */
enum {
    KEPT_PER_SEGMENT = 12,
    DRAFTED_PER_SEGMENT = 56,
    /* A node is placed, and its cable is worked out, shelved and kept. */
    TILED_PER_SEGMENT = 128,
    TILED_PER_INSTANCE = 8,
    KEPT_PER_SITE = 4,
    DRAFTED_PER_SITE = 64,
    PER_DETECTOR = 24,
    PER_MAILBOX = 64,
    PER_SELF_EVENT = 24,
    PAGE_BYTES = 4096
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
        compiler,
        (ax_need){AX_IN_SIMULATION, ax_larger_factor(size->count, size->segments),
                  is_cable ? n_segments : n_cells, is_cable ? "compartments" : "cells",
                  AX_BYTES_PER_CELL * n_cells + bytes_per_state(compiler->model) * n_segments,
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

/* What a type keeps beyond KEPT_PER_SEGMENT. Leaks that are all zero are never touched. */
static double count_kept_bytes(const ax_cell_type *type)
{
    const ax_lowered_cell *cell = &type->lowered;
    int n_arrays = !cell->capacitance_nF ? 0 : type->membrane->n_leaks > 0 ? 3 : 1;
    double bytes = (double)type->n_compartments * n_arrays * sizeof(double);
    for (int32_t i = 0; i < type->naming->n_sections; i++) {
        const ax_named_section *section = &type->naming->sections[i];
        size_t segment_bytes = (section->form != AX_ONE_CONE) * sizeof(ax_segment_size) +
                               (section->form == AX_TRACED) * sizeof(float[3]);
        bytes += (double)(sizeof *section + segment_bytes * section->n_segments);
    }
    for (const ax_instances *own = cell->mechanisms; own < cell->mechanisms + cell->n_mechanisms;
         own++) {
        int n_columns = own->scale.each != NULL;
        for (int32_t p = 0; p < own->mechanism->n_parameters; p++)
            n_columns += own->parameters[p].each != NULL;
        bytes += (double)own->count * (double)(sizeof *own->node + n_columns * sizeof(double));
    }
    return bytes;
}

/* While a cell's tile is built, an instance has its scale and all its constants in full. */
static double count_tiling_bytes(const axil_model *model, const ax_cell_type *type)
{
    const ax_lowered_cell *cell = &type->lowered;
    double bytes = (double)type->n_compartments * TILED_PER_SEGMENT;
    for (int32_t m = 0; m < cell->n_mechanisms; m++) {
        const ax_mechanism *mechanism = cell->mechanisms[m].mechanism;
        double n_columns = 1 + mechanism->n_constants + mechanism->n_links;
        bytes += cell->mechanisms[m].count * (TILED_PER_INSTANCE + n_columns * sizeof(double) +
                                              bytes_per_state(model) * mechanism->n_states);
    }
    return bytes;
}

static axil_status require_instances(const ax_compiler *compiler, const ax_type_size *size,
                                     const ax_instances *instances)
{
    const axil_model *model = compiler->model;
    const ax_mechanism *mechanism = instances->mechanism;
    const double count = (double)size->n_cells * instances->count;
    ax_factor in_cell = mechanism->is_point ? size->sites : size->segments;
    in_cell.size = instances->count;
    ax_factor cause = ax_larger_factor(size->count, in_cell);
    double bytes = bytes_per_state(model) * mechanism->n_states;
    /* A mailbox has a spare row of a connection's values. */
    if (mechanism->sends_to_itself || mechanism->n_connection_values > 0)
        bytes += PER_MAILBOX + (double)mechanism->n_connection_values * sizeof(double);
    AX_TRY(ax_demand_memory(compiler,
                            (ax_need){AX_IN_SIMULATION, cause, count,
                                      mechanism->is_point ? "point processes" : "compartments",
                                      count * bytes, .is_for_each_copy = true}));
    if (!mechanism->sends_to_itself)
        return AXIL_OK;
    /* Connections add theirs, but where there are few, spare shares take their place. */
    int32_t shares =
        AX_MAX(mechanism->is_artificial ? 2 : 1, ax_count_spare_shares(model) / instances->count);
    ax_need room = ax_self_event_need(model, cause, count * shares);
    /* These begin by sending themselves an event, which touches a page of their room. */
    if (strcmp(mechanism->name, "LIF") == 0 || strcmp(mechanism->name, "AdEx") == 0) {
        ax_need touched = room;
        touched.holder = AX_IN_SIMULATION;
        touched.bytes = fmin(room.bytes, count * PAGE_BYTES);
        room.bytes -= touched.bytes;
        AX_TRY(ax_demand_memory(compiler, touched));
    }
    return ax_demand_memory(compiler, room);
}

axil_status ax_require_lowered(const ax_compiler *compiler, const ax_type_size *size,
                               const ax_cell_type *type)
{
    bool is_of_sites = size->sites.size > size->segments.size;
    ax_need need = in_each(AX_IN_MODEL, is_of_sites ? size->sites : size->segments,
                           is_of_sites ? "sites in a cell" : "segments in a cell", 0);
    need.bytes = count_kept_bytes(type);
    AX_TRY(ax_demand_memory(compiler, need));
    if (size->n_cells == 0)
        return AXIL_OK;
    need.holder = AX_IN_SETUP;
    need.bytes = count_tiling_bytes(compiler->model, type);
    AX_TRY(ax_demand_memory(compiler, need));
    double n_detectors = (double)size->n_cells * type->lowered.n_detectors;
    AX_TRY(ax_demand_memory(compiler,
                            (ax_need){AX_IN_SIMULATION, size->count, n_detectors, "detectors",
                                      PER_DETECTOR * n_detectors, .is_for_each_copy = true}));
    for (int32_t m = 0; m < type->lowered.n_mechanisms; m++)
        AX_TRY(require_instances(compiler, size, &type->lowered.mechanisms[m]));
    return AXIL_OK;
}

typedef struct measured_type {
    double area_um2;
    int32_t index;
} measured_type;

static int compare_areas(const void *first, const void *second)
{
    const measured_type *a = first, *b = second;
    return a->area_um2 != b->area_um2 ? (a->area_um2 < b->area_um2 ? -1 : 1) : a->index - b->index;
}

/* Types that differ in area share neither of a cable's two arrays with the capacitance in them, nor
 * their densities' scales. */
static ax_need own_arrays_need(const ax_type_size *size, const ax_lowered_cell *cell)
{
    ax_need need =
        in_each(AX_IN_SIMULATION, size->segments, "segments in a cell", 2 * sizeof(double));
    for (int32_t m = 0; m < cell->n_mechanisms; m++)
        if (cell->mechanisms[m].scale.each)
            need.bytes += (double)cell->mechanisms[m].count * sizeof(double);
    return need;
}

axil_status ax_require_unlike_types(const ax_compiler *compiler, const ax_type_size *sizes)
{
    const axil_model *model = compiler->model;
    measured_type *all = calloc((size_t)model->n_cell_types + 1, sizeof *all);
    if (!all)
        return ax_out_of_memory(compiler->err);
    for (int32_t type = 0; type < model->n_cell_types; type++) {
        const ax_cell_naming *naming = model->cell_types[type].naming;
        all[type].index = type;
        for (int32_t i = 0; sizes[type].n_cells > 0 && i < naming->n_sections; i++)
            all[type].area_um2 += naming->sections[i].area_um2;
    }
    qsort(all, (size_t)model->n_cell_types, sizeof *all, compare_areas);
    axil_status status = AXIL_OK;
    for (int32_t i = 0; status == AXIL_OK && i < model->n_cell_types; i++) {
        const int32_t type = all[i].index;
        if (all[i].area_um2 > (i > 0 ? all[i - 1].area_um2 : 0))
            status = ax_demand_memory(
                compiler, own_arrays_need(&sizes[type], &model->cell_types[type].lowered));
    }
    free(all);
    return status;
}
