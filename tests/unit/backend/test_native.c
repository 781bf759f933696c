/* Compiling at run time, with the system's real compiler behind a script that counts its runs. */
#include <dirent.h>
#include <limits.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "backend/multicore/kernels/vector.h"
#include "backend/multicore/native.h"
#include "runner.h"
#include "support/cache.h"

enum { MOST_UNITS = 8 };

static char home[PATH_MAX / 2];
static ax_backend_failure failure;

static const char *at_home(const char *name)
{
    static char path[PATH_MAX];
    (void)snprintf(path, sizeof path, "%s/%s", home, name);
    return path;
}

static void use_script_as_compiler(const char *body)
{
    FILE *script = fopen(at_home("compiler"), "w");
    ck_assert_ptr_nonnull(script);
    (void)fprintf(script, "#!/bin/sh\nprintf . >>\"$HOME/runs\"\n%s\n", body);
    ck_assert_int_eq(fclose(script), 0);
    ck_assert_int_eq(chmod(at_home("compiler"), 0700), 0);
    setenv("AXIL_CC", at_home("compiler"), 1);
}

static void move_in(void)
{
    (void)snprintf(home, sizeof home, "%s/a home; $x 'XXXXXX", scratch_folder());
    ck_assert_ptr_nonnull(mkdtemp(home));
    setenv("HOME", home, 1);
    setenv("AXIL_CACHE", at_home("cache"), 1);
    ck_assert_int_eq(mkdir(at_home("tmp"), 0700), 0);
    setenv("TMPDIR", at_home("tmp"), 1);
    use_script_as_compiler("exec cc \"$@\"");
}

/* Only an empty folder can be removed. */
static void leave_no_temporary_files(void)
{
    ck_assert_int_eq(rmdir(at_home("tmp")), 0);
}

static long count_runs(void)
{
    struct stat status;
    return stat(at_home("runs"), &status) == 0 ? (long)status.st_size : 0;
}

/* Loads a unit for each number, and checks that each gives its own back. */
static bool loads(const int *numbers, int n)
{
    char sources[MOST_UNITS][64];
    ax_native_request requests[MOST_UNITS];
    for (int i = 0; i < n; i++) {
        (void)snprintf(sources[i], sizeof sources[i], "const int answer = %d;\n", numbers[i]);
        requests[i] = (ax_native_request){.source = sources[i], .name = "kdr"};
    }
    if (!ax_load_native(requests, n, AX_ISA_NAME, "answer", &failure))
        return false;
    bool right = true;
    for (int i = 0; i < n; i++) {
        right &= *(const int *)requests[i].symbol == numbers[i];
        ax_unload_native(requests[i].library);
    }
    return right;
}

static bool loads_one(int number)
{
    return loads(&number, 1);
}

static ax_cache_key only_entry(void)
{
    ax_cache_key key = {{0}};
    DIR *listing = opendir(at_home("cache"));
    ck_assert_ptr_nonnull(listing);
    for (const struct dirent *entry = NULL; (entry = readdir(listing));) {
        if (entry->d_name[0] != '.') {
            ck_assert(!key.hex[0] && strlen(entry->d_name) == sizeof key.hex - 1);
            memcpy(key.hex, entry->d_name, sizeof key.hex);
        }
    }
    closedir(listing);
    ck_assert(key.hex[0]);
    return key;
}

START_TEST(each_source_is_compiled_once)
{
    const int numbers[] = {1, 2, 1, 3, 2, 4};
    ck_assert(loads(numbers, 5));
    ck_assert_int_eq(count_runs(), 3);
    ck_assert(loads(numbers, 6));
    ck_assert_int_eq(count_runs(), 4);
    setenv("AXIL_CC", at_home("absent"), 1);
    ck_assert(loads(numbers, 6));
}
END_TEST

START_TEST(a_loaded_library_is_not_mistaken_for_another)
{
    ax_native_request held = {.source = "const int answer = 7;\n", .name = "held"};
    ck_assert(ax_load_native(&held, 1, AX_ISA_NAME, "answer", &failure));
    ck_assert(loads_one(8) && loads_one(7) && loads_one(8));
    ck_assert_int_eq(*(const int *)held.symbol, 7);
    ax_unload_native(held.library);
}
END_TEST

#ifdef __x86_64__
START_TEST(the_instruction_set_selects_flags_and_entry)
{
    const char *const names[] = {"sse2", "avx2", "avx512"};
    for (int i = 0; i < 3; i++) {
        ax_native_request request = {.source =
                                         "const int answer = 0\n"
                                         "#if defined(__AVX2__) && defined(__FMA__)\n+1\n#endif\n"
                                         "#ifdef __AVX512DQ__\n+1\n#endif\n;\n",
                                     .name = "kdr"};
        ck_assert(ax_load_native(&request, 1, names[i], "answer", &failure));
        ck_assert_int_eq(*(const int *)request.symbol, i);
        ax_unload_native(request.library);
    }
}
END_TEST
#endif

