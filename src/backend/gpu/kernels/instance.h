/* What mechanisms/kernels/kernel.h asks of a back end, for one instance on one thread. */
#ifndef AX_GPU_INSTANCE_H
#define AX_GPU_INSTANCE_H

#include "backend/gpu/kernels/single_cable.h"

/* These two follow the arithmetic. */
#include "backend/common/clocks.h"
#include "backend/step_clock.h"
#include "mechanisms/kernels/kernel.h"

/* Descriptors never change. Saying so lets their loads move past stores to states. */
#ifdef __CUDACC__
#define AX_FIXED(field) __ldg(&(field))
#else
#define AX_FIXED(field) (field)
#endif

/* One thread's view of its tile during a period. */
typedef struct ax_tile_run {
    const ax_launch *launch;
    const ax_device_tile *tile;
    ax_workspace work;
    double clock_ms;  /* At the start of the present step. */
    int steps_done;   /* Once that step is; 0 while initialising. */
    ax_timeline line; /* For exact timing, where cells count their own steps. */
} ax_tile_run;

AX_KERNEL ax_cell_clock *clocks_of(const ax_tile_run *run)
{
    return AX_AT(ax_cell_clock, run->launch->memory, run->tile->clocks);
}

AX_KERNEL ax_cell_clock *clock_at(const ax_tile_run *run, int slot)
{
    return clocks_of(run) + AX_FIXED(AX_AT(int, run->launch->memory, run->tile->slot_cells)[slot]);
}

AX_KERNEL void give_verdict(const ax_tile_run *run, int cell, unsigned long long verdict)
{
    atomicMin(&run->launch->verdicts[run->tile->first_cell + cell], verdict);
    atomicMin(&run->launch->summary->is_without_verdicts, 0ULL);
}

typedef struct ax_instance {
    ax_tile_run run; /* With a pointer here, nvcc keeps the original in memory. */
    char *memory;
    const ax_device_block *block;
    int position, slot;
    ax_cell_clock *clock; /* With exact timing. */
    /* The block's most used fields, so that they are loaded once. */
    const int *slots;
    double *stored;
    int count, stride, n_states, first_link, is_recorded;
} ax_instance;

/* The caller has yet to choose the position. */
AX_KERNEL ax_instance instance_in(const ax_tile_run *run, int block)
{
    char *memory = run->launch->memory;
    ax_instance at;
    at.run = *run;
    at.memory = memory;
    at.block = AX_AT(ax_device_block, memory, run->tile->blocks + block);
    at.position = at.slot = 0;
    at.clock = 0;
    at.slots = AX_AT(int, memory, at.block->slots);
    at.stored = AX_AT(double, memory, at.block->stored);
    at.count = at.block->count;
    at.stride = at.block->stride;
    at.n_states = at.block->n_states;
    at.first_link = at.block->first_link;
    at.is_recorded = at.block->is_recorded;
    return at;
}

AX_KERNEL int read_int(ax_instance at, ax_offset array, int position)
{
    return AX_FIXED(AX_AT(int, at.memory, array)[position]);
}

AX_KERNEL bool move_to(ax_instance *at, int position)
{
    at->position = position;
    at->slot = AX_FIXED(at->slots[position]);
    if (AX_EXACT_TIMING)
        at->clock = clock_at(&at->run, at->slot);
    return true;
}

AX_KERNEL bool is_waiting(ax_instance at)
{
    return AX_EXACT_TIMING && !ax_is_running(at.clock);
}

AX_KERNEL bool shares_previous_thread(ax_instance at, ax_offset owners, int position)
{
    return owners >= 0 && position > 0 && position < at.count &&
           read_int(at, owners, position) == read_int(at, owners, position - 1);
}

/* Moves `at` through this thread's instances. Those with one owner, such as a node, are taken in
 * turn by the thread of the first: their sums have a fixed order and need no atomics. */
#define AX_FOR_EACH_INSTANCE(at, owners)                                                           \
    AX_FOR_EACH (first, (at).count)                                                                \
        for (bool more = !shares_previous_thread(at, owners, first) && move_to(&(at), first);      \
             more; more = shares_previous_thread(at, owners, (at).position + 1) &&                 \
                          move_to(&(at), (at).position + 1))

AX_KERNEL ax_step step_for(ax_instance at, double t_ms)
{
    ax_step step = {t_ms,
                    AX_AT(double, at.memory, AX_FIXED(at.block->shared)),
                    at.run.launch->seed,
                    0,
                    0,
                    -1,
                    0,
                    0,
                    0};
    return step;
}

AX_KERNEL bool ax_any(ax_instance at, bool mask)
{
    (void)at;
    return mask;
}

