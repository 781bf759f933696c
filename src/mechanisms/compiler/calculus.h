/* Derivatives of a graph's values, and proofs that they are linear. */
#ifndef AX_COMPILER_CALCULUS_H
#define AX_COMPILER_CALCULUS_H

#include "mechanisms/compiler/graph.h"

/* How a value depends on some chosen nodes. */
typedef enum {
    AX_NOUGHT,       /* It is zero. */
    AX_FREE,         /* Not at all. */
    AX_PROPORTIONAL, /* A sum of them, each times something free. */
    AX_AFFINE,       /* That, plus something free. */
    AX_NONLINEAR     /* Or not proven otherwise. */
} ax_degree;

/* An ax_degree for every node, in the graph's notes. */
const int32_t *ax_find_degrees(ax_graph *graph, const ax_id *chosen, int32_t n_chosen);

/* Steps, loops and memory count as flat. */
void ax_differentiate(ax_graph *graph, const ax_id *values, int32_t n_values, ax_id by,
                      ax_id *derivatives);

/* `value` with one node replaced. It must depend on that through pure nodes alone. */
ax_id ax_substitute(ax_graph *graph, ax_id value, ax_id old, ax_id replacement);

#endif
