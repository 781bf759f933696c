/* Reads a table of numbers with named columns, as spreadsheets and scripts save it. */
#ifndef AX_ENGINE_CSV_H
#define AX_ENGINE_CSV_H

#include <math.h>

#include "support/error.h"
#include "support/memory.h"

enum { AX_CSV_MOST_COLUMNS = 8 };

typedef enum { AX_CSV_INDEX, AX_CSV_NUMBER, AX_CSV_NOT_NEGATIVE } ax_csv_kind;

typedef struct ax_csv_column {
    const char *name; /* In lower case. */
    const char *unit; /* The one that a header may state; NULL if none is fixed. */
    ax_csv_kind kind;
    bool is_required;
    /* The result: one of these, by the kind, or neither if the file lacks the column. */
    const int32_t *indices;
    const double *numbers;
} ax_csv_column;

typedef struct ax_csv_table {
    const char *path;
    int n_columns;
    ax_csv_column *columns;
    /* The result. */
    int64_t n_rows;
    int32_t *lines; /* NULL for a NumPy file or a table in memory. */
} ax_csv_table;

/* The arrays live in the arena. */
axil_status ax_csv_read(ax_csv_table *table, ax_arena *arena, axil_error **err);

/* Puts a row's place in front of the message in *err: its line in the file or, where `lines` is
 * NULL, its number in the table. */
void ax_prefix_row(const char *name, const int32_t *lines, int64_t row, axil_error **err);
#define ax_blame_row(name, lines, row, err)                                                        \
    (ax_prefix_row(name, lines, row, err), (axil_status)AXIL_E_INPUT)

/* The rest is for the readers of every form of table. */

/* Makes the array of the column's kind. False if memory ran out. */
bool ax_csv_make_array(ax_csv_column *column, int64_t n_rows, ax_arena *arena, int32_t **indices,
                       double **numbers);

static inline bool ax_csv_accepts(ax_csv_kind kind, double value)
{
    if (kind == AX_CSV_INDEX)
        return value >= 0 && value <= INT32_MAX && value == (int32_t)value;
    return isfinite(value) && (kind == AX_CSV_NUMBER || value >= 0);
}

/* Explains a value that its column does not accept. */
void ax_set_value_error(const ax_csv_table *table, const ax_csv_column *column, int64_t row,
                        double value, axil_error **err);
#define ax_refuse_value(...) (ax_set_value_error(__VA_ARGS__), (axil_status)AXIL_E_INPUT)

#endif
