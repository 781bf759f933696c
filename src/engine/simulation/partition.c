#include "engine/simulation/partition.h"

#include <stdlib.h>

#include "mechanisms/mechanism.h"

static double cost_of(const ax_cell_type *type)
{
    double cost = AX_MAX(type->lowered.n_nodes, 1);
    for (int32_t i = 0; i < type->lowered.n_mechanisms; i++)
        cost += type->lowered.mechanisms[i].count;
    return cost;
}

double ax_step_cost(const axil_model *model)
{
    double cost = 0;
    for (int32_t p = 0; p < model->n_populations; p++) {
        const ax_population *population = &model->populations[p];
        for (int32_t i = 0; population->n_cell_types > 0 && i < population->count; i++)
            cost += cost_of(ax_type_of(model, population, i));
    }
    return cost;
}

static int64_t count_ordered_instances(const ax_lowered_cell *cell)
{
    int64_t count = 0;
    for (int32_t i = 0; i < cell->n_mechanisms; i++)
        if (cell->mechanisms[i].mechanism->is_ordered)
            count += cell->mechanisms[i].count;
    return count;
}

int32_t ax_serial_rows(const axil_model *model)
{
    enum { WARP_LANES = 32 };
    int64_t most_rows = 1;
    for (int32_t i = 0; i < model->n_cell_types; i++) {
        const ax_lowered_cell *cell = &model->cell_types[i].lowered;
        int32_t rows = AX_MAX(cell->height, cell->n_nodes / WARP_LANES);
        most_rows = AX_MAX(most_rows, rows + count_ordered_instances(cell));
    }
    return (int32_t)AX_MIN(most_rows, INT32_MAX);
}

static int compare_integers(int64_t a, int64_t b)
{
    return (a > b) - (a < b);
}

/* Cells share a tile best if they have the same mechanisms, and then a similar size. */
static int compare_types(const void *left, const void *right)
{
    const ax_cell_type *a = *(const ax_cell_type *const *)left;
    const ax_cell_type *b = *(const ax_cell_type *const *)right;
    int order = compare_integers(a->lowered.n_mechanisms, b->lowered.n_mechanisms);
    for (int32_t i = 0; order == 0 && i < a->lowered.n_mechanisms; i++)
        order = compare_integers(a->lowered.mechanisms[i].mechanism->id,
                                 b->lowered.mechanisms[i].mechanism->id);
    if (order == 0)
        order = compare_integers(b->lowered.n_nodes, a->lowered.n_nodes);
    return order != 0 ? order : compare_integers(a - b, 0);
}

/* Advances each cell's type in `next` and, unless `cells` is NULL, puts the cell there first. */
static void deal_cells(const axil_model *model, int32_t *next, ax_cell_ref *cells)
{
    for (int32_t p = 0; p < model->n_populations; p++) {
        const ax_population *population = &model->populations[p];
        for (int32_t i = 0; population->n_cell_types > 0 && i < population->count; i++) {
            int32_t place = next[ax_type_of(model, population, i) - model->cell_types]++;
            if (cells)
                cells[place] = (ax_cell_ref){p, i};
        }
    }
}

static bool order_cells(const axil_model *model, ax_arena *scratch, ax_cell_ref *cells)
{
    const ax_cell_type **types = AX_NEW(scratch, const ax_cell_type *, model->n_cell_types);
    int32_t *next = AX_NEW(scratch, int32_t, model->n_cell_types);
    if (!types || !next)
        return false;
    deal_cells(model, next, NULL);
    int32_t n_used = 0;
    for (int32_t i = 0; i < model->n_cell_types; i++)
        if (next[i] > 0)
            types[n_used++] = &model->cell_types[i];
    qsort((void *)types, (size_t)n_used, sizeof(const ax_cell_type *), compare_types);
    for (int32_t i = 0, total = 0; i < n_used; i++) {
        int32_t *of_type = &next[types[i] - model->cell_types];
        int32_t count = *of_type;
        *of_type = total;
        total += count;
    }
    deal_cells(model, next, cells);
    return true;
}

static void cut_by_cost(const axil_model *model, const ax_cell_ref *cells, int32_t n_groups,
                        int32_t *first_cell)
{
    double cost_left = ax_step_cost(model);
    int32_t cell = 0;
    for (int32_t group = 0; group < n_groups; group++) {
        int32_t groups_left = n_groups - group;
        double share = cost_left / groups_left, taken = 0;
        first_cell[group] = cell;
        for (; cell <= model->n_cells - groups_left; cell++) {
            double cost = cost_of(ax_type_of_cell(model, cells[cell]));
            if (taken > 0 && taken + cost / 2 > share)
                break;
            taken += cost;
        }
        cost_left -= taken;
    }
}

axil_status ax_partition_cells(const axil_model *model, int n_threads, int64_t group_size,
                               ax_arena *arena, ax_partition *out, axil_error **err)
{
    int32_t n_groups = AX_MIN(n_threads, model->n_cells);
    if (group_size > 0 && model->n_cells > 0)
        n_groups = (int32_t)((model->n_cells - 1) / group_size + 1);
    ax_cell_ref *cells = AX_NEW(arena, ax_cell_ref, model->n_cells);
    int32_t *first_cell = AX_NEW(arena, int32_t, (int64_t)n_groups + 1);
    ax_arena scratch = {0};
    bool ordered = cells && first_cell && order_cells(model, &scratch, cells);
    ax_arena_release(&scratch);
    if (!ordered)
        return ax_out_of_memory(err);

    if (group_size == 0)
        cut_by_cost(model, cells, n_groups, first_cell);
    else
        for (int32_t group = 0; group < n_groups; group++)
            first_cell[group] = (int32_t)(group * group_size);
    first_cell[n_groups] = model->n_cells;
    *out = (ax_partition){cells, n_groups, first_cell};
    return AXIL_OK;
}
