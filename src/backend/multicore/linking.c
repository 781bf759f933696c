#include "backend/multicore/linking.h"

#include <stdlib.h>

#include "backend/common/failure.h"
#include "mechanisms/kernel_set.h"

/* kernels/mechanisms.c, as the build embeds it. */
extern const ax_kernel_frame ax_multicore_frame;

/* NULL for a mechanism that must be compiled. */
static ax_block_kernel *const *ready_kernels(const ax_isa *isa, const ax_mechanism *mechanism)
{
    static ax_block_kernel *const none[AX_N_PHASES] = {NULL};
    if (!ax_has_kernels(mechanism))
        return none;
    for (int32_t member = 0; member < isa->built_in->count; member++)
        if (isa->built_in->keys[member] == mechanism->kernel_key)
            return isa->built_in->kernels[member];
    return NULL;
}

/* Each gets a unit of its own, so that the cache serves it in any company. */
static bool write_requests(const ax_isa *isa, const ax_mechanism *const *mechanisms,
                           int32_t n_mechanisms, ax_linked_kernels *linked)
{
    for (int32_t m = 0; m < n_mechanisms; m++) {
        linked->of_mechanism[m] = ready_kernels(isa, mechanisms[m]);
        if (linked->of_mechanism[m])
            continue;
        ax_kernel_mode mode = mechanisms[m]->exact_timing ? AX_FOR_EXACT_TIMING : AX_FOR_DEFAULTS;
        char *source = ax_write_kernel_set(ax_multicore_frame, &mechanisms[m], 1, mode);
        if (!source)
            return false;
        linked->loaded[linked->n_loaded++] =
            (ax_native_request){.source = source, .name = mechanisms[m]->name};
    }
    return true;
}

bool ax_link_kernels(const ax_isa *isa, const ax_mechanism *const *mechanisms, int32_t n_mechanisms,
                     ax_linked_kernels *out, ax_backend_failure *failure)
{
    *out = (ax_linked_kernels){0};
    out->of_mechanism = AX_NEW(&out->arena, ax_block_kernel *const *, n_mechanisms);
    out->loaded = AX_NEW(&out->arena, ax_native_request, n_mechanisms);
    if (!out->of_mechanism || !out->loaded || !write_requests(isa, mechanisms, n_mechanisms, out))
        return ax_backend_out_of_memory(failure);
    if (out->n_loaded > 0 &&
        !ax_load_native(out->loaded, out->n_loaded, isa->name, "ax_native_tables", failure))
        return false;
    const ax_native_request *next = out->loaded;
    for (int32_t m = 0; m < n_mechanisms; m++)
        if (!out->of_mechanism[m])
            out->of_mechanism[m] = ((const ax_kernel_tables *)next++->symbol)->kernels[0];
    return true;
}

void ax_unlink_kernels(ax_linked_kernels *linked)
{
    for (int32_t i = 0; i < linked->n_loaded; i++) {
        ax_unload_native(linked->loaded[i].library);
        free((void *)linked->loaded[i].source);
    }
    ax_arena_release(&linked->arena);
}

bool ax_multicore_compile(const ax_mechanism *const *mechanisms, int32_t n_mechanisms,
                          ax_backend_failure *failure)
{
    const ax_isa *isa = ax_choose_isa(failure);
    if (!isa)
        return false;
    ax_linked_kernels linked;
    bool compiled = ax_link_kernels(isa, mechanisms, n_mechanisms, &linked, failure);
    ax_unlink_kernels(&linked);
    return compiled;
}
