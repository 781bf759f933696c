/* Copies cells' states out of a back end's tiles, and back. */
#ifndef AX_BACKEND_COMMON_STATE_H
#define AX_BACKEND_COMMON_STATE_H

#include "backend/common/atlas.h"
#include "backend/state.h"

/* How to reach into a back end's tiles. Detectors are counted through a tile's cells. */
typedef struct ax_tile_access {
    void *storage;
    ax_value_finder *find;
    ax_mailboxes *(*mail)(void *storage, int32_t tile, int32_t block); /* NULL if it has none. */
    bool (*is_above)(void *storage, int32_t tile, int32_t detector);
    void (*set_above)(void *storage, int32_t tile, int32_t detector, bool is_above);
} ax_tile_access;

/* Visits one tile's cells, and then stores their states again if `writes`. */
bool ax_visit_tile_state(ax_atlas *atlas, int32_t tile, const ax_tile_access *access,
                         const ax_group_state *visitor, bool writes, ax_backend_failure *failure);

#endif
