/* The optimiser's passes. Each copies a kernel node by node, and makes some nodes differently.
 *
 * They change rounding, by a few units in the last place, so they leave alone what is exact: the
 * values whose last bit can decide a comparison or an event's time as it does in NEURON. */
#ifndef AX_COMPILER_REWRITE_H
#define AX_COMPILER_REWRITE_H

#include "mechanisms/compiler/graph.h"

typedef struct ax_rewrite {
    ax_graph *from, *to;
    /* By node of `from`. Uses that serve only recording are not counted. */
    ax_id *copies;
    const int32_t *uses;
    const bool *is_exact;
    const void *plan; /* Whatever the pass prepared. */
} ax_rewrite;

typedef struct ax_pass {
    const void *(*prepare)(const ax_rewrite *rewrite); /* May be NULL. */
    /* For a node that varies. Zero asks for a plain copy. */
    ax_id (*remake)(const ax_rewrite *rewrite, ax_id id);
} ax_pass;

extern const ax_pass ax_expand_powers, ax_share_exponentials, ax_gather_factors,
    ax_share_reciprocals, ax_fuse_multiply_adds;

/* x to a whole power of at least one, by squaring. */
ax_id ax_raise(ax_graph *graph, ax_id x, int power);

#endif
