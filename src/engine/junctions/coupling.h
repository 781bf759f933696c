/* The steps that follow once every set's junctions are listed. */
#ifndef AX_ENGINE_JUNCTIONS_COUPLING_H
#define AX_ENGINE_JUNCTIONS_COUPLING_H

#include "engine/junctions/junctions.h"
#include "engine/model/compile.h"

enum { AX_MOST_JUNCTIONS = INT32_MAX / 2 };

/* Lists each cell's ends in `out`, and sets the model's first_coupled_cell. */
axil_status ax_couple_cells(ax_compiler *compiler, ax_coupling *out);

/* Finds the longest stable step, and warns if the model's own is too long to be accurate. */
axil_status ax_assess_lag(ax_compiler *compiler, ax_coupling *coupling);

#endif
