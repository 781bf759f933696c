#include "engine/model/edges.h"

#include <string.h>

static bool is_in_order(const ax_edge_table *table)
{
    for (int64_t i = 1; i < table->count; i++)
        if (table->cell[i] < table->cell[i - 1])
            return false;
    return true;
}

/* A counting sort, which keeps the file's order among one cell's edges. */
static bool order_rows(const ax_edge_table *table, int32_t n_cells, ax_arena *arena, ax_edges *out)
{
    int64_t *first = AX_NEW(arena, int64_t, (int64_t)n_cells + 1);
    if (!first)
        return false;
    out->first = first;
    bool in_order = is_in_order(table);
    /* With rows to place, each entry counts down from its cell's end. */
    for (int64_t i = 0; i < table->count; i++)
        first[table->cell[i] + in_order]++;
    for (int64_t cell = 1; cell <= n_cells; cell++)
        first[cell] += first[cell - 1];
    if (in_order)
        return true;
    int32_t *row = AX_NEW(arena, int32_t, table->count);
    for (int64_t i = table->count - 1; row && i >= 0; i--)
        row[--first[table->cell[i]]] = (int32_t)i;
    out->row = row;
    return row != NULL;
}

/* One column at a time: the processor overlaps scattered reads better than scattered writes. */
static inline const void *copy_column(const void *column, size_t bytes, const int32_t *row,
                                      int64_t count, ax_arena *arena)
{
    char *copy = column ? ax_arena_array(arena, count, bytes, bytes) : NULL;
    if (!copy)
        return NULL;
    if (!row)
        return memcpy(copy, column, (size_t)count * bytes);
    for (int64_t i = 0; i < count; i++)
        memcpy(copy + (size_t)i * bytes, (const char *)column + (size_t)row[i] * bytes, bytes);
    return copy;
}

bool ax_sort_edges(const ax_edge_table *table, int32_t n_cells, ax_arena *arena, ax_edges *out)
{
    *out = (ax_edges){0};
    if (!order_rows(table, n_cells, arena, out))
        return false;
    out->source = copy_column(table->source, sizeof(int32_t), out->row, table->count, arena);
    out->site = copy_column(table->site, sizeof(int32_t), out->row, table->count, arena);
    out->weight = copy_column(table->weight, sizeof(double), out->row, table->count, arena);
    out->delay_ms = copy_column(table->delay_ms, sizeof(double), out->row, table->count, arena);
    return out->source && (out->site || !table->site) && (out->weight || !table->weight) &&
           (out->delay_ms || !table->delay_ms);
}
