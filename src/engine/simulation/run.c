/* The loop over integration periods. */
#include <math.h>

#include "engine/simulation/flood.h"
#include "engine/simulation/learning.h"
#include "engine/simulation/period.h"
#include "engine/simulation/sharing.h"
#include "support/clock.h"

static axil_status run_period(axil_sim *sim, const ax_period *period, axil_error **err)
{
    AX_TRY(ax_start_period(sim, period, ax_prepares_next(period), err));
    AX_TRY(ax_collect_period(sim, err));
    double start_seconds = ax_now_seconds();
    sim->clock_ms = period->end_clock_ms;
    axil_status status = ax_store_results(sim, period->end_step, err);
    sim->totals.exchange_seconds += ax_now_seconds() - start_seconds;
    return status;
}

axil_status ax_initialise_groups(axil_sim *sim, axil_error **err)
{
    if (sim->sharing)
        return ax_initialise_on_ranks(sim, err);
    const ax_period no_steps = {0};
    AX_TRY(ax_prepare_period(sim, &no_steps, err));
    return run_period(sim, &no_steps, err);
}

static axil_status run_alone(axil_sim *sim, int64_t until_step, axil_error **err)
{
    ax_progress_mark last_progress = {.seconds = -INFINITY};
    /* A batch left by a cancelled run is made again, since this run may end inside it, and weights
     * and events may have changed. */
    bool is_prepared = false;
    while (sim->step < until_step) {
        ax_period period = ax_plan_period(sim, ax_next_meeting(sim, until_step));
        AX_TRY(ax_ask_generators(sim, period.next_end_step, err));
        if (!is_prepared)
            AX_TRY(ax_prepare_period(sim, &period, err));
        sim->totals.periods++;
        AX_TRY(run_period(sim, &period, err));
        AX_TRY(ax_hold_meeting(sim, err));
        is_prepared = ax_prepares_next(&period);
        if (sim->step < until_step)
            AX_TRY(ax_report_progress(sim, &last_progress, err));
    }
    /* Not after cancelling, whose moment is chance and so must not show in the spikes' order. */
    return ax_release_spikes(sim, axil_sim_time_ms(sim)) ? AXIL_OK : ax_out_of_memory(err);
}

static axil_status find_last_step(const axil_sim *sim, double until_ms, int64_t *step,
                                  axil_error **err)
{
    *step = until_ms >= 0 ? ax_nearest_step(until_ms, sim->settings.dt_ms) : -1;
    if (*step >= sim->step && *step < AX_NEVER)
        return ax_foresee_flood(sim, *step, err);
    if (*step < sim->step)
        return ax_fail(err, AXIL_E_INPUT,
                       "cannot run until %.10g ms; expected a time from the present %.10g ms on",
                       until_ms, axil_sim_time_ms(sim));
    ax_set_error(
        err, "cannot run until %.10g ms; expected less than %g ms, which is 2^48 steps of %g ms",
        until_ms, ax_time_of_step_ms(sim, AX_NEVER), sim->settings.dt_ms);
    if (until_ms == sim->model->run.tstop_ms)
        ax_prefix_error(err, "%s: run.%s: ", sim->model->demand.origin,
                        until_ms * sim->settings.dt_ms < 1 ? "dt" : "tstop");
    return AXIL_E_INPUT;
}

axil_status axil_sim_run(axil_sim *sim, double until_ms, axil_error **err)
{
    AX_TRY(ax_check_idle(sim, __func__, err));
    int64_t until_step = 0;
    axil_status status =
        sim->needs_reset
            ? ax_fail(err, AXIL_E_INPUT, "%s: the simulation has failed; reset it first", __func__)
            : find_last_step(sim, until_ms, &until_step, err);
    AX_TRY(ax_ranks_enter(sim->ranks, status, __func__, (uint64_t)until_step, err));
    AX_TRY(ax_apply_changes(sim, err));

    double start_seconds = ax_now_seconds();
    sim->is_running = true;
    status = sim->sharing ? ax_run_on_ranks(sim, until_step, err) : run_alone(sim, until_step, err);
    sim->is_running = false;
    sim->needs_reset = !ax_can_go_on(status);
    sim->totals.run_seconds += ax_now_seconds() - start_seconds;
    return status;
}
