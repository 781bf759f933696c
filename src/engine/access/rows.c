#include "engine/access/rows.h"

#include <inttypes.h>
#include <stdlib.h>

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

/* This draws the sources of all cells, other ranks' too, so it is done once. NULL without memory.
 */
static const int64_t *find_first_rows(axil_sim *sim, int32_t index)
{
    const axil_model *model = sim->model;
    if (!sim->first_rows)
        sim->first_rows = AX_NEW(&sim->arena, const int64_t *, model->n_projections);
    if (!sim->first_rows)
        return NULL;
    if (!sim->first_rows[index]) {
        const ax_projection *projection = &model->projections[index];
        int64_t n_cells = model->populations[projection->to].count;
        int64_t *first_row = AX_NEW(&sim->arena, int64_t, n_cells + 1);
        if (first_row && count_rows(model, projection, first_row))
            sim->first_rows[index] = first_row;
    }
    return sim->first_rows[index];
}

static int compare_chosen(const void *first, const void *second)
{
    const ax_chosen_row *a = first, *b = second;
    if (a->row != b->row)
        return a->row < b->row ? -1 : 1;
    return (a->position > b->position) - (a->position < b->position);
}

static axil_status choose_rows(ax_selector *selector, ax_rows *rows, axil_error **err)
{
    ax_chosen_row *chosen = AX_NEW(&selector->arena, ax_chosen_row, selector->n_connections);
    if (!chosen)
        return ax_out_of_memory(err);
    for (int32_t i = 0; i < selector->n_connections; i++) {
        chosen[i] = (ax_chosen_row){selector->connections[i], i};
        if (chosen[i].row >= rows->count)
            return ax_refuse_selector(err,
                                      "connection: there is no connection %" PRId64
                                      "; projection %d has %" PRId64 ", counted from 0",
                                      chosen[i].row, selector->projection, rows->count);
    }
    qsort(chosen, (size_t)selector->n_connections, sizeof *chosen, compare_chosen);
    rows->chosen = chosen;
    rows->count = selector->n_connections;
    return AXIL_OK;
}

axil_status ax_select_rows(axil_sim *sim, ax_selector *selector, ax_rows *out, axil_error **err)
{
    const ax_projection *projection = &sim->model->projections[selector->projection];
    *out = (ax_rows){.count = projection->n_connections};
    if (ax_count_is_by_chance(projection)) {
        out->first_row = find_first_rows(sim, selector->projection);
        if (!out->first_row)
            return ax_out_of_memory(err);
        out->count = out->first_row[sim->model->populations[projection->to].count];
    }
    return selector->has_connections ? choose_rows(selector, out, err) : AXIL_OK;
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
