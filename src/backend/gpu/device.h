/* The device that one simulation runs on, and checked calls to it. */
#ifndef AX_GPU_DEVICE_H
#define AX_GPU_DEVICE_H

#include <cuda_runtime_api.h>
#include <stdatomic.h>
#include <sys/types.h>

#include "backend/common/settings.h"

struct ax_backend_context {
    ax_arena arena;
    ax_backend_settings settings;
    ax_shared_values shared;
    pid_t process; /* CUDA cannot be used after fork. */
    struct cudaDeviceProp properties;

    int32_t *members; /* By mechanism id: its number in the kernel's set, or -1 if it has none. */
    char *code;       /* Unless it is built in. CUDA may read it for as long as it is loaded. */
    cudaLibrary_t library;
    cudaKernel_t kernel;

    /* Of all groups, so that a model that does not fit is refused whole. */
    atomic_llong needed_bytes, allocated_bytes;
    atomic_llong launches, copies, allocations;
};

/* True on success; otherwise it names the call and CUDA's reason. */
#define AX_CUDA(failure, function, ...) ax_cuda_succeeded(function(__VA_ARGS__), #function, failure)
bool ax_cuda_succeeded(cudaError_t status, const char *call, ax_backend_failure *failure);

bool ax_count_devices(int32_t *count, ax_backend_failure *failure);
bool ax_describe_device(int32_t index, ax_device_info *info, ax_backend_failure *failure);

bool ax_open_device(const ax_backend_settings *settings, ax_backend_context **out,
                    ax_backend_failure *failure);
void ax_close_device(ax_backend_context *context);

/* program.c: loads the fused kernel for the settings' mechanisms, and numbers them as its members.
 */
bool ax_load_program(ax_backend_context *context, ax_backend_failure *failure);
void ax_unload_program(ax_backend_context *context, bool can_use_cuda);

/* The current device belongs to a thread, so every entry into the back end begins with this. */
bool ax_enter_device(const ax_backend_context *context, ax_backend_failure *failure);

/* Memory on the device, or pinned on the host. Zero-initialised, it is empty. */
typedef struct ax_buffer {
    char *bytes;
    size_t capacity;
    bool is_pinned;
} ax_buffer;

/* Grows the buffer geometrically if it is too small, and then loses its contents. */
bool ax_reserve_buffer(ax_backend_context *context, ax_buffer *buffer, size_t bytes,
                       ax_backend_failure *failure);
bool ax_release_buffer(ax_buffer *buffer, ax_backend_failure *failure);

bool ax_queue_copy(ax_backend_context *context, void *to, const void *from, size_t bytes,
                   enum cudaMemcpyKind direction, cudaStream_t stream, ax_backend_failure *failure);

/* False, with the bytes needed and free, unless the groups not yet on the device fit there. */
bool ax_check_room(ax_backend_context *context, ax_backend_failure *failure);

#endif
