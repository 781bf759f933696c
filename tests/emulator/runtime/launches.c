/* Libraries, their kernels, and launches. */
#include <stdlib.h>
#include <string.h>

#include "allocations.h"
#include "block.h"
#include "calls.h"
#include "devices.h"
#include "fault.h"
#include "images.h"
#include "settings.h"
#include "streams.h"

struct CUkern_st {
    const ax_emulated_kernel *code;
    size_t max_shared_bytes[AX_MAX_DEVICES];
};

struct CUlib_st {
    cudaLibrary_t next;
    void *image;
    size_t n_kernels;
    struct CUkern_st kernels[];
};

typedef struct launch {
    ax_work work;
    ax_grid grid;
    int device;
    max_align_t argument[];
} launch;

static cudaLibrary_t libraries;

static cudaLibrary_t *link_to(cudaLibrary_t library)
{
    for (cudaLibrary_t *link = &libraries; *link; link = &(*link)->next)
        if (*link == library)
            return link;
    ax_fault("%p is not a loaded library", (void *)library);
}

static cudaKernel_t require_kernel(const void *handle)
{
    for (cudaLibrary_t library = libraries; library; library = library->next)
        for (size_t i = 0; i < library->n_kernels; i++)
            if (&library->kernels[i] == handle)
                return &library->kernels[i];
    ax_fault("%p is not a kernel of a loaded library", handle);
}

static cudaError_t load(cudaLibrary_t *out, const void *image, unsigned n_options)
{
    if (n_options > 0)
        ax_fault("options for loading a library are not emulated");
    if (!image)
        return cudaErrorInvalidValue;
    void *handle = NULL;
    const ax_emulated_kernel *kernels = ax_open_image(image, &handle);
    if (!kernels)
        return cudaErrorInvalidKernelImage;
    size_t n_kernels = 0;
    while (kernels[n_kernels].name)
        n_kernels++;
    cudaLibrary_t library = malloc(sizeof(struct CUlib_st) + n_kernels * sizeof(struct CUkern_st));
    if (!library) {
        ax_close_image(handle);
        return cudaErrorMemoryAllocation;
    }
    library->image = handle;
    library->next = libraries;
    library->n_kernels = n_kernels;
    for (size_t i = 0; i < n_kernels; i++) {
        library->kernels[i].code = &kernels[i];
        for (int device = 0; device < AX_MAX_DEVICES; device++)
            library->kernels[i].max_shared_bytes[device] = ax_default_shared_bytes();
    }
    *out = libraries = library;
    ax_counts.live_libraries++;
    return cudaSuccess;
}

static cudaError_t unload(cudaLibrary_t library)
{
    ax_finish_all_streams();
    cudaLibrary_t *link = link_to(library);
    *link = (*link)->next;
    ax_close_image(library->image);
    free(library);
    ax_counts.live_libraries--;
    return cudaSuccess;
}

static cudaError_t find_kernel(cudaKernel_t *out, cudaLibrary_t handle, const char *name)
{
    cudaLibrary_t library = *link_to(handle);
    for (size_t i = 0; i < library->n_kernels; i++) {
        if (strcmp(library->kernels[i].code->name, name) == 0) {
            *out = &library->kernels[i];
            return cudaSuccess;
        }
    }
    return cudaErrorSymbolNotFound;
}

static cudaError_t set_attribute(cudaKernel_t kernel, enum cudaFuncAttribute attribute, int value,
                                 int device)
{
    if (!ax_is_device(device))
        return cudaErrorInvalidDevice;
    if (attribute == cudaFuncAttributePreferredSharedMemoryCarveout)
        return value >= -1 && value <= 100 ? cudaSuccess : cudaErrorInvalidValue;
    if (attribute != cudaFuncAttributeMaxDynamicSharedMemorySize)
        ax_fault("kernel attribute %d is not emulated", attribute);
    if (value < 0 || value > ax_settings.shared_bytes)
        return cudaErrorInvalidValue;
    require_kernel(kernel)->max_shared_bytes[device] = (size_t)value;
    return cudaSuccess;
}

static void run_launch(const ax_work *work)
{
    const launch *queued = (const launch *)work;
    ax_open_for_kernel(queued->device, queued->argument, queued->grid.kernel->argument_bytes);
    ax_run_grid(&queued->grid);
    ax_close_device_memory(queued->grid.kernel->name);
}

static cudaError_t queue_launch(const void *handle, dim3 blocks, dim3 threads, const void *argument,
                                size_t shared_bytes, cudaStream_t stream)
{
    cudaKernel_t kernel = require_kernel(handle);
    int device = ax_current_device();
    if (ax_stream_device(stream) != device)
        return cudaErrorInvalidResourceHandle;
    if (!blocks.x || !blocks.y || !blocks.z || !threads.x || !threads.y || !threads.z ||
        blocks.x > INT32_MAX || threads.x > AX_MAX_BLOCK_SIZE)
        return cudaErrorInvalidConfiguration;
    if (blocks.y > 1 || blocks.z > 1 || threads.y > 1 || threads.z > 1)
        ax_fault("only launches in one dimension are emulated");
    if (threads.x > kernel->code->max_block_size || shared_bytes > kernel->max_shared_bytes[device])
        return cudaErrorInvalidValue;

    launch *queued = malloc(sizeof *queued + kernel->code->argument_bytes);
    if (!queued)
        return cudaErrorMemoryAllocation;
    *queued = (launch){.work.run = run_launch,
                       .grid = {kernel->code, queued->argument, blocks.x, threads.x, shared_bytes},
                       .device = device};
    memcpy(queued->argument, argument, kernel->code->argument_bytes);
    ax_enqueue(stream, &queued->work);
    ax_counts.launches++;
    return cudaSuccess;
}

/* NOLINTBEGIN(readability-non-const-parameter): CUDA's declaration. */
cudaError_t cudaLibraryLoadData(cudaLibrary_t *library, const void *code,
                                enum cudaJitOption *jitOptions, void **jitOptionsValues,
                                unsigned int numJitOptions, enum cudaLibraryOption *libraryOptions,
                                void **libraryOptionValues, unsigned int numLibraryOptions)
{
    (void)jitOptions, (void)jitOptionsValues, (void)libraryOptions, (void)libraryOptionValues;
    return AX_CALL(load(library, code, numJitOptions + numLibraryOptions));
}
/* NOLINTEND(readability-non-const-parameter) */

cudaError_t cudaLibraryUnload(cudaLibrary_t library)
{
    return AX_FINISHING_CALL(unload(library));
}

cudaError_t cudaLibraryGetKernel(cudaKernel_t *pKernel, cudaLibrary_t library, const char *name)
{
    return AX_CALL(find_kernel(pKernel, library, name));
}

cudaError_t cudaKernelSetAttributeForDevice(cudaKernel_t kernel, enum cudaFuncAttribute attr,
                                            int value, int device)
{
    return AX_CALL(set_attribute(kernel, attr, value, device));
}

cudaError_t cudaLaunchKernel(const void *func, dim3 gridDim, dim3 blockDim, void **args,
                             size_t sharedMem, cudaStream_t stream)
{
    return AX_CALL(queue_launch(func, gridDim, blockDim, args[0], sharedMem, stream));
}
