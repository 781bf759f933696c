/* The part of CUDA's kernel language that the emulated device runs. Include this, then a kernel's
 * source, as C, and list its kernels in ax_emulated_kernels. */
#ifndef AX_EMULATOR_KERNEL_LANGUAGE_H
#define AX_EMULATOR_KERNEL_LANGUAGE_H

#include <math.h>
#include <string.h>

#include "block.h"

/* NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): CUDA's names. */
#define __global__
#define __device__
#define __grid_constant__
/* Not forced: under a sanitizer, every inlined copy of an argument would take its own stack. */
#define __forceinline__ inline
#define __launch_bounds__(threads, blocks)

#define threadIdx (ax_position.thread)
#define blockIdx (ax_position.block)
#define blockDim (ax_position.block_size)
#define gridDim (ax_position.grid_size)

#define AX_QUOTE(text) #text
#define AX_SITE(line) __FILE__ ":" AX_QUOTE(line)
#define __syncthreads() ((void)ax_block_barrier(AX_SITE(__LINE__), 0))
#define __syncthreads_or(vote) ax_block_barrier(AX_SITE(__LINE__), vote)
#define __syncwarp() ax_warp_barrier(AX_SITE(__LINE__))

static inline long long __double_as_longlong(double value)
{
    long long bits = 0;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

static inline double __longlong_as_double(long long bits)
{
    double value = 0;
    memcpy(&value, &bits, sizeof value);
    return value;
}

static inline unsigned __float_as_uint(float value)
{
    unsigned bits = 0;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

static inline float __uint_as_float(unsigned bits)
{
    float value = 0;
    memcpy(&value, &bits, sizeof value);
    return value;
}
/* NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */

/* Atomic, because threads give way only at barriers. */
static inline unsigned long long atomicMin(unsigned long long *address, unsigned long long value)
{
    unsigned long long old = *address;
    if (value < old)
        *address = value;
    return old;
}

static inline unsigned long long add_to_count(unsigned long long *address, unsigned long long value)
{
    *address += value;
    return *address - value;
}

static inline double add_to_real(double *address, double value)
{
    double old = *address;
    *address += value;
    return old;
}

#define atomicAdd(address, value)                                                                  \
    _Generic(*(address), double : add_to_real, default : add_to_count)(address, value)

#endif
