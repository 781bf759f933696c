/* Spikes that wait for their turn, in a binary heap: a net_event may be dated far ahead. */
#ifndef AX_ENGINE_SIMULATION_HELD_H
#define AX_ENGINE_SIMULATION_HELD_H

#include <stdbool.h>
#include <stdint.h>

typedef struct ax_spike {
    double time_ms;
    int32_t source, copy;
} ax_spike;

static inline bool ax_spike_precedes(ax_spike a, ax_spike b)
{
    if (a.time_ms != b.time_ms)
        return a.time_ms < b.time_ms;
    return a.source != b.source ? a.source < b.source : a.copy < b.copy;
}

/* Zero-initialised, this is empty. */
typedef struct ax_held_spikes {
    ax_spike *spikes; /* The first is the earliest. */
    int64_t count, capacity;
} ax_held_spikes;

/* False if memory ran out. */
bool ax_hold_spike(ax_held_spikes *held, ax_spike spike);

/* There must be one. */
ax_spike ax_take_earliest_spike(ax_held_spikes *held);

void ax_held_spikes_clear(ax_held_spikes *held);

#endif
