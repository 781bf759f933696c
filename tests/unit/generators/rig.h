/* What the tests of generators share. In model text, ' stands for ". */
#ifndef AX_TESTS_GENERATORS_RIG_H
#define AX_TESTS_GENERATORS_RIG_H

#include "engine/generators/generator.h"
#include "unit/model/fixture.h"

AX_PRINTF(1, 2) axil_model *load_formatted(const char *format, ...);

typedef struct spike_list {
    ax_site_spike *items;
    int64_t count, capacity;
} spike_list;

/* The caller frees the items. */
spike_list population_spikes(const axil_model *model, const char *name, double until_ms);
spike_list drive_spikes(const axil_model *model, int32_t drive, double until_ms);

/* Five cells "net" that fire, for 20 ms, with a label "syn" of three sites or two. `ring_delay_ms`
 * couples them, and so sets the period. `inputs` are further populations and `projections` further
 * projections, each after a comma. */
typedef struct network {
    const char *timing, *inputs, *projections, *drives;
    double ring_delay_ms;
} network;

axil_model *load_network(network parts);

enum { N_STEPS = 800, N_TRACES = 6 };
#define DT_MS 0.025
#define TSTOP_MS (N_STEPS * DT_MS)

/* Each cell's voltage, and the conductance of the last cell's site 1. */
typedef struct samples {
    int64_t count;
    double values[N_STEPS + 1][N_TRACES];
} samples;

axil_sim *simulate(const axil_model *model, axil_sim_options options);
void run_until(axil_sim *sim, double until_ms);
void take_samples(axil_sim *sim, samples *out);

/* Runs to the end, and compares the samples that wait with the last of those expected. */
void assert_ends_like(axil_sim *sim, const samples *expected);

/* A whole run on one thread. Takes over the model. */
void run_plainly(axil_model *model, samples *out);

#endif
