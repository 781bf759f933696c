/* Reads and writes a group's values and its whole state between periods. */
#include "backend/common/state.h"
#include "backend/gpu/window.h"

/* A state crosses to the host in pieces of about this size. */
enum { PIECE_BYTES = 1 << 25 };

static ax_stored_value value_at(const ax_window *window, ax_offset array, int64_t index)
{
    return (ax_stored_value){.present = AX_IN_WINDOW(double, window, array) + index};
}

static ax_mailboxes *find_mail(void *storage, int32_t tile, int32_t block)
{
    const ax_window *window = storage;
    ax_offset mail = ax_block_in_window(window, tile, block)->mail;
    return mail >= 0 ? AX_IN_WINDOW(ax_mailboxes, window, mail) : NULL;
}

static ax_stored_value find_value(void *storage, int32_t tile, ax_location location, bool is_weight)
{
    const ax_window *window = storage;
    const ax_stored_value none = {0};
    if (location.block == AX_VOLTAGE)
        return value_at(window, window->group->tiles[tile].v_mV, location.position);
    if (location.block == AX_MEMBRANE_CURRENT) {
        ax_offset block = window->group->tiles[tile].instruments;
        const ax_instruments *all = block >= 0 ? AX_IN_WINDOW(ax_instruments, window, block) : NULL;
        return all && all->has_meter ? value_at(window, block + all->membrane_nA, location.position)
                                     : none;
    }
    if (location.block == AX_FIELD) {
        ax_offset field = ax_field_in_window(window, tile, location.column);
        return field != 0 ? value_at(window, field, location.position) : none;
    }
    if (is_weight)
        return ax_stored_weight(find_mail(storage, tile, location.block), location);
    const ax_device_block *block = ax_block_in_window(window, tile, location.block);
    if (location.column >= block->n_stored)
        return none;
    return value_at(window, block->stored,
                    (int64_t)location.column * block->stride + location.position);
}

static bool transfer_values(ax_backend_group *group, ax_transfer transfer,
                            ax_backend_failure *failure)
{
    if (transfer.count == 0)
        return true;
    ax_window window;
    bool done = ax_open_window(group, &window, failure);
    for (int64_t i = 0; done && i < transfer.count; i++)
        window.is_wanted[ax_tile_of_cell(&group->common.tiling, transfer.places[i].cell)] = true;
    done = done && ax_fetch_window(&window, failure) &&
           ax_transfer_values(&group->common.atlas, transfer, find_value, &window, failure) &&
           (transfer.read || ax_store_window(&window, failure));
    ax_close_window(&window);
    return done;
}

bool ax_read_from_device(ax_backend_group *group, const ax_probe *places, int64_t count,
                         double *values, ax_backend_failure *failure)
{
    return transfer_values(group, (ax_transfer){places, count, values, NULL}, failure);
}

bool ax_write_to_device(ax_backend_group *group, const ax_probe *places, int64_t count,
                        const double *values, ax_backend_failure *failure)
{
    return transfer_values(group, (ax_transfer){places, count, NULL, values}, failure);
}

static ax_device_detector *detectors_of(const ax_window *window, int32_t tile)
{
    return AX_IN_WINDOW(ax_device_detector, window, window->group->tiles[tile].detectors);
}

static bool is_above(void *storage, int32_t tile, int32_t detector)
{
    return detectors_of(storage, tile)[detector].is_above;
}

static void set_above(void *storage, int32_t tile, int32_t detector, bool value)
{
    detectors_of(storage, tile)[detector].is_above = value;
}

static bool visit_piece(ax_backend_group *group, int32_t first, int32_t end,
                        const ax_group_state *state, bool writes, ax_backend_failure *failure)
{
    ax_window window;
    ax_tile_access access = {&window, find_value, find_mail, is_above, set_above};
    bool done = ax_open_window(group, &window, failure);
    for (int32_t t = first; done && t < end; t++)
        window.is_wanted[t] = true;
    done = done && ax_fetch_window(&window, failure);
    for (int32_t t = first; done && t < end; t++)
        done = ax_visit_tile_state(&group->common.atlas, t, &access, state, writes, failure);
    done = done && (!writes || ax_store_window(&window, failure));
    ax_close_window(&window);
    return done;
}

static bool visit_tiles(ax_backend_group *group, const ax_group_state *state, bool writes,
                        ax_backend_failure *failure)
{
    int32_t n_tiles = group->common.tiling.n_tiles;
    int64_t per_piece = (int64_t)n_tiles * PIECE_BYTES / AX_MAX(group->image.size, 1) + 1;
    for (int64_t first = 0; first < n_tiles; first += per_piece)
        if (!visit_piece(group, (int32_t)first, (int32_t)AX_MIN(first + per_piece, n_tiles), state,
                         writes, failure))
            return false;
    return true;
}

bool ax_read_device_state(ax_backend_group *group, ax_group_state *state,
                          ax_backend_failure *failure)
{
    return visit_tiles(group, state, false, failure);
}

bool ax_write_device_state(ax_backend_group *group, const ax_group_state *state,
                           ax_backend_failure *failure)
{
    return visit_tiles(group, state, true, failure);
}
