/* Generators of spike trains, for populations and drives alike.
 *
 * A train is a pure function of its generator and its cell. It can be entered at any time, so it
 * needs no saving, and knows nothing of steps, periods or groups. */
#ifndef AX_ENGINE_GENERATORS_GENERATOR_H
#define AX_ENGINE_GENERATORS_GENERATOR_H

#include <stdbool.h>
#include <stdint.h>

#include "support/memory.h"

typedef enum { AX_POISSON, AX_REGULAR, AX_SEQUENCE, AX_EXTERNAL } ax_generator_kind;

/* A rate is linear from one point to the next, and stays after the last. */
typedef struct ax_rate_point {
    double time_ms, per_ms;
    double spikes_before; /* The rate's integral from time 0. */
} ax_rate_point;

enum { AX_EVERY = -1 };

typedef struct ax_site_spike {
    double time_ms;
    int32_t cell, site; /* Either is AX_EVERY in all of a generator's spikes, or in none. */
} ax_site_spike;

/* What a kind does not use is zero. */
typedef struct ax_generator {
    ax_generator_kind kind;
    double start_ms, stop_ms; /* Poisson and regular; the stop may be infinite. */
    double interval_ms;
    int32_t n_points;
    const ax_rate_point *points; /* The first is at time 0. */
    uint64_t key;                /* Of a Poisson generator's streams, once it is compiled. */
    int64_t n_spikes;
    /* Once compiled, by cell, time and site. Only drives have these: the given spikes of
     * populations share one list in the model. */
    const ax_site_spike *spikes;
} ax_generator;

/* "poisson", "regular", "spikes" or "external". */
const char *ax_generator_name(const ax_generator *generator);

/* Makes a description's generator a model's, in the arena. NULL without memory. */
const ax_generator *ax_compile_generator(const ax_generator *spec, uint64_t key, ax_arena *arena);

/* How many spikes one train has in that time, on average; zero where only the spikes can tell. */
double ax_expected_spikes(const ax_generator *generator, double from_ms, double until_ms);

/* One train's highest rate, likewise. */
double ax_peak_spikes_per_ms(const ax_generator *generator);

/* Whether every train goes on for ever. */
bool ax_is_endless(const ax_generator *generator);

/* A place in the trains of one cell's sites, merged in order of time. A population's cell has one
 * site. */
typedef struct ax_trains {
    double time_ms; /* Of the present spike; infinite after the last. */
    int32_t site;   /* Likewise. */

    int32_t cell, n_sites;
    int32_t point; /* Of the rate: the last that the trains have passed. */
    const ax_generator *generator;
    int64_t place;
    double into_window;
} ax_trains;

/* The least that a group's schedule takes for such a place. */
enum { AX_BYTES_PER_TRAIN = sizeof(ax_trains) + 32 };

/* Starts at the first spike at from_ms or later. The generator is not an external one. */
ax_trains ax_trains_from(const ax_generator *generator, int32_t cell, int32_t n_sites,
                         double from_ms);
void ax_next_spike(ax_trains *trains);

#endif
