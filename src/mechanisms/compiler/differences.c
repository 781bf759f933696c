/* Newton's method with NEURON's evaluations, in its order: central differences for the Jacobian,
 * which is kept while the unknowns move little. A block that counts down a timer or clamps a state
 * gives NEURON's numbers only so. */
#include "mechanisms/compiler/solvers.h"

static const double relative_step = 0.02, least_step = 1e-6;
static const double stale_change = 0.05, converged_change = 1e-6, negligible = 1e-8;

typedef struct iteration {
    ax_equations *equations;
    ax_matrix jacobian;
} iteration;

/* Loops carry only slots. These two are free between evaluations of the block. */
static ax_id *residual_of(const ax_lowering *l, const ax_equations *equations, int32_t i)
{
    const ax_symbol *state = l->symbols->owners.items[equations->slots[i]];
    return &l->values[state->residual->slot + equations->slots[i] - state->slot];
}

static ax_id *is_unfinished(const ax_lowering *l, const ax_equations *equations)
{
    return &l->values[equations->routine->result];
}

static const ax_id *evaluate(ax_lowering *l, ax_equations *equations)
{
    equations->residuals = (ax_ids){0};
    ax_find_residuals(l, equations);
    for (int32_t i = 0; i < equations->n; i++)
        *residual_of(l, equations, i) = equations->residuals.items[i];
    return equations->residuals.items;
}

static const ax_id *evaluate_moved(ax_lowering *l, ax_equations *equations, int32_t j, ax_id by)
{
    int32_t slot = equations->slots[j];
    ax_set_slot(l, slot, ax_plus(l->graph, l->values[slot], by));
    return evaluate(l, equations);
}

/* The order of NEURON's table of names: by first letter, then the latest declared first. */
static bool is_probed_before(const ax_lowering *l, int32_t slot, int32_t other_slot)
{
    const ax_symbol *own = l->symbols->owners.items[slot];
    const ax_symbol *other = l->symbols->owners.items[other_slot];
    if (own->name[0] != other->name[0])
        return own->name[0] < other->name[0];
    return own == other ? slot < other_slot : slot > other_slot;
}

static const int32_t *order_probes(const ax_lowering *l, const ax_equations *equations)
{
    int32_t *order = AX_SCRATCH(l->unit, int32_t, equations->n);
    for (int32_t j = 0; j < equations->n; j++) {
        int32_t rank = 0;
        for (int32_t k = 0; k < equations->n; k++)
            rank += is_probed_before(l, equations->slots[k], equations->slots[j]);
        order[rank] = j;
    }
    return order;
}

static ax_matrix find_jacobian(ax_lowering *l, ax_equations *equations)
{
    ax_graph *graph = l->graph;
    ax_matrix jacobian = ax_zero_matrix(l->unit, equations->n);
    const int32_t *order = order_probes(l, equations);
    for (int32_t k = 0; k < equations->n; k++) {
        int32_t j = order[k];
        ax_id step = AX_MAKE(graph, ABS, l->values[equations->slots[j]]);
        step = ax_times(graph, step, ax_number(graph, relative_step));
        step = AX_MAKE(graph, MAX, step, ax_number(graph, least_step));
        ax_id span = ax_plus(graph, step, step);
        const ax_id *high = evaluate_moved(l, equations, j, step);
        const ax_id *low = evaluate_moved(l, equations, j, AX_MAKE(graph, NEGATE, span));
        for (int32_t i = 0; i < equations->n; i++)
            ax_row(jacobian, i)[j] = ax_over(graph, ax_minus(graph, high[i], low[i]), span);
        evaluate_moved(l, equations, j, step);
    }
    return jacobian;
}

/* Corrects the unknowns, and returns the largest relative change. */
static ax_id correct(ax_lowering *l, const iteration *state)
{
    ax_graph *graph = l->graph;
    const ax_equations *equations = state->equations;
    ax_matrix jacobian = ax_zero_matrix(l->unit, equations->n);
    ax_id *residuals = AX_SCRATCH(l->unit, ax_id, equations->n), largest = AX_ZERO;
    for (int32_t i = 0; i < equations->n; i++) {
        residuals[i] = *residual_of(l, equations, i);
        for (int32_t j = 0; j < equations->n; j++)
            ax_row(jacobian, i)[j] = ax_row(state->jacobian, i)[j];
    }
    const ax_id *errors = ax_find_errors(l, equations, jacobian, residuals);
    for (int32_t i = 0; i < equations->n; i++) {
        ax_id value = l->values[equations->slots[i]], size = AX_MAKE(graph, ABS, value);
        ax_id counts = ax_below(graph, ax_number(graph, negligible), size);
        ax_id change = ax_over(graph, AX_MAKE(graph, ABS, errors[i]), size);
        largest = AX_MAKE(graph, MAX, AX_MAKE(graph, SELECT, counts, change, AX_ZERO), largest);
        ax_set_slot(l, equations->slots[i], ax_minus(graph, value, errors[i]));
    }
    return largest;
}

static ax_id iterate_with_jacobian(ax_lowering *l, const void *code)
{
    ax_graph *graph = l->graph;
    const iteration *state = code;
    ax_id change = correct(l, state);
    const ax_id *residuals = evaluate(l, state->equations);
    ax_id is_done = AX_MAKE(graph, AT_MOST, change, ax_number(graph, converged_change));
    for (int32_t i = 0; i < state->equations->n; i++) {
        ax_id size = AX_MAKE(graph, ABS, residuals[i]);
        is_done =
            ax_both(graph, is_done, AX_MAKE(graph, AT_MOST, size, ax_number(graph, negligible)));
    }
    ax_id goes_on = AX_MAKE(graph, NOT, is_done);
    *is_unfinished(l, state->equations) = ax_mask_as_number(graph, goes_on);
    return ax_both(graph, goes_on, AX_MAKE(graph, AT_MOST, change, ax_number(graph, stale_change)));
}

static ax_id iterate_with_new_jacobian(ax_lowering *l, const void *code)
{
    iteration state = *(const iteration *)code;
    state.jacobian = find_jacobian(l, state.equations);
    ax_lower_loop(l, AX_TRUE,
                  (ax_loop){iterate_with_jacobian, &state, AX_MOST_NEWTON_ITERATIONS, AX_NO_FAULT});
    return ax_number_as_mask(l->graph, *is_unfinished(l, state.equations));
}

void ax_solve_by_differences(ax_lowering *l, ax_equations *equations)
{
    ax_lower_loop(l, AX_TRUE,
                  (ax_loop){iterate_with_new_jacobian, &(iteration){.equations = equations},
                            AX_MOST_NEWTON_ITERATIONS, AX_NO_CONVERGENCE});
    *is_unfinished(l, equations) = AX_ZERO;
    for (int32_t i = 0; i < equations->n; i++)
        *residual_of(l, equations, i) = AX_ZERO;
}
