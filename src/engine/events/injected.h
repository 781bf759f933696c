/* Injected events that wait for their period, in a binary heap. A calendar would look at one that
 * is far ahead on every turn of its ring. */
#ifndef AX_ENGINE_EVENTS_INJECTED_H
#define AX_ENGINE_EVENTS_INJECTED_H

#include <stdbool.h>
#include <stdint.h>

enum { AX_EVERY_GROUP = -1 };

typedef struct ax_injection {
    double time_ms, weight;
    int32_t group;   /* AX_EVERY_GROUP for a given train's spike, which has no weight. */
    int32_t address; /* The target in the group, or the train's source. */
    int32_t copy;    /* Of a train's spike; it may be AX_EVERY_COPY. */
    int64_t serial;  /* Orders simultaneous ones. */
} ax_injection;

/* Zero-initialised, this is empty. */
typedef struct ax_injected {
    ax_injection *items; /* The heap, and behind it those last taken. */
    int64_t count, capacity, n_ever;
} ax_injected;

/* Adds a copy of `pattern` for each time, with its weight unless `weights` is NULL. If memory runs
 * out it is false, and adds none. */
bool ax_add_injections(ax_injected *injected, ax_injection pattern, const double *time_ms,
                       const double *weights, int64_t count);

/* Takes out those with a time in the steps before end_step, and returns how many. Until the next
 * change they lie from items[count] on, the earliest last. */
int64_t ax_take_injections(ax_injected *injected, int64_t end_step, double dt_ms,
                           bool exact_timing);

void ax_injected_clear(ax_injected *injected);

#endif
