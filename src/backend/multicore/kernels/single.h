/* ax_single as a vector of as many floats as ax_real has lanes. It is there to give a GPU's
 * numbers, and is no faster. */
#ifndef AX_MULTICORE_SINGLE_H
#define AX_MULTICORE_SINGLE_H

#include "backend/multicore/kernels/cubics.h"
#include "mechanisms/kernels/fit.h"

typedef float ax_single __attribute__((vector_size(AX_VECTOR_LANES * 4)));

AX_KERNEL ax_single ax_narrow(ax_real x)
{
    return __builtin_convertvector(x, ax_single);
}

/* GCC would do it in halves. */
AX_KERNEL ax_real ax_widen(ax_single x)
{
#ifdef __AVX2__
    return AX_X86(cvtps)(x);
#else
    return __builtin_convertvector(x, ax_real);
#endif
}

AX_KERNEL float ax_float_fma(float a, float b, float c)
{
#if defined(__FMA__) || defined(__aarch64__)
    return __builtin_fmaf(a, b, c);
#else
    return a * b + c;
#endif
}

AX_KERNEL ax_single ax_single_fma(ax_single a, ax_single b, ax_single c)
{
#if defined(__AVX512F__)
    return _mm256_fmadd_ps(a, b, c);
#elif defined(__AVX2__)
    return _mm_fmadd_ps(a, b, c);
#else
    return (ax_single){ax_float_fma(a[0], b[0], c[0]), ax_float_fma(a[1], b[1], c[1])};
#endif
}

AX_KERNEL ax_single ax_if_positive(ax_single x, ax_single yes, ax_single no)
{
    ax_indices is_positive = x > 0;
    return (ax_single)((is_positive & (ax_indices)yes) | (~is_positive & (ax_indices)no));
}

typedef struct ax_single_place {
    ax_single x;
    ax_indices first;
} ax_single_place;

/* That of the rounded voltage, which is never across an edge and still within reach. */
AX_KERNEL ax_single_place ax_place_in_single_fit(ax_real v)
{
    ax_real row, x = ax_find_piece(ax_widen(ax_narrow(v)), &row);
    return (ax_single_place){ax_narrow(x), __builtin_convertvector(row, ax_indices)};
}

#ifdef __AVX2__
/* Both functions' even and odd parts, for this lane and any that is four further on. */
AX_KERNEL ax_single single_even_and_odd(const float *pair, ax_single_place place, int lane)
{
    const float *row = pair + place.first[lane];
    const ax_single square = place.x * place.x;
#ifdef __AVX512F__
    const float *far = pair + place.first[lane + 4];
    return ax_single_fma(_mm256_loadu2_m128(far + 4, row + 4),
                         _mm256_permutevar_ps(square, _mm256_set1_epi32(lane)),
                         _mm256_loadu2_m128(far, row));
#else
    return ax_single_fma(_mm_loadu_ps(row + 4), _mm_set1_ps(square[lane]), _mm_loadu_ps(row));
#endif
}

#ifdef __AVX512F__
#define AX_SHUFFLE_SINGLES _mm256_shuffle_ps
#else
#define AX_SHUFFLE_SINGLES _mm_shuffle_ps
#endif

AX_KERNEL void ax_evaluate_single_pair(const float *pair, ax_single_place place, ax_single *one,
                                       ax_single *other)
{
    ax_single halves[2];
#pragma GCC unroll 2
    for (int k = 0; k < 2; k++) {
        ax_single a = single_even_and_odd(pair, place, 2 * k);
        ax_single b = single_even_and_odd(pair, place, 2 * k + 1);
        ax_single x = k ? AX_SHUFFLE_SINGLES(place.x, place.x, 0xFA)
                        : AX_SHUFFLE_SINGLES(place.x, place.x, 0x50);
        halves[k] =
            ax_single_fma(AX_SHUFFLE_SINGLES(a, b, 0xEE), x, AX_SHUFFLE_SINGLES(a, b, 0x44));
    }
    *one = AX_SHUFFLE_SINGLES(halves[0], halves[1], 0x88);
    *other = AX_SHUFFLE_SINGLES(halves[0], halves[1], 0xDD);
}
#else
AX_KERNEL void ax_evaluate_single_pair(const float *pair, ax_single_place place, ax_single *one,
                                       ax_single *other)
{
    ax_single c[AX_FIT_ROW_VALUES], x = place.x, square = x * x;
    for (int k = 0; k < AX_FIT_ROW_VALUES; k++)
        c[k] = (ax_single){pair[place.first[0] + k], pair[place.first[1] + k]};
    *one = ax_single_fma(ax_single_fma(c[6], square, c[2]), x, ax_single_fma(c[4], square, c[0]));
    *other = ax_single_fma(ax_single_fma(c[7], square, c[3]), x, ax_single_fma(c[5], square, c[1]));
}
#endif

AX_KERNEL ax_mask ax_single_fit_holds(ax_single_place place, ax_single first_value)
{
    return ax_and(ax_is_within_reach((ax_fit_place){.x = ax_widen(place.x)}),
                  ax_equal(ax_widen(first_value), ax_widen(first_value)));
}

#endif
