#ifndef AX_TESTS_FUZZ_NMODL_H
#define AX_TESTS_FUZZ_NMODL_H

#include <stddef.h>
#include <stdint.h>

/* libFuzzer's entry point. Aborts if the input breaks a promise of the parser or the compiler. */
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

#endif
