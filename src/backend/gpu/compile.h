/* Compiles the fused kernel's source for one device. */
#ifndef AX_GPU_COMPILE_H
#define AX_GPU_COMPILE_H

#include "backend/backend.h"
#include "support/cache.h"

/* An architecture is ten times the compute capability, as in sm_90. */
ax_cache_key ax_device_code_key(const char *source, int architecture);

/* A cubin, or PTX for a device newer than NVRTC. From malloc; NULL on failure. */
char *ax_compile_device_code(const char *source, int architecture, size_t *n_bytes,
                             ax_backend_failure *failure);

#endif
