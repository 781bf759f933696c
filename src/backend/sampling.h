/* When a monitor samples, and the form of its sums. Kernels read this file, so it is in the part of
 * C that CUDA shares. */
#ifndef AX_BACKEND_SAMPLING_H
#define AX_BACKEND_SAMPLING_H

#include "backend/failure_keys.h"

/* Samples are taken once so many steps are done: first_step, and on up to last_step. */
typedef struct ax_sampling {
    long long first_step, last_step, every;
} ax_sampling;

/* Those up to and with that step. */
AX_COMMON long long ax_samples_until(ax_sampling when, long long step)
{
    step = step < when.last_step ? step : when.last_step;
    return step < when.first_step ? 0 : (step - when.first_step) / when.every + 1;
}

AX_COMMON int ax_is_sampled(ax_sampling when, long long step)
{
    return step >= when.first_step && step <= when.last_step &&
           (step - when.first_step) % when.every == 0;
}

/* The rows that a batch has once steps_done of its steps are. */
AX_COMMON long long ax_rows_after(ax_sampling when, long long first_step, int steps_done)
{
    return ax_samples_until(when, first_step + steps_done) - ax_samples_until(when, first_step);
}

/* The row that the batch gets then, or -1. No steps are done only in setting the initial state. */
AX_COMMON long long ax_row_after(ax_sampling when, long long first_step, int steps_done)
{
    if (!ax_is_sampled(when, first_step + steps_done))
        return -1;
    return steps_done == 0 ? 0 : ax_rows_after(when, first_step, steps_done) - 1;
}

/* A cell's share of a sum is cut into limbs, the multiples of 2^-8, 2^-36 and 2^-64. Those of 2^26
 * cells add without rounding, and so in any order. A total lies in blocks of channels: by block,
 * limb and channel. */
enum { AX_LIMBS = 3, AX_BLOCK_CHANNELS = 8, AX_BLOCK_VALUES = AX_LIMBS * AX_BLOCK_CHANNELS };

/* Adding this and taking it away again rounds a number to the limb's grid. */
AX_COMMON double ax_limb_shifter(int limb)
{
    const double for_whole_numbers = 6755399441055744.0, two_to_28 = 268435456.0;
    double first = for_whole_numbers / 256;
    return limb == 0 ? first : limb == 1 ? first / two_to_28 : first / two_to_28 / two_to_28;
}

#endif
