/* The methods that need no matrix: cnexp, euler and runge.
 *
 * As in NEURON, cnexp looks only at an equation's text. Whatever else the equation names counts as
 * constant over the step, even another state or a variable computed from this one. */
#include "mechanisms/compiler/calculus.h"
#include "mechanisms/compiler/solvers.h"

static bool is_the_state(const ax_expression *expression, const ax_symbol *state)
{
    return expression->kind == AX_SYNTAX_NAME && expression->symbol == state &&
           !expression->is_derivative;
}

enum { ABSENT, LINEAR, POLYNOMIAL, OTHER };

static int how_state_appears(const ax_expression *expression, const ax_symbol *state)
{
    if (!expression || expression->kind == AX_SYNTAX_NAME)
        return expression && is_the_state(expression, state) ? LINEAR : ABSENT;
    if (expression->kind == AX_SYNTAX_CALL) {
        for (const ax_expression *argument = expression->left; argument; argument = argument->next)
            if (how_state_appears(argument, state) != ABSENT)
                return OTHER;
        return ABSENT;
    }
    int left = how_state_appears(expression->left, state);
    int right = how_state_appears(expression->right, state);
    switch (expression->kind) {
    case AX_SYNTAX_ADD:
    case AX_SYNTAX_SUBTRACT:
    case AX_SYNTAX_NEGATE:
        return AX_MAX(left, right);
    case AX_SYNTAX_MULTIPLY:
        return AX_MAX(AX_MAX(left, right), AX_MIN(left + right, POLYNOMIAL));
    case AX_SYNTAX_DIVIDE:
        return right == ABSENT ? left : OTHER;
    default:
        return left + right == ABSENT ? ABSENT : OTHER;
    }
}

bool ax_suits_cnexp(const ax_statement *list)
{
    for (const ax_statement *statement = list; statement; statement = statement->next) {
        if (statement->kind == AX_DO_ASSIGN && statement->target->is_derivative &&
            how_state_appears(statement->value, statement->target->symbol) == OTHER)
            return false;
        if (!ax_suits_cnexp(statement->body) || !ax_suits_cnexp(statement->otherwise))
            return false;
    }
    return true;
}

/* scale * (slope * state + rest). A factor of the whole stays apart, since the steady state does
 * not need it: that spares (steady - m) / tau two divisions. */
typedef struct line {
    ax_id scale, slope, rest;
} line;

typedef struct state_name {
    const ax_symbol *symbol;
    int32_t slot;
} state_name;

static line multiplied_out(ax_graph *graph, line scaled)
{
    ax_id slope = ax_times(graph, scaled.scale, scaled.slope);
    return (line){AX_ONE, slope, ax_times(graph, scaled.scale, scaled.rest)};
}

static line join_lines(ax_graph *graph, ax_expression_kind kind, line left, line right)
{
    if (kind == AX_SYNTAX_MULTIPLY || kind == AX_SYNTAX_DIVIDE) {
        bool is_left = kind == AX_SYNTAX_DIVIDE || ax_is(graph, right.slope, 0);
        line varying = is_left ? left : right;
        ax_id factor = multiplied_out(graph, is_left ? right : left).rest;
        varying.scale =
            (kind == AX_SYNTAX_DIVIDE ? ax_over : ax_times)(graph, varying.scale, factor);
        return varying;
    }
    ax_id (*join)(ax_graph *, ax_id, ax_id) = kind == AX_SYNTAX_ADD ? ax_plus : ax_minus;
    left = multiplied_out(graph, left);
    right = multiplied_out(graph, right);
    ax_id slope = join(graph, left.slope, right.slope);
    return (line){AX_ONE, slope, join(graph, left.rest, right.rest)};
}

static line find_line(ax_lowering *l, const ax_expression *expression, state_name state)
{
    if (is_the_state(expression, state.symbol) && ax_known_slot(l, expression) == state.slot)
        return (line){AX_ONE, AX_ONE, AX_ZERO};
    if (expression->kind == AX_SYNTAX_NAME || how_state_appears(expression, state.symbol) == ABSENT)
        return (line){AX_ONE, AX_ZERO, ax_evaluate(l, expression)};
    line left = find_line(l, expression->left, state);
    if (expression->kind != AX_SYNTAX_NEGATE)
        return join_lines(l->graph, expression->kind, left, find_line(l, expression->right, state));
    left.scale = AX_MAKE(l->graph, NEGATE, left.scale);
    return left;
}

