#include "engine/simulation/monitor_rows.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

bool ax_open_monitors(axil_sim *sim, double dt_ms)
{
    const axil_model *model = sim->model;
    sim->monitors = AX_NEW(&sim->arena, ax_monitor_rows, model->n_monitors);
    for (int32_t m = 0; sim->monitors && m < model->n_monitors; m++) {
        const ax_monitor_times times = model->monitors[m].times;
        sim->monitors[m].when = (ax_sampling){ax_nearest_step(times.start_ms, dt_ms),
                                              ax_nearest_step(times.stop_ms, dt_ms),
                                              AX_MAX(ax_nearest_step(times.every_ms, dt_ms), 1)};
        sim->monitors[m].queue.item_bytes =
            (size_t)ax_monitor_width(model, &model->monitors[m]) * sizeof(double);
    }
    return sim->monitors != NULL;
}

void ax_close_monitors(axil_sim *sim)
{
    for (int32_t m = 0; sim->monitors && m < sim->model->n_monitors; m++) {
        ax_queue_clear(&sim->monitors[m].queue);
        free(sim->monitors[m].own);
    }
}

static int64_t total_values(const ax_monitor *monitor)
{
    return (int64_t)ax_count_blocks(monitor) * AX_BLOCK_VALUES;
}

/* Of a row on its way, over all ranks. */
static int64_t count_carried(const axil_model *model, const ax_monitor *monitor)
{
    return (ax_is_sum(monitor) ? total_values(monitor) : monitor->n_columns) * model->n_copies;
}

static double *number_columns(const axil_sim *sim, const ax_group *group, int32_t index,
                              double *next)
{
    const ax_monitor *monitor = &sim->model->monitors[index];
    const ax_monitor_spec *spec = &group->instruments.monitors[index];
    int64_t column = 0;
    for (int32_t i = 0; i < spec->n_probes; i++, column++) {
        ax_cell_ref cell = group->cells[spec->probes[i].cell];
        if (i == 0 || spec->probes[i - 1].cell != spec->probes[i].cell)
            column = monitor->first_column[ax_find_in_list(sim->model, &monitor->cells, cell)];
        *next++ = (double)(column * sim->model->n_copies + cell.copy);
    }
    return next;
}

bool ax_list_own_columns(axil_sim *sim)
{
    for (int32_t m = 0; m < sim->model->n_monitors; m++) {
        const ax_monitor *monitor = &sim->model->monitors[m];
        ax_monitor_rows *rows = &sim->monitors[m];
        rows->own_width = ax_is_sum(monitor) ? count_carried(sim->model, monitor) : 0;
        for (int32_t g = 0; g < sim->n_groups; g++)
            rows->own_width += sim->groups[g].instruments.monitors[m].n_probes;
        if (!AX_RESERVE(rows->own, rows->capacity, rows->own_width + 1))
            return false;
        double *next = memset(rows->own, 0, (size_t)rows->own_width * sizeof(double));
        for (int32_t g = 0; g < sim->n_groups; g++)
            next = number_columns(sim, &sim->groups[g], m, next);
    }
    return true;
}

int64_t ax_most_monitored_steps(const axil_sim *sim, int64_t most_values)
{
    int64_t steps = AX_NEVER;
    for (int32_t m = 0; m < sim->model->n_monitors; m++) {
        int64_t n_rows = most_values / count_carried(sim->model, &sim->model->monitors[m]);
        steps = AX_MIN(
            steps, ax_whole_steps((double)AX_MAX(n_rows, 1) * (double)sim->monitors[m].when.every));
    }
    return steps;
}

static int64_t count_new_rows(const ax_monitor_rows *rows, int64_t last_step)
{
    return ax_samples_until(rows->when, last_step) - rows->n_gathered;
}

int64_t ax_count_gathered_values(const axil_sim *sim)
{
    int64_t count = 0;
    for (int32_t m = 0; m < sim->model->n_monitors; m++)
        count += sim->monitors[m].n_gathered * axil_model_monitor_width(sim->model, m);
    return count;
}

int64_t ax_count_ungathered_values(const axil_sim *sim, int64_t last_step)
{
    int64_t count = 0;
    for (int32_t m = 0; m < sim->model->n_monitors; m++)
        count += count_new_rows(&sim->monitors[m], last_step) *
                 count_carried(sim->model, &sim->model->monitors[m]);
    return count;
}

