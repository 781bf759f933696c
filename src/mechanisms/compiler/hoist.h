/* Gives the values that kernels need and that never change a place to be kept: a constant column
 * if they follow from an instance's parameters, and otherwise one among the shared values. */
#ifndef AX_COMPILER_HOIST_H
#define AX_COMPILER_HOIST_H

#include "mechanisms/compiler/program.h"
#include "mechanisms/compiler/setup.h"

typedef struct ax_hoisted {
    const ax_program *program;
    ax_graph *graph;
    ax_ids constants, shared;
    AX_LIST(int64_t) shared_offsets;
    AX_LIST(ax_setup_table) tables;
    int32_t *table_numbers; /* By the lowering's tables: one more than its place here, or zero. */
    ax_setup_fit fit;
    int64_t n_shared;
} ax_hoisted;

ax_hoisted ax_begin_hoisting(const ax_program *program);

/* By a kernel's node: its like in the hoisted graph, for those that do not vary. */
const ax_id *ax_import_invariants(ax_hoisted *hoisted, const ax_graph *kernel);

int32_t ax_constant_column(ax_hoisted *hoisted, ax_id value);
int64_t ax_shared_offset(ax_hoisted *hoisted, ax_id value);
int64_t ax_table_offset(ax_hoisted *hoisted, int32_t table);

/* Makes room for the program's fit, once. */
int64_t ax_add_fit(ax_hoisted *hoisted, bool is_single);

void ax_finish_hoisting(ax_hoisted *hoisted, ax_mechanism *mechanism);

#endif
