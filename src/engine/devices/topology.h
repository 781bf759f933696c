/* What hwloc knows of the CPUs that the calling thread may use. */
#ifndef AX_ENGINE_DEVICES_TOPOLOGY_H
#define AX_ENGINE_DEVICES_TOPOLOGY_H

#include "backend/backend.h"

int ax_count_cores(void);

/* Marks the GPUs whose PCI bus hangs from those CPUs. It marks none where that is unknown. */
void ax_mark_near_gpus(const ax_device_info *gpus, int32_t count, bool *is_near);

#endif
