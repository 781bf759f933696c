#include "engine/simulation/held.h"

#include <stdlib.h>

#include "support/memory.h"

bool ax_hold_spike(ax_held_spikes *held, ax_spike spike)
{
    if (!AX_RESERVE(held->spikes, held->capacity, held->count + 1))
        return false;
    int64_t place = held->count++;
    for (; place > 0 && ax_spike_precedes(spike, held->spikes[(place - 1) / 2]);
         place = (place - 1) / 2)
        held->spikes[place] = held->spikes[(place - 1) / 2];
    held->spikes[place] = spike;
    return true;
}

ax_spike ax_take_earliest_spike(ax_held_spikes *held)
{
    ax_spike *spikes = held->spikes;
    ax_spike earliest = spikes[0], moved = spikes[--held->count];
    int64_t place = 0;
    for (int64_t child = 1; child < held->count; child = 2 * place + 1) {
        child += child + 1 < held->count && ax_spike_precedes(spikes[child + 1], spikes[child]);
        if (!ax_spike_precedes(spikes[child], moved))
            break;
        spikes[place] = spikes[child];
        place = child;
    }
    spikes[place] = moved;
    return earliest;
}

void ax_held_spikes_clear(ax_held_spikes *held)
{
    free(held->spikes);
    *held = (ax_held_spikes){0};
}
