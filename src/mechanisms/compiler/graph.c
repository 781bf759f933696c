#include "mechanisms/compiler/graph.h"

#include <string.h>

enum { MOST_NODES = 200000, FIRST_BUCKETS = 64 };

static uint64_t bits_of(double number)
{
    uint64_t bits = 0;
    memcpy(&bits, &number, sizeof bits);
    return bits;
}

static bool are_equal(const ax_node *a, const ax_node *b)
{
    return a->op == b->op && a->index == b->index && bits_of(a->number) == bits_of(b->number) &&
           memcmp(a->operands, b->operands, sizeof a->operands) == 0;
}

/* The bucket that holds an equal node, or else the empty one where it belongs. */
static ax_id *bucket_for(const ax_graph *graph, const ax_node *node)
{
    const uint64_t mixer = 0x9E3779B97F4A7C15U;
    uint64_t hash = bits_of(node->number);
    hash = (hash ^ (hash >> 32) ^ ((uint64_t)node->index << 8) ^ node->op) * mixer;
    for (int k = 0; k < AX_MAX_OPERANDS; k++)
        hash = (hash ^ (uint64_t)node->operands[k]) * mixer;
    for (uint64_t place = hash >> 32;; place++) {
        ax_id *bucket = &graph->buckets[place & (uint64_t)(graph->n_buckets - 1)];
        if (*bucket == 0 || are_equal(&graph->nodes.items[*bucket], node))
            return bucket;
    }
}

static bool is_pure(ax_op op)
{
    return ax_operations[op].kind < AX_PINNED;
}

static void grow_buckets(ax_graph *graph)
{
    graph->n_buckets = AX_MAX(4 * graph->n_buckets, FIRST_BUCKETS);
    graph->buckets = AX_SCRATCH(graph->unit, ax_id, graph->n_buckets);
    for (ax_id id = 1; id < graph->nodes.count; id++)
        if (is_pure(ax_op_of(graph, id)))
            *bucket_for(graph, &graph->nodes.items[id]) = id;
}

static ax_id add_node(ax_graph *graph, ax_node node)
{
    node.dependence = ax_operations[node.op].dependence;
    node.loop = is_pure(node.op) ? 0 : graph->present_loop;
    node.next = 0;
    for (int k = 0; k < ax_operations[node.op].n_operands; k++) {
        const ax_node *operand = &graph->nodes.items[node.operands[k]];
        node.dependence |= operand->dependence;
        if (is_pure(node.op))
            node.loop = AX_MAX(node.loop, operand->loop);
    }
    if (node.op >= AX_OP_EXP && node.op <= AX_OP_CURVE && (node.dependence & AX_ON_RUN))
        node.dependence |= AX_ON_INEXACT;

    ax_id id = graph->nodes.count;
    if (id == MOST_NODES)
        ax_reject(graph->unit, graph->unit->place,
                  "the mechanism has over %d operations once its calls and loops are written out",
                  MOST_NODES);
    AX_APPEND(graph->unit, graph->nodes, node);
    if (node.op == AX_OP_NEXT)
        graph->nodes.items[node.operands[0]].next = id;
    if (node.op == AX_OP_REPEAT)
        graph->repeats.items[node.index] = id;
    return id;
}

static bool commutes(ax_op op)
{
    return op == AX_OP_ADD || op == AX_OP_MULTIPLY || op == AX_OP_EQUAL || op == AX_OP_AND ||
           op == AX_OP_OR;
}

ax_id ax_make(ax_graph *graph, ax_node pattern)
{
    ax_spend(graph->unit, 16);
    if (!is_pure(pattern.op))
        return add_node(graph, pattern);
    if (commutes(pattern.op) && pattern.operands[0] > pattern.operands[1]) {
        ax_id first = pattern.operands[0];
        pattern.operands[0] = pattern.operands[1];
        pattern.operands[1] = first;
    }
    ax_id folded = ax_fold(graph, pattern);
    if (folded)
        return folded;
    if (2 * graph->nodes.count >= graph->n_buckets)
        grow_buckets(graph);
    ax_id *bucket = bucket_for(graph, &pattern);
    if (*bucket == 0)
        *bucket = add_node(graph, pattern);
    return *bucket;
}

