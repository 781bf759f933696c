/* Room on the device for the spikes of net_event, and their way back. */
#include "backend/gpu/group.h"

enum {
    ROOM_PER_STEP = 4,
    /* Where that would take more than this for the group, each emitter still gets the least. */
    GROUP_ROOM = 1 << 24,
    LEAST_ROOM = 64,
    ALIGNMENT_BYTES = 16
};

static size_t aligned(size_t bytes)
{
    return (bytes + ALIGNMENT_BYTES - 1) / ALIGNMENT_BYTES * ALIGNMENT_BYTES;
}

void ax_size_outbox(ax_backend_group *group, int64_t usual_emissions)
{
    int64_t n_emitters = group->image.n_emitters;
    if (n_emitters == 0)
        return;
    int64_t wanted = (int64_t)ROOM_PER_STEP * group->context->settings.max_period_steps;
    group->emission_room = (int32_t)AX_MIN(wanted, AX_MAX(GROUP_ROOM / n_emitters, LEAST_ROOM));
    int64_t capacity = n_emitters * group->emission_room + AX_GPU_SPARE_EMISSIONS;
    group->usual_emissions = AX_MIN(capacity, usual_emissions);
    group->counts_at = aligned(group->memory_bytes);
    group->outbox_at = aligned(group->counts_at + (size_t)n_emitters * sizeof(int));
    group->memory_bytes =
        group->outbox_at + sizeof(ax_device_outbox) + (size_t)capacity * sizeof(ax_device_emission);
}

bool ax_queue_outbox_clearing(ax_backend_group *group, ax_backend_failure *failure)
{
    return group->image.n_emitters == 0 ||
           AX_CUDA(failure, cudaMemsetAsync, group->memory.bytes + group->counts_at, 0,
                   group->outbox_at + sizeof(ax_device_outbox) - group->counts_at, group->stream);
}

bool ax_queue_outbox_copy(ax_backend_group *group, ax_backend_failure *failure)
{
    return group->image.n_emitters == 0 ||
           ax_queue_copy(group->context, group->outbox.bytes,
                         group->memory.bytes + group->outbox_at, ax_usual_outbox_bytes(group),
                         cudaMemcpyDeviceToHost, group->stream, failure);
}

bool ax_read_emissions(ax_backend_group *group, ax_period_results *results,
                       ax_backend_failure *failure)
{
    if (group->image.n_emitters == 0)
        return true;
    const ax_device_outbox *outbox = (const ax_device_outbox *)group->outbox.bytes;
    const ax_device_emission *emitted = (const ax_device_emission *)(outbox + 1);
    int64_t count = (int64_t)outbox->n_emissions;
    if (!AX_RESERVE(group->common.emissions, group->common.emission_capacity, count))
        return ax_backend_out_of_memory(failure);
    if (count > group->usual_emissions) {
        size_t bytes = (size_t)count * sizeof *emitted;
        if (!AX_RESERVE(group->burst, group->burst_capacity, bytes))
            return ax_backend_out_of_memory(failure);
        if (!ax_fetch(group, group->burst, group->outbox_at + sizeof *outbox, bytes, failure))
            return false;
        emitted = (const ax_device_emission *)group->burst;
    }
    for (int64_t i = 0; i < count; i++) {
        ax_spike_source owner = group->image.emitters[emitted[i].emitter];
        group->common.emissions[i] =
            (ax_emission){emitted[i].time_ms, emitted[i].steps_done, owner.cell, owner.source};
    }
    results->emissions = group->common.emissions;
    results->n_emissions = count;
    return true;
}
