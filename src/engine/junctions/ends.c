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
static int32_t index_in_group(const ax_keyed *by_serial, int32_t n_cells, int32_t serial)
{
    ax_keyed wanted = {.key = serial};
    const ax_keyed *found =
        bsearch(&wanted, by_serial, (size_t)n_cells, sizeof wanted, compare_keys);
    assert(found);
    return found->index;
}

axil_status ax_list_junction_ends(const axil_model *model, const ax_cell_ref *cells,
                                  ax_arena *arena, ax_group_spec *spec, axil_error **err)
{
    const ax_coupling *coupling = model->coupling;
    if (!coupling)
        return AXIL_OK;
    const int32_t *first = coupling->first_end;
    int64_t n_ends = 0;
    for (int32_t i = 0; i < spec->n_cells; i++) {
        int32_t number = ax_number_of_cell(model, cells[i]);
        n_ends += first[number + 1] - first[number];
    }
    if (n_ends == 0)
        return AXIL_OK;

    ax_keyed *by_serial = AX_NEW(arena, ax_keyed, 2 * (int64_t)spec->n_cells);
    ax_junction_end *next = AX_NEW(arena, ax_junction_end, n_ends);
    if (!by_serial || !next || n_ends > INT32_MAX)
        return ax_out_of_memory(err);
    for (int32_t i = 0; i < spec->n_cells; i++)
        by_serial[i] = (ax_keyed){ax_serial_of_cell(model, cells[i]), i};
    ax_sort_by_key(by_serial, by_serial + spec->n_cells, spec->n_cells, ax_count_serials(model));

    spec->n_junction_ends = (int32_t)n_ends;
    spec->junction_ends = next;
    for (int32_t i = 0; i < spec->n_cells; i++) {
        int32_t number = ax_number_of_cell(model, cells[i]);
        for (int32_t end = first[number]; end < first[number + 1]; end++, next++) {
            *next = coupling->ends[end];
            next->cell = i;
            next->peer_cell = index_in_group(by_serial, spec->n_cells,
                                             next->peer_cell * model->n_copies + cells[i].copy);
        }
    }
    return AXIL_OK;
}
