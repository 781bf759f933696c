/* An inlined exponential, which gives the same bits wherever multiply-adds are fused. */
#ifndef AX_MECHANISMS_EXPONENTIAL_H
#define AX_MECHANISMS_EXPONENTIAL_H

/* ln 2 in two parts. The first has few enough bits that its product with an exponent is exact. */
#define AX_LN2_HIGH 6.93147180369123816490e-01
#define AX_LN2_LOW 1.90821492927058770002e-10

AX_KERNEL ax_real ax_line(ax_real x, double slope, double intercept)
{
    return ax_fma(x, ax_splat(slope), ax_splat(intercept));
}

/* Within two units in the last place. Zero below -708, so never subnormal; constant above 709, so
 * never infinite; NaN stays NaN. */
AX_KERNEL ax_real ax_exp(ax_real x)
{
    x = ax_min(ax_splat(709), x);

    /* x = n ln 2 + r. Adding 1.5 * 2^52 rounds to a whole number, and leaves it in the low bits. */
    ax_real shifted = ax_line(x, 1.4426950408889634, 6755399441055744.0);
    ax_real n = shifted - 6755399441055744.0;
    ax_real r = ax_fma(n, ax_splat(-AX_LN2_HIGH), x);
    r = ax_fma(n, ax_splat(-AX_LN2_LOW), r);

    /* A Chebyshev fit of (exp(r) - 1 - r) / r^2 on |r| <= ln 2 / 2, in pairs of terms to shorten
     * the chain of dependent operations. */
    ax_real r2 = r * r;
    ax_real sum = ax_line(r, 2.5100472505694996e-08, 2.7620201591031547e-07);
    sum = ax_fma(sum, r2, ax_line(r, 2.7557268276905696e-06, 2.4801521057868204e-05));
    sum = ax_fma(sum, r2, ax_line(r, 0.00019841269863171557, 0.0013888888917367081));
    sum = ax_fma(sum, r2, ax_line(r, 0.008333333333330039, 0.041666666666623824));
    sum = ax_fma(sum, r2, ax_line(r, 0.16666666666666669, 0.5000000000000001));
    ax_real result = ax_times_power_of_2(ax_fma(sum, r2, r) + 1.0, shifted);
    return ax_select(ax_less(x, ax_splat(-708)), ax_splat(0), result);
}

#endif