/* NEURON's translator overlooks a state that multiplies itself. It takes the equation's slope at
 * the present state, and loses the rest. */
static line mistaken_line(ax_lowering *l, const ax_statement *equation, int32_t slot)
{
    ax_warn_at(l->unit, equation->place,
               "%s multiplies itself, and NEURON's cnexp then gives a wrong solution; Axil gives "
               "the same one. METHOD derivimplicit solves this equation",
               equation->target->name);
    ax_id state = l->values[slot], slope = 0;
    ax_id unknown = l->values[slot] = ax_leaf(l->graph, AX_OP_UNKNOWN, l->n_unknowns++);
    ax_id rate = ax_evaluate(l, equation->value);
    ax_differentiate(l->graph, &rate, 1, unknown, &slope);
    l->values[slot] = state;
    return (line){AX_ONE, ax_substitute(l->graph, slope, unknown, state), AX_ZERO};
}

static void advance_exponentially(ax_lowering *l, const ax_statement *equation)
{
    ax_graph *graph = l->graph;
    const ax_symbol *symbol = equation->target->symbol;
    int32_t slot = symbol->slot + ax_known_slot(l, equation->target) - symbol->derivative->slot;
    line rate = how_state_appears(equation->value, symbol) == POLYNOMIAL
                    ? mistaken_line(l, equation, slot)
                    : find_line(l, equation->value, (state_name){symbol, slot});
    ax_id state = l->values[slot];
    if (ax_is(graph, rate.slope, 0)) {
        ax_id change = ax_times(graph, *ax_dt(l), multiplied_out(graph, rate).rest);
        ax_set_slot(l, slot, ax_plus(graph, state, change));
        return;
    }
    ax_id exponent = ax_times(graph, *ax_dt(l), ax_times(graph, rate.scale, rate.slope));
    ax_id remaining = AX_MAKE(graph, EXP, exponent);
    if (ax_is(graph, rate.rest, 0)) {
        ax_set_slot(l, slot, ax_times(graph, state, remaining));
        return;
    }
    ax_id steady = AX_MAKE(graph, NEGATE, ax_over(graph, rate.rest, rate.slope));
    ax_id share = ax_minus(graph, AX_ONE, remaining), gap = ax_minus(graph, steady, state);
    ax_set_slot(l, slot, ax_plus(graph, state, ax_times(graph, share, gap)));
}

void ax_add_differential_equation(ax_lowering *l, const ax_statement *equation)
{
    if (ax_gathering(l)->is_cnexp) {
        advance_exponentially(l, equation);
        return;
    }
    ax_id rate = ax_evaluate(l, equation->value);
    ax_set_slot(l, ax_known_slot(l, equation->target), rate);
}

/* from + dt * share * rate, for one unknown. */
static ax_id extrapolate(ax_lowering *l, ax_id from, double share, int32_t slot)
{
    ax_id span = ax_times(l->graph, *ax_dt(l), ax_number(l->graph, share));
    return ax_plus(l->graph, from, ax_times(l->graph, span, l->values[ax_rate_slot(l, slot)]));
}

void ax_add_euler_step(ax_lowering *l, const ax_equations *equations)
{
    for (int32_t i = 0; i < equations->n; i++) {
        int32_t slot = equations->slots[i];
        ax_set_slot(l, slot, extrapolate(l, l->values[slot], 1, slot));
    }
}

void ax_solve_by_runge_kutta(ax_lowering *l, ax_equations *equations)
{
    static const struct {
        double weight, next_time;
    } stages[] = {{1.0 / 6, 0.5}, {1.0 / 3, 0.5}, {1.0 / 3, 1}, {1.0 / 6, 0}};
    ax_id *sums = ax_present_unknowns(l, equations), *now = &l->values[l->symbols->time->slot];
    ax_id start_ms = *now;
    for (int stage = 0; stage < AX_COUNT_OF(stages); stage++) {
        ax_run_equations(l, equations);
        double next_time = stages[stage].next_time;
        for (int32_t i = 0; i < equations->n; i++) {
            int32_t slot = equations->slots[i];
            sums[i] = extrapolate(l, sums[i], stages[stage].weight, slot);
            ax_set_slot(l, slot,
                        next_time > 0 ? extrapolate(l, equations->before[i], next_time, slot)
                                      : sums[i]);
        }
        ax_id ahead_ms = ax_times(l->graph, *ax_dt(l), ax_number(l->graph, next_time));
        *now = ax_plus(l->graph, start_ms, ahead_ms);
    }
}
