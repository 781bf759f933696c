/* Creates, resets and destroys simulations. */
#include "engine/simulation/simulation.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "engine/devices/devices.h"
#include "engine/events/steps.h"
#include "engine/generators/drives.h"
#include "engine/model/cell_needs.h"
#include "engine/ranks/node.h"
#include "engine/simulation/flood.h"
#include "engine/simulation/learning.h"
#include "engine/simulation/monitor_rows.h"
#include "engine/simulation/partition.h"
#include "engine/simulation/sharing.h"
#include "support/clock.h"
#include "support/digest.h"
#include "support/sized.h"

/* Limits on a period, so that buffers stay small and a run answers quickly. Work does not cut one
 * below SHORT_PERIOD_STEPS, where loading each tile into the cache would begin to show. */
enum {
    LONGEST_PERIOD_STEPS = 1000,
    SHORT_PERIOD_STEPS = 32,
    MOST_PERIOD_WORK = 100000000,
    MOST_PERIOD_VALUES = 1 << 18,
    MOST_GENERATED_EVENTS = 1 << 20,
    LEAST_GENERATED_STEPS = 4,
    MOST_ENSEMBLE_EVENTS = 1 << 16 /* Their buffers would soon outweigh the copies' state. */
};

/* A launch must end before a display's watchdog stops it, also on a small card. A device walks a
 * cell's height row by row, however few cells there are. */
enum { MOST_DEVICE_WORK = 400000000, MOST_DEVICE_ROWS = 200000 };

static axil_status check_options(const axil_sim_options *options, axil_error **err)
{
    if (options->group_size < 0)
        return ax_fail(err, AXIL_E_INPUT,
                       "the group size is %" PRId64 "; expected a number of cells, or 0 to let "
                       "Axil choose",
                       options->group_size);
    return AXIL_OK;
}

static axil_status check_size(const axil_model *model, int32_t n_ranks, axil_error **err)
{
    axil_status status = ax_check_demand(&model->demand, n_ranks, err);
    if (status != AXIL_OK)
        ax_prefix_error(err, "%s: ", model->demand.origin);
    return status;
}

