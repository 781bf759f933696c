/* Newton's method, with exact derivatives. NEURON takes differences and stops at a relative change
 * of 1e-6; both reach the same root. Equations that are linear take one step and no loop. */
#include "mechanisms/compiler/calculus.h"
#include "mechanisms/compiler/solvers.h"

static const double relative_tolerance = 1e-6, absolute_tolerance = 1e-14;

void ax_add_algebraic_equation(ax_lowering *l, const ax_statement *equation)
{
    ax_equations *equations = ax_gathering(l);
    if (l->condition != AX_TRUE)
        ax_reject(l->unit, equation->place, "constants must decide an `if` around an equation");
    ax_id left = ax_evaluate(l, equation->target);
    ax_id residual = ax_minus(l->graph, left, ax_evaluate(l, equation->value));
    AX_APPEND(l->unit, equations->residuals, residual);
}

static bool is_differential(const ax_equations *equations)
{
    return equations->routine->block->kind == AX_BLOCK_DERIVATIVE;
}

void ax_find_residuals(ax_lowering *l, ax_equations *equations)
{
    ax_graph *graph = l->graph;
    ax_run_equations(l, equations);
    for (int32_t i = 0; is_differential(equations) && i < equations->n; i++) {
        int32_t slot = equations->slots[i];
        ax_id change = ax_minus(graph, l->values[slot], equations->before[i]);
        ax_id residual =
            ax_minus(graph, ax_over(graph, change, *ax_dt(l)), l->values[ax_rate_slot(l, slot)]);
        AX_APPEND(l->unit, equations->residuals, residual);
    }
    if (equations->residuals.count != equations->n)
        ax_reject(l->unit, equations->routine->block->place,
                  "%s has %d equations for %d states; the numbers must be equal",
                  equations->routine->block->name, equations->residuals.count, equations->n);
}

static ax_matrix find_jacobian(ax_lowering *l, const ax_equations *equations, const ax_id *unknowns)
{
    ax_matrix jacobian = ax_zero_matrix(l->unit, equations->n);
    ax_id *column = AX_SCRATCH(l->unit, ax_id, equations->n);
    for (int32_t j = 0; j < equations->n; j++) {
        ax_differentiate(l->graph, equations->residuals.items, equations->n, unknowns[j], column);
        for (int32_t i = 0; i < equations->n; i++)
            ax_row(jacobian, i)[j] = column[i];
    }
    return jacobian;
}

const ax_id *ax_find_errors(ax_lowering *l, const ax_equations *equations, ax_matrix jacobian,
                            const ax_id *residuals)
{
    for (int32_t i = 0; i < equations->n; i++)
        ax_row(jacobian, i)[equations->n] = residuals[i];
    return is_differential(equations) ? ax_solve_sparse(l, jacobian, NULL)
                                      : ax_solve_pivoting(l, jacobian);
}

/* Returns where it has not converged. */
static ax_id take_step(ax_lowering *l, const ax_equations *equations, ax_matrix jacobian)
{
    ax_graph *graph = l->graph;
    const ax_id *errors = ax_find_errors(l, equations, jacobian, equations->residuals.items);
    ax_id has_converged = AX_TRUE;
    for (int32_t i = 0; i < equations->n; i++) {
        ax_id value = ax_minus(graph, l->values[equations->slots[i]], errors[i]);
        ax_set_slot(l, equations->slots[i], value);
        ax_id bound = AX_MAKE(graph, ABS, value);
        bound = ax_times(graph, bound, ax_number(graph, relative_tolerance));
        bound = ax_plus(graph, bound, ax_number(graph, absolute_tolerance));
        ax_id is_small = AX_MAKE(graph, AT_MOST, AX_MAKE(graph, ABS, errors[i]), bound);
        has_converged = ax_both(graph, has_converged, is_small);
    }
    return AX_MAKE(graph, NOT, has_converged);
}

static ax_id iterate(ax_lowering *l, const void *code)
{
    ax_equations equations = *(const ax_equations *)code;
    equations.residuals = (ax_ids){0};
    const ax_id *unknowns = ax_present_unknowns(l, &equations);
    /* Until the loop carries the unknowns, it is only finding out that it must. */
    bool are_carried = true;
    for (int32_t i = 0; i < equations.n; i++) {
        if (ax_node_of(l->graph, unknowns[i]).loop == l->graph->present_loop)
            continue;
        l->values[equations.slots[i]] = ax_leaf(l->graph, AX_OP_UNKNOWN, l->n_unknowns++);
        are_carried = false;
    }
    ax_find_residuals(l, &equations);
    return are_carried ? take_step(l, &equations, find_jacobian(l, &equations, unknowns)) : AX_TRUE;
}

static bool are_within(const int32_t *degrees, ax_ids values, ax_degree highest)
{
    for (int32_t i = 0; i < values.count; i++)
        if (degrees[values.items[i]] > (int32_t)highest)
            return false;
    return true;
}

typedef struct trial {
    bool has_memory;    /* Or it has effects, or changes the unknowns. */
    ax_matrix jacobian; /* Without entries unless the equations are linear. */
} trial;

/* Evaluates the block twice on unknowns, and undoes that. */
static trial try_block(ax_lowering *l, ax_equations *equations)
{
    ax_id *outside = ax_save_values(l);
    int32_t n_effects = l->effects.count;
    for (int32_t i = 0; i < equations->n; i++)
        l->values[equations->slots[i]] = ax_leaf(l->graph, AX_OP_UNKNOWN, l->n_unknowns++);
    const ax_id *unknowns = ax_present_unknowns(l, equations);
    ax_find_residuals(l, equations);
    ax_id *after_first = ax_save_values(l);
    /* A LINEAR block is evaluated only once. */
    bool is_repeated = equations->routine->block->kind != AX_BLOCK_LINEAR;
    if (is_repeated)
        ax_find_residuals(l, equations);

    trial found = {.has_memory = is_repeated && l->effects.count != n_effects};
    for (int32_t slot = 0; slot < l->symbols->owners.count; slot++)
        found.has_memory |= l->values[slot] != after_first[slot];
    for (int32_t i = 0; i < equations->n; i++)
        found.has_memory |= l->values[equations->slots[i]] != unknowns[i];
    const int32_t *degrees = ax_find_degrees(l->graph, unknowns, equations->n);
    if (!found.has_memory && are_within(degrees, equations->residuals, AX_AFFINE))
        found.jacobian = find_jacobian(l, equations, unknowns);
    ax_restore_values(l, outside);
    ax_release_values(l, outside);
    ax_release_values(l, after_first);
    l->effects.count = n_effects;
    return found;
}

void ax_solve_by_newton(ax_lowering *l, ax_equations *equations)
{
    trial found = try_block(l, equations);
    if (found.has_memory) {
        ax_solve_by_differences(l, equations);
    } else if (found.jacobian.entries) {
        ax_find_residuals(l, equations);
        take_step(l, equations, found.jacobian);
    } else {
        ax_lower_loop(l, AX_TRUE,
                      (ax_loop){iterate, equations, AX_MOST_NEWTON_ITERATIONS, AX_NO_CONVERGENCE});
    }
    /* So that what the block assigns agrees with the solution. */
    if (equations->routine->block->kind != AX_BLOCK_LINEAR)
        ax_run_equations(l, equations);
}
