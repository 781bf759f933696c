/* Gaussian elimination on nodes. */
#include "mechanisms/compiler/solvers.h"

static const double smallest_pivot = 1e-20; /* NEURON's. */

ax_matrix ax_zero_matrix(ax_unit *unit, int32_t n)
{
    ax_matrix matrix = {n, AX_SCRATCH(unit, ax_id, (int64_t)n * (n + 1))};
    for (int32_t i = 0; i < n * (n + 1); i++)
        matrix.entries[i] = AX_ZERO;
    return matrix;
}

/* Scales the pivot's row to a diagonal of one, and takes it out of the rows not yet done. */
static void eliminate(ax_lowering *l, ax_matrix matrix, int32_t pivot, bool *is_done)
{
    ax_graph *graph = l->graph;
    ax_id *source = ax_row(matrix, pivot);
    if (ax_is(graph, source[pivot], 0))
        ax_add_fault(l, AX_TRUE, AX_SINGULAR_SYSTEM);
    ax_id inverse = ax_over(graph, AX_ONE, source[pivot]);
    is_done[pivot] = true;
    source[pivot] = AX_ZERO;
    for (int32_t j = 0; j <= matrix.n; j++)
        source[j] = ax_times(graph, source[j], inverse);
    for (int32_t i = 0; i < matrix.n; i++) {
        ax_id *row = ax_row(matrix, i), factor = row[pivot];
        if (is_done[i] || ax_is(graph, factor, 0))
            continue;
        row[pivot] = AX_ZERO;
        for (int32_t j = 0; j <= matrix.n; j++)
            row[j] = ax_minus(graph, row[j], ax_times(graph, factor, source[j]));
    }
}

static const ax_id *substitute_back(ax_lowering *l, ax_matrix matrix, const int32_t *order)
{
    ax_id *solution = AX_SCRATCH(l->unit, ax_id, matrix.n);
    for (int32_t k = matrix.n - 1; k >= 0; k--) {
        const ax_id *row = ax_row(matrix, order[k]);
        ax_id value = row[matrix.n];
        for (int32_t later = matrix.n - 1; later > k; later--) {
            int32_t j = order[later];
            value = ax_minus(l->graph, value, ax_times(l->graph, row[j], solution[j]));
        }
        solution[order[k]] = value;
    }
    return solution;
}

/* Markowitz's bound on the entries that a pivot would fill. */
static int32_t fill_of(const ax_graph *graph, ax_matrix matrix, int32_t pivot, const bool *is_done)
{
    int32_t in_row = 0, in_column = 0;
    for (int32_t k = 0; k < matrix.n; k++) {
        if (is_done[k] || k == pivot)
            continue;
        in_row += !ax_is(graph, ax_row(matrix, pivot)[k], 0);
        in_column += !ax_is(graph, ax_row(matrix, k)[pivot], 0);
    }
    return in_row * in_column;
}

const ax_id *ax_solve_sparse(ax_lowering *l, ax_matrix matrix, const bool *is_last)
{
    int32_t n = matrix.n, *order = AX_SCRATCH(l->unit, int32_t, n);
    bool *is_done = AX_SCRATCH(l->unit, bool, n);
    for (int32_t k = 0; k < n; k++) {
        ax_spend(l->unit, (int64_t)n * n);
        int32_t least_cost = INT32_MAX;
        for (int32_t i = 0; i < n; i++) {
            int32_t cost = fill_of(l->graph, matrix, i, is_done) + (is_last && is_last[i]) * n * n;
            if (!is_done[i] && cost < least_cost)
                least_cost = cost, order[k] = i;
        }
        eliminate(l, matrix, order[k], is_done);
    }
    return substitute_back(l, matrix, order);
}

/* Swaps the two rows wherever the lower has the larger entry in this column. */
static void raise_larger(ax_graph *graph, ax_matrix matrix, int32_t column, int32_t lower_row)
{
    ax_id *upper = ax_row(matrix, column), *lower = ax_row(matrix, lower_row);
    if (ax_is(graph, lower[column], 0))
        return;
    ax_id size = AX_MAKE(graph, ABS, upper[column]);
    ax_id swaps =
        ax_is(graph, size, 0) ? AX_TRUE : ax_below(graph, size, AX_MAKE(graph, ABS, lower[column]));
    for (int32_t j = column; j <= matrix.n; j++) {
        ax_id above = upper[j];
        upper[j] = AX_MAKE(graph, SELECT, swaps, lower[j], above);
        lower[j] = AX_MAKE(graph, SELECT, swaps, above, lower[j]);
    }
}

const ax_id *ax_solve_pivoting(ax_lowering *l, ax_matrix matrix)
{
    ax_graph *graph = l->graph;
    int32_t *order = AX_SCRATCH(l->unit, int32_t, matrix.n);
    bool *is_done = AX_SCRATCH(l->unit, bool, matrix.n);
    ax_id is_singular = AX_FALSE;
    for (int32_t k = 0; k < matrix.n; k++) {
        for (int32_t i = k + 1; i < matrix.n; i++)
            raise_larger(graph, matrix, k, i);
        ax_id size = AX_MAKE(graph, ABS, ax_row(matrix, k)[k]);
        ax_id is_tiny = ax_below(graph, size, ax_number(graph, smallest_pivot));
        is_singular = AX_MAKE(graph, OR, is_singular, is_tiny);
        eliminate(l, matrix, order[k] = k, is_done);
    }
    ax_add_fault(l, is_singular, AX_SINGULAR_SYSTEM);
    return substitute_back(l, matrix, order);
}
