#include "mechanisms/compiler/operations.h"

#include <math.h>
#include <stddef.h>

#define DESCRIBE(name, ...) {__VA_ARGS__},
const ax_operation ax_operations[AX_N_OPERATIONS] = {AX_OPERATIONS(DESCRIBE)};

const ax_library_function ax_library_functions[] = {
    {"sin", sin, NULL},     {"cos", cos, NULL},   {"tan", tan, NULL},     {"asin", asin, NULL},
    {"acos", acos, NULL},   {"atan", atan, NULL}, {"sinh", sinh, NULL},   {"cosh", cosh, NULL},
    {"tanh", tanh, NULL},   {"erf", erf, NULL},   {"log10", log10, NULL}, {"tgamma", tgamma, NULL},
    {"atan2", NULL, atan2}, {"fmod", NULL, fmod}, {NULL, NULL, NULL},
};

double ax_apply(ax_op op, int index, const double *x)
{
    switch (op) {
    case AX_OP_ADD:
        return x[0] + x[1];
    case AX_OP_SUBTRACT:
        return x[0] - x[1];
    case AX_OP_MULTIPLY:
        return x[0] * x[1];
    case AX_OP_DIVIDE:
        return x[0] / x[1];
    case AX_OP_NEGATE:
        return -x[0];
    case AX_OP_FMA:
        return fma(x[0], x[1], x[2]);
    case AX_OP_MIN:
        return x[0] < x[1] ? x[0] : x[1];
    case AX_OP_MAX:
        return x[0] > x[1] ? x[0] : x[1];
    case AX_OP_ABS:
        return fabs(x[0]);
    case AX_OP_SQRT:
        return sqrt(x[0]);
    case AX_OP_FLOOR:
        return floor(x[0]);
    case AX_OP_TRUNCATE:
        return trunc(x[0]);
    case AX_OP_SELECT:
        return x[0] != 0 ? x[1] : x[2];
    case AX_OP_LESS:
        return x[0] < x[1];
    case AX_OP_AT_MOST:
        return x[0] <= x[1];
    case AX_OP_EQUAL:
        return x[0] == x[1];
    case AX_OP_AND:
        return x[0] != 0 && x[1] != 0;
    case AX_OP_OR:
        return x[0] != 0 || x[1] != 0;
    case AX_OP_NOT:
        return x[0] == 0;
    case AX_OP_EXP:
        return exp(x[0]);
    case AX_OP_LOG:
        return log(x[0]);
    case AX_OP_POWER:
        return pow(x[0], x[1]);
    default: {
        const ax_library_function *function = &ax_library_functions[index];
        return function->of_one ? function->of_one(x[0]) : function->of_two(x[0], x[1]);
    }
    }
}
