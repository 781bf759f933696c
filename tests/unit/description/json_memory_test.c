/* Whichever of json-c's allocations fails, the tree is whole or the error is lack of memory. */
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#include "engine/description/json_text.h"
#include "runner.h"
#include "support/error.h"

enum { LONGEST_KEY_BYTES = 4 };

void *glibc_malloc(size_t bytes) __asm__("__libc_malloc");
void *glibc_calloc(size_t count, size_t bytes) __asm__("__libc_calloc");
void *glibc_realloc(void *old, size_t bytes) __asm__("__libc_realloc");

/* Volatile, since compilers assume that allocating touches none of the program's variables. */
static volatile int64_t n_until_failure;

static bool fails_now(void)
{
    return n_until_failure > 0 && --n_until_failure == 0;
}

#define REPLACEMENT __attribute__((visibility("default")))

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)

/* Copies of keys are spared: json-c 0.16 uses one without checking it. */
REPLACEMENT void *malloc(size_t bytes)
{
    return bytes > LONGEST_KEY_BYTES && fails_now() ? NULL : glibc_malloc(bytes);
}

REPLACEMENT void *calloc(size_t count, size_t bytes)
{
    return fails_now() ? NULL : glibc_calloc(count, bytes);
}

REPLACEMENT void *realloc(void *old, size_t bytes)
{
    return fails_now() ? NULL : glibc_realloc(old, bytes);
}

// NOLINTEND(readability-inconsistent-declaration-parameter-name)

/* The object outgrows its first table, and the number and the string their buffer. */
static const char text[] =
    "{\"a\":1,\"b\":2.5,\"c\":[true,null,{}],\"d\":4,\"e\":5,\"f\":6,\"g\":7,\"h\":8,\"i\":9,"
    "\"j\":10,\"k\":11,\"l\":12,\"m\":13,\"n\":1.00000000000000000000000000000000000000000e-3,"
    "\"o\":\"a string, with \\\", \\\" and commas, that is longer than the number above, and so "
    "needs more room, and then more, than any of its parts, however they are cut, would take\"}";

START_TEST(no_failure_changes_the_tree)
{
    int n_refusals = 0;
    for (int64_t failing = 1, n_left = 0; n_left == 0; failing++) {
        json_object *root = NULL;
        axil_error *error = NULL;
        n_until_failure = failing;
        axil_status status = ax_json_parse(text, "m.json", &root, &error);
        n_left = n_until_failure;
        n_until_failure = 0;
        if (status == AXIL_OK)
            ck_assert_str_eq(json_object_to_json_string_ext(root, JSON_C_TO_STRING_PLAIN), text);
        else
            ck_assert_msg(status == AXIL_E_MEMORY, "%s", axil_error_message(error));
        n_refusals += status != AXIL_OK;
        axil_error_destroy(error);
        json_object_put(root);
    }
    ck_assert_int_gt(n_refusals, 20);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("json_memory");
    tcase_add_test(add_case(suite, "allocations"), no_failure_changes_the_tree);
    return suite;
}
