#include "support/memory.h"

#include <stdlib.h>
#include <string.h>

/* Under AddressSanitizer each array gets a chunk of its own, so that overruns are seen. */
#ifdef __SANITIZE_ADDRESS__
enum { SMALLEST_CHUNK_BYTES = 0, LARGEST_CHUNK_BYTES = 0 };
#else
enum { SMALLEST_CHUNK_BYTES = 512, LARGEST_CHUNK_BYTES = 1 << 20 };
#endif

struct ax_arena_chunk {
    struct ax_arena_chunk *older;
};

bool ax_grow(void *array_address, int64_t *capacity, int64_t needed, size_t element_bytes)
{
    int64_t wanted = AX_MAX(needed, *capacity + *capacity / 2 + 8);
    void *array = NULL;
    memcpy(&array, array_address, sizeof array);
    array = reallocarray(array, (size_t)wanted, element_bytes);
    if (!array)
        return false;
    memcpy(array_address, &array, sizeof array);
    *capacity = wanted;
    return true;
}

static size_t padding_bytes(const char *address, size_t alignment)
{
    return -(uintptr_t)address & (alignment - 1);
}

static char *add_chunk(ax_arena *arena, size_t bytes)
{
    struct ax_arena_chunk *chunk = calloc(1, sizeof *chunk + bytes);
    if (!chunk)
        return NULL;
    chunk->older = arena->chunks;
    arena->chunks = chunk;
    arena->held_bytes += bytes;
    return (char *)(chunk + 1);
}

void *ax_arena_array(ax_arena *arena, int64_t count, size_t element_bytes, size_t alignment)
{
    size_t bytes = 0;
    if (count < 0 || __builtin_mul_overflow((size_t)count, element_bytes, &bytes) ||
        bytes > PTRDIFF_MAX / 2)
        return NULL;
    arena->used_bytes += bytes;
    if (!arena->next || padding_bytes(arena->next, alignment) + bytes > arena->free_bytes) {
        /* Chunks stay a small share of the arena, which bounds the unused remainder. */
        size_t chunk_bytes = SMALLEST_CHUNK_BYTES + arena->held_bytes / 64;
        if (chunk_bytes > LARGEST_CHUNK_BYTES)
            chunk_bytes = LARGEST_CHUNK_BYTES;
        size_t padded_bytes = bytes + alignment - 1;
        if (padded_bytes + 1 > chunk_bytes / 8) {
            char *own = add_chunk(arena, padded_bytes);
            return own ? own + padding_bytes(own, alignment) : NULL;
        }
        char *fresh = add_chunk(arena, chunk_bytes);
        if (!fresh)
            return NULL;
        arena->next = fresh;
        arena->free_bytes = chunk_bytes;
    }
    size_t skipped_bytes = padding_bytes(arena->next, alignment);
    char *array = arena->next + skipped_bytes;
    arena->next = array + bytes;
    arena->free_bytes -= skipped_bytes + bytes;
    return array;
}

void *ax_arena_duplicate(ax_arena *arena, const void *elements, int64_t count, size_t element_bytes)
{
    void *copy = ax_arena_array(arena, count, element_bytes, _Alignof(double));
    return copy && count > 0 ? memcpy(copy, elements, (size_t)count * element_bytes) : copy;
}

char *ax_arena_text(ax_arena *arena, const char *text)
{
    size_t bytes = strlen(text) + 1;
    char *copy = AX_NEW(arena, char, (int64_t)bytes);
    return copy ? memcpy(copy, text, bytes) : NULL;
}

void ax_arena_release(ax_arena *arena)
{
    while (arena->chunks) {
        struct ax_arena_chunk *older = arena->chunks->older;
        free(arena->chunks);
        arena->chunks = older;
    }
    *arena = (ax_arena){0};
}
