#include "engine/access/rows.h"

static bool count_rows(const axil_model *model, const ax_projection *projection, int64_t *first_row)
{
    ax_bundle_room room = {0};
    bool has_room = true;
    for (int32_t cell = 0; has_room && cell < model->populations[projection->to].count; cell++) {
        ax_bundle b;
        has_room = ax_expand_bundle(model, projection, cell, AX_SOURCES_ONLY, &room, &b);
        first_row[cell + 1] = first_row[cell] + b.count;
    }
    ax_bundle_room_release(&room);
    return has_room;
}

axil_status ax_select_rows(axil_sim *sim, ax_selector *selector, ax_rows *out, axil_error **err)
{
    const ax_projection *projection = &sim->model->projections[selector->projection];
    *out = (ax_rows){.count = projection->n_connections};
    if (ax_count_is_by_chance(projection)) {
        int32_t n_cells = sim->model->populations[projection->to].count;
        int64_t *first_row = AX_NEW(&selector->arena, int64_t, (int64_t)n_cells + 1);
        if (!first_row || !count_rows(sim->model, projection, first_row))
            return ax_out_of_memory(err);
        out->first_row = first_row;
        out->count = first_row[n_cells];
    }
    return AXIL_OK;
}

ax_matches ax_match_row(const ax_rows *rows, const ax_bundle *bundle, int32_t n)
{
    int64_t row = ax_row_in(bundle, rows->first_row ? rows->first_row[bundle->cell] : 0, n);
    if (!rows->chosen)
        return (ax_matches){row, row + 1};
    int64_t begin = 0, end = rows->count;
    while (begin < end) {
        int64_t middle = begin + (end - begin) / 2;
        if (rows->chosen[middle].row < row)
            begin = middle + 1;
        else
            end = middle;
    }
    while (end < rows->count && rows->chosen[end].row == row)
        end++;
    return (ax_matches){begin, end};
}
