/* Samples wait on the rank that took them, and reach rank 0 many periods at a time. */
#include <math.h>
#include <string.h>

#include "engine/simulation/monitor_rows.h"
#include "engine/simulation/sharing.h"

static bool is_own_constant(const axil_sim *sim, int32_t trace)
{
    return sim->model->traces[trace].is_constant &&
           ax_place_of_trace(sim, &sim->model->traces[trace]).group != AX_ELSEWHERE;
}

static bool add_column(ax_own_samples *own, int32_t trace)
{
    if (!AX_RESERVE(own->rows, own->capacity, (int64_t)own->n_columns + 1))
        return false;
    own->rows[own->n_columns++] = trace;
    return true;
}

bool ax_list_own_traces(axil_sim *sim)
{
    ax_own_samples *own = &sim->sharing->samples;
    own->n_columns = 0;
    for (const ax_group *group = sim->groups; group < sim->groups + sim->n_groups; group++)
        for (int32_t i = 0; i < group->n_probes; i++)
            if (!add_column(own, group->probe_trace[i]))
                return false;
    for (int32_t trace = 0; trace < sim->model->n_traces; trace++)
        if (is_own_constant(sim, trace) && !add_column(own, trace))
            return false;
    return true;
}

/* There must be columns. NULL if memory ran out. */
static double *add_row(ax_own_samples *own)
{
    if (!AX_RESERVE(own->rows, own->capacity, (own->n_rows + 2) * own->n_columns))
        return NULL;
    return own->rows + ++own->n_rows * own->n_columns;
}

static void fill_constants(const axil_sim *sim, int32_t first_column, double *row)
{
    const ax_own_samples *own = &sim->sharing->samples;
    for (int32_t i = first_column; i < own->n_columns; i++)
        row[i] = ax_trace_constant(sim, (int32_t)own->rows[i]);
}

bool ax_keep_own_samples(axil_sim *sim, int64_t last_step)
{
    ax_own_samples *own = &sim->sharing->samples;
    int64_t count = own->n_columns > 0 ? ax_count_new_samples(sim, last_step) - own->n_rows : 0;
    for (int64_t i = 0; i < count; i++) {
        double *row = add_row(own);
        if (!row)
            return false;
        int32_t column = 0;
        for (const ax_group *group = sim->groups; group < sim->groups + sim->n_groups; group++)
            for (int32_t probe = 0; probe < group->n_probes; probe++)
                row[column++] = group->results.samples[i * group->n_probes + probe];
        fill_constants(sim, column, row);
    }
    return true;
}

/* Rows of rank 0's queue. */
typedef struct destination {
    axil_sim *sim;
    int64_t n_rows;
    double *rows;
} destination;

static axil_status take_columns(void *context, int32_t rank, const void *bytes, int64_t n_bytes,
                                axil_error **err)
{
    destination *to = context;
    int32_t n_traces = to->sim->model->n_traces;
    if (rank == 0)
        to->rows = ax_queue_push(&to->sim->samples, to->n_rows);
    if (!to->rows)
        return ax_out_of_memory(err);
    for (int64_t i = 0; ax_is_dry_run(to->sim->ranks) && i < to->n_rows * n_traces; i++)
        to->rows[i] = NAN;
    const double *from = bytes;
    int64_t n_columns = n_bytes / (int64_t)sizeof *from / (to->n_rows + 1);
    for (int64_t row = 0; row < to->n_rows; row++)
        for (int64_t i = 0; i < n_columns; i++)
            to->rows[row * n_traces + (int32_t)from[i]] = from[(row + 1) * n_columns + i];
    return AXIL_OK;
}

static axil_status gather_traces(axil_sim *sim, int64_t last_step, axil_error **err)
{
    ax_own_samples *own = &sim->sharing->samples;
    destination to = {sim, ax_count_new_samples(sim, last_step), NULL};
    own->n_rows = 0;
    if (to.n_rows <= 0)
        return AXIL_OK;
    int64_t n_bytes = (to.n_rows + 1) * own->n_columns * (int64_t)sizeof *own->rows;
    AX_TRY(ax_ranks_gather(sim->ranks, own->rows, n_bytes, take_columns, &to, err));
    sim->totals.samples += to.n_rows;
    return AXIL_OK;
}

axil_status ax_gather_samples(axil_sim *sim, int64_t last_step, axil_error **err)
{
    AX_TRY(gather_traces(sim, last_step, err));
    return ax_gather_monitors(sim, last_step, err);
}

static axil_status read_own_sample(axil_sim *sim, axil_error **err)
{
    ax_own_samples *own = &sim->sharing->samples;
    if (own->n_columns == 0)
        return AXIL_OK;
    double *row = add_row(own);
    if (!row)
        return ax_out_of_memory(err);
    int32_t column = 0;
    for (const ax_group *group = sim->groups; group < sim->groups + sim->n_groups; group++) {
        AX_TRY(ax_read_probes(sim, group, row + column, err));
        column += group->n_probes;
    }
    fill_constants(sim, column, row);
    return AXIL_OK;
}

axil_status ax_retake_shared_sample(axil_sim *sim, axil_error **err)
{
    int64_t n_waiting = sim->samples.count;
    ax_ranks_broadcast(sim->ranks, &n_waiting, sizeof n_waiting);
    if (n_waiting == 0)
        return AXIL_OK;
    ax_queue_clear(&sim->samples);
    sim->totals.samples = 0;
    AX_TRY(ax_ranks_agree(sim->ranks, read_own_sample(sim, err), err));
    return gather_traces(sim, 0, err);
}
