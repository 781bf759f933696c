/* Passes that make products and quotients cheaper. Fractions are never added, since a common
 * denominator of exponentials can overflow where the terms do not. */
#include <math.h>

#include "mechanisms/compiler/rewrite.h"

enum { LARGEST_EXPANDED_POWER = 16, MOST_FACTORS = 24 };

ax_id ax_raise(ax_graph *graph, ax_id x, int power)
{
    if (power == 1)
        return x;
    ax_id root = ax_raise(graph, x, power / 2), square = ax_times(graph, root, root);
    return power % 2 == 0 ? square : ax_times(graph, square, x);
}

static ax_id expand_power(const ax_rewrite *rewrite, ax_id id)
{
    ax_node node = ax_node_of(rewrite->from, id);
    if (node.op != AX_OP_POWER)
        return 0;
    ax_graph *to = rewrite->to;
    ax_id base = rewrite->copies[node.operands[0]], exponent = rewrite->copies[node.operands[1]];
    if (ax_is_literal(to, base) && ax_node_of(to, base).number > 0)
        return AX_MAKE(to, EXP, ax_times(to, exponent, AX_MAKE(to, LOG, base)));
    if (!ax_is_literal(to, exponent))
        return 0;
    double power = ax_node_of(to, exponent).number;
    if (power == 0)
        return AX_ONE;
    if (fabs(power) != 0.5 && (power != floor(power) || fabs(power) > LARGEST_EXPANDED_POWER))
        return 0;
    ax_id raised =
        fabs(power) == 0.5 ? AX_MAKE(to, SQRT, base) : ax_raise(to, base, (int)fabs(power));
    return power > 0 ? raised : ax_over(to, AX_ONE, raised);
}

const ax_pass ax_expand_powers = {NULL, expand_power};

enum { ABOVE, BELOW };

/* A product in the new graph. What is known before the run is gathered, to be hoisted as one. */
typedef struct fraction {
    ax_id known[2];
    ax_id factors[2][MOST_FACTORS];
    int counts[2], n_opened;
} fraction;

static bool is_product(ax_op op)
{
    return op == AX_OP_MULTIPLY || op == AX_OP_DIVIDE || op == AX_OP_NEGATE;
}

static bool only_scales(const ax_graph *graph, ax_node node)
{
    return !ax_varies(graph, node.operands[1]) ||
           (node.op == AX_OP_MULTIPLY && !ax_varies(graph, node.operands[0]));
}

static void add_factor(fraction *product, ax_id factor, int side)
{
    ax_id *opposite = product->factors[1 - side];
    for (int k = 0; k < product->counts[1 - side]; k++) {
        if (opposite[k] == factor) {
            opposite[k] = opposite[--product->counts[1 - side]];
            return;
        }
    }
    product->factors[side][product->counts[side]++] = factor;
}

/* A node that others use too is opened only where that repeats no work, or undoes a division. */
static void gather(const ax_rewrite *rewrite, fraction *product, ax_id id, int side, bool is_shared)
{
    ax_node node = ax_node_of(rewrite->from, id);
    if (!ax_varies(rewrite->from, id)) {
        product->known[side] = ax_times(rewrite->to, product->known[side], rewrite->copies[id]);
        return;
    }
    bool is_root = product->n_opened == 0;
    is_shared |= !is_root && rewrite->uses[id] > 1;
    bool opens = is_product(node.op) && !rewrite->is_exact[id] &&
                 product->n_opened < MOST_FACTORS - 1 &&
                 (!is_shared || only_scales(rewrite->from, node) ||
                  (node.op == AX_OP_DIVIDE && side == BELOW));
    if (!opens) {
        add_factor(product, rewrite->copies[id], side);
        return;
    }
    product->n_opened++;
    gather(rewrite, product, node.operands[0], side, is_shared);
    if (node.op == AX_OP_NEGATE)
        product->known[ABOVE] = AX_MAKE(rewrite->to, NEGATE, product->known[ABOVE]);
    else
        gather(rewrite, product, node.operands[1], node.op == AX_OP_DIVIDE ? 1 - side : side,
               is_shared);
}

