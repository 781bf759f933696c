#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "runner.h"
#include "support/memory.h"
#include "support/memory_limit.h"

START_TEST(growth_keeps_the_contents_and_is_geometric)
{
    int *values = NULL, n_growths = 0;
    int64_t capacity = 0, sum = 0;
    for (int i = 0; i < 100000; i++) {
        n_growths += i == capacity;
        if (!AX_RESERVE(values, capacity, i + 1))
            ck_abort_msg("out of memory");
        values[i] = i;
    }
    for (int i = 0; i < 100000; i++)
        sum += values[i];
    ck_assert_int_eq(sum, INT64_C(100000) * 99999 / 2);
    ck_assert_int_lt(n_growths, 40);
    free(values);
}
END_TEST

START_TEST(arena_arrays_are_zeroed_aligned_and_separate)
{
    enum { N_ARRAYS = 250 };
    ax_arena arena = {0};
    char *arrays[N_ARRAYS];
    for (int i = 0; i < N_ARRAYS; i++) {
        size_t alignment = (size_t)1 << (i % 7);
        arrays[i] = ax_arena_array(&arena, i, 1, alignment);
        ck_assert_ptr_nonnull(arrays[i]);
        ck_assert_uint_eq((uintptr_t)arrays[i] & (alignment - 1), 0);
        ck_assert(memcmp(arrays[i], (char[N_ARRAYS]){0}, i) == 0);
        memset(arrays[i], i, i);
    }
    for (int i = 1; i < N_ARRAYS; i++)
        ck_assert(arrays[i][0] == (char)i && arrays[i][i - 1] == (char)i);
    ax_arena_release(&arena);
    ck_assert_str_eq(ax_arena_text(&arena, "usable again"), "usable again");
    ax_arena_release(&arena);
}
END_TEST

START_TEST(an_arena_refuses_impossible_counts)
{
    ax_arena arena = {0};
    ck_assert_ptr_null(AX_NEW(&arena, double, -1));
    ck_assert_ptr_null(AX_NEW(&arena, double, (INT64_C(1) << 61) + 1));
    ck_assert_ptr_null(AX_NEW(&arena, char, INT64_MAX));
    ck_assert_uint_eq(arena.held_bytes, 0);
}
END_TEST

static double cgroup_limit_bytes(const char *listing)
{
    return ax_cgroup_limit_bytes(write_scratch_file("cgroup", listing), scratch_folder());
}

START_TEST(a_cgroup_has_the_lowest_limit_on_its_path)
{
    const char *folders[] = {"job", "job/step", "memory"};
    for (int i = 0; i < AX_COUNT_OF(folders); i++) {
        char path[4096];
        (void)snprintf(path, sizeof path, "%s/%s", scratch_folder(), folders[i]);
        ck_assert_int_eq(mkdir(path, S_IRWXU), 0);
    }
    write_scratch_file("job/memory.max", "5000000000\n");
    write_scratch_file("job/step/memory.max", "max\n");
    write_scratch_file("memory/memory.limit_in_bytes", "3000\n");
    ck_assert_double_eq(cgroup_limit_bytes("0::/job/step\n"), 5e9);
    ck_assert_double_eq(cgroup_limit_bytes("5:cpu:/job\n4:memory:/seen/from/host\n0::/\n"), 3000);
    ck_assert(isinf(cgroup_limit_bytes("0::/other\n")));
    ck_assert(isinf(cgroup_limit_bytes("")));
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("memory");
    TCase *tests = add_case(suite, "memory");
    tcase_add_test(tests, growth_keeps_the_contents_and_is_geometric);
    tcase_add_test(tests, arena_arrays_are_zeroed_aligned_and_separate);
    tcase_add_test(tests, an_arena_refuses_impossible_counts);
    tcase_add_test(tests, a_cgroup_has_the_lowest_limit_on_its_path);
    return suite;
}
