/* A pair of a fit's cubics, as mechanisms/kernels/fit.h lays them out, for a vector of voltages.
 *
 * Each lane has its own row, and gather instructions are slow. So rows are loaded whole, and the
 * arithmetic halves them twice on the way to being transposed:
 * (c0 + c2 x^2) + (c1 + c3 x^2) x, on every instruction set. */
#ifndef AX_MULTICORE_CUBICS_H
#define AX_MULTICORE_CUBICS_H

#include "backend/multicore/kernels/vector.h"

typedef struct ax_fit_place {
    ax_real x;
    const uint32_t *first; /* By lane: where its row begins. */
} ax_fit_place;

#if defined(__AVX512F__)
AX_KERNEL ax_real load_halves(const double *low, const double *high)
{
    return _mm512_insertf64x4(_mm512_castpd256_pd512(_mm256_loadu_pd(low)), _mm256_loadu_pd(high),
                              1);
}

/* Both functions' even and odd parts, for this lane and the next but one. */
AX_KERNEL ax_real even_and_odd(const double *pair, ax_fit_place place, int lane)
{
    const double *one = pair + place.first[lane], *other = pair + place.first[lane + 2];
    const int next = lane + 2;
    ax_real squares = _mm512_permutexvar_pd(
        _mm512_setr_epi64(lane, lane, lane, lane, next, next, next, next), place.x * place.x);
    return ax_fma(load_halves(one + 4, other + 4), squares, load_halves(one, other));
}

/* Both functions, for every second lane from this one. */
AX_KERNEL ax_real alternate_lanes(const double *pair, ax_fit_place place, int lane)
{
    ax_real low = even_and_odd(pair, place, lane), high = even_and_odd(pair, place, lane + 4);
    ax_real x = lane ? _mm512_unpackhi_pd(place.x, place.x) : _mm512_unpacklo_pd(place.x, place.x);
    return ax_fma(_mm512_shuffle_f64x2(low, high, 0xDD), x, _mm512_shuffle_f64x2(low, high, 0x88));
}
#elif defined(__AVX2__)
AX_KERNEL ax_real even_and_odd(const double *pair, ax_fit_place place, int lane)
{
    const double *row = pair + place.first[lane];
    return ax_fma(_mm256_loadu_pd(row + 4), ax_splat((place.x * place.x)[lane]),
                  _mm256_loadu_pd(row));
}

AX_KERNEL ax_real alternate_lanes(const double *pair, ax_fit_place place, int lane)
{
    ax_real low = even_and_odd(pair, place, lane), high = even_and_odd(pair, place, lane + 2);
    ax_real x = lane ? _mm256_unpackhi_pd(place.x, place.x) : _mm256_unpacklo_pd(place.x, place.x);
    return ax_fma(_mm256_permute2f128_pd(low, high, 0x31), x,
                  _mm256_permute2f128_pd(low, high, 0x20));
}
#else
AX_KERNEL ax_real alternate_lanes(const double *pair, ax_fit_place place, int lane)
{
    const double *row = pair + place.first[lane];
    ax_real x = ax_splat(place.x[lane]), square = x * x;
    ax_real even = ax_fma((ax_real){row[4], row[5]}, square, (ax_real){row[0], row[1]});
    return ax_fma(ax_fma((ax_real){row[6], row[7]}, square, (ax_real){row[2], row[3]}), x, even);
}
#endif

AX_KERNEL void ax_evaluate_pair(const double *pair, ax_fit_place place, ax_real *one,
                                ax_real *other)
{
    ax_real even_lanes = alternate_lanes(pair, place, 0),
            odd_lanes = alternate_lanes(pair, place, 1);
#ifdef AX_X86
    *one = AX_X86(unpacklo)(even_lanes, odd_lanes);
    *other = AX_X86(unpackhi)(even_lanes, odd_lanes);
#else
    *one = (ax_real){even_lanes[0], odd_lanes[0]};
    *other = (ax_real){even_lanes[1], odd_lanes[1]};
#endif
}

#endif
