/* The intermediate form: values as a graph, in which every node comes after its operands.
 *
 * There are no calls, variables or branches. Making a node folds constants and finds an equal one,
 * so subexpressions are shared, and each node knows what it depends on, so hoisting is a matter of
 * where the emitter cuts.
 *
 * A loop is a set of CARRIED nodes (operand: the first value), a NEXT for each (the CARRIED and its
 * value for the next pass), and a REPEAT (a mask: another pass runs while it holds in any lane).
 * RESULT (the REPEAT, a CARRIED) is a value afterwards. A pure node belongs to the innermost loop
 * that it depends on, which moves all else out of loops. */
#ifndef AX_COMPILER_GRAPH_H
#define AX_COMPILER_GRAPH_H

#include "mechanisms/compiler/operations.h"
#include "mechanisms/compiler/unit.h"

/* A node's place in its graph. Zero is no node. */
typedef int32_t ax_id;
typedef AX_LIST(ax_id) ax_ids;

enum { AX_MAX_OPERANDS = 4 };

typedef struct ax_node {
    ax_op op;
    int32_t index; /* Which slot, link, table and so on; for a REPEAT, its loop. */
    double number; /* A literal, a table's column, or an effect's line. */
    ax_id operands[AX_MAX_OPERANDS];
    int32_t loop; /* Zero outside all. An inner loop's number is above its outer one's. */
    unsigned dependence;
    ax_id next; /* A CARRIED's NEXT. */
} ax_node;

/* Zero-initialise all but `unit`, and call ax_clear_graph. */
typedef struct ax_graph {
    ax_unit *unit;
    AX_LIST(ax_node) nodes;
    ax_id *buckets;
    int32_t n_buckets;
    ax_ids repeats;       /* By loop. */
    int32_t present_loop; /* Where pinned nodes go. */
    ax_ids notes;         /* Room for a sweep over the nodes. */
} ax_graph;

void ax_clear_graph(ax_graph *graph);
ax_graph *ax_new_graph(ax_unit *unit);

/* Takes op, index, number and operands from the pattern. The result may be a simpler node. */
ax_id ax_make(ax_graph *graph, ax_node pattern);

/* fold.c: an equal, simpler node; or zero. */
ax_id ax_fold(ax_graph *graph, ax_node node);

/* A zero for every node, valid until the next call. */
ax_id *ax_fresh_notes(ax_graph *graph);

/* Adds a loop, and returns its number. */
int32_t ax_new_loop(ax_graph *graph);

/* Appends what a node needs computed: its operands, its loop's REPEAT, and its NEXT. */
void ax_list_needs(ax_graph *graph, ax_id id, ax_ids *needs);

/* Sets marks[id] for the roots and all that they need. Marked nodes are not entered again. */
void ax_mark_needs(ax_graph *graph, const ax_id *roots, int32_t n_roots, bool *marks);

/* Makes a node in `to` like one of another graph, whose operands `copies` maps. Loops keep their
 * numbers. */
ax_id ax_copy_node(ax_graph *to, ax_node node, const ax_id *copies);

/* A graph of the roots and what they need. The roots are renumbered in place. */
ax_graph *ax_extract(ax_graph *graph, ax_id *roots, int32_t n_roots);

/* The same for all of a graph's effects. */
ax_graph *ax_prune(ax_graph *graph);

/* By value, since making nodes moves them. */
static inline ax_node ax_node_of(const ax_graph *graph, ax_id id)
{
    return graph->nodes.items[id];
}

static inline ax_op ax_op_of(const ax_graph *graph, ax_id id)
{
    return graph->nodes.items[id].op;
}

static inline bool ax_varies(const ax_graph *graph, ax_id id)
{
    return (graph->nodes.items[id].dependence & AX_ON_RUN) != 0;
}

/* A number, or a mask as 0 or 1. */
static inline bool ax_is_literal(const ax_graph *graph, ax_id id)
{
    return ax_op_of(graph, id) == AX_OP_NUMBER || ax_op_of(graph, id) == AX_OP_TRUTH;
}

static inline bool ax_is(const ax_graph *graph, ax_id id, double literal)
{
    return ax_is_literal(graph, id) && graph->nodes.items[id].number == literal;
}

#define AX_MAKE(graph, name, ...)                                                                  \
    ax_make(graph, (ax_node){.op = AX_OP_##name, .operands = {__VA_ARGS__}})

/* Operands are made one to a statement wherever two could be new: C leaves the order of arguments
 * open, and kernels' text must not depend on the compiler that built this one. */
static inline ax_id ax_number(ax_graph *graph, double value)
{
    return ax_make(graph, (ax_node){.op = AX_OP_NUMBER, .number = value});
}

static inline ax_id ax_boolean(ax_graph *graph, bool value)
{
    return ax_make(graph, (ax_node){.op = AX_OP_TRUTH, .number = value});
}

static inline ax_id ax_leaf(ax_graph *graph, ax_op op, int32_t index)
{
    return ax_make(graph, (ax_node){.op = op, .index = index});
}

#define AX_BINARY(function, name)                                                                  \
    static inline ax_id function(ax_graph *graph, ax_id a, ax_id b)                                \
    {                                                                                              \
        return AX_MAKE(graph, name, a, b);                                                         \
    }
AX_BINARY(ax_plus, ADD)
AX_BINARY(ax_minus, SUBTRACT)
AX_BINARY(ax_times, MULTIPLY)
AX_BINARY(ax_over, DIVIDE)
AX_BINARY(ax_below, LESS)
AX_BINARY(ax_both, AND)

/* Every graph begins with these, so they can be named without making them. */
enum { AX_ZERO = 1, AX_ONE, AX_FALSE, AX_TRUE };

static inline ax_id ax_mask_as_number(ax_graph *graph, ax_id mask)
{
    return AX_MAKE(graph, SELECT, mask, AX_ONE, AX_ZERO);
}

static inline ax_id ax_number_as_mask(ax_graph *graph, ax_id value)
{
    return AX_MAKE(graph, NOT, AX_MAKE(graph, EQUAL, value, AX_ZERO));
}

#endif
