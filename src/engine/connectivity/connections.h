/* Expands projections into the connections that end in one group of cells. */
#ifndef AX_ENGINE_CONNECTIVITY_CONNECTIONS_H
#define AX_ENGINE_CONNECTIVITY_CONNECTIONS_H

#include "engine/connectivity/walk.h"

/* Whether the back end keeps the connections to one of a cell's targets. */
bool ax_target_keeps_connections(const ax_lowered_cell *cell, int32_t target);

/* The connections that a back end keeps, as in ax_group_spec. */
typedef struct ax_kept_connections {
    ax_arena arena; /* Apart from the table's, since they are needed only to make the group. */
    const int32_t *first;
    const double *weights;
} ax_kept_connections;

/* Sorted by source. Those from one source to one cell keep the model's order, so an index orders
 * a target's simultaneous events in the same way in any group. */
typedef struct ax_connections {
    ax_arena arena;
    int32_t count, n_sources;
    const int32_t *source; /* The n_sources that have connections here, rising. */
    const int32_t *first;  /* n_sources + 1 entries. */
    const int32_t *target; /* Numbered through the group's cells. */
    ax_values payload;     /* As in ax_event. */
    ax_values delay_ms;
    double max_delay_ms;
    ax_kept_connections kept;
    const int32_t *first_target; /* For each cell. */
    double *writable_payload;    /* The same as payload.each. */
    /* Each connection's index here, in the order of ax_visit_bundles. NULL until it is needed. */
    const int32_t *place;
} ax_connections;

/* The caller releases the table, also after a failure. */
axil_status ax_connect_cells(const axil_model *model, const ax_incoming *incoming,
                             const ax_cell_ref *cells, int32_t n_cells, ax_connections *out,
                             axil_error **err);
void ax_connections_release(ax_connections *connections);

/* These fill `place` and `writable_payload`, once. They are false if memory ran out. */
bool ax_find_places(const axil_model *model, const ax_incoming *incoming, const ax_cell_ref *cells,
                    int32_t n_cells, ax_connections *table);
bool ax_make_payloads_writable(ax_connections *table);

typedef struct ax_span {
    int32_t begin, end;
} ax_span;

ax_span ax_connections_from(const ax_connections *connections, int32_t source);

#endif
