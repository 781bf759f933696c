/* One period of a group: a copy in, the kernel, a compaction, and a copy out. */
#include <stdlib.h>
#include <string.h>

#include "backend/gpu/compact.h"
#include "backend/gpu/group.h"
#include "backend/step_clock.h"

bool ax_prepare_on_device(ax_backend_group *group, const ax_batch *batch,
                          ax_backend_failure *failure)
{
    if (!ax_enter_device(group->context, failure))
        return false;
    /* Only a failed run leaves a period uncollected, and a reset must not overtake it. */
    if (batch->n_steps == 0 && group->stream &&
        !AX_CUDA(failure, cudaStreamSynchronize, group->stream))
        return false;
    ax_staged_batch *staged = &group->staged[group->next];
    staged->first_step = batch->first_step;
    staged->clock_ms = batch->clock_ms;
    staged->n_steps = batch->n_steps;
    staged->bytes = 0;
    if (batch->n_deliveries == 0)
        return true;

    size_t event_bytes = (size_t)batch->n_events * sizeof(ax_event);
    size_t delivery_bytes = (size_t)batch->n_deliveries * sizeof(ax_delivery);
    size_t index_bytes = ((size_t)group->n_batch_tiles + 1) * sizeof(int32_t);
    staged->deliveries_at = event_bytes;
    staged->first_delivery_at = event_bytes + delivery_bytes;
    staged->bytes = staged->first_delivery_at + index_bytes;
    if (!ax_reserve_buffer(group->context, &staged->batch, staged->bytes, failure))
        return false;
    memcpy(staged->batch.bytes, batch->events, event_bytes);
    memcpy(staged->batch.bytes + staged->deliveries_at, batch->deliveries, delivery_bytes);
    memcpy(staged->batch.bytes + staged->first_delivery_at, batch->first_delivery, index_bytes);
    return true;
}

static size_t sample_bytes(const ax_backend_group *group, const ax_staged_batch *staged)
{
    int64_t every = group->context->settings.sample_steps;
    int64_t rows = (staged->first_step + staged->n_steps) / every - staged->first_step / every;
    return (size_t)((staged->n_steps == 0 ? 1 : rows) * group->common.n_probes) * sizeof(double);
}

static ax_device_summary *summary_on_device(const ax_backend_group *group)
{
    return (ax_device_summary *)(group->memory.bytes + group->summary_at);
}

static ax_launch describe_period(const ax_backend_group *group, const ax_staged_batch *staged)
{
    const ax_backend_settings *settings = &group->context->settings;
    char *memory = group->memory.bytes;
    ax_launch launch = {
        .memory = memory,
        .tiles = (const ax_device_tile *)(memory + group->image.tiles),
        .fault_keys = (unsigned long long *)(memory + group->image.fault_keys),
        .verdicts =
            group->common.verdicts ? (unsigned long long *)(memory + group->image.verdicts) : NULL,
        .samples = (double *)(memory + group->summary_at - sample_bytes(group, staged)),
        .monitored = (double *)(memory + group->image.monitored),
        .waves = (const double *)(memory + group->image.waves),
        .crossing_words = (unsigned long long *)(memory + group->words_at),
        .summary = summary_on_device(group),
        .outbox = (ax_device_outbox *)(memory + group->outbox_at),
        .n_emitted = (int *)(memory + group->counts_at),
        .seed = settings->seed,
        .clock_ms = staged->clock_ms,
        .first_step = staged->first_step,
        .sample_steps = settings->sample_steps,
        .dt_ms = settings->dt_ms,
        .v_init_mV = settings->v_init_mV,
        .v_limit_mV = settings->v_limit_mV,
        .n_steps = staged->n_steps,
        .n_detectors = group->image.n_detectors,
        .n_probes = group->common.n_probes,
        .crank_nicolson = settings->crank_nicolson,
        .emission_room = group->emission_room,
        .junctions = {(const ax_port *)(memory + group->image.ports),
                      (const ax_bridge *)(memory + group->image.bridges),
                      (double *)(memory + group->image.published_mV), group->n_ports},
        .begins_period = true,
        .end_step = staged->n_steps,
    };
    if (staged->bytes > 0) {
        launch.events = (const ax_event *)group->batch.bytes;
        launch.deliveries = (const ax_delivery *)(group->batch.bytes + staged->deliveries_at);
        launch.first_delivery = (const int *)(group->batch.bytes + staged->first_delivery_at);
    }
    return launch;
}

