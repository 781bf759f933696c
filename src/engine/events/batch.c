#include "engine/events/batch.h"

#include <stdlib.h>

/* Lists the batch's events, keyed by step, and returns how many there are. */
static int32_t select_due(const ax_bucket *bucket, const ax_batch *batch, ax_keyed *keys)
{
    int32_t count = 0;
    for (int32_t i = 0; i < bucket->count; i++) {
        int64_t step = bucket->events[i].step - batch->first_step;
        if (step >= 0 && step < batch->n_steps)
            keys[count++] = (ax_keyed){(int32_t)step, i};
    }
    return count;
}

static void sort_by_target_and_step(const ax_bucket *bucket, const ax_batch *batch,
                                    int32_t n_targets, ax_batch_scratch *scratch)
{
    ax_keyed *keys = scratch->keys;
    int32_t count = batch->n_events;
    ax_sort_by_key(keys, keys + count, count, batch->n_steps);
    for (int32_t i = 0; i < count; i++)
        keys[i].key = bucket->events[keys[i].index].target;
    ax_sort_by_key(keys, keys + count, count, n_targets);
    for (int32_t i = 0; i < count; i++)
        scratch->sorted[i] = bucket->events[keys[i].index];
}

/* How many events from `first` on share its target and step. */
static int32_t delivery_length(const ax_pending_event *sorted, int32_t first, int32_t count)
{
    int32_t end = first + 1;
    while (end < count && sorted[end].target == sorted[first].target &&
           sorted[end].step == sorted[first].step)
        end++;
    return end - first;
}

static int compare_arrival(const void *left, const void *right)
{
    const ax_pending_event *a = left, *b = right;
    if (a->time_ms != b->time_ms)
        return a->time_ms < b->time_ms ? -1 : 1;
    /* Unsigned, so that drives follow connections, and injected events come last. */
    uint32_t first = (uint32_t)a->connection, second = (uint32_t)b->connection;
    return (first > second) - (first < second);
}

/* Injected events are still in the order added, which qsort need not keep among equals. */
static void number_injected(ax_pending_event *events, int32_t count)
{
    for (int32_t i = 0; i < count; i++)
        if (events[i].connection == AX_INJECTED)
            events[i].connection = i - count;
}

/* One delivery's events are mostly alone, or a volley that is in order already. */
static void sort_by_arrival(ax_pending_event *events, int32_t count)
{
    for (int32_t i = 1; i < count; i++) {
        if (compare_arrival(&events[i - 1], &events[i]) > 0) {
            number_injected(events, count);
            qsort(events, (size_t)count, sizeof *events, compare_arrival);
            return;
        }
    }
}

/* Appends the deliveries of the tile whose events begin at `first`, and returns where they end. */
static int32_t add_tile(int32_t first, int32_t end_target, ax_batch_scratch *scratch,
                        ax_batch_buffer *buffer)
{
    ax_batch *batch = &buffer->batch;
    ax_pending_event *sorted = scratch->sorted;
    ax_keyed *keys = scratch->keys;
    int32_t count = 0, end = first;
    while (end < batch->n_events && sorted[end].target < end_target) {
        int32_t length = delivery_length(sorted, end, batch->n_events);
        sort_by_arrival(sorted + end, length);
        keys[count++] = (ax_keyed){(int32_t)(sorted[end].step - batch->first_step), end};
        end += length;
    }
    ax_sort_by_key(keys, keys + count, count, batch->n_steps);
    for (int32_t i = 0; i < count; i++) {
        int32_t event = keys[i].index;
        buffer->deliveries[batch->n_deliveries++] =
            (ax_delivery){keys[i].key, sorted[event].target, event,
                          delivery_length(sorted, event, batch->n_events)};
    }
    return end;
}

static int compare_step_and_arrival(const void *left, const void *right)
{
    const ax_pending_event *a = left, *b = right;
    return a->step != b->step ? (a->step > b->step) - (a->step < b->step) : compare_arrival(a, b);
}

/* As add_tile, for a layout by cell. */
static int32_t add_cell(int32_t first, int32_t end_target, ax_batch_scratch *scratch,
                        ax_batch_buffer *buffer)
{
    ax_batch *batch = &buffer->batch;
    ax_pending_event *sorted = scratch->sorted;
    int32_t end = first;
    while (end < batch->n_events && sorted[end].target < end_target) {
        int32_t length = delivery_length(sorted, end, batch->n_events);
        sort_by_arrival(sorted + end, length);
        end += length;
    }
    /* Ties keep the order that they have now. */
    for (int32_t i = first; i < end; i++)
        sorted[i].connection = i;
    if (end > first && sorted[first].target != sorted[end - 1].target)
        qsort(sorted + first, (size_t)(end - first), sizeof *sorted, compare_step_and_arrival);
    for (int32_t i = first; i < end; i++)
        buffer->deliveries[batch->n_deliveries++] =
            (ax_delivery){(int32_t)(sorted[i].step - batch->first_step), sorted[i].target, i, 1};
    return end;
}

static bool reserve_batch(int32_t n_events, int32_t n_tiles, ax_batch_scratch *scratch,
                          ax_batch_buffer *buffer)
{
    return AX_RESERVE(scratch->sorted, scratch->sorted_capacity, n_events) &&
           AX_RESERVE(buffer->events, buffer->event_capacity, n_events) &&
           AX_RESERVE(buffer->deliveries, buffer->delivery_capacity, n_events) &&
           AX_RESERVE(buffer->first_delivery, buffer->tile_capacity, (int64_t)n_tiles + 1);
}

bool ax_make_batch(const ax_bucket *bucket, int64_t first_step, int32_t n_steps,
                   const ax_group_layout *layout, ax_batch_scratch *scratch,
                   ax_batch_buffer *buffer)
{
    ax_batch *batch = &buffer->batch;
    *batch = (ax_batch){.first_step = first_step, .n_steps = n_steps};
    if (bucket->count > INT32_MAX ||
        !AX_RESERVE(scratch->keys, scratch->key_capacity, 2 * bucket->count))
        return false;
    batch->n_events = select_due(bucket, batch, scratch->keys);
    if (batch->n_events == 0)
        return true;
    if (!reserve_batch(batch->n_events, layout->n_tiles, scratch, buffer))
        return false;

    sort_by_target_and_step(bucket, batch, layout->first_target[layout->n_tiles], scratch);
    buffer->first_delivery[0] = 0;
    for (int32_t tile = 0, event = 0; tile < layout->n_tiles; tile++) {
        int32_t end_target = layout->first_target[tile + 1];
        event = layout->is_by_cell ? add_cell(event, end_target, scratch, buffer)
                                   : add_tile(event, end_target, scratch, buffer);
        buffer->first_delivery[tile + 1] = batch->n_deliveries;
    }
    for (int32_t i = 0; i < batch->n_events; i++)
        buffer->events[i] = (ax_event){scratch->sorted[i].time_ms, scratch->sorted[i].payload};
    batch->events = buffer->events;
    batch->deliveries = buffer->deliveries;
    batch->first_delivery = buffer->first_delivery;
    return true;
}

void ax_batch_buffer_release(ax_batch_buffer *buffer)
{
    free(buffer->events);
    free(buffer->deliveries);
    free(buffer->first_delivery);
    *buffer = (ax_batch_buffer){0};
}

void ax_batch_scratch_release(ax_batch_scratch *scratch)
{
    free(scratch->keys);
    free(scratch->sorted);
    *scratch = (ax_batch_scratch){0};
}
