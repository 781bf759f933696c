/* Growable arrays, and arenas for data that is freed all at once. */
#ifndef AX_SUPPORT_MEMORY_H
#define AX_SUPPORT_MEMORY_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define AX_COUNT_OF(array) ((int)(sizeof(array) / sizeof(array)[0]))
#define AX_MIN(a, b) ((a) < (b) ? (a) : (b))
#define AX_MAX(a, b) ((a) > (b) ? (a) : (b))

enum { AX_CACHE_LINE_BYTES = 64 };

/* Makes room for `needed` elements in a malloc'ed array whose capacity is an int64_t, growing
 * geometrically. On failure it is false and the array is unchanged. */
#define AX_RESERVE(array, capacity, needed)                                                        \
    ((int64_t)(needed) <= (capacity) ||                                                            \
     ax_grow(&(array), &(capacity), (int64_t)(needed), sizeof *(array)))
bool ax_grow(void *array_address, int64_t *capacity, int64_t needed, size_t element_bytes);

/* Zero-initialised, this is an empty arena. One thread at a time may use it. */
typedef struct ax_arena {
    struct ax_arena_chunk *chunks;
    char *next;
    size_t free_bytes, held_bytes, used_bytes;
} ax_arena;

/* Zeroed memory, or NULL. A count of zero succeeds. */
#define AX_NEW(arena, type, count)                                                                 \
    ((type *)ax_arena_array(arena, count, sizeof(type), _Alignof(type)))
void *ax_arena_array(ax_arena *arena, int64_t count, size_t element_bytes, size_t alignment);
/* A copy of the elements, or NULL. */
#define AX_DUPLICATE(arena, elements, count)                                                       \
    ax_arena_duplicate(arena, (const void *)(elements), count, sizeof *(elements))
void *ax_arena_duplicate(ax_arena *arena, const void *elements, int64_t count,
                         size_t element_bytes);
char *ax_arena_text(ax_arena *arena, const char *text);
void ax_arena_release(ax_arena *arena);

#endif
