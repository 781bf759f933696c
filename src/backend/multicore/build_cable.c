/* Lays out a tile's nodes, joints, detectors and clocks. */
#include "backend/multicore/build.h"

/* A stable counting sort. */
static bool sort_by_row(const ax_tile_builder *builder, const ax_joint *joints, const int32_t *row,
                        int32_t n_joints, ax_joints *out)
{
    int32_t n_rows = builder->plan->placement.n_rows;
    ax_joint *sorted = AX_NEW(builder->kept, ax_joint, n_joints);
    int32_t *first = AX_NEW(builder->kept, int32_t, n_rows + 1);
    if (!sorted || !first)
        return false;
    for (int32_t j = 0; j < n_joints; j++)
        first[row[j]]++;
    for (int32_t r = 0; r < n_rows; r++)
        first[r + 1] += first[r];
    for (int32_t j = n_joints - 1; j >= 0; j--)
        sorted[--first[row[j]]] = joints[j];
    *out = (ax_joints){sorted, first};
    return true;
}

/* Each joint applies as early as it can, far from the vector load that needs it. Going up, it also
 * waits for its siblings of higher number, which keeps the order of their sum fixed. */
static bool build_joints(const ax_tile_builder *builder, ax_tile *tile)
{
    const ax_placement *placement = &builder->plan->placement;
    ax_joint *joints = AX_NEW(&builder->plan->arena, ax_joint, placement->n_nodes);
    int32_t *upward_row = AX_NEW(&builder->plan->arena, int32_t, placement->n_nodes);
    int32_t *downward_row = AX_NEW(&builder->plan->arena, int32_t, placement->n_nodes);
    /* By parent. Zero until it has a joint, since no head with a parent is in row 0. */
    int32_t *sibling_row = AX_NEW(&builder->plan->arena, int32_t, placement->n_nodes);
    if (!joints || !upward_row || !downward_row || !sibling_row)
        return false;
    int32_t n_joints = 0;
    for (int32_t c = 0; c < placement->n_cells; c++) {
        int32_t first_node = placement->first_node[c];
        for (int32_t node = placement->cells[c]->n_nodes - 1; node > 0; node--) {
            if (!placement->is_head[first_node + node])
                continue;
            int32_t parent = first_node + placement->cells[c]->parent[node];
            ax_joint joint = {placement->slot[first_node + node], placement->slot[parent]};
            int32_t row = joint.head / tile->lanes;
            if (sibling_row[parent] == 0 || row < sibling_row[parent])
                sibling_row[parent] = row;
            upward_row[n_joints] = sibling_row[parent];
            downward_row[n_joints] = joint.parent / tile->lanes;
            joints[n_joints++] = joint;
        }
    }
    return sort_by_row(builder, joints, upward_row, n_joints, &tile->upward) &&
           sort_by_row(builder, joints, downward_row, n_joints, &tile->downward);
}

static bool build_detectors(const ax_tile_builder *builder, ax_tile *tile)
{
    const ax_placement *placement = &builder->plan->placement;
    tile->n_detectors = builder->plan->n_detectors;
    ax_tile_detector *next = AX_NEW(builder->kept, ax_tile_detector, tile->n_detectors);
    tile->detectors = next;
    if (!next)
        return false;
    for (int32_t c = 0; c < placement->n_cells; c++) {
        for (int32_t i = 0; i < placement->cells[c]->n_detectors; i++) {
            ax_detector detector = placement->cells[c]->detectors[i];
            *next++ = (ax_tile_detector){.threshold_mV = detector.threshold_mV,
                                         .slot = ax_slot_of(placement, c, detector.node),
                                         .cell = builder->plan->first_cell + c,
                                         .index = i};
        }
    }
    return true;
}

static bool build_clocks(const ax_tile_builder *builder, ax_tile *tile)
{
    tile->clocks = AX_NEW(builder->kept, ax_cell_clock, tile->n_cells + 1);
    tile->slot_cells = ax_slot_cells(&builder->plan->placement, builder->kept);
    tile->probe_cells = ax_probe_cells(builder->plan, builder->kept);
    return tile->clocks && tile->slot_cells && tile->probe_cells;
}

bool ax_build_cable(const ax_tile_builder *builder, ax_tile *tile)
{
    const ax_tile_plan *plan = builder->plan;
    tile->n_cells = plan->placement.n_cells;
    tile->n_rows = plan->placement.n_rows;
    tile->lanes = plan->placement.lanes;
    int64_t n_slots = (int64_t)tile->n_rows * tile->lanes;
    tile->v_mV = ax_new_vectors(builder, ax_slots_with_spare_row(tile) + AX_CABLE_ARRAYS * n_slots);
    if (!tile->v_mV)
        return false;
    tile->cable =
        ax_fill_cable(&plan->placement, plan->settings, tile->v_mV + ax_slots_with_spare_row(tile));
    return build_joints(builder, tile) && build_detectors(builder, tile) &&
           (!plan->settings->exact_timing || build_clocks(builder, tile));
}
