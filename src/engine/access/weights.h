/* Reads a projection's connections and sets their weights, in the order that the user gave. */
#ifndef AX_ENGINE_ACCESS_WEIGHTS_H
#define AX_ENGINE_ACCESS_WEIGHTS_H

#include "engine/access/selector.h"
#include "engine/simulation/simulation.h"

axil_status ax_get_connections(axil_sim *sim, ax_selector *selector, double *values,
                               int64_t capacity, int64_t *count, axil_error **err);
axil_status ax_set_weights(axil_sim *sim, ax_selector *selector, const double *values,
                           int64_t count, axil_error **err);

#endif
