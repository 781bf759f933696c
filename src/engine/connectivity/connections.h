/* Expands projections into the connections that end in one group of cells. */
#ifndef AX_ENGINE_CONNECTIVITY_CONNECTIONS_H
#define AX_ENGINE_CONNECTIVITY_CONNECTIONS_H

#include "engine/connectivity/bundles.h"

typedef struct ax_cell_ref {
    int32_t population, index;
} ax_cell_ref;

static inline const ax_cell_type *ax_type_of_cell(const axil_model *model, ax_cell_ref cell)
{
    return ax_type_of(model, &model->populations[cell.population], cell.index);
}

/* The projections into each population as linked lists, in the model's order and ending in -1. */
typedef struct ax_incoming {
    int32_t *first; /* For each population. */
    int32_t *next;  /* For each projection. */
} ax_incoming;

axil_status ax_list_incoming(const axil_model *model, ax_arena *arena, ax_incoming *out,
                             axil_error **err);

/* A bundle within a group of cells. */
typedef struct ax_group_bundle {
    ax_bundle bundle;
    int32_t cell, first_target; /* The cell's, in the group. */
    int64_t first;              /* How many connections the bundles before it have. */
} ax_group_bundle;

typedef void (*ax_bundle_fn)(void *context, const ax_group_bundle *bundle);

/* Goes by cell and then projection, leaves out empty bundles, and counts the connections. */
int64_t ax_visit_bundles(const axil_model *model, const ax_incoming *incoming,
                         const ax_cell_ref *cells, int32_t n_cells, ax_bundle_fn visit,
                         void *context);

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
