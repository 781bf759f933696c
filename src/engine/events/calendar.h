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

typedef struct ax_calendar {
    const ax_connections *connections;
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

/* Each adds an event for every connection from the source. */
bool ax_calendar_add_fired(ax_calendar *calendar, int32_t source, int64_t step);
bool ax_calendar_add_given(ax_calendar *calendar, int32_t source, double time_ms);
/* An event that would be due before earliest_step waits for it, and keeps its time. */
bool ax_calendar_add_emitted(ax_calendar *calendar, int32_t source, double time_ms,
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
