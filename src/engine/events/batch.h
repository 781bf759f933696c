/* Sorts pending events into the batches that back ends take. */
#ifndef AX_ENGINE_EVENTS_BATCH_H
#define AX_ENGINE_EVENTS_BATCH_H

#include "backend/backend.h"
#include "engine/connectivity/sort.h"
#include "engine/events/calendar.h"

/* A batch and the arrays behind it. Zero-initialised, this and the next are empty. */
typedef struct ax_batch_buffer {
    ax_batch batch;
    ax_event *events;
    ax_delivery *deliveries;
    int32_t *first_delivery;
    int64_t event_capacity, delivery_capacity, tile_capacity;
} ax_batch_buffer;

/* Working memory, kept from one batch to the next. */
typedef struct ax_batch_scratch {
    ax_keyed *keys;
    ax_pending_event *sorted;
    int64_t key_capacity, sorted_capacity;
} ax_batch_scratch;

/* Makes buffer->batch from those of the bucket's events that fall in its steps. A target's
 * simultaneous events go by connection, then by drive, and injected ones follow as added. False if
 * memory ran out. */
bool ax_make_batch(const ax_bucket *bucket, int64_t first_step, int32_t n_steps,
                   const ax_group_layout *layout, ax_batch_scratch *scratch,
                   ax_batch_buffer *buffer);

void ax_batch_buffer_release(ax_batch_buffer *buffer);
void ax_batch_scratch_release(ax_batch_scratch *scratch);

#endif
