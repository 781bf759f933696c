#include "backend/gpu/window.h"

#include <stdlib.h>

static bool fetch_tiles(ax_backend_group *group, ax_backend_failure *failure)
{
    if (group->tiles)
        return true;
    size_t bytes = (size_t)group->common.tiling.n_tiles * sizeof(ax_device_tile);
    ax_device_tile *tiles =
        AX_NEW(&group->common.arena, ax_device_tile, group->common.tiling.n_tiles);
    if (!tiles)
        return ax_backend_out_of_memory(failure);
    if (!ax_fetch(group, tiles, (size_t)group->image.tiles, bytes, failure))
        return false;
    group->tiles = tiles;
    return true;
}

bool ax_open_window(ax_backend_group *group, ax_window *window, ax_backend_failure *failure)
{
    *window = (ax_window){.group = group};
    window->is_wanted = calloc((size_t)group->common.tiling.n_tiles + 1, sizeof(bool));
    if (!window->is_wanted)
        return ax_backend_out_of_memory(failure);
    return ax_enter_device(group->context, failure);
}

void ax_close_window(ax_window *window)
{
    free(window->is_wanted);
    free(window->bytes);
}

/* A tile's arrays begin with its voltages, and the list of tiles follows the last. */
static ax_span span_of(const ax_backend_group *group, int32_t tile)
{
    bool is_last = tile + 1 == group->common.tiling.n_tiles;
    return (ax_span){group->tiles[tile].v_mV,
                     is_last ? group->image.tiles : group->tiles[tile + 1].v_mV};
}

/* False if that leaves too many spans. */
static bool bridge_gaps(ax_window *window, ax_offset widest_bytes)
{
    window->n_spans = 0;
    for (int32_t t = 0; t < window->group->common.tiling.n_tiles; t++) {
        if (!window->is_wanted[t])
            continue;
        ax_span own = span_of(window->group, t);
        int last = window->n_spans - 1;
        if (last >= 0 && own.begin - window->spans[last].end <= widest_bytes)
            window->spans[last].end = own.end;
        else if (window->n_spans < AX_MOST_SPANS)
            window->spans[window->n_spans++] = own;
        else
            return false;
    }
    return true;
}

static bool copy_spans(const ax_window *window, enum cudaMemcpyKind direction,
                       ax_backend_failure *failure)
{
    ax_backend_group *group = window->group;
    bool fetches = direction == cudaMemcpyDeviceToHost, queued = true;
    for (int i = 0; queued && i < window->n_spans; i++) {
        ax_span span = window->spans[i];
        char *host = window->bytes + span.begin, *device = group->memory.bytes + span.begin;
        queued = ax_queue_copy(group->context, fetches ? host : device, fetches ? device : host,
                               (size_t)(span.end - span.begin), direction, group->stream, failure);
    }
    return ax_finish_copies(group, queued, failure);
}

bool ax_fetch_window(ax_window *window, ax_backend_failure *failure)
{
    ax_backend_group *group = window->group;
    if (!ax_upload_group(group, failure) || !fetch_tiles(group, failure))
        return false;
    /* A gap this small takes less time than another copy. */
    ax_offset widest_bytes = 1 << 16;
    while (!bridge_gaps(window, widest_bytes))
        widest_bytes *= 2;
    window->bytes = malloc((size_t)group->image.size);
    if (!window->bytes)
        return ax_backend_out_of_memory(failure);
    return copy_spans(window, cudaMemcpyDeviceToHost, failure);
}

bool ax_store_window(const ax_window *window, ax_backend_failure *failure)
{
    return copy_spans(window, cudaMemcpyHostToDevice, failure);
}

ax_device_block *ax_block_in_window(const ax_window *window, int32_t tile, int32_t block)
{
    const ax_backend_group *group = window->group;
    char *next = window->bytes + group->tiles[tile].blocks;
    for (int32_t b = 0; b < block; b++)
        next += ax_descriptor_bytes(
            group->context->settings.mechanisms[((ax_device_block *)next)->mechanism_id]);
    return (ax_device_block *)next;
}
