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

/* The results are the functions, and there are none without a fit. A table's node has the place
 * of its column among the shared values as its index. */
typedef struct ax_setup_fit {
    ax_setup_code code;
    int64_t offset;
    bool is_single;
} ax_setup_fit;

/* The shared values are each curve's offset, that of the waves if it plays any, then numbers and
 * tables as the kernels first use them, then the curves and the waves. */
typedef struct ax_setup_program {
    ax_setup_code constants, shared;
    const int64_t *shared_offsets;
    int32_t n_tables;
    const ax_setup_table *tables;
    ax_setup_fit fit;
    int64_t end_of_tables;
} ax_setup_program;

extern const ax_setup_calls ax_interpreted_setup;

/* A lasting copy of what these results need. */
ax_setup_code ax_keep_code(ax_graph *graph, const ax_id *results, int32_t n_results);

typedef struct ax_setup_inputs {
    const ax_mechanism *mechanism;
    ax_conditions conditions;
    const double *parameters;
    double grid;
} ax_setup_inputs;

/* Of a node that does not change during a run. `values` has those before it. */
double ax_setup_value(const ax_node *node, const ax_setup_inputs *given, const double *values);

/* fitting.c: fills the fit, after the tables. The other counts doubles. */
void ax_fill_fit(const ax_setup_fit *fit, ax_setup_inputs given, double *scratch, double *shared);
int64_t ax_fit_scratch(const ax_setup_code *code);

#endif
