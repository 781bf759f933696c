#include "allocations.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include "calls.h"
#include "devices.h"
#include "fault.h"
#include "region.h"
#include "settings.h"
#include "streams.h"

enum { ALIGNMENT = 256 };

typedef struct allocation {
    struct allocation *next;
    ax_region region;
    ax_memory_kind kind;
    int device;
    bool is_open, has_key, address_uploaded;
} allocation;

static allocation *allocations;
static size_t used_bytes[AX_MAX_DEVICES];
static uintptr_t lowest_address = UINTPTR_MAX, highest_address;
/* A protection key opens a device's memory to one thread without a system call. Zero: none yet. */
static int keys[AX_MAX_DEVICES];
static bool key_is_turned[AX_MAX_DEVICES];

/* The address just past the end counts, since an empty array may lie there. */
static allocation *find(uintptr_t address)
{
    if (address < lowest_address || address > highest_address)
        return NULL;
    for (allocation *each = allocations; each; each = each->next)
        if (address - (uintptr_t)each->region.start <= each->region.bytes)
            return each;
    return NULL;
}

static allocation *find_device_memory_named_at(const void *data, size_t offset)
{
    uintptr_t address = 0;
    memcpy(&address, (const char *)data + offset, sizeof address);
    allocation *found = find(address);
    return found && found->kind == AX_DEVICE_MEMORY ? found : NULL;
}

ax_memory_kind ax_memory_kind_at(const void *address)
{
    const allocation *found = find((uintptr_t)address);
    return found ? found->kind : AX_PAGEABLE_MEMORY;
}

static const char *name_of(ax_memory_kind kind)
{
    return kind == AX_DEVICE_MEMORY ? "device" : "pinned";
}

static allocation *require(ax_memory_kind kind, const void *start, size_t bytes, const char *role)
{
    allocation *found = find((uintptr_t)start);
    if (!found || found->kind != kind)
        ax_fault("%s is %p, which is not %s memory", role, start, name_of(kind));
    size_t offset = (size_t)((const unsigned char *)start - found->region.start);
    if (bytes > found->region.bytes - offset)
        ax_fault("%s overruns %s memory: %zu bytes at offset %zu of %zu", role, name_of(kind),
                 bytes, offset, found->region.bytes);
    return found;
}

void ax_require_range(ax_memory_kind kind, const void *start, size_t bytes, const char *role)
{
    require(kind, start, bytes, role);
}

/* Not every processor has keys, and the pages' own protection serves otherwise. */
static void lock_allocation(allocation *memory)
{
    int *key = &keys[memory->device];
    if (*key == 0)
        *key = pkey_alloc(0, PKEY_DISABLE_ACCESS);
    memory->has_key = *key > 0 && pkey_mprotect(memory->region.pages, memory->region.page_bytes,
                                                PROT_READ | PROT_WRITE, *key) == 0;
    if (!memory->has_key)
        ax_region_set_accessible(&memory->region, false);
}

static void turn_key(int device, bool open)
{
    if (key_is_turned[device] != open &&
        pkey_set(keys[device], open ? 0 : PKEY_DISABLE_ACCESS) != 0)
        ax_fault("the host could not change the protection of device %d", device);
    key_is_turned[device] = open;
}

static void open_allocation(allocation *memory)
{
    if (memory->has_key)
        turn_key(memory->device, true);
    else if (!memory->is_open)
        ax_region_set_accessible(&memory->region, true);
    memory->is_open = true;
}

void ax_open_device_range(const void *start, size_t bytes, const char *role)
{
    open_allocation(require(AX_DEVICE_MEMORY, start, bytes, role));
}

void ax_note_uploaded_addresses(const void *data, size_t bytes)
{
    for (size_t at = 0; at + sizeof(void *) <= bytes; at += sizeof(void *)) {
        allocation *named = find_device_memory_named_at(data, at);
        if (named)
            named->address_uploaded = true;
    }
}

