/* Chooses the method for a SOLVE statement. */
#include <string.h>

#include "mechanisms/compiler/solvers.h"

enum { MOST_UNKNOWNS = 256 };

typedef enum { CALL, CNEXP, EULER, STAY, RUNGE, IMPLICIT, SPARSE, ALGEBRAIC, NO_METHOD } method;

static const struct {
    const char *name; /* "" if none is given. */
    ax_block_kind block;
    method method;
} methods[] = {
    {"cnexp", AX_BLOCK_DERIVATIVE, CNEXP},
    {"derivimplicit", AX_BLOCK_DERIVATIVE, IMPLICIT},
    {"", AX_BLOCK_DERIVATIVE, STAY},
    {"euler", AX_BLOCK_DERIVATIVE, EULER},
    {"runge", AX_BLOCK_DERIVATIVE, RUNGE},
    {"sparse", AX_BLOCK_KINETIC, SPARSE},
    {"", AX_BLOCK_KINETIC, SPARSE},
    {"simeq", AX_BLOCK_LINEAR, ALGEBRAIC},
    {"sparse", AX_BLOCK_LINEAR, ALGEBRAIC},
    {"", AX_BLOCK_LINEAR, ALGEBRAIC},
    {"newton", AX_BLOCK_NONLINEAR, ALGEBRAIC},
    {"", AX_BLOCK_NONLINEAR, ALGEBRAIC},
};

static method method_of(const ax_statement *solve)
{
    const ax_code_block *block = solve->symbol->routine->block;
    /* A procedure's METHOD only says when the variable step would call it. */
    if (block->kind == AX_BLOCK_PROCEDURE || block->kind == AX_BLOCK_FUNCTION)
        return CALL;
    for (int i = 0; i < AX_COUNT_OF(methods); i++) {
        if (methods[i].block != block->kind ||
            strcmp(methods[i].name, solve->method ? solve->method : "") != 0)
            continue;
        bool falls_back =
            methods[i].method == CNEXP && (solve->is_steady_state || !ax_suits_cnexp(block->body));
        return falls_back ? IMPLICIT : methods[i].method;
    }
    return NO_METHOD;
}

bool ax_solves_half_steps(const ax_statement *solve)
{
    method chosen = method_of(solve);
    return chosen >= EULER && chosen <= SPARSE;
}

ax_id *ax_present_unknowns(ax_lowering *l, const ax_equations *equations)
{
    ax_id *values = AX_SCRATCH(l->unit, ax_id, equations->n);
    for (int32_t i = 0; i < equations->n; i++)
        values[i] = l->values[equations->slots[i]];
    return values;
}

static ax_equations list_unknowns(ax_lowering *l, const ax_routine *routine)
{
    AX_LIST(int32_t) slots = {0};
    for (int32_t i = 0; i < routine->unknowns.count; i++) {
        const ax_symbol *state = routine->unknowns.items[i];
        if (state->is_in_memory || state->derivative->is_in_memory)
            ax_reject(l->unit, routine->block->place,
                      "%s is solved for, so constants must decide its every index, and it may have "
                      "at most %d elements",
                      state->name, MOST_UNKNOWNS);
        for (int32_t k = 0; k < ax_slot_count(state); k++)
            AX_APPEND(l->unit, slots, state->slot + k);
    }
    if (slots.count > MOST_UNKNOWNS)
        ax_reject(l->unit, routine->block->place, "%s has %d unknowns; the most is %d",
                  routine->block->name, slots.count, MOST_UNKNOWNS);
    ax_equations equations = {.routine = routine, .n = slots.count, .slots = slots.items};
    equations.before = ax_present_unknowns(l, &equations);
    return equations;
}

void ax_run_equations(ax_lowering *l, ax_equations *equations)
{
    ax_equations *outer = l->equations;
    ax_id condition = l->condition;
    l->equations = equations;
    l->condition = AX_TRUE;
    equations->loop = l->graph->present_loop;
    equations->residuals.count = 0;
    ax_run(l, equations->routine, equations->routine->block->body, NULL);
    l->equations = outer;
    l->condition = condition;
}

ax_equations *ax_gathering(ax_lowering *l)
{
    if (l->equations->loop != l->graph->present_loop)
        ax_reject(l->unit, l->unit->place,
                  "constants must decide the length of a loop around an equation");
    return l->equations;
}

static void solve_steady_state(ax_lowering *l, ax_equations *equations, method chosen)
{
    ax_id dt = *ax_dt(l);
    *ax_dt(l) = ax_number(l->graph, 1e9);
    if (chosen == SPARSE) {
        ax_solve_scheme(l, equations, true);
    } else if (chosen != IMPLICIT) {
        ax_reject(l->unit, l->unit->place, "STEADYSTATE needs sparse or derivimplicit");
    } else if (l->symbols->is_threadsafe) {
        ax_warn_at(l->unit, l->unit->place,
                   "in a thread-safe file NEURON's STEADYSTATE derivimplicit takes a step of 1e-9 "
                   "ms, which leaves the states where they are; Axil does the same");
        *ax_dt(l) = ax_number(l->graph, 1e-9);
        ax_solve_by_newton(l, equations);
    } else {
        ax_solve_by_newton(l, equations);
    }
    *ax_dt(l) = dt;
}

static void solve_step(ax_lowering *l, ax_equations *equations, method chosen)
{
    equations->is_cnexp = chosen == CNEXP;
    if (chosen == STAY)
        ax_warn_at(l->unit, l->unit->place,
                   "without a METHOD, NEURON leaves these states where they are, and so does Axil; "
                   "add METHOD cnexp or derivimplicit");
    if (chosen == CNEXP || chosen == EULER || chosen == STAY)
        ax_run_equations(l, equations);
    if (chosen == EULER)
        ax_add_euler_step(l, equations);
    if (chosen == RUNGE)
        ax_solve_by_runge_kutta(l, equations);
    if (chosen == IMPLICIT || chosen == ALGEBRAIC)
        ax_solve_by_newton(l, equations);
    if (chosen == SPARSE)
        ax_solve_scheme(l, equations, false);
}

void ax_solve(ax_lowering *l, const ax_statement *solve)
{
    const ax_routine *routine = solve->symbol->routine;
    method chosen = method_of(solve);
    l->unit->place = solve->place;
    if (chosen == NO_METHOD)
        ax_reject(l->unit, solve->place,
                  "Axil cannot solve %s by %s; it has cnexp, derivimplicit, euler and runge for "
                  "DERIVATIVE, sparse for KINETIC, and newton for NONLINEAR",
                  solve->name, solve->method);
    if (chosen == CALL) {
        ax_run(l, routine, routine->block->body, NULL);
        return;
    }
    ax_go_deeper(l);
    ax_equations equations = list_unknowns(l, routine);
    if (solve->is_steady_state && chosen != ALGEBRAIC)
        solve_steady_state(l, &equations, chosen);
    else
        solve_step(l, &equations, chosen);
    if (l->unit->options.crank_nicolson && ax_solves_half_steps(solve))
        ax_add_euler_step(l, &equations);
    l->depth--;
}
