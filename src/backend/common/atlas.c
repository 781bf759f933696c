#include "backend/common/atlas.h"

#include <string.h>

#include "backend/common/settings.h"

/* What is kept of a census. */
typedef struct block_map {
    const int32_t *first, *position;
} block_map;

/* What is kept of a plan. It refers to no cell, since an update may replace those. */
typedef struct ax_tile_map {
    bool is_made;
    const int32_t *first_node, *slot, *block_of;
    block_map *blocks;
    bool *has_room;
} tile_map;

static const int32_t *keep(ax_atlas *atlas, const int32_t *numbers, int32_t count)
{
    int32_t *kept = AX_NEW(&atlas->arena, int32_t, count);
    return kept ? memcpy(kept, numbers, (size_t)count * sizeof *numbers) : NULL;
}

static bool fill_map(ax_atlas *atlas, ax_tile_plan *plan, tile_map *map)
{
    const ax_placement *placement = &plan->placement;
    map->first_node = keep(atlas, placement->first_node, placement->n_cells);
    map->slot = keep(atlas, placement->slot, placement->n_nodes);
    map->block_of = keep(atlas, plan->block_of, atlas->settings->n_mechanisms);
    map->blocks = AX_NEW(&atlas->arena, block_map, plan->n_mechanisms);
    if (!map->first_node || !map->slot || !map->block_of || !map->blocks)
        return false;
    int64_t n_columns = atlas->settings->n_fields;
    for (int32_t b = 0; b < plan->n_mechanisms; b++) {
        const ax_census *census = &plan->mechanisms[b];
        if (!atlas->choose_positions(atlas->context, plan, census))
            return false;
        map->blocks[b].first = keep(atlas, census->first, placement->n_cells);
        map->blocks[b].position = keep(atlas, census->position, census->count);
        if (!map->blocks[b].first || !map->blocks[b].position)
            return false;
        n_columns += census->mechanism->n_constants + census->mechanism->n_links;
    }
    map->has_room = AX_NEW(&atlas->arena, bool, n_columns);
    return map->has_room != NULL;
}

/* NULL for lack of memory. */
static const tile_map *map_of(ax_atlas *atlas, int32_t tile)
{
    if (!atlas->maps)
        atlas->maps = AX_NEW(&atlas->arena, tile_map, atlas->tiling->n_tiles);
    if (!atlas->maps)
        return NULL;
    tile_map *map = &atlas->maps[tile];
    if (!map->is_made) {
        ax_tile_plan plan;
        map->is_made = ax_plan_instances(atlas->tiling, tile, atlas->settings, &plan) &&
                       fill_map(atlas, &plan, map);
        ax_arena_release(&plan.arena);
    }
    return map->is_made ? map : NULL;
}

static ax_observable instance_of_target(const ax_lowered_cell *cell, ax_observable weight)
{
    const ax_instances *own = cell->mechanisms;
    while (own->first_target < 0 || weight.index < own->first_target ||
           weight.index >= own->first_target + own->count)
        own++;
    return (ax_observable){.mechanism = (int32_t)(own - cell->mechanisms),
                           .index = weight.index - own->first_target,
                           .column = weight.column};
}

bool ax_map_tile(ax_atlas *atlas, int32_t tile)
{
    return map_of(atlas, tile) != NULL;
}

ax_whereabouts ax_find_in_tile(const ax_atlas *atlas, int32_t tile, int32_t cell, int32_t mechanism)
{
    const tile_map *map = &atlas->maps[tile];
    const ax_lowered_cell *lowered = atlas->tiling->cells[cell];
    int32_t in_tile = cell - atlas->tiling->first_cell[tile];
    if (mechanism < 0)
        return (ax_whereabouts){mechanism, lowered->n_nodes, map->slot + map->first_node[in_tile]};
    const ax_instances *own = &lowered->mechanisms[mechanism];
    int32_t block = map->block_of[own->mechanism->id];
    return (ax_whereabouts){block, own->count,
                            map->blocks[block].position + map->blocks[block].first[in_tile]};
}

static ax_location locate(const ax_atlas *atlas, int32_t tile, const ax_probe *place)
{
    ax_observable what = place->observable;
    if (what.mechanism <= AX_KEPT_WEIGHT)
        what = instance_of_target(atlas->tiling->cells[place->cell], what);
    ax_whereabouts where = ax_find_in_tile(atlas, tile, place->cell, what.mechanism);
    return (ax_location){where.block, where.position[what.index], what.column, 0};
}

ax_stored_value ax_stored_weight(ax_mailboxes *mail, ax_location location)
{
    if (!mail || location.column >= ax_mailbox_at(mail, location.position)->n_connections)
        return (ax_stored_value){0};
    int64_t row = ax_mailbox_at(mail, location.position)->first_row + location.column;
    return (ax_stored_value){ax_connection_row(mail, location.position, location.column),
                             AX_MAIL(double, mail, weights) + row};
}

bool ax_transfer_values(ax_atlas *atlas, ax_transfer transfer, ax_value_finder *find, void *storage,
                        ax_backend_failure *failure)
{
    for (int64_t i = 0; i < transfer.count; i++) {
        const ax_probe *place = &transfer.places[i];
        int32_t tile = ax_tile_of_cell(atlas->tiling, place->cell);
        if (!ax_map_tile(atlas, tile))
            return ax_backend_out_of_memory(failure);
        int32_t kind = place->observable.mechanism;
        ax_stored_value value =
            find(storage, tile, locate(atlas, tile, place), kind <= AX_KEPT_WEIGHT);
        if (!value.present) {
            *failure = (ax_backend_failure){.message = "a value that was asked for is not stored"};
            return false;
        }
        if (kind <= AX_KEPT_VALUE)
            value = (ax_stored_value){.present = value.present + (AX_KEPT_VALUE - kind)};
        if (transfer.read)
            transfer.read[i] = *value.present;
        else
            *value.present = transfer.written[i];
        if (!transfer.read && value.after_reset)
            *value.after_reset = transfer.written[i];
    }
    return true;
}

bool ax_adopt_cells(ax_tiling *tiling, int32_t tile, const ax_group_spec *spec)
{
    bool differs = false;
    for (int32_t c = tiling->first_cell[tile]; c < tiling->first_cell[tile + 1]; c++) {
        differs |= tiling->cells[c] != spec->cells[c];
        tiling->cells[c] = spec->cells[c];
    }
    return differs;
}

bool ax_plan_revision(ax_atlas *atlas, int32_t tile, const ax_group_spec *spec,
                      ax_revision *revision)
{
    ax_tile_plan *plan = &revision->plan;
    if (!ax_plan_tile(atlas->tiling, tile, spec, atlas->settings, plan))
        return false;
    const tile_map *map = map_of(atlas, tile);
    if (!map)
        return false;
    for (int32_t b = 0; b < plan->n_mechanisms; b++)
        memcpy(plan->mechanisms[b].position, map->blocks[b].position,
               (size_t)plan->mechanisms[b].count * sizeof(int32_t));
    revision->next_has_room = map->has_room;
    return true;
}

void ax_refresh_constant_field(const ax_tile_plan *plan, int32_t field, double *values)
{
    const ax_placement *placement = &plan->placement;
    for (int32_t c = 0; !ax_field_is_sum(field) && c < placement->n_cells; c++) {
        ax_node_field own = placement->cells[c]->fields[field];
        for (int32_t node = 0; !own.is_live && node < placement->cells[c]->n_nodes; node++)
            values[ax_slot_of(placement, c, node)] = ax_value_at(own.initial, node);
    }
}
