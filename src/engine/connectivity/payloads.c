/* Changes the weights that events carry. A connection gets one for each copy only once they differ,
 * and then keeps that room. */
#include <assert.h>

#include "engine/connectivity/connections.h"

bool ax_set_unvaried_payload(ax_connections *table, int32_t connection, double payload)
{
    if (!table->writable_payload) {
        double *each = AX_NEW(&table->arena, double, table->count);
        if (!each)
            return false;
        for (int32_t i = 0; i < table->count; i++)
            each[i] = table->payload.all;
        table->payload.each = table->writable_payload = each;
    }
    table->writable_payload[connection] = payload;
    return true;
}

/* NULL if it has none. */
static double *own_row(const ax_connections *table, int32_t connection)
{
    int32_t variation = table->variation ? table->variation[connection] : 0;
    return variation > 0 ? table->own_payloads + (int64_t)(variation - 1) * table->n_copies : NULL;
}

static bool add_own_row(ax_connections *table, int32_t connection)
{
    if (!table->variation)
        table->variation = AX_NEW(&table->arena, int32_t, table->count);
    if (!table->variation || !AX_RESERVE(table->own_payloads, table->own_capacity,
                                         table->n_own_payloads + table->n_copies))
        return false;
    assert(table->own_payloads);
    for (int32_t i = 0; i < table->n_copies; i++)
        table->own_payloads[table->n_own_payloads++] =
            ax_payload_in_copy(table, connection, table->first_copy + i);
    table->variation[connection] = (int32_t)(table->n_own_payloads / table->n_copies);
    return true;
}

bool ax_set_payload(ax_connections *table, int32_t connection, int32_t first_copy, int32_t n_copies,
                    double payload)
{
    int32_t begin = AX_MAX(first_copy - table->first_copy, 0);
    int32_t end = AX_MIN(first_copy + n_copies - table->first_copy, table->n_copies);
    if (begin >= end)
        return true;
    if (!own_row(table, connection) && end - begin == table->n_copies) {
        if (table->variation)
            table->variation[connection] = 0;
        return ax_set_unvaried_payload(table, connection, payload);
    }
    if (!own_row(table, connection) && !add_own_row(table, connection))
        return false;
    for (double *row = own_row(table, connection); row && begin < end; begin++)
        row[begin] = payload;
    return true;
}

bool ax_revert_payload(ax_connections *table, int32_t connection, int32_t projection, double weight)
{
    const ax_projection *own = &table->projections[projection];
    double *row = own_row(table, connection);
    for (int32_t i = 0; row && i < table->n_copies; i++)
        row[i] = ax_weight_in_copy(own, weight, table->first_copy + i);
    if (!row && own->weight_of_copy)
        table->variation[connection] = -1 - projection;
    return ax_value_at(table->payload, connection) == weight ||
           ax_set_unvaried_payload(table, connection, weight);
}
