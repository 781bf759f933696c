#include <hwloc.h>
#include <hwloc/glibc-sched.h>

#include "engine/devices/topology.h"
#include "support/placement.h"

int ax_count_cores(void)
{
    ax_placement placement;
    int count = ax_placement_plan(0, &placement, NULL) == AXIL_OK ? placement.n_threads : 1;
    ax_placement_release(&placement);
    return count;
}

static bool is_gpu_near(hwloc_topology_t topology, const ax_device_info *gpu,
                        const cpu_set_t *allowed)
{
    hwloc_obj_t card = hwloc_get_pcidev_by_busid(
        topology, (unsigned)gpu->pci_domain, (unsigned)gpu->pci_bus, (unsigned)gpu->pci_device, 0);
    if (!card)
        return false;
    cpu_set_t near;
    hwloc_cpuset_to_glibc_sched_affinity(
        topology, hwloc_get_non_io_ancestor_obj(topology, card)->cpuset, &near, sizeof near);
    CPU_AND(&near, &near, allowed);
    return CPU_COUNT(&near) > 0;
}

void ax_mark_near_gpus(const ax_device_info *gpus, int32_t count, bool *is_near)
{
    cpu_set_t allowed;
    hwloc_topology_t topology = NULL;
    if (sched_getaffinity(0, sizeof allowed, &allowed) != 0 || hwloc_topology_init(&topology) != 0)
        return;
    hwloc_topology_set_type_filter(topology, HWLOC_OBJ_PCI_DEVICE,
                                   HWLOC_TYPE_FILTER_KEEP_IMPORTANT);
    /* The x86 component would move the calling thread to every CPU in turn. */
    hwloc_topology_set_components(topology, HWLOC_TOPOLOGY_COMPONENTS_FLAG_BLACKLIST, "x86");
    if (hwloc_topology_load(topology) == 0)
        for (int32_t i = 0; i < count; i++)
            is_near[i] = is_gpu_near(topology, &gpus[i], &allowed);
    hwloc_topology_destroy(topology);
}
