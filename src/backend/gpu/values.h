/* Reads and writes a group's whole state between periods. group.h has the calls for values. */
#ifndef AX_GPU_VALUES_H
#define AX_GPU_VALUES_H

#include "backend/gpu/group.h"
#include "backend/state.h"

bool ax_read_device_state(ax_backend_group *group, ax_group_state *state,
                          ax_backend_failure *failure);
bool ax_write_device_state(ax_backend_group *group, const ax_group_state *state,
                           ax_backend_failure *failure);

#endif
