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
    const int32_t *projection; /* Of each, if the weights of any vary by copy; or NULL. */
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

    /* In an ensemble, by connection: 0 where all copies have its payload, -1 - p where projection p
     * varies it, or 1 + a row of own_payloads. NULL while all are 0. */
    int32_t *variation;
    const ax_projection *projections;
    double *own_payloads; /* A row has one for each of these copies: */
    int32_t first_copy, n_copies;
    int64_t n_own_payloads, own_capacity;
} ax_connections;

static inline double ax_payload_in_copy(const ax_connections *table, int32_t connection,
                                        int32_t copy)
{
    double payload = ax_value_at(table->payload, connection);
    int32_t variation = table->variation ? table->variation[connection] : 0;
    if (variation > 0)
        return table
            ->own_payloads[(int64_t)(variation - 1) * table->n_copies + copy - table->first_copy];
    return variation < 0 ? ax_weight_in_copy(&table->projections[-1 - variation], payload, copy)
                         : payload;
}

/* The table serves all copies, unless the caller narrows that before it sets a payload. The caller
 * releases it, also after a failure. */
axil_status ax_connect_cells(const axil_model *model, const ax_incoming *incoming,
                             const ax_cell_ref *cells, int32_t n_cells, ax_connections *out,
                             axil_error **err);
void ax_connections_release(ax_connections *connections);

/* Fills `place`, once. This and the next three are false if memory ran out. */
bool ax_find_places(const axil_model *model, const ax_incoming *incoming, const ax_cell_ref *cells,
                    int32_t n_cells, ax_connections *table);

/* payloads.c: for those of n_copies from first_copy on that the table serves. */
bool ax_set_payload(ax_connections *table, int32_t connection, int32_t first_copy, int32_t n_copies,
                    double payload);

/* Sets the one from which a projection's variation starts. A connection's own row stays. */
bool ax_set_unvaried_payload(ax_connections *table, int32_t connection, double payload);

/* Gives all copies the weight that the projection, which has this one, gives them. */
bool ax_revert_payload(ax_connections *table, int32_t connection, int32_t projection,
                       double weight);

typedef struct ax_span {
    int32_t begin, end;
} ax_span;

ax_span ax_connections_from(const ax_connections *connections, int32_t source);

#endif
