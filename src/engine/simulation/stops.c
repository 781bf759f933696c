/* Stops an ensemble's copies whose cells fail. A back end goes on computing such a copy, but from
 * the failed step on its spikes are dropped and its values are NaN. */
#include <math.h>

#include "backend/failure_keys.h"
#include "engine/simulation/simulation.h"

static const unsigned long long without_step = (1ULL << (AX_FAULT_BITS + 1)) - 1;

ax_fired ax_news_of_failure(const axil_model *model, ax_cell_ref cell, unsigned long long verdict)
{
    return (ax_fired){(double)(verdict & without_step), ax_serial_of_cell(model, cell),
                      (int16_t)ax_steps_to_verdict(verdict), AX_FAILED};
}

/* The earlier step; in one step a fault before the voltage it may spoil; then the lower cell. */
static bool comes_before(ax_stop a, ax_stop b)
{
    if (a.step != b.step)
        return a.step < b.step;
    bool is_fault = ax_cause_in(a.verdict) != 0;
    return is_fault != (ax_cause_in(b.verdict) != 0) ? is_fault : a.cell < b.cell;
}

void ax_stop_copy(axil_sim *sim, int32_t copy, ax_stop stop)
{
    sim->n_stopped += !ax_has_stopped(sim, copy);
    if (comes_before(stop, sim->stops[copy]))
        sim->stops[copy] = stop;
}

void ax_restart_copies(axil_sim *sim)
{
    sim->n_stopped = 0;
    for (int32_t copy = 0; sim->stops && copy < sim->model->n_copies; copy++)
        sim->stops[copy] = (ax_stop){.step = AX_NEVER};
}

void ax_take_failures(axil_sim *sim, ax_fired_list *list, int64_t first_step)
{
    if (!sim->stops)
        return;
    int32_t n_copies = sim->model->n_copies;
    for (int64_t i = 0; i < list->count; i++) {
        ax_fired news = list->spikes[i];
        if (news.kind == AX_FAILED)
            ax_stop_copy(sim, news.source % n_copies,
                         (ax_stop){first_step + news.steps_done, (uint64_t)news.time_ms,
                                   news.source / n_copies});
    }
    if (sim->n_stopped == 0)
        return;
    int64_t count = 0;
    for (int64_t i = 0; i < list->count; i++)
        if (first_step + list->spikes[i].steps_done <
            sim->stops[list->spikes[i].source % n_copies].step)
            list->spikes[count++] = list->spikes[i];
    list->count = count;
}

void ax_blank_stopped(const axil_sim *sim, int64_t step, double *sample)
{
    for (int32_t i = 0; sim->n_stopped > 0 && i < sim->model->n_traces; i++)
        if (sim->stops[sim->model->traces[i].copy].step <= step)
            sample[i] = NAN;
}

axil_status ax_describe_stop(const axil_sim *sim, int32_t copy, axil_error **err)
{
    ax_stop stop = sim->stops[copy];
    ax_health health = {.node = -1,
                        .fault = ax_cause_in(stop.verdict),
                        .mechanism_id = ax_mechanism_in(stop.verdict),
                        .line = ax_line_in(stop.verdict)};
    return ax_describe_failure(sim, &health, ax_cell_of_number(sim->model, stop.cell), stop.step,
                               err);
}
