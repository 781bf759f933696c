#include "engine/ranks/fired.h"

#include <stdlib.h>
#include <string.h>

static bool precedes(const ax_fired *a, const ax_fired *b)
{
    if (a->time_ms != b->time_ms)
        return a->time_ms < b->time_ms;
    return a->source != b->source ? a->source < b->source : a->steps_done < b->steps_done;
}

static const ax_fired *end_of_stretch(const ax_fired *first, const ax_fired *end)
{
    const ax_fired *next = first + (first < end);
    while (next < end && !precedes(next, next - 1))
        next++;
    return next;
}

/* Merges pairs of neighbouring stretches, and returns how many that leaves at most. */
static int64_t merge_pairs(const ax_fired *from, int64_t count, ax_fired *to)
{
    int64_t n_pairs = 0;
    for (const ax_fired *left = from, *end = from + count; left < end; n_pairs++) {
        const ax_fired *middle = end_of_stretch(left, end), *last = end_of_stretch(middle, end);
        const ax_fired *right = middle;
        while (left < middle && right < last)
            *to++ = precedes(right, left) ? *right++ : *left++;
        while (left < middle)
            *to++ = *left++;
        while (right < last)
            *to++ = *right++;
        left = last;
    }
    return n_pairs;
}

bool ax_sort_fired(ax_fired_list *list)
{
    if (list->count < 2)
        return true;
    if (!AX_RESERVE(list->scratch, list->scratch_capacity, list->count))
        return false;
    while (merge_pairs(list->spikes, list->count, list->scratch) > 1)
        if (merge_pairs(list->scratch, list->count, list->spikes) == 1)
            return true;
    memcpy(list->spikes, list->scratch, (size_t)list->count * sizeof *list->spikes);
    return true;
}

void ax_release_fired(ax_fired_list *list)
{
    free(list->spikes);
    free(list->scratch);
    *list = (ax_fired_list){0};
}

int32_t ax_population_with(const axil_model *model, int32_t source)
{
    int32_t at = 0;
    for (int32_t left = model->n_populations; left > 1; left -= left / 2)
        at += model->populations[at + left / 2].first_source <= source ? left / 2 : 0;
    return at;
}
