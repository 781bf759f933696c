/* The "monitors" and "stimuli" of a model file. */
#ifndef AX_ENGINE_INSTRUMENTS_ENTRIES_H
#define AX_ENGINE_INSTRUMENTS_ENTRIES_H

#include "engine/description/description.h"
#include "engine/description/waveform.h"
#include "engine/description/wiring.h"

enum { AX_MOST_CHANNELS = 100000 };

typedef struct ax_cell_list_entry {
    const char *where, *key; /* The latter names the populations. */
    int32_t n_populations, n_indices;
    const char *const *populations;
    const int32_t *indices; /* Rising, in the one population; NULL for all cells. */
} ax_cell_list_entry;

/* Rows of numbers, one for each segment. A table gives only some, each with its place. */
typedef struct ax_matrix_entry {
    int32_t n_rows;
    int64_t count;
    const double *numbers;
    const int32_t *row, *segment; /* NULL if all are given, row by row. */
    bool may_repeat;              /* One cell's may stand for all of its type. */
    const char *table;
    const int32_t *lines;
} ax_matrix_entry;

typedef enum { AX_OF_VARIABLE, AX_OF_ELECTRODES, AX_OF_DIPOLE, AX_OF_WEIGHTS } ax_monitor_kind;

typedef struct ax_monitor_times {
    double every_ms; /* Zero: every step. */
    double start_ms, stop_ms;
} ax_monitor_times;

/* Electrodes in an infinite medium. */
typedef struct ax_electrodes {
    int32_t count;
    const ax_position *at;
    double conductivity_S_per_m;
    bool has_point_sources; /* Or else lines. */
} ax_electrodes;

typedef struct ax_monitor_entry {
    const char *name;
    ax_monitor_kind kind;
    ax_cell_list_entry cells;
    ax_monitor_times times;

    ax_variable_spec variable; /* Without a site. */
    int32_t n_sites;
    const ax_site_spec *sites;
    ax_region_spec on;

    ax_electrodes electrodes;
    ax_matrix_entry weights;
} ax_monitor_entry;

typedef enum { AX_FROM_ELECTRODE, AX_FROM_FIELD, AX_FROM_TRANSFER } ax_stimulus_kind;

/* What sets the potential outside the cells, for a waveform of 1. */
typedef struct ax_stimulus_source {
    ax_stimulus_kind kind;
    ax_position vector; /* The electrode, or the field in V/m. */
    double conductivity_S_per_m;
} ax_stimulus_source;

typedef struct ax_stimulus_entry {
    ax_cell_list_entry cells;
    ax_waveform waveform;
    ax_stimulus_source source;
    ax_matrix_entry transfer_mV;
    const double *scale_of_copy; /* NULL unless an ensemble varies it. */
} ax_stimulus_entry;

/* These are ax_item_fn. */
axil_status ax_read_monitor_entry(const struct ax_field *field, void *entry);
axil_status ax_read_stimulus_entry(const struct ax_field *field, void *entry);

#endif