void ax_open_for_kernel(int device, const void *argument, size_t bytes)
{
    for (size_t at = 0; at + sizeof(void *) <= bytes; at += sizeof(void *)) {
        allocation *named = find_device_memory_named_at(argument, at);
        if (named && named->device == device)
            open_allocation(named);
    }
    for (allocation *each = allocations; each; each = each->next)
        if (each->address_uploaded && each->device == device)
            open_allocation(each);
}

void ax_close_device_memory(const char *work)
{
    for (allocation *each = allocations; each; each = each->next) {
        if (!each->is_open)
            continue;
        if (!ax_region_is_intact(&each->region))
            ax_fault("%s wrote outside %zu bytes of device memory", work, each->region.bytes);
        if (!each->has_key)
            ax_region_set_accessible(&each->region, false);
        each->is_open = false;
    }
    for (int device = 0; device < AX_MAX_DEVICES; device++)
        turn_key(device, false);
}

static size_t free_bytes(void)
{
    return (size_t)ax_settings.memory_bytes - used_bytes[ax_current_device()];
}

static cudaError_t allocate(ax_memory_kind kind, void **out, size_t bytes)
{
    *out = NULL;
    if (bytes == 0)
        return cudaSuccess;
    if (kind == AX_DEVICE_MEMORY && bytes > free_bytes())
        return cudaErrorMemoryAllocation;
    ax_region region;
    allocation *memory = malloc(sizeof *memory);
    if (!memory || !ax_region_map(&region, bytes, ALIGNMENT)) {
        free(memory);
        return cudaErrorMemoryAllocation;
    }
    *memory = (allocation){
        .next = allocations, .region = region, .kind = kind, .device = ax_current_device()};
    allocations = memory;
    if (kind == AX_DEVICE_MEMORY) {
        lock_allocation(memory);
        used_bytes[memory->device] += bytes;
    }
    uintptr_t start = (uintptr_t)region.start;
    lowest_address = start < lowest_address ? start : lowest_address;
    highest_address = start + bytes > highest_address ? start + bytes : highest_address;
    ax_counts.allocations++;
    ax_counts.live_allocations++;
    *out = region.start;
    return cudaSuccess;
}

static cudaError_t release(ax_memory_kind kind, const void *start)
{
    if (!start)
        return cudaSuccess;
    ax_finish_all_streams();
    allocation **link = &allocations;
    while (*link && (*link)->region.start != start)
        link = &(*link)->next;
    allocation *memory = *link;
    if (!memory || memory->kind != kind)
        ax_fault("freeing %p, which is not an allocation of %s memory", start, name_of(kind));
    if (kind == AX_DEVICE_MEMORY)
        used_bytes[memory->device] -= memory->region.bytes;
    else if (!ax_region_is_intact(&memory->region))
        ax_fault("the host wrote outside %zu bytes of pinned memory", memory->region.bytes);
    *link = memory->next;
    ax_region_retire(&memory->region);
    free(memory);
    ax_counts.live_allocations--;
    return cudaSuccess;
}

static cudaError_t measure(size_t *available, size_t *total)
{
    *available = free_bytes();
    *total = (size_t)ax_settings.memory_bytes;
    return cudaSuccess;
}

cudaError_t cudaMalloc(void **devPtr, size_t size)
{
    return AX_CALL(allocate(AX_DEVICE_MEMORY, devPtr, size));
}

cudaError_t cudaMallocHost(void **ptr, size_t size)
{
    return AX_CALL(allocate(AX_PINNED_MEMORY, ptr, size));
}

cudaError_t cudaFree(void *devPtr)
{
    return AX_FINISHING_CALL(release(AX_DEVICE_MEMORY, devPtr));
}

cudaError_t cudaFreeHost(void *ptr)
{
    return AX_FINISHING_CALL(release(AX_PINNED_MEMORY, ptr));
}

cudaError_t cudaMemGetInfo(size_t *free, size_t *total)
{
    return AX_CALL(measure(free, total));
}
