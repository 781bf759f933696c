#include "backend/gpu/device.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

bool ax_cuda_succeeded(cudaError_t status, const char *call, ax_backend_failure *failure)
{
    if (status == cudaSuccess)
        return true;
    failure->out_of_memory = status == cudaErrorMemoryAllocation;
    return ax_backend_fail(failure, "%s failed: %s (%s)", call, cudaGetErrorString(status),
                           cudaGetErrorName(status));
}

bool ax_count_devices(int32_t *count, ax_backend_failure *failure)
{
    int found = 0;
    cudaError_t status = cudaGetDeviceCount(&found);
    *count = status == cudaSuccess ? found : 0;
    if (status == cudaErrorInsufficientDriver) {
        /* CUDA's own words for this mislead where there is no driver at all. */
        return ax_backend_fail(failure,
                               "there is no NVIDIA driver, or it is too old for CUDA %d.%d",
                               CUDART_VERSION / 1000, CUDART_VERSION % 1000 / 10);
    }
    if (status == cudaSuccess && found == 0)
        status = cudaErrorNoDevice;
    return ax_cuda_succeeded(status, "cudaGetDeviceCount", failure);
}

bool ax_describe_device(int32_t index, ax_device_info *info, ax_backend_failure *failure)
{
    struct cudaDeviceProp properties;
    if (!AX_CUDA(failure, cudaGetDeviceProperties, &properties, index))
        return false;
    *info = (ax_device_info){.major = properties.major,
                             .minor = properties.minor,
                             .multiprocessors = properties.multiProcessorCount,
                             .pci_domain = properties.pciDomainID,
                             .pci_bus = properties.pciBusID,
                             .pci_device = properties.pciDeviceID,
                             .memory_bytes = (int64_t)properties.totalGlobalMem,
                             .shared_bytes_per_block = (int64_t)properties.sharedMemPerBlockOptin};
    (void)snprintf(info->name, sizeof info->name, "%s", properties.name);
    return true;
}

bool ax_enter_device(const ax_backend_context *context, ax_backend_failure *failure)
{
    if (getpid() == context->process)
        return AX_CUDA(failure, cudaSetDevice, context->settings.device);
    return ax_backend_fail(
        failure, "this simulation was made before a fork, and CUDA cannot be used after one");
}

bool ax_open_device(const ax_backend_settings *settings, ax_backend_context **out,
                    ax_backend_failure *failure)
{
    ax_backend_context *context = *out = calloc(1, sizeof *context);
    if (!context)
        return ax_backend_out_of_memory(failure);
    context->settings = *settings;
    context->process = getpid();
    return ax_make_shared_values(settings, &context->arena, &context->shared, failure) &&
           ax_enter_device(context, failure) &&
           AX_CUDA(failure, cudaGetDeviceProperties, &context->properties, settings->device) &&
           ax_load_program(context, failure);
}

void ax_close_device(ax_backend_context *context)
{
    if (!context)
        return;
    ax_unload_program(context, getpid() == context->process);
    ax_arena_release(&context->arena);
    free(context);
}

bool ax_release_buffer(ax_buffer *buffer, ax_backend_failure *failure)
{
    char *bytes = buffer->bytes;
    buffer->bytes = NULL;
    buffer->capacity = 0;
    if (!bytes)
        return true;
    return buffer->is_pinned ? AX_CUDA(failure, cudaFreeHost, bytes)
                             : AX_CUDA(failure, cudaFree, bytes);
}

bool ax_reserve_buffer(ax_backend_context *context, ax_buffer *buffer, size_t bytes,
                       ax_backend_failure *failure)
{
    if (bytes <= buffer->capacity)
        return true;
    bytes = AX_MAX(bytes, 2 * buffer->capacity);
    if (!ax_release_buffer(buffer, failure))
        return false;
    void *memory = NULL;
    context->allocations++;
    if (buffer->is_pinned ? AX_CUDA(failure, cudaMallocHost, &memory, bytes)
                          : AX_CUDA(failure, cudaMalloc, &memory, bytes)) {
        buffer->bytes = memory;
        buffer->capacity = bytes;
        return true;
    }
    size_t length = strlen(failure->message);
    (void)snprintf(failure->message + length, sizeof failure->message - length, ", for %zu bytes",
                   bytes);
    return false;
}

bool ax_check_room(ax_backend_context *context, ax_backend_failure *failure)
{
    size_t free_bytes = 0, total_bytes = 0;
    if (!AX_CUDA(failure, cudaMemGetInfo, &free_bytes, &total_bytes))
        return false;
    free_bytes += (size_t)context->allocated_bytes;
    long long needed_bytes = context->needed_bytes;
    if ((size_t)needed_bytes <= free_bytes)
        return true;
    failure->out_of_memory = true;
    return ax_backend_fail(
        failure,
        "the model needs %lld bytes of device memory, and %zu are free on %.100s; the "
        "multicore back end may have room",
        needed_bytes, free_bytes, context->properties.name);
}

bool ax_queue_copy(ax_backend_context *context, void *to, const void *from, size_t bytes,
                   enum cudaMemcpyKind direction, cudaStream_t stream, ax_backend_failure *failure)
{
    context->copies++;
    return AX_CUDA(failure, cudaMemcpyAsync, to, from, bytes, direction, stream);
}
