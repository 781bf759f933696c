/* Chooses among the compiled kernels at run time. */
#include <stdlib.h>
#include <string.h>

#include "backend/common/failure.h"
#include "backend/multicore/tile.h"

extern const ax_isa ax_isa_baseline, ax_isa_avx2, ax_isa_avx512;

enum { BASELINE, AVX2, AVX512, N_LEVELS };

static const ax_isa *best_up_to(int level)
{
#ifdef __x86_64__
    if (level >= AVX512 && __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512dq"))
        return &ax_isa_avx512;
    if (level >= AVX2 && __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma"))
        return &ax_isa_avx2;
#endif
    (void)level;
    return &ax_isa_baseline;
}

const ax_isa *ax_choose_isa(ax_backend_failure *failure)
{
    static const char *const names[N_LEVELS] = {"baseline", "avx2", "avx512"};
    const char *cap = getenv("AXIL_ISA");
    if (!cap || !*cap)
        return best_up_to(AVX512);
    for (int level = 0; level < N_LEVELS; level++)
        if (strcmp(cap, names[level]) == 0)
            return best_up_to(level);
    ax_backend_fail(failure, "AXIL_ISA is \"%s\"; expected baseline, avx2 or avx512", cap);
    return NULL;
}

const char *ax_multicore_processor(ax_backend_failure *failure)
{
    const ax_isa *isa = ax_choose_isa(failure);
    return isa ? isa->name : NULL;
}
