/* One group's events in flight, in a ring with a bucket for each integration period. An event
 * further off than the ring reaches shares a bucket with nearer ones until its turn comes. */
#ifndef AX_ENGINE_EVENTS_CALENDAR_H
#define AX_ENGINE_EVENTS_CALENDAR_H

#include "engine/connectivity/connections.h"

/* The `connection` of an event that came by none. The model's drives count up from the first. */
enum { AX_INJECTED = -1, AX_FIRST_DRIVE = INT32_MIN };

typedef struct ax_pending_event {
    double time_ms, payload;
    int64_t step;
    int32_t target, connection;
} ax_pending_event;

/* In the order added. */
typedef struct ax_bucket {
    ax_pending_event *events;
    int64_t count, capacity;
    int64_t last_step;
} ax_bucket;

/* Where the copies of one cell or target lie in a group. */
typedef struct ax_spread {
    int32_t first, stride;
} ax_spread;

/* The copies that a group has of the cells that its connections end in. */
typedef struct ax_copies {
    int32_t first, count;
    const ax_spread *cells, *targets; /* As the connections number them; NULL for one copy. */
} ax_copies;

static inline bool ax_has_copy(const ax_copies *copies, int32_t copy)
{
    return copy >= copies->first && copy < copies->first + copies->count;
}

static inline int32_t ax_spread_to(const ax_copies *copies, const ax_spread *spreads, int32_t index,
                                   int32_t copy)
{
    return spreads ? spreads[index].first + (copy - copies->first) * spreads[index].stride : index;
}

/* Of an event that came by a connection. */
static inline int32_t ax_copy_of_event(const ax_copies *copies, const ax_connections *connections,
                                       const ax_pending_event *event)
{
    if (!copies->targets)
        return copies->first;
    ax_spread spread = copies->targets[connections->target[event->connection]];
    return copies->first + (event->target - spread.first) / spread.stride;
}

typedef struct ax_calendar {
    const ax_connections *connections;
    ax_copies copies; /* Copy 0 alone, unless the caller sets them. */
    double dt_ms, periods_per_step;
    bool exact_timing;
    int32_t n_buckets; /* A power of two. */
    ax_bucket *buckets;
    ax_bucket *open;
} ax_calendar;

/* Periods begin at the multiples of period_steps. These calls are false if memory ran out. */
bool ax_calendar_init(ax_calendar *calendar, const ax_connections *connections, double dt_ms,
                      bool exact_timing, int32_t period_steps);
void ax_calendar_release(ax_calendar *calendar);
void ax_calendar_clear(ax_calendar *calendar);

/* Each adds an event for every connection from the source, in one copy or AX_EVERY_COPY. */
bool ax_calendar_add_fired(ax_calendar *calendar, int32_t source, int32_t copy, int64_t step);
bool ax_calendar_add_given(ax_calendar *calendar, int32_t source, int32_t copy, double time_ms);
/* An event that would be due before earliest_step waits for it, and keeps its time. */
bool ax_calendar_add_emitted(ax_calendar *calendar, int32_t source, int32_t copy, double time_ms,
                             int64_t earliest_step);

/* Adds one event, which follows its target's simultaneous ones. */
bool ax_calendar_add_injected(ax_calendar *calendar, int32_t target, double time_ms, double weight);

/* Adds an event as it is. */
bool ax_calendar_add(ax_calendar *calendar, ax_pending_event event);

/* Gives the events in flight the payloads that their connections have now. */
void ax_calendar_refresh_payloads(ax_calendar *calendar);

/* The bucket with the events from `step` to the end of its period, among others. They stay there,
 * so a batch can be made again with another length. Earlier events may be discarded: calls go
 * forwards and skip no period. */
const ax_bucket *ax_calendar_open(ax_calendar *calendar, int64_t step);

#endif
