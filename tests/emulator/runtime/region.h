/* Poisoned memory between two inaccessible guards. It ends as near the second as its alignment
 * allows, and the margins that remain show whether they were written. */
#ifndef AX_EMULATOR_REGION_H
#define AX_EMULATOR_REGION_H

#include <stdbool.h>
#include <stddef.h>

typedef struct ax_region {
    unsigned char *start, *pages;
    size_t bytes, page_bytes;
} ax_region;

/* Writes what is a NaN as a float or double, and far too large as a count or index. */
void ax_poison(void *start, size_t bytes);

bool ax_region_map(ax_region *region, size_t bytes, size_t alignment);
/* As if mapped anew, unless that takes another number of pages. */
bool ax_region_reuse(ax_region *region, size_t bytes, size_t alignment);
void ax_region_unmap(const ax_region *region);
/* Gives up the memory but not the addresses, so that a stale pointer never becomes valid. */
void ax_region_retire(const ax_region *region);

void ax_region_set_accessible(const ax_region *region, bool accessible);
bool ax_region_is_intact(const ax_region *region);

#endif
