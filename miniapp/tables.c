#include "tables.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "decimal.h"

enum { BATCH = 1024, BATCH_VALUES = 8192, NO_MONITOR = -1 };

struct ax_tables {
    const axil_model *model;
    int64_t n_traces, n_copies; /* No copies without an ensemble. */
    int64_t values_capacity;
    ax_spike_row *held; /* Sorted. Those before next_held have been written. */
    int64_t next_held, n_held, held_capacity;
    double time_ms[BATCH];
    int64_t cell[BATCH];
    int32_t population[BATCH], detector[BATCH];
    int64_t copy[BATCH];
    double values[];
};

ax_tables *ax_tables_create(const axil_model *model)
{
    int64_t n_traces = axil_model_count(model, AXIL_TRACES);
    int64_t capacity = n_traces > BATCH_VALUES ? n_traces : BATCH_VALUES;
    for (int64_t i = 0; i < axil_model_count(model, AXIL_MONITORS); i++)
        if (axil_model_monitor_width(model, i) > capacity)
            capacity = axil_model_monitor_width(model, i);
    ax_tables *tables = calloc(1, sizeof *tables + (size_t)capacity * sizeof(double));
    if (tables) {
        tables->model = model;
        tables->n_traces = n_traces;
        tables->n_copies = axil_model_copies(model);
        tables->values_capacity = capacity;
    }
    return tables;
}

void ax_tables_destroy(ax_tables *tables)
{
    if (tables)
        free(tables->held);
    free(tables);
}

bool ax_start_spikes(const ax_tables *tables, ax_table_file *table, off_t kept_bytes)
{
    static const ax_column columns[] = {{.name = "time"},
                                        {.name = "population", .is_index = true},
                                        {.name = "cell", .is_index = true},
                                        {.name = "detector", .is_index = true},
                                        {.name = "copy", .is_index = true}};
    int64_t count = sizeof columns / sizeof *columns;
    return ax_table_start(table, columns, count - (tables->n_copies == 0), kept_bytes);
}

/* Where NumPy would refuse a field for each trace, all become one subarray. The rows' bytes are the
 * same either way. */
static bool fit_npy_header(ax_column *columns, int64_t *n_columns, int64_t n_traces)
{
    ax_npy_header header;
    if (!ax_npy_make_header(columns, *n_columns, &header))
        return false;
    if (header.size > AX_NPY_LONGEST_HEADER) {
        columns[1] = (ax_column){.name = "values", .repeats = n_traces};
        *n_columns = 2;
    }
    free(header.bytes);
    return true;
}

/* In an array, an ensemble's copies of a trace are one field, named without their index. False for
 * lack of memory. */
static bool name_traces(const ax_tables *tables, int64_t repeats, char **names, ax_column *columns)
{
    for (int64_t i = 0; i<tables->n_traces; i += repeats> 0 ? repeats : 1) {
        const char *name = axil_model_text(tables->model, AXIL_TRACES, i);
        *names = repeats > 0 ? strndup(name, strcspn(name, "[")) : strdup(name);
        if (!*names)
            return false;
        *columns++ = (ax_column){.name = *names++, .repeats = repeats};
    }
    return true;
}

bool ax_start_traces(const ax_tables *tables, ax_table_file *table, off_t kept_bytes)
{
    int64_t repeats = table->format == AX_NPY ? tables->n_copies : 0;
    int64_t n_names = tables->n_traces / (repeats > 0 ? repeats : 1), n_columns = n_names + 1;
    ax_column *columns = calloc((size_t)n_columns, sizeof *columns);
    char **names = calloc((size_t)n_columns, sizeof *names);
    bool has_columns = columns && names && name_traces(tables, repeats, names, columns + 1);
    if (has_columns) {
        columns[0].name = "time";
        has_columns =
            table->format == AX_CSV || fit_npy_header(columns, &n_columns, tables->n_traces);
    }
    bool is_started = has_columns ? ax_table_start(table, columns, n_columns, kept_bytes)
                                  : ax_output_fail(&table->file, ENOMEM);
    for (int64_t i = 0; names && i < n_names; i++)
        free(names[i]);
    free((void *)names);
    free(columns);
    return is_started;
}

static bool write_csv_spike(const ax_tables *tables, ax_spike_row spike, ax_output_file *file)
{
    const axil_model *model = tables->model;
    const char *population = axil_model_text(model, AXIL_POPULATIONS, spike.population);
    const char *detector = axil_model_text(model, AXIL_DETECTORS, spike.detector);
    size_t name_bytes = ax_csv_name_bytes(population) + ax_csv_name_bytes(detector);
    char *text = ax_output_begin_row(file, (size_t)3 * (AX_DECIMAL_BYTES + 1) + name_bytes);
    if (!text)
        return false;
    text = ax_write_csv_name(ax_write_time(text, spike.time_ms), population);
    *text++ = ',';
    text = ax_write_csv_name(ax_write_whole(text, (uint64_t)spike.cell), detector);
    if (tables->n_copies > 0)
        text = ax_write_whole(stpcpy(text, ","), (uint64_t)spike.copy);
    ax_output_end_row(file, text);
    return true;
}

static bool write_npy_spike(const ax_tables *tables, ax_spike_row spike, ax_output_file *file)
{
    const int32_t indices[] = {spike.population, spike.cell, spike.detector, spike.copy};
    size_t index_bytes = sizeof indices - (tables->n_copies > 0 ? 0 : sizeof spike.copy);
    char *bytes = ax_output_begin_row(file, sizeof spike);
    if (!bytes)
        return false;
    bytes = mempcpy(bytes, &spike.time_ms, sizeof spike.time_ms);
    ax_output_end_bytes(file, mempcpy(bytes, indices, index_bytes));
    return true;
}

