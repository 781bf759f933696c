/* What is known before a run is worked out then, by interpreting its graph. */
#ifndef AX_COMPILER_SETUP_H
#define AX_COMPILER_SETUP_H

#include "mechanisms/compiler/graph.h"

typedef struct ax_setup_code {
    int32_t n_nodes, n_results;
    const ax_node *nodes;
    const ax_id *results;
} ax_setup_code;

/* The results are its two bounds, then its entries. */
typedef struct ax_setup_table {
    ax_setup_code code;
    int32_t n_intervals;
    int64_t offset;
} ax_setup_table;

/* The shared values are each curve's offset, that of the waves if it plays any, then numbers and
 * tables as the kernels first use them, then the curves and the waves. */
typedef struct ax_setup_program {
    ax_setup_code constants, shared;
    const int64_t *shared_offsets;
    int32_t n_tables;
    const ax_setup_table *tables;
    int64_t end_of_tables;
} ax_setup_program;

extern const ax_setup_calls ax_interpreted_setup;

/* A lasting copy of what these results need. */
ax_setup_code ax_keep_code(ax_graph *graph, const ax_id *results, int32_t n_results);

#endif
