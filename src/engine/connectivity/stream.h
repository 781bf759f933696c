/* Random streams for wiring and generators. Each is a pure function of the seed and of what it is
 * for, so any thread of any rank can make any of them, and seek in it. */
#ifndef AX_ENGINE_CONNECTIVITY_STREAM_H
#define AX_ENGINE_CONNECTIVITY_STREAM_H

#include <math.h>
#include <stdint.h>

#include "support/digest.h"

/* Changing a value here changes every model's draws. */
typedef enum {
    AX_FOR_POSITIONS = 1,
    AX_FOR_SOURCES = 2,
    AX_FOR_WEIGHTS = 3,
    AX_FOR_DELAYS = 4,
    AX_FOR_SITES = 5,
    AX_FOR_JUNCTIONS = 6,
    AX_FOR_CONDUCTANCES = 7,
    AX_FOR_TRAINS = 8,
    AX_FOR_DRIVES = 9,
    AX_FOR_TRIALS = 10
} ax_purpose;

typedef struct ax_random_block {
    uint64_t first, second;
} ax_random_block;

/* All 128 bits of Philox4x32-10, of which mechanisms/kernels/random.h gives kernels one word. */
static inline ax_random_block ax_random_block_at(uint64_t key, uint32_t a, uint32_t b, uint32_t c,
                                                 uint32_t d)
{
    uint32_t key_low = (uint32_t)key, key_high = (uint32_t)(key >> 32);
    for (int i = 0; i < 10; i++) {
        uint64_t from_a = UINT64_C(0xD2511F53) * a, from_c = UINT64_C(0xCD9E8D57) * c;
        a = (uint32_t)(from_c >> 32) ^ b ^ key_low;
        b = (uint32_t)from_c;
        c = (uint32_t)(from_a >> 32) ^ d ^ key_high;
        d = (uint32_t)from_a;
        key_low += 0x9E3779B9U;
        key_high += 0xBB67AE85U;
    }
    return (ax_random_block){(uint64_t)a << 32 | b, (uint64_t)c << 32 | d};
}

/* The key of one object's streams. `object` is an index, or a name's number. */
static inline uint64_t ax_stream_key(uint64_t seed, ax_purpose purpose, uint64_t object)
{
    /* The last word keeps keys apart from what mechanisms draw with the seed itself. */
    return ax_random_block_at(seed, (uint32_t)object, (uint32_t)(object >> 32), purpose, UINT32_MAX)
        .first;
}

static inline uint64_t ax_key_in_trial(uint64_t key, int32_t trial)
{
    return trial == 0 ? key : ax_stream_key(key, AX_FOR_TRIALS, (uint64_t)trial);
}

/* A population that is keyed by its name keeps its draws when others are added. */
static inline uint64_t ax_number_of_name(const char *name)
{
    return ax_fnv1a(AX_FNV_START, name, strlen(name));
}

typedef struct ax_stream {
    uint64_t key;
    uint32_t cell;
    uint64_t n_drawn; /* Setting this to an even number seeks. */
    uint64_t spare;
} ax_stream;

static inline ax_stream ax_stream_of(uint64_t key, int32_t cell)
{
    return (ax_stream){.key = key, .cell = (uint32_t)cell};
}

static inline uint64_t ax_draw_bits(ax_stream *stream)
{
    uint64_t place = stream->n_drawn++;
    if (place % 2)
        return stream->spare;
    ax_random_block block = ax_random_block_at(stream->key, (uint32_t)(place >> 1),
                                               (uint32_t)(place >> 33), stream->cell, 0);
    stream->spare = block.second;
    return block.first;
}

/* Between 0 and 1, and never either. */
static inline double ax_share_of_bits(uint64_t bits)
{
    return ((double)(int64_t)(bits >> 12) + 0.5) * 0x1p-52;
}

static inline double ax_draw_share(ax_stream *stream)
{
    return ax_share_of_bits(ax_draw_bits(stream));
}

/* Positive, with a mean of 1. */
static inline double ax_draw_exponential(ax_stream *stream)
{
    return -log(ax_draw_share(stream));
}

/* From 0 to limit - 1. The bias is below 2^-33. */
static inline int32_t ax_draw_below(ax_stream *stream, int32_t limit)
{
    uint64_t bits = ax_draw_bits(stream), n = (uint64_t)limit;
    return (int32_t)(((bits >> 32) * n + ((bits & UINT32_MAX) * n >> 32)) >> 32);
}

#endif
