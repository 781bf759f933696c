#include "mechanisms/compiler/calculus.h"

static ax_degree degree_of_sum(ax_degree a, ax_degree b)
{
    bool is_mixed = AX_MIN(a, b) == AX_FREE && AX_MAX(a, b) == AX_PROPORTIONAL;
    return is_mixed ? AX_AFFINE : AX_MAX(a, b);
}

static ax_degree degree_of_product(ax_degree a, ax_degree b)
{
    return AX_MIN(a, b) <= AX_FREE ? AX_MAX(a, b) : AX_NONLINEAR;
}

static ax_degree degree_of(ax_node node, const int32_t *degrees)
{
    ax_degree x[AX_MAX_OPERANDS] = {0}, highest = AX_FREE;
    for (int k = 0; k < ax_operations[node.op].n_operands; k++) {
        x[k] = (ax_degree)degrees[node.operands[k]];
        highest = AX_MAX(highest, x[k]);
    }
    switch (node.op) {
    case AX_OP_NUMBER:
        return node.number == 0 ? AX_NOUGHT : AX_FREE;
    case AX_OP_ADD:
    case AX_OP_SUBTRACT:
        return degree_of_sum(x[0], x[1]);
    case AX_OP_NEGATE:
        return x[0];
    case AX_OP_MULTIPLY:
        return degree_of_product(x[0], x[1]);
    case AX_OP_DIVIDE:
        return x[1] <= AX_FREE ? x[0] : AX_NONLINEAR;
    case AX_OP_SELECT:
        return x[0] <= AX_FREE ? degree_of_sum(x[1], x[2]) : AX_NONLINEAR;
    case AX_OP_RESULT:
        return AX_NONLINEAR;
    default:
        return highest == AX_FREE ? AX_FREE : AX_NONLINEAR;
    }
}

const int32_t *ax_find_degrees(ax_graph *graph, const ax_id *chosen, int32_t n_chosen)
{
    int32_t *degrees = ax_fresh_notes(graph);
    for (int32_t i = 0; i < n_chosen; i++)
        degrees[chosen[i]] = AX_PROPORTIONAL;
    for (ax_id id = 1; id < graph->nodes.count; id++)
        if (degrees[id] != AX_PROPORTIONAL)
            degrees[id] = (int32_t)degree_of(ax_node_of(graph, id), degrees);
    return degrees;
}

enum { WANTED = -1 };

/* Notes in which the values and their pure operands, back to `first`, are WANTED. */
static ax_id *note_sources(ax_graph *graph, const ax_id *values, int32_t n_values, ax_id first)
{
    ax_id *notes = ax_fresh_notes(graph);
    for (int32_t i = 0; i < n_values; i++)
        notes[values[i]] = values[i] > first ? WANTED : 0;
    for (ax_id id = graph->nodes.count - 1; id > first; id--) {
        ax_node node = ax_node_of(graph, id);
        if (ax_operations[node.op].kind >= AX_PINNED)
            notes[id] = 0;
        for (int k = 0; notes[id] && k < ax_operations[node.op].n_operands; k++)
            notes[node.operands[k]] = node.operands[k] > first ? WANTED : 0;
    }
    return notes;
}

/* For functions without a rule. Newton's method needs no better. */
static ax_id central_difference(ax_graph *graph, ax_node node, int k)
{
    ax_id x = node.operands[k], size = AX_MAKE(graph, ABS, x);
    size = ax_plus(graph, size, ax_number(graph, 1e-6));
    ax_id step = ax_times(graph, size, ax_number(graph, 1e-6));
    node.operands[k] = ax_plus(graph, x, step);
    ax_id above = ax_make(graph, node);
    node.operands[k] = ax_minus(graph, x, step);
    ax_id rise = ax_minus(graph, above, ax_make(graph, node));
    return ax_over(graph, rise, ax_plus(graph, step, step));
}

