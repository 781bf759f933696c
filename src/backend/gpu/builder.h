/* What the files that add one tile to an image share. Calls are false for lack of memory. */
#ifndef AX_GPU_BUILDER_H
#define AX_GPU_BUILDER_H

#include "backend/common/settings.h"
#include "backend/common/shelf.h"
#include "backend/gpu/image.h"

typedef struct ax_tile_builder {
    ax_image *image;
    ax_tile_plan *plan;
    ax_device_tile *tiles, *tile; /* The group's, and the one being added. */
    ax_shelf *shelf;
    const ax_offset *shared;     /* By mechanism id, */
    const int32_t *members;      /* as is this. */
    ax_offset *fields;           /* By number, for those that are live. */
    ax_instruments *instruments; /* The host's copy, or NULL. */
    ax_device_block **blocks;    /* As the plan's mechanisms, in one run of its arena. */
} ax_tile_builder;

/* Copies `count` elements to the end of the image, or zeros if they are NULL. */
#define AX_APPEND(image, elements, count)                                                          \
    ax_append(image, elements, (int64_t)(count) * (int64_t)sizeof *(elements))
ax_offset ax_append(ax_image *image, const void *data, int64_t bytes);

/* The same for what kernels only read, unless the tile before has it already. */
#define AX_SHARE(builder, elements, count)                                                         \
    ax_share_bytes(builder, elements, (int64_t)(count) * (int64_t)sizeof *(elements))
ax_offset ax_share_bytes(const ax_tile_builder *builder, const void *data, int64_t bytes);

static inline ax_offset ax_append_zeros(ax_image *image, int64_t n_doubles)
{
    return ax_append(image, NULL, n_doubles * (int64_t)sizeof(double));
}

/* An image begins with these, by rising id. */
static inline ax_offset ax_append_shared(ax_image *image, const ax_backend_settings *settings,
                                         double *const *shared, int32_t id)
{
    return AX_APPEND(image, shared[id], ax_count_shared(settings->mechanisms[id]));
}

/* How jobs and targets name a block. */
static inline int ax_block_offset(const ax_tile_builder *builder, int32_t block)
{
    return (int)((const char *)builder->blocks[block] - (const char *)builder->blocks[0]);
}

/* The mechanisms, with their targets and probes. After the fields and the instruments. */
bool ax_add_blocks(ax_tile_builder *builder);

/* After the blocks. */
bool ax_add_jobs(ax_tile_builder *builder);

#endif
