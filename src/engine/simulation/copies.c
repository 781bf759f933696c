#include "engine/simulation/copies.h"

#include "engine/simulation/partition.h"

/* The end of the cells from `first` on that stay together. */
static int32_t end_of_unit(const axil_model *model, const ax_circuit *circuit, int32_t first)
{
    int32_t cluster = ax_cluster_of(model, circuit->cells[first]), end = first + 1;
    while (cluster > 0 && end < circuit->n_cells &&
           ax_cluster_of(model, circuit->cells[end]) == cluster)
        end++;
    return end;
}

bool ax_spread_cells(const axil_model *model, ax_arena *arena, ax_group *group)
{
    const ax_circuit *circuit = group->circuit;
    ax_copies *copies = &group->copies;
    group->n_cells = circuit->n_cells * copies->count;
    group->cells = circuit->cells;
    if (!model->ensemble)
        return true;
    ax_spread *spreads = AX_NEW(arena, ax_spread, circuit->n_cells);
    ax_cell_ref *cells = AX_NEW(arena, ax_cell_ref, group->n_cells);
    int32_t *origin = AX_NEW(arena, int32_t, group->n_cells);
    if (!spreads || !cells || !origin)
        return false;
    for (int32_t first = 0, end = 0, index = 0; first < circuit->n_cells; first = end) {
        end = end_of_unit(model, circuit, first);
        for (int32_t i = first; i < end; i++)
            spreads[i] = (ax_spread){index + i - first, end - first};
        for (int32_t copy = copies->first; copy < copies->first + copies->count; copy++) {
            for (int32_t i = first; i < end; i++, index++) {
                cells[index] = circuit->cells[i];
                cells[index].copy = copy;
                origin[index] = i;
            }
        }
    }
    copies->cells = spreads;
    group->cells = cells;
    group->origin = origin;
    return true;
}

static int32_t count_targets(const axil_model *model, ax_cell_ref cell)
{
    return ax_type_of_cell(model, cell)->lowered.n_targets;
}

bool ax_spread_targets(const axil_model *model, ax_arena *arena, ax_group *group)
{
    const ax_circuit *circuit = group->circuit;
    const int32_t *in_circuit = group->first_target = circuit->connections.first_target;
    if (!model->ensemble)
        return true;
    int32_t *first = AX_NEW(arena, int32_t, (int64_t)group->n_cells + 1);
    for (int32_t i = 0; first && i < group->n_cells; i++)
        first[i + 1] = first[i] + count_targets(model, group->cells[i]);
    if (!first)
        return false;
    ax_spread *spreads = AX_NEW(arena, ax_spread, first[group->n_cells] / group->copies.count);
    for (int32_t i = 0; spreads && i < circuit->n_cells; i++) {
        ax_spread cell = group->copies.cells[i];
        int32_t stride =
            group->copies.count > 1 ? first[cell.first + cell.stride] - first[cell.first] : 1;
        for (int32_t target = 0; target < count_targets(model, circuit->cells[i]); target++)
            spreads[in_circuit[i] + target] = (ax_spread){first[cell.first] + target, stride};
    }
    group->first_target = first;
    group->copies.targets = spreads;
    return spreads != NULL;
}

bool ax_spread_kept(const axil_model *model, const ax_group *group, ax_arena *scratch,
                    ax_group_spec *spec)
{
    const ax_connections *table = &group->circuit->connections;
    const ax_kept_connections *kept = &table->kept;
    spec->first_kept = kept->first;
    spec->kept_weights = kept->weights;
    if (!model->ensemble || !kept->first)
        return true;
    int32_t n_targets = group->first_target[group->n_cells];
    int64_t count = (int64_t)kept->first[n_targets / group->copies.count] * group->copies.count;
    int32_t *first = AX_NEW(scratch, int32_t, (int64_t)n_targets + 1);
    double *weights = count <= INT32_MAX ? AX_NEW(scratch, double, count) : NULL;
    if (!first || !weights)
        return false;
    for (int32_t i = 0, target = 0, n = 0; i < group->n_cells; i++) {
        const int32_t *own = kept->first + table->first_target[group->origin[i]];
        for (; target < group->first_target[i + 1]; first[++target] = n, own++)
            for (int32_t k = own[0]; k < own[1]; k++)
                weights[n++] = kept->projection
                                   ? ax_weight_in_copy(&model->projections[kept->projection[k]],
                                                       kept->weights[k], group->cells[i].copy)
                                   : kept->weights[k];
    }
    spec->first_kept = first;
    spec->kept_weights = weights;
    return true;
}
