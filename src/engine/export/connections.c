/* Exports a projection's connections, in the order in which their weights are read and set. */
#include <stdlib.h>

#include "engine/connectivity/bundles.h"
#include "engine/export/rows.h"

/* Rows that do not come by cell are put in order a window at a time, with a pass over all cells
 * for each. Bounding the passes keeps time linear, at two bytes for each row of a long table. */
enum { LEAST_WINDOW_ROWS = 1 << 16, MOST_PASSES = 16 };

typedef struct connection {
    int32_t source, cell, site;
    double weight, delay_ms;
} connection;

static connection connection_in(const ax_bundle *bundle, int32_t n)
{
    return (connection){ax_source_in(bundle, n), bundle->cell, ax_site_in(bundle, n),
                        ax_weight_in(bundle, n), ax_delay_in(bundle, n)};
}

static axil_status write_connection(ax_export *out, connection row)
{
    return AX_EXPORT_ROW(out, row.source, row.cell, row.site, row.weight, row.delay_ms);
}

static axil_status export_by_cell(ax_export *out, const ax_projection *projection,
                                  ax_bundle_room *room)
{
    for (int32_t cell = 0; cell < out->model->populations[projection->to].count; cell++) {
        ax_bundle bundle;
        if (!ax_expand_bundle(out->model, projection, cell, AX_WITH_ALL, room, &bundle))
            return ax_out_of_memory(out->err);
        for (int32_t n = 0; n < bundle.count; n++)
            AX_TRY(write_connection(out, connection_in(&bundle, n)));
    }
    return AXIL_OK;
}

static axil_status export_window(ax_export *out, const ax_projection *projection,
                                 ax_bundle_room *room, int64_t first, int64_t count,
                                 connection *window)
{
    for (int32_t cell = 0; cell < out->model->populations[projection->to].count; cell++) {
        ax_bundle bundle;
        if (!ax_expand_bundle(out->model, projection, cell, AX_WITH_ALL, room, &bundle))
            return ax_out_of_memory(out->err);
        for (int32_t n = 0; n < bundle.count; n++) {
            int64_t place = ax_row_in(&bundle, 0, n) - first;
            if (place >= 0 && place < count)
                window[place] = connection_in(&bundle, n);
        }
    }
    for (int64_t i = 0; i < count; i++)
        AX_TRY(write_connection(out, window[i]));
    return AXIL_OK;
}

static axil_status export_by_row(ax_export *out, const ax_projection *projection,
                                 ax_bundle_room *room)
{
    int64_t n_rows = projection->n_connections;
    int64_t window_rows = AX_MAX(AX_MIN(n_rows, LEAST_WINDOW_ROWS), n_rows / MOST_PASSES + 1);
    connection *window = calloc((size_t)window_rows, sizeof *window);
    axil_status status = window ? AXIL_OK : ax_out_of_memory(out->err);
    for (int64_t first = 0; status == AXIL_OK && first < n_rows; first += window_rows)
        status = export_window(out, projection, room, first, AX_MIN(window_rows, n_rows - first),
                               window);
    free(window);
    return status;
}

axil_status ax_export_projection(ax_export *out, const ax_projection *projection)
{
    ax_bundle_room room = {0};
    axil_status status = projection->rule == AX_RULE_SHIFT || projection->edges.row
                             ? export_by_row(out, projection, &room)
                             : export_by_cell(out, projection, &room);
    ax_bundle_room_release(&room);
    return status;
}
