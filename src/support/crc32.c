#include "support/crc32.h"

/* Table k has the effect of a byte that k others follow. */
void ax_crc32_start(ax_crc32 *crc)
{
    crc->value = 0;
    for (uint32_t byte = 0; byte < 256; byte++) {
        uint32_t rest = byte;
        for (int bit = 0; bit < 8; bit++)
            rest = rest >> 1 ^ (rest & 1 ? 0xEDB88320U : 0);
        crc->tables[0][byte] = rest;
    }
    for (int k = 1; k < 8; k++) {
        for (int byte = 0; byte < 256; byte++) {
            uint32_t rest = crc->tables[k - 1][byte];
            crc->tables[k][byte] = rest >> 8 ^ crc->tables[0][rest & 0xFF];
        }
    }
}

void ax_crc32_add(ax_crc32 *crc, const void *bytes, size_t n_bytes)
{
    uint32_t(*table)[256] = crc->tables;
    uint32_t rest = ~crc->value;
    const unsigned char *next = bytes;
    for (; n_bytes >= 8; n_bytes -= 8, next += 8)
        rest = table[7][(rest ^ next[0]) & 0xFF] ^ table[6][(rest >> 8 ^ next[1]) & 0xFF] ^
               table[5][(rest >> 16 ^ next[2]) & 0xFF] ^ table[4][rest >> 24 ^ next[3]] ^
               table[3][next[4]] ^ table[2][next[5]] ^ table[1][next[6]] ^ table[0][next[7]];
    for (; n_bytes > 0; n_bytes--)
        rest = rest >> 8 ^ table[0][(rest ^ *next++) & 0xFF];
    crc->value = ~rest;
}
