#include "engine/connectivity/walk.h"

axil_status ax_list_incoming(const axil_model *model, ax_arena *arena, ax_incoming *out,
                             axil_error **err)
{
    out->first = AX_NEW(arena, int32_t, model->n_populations);
    out->next = AX_NEW(arena, int32_t, model->n_projections);
    if (!out->first || !out->next)
        return ax_out_of_memory(err);
    for (int32_t i = 0; i < model->n_populations; i++)
        out->first[i] = -1;
    for (int32_t i = model->n_projections - 1; i >= 0; i--) {
        int32_t *first = &out->first[model->projections[i].to];
        out->next[i] = *first;
        *first = i;
    }
    return AXIL_OK;
}

bool ax_visit_bundles(const ax_walk *walk, int parts, ax_bundle_fn visit, void *context)
{
    const axil_model *model = walk->model;
    const ax_incoming *incoming = walk->incoming;
    ax_bundle_room room = {0};
    bool goes_on = true;
    for (ax_group_bundle b = {0}; goes_on && b.cell < walk->n_cells; b.cell++) {
        ax_cell_ref cell = walk->cells[b.cell];
        for (int32_t p = incoming->first[cell.population]; goes_on && p >= 0;
             p = incoming->next[p]) {
            goes_on = ax_expand_bundle(model, &model->projections[p], cell.index, parts, &room,
                                       &b.bundle) &&
                      (b.bundle.count == 0 || visit(context, &b));
            b.first += b.bundle.count;
        }
        b.first_target += ax_type_of_cell(model, cell)->lowered.n_targets;
    }
    ax_bundle_room_release(&room);
    return goes_on;
}
