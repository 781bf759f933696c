/* The multicore back end's context and groups. */
#ifndef AX_MULTICORE_GROUP_H
#define AX_MULTICORE_GROUP_H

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
    double **shared;     /* By mechanism id. */
    ax_scratch *scratch; /* By worker. */
    int64_t globals_version;
};

struct ax_backend_group {
    ax_arena arena;
    const ax_backend_context *context;
    ax_tiling tiling;
    ax_atlas atlas;
    int64_t globals_version; /* That its constants follow from; -1 after a failed update. */
    int32_t n_probes;
    ax_tile *tiles;
    ax_port_plan coupling;
    ax_junctions junctions;
    ax_team **teams; /* By tile; NULL without junctions. */
    ax_batch prepared, running;
    double *samples;
    ax_instrument_specs instruments;
    double *monitored;
    double **totals; /* By worker: its share of the sums, from calloc once it has one. */
    unsigned long long *verdicts; /* By cell, or NULL. */
    ax_crossing *crossings;
    ax_emission *emissions;
    int64_t crossing_capacity, emission_capacity;
};

#endif
