/* The user's cache of compiled code: files named by a SHA-256 of all that went into them.
 *
 * It is AXIL_CACHE, or axil under XDG_CACHE_HOME or ~/.cache. Entries appear whole or not at all,
 * so processes may share it, and each carries a checksum, so a damaged one is just a miss. */
#ifndef AX_SUPPORT_CACHE_H
#define AX_SUPPORT_CACHE_H

#include <stdbool.h>
#include <stddef.h>

typedef struct ax_cache_key {
    char hex[65];
} ax_cache_key;

/* The texts' boundaries count. There is at least one. */
ax_cache_key ax_cache_key_of(const char *const *texts, int n_texts);

/* The same for each of many last texts, after texts that they share. What those last ones all begin
 * with is read only once. */
void ax_cache_keys_of(const char *const *texts, int n_texts, const char *const *last_texts,
                      int n_keys, ax_cache_key *keys);

/* Bytes from malloc, or NULL if there is no sound entry. */
void *ax_cache_read(const ax_cache_key *key, size_t *n_bytes);

/* False if it could not be kept, which costs only time. */
bool ax_cache_write(const ax_cache_key *key, const void *bytes, size_t n_bytes);

#endif
