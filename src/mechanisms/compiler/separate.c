/* Finds the values in a state's update that follow from the voltage and from nothing else that
 * changes, such as a gate's steady state and the share of the way that it goes in a step. */
#include "mechanisms/compiler/program.h"

/* Costs are as in operations.h. More functions would push each other out of the cache. */
enum { COSTLY_OPERATION = 8, COST_OF_PLACE = 16, COST_OF_PAIR = 36, MOST_FUNCTIONS = 16 };

typedef enum { CHANGES_OTHERWISE, IS_FIXED, IS_CHEAP, IS_COSTLY } nature;

static bool is_arithmetic(ax_op op)
{
    return (op >= AX_OP_ADD && op <= AX_OP_LIBRARY) || op == AX_OP_INTERPOLATE ||
           op == AX_OP_LOOK_UP || op == AX_OP_VOLTAGE;
}

static nature nature_of(const ax_program *program, ax_node node, const nature *natures)
{
    const ax_symbols *symbols = program->lowering.symbols;
    if (node.op == AX_OP_PARAMETER && symbols->parameters.items[node.index].role != AX_GIVEN)
        return CHANGES_OTHERWISE;
    bool varies = node.dependence & AX_ON_RUN;
    if (varies && !is_arithmetic(node.op))
        return CHANGES_OTHERWISE;
    nature most = !varies                                           ? IS_FIXED
                  : ax_operations[node.op].cost >= COSTLY_OPERATION ? IS_COSTLY
                                                                    : IS_CHEAP;
    for (int k = 0; k < ax_operations[node.op].n_operands; k++) {
        if (natures[node.operands[k]] == CHANGES_OTHERWISE)
            return CHANGES_OTHERWISE;
        most = AX_MAX(most, natures[node.operands[k]]);
    }
    return most;
}

/* A kinetic scheme has many multiples of a few rates. */
static bool is_multiple(ax_node node, const nature *natures)
{
    return node.op == AX_OP_NEGATE ||
           (node.op == AX_OP_MULTIPLY &&
            (natures[node.operands[0]] == IS_FIXED || natures[node.operands[1]] == IS_FIXED));
}

/* The last such values on the way to the kernel's effects. What is only recorded has no say, so
 * recording changes no state. Comparisons of the voltage stay as they are. */
static ax_ids find_functions(const ax_program *program, ax_graph *kernel)
{
    const int32_t count = kernel->nodes.count;
    nature *natures = AX_SCRATCH(kernel->unit, nature, count);
    for (ax_id id = 1; id < count; id++)
        natures[id] = nature_of(program, ax_node_of(kernel, id), natures);
    bool *is_used = AX_SCRATCH(kernel->unit, bool, count);
    ax_ids found = {0};
    for (ax_id id = count - 1; id > 0; id--) {
        ax_node node = ax_node_of(kernel, id);
        ax_operation_kind kind = ax_operations[node.op].kind;
        is_used[id] |=
            node.op == AX_OP_STORE ? program->storage[node.index] == AX_STORED : kind >= AX_PINNED;
        if (!is_used[id] || (natures[id] != CHANGES_OTHERWISE && kind == AX_PURE_MASK))
            continue;
        if (natures[id] == IS_COSTLY && !is_multiple(node, natures)) {
            AX_APPEND(kernel->unit, found, id);
            continue;
        }
        for (int k = 0; k < ax_operations[node.op].n_operands; k++)
            is_used[node.operands[k]] = true;
    }
    return found;
}

static bool pays(const ax_graph *functions, int32_t count)
{
    int64_t cost = 0;
    for (ax_id id = 1; id < functions->nodes.count; id++)
        cost += ax_varies(functions, id) ? ax_operations[ax_op_of(functions, id)].cost : 0;
    return cost > COST_OF_PLACE + COST_OF_PAIR * ((count + 1) / 2);
}

/* Whether an instance has the parameters that the fit is made for. */
static ax_id compare_parameters(ax_graph *kernel, const ax_graph *functions)
{
    ax_id is_alike = AX_TRUE;
    for (ax_id id = 1; id < functions->nodes.count; id++) {
        if (ax_op_of(functions, id) != AX_OP_PARAMETER)
            continue;
        ax_id own = ax_leaf(kernel, AX_OP_PARAMETER, ax_node_of(functions, id).index);
        ax_id fitted = ax_leaf(kernel, AX_OP_FIT_PARAMETER, ax_node_of(functions, id).index);
        is_alike = ax_both(kernel, is_alike, AX_MAKE(kernel, EQUAL, own, fitted));
    }
    return is_alike;
}

static ax_graph *with_fitted_values(const ax_graph *kernel, ax_ids found, const ax_graph *functions)
{
    ax_graph *made = ax_new_graph(kernel->unit);
    ax_id *copies = AX_SCRATCH(kernel->unit, ax_id, kernel->nodes.count);
    ax_id is_alike = compare_parameters(made, functions);
    for (int32_t k = 0; k < found.count; k++)
        copies[found.items[k]] =
            ax_make(made, (ax_node){.op = AX_OP_FITTED, .index = k, .operands = {is_alike}});
    for (ax_id id = 1; id < kernel->nodes.count; id++)
        if (!copies[id])
            copies[id] = ax_copy_node(made, ax_node_of(kernel, id), copies);
    return ax_prune(made);
}

static ax_graph *make_fallback(ax_fitted_functions fitted)
{
    ax_unit *unit = fitted.graph->unit;
    ax_id *values = AX_SCRATCH(unit, ax_id, fitted.values.count);
    for (int32_t k = 0; k < fitted.values.count; k++)
        values[k] = fitted.values.items[k];
    ax_graph *made = ax_extract(fitted.graph, values, fitted.values.count);
    for (int32_t k = 0; k < fitted.values.count; k++)
        ax_make(made, (ax_node){.op = AX_OP_MEND_FITTED, .index = k, .operands = {values[k]}});
    return made;
}

void ax_separate_fitted(ax_program *program)
{
    ax_graph *kernel = program->kernels[AX_ADVANCE];
    ax_ids found = kernel ? find_functions(program, kernel) : (ax_ids){0};
    if (found.count == 0 || found.count > MOST_FUNCTIONS)
        return;
    ax_fitted_functions fitted = {0};
    for (int32_t k = 0; k < found.count; k++)
        AX_APPEND(kernel->unit, fitted.values, found.items[k]);
    fitted.graph = ax_extract(kernel, fitted.values.items, found.count);
    if (!pays(fitted.graph, found.count))
        return;
    fitted.fallback = make_fallback(fitted);
    program->fitted = fitted;
    program->kernels[AX_ADVANCE] = with_fitted_values(kernel, found, fitted.graph);
}
