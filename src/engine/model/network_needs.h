/* The least memory that connections and junctions take because of each other. */
#ifndef AX_ENGINE_MODEL_NETWORK_NEEDS_H
#define AX_ENGINE_MODEL_NETWORK_NEEDS_H

#include "engine/model/compile.h"

/* The first comes after all projections, and the second after all junctions. */
axil_status ax_require_weights_and_delays(ax_compiler *compiler);
axil_status ax_require_coupled_cells(const ax_compiler *compiler);

#endif
