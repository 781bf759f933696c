/* Rate functions are exponentials of straight lines in one voltage. Where two slopes are in a small
 * whole ratio, one exponential is a constant times a power of the other. */
#include <math.h>

#include "mechanisms/compiler/rewrite.h"

enum { LONGEST_CHAIN = 8, LARGEST_RATIO = 4, MOST_EXPONENTIALS = 256 };

/* Keeps the two from overflowing at very different voltages. */
static const double largest_offset = 50;

/* exp(slope * base + offset). */
typedef struct exponential {
    ax_id id, base;
    double slope, offset;
    bool is_delicate;
    const struct exponential *leader; /* NULL where it is computed itself. */
    int ratio;
} exponential;

typedef AX_LIST(exponential) exponential_list;

/* Which operand varies, if the node is that scaled or shifted by a literal; or -1. */
static int varying_operand(const ax_graph *graph, ax_node node)
{
    if (node.op < AX_OP_ADD || node.op > AX_OP_NEGATE)
        return -1;
    if (node.op == AX_OP_NEGATE || ax_is_literal(graph, node.operands[1]))
        return 0;
    return node.op != AX_OP_DIVIDE && ax_is_literal(graph, node.operands[0]) ? 1 : -1;
}

static exponential find_line(const ax_graph *graph, ax_id id)
{
    exponential line = {.id = id, .base = ax_node_of(graph, id).operands[0], .slope = 1};
    for (int depth = 0; depth < LONGEST_CHAIN; depth++) {
        ax_node node = ax_node_of(graph, line.base);
        int k = varying_operand(graph, node);
        if (k < 0)
            break;
        double literal = ax_node_of(graph, node.operands[1 - k]).number;
        if (node.op == AX_OP_ADD || node.op == AX_OP_SUBTRACT)
            line.offset += line.slope * (node.op == AX_OP_SUBTRACT && k == 0 ? -literal : literal);
        if (node.op == AX_OP_NEGATE || (node.op == AX_OP_SUBTRACT && k == 1))
            line.slope = -line.slope;
        if (node.op == AX_OP_MULTIPLY)
            line.slope *= literal;
        if (node.op == AX_OP_DIVIDE)
            line.slope /= literal;
        line.base = node.operands[k];
    }
    return line;
}

/* exp(x) - 1 needs its own x near zero, unless an inequality sends that range elsewhere. */
static const bool *find_delicate(const ax_graph *graph)
{
    bool *is_exposed = AX_SCRATCH(graph->unit, bool, graph->nodes.count);
    bool *is_delicate = AX_SCRATCH(graph->unit, bool, graph->nodes.count);
    for (ax_id id = graph->nodes.count - 1; id > 0; id--) {
        ax_node node = ax_node_of(graph, id);
        ax_op test = ax_op_of(graph, node.operands[0]);
        bool guards = node.op == AX_OP_SELECT && (test == AX_OP_LESS || test == AX_OP_AT_MOST);
        is_exposed[id] |= ax_operations[node.op].kind >= AX_PINNED;
        for (int k = 0; is_exposed[id] && !guards && k < ax_operations[node.op].n_operands; k++) {
            is_exposed[node.operands[k]] = true;
            is_delicate[node.operands[k]] |=
                node.op == AX_OP_SUBTRACT ||
                (node.op == AX_OP_ADD && ax_is(graph, node.operands[1 - k], -1));
        }
    }
    return is_delicate;
}

static void try_leader(exponential *follower, const exponential *leader)
{
    double ratio = nearbyint(follower->slope / leader->slope);
    double offset = fabs(follower->offset - ratio * leader->offset);
    if (follower->base != leader->base || ratio < -1 || ratio > LARGEST_RATIO ||
        !(fabs(follower->slope - ratio * leader->slope) < 4e-16 * fabs(follower->slope)) ||
        !(offset <= (follower->is_delicate ? 0 : largest_offset)))
        return;
    if (!follower->leader || ratio == 1 || (ratio > 0 && ratio < follower->ratio))
        follower->leader = leader, follower->ratio = (int)ratio;
}

static bool leads_before(const exponential *a, const exponential *b)
{
    return fabs(a->slope) != fabs(b->slope) ? fabs(a->slope) < fabs(b->slope)
                                            : a->is_delicate && !b->is_delicate;
}

static const void *choose_leaders(const ax_rewrite *rewrite)
{
    const ax_graph *graph = rewrite->from;
    const bool *is_delicate = find_delicate(graph);
    exponential_list *all = AX_SCRATCH(graph->unit, exponential_list, 1);
    for (ax_id id = 1; id < graph->nodes.count && all->count < MOST_EXPONENTIALS; id++) {
        if (ax_op_of(graph, id) != AX_OP_EXP || !ax_varies(graph, id) || rewrite->is_exact[id] ||
            rewrite->uses[id] == 0)
            continue;
        exponential added = find_line(graph, id);
        added.is_delicate = is_delicate[id];
        AX_APPEND(graph->unit, *all, added);
        for (int32_t i = all->count - 1; i > 0 && leads_before(&added, &all->items[i - 1]); i--) {
            all->items[i] = all->items[i - 1];
            all->items[i - 1] = added;
        }
    }
    for (int32_t i = 0; i < all->count; i++)
        for (int32_t j = 0; j < i; j++)
            if (!all->items[j].leader)
                try_leader(&all->items[i], &all->items[j]);
    return all;
}

/* Copies the chain from a base up to `id`, which may not have had its turn yet. */
static ax_id copy_early(const ax_rewrite *rewrite, ax_id id)
{
    if (rewrite->copies[id])
        return rewrite->copies[id];
    ax_node node = ax_node_of(rewrite->from, id);
    for (int k = 0; k < ax_operations[node.op].n_operands; k++)
        node.operands[k] = copy_early(rewrite, node.operands[k]);
    return ax_make(rewrite->to, node);
}

static ax_id follow_leader(const ax_rewrite *rewrite, ax_id id)
{
    const exponential_list *all = rewrite->plan;
    ax_graph *to = rewrite->to;
    for (int32_t i = 0; ax_op_of(rewrite->from, id) == AX_OP_EXP && i < all->count; i++) {
        const exponential *own = &all->items[i];
        if (own->id != id || !own->leader)
            continue;
        double offset = own->offset - own->ratio * own->leader->offset;
        ax_id factor = offset == 0 ? AX_ONE : AX_MAKE(to, EXP, ax_number(to, offset));
        ax_id leader = copy_early(rewrite, own->leader->id);
        return own->ratio < 0 ? ax_over(to, factor, leader)
                              : ax_times(to, factor, ax_raise(to, leader, own->ratio));
    }
    return 0;
}

const ax_pass ax_share_exponentials = {choose_leaders, follow_leader};
