/* An entry is its bytes followed by a SHA-256 of its key and those bytes. */
#include "support/cache.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "support/descriptor.h"
#include "support/sha256.h"

enum { MOST_ENTRY_BYTES = 1 << 30, MOST_DRAFTS = 1000 };

static size_t count_common_bytes(const char *const *texts, int n_texts)
{
    size_t count = strlen(texts[0]);
    for (int i = 1; i < n_texts; i++) {
        size_t same = 0;
        while (same < count && texts[i][same] == texts[0][same])
            same++;
        count = same;
    }
    return count;
}

void ax_cache_keys_of(const char *const *texts, int n_texts, const char *const *last_texts,
                      int n_keys, ax_cache_key *keys)
{
    ax_sha256 shared = ax_sha256_start();
    for (int i = 0; i < n_texts; i++)
        ax_sha256_add(&shared, texts[i], strlen(texts[i]) + 1);
    const size_t n_common = count_common_bytes(last_texts, n_keys);
    ax_sha256_add(&shared, last_texts[0], n_common);
    for (int k = 0; k < n_keys; k++) {
        ax_sha256 hash = shared;
        ax_sha256_add(&hash, last_texts[k] + n_common, strlen(last_texts[k] + n_common) + 1);
        unsigned char digest[AX_SHA256_BYTES];
        ax_sha256_finish(&hash, digest);
        for (size_t i = 0; i < AX_SHA256_BYTES; i++)
            (void)snprintf(keys[k].hex + 2 * i, 3, "%02x", digest[i]);
    }
}

ax_cache_key ax_cache_key_of(const char *const *texts, int n_texts)
{
    ax_cache_key key = {{0}};
    ax_cache_keys_of(texts, n_texts - 1, texts + n_texts - 1, 1, &key);
    return key;
}

static void checksum(const ax_cache_key *key, const void *bytes, size_t n_bytes,
                     unsigned char digest[AX_SHA256_BYTES])
{
    ax_sha256 hash = ax_sha256_start();
    ax_sha256_add(&hash, key->hex, sizeof key->hex);
    ax_sha256_add(&hash, bytes, n_bytes);
    ax_sha256_finish(&hash, digest);
}

static bool name_folder(char path[PATH_MAX])
{
    const char *chosen = secure_getenv("AXIL_CACHE"), *shared = secure_getenv("XDG_CACHE_HOME");
    const char *home = secure_getenv("HOME");
    int length = -1;
    if (chosen && *chosen)
        length = snprintf(path, PATH_MAX, "%s", chosen);
    else if (shared && *shared == '/')
        length = snprintf(path, PATH_MAX, "%s/axil", shared);
    else if (home && *home == '/')
        length = snprintf(path, PATH_MAX, "%s/.cache/axil", home);
    return length > 0 && length < PATH_MAX;
}

/* A failure shows when the folder is opened. */
static void make_folders(char *path)
{
    for (char *slash = strchr(path + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        (void)mkdir(path, S_IRWXU);
        *slash = '/';
    }
    (void)mkdir(path, S_IRWXU);
}

/* Entries are run as code, so nobody else may have been able to write them. */
static bool is_ours_alone(const struct stat *status)
{
    return status->st_uid == geteuid() && !(status->st_mode & (S_IWGRP | S_IWOTH));
}

/* Entries are reached through this descriptor, so the folder that was checked is the one used. */
static int open_folder(bool create)
{
    char path[PATH_MAX];
    if (!name_folder(path))
        return -1;
    if (create)
        make_folders(path);
    int folder = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    struct stat status;
    if (folder >= 0 && (fstat(folder, &status) != 0 || !is_ours_alone(&status))) {
        close(folder);
        return -1;
    }
    return folder;
}

static unsigned char *read_entry(int file, const ax_cache_key *key, size_t *n_bytes)
{
    struct stat status;
    if (fstat(file, &status) != 0 || !S_ISREG(status.st_mode) || !is_ours_alone(&status) ||
        status.st_size < AX_SHA256_BYTES || status.st_size > MOST_ENTRY_BYTES)
        return NULL;
    size_t size = (size_t)status.st_size, kept = size - AX_SHA256_BYTES;
    unsigned char *bytes = malloc(size), digest[AX_SHA256_BYTES];
    if (bytes && ax_read_all(file, bytes, size)) {
        checksum(key, bytes, kept, digest);
        if (memcmp(digest, bytes + kept, sizeof digest) == 0) {
            bytes[kept] = '\0';
            *n_bytes = kept;
            return bytes;
        }
    }
    free(bytes);
    return NULL;
}

void *ax_cache_read(const ax_cache_key *key, size_t *n_bytes)
{
    int folder = open_folder(false);
    if (folder < 0)
        return NULL;
    int file = openat(folder, key->hex, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
    close(folder);
    if (file < 0)
        return NULL;
    void *bytes = read_entry(file, key, n_bytes);
    close(file);
    return bytes;
}

/* Other threads, and processes on other machines, may be writing the same entry. */
static int open_draft(int folder, const ax_cache_key *key, char name[NAME_MAX])
{
    for (int attempt = 0; attempt < MOST_DRAFTS; attempt++) {
        (void)snprintf(name, NAME_MAX, "%s.%ld.%d", key->hex, (long)getpid(), attempt);
        int file = openat(folder, name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, S_IRUSR | S_IWUSR);
        if (file >= 0 || errno != EEXIST)
            return file;
    }
    return -1;
}

/* There is no fsync: the checksum catches what a crash leaves. */
static bool write_entry(int folder, const ax_cache_key *key, const void *bytes, size_t n_bytes)
{
    unsigned char digest[AX_SHA256_BYTES];
    checksum(key, bytes, n_bytes, digest);
    char draft[NAME_MAX];
    int file = open_draft(folder, key, draft);
    if (file < 0)
        return false;
    bool written = ax_write_all(file, bytes, n_bytes) && ax_write_all(file, digest, sizeof digest);
    if (close(file) == 0 && written && renameat(folder, draft, folder, key->hex) == 0)
        return true;
    (void)unlinkat(folder, draft, 0);
    return false;
}

bool ax_cache_write(const ax_cache_key *key, const void *bytes, size_t n_bytes)
{
    int folder = open_folder(true);
    if (folder < 0)
        return false;
    bool kept = write_entry(folder, key, bytes, n_bytes);
    close(folder);
    return kept;
}
