/* Gives a tile new numbers in place, so that its state and all pointers to that stay. */
#include <string.h>

#include "backend/multicore/build.h"

static bool is_same(const double *a, const double *b, int64_t count)
{
    return memcmp((const void *)a, (const void *)b, (size_t)count * sizeof *a) == 0;
}

/* A column that was built with values that vary may be another tile's too. */
static bool revise_column(const ax_tile_builder *builder, ax_revision *revision,
                          const double *values, int64_t count, const ax_column *built)
{
    ax_column *column = (ax_column *)built;
    bool *has_room = ax_take_room(revision);
    bool varies = ax_column_varies(values, count), varied = column->position_mask != 0;
    int64_t n_kept = varies ? count : builder->vector_lanes;
    if (varies == varied && is_same(column->values, values, n_kept))
        return true;
    double *room = (double *)column->values;
    if (!*has_room && (varies || varied)) {
        room = ax_new_vectors(builder, count);
        if (!room)
            return false;
        *has_room = true;
    }
    *column = (ax_column){memcpy(room, values, (size_t)n_kept * sizeof *values), varies ? -1 : 0};
    return true;
}

static bool revise_cable(const ax_tile_builder *builder, ax_tile *tile)
{
    int64_t count = 0;
    int shift = 0;
    const double *values = ax_plan_cable(builder->plan, &count, &shift);
    if (!values)
        return false;
    ax_cable now = ax_cable_in(values, count), old = tile->cable;
    if (shift == tile->cable_shift && is_same(now.capacitive_uS, old.capacitive_uS, count) &&
        is_same(now.fixed_uS, old.fixed_uS, count) &&
        is_same(now.leak_drive_nA, old.leak_drive_nA, count))
        return true;
    if (!tile->own_cable)
        tile->own_cable =
            ax_new_vectors(builder, (int64_t)AX_CABLE_ARRAYS * tile->n_rows * tile->lanes);
    if (!tile->own_cable)
        return false;
    memcpy(tile->own_cable, values, (size_t)(AX_CABLE_ARRAYS * count) * sizeof *values);
    tile->cable = ax_cable_in(tile->own_cable, count);
    tile->cable_shift = shift;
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
    bool revised = revise_cable(builder, tile) && revise_fields(builder, revision, tile);
    for (int32_t b = 0; revised && b < tile->n_blocks; b++)
        revised = revise_constants(builder, revision, &plan->mechanisms[b], &tile->blocks[b]) &&
                  revise_pointees(plan, &plan->mechanisms[b], &tile->blocks[b]);
    return revised;
}
