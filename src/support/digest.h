/* A quick 64-bit digest that tells inputs apart. It is no defence against forgery. Checkpoints hold
 * these, so they must stay the same on every machine and in every release. */
#ifndef AX_SUPPORT_DIGEST_H
#define AX_SUPPORT_DIGEST_H

#include <stdint.h>
#include <string.h>

/* SplitMix64's step, with the word mixed into its state. A digest starts as zero. */
static inline uint64_t ax_digest_word(uint64_t digest, uint64_t word)
{
    uint64_t z = (digest ^ word) + UINT64_C(0x9E3779B97F4A7C15);
    z = (z ^ z >> 30) * UINT64_C(0xBF58476D1CE4E5B9);
    z = (z ^ z >> 27) * UINT64_C(0x94D049BB133111EB);
    return z ^ z >> 31;
}

/* The two zeros are one number. */
static inline uint64_t ax_digest_number(uint64_t digest, double number)
{
    uint64_t bits = 0;
    if (number != 0)
        memcpy(&bits, &number, sizeof bits);
    return ax_digest_word(digest, bits);
}

static inline uint64_t ax_digest_numbers(uint64_t digest, const double *numbers, int64_t count)
{
    for (int64_t i = 0; i < count; i++)
        digest = ax_digest_number(digest, numbers[i]);
    return digest;
}

static inline uint64_t ax_digest_text(uint64_t digest, const char *text)
{
    for (;;) {
        uint64_t word = 0;
        for (int i = 0; i < 8 && *text; i++)
            word |= (uint64_t)(unsigned char)*text++ << 8 * i;
        digest = ax_digest_word(digest, word);
        if (word >> 56 == 0)
            return digest;
    }
}

#define AX_FNV_START UINT64_C(0xCBF29CE484222325)

/* Adds bytes to a 64-bit FNV-1a hash. */
static inline uint64_t ax_fnv1a(uint64_t hash, const void *bytes, size_t count)
{
    for (size_t i = 0; i < count; i++)
        hash = (hash ^ ((const unsigned char *)bytes)[i]) * UINT64_C(0x100000001B3);
    return hash;
}

#endif
