/* Creates, resets and destroys simulations. */
#include "engine/simulation/simulation.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

#include "engine/devices/devices.h"
#include "engine/events/steps.h"
#include "engine/simulation/partition.h"
#include "support/clock.h"
#include "support/sized.h"

/* Limits on a period, so that buffers stay small and a run answers quickly. Work does not cut one
 * below SHORT_PERIOD_STEPS, where loading each tile into the cache would begin to show. */
enum {
    LONGEST_PERIOD_STEPS = 1000,
    SHORT_PERIOD_STEPS = 32,
    MOST_PERIOD_WORK = 100000000,
    MOST_PERIOD_VALUES = 1 << 18
};

/* A launch must end before a display's watchdog stops it, also on a small card. A device walks a
 * cell's height row by row, however few cells there are. */
enum { MOST_DEVICE_WORK = 400000000, MOST_DEVICE_ROWS = 200000 };

/* Room for self-events that a small model gets for nothing: 25 MB a mechanism at most. */
enum { SPARE_SHARES = 1 << 18, SPARE_SHARES_PER_CELL = 256 };

static axil_status check_options(const axil_sim_options *options, axil_error **err)
{
    if (!isfinite(options->dt_ms) || options->dt_ms < 0)
        return ax_fail(err, AXIL_E_INPUT,
                       "dt is %g ms; expected a finite, positive value, or 0 for the model's",
                       options->dt_ms);
    if (options->group_size < 0)
        return ax_fail(err, AXIL_E_INPUT,
                       "the group size is %" PRId64 "; expected a number of cells, or 0 to let "
                       "Axil choose",
                       options->group_size);
    return AXIL_OK;
}

/* From lower bounds, so that a hopeless model is refused at once and no other is. */
static axil_status check_size(const axil_model *model, axil_error **err)
{
    enum { BYTES_PER_COMPARTMENT = 40, BYTES_PER_CONNECTION = 4 };
    double least_bytes = BYTES_PER_COMPARTMENT * (double)model->n_compartments +
                         BYTES_PER_CONNECTION * (double)model->n_connections;
    double limit_bytes = ax_memory_limit_bytes();
    if (least_bytes <= limit_bytes)
        return AXIL_OK;
    return ax_fail(err, AXIL_E_MEMORY,
                   "%" PRId64 " compartments and %" PRId64 " connections need at least %.3g GB of "
                   "memory, and this process can have %.3g GB",
                   model->n_compartments, model->n_connections, least_bytes / 1e9,
                   limit_bytes / 1e9);
}

/* Given spikes are known in advance, so their delays do not count. */
static int64_t least_delay_steps(const axil_model *model, double dt_ms)
{
    double least_ms = INFINITY;
    for (int32_t i = 0; i < model->n_projections; i++) {
        const ax_projection *projection = &model->projections[i];
        if (model->populations[projection->from].n_cell_types > 0)
            least_ms = fmin(least_ms, projection->min_delay_ms);
    }
    return AX_MIN(ax_delivery_step(least_ms, dt_ms),
                  ax_emitter_delay_steps(model->min_emitter_delay_ms, dt_ms));
}

static bool has_emitters(const axil_model *model)
{
    for (int32_t id = 0; id < model->catalogue.n_mechanisms; id++)
        if (model->used_mechanisms[id] && model->used_mechanisms[id]->emits_spikes)
            return true;
    return false;
}

static int32_t choose_period_steps(const axil_sim *sim, const ax_workload *work,
                                   int64_t sample_steps)
{
    int64_t steps = AX_MIN(work->delay_steps / 2, LONGEST_PERIOD_STEPS);
    double most_work = ax_is_on_device(sim) ? MOST_DEVICE_WORK : MOST_PERIOD_WORK;
    int64_t steps_by_work = (int64_t)(most_work / fmax(sim->step_cost, 1));
    steps = AX_MIN(steps, AX_MAX(steps_by_work, SHORT_PERIOD_STEPS));
    if (ax_is_on_device(sim))
        steps = AX_MIN(steps, MOST_DEVICE_ROWS / work->serial_rows);
    if (sample_steps < steps && sim->model->n_traces > 0) {
        int64_t most_samples = AX_MAX(MOST_PERIOD_VALUES / sim->model->n_traces, 1);
        steps = AX_MIN(steps, most_samples * sample_steps);
    }
    return (int32_t)AX_MAX(steps, 1);
}

