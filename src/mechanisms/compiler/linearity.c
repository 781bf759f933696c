/* Proofs that let the model treat a mechanism more cheaply. */
#include "mechanisms/compiler/calculus.h"
#include "mechanisms/compiler/program.h"

static ax_ids list_states(const ax_program *program, const ax_graph *kernel)
{
    ax_ids states = {0};
    for (ax_id id = 1; id < kernel->nodes.count; id++)
        if (ax_op_of(kernel, id) == AX_OP_LOAD)
            AX_APPEND(program->lowering.unit, states, id);
    return states;
}

static bool is_proportional(const int32_t *degrees, ax_id id)
{
    return degrees[id] == AX_PROPORTIONAL || degrees[id] == AX_NOUGHT;
}

/* The state plus something that no state affects. */
static bool is_increment(ax_graph *kernel, ax_ids states, ax_node store)
{
    ax_id value = store.operands[0];
    if (ax_find_degrees(kernel, states.items, states.count)[value] == AX_NONLINEAR)
        return false;
    bool has_own = false;
    for (int32_t i = 0; i < states.count; i++) {
        bool is_own = ax_node_of(kernel, states.items[i]).index == store.index;
        ax_id slope = 0;
        ax_differentiate(kernel, &value, 1, states.items[i], &slope);
        if (!ax_is(kernel, slope, is_own))
            return false;
        has_own |= is_own;
    }
    return has_own;
}

static bool effect_superposes(const ax_program *program, int phase, ax_ids states, ax_node effect)
{
    ax_graph *kernel = program->kernels[phase];
    if (effect.op == AX_OP_STORE && program->storage[effect.index] != AX_STORED)
        return true;
    if (effect.op == AX_OP_STORE && phase == AX_RECEIVE)
        return is_increment(kernel, states, effect);
    if (effect.op != AX_OP_STORE && effect.op != AX_OP_ADD_CURRENT &&
        effect.op != AX_OP_ADD_TO_LINK)
        return false;
    const int32_t *degrees = ax_find_degrees(kernel, states.items, states.count);
    return is_proportional(degrees, effect.operands[0]) &&
           (effect.op != AX_OP_ADD_CURRENT || is_proportional(degrees, effect.operands[1]));
}

/* Alike instances at one node act as one that takes all their events, if states start at zero,
 * events only add to them, and all else is proportional to them. */
bool ax_instances_can_merge(const ax_program *program)
{
    if (!program->kernels[AX_RECEIVE] || program->lowering.symbols->keeps_connections)
        return false;
    for (int phase = 0; phase < AX_N_PHASES; phase++) {
        const ax_graph *kernel = program->kernels[phase];
        if (!kernel)
            continue;
        ax_ids states = list_states(program, kernel);
        for (ax_id id = 1, end = kernel->nodes.count; id < end; id++) {
            ax_node node = ax_node_of(kernel, id);
            ax_operation_kind kind = ax_operations[node.op].kind;
            if (kind == AX_PINNED || node.op == AX_OP_RANDOM || node.op == AX_OP_NORMAL ||
                (kind == AX_EFFECT && !effect_superposes(program, phase, states, node)))
                return false;
        }
    }
    return true;
}

static bool is_fixed_current(const ax_graph *kernel, ax_node effect)
{
    return effect.op == AX_OP_ADD_CURRENT && !((ax_node_of(kernel, effect.operands[0]).dependence |
                                                ax_node_of(kernel, effect.operands[1]).dependence) &
                                               (AX_ON_RUN | AX_ON_DT));
}

bool ax_is_a_leak(const ax_program *program)
{
    if (program->lowering.unit->syntax->kind != AX_SUFFIX || program->n_states > 0 ||
        !program->kernels[AX_CURRENTS] || program->lowering.symbols->played.count > 0)
        return false;
    for (int phase = 0; phase < AX_N_PHASES; phase++) {
        const ax_graph *kernel = program->kernels[phase];
        for (ax_id id = 1; kernel && id < kernel->nodes.count; id++) {
            ax_node node = ax_node_of(kernel, id);
            if (node.op == AX_OP_LINK ||
                (ax_operations[node.op].kind >= AX_PINNED && node.op != AX_OP_STORE &&
                 !is_fixed_current(kernel, node)))
                return false;
        }
    }
    return true;
}
