/* The trains that a run would generate, for axil_model_export. */
#ifndef AX_ENGINE_GENERATORS_EXPORT_H
#define AX_ENGINE_GENERATORS_EXPORT_H

#include "engine/model/model.h"

/* Takes one spike. A failure ends the visit, and is its result. */
typedef axil_status (*ax_spike_fn)(void *context, double time_ms, int32_t cell, int32_t site,
                                   axil_error **err);

/* Both visit the spikes before until_ms, which is finite, by time and then cell. A population's
 * site is 0; one of simulated cells, or an external one, is refused. */
axil_status ax_visit_population_spikes(const axil_model *model, int32_t population, double until_ms,
                                       ax_spike_fn take, void *context, axil_error **err);
axil_status ax_visit_drive_spikes(const axil_model *model, int32_t drive, double until_ms,
                                  ax_spike_fn take, void *context, axil_error **err);

#endif
