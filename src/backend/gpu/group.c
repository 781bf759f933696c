/* Sets a group up on the device, and takes it down. */
#include "backend/gpu/group.h"

#include <stdlib.h>
#include <unistd.h>

#include "backend/gpu/compact.h"

enum {
    /* While one block's warp solves its tile, the others keep the multiprocessor busy. */
    BLOCKS_PER_MULTIPROCESSOR = 3,
    /* Buffers have room for periods in which every source fires at this rate, and some more. */
    USUAL_RATE_HZ = 100,
    SPARE_ROOM = 1024,
    ALIGNMENT_BYTES = 256
};

static ax_tile_rules rules_for(const struct cudaDeviceProp *device)
{
    int64_t bytes = (int64_t)(device->sharedMemPerMultiprocessor / BLOCKS_PER_MULTIPROCESSOR) -
                    (int64_t)device->reservedSharedMemPerBlock;
    int32_t most_slots = (int32_t)AX_MAX(bytes / AX_GPU_WORKSPACE_BYTES_PER_SLOT, 1);
    return (ax_tile_rules){.narrow_lanes = 1,
                           .wide_lanes = AX_GPU_LANES,
                           .fewest_nodes = 2 * AX_GPU_THREADS,
                           .most_nodes = most_slots * 7 / 8, /* Some slots stay empty. */
                           .gap_rows = 1,
                           .most_slots = most_slots,
                           .most_abreast_nodes = most_slots / AX_GPU_LANES};
}

/* Every block of a launch gets the largest tile's shared memory. So cells beyond the usual share
 * get more only if they are most of the work, and otherwise run from global memory. */
static int64_t shared_limit_bytes(const struct cudaDeviceProp *device, const ax_tile_rules *rules,
                                  const ax_group_spec *spec)
{
    int64_t most_bytes = (int64_t)device->sharedMemPerBlockOptin, large_majority = 0;
    for (int32_t c = 0; c < spec->n_cells; c++) {
        int64_t n_nodes = spec->cells[c]->n_nodes;
        large_majority += n_nodes > rules->most_slots ? n_nodes : -n_nodes;
    }
    int64_t usual_bytes = (int64_t)rules->most_slots * AX_GPU_WORKSPACE_BYTES_PER_SLOT;
    return large_majority > 0 ? most_bytes : AX_MIN(most_bytes, usual_bytes);
}

static bool list_detectors(ax_backend_group *group, const ax_group_spec *spec)
{
    ax_spike_source *next = AX_NEW(&group->common.arena, ax_spike_source, group->image.n_detectors);
    group->detectors = next;
    for (int32_t c = 0; next && c < spec->n_cells; c++)
        for (int32_t i = 0; i < spec->cells[c]->n_detectors; i++)
            *next++ = (ax_spike_source){c, i};
    return next != NULL;
}

static size_t aligned(size_t bytes)
{
    return (bytes + ALIGNMENT_BYTES - 1) / ALIGNMENT_BYTES * ALIGNMENT_BYTES;
}

static int64_t usual_spikes(const ax_backend_settings *settings, int64_t n_sources)
{
    double share = settings->max_period_steps * settings->dt_ms * 1e-3 * USUAL_RATE_HZ;
    return SPARE_ROOM + (int64_t)(AX_MIN(share, 1.0) * (double)n_sources);
}

static bool size_buffers(ax_backend_group *group, int64_t n_connections,
                         ax_backend_failure *failure)
{
    ax_backend_context *context = group->context;
    const ax_backend_settings *settings = &context->settings;
    int64_t n_words = ax_crossing_words(group, settings->max_period_steps);
    if (n_words > INT32_MAX) {
        return ax_backend_fail(
            failure, "a group has %d detectors, which is too many; choose a smaller group size",
            group->image.n_detectors);
    }
    if (n_words > 0 &&
        !AX_CUDA(failure, ax_compact_workspace_bytes, n_words, &group->compaction_bytes))
        return false;
    size_t word_bytes = (size_t)n_words * sizeof(uint64_t);
    size_t sample_bytes =
        (size_t)(ax_max_sample_rows(settings) * group->common.n_probes) * sizeof(double);
    group->words_at = aligned((size_t)group->image.size);
    group->compaction_at = aligned(group->words_at + word_bytes);
    group->summary_at = aligned(group->compaction_at + group->compaction_bytes + sample_bytes);
    group->memory_bytes = group->summary_at + sizeof(ax_device_summary) + word_bytes;
    ax_size_outbox(group, usual_spikes(settings, group->image.n_emitters));
    group->annex_at = aligned(group->memory_bytes);

    group->usual_words = AX_MIN(n_words, usual_spikes(settings, group->image.n_detectors));
    if (n_connections > 0)
        group->usual_batch_bytes = (size_t)usual_spikes(settings, n_connections) *
                                       (sizeof(ax_event) + sizeof(ax_delivery)) +
                                   ((size_t)group->n_batch_tiles + 1) * sizeof(int32_t);
    context->needed_bytes += (long long)(group->memory_bytes + group->usual_batch_bytes);
    return true;
}

static bool choose_positions(const ax_backend_context *context, ax_tile_plan *plan,
                             const ax_census *census)
{
    (void)context;
    return ax_choose_device_positions(plan, census) != NULL;
}

