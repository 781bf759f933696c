/* Fills and copies. Until a copy has run, its pinned source must not
 * change and its destination on the host holds poison. A pageable source is staged at once, as CUDA
 * stages it. A copy to pageable memory only might be synchronous in CUDA, so here it is not. */
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#include "allocations.h"
#include "calls.h"
#include "fault.h"
#include "region.h"
#include "streams.h"

typedef struct copy {
    ax_work work;
    void *destination;
    const void *source, *host_side;
    size_t bytes;
    bool source_must_hold;
    unsigned char source_when_queued[];
} copy;

typedef struct fill {
    ax_work work;
    void *destination;
    size_t bytes;
    int value;
} fill;

static void run_upload(const ax_work *work)
{
    const copy *upload = (const copy *)work;
    if (upload->source_must_hold &&
        memcmp(upload->source, upload->source_when_queued, upload->bytes) != 0)
        ax_fault("the pinned source of a copy of %zu bytes changed before synchronisation",
                 upload->bytes);
    ax_open_device_range(upload->destination, upload->bytes, "a copy's destination");
    memcpy(upload->destination, upload->source, upload->bytes);
    ax_note_uploaded_addresses(upload->source, upload->bytes);
    ax_close_device_memory("a copy");
}

static void run_download(const ax_work *work)
{
    const copy *download = (const copy *)work;
    ax_open_device_range(download->source, download->bytes, "a copy's source");
    memcpy(download->destination, download->source, download->bytes);
    ax_close_device_memory("a copy");
}

static void run_device_copy(const ax_work *work)
{
    const copy *job = (const copy *)work;
    ax_open_device_range(job->source, job->bytes, "a copy's source");
    ax_open_device_range(job->destination, job->bytes, "a copy's destination");
    memcpy(job->destination, job->source, job->bytes);
    ax_close_device_memory("a copy");
}

/* Copies in one stream are ordered, so they may share memory on the host. */
static bool waiting_copy_uses(cudaStream_t stream, void (*direction)(const ax_work *),
                              const void *host_side, size_t bytes)
{
    uintptr_t start = (uintptr_t)host_side;
    for (const ax_work *work = ax_first_waiting(stream); work; work = work->next) {
        if (work->run != direction)
            continue;
        const copy *other = (const copy *)work;
        uintptr_t other_start = (uintptr_t)other->host_side;
        if (start < other_start + other->bytes && other_start < start + bytes)
            return true;
    }
    return false;
}

static bool check_host_side(const void *start, size_t bytes, const char *role)
{
    ax_memory_kind kind = ax_memory_kind_at(start);
    if (kind == AX_DEVICE_MEMORY)
        ax_fault("%s is device memory, but the copy's kind says host", role);
    if (kind == AX_PINNED_MEMORY)
        ax_require_range(kind, start, bytes, role);
    else
        ax_counts.pageable_copies++;
    return kind == AX_PINNED_MEMORY;
}

static copy *new_upload(void *destination, const void *source, size_t bytes, cudaStream_t stream)
{
    ax_require_range(AX_DEVICE_MEMORY, destination, bytes, "a copy's destination");
    bool is_pinned = check_host_side(source, bytes, "a copy's source");
    copy *upload = malloc(sizeof *upload + bytes);
    if (!upload)
        return NULL;
    bool is_awaited = waiting_copy_uses(stream, run_download, source, bytes);
    *upload = (copy){.work.run = run_upload,
                     .destination = destination,
                     .source = is_pinned || is_awaited ? source : upload->source_when_queued,
                     .host_side = source,
                     .bytes = bytes,
                     .source_must_hold = is_pinned && !is_awaited};
    memcpy(upload->source_when_queued, source, bytes);
    return upload;
}

static copy *new_download(void *destination, const void *source, size_t bytes, cudaStream_t stream)
{
    ax_require_range(AX_DEVICE_MEMORY, source, bytes, "a copy's source");
    check_host_side(destination, bytes, "a copy's destination");
    copy *download = malloc(sizeof *download);
    if (!download)
        return NULL;
    *download = (copy){.work.run = run_download,
                       .destination = destination,
                       .source = source,
                       .host_side = destination,
                       .bytes = bytes};
    if (!waiting_copy_uses(stream, run_upload, destination, bytes))
        ax_poison(destination, bytes);
    return download;
}

static copy *new_device_copy(void *destination, const void *source, size_t bytes)
{
    ax_require_range(AX_DEVICE_MEMORY, source, bytes, "a copy's source");
    ax_require_range(AX_DEVICE_MEMORY, destination, bytes, "a copy's destination");
    copy *job = malloc(sizeof *job);
    if (job)
        *job = (copy){.work.run = run_device_copy,
                      .destination = destination,
                      .source = source,
                      .bytes = bytes};
    return job;
}

static cudaError_t queue_copy(void *destination, const void *source, size_t bytes,
                              enum cudaMemcpyKind kind, cudaStream_t stream)
{
    if (kind != cudaMemcpyHostToDevice && kind != cudaMemcpyDeviceToHost &&
        kind != cudaMemcpyDeviceToDevice)
        ax_fault("a copy's kind is %d; only those to, from and within a device are emulated", kind);
    if (bytes == 0)
        return cudaSuccess;
    copy *queued = kind == cudaMemcpyHostToDevice ? new_upload(destination, source, bytes, stream)
                   : kind == cudaMemcpyDeviceToHost
                       ? new_download(destination, source, bytes, stream)
                       : new_device_copy(destination, source, bytes);
    if (!queued)
        return cudaErrorMemoryAllocation;
    ax_enqueue(stream, &queued->work);
    ax_counts.copies++;
    return cudaSuccess;
}

cudaError_t cudaMemcpyAsync(void *dst, const void *src, size_t count, enum cudaMemcpyKind kind,
                            cudaStream_t stream)
{
    return AX_CALL(queue_copy(dst, src, count, kind, stream));
}

static void run_fill(const ax_work *work)
{
    const fill *job = (const fill *)work;
    ax_open_device_range(job->destination, job->bytes, "a fill's destination");
    memset(job->destination, job->value, job->bytes);
    ax_close_device_memory("a fill");
}

static cudaError_t queue_fill(void *destination, int value, size_t bytes, cudaStream_t stream)
{
    if (bytes == 0)
        return cudaSuccess;
    fill *queued = malloc(sizeof *queued);
    if (!queued)
        return cudaErrorMemoryAllocation;
    *queued = (fill){{.run = run_fill}, destination, bytes, value};
    ax_enqueue(stream, &queued->work);
    return cudaSuccess;
}

cudaError_t cudaMemsetAsync(void *devPtr, int value, size_t count, cudaStream_t stream)
{
    return AX_CALL(queue_fill(devPtr, value, count, stream));
}
