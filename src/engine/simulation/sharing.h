/* What a simulation has and does only when it is one rank's share, or a dry run's. */
#ifndef AX_ENGINE_SIMULATION_SHARING_H
#define AX_ENGINE_SIMULATION_SHARING_H

#include "engine/simulation/simulation.h"

/* The samples of this rank's traces that rank 0 has not had. */
typedef struct ax_own_samples {
    /* The first row is the traces' numbers: the groups' probes, and then the constants. */
    double *rows;
    int64_t n_rows, capacity; /* Without that row; and in values. */
    int32_t n_columns;
} ax_own_samples;

typedef struct ax_sharing {
    ax_share share;
    ax_exchange exchange;
    ax_own_samples samples;
} ax_sharing;

/* shared_samples.c: the first two are not collective, and are false if memory ran out. */
bool ax_list_own_traces(axil_sim *sim);

/* Keeps those of the groups' samples that were taken up to last_step. */
bool ax_keep_own_samples(axil_sim *sim, int64_t last_step);

/* Takes all ranks' samples and monitors' rows up to last_step to rank 0, and discards later ones.
 */
axil_status ax_gather_samples(axil_sim *sim, int64_t last_step, axil_error **err);

/* As ax_retake_first_sample. */
axil_status ax_retake_shared_sample(axil_sim *sim, axil_error **err);

/* shared_run.c: as ax_initialise_groups, and the loop of axil_sim_run. */
axil_status ax_initialise_on_ranks(axil_sim *sim, axil_error **err);
axil_status ax_run_on_ranks(axil_sim *sim, int64_t until_step, axil_error **err);

#endif
