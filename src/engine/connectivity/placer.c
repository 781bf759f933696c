#include "engine/connectivity/placer.h"

#include <stdlib.h>

/* What the first walk finds. */
typedef struct census {
    ax_placer *placer;
    int64_t count;
    int32_t largest_bundle;
    ax_keyed *items; /* Only for sorting. */
    int64_t item_capacity;
} census;

/* Numbers a projection's sources. Copied out of the model, these stay in registers. */
typedef struct numbering {
    int32_t first, per_cell, n_types;
    const int32_t *offset;
} numbering;

static numbering numbering_of(const ax_placer *placer, const ax_bundle *b)
{
    const ax_population *from = &placer->model->populations[b->projection->from];
    return (numbering){from->first_source - placer->lowest_source, from->sources_per_cell,
                       from->n_cell_types, b->projection->source_offset};
}

/* Counted from the lowest. */
static inline int32_t source_number(numbering from, int32_t cell)
{
    return from.first + cell * from.per_cell +
           from.offset[from.n_types > 1 ? cell % from.n_types : 0];
}

static bool add_to_census(census *found, const ax_bundle *b)
{
    found->count += b->count;
    found->largest_bundle = AX_MAX(found->largest_bundle, b->count);
    return found->count <= INT32_MAX;
}

static bool count_sources(void *context, const ax_group_bundle *in_group)
{
    census *found = context;
    const ax_bundle b = in_group->bundle;
    if (!add_to_census(found, &b))
        return false;
    numbering from = numbering_of(found->placer, &b);
    int32_t *counts = found->placer->next;
    for (int32_t n = 0; n < b.count; n++)
        counts[source_number(from, ax_source_in(&b, n))]++;
    return true;
}

static bool list_sources(void *context, const ax_group_bundle *in_group)
{
    census *found = context;
    const ax_bundle b = in_group->bundle;
    if (!add_to_census(found, &b) || !AX_RESERVE(found->items, found->item_capacity, found->count))
        return false;
    numbering from = numbering_of(found->placer, &b);
    for (int32_t n = 0, index = (int32_t)in_group->first; n < b.count; n++, index++)
        found->items[index] = (ax_keyed){source_number(from, ax_source_in(&b, n)), index};
    return true;
}

static bool allocate_index(ax_placer *placer, const census *found, ax_arena *arena)
{
    placer->count = (int32_t)found->count;
    placer->source = AX_NEW(arena, int32_t, placer->n_sources);
    placer->first = AX_NEW(arena, int32_t, (int64_t)placer->n_sources + 1);
    if (!placer->source || !placer->first)
        return false;
    placer->first[placer->n_sources] = placer->count;
    return true;
}

static bool place_by_counting(const ax_walk *walk, int32_t n_possible, ax_arena *arena,
                              census *found)
{
    ax_placer *placer = found->placer;
    int32_t *next = placer->next = calloc((size_t)n_possible, sizeof *next);
    if (!next || !ax_visit_bundles(walk, AX_SOURCES_ONLY, count_sources, found))
        return false;
    for (int32_t i = 0; i < n_possible; i++)
        placer->n_sources += next[i] > 0;
    placer->places = calloc((size_t)found->largest_bundle + 1, sizeof *placer->places);
    if (!placer->places || !allocate_index(placer, found, arena))
        return false;
    for (int32_t i = 0, n = 0, total = 0; i < n_possible; i++) {
        int32_t count = next[i];
        if (count == 0)
            continue;
        placer->source[n] = placer->lowest_source + i;
        placer->first[n++] = next[i] = total;
        total += count;
    }
    return true;
}

static bool sort_items(census *found, int32_t n_possible)
{
    ax_keyed *scratch = calloc((size_t)found->count, sizeof *scratch);
    if (!scratch)
        return false;
    ax_sort_by_key(found->items, scratch, (int32_t)found->count, n_possible);
    free(scratch);
    return true;
}

static bool place_by_sorting(const ax_walk *walk, int32_t n_possible, ax_arena *arena,
                             census *found)
{
    ax_placer *placer = found->placer;
    if (!ax_visit_bundles(walk, AX_SOURCES_ONLY, list_sources, found))
        return false;
    if (found->count == 0)
        return true;
    if (!sort_items(found, n_possible))
        return false;
    const ax_keyed *sorted = found->items;
    for (int32_t i = 0; i < found->count; i++)
        placer->n_sources += i == 0 || sorted[i].key != sorted[i - 1].key;
    placer->places = calloc((size_t)found->count, sizeof *placer->places);
    if (!placer->places || !allocate_index(placer, found, arena))
        return false;
    for (int32_t i = 0, n = 0; i < found->count; i++) {
        placer->places[sorted[i].index] = i;
        if (i == 0 || sorted[i].key != sorted[i - 1].key) {
            placer->source[n] = placer->lowest_source + sorted[i].key;
            placer->first[n++] = i;
        }
    }
    return true;
}

/* What is known of a group's connections before any is drawn. */
typedef struct forecast {
    double count;
    int32_t lowest_source, end_source;
} forecast;

static forecast make_forecast(const ax_walk *walk)
{
    const axil_model *model = walk->model;
    forecast all = {.lowest_source = model->n_sources};
    for (int32_t i = 0; i < walk->n_cells; i++) {
        ax_cell_ref cell = walk->cells[i];
        for (int32_t p = walk->incoming->first[cell.population]; p >= 0;
             p = walk->incoming->next[p]) {
            double count = ax_expected_in_bundle(model, &model->projections[p], cell.index);
            if (count == 0)
                continue;
            const ax_population *from = &model->populations[model->projections[p].from];
            all.count += count;
            all.lowest_source = AX_MIN(all.lowest_source, from->first_source);
            all.end_source =
                AX_MAX(all.end_source, from->first_source + from->count * from->sources_per_cell);
        }
    }
    return all;
}

static axil_status refuse_count(const ax_walk *walk, double count, axil_error **err)
{
    return ax_fail(
        err, AXIL_E_INPUT,
        "projections: a group of %d cells has %.0f connections; expected at most %d, so choose a "
        "smaller group size",
        walk->n_cells, count, INT32_MAX);
}

axil_status ax_start_placer(const ax_walk *walk, ax_arena *arena, ax_placer *out, axil_error **err)
{
    forecast expected = make_forecast(walk);
    *out = (ax_placer){.model = walk->model, .lowest_source = expected.lowest_source};
    if (expected.count > INT32_MAX)
        return refuse_count(walk, expected.count, err);
    if (expected.count == 0)
        return AXIL_OK;
    int32_t n_possible = expected.end_source - expected.lowest_source;
    census found = {.placer = out};
    bool is_ready = n_possible <= expected.count
                        ? place_by_counting(walk, n_possible, arena, &found)
                        : place_by_sorting(walk, n_possible, arena, &found);
    free(found.items);
    if (found.count > INT32_MAX)
        return refuse_count(walk, (double)found.count, err);
    return is_ready ? AXIL_OK : ax_out_of_memory(err);
}

void ax_placer_release(ax_placer *placer)
{
    free(placer->next);
    free(placer->places);
    *placer = (ax_placer){0};
}

const int32_t *ax_place_bundle(ax_placer *placer, const ax_group_bundle *bundle)
{
    if (!placer->next)
        return placer->places + bundle->first;
    const ax_bundle b = bundle->bundle;
    numbering from = numbering_of(placer, &b);
    for (int32_t n = 0; n < b.count; n++)
        placer->places[n] = placer->next[source_number(from, ax_source_in(&b, n))]++;
    return placer->places;
}
