/* The value of a waveform, without its noise. This is scalar code for C and CUDA, which needs no
 * other file. It calls no library and fuses nothing, so all processors give the same bits.
 *
 * A waveform is a count of parts, and then each part: its kind, and the numbers listed below. */
#ifndef AX_MECHANISMS_WAVE_H
#define AX_MECHANISMS_WAVE_H

#if defined(AX_ROUTINE)
#define AX_WAVE_ROUTINE AX_ROUTINE
#elif defined(__CUDACC__)
#define AX_WAVE_ROUTINE static __device__ inline
#else
#define AX_WAVE_ROUTINE static inline
#endif

/* The first two have a count of at least 1, that many times that never fall, and as many values. */
enum { AX_WAVE_LINES, AX_WAVE_STEPS, AX_WAVE_SINE, AX_WAVE_PULSES };
enum {
    AX_SINE_AMPLITUDE,
    AX_SINE_START_MS,
    AX_SINE_DURATION_MS,
    AX_SINE_TURNS_PER_MS,
    AX_SINE_FIRST_TURNS,
    AX_SINE_LENGTH
};
enum {
    AX_PULSES_AMPLITUDE,
    AX_PULSES_START_MS,
    AX_PULSES_WIDTH_MS,
    AX_PULSES_INTERVAL_MS,
    AX_PULSES_COUNT,
    AX_PULSES_LENGTH
};

/* Adding 1.5 * 2^52 rounds to a whole number. */
#define AX_NEAREST_WHOLE(x) (((x) + 6755399441055744.0) - 6755399441055744.0)

#define AX_PI 3.141592653589793

/* Of a number or a vector. Within a quarter turn, Taylor's series to x^21 is exact to rounding. */
/* clang-format off */
#define AX_SMALL_SINE(x, square) \
    ((x) - (x) * (square) * (1 / 6.0 - (square) * (1 / 120.0 - (square) * (1 / 5040.0 - \
    (square) * (1 / 362880.0 - (square) * (1 / 39916800.0 - (square) * (1 / 6227020800.0 - \
    (square) * (1 / 1307674368000.0 - (square) * (1 / 355687428096000.0 - \
    (square) * (1 / 121645100408832000.0 - (square) * (1 / 51090942171709440000.0)))))))))))
/* clang-format on */

AX_WAVE_ROUTINE double ax_wave_points(const double *times, int n, int is_held, double t_ms)
{
    const double *values = times + n;
    if (!(t_ms >= times[0]))
        return values[0];
    if (t_ms >= times[n - 1])
        return values[n - 1];

    /* Evenly spaced times, as those of a recording, need no search. */
    double guess = (t_ms - times[0]) / (times[n - 1] - times[0]) * (n - 1);
    int left = guess < n - 2 ? (int)guess : n - 2, right = left + 1;
    left = times[left] <= t_ms ? left : 0;
    right = t_ms < times[right] ? right : n - 1;
    while (right - left > 1) {
        int middle = left + (right - left) / 2;
        if (times[middle] <= t_ms)
            left = middle;
        else
            right = middle;
    }
    if (is_held)
        return values[left];
    double share = (t_ms - times[left]) / (times[right] - times[left]);
    return values[left] + share * (values[right] - values[left]);
}

AX_WAVE_ROUTINE double ax_wave_sine(const double *sine, double t_ms)
{
    double since_ms = t_ms - sine[AX_SINE_START_MS];
    if (!(since_ms >= 0 && since_ms < sine[AX_SINE_DURATION_MS]))
        return 0;
    double turns = since_ms * sine[AX_SINE_TURNS_PER_MS] + sine[AX_SINE_FIRST_TURNS];
    turns -= AX_NEAREST_WHOLE(turns);
    turns = turns > 0.25 ? 0.5 - turns : (turns < -0.25 ? -0.5 - turns : turns);
    double x = 2 * AX_PI * turns, square = x * x;
    return sine[AX_SINE_AMPLITUDE] * AX_SMALL_SINE(x, square);
}

AX_WAVE_ROUTINE double ax_wave_pulses(const double *pulses, double t_ms)
{
    double start_ms = pulses[AX_PULSES_START_MS], interval_ms = pulses[AX_PULSES_INTERVAL_MS];
    double latest = AX_NEAREST_WHOLE((t_ms - start_ms) / interval_ms);
    if (t_ms < start_ms + latest * interval_ms)
        latest -= 1;
    double end_ms = start_ms + latest * interval_ms + pulses[AX_PULSES_WIDTH_MS];
    return latest >= 0 && latest < pulses[AX_PULSES_COUNT] && t_ms < end_ms
               ? pulses[AX_PULSES_AMPLITUDE]
               : 0;
}

AX_WAVE_ROUTINE double ax_wave_at(const double *parts, double t_ms)
{
    double sum = 0;
    for (int n_left = (int)*parts++; n_left > 0; n_left--) {
        int kind = (int)*parts++;
        if (kind == AX_WAVE_SINE) {
            sum += ax_wave_sine(parts, t_ms);
            parts += AX_SINE_LENGTH;
        } else if (kind == AX_WAVE_PULSES) {
            sum += ax_wave_pulses(parts, t_ms);
            parts += AX_PULSES_LENGTH;
        } else {
            int n = (int)*parts++;
            sum += ax_wave_points(parts, n, kind == AX_WAVE_STEPS, t_ms);
            parts += 2L * n;
        }
    }
    return sum;
}

#endif