void ax_clear_graph(ax_graph *graph)
{
    graph->nodes.count = graph->repeats.count = graph->present_loop = 0;
    if (graph->buckets)
        memset(graph->buckets, 0, (size_t)graph->n_buckets * sizeof *graph->buckets);
    AX_APPEND(graph->unit, graph->nodes, (ax_node){0});
    ax_new_loop(graph);
    ax_number(graph, 0);
    ax_number(graph, 1);
    ax_boolean(graph, false);
    ax_boolean(graph, true);
}

ax_graph *ax_new_graph(ax_unit *unit)
{
    ax_graph *graph = AX_SCRATCH(unit, ax_graph, 1);
    graph->unit = unit;
    ax_clear_graph(graph);
    return graph;
}

ax_id *ax_fresh_notes(ax_graph *graph)
{
    ax_spend(graph->unit, graph->nodes.count);
    graph->notes.items = ax_make_room(graph->unit, graph->notes.items, graph->nodes.count,
                                      &graph->notes.capacity, sizeof(ax_id));
    return memset(graph->notes.items, 0, (size_t)graph->nodes.count * sizeof(ax_id));
}

int32_t ax_new_loop(ax_graph *graph)
{
    AX_APPEND(graph->unit, graph->repeats, 0);
    return graph->repeats.count - 1;
}

void ax_list_needs(ax_graph *graph, ax_id id, ax_ids *needs)
{
    ax_node node = ax_node_of(graph, id);
    for (int k = 0; k < ax_operations[node.op].n_operands; k++)
        AX_APPEND(graph->unit, *needs, node.operands[k]);
    if (node.loop)
        AX_APPEND(graph->unit, *needs, graph->repeats.items[node.loop]);
    if (node.next)
        AX_APPEND(graph->unit, *needs, node.next);
}

void ax_mark_needs(ax_graph *graph, const ax_id *roots, int32_t n_roots, bool *marks)
{
    ax_ids pending = {0};
    for (int32_t i = 0; i < n_roots; i++)
        AX_APPEND(graph->unit, pending, roots[i]);
    while (pending.count > 0) {
        ax_id id = pending.items[--pending.count];
        if (!marks[id])
            ax_list_needs(graph, id, &pending);
        marks[id] = true;
    }
}

ax_id ax_copy_node(ax_graph *to, ax_node node, const ax_id *copies)
{
    for (int k = 0; k < ax_operations[node.op].n_operands; k++)
        node.operands[k] = copies[node.operands[k]];
    while (to->repeats.count <= AX_MAX(node.loop, node.op == AX_OP_REPEAT ? node.index : 0))
        ax_new_loop(to);
    to->present_loop = node.loop;
    return ax_make(to, node);
}

ax_graph *ax_extract(ax_graph *graph, ax_id *roots, int32_t n_roots)
{
    bool *is_needed = AX_SCRATCH(graph->unit, bool, graph->nodes.count);
    ax_mark_needs(graph, roots, n_roots, is_needed);
    ax_graph *part = ax_new_graph(graph->unit);
    ax_id *copies = ax_fresh_notes(graph);
    for (ax_id id = 1; id < graph->nodes.count; id++)
        if (is_needed[id])
            copies[id] = ax_copy_node(part, ax_node_of(graph, id), copies);
    for (int32_t i = 0; i < n_roots; i++)
        roots[i] = copies[roots[i]];
    part->present_loop = 0;
    return part;
}

ax_graph *ax_prune(ax_graph *graph)
{
    ax_ids effects = {0};
    for (ax_id id = 1; id < graph->nodes.count; id++)
        if (ax_operations[ax_op_of(graph, id)].kind == AX_EFFECT)
            AX_APPEND(graph->unit, effects, id);
    return ax_extract(graph, effects.items, effects.count);
}
