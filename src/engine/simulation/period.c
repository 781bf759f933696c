/* The loop over integration periods.
 *
 * A period is at most half the least delay between simulated cells, so a spike fired in one is
 * not due before the one after next, and the next batch can be made while the cells advance. A
 * net_event's delay counts in whole steps, rounded down, since it may be dated before its step. */
#include <math.h>

#include "engine/events/steps.h"
#include "engine/simulation/simulation.h"
#include "support/clock.h"

/* Work is counted as in ax_step_cost. A tiny amount takes about 10 us, which waking the other
 * threads would not repay. */
enum { TINY_WORK = 5000, WORK_PER_EVENT = 15 };

/* When the progress function is due. */
static const double progress_interval_seconds = 0.05;
enum { PILE_OF_VALUES = 1 << 18 };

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

static axil_status plan_batch(round_plan *plan, int64_t first_step, int64_t end_step,
                              axil_error **err)
{
    *plan = (round_plan){plan->sim, true, first_step, end_step, plan->sim->clock_ms};
    return ax_plan_feed(plan->sim, end_step, err);
}

static double batch_work(const round_plan *plan)
{
    const axil_sim *sim = plan->sim;
    if (!plan->prepares)
        return 0;
    double n_events =
        (double)sim->n_unsent * ax_events_per_spike(sim) + ax_count_planned_events(sim);
    return WORK_PER_EVENT * (n_events + (double)sim->period_events + sim->n_groups);
}

static bool send_unsent(const ax_unsent_spike *unsent, ax_calendar *calendar)
{
    ax_spike spike = unsent->spike;
    if (unsent->is_emitted)
        return ax_calendar_add_emitted(calendar, spike.source, spike.time_ms, unsent->step);
    return ax_calendar_add_fired(calendar, spike.source, unsent->step);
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
    return AXIL_OK;
}

static axil_status run_round(round_plan *plan, int64_t n_tasks, ax_task_fn run, double cell_work,
                             axil_error **err)
{
    axil_sim *sim = plan->sim;
    ax_pool *pool = cell_work + batch_work(plan) < TINY_WORK ? NULL : sim->pool;
    AX_TRY(ax_pool_run(pool, n_tasks, run, plan, err));
    if (plan->prepares) {
        sim->n_unsent = 0;
        ax_finish_feed(sim);
    }
    return AXIL_OK;
}