/* Given spikes are known in advance, so their delays do not count. */
static int64_t least_delay_steps(const axil_model *model)
{
    const double dt_ms = model->run.dt_ms;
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

/* On average, in all copies. */
static double given_events_per_ms(const axil_model *model)
{
    double n_events = 0;
    for (int32_t i = 0; i < model->n_projections; i++) {
        const ax_population *from = &model->populations[model->projections[i].from];
        n_events += (double)model->projections[i].n_connections * (double)from->n_given_spikes /
                    AX_MAX(from->count, 1);
    }
    if (n_events == 0)
        return 0;
    return n_events * model->n_copies /
           fmax(model->given_spikes[model->n_given_spikes - 1].time_ms, 1);
}

static int32_t choose_period_steps(const axil_sim *sim, const ax_workload *work, double dt_ms,
                                   int64_t sample_steps)
{
    int64_t steps = AX_MIN(work->delay_steps / 2, LONGEST_PERIOD_STEPS);
    double most_work = ax_is_on_device(sim) ? MOST_DEVICE_WORK : MOST_PERIOD_WORK;
    int64_t steps_by_work = (int64_t)(most_work / fmax(sim->step_cost, 1));
    steps = AX_MIN(steps, AX_MAX(steps_by_work, SHORT_PERIOD_STEPS));
    if (ax_is_on_device(sim))
        steps = AX_MIN(steps, MOST_DEVICE_ROWS / work->serial_rows);
    double step_events =
        ax_peak_generated_events_per_ms(sim->model) * dt_ms / ax_rank_count(sim->ranks);
    int64_t steps_by_events = (int64_t)(MOST_GENERATED_EVENTS / fmax(step_events, 1));
    steps = AX_MIN(steps, AX_MAX(steps_by_events, LEAST_GENERATED_STEPS));
    if (sim->model->ensemble) {
        step_events += given_events_per_ms(sim->model) * dt_ms / ax_rank_count(sim->ranks);
        steps_by_events = (int64_t)(MOST_ENSEMBLE_EVENTS / fmax(step_events, 1));
        steps = AX_MIN(steps, AX_MAX(steps_by_events, SHORT_PERIOD_STEPS));
    }
    if (sample_steps < steps && sim->model->n_traces > 0) {
        int64_t most_samples = AX_MAX(MOST_PERIOD_VALUES / sim->model->n_traces, 1);
        steps = AX_MIN(steps, most_samples * sample_steps);
    }
    steps = AX_MIN(steps, ax_most_monitored_steps(sim, MOST_PERIOD_VALUES));
    return (int32_t)AX_MAX(steps, 1);
}

/* Only the threads and the device depend on the rank. */
static void choose_settings(axil_sim *sim, const ax_workload *work, int32_t device)
{
    const axil_model *model = sim->model;
    const ax_run_settings *run = &model->run;
    const double dt_ms = run->dt_ms;
    int64_t sample_steps = AX_MAX(ax_nearest_step(run->sample_ms, dt_ms), 1);
    sim->step_cost = ax_step_cost(model) / ax_rank_count(sim->ranks);
    sim->has_emitters = run->exact_timing || has_emitters(model);
    sim->emitter_delay_steps = ax_emitter_delay_steps(model->min_emitter_delay_ms, dt_ms);
    sim->overlapped = work->delay_steps >= 2;
    sim->settings = (ax_backend_settings){
        .dt_ms = dt_ms,
        .celsius = run->celsius,
        .v_init_mV = run->v_init_mV,
        .v_limit_mV = run->v_limit_mV,
        .crank_nicolson = run->crank_nicolson,
        .fits_rates = run->fits_rates,
        .exact_timing = run->exact_timing,
        .single_precision = run->single_precision,
        .outlasts_failures = model->ensemble != NULL,
        .seed = run->seed,
        .mechanisms = sim->changes.used,
        .n_mechanisms = model->catalogue.n_mechanisms,
        .n_fields = model->catalogue.n_ions * AX_FIELDS_PER_ION,
        .self_event_room = run->self_event_room,
        .spare_shares = ax_count_spare_shares(model),
        .sample_steps = sample_steps,
        .max_period_steps = choose_period_steps(sim, work, dt_ms, sample_steps),
        .n_workers = work->n_threads,
        .device = device,
    };
    sim->most_generated_events = ax_most_generated_events(sim);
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
    ax_seek_monitors(sim, -1);
    for (int32_t g = 0; g < sim->n_groups; g++)
        ax_calendar_clear(&sim->groups[g].calendar);
    ax_restart_copies(sim);

    axil_status status = ax_initialise_groups(sim, err);
    if (status == AXIL_OK)
        status = ax_begin_learning(sim, err);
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
    ax_ranks_broadcast(sim->ranks, &n_taken_spikes, sizeof n_taken_spikes);
    ax_note_taken_rows(sim);
    AX_TRY(return_to_start(sim, err));
    ax_drop_taken_rows(sim);
    if (is_sample_taken && sim->samples.count > 0)
        (void)ax_queue_pop(&sim->samples, 1);
    bool has_memory = n_taken_spikes == 0 || ax_release_spikes(sim, 0);
    AX_TRY(ax_ranks_agree(sim->ranks, has_memory ? AXIL_OK : ax_out_of_memory(err), err));
    if (n_taken_spikes > 0 && sim->spikes.count > 0)
        (void)ax_queue_pop(&sim->spikes, AX_MIN(n_taken_spikes, sim->spikes.count));
    return AXIL_OK;
}

/* What the steps of creating a simulation share. */
typedef struct builder {
    axil_sim *sim;
    axil_sim_options options;
    ax_workload work; /* Of a rank, on average. */
    ax_arena scratch;
    ax_share share;
} builder;

static axil_status build_own_groups(const builder *build, axil_error **err)
{
    axil_sim *sim = build->sim;
    ax_backend_failure failure = {0};
    if (!sim->backend->open(&sim->settings, &sim->context, &failure))
        return ax_backend_error(sim, &failure, err);
    AX_TRY(ax_create_groups(sim, &build->share, build->options.group_size, err));
    AX_TRY(ax_set_up_learning(sim, err));
    bool is_listed = ax_list_own_columns(sim) && (!sim->sharing || ax_list_own_traces(sim));
    return is_listed ? AXIL_OK : ax_out_of_memory(err);
}

/* A dry run has only the model's estimate of the connections elsewhere. */
static void count_over_ranks(axil_sim *sim)
{
    int64_t counts[] = {sim->n_groups,
                        sim->first_own_copy == 0 ? ax_count_own_connections(sim) : 0};
    ax_ranks_combine(sim->ranks, AX_SUM, counts, AX_COUNT_OF(counts));
    sim->n_all_groups = counts[0];
    sim->n_all_connections = ax_is_dry_run(sim->ranks) ? sim->model->n_connections : counts[1];
}

/* On every rank. What a device lacks, its own message says. */
static axil_status agree_on_step(const axil_sim *sim, axil_status status, axil_error **err)
{
    if (!sim->backend || !ax_is_on_device(sim))
        status = ax_explain_shortage(&sim->model->demand, ax_rank_count(sim->ranks), status, err);
    return ax_ranks_agree(sim->ranks, status, err);
}

static axil_status start_backend(const builder *build, axil_error **err)
{
    axil_sim *sim = build->sim;
    int32_t device = 0;
    if (ax_is_on_device(sim))
        AX_TRY(ax_choose_gpu(sim->ranks, &device, err));
    choose_settings(sim, &build->work, device);
    AX_TRY(agree_on_step(sim, build_own_groups(build, err), err));
    count_over_ranks(sim);
    axil_status status = return_to_start(sim, err);
    /* Ranks have agreed on that status already. */
    return sim->ranks ? status : agree_on_step(sim, status, err);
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
static axil_status start_gpu_or_cpu(const builder *build, axil_error **err)
{
    axil_sim *sim = build->sim;
    axil_error *problem = NULL;
    if (start_backend(build, &problem) == AXIL_OK)
        return AXIL_OK;
    sim->gpu_problem = problem;
    stop_backend(sim);
    sim->backend = &ax_multicore_backend;
    return start_backend(build, err);
}

static axil_status take_share(builder *build, axil_error **err)
{
    axil_sim *sim = build->sim;
    AX_TRY(ax_choose_share(sim->model, ax_rank_index(sim->ranks), ax_rank_count(sim->ranks),
                           sim->ranks ? &sim->arena : &build->scratch, &build->share, err));
    sim->first_own_copy = build->share.first_copy;
    sim->n_own_copies = build->share.n_copies;
    if (!sim->ranks)
        return AXIL_OK;
    sim->sharing = AX_NEW(&sim->arena, ax_sharing, 1);
    if (!sim->sharing || !ax_open_exchange(&sim->sharing->exchange, sim->ranks))
        return ax_out_of_memory(err);
    sim->sharing->share = build->share;
    return AXIL_OK;
}

static axil_status build_host(builder *build, axil_error **err)
{
    axil_sim *sim = build->sim;
    const axil_model *model = sim->model;
    const axil_sim_options *options = &build->options;
    AX_TRY(ax_pool_create(options->threads, &sim->pool, err));
    build->work =
        (ax_workload){model->n_compartments * model->n_copies / ax_rank_count(sim->ranks),
                      ax_serial_rows(model), least_delay_steps(model), ax_pool_size(sim->pool)};
    sim->progress = options->progress;
    sim->progress_context = options->progress_context;
    sim->spikes.item_bytes = sizeof(ax_spike);
    sim->samples.item_bytes = (size_t)model->n_traces * sizeof(double);
    sim->worker_times = AX_NEW(&sim->arena, ax_worker_times, build->work.n_threads);
    sim->stops = model->ensemble ? AX_NEW(&sim->arena, ax_stop, model->n_copies) : NULL;
    if (!sim->worker_times || (model->ensemble && !sim->stops) ||
        !ax_open_monitors(sim, model->run.dt_ms))
        return ax_out_of_memory(err);
    AX_TRY(ax_changes_init(&sim->changes, model, err));
    AX_TRY(ax_choose_backend(options->backend, &build->work, &sim->backend, err));
    return take_share(build, err);
}

static axil_status build_all(builder *build, axil_error **err)
{
    axil_sim *sim = build->sim;
    AX_TRY(ax_choose_threads(sim->ranks, &build->options.threads, err));
    AX_TRY(agree_on_step(sim, build_host(build, err), err));
    int64_t all_want_gpus = ax_is_on_device(sim);
    ax_ranks_combine(sim->ranks, AX_LEAST, &all_want_gpus, 1);
    if (!all_want_gpus)
        sim->backend = &ax_multicore_backend;
    if (all_want_gpus && ax_is_auto(build->options.backend))
        return start_gpu_or_cpu(build, err);
    return start_backend(build, err);
}

static axil_status begin_build(builder *build, const axil_model *model, bool has_out,
                               axil_error **err)
{
    axil_sim_options *options = &build->options;
    if (!model || !has_out)
        return ax_fail(err, AXIL_E_INPUT, "axil_sim_create: %s is NULL", has_out ? "model" : "out");
    AX_TRY(check_options(options, err));
    if (model->ensemble && ax_is_dry_run(options->ranks))
        return ax_fail(err, AXIL_E_INPUT,
                       "a dry run makes up other ranks' spikes, which an ensemble's copies do not "
                       "need; to time one rank, run its share of the copies");
    AX_TRY(check_size(model, ax_rank_count(options->ranks), err));
    AX_TRY(ax_check_junction_step(model, err));
    axil_sim *sim = build->sim = calloc(1, sizeof *sim);
    if (!sim)
        return ax_out_of_memory(err);
    sim->model = ax_model_retain(model);
    if (ax_rank_count(options->ranks) > 1 || ax_is_dry_run(options->ranks))
        sim->ranks = options->ranks;
    return AXIL_OK;
}

/* What the ranks must have in common. */
static uint64_t digest_build(const axil_model *model, const axil_sim_options *options)
{
    const double numbers[] = {model->run.dt_ms,
                              model->run.sample_ms,
                              model->run.trial,
                              model->n_traces,
                              model->n_cells,
                              model->n_copies,
                              model->n_sources,
                              (double)model->n_compartments,
                              (double)model->n_connections,
                              (double)least_delay_steps(model),
                              ax_step_cost(model)};
    const char *backend = options->backend ? options->backend : "auto";
    uint64_t digest = ax_digest_numbers(model->run.seed, numbers, AX_COUNT_OF(numbers));
    for (const ax_monitor *one = model->monitors; one < model->monitors + model->n_monitors;
         one++) {
        const double shape[] = {one->kind, one->n_columns, one->times.every_ms, one->times.start_ms,
                                one->times.stop_ms};
        digest = ax_digest_numbers(digest, shape, AX_COUNT_OF(shape));
    }
    return ax_digest_text(digest, backend);
}

axil_status axil_sim_create(const axil_model *model, const axil_sim_options *options,
                            axil_sim **out, axil_error **err)
{
    if (out)
        *out = NULL;
    double start_seconds = ax_now_seconds();
    builder build = {0};
    AX_TRY(ax_read_sized(&build.options, sizeof build.options, options, "axil_sim_options", err));
    axil_status status = begin_build(&build, model, out != NULL, err);
    status = ax_ranks_enter(build.options.ranks, status, __func__,
                            status == AXIL_OK ? digest_build(model, &build.options) : 0, err);
    if (status == AXIL_OK)
        status = build_all(&build, err);
    ax_arena_release(&build.scratch);
    if (status != AXIL_OK) {
        axil_sim_destroy(build.sim);
        return status;
    }
    build.sim->build_seconds = ax_now_seconds() - start_seconds;
    *out = build.sim;
    return AXIL_OK;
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
    ax_close_monitors(sim);
    ax_held_spikes_clear(&sim->held);
    ax_release_feed(&sim->feed);
    ax_release_fired(&sim->fired);
    free(sim->unsent);
    if (sim->sharing) {
        ax_close_exchange(&sim->sharing->exchange);
        free(sim->sharing->samples.rows);
    }
    ax_arena_release(&sim->changes.arena);
    ax_arena_release(&sim->arena);
    axil_model_destroy((axil_model *)sim->model);
    free(sim);
}

axil_status axil_sim_reset(axil_sim *sim, axil_error **err)
{
    AX_TRY(ax_check_idle(sim, __func__, err));
    AX_TRY(ax_ranks_enter(sim->ranks, AXIL_OK, __func__, 0, err));
    AX_TRY(ax_update_backend(sim, err));
    ax_injected_clear(&sim->feed.injected);
    return return_to_start(sim, err);
}

double axil_sim_time_ms(const axil_sim *sim)
{
    return sim ? ax_time_of_step_ms(sim, sim->step) : 0;
}
