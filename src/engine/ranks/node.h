/* Shares a machine's cores and GPUs among the ranks on it. */
#ifndef AX_ENGINE_RANKS_NODE_H
#define AX_ENGINE_RANKS_NODE_H

#include "backend/backend.h"
#include "engine/ranks/ranks.h"

/* Collective. Turns "all cores", or all but some, into this rank's part of those that it may use.
 */
axil_status ax_choose_threads(axil_ranks *ranks, int64_t *threads, axil_error **err);

/* Collective. A process that is alone takes the first. */
axil_status ax_choose_gpu(axil_ranks *ranks, int32_t *device, axil_error **err);

enum { AX_MOST_GPUS = 32 };

/* The GPUs that one rank can see. Ranks may number them differently, but not address them so. */
typedef struct ax_gpu_view {
    int32_t count;
    int32_t choice;
    int64_t address[AX_MOST_GPUS];
    bool is_near[AX_MOST_GPUS];
} ax_gpu_view;

/* Fills in the choices. Ranks spread evenly, and as many as can then have a near GPU get one. */
void ax_deal_gpus(ax_gpu_view *views, int32_t n_views);

#endif
