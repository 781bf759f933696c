/* The multicore back end's context and groups. */
#ifndef AX_MULTICORE_GROUP_H
#define AX_MULTICORE_GROUP_H

#include "backend/common/group.h"
#include "backend/multicore/build.h"
#include "backend/multicore/linking.h"
#include "backend/multicore/lockstep.h"

/* The equations of whichever tile a worker is running. */
typedef struct ax_scratch {
    double *values;
    int64_t capacity;
} ax_scratch;

struct ax_backend_context {
    ax_arena arena;
    ax_backend_settings settings;
    const ax_isa *isa;
    ax_linked_kernels kernels;
    ax_shared_values shared;
    ax_scratch *scratch; /* By worker. */
};

struct ax_backend_group {
    ax_common_group common;
    const ax_backend_context *context;
    ax_tile *tiles;
    ax_port_plan coupling;
    ax_junctions junctions;
    ax_team **teams; /* By tile; NULL without junctions. */
    ax_batch prepared, running;
    double *samples;
    double *monitored;
    double **totals; /* By worker: its share of the sums, from calloc once it has one. */
};

#endif
