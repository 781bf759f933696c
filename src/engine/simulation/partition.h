/* Divides a rank's cells into circuits. Without an ensemble, each of those is one group. */
#ifndef AX_ENGINE_SIMULATION_PARTITION_H
#define AX_ENGINE_SIMULATION_PARTITION_H

#include "engine/ranks/share.h"

typedef struct ax_partition {
    const ax_cell_ref *cells; /* The share's, in the order of their keys. */
    int32_t n_groups;
    const int32_t *first_cell; /* n_groups + 1 places in `cells`. No group is empty. */
} ax_partition;

/* The one order of cells, whatever the ranks and groups: coupled ones last and together, and alike
 * ones as neighbours. Its parts are compared in turn. */
typedef struct ax_cell_key {
    int64_t parts[3];
} ax_cell_key;

ax_cell_key ax_key_of_cell(const axil_model *model, ax_cell_ref cell);

/* The same for cells that are coupled, and zero for one without junctions. */
int32_t ax_cluster_of(const axil_model *model, ax_cell_ref cell);

/* The most rows that a device walks one after another for any cell: its height, or its nodes
 * over a warp's lanes, and the instances that must be taken one at a time. */
int32_t ax_serial_rows(const axil_model *model);

/* Groups of group_size cells or, if that is zero, one of about equal cost for each thread. A group
 * grows rather than part coupled cells. */
axil_status ax_partition_cells(const axil_model *model, const ax_share *share, int n_threads,
                               int64_t group_size, ax_arena *arena, ax_partition *out,
                               axil_error **err);

#endif