static ax_id multiply_side(ax_graph *graph, const fraction *product, int side, ax_id first)
{
    for (int k = 0; k < product->counts[side]; k++)
        first = ax_times(graph, first, product->factors[side][k]);
    return first;
}

static ax_id gather_factors(const ax_rewrite *rewrite, ax_id id)
{
    if (!is_product(ax_op_of(rewrite->from, id)) || rewrite->is_exact[id])
        return 0;
    ax_graph *to = rewrite->to;
    fraction product = {.known = {AX_ONE, AX_ONE}};
    gather(rewrite, &product, id, ABOVE, false);
    ax_id known = ax_over(to, product.known[ABOVE], product.known[BELOW]);
    /* A sign costs nothing inside a hoisted value. */
    if (ax_op_of(to, known) == AX_OP_NEGATE)
        known = AX_MAKE(to, FMA, ax_node_of(to, known).operands[0], ax_number(to, -1), AX_ZERO);
    ax_id above = multiply_side(to, &product, ABOVE, known);
    return ax_over(to, above, multiply_side(to, &product, BELOW, AX_ONE));
}

const ax_pass ax_gather_factors = {NULL, gather_factors};

static bool is_free_division(const ax_rewrite *rewrite, ax_id id)
{
    return ax_op_of(rewrite->from, id) == AX_OP_DIVIDE && !rewrite->is_exact[id] &&
           rewrite->uses[id] > 0;
}

static const void *count_divisions(const ax_rewrite *rewrite)
{
    int32_t *counts = AX_SCRATCH(rewrite->from->unit, int32_t, rewrite->from->nodes.count);
    for (ax_id id = 1; id < rewrite->from->nodes.count; id++)
        if (is_free_division(rewrite, id))
            counts[ax_node_of(rewrite->from, id).operands[1]]++;
    return counts;
}

static ax_id share_reciprocal(const ax_rewrite *rewrite, ax_id id)
{
    const int32_t *divisions_by = rewrite->plan;
    ax_node node = ax_node_of(rewrite->from, id);
    if (!is_free_division(rewrite, id))
        return 0;
    /* A divisor from outside a loop is inverted there. */
    bool is_outside = ax_node_of(rewrite->from, node.operands[1]).loop != node.loop;
    if (divisions_by[node.operands[1]] < 2 && !is_outside)
        return 0;
    ax_id reciprocal = ax_over(rewrite->to, AX_ONE, rewrite->copies[node.operands[1]]);
    return ax_times(rewrite->to, rewrite->copies[node.operands[0]], reciprocal);
}

const ax_pass ax_share_reciprocals = {count_divisions, share_reciprocal};

static ax_id fuse_multiply_add(const ax_rewrite *rewrite, ax_id id)
{
    ax_node sum = ax_node_of(rewrite->from, id);
    if ((sum.op != AX_OP_ADD && sum.op != AX_OP_SUBTRACT) || rewrite->is_exact[id])
        return 0;
    for (int k = 1; k >= 0; k--) {
        ax_node term = ax_node_of(rewrite->from, sum.operands[k]);
        if (term.op != AX_OP_MULTIPLY || !ax_varies(rewrite->from, sum.operands[k]) ||
            rewrite->uses[sum.operands[k]] > 1)
            continue;
        ax_id factor = rewrite->copies[term.operands[0]],
              addend = rewrite->copies[sum.operands[1 - k]];
        if (sum.op == AX_OP_SUBTRACT && k == 1)
            factor = AX_MAKE(rewrite->to, NEGATE, factor);
        if (sum.op == AX_OP_SUBTRACT && k == 0)
            addend = AX_MAKE(rewrite->to, NEGATE, addend);
        return AX_MAKE(rewrite->to, FMA, factor, rewrite->copies[term.operands[1]], addend);
    }
    return 0;
}

const ax_pass ax_fuse_multiply_adds = {NULL, fuse_multiply_add};