/* The derivative of a node by its k-th operand. */
static ax_id partial(ax_graph *graph, ax_id id, int k)
{
    ax_node node = ax_node_of(graph, id);
    ax_id a = node.operands[0], b = node.operands[1];
    switch (node.op) {
    case AX_OP_ADD:
        return AX_ONE;
    case AX_OP_SUBTRACT:
        return k == 0 ? AX_ONE : ax_number(graph, -1);
    case AX_OP_NEGATE:
        return ax_number(graph, -1);
    case AX_OP_MULTIPLY:
        return k == 0 ? b : a;
    case AX_OP_DIVIDE:
        return k == 0 ? ax_over(graph, AX_ONE, b) : AX_MAKE(graph, NEGATE, ax_over(graph, id, b));
    case AX_OP_MIN:
    case AX_OP_MAX:
        return ax_mask_as_number(graph, AX_MAKE(graph, EQUAL, id, node.operands[k]));
    case AX_OP_ABS: {
        ax_id is_negative = ax_below(graph, a, AX_ZERO);
        return AX_MAKE(graph, SELECT, is_negative, ax_number(graph, -1), AX_ONE);
    }
    case AX_OP_SQRT:
        return ax_over(graph, ax_number(graph, 0.5), id);
    case AX_OP_EXP:
        return id;
    case AX_OP_LOG:
        return ax_over(graph, AX_ONE, a);
    case AX_OP_POWER:
        if (k == 1)
            return ax_times(graph, id, AX_MAKE(graph, LOG, a));
        return ax_times(graph, b, AX_MAKE(graph, POWER, a, ax_minus(graph, b, AX_ONE)));
    case AX_OP_INTERPOLATE:
        node.op = AX_OP_LOOK_UP, node.number += 1, node.operands[1] = 0; /* The row's rise. */
        return k == 1 ? ax_make(graph, node) : AX_ZERO;
    case AX_OP_LIBRARY:
    case AX_OP_CURVE:
        return central_difference(graph, node, k);
    default:
        return AX_ZERO;
    }
}

static ax_id or_zero(ax_id id)
{
    return id ? id : AX_ZERO;
}

static ax_id derivative_of(ax_graph *graph, ax_id id, const ax_id *known)
{
    ax_node node = ax_node_of(graph, id);
    if (node.op == AX_OP_SELECT)
        return AX_MAKE(graph, SELECT, node.operands[0], or_zero(known[node.operands[1]]),
                       or_zero(known[node.operands[2]]));
    ax_id sum = AX_ZERO;
    for (int k = 0; k < ax_operations[node.op].n_operands; k++) {
        ax_id inner = or_zero(known[node.operands[k]]);
        if (ax_is(graph, inner, 0))
            continue;
        ax_id outer = partial(graph, id, k);
        /* A root is infinitely steep at zero, where states often start. */
        if (node.op == AX_OP_SQRT || node.op == AX_OP_POWER)
            outer = AX_MAKE(graph, SELECT, AX_MAKE(graph, EQUAL, node.operands[0], AX_ZERO),
                            AX_ZERO, outer);
        sum = ax_plus(graph, sum, ax_times(graph, outer, inner));
    }
    return sum;
}

void ax_differentiate(ax_graph *graph, const ax_id *values, int32_t n_values, ax_id by,
                      ax_id *derivatives)
{
    ax_id end = graph->nodes.count, *known = note_sources(graph, values, n_values, by);
    known[by] = AX_ONE;
    for (ax_id id = by + 1; id < end; id++)
        if (known[id] == WANTED)
            known[id] = derivative_of(graph, id, known);
    for (int32_t i = 0; i < n_values; i++)
        derivatives[i] = or_zero(known[values[i]]);
}

ax_id ax_substitute(ax_graph *graph, ax_id value, ax_id old, ax_id replacement)
{
    ax_id *changed = note_sources(graph, &value, 1, old);
    changed[old] = replacement;
    for (ax_id id = old + 1; id <= value; id++) {
        if (changed[id] != WANTED)
            continue;
        ax_node node = ax_node_of(graph, id);
        for (int k = 0; k < ax_operations[node.op].n_operands; k++)
            if (changed[node.operands[k]])
                node.operands[k] = changed[node.operands[k]];
        changed[id] = ax_make(graph, node);
    }
    return changed[value] ? changed[value] : value;
}
