/* Lays out a tile's nodes, joints, detectors and clocks. */
#include "backend/multicore/build.h"

/* A stable counting sort. */
static bool sort_by_row(const ax_tile_builder *builder, const ax_joint *joints, const int32_t *row,
                        int32_t n_joints, ax_joints *out)
{
    int32_t n_rows = builder->plan->placement.n_rows;
    ax_joint *sorted = AX_NEW(&builder->plan->arena, ax_joint, n_joints);
    int32_t *first = AX_NEW(&builder->plan->arena, int32_t, n_rows + 1);
    if (!sorted || !first)
        return false;
    for (int32_t j = 0; j < n_joints; j++)
        first[row[j]]++;
    for (int32_t r = 0; r < n_rows; r++)
        first[r + 1] += first[r];
    for (int32_t j = n_joints - 1; j >= 0; j--)
        sorted[--first[row[j]]] = joints[j];
    out->joints = AX_KEEP(builder, sorted, n_joints);
    out->first = AX_KEEP(builder, first, n_rows + 1);
    return out->joints && out->first;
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
        if (tile->is_abreast && placement->slot[first_node] % tile->lanes != 0)
            continue;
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

static bool build_clocks(const ax_tile_builder *builder, ax_tile *tile)
{
    tile->clocks = AX_NEW(builder->kept, ax_cell_clock, tile->n_cells + 1);
    tile->probe_cells = ax_probe_cells(builder->plan, builder->kept);
    return tile->clocks && tile->probe_cells;
}

static bool keep_slot_cells(const ax_tile_builder *builder, ax_tile *tile)
{
    const int32_t *cells = ax_slot_cells(&builder->plan->placement, &builder->plan->arena);
    tile->slot_cells = AX_KEEP(builder, cells, tile->n_rows * tile->lanes);
    return tile->slot_cells != NULL;
}

const double *ax_plan_cable(ax_tile_plan *plan, int64_t *count, int *shift)
{
    const ax_placement *placement = &plan->placement;
    int64_t n_rows = (int64_t)AX_CABLE_ARRAYS * placement->n_rows, lanes = placement->lanes;
    double *values = ax_make_cable(placement, plan->settings, &plan->arena);
    if (!values)
        return NULL;
    bool is_by_row = placement->is_abreast;
    for (int64_t row = 0; is_by_row && row < n_rows; row++)
        is_by_row = !ax_column_varies(values + row * lanes, lanes);
    for (int64_t row = 0; is_by_row && row < n_rows; row++)
        values[row] = values[row * lanes];
    *count = placement->n_rows * (is_by_row ? 1 : lanes);
    *shift = is_by_row ? __builtin_ctz((unsigned)lanes) : 0;
    return values;
}

static bool keep_cable(const ax_tile_builder *builder, ax_tile *tile)
{
    int64_t count = 0;
    const double *values = ax_plan_cable(builder->plan, &count, &tile->cable_shift);
    if (!values)
        return false;
    ax_cable *cable = &tile->cable;
    cable->axial_uS = AX_KEEP(builder, values, count);
    cable->capacitive_uS = AX_KEEP(builder, values + count, count);
    cable->fixed_uS = AX_KEEP(builder, values + 2 * count, count);
    cable->leak_drive_nA = AX_KEEP(builder, values + 3 * count, count);
    return cable->axial_uS && cable->capacitive_uS && cable->fixed_uS && cable->leak_drive_nA;
}

bool ax_build_cable(const ax_tile_builder *builder, ax_tile *tile)
{
    const ax_tile_plan *plan = builder->plan;
    tile->n_cells = plan->placement.n_cells;
    tile->n_rows = plan->placement.n_rows;
    tile->lanes = plan->placement.lanes;
    tile->is_abreast = plan->placement.is_abreast;
    tile->v_mV = ax_new_vectors(builder, ax_slots_with_spare_row(tile));
    tile->n_detectors = plan->n_detectors;
    tile->detectors = ax_list_detectors(plan, builder->kept);
    bool has_clocks = plan->settings->exact_timing;
    return tile->v_mV && tile->detectors && keep_cable(builder, tile) &&
           build_joints(builder, tile) && (!has_clocks || build_clocks(builder, tile)) &&
           (!(has_clocks || plan->settings->outlasts_failures) || keep_slot_cells(builder, tile));
}
