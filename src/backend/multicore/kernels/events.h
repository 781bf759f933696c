/* Delivers a step's events, and merges those of connections with self-events. */
#ifndef AX_MULTICORE_EVENTS_H
#define AX_MULTICORE_EVENTS_H

#include "backend/multicore/kernels/vector.h"
#include "backend/multicore/tile.h"

/* Runs AX_RECEIVE for one event, by presenting it as a batch. */
static void receive_one(const ax_block *block, ax_pass *pass, int32_t position, ax_self_event taken)
{
    if (!block->kernels[AX_RECEIVE])
        return;
    const ax_pass batch = *pass;
    const ax_delivery delivery = {.target = pass->first_target, .n_events = 1};
    const ax_event event = {taken.time_ms, 0};
    const ax_address target = {0, position};
    pass->delivery = &delivery;
    pass->deliveries_end = &delivery + 1;
    pass->events = &event;
    pass->targets = &target;
    pass->flag = taken.flag;
    pass->connection = taken.connection;
    block->kernels[AX_RECEIVE](block, pass);
    uint64_t fault_key = pass->fault_key;
    *pass = batch;
    pass->fault_key = fault_key;
}

static void receive_self_events(const ax_block *block, ax_pass *pass, int32_t position,
                                ax_round when, double before_ms)
{
    /* Those of a failed cell may be endless. */
    if (pass->verdicts && !pass->clocks && block->cells &&
        ax_steps_to_verdict(pass->verdicts[block->cells[position]]) < pass->steps_done)
        return;
    ax_self_event event;
    ax_pop_outcome outcome;
    while ((outcome = ax_mailbox_pop(block->mail, position, when, before_ms, &event)) == AX_POPPED)
        receive_one(block, pass, position, event);
    if (outcome == AX_ENDLESS)
        ax_note_fault(block, pass, position, AX_ENDLESS_EVENTS, 0);
}

/* A kept connection's event, after the self-events that precede it. */
static void receive_in_turn(const ax_block *block, ax_pass *pass, int32_t position, ax_round when,
                            ax_event event)
{
    receive_self_events(block, pass, position, when, event.time_ms);
    receive_one(block, pass, position,
                (ax_self_event){.time_ms = event.time_ms, .connection = (int)event.payload});
}

static void receive_kept(const ax_block *block, ax_pass *pass, int32_t position, ax_round when,
                         const ax_event *event, const ax_event *end)
{
    for (; event != end; event++)
        receive_in_turn(block, pass, position, when, *event);
    receive_self_events(block, pass, position, when, AX_NEVER_MS);
}

static void receive_remaining(const ax_block *block, ax_pass *pass, ax_round when)
{
    const double *due_ms = ax_due_times(block->mail);
    for (int32_t first = 0; first < block->n_positions; first += AX_VECTOR_LANES) {
        unsigned lanes =
            ax_mask_bits(ax_less(ax_load(due_ms + first) + when.slack_ms, ax_splat(when.end_ms)));
        for (; lanes; lanes &= lanes - 1)
            receive_self_events(block, pass, first + __builtin_ctz(lanes), when, AX_NEVER_MS);
    }
}

static void receive_all_remaining(ax_block_list blocks, ax_pass *pass, ax_round when)
{
    for (int32_t b = 0; b < blocks.count; b++)
        receive_remaining(blocks.blocks[b], pass, when);
}

/* How many of a delivery's events belong to the early round. */
static int32_t count_early(const ax_block *block, const ax_event *events, int32_t n_events,
                           ax_round early)
{
    int32_t count = 0;
    while (block->kernels[AX_WATCH] && count < n_events && ax_is_due(early, events[count].time_ms))
        count++;
    return count;
}

static void run_early_round(const ax_tile *tile, ax_pass *pass, int32_t step, ax_round early)
{
    for (const ax_delivery *next = pass->delivery;
         next != pass->deliveries_end && next->step == step; next++) {
        ax_address target = tile->targets[next->target - tile->first_target];
        const ax_block *block = &tile->blocks[target.block];
        const ax_event *events = pass->events + next->first_event;
        if (block->kernels[AX_WATCH])
            receive_kept(block, pass, target.position, early, events,
                         events + count_early(block, events, next->n_events, early));
    }
    receive_all_remaining(tile->by_phase[AX_WATCH], pass, early);
}

AX_KERNEL void run_main_round(const ax_tile *tile, ax_pass *pass, int32_t step, ax_round early,
                              ax_round when)
{
    while (pass->delivery != pass->deliveries_end && pass->delivery->step == step) {
        ax_address target = tile->targets[pass->delivery->target - tile->first_target];
        const ax_block *block = &tile->blocks[target.block];
        if (__builtin_expect(!block->mail, true)) {
            block->kernels[AX_RECEIVE](block, pass);
            continue;
        }
        const ax_delivery *own = pass->delivery++;
        const ax_event *events = pass->events + own->first_event;
        receive_kept(block, pass, target.position, when,
                     events + count_early(block, events, own->n_events, early),
                     events + own->n_events);
    }
    receive_all_remaining(tile->senders, pass, when);
}

#endif
