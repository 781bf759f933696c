/* ax_single as one float. Cards that are slow at doubles are as slow at converting them, so that is
 * done on their bits. It rounds as the CPU does, and likewise flushes tiny numbers to zero. */
#ifndef AX_GPU_SINGLE_H
#define AX_GPU_SINGLE_H

#include "backend/gpu/kernels/scalar.h"
#include "mechanisms/kernels/fit.h"

typedef float ax_single;

/* Of a float, and of a double's upper half. The bias is the difference between theirs. */
#define AX_SIGN_BIT 0x80000000U
enum { AX_SINGLE_INFINITY = 0xFF << 23, AX_UPPER_INFINITY = 0x7FF << 20, AX_REBIAS = 896 << 20 };

AX_KERNEL unsigned long long bits_of(double x)
{
    return (unsigned long long)__double_as_longlong(x);
}

AX_KERNEL double from_halves(unsigned upper, unsigned lower)
{
    return __longlong_as_double((long long)((unsigned long long)upper << 32 | lower));
}

AX_KERNEL float ax_narrow(double x)
{
    unsigned upper = (unsigned)(bits_of(x) >> 32), lower = (unsigned)bits_of(x);
    unsigned size = upper & ~AX_SIGN_BIT, bits = (size - AX_REBIAS) << 3 | lower >> 29;
    bits += (lower << 3 | (bits & 1)) > AX_SIGN_BIT; /* To the nearest, and a tie to even. */
    if (size < AX_REBIAS + (1 << 20))
        bits = 0;
    if (size >= AX_REBIAS + (AX_SINGLE_INFINITY >> 3))
        bits = size > AX_UPPER_INFINITY ? ~AX_SIGN_BIT : (unsigned)AX_SINGLE_INFINITY;
    return __uint_as_float(bits | (upper & AX_SIGN_BIT));
}

AX_KERNEL double ax_widen(float x)
{
    unsigned bits = __float_as_uint(x), size = bits & ~AX_SIGN_BIT;
    unsigned upper = (size >> 3) + (size >= AX_SINGLE_INFINITY ? 2 * AX_REBIAS : AX_REBIAS);
    bool is_tiny = size < 1 << 23;
    return from_halves((is_tiny ? 0 : upper) | (bits & AX_SIGN_BIT), is_tiny ? 0 : bits << 29);
}

AX_KERNEL float ax_single_fma(float a, float b, float c)
{
    return fmaf(a, b, c);
}

typedef struct ax_single_place {
    float x;
    int first;
} ax_single_place;

/* Counted from 0 mV, since adding the origin would round. */
AX_KERNEL ax_single_place ax_place_in_single_fit(double v_mV)
{
    const int lowest = AX_FIT_LOWEST_MV * AX_FIT_PIECES_PER_MV;
    float pieces = ax_narrow(v_mV) * (float)AX_FIT_PIECES_PER_MV;
    pieces = fminf(fmaxf(pieces, (float)(lowest + 1)), (float)(lowest + AX_FIT_PIECES - 1));
    float piece = floorf(pieces);
    ax_single_place place = {pieces - (piece + 0.5F), ((int)piece - lowest) * AX_FIT_ROW_VALUES};
    return place;
}

AX_KERNEL void ax_evaluate_single_pair(const float *pair, ax_single_place place, float *one,
                                       float *other)
{
    const float *c = pair + place.first, x = place.x, square = x * x;
    *one = fmaf(fmaf(c[6], square, c[2]), x, fmaf(c[4], square, c[0]));
    *other = fmaf(fmaf(c[7], square, c[3]), x, fmaf(c[5], square, c[1]));
}

AX_KERNEL bool ax_single_fit_holds(ax_single_place place, float first_value)
{
    return fabsf(place.x) < (float)AX_FIT_REACH && first_value == first_value;
}

#endif
