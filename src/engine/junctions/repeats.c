#include "engine/junctions/repeats.h"

#include <stdlib.h>

#include "engine/connectivity/sort.h"

/* A junction among those between the same two cells, with its sites in a fixed order. */
typedef struct site_pair {
    ax_junction_site low, high;
    int32_t index;
} site_pair;

static int32_t low_cell(ax_junction junction)
{
    return AX_MIN(junction.source, junction.cell);
}

static int32_t high_cell(ax_junction junction)
{
    return AX_MAX(junction.source, junction.cell);
}

/* As they were written, so that two contacts in one segment stay two junctions. */
static int compare_sites(ax_junction_site a, ax_junction_site b)
{
    return a.section != b.section ? a.section - b.section : (a.x > b.x) - (a.x < b.x);
}

static int compare_both_sites(const site_pair *a, const site_pair *b)
{
    int by_low = compare_sites(a->low, b->low);
    return by_low != 0 ? by_low : compare_sites(a->high, b->high);
}

static int compare_pairs(const void *first, const void *second)
{
    const site_pair *a = first, *b = second;
    int by_sites = compare_both_sites(a, b);
    return by_sites != 0 ? by_sites : a->index - b->index;
}

static site_pair pair_of(const ax_junction *junctions, const ax_junction_site *sites, int32_t index)
{
    if (!sites)
        return (site_pair){.index = index};
    const ax_junction_site *own = sites + 2 * (int64_t)index;
    int32_t source = junctions[index].source, cell = junctions[index].cell;
    bool is_reversed = source != cell ? source > cell : compare_sites(own[0], own[1]) > 0;
    return (site_pair){own[is_reversed], own[!is_reversed], index};
}

static void mark_alike(site_pair *pairs, int32_t count, int32_t *first_alike)
{
    if (count > 1)
        qsort(pairs, (size_t)count, sizeof *pairs, compare_pairs);
    for (int32_t i = 0, first = 0; i < count; i++) {
        if (compare_both_sites(&pairs[first], &pairs[i]) != 0)
            first = i;
        first_alike[pairs[i].index] = pairs[first].index;
    }
}

const int32_t *ax_find_first_alike(const ax_junction *junctions, const ax_junction_site *sites,
                                   int32_t count, int32_t n_cells, ax_arena *arena)
{
    ax_keyed *order = AX_NEW(arena, ax_keyed, 2 * (int64_t)count);
    int32_t *first_alike = AX_NEW(arena, int32_t, count);
    site_pair *pairs = AX_NEW(arena, site_pair, count);
    if (!order || !first_alike || !pairs)
        return NULL;
    for (int32_t i = 0; i < count; i++)
        order[i] = (ax_keyed){high_cell(junctions[i]), i};
    ax_sort_by_key(order, order + count, count, n_cells);
    for (int32_t i = 0; i < count; i++)
        order[i].key = low_cell(junctions[order[i].index]);
    ax_sort_by_key(order, order + count, count, n_cells);

    for (int32_t first = 0, end = 0; first < count; first = end) {
        int32_t high = high_cell(junctions[order[first].index]);
        for (; end < count && order[end].key == order[first].key &&
               high_cell(junctions[order[end].index]) == high;
             end++)
            pairs[end - first] = pair_of(junctions, sites, order[end].index);
        mark_alike(pairs, end - first, first_alike);
    }
    return first_alike;
}
