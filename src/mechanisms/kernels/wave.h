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

/* The pulses so far have lasted for `n_whole` widths and `rest_ms`. Kept apart, the two lose no
 * digits late in a train. */
typedef struct ax_pulses_so_far {
    double n_whole, rest_ms;
} ax_pulses_so_far;

AX_WAVE_ROUTINE ax_pulses_so_far ax_pulses_until(const double *pulses, double t_ms)
{
    double since_ms = t_ms - pulses[AX_PULSES_START_MS], width_ms = pulses[AX_PULSES_WIDTH_MS];
    double interval_ms = pulses[AX_PULSES_INTERVAL_MS], count = pulses[AX_PULSES_COUNT];
    ax_pulses_so_far so_far = {0, 0};
    if (!(since_ms > 0))
        return so_far;
    double latest = AX_NEAREST_WHOLE(since_ms / interval_ms);
    if (since_ms < latest * interval_ms)
        latest -= 1;
    double rest_ms = since_ms - latest * interval_ms;
    so_far.n_whole = latest < count ? latest : count;
    if (latest < count)
        so_far.rest_ms = rest_ms < width_ms ? rest_ms : width_ms;
    return so_far;
}

/* The mean over a span. An edge that only rounding parts from the span's end lies on it. */
AX_WAVE_ROUTINE double ax_wave_pulses(const double *pulses, double from_ms, double length_ms)
{
    double to_ms = from_ms + length_ms, start_ms = pulses[AX_PULSES_START_MS];
    ax_pulses_so_far before = ax_pulses_until(pulses, from_ms),
                     after = ax_pulses_until(pulses, to_ms);
    double on_ms = (after.n_whole - before.n_whole) * pulses[AX_PULSES_WIDTH_MS] - before.rest_ms +
                   after.rest_ms;
    double off_ms = length_ms - on_ms;
    double rounding_ms = 2e-15 * (start_ms < 0 ? to_ms - start_ms : to_ms);
    if (on_ms <= rounding_ms || off_ms <= rounding_ms)
        return on_ms > off_ms ? pulses[AX_PULSES_AMPLITUDE] : 0;
    return pulses[AX_PULSES_AMPLITUDE] * (on_ms / length_ms);
}

/* Pulses give their mean over the span, and all other parts their value at t_ms. */
AX_WAVE_ROUTINE double ax_wave_at(const double *parts, double t_ms, double from_ms,
                                  double length_ms)
{
    double sum = 0;
    for (int n_left = (int)*parts++; n_left > 0; n_left--) {
        int kind = (int)*parts++;
        if (kind == AX_WAVE_SINE) {
            sum += ax_wave_sine(parts, t_ms);
            parts += AX_SINE_LENGTH;
        } else if (kind == AX_WAVE_PULSES) {
            sum += ax_wave_pulses(parts, from_ms, length_ms);
            parts += AX_PULSES_LENGTH;
        } else {
            int n = (int)*parts++;
            sum += ax_wave_points(parts, n, kind == AX_WAVE_STEPS, t_ms);
            parts += 2L * n;
        }
    }
    return sum;
}

/* The clock is a sum, whose rounding must not move the step's ends. */
AX_WAVE_ROUTINE double ax_wave_in_step(const double *parts, double middle_ms, double dt_ms)
{
    return ax_wave_at(parts, middle_ms, AX_NEAREST_WHOLE(middle_ms / dt_ms - 0.5) * dt_ms, dt_ms);
}

#endif
