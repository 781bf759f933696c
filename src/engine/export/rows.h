/* Gathers an export's rows, and hands them to the caller a buffer at a time. */
#ifndef AX_ENGINE_EXPORT_ROWS_H
#define AX_ENGINE_EXPORT_ROWS_H

#include "engine/model/model.h"

enum { AX_EXPORT_BUFFER_ROWS = 4096, AX_EXPORT_MOST_COLUMNS = 8 };

typedef struct ax_export {
    const axil_model *model;
    axil_rows_fn take;
    void *context;
    axil_error **err;
    int64_t n_held, n_columns;
    double *buffer;
} ax_export;

/* Every row of one export has the same number of values. */
#define AX_EXPORT_ROW(out, ...)                                                                    \
    ax_export_row(out, (const double[]){__VA_ARGS__}, AX_COUNT_OF(((const double[]){__VA_ARGS__})))
axil_status ax_export_row(ax_export *out, const double *values, int n_columns);

axil_status ax_flush_export(ax_export *out);

/* connections.c */
axil_status ax_export_projection(ax_export *out, const ax_projection *projection);

#endif
