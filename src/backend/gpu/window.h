/* A copy on the host of some of a group's tiles, for the length of one call between periods. */
#ifndef AX_GPU_WINDOW_H
#define AX_GPU_WINDOW_H

#include "backend/gpu/group.h"

enum { AX_MOST_SPANS = 4 };

/* Bytes of the group's memory. */
typedef struct ax_span {
    ax_offset begin, end;
} ax_span;

typedef struct ax_window {
    ax_backend_group *group;
    bool *is_wanted; /* By tile, for the caller to set. */
    char *bytes;     /* At the image's offsets. Only the spans are ever touched. */
    ax_span spans[AX_MOST_SPANS];
    int n_spans;
} ax_window;

/* The caller closes it either way. */
bool ax_open_window(ax_backend_group *group, ax_window *window, ax_backend_failure *failure);
void ax_close_window(ax_window *window);

/* Copy the wanted tiles from the device and back, with one copy for each span. They wait. */
bool ax_fetch_window(ax_window *window, ax_backend_failure *failure);
bool ax_store_window(const ax_window *window, ax_backend_failure *failure);

#define AX_IN_WINDOW(type, window, offset) ((type *)((window)->bytes + (offset)))

ax_device_block *ax_block_in_window(const ax_window *window, int32_t tile, int32_t block);

/* A field's offset, or 0 unless it is live. */
static inline ax_offset ax_field_in_window(const ax_window *window, int32_t tile, int32_t field)
{
    return AX_IN_WINDOW(ax_offset, window, window->group->tiles[tile].field_offsets)[field];
}

#endif
