/* Divides a model's cells into groups. */
#ifndef AX_ENGINE_SIMULATION_PARTITION_H
#define AX_ENGINE_SIMULATION_PARTITION_H

#include "engine/connectivity/connections.h"

typedef struct ax_partition {
    const ax_cell_ref *cells; /* All of them, with alike ones as neighbours. */
    int32_t n_groups;
    const int32_t *first_cell; /* n_groups + 1 places in `cells`. No group is empty. */
} ax_partition;

/* The nodes and mechanism instances of all cells: a measure of the work in one step. */
double ax_step_cost(const axil_model *model);

/* The most rows that a device walks one after another for any cell: its height, or its nodes
 * over a warp's lanes, and the instances that must be taken one at a time. */
int32_t ax_serial_rows(const axil_model *model);

/* Groups of group_size cells or, if that is zero, one of about equal cost for each thread. */
axil_status ax_partition_cells(const axil_model *model, int n_threads, int64_t group_size,
                               ax_arena *arena, ax_partition *out, axil_error **err);

#endif
