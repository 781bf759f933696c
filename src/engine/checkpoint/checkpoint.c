/* The public calls that write a checkpoint and go on from one. */
#include <math.h>

#include "engine/checkpoint/layout.h"
#include "engine/simulation/monitor_rows.h"

static axil_status check_call(const axil_sim *sim, const char *path, const char *call,
                              axil_error **err)
{
    AX_TRY(ax_check_idle(sim, call, err));
    if (ax_is_dry_run(sim->ranks))
        return ax_fail(err, AXIL_E_INPUT,
                       "a dry run has only one rank's cells, so it has no checkpoints");
    axil_status status = path ? AXIL_OK : ax_fail(err, AXIL_E_INPUT, "%s: path is NULL", call);
    return ax_ranks_enter(sim->ranks, status, call, 0, err);
}

/* Collective. */
static void save_moment(const axil_sim *sim, ax_output *out)
{
    enum { EVENTS, RANKS_WITH_CONSTANTS, N_SUMS };
    int64_t sums[N_SUMS] = {sim->totals.events, sim->changes.has_set_constants};
    ax_ranks_combine(sim->ranks, AX_SUM, sums, N_SUMS);
    if (ax_rank_index(sim->ranks) != 0)
        return;
    ax_begin_record(out, AX_TIME_SECTION);
    ax_put_number(out, sim->settings.dt_ms);
    ax_put_long(out, sim->step);
    ax_put_number(out, sim->clock_ms);
    ax_put_long(out, sim->feed.fed_step);
    ax_put_long(out, sim->totals.spikes);
    ax_put_long(out, sums[EVENTS]);
    ax_put_long(out, sim->totals.periods);
    ax_put_int(out, (int32_t)axil_model_copies(sim->model));
    ax_put_flag(out, sim->changes.has_set_state);
    ax_put_flag(out, sums[RANKS_WITH_CONSTANTS] > 0);
}

axil_status axil_sim_checkpoint(axil_sim *sim, const char *path, axil_error **err)
{
    AX_TRY(check_call(sim, path, __func__, err));
    if (sim->needs_reset)
        return ax_fail(err, AXIL_E_INPUT, "%s: the simulation has failed; reset it first",
                       __func__);
    AX_TRY(ax_apply_changes(sim, err));
    ax_output out;
    ax_open_output(&out, sim->ranks, path, err);
    save_moment(sim, &out);
    if (ax_rank_index(sim->ranks) == 0 && ax_can_put(&out)) {
        ax_save_fingerprint(sim, &out);
        ax_save_layout(sim->model, &out);
        ax_save_spikes(sim, &out);
    }
    ax_save_constants(sim, &out);
    ax_save_weights(sim, &out);
    ax_save_copies(sim, &out);
    ax_save_cells(sim, &out);
    ax_save_events(sim, &out);
    return ax_finish_output(&out);
}

/* The context is the file's dt. */
static axil_status read_moment(ax_resume *resume, ax_cursor *from, void *context)
{
    ax_saved_moment *moment = &resume->moment;
    *(double *)context = ax_take_number(from);
    moment->step = ax_take_long(from, 0, AX_NEVER - 1);
    moment->clock_ms = ax_take_number(from);
    moment->fed_step = ax_take_long(from, moment->step, AX_NEVER - 1);
    moment->n_spikes = ax_take_long(from, 0, INT64_MAX / 2);
    moment->n_events = ax_take_long(from, 0, INT64_MAX / 2);
    moment->n_periods = ax_take_long(from, 0, INT64_MAX / 2);
    moment->n_copies = ax_take_int(from, 0, AX_MOST_COPIES);
    moment->has_set_state = ax_take_flag(from);
    moment->has_set_constants = ax_take_flag(from);
    return AXIL_OK;
}

static axil_status check_model_and_moment(ax_resume *resume)
{
    double dt_ms = NAN, our_dt_ms = resume->sim->settings.dt_ms;
    AX_TRY(ax_read_records(resume, AX_TIME_SECTION, read_moment, &dt_ms));
    AX_TRY(ax_check_fingerprint(resume));
    if (isnan(dt_ms) || (!ax_is_branching(resume) &&
                         resume->moment.n_copies != axil_model_copies(resume->sim->model)))
        return ax_misfit(resume, AX_TIME_SECTION);
    if (dt_ms == our_dt_ms)
        return AXIL_OK;
    int digits = fabs(dt_ms / our_dt_ms - 1) < 1e-9 ? 17 : 12;
    return ax_fail(resume->err, AXIL_E_INPUT,
                   "was written with a dt of %.*g ms, and this run has %.*g ms; expected the same",
                   digits, dt_ms, digits, our_dt_ms);
}