AX_KERNEL double ax_piece_time(const ax_step *step, ax_instance at)
{
    return at.clock->start_ms + step->time_share * at.clock->length_ms;
}

AX_KERNEL double ax_piece_length(const ax_step *step, ax_instance at)
{
    return step->length_share * at.clock->length_ms;
}

/* No event may be dated before this. */
AX_KERNEL double present_ms(const ax_step *step, ax_instance at)
{
    if (AX_EXACT_TIMING && step->is_in_piece)
        return at.clock->start_ms - ax_slack_ms(at.clock->start_ms);
    return step->t_ms;
}

AX_KERNEL double ax_voltage(ax_instance at)
{
    return at.run.work.v_mV[at.slot];
}

AX_KERNEL ax_fit_place ax_place_in_fit(ax_instance at)
{
    double row = 0;
    ax_fit_place place;
    place.x = ax_find_piece(ax_voltage(at), &row);
    place.first = (int)row;
    return place;
}

/* The step's equations were begun from the old voltage, and no current has been added yet. */
AX_KERNEL void ax_set_voltage(ax_instance at, double v_mV)
{
    start_equations(at.memory, at.run.tile, at.run.work, at.slot, v_mV);
}

AX_KERNEL const ax_device_column *column_of(ax_instance at, int column)
{
    return (const ax_device_column *)(at.block + 1) + column;
}

AX_KERNEL double read_column(ax_instance at, int number)
{
    const ax_device_column *column = column_of(at, number);
    const double *values = AX_AT(double, at.memory, AX_FIXED(column->values));
    return AX_FIXED(values[at.position & AX_FIXED(column->position_mask)]);
}

AX_KERNEL double ax_constant(ax_instance at, int k)
{
    return read_column(at, 1 + k);
}

AX_KERNEL double *stored_value(ax_instance at, int column)
{
    return at.stored + at.position + (long long)column * at.stride;
}

AX_KERNEL double ax_state(ax_instance at, int k)
{
    return *stored_value(at, k);
}

AX_KERNEL void ax_set_state(ax_instance at, int k, double value)
{
    *stored_value(at, k) = value;
}

/* Both sides of a branch may be worked out, and the one not taken may hold any index. */
AX_KERNEL int index_below(double index, int count)
{
    return index >= 0 && index < count ? (int)index : 0;
}

AX_KERNEL double ax_element(ax_instance at, double i)
{
    return ax_state(at, index_below(i, at.n_states));
}

AX_KERNEL void ax_set_element(ax_instance at, bool mask, double i, double value)
{
    if (mask)
        ax_set_state(at, index_below(i, at.n_states), value);
}

AX_KERNEL bool ax_is_recorded(ax_instance at)
{
    return at.is_recorded != 0;
}

AX_KERNEL double ax_output(ax_instance at, int k)
{
    return ax_state(at, at.n_states + k);
}

AX_KERNEL void ax_set_output(ax_instance at, int k, double value)
{
    ax_set_state(at, at.n_states + k, value);
}

AX_KERNEL const ax_device_column *link_column(ax_instance at, int k)
{
    return column_of(at, at.first_link + k);
}

AX_KERNEL double *linked_value(ax_instance at, int k)
{
    const ax_device_column *column = link_column(at, k);
    return AX_AT(double, at.memory, AX_FIXED(column->values)) +
           ((at.position & AX_FIXED(column->position_mask)) |
            (at.slot & AX_FIXED(column->slot_mask)));
}

AX_KERNEL double ax_link_value(ax_instance at, int k)
{
    return *linked_value(at, k);
}

AX_KERNEL bool ax_is_linked(ax_instance at, int k)
{
    return AX_FIXED(link_column(at, k)->slot_mask) != 0;
}

AX_KERNEL void ax_set_link(ax_instance at, int k, double value)
{
    if (ax_is_linked(at, k))
        *linked_value(at, k) = value;
}

AX_KERNEL void ax_add_to_link(ax_instance at, int k, double value)
{
    *linked_value(at, k) += value;
}

AX_KERNEL double read_place(char *memory, ax_workspace work, ax_device_place place)
{
    return place.voltage_slot >= 0 ? work.v_mV[place.voltage_slot]
                                   : *AX_AT(double, memory, place.value);
}

AX_KERNEL ax_device_place pointee_place(ax_instance at, int k)
{
    const ax_device_place *places = AX_AT(ax_device_place, at.memory, AX_FIXED(at.block->pointees));
    return places[(long long)at.position * AX_FIXED(at.block->n_pointers) + k];
}

AX_KERNEL double ax_pointee(ax_instance at, int k)
{
    return read_place(at.memory, at.run.work, pointee_place(at, k));
}

