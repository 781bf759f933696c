#include "mechanisms/compiler/functions.h"

#include <limits.h>
#include <string.h>

static ax_id lower_library(ax_lowering *l, const ax_call *call)
{
    ax_node node = {.op = AX_OP_LIBRARY,
                    .operands = {call->x[0], call->n_values == 2 ? call->x[1] : AX_ZERO}};
    while (strcmp(ax_library_functions[node.index].name, call->syntax->name) != 0)
        node.index++;
    return ax_make(l->graph, node);
}

static ax_id lower_ceil(ax_lowering *l, const ax_call *call)
{
    ax_graph *graph = l->graph;
    return AX_MAKE(graph, NEGATE, AX_MAKE(graph, FLOOR, AX_MAKE(graph, NEGATE, call->x[0])));
}

/* With fixed steps: whether that time fell in the step that ends now. */
static ax_id lower_at_time(ax_lowering *l, const ax_call *call)
{
    ax_graph *graph = l->graph;
    ax_id now = l->values[l->symbols->time->slot];
    ax_id then = ax_minus(graph, call->x[0], ax_number(graph, 1e-11));
    ax_id is_new = ax_below(graph, ax_minus(graph, now, l->values[l->symbols->dt->slot]), then);
    return ax_both(graph, is_new, AX_MAKE(graph, AT_MOST, then, now));
}

static ax_id lower_discontinuity(ax_lowering *l, const ax_call *call)
{
    if (!l->is_probing)
        ax_write(l, call->syntax->left, call->x[1]);
    return AX_ZERO;
}

/* A model must set every POINTER that is used. */
static ax_id lower_pointing(ax_lowering *l, const ax_call *call)
{
    (void)l, (void)call;
    return AX_ONE;
}

static ax_id lower_printf(ax_lowering *l, const ax_call *call)
{
    ax_warn_at(l->unit, call->syntax->place, "printf prints nothing in Axil");
    return AX_ZERO;
}

static ax_id lower_stop(ax_lowering *l, const ax_call *call)
{
    (void)call;
    ax_add_fault(l, AX_TRUE, AX_STOPPED_BY_FILE);
    return AX_ZERO;
}

#define LIBRARY(text, n)                                                                           \
    {                                                                                              \
        text, lower_library, n, n, AX_PLAIN, AX_OP_NONE                                            \
    }
static const ax_function general_functions[] = {
    {"exp", NULL, 1, 1, AX_PLAIN, AX_OP_EXP},
    {"log", NULL, 1, 1, AX_PLAIN, AX_OP_LOG},
    {"pow", NULL, 2, 2, AX_PLAIN, AX_OP_POWER},
    {"sqrt", NULL, 1, 1, AX_PLAIN, AX_OP_SQRT},
    {"fabs", NULL, 1, 1, AX_PLAIN, AX_OP_ABS},
    {"floor", NULL, 1, 1, AX_PLAIN, AX_OP_FLOOR},
    {"fmin", NULL, 2, 2, AX_PLAIN, AX_OP_MIN},
    {"fmax", NULL, 2, 2, AX_PLAIN, AX_OP_MAX},
    {"ceil", lower_ceil, 1, 1, AX_PLAIN, AX_OP_NONE},
    LIBRARY("sin", 1),
    LIBRARY("cos", 1),
    LIBRARY("tan", 1),
    LIBRARY("asin", 1),
    LIBRARY("acos", 1),
    LIBRARY("atan", 1),
    LIBRARY("sinh", 1),
    LIBRARY("cosh", 1),
    LIBRARY("tanh", 1),
    LIBRARY("erf", 1),
    LIBRARY("log10", 1),
    LIBRARY("atan2", 2),
    LIBRARY("fmod", 2),
    LIBRARY("tgamma", 1),
    {"at_time", lower_at_time, 1, 1, AX_PLAIN, AX_OP_NONE},
    {"state_discontinuity", lower_discontinuity, 2, 2, AX_ASSIGNS_FIRST, AX_OP_NONE},
    {"nrn_pointing", lower_pointing, 1, 1, AX_PLAIN, AX_OP_NONE},
    {"hoc_execerror", lower_stop, 0, INT_MAX, AX_PRINTS, AX_OP_NONE},
    {"printf", lower_printf, 0, INT_MAX, AX_PRINTS, AX_OP_NONE},
    {0},
};

static const ax_function *const lists[] = {general_functions, ax_random_functions,
                                           ax_event_functions};

const ax_function *ax_find_function(const char *name)
{
    for (int i = 0; i < AX_COUNT_OF(lists); i++)
        for (const ax_function *function = lists[i]; function->name; function++)
            if (strcmp(function->name, name) == 0)
                return function;
    return NULL;
}

void ax_offer_functions(ax_nearest *nearest)
{
    for (int i = 0; i < AX_COUNT_OF(lists); i++)
        for (const ax_function *function = lists[i]; function->name; function++)
            ax_nearest_offer(nearest, function->name);
}

ax_id ax_call_function(ax_lowering *l, const ax_expression *call)
{
    const ax_function *function = call->symbol->function;
    const ax_expression *argument = function->trait == AX_PRINTS ? NULL : call->left;
    ax_call lowered = {.syntax = call, .stream = l->symbols->old_stream};
    if (argument && function->trait == AX_TAKES_STREAM) {
        lowered.stream = argument->symbol;
        argument = argument->next;
    }
    for (; argument; argument = argument->next)
        lowered.x[lowered.n_values++] = ax_evaluate(l, argument);
    if (function->lower)
        return function->lower(l, &lowered);
    return ax_make(l->graph,
                   (ax_node){.op = function->op, .operands = {lowered.x[0], lowered.x[1]}});
}
