/* Sorts the ends of junctions by cell, and finds the cells that must run together. */
#include "engine/junctions/coupling.h"

static ax_junction_end source_end(const axil_model *model, const ax_junction_set *set, int64_t i)
{
    ax_junction junction = set->junctions[i];
    return (ax_junction_end){.cell = model->populations[set->from].first_cell + junction.source,
                             .node = junction.source_node,
                             .peer_cell = model->populations[set->to].first_cell + junction.cell,
                             .peer_node = junction.node,
                             .conductance_uS = junction.conductance_uS};
}

static ax_junction_end other_end(ax_junction_end end)
{
    return (ax_junction_end){end.peer_cell, end.peer_node, end.cell, end.node, end.conductance_uS};
}

/* A counting sort, in which each cell's entry counts down from its last end. */
static bool sort_ends(axil_model *model, ax_coupling *out)
{
    int32_t *first = AX_NEW(&model->arena, int32_t, (int64_t)model->n_cells + 1);
    if (!first)
        return false;
    for (int32_t s = 0; s < model->n_junction_sets; s++) {
        for (int64_t i = 0; i < model->junction_sets[s].count; i++) {
            ax_junction_end end = source_end(model, &model->junction_sets[s], i);
            first[end.cell]++;
            first[end.peer_cell]++;
        }
    }
    for (int64_t cell = 1; cell <= model->n_cells; cell++)
        first[cell] += first[cell - 1];
    ax_junction_end *ends = AX_NEW(&model->arena, ax_junction_end, first[model->n_cells]);
    if (!ends)
        return false;
    for (int32_t s = model->n_junction_sets - 1; s >= 0; s--) {
        for (int64_t i = model->junction_sets[s].count - 1; i >= 0; i--) {
            ax_junction_end end = source_end(model, &model->junction_sets[s], i);
            ends[--first[end.peer_cell]] = other_end(end);
            ends[--first[end.cell]] = end;
        }
    }
    out->first_end = first;
    out->ends = ends;
    return true;
}

/* Each cell points to a lower one that it is coupled to, or to itself. */
static int32_t find_lowest(int32_t *lower, int32_t cell)
{
    while (lower[cell] != cell)
        cell = lower[cell] = lower[lower[cell]];
    return cell;
}

static bool find_first_coupled_cells(axil_model *model, const ax_coupling *coupling)
{
    int32_t *lower = AX_NEW(&model->arena, int32_t, model->n_cells);
    if (!lower)
        return false;
    for (int32_t cell = 0; cell < model->n_cells; cell++)
        lower[cell] = cell;
    for (int32_t i = 0; i < coupling->first_end[model->n_cells]; i++) {
        int32_t one = find_lowest(lower, coupling->ends[i].cell);
        int32_t other = find_lowest(lower, coupling->ends[i].peer_cell);
        lower[AX_MAX(one, other)] = AX_MIN(one, other);
    }
    for (int32_t cell = 0; cell < model->n_cells; cell++)
        lower[cell] = lower[lower[cell]];
    model->first_coupled_cell = lower;
    return true;
}

axil_status ax_couple_cells(ax_compiler *compiler, ax_coupling *out)
{
    if (!sort_ends(compiler->model, out) || !find_first_coupled_cells(compiler->model, out))
        return ax_out_of_memory(compiler->err);
    return AXIL_OK;
}
