/* Each target gives any bytes to one reader, and aborts if that breaks a promise. */
#ifndef AX_TESTS_FUZZ_TARGETS_H
#define AX_TESTS_FUZZ_TARGETS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "axil/axil.h"

typedef void fuzz_target(const uint8_t *data, size_t size);

fuzz_target fuzz_parser, fuzz_compiler;

/* These write in the working directory, which must hold a copy of seeds/network. */
fuzz_target fuzz_swc, fuzz_asc, fuzz_csv, fuzz_npy, fuzz_model, fuzz_checkpoint;

void require(bool holds, const char *promise, const axil_error *error);

/* Requires success, or else a refusal whose message has `part`. Destroys the error. */
bool succeeded(axil_status status, axil_error *error, const char *part);

#endif
