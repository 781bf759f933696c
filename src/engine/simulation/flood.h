/* Foresees a period with more generated events than memory holds. A slip in a rate should end in a
 * message, and not with the system ending the process. */
#ifndef AX_ENGINE_SIMULATION_FLOOD_H
#define AX_ENGINE_SIMULATION_FLOOD_H

#include "engine/simulation/simulation.h"

/* An upper bound on a period's generated events, once the settings are chosen. */
double ax_most_generated_events(const axil_sim *sim);

/* Before a run: refuses it if the period in which a generator is busiest cannot fit. */
axil_status ax_foresee_flood(const axil_sim *sim, int64_t until_step, axil_error **err);

/* During one: fails if so many events of a rank cannot fit. */
axil_status ax_check_flood(double n_events, double from_ms, double until_ms, axil_error **err);

#endif
