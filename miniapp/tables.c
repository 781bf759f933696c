#include "tables.h"

#include <stdlib.h>
#include <string.h>

#include "decimal.h"

enum { BATCH = 1024, BATCH_VALUES = 8192 };

struct ax_tables {
    const axil_model *model;
    int64_t n_traces, samples_per_batch;
    double time_ms[BATCH];
    int64_t cell[BATCH];
    int32_t population[BATCH], detector[BATCH];
    double values[];
};

ax_tables *ax_tables_create(const axil_model *model)
{
    int64_t n_traces = axil_model_count(model, AXIL_TRACES);
    int64_t samples = n_traces * BATCH <= BATCH_VALUES ? BATCH : BATCH_VALUES / n_traces + 1;
    ax_tables *tables = malloc(sizeof *tables + (size_t)(samples * n_traces) * sizeof(double));
    if (tables) {
        tables->model = model;
        tables->n_traces = n_traces;
        tables->samples_per_batch = samples;
    }
    return tables;
}

void ax_tables_destroy(ax_tables *tables)
{
    free(tables);
}

/* A sign alone is harmless: "-70mV" stays as it is, since it can call nothing. */
static bool spreadsheet_would_execute(const char *name)
{
    name += strspn(name, " \t\r\n");
    if (*name == '+' || *name == '-' || *name == '@')
        return strpbrk(name, "(|!") != NULL;
    return *name == '=';
}

/* Every character doubled, with a comma, two quotes and an apostrophe. */
static size_t name_bytes(const char *name)
{
    return 2 * strlen(name) + 4;
}

/* Writes a comma and a field, quoted as RFC 4180 asks. */
static char *write_name(char *text, const char *name)
{
    bool quoted = strpbrk(name, ",;\"\t\r\n") != NULL;
    *text++ = ',';
    if (quoted)
        *text++ = '"';
    if (spreadsheet_would_execute(name))
        *text++ = '\'';
    for (; *name; name++) {
        if (*name == '"')
            *text++ = '"';
        *text++ = *name;
    }
    if (quoted)
        *text++ = '"';
    return text;
}

bool ax_write_spike_header(ax_output_file *file)
{
    return ax_output_replace(file, "time,population,cell,detector");
}

bool ax_write_trace_header(const ax_tables *tables, ax_output_file *file)
{
    size_t bytes = sizeof "time";
    for (int64_t i = 0; i < tables->n_traces; i++)
        bytes += name_bytes(axil_model_text(tables->model, AXIL_TRACES, i));
    char *text = ax_output_begin_row(file, bytes);
    if (!text)
        return false;
    text = stpcpy(text, "time");
    for (int64_t i = 0; i < tables->n_traces; i++)
        text = write_name(text, axil_model_text(tables->model, AXIL_TRACES, i));
    ax_output_end_row(file, text);
    return ax_output_flush(file);
}

static bool write_spike(const ax_tables *tables, int64_t i, ax_output_file *file)
{
    const char *population =
        axil_model_text(tables->model, AXIL_POPULATIONS, tables->population[i]);
    const char *detector = axil_model_text(tables->model, AXIL_DETECTORS, tables->detector[i]);
    size_t bytes = (size_t)2 * AX_DECIMAL_BYTES + 1 + name_bytes(population) + name_bytes(detector);
    char *text = ax_output_begin_row(file, bytes);
    if (!text)
        return false;
    text = write_name(ax_write_time(text, tables->time_ms[i]), population);
    *text++ = ',';
    text = write_name(ax_write_whole(text, (uint64_t)tables->cell[i]), detector);
    ax_output_end_row(file, text);
    return true;
}

bool ax_write_spikes(ax_tables *tables, axil_sim *sim, ax_output_file *file)
{
    const axil_spike_arrays arrays = {.size = sizeof arrays,
                                      .capacity = BATCH,
                                      .time_ms = tables->time_ms,
                                      .population = tables->population,
                                      .cell = tables->cell,
                                      .detector = tables->detector};
    for (int64_t count; (count = axil_sim_take_spikes(sim, &arrays)) > 0;)
        for (int64_t i = 0; i < count; i++)
            if (!write_spike(tables, i, file))
                return false;
    return ax_output_flush(file);
}

static bool write_sample(const ax_tables *tables, int64_t i, ax_output_file *file)
{
    char *text = ax_output_begin_row(file, (size_t)(tables->n_traces + 1) * (AX_DECIMAL_BYTES + 1));
    if (!text)
        return false;
    text = ax_write_time(text, tables->time_ms[i]);
    const double *values = tables->values + i * tables->n_traces;
    for (int64_t column = 0; column < tables->n_traces; column++) {
        *text++ = ',';
        text = ax_write_double(text, values[column]);
    }
    ax_output_end_row(file, text);
    return true;
}

bool ax_write_traces(ax_tables *tables, axil_sim *sim, ax_output_file *file)
{
    int64_t batch = tables->samples_per_batch, count = 0;
    while ((count = axil_sim_take_samples(sim, batch, tables->time_ms, tables->values)) > 0)
        for (int64_t i = 0; i < count; i++)
            if (!write_sample(tables, i, file))
                return false;
    return ax_output_flush(file);
}
