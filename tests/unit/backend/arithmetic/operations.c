#include "operations.h"

#include <math.h>
#include <stdbool.h>
#include <string.h>

#ifdef SCALAR
#include "../../../emulator/runtime/kernel_language.h"

#include "backend/gpu/kernels/scalar.h"
#else
#include "backend/multicore/kernels/cubics.h"
#endif

#include "mechanisms/kernels/kernel.h"

static ax_real worth(ax_mask condition, double value)
{
    return ax_select(condition, ax_splat(value), ax_splat(0));
}

static ax_real compare(ax_real x, ax_real y)
{
    return worth(ax_less(x, y), 1) + worth(ax_and(ax_at_most(x, y), ax_truth(true)), 2) +
           worth(ax_or(ax_equal(x, y), ax_truth(false)), 4) + worth(ax_not(ax_less(y, x)), 8);
}

static ax_real apply(operation what, const operands *in, const ax_real *x)
{
    switch (what) {
    case EXP:
        return ax_exp(x[0]);
    case LOG:
        return ax_log(x[0]);
    case POW:
        return ax_pow(x[0], x[1]);
    case SQRT:
        return ax_sqrt(x[0]);
    case FLOOR:
        return ax_floor(x[0]);
    case TRUNC:
        return ax_trunc(x[0]);
    case COMPARE:
        return compare(x[0], x[1]);
    case EACH:
        return AX_EACH(sin, AX_EACH_2(atan2, x[0], x[1]));
    case CURVE:
        return ax_curve_at(in->table, x[0]);
    default:
        return ax_random(in->seed, x[0], x[1], x[2], x[3]);
    }
}

void OPERATE(operation what, const operands *in, double out[N_OPERANDS])
{
    for (int first = 0; first < N_OPERANDS; first += AX_N_LANES) {
        ax_real x[4];
        for (int i = 0; i < 4; i++)
            memcpy(&x[i], in->values[i] + first, sizeof x[i]);
        ax_real result = apply(what, in, x);
        memcpy(out + first, &result, sizeof result);
    }
}
