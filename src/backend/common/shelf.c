#include "backend/common/shelf.h"

#include <stdlib.h>
#include <string.h>

ax_shelved *ax_shelve(ax_shelf *shelf, const void *bytes, int64_t n_bytes, bool *is_known)
{
    if (shelf->next == shelf->count) {
        if (!AX_RESERVE(shelf->items, shelf->capacity, shelf->count + 1))
            return NULL;
        shelf->items[shelf->count++] = (ax_shelved){0};
    }
    ax_shelved *item = &shelf->items[shelf->next++];
    *is_known =
        n_bytes > 0 && n_bytes == item->n_bytes && memcmp(item->bytes, bytes, (size_t)n_bytes) == 0;
    if (*is_known)
        return item;
    if (!AX_RESERVE(item->bytes, item->capacity, n_bytes))
        return NULL;
    item->n_bytes = n_bytes;
    if (n_bytes > 0)
        memcpy(item->bytes, bytes, (size_t)n_bytes);
    return item;
}

void ax_release_shelf(ax_shelf *shelf)
{
    for (int64_t i = 0; i < shelf->count; i++)
        free(shelf->items[i].bytes);
    free(shelf->items);
    *shelf = (ax_shelf){0};
}
