/* Each instance's pending self-events and the values of its connections. Both back ends' kernels
 * read this file, so it is in the part of C that CUDA shares and has no standard headers.
 *
 * Only a mechanism with a WATCH kernel has an early round; others take all their events in the main
 * one. Where the order of targets can be seen, a round serves those with a delivery by rising
 * number, each with its own self-events, and then the rest by mechanism and the model's order. */
#ifndef AX_BACKEND_MAILBOX_H
#define AX_BACKEND_MAILBOX_H

#include "backend/failure_keys.h"
#include "mechanisms/kernels/phases.h"

#define AX_NEVER_MS 1.7976931348623157e308

enum { AX_MOST_SELF_EVENTS_PER_STEP = 100000 };

typedef struct ax_self_event {
    double time_ms, flag;
    int connection;  /* Its row, which is the spare one if no connection caused it. */
    unsigned serial; /* Counts those with flag 1; zero for others. */
} ax_self_event;

/* Pending events are a ring, sorted by time and then by when they were sent. */
typedef struct ax_mailbox {
    long long first_event, first_row;
    long long counted_step; /* The one that n_received is of. */
    int capacity, head, n_pending, n_received;
    int n_connections;
    unsigned last_serial, movable; /* The latter is zero if nothing can be moved. */
} ax_mailbox;

/* Begins a block that holds all of one mechanism's mailboxes in a tile. */
typedef struct ax_mailboxes {
    long long n_bytes;
    long long due_ms, boxes, weights, values, events; /* Bytes from here to each array. */
    long long n_values;                               /* In a connection's row. */
} ax_mailboxes;

#define AX_MAIL(type, mail, array) ((type *)((char *)(mail) + (mail)->array))

/* By position: the earliest pending time, or AX_NEVER_MS. */
AX_COMMON double *ax_due_times(ax_mailboxes *mail)
{
    return AX_MAIL(double, mail, due_ms);
}

AX_COMMON ax_mailbox *ax_mailbox_at(ax_mailboxes *mail, long long position)
{
    return AX_MAIL(ax_mailbox, mail, boxes) + position;
}

/* Connection i's values, for i up to and with the box's n_connections. */
AX_COMMON double *ax_connection_row(ax_mailboxes *mail, long long position, int i)
{
    return AX_MAIL(double, mail, values) +
           (ax_mailbox_at(mail, position)->first_row + i) * mail->n_values;
}

/* Drops the self-events, and gives connections their weights and zero for their other values. */
AX_COMMON void ax_mailbox_clear(ax_mailboxes *mail, long long position)
{
    ax_mailbox *box = ax_mailbox_at(mail, position);
    box->head = box->n_pending = box->n_received = 0;
    box->last_serial = box->movable = 0;
    ax_due_times(mail)[position] = AX_NEVER_MS;
    for (int i = 0; i <= box->n_connections; i++) {
        double *row = ax_connection_row(mail, position, i);
        for (long long k = 0; k < mail->n_values; k++)
            row[k] = k == 0 ? AX_MAIL(double, mail, weights)[box->first_row + i] : 0;
    }
}

AX_COMMON ax_self_event *ax_pending_event(ax_mailboxes *mail, const ax_mailbox *box, int i)
{
    int before_end = box->capacity - box->head;
    return AX_MAIL(ax_self_event, mail, events) + box->first_event +
           (i < before_end ? box->head + i : i - before_end);
}

AX_COMMON void ax_insert_pending(ax_mailboxes *mail, long long position, ax_self_event event)
{
    ax_mailbox *box = ax_mailbox_at(mail, position);
    int i = box->n_pending++;
    for (; i > 0 && ax_pending_event(mail, box, i - 1)->time_ms > event.time_ms; i--)
        *ax_pending_event(mail, box, i) = *ax_pending_event(mail, box, i - 1);
    *ax_pending_event(mail, box, i) = event;
    ax_due_times(mail)[position] = ax_pending_event(mail, box, 0)->time_ms;
}

