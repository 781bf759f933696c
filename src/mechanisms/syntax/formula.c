#include "mechanisms/syntax/formula.h"

#include <math.h>
#include <string.h>

#include "support/text.h"

typedef struct function {
    const char *name;
    double (*of_one)(double);
    double (*of_two)(double, double);
} function;

static const function functions[] = {
    {"exp", exp, NULL},     {"log", log, NULL},   {"log10", log10, NULL}, {"sqrt", sqrt, NULL},
    {"fabs", fabs, NULL},   {"abs", fabs, NULL},  {"floor", floor, NULL}, {"ceil", ceil, NULL},
    {"sin", sin, NULL},     {"cos", cos, NULL},   {"tan", tan, NULL},     {"asin", asin, NULL},
    {"acos", acos, NULL},   {"atan", atan, NULL}, {"sinh", sinh, NULL},   {"cosh", cosh, NULL},
    {"tanh", tanh, NULL},   {"erf", erf, NULL},   {"pow", NULL, pow},     {"fmod", NULL, fmod},
    {"atan2", NULL, atan2}, {"fmin", NULL, fmin}, {"fmax", NULL, fmax},   {"min", NULL, fmin},
    {"max", NULL, fmax}};

/* The expression with its names looked up, since it is evaluated for every segment. */
struct ax_formula {
    ax_expression_kind kind;
    bool is_distance; /* Otherwise a name is diam. */
    double number;
    const function *called;
    const ax_formula *left, *right;
};

static axil_status resolve_name(const ax_expression *name, ax_formula *out, axil_error **err)
{
    out->is_distance = strcmp(name->name, "distance") == 0;
    if (!out->is_distance && strcmp(name->name, "diam") != 0) {
        ax_nearest nearest = {.word = name->name};
        ax_nearest_offer(&nearest, "diam");
        ax_nearest_offer(&nearest, "distance");
        return ax_fail_at(
            err, name->place,
            "a formula knows only diam and distance, not '%.60s'; the nearest is '%s'", name->name,
            nearest.best);
    }
    if (name->left)
        return ax_fail_at(err, name->place, "%s is not an array", name->name);
    return AXIL_OK;
}

static axil_status resolve_call(const ax_expression *call, ax_formula *out, axil_error **err)
{
    ax_nearest nearest = {.word = call->name};
    for (int i = 0; i < AX_COUNT_OF(functions); i++) {
        ax_nearest_offer(&nearest, functions[i].name);
        if (strcmp(functions[i].name, call->name) == 0)
            out->called = &functions[i];
    }
    if (!out->called)
        return ax_fail_at(err, call->place, "there is no function '%.60s'; the nearest is '%s'",
                          call->name, nearest.best);
    int n_given = 0, n_taken = out->called->of_one ? 1 : 2;
    for (const ax_expression *argument = call->left; argument; argument = argument->next)
        n_given++;
    if (n_given != n_taken)
        return ax_fail_at(err, call->place, "%s takes %d argument%s, not %d", call->name, n_taken,
                          n_taken == 1 ? "" : "s", n_given);
    return AXIL_OK;
}

static axil_status resolve(const ax_expression *expression, ax_arena *arena, const ax_formula **out,
                           axil_error **err)
{
    if (!expression)
        return AXIL_OK;
    ax_formula *formula = AX_NEW(arena, ax_formula, 1);
    if (!formula)
        return ax_out_of_memory(err);
    *formula = (ax_formula){.kind = expression->kind, .number = expression->number};
    *out = formula;
    const ax_expression *left = expression->left, *right = expression->right;
    if (expression->kind == AX_SYNTAX_STRING)
        return ax_fail_at(err, expression->place, "expected a number, but found a string");
    if (expression->kind == AX_SYNTAX_NAME)
        return resolve_name(expression, formula, err);
    if (expression->kind == AX_SYNTAX_CALL) {
        AX_TRY(resolve_call(expression, formula, err));
        right = left ? left->next : NULL;
    }
    AX_TRY(resolve(left, arena, &formula->left, err));
    return resolve(right, arena, &formula->right, err);
}

axil_status ax_read_formula(const char *text, ax_arena *arena, const ax_formula **out,
                            axil_error **err)
{
    *out = NULL;
    ax_expression *expression = NULL;
    const ax_formula *formula = NULL;
    AX_TRY(ax_parse_expression(NULL, text, arena, &expression, err));
    AX_TRY(resolve(expression, arena, &formula, err));
    *out = formula;
    return AXIL_OK;
}

double ax_formula_value(const ax_formula *formula, double diam_um, double distance_um)
{
    double a = formula->left ? ax_formula_value(formula->left, diam_um, distance_um) : 0;
    double b = formula->right ? ax_formula_value(formula->right, diam_um, distance_um) : 0;
    switch (formula->kind) {
    case AX_SYNTAX_NAME:
        return formula->is_distance ? distance_um : diam_um;
    case AX_SYNTAX_CALL:
        return formula->called->of_one ? formula->called->of_one(a) : formula->called->of_two(a, b);
    case AX_SYNTAX_NEGATE:
        return -a;
    case AX_SYNTAX_NOT:
        return a == 0;
    case AX_SYNTAX_ADD:
        return a + b;
    case AX_SYNTAX_SUBTRACT:
        return a - b;
    case AX_SYNTAX_MULTIPLY:
        return a * b;
    case AX_SYNTAX_DIVIDE:
        return a / b;
    case AX_SYNTAX_POWER:
        return pow(a, b);
    case AX_SYNTAX_LESS:
        return a < b;
    case AX_SYNTAX_AT_MOST:
        return a <= b;
    case AX_SYNTAX_GREATER:
        return a > b;
    case AX_SYNTAX_AT_LEAST:
        return a >= b;
    case AX_SYNTAX_EQUAL:
        return a == b;
    case AX_SYNTAX_UNEQUAL:
        return a != b;
    case AX_SYNTAX_AND:
        return a != 0 && b != 0;
    case AX_SYNTAX_OR:
        return a != 0 || b != 0;
    default:
        return formula->number;
    }
}
