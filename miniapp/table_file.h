/* A file of rows with named columns, as CSV or as a NumPy array. Calls are false if it has failed,
 * and `file.error` then says why. */
#ifndef AX_MINIAPP_TABLE_FILE_H
#define AX_MINIAPP_TABLE_FILE_H

#include "npy.h"
#include "output_file.h"

typedef enum { AX_CSV, AX_NPY, AX_N_FORMATS } ax_format;

/* "csv" or "npy", which is also the files' ending. */
const char *ax_format_name(ax_format format);

/* AX_N_FORMATS if there is none of that name. */
ax_format ax_find_format(const char *name);

/* Zero-initialised, this is a closed CSV file. The owner sets `format` and opens `file`. */
typedef struct ax_table_file {
    ax_output_file file;
    ax_format format;
    ax_npy_header header; /* Empty for CSV. */
} ax_table_file;

/* Keeps the file's first kept_bytes, which hold this header and whole rows; or, with zero, makes
 * the header all that the file holds. */
bool ax_table_start(ax_table_file *table, const ax_column *columns, int64_t n_columns,
                    off_t kept_bytes);

/* Adds a row with one value for each column, none of which is a subarray. */
bool ax_table_add_numbers(ax_table_file *table, const ax_column *columns, int64_t n_columns,
                          const double *values);

/* Afterwards any reader finds the rows so far, also if writing some of them failed. */
bool ax_table_flush(ax_table_file *table);
bool ax_table_close(ax_table_file *table);
void ax_table_release(ax_table_file *table);

/* Writes a comma and a name as a CSV field, in at most ax_csv_name_bytes. */
char *ax_write_csv_name(char *text, const char *name);
size_t ax_csv_name_bytes(const char *name);

#endif
