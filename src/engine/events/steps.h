/* From times to whole steps. */
#ifndef AX_ENGINE_EVENTS_STEPS_H
#define AX_ENGINE_EVENTS_STEPS_H

#include <math.h>
#include <stdbool.h>
#include <stdint.h>

#include "backend/step_clock.h"

/* No run gets this far. Step counts stop here, so that a sum of two is still exact as a double. */
#define AX_NEVER ((int64_t)1 << 48)

/* `steps` is not negative, and may be infinite. */
static inline int64_t ax_whole_steps(double steps)
{
    return steps < (double)AX_NEVER ? (int64_t)steps : AX_NEVER;
}

/* Halves go to the even step, as Python rounds in the scripts that drive NEURON. */
static inline int64_t ax_nearest_step(double time_ms, double dt_ms)
{
    return ax_whole_steps(nearbyint(time_ms / dt_ms));
}

/* The step that delivers an event. One within 1e-9 ms of a half step waits for the next. */
static inline int64_t ax_delivery_step(double time_ms, double dt_ms)
{
    return ax_whole_steps((time_ms + 1e-9) / dt_ms + 0.5);
}

/* The step that an event belongs to under either timing. With exact timing that is the one which
 * contains it, or which begins within 1e-9 ms after it. */
static inline int64_t ax_event_step(double time_ms, double dt_ms, bool exact_timing)
{
    return exact_timing ? ax_whole_steps((time_ms + 1e-9) / dt_ms)
                        : ax_delivery_step(time_ms, dt_ms);
}

/* A net_event may be dated half a step before the step that made it. Its event is then due this
 * many steps after that one. */
static inline int64_t ax_emitter_delay_steps(double delay_ms, double dt_ms)
{
    return ax_whole_steps(delay_ms / dt_ms + 1e-9);
}

static inline double ax_advance_clock(double clock_ms, double dt_ms, int64_t step, int64_t end_step)
{
    while (step < end_step)
        clock_ms = ax_clock_at(++step, clock_ms, dt_ms);
    return clock_ms;
}

#endif
