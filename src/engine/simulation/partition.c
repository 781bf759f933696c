#include "engine/simulation/partition.h"

#include <stdlib.h>

#include "engine/connectivity/sort.h"
#include "mechanisms/mechanism.h"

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

int32_t ax_cluster_of(const axil_model *model, ax_cell_ref cell)
{
    if (!model->first_coupled_cell)
        return 0;
    int32_t number = ax_number_of_cell(model, cell);
    return ax_count_junction_ends(model, number) > 0 ? model->first_coupled_cell[number] + 1 : 0;
}

ax_cell_key ax_key_of_cell(const axil_model *model, ax_cell_ref cell)
{
    const ax_cell_type *type = ax_type_of_cell(model, cell);
    int64_t n_types_before = 0;
    for (int32_t i = 0; i < model->n_cell_types; i++) {
        const ax_cell_type *other = &model->cell_types[i];
        n_types_before += compare_types((const void *)&other, (const void *)&type) < 0;
    }
    return (ax_cell_key){
        {ax_cluster_of(model, cell), n_types_before, ax_number_of_cell(model, cell)}};
}

/* Each type's place in their order, or NULL if memory ran out. */
static const int32_t *order_types(const axil_model *model, ax_arena *scratch)
{
    const ax_cell_type **types = AX_NEW(scratch, const ax_cell_type *, model->n_cell_types);
    int32_t *places = AX_NEW(scratch, int32_t, model->n_cell_types);
    if (!types || !places)
        return NULL;
    for (int32_t i = 0; i < model->n_cell_types; i++)
        types[i] = &model->cell_types[i];
    qsort((void *)types, (size_t)model->n_cell_types, sizeof(const ax_cell_type *), compare_types);
    for (int32_t i = 0; i < model->n_cell_types; i++)
        places[types[i] - model->cell_types] = i;
    return places;
}

/* Stable sorts by the parts of the key, from the last. */
static bool order_cells(const axil_model *model, const ax_share *share, ax_arena *scratch,
                        ax_cell_ref *cells)
{
    int32_t count = share->n_cells;
    const int32_t *type_places = order_types(model, scratch);
    ax_keyed *order = AX_NEW(scratch, ax_keyed, 2 * (int64_t)count);
    if (!type_places || !order)
        return false;
    for (int32_t i = 0; i < count; i++)
        order[i] =
            (ax_keyed){type_places[ax_type_of_cell(model, share->cells[i]) - model->cell_types], i};
    ax_sort_by_key(order, order + count, count, model->n_cell_types);
    if (model->first_coupled_cell) {
        for (int32_t i = 0; i < count; i++)
            order[i].key = ax_cluster_of(model, share->cells[order[i].index]);
        ax_sort_by_key(order, order + count, count, model->n_cells);
    }
    for (int32_t i = 0; i < count; i++)
        cells[i] = share->cells[order[i].index];
    return true;
}

typedef struct cutter {
    const axil_model *model;
    const ax_share *share;
    const ax_cell_ref *cells;
    double cost_left;
} cutter;

/* The first place from `end` on where a group may end. */
static int32_t next_border(const cutter *cut, int32_t end)
{
    int32_t cluster = ax_cluster_of(cut->model, cut->cells[end - 1]);
    while (cluster > 0 && end < cut->share->n_cells &&
           ax_cluster_of(cut->model, cut->cells[end]) == cluster)
        end++;
    return end;
}

static double cost_between(const cutter *cut, int32_t first, int32_t end)
{
    double cost = 0;
    for (int32_t i = first; i < end; i++)
        cost += ax_cost_of(cut->share->costs, cut->cells[i]);
    return cost;
}

static int32_t end_by_cost(cutter *cut, int32_t first, int32_t groups_left)
{
    int32_t n_cells = cut->share->n_cells, end = first;
    if (groups_left == 1)
        return n_cells;
    double wanted = cut->cost_left / groups_left, taken = 0;
    while (end == first || end <= n_cells - groups_left) {
        int32_t border = next_border(cut, end + 1);
        double cost = cost_between(cut, end, border);
        if (end > first && taken + cost / 2 > wanted)
            break;
        taken += cost;
        end = border;
    }
    cut->cost_left -= taken;
    return end;
}

axil_status ax_partition_cells(const axil_model *model, const ax_share *share, int n_threads,
                               int64_t group_size, ax_arena *arena, ax_partition *out,
                               axil_error **err)
{
    int32_t n_cells = share->n_cells, most_groups = AX_MIN(n_threads, n_cells);
    if (group_size > 0 && n_cells > 0)
        most_groups = (int32_t)((n_cells - 1) / group_size + 1);
    ax_cell_ref *cells = AX_NEW(arena, ax_cell_ref, n_cells);
    int32_t *first_cell = AX_NEW(arena, int32_t, (int64_t)most_groups + 1);
    ax_arena scratch = {0};
    bool ordered = cells && first_cell && order_cells(model, share, &scratch, cells);
    ax_arena_release(&scratch);
    if (!ordered)
        return ax_out_of_memory(err);

    cutter cut = {model, share, cells, 0};
    cut.cost_left = cost_between(&cut, 0, n_cells);
    int32_t n_groups = 0;
    for (int32_t first = 0; first < n_cells; first = first_cell[++n_groups])
        first_cell[n_groups + 1] =
            group_size > 0 ? next_border(&cut, first + (int32_t)AX_MIN(group_size, n_cells - first))
                           : end_by_cost(&cut, first, most_groups - n_groups);
    *out = (ax_partition){cells, n_groups, first_cell};
    return AXIL_OK;
}
