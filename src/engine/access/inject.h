/* Checks and queues the events of axil_sim_inject. */
#ifndef AX_ENGINE_ACCESS_INJECT_H
#define AX_ENGINE_ACCESS_INJECT_H

#include "engine/access/selector.h"
#include "engine/simulation/simulation.h"

axil_status ax_inject(axil_sim *sim, const ax_selector *selector, const double *time_ms,
                      const double *weights, int64_t count, axil_error **err);

#endif
