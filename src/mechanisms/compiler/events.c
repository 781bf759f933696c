/* Self-events, emitted spikes, WATCH and FOR_NETCONS. */
#include "mechanisms/compiler/functions.h"

static ax_id lower_send(ax_lowering *l, const ax_call *call)
{
    ax_id time = ax_plus(l->graph, l->values[l->symbols->time->slot], call->x[0]);
    ax_add_effect(l, (ax_node){.op = AX_OP_SEND, .operands = {l->guard, time, call->x[1]}});
    return AX_ZERO;
}

static ax_id lower_timed_effect(ax_lowering *l, const ax_call *call)
{
    ax_add_effect(
        l, (ax_node){.op = call->syntax->symbol->function->op, .operands = {l->guard, call->x[0]}});
    return AX_ZERO;
}

const ax_function ax_event_functions[] = {
    {"net_send", lower_send, 2, 2, AX_SENDS, AX_OP_SEND},
    {"net_move", lower_timed_effect, 1, 1, AX_SENDS, AX_OP_MOVE},
    {"net_event", lower_timed_effect, 1, 1, AX_EMITS, AX_OP_EMIT},
    {0},
};

/* Positive where the comparison holds. As in NEURON, it fetches the node's voltage again. */
static ax_id watched_excess(ax_lowering *l, const ax_statement *watch)
{
    if (l->symbols->voltage)
        l->values[l->symbols->voltage->slot] = ax_leaf(l->graph, AX_OP_VOLTAGE, 0);
    ax_id left = ax_evaluate(l, watch->value->left), right = ax_evaluate(l, watch->value->right);
    bool is_upward = watch->value->kind >= AX_SYNTAX_GREATER;
    return is_upward ? ax_minus(l->graph, left, right) : ax_minus(l->graph, right, left);
}

/* An event's first WATCH ends all earlier ones. One that already holds waits until it has not. */
void ax_start_watching(ax_lowering *l, const ax_statement *watch)
{
    ax_graph *graph = l->graph;
    ax_id has_watched = ax_number_as_mask(graph, l->values[l->routine->has_watched]);
    l->values[l->routine->has_watched] = AX_ONE;
    for (int32_t i = 0; i < l->symbols->watches.count; i++) {
        ax_watch other = l->symbols->watches.items[i];
        l->values[other.is_active] =
            AX_MAKE(graph, SELECT, has_watched, l->values[other.is_active], AX_ZERO);
        if (other.statement != watch)
            continue;
        ax_id excess = watched_excess(l, watch);
        l->values[other.is_active] = AX_ONE;
        l->values[other.was_above] =
            ax_mask_as_number(graph, AX_MAKE(graph, AT_MOST, ax_number(graph, -1e-11), excess));
        l->values[other.flag] = ax_evaluate(l, watch->limit);
        if (l->unit->options.exact_timing)
            l->values[other.last_excess] = excess;
    }
}

/* With exact timing, where a straight line crosses in the dt since the last check. */
static ax_id crossing_time(ax_lowering *l, ax_watch watch, ax_id excess)
{
    ax_graph *graph = l->graph;
    ax_id time = l->values[l->symbols->time->slot];
    if (!l->unit->options.exact_timing)
        return time;
    ax_id shortfall = AX_MAKE(graph, MIN, l->values[watch.last_excess], AX_ZERO);
    ax_id share = ax_over(graph, excess, ax_minus(graph, excess, shortfall));
    l->values[watch.last_excess] = excess;
    /* In this order of operands, the NaN of an infinite excess becomes the whole piece. */
    share = AX_MAKE(graph, MIN, share, AX_ONE);
    return ax_minus(graph, time, ax_times(graph, share, l->values[l->symbols->dt->slot]));
}

void ax_check_watches(ax_lowering *l)
{
    ax_graph *graph = l->graph;
    for (int32_t i = 0; i < l->symbols->watches.count; i++) {
        ax_watch watch = l->symbols->watches.items[i];
        l->unit->place = watch.statement->place;
        ax_id excess = watched_excess(l, watch.statement);
        ax_id is_above = ax_below(graph, AX_ZERO, excess);
        ax_id time = crossing_time(l, watch, excess);
        ax_id has_risen = ax_below(graph, l->values[watch.was_above], l->values[watch.is_active]);
        ax_add_effect(l, (ax_node){.op = AX_OP_SEND,
                                   .operands = {ax_both(graph, is_above, has_risen), time,
                                                l->values[watch.flag]}});
        l->values[watch.was_above] = ax_mask_as_number(graph, is_above);
    }
}

static ax_id has_connection(ax_lowering *l, const ax_statement *loop)
{
    return ax_below(l->graph, l->values[loop->symbol->slot],
                    ax_leaf(l->graph, AX_OP_CONNECTION_COUNT, 0));
}

static ax_id visit_connection(ax_lowering *l, const void *code)
{
    const ax_statement *loop = code;
    ax_execute(l, loop->body);
    l->values[loop->symbol->slot] = ax_plus(l->graph, l->values[loop->symbol->slot], AX_ONE);
    return has_connection(l, loop);
}

void ax_lower_for_netcons(ax_lowering *l, const ax_statement *loop)
{
    l->values[loop->symbol->slot] = AX_ZERO;
    ax_lower_loop(l, has_connection(l, loop),
                  (ax_loop){visit_connection, loop, INT32_MAX, AX_NO_FAULT});
}