AX_KERNEL void ax_set_pointee(ax_instance at, bool mask, int k, double value)
{
    if (mask)
        *AX_AT(double, at.memory, pointee_place(at, k).value) = value;
}

AX_KERNEL void ax_add_current(ax_instance at, double conductance, double drive)
{
    double scale = read_column(at, 0);
    if (scale > 0) {
        at.run.work.shunt_uS[at.slot] += conductance * scale;
        at.run.work.drive_nA[at.slot] += drive * scale;
    }
}

AX_KERNEL void ax_fuse_current(ax_instance at, double conductance, double drive)
{
    double scale = read_column(at, 0);
    if (__double_as_longlong(scale) > 0) {
        at.run.work.shunt_uS[at.slot] = fma(conductance, scale, at.run.work.shunt_uS[at.slot]);
        at.run.work.drive_nA[at.slot] = fma(drive, scale, at.run.work.drive_nA[at.slot]);
    }
}

AX_KERNEL void ax_fault(ax_instance at, bool mask, int cause, int line)
{
    if (!mask || cause == AX_NO_FAULT)
        return;
    int cell = read_int(at, AX_FIXED(at.block->cells), at.position);
    bool is_own = AX_EXACT_TIMING && at.run.steps_done > 0;
    unsigned long long key = ax_fault_key(cell, AX_FIXED(at.block->mechanism_id), line, cause);
    if (at.run.launch->verdicts && !is_own)
        give_verdict(&at.run, cell, ax_verdict(at.run.steps_done, key));
    else
        atomicMin(is_own ? &at.clock->fault_key : &at.run.launch->fault_keys[blockIdx.x], key);
}

AX_KERNEL ax_mailboxes *mail_of(ax_instance at)
{
    return AX_AT(ax_mailboxes, at.memory, AX_FIXED(at.block->mail));
}

AX_KERNEL void ax_send(const ax_step *step, ax_instance at, bool mask, double time_ms, double flag,
                       int line)
{
    if (mask)
        ax_fault(at, true,
                 ax_mailbox_send(mail_of(at), at.position, present_ms(step, at), step->connection,
                                 time_ms, flag),
                 line);
}

AX_KERNEL void ax_move(const ax_step *step, ax_instance at, bool mask, double time_ms, int line)
{
    if (mask)
        ax_fault(at, true, ax_mailbox_move(mail_of(at), at.position, present_ms(step, at), time_ms),
                 line);
}

/* An emitter's own room comes first, so only one that emits far too often can find none. */
AX_KERNEL bool take_emission_room(const ax_launch *launch, int emitter)
{
    if (launch->n_emitted[emitter] == launch->emission_room)
        return atomicAdd(&launch->outbox->n_spare_wanted, 1ULL) < AX_GPU_SPARE_EMISSIONS;
    launch->n_emitted[emitter]++;
    return true;
}

AX_KERNEL bool post_emission(const ax_launch *launch, ax_device_emission emission)
{
    if (!take_emission_room(launch, emission.emitter))
        return false;
    ax_device_emission *emissions = (ax_device_emission *)(launch->outbox + 1);
    emissions[atomicAdd(&launch->outbox->n_emissions, 1ULL)] = emission;
    return true;
}

AX_KERNEL void ax_emit(const ax_step *step, ax_instance at, bool mask, double time_ms, int line)
{
    if (!mask)
        return;
    ax_device_emission emission = {time_ms,
                                   AX_EXACT_TIMING ? at.clock->steps_done : at.run.steps_done,
                                   read_int(at, AX_FIXED(at.block->emitters), at.position)};
    if (!(time_ms >= present_ms(step, at)))
        ax_fault(at, true, AX_EVENT_IN_THE_PAST, line);
    else if (emission.emitter >= 0 && !post_emission(at.run.launch, emission))
        ax_fault(at, true, AX_ENDLESS_EVENTS, line);
}

AX_KERNEL double ax_connection_count(ax_instance at)
{
    return ax_mailbox_at(mail_of(at), at.position)->n_connections;
}

AX_KERNEL double *connection_at(ax_instance at, double i)
{
    int n_rows = ax_mailbox_at(mail_of(at), at.position)->n_connections + 1;
    return ax_connection_row(mail_of(at), at.position, index_below(i, n_rows));
}

AX_KERNEL double ax_connection_value(ax_instance at, double i, int k)
{
    return connection_at(at, i)[k];
}

AX_KERNEL void ax_set_connection_value(ax_instance at, bool mask, double i, int k, double value)
{
    if (mask)
        connection_at(at, i)[k] = value;
}

#endif
