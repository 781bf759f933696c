#include "devices.h"

#include "block.h"
#include "calls.h"
#include "settings.h"

enum { DEFAULT_SHARED_BYTES = 48 << 10, RESERVED_SHARED_BYTES = 1024, N_MULTIPROCESSORS = 4 };

static _Thread_local int current_device;

int ax_current_device(void)
{
    return current_device;
}

bool ax_is_device(int device)
{
    return device >= 0 && device < ax_settings.n_devices;
}

size_t ax_default_shared_bytes(void)
{
    int64_t most = ax_settings.shared_bytes;
    return (size_t)(most < DEFAULT_SHARED_BYTES ? most : DEFAULT_SHARED_BYTES);
}

static cudaError_t count_devices(int *count)
{
    *count = (int)ax_settings.n_devices;
    return cudaSuccess;
}

cudaError_t cudaGetDeviceCount(int *count)
{
    return AX_CALL(count_devices(count));
}

static cudaError_t describe_device(struct cudaDeviceProp *properties, int device)
{
    if (!ax_is_device(device))
        return cudaErrorInvalidDevice;
    size_t shared_bytes = (size_t)ax_settings.shared_bytes;
    *properties = (struct cudaDeviceProp){
        .name = "emulated GPU",
        .major = (int)(ax_settings.architecture / 10),
        .minor = (int)(ax_settings.architecture % 10),
        .pciBusID = device + 1,
        .totalGlobalMem = (size_t)ax_settings.memory_bytes,
        .multiProcessorCount = N_MULTIPROCESSORS,
        .sharedMemPerBlock = ax_default_shared_bytes(),
        .sharedMemPerBlockOptin = shared_bytes,
        .sharedMemPerMultiprocessor = shared_bytes + RESERVED_SHARED_BYTES,
        .reservedSharedMemPerBlock = RESERVED_SHARED_BYTES,
        .maxThreadsPerBlock = AX_MAX_BLOCK_SIZE,
        .maxThreadsPerMultiProcessor = 2 * AX_MAX_BLOCK_SIZE,
        .warpSize = AX_WARP_SIZE,
    };
    return cudaSuccess;
}

cudaError_t cudaGetDeviceProperties(struct cudaDeviceProp *prop, int device)
{
    return AX_CALL(describe_device(prop, device));
}

static cudaError_t set_device(int device)
{
    if (!ax_is_device(device))
        return cudaErrorInvalidDevice;
    current_device = device;
    return cudaSuccess;
}

cudaError_t cudaSetDevice(int device)
{
    return AX_CALL(set_device(device));
}
