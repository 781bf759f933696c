/* Goes through the bundles that end in a group of cells. */
#ifndef AX_ENGINE_CONNECTIVITY_WALK_H
#define AX_ENGINE_CONNECTIVITY_WALK_H

#include "engine/connectivity/bundles.h"

/* The projections into each population as linked lists, in the model's order and ending in -1. */
typedef struct ax_incoming {
    int32_t *first; /* For each population. */
    int32_t *next;  /* For each projection. */
} ax_incoming;

axil_status ax_list_incoming(const axil_model *model, ax_arena *arena, ax_incoming *out,
                             axil_error **err);

typedef struct ax_walk {
    const axil_model *model;
    const ax_incoming *incoming;
    const ax_cell_ref *cells;
    int32_t n_cells;
} ax_walk;

/* A bundle within a group of cells. */
typedef struct ax_group_bundle {
    ax_bundle bundle;
    int32_t cell, first_target; /* The cell's, in the group. */
    int64_t first;              /* How many connections the bundles before it have. */
} ax_group_bundle;

/* False ends the walk. */
typedef bool (*ax_bundle_fn)(void *context, const ax_group_bundle *bundle);

/* Goes by cell and then projection, and leaves out empty bundles. `parts` is as for
 * ax_expand_bundle. False if a visit was, or if memory ran out. */
bool ax_visit_bundles(const ax_walk *walk, int parts, ax_bundle_fn visit, void *context);

#endif
