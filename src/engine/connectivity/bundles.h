/* The connections that one projection makes to one cell, in the model's order. */
#ifndef AX_ENGINE_CONNECTIVITY_BUNDLES_H
#define AX_ENGINE_CONNECTIVITY_BUNDLES_H

#include "engine/model/model.h"

typedef struct ax_bundle {
    const ax_projection *projection;
    const ax_sites *sites;
    int32_t cell; /* In its population. */
    int64_t count;
    int64_t first, stride; /* Of the edges or, for the other rules, of the source cells. */
} ax_bundle;

static inline ax_bundle ax_bundle_to(const axil_model *model, const ax_projection *projection,
                                     int32_t cell)
{
    const ax_population *to = &model->populations[projection->to];
    int64_t n_from = model->populations[projection->from].count;
    ax_bundle b = {.projection = projection,
                   .sites = &projection->sites[cell % to->n_cell_types],
                   .cell = cell};
    switch (projection->rule) {
    case AX_RULE_ALL:
        b.count = n_from;
        b.stride = 1;
        break;
    case AX_RULE_ONE_TO_ONE:
        b.count = 1;
        b.first = cell;
        break;
    case AX_RULE_SHIFT:
        /* More sources than cells wrap round several times. */
        b.stride = to->count;
        b.first = (cell + b.stride - projection->shift) % b.stride;
        b.count = (n_from - b.first + b.stride - 1) / b.stride;
        break;
    case AX_RULE_EDGES:
        b.first = projection->edges.first[cell];
        b.count = projection->edges.first[cell + 1] - b.first;
        break;
    }
    return b;
}

/* The rest are of the bundle's n-th connection. This is its source's index in the population. */
static inline int32_t ax_source_in(const ax_bundle *b, int32_t n)
{
    const ax_projection *p = b->projection;
    return p->rule == AX_RULE_EDGES ? p->edges.source[b->first + n]
                                    : (int32_t)(b->first + n * b->stride);
}

static inline int32_t ax_site_in(const ax_bundle *b, int32_t n)
{
    const int32_t *site = b->projection->edges.site;
    return site ? site[b->first + n] : n % b->sites->count;
}

/* Among the cell's targets. */
static inline int32_t ax_target_in(const ax_bundle *b, int32_t n)
{
    return b->sites->target[ax_site_in(b, n)];
}

/* `each` is a column of the edge file, or NULL. */
static inline double ax_value_in(const ax_bundle *b, const double *each, double all, int64_t n)
{
    return each ? each[b->first + n] : all;
}

/* Its place in the projection as the user gave it. */
static inline int64_t ax_row_in(const ax_bundle *b, int32_t n)
{
    const ax_projection *p = b->projection;
    if (p->rule == AX_RULE_EDGES)
        return p->edges.row ? p->edges.row[b->first + n] : b->first + n;
    return p->rule == AX_RULE_ALL ? b->cell * b->count + n : ax_source_in(b, n);
}

#endif
