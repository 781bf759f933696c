#include "engine/generators/generator.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "engine/generators/poisson.h"

/* A regular spike that is meant to fall on the stop can round to just before it. */
static const double rounding_ms = 1e-9;

const char *ax_generator_name(const ax_generator *generator)
{
    static const char *const names[] = {[AX_POISSON] = "poisson",
                                        [AX_REGULAR] = "regular",
                                        [AX_SEQUENCE] = "spikes",
                                        [AX_EXTERNAL] = "external"};
    return names[generator->kind];
}

static int compare_spikes(const void *first, const void *second)
{
    const ax_site_spike *a = first, *b = second;
    if (a->cell != b->cell)
        return a->cell - b->cell;
    if (a->time_ms != b->time_ms)
        return a->time_ms < b->time_ms ? -1 : 1;
    return a->site - b->site;
}

const ax_generator *ax_compile_generator(const ax_generator *spec, uint64_t key, ax_arena *arena)
{
    ax_generator *generator = AX_NEW(arena, ax_generator, 1);
    ax_rate_point *points = AX_NEW(arena, ax_rate_point, spec->n_points);
    ax_site_spike *spikes = AX_NEW(arena, ax_site_spike, spec->n_spikes);
    if (!generator || !points || !spikes)
        return NULL;
    *generator = *spec;
    if (spec->kind == AX_POISSON) {
        generator->points = memcpy(points, spec->points, (size_t)spec->n_points * sizeof *points);
        generator->key = key;
    }
    if (spec->n_spikes > 0) {
        generator->spikes = memcpy(spikes, spec->spikes, (size_t)spec->n_spikes * sizeof *spikes);
        qsort(spikes, (size_t)spec->n_spikes, sizeof *spikes, compare_spikes);
    }
    return generator;
}

double ax_expected_spikes(const ax_generator *generator, double from_ms, double until_ms)
{
    from_ms = fmax(from_ms, generator->start_ms);
    until_ms = fmin(until_ms, generator->stop_ms);
    if (from_ms >= until_ms)
        return 0;
    if (generator->kind == AX_REGULAR)
        return ceil((until_ms - generator->start_ms) / generator->interval_ms) -
               ceil((from_ms - generator->start_ms) / generator->interval_ms);
    return ax_integrate_rate(generator, until_ms) - ax_integrate_rate(generator, from_ms);
}

double ax_peak_spikes_per_ms(const ax_generator *generator)
{
    double peak = generator->kind == AX_REGULAR ? 1 / generator->interval_ms : 0;
    for (int32_t i = 0; i < generator->n_points; i++)
        peak = fmax(peak, generator->points[i].per_ms);
    return peak;
}

bool ax_is_endless(const ax_generator *generator)
{
    bool keeps_rate =
        generator->n_points > 0 && generator->points[generator->n_points - 1].per_ms > 0;
    return isinf(generator->stop_ms) && (keeps_rate || generator->kind == AX_REGULAR);
}

static void go_to_regular(ax_trains *trains, int64_t place)
{
    const ax_generator *generator = trains->generator;
    double time_ms = generator->start_ms + (double)place * generator->interval_ms;
    trains->time_ms = time_ms < generator->stop_ms - rounding_ms ? time_ms : INFINITY;
    trains->place = place;
    trains->site = 0;
}

static void start_regular(ax_trains *trains, double from_ms)
{
    const ax_generator *generator = trains->generator;
    double place = fmax((from_ms - generator->start_ms) / generator->interval_ms - 1, 0);
    if (place < 0x1p53)
        go_to_regular(trains, (int64_t)place);
    else
        trains->time_ms = INFINITY;
}

static int32_t given_cell(const ax_trains *trains)
{
    const ax_generator *generator = trains->generator;
    return generator->n_spikes > 0 && generator->spikes[0].cell == AX_EVERY ? AX_EVERY
                                                                            : trains->cell;
}

static void go_to_given(ax_trains *trains, int64_t place)
{
    const ax_generator *generator = trains->generator;
    trains->place = place;
    trains->time_ms = INFINITY;
    if (place == generator->n_spikes || generator->spikes[place].cell != given_cell(trains))
        return;
    trains->time_ms = generator->spikes[place].time_ms;
    trains->site = AX_MAX(generator->spikes[place].site, 0);
}

static void start_given(ax_trains *trains, double from_ms)
{
    const ax_site_spike wanted = {from_ms, given_cell(trains), AX_EVERY};
    int64_t low = 0, high = trains->generator->n_spikes;
    while (low < high) {
        int64_t middle = low + (high - low) / 2;
        if (compare_spikes(&trains->generator->spikes[middle], &wanted) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    go_to_given(trains, low);
}

ax_trains ax_trains_from(const ax_generator *generator, int32_t cell, int32_t n_sites,
                         double from_ms)
{
    ax_trains trains = {.cell = cell, .n_sites = n_sites, .generator = generator};
    from_ms = fmax(from_ms, generator->start_ms);
    if (generator->kind == AX_POISSON)
        ax_start_poisson(&trains, from_ms);
    else if (generator->kind == AX_REGULAR)
        start_regular(&trains, from_ms);
    else
        start_given(&trains, from_ms);
    while (trains.time_ms < from_ms)
        ax_next_spike(&trains);
    return trains;
}

void ax_next_spike(ax_trains *trains)
{
    const ax_generator *generator = trains->generator;
    if (generator->kind == AX_POISSON) {
        ax_next_poisson_spike(trains);
        return;
    }
    bool is_regular = generator->kind == AX_REGULAR;
    bool reaches_every_site = is_regular || generator->spikes[trains->place].site == AX_EVERY;
    if (reaches_every_site && trains->site + 1 < trains->n_sites)
        trains->site++;
    else if (is_regular)
        go_to_regular(trains, trains->place + 1);
    else
        go_to_given(trains, trains->place + 1);
}
