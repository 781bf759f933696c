/* Tells a group's back end of the model's monitors and stimuli. */
#ifndef AX_ENGINE_SIMULATION_INSTRUMENTS_H
#define AX_ENGINE_SIMULATION_INSTRUMENTS_H

#include "engine/simulation/simulation.h"

/* Fills group->instruments, in its arena. False for lack of memory. */
bool ax_equip_group(const axil_sim *sim, ax_group *group);

typedef struct ax_probe_span {
    const ax_probe *first, *end;
} ax_probe_span;

/* The probes that one of a group's cells has, in each of the lists: the traces', and each
 * monitor's. */
ax_probe_span ax_probes_in_cell(const ax_group *group, int32_t list, int32_t cell);

static inline int32_t ax_count_probe_lists(const ax_group *group)
{
    return 1 + group->instruments.n_monitors;
}

#endif
