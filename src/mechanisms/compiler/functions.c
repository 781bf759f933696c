#include "mechanisms/compiler/functions.h"

#include <limits.h>
#include <string.h>

static ax_id call_library(ax_graph *graph, const char *name, ax_id first, ax_id second)
{
    int32_t index = 0;
    while (strcmp(ax_library_functions[index].name, name) != 0)
        index++;
    return ax_make(graph,
                   (ax_node){.op = AX_OP_LIBRARY, .index = index, .operands = {first, second}});
}

static ax_id lower_library(ax_lowering *l, const ax_call *call)
{
    return call_library(l->graph, call->syntax->name, call->x[0],
                        call->n_values == 2 ? call->x[1] : AX_ZERO);
}

static ax_id lower_ceil(ax_lowering *l, const ax_call *call)
{
    ax_graph *graph = l->graph;
    return AX_MAKE(graph, NEGATE, AX_MAKE(graph, FLOOR, AX_MAKE(graph, NEGATE, call->x[0])));
}

static ax_id lower_factorial(ax_lowering *l, const ax_call *call)
{
    ax_graph *graph = l->graph;
    ax_id whole = AX_MAKE(graph, TRUNCATE, call->x[0]);
    return call_library(graph, "tgamma", ax_plus(graph, whole, AX_ONE), AX_ZERO);
}

/* x / (exp(x) - 1), with NEURON's series near zero. */
static ax_id bernoulli(ax_graph *graph, ax_id x)
{
    ax_id exact = ax_over(graph, x, ax_minus(graph, AX_MAKE(graph, EXP, x), AX_ONE));
    ax_id series = ax_minus(graph, AX_ONE, ax_times(graph, x, ax_number(graph, 0.5)));
    ax_id size = AX_MAKE(graph, ABS, x);
    return AX_MAKE(graph, SELECT, ax_below(graph, size, ax_number(graph, 1e-4)), series, exact);
}

/* The Goldman-Hodgkin-Katz flux for a voltage, two concentrations and a valence. */
static ax_id lower_ghk(ax_lowering *l, const ax_call *call)
{
    const double faraday = 96485.33212331001, gas_constant = 8.31446261815324;
    ax_graph *graph = l->graph;
    ax_id kelvin = ax_leaf(graph, AX_OP_CELSIUS, 0), valence = call->x[3];
    kelvin = ax_plus(graph, kelvin, ax_number(graph, 273.15));
    ax_id thermal_mV = ax_times(graph, kelvin, ax_number(graph, 1000 * gas_constant / faraday));
    ax_id x = ax_over(graph, ax_times(graph, valence, call->x[0]), thermal_mV);
    ax_id inward = ax_times(graph, call->x[2], bernoulli(graph, x));
    ax_id outward = ax_times(graph, call->x[1], bernoulli(graph, AX_MAKE(graph, NEGATE, x)));
    ax_id charge = ax_times(graph, valence, ax_number(graph, 0.001 * faraday));
    return ax_times(graph, charge, ax_minus(graph, outward, inward));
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
    {"factorial", lower_factorial, 1, 1, AX_PLAIN, AX_OP_NONE},
    {"nrn_ghk", lower_ghk, 4, 4, AX_PLAIN, AX_OP_NONE},
    {"at_time", lower_at_time, 1, 1, AX_PLAIN, AX_OP_NONE},
    {"state_discontinuity", lower_discontinuity, 2, 2, AX_ASSIGNS_FIRST, AX_OP_NONE},
    {"nrn_pointing", lower_pointing, 1, 1, AX_PLAIN, AX_OP_NONE},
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
