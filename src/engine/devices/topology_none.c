/* For a build without threads, and so without hwloc. */
#include "engine/devices/topology.h"

int ax_count_cores(void)
{
    return 1;
}

void ax_mark_near_gpus(const ax_device_info *gpus, int32_t count, bool *is_near)
{
    (void)gpus;
    for (int32_t i = 0; i < count; i++)
        is_near[i] = false;
}
