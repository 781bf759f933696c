/* Lowering runs a file's code on nodes instead of numbers. Calls are inlined, both sides of a
 * branch are run and joined by selects, and loops are unrolled where their length is known. */
#ifndef AX_COMPILER_LOWERING_H
#define AX_COMPILER_LOWERING_H

#include "mechanisms/compiler/graph.h"
#include "mechanisms/compiler/symbols.h"

/* Rows for n_intervals + 1 arguments from `low` to `high`. Entries are functions of AX_OP_GRID. A
 * row has two columns for each: its value, and its rise to the next row. */
typedef struct ax_table {
    ax_id low, high;
    int32_t n_intervals, n_entries;
    const ax_id *entries;
} ax_table;

typedef struct ax_lowering {
    ax_unit *unit;
    ax_symbols *symbols;
    ax_graph *graph;
    ax_phase phase;
    const ax_routine *routine;

    ax_id *values;    /* By slot. */
    bool *is_written; /* By slot. */
    ax_id guard;      /* Where the code at hand really runs. Effects need it. */
    ax_id condition;  /* The same, counting only branches inside the present equations. */
    ax_ids effects;

    struct ax_equations *equations; /* Those being gathered, or NULL. */
    const ax_routine *tabulating;   /* The one whose table is being built, or NULL. */
    bool is_probing;                /* The currents are being evaluated at a raised voltage. */
    bool has_difference;            /* A conductance is found from those. */
    bool must_restart;              /* An array has just moved to memory. */
    int32_t depth, unrolled_passes, n_unknowns;

    AX_LIST(ax_table) tables;
    AX_LIST(ax_link) links;
    AX_LIST(ax_id *) spare_values;
} ax_lowering;

/* control.c */

/* A copy of the present values, to be given back. */
ax_id *ax_save_values(ax_lowering *l);
void ax_restore_values(ax_lowering *l, const ax_id *saved);
void ax_release_values(ax_lowering *l, ax_id *saved);

/* Bounds the compiler's own recursion. Undone by l->depth--. */
void ax_go_deeper(ax_lowering *l);

typedef void ax_lower_fn(ax_lowering *l, const void *code);

/* `no` may be NULL. */
void ax_lower_branch(ax_lowering *l, ax_id mask, ax_lower_fn *lower, const void *yes,
                     const void *no);

/* A loop at run time. `pass` lowers its body, perhaps several times, and returns where it is to go
 * on. If a lane wants over most_passes, that is a fault with this cause. */
typedef struct ax_loop {
    ax_id (*pass)(ax_lowering *l, const void *code);
    const void *code;
    int32_t most_passes;
    ax_fault_cause cause;
} ax_loop;
void ax_lower_loop(ax_lowering *l, ax_id enters, ax_loop loop);

/* An effect's number becomes the present line. */
void ax_add_effect(ax_lowering *l, ax_node effect);
void ax_add_fault(ax_lowering *l, ax_id mask, ax_fault_cause cause);

/* variables.c */

ax_id ax_read(ax_lowering *l, const ax_expression *name);
void ax_write(ax_lowering *l, const ax_expression *name, ax_id value);
void ax_set_slot(ax_lowering *l, int32_t slot, ax_id value);

/* For a name whose index, if any, must be known while compiling. */
int32_t ax_known_slot(ax_lowering *l, const ax_expression *name);

/* What a slot holds before any code has run. */
ax_id ax_default_value(ax_lowering *l, int32_t slot);
ax_id ax_supplied_parameter(ax_lowering *l, ax_parameter_role role);
int32_t ax_link_to(ax_lowering *l, const ax_symbol *ion_value, ax_ion_value value);

/* evaluate.c */

ax_id ax_evaluate(ax_lowering *l, const ax_expression *expression);
ax_id ax_evaluate_mask(ax_lowering *l, const ax_expression *expression);

/* execute.c */

void ax_execute(ax_lowering *l, const ax_statement *list);

/* Runs `body` with the routine's locals fresh, and returns its result. `arguments` may be NULL. */
ax_id ax_run(ax_lowering *l, const ax_routine *routine, const ax_statement *body,
             const ax_id *arguments);

/* All of one kind, in the file's order. */
void ax_run_blocks(ax_lowering *l, ax_block_kind kind);

/* tables.c */

ax_id ax_call_with_table(ax_lowering *l, const ax_routine *routine, ax_id argument);

/* Builds those that no code has called yet. */
void ax_build_remaining_tables(ax_lowering *l);

/* events.c */

void ax_start_watching(ax_lowering *l, const ax_statement *watch);
void ax_check_watches(ax_lowering *l);
void ax_lower_for_netcons(ax_lowering *l, const ax_statement *loop);

/* currents.c */

void ax_lower_currents(ax_lowering *l);

#endif