static bool write_spike(const ax_tables *tables, ax_spike_row spike, ax_table_file *table)
{
    return table->format == AX_NPY ? write_npy_spike(tables, spike, &table->file)
                                   : write_csv_spike(tables, spike, &table->file);
}

static int compare_spikes(const void *left, const void *right)
{
    const ax_spike_row *a = left, *b = right;
    if (a->time_ms != b->time_ms)
        return a->time_ms < b->time_ms ? -1 : 1;
    if (a->population != b->population)
        return a->population - b->population;
    if (a->cell != b->cell)
        return a->cell - b->cell;
    return a->detector != b->detector ? a->detector - b->detector : a->copy - b->copy;
}

static int64_t take_spikes(ax_tables *tables, axil_sim *sim)
{
    const axil_spike_arrays arrays = {.size = sizeof arrays,
                                      .capacity = BATCH,
                                      .time_ms = tables->time_ms,
                                      .population = tables->population,
                                      .cell = tables->cell,
                                      .detector = tables->detector,
                                      .copy = tables->copy};
    return axil_sim_take_spikes(sim, &arrays);
}

static ax_spike_row taken_spike(const ax_tables *tables, int64_t i)
{
    return (ax_spike_row){tables->time_ms[i], tables->population[i], (int32_t)tables->cell[i],
                          tables->detector[i], (int32_t)tables->copy[i]};
}

static bool write_in_order(ax_tables *tables, ax_spike_row spike, ax_table_file *table)
{
    while (tables->next_held < tables->n_held &&
           compare_spikes(&tables->held[tables->next_held], &spike) <= 0)
        write_spike(tables, tables->held[tables->next_held++], table);
    return write_spike(tables, spike, table);
}

bool ax_write_spikes(ax_tables *tables, axil_sim *sim, ax_table_file *table)
{
    bool is_sound = true;
    for (int64_t count; is_sound && (count = take_spikes(tables, sim)) > 0;)
        for (int64_t i = 0; is_sound && i < count; i++)
            is_sound = write_in_order(tables, taken_spike(tables, i), table);
    return ax_table_flush(table);
}

bool ax_hold_spike(ax_tables *tables, ax_spike_row spike)
{
    if (tables->n_held == tables->held_capacity) {
        int64_t capacity = 2 * tables->held_capacity + BATCH;
        ax_spike_row *held = reallocarray(tables->held, (size_t)capacity, sizeof *held);
        if (!held)
            return false;
        tables->held = held;
        tables->held_capacity = capacity;
    }
    tables->held[tables->n_held++] = spike;
    return true;
}

bool ax_hold_waiting_spikes(ax_tables *tables, axil_sim *sim)
{
    for (int64_t count; (count = take_spikes(tables, sim)) > 0;)
        for (int64_t i = 0; i < count; i++)
            if (!ax_hold_spike(tables, taken_spike(tables, i)))
                return false;
    if (tables->next_held < tables->n_held)
        qsort(tables->held + tables->next_held, (size_t)(tables->n_held - tables->next_held),
              sizeof *tables->held, compare_spikes);
    return true;
}

const ax_spike_row *ax_held_spikes(const ax_tables *tables, int64_t *count)
{
    *count = tables->n_held - tables->next_held;
    return *count > 0 ? tables->held + tables->next_held : NULL;
}

bool ax_write_held_spikes(ax_tables *tables, ax_table_file *table)
{
    while (tables->next_held < tables->n_held)
        write_spike(tables, tables->held[tables->next_held++], table);
    return ax_table_flush(table);
}

static bool write_sample(const ax_tables *tables, int64_t i, int64_t width, ax_table_file *table)
{
    ax_output_file *file = &table->file;
    char *text = ax_output_begin_row(file, (size_t)(width + 1) * (AX_DECIMAL_BYTES + 1));
    if (!text)
        return false;
    const double *values = tables->values + i * width;
    if (table->format == AX_NPY) {
        text = mempcpy(text, &tables->time_ms[i], sizeof(double));
        ax_output_end_bytes(file, mempcpy(text, values, (size_t)width * sizeof(double)));
        return true;
    }
    text = ax_write_time(text, tables->time_ms[i]);
    for (int64_t column = 0; column < width; column++) {
        *text++ = ',';
        text = ax_write_double(text, values[column]);
    }
    ax_output_end_row(file, text);
    return true;
}

static int64_t take_samples(ax_tables *tables, axil_sim *sim, int64_t monitor, int64_t width)
{
    int64_t batch =
        width * BATCH <= tables->values_capacity ? BATCH : tables->values_capacity / width;
    if (monitor == NO_MONITOR)
        return axil_sim_take_traces(sim, batch, tables->time_ms, tables->values);
    return axil_sim_take_monitor(sim, monitor, batch, tables->time_ms, tables->values);
}

static bool write_samples(ax_tables *tables, axil_sim *sim, int64_t monitor, int64_t width,
                          ax_table_file *table)
{
    bool is_sound = true;
    for (int64_t count; is_sound && (count = take_samples(tables, sim, monitor, width)) > 0;)
        for (int64_t i = 0; is_sound && i < count; i++)
            is_sound = write_sample(tables, i, width, table);
    return ax_table_flush(table);
}

bool ax_write_traces(ax_tables *tables, axil_sim *sim, ax_table_file *table)
{
    return write_samples(tables, sim, NO_MONITOR, tables->n_traces, table);
}

bool ax_write_monitor(ax_tables *tables, axil_sim *sim, int64_t monitor, ax_table_file *table)
{
    int64_t width = axil_model_monitor_width(tables->model, monitor);
    return write_samples(tables, sim, monitor, width, table);
}
