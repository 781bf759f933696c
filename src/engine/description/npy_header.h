/* The header of a NumPy file that holds a structured array. */
#ifndef AX_ENGINE_NPY_HEADER_H
#define AX_ENGINE_NPY_HEADER_H

#include <stdio.h>

#include "engine/description/csv.h"

typedef struct ax_npy_field {
    ax_csv_column *column;
    int64_t offset; /* In a row. */
    char kind;      /* 'i', 'u' or 'f'. */
    int n_bytes;    /* 1, 2, 4 or 8. */
    bool is_swapped;
} ax_npy_field;

typedef struct ax_npy_header {
    int64_t n_rows, row_bytes;
    int n_fields;
    ax_npy_field fields[AX_CSV_MOST_COLUMNS];
} ax_npy_header;

/* Matches the fields with the table's columns, and leaves the file at its first row. Messages
 * leave out the path. */
axil_status ax_npy_read_header(FILE *file, const ax_csv_table *table, ax_npy_header *out,
                               axil_error **err);

/* Says that a file is `what`, and how to save the table instead. */
void ax_set_npy_advice(const ax_csv_table *table, const char *what, axil_error **err);
#define ax_refuse_npy(...) (ax_set_npy_advice(__VA_ARGS__), (axil_status)AXIL_E_INPUT)

#endif
