/* What a parameter needs to follow a waveform. Lanes without one cost next to nothing. */
#ifndef AX_MECHANISMS_PLAYING_H
#define AX_MECHANISMS_PLAYING_H

#include "mechanisms/kernels/logarithm.h"
#include "mechanisms/kernels/random.h"
#include "mechanisms/kernels/wave.h"

/* ax_wave_at of the waveform that begins `number` - 1 values into `waves`; or 1 where `number` is
 * 0. The span's start must follow from the time and its length. */
AX_ROUTINE ax_real ax_waves_at(const double *waves, ax_real number, ax_real t_ms, ax_real from_ms,
                               ax_real length_ms)
{
    ax_real values = ax_splat(1);
    double last_number = 0, last_ms = 0, last_length_ms = 0, value = 1;
    for (int lane = 0; lane < AX_N_LANES; lane++) {
        if (!(AX_LANE(number, lane) > 0))
            continue;
        if (AX_LANE(number, lane) != last_number || AX_LANE(t_ms, lane) != last_ms ||
            AX_LANE(length_ms, lane) != last_length_ms) {
            last_number = AX_LANE(number, lane);
            last_ms = AX_LANE(t_ms, lane);
            last_length_ms = AX_LANE(length_ms, lane);
            value = ax_wave_at(waves + ((int)last_number - 1), last_ms, AX_LANE(from_ms, lane),
                               last_length_ms);
        }
        AX_LANE(values, lane) = value;
    }
    return values;
}

/* Standard normal number `count` of a stream as ax_random's, by Box and Muller's method; or 0 for
 * a negative count. */
AX_ROUTINE ax_real ax_normal(unsigned long long seed, ax_real count, ax_real id1, ax_real id2,
                             ax_real id3)
{
    const double words = 4294967296.0;
    ax_real wrapped = ax_wrapped(count, 2 * words), first = ax_splat(0), second = first;
    id1 = ax_wrapped(id1, words);
    id2 = ax_wrapped(id2, words);
    id3 = ax_wrapped(id3, words);
    int n_drawn = 0;
    for (int lane = 0; lane < AX_N_LANES; lane++) {
        if (!(AX_LANE(count, lane) >= 0))
            continue;
        unsigned long long place = (unsigned long long)AX_LANE(wrapped, lane);
        unsigned long long pair = ax_philox(
            seed, (unsigned)(place / 2), (unsigned)AX_LANE(id3, lane), (unsigned)AX_LANE(id1, lane),
            (unsigned)AX_LANE(id2, lane), (unsigned)(place % 2));
        AX_LANE(first, lane) = (unsigned)pair;
        AX_LANE(second, lane) = (unsigned)(pair >> 32);
        n_drawn++;
    }
    if (n_drawn == 0)
        return ax_splat(0);

    /* Half a turn about 0 gives the sine all its values. */
    ax_real radius = ax_sqrt(-2.0 * ax_log((first + 0.5) * (1 / words)));
    ax_real x = (second + (0.5 - words / 2)) * (AX_PI / words), square = x * x;
    return ax_select(ax_at_most(ax_splat(0), count), radius * AX_SMALL_SINE(x, square),
                     ax_splat(0));
}

#endif
