/* The loop over integration periods, on several ranks.
 *
 * The spikes of period k - 1 travel while the cells advance through k, and are awaited only to make
 * the batch for k + 1. All other news goes with them. So a rank that fails stops working but keeps
 * to the exchanges, and the results of a period count only once they have been round. */
#include <math.h>

#include "engine/ranks/dry_run.h"
#include "engine/simulation/learning.h"
#include "engine/simulation/monitor_rows.h"
#include "engine/simulation/partition.h"
#include "engine/simulation/period.h"
#include "engine/simulation/sharing.h"
#include "support/clock.h"

/* An exchange's flags. */
enum {
    HAS_FAILED = 1,      /* For lack of memory, or in a device. */
    HAS_FAILED_CELL = 2, /* In the period whose spikes these are. */
    IS_CANCELLED = 4,
    WANTS_SAMPLES = 8
};

/* Gathering samples makes the ranks wait for each other. */
static const double sample_interval_seconds = 0.25;

/* One rank's view of one call. */
typedef struct shared_run {
    axil_sim *sim;
    int64_t until_step;
    bool is_prepared, is_cancelled;
    ax_progress_mark progress;
    double gathered_seconds;

    /* The period whose results are on their way, if there is one. */
    bool has_results;
    int64_t first_step;
    ax_health health; /* Its first failure on this rank. */
    ax_cell_ref failed_cell;

    int64_t settled_step; /* The last that is sound on all ranks. */

    /* What has happened on this rank alone. */
    bool wants_to_cancel;
    axil_status status;
    axil_error *error;
    axil_status generator_status;
    axil_error *generator_error;
} shared_run;

static void note_memory(shared_run *run, bool has_memory)
{
    if (!has_memory && run->status == AXIL_OK)
        run->status = ax_out_of_memory(&run->error);
}

static axil_status agree_on(axil_ranks *ranks, axil_status own, axil_error **reason,
                            axil_error **err)
{
    axil_status status = ax_ranks_agree(ranks, own, reason);
    if (status != AXIL_OK)
        ax_set_error(err, "%s", axil_error_message(*reason));
    return status;
}

static axil_status agree_on_status(shared_run *run, axil_error **err)
{
    return agree_on(run->sim->ranks, run->status, &run->error, err);
}

static bool is_sound(const shared_run *run)
{
    return run->status == AXIL_OK && !run->health.failed;
}

/* Before the exchange, so that no rank makes a batch that another's generator has refused. */
static void consult_caller(shared_run *run, const ax_period *period)
{
    if (run->has_results)
        run->wants_to_cancel = ax_report_progress(run->sim, &run->progress, NULL) != AXIL_OK;
    if (!run->wants_to_cancel)
        run->generator_status =
            ax_ask_generators(run->sim, period->next_end_step, &run->generator_error);
    run->wants_to_cancel |= run->generator_status != AXIL_OK;
}

static void send_results(shared_run *run)
{
    const axil_sim *sim = run->sim;
    bool wants_samples = sim->progress && ax_rank_index(sim->ranks) == 0 &&
                         ax_now_seconds() - run->gathered_seconds > sample_interval_seconds;
    uint32_t flags =
        (run->status != AXIL_OK ? HAS_FAILED : 0) | (run->health.failed ? HAS_FAILED_CELL : 0) |
        (run->wants_to_cancel ? IS_CANCELLED : 0) | (wants_samples ? WANTS_SAMPLES : 0);
    ax_begin_exchange(&sim->sharing->exchange, &sim->fired, flags);
}

/* Narrows the ranks down to those with the least value, and returns it. */
static int64_t keep_least(axil_ranks *ranks, bool *is_candidate, int64_t value)
{
    int64_t least = *is_candidate ? value : INT64_MAX;
    ax_ranks_combine(ranks, AX_LEAST, &least, 1);
    *is_candidate &= least == value;
    return least;
}

