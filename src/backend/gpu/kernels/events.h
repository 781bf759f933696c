/* Gives targets their events, in the rounds of backend/common/mailbox.h. It follows the set. */
#ifndef AX_GPU_EVENTS_H
#define AX_GPU_EVENTS_H

#include "backend/gpu/kernels/instance.h"

#define RECEIVE_CASE(member, phase, kernel, is_ordered)                                            \
    case AX_KERNEL_NUMBER(member, phase):                                                          \
        if ((phase) == AX_RECEIVE)                                                                 \
            kernel(step, at);                                                                      \
        break;

/* Here alone, neighbouring threads may take different cases. */
AX_KERNEL void receive(const ax_step *step, ax_instance at)
{
    (void)step;
    switch (AX_KERNEL_NUMBER(AX_FIXED(at.block->member), AX_RECEIVE)) {
        AX_SET_KERNELS(RECEIVE_CASE)
    default:
        break;
    }
}

AX_KERNEL ax_round round_at(const ax_tile_run *run, int moment)
{
    long long step = run->launch->first_step + run->steps_done - 1;
    if (run->steps_done == 0)
        return ax_initial_round();
    return moment == AX_BEFORE_WATCH ? ax_early_round(step, run->launch->dt_ms)
                                     : ax_main_round(step, run->launch->dt_ms);
}

/* Makes the next self-event the step's, if one is due before before_ms. */
AX_KERNEL bool take_self_event(ax_instance at, int moment, double before_ms, ax_step *step)
{
    if (!AX_FIXED(at.block->sends_to_itself))
        return false;
    ax_self_event event = {0, 0, 0, 0};
    ax_pop_outcome outcome =
        ax_mailbox_pop(mail_of(at), at.position, round_at(&at.run, moment), before_ms, &event);
    ax_fault(at, outcome == AX_ENDLESS, AX_ENDLESS_EVENTS, 0);
    step->t_ms = event.time_ms;
    step->weight = 0;
    step->flag = event.flag;
    step->connection = event.connection;
    return outcome == AX_POPPED;
}

/* Merges the batch's events from `next` up to `end` with the target's self-events. */
AX_KERNEL void serve_target(ax_instance at, int moment, int next, int end)
{
    const ax_device_event *events = at.run.launch->events;
    ax_step step = step_for(at, 0);
    for (;;) {
        if (!take_self_event(at, moment, next < end ? events[next].time_ms : AX_NEVER_MS, &step)) {
            if (next == end)
                return;
            ax_device_event event = events[next++];
            bool is_kept = AX_FIXED(at.block->has_connections) != 0;
            step.t_ms = event.time_ms;
            step.weight = is_kept ? 0 : event.payload;
            step.flag = 0;
            step.connection = is_kept ? (int)event.payload : -1;
        }
        receive(&step, at);
    }
}

/* A target has at most one delivery in a step, so one thread alone touches it. */
AX_KERNEL void deliver(const ax_tile_run *run, int moment, ax_device_delivery delivery)
{
    const ax_device_address *targets =
        AX_AT(ax_device_address, run->launch->memory, run->tile->targets);
    ax_device_address address = targets[delivery.target - run->tile->first_target];
    ax_instance at = instance_in(run, address.block);
    move_to(&at, address.position);
    bool has_watch = AX_FIXED(at.block->has_watch) != 0, is_early = moment == AX_BEFORE_WATCH;
    int first_main = delivery.first_event, end = delivery.first_event + delivery.n_events;
    while (has_watch && first_main < end &&
           ax_is_due(round_at(run, AX_BEFORE_WATCH), run->launch->events[first_main].time_ms))
        first_main++;
    if (has_watch || !is_early)
        serve_target(at, moment, is_early ? delivery.first_event : first_main,
                     is_early ? first_main : end);
}

/* A thread owns every AX_GPU_THREADS-th delivery of its tile or, where targets may see each
 * other, thread 0 owns all. They are sorted by step, so it only ever looks at its next. */
typedef struct ax_delivery_cursor {
    int next, end, due_step;
} ax_delivery_cursor;

AX_KERNEL void look_ahead(const ax_launch *launch, ax_delivery_cursor *cursor)
{
    cursor->due_step = cursor->next < cursor->end ? launch->deliveries[cursor->next].step : -1;
}

AX_KERNEL ax_delivery_cursor first_delivery(const ax_tile_run *run)
{
    const ax_launch *launch = run->launch;
    ax_delivery_cursor cursor = {0, 0, -1};
    if (launch->first_delivery && (!run->tile->is_ordered || threadIdx.x == 0)) {
        cursor.next = launch->first_delivery[blockIdx.x] + (int)threadIdx.x;
        cursor.end = launch->first_delivery[blockIdx.x + 1];
        look_ahead(launch, &cursor);
    }
    return cursor;
}

/* The early round leaves the cursor where it was, for the main one. */
AX_KERNEL void deliver_events(const ax_tile_run *run, int moment, ax_delivery_cursor *kept)
{
    ax_delivery_cursor cursor = *kept;
    while (cursor.due_step == run->steps_done - 1) {
        deliver(run, moment, run->launch->deliveries[cursor.next]);
        cursor.next += run->tile->is_ordered ? 1 : AX_GPU_THREADS;
        look_ahead(run->launch, &cursor);
    }
    if (moment != AX_BEFORE_WATCH)
        *kept = cursor;
}

/* For instances without a delivery. The others have nothing due by now. */
AX_KERNEL void serve_self_events(const ax_tile_run *run, ax_device_job job)
{
    ax_instance at = instance_in(run, job.block);
    AX_FOR_EACH_INSTANCE (at, job.owners)
        serve_target(at, job.moment, 0, 0);
}

#endif
