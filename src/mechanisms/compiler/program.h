/* A mechanism between lowering and emitting, and the passes that work on it, in their order. */
#ifndef AX_COMPILER_PROGRAM_H
#define AX_COMPILER_PROGRAM_H

#include "mechanisms/compiler/lowering.h"

typedef enum {
    AX_UNSTORED,
    AX_STORED_IF_RECORDED, /* An output. */
    AX_STORED              /* A state. */
} ax_storage;

/* What a phase does, in the lowering's graph. */
typedef struct ax_phase_code {
    ax_ids effects;
    const ax_id *entry, *exit; /* By slot. NULL where the file has no such code. */
} ax_phase_code;

/* Functions of the voltage alone that AX_ADVANCE takes from a fit, as AX_OP_FITTED. */
typedef struct ax_fitted_functions {
    ax_graph *graph; /* In NEURON's order of operations; NULL if there are none. */
    ax_ids values;
    ax_graph *fallback; /* A kernel that works them out, for lanes that the fit has no value for. */
} ax_fitted_functions;

typedef struct ax_program {
    ax_lowering lowering;
    ax_phase_code phases[AX_N_PHASES];
    ax_id *fixed; /* By slot: the value that it keeps from INITIAL on, or zero. */

    ax_storage *storage; /* By slot. */
    int32_t *columns;    /* By slot, among the states or among the outputs. */
    int32_t n_states, n_outputs;
    ax_graph *kernels[AX_N_PHASES]; /* NULL where a phase does nothing. */
    ax_fitted_functions fitted;
    const bool *is_single[AX_N_PHASES]; /* By node; NULL where all are doubles. */
} ax_program;

/* phases.c */
void ax_lower_program(ax_program *program, ax_symbols *symbols);

/* storage.c: decides which variables need columns, and cuts out each phase's kernel. */
void ax_choose_storage(ax_program *program);
bool ax_is_recordable(const ax_symbol *symbol);

/* identity.c: names the columns, and digests the source. */
void ax_identify(const ax_program *program, ax_mechanism *mechanism);

/* linearity.c */
bool ax_instances_can_merge(const ax_program *program);
bool ax_is_a_leak(const ax_program *program);

/* separate.c: moves the costly functions of the voltage out of AX_ADVANCE, where that pays. */
void ax_separate_fitted(ax_program *program);

/* optimise.c */
void ax_optimise(ax_program *program);

/* narrowing.c: by node, for a kernel that is optimised. */
const bool *ax_choose_singles(const ax_program *program, const ax_graph *kernel,
                              const bool *is_exact);

/* emit.c: writes the kernels and the set-up program, and counts columns and operations. */
void ax_emit_program(const ax_program *program, ax_mechanism *mechanism);

#endif
