#include <dirent.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "runner.h"
#include "support/cache.h"
#include "support/sha256.h"

static char folder[PATH_MAX / 2], entry[PATH_MAX];
static ax_cache_key key;

static void use_new_folder(void)
{
    (void)snprintf(folder, sizeof folder, "%s/XXXXXX", scratch_folder());
    ck_assert_ptr_nonnull(mkdtemp(folder));
    setenv("AXIL_CACHE", folder, 1);
    key = ax_cache_key_of((const char *[]){"source"}, 1);
    (void)snprintf(entry, sizeof entry, "%s/%s", folder, key.hex);
}

static bool holds(const char *text)
{
    size_t n_bytes = 0;
    char *bytes = ax_cache_read(&key, &n_bytes);
    bool matches = bytes && n_bytes == strlen(text) && memcmp(bytes, text, n_bytes) == 0;
    free(bytes);
    return matches;
}

static bool misses(void)
{
    size_t n_bytes = 0;
    void *bytes = ax_cache_read(&key, &n_bytes);
    bool is_missing = !bytes;
    free(bytes);
    return is_missing;
}

static int count_files(void)
{
    DIR *listing = opendir(folder);
    ck_assert_ptr_nonnull(listing);
    int count = 0;
    while (readdir(listing))
        count++;
    closedir(listing);
    return count - 2;
}

START_TEST(sha256_gives_the_published_digests)
{
    const struct {
        const char *piece;
        int repeats;
        const char *digest;
    } vectors[] = {
        {"", 1, "e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855"},
        {"abc", 1, "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad"},
        {"abcdbcdecdefdefgefghfghighijhijkijkljklmklmnlmnomnopnopq", 1,
         "248d6a61d20638b8e5c026930c3e6039a33ce45964ff2167f6ecedd419db06c1"},
        {"aaaaaaaaaa", 100000, "cdc76e5c9914fb9281a1c7e284d73e67f1809a48a497200e046d39ccc7112cd0"},
    };
    ax_sha256 hash = ax_sha256_start();
    for (int i = 0; i < vectors[_i].repeats; i++)
        ax_sha256_add(&hash, vectors[_i].piece, strlen(vectors[_i].piece));
    unsigned char digest[AX_SHA256_BYTES];
    ax_sha256_finish(&hash, digest);
    char hex[65];
    for (size_t i = 0; i < sizeof digest; i++)
        (void)snprintf(hex + 2 * i, 3, "%02x", digest[i]);
    ck_assert_str_eq(hex, vectors[_i].digest);
}
END_TEST

START_TEST(boundaries_between_texts_count)
{
    ax_cache_key first = ax_cache_key_of((const char *[]){"ab", "c"}, 2);
    ax_cache_key second = ax_cache_key_of((const char *[]){"a", "bc"}, 2);
    ck_assert_str_ne(first.hex, second.hex);
}
END_TEST

START_TEST(entries_come_back_and_can_be_replaced)
{
    ck_assert(misses());
    ck_assert(ax_cache_write(&key, "first", 5) && holds("first"));
    ck_assert(ax_cache_write(&key, "", 0) && holds(""));
    ck_assert_int_eq(count_files(), 1);
}
END_TEST

START_TEST(any_damage_is_a_miss)
{
    for (off_t place = 0; place < 4 + AX_SHA256_BYTES; place++) {
        ck_assert(ax_cache_write(&key, "code", 4));
        int file = open(entry, O_RDWR);
        char byte = 0;
        ck_assert_int_eq(pread(file, &byte, 1, place), 1);
        byte ^= 1;
        ck_assert_int_eq(pwrite(file, &byte, 1, place), 1);
        close(file);
        ck_assert(misses());
        ck_assert_int_eq(truncate(entry, place), 0);
        ck_assert(misses());
    }
}
END_TEST

START_TEST(an_entry_under_another_name_is_a_miss)
{
    ck_assert(ax_cache_write(&key, "code", 4));
    key = ax_cache_key_of((const char *[]){"other source"}, 1);
    char other[PATH_MAX];
    (void)snprintf(other, sizeof other, "%s/%s", folder, key.hex);
    ck_assert_int_eq(rename(entry, other), 0);
    ck_assert(misses());
}
END_TEST

START_TEST(a_failed_write_leaves_nothing)
{
    ck_assert_int_eq(mkdir(entry, 0700), 0);
    ck_assert(!ax_cache_write(&key, "code", 4) && misses());
    ck_assert_int_eq(count_files(), 1);
}
END_TEST

START_TEST(a_folder_that_others_could_write_is_not_used)
{
    ck_assert(ax_cache_write(&key, "code", 4));
    const mode_t open_modes[] = {0720, 01703};
    for (int i = 0; i < 2; i++) {
        ck_assert_int_eq(chmod(folder, open_modes[i]), 0);
        ck_assert(misses() && !ax_cache_write(&key, "code", 4));
    }
    ck_assert_int_eq(chmod(folder, 0755), 0);
    ck_assert(holds("code"));
    /* Only root can give a folder away. */
    if (chown(folder, geteuid() + 1, (gid_t)-1) == 0)
        ck_assert(misses() && !ax_cache_write(&key, "code", 4));
}
END_TEST

static void assert_private_folder(const char *tail)
{
    char path[PATH_MAX];
    (void)snprintf(path, sizeof path, "%s/%s", folder, tail);
    struct stat status;
    ck_assert_int_eq(stat(path, &status), 0);
    ck_assert_int_eq(status.st_mode & 0777, 0700);
}

START_TEST(the_folder_follows_the_environment)
{
    unsetenv("AXIL_CACHE");
    unsetenv("XDG_CACHE_HOME");
    unsetenv("HOME");
    ck_assert(!ax_cache_write(&key, "code", 4) && misses());
    setenv("HOME", folder, 1);
    ck_assert(ax_cache_write(&key, "code", 4) && holds("code"));
    assert_private_folder(".cache/axil");
    setenv("XDG_CACHE_HOME", folder, 1);
    ck_assert(misses() && ax_cache_write(&key, "code", 4));
    assert_private_folder("axil");
}
END_TEST

START_TEST(readers_see_whole_entries_while_others_write)
{
    enum { N_PROCESSES = 4 };
    const char *const texts[] = {"short", "a good deal longer"};
    for (int i = 0; i < N_PROCESSES; i++) {
        if (fork() != 0)
            continue;
        for (int turn = 0; turn < 100; turn++)
            if (!ax_cache_write(&key, texts[i % 2], strlen(texts[i % 2])) || misses())
                _exit(1);
        _exit(0);
    }
    for (int i = 0; i < N_PROCESSES; i++) {
        int status = -1;
        ck_assert(wait(&status) > 0 && status == 0);
    }
    ck_assert(holds(texts[0]) || holds(texts[1]));
    ck_assert_int_eq(count_files(), 1);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("cache");
    TCase *tests = add_case(suite, "cache");
    tcase_add_checked_fixture(tests, use_new_folder, NULL);
    tcase_add_loop_test(tests, sha256_gives_the_published_digests, 0, 4);
    tcase_add_test(tests, boundaries_between_texts_count);
    tcase_add_test(tests, entries_come_back_and_can_be_replaced);
    tcase_add_test(tests, any_damage_is_a_miss);
    tcase_add_test(tests, an_entry_under_another_name_is_a_miss);
    tcase_add_test(tests, a_failed_write_leaves_nothing);
    tcase_add_test(tests, a_folder_that_others_could_write_is_not_used);
    tcase_add_test(tests, the_folder_follows_the_environment);
    tcase_add_test(tests, readers_see_whole_entries_while_others_write);
    return suite;
}
