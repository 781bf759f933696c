#include "engine/ranks/dry_run.h"

#include <stdlib.h>

/* The cells that fire with one of the share's. */
typedef struct followers {
    const ax_population *population;
    const ax_cell_ref *own; /* The share's cells of that population. */
    int32_t n_own;
    int32_t first, source_in_cell;
} followers;

static int32_t count_before(const ax_share *share, ax_cell_ref cell)
{
    int32_t low = 0, high = share->n_cells;
    while (low < high) {
        int32_t middle = low + (high - low) / 2;
        if (ax_compare_cells(&share->cells[middle], &cell) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static followers find_followers(const axil_model *model, const ax_share *share, int32_t source)
{
    int32_t p = ax_population_with(model, source);
    const ax_population *population = &model->populations[p];
    div_t place = div(source - population->first_source, population->sources_per_cell);
    int32_t begin = count_before(share, (ax_cell_ref){p, 0, 0});
    return (followers){population, share->cells + begin,
                       count_before(share, (ax_cell_ref){p + 1, 0, 0}) - begin,
                       count_before(share, (ax_cell_ref){p, place.quot, 0}) - begin, place.rem};
}

/* The index of the k-th cell that is not the share's. Cell own[i] has own[i] - i such before it. */
static int32_t find_other_cell(const followers *of, int32_t k)
{
    int32_t low = 0, high = of->n_own;
    if (of->own[high - 1].index - (high - 1) <= k)
        return k + high;
    while (low < high) {
        int32_t middle = low + (high - low) / 2;
        if (of->own[middle].index - middle <= k)
            low = middle + 1;
        else
            high = middle;
    }
    return k + low;
}

/* One copy of the own spikes after another, much as the ranks' would arrive. */
static bool add_copies(const followers *all, int64_t n_own_spikes, ax_fired_list *list)
{
    for (int64_t copy = 0, count_before_copy = -1; list->count > count_before_copy; copy++) {
        count_before_copy = list->count;
        if (!AX_RESERVE(list->spikes, list->capacity, list->count + n_own_spikes))
            return false;
        for (int64_t i = 0; i < n_own_spikes; i++) {
            const followers *of = &all[i];
            int64_t k = of->first + copy * of->n_own;
            if (k >= of->population->count - of->n_own)
                continue;
            ax_fired *spike = &list->spikes[list->count++];
            *spike = list->spikes[i];
            spike->source = of->population->first_source + of->source_in_cell +
                            find_other_cell(of, (int32_t)k) * of->population->sources_per_cell;
        }
    }
    return true;
}

bool ax_make_up_spikes(const axil_model *model, const ax_share *share, ax_fired_list *list)
{
    int64_t n_own_spikes = list->count;
    if (n_own_spikes == 0)
        return true;
    followers *all = malloc((size_t)n_own_spikes * sizeof *all);
    if (!all)
        return false;
    for (int64_t i = 0; i < n_own_spikes; i++)
        all[i] = find_followers(model, share, list->spikes[i].source);
    bool is_done = add_copies(all, n_own_spikes, list);
    free(all);
    return is_done;
}
