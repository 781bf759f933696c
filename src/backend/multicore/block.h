/* One mechanism's instances in a tile, and how its kernels are called. Kernels that are compiled at
 * run time see this, and reach the library only through its pointers. */
#ifndef AX_MULTICORE_BLOCK_H
#define AX_MULTICORE_BLOCK_H

#include "backend/backend.h"
#include "backend/common/address.h"
#include "backend/common/clocks.h"

/* A column that does not vary is one vector, and its mask of 0 sends every position there. */
typedef struct ax_column {
    const double *values;
    intptr_t position_mask;
} ax_column;

typedef struct ax_block_link {
    double *field; /* By slot, or NULL if it is not live. */
    ax_column fixed;
} ax_block_link;

typedef struct ax_block ax_block;
typedef struct ax_pass ax_pass;

/* Runs one phase for the whole block. AX_RECEIVE instead takes pass->delivery and those after it
 * that are for the same step and block, and moves pass->delivery past them. */
typedef void ax_block_kernel(const ax_block *block, ax_pass *pass);

/* Instances fill whole vectors. An ordered mechanism's are packed, in the model's order. */
struct ax_block {
    ax_block_kernel *const *kernels; /* By phase; NULL for one that it lacks. */
    const double *shared;
    int32_t id, count, n_positions, n_states, n_outputs, n_pointers;
    /* Aligned: each vector of instances lies over one vector of nodes, and `slots` has its first
     * slot. Otherwise instances are packed, and `slots` has each one's. */
    bool is_aligned;
    bool has_fields; /* Some link's is live. */
    bool is_electrode;
    const int32_t *slots;

    ax_column scale; /* Negative for padding. */
    const ax_column *constants;
    const ax_block_link *links;
    /* By vector, column and lane, so that a kernel's columns are fixed offsets from one pointer. */
    double *states, *outputs; /* The latter is NULL unless they are recorded. */

    /* By position, or NULL where the mechanism has no use for them. */
    const int32_t *cells, *sources;
    double *const *pointees;
    ax_mailboxes *mail;
};

/* By slot. Going up overwrites shunts with losses, and drives with open voltages. */
typedef struct ax_equations {
    double *shunt_uS, *drive_nA;
} ax_equations;

/* What the kernels of one tile share during a period. */
struct ax_pass {
    double t_ms, flag; /* These and the next two are as in ax_step. */
    int connection;
    uint64_t seed;

    double *v_mV;
    ax_equations equations;
    const double *capacitive_uS, *leak_drive_nA;
    int cable_shift; /* As the tile's. */

    const ax_delivery *delivery, *deliveries_end;
    const ax_event *events;
    const ax_address *targets; /* From first_target on. */
    int32_t first_target;

    /* For exact timing: each slot's piece, and the shares of it as in ax_step. */
    const double *start_ms, *length_ms;
    double time_share, length_share;
    ax_cell_clock *clocks; /* If they are here, they take the faults. */

    unsigned long long fault_key;
    unsigned long long *verdicts; /* By cell, where the settings outlast failures. */
    int32_t steps_done;           /* Once the present step is. */
    void (*emit)(ax_pass *pass, double time_ms, int32_t cell, int32_t source);
};

/* What a compiled set of mechanisms exports. */
typedef struct ax_kernel_tables {
    int32_t count;
    const uint64_t *keys;
    ax_block_kernel *const (*kernels)[AX_N_PHASES];
} ax_kernel_tables;

/* The index of an instance's first column among states or outputs. */
static inline intptr_t ax_first_column(intptr_t position, intptr_t n_columns, intptr_t lanes)
{
    return (position & -lanes) * n_columns + (position & (lanes - 1));
}

static inline void ax_lower_verdict(unsigned long long *verdict, unsigned long long other)
{
    if (other < *verdict)
        *verdict = other;
}

static inline void ax_note_fault(const ax_block *block, ax_pass *pass, intptr_t position, int cause,
                                 int line)
{
    if (cause == AX_NO_FAULT)
        return;
    int32_t cell = block->cells[position];
    uint64_t key = ax_fault_key(cell, block->id, line, cause);
    unsigned long long *least = pass->clocks ? &pass->clocks[cell].fault_key : &pass->fault_key;
    if (key < *least)
        *least = key;
    if (pass->verdicts && !pass->clocks)
        ax_lower_verdict(&pass->verdicts[cell], ax_verdict(pass->steps_done, key));
}

#endif
