/* What the engine asks a group to measure, beyond its probes, and to impose. Cells are counted in
 * the group. All of it outlives the group. */
#ifndef AX_BACKEND_INSTRUMENTS_H
#define AX_BACKEND_INSTRUMENTS_H

#include "backend/lowered.h"
#include "backend/sampling.h"

typedef struct ax_probe {
    int32_t cell;
    ax_observable observable;
} ax_probe;

/* Fills a zeroed array with numbers for the nodes of a cell. Only create_group calls it. */
typedef struct ax_node_source {
    void (*fill)(const void *context, int32_t cell, double *values);
    const void *context;
} ax_node_source;

/* A cell's membrane currents times its weights, which add to one of a monitor's totals. */
typedef struct ax_term {
    int32_t cell, total;
    bool repeats_weights; /* Of the term before. */
} ax_term;

/* A row has a value for each probe or, as sampling.h lays them out, each total. */
typedef struct ax_monitor_spec {
    ax_sampling when;
    int64_t first_value, width; /* Of its rows, among a period's monitored values. */
    int32_t n_probes, n_terms, n_blocks;
    const ax_probe *probes; /* By rising cell, as are the terms. */
    const ax_term *terms;
    ax_node_source weights; /* By block, node and channel. */
} ax_monitor_spec;

/* A current into nodes: a number for each, times a waveform at the middle of the step. */
typedef struct ax_stimulus_spec {
    int64_t wave; /* Where it begins among the waves; see mechanisms/kernels/wave.h. */
    int32_t n_cells;
    const int32_t *cells; /* Rising. */
    ax_node_source currents_nA;
} ax_stimulus_spec;

typedef struct ax_instrument_specs {
    int32_t n_monitors, n_stimuli;
    const ax_monitor_spec *monitors;
    const ax_stimulus_spec *stimuli;
    int64_t n_monitored_values, n_summed_values; /* In a period; the latter come first. */
    int64_t n_wave_values;
    const double *waves;
} ax_instrument_specs;

/* Of items that begin with their cell and rise by it, the first whose cell is at least this. */
#define AX_FIRST_FROM_CELL(items, count, cell)                                                     \
    ax_first_from_cell(items, count, (int64_t)sizeof *(items), cell)
static inline int32_t ax_first_from_cell(const void *items, int32_t count, int64_t item_bytes,
                                         int32_t cell)
{
    int32_t low = 0, high = count;
    while (low < high) {
        int32_t middle = low + (high - low) / 2;
        if (*(const int32_t *)((const char *)items + middle * item_bytes) < cell)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

#endif
