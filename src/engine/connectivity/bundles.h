/* The connections that one projection makes to one cell, in the model's order. They are a pure
 * function of the model, and take time in proportion to their number. */
#ifndef AX_ENGINE_CONNECTIVITY_BUNDLES_H
#define AX_ENGINE_CONNECTIVITY_BUNDLES_H

#include "engine/connectivity/sources.h"

typedef struct ax_bundle {
    const ax_projection *projection;
    const ax_sites *sites; /* NULL if the projection has none. */
    int32_t cell;          /* In its population. */
    int32_t count;
    int64_t first, stride; /* Of the edges or, where `source` is NULL, of the source cells. */
    /* Each is NULL where the projection's rule or its one value says it all. */
    const int32_t *source, *site;
    const double *weight, *delay_ms;
} ax_bundle;

/* What to work out besides the count and the sources. */
enum {
    AX_SOURCES_ONLY = 0,
    AX_WITH_SITES = 1,
    AX_WITH_WEIGHTS = 2,
    AX_WITH_DELAYS = 4,
    AX_WITH_ALL = 7
};

/* Holds what was drawn for the last bundle. Zero-initialised, it is empty. */
typedef struct ax_bundle_room {
    ax_source_list sources;
    int32_t *site;
    double *weight, *delay_ms;
    int64_t site_capacity, weight_capacity, delay_capacity;
} ax_bundle_room;

void ax_bundle_room_release(ax_bundle_room *room);

/* The bundle lasts until the room is used again. False if memory ran out. */
bool ax_expand_bundle(const axil_model *model, const ax_projection *projection, int32_t cell,
                      int parts, ax_bundle_room *room, ax_bundle *out);

/* A bundle's count without expanding it; where chance decides that, the projection's mean. */
double ax_expected_in_bundle(const axil_model *model, const ax_projection *projection,
                             int32_t cell);

/* The rest are of the bundle's n-th connection. This is its source's index in the population. */
static inline int32_t ax_source_in(const ax_bundle *b, int32_t n)
{
    return b->source ? b->source[n] : (int32_t)(b->first + n * b->stride);
}

static inline int32_t ax_site_in(const ax_bundle *b, int32_t n)
{
    return b->site ? b->site[n] : n % b->sites->count;
}

/* Among the cell's targets. */
static inline int32_t ax_target_in(const ax_bundle *b, int32_t n)
{
    return b->sites->target[ax_site_in(b, n)];
}

static inline double ax_weight_in(const ax_bundle *b, int32_t n)
{
    return b->weight ? b->weight[n] : b->projection->weight;
}

static inline double ax_delay_in(const ax_bundle *b, int32_t n)
{
    return b->delay_ms ? b->delay_ms[n] : b->projection->delay_ms;
}

/* Its place in the projection as the user gave it. `n_earlier` is how many connections the
 * projection makes to lower cells, and matters only where the count is by chance. */
static inline int64_t ax_row_in(const ax_bundle *b, int64_t n_earlier, int32_t n)
{
    const ax_projection *p = b->projection;
    if (ax_count_is_by_chance(p))
        return n_earlier + n;
    if (p->rule == AX_RULE_EDGES)
        return p->edges.row ? p->edges.row[b->first + n] : b->first + n;
    if (p->rule == AX_RULE_ALL || p->rule == AX_RULE_IN_DEGREE)
        return (int64_t)b->cell * b->count + n;
    return ax_source_in(b, n);
}

#endif
