/* ax_real as the widest vector of the instruction set being compiled for. Operators come from the
 * compiler's vector extension; the rest is here. ax_min and ax_max give their second argument
 * if either is NaN. */
#ifndef AX_MULTICORE_VECTOR_H
#define AX_MULTICORE_VECTOR_H

#include <math.h>
#include <stdbool.h>
#include <stdint.h>

#define AX_KERNEL static inline __attribute__((always_inline))
#define AX_ROUTINE static __attribute__((noinline, unused)) /* Too long to repeat. */

#define AX_INFINITY __builtin_inf()
#define AX_NAN __builtin_nan("")

/* A wide row has enough vectors to hide the latency of division, and few enough for registers. */
#if defined(__AVX512F__)
#define AX_ISA_NAME "avx512"
#define AX_X86(operation) _mm512_##operation##_pd
enum { AX_VECTOR_LANES = 8, AX_WIDE_VECTORS = 2 };
#elif defined(__AVX2__)
#define AX_ISA_NAME "avx2"
#define AX_X86(operation) _mm256_##operation##_pd
enum { AX_VECTOR_LANES = 4, AX_WIDE_VECTORS = 4 };
#elif defined(__x86_64__)
#define AX_ISA_NAME "sse2"
#define AX_X86(operation) _mm_##operation##_pd
enum { AX_VECTOR_LANES = 2, AX_WIDE_VECTORS = 4 };
#elif defined(__aarch64__)
#define AX_ISA_NAME "neon"
enum { AX_VECTOR_LANES = 2, AX_WIDE_VECTORS = 4 };
#else
#define AX_ISA_NAME "generic"
enum { AX_VECTOR_LANES = 2, AX_WIDE_VECTORS = 4 };
#endif

#if defined(__x86_64__)
#include <immintrin.h>
#elif defined(__aarch64__)
#include <arm_neon.h>
#endif

typedef double ax_real __attribute__((vector_size(AX_VECTOR_LANES * 8)));
typedef uint64_t ax_bits __attribute__((vector_size(AX_VECTOR_LANES * 8)));
typedef int32_t ax_indices __attribute__((vector_size(AX_VECTOR_LANES * 4)));

/* For code that is shared with the GPU and goes lane by lane. */
#define AX_N_LANES AX_VECTOR_LANES
#define AX_LANE(x, lane) (x)[lane]

AX_KERNEL ax_real ax_splat(double value)
{
    return value - (ax_real){0};
}

AX_KERNEL ax_real ax_load(const double *aligned)
{
    return *(const ax_real *)aligned;
}

AX_KERNEL void ax_store(double *aligned, ax_real value)
{
    *(ax_real *)aligned = value;
}

#ifdef __AVX512F__
typedef __mmask8 ax_mask;

AX_KERNEL ax_mask ax_less(ax_real a, ax_real b)
{
    return _mm512_cmp_pd_mask(a, b, _CMP_LT_OQ);
}

AX_KERNEL ax_mask ax_at_most(ax_real a, ax_real b)
{
    return _mm512_cmp_pd_mask(a, b, _CMP_LE_OQ);
}

AX_KERNEL ax_mask ax_equal(ax_real a, ax_real b)
{
    return _mm512_cmp_pd_mask(a, b, _CMP_EQ_OQ);
}

AX_KERNEL ax_mask ax_truth(bool value)
{
    return value ? 0xFF : 0;
}

AX_KERNEL ax_real ax_select(ax_mask condition, ax_real yes, ax_real no)
{
    return _mm512_mask_blend_pd(condition, no, yes);
}

AX_KERNEL ax_mask ax_and_less(ax_mask so_far, ax_real a, ax_real b)
{
    return _mm512_mask_cmp_pd_mask(so_far, a, b, _CMP_LT_OQ);
}

/* Bit n is lane n. */
AX_KERNEL unsigned ax_mask_bits(ax_mask condition)
{
    return condition;
}
#else
typedef ax_bits ax_mask;

AX_KERNEL ax_mask ax_less(ax_real a, ax_real b)
{
    return (ax_mask)(a < b);
}

AX_KERNEL ax_mask ax_at_most(ax_real a, ax_real b)
{
    return (ax_mask)(a <= b);
}