/* Finds the failure that one rank would have, and returns the last sound step. */
static int64_t find_first_failure(const shared_run *run, bool *is_here)
{
    const axil_sim *sim = run->sim;
    *is_here = run->health.failed;
    int64_t steps_done = keep_least(sim->ranks, is_here, run->health.steps_done);
    keep_least(sim->ranks, is_here, run->health.fault == AX_NO_FAULT);
    ax_cell_key key = *is_here ? ax_key_of_cell(sim->model, run->failed_cell) : (ax_cell_key){{0}};
    for (int i = 0; i < AX_COUNT_OF(key.parts); i++)
        keep_least(sim->ranks, is_here, key.parts[i]);
    return run->first_step + steps_done - 1;
}

static void store_spikes(shared_run *run, int64_t last_step)
{
    axil_sim *sim = run->sim;
    ax_fired_list *arrived = &sim->sharing->exchange.arrived;
    if (ax_is_dry_run(sim->ranks))
        note_memory(run, ax_make_up_spikes(sim->model, &sim->sharing->share, arrived));
    sim->totals.exchange.spikes += arrived->count;
    if (run->status == AXIL_OK)
        note_memory(run, ax_store_spikes(sim, arrived, run->first_step, last_step));
    run->settled_step = last_step;
}

static axil_status end_at_failed_cell(shared_run *run, axil_error **err)
{
    axil_sim *sim = run->sim;
    bool is_here = false;
    int64_t last_step = find_first_failure(run, &is_here);
    if (last_step >= run->first_step)
        store_spikes(run, last_step);
    note_memory(run, ax_release_spikes(sim, ax_time_of_step_ms(sim, run->settled_step)));
    AX_TRY(agree_on_status(run, err));
    if (is_here)
        run->status =
            ax_describe_failure(sim, &run->health, run->failed_cell, last_step + 1, &run->error);
    return agree_on_status(run, err);
}

/* If this fails, it does so on all ranks. */
static axil_status take_news(shared_run *run, axil_error **err)
{
    axil_sim *sim = run->sim;
    uint32_t flags = 0;
    AX_TRY(ax_finish_exchange(&sim->sharing->exchange, &sim->fired, &flags, &sim->totals.exchange,
                              err));
    if (flags & HAS_FAILED)
        return agree_on_status(run, err);
    if (flags & HAS_FAILED_CELL)
        return end_at_failed_cell(run, err);
    run->is_cancelled |= (flags & IS_CANCELLED) != 0;
    if (run->has_results)
        store_spikes(run, sim->step);
    run->has_results = false;
    sim->fired.count = 0;
    int64_t n_values = ax_count_new_samples(sim, run->settled_step) * sim->model->n_traces +
                       ax_count_ungathered_values(sim, run->settled_step);
    if (!(flags & WANTS_SAMPLES) && n_values < AX_PILE_OF_VALUES)
        return AXIL_OK;
    run->gathered_seconds = ax_now_seconds();
    return ax_gather_samples(sim, run->settled_step, err);
}

static axil_status receive_results(shared_run *run, axil_error **err)
{
    double start_seconds = ax_now_seconds();
    axil_status status = take_news(run, err);
    run->sim->totals.exchange_seconds += ax_now_seconds() - start_seconds;
    return status;
}

static void prepare_and_start(shared_run *run, const ax_period *period)
{
    if (run->status == AXIL_OK && !run->is_prepared)
        run->status = ax_prepare_period(run->sim, period, &run->error);
    if (run->status == AXIL_OK)
        run->status = ax_start_period(run->sim, period, false, &run->error);
}

static void keep_results(shared_run *run, const ax_period *period)
{
    axil_sim *sim = run->sim;
    double start_seconds = ax_now_seconds();
    const ax_group *failed = ax_first_failed_group(sim);
    int64_t last_step = period->end_step;
    if (failed) {
        run->health = failed->results.health;
        run->failed_cell = failed->cells[run->health.cell];
        last_step = period->first_step + run->health.steps_done - 1;
    }
    note_memory(run, ax_list_fired(sim) && ax_sort_fired(&sim->fired) &&
                         ax_keep_own_samples(sim, last_step) &&
                         ax_keep_monitor_rows(sim, last_step));
    run->has_results = true;
    run->first_step = period->first_step;
    sim->step = period->end_step;
    sim->clock_ms = period->end_clock_ms;
    sim->totals.exchange_seconds += ax_now_seconds() - start_seconds;
}