static bool queue_launch(ax_backend_group *group, ax_launch launch, ax_backend_failure *failure)
{
    void *arguments[] = {&launch};
    dim3 blocks = {(unsigned)group->common.tiling.n_tiles, 1, 1}, threads = {AX_GPU_THREADS, 1, 1};
    group->context->launches++;
    return AX_CUDA(failure, cudaLaunchKernel, (const void *)group->context->kernel, blocks, threads,
                   arguments, (size_t)group->image.shared_bytes, group->stream);
}

/* The end of a launch is the one barrier between blocks that holds for any number of them. */
static bool queue_kernel(ax_backend_group *group, const ax_staged_batch *staged,
                         ax_backend_failure *failure)
{
    ax_launch launch = describe_period(group, staged);
    if (group->is_in_lockstep)
        launch.end_step = 0;
    while (queue_launch(group, launch, failure)) {
        if (launch.end_step == launch.n_steps)
            return true;
        if (!launch.begins_period)
            launch.clock_ms =
                ax_clock_at(launch.first_step + launch.end_step, launch.clock_ms, launch.dt_ms);
        launch.begins_period = false;
        launch.steps_before = launch.end_step++;
    }
    return false;
}

static bool queue_compaction(ax_backend_group *group, int32_t n_steps, ax_backend_failure *failure)
{
    if (group->image.n_detectors == 0)
        return true;
    ax_device_summary *summary = summary_on_device(group);
    group->context->launches++;
    return AX_CUDA(failure, ax_compact_words, group->memory.bytes + group->compaction_at,
                   group->compaction_bytes,
                   (const uint64_t *)(group->memory.bytes + group->words_at),
                   ax_crossing_words(group, n_steps), (uint64_t *)(summary + 1),
                   (int64_t *)&summary->n_crossing_words, group->stream);
}

/* The values up to the last that the batch gives. */
static size_t monitored_bytes(const ax_backend_group *group, const ax_staged_batch *staged)
{
    int64_t end = 0;
    for (int32_t m = 0; m < group->common.instruments.n_monitors; m++) {
        const ax_monitor_spec *spec = &group->common.instruments.monitors[m];
        int64_t rows = staged->n_steps == 0
                           ? ax_is_sampled(spec->when, 0)
                           : ax_rows_after(spec->when, staged->first_step, staged->n_steps);
        if (rows * spec->width > 0)
            end = AX_MAX(end, spec->first_value + rows * spec->width);
    }
    return (size_t)end * sizeof(double);
}

static bool queue_monitored_kernel(ax_backend_group *group, const ax_staged_batch *staged,
                                   ax_backend_failure *failure)
{
    char *values = group->memory.bytes + group->image.monitored;
    size_t bytes = monitored_bytes(group, staged);
    size_t summed_bytes =
        AX_MIN(bytes, (size_t)group->common.instruments.n_summed_values * sizeof(double));
    return (summed_bytes == 0 ||
            AX_CUDA(failure, cudaMemsetAsync, values, 0, summed_bytes, group->stream)) &&
           queue_kernel(group, staged, failure) &&
           (bytes == 0 || ax_queue_copy(group->context, group->monitored.bytes, values, bytes,
                                        cudaMemcpyDeviceToHost, group->stream, failure));
}

bool ax_dispatch_to_device(ax_backend_group *group, ax_backend_failure *failure)
{
    ax_backend_context *context = group->context;
    if (!ax_enter_device(context, failure) || !ax_upload_group(group, failure))
        return false;
    const ax_staged_batch *staged = &group->staged[group->next];
    group->next = 1 - group->next;
    if (staged->bytes > 0 &&
        (!ax_reserve_buffer(context, &group->batch, staged->bytes, failure) ||
         !ax_queue_copy(context, group->batch.bytes, staged->batch.bytes, staged->bytes,
                        cudaMemcpyHostToDevice, group->stream, failure)))
        return false;
    if (staged->n_steps == 0 && /* Every byte of AX_HEALTHY is 0xFF, which is also true. */
        !AX_CUDA(failure, cudaMemsetAsync, summary_on_device(group), 0xFF,
                 offsetof(ax_device_summary, n_crossing_words), group->stream))
        return false;
    size_t before_bytes = sample_bytes(group, staged);
    size_t after_bytes = sizeof(ax_device_summary) + (size_t)group->usual_words * sizeof(uint64_t);
    return ax_queue_outbox_clearing(group, failure) &&
           queue_monitored_kernel(group, staged, failure) && ax_queue_outbox_copy(group, failure) &&
           queue_compaction(group, staged->n_steps, failure) &&
           ax_queue_copy(context, staged->results.bytes,
                         group->memory.bytes + group->summary_at - before_bytes,
                         before_bytes + after_bytes, cudaMemcpyDeviceToHost, group->stream,
                         failure);
}