AX_KERNEL ax_mask ax_equal(ax_real a, ax_real b)
{
    return (ax_mask)(a == b);
}

AX_KERNEL ax_mask ax_truth(bool value)
{
    return (ax_mask){0} - (uint64_t)value;
}

AX_KERNEL ax_real ax_select(ax_mask condition, ax_real yes, ax_real no)
{
#ifdef __AVX2__
    return _mm256_blendv_pd(no, yes, (ax_real)condition);
#else
    return (ax_real)((condition & (ax_bits)yes) | (~condition & (ax_bits)no));
#endif
}

AX_KERNEL ax_mask ax_and_less(ax_mask so_far, ax_real a, ax_real b)
{
    return so_far & ax_less(a, b);
}

AX_KERNEL unsigned ax_mask_bits(ax_mask condition)
{
#ifdef AX_X86
    return (unsigned)AX_X86(movemask)((ax_real)condition);
#else
    return (unsigned)((condition[0] & 1) | (condition[1] & 2));
#endif
}
#endif

AX_KERNEL bool ax_all(ax_mask condition)
{
    return ax_mask_bits(condition) == (1U << AX_VECTOR_LANES) - 1;
}

AX_KERNEL ax_mask ax_and(ax_mask a, ax_mask b)
{
    return a & b;
}

AX_KERNEL ax_mask ax_or(ax_mask a, ax_mask b)
{
    return a | b;
}

AX_KERNEL ax_mask ax_not(ax_mask a)
{
    return (ax_mask)~a;
}

AX_KERNEL ax_real ax_fma(ax_real a, ax_real b, ax_real c)
{
#if defined(__FMA__)
    return AX_X86(fmadd)(a, b, c);
#elif defined(__aarch64__)
    return vfmaq_f64(c, a, b);
#else
    return a * b + c;
#endif
}

/* Rounds as one lane of ax_fma does. */
AX_KERNEL double ax_scalar_fma(double a, double b, double c)
{
#if defined(__FMA__) || defined(__aarch64__)
    return __builtin_fma(a, b, c);
#else
    return a * b + c;
#endif
}

AX_KERNEL ax_real ax_min(ax_real a, ax_real b)
{
#ifdef AX_X86
    return AX_X86(min)(a, b);
#else
    return ax_select(ax_less(a, b), a, b);
#endif
}

AX_KERNEL ax_real ax_max(ax_real a, ax_real b)
{
#ifdef AX_X86
    return AX_X86(max)(a, b);
#else
    return ax_select(ax_less(b, a), a, b);
#endif
}

AX_KERNEL ax_real ax_abs(ax_real x)
{
    return (ax_real)((ax_bits)x & (uint64_t)INT64_MAX);
}

/* For a magnitude whose sign bit is clear. */
AX_KERNEL ax_real ax_with_sign_of(ax_real magnitude, ax_real x)
{
    return (ax_real)((ax_bits)magnitude | ((ax_bits)x & (uint64_t)INT64_MIN));
}

AX_KERNEL ax_real ax_sqrt(ax_real x)
{
#if defined(AX_X86)
    return AX_X86(sqrt)(x);
#elif defined(__aarch64__)
    return vsqrtq_f64(x);
#else
    return (ax_real){sqrt(x[0]), sqrt(x[1])};
#endif
}

AX_KERNEL ax_real ax_trunc(ax_real x)
{
#if defined(__AVX512F__)
    return _mm512_roundscale_pd(x, _MM_FROUND_TO_ZERO | _MM_FROUND_NO_EXC);
#elif defined(__AVX2__)
    return _mm256_round_pd(x, _MM_FROUND_TO_ZERO | _MM_FROUND_NO_EXC);
#elif defined(__aarch64__)
    return vrndq_f64(x);
#else
    /* From 2^52 on every double is whole, so adding that much rounds. */
    ax_real size = ax_abs(x), nearest = (size + 0x1p52) - 0x1p52;
    ax_real whole = ax_select(ax_less(size, nearest), nearest - 1.0, nearest);
    return ax_select(ax_less(size, ax_splat(0x1p52)), ax_with_sign_of(whole, x), x);
#endif
}

