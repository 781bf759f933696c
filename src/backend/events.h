/* What a batch brings to targets. It is copied to a device as it is, and CUDA reads this file, so
 * it has no headers. */
#ifndef AX_BACKEND_EVENTS_H
#define AX_BACKEND_EVENTS_H

typedef struct ax_event {
    double time_ms;
    double payload; /* The weight; or, for a kept connection, its index among its target's. */
} ax_event;

/* One target's events for one step. */
typedef struct ax_delivery {
    int step; /* Counted from the batch's first. */
    int target;
    int first_event, n_events;
} ax_delivery;

#endif