static void finish_period(shared_run *run, const ax_period *period)
{
    run->is_prepared = ax_prepares_next(period) && !run->is_cancelled;
    if (run->status == AXIL_OK && run->is_prepared)
        run->status = ax_prepare_next_period(run->sim, period, &run->error);
    if (run->status == AXIL_OK)
        run->status = ax_collect_period(run->sim, &run->error);
    if (run->status == AXIL_OK)
        keep_results(run, period);
}

/* It ends after an exchange, and after the same one on all ranks. */
static axil_status run_periods(shared_run *run, int64_t end_step, axil_error **err)
{
    axil_sim *sim = run->sim;
    for (;;) {
        ax_period period = ax_plan_period(sim, end_step);
        if (is_sound(run) && !run->is_cancelled && sim->step < run->until_step)
            consult_caller(run, &period);
        send_results(run);
        bool runs_ahead = run->is_prepared && is_sound(run);
        if (runs_ahead)
            prepare_and_start(run, &period);
        axil_status status = receive_results(run, err);
        if (status != AXIL_OK && runs_ahead && run->status == AXIL_OK)
            (void)ax_collect_period(sim, NULL);
        AX_TRY(status);
        if (!runs_ahead && (run->is_cancelled || sim->step == end_step))
            return AXIL_OK;
        if (!runs_ahead)
            prepare_and_start(run, &period);
        sim->totals.periods++;
        finish_period(run, &period);
    }
}

/* Copies meet only once all ranks know which have stopped. */
static axil_status run_stages(shared_run *run, axil_error **err)
{
    axil_sim *sim = run->sim;
    do {
        int64_t first_step = sim->step;
        AX_TRY(run_periods(run, ax_next_meeting(sim, run->until_step), err));
        if (sim->step > first_step)
            AX_TRY(ax_hold_meeting(sim, err));
    } while (!run->is_cancelled && sim->step < run->until_step);
    return AXIL_OK;
}

static void sum_totals(axil_sim *sim)
{
    ax_totals *totals = &sim->totals;
    int64_t sums[] = {totals->events, (int64_t)(totals->exchange.wait_seconds * 1e9)};
    ax_ranks_combine(sim->ranks, AX_SUM, sums, AX_COUNT_OF(sums));
    totals->events_elsewhere = sums[0] - totals->events;
    totals->mean_wait_seconds = (double)sums[1] / 1e9 / ax_rank_count(sim->ranks);
}

/* `status` is the same on all ranks, and so is the result. */
static axil_status conclude(shared_run *run, axil_status status, axil_error **err)
{
    axil_sim *sim = run->sim;
    sim->step = AX_MAX(run->settled_step, 0);
    axil_status gathered =
        ax_gather_samples(sim, run->settled_step, status == AXIL_OK ? err : NULL);
    if (status == AXIL_OK)
        status = gathered == AXIL_OK ? agree_on_status(run, err) : gathered;
    sum_totals(sim);
    axil_error_destroy(run->error);
    return status;
}

axil_status ax_initialise_on_ranks(axil_sim *sim, axil_error **err)
{
    shared_run run = {.sim = sim, .gathered_seconds = INFINITY, .settled_step = -1};
    const ax_period no_steps = {0};
    sim->fired.count = sim->sharing->samples.n_rows = 0;
    prepare_and_start(&run, &no_steps);
    finish_period(&run, &no_steps);
    send_results(&run);
    return conclude(&run, receive_results(&run, err), err);
}

axil_status ax_run_on_ranks(axil_sim *sim, int64_t until_step, axil_error **err)
{
    shared_run run = {.sim = sim,
                      .until_step = until_step,
                      .progress.seconds = -INFINITY,
                      .gathered_seconds = ax_now_seconds(),
                      .settled_step = sim->step};
    sim->fired.count = 0;
    axil_status status = run_stages(&run, err);
    if (status == AXIL_OK && !run.is_cancelled)
        note_memory(&run, ax_release_spikes(sim, axil_sim_time_ms(sim)));
    status = conclude(&run, status, err);
    if (status == AXIL_OK && run.is_cancelled)
        status = agree_on(sim->ranks, run.generator_status, &run.generator_error, err);
    axil_error_destroy(run.generator_error);
    return status == AXIL_OK && run.is_cancelled ? ax_cancelled(sim, err) : status;
}
