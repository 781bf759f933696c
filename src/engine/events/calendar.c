#include "engine/events/calendar.h"

#include <stdlib.h>

#include "engine/events/steps.h"

enum { MOST_BUCKETS = 1024, SMALL_BUCKET_EVENTS = 256 };

bool ax_calendar_init(ax_calendar *calendar, const ax_connections *connections, double dt_ms,
                      bool exact_timing, int32_t period_steps)
{
    /* Besides the delay: the period being left, the one being prepared, and rounding. */
    int64_t reach = ax_delivery_step(connections->max_delay_ms, dt_ms) / period_steps + 3;
    int32_t n_buckets = 1;
    while (n_buckets < AX_MIN(reach, MOST_BUCKETS))
        n_buckets *= 2;
    ax_bucket *buckets = calloc((size_t)n_buckets, sizeof *buckets);
    *calendar = (ax_calendar){.connections = connections,
                              .copies.count = 1,
                              .dt_ms = dt_ms,
                              .exact_timing = exact_timing,
                              .periods_per_step = 1.0 / period_steps,
                              .n_buckets = buckets ? n_buckets : 0,
                              .buckets = buckets,
                              .open = buckets};
    return buckets != NULL;
}

static void release_bucket(ax_bucket *bucket)
{
    free(bucket->events);
    *bucket = (ax_bucket){0};
}

void ax_calendar_clear(ax_calendar *calendar)
{
    for (int32_t i = 0; i < calendar->n_buckets; i++)
        release_bucket(&calendar->buckets[i]);
    calendar->open = calendar->buckets;
}

void ax_calendar_release(ax_calendar *calendar)
{
    ax_calendar_clear(calendar);
    free(calendar->buckets);
    *calendar = (ax_calendar){0};
}

static ax_bucket *bucket_of(const ax_calendar *calendar, int64_t step)
{
    /* Cheaper than dividing integers, and the half keeps it exact for every step below AX_NEVER. */
    int64_t period = (int64_t)(((double)step + 0.5) * calendar->periods_per_step);
    return &calendar->buckets[period & (calendar->n_buckets - 1)];
}

static inline bool add_event(ax_calendar *calendar, ax_pending_event event)
{
    ax_bucket *bucket = bucket_of(calendar, event.step);
    if (!AX_RESERVE(bucket->events, bucket->capacity, bucket->count + 1))
        return false;
    bucket->events[bucket->count++] = event;
    bucket->last_step = AX_MAX(bucket->last_step, event.step);
    return true;
}

/* An event's step is base_step plus the delivery step of offset_ms and its delay, or
 * earliest_step if that is later. */
static bool add_spike(ax_calendar *calendar, int32_t source, int32_t copy, double time_ms,
                      int64_t base_step, double offset_ms, int64_t earliest_step)
{
    const ax_connections *table = calendar->connections;
    const ax_copies *copies = &calendar->copies;
    if (copy != AX_EVERY_COPY && !ax_has_copy(copies, copy))
        return true;
    int32_t first_copy = copy == AX_EVERY_COPY ? copies->first : copy;
    int32_t end_copy = first_copy + (copy == AX_EVERY_COPY ? copies->count : 1);
    ax_span span = ax_connections_from(table, source);
    for (int32_t i = span.begin; i < span.end; i++) {
        double delay_ms = ax_value_at(table->delay_ms, i);
        int64_t step = base_step +
                       ax_event_step(offset_ms + delay_ms, calendar->dt_ms, calendar->exact_timing);
        step = AX_MAX(step, earliest_step);
        if (step >= AX_NEVER)
            continue;
        for (int32_t own = first_copy; own < end_copy; own++) {
            ax_pending_event event = {time_ms + delay_ms, ax_payload_in_copy(table, i, own), step,
                                      ax_spread_to(copies, copies->targets, table->target[i], own),
                                      i};
            if (!add_event(calendar, event))
                return false;
        }
    }
    return true;
}

bool ax_calendar_add_fired(ax_calendar *calendar, int32_t source, int32_t copy, int64_t step)
{
    /* Counting from the spike's step makes a delay the same number of steps all through a run. */
    return add_spike(calendar, source, copy, (double)step * calendar->dt_ms, step, 0, 0);
}

bool ax_calendar_add_given(ax_calendar *calendar, int32_t source, int32_t copy, double time_ms)
{
    return add_spike(calendar, source, copy, time_ms, 0, time_ms, 0);
}

bool ax_calendar_add_emitted(ax_calendar *calendar, int32_t source, int32_t copy, double time_ms,
                             int64_t earliest_step)
{
    return add_spike(calendar, source, copy, time_ms, 0, AX_MAX(time_ms, 0), earliest_step);
}

bool ax_calendar_add_injected(ax_calendar *calendar, int32_t target, double time_ms, double weight)
{
    int64_t step = ax_event_step(time_ms, calendar->dt_ms, calendar->exact_timing);
    return add_event(calendar, (ax_pending_event){time_ms, weight, step, target, AX_INJECTED});
}

bool ax_calendar_add(ax_calendar *calendar, ax_pending_event event)
{
    return add_event(calendar, event);
}

void ax_calendar_refresh_payloads(ax_calendar *calendar)
{
    const ax_connections *table = calendar->connections;
    for (int32_t b = 0; b < calendar->n_buckets; b++) {
        ax_pending_event *events = calendar->buckets[b].events;
        for (int64_t i = 0; i < calendar->buckets[b].count; i++)
            if (events[i].connection >= 0)
                events[i].payload =
                    ax_payload_in_copy(table, events[i].connection,
                                       ax_copy_of_event(&calendar->copies, table, &events[i]));
    }
}

static void discard_before(ax_bucket *bucket, int64_t step)
{
    int64_t n_kept = 0;
    if (bucket->last_step >= step)
        for (int64_t i = 0; i < bucket->count; i++)
            if (bucket->events[i].step >= step)
                bucket->events[n_kept++] = bucket->events[i];
    /* Otherwise each bucket would come to hold room for the largest burst. */
    if (n_kept == 0 && bucket->capacity > 4 * bucket->count + SMALL_BUCKET_EVENTS)
        release_bucket(bucket);
    bucket->count = n_kept;
}

const ax_bucket *ax_calendar_open(ax_calendar *calendar, int64_t step)
{
    ax_bucket *bucket = bucket_of(calendar, step);
    if (bucket != calendar->open)
        discard_before(calendar->open, step);
    calendar->open = bucket;
    return bucket;
}
