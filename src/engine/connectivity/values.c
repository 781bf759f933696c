#include "engine/connectivity/values.h"

#include "engine/connectivity/stream.h"

/* Against rounding. Adding zero turns -0 into 0, as reading a file does. */
static inline double within_limits(const ax_distribution *d, double value)
{
    return AX_MIN(AX_MAX(value, d->least), d->most) + 0.0;
}

static void draw_uniform(const ax_distribution *d, ax_stream *stream, double *values, int32_t count)
{
    for (int32_t i = 0; i < count; i++) {
        double share = ax_draw_share(stream);
        values[i] = within_limits(d, d->least * (1 - share) + d->most * share);
    }
}

/* Inverts the cumulative distribution, whose tail beyond `least` has the shape of the whole. */
static void draw_exponential(const ax_distribution *d, ax_stream *stream, double *values,
                             int32_t count)
{
    double kept_share = -expm1((d->least - d->most) / d->scale);
    for (int32_t i = 0; i < count; i++) {
        double excess = -d->scale * log1p(-kept_share * ax_draw_share(stream));
        values[i] = within_limits(d, d->least + excess);
    }
}

/* Marsaglia's polar method. */
static inline void draw_normal_pair(ax_stream *stream, double pair[2])
{
    double square;
    do {
        pair[0] = 2 * ax_draw_share(stream) - 1;
        pair[1] = 2 * ax_draw_share(stream) - 1;
        square = pair[0] * pair[0] + pair[1] * pair[1];
    } while (square >= 1);
    double factor = sqrt(-2 * log(square) / square);
    pair[0] *= factor;
    pair[1] *= factor;
}

static void draw_bell(const ax_distribution *d, ax_stream *stream, double *values, int32_t count)
{
    for (int32_t i = 0; i < count;) {
        double pair[2];
        draw_normal_pair(stream, pair);
        for (int k = 0; k < 2 && i < count; k++) {
            double value = d->centre + d->scale * pair[k];
            values[i] = d->kind == AX_DRAW_LOGNORMAL ? exp(value) : value;
            i += values[i] >= d->least && values[i] <= d->most;
        }
    }
}

void ax_draw_values(const ax_distribution *distribution, int32_t cell, double *values,
                    int32_t count)
{
    ax_stream stream = ax_stream_of(distribution->key, cell);
    if (distribution->kind == AX_DRAW_UNIFORM)
        draw_uniform(distribution, &stream, values, count);
    else if (distribution->kind == AX_DRAW_EXPONENTIAL)
        draw_exponential(distribution, &stream, values, count);
    else
        draw_bell(distribution, &stream, values, count);
}

/* From its guide, the search takes one step on average. */
static inline int32_t weighted_site(const ax_site_choice *choice, double share)
{
    int32_t site = choice->guide[(int32_t)(share * choice->n_weights)];
    while (choice->share_up_to[site] <= share)
        site++;
    return site;
}

void ax_draw_sites(const ax_site_choice *choice, int32_t cell, int32_t n_sites, int32_t *sites,
                   int32_t count)
{
    ax_stream stream = ax_stream_of(choice->key, cell);
    for (int32_t i = 0; i < count; i++)
        sites[i] = choice->n_weights > 0 ? weighted_site(choice, ax_draw_share(&stream))
                                         : ax_draw_below(&stream, n_sites);
}
