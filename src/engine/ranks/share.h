/* Shares a model's cells out among the ranks. Each rank works out the same division alone. */
#ifndef AX_ENGINE_RANKS_SHARE_H
#define AX_ENGINE_RANKS_SHARE_H

#include "engine/ranks/costs.h"

/* One rank's cells. */
typedef struct ax_share {
    const ax_costs *costs;
    int32_t n_cells;
    const ax_cell_ref *cells;     /* By rising number, in copy 0. */
    int32_t first_copy, n_copies; /* That it has of them. */
    double imbalance;             /* The costliest share over the mean. */
} ax_share;

/* By number, for qsort and bsearch. */
static inline int ax_compare_cells(const void *left, const void *right)
{
    const ax_cell_ref *a = left, *b = right;
    return a->population != b->population ? a->population - b->population : a->index - b->index;
}

/* Every rank gets a stretch of every large population, so that wrong guesses at costs and rates
 * fall on all alike. Coupled cells stay together. An ensemble is cut between its copies
 * instead, unless that would be much less even. */
axil_status ax_choose_share(const axil_model *model, int32_t rank, int32_t n_ranks, ax_arena *arena,
                            ax_share *out, axil_error **err);

#endif
