/* CRC-32 as in zlib and PNG, eight bytes at a time. */
#ifndef AX_SUPPORT_CRC32_H
#define AX_SUPPORT_CRC32_H

#include <stddef.h>
#include <stdint.h>

typedef struct ax_crc32 {
    uint32_t value; /* Of all bytes so far. */
    uint32_t tables[8][256];
} ax_crc32;

void ax_crc32_start(ax_crc32 *crc);
void ax_crc32_add(ax_crc32 *crc, const void *bytes, size_t n_bytes);

#endif
