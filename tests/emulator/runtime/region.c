#include "region.h"

#include <stdint.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "fault.h"

enum { GUARD_BYTES = 64 << 10 };

/* Not all ones or all zeros, which programs use as starting values. */
static unsigned char poison_at(const unsigned char *address)
{
    static const uint32_t word = 0x7FF5A5A5;
    return ((const unsigned char *)&word)[(uintptr_t)address % sizeof word];
}

void ax_poison(void *start, size_t bytes)
{
    unsigned char *memory = start;
    size_t done = 0;
    for (; done < bytes && done < sizeof(uint32_t); done++)
        memory[done] = poison_at(memory + done);
    for (; done < bytes; done *= 2)
        memcpy(memory + done, memory, done < bytes - done ? done : bytes - done);
}

static bool is_poison(const unsigned char *memory, size_t bytes)
{
    size_t head = 0;
    for (; head < bytes && head < sizeof(uint32_t); head++)
        if (memory[head] != poison_at(memory + head))
            return false;
    return memcmp(memory, memory + head, bytes - head) == 0;
}

static size_t round_up(size_t bytes, size_t unit)
{
    return (bytes + unit - 1) / unit * unit;
}

bool ax_region_map(ax_region *region, size_t bytes, size_t alignment)
{
    if (bytes > SIZE_MAX / 2)
        return false;
    size_t page_bytes = round_up(bytes, (size_t)sysconf(_SC_PAGESIZE));
    unsigned char *mapping = mmap(NULL, GUARD_BYTES + page_bytes + GUARD_BYTES, PROT_NONE,
                                  MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (mapping == MAP_FAILED)
        return false;
    unsigned char *pages = mapping + GUARD_BYTES;
    *region = (ax_region){.start = pages + page_bytes - round_up(bytes, alignment),
                          .pages = pages,
                          .bytes = bytes,
                          .page_bytes = page_bytes};
    if (mprotect(pages, page_bytes, PROT_READ | PROT_WRITE) != 0) {
        ax_region_unmap(region);
        return false;
    }
    ax_poison(pages, page_bytes);
    return true;
}

bool ax_region_reuse(ax_region *region, size_t bytes, size_t alignment)
{
    if (round_up(bytes, (size_t)sysconf(_SC_PAGESIZE)) != region->page_bytes)
        return false;
    region->start = region->pages + region->page_bytes - round_up(bytes, alignment);
    region->bytes = bytes;
    ax_poison(region->pages, region->page_bytes);
    return true;
}

void ax_region_unmap(const ax_region *region)
{
    munmap(region->pages - GUARD_BYTES, GUARD_BYTES + region->page_bytes + GUARD_BYTES);
}

void ax_region_retire(const ax_region *region)
{
    if (mmap(region->pages, region->page_bytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED,
             -1, 0) == MAP_FAILED)
        ax_fault("the host could not release %zu bytes", region->bytes);
}

void ax_region_set_accessible(const ax_region *region, bool accessible)
{
    int protection = accessible ? PROT_READ | PROT_WRITE : PROT_NONE;
    if (mprotect(region->pages, region->page_bytes, protection) != 0)
        ax_fault("the host could not change the protection of %zu bytes", region->bytes);
}

bool ax_region_is_intact(const ax_region *region)
{
    size_t before = (size_t)(region->start - region->pages);
    return is_poison(region->pages, before) &&
           is_poison(region->start + region->bytes, region->page_bytes - before - region->bytes);
}