static axil_status prepare_period(axil_sim *sim, int64_t end_step, axil_error **err)
{
    round_plan plan = {.sim = sim};
    AX_TRY(plan_batch(&plan, sim->step, end_step, err));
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

static axil_status collect_groups(axil_sim *sim, axil_error **err)
{
    ax_backend_failure failure = {0};
    for (int32_t g = 0; g < sim->n_groups; g++)
        if (!sim->backend->collect(sim->groups[g].lowered, &sim->groups[g].results, &failure))
            return ax_backend_error(sim, &failure, err);
    return AXIL_OK;
}

/* Runs the prepared period, and meanwhile prepares the steps from end_step to next_end_step. */
static axil_status run_period(axil_sim *sim, int64_t end_step, int64_t next_end_step,
                              axil_error **err)
{
    double start_seconds = ax_now_seconds();
    AX_TRY(dispatch_groups(sim, err));
    double dispatched_seconds = ax_now_seconds();

    /* Once for each step that is run, however often its batch was made. */
    sim->clock_ms = ax_advance_clock(sim->clock_ms, sim->settings.dt_ms, end_step - sim->step);
    round_plan plan = {.sim = sim};
    if (next_end_step > end_step)
        AX_TRY(plan_batch(&plan, end_step, next_end_step, err));
    double cell_work = sim->step_cost * (double)AX_MAX(end_step - sim->step, 1);
    AX_TRY(run_round(&plan, sim->n_tasks, run_period_task, cell_work, err));

    double worked_seconds = ax_now_seconds();
    AX_TRY(collect_groups(sim, err));
    double collected_seconds = ax_now_seconds();
    axil_status status = ax_store_results(sim, end_step, err);
    sim->totals.backend_seconds +=
        (dispatched_seconds - start_seconds) + (collected_seconds - worked_seconds);
    sim->totals.exchange_seconds += ax_now_seconds() - collected_seconds;
    return status;
}

axil_status ax_initialise_groups(axil_sim *sim, axil_error **err)
{
    AX_TRY(prepare_period(sim, 0, err));
    return run_period(sim, 0, 0, err);
}

/* When the progress function was last called in this run. */
typedef struct progress_mark {
    double seconds;
    int64_t n_values;
} progress_mark;

static axil_status report_progress(axil_sim *sim, progress_mark *last, axil_error **err)
{
    int64_t n_values = sim->totals.spikes + sim->totals.samples * sim->model->n_traces;
    double now_seconds = ax_now_seconds();
    if (now_seconds - last->seconds < progress_interval_seconds &&
        n_values - last->n_values < PILE_OF_VALUES)
        return AXIL_OK;
    double time_ms = axil_sim_time_ms(sim);
    bool cancelled = sim->progress(sim, time_ms, sim->progress_context) != 0;
    *last = (progress_mark){ax_now_seconds(), n_values};
    sim->totals.progress_seconds += last->seconds - now_seconds;
    if (cancelled)
        return ax_fail(err, AXIL_E_CANCELLED, "the run was cancelled at %.10g ms", time_ms);
    return AXIL_OK;
}

static axil_status run_periods(axil_sim *sim, int64_t until_step, axil_error **err)
{
    progress_mark last_progress = {.seconds = -INFINITY};
    /* A batch left by a cancelled run is made again, since this run may end inside it, and weights
     * and events may have changed. */
    bool is_prepared = false;
    while (sim->step < until_step) {
        int64_t end_step = period_end(sim, sim->step, until_step);
        int64_t next_end_step = sim->overlapped ? period_end(sim, end_step, until_step) : end_step;
        if (!is_prepared)
            AX_TRY(prepare_period(sim, end_step, err));
        sim->totals.periods++;
        AX_TRY(run_period(sim, end_step, next_end_step, err));
        is_prepared = next_end_step > end_step;
        if (sim->progress && end_step < until_step)
            AX_TRY(report_progress(sim, &last_progress, err));
    }
    /* Not after cancelling, whose moment is chance and so must not show in the spikes' order. */
    return ax_release_spikes(sim, axil_sim_time_ms(sim)) ? AXIL_OK : ax_out_of_memory(err);
}

static axil_status find_last_step(const axil_sim *sim, double until_ms, int64_t *step,
                                  axil_error **err)
{
    *step = until_ms >= 0 ? ax_nearest_step(until_ms, sim->settings.dt_ms) : -1;
    if (*step >= sim->step && *step < AX_NEVER)
        return AXIL_OK;
    return ax_fail(err, AXIL_E_INPUT,
                   "cannot run until %.10g ms; expected a time from the present %.10g ms to %g ms, "
                   "which is 2^48 steps of %g ms",
                   until_ms, axil_sim_time_ms(sim), ax_time_of_step_ms(sim, AX_NEVER),
                   sim->settings.dt_ms);
}

axil_status axil_sim_run(axil_sim *sim, double until_ms, axil_error **err)
{
    if (!sim)
        return ax_fail(err, AXIL_E_INPUT, "%s: sim is NULL", __func__);
    if (sim->is_running)
        return ax_fail(err, AXIL_E_INPUT, "%s: called from the progress function", __func__);
    if (sim->needs_reset)
        return ax_fail(err, AXIL_E_INPUT, "%s: the simulation has failed; reset it first",
                       __func__);
    int64_t until_step = 0;
    AX_TRY(find_last_step(sim, until_ms, &until_step, err));
    AX_TRY(ax_apply_changes(sim, err));

    double start_seconds = ax_now_seconds();
    sim->is_running = true;
    axil_status status = run_periods(sim, until_step, err);
    sim->is_running = false;
    sim->needs_reset = status != AXIL_OK && status != AXIL_E_CANCELLED;
    sim->totals.run_seconds += ax_now_seconds() - start_seconds;
    return status;
}
