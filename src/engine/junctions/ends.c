/* Gives a back end the junction ends of one group. */
#include <assert.h>
#include <stdlib.h>

#include "engine/connectivity/sort.h"
#include "engine/junctions/junctions.h"

static int compare_keys(const void *a, const void *b)
{
    return ((const ax_keyed *)a)->key - ((const ax_keyed *)b)->key;
}

/* Coupled cells share a group. */
static int32_t index_in_group(const ax_keyed *by_number, int32_t n_cells, int32_t number)
{
    ax_keyed wanted = {.key = number};
    const ax_keyed *found =
        bsearch(&wanted, by_number, (size_t)n_cells, sizeof wanted, compare_keys);
    assert(found);
    return found->index;
}

axil_status ax_list_junction_ends(const axil_model *model, ax_arena *arena, ax_group_spec *spec,
                                  axil_error **err)
{
    const ax_coupling *coupling = model->coupling;
    if (!coupling)
        return AXIL_OK;
    const int32_t *first = coupling->first_end, *numbers = spec->cell_numbers;
    int32_t n_ends = 0;
    for (int32_t i = 0; i < spec->n_cells; i++)
        n_ends += first[numbers[i] + 1] - first[numbers[i]];
    if (n_ends == 0)
        return AXIL_OK;

    ax_keyed *by_number = AX_NEW(arena, ax_keyed, 2 * (int64_t)spec->n_cells);
    ax_junction_end *next = AX_NEW(arena, ax_junction_end, n_ends);
    if (!by_number || !next)
        return ax_out_of_memory(err);
    for (int32_t i = 0; i < spec->n_cells; i++)
        by_number[i] = (ax_keyed){numbers[i], i};
    ax_sort_by_key(by_number, by_number + spec->n_cells, spec->n_cells, model->n_cells);

    spec->n_junction_ends = n_ends;
    spec->junction_ends = next;
    for (int32_t i = 0; i < spec->n_cells; i++) {
        for (int32_t end = first[numbers[i]]; end < first[numbers[i] + 1]; end++, next++) {
            *next = coupling->ends[end];
            next->cell = i;
            next->peer_cell = index_in_group(by_number, spec->n_cells, next->peer_cell);
        }
    }
    return AXIL_OK;
}
