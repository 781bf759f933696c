/* Reading and writing what a name stands for. */
#include "mechanisms/compiler/lowering.h"

ax_id ax_supplied_parameter(ax_lowering *l, ax_parameter_role role)
{
    static const char *const names[] = {[AX_DIAMETER] = "diam",
                                        [AX_AREA] = "area",
                                        [AX_INSTANCE_NUMBER] = "instance number",
                                        [AX_CELL_NUMBER] = "cell number",
                                        [AX_POPULATION_KEY] = "population key",
                                        [AX_TRIAL] = "trial number"};
    int32_t index = l->symbols->parameters.count - 1;
    while (index >= 0 && l->symbols->parameters.items[index].role != role &&
           l->symbols->parameters.items[index].role != AX_GIVEN)
        index--;
    if (index < 0 || l->symbols->parameters.items[index].role != role) {
        index = l->symbols->parameters.count;
        AX_APPEND(l->unit, l->symbols->parameters,
                  (ax_parameter){.name = names[role], .role = role});
    }
    return ax_leaf(l->graph, AX_OP_PARAMETER, index);
}

int32_t ax_link_to(ax_lowering *l, const ax_symbol *ion_value, ax_ion_value value)
{
    ax_spend(l->unit, l->links.count);
    for (int32_t i = 0; i < l->links.count; i++)
        if (l->links.items[i].ion == ion_value->ion && l->links.items[i].value == value)
            return i;
    AX_APPEND(l->unit, l->links, (ax_link){.ion = ion_value->ion, .value = value});
    return l->links.count - 1;
}

ax_id ax_default_value(ax_lowering *l, int32_t slot)
{
    const ax_symbol *symbol = l->symbols->owners.items[slot];
    if (symbol->kind != AX_NAMES_VARIABLE)
        return AX_ZERO;
    if (symbol->index >= 0)
        return ax_leaf(l->graph, symbol->is_global ? AX_OP_GLOBAL : AX_OP_PARAMETER,
                       symbol->index + slot - symbol->slot);
    if (symbol->is_state) {
        const ax_symbol *start = ax_find_symbol(l->symbols, ax_join(l->unit, symbol->name, "0"));
        if (start && start->kind == AX_NAMES_VARIABLE && !start->is_state && !start->special)
            return ax_default_value(l, start->slot);
    }
    return ax_number(l->graph, symbol->value);
}

void ax_set_slot(ax_lowering *l, int32_t slot, ax_id value)
{
    l->values[slot] = value;
    l->is_written[slot] = true;
}

static ax_symbol *storage_of(const ax_lowering *l, const ax_expression *name)
{
    return name->is_derivative ? name->symbol->derivative
                               : l->symbols->owners.items[name->symbol->slot];
}

/* Within the array, after a fault if it was not. */
static ax_id element_of(ax_lowering *l, const ax_expression *name)
{
    ax_graph *graph = l->graph;
    if (!name->left)
        return AX_ZERO;
    ax_id index = AX_MAKE(graph, TRUNCATE, ax_evaluate(l, name->left));
    ax_id is_inside = ax_below(graph, index, ax_number(graph, name->symbol->n_elements));
    is_inside = ax_both(graph, is_inside, AX_MAKE(graph, AT_MOST, AX_ZERO, index));
    ax_add_fault(l, AX_MAKE(graph, NOT, is_inside), AX_INDEX_OUT_OF_RANGE);
    index = AX_MAKE(graph, SELECT, is_inside, index, AX_ZERO);

    ax_symbol *array = storage_of(l, name);
    if (!ax_is_literal(graph, index) && !array->is_in_memory)
        array->is_in_memory = l->must_restart = true;
    return index;
}

static int32_t slot_at(const ax_lowering *l, const ax_symbol *symbol, ax_id literal_index)
{
    return symbol->slot + (int32_t)ax_node_of(l->graph, literal_index).number;
}

int32_t ax_known_slot(ax_lowering *l, const ax_expression *name)
{
    ax_id index = element_of(l, name);
    if (storage_of(l, name)->is_in_memory)
        ax_reject(l->unit, name->place,
                  "%s is solved for, so constants must decide its every index, and it may have at "
                  "most 256 elements",
                  name->name);
    return slot_at(l, storage_of(l, name), index);
}

ax_id ax_read(ax_lowering *l, const ax_expression *name)
{
    const ax_symbol *symbol = name->symbol;
    if (symbol->kind == AX_NAMES_POINTER)
        return ax_leaf(l->graph, AX_OP_POINTEE, symbol->index);
    if (symbol->kind == AX_NAMES_CONNECTION_VALUE) {
        ax_node value = {.op = AX_OP_CONNECTION_VALUE,
                         .index = symbol->index,
                         .operands = {l->values[symbol->slot]}};
        return l->symbols->keeps_connections ? ax_make(l->graph, value)
                                             : ax_leaf(l->graph, AX_OP_WEIGHT, 0);
    }
    if (symbol->special == AX_IS_DIAMETER || symbol->special == AX_IS_AREA)
        return ax_supplied_parameter(l, symbol->special == AX_IS_AREA ? AX_AREA : AX_DIAMETER);
    ax_id index = element_of(l, name);
    symbol = storage_of(l, name);
    if (!symbol->is_in_memory)
        return l->values[slot_at(l, symbol, index)];
    return ax_make(l->graph,
                   (ax_node){.op = AX_OP_ELEMENT, .index = symbol->slot, .operands = {index}});
}

void ax_write(ax_lowering *l, const ax_expression *name, ax_id value)
{
    const ax_symbol *symbol = name->symbol;
    if (symbol->kind == AX_NAMES_POINTER) {
        ax_add_effect(l, (ax_node){.op = AX_OP_SET_POINTEE,
                                   .index = symbol->index,
                                   .operands = {l->guard, value}});
        return;
    }
    if (symbol->kind == AX_NAMES_CONNECTION_VALUE) {
        ax_add_effect(l, (ax_node){.op = AX_OP_SET_CONNECTION_VALUE,
                                   .index = symbol->index,
                                   .operands = {l->guard, l->values[symbol->slot], value}});
        return;
    }
    ax_id index = element_of(l, name);
    symbol = storage_of(l, name);
    if (symbol->is_in_memory)
        ax_add_effect(l, (ax_node){.op = AX_OP_SET_ELEMENT,
                                   .index = symbol->slot,
                                   .operands = {l->guard, index, value}});
    else
        ax_set_slot(l, slot_at(l, symbol, index), value);
}
