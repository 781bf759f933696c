/* Lets tiles of alike cells share their read-only arrays. Such tiles follow each other and ask for
 * their arrays in one order, so each array is compared only with its forerunner. */
#ifndef AX_BACKEND_SHELF_H
#define AX_BACKEND_SHELF_H

#include "support/memory.h"

typedef struct ax_shelved {
    char *bytes;
    int64_t n_bytes, capacity;
    /* For the back end: where it has put the array, and for which tile. */
    const void *address;
    int64_t offset;
    int32_t tile;
} ax_shelved;

/* Zero-initialised, this is empty. Set `next` to 0 for each tile. */
typedef struct ax_shelf {
    ax_shelved *items;
    int64_t next, count, capacity;
} ax_shelf;

/* Stores whether the back end has these very bytes already; no bytes are never known. The result
 * is valid until the next call, or NULL for lack of memory. */
ax_shelved *ax_shelve(ax_shelf *shelf, const void *bytes, int64_t n_bytes, bool *is_known);

void ax_release_shelf(ax_shelf *shelf);

#endif
