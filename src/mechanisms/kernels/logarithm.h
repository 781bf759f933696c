/* An inlined logarithm and power, which give the same bits wherever multiply-adds are fused. */
#ifndef AX_MECHANISMS_LOGARITHM_H
#define AX_MECHANISMS_LOGARITHM_H

#include "mechanisms/kernels/exponential.h"

/* The logarithm of (1 + f) * 2^n, for 1 + f between the roots of 1/2 and 2.
 *
 * With s = f / (2 + f), log(1 + f) = 2 atanh s = 2s + s * tail. As 2s = f - (1 - s) f^2 / 2, the
 * exact f can lead the sum, and the rounding of s reaches only its small terms. */
AX_KERNEL ax_real ax_log_of_parts(ax_real f, ax_real n)
{
    ax_real s = f / (f + 2.0), s2 = s * s, s4 = s2 * s2;
    ax_real sum = ax_line(s2, 2.0 / 21, 2.0 / 19);
    sum = ax_fma(sum, s4, ax_line(s2, 2.0 / 17, 2.0 / 15));
    sum = ax_fma(sum, s4, ax_line(s2, 2.0 / 13, 2.0 / 11));
    sum = ax_fma(sum, s4, ax_line(s2, 2.0 / 9, 2.0 / 7));
    sum = ax_fma(sum, s4, ax_line(s2, 2.0 / 5, 2.0 / 3));
    ax_real half_square = f * f * 0.5;
    ax_real small = ax_fma(s, ax_fma(sum, s2, half_square), n * AX_LN2_LOW);
    return ax_fma(n, ax_splat(AX_LN2_HIGH), f - (half_square - small));
}

/* Within one unit in the last place, with the C library's answers outside the positive numbers. */
AX_KERNEL ax_real ax_log(ax_real x)
{
    ax_mask is_tiny = ax_less(x, ax_splat(1e-300));
    ax_real normal = ax_select(is_tiny, x * 18446744073709551616.0, x);
    ax_real n = ax_exponent(normal) - ax_select(is_tiny, ax_splat(64), ax_splat(0));
    ax_real m = ax_significand(normal);
    ax_mask is_high = ax_less(ax_splat(1.4142135623730951), m);
    ax_real result =
        ax_log_of_parts(ax_select(is_high, m * 0.5, m) - 1.0, ax_select(is_high, n + 1.0, n));

    result = ax_select(ax_less(x, ax_splat(AX_INFINITY)), result, x);
    result = ax_select(ax_equal(x, ax_splat(0)), ax_splat(-AX_INFINITY), result);
    return ax_select(ax_less(x, ax_splat(0)), ax_splat(AX_NAN), result);
}

/* The relative error is within 4e-16 * (1 + |y log x|). Results below e^-708 are zero and those
 * above e^709 are infinite. Special cases are the C library's. */
AX_KERNEL ax_real ax_pow(ax_real x, ax_real y)
{
    ax_real zero = ax_splat(0), size = ax_abs(x);
    ax_mask is_one = ax_or(ax_equal(y, zero), ax_equal(size, ax_splat(1)));
    ax_real power = ax_select(is_one, zero, y * ax_log(size));
    ax_real result = ax_select(ax_less(ax_splat(709), power), ax_splat(AX_INFINITY), ax_exp(power));

    ax_real half = y * 0.5;
    ax_mask is_whole = ax_equal(ax_floor(y), y);
    ax_mask is_odd = ax_and(is_whole, ax_less(ax_floor(half), half));
    result = ax_select(is_odd, ax_with_sign_of(ax_abs(result), x), result);
    ax_mask is_negative = ax_and(ax_less(x, zero), ax_less(size, ax_splat(AX_INFINITY)));
    return ax_select(ax_and(is_negative, ax_not(is_whole)), ax_splat(AX_NAN), result);
}

#endif
