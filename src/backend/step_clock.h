/* The time that mechanisms see at the start of a step. Also read by CUDA. */
#ifndef AX_BACKEND_STEP_CLOCK_H
#define AX_BACKEND_STEP_CLOCK_H

#include "backend/failure_keys.h"

/* NEURON sums half steps. The rounding of that sum grows with the square of their number, and
 * would part the clock from the steps, to which events belong. Up to here it stays below a
 * thousandth of a step. */
#define AX_MOST_SUMMED_STEPS 2097152

/* `clock_ms` is the time a step earlier. */
AX_COMMON double ax_clock_at(long long step, double clock_ms, double dt_ms)
{
    return step > AX_MOST_SUMMED_STEPS ? (double)step * dt_ms : clock_ms + dt_ms / 2 + dt_ms / 2;
}

#endif
