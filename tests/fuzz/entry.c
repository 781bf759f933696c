/* libFuzzer's entry point, for the target that AX_FUZZ_TARGET names. */
#include <sys/sysinfo.h>

#include "targets.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    AX_FUZZ_TARGET(data, size);
    return 0;
}

/* The machine seems small, so that large models are refused and take no time. */
int sysinfo(struct sysinfo *info)
{
    *info = (struct sysinfo){.totalram = 16, .mem_unit = 1 << 20};
    return 0;
}
