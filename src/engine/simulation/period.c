/* A period is at most half the least delay between simulated cells, so a spike fired in one is
 * not due before the one after next, and the next batch can be made while the cells advance. A
 * net_event's delay counts in whole steps, rounded down, since it may be dated before its step. */
#include "engine/simulation/period.h"

#include "engine/simulation/monitor_rows.h"
#include "engine/simulation/sharing.h"
#include "support/clock.h"

/* Work is counted as in ax_step_cost. A tiny amount takes about 10 us, which waking the other
 * threads would not repay. */
enum { TINY_WORK = 5000 };

/* When the progress function is due. */
static const double progress_interval_seconds = 0.05;

/* What one round of tasks does: a period's host tasks, the making of a batch, or both. */
typedef struct round_plan {
    axil_sim *sim;
    bool prepares;
    int64_t first_step, end_step; /* Of the batch. */
    double clock_ms;              /* At first_step. */
} round_plan;

static int64_t period_end(const axil_sim *sim, int64_t step, int64_t until_step)
{
    int64_t period_steps = sim->settings.max_period_steps;
    return AX_MIN(step - step % period_steps + period_steps, until_step);
}

ax_period ax_plan_period(const axil_sim *sim, int64_t until_step)
{
    int64_t end_step = period_end(sim, sim->step, until_step);
    return (ax_period){sim->step, end_step,
                       sim->overlapped ? period_end(sim, end_step, until_step) : end_step,
                       ax_advance_clock(sim->clock_ms, sim->settings.dt_ms, sim->step, end_step)};
}

static round_plan plan_next_batch(axil_sim *sim, const ax_period *period)
{
    return (round_plan){sim, true, period->end_step, period->next_end_step, period->end_clock_ms};
}

static double batch_work(const round_plan *plan)
{
    const axil_sim *sim = plan->sim;
    if (!plan->prepares)
        return 0;
    double n_events =
        (double)sim->n_unsent * ax_events_per_spike(sim) + ax_count_planned_events(sim);
    return AX_WORK_PER_EVENT * (n_events + (double)sim->period_events + sim->n_groups);
}

static bool send_unsent(const ax_unsent_spike *unsent, ax_calendar *calendar)
{
    ax_spike spike = unsent->spike;
    if (unsent->is_emitted)
        return ax_calendar_add_emitted(calendar, spike.source, spike.copy, spike.time_ms,
                                       unsent->step);
    return ax_calendar_add_fired(calendar, spike.source, spike.copy, unsent->step);
}

static bool send_spikes(const round_plan *plan, ax_calendar *calendar)
{
    const axil_sim *sim = plan->sim;
    for (int64_t i = 0; i < sim->n_unsent; i++)
        if (!send_unsent(&sim->unsent[i], calendar))
            return false;
    return true;
}

static axil_status prepare_group(void *context, int64_t index, int worker, axil_error **err)
{
    const round_plan *plan = context;
    const axil_sim *sim = plan->sim;
    ax_group *group = &sim->groups[index];
    ax_batch_buffer *buffer = &group->buffers[sim->next_buffer];
    double start_seconds = ax_now_seconds();
    if (!send_spikes(plan, &group->calendar) || !ax_feed_group(sim, (int32_t)index) ||
        !ax_make_batch(ax_calendar_open(&group->calendar, plan->first_step), plan->first_step,
                       (int32_t)(plan->end_step - plan->first_step), &group->layout,
                       &group->scratch, buffer))
        return ax_out_of_memory(err);
    buffer->batch.clock_ms = plan->clock_ms;
    ax_backend_failure failure = {0};
    if (!sim->backend->prepare(group->lowered, &buffer->batch, &failure))
        return ax_backend_error(sim, &failure, err);
    sim->worker_times[worker].events_seconds += ax_now_seconds() - start_seconds;
    return AXIL_OK;
}

