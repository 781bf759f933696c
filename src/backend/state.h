/* All that a run changes in one cell, in a form that no back end's layout shows in. */
#ifndef AX_BACKEND_STATE_H
#define AX_BACKEND_STATE_H

#include <stdbool.h>
#include <stdint.h>

#include "support/memory.h"

typedef struct ax_waiting_event {
    double time_ms, flag;
    int32_t connection; /* That caused it; the mailbox's n_connections for none. */
} ax_waiting_event;

typedef struct ax_mailbox_state {
    int32_t n_connections, capacity; /* These two are fixed. */
    double *weights;                 /* By connection: what a reset restores. */
    double *values; /* A row for each connection, and one for events that came by none. */
    int32_t n_waiting;
    ax_waiting_event *waiting; /* Self-events, in the order of their delivery. */
    int32_t movable;           /* The one that net_move would move, whose flag is 1; or -1. */
} ax_mailbox_state;

typedef struct ax_instances_state {
    /* The states, and the outputs if they are stored. They are wherever one of the cell's is probed
     * or pointed to, and may be elsewhere. */
    int32_t n_columns;
    double *columns;             /* By column, then instance. */
    ax_mailbox_state *mailboxes; /* By instance; NULL unless the mechanism has them. */
} ax_instances_state;

/* The arrays are as the lowered cell's. */
typedef struct ax_cell_state {
    int32_t cell;   /* In the group. */
    ax_arena arena; /* Holds the arrays until the visit ends, and any that replace `waiting`. */
    double *v_mV;
    double **fields; /* NULL where one is not live in this cell. */
    bool *is_above;  /* By detector. */
    ax_instances_state *mechanisms;
} ax_cell_state;

/* A back end shows `visit` a copy of each cell's state in turn. write_state then stores what it
 * left there. If that is false, the call stops and is false too, without a failure of its own. */
typedef struct ax_group_state {
    bool (*visit)(void *context, ax_cell_state *state);
    void *context;
} ax_group_state;

#endif
