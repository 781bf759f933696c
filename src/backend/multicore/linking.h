/* Finds each mechanism's kernels among the built-in ones, or compiles and loads them. */
#ifndef AX_MULTICORE_LINKING_H
#define AX_MULTICORE_LINKING_H

#include "backend/multicore/native.h"
#include "backend/multicore/tile.h"

typedef struct ax_linked_kernels {
    ax_arena arena;
    ax_block_kernel *const **of_mechanism; /* As the mechanisms were given, then by phase. */
    ax_native_request *loaded;
    int32_t n_loaded;
} ax_linked_kernels;

/* A mechanism may be NULL. The caller unlinks *out either way. */
bool ax_link_kernels(const ax_isa *isa, const ax_mechanism *const *mechanisms, int32_t n_mechanisms,
                     ax_linked_kernels *out, ax_backend_failure *failure);
void ax_unlink_kernels(ax_linked_kernels *linked);

#endif