AX_KERNEL ax_real ax_floor(ax_real x)
{
#if defined(__AVX512F__)
    return _mm512_roundscale_pd(x, _MM_FROUND_TO_NEG_INF | _MM_FROUND_NO_EXC);
#elif defined(__AVX2__)
    return _mm256_round_pd(x, _MM_FROUND_TO_NEG_INF | _MM_FROUND_NO_EXC);
#elif defined(__aarch64__)
    return vrndmq_f64(x);
#else
    ax_real whole = ax_trunc(x);
    return ax_select(ax_less(x, whole), whole - 1.0, whole);
#endif
}

/* A positive, normal x is significand * 2^exponent, with the significand in [1, 2). */
AX_KERNEL ax_real ax_significand(ax_real x)
{
#ifdef __AVX512F__
    return _mm512_getmant_pd(x, _MM_MANT_NORM_1_2, _MM_MANT_SIGN_zero);
#else
    return (ax_real)(((ax_bits)x & (UINT64_MAX >> 12)) | (ax_bits)ax_splat(1));
#endif
}

AX_KERNEL ax_real ax_exponent(ax_real x)
{
#ifdef __AVX512F__
    return _mm512_getexp_pd(x);
#else
    return (ax_real)(((ax_bits)x >> 52) | (ax_bits)ax_splat(0x1p52)) - (0x1p52 + 1023);
#endif
}

/* x * 2^n, where n is in the low bits of `shifted` and the result is a normal number. */
AX_KERNEL ax_real ax_times_power_of_2(ax_real x, ax_real shifted)
{
    return (ax_real)((ax_bits)x + ((ax_bits)shifted << 52));
}

/* Plain loads: gather instructions are slower on most processors. */
AX_KERNEL ax_real ax_gather(const double *values, const int32_t *index)
{
    ax_real result = {0};
#pragma GCC unroll 8
    for (int lane = 0; lane < AX_VECTOR_LANES; lane++)
        result[lane] = values[index[lane]];
    return result;
}

AX_KERNEL ax_real ax_lookup(const double *table, ax_real whole_index)
{
    ax_indices lanes = __builtin_convertvector(whole_index, ax_indices);
    int32_t index[AX_VECTOR_LANES];
    __builtin_memcpy(index, &lanes, sizeof index);
    return ax_gather(table, index);
}

#ifdef __AVX2__
/* The pairs of doubles at index[0], index[2] and so on. */
AX_KERNEL ax_real gather_pairs(const double *table, const int32_t *index)
{
    __m256d low = _mm256_loadu2_m128d(table + index[2], table + index[0]);
#ifdef __AVX512F__
    __m256d high = _mm256_loadu2_m128d(table + index[6], table + index[4]);
    return _mm512_insertf64x4(_mm512_castpd256_pd512(low), high, 1);
#else
    return low;
#endif
}
#endif

/* table[i] + share * table[i + 1], for a whole number i. */
AX_KERNEL ax_real ax_interpolate(const double *table, ax_real whole_index, ax_real share)
{
    ax_indices lanes = __builtin_convertvector(whole_index, ax_indices);
    int32_t index[AX_VECTOR_LANES];
    __builtin_memcpy(index, &lanes, sizeof index);
#ifdef __AVX2__
    ax_real even = gather_pairs(table, index), odd = gather_pairs(table, index + 1);
    return ax_fma(share, AX_X86(unpackhi)(even, odd), AX_X86(unpacklo)(even, odd));
#else
    return ax_fma(share, ax_gather(table + 1, index), ax_gather(table, index));
#endif
}

AX_ROUTINE ax_real ax_each(double (*function)(double), ax_real x)
{
    for (int lane = 0; lane < AX_VECTOR_LANES; lane++)
        x[lane] = function(x[lane]);
    return x;
}

AX_ROUTINE ax_real ax_each_2(double (*function)(double, double), ax_real x, ax_real y)
{
    for (int lane = 0; lane < AX_VECTOR_LANES; lane++)
        x[lane] = function(x[lane], y[lane]);
    return x;
}

#define AX_EACH(function, x) ax_each(function, x)
#define AX_EACH_2(function, x, y) ax_each_2(function, x, y)

#endif
