/* BREAKPOINT. NEURON runs it at v + 0.001 and then at v, and takes the difference for the
 * conductance. So does this, and the exact slope replaces the difference where it is provably the
 * same number. The first run is then dead code, unless it leaves something behind. */
#include "mechanisms/compiler/calculus.h"
#include "mechanisms/compiler/lowering.h"

static const double probe_mV = 0.001;

typedef struct linear_current {
    ax_id conductance, drive;
} linear_current;

static linear_current linearise(ax_lowering *l, ax_id v, ax_id raised_v, ax_id at_v, ax_id raised)
{
    ax_graph *graph = l->graph;
    ax_id both[] = {v, raised_v};
    const int32_t *degrees = ax_find_degrees(graph, both, 2);
    linear_current current = {0};
    if (degrees[at_v] != AX_NONLINEAR && degrees[raised] != AX_NONLINEAR &&
        ax_substitute(graph, at_v, v, raised_v) == raised) {
        ax_differentiate(graph, &at_v, 1, v, &current.conductance);
        current.drive = AX_MAKE(graph, NEGATE, ax_substitute(graph, at_v, v, AX_ZERO));
        return current;
    }
    l->has_difference = true;
    ax_id rise = ax_minus(graph, raised, at_v);
    current.conductance = ax_over(graph, rise, ax_number(graph, probe_mV));
    current.drive = ax_minus(graph, ax_times(graph, current.conductance, v), at_v);
    return current;
}

static void add_to_ion(ax_lowering *l, const ax_symbol *current, ax_ion_value value, ax_id amount)
{
    if (l->unit->syntax->kind != AX_SUFFIX) {
        ax_id area_um2 = ax_supplied_parameter(l, AX_AREA);
        amount = ax_times(l->graph, amount, ax_over(l->graph, ax_number(l->graph, 100), area_um2));
    }
    ax_add_effect(l, (ax_node){.op = AX_OP_ADD_TO_LINK,
                               .index = ax_link_to(l, current, value),
                               .operands = {amount}});
}

static void run_breakpoint(ax_lowering *l, ax_id v)
{
    l->values[l->symbols->voltage->slot] = v;
    ax_run_blocks(l, AX_BLOCK_BREAKPOINT);
}

void ax_lower_currents(ax_lowering *l)
{
    ax_graph *graph = l->graph;
    ax_id v = ax_leaf(graph, AX_OP_VOLTAGE, 0);
    ax_id raised_v = ax_plus(graph, v, ax_number(graph, probe_mV));
    l->is_probing = true;
    run_breakpoint(l, raised_v);
    ax_id *raised = ax_save_values(l);
    l->is_probing = false;
    run_breakpoint(l, v);

    linear_current total = {AX_ZERO, AX_ZERO};
    for (int32_t i = 0; i < l->symbols->named.count; i++) {
        const ax_symbol *symbol = l->symbols->named.items[i];
        if (symbol->current_sign == 0)
            continue;
        linear_current own =
            linearise(l, v, raised_v, l->values[symbol->slot], raised[symbol->slot]);
        ax_id (*join)(ax_graph *, ax_id, ax_id) = symbol->current_sign > 0 ? ax_plus : ax_minus;
        total.conductance = join(graph, total.conductance, own.conductance);
        total.drive = join(graph, total.drive, own.drive);
        if (symbol->is_ion_written)
            add_to_ion(l, symbol, AX_CURRENT, l->values[symbol->slot]);
        if (symbol->is_ion_written && l->unit->options.crank_nicolson)
            add_to_ion(l, symbol, AX_SLOPE, own.conductance);
    }
    ax_add_effect(l,
                  (ax_node){.op = AX_OP_ADD_CURRENT, .operands = {total.conductance, total.drive}});
    ax_release_values(l, raised);
}
