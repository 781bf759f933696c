/* The value of a FUNCTION_TABLE. */
#ifndef AX_MECHANISMS_CURVE_H
#define AX_MECHANISMS_CURVE_H

/* The table is a count of at least 1, that many rising x, and as many y. The curve is straight
 * between the points and level outside them. NaN gives NaN, unless there is only one point. */
AX_ROUTINE ax_real ax_curve_at(const double *table, ax_real x)
{
    int n = (int)table[0];
    const double *xs = table + 1, *ys = xs + n;
    if (n == 1)
        return ax_splat(ys[0]);
    x = ax_min(ax_splat(xs[n - 1]), ax_max(ax_splat(xs[0]), x));

    /* A bisection whose length depends on n alone, so that all lanes keep step. */
    ax_real first = ax_splat(0);
    for (int intervals = n - 1; intervals > 1;) {
        int half = intervals / 2;
        ax_real middle = first + (double)half;
        first = ax_select(ax_at_most(ax_lookup(xs, middle), x), middle, first);
        intervals -= half;
    }
    ax_real left = ax_lookup(xs, first);
    ax_real share = (x - left) / (ax_lookup(xs + 1, first) - left);
    return (1.0 - share) * ax_lookup(ys, first) + share * ax_lookup(ys + 1, first);
}

#endif
