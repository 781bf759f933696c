/* SOLVE: turns blocks of equations into plain arithmetic, by NEURON's methods. */
#ifndef AX_COMPILER_SOLVERS_H
#define AX_COMPILER_SOLVERS_H

#include "mechanisms/compiler/lowering.h"

/* n rows of n coefficients and a right-hand side. Zeros are AX_ZERO, and cost nothing. */
typedef struct ax_matrix {
    int32_t n;
    ax_id *entries;
} ax_matrix;

/* A block while it is solved. Its statements add to this each time it runs. */
typedef struct ax_equations {
    const ax_routine *routine;
    int32_t n;
    int32_t *slots; /* Of the unknowns. */
    ax_id *before;  /* Their values at the start of the step. */
    int32_t loop;   /* The one that the block runs in. */
    bool is_cnexp;  /* Each equation then advances its state at once. */
    ax_ids residuals;

    /* A kinetic scheme's linearised step. */
    ax_matrix matrix, conserved;
    bool *is_conserved; /* By row. */
    ax_id *volumes;
} ax_equations;

/* solve.c */

void ax_solve(ax_lowering *l, const ax_statement *solve);

/* With Crank-Nicolson, NEURON gives such a mechanism half a step, and extrapolates. */
bool ax_solves_half_steps(const ax_statement *solve);

void ax_run_equations(ax_lowering *l, ax_equations *equations);
ax_id *ax_present_unknowns(ax_lowering *l, const ax_equations *equations);

/* The block at hand, for a statement that must not be in a loop of unknown length. */
ax_equations *ax_gathering(ax_lowering *l);

static inline ax_id *ax_dt(const ax_lowering *l)
{
    return &l->values[l->symbols->dt->slot];
}

/* The slot that holds an unknown's derivative. */
static inline int32_t ax_rate_slot(const ax_lowering *l, int32_t slot)
{
    const ax_symbol *state = l->symbols->owners.items[slot];
    return state->derivative->slot + slot - state->slot;
}

/* explicit.c */

bool ax_suits_cnexp(const ax_statement *list);
void ax_add_differential_equation(ax_lowering *l, const ax_statement *equation);
void ax_add_euler_step(ax_lowering *l, const ax_equations *equations);
void ax_solve_by_runge_kutta(ax_lowering *l, ax_equations *equations);

/* newton.c: for a backward Euler step of a DERIVATIVE block, and for LINEAR and NONLINEAR. */

void ax_add_algebraic_equation(ax_lowering *l, const ax_statement *equation);
void ax_solve_by_newton(ax_lowering *l, ax_equations *equations);

/* Runs the block, and leaves its residuals in the equations. */
void ax_find_residuals(ax_lowering *l, ax_equations *equations);

/* What to take from the unknowns, given the Jacobian. It is overwritten. */
const ax_id *ax_find_errors(ax_lowering *l, const ax_equations *equations, ax_matrix jacobian,
                            const ax_id *residuals);

enum { AX_MOST_NEWTON_ITERATIONS = 50 };

/* differences.c: the same, for a block whose result depends on how often it is evaluated. */

void ax_solve_by_differences(ax_lowering *l, ax_equations *equations);

/* kinetic.c */

void ax_add_to_scheme(ax_lowering *l, const ax_statement *statement);
void ax_solve_scheme(ax_lowering *l, ax_equations *equations, bool is_steady_state);

/* matrix.c. Solving overwrites the matrix, and returns the solution. */

ax_matrix ax_zero_matrix(ax_unit *unit, int32_t n);

static inline ax_id *ax_row(ax_matrix matrix, int32_t row)
{
    return matrix.entries + (int64_t)row * (matrix.n + 1);
}

/* Pivots on the diagonal, in an order that keeps the matrix sparse. `is_last` may be NULL. */
const ax_id *ax_solve_sparse(ax_lowering *l, ax_matrix matrix, const bool *is_last);

/* Chooses pivots while running. */
const ax_id *ax_solve_pivoting(ax_lowering *l, ax_matrix matrix);

#endif