/* NULL if memory ran out. */
static double *add_own_row(ax_monitor_rows *rows)
{
    if (!AX_RESERVE(rows->own, rows->capacity, (rows->n_own_rows + 2) * rows->own_width))
        return NULL;
    return rows->own + ++rows->n_own_rows * rows->own_width;
}

static void add_values(double *sums, const double *values, int64_t count)
{
    for (int64_t i = 0; i < count; i++)
        sums[i] += values[i];
}

static void fill_own_row(const axil_sim *sim, int32_t index, int64_t row, double *to)
{
    const ax_monitor *monitor = &sim->model->monitors[index];
    if (ax_is_sum(monitor))
        memset(to, 0, (size_t)sim->monitors[index].own_width * sizeof *to);
    for (const ax_group *group = sim->groups; group < sim->groups + sim->n_groups; group++) {
        const ax_monitor_spec *spec = &group->instruments.monitors[index];
        if (spec->width == 0)
            continue;
        const double *from = group->results.monitored + spec->first_value + row * spec->width;
        if (ax_is_sum(monitor))
            add_values(to + group->copies.first * total_values(monitor), from, spec->width);
        else
            to = mempcpy(to, from, (size_t)spec->width * sizeof *to);
    }
}

bool ax_keep_monitor_rows(axil_sim *sim, int64_t last_step)
{
    for (int32_t m = 0; m < sim->model->n_monitors; m++) {
        ax_monitor_rows *rows = &sim->monitors[m];
        int64_t count = count_new_rows(rows, last_step) - rows->n_own_rows;
        for (int64_t row = 0; row < count; row++) {
            double *to = add_own_row(rows);
            if (!to)
                return false;
            fill_own_row(sim, m, row, to);
        }
    }
    return true;
}

/* New rows of rank 0's queue. */
typedef struct destination {
    const axil_sim *sim;
    const ax_monitor *monitor;
    ax_monitor_rows *rows;
    int64_t count, width;
    double *values;
} destination;

static axil_status take_rows(void *context, int32_t rank, const void *bytes, int64_t n_bytes,
                             axil_error **err)
{
    destination *to = context;
    if (rank == 0)
        to->values = ax_queue_push(&to->rows->queue, to->count);
    if (!to->values)
        return ax_out_of_memory(err);
    for (int64_t i = 0; ax_is_dry_run(to->sim->ranks) && i < to->count * to->width; i++)
        to->values[i] = NAN;
    const double *from = bytes;
    const int64_t width = n_bytes / (int64_t)sizeof *from / (to->count + 1);
    if (ax_is_sum(to->monitor)) {
        add_values(to->rows->own + width, from + width, rank > 0 ? to->count * width : 0);
        return AXIL_OK;
    }
    for (int64_t row = 0; row < to->count; row++)
        for (int64_t i = 0; i < width; i++)
            to->values[row * to->width + (int64_t)from[i]] = from[(row + 1) * width + i];
    return AXIL_OK;
}

/* The only rounding in a sum over cells. */
static void join_limbs(const destination *to)
{
    const int32_t n_copies = to->sim->model->n_copies;
    const double *total = to->rows->own + to->rows->own_width;
    for (double *row = to->values; row < to->values + to->count * to->width; row += to->width) {
        for (int32_t copy = 0; copy < n_copies; copy++, total += total_values(to->monitor)) {
            for (int64_t channel = 0; channel < to->monitor->n_columns; channel++) {
                const double *limbs = total + channel / AX_BLOCK_CHANNELS * AX_BLOCK_VALUES +
                                      channel % AX_BLOCK_CHANNELS;
                double sum = 0;
                for (int64_t limb = 0; limb < AX_LIMBS; limb++)
                    sum += limbs[limb * AX_BLOCK_CHANNELS];
                row[channel * n_copies + copy] = sum * to->monitor->total_scale;
            }
        }
    }
}

static axil_status gather_rows(axil_sim *sim, int32_t index, int64_t last_step, axil_error **err)
{
    const ax_monitor *monitor = &sim->model->monitors[index];
    ax_monitor_rows *rows = &sim->monitors[index];
    destination to = {sim, monitor, rows, count_new_rows(rows, last_step),
                      .width = ax_monitor_width(sim->model, monitor)};
    rows->n_own_rows = 0;
    if (to.count <= 0)
        return AXIL_OK;
    int64_t n_bytes = (to.count + 1) * rows->own_width * (int64_t)sizeof *rows->own;
    AX_TRY(ax_ranks_gather(sim->ranks, rows->own, n_bytes, take_rows, &to, err));
    if (to.values && ax_is_sum(monitor) && !ax_is_dry_run(sim->ranks))
        join_limbs(&to);
    rows->n_gathered += to.count;
    return AXIL_OK;
}

