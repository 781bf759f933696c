/* Reads and writes a group's values and its whole state between periods. */
#ifndef AX_MULTICORE_STATE_H
#define AX_MULTICORE_STATE_H

#include "backend/multicore/group.h"
#include "backend/state.h"

bool ax_read_tile_values(ax_backend_group *group, const ax_probe *places, int64_t count,
                         double *values, ax_backend_failure *failure);
bool ax_write_tile_values(ax_backend_group *group, const ax_probe *places, int64_t count,
                          const double *values, ax_backend_failure *failure);
bool ax_read_tile_states(ax_backend_group *group, ax_group_state *state,
                         ax_backend_failure *failure);
bool ax_write_tile_states(ax_backend_group *group, const ax_group_state *state,
                          ax_backend_failure *failure);

#endif