static void choose_settings(axil_sim *sim, double dt_ms, const ax_workload *work)
{
    const axil_model *model = sim->model;
    const ax_run_settings *run = &model->run;
    int64_t sample_steps = AX_MAX(ax_nearest_step(run->sample_ms, dt_ms), 1);
    sim->step_cost = ax_step_cost(model);
    sim->has_emitters = run->exact_timing || has_emitters(model);
    sim->emitter_delay_steps = ax_emitter_delay_steps(model->min_emitter_delay_ms, dt_ms);
    sim->overlapped = work->delay_steps >= 2;
    sim->settings = (ax_backend_settings){
        .dt_ms = dt_ms,
        .celsius = run->celsius,
        .v_init_mV = run->v_init_mV,
        .v_limit_mV = run->v_limit_mV,
        .crank_nicolson = run->crank_nicolson,
        .exact_timing = run->exact_timing,
        .seed = run->seed,
        .mechanisms = sim->changes.used,
        .n_mechanisms = model->catalogue.n_mechanisms,
        .n_fields = model->catalogue.n_ions * AX_FIELDS_PER_ION,
        .self_event_room = run->self_event_room,
        .spare_shares = AX_MIN(SPARE_SHARES_PER_CELL, SPARE_SHARES / AX_MAX(model->n_cells, 1)),
        .sample_steps = sample_steps,
        .max_period_steps = choose_period_steps(sim, work, sample_steps),
        .n_workers = work->n_threads,
    };
}

static axil_status return_to_start(axil_sim *sim, axil_error **err)
{
    sim->step = sim->n_unsent = sim->period_events = 0;
    ax_seek_feed(sim, 0);
    sim->clock_ms = 0;
    sim->totals = (ax_totals){0};
    sim->changes.has_set_state = sim->changes.has_stale_sample = false;
    ax_held_spikes_clear(&sim->held);
    ax_queue_clear(&sim->spikes);
    ax_queue_clear(&sim->samples);
    for (int32_t g = 0; g < sim->n_groups; g++)
        ax_calendar_clear(&sim->groups[g].calendar);

    axil_status status = ax_initialise_groups(sim, err);
    sim->needs_reset = status != AXIL_OK;
    /* Setting the initial state is no part of the run's phases. */
    sim->totals = (ax_totals){.spikes = sim->totals.spikes, .samples = sim->totals.samples};
    for (int32_t i = 0; i < sim->settings.n_workers; i++)
        sim->worker_times[i] = (ax_worker_times){0};
    if (ax_is_on_device(sim))
        sim->calls_at_start = sim->backend->count_device_calls(sim->context);
    return status;
}

axil_status ax_initialise_again(axil_sim *sim, axil_error **err)
{
    int64_t n_taken_spikes = sim->totals.spikes - sim->spikes.count;
    bool is_sample_taken = sim->totals.samples > sim->samples.count;
    AX_TRY(return_to_start(sim, err));
    if (is_sample_taken)
        (void)ax_queue_pop(&sim->samples, 1);
    if (n_taken_spikes > 0 && !ax_release_spikes(sim, 0))
        return ax_out_of_memory(err);
    if (n_taken_spikes > 0 && sim->spikes.count > 0)
        (void)ax_queue_pop(&sim->spikes, AX_MIN(n_taken_spikes, sim->spikes.count));
    return AXIL_OK;
}

static axil_status start_backend(axil_sim *sim, const axil_sim_options *options,
                                 const ax_workload *work, axil_error **err)
{
    choose_settings(sim, options->dt_ms, work);
    ax_backend_failure failure = {0};
    if (!sim->backend->open(&sim->settings, &sim->context, &failure))
        return ax_backend_error(sim, &failure, err);
    AX_TRY(ax_create_groups(sim, options->group_size, err));
    return return_to_start(sim, err);
}