bool ax_finish_copies(ax_backend_group *group, bool all_queued, ax_backend_failure *failure)
{
    if (all_queued)
        return AX_CUDA(failure, cudaStreamSynchronize, group->stream);
    (void)cudaStreamSynchronize(group->stream);
    return false;
}

bool ax_fetch(ax_backend_group *group, void *to, size_t offset, size_t bytes,
              ax_backend_failure *failure)
{
    return ax_queue_copy(group->context, to, group->memory.bytes + offset, bytes,
                         cudaMemcpyDeviceToHost, group->stream, failure) &&
           AX_CUDA(failure, cudaStreamSynchronize, group->stream);
}

static bool read_crossings(ax_backend_group *group, const ax_device_summary *summary,
                           ax_period_results *results, ax_backend_failure *failure)
{
    int64_t n_words = summary->n_crossing_words;
    const uint64_t *words = (const uint64_t *)(summary + 1);
    if (n_words > group->usual_words) {
        size_t bytes = (size_t)n_words * sizeof *words;
        if (!AX_RESERVE(group->burst, group->burst_capacity, bytes))
            return ax_backend_out_of_memory(failure);
        if (!ax_fetch(group, group->burst, group->summary_at + sizeof *summary, bytes, failure))
            return false;
        words = (const uint64_t *)group->burst;
    }
    for (int64_t i = 0; i < n_words; i++) {
        int32_t index = (int32_t)(words[i] >> 32), n_detectors = group->image.n_detectors;
        ax_spike_source owner = group->detectors[index % n_detectors];
        for (uint32_t bits = (uint32_t)words[i]; bits != 0; bits &= bits - 1) {
            if (!AX_RESERVE(group->common.crossings, group->common.crossing_capacity,
                            results->n_crossings + 1))
                return ax_backend_out_of_memory(failure);
            int32_t steps_done = index / n_detectors * AX_GPU_STEPS_PER_WORD + __builtin_ctz(bits);
            group->common.crossings[results->n_crossings++] =
                (ax_crossing){steps_done, owner.cell, owner.source};
        }
    }
    results->crossings = group->common.crossings;
    return true;
}

static bool read_health(ax_backend_group *group, unsigned long long failure_key, ax_health *health,
                        ax_backend_failure *failure)
{
    if (failure_key == AX_HEALTHY)
        return true;
    size_t index = (size_t)ax_failed_tile(failure_key);
    ax_device_tile tile;
    uint64_t fault_key = 0;
    if (!ax_fetch(group, &tile, (size_t)group->image.tiles + index * sizeof tile, sizeof tile,
                  failure) ||
        !ax_fetch(group, &fault_key, (size_t)group->image.fault_keys + index * sizeof fault_key,
                  sizeof fault_key, failure))
        return false;
    double *v_mV = calloc((size_t)tile.n_slots, sizeof *v_mV);
    if (!v_mV)
        return ax_backend_out_of_memory(failure);
    bool located =
        ax_fetch(group, v_mV, (size_t)tile.v_mV, (size_t)tile.n_slots * sizeof *v_mV, failure) &&
        (ax_locate_failure(&group->common.tiling, failure_key, fault_key, v_mV,
                           group->context->settings.v_limit_mV, health) ||
         ax_backend_out_of_memory(failure));
    free(v_mV);
    return located;
}

static bool read_verdicts(ax_backend_group *group, ax_period_results *results,
                          ax_backend_failure *failure)
{
    size_t n_cells = (size_t)group->common.tiling.first_cell[group->common.tiling.n_tiles];
    results->verdicts = group->common.verdicts;
    return ax_fetch(group, group->common.verdicts, (size_t)group->image.verdicts,
                    n_cells * sizeof *group->common.verdicts, failure);
}

bool ax_collect_from_device(ax_backend_group *group, ax_period_results *results,
                            ax_backend_failure *failure)
{
    if (!ax_enter_device(group->context, failure) ||
        !AX_CUDA(failure, cudaStreamSynchronize, group->stream))
        return false;
    const ax_staged_batch *staged = &group->staged[1 - group->next];
    const ax_device_summary *summary =
        (const ax_device_summary *)(staged->results.bytes + sample_bytes(group, staged));
    *results = (ax_period_results){.samples = (const double *)staged->results.bytes,
                                   .monitored = (const double *)group->monitored.bytes};
    return read_crossings(group, summary, results, failure) &&
           ax_read_emissions(group, results, failure) &&
           (summary->is_without_verdicts || read_verdicts(group, results, failure)) &&
           read_health(group, summary->failure_key, &results->health, failure);
}
