/* Poisson trains by rescaling time.
 *
 * Measured in the spikes expected so far, any Poisson process has a rate of one, and its gaps are
 * exponential. That axis is cut into windows which each have their own draws: the process has no
 * memory, so it may start afresh at every edge, and can be entered there. A cell's sites share one
 * process of their summed rate, whose spikes each pick a site; the trains that result are
 * independent. So the cost follows the spikes alone, however the rate varies. */
#include "engine/generators/poisson.h"

#include <stddef.h>

#include "engine/connectivity/stream.h"

/* Each window wastes one draw, and entering the process goes through up to two windows. */
enum { WINDOW_SPIKES = 16 };

/* A place counts draws, with the window in its high bits. No window comes near so many draws. */
enum { DRAW_BITS = 16 };
static const double most_windows = 0x1p46;

/* The last point from `first` on whose member at `offset` is no more than `value`. */
static int32_t find_point(const ax_generator *generator, int32_t first, size_t offset, double value)
{
    int32_t end = generator->n_points;
    while (end - first > 1) {
        int32_t middle = first + (end - first) / 2;
        if (*(const double *)((const char *)&generator->points[middle] + offset) <= value)
            first = middle;
        else
            end = middle;
    }
    return first;
}

static double slope_after(const ax_rate_point *point)
{
    return (point[1].per_ms - point->per_ms) / (point[1].time_ms - point->time_ms);
}

double ax_integrate_rate(const ax_generator *generator, double until_ms)
{
    int32_t index = find_point(generator, 0, offsetof(ax_rate_point, time_ms), until_ms);
    const ax_rate_point *point = &generator->points[index];
    double span_ms = until_ms - point->time_ms, mean_per_ms = point->per_ms;
    if (index + 1 < generator->n_points && span_ms > 0)
        mean_per_ms += slope_after(point) * span_ms / 2;
    return point->spikes_before + mean_per_ms * span_ms;
}

/* The inverse of that. */
static double time_of_integral_ms(ax_trains *trains, double spikes)
{
    const ax_generator *generator = trains->generator;
    int32_t last = generator->n_points - 1;
    if (trains->point < last && generator->points[trains->point + 1].spikes_before <= spikes)
        trains->point =
            find_point(generator, trains->point, offsetof(ax_rate_point, spikes_before), spikes);
    const ax_rate_point *point = &generator->points[trains->point];
    double rest = spikes - point->spikes_before;
    if (trains->point == last)
        return point->per_ms > 0 ? point->time_ms + rest / point->per_ms : INFINITY;
    /* The quadratic's root in the form that does not cancel where the slope is small. */
    double final_per_ms =
        sqrt(fmax(point->per_ms * point->per_ms + 2 * slope_after(point) * rest, 0));
    return fmin(point->time_ms + 2 * rest / (point->per_ms + final_per_ms), point[1].time_ms);
}

void ax_next_poisson_spike(ax_trains *trains)
{
    ax_stream stream = ax_stream_of(trains->generator->key, trains->cell);
    stream.n_drawn = (uint64_t)trains->place;
    trains->into_window += ax_draw_exponential(&stream);
    while (trains->into_window >= WINDOW_SPIKES) {
        stream.n_drawn = ((stream.n_drawn >> DRAW_BITS) + 1) << DRAW_BITS;
        trains->into_window = ax_draw_exponential(&stream);
    }
    trains->site = ax_draw_below(&stream, trains->n_sites);
    trains->place = (int64_t)stream.n_drawn;

    double spikes = (double)(trains->place >> DRAW_BITS) * WINDOW_SPIKES + trains->into_window;
    double time_ms = time_of_integral_ms(trains, spikes / trains->n_sites);
    /* Rounding on a slope must not turn time back. */
    time_ms = AX_MAX(time_ms, trains->time_ms);
    trains->time_ms = time_ms < trains->generator->stop_ms ? time_ms : INFINITY;
}

void ax_start_poisson(ax_trains *trains, double from_ms)
{
    double spikes = ax_integrate_rate(trains->generator, from_ms) * trains->n_sites;
    double window = spikes / WINDOW_SPIKES - 1;
    if (!(window < most_windows)) {
        trains->time_ms = INFINITY;
        return;
    }
    trains->place = (int64_t)fmax(window, 0) << DRAW_BITS;
    ax_next_poisson_spike(trains);
}
