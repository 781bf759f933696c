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

AX_KERNEL ax_round round_for(ax_instance at, int moment)
{
    if (!AX_EXACT_TIMING || at.run.steps_done == 0)
        return round_at(&at.run, moment);
    return moment == AX_STEP_END ? ax_past_round(at.clock, at.run.line)
                                 : ax_present_round(at.clock, at.run.line);
}

/* Its self-events may then be endless. */
AX_KERNEL bool has_failed_before(ax_instance at)
{
    const volatile unsigned long long *verdicts = at.run.launch->verdicts;
    if (AX_EXACT_TIMING || !verdicts)
        return false;
    int cell = at.run.tile->first_cell + read_int(at, AX_FIXED(at.block->cells), at.position);
    return ax_steps_to_verdict(verdicts[cell]) < at.run.steps_done;
}

/* Makes the next self-event the step's, if one is due before before_ms. */
AX_KERNEL bool take_self_event(ax_instance at, int moment, double before_ms, ax_step *step)
{
    if (!AX_FIXED(at.block->sends_to_itself) || has_failed_before(at))
        return false;
    ax_self_event event = {0, 0, 0, 0};
    ax_pop_outcome outcome =
        ax_mailbox_pop(mail_of(at), at.position, round_for(at, moment), before_ms, &event);
    ax_fault(at, outcome == AX_ENDLESS, AX_ENDLESS_EVENTS, 0);
    step->t_ms = event.time_ms;
    step->weight = 0;
    step->flag = event.flag;
    step->connection = event.connection;
    return outcome == AX_POPPED;
}

/* Merges the batch's events from `next` up to `end` with the target's self-events. Those after
 * the last are left unless it `drains`. */
AX_KERNEL void serve_target(ax_instance at, int moment, int next, int end, bool drains)
{
    const ax_event *events = at.run.launch->events;
    ax_step step = step_for(at, 0);
    while (drains || next < end) {
        if (!take_self_event(at, moment, next < end ? events[next].time_ms : AX_NEVER_MS, &step)) {
            if (next == end)
                return;
            ax_event event = events[next++];
            bool is_kept = AX_FIXED(at.block->has_connections) != 0;
            step.t_ms = event.time_ms;
            step.weight = is_kept ? 0 : event.payload;
            step.flag = 0;
            step.connection = is_kept ? (int)event.payload : -1;
        }
        receive(&step, at);
    }
}

AX_KERNEL ax_instance target_of(const ax_tile_run *run, ax_delivery delivery)
{
    const ax_device_address *targets =
        AX_AT(ax_device_address, run->launch->memory, run->tile->targets);
    ax_device_address address = targets[delivery.target - run->tile->first_target];
    ax_instance at = instance_in(run, address.block);
    move_to(&at, address.position);
    return at;
}

/* A target has at most one delivery in a step, so one thread alone touches it. */
AX_KERNEL void deliver(const ax_tile_run *run, int moment, ax_delivery delivery)
{
    ax_instance at = target_of(run, delivery);
    bool has_watch = AX_FIXED(at.block->has_watch) != 0, is_early = moment == AX_BEFORE_WATCH;
    int first_main = delivery.first_event, end = delivery.first_event + delivery.n_events;
    while (has_watch && first_main < end &&
           ax_is_due(round_at(run, AX_BEFORE_WATCH), run->launch->events[first_main].time_ms))
        first_main++;
    if (has_watch || !is_early)
        serve_target(at, moment, is_early ? delivery.first_event : first_main,
                     is_early ? first_main : end, true);
}

/* A thread owns every AX_GPU_THREADS-th delivery of its tile. They are sorted by step, so it
 * only ever looks at its next. */
typedef struct ax_delivery_cursor {
    int next, end, due_step;
} ax_delivery_cursor;

AX_KERNEL void look_ahead(const ax_launch *launch, ax_delivery_cursor *cursor)
{
    cursor->due_step = cursor->next < cursor->end ? launch->deliveries[cursor->next].step : -1;
}

/* The first of the deliveries from `low` to `high` that is not before this step. */
AX_KERNEL int find_step(const ax_launch *launch, int low, int high, int step)
{
    while (step > 0 && low < high) {
        int middle = low + (high - low) / 2;
        if (launch->deliveries[middle].step < step)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

AX_KERNEL ax_delivery_cursor first_delivery(const ax_tile_run *run)
{
    const ax_launch *launch = run->launch;
    ax_delivery_cursor cursor = {0, 0, -1};
    if (!AX_EXACT_TIMING && launch->first_delivery) {
        cursor.end = launch->first_delivery[blockIdx.x + 1];
        cursor.next = (int)threadIdx.x + find_step(launch, launch->first_delivery[blockIdx.x],
                                                   cursor.end, launch->steps_before);
        look_ahead(launch, &cursor);
    }
    return cursor;
}

AX_KERNEL int cell_of(const ax_tile_run *run, ax_delivery delivery)
{
    ax_instance at = target_of(run, delivery);
    return read_int(at, AX_FIXED(at.block->cells), at.position);
}

/* Where targets may see each other, one thread takes all of a cell's deliveries in a step. */
AX_KERNEL bool follows_previous(const ax_tile_run *run, int delivery, int end)
{
    if (!run->tile->is_ordered || delivery == end ||
        delivery == run->launch->first_delivery[blockIdx.x])
        return false;
    const ax_delivery *own = run->launch->deliveries + delivery;
    return own[-1].step == own->step && cell_of(run, own[-1]) == cell_of(run, *own);
}

/* The early round leaves the cursor where it was, for the main one. */
AX_KERNEL void deliver_events(const ax_tile_run *run, int moment, ax_delivery_cursor *kept)
{
    ax_delivery_cursor cursor = *kept;
    while (cursor.due_step == run->steps_done - 1) {
        int next = cursor.next;
        for (bool more = !follows_previous(run, next, cursor.end); more;
             more = follows_previous(run, ++next, cursor.end))
            deliver(run, moment, run->launch->deliveries[next]);
        cursor.next += AX_GPU_THREADS;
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
        if (!is_waiting(at))
            serve_target(at, job.moment, 0, 0, true);
}

#endif
