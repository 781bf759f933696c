/* Keeps a tile's read-only arrays. */
#include <string.h>

#include "backend/multicore/build.h"

static void *copy_bytes(const ax_tile_builder *builder, const void *bytes, int64_t n_bytes)
{
    void *copy =
        ax_arena_array(builder->kept, n_bytes, 1, (size_t)builder->vector_lanes * sizeof(double));
    return copy && n_bytes > 0 ? memcpy(copy, bytes, (size_t)n_bytes) : copy;
}

const void *ax_keep_bytes(const ax_tile_builder *builder, const void *bytes, int64_t n_bytes)
{
    if (!bytes || !builder->shelf)
        return bytes;
    bool is_known = false;
    ax_shelved *item = ax_shelve(builder->shelf, bytes, n_bytes, &is_known);
    if (item && !is_known)
        item->address = copy_bytes(builder, bytes, n_bytes);
    return item ? item->address : NULL;
}

/* One that does not vary stays the tile's own, and only keeps its place on the shelf. */
bool ax_keep_column(const ax_tile_builder *builder, const double *values, int64_t count,
                    ax_column *column)
{
    bool varies = ax_column_varies(values, count);
    const double *kept = AX_KEEP(builder, values, varies ? count : 0);
    if (kept && !varies)
        kept = copy_bytes(builder, values, builder->vector_lanes * (int64_t)sizeof *values);
    *column = (ax_column){kept, varies ? -1 : 0};
    return kept != NULL;
}