/* now_ms and connection are the ax_step's. This and the next give an ax_fault_cause. */
AX_COMMON int ax_mailbox_send(ax_mailboxes *mail, long long position, double now_ms, int connection,
                              double time_ms, double flag)
{
    ax_mailbox *box = ax_mailbox_at(mail, position);
    if (!(time_ms >= now_ms))
        return AX_EVENT_IN_THE_PAST;
    if (box->n_pending == box->capacity)
        return AX_TOO_MANY_PENDING;
    ax_self_event event = {time_ms, flag, connection < 0 ? box->n_connections : connection, 0};
    if (flag == 1)
        event.serial = box->movable = box->last_serial = box->last_serial % 0xFFFFFFFFU + 1;
    ax_insert_pending(mail, position, event);
    return AX_NO_FAULT;
}

AX_COMMON int ax_mailbox_move(ax_mailboxes *mail, long long position, double now_ms, double time_ms)
{
    ax_mailbox *box = ax_mailbox_at(mail, position);
    if (box->movable == 0)
        return AX_NOTHING_TO_MOVE;
    if (!(time_ms >= now_ms))
        return AX_EVENT_IN_THE_PAST;
    int i = --box->n_pending;
    while (ax_pending_event(mail, box, i)->serial != box->movable)
        i--;
    ax_self_event moved = *ax_pending_event(mail, box, i);
    for (; i < box->n_pending; i++)
        *ax_pending_event(mail, box, i) = *ax_pending_event(mail, box, i + 1);
    moved.time_ms = time_ms;
    ax_insert_pending(mail, position, moved);
    return AX_NO_FAULT;
}

/* One round of AX_RECEIVE. */
typedef struct ax_round {
    double slack_ms, end_ms;
    long long step;
} ax_round;

/* Time 0 and nothing later. The end is the least number that is not denormal. */
AX_COMMON ax_round ax_initial_round(void)
{
    ax_round made = {0, 2.2250738585072014e-308, -1};
    return made;
}

/* Before WATCH. It also divides a delivery's events between the rounds. */
AX_COMMON ax_round ax_early_round(long long step, double dt_ms)
{
    ax_round made = {0, (double)step * dt_ms - 1e-9, step};
    return made;
}

AX_COMMON ax_round ax_main_round(long long step, double dt_ms)
{
    ax_round made = {1e-9, (double)step * dt_ms + dt_ms / 2, step};
    return made;
}

AX_COMMON int ax_is_due(ax_round when, double time_ms)
{
    return time_ms + when.slack_ms < when.end_ms;
}

/* AX_ENDLESS is the fault AX_ENDLESS_EVENTS, at line 0. */
typedef enum { AX_NONE_DUE, AX_POPPED, AX_ENDLESS } ax_pop_outcome;

/* Takes the next self-event, if it is due and earlier than before_ms: the time of the target's
 * next event from a connection, or AX_NEVER_MS. */
AX_COMMON ax_pop_outcome ax_mailbox_pop(ax_mailboxes *mail, long long position, ax_round when,
                                        double before_ms, ax_self_event *event)
{
    double *due_ms = ax_due_times(mail) + position;
    if (!ax_is_due(when, *due_ms) || !(*due_ms < before_ms))
        return AX_NONE_DUE;
    ax_mailbox *box = ax_mailbox_at(mail, position);
    if (box->counted_step != when.step)
        box->n_received = 0;
    box->counted_step = when.step;
    if (box->n_received == AX_MOST_SELF_EVENTS_PER_STEP)
        return AX_ENDLESS;
    box->n_received++;
    *event = *ax_pending_event(mail, box, 0);
    if (event->serial != 0)
        box->movable = 0;
    /* An empty ring starts again, so that most of its room is never touched. */
    box->head = --box->n_pending == 0 || box->head + 1 == box->capacity ? 0 : box->head + 1;
    *due_ms = box->n_pending > 0 ? ax_pending_event(mail, box, 0)->time_ms : AX_NEVER_MS;
    return AX_POPPED;
}

#endif
