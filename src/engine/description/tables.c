#include "engine/description/tables.h"

#include <inttypes.h>
#include <linkhash.h>
#include <stdlib.h>
#include <string.h>

#include "engine/description/csv_header.h"

enum { FIRST_HASH_SLOTS = 16 };

/* Held as indices if every value is one, so that models can mostly use it where it lies. */
typedef struct stored_column {
    struct stored_column *next;
    const char *name;
    int64_t count;
    const int32_t *indices;
    const double *numbers;
} stored_column;

struct ax_stored_table {
    stored_column *columns; /* In the order added; never empty. */
};

struct axil_tables {
    ax_arena arena;
    struct lh_table *by_name;
};

axil_status axil_tables_create(axil_tables **out, axil_error **err)
{
    if (!out)
        return ax_fail(err, AXIL_E_INPUT, "%s: out is NULL", __func__);
    *out = NULL;
    axil_tables *tables = calloc(1, sizeof *tables);
    if (tables)
        tables->by_name = lh_kchar_table_new(FIRST_HASH_SLOTS, NULL);
    if (!tables || !tables->by_name) {
        free(tables);
        return ax_out_of_memory(err);
    }
    *out = tables;
    return AXIL_OK;
}

void axil_tables_destroy(axil_tables *tables)
{
    if (!tables)
        return;
    lh_table_free(tables->by_name);
    ax_arena_release(&tables->arena);
    free(tables);
}

static ax_stored_table *look_up(const axil_tables *tables, const char *name)
{
    void *found = NULL;
    return lh_table_lookup_ex(tables->by_name, name, &found) ? found : NULL;
}

const ax_stored_table *ax_find_table(const axil_tables *tables, const char *name)
{
    return tables ? look_up(tables, name) : NULL;
}

static int64_t count_leading_indices(const double *values, int64_t count)
{
    int64_t n = 0;
    while (n < count && ax_csv_accepts(AX_CSV_INDEX, values[n]))
        n++;
    return n;
}

static stored_column *copy_column(const char *name, const double *values, int64_t count,
                                  ax_arena *arena)
{
    stored_column *column = AX_NEW(arena, stored_column, 1);
    if (!column)
        return NULL;
    *column = (stored_column){.name = ax_arena_text(arena, name), .count = count};
    if (count_leading_indices(values, count) == count) {
        int32_t *indices = AX_NEW(arena, int32_t, count);
        for (int64_t row = 0; indices && row < count; row++)
            indices[row] = (int32_t)values[row];
        column->indices = indices;
    } else {
        double *numbers = AX_NEW(arena, double, count);
        for (int64_t row = 0; numbers && row < count; row++)
            numbers[row] = values[row] + 0.0; /* Turns -0 into 0. */
        column->numbers = numbers;
    }
    return column->name && (column->indices || column->numbers) ? column : NULL;
}

static bool add_table(axil_tables *tables, const char *name, stored_column *first_column)
{
    ax_stored_table *table = AX_NEW(&tables->arena, ax_stored_table, 1);
    const char *key = ax_arena_text(&tables->arena, name);
    if (!table || !key)
        return false;
    table->columns = first_column;
    return lh_table_insert(tables->by_name, key, table) == 0;
}

/* Finds the last column, which the new one may follow. */
static axil_status check_new_column(const ax_stored_table *stored, const char *table,
                                    const char *column, int64_t count, stored_column **last,
                                    axil_error **err)
{
    for (stored_column *other = stored->columns; other; other = other->next) {
        if (strcmp(other->name, column) == 0)
            return ax_fail(err, AXIL_E_INPUT, "table \"%s\": the column \"%s\" appears twice",
                           table, column);
        if (other->count != count)
            return ax_fail(err, AXIL_E_INPUT,
                           "table \"%s\": the column \"%s\" has %" PRId64 " rows, but \"%s\" has "
                           "%" PRId64 "; expected equal lengths",
                           table, column, count, other->name, other->count);
        *last = other;
    }
    return AXIL_OK;
}

axil_status axil_tables_add(axil_tables *tables, const char *table, const char *column,
                            const double *values, int64_t count, axil_error **err)
{
    if (!tables || !table)
        return ax_fail(err, AXIL_E_INPUT, "%s: %s is NULL", __func__, tables ? "table" : "tables");
    if (!column || (!values && count > 0))
        return ax_fail(err, AXIL_E_INPUT, "%s: %s is NULL", __func__, column ? "values" : "column");
    if (count < 0 || count > INT32_MAX)
        return ax_fail(err, AXIL_E_INPUT,
                       "table \"%s\": the column \"%s\" has %" PRId64 " rows; expected 0 to %d",
                       table, column, count, INT32_MAX);
    const ax_stored_table *stored = look_up(tables, table);
    stored_column *last = NULL;
    if (stored)
        AX_TRY(check_new_column(stored, table, column, count, &last, err));
    stored_column *copy = copy_column(column, values, count, &tables->arena);
    if (!copy)
        return ax_out_of_memory(err);
    if (!last)
        return add_table(tables, table, copy) ? AXIL_OK : ax_out_of_memory(err);
    last->next = copy;
    return AXIL_OK;
}

static axil_status take_indices(const ax_csv_table *table, const stored_column *stored,
                                ax_csv_column *column, axil_error **err)
{
    column->indices = stored->indices;
    if (stored->indices)
        return AXIL_OK;
    int64_t row = count_leading_indices(stored->numbers, stored->count);
    return ax_refuse_value(table, column, row, stored->numbers[row], err);
}

static axil_status take_numbers(const ax_csv_table *table, const stored_column *stored,
                                ax_csv_column *column, ax_arena *arena, axil_error **err)
{
    if (stored->indices) {
        double *numbers = AX_NEW(arena, double, stored->count);
        for (int64_t row = 0; numbers && row < stored->count; row++)
            numbers[row] = stored->indices[row];
        column->numbers = numbers;
        return numbers ? AXIL_OK : ax_out_of_memory(err);
    }
    for (int64_t row = 0; row < stored->count; row++) {
        if (!ax_csv_accepts(column->kind, stored->numbers[row]))
            return ax_refuse_value(table, column, row, stored->numbers[row], err);
    }
    column->numbers = stored->numbers;
    return AXIL_OK;
}

static axil_status match_columns(const ax_stored_table *stored, const ax_csv_table *table,
                                 ax_csv_header *header, axil_error **err)
{
    for (const stored_column *column = stored->columns; column; column = column->next) {
        ax_csv_field name = {column->name, column->name + strlen(column->name)};
        AX_TRY(ax_csv_add_name(table, name, header->n_named, header, err));
    }
    return ax_csv_check_required(table, header, err);
}

axil_status ax_read_stored_table(const ax_stored_table *stored, ax_csv_table *table,
                                 ax_arena *arena, axil_error **err)
{
    ax_csv_header header = {0};
    axil_status status = match_columns(stored, table, &header, err);
    if (status != AXIL_OK) {
        ax_prefix_error(err, "table \"%s\": ", table->path);
        return status;
    }
    const stored_column *from = stored->columns;
    table->n_rows = from->count;
    for (int i = 0; i < header.n_named; i++, from = from->next) {
        ax_csv_column *column = header.named[i].column;
        AX_TRY(column->kind == AX_CSV_INDEX ? take_indices(table, from, column, err)
                                            : take_numbers(table, from, column, arena, err));
    }
    return AXIL_OK;
}
