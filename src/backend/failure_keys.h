/* Numbers whose minimum is the failure that ax_health names, whatever the order they arise in.
 * Kernels read this file, so it is in the part of C that CUDA shares and has no headers.
 *
 * A tile finishes the step in which a mechanism faults or a voltage passes the limit, and stops.
 * It keeps the least ax_fault_key, and its group the least ax_failure_key. */
#ifndef AX_BACKEND_FAILURE_KEYS_H
#define AX_BACKEND_FAILURE_KEYS_H

#ifdef __CUDACC__
#define AX_COMMON static __device__ inline
#else
#define AX_COMMON static inline
#endif

/* Above every key of either kind. */
#define AX_HEALTHY (~0ULL)

enum { AX_CAUSE_BITS = 4, AX_LINE_BITS = 20, AX_ID_BITS = 16 };

/* The cell is counted within its tile. A line too large to hold is not named. */
AX_COMMON unsigned long long ax_fault_key(int cell, int mechanism_id, int line, int cause)
{
    unsigned long long key = (unsigned long long)cell << AX_ID_BITS | (unsigned)mechanism_id;
    key = key << AX_LINE_BITS | (line < 1 << AX_LINE_BITS ? (unsigned)line : 0);
    return key << AX_CAUSE_BITS | (unsigned)cause;
}

/* fault_key is the tile's, and AX_HEALTHY if only a voltage failed. */
AX_COMMON unsigned long long ax_failure_key(int steps_done, int tile, unsigned long long fault_key)
{
    return (unsigned long long)steps_done << 32 | (fault_key == AX_HEALTHY ? 1U << 31 : 0) |
           (unsigned)tile;
}

AX_COMMON int ax_failed_tile(unsigned long long failure_key)
{
    return (int)(failure_key & 0x7FFFFFFF);
}

enum { AX_FAULT_BITS = AX_ID_BITS + AX_LINE_BITS + AX_CAUSE_BITS };

/* A verdict is one cell's first failure in a period, or AX_HEALTHY: the least of these. */
AX_COMMON unsigned long long ax_verdict(int steps_done, unsigned long long fault_key)
{
    unsigned long long step = (unsigned long long)steps_done << (AX_FAULT_BITS + 1);
    unsigned long long by_voltage = 1ULL << AX_FAULT_BITS;
    return step | (fault_key == AX_HEALTHY ? by_voltage : fault_key & (by_voltage - 1));
}

AX_COMMON int ax_steps_to_verdict(unsigned long long verdict)
{
    return (int)(verdict >> (AX_FAULT_BITS + 1));
}

/* These take a fault key or a verdict. The cause is AX_NO_FAULT, or 0, if a voltage failed. */
AX_COMMON int ax_cause_in(unsigned long long key)
{
    return (int)(key & ((1U << AX_CAUSE_BITS) - 1));
}

AX_COMMON int ax_line_in(unsigned long long key)
{
    return (int)(key >> AX_CAUSE_BITS & ((1U << AX_LINE_BITS) - 1));
}

AX_COMMON int ax_mechanism_in(unsigned long long key)
{
    return (int)(key >> (AX_CAUSE_BITS + AX_LINE_BITS) & ((1U << AX_ID_BITS) - 1));
}

#endif
