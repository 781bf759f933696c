/* Reads and sets the values in cells, and globals, as axil_sim_get and axil_sim_set describe. */
#ifndef AX_ENGINE_ACCESS_VARIABLES_H
#define AX_ENGINE_ACCESS_VARIABLES_H

#include "engine/access/selector.h"
#include "engine/simulation/simulation.h"

axil_status ax_get_variables(axil_sim *sim, ax_selector *selector, double *values, int64_t capacity,
                             int64_t *count, axil_error **err);
axil_status ax_set_variables(axil_sim *sim, ax_selector *selector, const double *values,
                             int64_t count, axil_error **err);

#endif
