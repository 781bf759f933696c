/* Gives a tile new numbers in place, so that its state and all pointers to that stay. */
#include <string.h>

#include "backend/multicore/build.h"

static bool revise_column(const ax_tile_builder *builder, ax_revision *revision,
                          const double *values, int64_t count, const ax_column *built)
{
    ax_column *column = (ax_column *)built;
    bool has_room = ax_take_room(revision, column->position_mask != 0);
    bool varies = ax_column_varies(values, count);
    if (varies && !has_room)
        return ax_keep_column(builder, values, count, column);
    memcpy((double *)column->values, values,
           (size_t)(varies ? count : builder->vector_lanes) * sizeof *values);
    column->position_mask = varies ? -1 : 0;
    return true;
}

static bool revise_fields(const ax_tile_builder *builder, ax_revision *revision, ax_tile *tile)
{
    ax_tile_plan *plan = builder->plan;
    int64_t n_slots = ax_slots_with_spare_row(tile);
    double *initial = AX_NEW(&plan->arena, double, n_slots);
    if (!initial)
        return false;
    for (int32_t f = 0; f < plan->settings->n_fields; f++) {
        plan->is_live[f] = f < tile->n_fields && tile->fields[f].values;
        if (!plan->is_live[f])
            continue;
        ax_refresh_constant_field(plan, f, tile->fields[f].values);
        ax_fill_field(plan, f, n_slots, initial);
        if (!revise_column(builder, revision, initial, n_slots, &tile->fields[f].initial))
            return false;
    }
    return true;
}

static bool revise_constants(const ax_tile_builder *builder, ax_revision *revision,
                             const ax_census *all, const ax_block *block)
{
    const ax_mechanism *mechanism = all->mechanism;
    int64_t count = block->n_positions;
    const double *values = ax_constant_columns(builder->plan, all, count);
    if (!values)
        return false;
    for (int32_t k = 0; k < mechanism->n_constants; k++)
        if (!revise_column(builder, revision, values + (k + 1) * count, count,
                           &block->constants[k]))
            return false;
    values += (mechanism->n_constants + 1) * count;
    for (int32_t k = 0; k < mechanism->n_links; k++)
        if (!block->links[k].field &&
            !revise_column(builder, revision, values + k * count, count, &block->links[k].fixed))
            return false;
    return true;
}

static bool revise_pointees(ax_tile_plan *plan, const ax_census *all, const ax_block *block)
{
    const ax_location *locations = ax_pointee_locations(plan, all, block->n_positions);
    for (int64_t i = 0; locations && i < (int64_t)block->n_positions * block->n_pointers; i++)
        if (locations[i].block == AX_FIXED_VALUE)
            *block->pointees[i] = locations[i].value;
    return locations != NULL;
}

bool ax_revise_tile(const ax_tile_builder *builder, ax_revision *revision, ax_tile *tile)
{
    ax_tile_plan *plan = builder->plan;
    ax_fill_cable(&plan->placement, plan->settings, tile->cable.axial_uS);
    bool revised = revise_fields(builder, revision, tile);
    for (int32_t b = 0; revised && b < tile->n_blocks; b++)
        revised = revise_constants(builder, revision, &plan->mechanisms[b], &tile->blocks[b]) &&
                  revise_pointees(plan, &plan->mechanisms[b], &tile->blocks[b]);
    return revised;
}
