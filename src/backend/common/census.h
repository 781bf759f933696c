/* Gathers each mechanism's instances from the cells of a tile. */
#ifndef AX_BACKEND_CENSUS_H
#define AX_BACKEND_CENSUS_H

#include "backend/common/tiling.h"
#include "mechanisms/mechanism.h"

/* One mechanism's instances, numbered through the cells: the model's order. */
typedef struct ax_census {
    const ax_mechanism *mechanism; /* The settings', which has the simulation's globals. */
    const ax_instances **of_cell;  /* NULL where a cell has none. */
    int32_t *first;                /* By cell. */
    int32_t count;
    int32_t *slot; /* By instance. */
    /* By instance: its place in the columns, for the back end to choose. An ordered mechanism's
     * kernels take the positions in this sequence. */
    int32_t *position;
    bool is_recorded; /* One of its outputs is probed or pointed to. */
} ax_census;

/* All that a back end needs to lay out one tile. Cells are counted within the tile. */
typedef struct ax_tile_plan {
    ax_arena arena; /* Holds the plan, and whatever else is needed only while building. */
    const ax_backend_settings *settings;
    const ax_group_spec *spec;
    ax_placement placement;
    int32_t first_cell, n_targets, n_detectors, n_probes, n_mechanisms;
    int32_t *first_target;  /* By cell, counted within the group. */
    const ax_probe *probes; /* The group's own, and then each monitor's. */
    int32_t n_traced;       /* The former. */
    ax_census *mechanisms;  /* Those present, by rising id. */
    int32_t *block_of;      /* By id: a present mechanism's place among those. */
    bool *is_live;          /* By field: it needs an array in this tile. */
    bool is_ordered;        /* One of its mechanisms is, or sets a voltage. */
} ax_tile_plan;

/* False for lack of memory. The caller releases plan->arena either way. */
bool ax_plan_tile(const ax_tiling *tiling, int32_t tile, const ax_group_spec *spec,
                  const ax_backend_settings *settings, ax_tile_plan *plan);

/* Likewise, but only the placement and the censuses. */
bool ax_plan_instances(const ax_tiling *tiling, int32_t tile, const ax_backend_settings *settings,
                       ax_tile_plan *plan);

/* The cell of each slot, or the number of cells for an empty one; and that of each probe. NULL for
 * lack of memory. */
const int32_t *ax_slot_cells(const ax_placement *placement, ax_arena *arena);
const int32_t *ax_probe_cells(const ax_tile_plan *plan, ax_arena *arena);

typedef struct ax_tile_detector {
    double threshold_mV;
    int32_t slot, cell, index; /* The cell is counted in the group, and the index in the cell. */
    bool is_above;
} ax_tile_detector;

/* The plan's n_detectors, through its cells. NULL for lack of memory. */
ax_tile_detector *ax_list_detectors(const ax_tile_plan *plan, ax_arena *arena);

/* A field's initial values by slot. Slots without a node, up to n_slots, get some node's. */
void ax_fill_field(const ax_tile_plan *plan, int32_t field, int64_t n_slots, double *values);

/* States, and outputs if they are recorded. */
static inline int32_t ax_stored_columns(const ax_census *census)
{
    return census->mechanism->n_states + (census->is_recorded ? census->mechanism->n_outputs : 0);
}

#endif