static void stop_backend(axil_sim *sim)
{
    ax_destroy_groups(sim);
    if (sim->backend)
        sim->backend->close(sim->context);
    sim->context = NULL;
}

/* A GPU can be listed and still be busy, too small, too old, lost to a fork, or without a
 * compiler for the model's mechanisms. */
static axil_status start_gpu_or_cpu(axil_sim *sim, const axil_sim_options *options,
                                    const ax_workload *work, axil_error **err)
{
    axil_error *problem = NULL;
    if (start_backend(sim, options, work, &problem) == AXIL_OK)
        return AXIL_OK;
    sim->gpu_problem = problem;
    stop_backend(sim);
    sim->backend = &ax_multicore_backend;
    return start_backend(sim, options, work, err);
}

static axil_status build(axil_sim *sim, const axil_sim_options *given, axil_error **err)
{
    const axil_model *model = sim->model;
    axil_sim_options options;
    AX_TRY(ax_read_sized(&options, sizeof options, given, "axil_sim_options", err));
    AX_TRY(check_options(&options, err));
    AX_TRY(check_size(model, err));
    if (options.dt_ms == 0)
        options.dt_ms = model->run.dt_ms;
    AX_TRY(ax_pool_create(options.threads, &sim->pool, err));
    ax_workload work = {model->n_compartments, ax_serial_rows(model),
                        least_delay_steps(model, options.dt_ms), ax_pool_size(sim->pool)};
    sim->progress = options.progress;
    sim->progress_context = options.progress_context;
    sim->spikes.item_bytes = sizeof(ax_spike);
    sim->samples.item_bytes = (size_t)model->n_traces * sizeof(double);
    sim->worker_times = AX_NEW(&sim->arena, ax_worker_times, work.n_threads);
    if (!sim->worker_times)
        return ax_out_of_memory(err);

    AX_TRY(ax_changes_init(&sim->changes, model, err));
    AX_TRY(ax_choose_backend(options.backend, &work, &sim->backend, err));
    if (ax_is_on_device(sim) && ax_is_auto(options.backend))
        return start_gpu_or_cpu(sim, &options, &work, err);
    return start_backend(sim, &options, &work, err);
}

axil_status axil_sim_create(const axil_model *model, const axil_sim_options *options,
                            axil_sim **out, axil_error **err)
{
    if (out)
        *out = NULL;
    if (!model || !out)
        return ax_fail(err, AXIL_E_INPUT, "%s: %s is NULL", __func__, out ? "model" : "out");
    double start_seconds = ax_now_seconds();
    axil_sim *sim = calloc(1, sizeof *sim);
    if (!sim)
        return ax_out_of_memory(err);
    sim->model = ax_model_retain(model);
    axil_status status = build(sim, options, err);
    sim->build_seconds = ax_now_seconds() - start_seconds;
    if (status == AXIL_OK)
        *out = sim;
    else
        axil_sim_destroy(sim);
    return status;
}

void axil_sim_destroy(axil_sim *sim)
{
    if (!sim)
        return;
    ax_pool_destroy(sim->pool);
    stop_backend(sim);
    axil_error_destroy(sim->gpu_problem);
    ax_queue_clear(&sim->spikes);
    ax_queue_clear(&sim->samples);
    ax_held_spikes_clear(&sim->held);
    ax_release_feed(&sim->feed);
    free(sim->unsent);
    ax_arena_release(&sim->changes.arena);
    ax_arena_release(&sim->arena);
    axil_model_destroy((axil_model *)sim->model);
    free(sim);
}

axil_status axil_sim_reset(axil_sim *sim, axil_error **err)
{
    if (!sim)
        return ax_fail(err, AXIL_E_INPUT, "%s: sim is NULL", __func__);
    if (sim->is_running)
        return ax_fail(err, AXIL_E_INPUT, "%s: called from the progress function", __func__);
    AX_TRY(ax_update_backend(sim, err));
    ax_injected_clear(&sim->feed.injected);
    return return_to_start(sim, err);
}

double axil_sim_time_ms(const axil_sim *sim)
{
    return sim ? ax_time_of_step_ms(sim, sim->step) : 0;
}