static axil_status check_file(ax_resume *resume, const char *path)
{
    AX_TRY(ax_open_input(&resume->input, path, resume->err));
    AX_TRY(check_model_and_moment(resume));
    AX_TRY(ax_read_layout(resume));
    AX_TRY(ax_find_cells(resume));
    AX_TRY(ax_restore_cells(resume));
    AX_TRY(ax_restore_constants(resume));
    AX_TRY(ax_restore_weights(resume));
    AX_TRY(ax_restore_events(resume));
    AX_TRY(ax_restore_copies(resume));
    return ax_restore_spikes(resume);
}

static axil_status revert_changes(axil_sim *sim, axil_error **err)
{
    AX_TRY(ax_revert_constants(sim, err));
    return ax_revert_weights(sim, err);
}

/* Results up to the checkpoint's time count as taken. */
static void go_to_moment(axil_sim *sim, const ax_saved_moment *moment)
{
    sim->step = moment->step;
    sim->clock_ms = moment->clock_ms;
    ax_seek_feed(sim, moment->fed_step);
    sim->n_unsent = 0;
    ax_restart_copies(sim);
    ax_held_spikes_clear(&sim->held);
    ax_queue_clear(&sim->spikes);
    ax_queue_clear(&sim->samples);
    ax_seek_monitors(sim, moment->step);
    sim->totals = (ax_totals){
        .periods = moment->n_periods,
        .spikes = moment->n_spikes,
        .samples = sim->model->n_traces > 0 ? moment->step / sim->settings.sample_steps + 1 : 0,
    };
    *(ax_rank_index(sim->ranks) == 0 ? &sim->totals.events : &sim->totals.events_elsewhere) =
        moment->n_events;
}

static axil_status restore_state(ax_resume *resume)
{
    go_to_moment(resume->sim, &resume->moment);
    AX_TRY(ax_restore_weights(resume));
    AX_TRY(ax_restore_cells(resume));
    AX_TRY(ax_restore_events(resume));
    AX_TRY(ax_restore_copies(resume));
    return ax_restore_spikes(resume);
}

/* The reset leaves no trace of an earlier run, also where the file has nothing. It uses the model's
 * constants, since those set during a run need not suit INITIAL. Those set at the start initialise
 * again. */
static axil_status apply_file(ax_resume *resume)
{
    axil_sim *sim = resume->sim;
    axil_error **err = resume->err;
    resume->applies = true;
    AX_TRY(ax_agree_on_changes(sim, revert_changes(sim, err), err));
    AX_TRY(axil_sim_reset(sim, err));
    sim->changes.has_set_state = !ax_is_at_start(&resume->moment);
    AX_TRY(ax_agree_on_changes(sim, ax_restore_constants(resume), err));
    AX_TRY(ax_apply_changes(sim, err));
    /* Initialising again would lose the state that the copies have from their one model. */
    sim->changes.has_set_state = resume->moment.has_set_state || ax_is_branching(resume);
    sim->changes.has_set_constants = resume->moment.has_set_constants;
    AX_TRY(ax_ranks_agree(sim->ranks, restore_state(resume), err));
    return ax_is_branching(resume) ? ax_branch_copies(sim, err) : AXIL_OK;
}

static axil_status resume_from(ax_resume *resume, const char *path)
{
    axil_sim *sim = resume->sim;
    axil_status status = ax_ranks_agree(sim->ranks, check_file(resume, path), resume->err);
    if (status == AXIL_OK)
        status = ax_ranks_enter(sim->ranks, AXIL_OK, "axil_sim_resume", resume->input.checksum,
                                resume->err);
    if (status != AXIL_OK)
        return status;
    status = apply_file(resume);
    sim->needs_reset = status != AXIL_OK;
    /* Then the file changed between the passes, and so has the simulation. */
    return status == AXIL_E_INPUT ? AXIL_E_PLATFORM : status;
}

axil_status axil_sim_resume(axil_sim *sim, const char *path, axil_error **err)
{
    AX_TRY(check_call(sim, path, __func__, err));
    ax_resume resume = {.sim = sim, .err = err};
    axil_status status = resume_from(&resume, path);
    if (status != AXIL_OK)
        ax_prefix_error(err, "%s: ", path);
    ax_close_input(&resume.input);
    ax_arena_release(&resume.arena);
    return status;
}
