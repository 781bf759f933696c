#include "engine/export/rows.h"

#include <string.h>

axil_status ax_flush_export(ax_export *out)
{
    int64_t n_rows = out->n_held;
    out->n_held = 0;
    if (n_rows > 0 && out->take(out->buffer, n_rows, out->n_columns, out->context) != 0)
        return ax_fail(out->err, AXIL_E_CANCELLED, "the export was cancelled");
    return AXIL_OK;
}

axil_status ax_export_row(ax_export *out, const double *values, int n_columns)
{
    out->n_columns = n_columns;
    memcpy(out->buffer + out->n_held * n_columns, values, (size_t)n_columns * sizeof *values);
    return ++out->n_held == AX_EXPORT_BUFFER_ROWS ? ax_flush_export(out) : AXIL_OK;
}