static bool build_image(ax_backend_group *group, const ax_group_spec *spec)
{
    const ax_backend_context *context = group->context;
    ax_image_inputs inputs = {&context->settings, context->shared.of_mechanism, context->members};
    ax_arena temporary = {0};
    ax_port_plan coupling = {0};
    bool built =
        ax_find_coupling(spec, &group->common.tiling, &temporary, &coupling) &&
        ax_build_image(&group->common.tiling, &coupling, spec, inputs,
                       shared_limit_bytes(&context->properties, &group->common.tiling.rules, spec),
                       &group->image);
    group->n_ports = coupling.n_ports;
    for (int32_t t = 0; built && coupling.n_ports > 0 && t < group->common.tiling.n_tiles; t++)
        group->is_in_lockstep |= coupling.joins_next[t];
    ax_arena_release(&temporary);
    return built;
}

bool ax_create_device_group(ax_backend_context *context, const ax_group_spec *spec,
                            ax_backend_group **out, ax_group_layout *layout,
                            ax_backend_failure *failure)
{
    ax_backend_group *group = *out = calloc(1, sizeof *group);
    if (!group)
        return ax_backend_out_of_memory(failure);
    group->context = context;
    for (int i = 0; i < 2; i++)
        group->staged[i].batch.is_pinned = group->staged[i].results.is_pinned = true;
    group->outbox.is_pinned = group->monitored.is_pinned = true;
    ax_group_recipe recipe = {context, &context->settings, &context->shared,
                              rules_for(&context->properties), choose_positions};
    if (!ax_init_common_group(&group->common, spec, recipe, layout) || !build_image(group, spec) ||
        !list_detectors(group, spec))
        return ax_backend_out_of_memory(failure);
    group->n_batch_tiles = layout->n_tiles;
    return ax_enter_device(context, failure) && size_buffers(group, spec->n_connections, failure);
}

static bool allocate_buffers(ax_backend_group *group, ax_backend_failure *failure)
{
    ax_backend_context *context = group->context;
    size_t result_bytes =
        (size_t)(ax_max_sample_rows(&context->settings) * group->common.n_probes) * sizeof(double) +
        sizeof(ax_device_summary) + (size_t)group->usual_words * sizeof(uint64_t);
    if (!ax_check_room(context, failure) ||
        !ax_reserve_buffer(context, &group->memory, group->memory_bytes, failure) ||
        !ax_reserve_buffer(context, &group->batch, group->usual_batch_bytes, failure) ||
        !ax_reserve_buffer(context, &group->outbox, ax_usual_outbox_bytes(group), failure) ||
        !ax_reserve_buffer(context, &group->monitored,
                           (size_t)group->common.instruments.n_monitored_values * sizeof(double),
                           failure))
        return false;
    context->allocated_bytes += (long long)(group->memory_bytes + group->usual_batch_bytes);
    for (int i = 0; i < 2; i++)
        if (!ax_reserve_buffer(context, &group->staged[i].batch, group->usual_batch_bytes,
                               failure) ||
            !ax_reserve_buffer(context, &group->staged[i].results, result_bytes, failure))
            return false;
    return true;
}

bool ax_upload_group(ax_backend_group *group, ax_backend_failure *failure)
{
    if (!group->image.bytes)
        return true;
    cudaStream_t stream = NULL;
    if (!allocate_buffers(group, failure) ||
        !AX_CUDA(failure, cudaStreamCreateWithFlags, &stream, cudaStreamNonBlocking))
        return false;
    group->stream = stream;
    /* Results come back in bulk, unused words and all, so those must not be uninitialised. */
    if (!AX_CUDA(failure, cudaMemsetAsync, group->memory.bytes + group->words_at, 0,
                 group->memory_bytes - group->words_at, stream) ||
        !ax_queue_copy(group->context, group->memory.bytes, group->image.bytes,
                       (size_t)group->image.size, cudaMemcpyHostToDevice, stream, failure) ||
        !AX_CUDA(failure, cudaStreamSynchronize, stream))
        return false;
    free(group->image.bytes);
    group->image.bytes = NULL;
    return true;
}

/* There is nobody to tell of a failure here, so each call is made whatever the last one did. */
static void release_device_resources(ax_backend_group *group)
{
    ax_backend_failure ignored = {0};
    (void)ax_enter_device(group->context, &ignored);
    if (group->stream) {
        (void)cudaStreamSynchronize(group->stream);
        (void)cudaStreamDestroy(group->stream);
    }
    ax_buffer *buffers[] = {&group->memory,          &group->batch,
                            &group->outbox,          &group->monitored,
                            &group->staged[0].batch, &group->staged[0].results,
                            &group->staged[1].batch, &group->staged[1].results};
    for (int i = 0; i < AX_COUNT_OF(buffers); i++)
        (void)ax_release_buffer(buffers[i], &ignored);
}

void ax_destroy_device_group(ax_backend_group *group)
{
    if (!group)
        return;
    if (getpid() == group->context->process)
        release_device_resources(group);
    free(group->image.bytes);
    free(group->image.emitters);
    free(group->annex.bytes);
    free(group->burst);
    ax_release_common_group(&group->common);
    free(group);
}
