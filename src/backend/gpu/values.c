/* Reads and writes a group's values between periods. */
#include "backend/gpu/window.h"

static ax_stored_value value_at(const ax_window *window, ax_offset array, int64_t index)
{
    return (ax_stored_value){.present = AX_IN_WINDOW(double, window, array) + index};
}

static ax_stored_value find_value(void *storage, int32_t tile, ax_location location, bool is_weight)
{
    const ax_window *window = storage;
    const ax_stored_value none = {0};
    if (location.block == AX_VOLTAGE)
        return value_at(window, window->group->tiles[tile].v_mV, location.position);
    if (location.block == AX_FIELD) {
        ax_offset field = ax_field_in_window(window, tile, location.column);
        return field != 0 ? value_at(window, field, location.position) : none;
    }
    const ax_device_block *block = ax_block_in_window(window, tile, location.block);
    if (is_weight)
        return block->mail >= 0
                   ? ax_stored_weight(AX_IN_WINDOW(ax_mailboxes, window, block->mail), location)
                   : none;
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
        window.is_wanted[ax_tile_of_cell(&group->tiling, transfer.places[i].cell)] = true;
    done = done && ax_fetch_window(&window, failure) &&
           ax_transfer_values(&group->atlas, transfer, find_value, &window, failure) &&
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
