/* Fills a tile from its plan. These calls are false for lack of memory. */
#ifndef AX_MULTICORE_BUILD_H
#define AX_MULTICORE_BUILD_H

#include "backend/common/atlas.h"
#include "backend/common/shelf.h"
#include "backend/multicore/tile.h"

typedef struct ax_tile_builder {
    ax_tile_plan *plan;
    int32_t vector_lanes;
    double *const *shared; /* By mechanism id, as is the next. */
    ax_block_kernel *const *const *kernels;
    ax_arena *kept;
    ax_shelf *shelf; /* NULL while only planning: then nothing is copied. */
} ax_tile_builder;

/* Nodes, joints, detectors and clocks. */
bool ax_build_cable(const ax_tile_builder *builder, ax_tile *tile);

/* Then the live fields. */
bool ax_build_fields(const ax_tile_builder *builder, ax_tile *tile);

/* Then mechanisms, targets and probes. */
bool ax_build_blocks(const ax_tile_builder *builder, ax_tile *tile);

/* For a tile that is built. The builder's plan is the revision's. */
bool ax_revise_tile(const ax_tile_builder *builder, ax_revision *revision, ax_tile *tile);

/* NULL for a value that the tile does not store. */
double *ax_tile_value(const ax_tile *tile, int32_t vector_lanes, ax_location where);

/* Sets the census's positions, and the block's layout and slots. */
bool ax_choose_positions(const ax_tile_builder *builder, const ax_census *all, ax_block *block);

/* A copy that is never written, and may be another tile's too. NULL for lack of memory. */
#define AX_KEEP(builder, elements, count)                                                          \
    ax_keep_bytes(builder, elements, (int64_t)(count) * (int64_t)sizeof *(elements))
const void *ax_keep_bytes(const ax_tile_builder *builder, const void *bytes, int64_t n_bytes);

/* The cable's arrays one after another in the plan's arena, each of *count values. NULL for lack of
 * memory. */
const double *ax_plan_cable(ax_tile_plan *plan, int64_t *count, int *shift);

/* Copies whole vectors of values, or only the first if they do not vary. */
bool ax_keep_column(const ax_tile_builder *builder, const double *values, int64_t count,
                    ax_column *column);

static inline double *ax_new_vectors(const ax_tile_builder *builder, int64_t n_doubles)
{
    return ax_arena_array(builder->kept, n_doubles, sizeof(double),
                          (size_t)builder->vector_lanes * sizeof(double));
}

#endif
