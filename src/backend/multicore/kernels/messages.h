/* What mechanisms/kernels/kernel.h asks a back end to define: faults, events and connections. */
#ifndef AX_MULTICORE_MESSAGES_H
#define AX_MULTICORE_MESSAGES_H

#include "backend/multicore/kernels/instance.h"

typedef enum { FAULT, SEND, MOVE, EMIT } message_kind;

typedef struct message {
    ax_real time_ms, flag, now_ms;
    message_kind kind;
    int connection, cause, line;
} message;

/* Gives an ax_fault_cause. */
AX_KERNEL int post_one(const ax_block *block, ax_pass *pass, intptr_t position, const message *said,
                       int lane)
{
    double time_ms = said->time_ms[lane], now_ms = said->now_ms[lane];
    switch (said->kind) {
    case SEND:
        return ax_mailbox_send(block->mail, position, now_ms, said->connection, time_ms,
                               said->flag[lane]);
    case MOVE:
        return ax_mailbox_move(block->mail, position, now_ms, time_ms);
    case EMIT:
        if (!(time_ms >= now_ms))
            return AX_EVENT_IN_THE_PAST;
        if (block->sources[position] >= 0)
            pass->emit(pass, time_ms, block->cells[position], block->sources[position]);
        return AX_NO_FAULT;
    default:
        return said->cause;
    }
}

AX_ROUTINE void post_all(const ax_block *block, ax_pass *pass, intptr_t position, unsigned lanes,
                         const message *said)
{
    for (; lanes; lanes &= lanes - 1) {
        int lane = __builtin_ctz(lanes);
        ax_note_fault(block, pass, position + lane,
                      post_one(block, pass, position + lane, said, lane), said->line);
    }
}

AX_KERNEL void ax_fault(ax_instance at, ax_mask mask, int cause, int line)
{
    unsigned lanes = chosen_lanes(at, mask);
    if (__builtin_expect(lanes != 0, false))
        post_all(at.block, at.pass, at.position, lanes,
                 &(message){.kind = FAULT, .cause = cause, .line = line});
}

AX_KERNEL void post(const ax_step *step, ax_instance at, ax_mask mask, message_kind kind,
                    ax_real time_ms, ax_real flag, int line)
{
    unsigned lanes = chosen_lanes(at, mask);
    if (lanes == 0)
        return;
    ax_real now_ms = ax_splat(step->t_ms);
    for (int lane = 0; AX_EXACT_TIMING && step->is_in_piece && lane < AX_VECTOR_LANES; lane++)
        now_ms[lane] = at.start_ms[lane] - ax_slack_ms(at.start_ms[lane]);
    post_all(at.block, at.pass, at.position, lanes,
             &(message){time_ms, flag, now_ms, kind, step->connection, AX_NO_FAULT, line});
}

AX_KERNEL void ax_send(const ax_step *step, ax_instance at, ax_mask mask, ax_real time_ms,
                       ax_real flag, int line)
{
    post(step, at, mask, SEND, time_ms, flag, line);
}

AX_KERNEL void ax_move(const ax_step *step, ax_instance at, ax_mask mask, ax_real time_ms, int line)
{
    post(step, at, mask, MOVE, time_ms, ax_splat(0), line);
}

AX_KERNEL void ax_emit(const ax_step *step, ax_instance at, ax_mask mask, ax_real time_ms, int line)
{
    post(step, at, mask, EMIT, time_ms, ax_splat(0), line);
}

/* Only AX_RECEIVE and AX_CONNECT see connections, so the instance is single. */
AX_KERNEL int count_connections(ax_instance at)
{
    return ax_mailbox_at(at.block->mail, at.position)->n_connections;
}

AX_KERNEL double *connection_at(ax_instance at, ax_real i)
{
    return ax_connection_row(at.block->mail, at.position,
                             index_below(i[0], count_connections(at) + 1));
}

AX_KERNEL ax_real ax_connection_count(ax_instance at)
{
    return ax_splat(count_connections(at));
}

AX_KERNEL ax_real ax_connection_value(ax_instance at, ax_real i, int k)
{
    return ax_splat(connection_at(at, i)[k]);
}

AX_KERNEL void ax_set_connection_value(ax_instance at, ax_mask mask, ax_real i, int k,
                                       ax_real value)
{
    if (ax_any(at, mask))
        connection_at(at, i)[k] = value[0];
}

#endif
