#include "backend/multicore/state.h"

#include "backend/common/state.h"

static ax_tile *tile_at(void *storage, int32_t index)
{
    return &((ax_backend_group *)storage)->tiles[index];
}

static ax_mailboxes *find_mail(void *storage, int32_t tile, int32_t block)
{
    return tile_at(storage, tile)->blocks[block].mail;
}

static ax_stored_value find_value(void *storage, int32_t tile, ax_location location, bool is_weight)
{
    if (is_weight)
        return ax_stored_weight(find_mail(storage, tile, location.block), location);
    int32_t lanes = ((const ax_backend_group *)storage)->context->isa->vector_lanes;
    return (ax_stored_value){.present = ax_tile_value(tile_at(storage, tile), lanes, location)};
}

static bool is_above(void *storage, int32_t tile, int32_t detector)
{
    return tile_at(storage, tile)->detectors[detector].is_above;
}

static void set_above(void *storage, int32_t tile, int32_t detector, bool value)
{
    tile_at(storage, tile)->detectors[detector].is_above = value;
}

bool ax_read_tile_values(ax_backend_group *group, const ax_probe *places, int64_t count,
                         double *values, ax_backend_failure *failure)
{
    return ax_transfer_values(&group->common.atlas, (ax_transfer){places, count, values, NULL},
                              find_value, group, failure);
}

bool ax_write_tile_values(ax_backend_group *group, const ax_probe *places, int64_t count,
                          const double *values, ax_backend_failure *failure)
{
    return ax_transfer_values(&group->common.atlas, (ax_transfer){places, count, NULL, values},
                              find_value, group, failure);
}

static bool visit_tiles(ax_backend_group *group, const ax_group_state *state, bool writes,
                        ax_backend_failure *failure)
{
    ax_tile_access access = {group, find_value, find_mail, is_above, set_above};
    for (int32_t t = 0; t < group->common.tiling.n_tiles; t++)
        if (!ax_visit_tile_state(&group->common.atlas, t, &access, state, writes, failure))
            return false;
    return true;
}

bool ax_read_tile_states(ax_backend_group *group, ax_group_state *state,
                         ax_backend_failure *failure)
{
    return visit_tiles(group, state, false, failure);
}

bool ax_write_tile_states(ax_backend_group *group, const ax_group_state *state,
                          ax_backend_failure *failure)
{
    return visit_tiles(group, state, true, failure);
}
