/* Chooses the nodes that are worked out in single precision.
 *
 * They are the sums and products that lead straight to a current, to an output or to a state's
 * increment. So no rounded value reaches a quotient, a function, a comparison, a loop or an ion,
 * any of which could magnify its error. */
#include "mechanisms/compiler/program.h"

static bool is_product(ax_op op)
{
    return op == AX_OP_MULTIPLY || op == AX_OP_FMA;
}

static bool is_polynomial(ax_op op)
{
    return is_product(op) || op == AX_OP_ADD || op == AX_OP_SUBTRACT || op == AX_OP_NEGATE;
}

static bool adds_to_its_state(const ax_graph *kernel, ax_node store)
{
    ax_node sum = ax_node_of(kernel, store.operands[0]);
    for (int k = 0; k < ax_operations[sum.op].n_operands; k++) {
        ax_node term = ax_node_of(kernel, sum.operands[k]);
        bool is_added = sum.op == AX_OP_ADD || (sum.op == AX_OP_SUBTRACT && k == 0) ||
                        (sum.op == AX_OP_FMA && k == 2);
        if (is_added && term.op == AX_OP_LOAD && term.index == store.index)
            return true;
    }
    return false;
}

static bool takes_singles(const ax_program *program, const ax_graph *kernel, ax_node node)
{
    if (node.op == AX_OP_STORE)
        return program->storage[node.index] != AX_STORED || adds_to_its_state(kernel, node);
    return is_polynomial(node.op) || node.op == AX_OP_ADD_CURRENT || node.op == AX_OP_ADD_TO_LINK;
}

/* A state's last addition is among them, or a slow gate's steps would be rounded away. */
static const bool *find_doubles(const ax_program *program, const ax_graph *kernel,
                                const bool *is_exact)
{
    bool *is_double = AX_SCRATCH(kernel->unit, bool, kernel->nodes.count);
    bool *is_wanted_whole = AX_SCRATCH(kernel->unit, bool, kernel->nodes.count);
    for (ax_id id = kernel->nodes.count - 1; id > 0; id--) {
        ax_node node = ax_node_of(kernel, id);
        bool is_whole = is_wanted_whole[id] || is_exact[id];
        is_double[id] |= is_whole;
        if (node.op == AX_OP_STORE && program->storage[node.index] == AX_STORED)
            is_double[node.operands[0]] = true;
        for (int k = 0; k < ax_operations[node.op].n_operands; k++)
            is_wanted_whole[node.operands[k]] |= is_whole || !takes_singles(program, kernel, node);
    }
    return is_double;
}

/* A fit's tables have one type. */
static bool can_narrow_fit(const ax_graph *kernel, const bool *is_double)
{
    for (ax_id id = 1; id < kernel->nodes.count; id++)
        if (ax_op_of(kernel, id) == AX_OP_FITTED && is_double[id])
            return false;
    return true;
}

const bool *ax_choose_singles(const ax_program *program, const ax_graph *kernel,
                              const bool *is_exact)
{
    const bool *is_double = find_doubles(program, kernel, is_exact);
    const bool has_single_fit = can_narrow_fit(kernel, is_double);
    bool *is_single = AX_SCRATCH(kernel->unit, bool, kernel->nodes.count);
    /* The rest may be a time, or beyond a float's range as exponentials are. */
    bool *is_modest = AX_SCRATCH(kernel->unit, bool, kernel->nodes.count);
    for (ax_id id = 1; id < kernel->nodes.count; id++) {
        ax_node node = ax_node_of(kernel, id);
        if (!ax_varies(kernel, id) || !is_polynomial(node.op)) {
            is_single[id] = node.op == AX_OP_FITTED && has_single_fit;
            is_modest[id] = is_single[id] || !ax_varies(kernel, id) || node.op == AX_OP_LOAD ||
                            node.op == AX_OP_LINK || node.op == AX_OP_VOLTAGE;
            continue;
        }
        /* A difference of doubles may cancel, as Exp2Syn's does, so it is taken first. */
        bool is_rounded = is_product(node.op);
        is_modest[id] = true;
        for (int k = 0; k < ax_operations[node.op].n_operands; k++) {
            is_modest[id] &= is_modest[node.operands[k]];
            is_rounded |= is_single[node.operands[k]];
        }
        is_single[id] = is_modest[id] && is_rounded && !is_double[id];
    }
    return is_single;
}