START_TEST(bad_entries_are_repaired)
{
    ck_assert(loads_one(1));
    ax_cache_key key = only_entry();
    char name[80];
    (void)snprintf(name, sizeof name, "cache/%s", key.hex);
    ck_assert_int_eq(truncate(at_home(name), 5000), 0);
    ck_assert(loads_one(1) && loads_one(1));
    ck_assert_int_eq(count_runs(), 2);
    ck_assert(ax_cache_write(&key, "sound, but not a library", 24));
    ck_assert(loads_one(1) && loads_one(1));
    ck_assert_int_eq(count_runs(), 3);
}
END_TEST

START_TEST(no_cache_is_needed)
{
    setenv("AXIL_CACHE", at_home("compiler/not a folder"), 1);
    ck_assert(loads_one(1));
    unsetenv("AXIL_CC");
    unsetenv("AXIL_CACHE");
    unsetenv("XDG_CACHE_HOME");
    unsetenv("HOME");
    ck_assert(loads_one(2));
}
END_TEST

static void assert_refused(const char *source, const char *cause)
{
    ax_native_request requests[] = {{.source = "const int answer = 1;\n", .name = "good"},
                                    {.source = source, .name = "kdr"},
                                    {.source = source, .name = "later"}};
    ck_assert(!ax_load_native(requests, 3, AX_ISA_NAME, "answer", &failure));
    assert_contains(failure.message, "kernels of kdr");
    assert_contains(failure.message, cause);
    for (int i = 0; i < 3; i++)
        ck_assert(!requests[i].library && !requests[i].symbol);
}

START_TEST(failures_name_the_mechanism_and_the_cause)
{
    if (_i == 1)
        ck_assert(signal(SIGCHLD, SIG_IGN) != SIG_ERR);
    ck_assert(loads_one(1));
    assert_refused("#error the compiler says so\n", "the compiler says so");
    assert_refused("const int other = 1;\n", "do not export answer");
    assert_refused("extern int absent; int *answer = &absent;\n", "absent");
    use_script_as_compiler("kill -KILL $$");
    assert_refused("const int answer = 2;\n", "gave no reason");
    use_script_as_compiler("yes | head -n 100000; exit 1");
    assert_refused("const int answer = 2;\n", "y\ny\n");
}
END_TEST

START_TEST(a_missing_compiler_is_explained)
{
    setenv("AXIL_CC", "cc -O3", 1);
    ck_assert(!loads_one(1));
    assert_contains(failure.message, "AXIL_CC is \"cc -O3\"");
    unsetenv("AXIL_CC");
    setenv("PATH", home, 1);
    ck_assert(!loads_one(1));
    assert_contains(failure.message, "install a C compiler");
}
END_TEST

static void *load_three(void *loaded)
{
    *(bool *)loaded = loads((int[]){1, 2, 3}, 3);
    return NULL;
}

START_TEST(threads_and_processes_may_race)
{
    pid_t child = fork();
    pthread_t thread;
    bool loaded[2] = {false, false};
    ck_assert_int_eq(pthread_create(&thread, NULL, load_three, &loaded[0]), 0);
    load_three(&loaded[1]);
    pthread_join(thread, NULL);
    if (child == 0)
        _exit(!(loaded[0] && loaded[1]));
    int status = -1;
    ck_assert_int_eq(waitpid(child, &status, 0), child);
    ck_assert(status == 0 && loaded[0] && loaded[1]);
    long n_runs = count_runs();
    ck_assert(loads((int[]){1, 2, 3}, 3));
    ck_assert_int_eq(count_runs(), n_runs);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("native");
    TCase *tests = add_case(suite, "native");
    tcase_add_checked_fixture(tests, move_in, leave_no_temporary_files);
    tcase_add_test(tests, each_source_is_compiled_once);
    tcase_add_test(tests, a_loaded_library_is_not_mistaken_for_another);
#ifdef __x86_64__
    tcase_add_test(tests, the_instruction_set_selects_flags_and_entry);
#endif
    tcase_add_test(tests, bad_entries_are_repaired);
    tcase_add_test(tests, no_cache_is_needed);
    tcase_add_loop_test(tests, failures_name_the_mechanism_and_the_cause, 0, 2);
    tcase_add_test(tests, a_missing_compiler_is_explained);
    tcase_add_test(tests, threads_and_processes_may_race);
    return suite;
}
