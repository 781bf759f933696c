/* SHA-256, as in FIPS 180-4. */
#ifndef AX_SUPPORT_SHA256_H
#define AX_SUPPORT_SHA256_H

#include <stddef.h>
#include <stdint.h>

enum { AX_SHA256_BYTES = 32, AX_SHA256_BLOCK_BYTES = 64 };

typedef struct ax_sha256 {
    uint32_t state[8];
    uint64_t n_bytes;
    unsigned char block[AX_SHA256_BLOCK_BYTES];
} ax_sha256;

ax_sha256 ax_sha256_start(void);
void ax_sha256_add(ax_sha256 *hash, const void *bytes, size_t n_bytes);
void ax_sha256_finish(ax_sha256 *hash, unsigned char digest[AX_SHA256_BYTES]);

#endif
