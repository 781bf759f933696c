#include "engine/ranks/node.h"

#include <sched.h>
#include <stdlib.h>
#include <string.h>

#include "engine/devices/devices.h"
#include "engine/devices/topology.h"
#include "support/memory.h"

enum { UNDECIDED = -1 };

static bool has_link(const axil_ranks *ranks)
{
    return ranks && ranks->transport;
}

/* Every part on this machine, for the caller to free, also after a failure. */
static axil_status share_on_node(axil_ranks *ranks, const void *own, int32_t bytes, void **out,
                                 axil_error **err)
{
    char *parts = *out = calloc((size_t)ranks->shape.node_count, (size_t)bytes);
    AX_TRY(ax_ranks_agree(ranks, parts ? AXIL_OK : ax_out_of_memory(err), err));
    memcpy(parts + (size_t)ranks->shape.node_index * (size_t)bytes, own, (size_t)bytes);
    ranks->transport->share_on_node(ranks->link, parts, bytes);
    return AXIL_OK;
}

static int count_overlapping(const cpu_set_t *own, const cpu_set_t *all, int32_t n_ranks)
{
    int count = 0;
    for (int32_t i = 0; i < n_ranks; i++) {
        cpu_set_t both;
        CPU_AND(&both, own, &all[i]);
        count += CPU_COUNT(&both) > 0;
    }
    return count;
}

axil_status ax_choose_threads(axil_ranks *ranks, int64_t *threads, axil_error **err)
{
    if (!has_link(ranks))
        return AXIL_OK;
    cpu_set_t own;
    if (sched_getaffinity(0, sizeof own, &own) != 0)
        memset(&own, 0xff, sizeof own);
    void *all = NULL;
    axil_status status = share_on_node(ranks, &own, sizeof own, &all, err);
    int n_rivals = status == AXIL_OK ? count_overlapping(&own, all, ranks->shape.node_count) : 0;
    free(all);
    if (n_rivals > 1 && *threads <= 0) {
        int64_t wanted = ax_count_cores() / n_rivals + *threads;
        *threads = AX_MAX(wanted, 1);
    }
    return status;
}

static int32_t count_users(const ax_gpu_view *views, int32_t n_views, int64_t address)
{
    int32_t count = 0;
    for (const ax_gpu_view *view = views; view < views + n_views; view++)
        count += view->choice != UNDECIDED && view->address[view->choice] == address;
    return count;
}

/* The least used, and of those a near one. */
static int32_t pick_gpu(const ax_gpu_view *views, int32_t n_views, const ax_gpu_view *view,
                        bool must_be_near)
{
    int32_t fair_users = AX_MAX(n_views / AX_MAX(view->count, 1), 1);
    int32_t best = UNDECIDED, least_penalty = INT32_MAX;
    for (int32_t i = 0; i < view->count; i++) {
        int32_t users = count_users(views, n_views, view->address[i]);
        int32_t penalty = 2 * users + !view->is_near[i];
        bool is_allowed = !must_be_near || (view->is_near[i] && users < fair_users);
        if (is_allowed && penalty < least_penalty) {
            best = i;
            least_penalty = penalty;
        }
    }
    return best;
}

void ax_deal_gpus(ax_gpu_view *views, int32_t n_views)
{
    for (int32_t i = 0; i < n_views; i++)
        views[i].choice = views[i].count == 1 ? 0 : UNDECIDED;
    for (int round = 0; round < 2; round++)
        for (int32_t i = 0; i < n_views; i++)
            if (views[i].choice == UNDECIDED)
                views[i].choice = pick_gpu(views, n_views, &views[i], round == 0);
}

static void look_at_gpus(ax_gpu_view *view)
{
    int32_t count = 0;
    ax_backend_failure reason = {0};
    const ax_plugin *plugin = ax_find_gpus(&count, &reason);
    ax_device_info gpus[AX_MOST_GPUS];
    for (int32_t i = 0; plugin && i < AX_MIN(count, AX_MOST_GPUS); i++) {
        if (!plugin->describe_device(i, &gpus[i], &reason))
            break;
        view->address[view->count++] =
            (int64_t)gpus[i].pci_domain << 16 | gpus[i].pci_bus << 8 | gpus[i].pci_device;
    }
    if (view->count > 1)
        ax_mark_near_gpus(gpus, view->count, view->is_near);
}

axil_status ax_choose_gpu(axil_ranks *ranks, int32_t *device, axil_error **err)
{
    *device = 0;
    if (!has_link(ranks))
        return AXIL_OK;
    ax_gpu_view own = {0};
    look_at_gpus(&own);
    void *all = NULL;
    axil_status status = share_on_node(ranks, &own, sizeof own, &all, err);
    if (status == AXIL_OK) {
        ax_gpu_view *views = all;
        ax_deal_gpus(views, ranks->shape.node_count);
        *device = AX_MAX(views[ranks->shape.node_index].choice, 0);
    }
    free(all);
    return status;
}