axil_status ax_gather_monitors(axil_sim *sim, int64_t last_step, axil_error **err)
{
    for (int32_t m = 0; m < sim->model->n_monitors; m++)
        AX_TRY(gather_rows(sim, m, last_step, err));
    return AXIL_OK;
}

static void seek(ax_monitor_rows *rows, int64_t step)
{
    ax_queue_clear(&rows->queue);
    rows->n_gathered = ax_samples_until(rows->when, step);
    rows->n_own_rows = 0;
}

void ax_seek_monitors(axil_sim *sim, int64_t step)
{
    for (int32_t m = 0; m < sim->model->n_monitors; m++)
        seek(&sim->monitors[m], step);
}

void ax_note_taken_rows(axil_sim *sim)
{
    for (int32_t m = 0; m < sim->model->n_monitors; m++)
        sim->monitors[m].was_taken = sim->monitors[m].n_gathered > sim->monitors[m].queue.count;
}

void ax_drop_taken_rows(axil_sim *sim)
{
    for (int32_t m = 0; m < sim->model->n_monitors; m++)
        if (sim->monitors[m].was_taken)
            ax_queue_clear(&sim->monitors[m].queue);
}

static axil_status read_own_row(const axil_sim *sim, int32_t index, axil_error **err)
{
    double *to = add_own_row(&sim->monitors[index]);
    if (!to)
        return ax_out_of_memory(err);
    ax_backend_failure failure = {0};
    for (const ax_group *group = sim->groups; group < sim->groups + sim->n_groups; group++) {
        const ax_monitor_spec *spec = &group->instruments.monitors[index];
        if (!sim->backend->read_values(group->lowered, spec->probes, spec->n_probes, to, &failure))
            return ax_backend_error(sim, &failure, err);
        to += spec->n_probes;
    }
    return AXIL_OK;
}

/* Membrane currents, and so their sums, change only with a step. */
axil_status ax_retake_first_rows(axil_sim *sim, axil_error **err)
{
    for (int32_t m = 0; m < sim->model->n_monitors; m++) {
        int64_t n_waiting = sim->monitors[m].queue.count;
        ax_ranks_broadcast(sim->ranks, &n_waiting, sizeof n_waiting);
        if (n_waiting == 0 || ax_is_sum(&sim->model->monitors[m]))
            continue;
        seek(&sim->monitors[m], -1);
        AX_TRY(ax_ranks_agree(sim->ranks, read_own_row(sim, m, err), err));
        AX_TRY(gather_rows(sim, m, 0, err));
    }
    return AXIL_OK;
}

int64_t axil_sim_monitor_sample_count(const axil_sim *sim, int64_t monitor)
{
    if (!sim || monitor < 0 || monitor >= sim->model->n_monitors)
        return 0;
    return sim->monitors[monitor].queue.count;
}

int64_t axil_sim_take_monitor(axil_sim *sim, int64_t monitor, int64_t capacity, double *time_ms,
                              double *values)
{
    if (!sim || capacity < 0 || monitor < 0 || monitor >= sim->model->n_monitors)
        return -1;
    ax_monitor_rows *rows = &sim->monitors[monitor];
    const int64_t count = AX_MIN(capacity, rows->queue.count);
    if (count == 0)
        return 0;
    int64_t step =
        rows->when.first_step + (rows->n_gathered - rows->queue.count) * rows->when.every;
    const int64_t width = axil_model_monitor_width(sim->model, monitor);
    const void *taken = ax_queue_pop(&rows->queue, count);
    if (values)
        memcpy(values, taken, (size_t)count * rows->queue.item_bytes);
    for (int64_t row = 0; row < count; row++, step += rows->when.every) {
        if (time_ms)
            time_ms[row] = ax_time_of_step_ms(sim, step);
        for (int64_t i = 0; values && sim->n_stopped > 0 && i < width; i++)
            if (sim->stops[i % sim->model->n_copies].step <= step)
                values[row * width + i] = NAN;
    }
    return count;
}