static axil_status run_period_task(void *context, int64_t index, int worker, axil_error **err)
{
    const round_plan *plan = context;
    const axil_sim *sim = plan->sim;
    ax_task task = sim->tasks[index];
    if (task.host_task == AX_PREPARE_TASK)
        return plan->prepares ? prepare_group(context, task.group, worker, err) : AXIL_OK;
    double start_seconds = ax_now_seconds();
    ax_backend_failure failure = {0};
    if (!sim->backend->run_host_task(sim->groups[task.group].lowered, task.host_task, worker,
                                     &failure))
        return ax_backend_error(sim, &failure, err);
    sim->worker_times[worker].integrate_seconds += ax_now_seconds() - start_seconds;
    if (worker == 0 && sim->sharing)
        ax_nudge_exchange(&sim->sharing->exchange);
    return AXIL_OK;
}

static axil_status run_round(round_plan *plan, int64_t n_tasks, ax_task_fn run, double cell_work,
                             axil_error **err)
{
    axil_sim *sim = plan->sim;
    if (plan->prepares)
        AX_TRY(ax_plan_feed(sim, plan->end_step, err));
    ax_pool *pool = cell_work + batch_work(plan) < TINY_WORK ? NULL : sim->pool;
    AX_TRY(ax_pool_run(pool, n_tasks, run, plan, err));
    if (plan->prepares) {
        sim->n_unsent = 0;
        ax_finish_feed(sim);
    }
    return AXIL_OK;
}

axil_status ax_prepare_period(axil_sim *sim, const ax_period *period, axil_error **err)
{
    round_plan plan = {sim, true, period->first_step, period->end_step, sim->clock_ms};
    return run_round(&plan, sim->n_groups, prepare_group, 0, err);
}

axil_status ax_prepare_next_period(axil_sim *sim, const ax_period *period, axil_error **err)
{
    round_plan plan = plan_next_batch(sim, period);
    return run_round(&plan, sim->n_groups, prepare_group, 0, err);
}

static axil_status dispatch_groups(axil_sim *sim, axil_error **err)
{
    ax_backend_failure failure = {0};
    sim->period_events = 0;
    for (int32_t g = 0; g < sim->n_groups; g++) {
        if (!sim->backend->dispatch(sim->groups[g].lowered, &failure))
            return ax_backend_error(sim, &failure, err);
        sim->period_events += sim->groups[g].buffers[sim->next_buffer].batch.n_events;
    }
    sim->totals.events += sim->period_events;
    sim->next_buffer = 1 - sim->next_buffer;
    return AXIL_OK;
}

axil_status ax_start_period(axil_sim *sim, const ax_period *period, bool prepares_next,
                            axil_error **err)
{
    double start_seconds = ax_now_seconds();
    AX_TRY(dispatch_groups(sim, err));
    sim->totals.backend_seconds += ax_now_seconds() - start_seconds;
    round_plan plan = prepares_next ? plan_next_batch(sim, period) : (round_plan){.sim = sim};
    double cell_work = sim->step_cost * (double)AX_MAX(period->end_step - period->first_step, 1);
    return run_round(&plan, sim->n_tasks, run_period_task, cell_work, err);
}

axil_status ax_collect_period(axil_sim *sim, axil_error **err)
{
    double start_seconds = ax_now_seconds();
    ax_backend_failure failure = {0};
    for (int32_t g = 0; g < sim->n_groups; g++)
        if (!sim->backend->collect(sim->groups[g].lowered, &sim->groups[g].results, &failure))
            return ax_backend_error(sim, &failure, err);
    sim->totals.backend_seconds += ax_now_seconds() - start_seconds;
    return AXIL_OK;
}

axil_status ax_report_progress(axil_sim *sim, ax_progress_mark *last, axil_error **err)
{
    if (!sim->progress)
        return AXIL_OK;
    int64_t n_values = sim->totals.spikes + sim->totals.samples * sim->model->n_traces +
                       ax_count_gathered_values(sim);
    double now_seconds = ax_now_seconds();
    if (now_seconds - last->seconds < progress_interval_seconds &&
        n_values - last->n_values < AX_PILE_OF_VALUES)
        return AXIL_OK;
    bool cancelled = sim->progress(sim, axil_sim_time_ms(sim), sim->progress_context) != 0;
    *last = (ax_progress_mark){ax_now_seconds(), n_values};
    sim->totals.progress_seconds += last->seconds - now_seconds;
    return cancelled ? ax_cancelled(sim, err) : AXIL_OK;
}
