/* Constant folding, and identities that change no finite result. */
#include <math.h>

#include "mechanisms/compiler/graph.h"

enum { LARGEST_FOLDED_POWER = 52 };

/* The C library's last bit differs between machines, and kernels' text must not. So only what
 * IEEE arithmetic fixes is folded, and the rest is worked out when a run is set up. */
static ax_id fold_literals(ax_graph *graph, ax_node node)
{
    double x[AX_MAX_OPERANDS] = {0};
    for (int k = 0; k < ax_operations[node.op].n_operands; k++) {
        if (!ax_is_literal(graph, node.operands[k]))
            return 0;
        x[k] = ax_node_of(graph, node.operands[k]).number;
    }
    if (node.op >= AX_OP_ADD && node.op < AX_OP_EXP) {
        double value = ax_apply(node.op, 0, x);
        if (ax_operations[node.op].kind == AX_PURE_MASK)
            return value != 0 ? AX_TRUE : AX_FALSE;
        return isnan(value) ? 0 : ax_number(graph, value);
    }
    if (node.op != AX_OP_POWER || x[0] != floor(x[0]) || x[1] != floor(x[1]) || x[1] < 0 ||
        x[1] > LARGEST_FOLDED_POWER)
        return 0;
    double power = 1;
    for (int i = 0; i < (int)x[1]; i++)
        power *= x[0];
    return fabs(power) <= 0x1p53 ? ax_number(graph, power) : 0;
}

/* What `id` negates, or zero. `op` is AX_OP_NEGATE or AX_OP_NOT. */
static ax_id opposite_of(const ax_graph *graph, ax_id id, ax_op op)
{
    return ax_op_of(graph, id) == op ? ax_node_of(graph, id).operands[0] : 0;
}

static ax_id fold_sum(ax_graph *graph, ax_id a, ax_id b)
{
    if (ax_is(graph, a, 0))
        return b;
    if (ax_is(graph, b, 0))
        return a;
    if (opposite_of(graph, b, AX_OP_NEGATE))
        return ax_minus(graph, a, opposite_of(graph, b, AX_OP_NEGATE));
    if (opposite_of(graph, a, AX_OP_NEGATE))
        return ax_minus(graph, b, opposite_of(graph, a, AX_OP_NEGATE));
    return 0;
}

static ax_id fold_difference(ax_graph *graph, ax_id a, ax_id b)
{
    if (ax_is(graph, b, 0))
        return a;
    if (ax_is(graph, a, 0))
        return AX_MAKE(graph, NEGATE, b);
    if (opposite_of(graph, b, AX_OP_NEGATE))
        return ax_plus(graph, a, opposite_of(graph, b, AX_OP_NEGATE));
    return a == b ? AX_ZERO : 0;
}

/* Signs move outward, where sums absorb them. */
static ax_id fold_product(ax_graph *graph, ax_node node)
{
    for (int k = 0; k < 2; k++) {
        ax_id own = node.operands[k], other = node.operands[1 - k];
        bool is_divisor = node.op == AX_OP_DIVIDE && k == 1;
        bool is_dividend = node.op == AX_OP_DIVIDE && k == 0;
        if (ax_is(graph, own, 0) && !is_divisor && !ax_is(graph, other, 0))
            return AX_ZERO;
        if (ax_is(graph, own, 1) && !is_dividend)
            return other;
        if (ax_is(graph, own, -1) && !is_dividend)
            return AX_MAKE(graph, NEGATE, other);
        if (opposite_of(graph, own, AX_OP_NEGATE)) {
            node.operands[k] = opposite_of(graph, own, AX_OP_NEGATE);
            return AX_MAKE(graph, NEGATE, ax_make(graph, node));
        }
    }
    return 0;
}

static ax_id fold_select(ax_graph *graph, ax_id mask, ax_id yes, ax_id no)
{
    if (mask == AX_TRUE || yes == no)
        return yes;
    if (mask == AX_FALSE)
        return no;
    if (opposite_of(graph, mask, AX_OP_NOT))
        return AX_MAKE(graph, SELECT, opposite_of(graph, mask, AX_OP_NOT), no, yes);
    ax_node inner = ax_node_of(graph, yes);
    if (inner.op == AX_OP_SELECT && inner.operands[0] == mask)
        return AX_MAKE(graph, SELECT, mask, inner.operands[1], no);
    inner = ax_node_of(graph, no);
    if (inner.op == AX_OP_SELECT && inner.operands[0] == mask)
        return AX_MAKE(graph, SELECT, mask, yes, inner.operands[2]);
    return 0;
}

/* A mask that was turned into a number, and is compared with zero. */
static ax_id fold_equal(ax_graph *graph, ax_id a, ax_id b)
{
    ax_node choice = ax_node_of(graph, b);
    if (a != AX_ZERO || choice.op != AX_OP_SELECT)
        return 0;
    if (choice.operands[1] == AX_ONE && choice.operands[2] == AX_ZERO)
        return AX_MAKE(graph, NOT, choice.operands[0]);
    return choice.operands[1] == AX_ZERO && choice.operands[2] == AX_ONE ? choice.operands[0] : 0;
}

/* `decisive` settles the result alone. Literals come first among the operands. */
static ax_id fold_logic(ax_id a, ax_id b, ax_id decisive)
{
    if (a == decisive || a == b)
        return a;
    return a == AX_TRUE || a == AX_FALSE ? b : 0;
}

ax_id ax_fold(ax_graph *graph, ax_node node)
{
    ax_id a = node.operands[0], b = node.operands[1];
    ax_id literal = a ? fold_literals(graph, node) : 0;
    if (literal)
        return literal;
    switch (node.op) {
    case AX_OP_ADD:
        return fold_sum(graph, a, b);
    case AX_OP_SUBTRACT:
        return fold_difference(graph, a, b);
    case AX_OP_MULTIPLY:
    case AX_OP_DIVIDE:
        return fold_product(graph, node);
    case AX_OP_NEGATE:
    case AX_OP_NOT:
        return opposite_of(graph, a, node.op);
    case AX_OP_TRUNCATE:
        return ax_op_of(graph, a) == AX_OP_TRUNCATE ? a : 0;
    case AX_OP_POWER:
        return b == AX_ONE ? a : 0;
    case AX_OP_SELECT:
        return fold_select(graph, a, b, node.operands[2]);
    case AX_OP_EQUAL:
        return fold_equal(graph, a, b);
    case AX_OP_AND:
        return fold_logic(a, b, AX_FALSE);
    case AX_OP_OR:
        return fold_logic(a, b, AX_TRUE);
    default:
        return 0;
    }
}
