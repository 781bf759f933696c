/* Finds the fused kernel for a simulation's mechanisms: built in, in the cache, or newly compiled.
 */
#include <stdlib.h>

#include "backend/gpu/compile.h"
#include "backend/gpu/device.h"
#include "builtin_keys.h"
#include "mechanisms/kernel_set.h"

/* The build makes both from kernels/period.cu: code for the built-in set, and source for others. */
extern const unsigned char ax_gpu_kernel_image[];
extern const ax_kernel_frame ax_gpu_frame;

#define MATCH_KEY(member, kernel_key)                                                              \
    if (key == (kernel_key))                                                                       \
        return member;

static int32_t builtin_member(uint64_t key)
{
    AX_SET_MEMBERS(MATCH_KEY)
    return -1;
}

static bool number_as_builtins(ax_backend_context *context)
{
    for (int32_t id = 0; id < context->settings.n_mechanisms; id++) {
        const ax_mechanism *mechanism = context->settings.mechanisms[id];
        context->members[id] =
            ax_has_kernels(mechanism) ? builtin_member(mechanism->kernel_key) : -1;
        if (ax_has_kernels(mechanism) && context->members[id] < 0)
            return false;
    }
    return true;
}

static int by_kernel_key(const void *a, const void *b)
{
    uint64_t first = (*(const ax_mechanism *const *)a)->kernel_key;
    uint64_t second = (*(const ax_mechanism *const *)b)->kernel_key;
    return (first > second) - (first < second);
}

static ax_kernel_mode mode_of(const ax_backend_settings *settings)
{
    if (settings->exact_timing)
        return AX_FOR_EXACT_TIMING;
    return settings->single_precision ? AX_FOR_SINGLE_PRECISION : AX_FOR_DEFAULTS;
}

/* Sorted and distinct, so that models with the same mechanisms share a cache entry. */
static char *write_own_set(ax_backend_context *context)
{
    const ax_backend_settings *settings = &context->settings;
    const ax_mechanism **set =
        AX_NEW(&context->arena, const ax_mechanism *, settings->n_mechanisms);
    if (!set)
        return NULL;
    int32_t n_used = 0, n_members = 0;
    for (int32_t id = 0; id < settings->n_mechanisms; id++) {
        context->members[id] = -1;
        if (ax_has_kernels(settings->mechanisms[id]))
            set[n_used++] = settings->mechanisms[id];
    }
    qsort((void *)set, (size_t)n_used, sizeof(const ax_mechanism *), by_kernel_key);
    for (int32_t i = 0; i < n_used; i++) {
        const ax_mechanism *mechanism = set[i];
        if (n_members == 0 || set[n_members - 1]->kernel_key != mechanism->kernel_key)
            set[n_members++] = mechanism;
        context->members[mechanism->id] = n_members - 1;
    }
    return ax_write_kernel_set(ax_gpu_frame, set, n_members, mode_of(settings));
}

static bool load(ax_backend_context *context, const void *code, ax_backend_failure *failure)
{
    cudaLibrary_t library = NULL;
    if (!AX_CUDA(failure, cudaLibraryLoadData, &library, code, NULL, NULL, 0, NULL, NULL, 0))
        return false;
    context->library = library;
    return AX_CUDA(failure, cudaLibraryGetKernel, &context->kernel, library, "ax_run_period") &&
           AX_CUDA(failure, cudaKernelSetAttributeForDevice, context->kernel,
                   cudaFuncAttributeMaxDynamicSharedMemorySize,
                   (int)context->properties.sharedMemPerBlockOptin, context->settings.device);
}

void ax_unload_program(ax_backend_context *context, bool can_use_cuda)
{
    /* There is nobody to tell of a failure here, and nothing else to try. */
    if (context->library && can_use_cuda)
        (void)cudaLibraryUnload(context->library);
    free(context->code);
    context->library = NULL;
    context->code = NULL;
}

static bool load_or_compile(ax_backend_context *context, const char *source,
                            ax_backend_failure *failure)
{
    int architecture = 10 * context->properties.major + context->properties.minor;
    ax_cache_key key = ax_device_code_key(source, architecture);
    size_t n_bytes = 0;
    ax_backend_failure ignored = {0};
    context->code = ax_cache_read(&key, &n_bytes);
    if (context->code && load(context, context->code, &ignored))
        return true;
    /* A sound entry may still not load, as when a newer toolkit than the driver's made it. */
    ax_unload_program(context, true);
    context->code = ax_compile_device_code(source, architecture, &n_bytes, failure);
    if (!context->code)
        return false;
    (void)ax_cache_write(&key, context->code, n_bytes);
    return load(context, context->code, failure);
}

bool ax_load_program(ax_backend_context *context, ax_backend_failure *failure)
{
    context->members = AX_NEW(&context->arena, int32_t, context->settings.n_mechanisms);
    if (!context->members)
        return ax_backend_out_of_memory(failure);
    if (mode_of(&context->settings) == AX_FOR_DEFAULTS && number_as_builtins(context))
        return load(context, ax_gpu_kernel_image, failure);
    char *source = write_own_set(context);
    bool loaded =
        source ? load_or_compile(context, source, failure) : ax_backend_out_of_memory(failure);
    free(source);
    return loaded;
}
