/* Chooses where a block's instances lie. */
#include "backend/multicore/build.h"

/* What it costs to move one packed instance's voltage and currents, in vector operations. */
enum { OPERATIONS_PER_PACKED_LANE = 6 };

static bool pack_instances(const ax_tile_builder *builder, const ax_census *all, ax_block *block)
{
    int32_t *slots = AX_NEW(&builder->plan->arena, int32_t, block->n_positions);
    if (!slots)
        return false;
    int32_t spare_slot = builder->plan->placement.n_rows * builder->plan->placement.lanes;
    for (int32_t i = 0; i < block->n_positions; i++)
        slots[i] = i < all->count ? all->slot[i] : spare_slot + i % builder->vector_lanes;
    for (int32_t i = 0; i < all->count; i++)
        all->position[i] = i;
    block->slots = AX_KEEP(builder, slots, block->n_positions);
    return block->slots != NULL;
}

/* Aligns instances with their nodes, unless empty lanes would cost more than packing. A node's
 * second instance goes in a second layer over the same vector of nodes, and so on. */
bool ax_choose_positions(const ax_tile_builder *builder, const ax_census *all, ax_block *block)
{
    int32_t lanes = builder->vector_lanes;
    int32_t n_slots = builder->plan->placement.n_rows * builder->plan->placement.lanes;
    int32_t *n_at_slot = AX_NEW(&builder->plan->arena, int32_t, n_slots);
    int32_t *first_layer = AX_NEW(&builder->plan->arena, int32_t, n_slots / lanes + 1);
    if (!n_at_slot || !first_layer)
        return false;
    for (int32_t i = 0; i < all->count; i++) {
        int32_t layer = all->position[i] = n_at_slot[all->slot[i]]++;
        int32_t *n_layers = &first_layer[all->slot[i] / lanes + 1];
        *n_layers = AX_MAX(*n_layers, layer + 1);
    }
    for (int32_t vector = 0; vector < n_slots / lanes; vector++)
        first_layer[vector + 1] += first_layer[vector];

    int64_t n_aligned = first_layer[n_slots / lanes], n_packed = (all->count + lanes - 1) / lanes;
    int64_t operations = AX_MAX(all->mechanism->operations, 1);
    block->is_aligned = !all->mechanism->is_ordered && n_aligned * lanes <= INT32_MAX &&
                        n_aligned * operations <=
                            n_packed * (operations + (int64_t)OPERATIONS_PER_PACKED_LANE * lanes);
    block->n_positions = (int32_t)(block->is_aligned ? n_aligned : n_packed) * lanes;
    if (!block->is_aligned)
        return pack_instances(builder, all, block);

    int32_t *slots = AX_NEW(&builder->plan->arena, int32_t, n_aligned);
    if (!slots)
        return false;
    for (int32_t i = 0; i < all->count; i++) {
        int32_t lane = all->slot[i] % lanes;
        int32_t vector = first_layer[all->slot[i] / lanes] + all->position[i];
        slots[vector] = all->slot[i] - lane;
        all->position[i] = vector * lanes + lane;
    }
    block->slots = AX_KEEP(builder, slots, n_aligned);
    return block->slots != NULL;
}
