/* Gives every node of a tile a slot, row * lanes + lane.
 *
 * Each cell's tree is cut into chains, and a chain lies down one lane, so a node's parent is the
 * slot one row up. Only a chain's head hangs from somewhere else.
 *
 * Cells with one tree, such as an ensemble's copies, can instead lie abreast: each takes one lane,
 * and a row holds the same node of them all. */
#ifndef AX_BACKEND_PLACEMENT_H
#define AX_BACKEND_PLACEMENT_H

#include "backend/backend.h"
#include "support/memory.h"

enum { AX_MAX_LANES = 32 };

/* The tiles that suit a processor. They change speed, never results. */
typedef struct ax_tile_rules {
    int32_t narrow_lanes, wide_lanes; /* Narrow is for cells that could not fill more. */
    int32_t fewest_nodes, most_nodes; /* One cell may exceed the most. */
    int32_t gap_rows;                 /* Wanted between a head and its parent. */
    /* Unless zero, rows may have any width, and a tile gives up lanes to stay within this. */
    int32_t most_slots;
    bool puts_work_first; /* For vectors of instances over their nodes, and for passive rows. */
    int64_t most_abreast_bytes; /* Of a cell's values, roughly; zero for any. */
    int32_t most_abreast_nodes; /* Of a cell that may lie abreast of others, in wide rows. */
} ax_tile_rules;

/* Nodes are numbered through the cells. */
typedef struct ax_placement {
    int32_t n_cells, n_nodes, n_rows, lanes;
    bool is_abreast;
    const ax_lowered_cell *const *cells;
    const int32_t *first_node; /* By cell. */
    const int32_t *slot;       /* By node. Always in a later row than the parent's. */
    const bool *is_head;       /* By node. Depends on the cell alone. */
} ax_placement;

/* The same cells always get the same slots. False for lack of memory. */
bool ax_place_cells(const ax_lowered_cell *const *cells, int32_t n_cells,
                    const ax_tile_rules *rules, ax_arena *arena, ax_placement *out);

/* How many of the first cells have one tree, up to `lanes`. They make a band of rows. */
int32_t ax_count_band(const ax_lowered_cell *const *cells, int32_t n_cells, int32_t lanes);

/* As ax_place_cells, band after band. */
bool ax_place_abreast(const ax_lowered_cell *const *cells, int32_t n_cells, int32_t lanes,
                      ax_arena *arena, ax_placement *out);

static inline int32_t ax_slot_of(const ax_placement *placement, int32_t cell, int32_t node)
{
    return placement->slot[placement->first_node[cell] + node];
}

/* A tile's constants, by slot. */
typedef struct ax_cable {
    const double *axial_uS;      /* Negated at a head; zero at a root or in an empty slot. */
    const double *capacitive_uS; /* Capacitance over the implicit time step. */
    const double *fixed_uS;      /* That and the leak; 1 in an empty slot. */
    const double *leak_drive_nA;
} ax_cable;

enum { AX_CABLE_ARRAYS = 4 };

static inline ax_cable ax_cable_in(const double *values, int64_t count)
{
    return (ax_cable){values, values + count, values + 2 * count, values + 3 * count};
}

/* The arrays, one after another in the arena. NULL for lack of memory. */
double *ax_make_cable(const ax_placement *placement, const ax_backend_settings *settings,
                      ax_arena *arena);

#endif
