/* A pair of a fit's cubics, as mechanisms/kernels/fit.h lays them out, for a vector of voltages.
 *
 * Each lane has its own row, and gather instructions are slow. So rows are loaded whole, and the
 * arithmetic halves them twice on the way to being transposed:
 * (c0 + c2 x^2) + (c1 + c3 x^2) x, on every instruction set. */
#ifndef AX_MULTICORE_CUBICS_H
#define AX_MULTICORE_CUBICS_H

#include "backend/multicore/kernels/vector.h"

typedef struct ax_fit_rows {
    ax_real x;
    uint32_t first[AX_VECTOR_LANES];
} ax_fit_rows;

AX_KERNEL ax_fit_rows ax_find_rows(ax_real piece, int row_values, ax_real x)
{
    /* The sum has a whole number in its low bits. Loading those costs less than extracting them. */
    volatile union {
        ax_real shifted;
        uint64_t bits[AX_VECTOR_LANES];
    } memory = {ax_fma(piece, ax_splat(row_values), ax_splat(0x1p52))};
    ax_fit_rows rows = {.x = x};
#pragma GCC unroll 8
    for (int lane = 0; lane < AX_VECTOR_LANES; lane++)
        rows.first[lane] = (uint32_t)memory.bits[lane];
    return rows;
}

#if defined(__AVX512F__)
AX_KERNEL ax_real load_halves(const double *low, const double *high)
{
    return _mm512_insertf64x4(_mm512_castpd256_pd512(_mm256_loadu_pd(low)), _mm256_loadu_pd(high),
                              1);
}

/* Both functions' even and odd parts, for this lane and the next but one. */
AX_KERNEL ax_real even_and_odd(const double *pair, const ax_fit_rows *rows, int lane)
{
    const double *one = pair + rows->first[lane], *other = pair + rows->first[lane + 2];
    const int next = lane + 2;
    ax_real squares = _mm512_permutexvar_pd(
        _mm512_setr_epi64(lane, lane, lane, lane, next, next, next, next), rows->x * rows->x);
    return ax_fma(load_halves(one + 4, other + 4), squares, load_halves(one, other));
}

/* Both functions, for every second lane from this one. */
AX_KERNEL ax_real alternate_lanes(const double *pair, const ax_fit_rows *rows, int lane)
{
    ax_real low = even_and_odd(pair, rows, lane), high = even_and_odd(pair, rows, lane + 4);
    ax_real x = lane ? _mm512_unpackhi_pd(rows->x, rows->x) : _mm512_unpacklo_pd(rows->x, rows->x);
    return ax_fma(_mm512_shuffle_f64x2(low, high, 0xDD), x, _mm512_shuffle_f64x2(low, high, 0x88));
}
#elif defined(__AVX2__)
AX_KERNEL ax_real even_and_odd(const double *pair, const ax_fit_rows *rows, int lane)
{
    const double *row = pair + rows->first[lane];
    return ax_fma(_mm256_loadu_pd(row + 4), ax_splat((rows->x * rows->x)[lane]),
                  _mm256_loadu_pd(row));
}

AX_KERNEL ax_real alternate_lanes(const double *pair, const ax_fit_rows *rows, int lane)
{
    ax_real low = even_and_odd(pair, rows, lane), high = even_and_odd(pair, rows, lane + 2);
    ax_real x = lane ? _mm256_unpackhi_pd(rows->x, rows->x) : _mm256_unpacklo_pd(rows->x, rows->x);
    return ax_fma(_mm256_permute2f128_pd(low, high, 0x31), x,
                  _mm256_permute2f128_pd(low, high, 0x20));
}
#else
AX_KERNEL ax_real alternate_lanes(const double *pair, const ax_fit_rows *rows, int lane)
{
    const double *row = pair + rows->first[lane];
    ax_real x = ax_splat(rows->x[lane]), square = x * x;
    ax_real even = ax_fma((ax_real){row[4], row[5]}, square, (ax_real){row[0], row[1]});
    return ax_fma(ax_fma((ax_real){row[6], row[7]}, square, (ax_real){row[2], row[3]}), x, even);
}
#endif

AX_KERNEL void ax_evaluate_pair(const double *pair, const ax_fit_rows *rows, ax_real *one,
                                ax_real *other)
{
    ax_real even_lanes = alternate_lanes(pair, rows, 0), odd_lanes = alternate_lanes(pair, rows, 1);
#ifdef AX_X86
    *one = AX_X86(unpacklo)(even_lanes, odd_lanes);
    *other = AX_X86(unpackhi)(even_lanes, odd_lanes);
#else
    *one = (ax_real){even_lanes[0], odd_lanes[0]};
    *other = (ax_real){even_lanes[1], odd_lanes[1]};
#endif
}

#endif
