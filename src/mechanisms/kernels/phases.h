/* When kernels run, and how they can fail. Kernels read this file, so it has no includes.
 *
 * A phase runs for every mechanism, by rising id, before the next begins. To start a run:
 *
 *   every field takes its initial value; self-events are cleared; connections take their weights,
 *   and zero for their other values; BEFORE_INITIAL; INITIAL; CONNECT; AFTER_INITIAL; self-events
 *   for time 0; BEFORE_CURRENTS; sums are zeroed; CURRENTS; BEFORE_STEP; the sample.
 *
 * A step from t:
 *
 *   RECEIVE for events before t - 1e-9 ms; WATCH; RECEIVE for the step's other events;
 *   at t + dt/2: BEFORE_CURRENTS; sums are zeroed; CURRENTS; the voltage is solved;
 *   at t + dt: ADVANCE; AFTER_ADVANCE; BEFORE_STEP; detectors; the sample.
 *
 * Without a WATCH kernel the two rounds of RECEIVE are one. A target takes its events in time
 * order. At equal times those of connections come first, then self-events in the order sent.
 *
 * backend/common/clocks.h gives the order for exact timing. */
#ifndef AX_MECHANISMS_PHASES_H
#define AX_MECHANISMS_PHASES_H

/* X(phase, the last word of its kernels' names) */
#define AX_PHASES(X)                                                                               \
    X(AX_BEFORE_INITIAL, before_initial)                                                           \
    X(AX_INITIAL, initial)                                                                         \
    X(AX_CONNECT, connect)                                                                         \
    X(AX_AFTER_INITIAL, after_initial)                                                             \
    X(AX_RECEIVE, receive)                                                                         \
    X(AX_WATCH, watch)                                                                             \
    X(AX_BEFORE_CURRENTS, before_currents)                                                         \
    X(AX_CURRENTS, currents)                                                                       \
    X(AX_ADVANCE, advance)                                                                         \
    X(AX_AFTER_ADVANCE, after_advance)                                                             \
    X(AX_BEFORE_STEP, before_step)

#define AX_LIST_PHASE(phase, name) phase,
typedef enum { AX_PHASES(AX_LIST_PHASE) AX_N_PHASES } ax_phase;

typedef enum {
    AX_NO_FAULT,
    AX_NO_CONVERGENCE,
    AX_SINGULAR_SYSTEM,
    AX_INDEX_OUT_OF_RANGE,
    AX_ENDLESS_LOOP,
    AX_EVENT_IN_THE_PAST, /* Given to net_send, net_move or net_event; or not a number. */
    AX_NOTHING_TO_MOVE,
    AX_TOO_MANY_PENDING, /* An instance has no room for another self-event. */
    AX_ENDLESS_EVENTS,   /* An instance sent itself, or emitted, too many in one step. */
    AX_STOPPED_BY_FILE   /* By hoc_execerror, exit or abort. */
} ax_fault_cause;

#endif
