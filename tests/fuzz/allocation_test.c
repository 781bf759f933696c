/* Fails the library's allocations one at a time. Under AddressSanitizer a leak fails the test too.
 * A sample is tried unless AXIL_TEST_EVERY_ALLOCATION is set. */
#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "axil/axil.h"
#include "runner.h"
#include "support/error.h"
#include "support/memory.h"

enum { N_SAMPLED = 40, MOST_VALUES = 1000 };

static int64_t n_allocations, failing_allocation = -1;

static bool fails(void)
{
    if (failing_allocation < 0 || n_allocations++ != failing_allocation)
        return false;
    errno = ENOMEM;
    return true;
}

/* The linker sends the library's calls to these names. */
// NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp,bugprone-macro-parentheses)
#define WRAP(type, name, failure, parameters, arguments)                                           \
    type __real_##name parameters;                                                                 \
    type __wrap_##name parameters;                                                                 \
    type __wrap_##name parameters                                                                  \
    {                                                                                              \
        return fails() ? failure : __real_##name arguments;                                        \
    }

WRAP(void *, malloc, NULL, (size_t n), (n))
WRAP(void *, calloc, NULL, (size_t n, size_t each), (n, each))
WRAP(void *, realloc, NULL, (void *old, size_t n), (old, n))
WRAP(void *, reallocarray, NULL, (void *old, size_t n, size_t each), (old, n, each))
WRAP(void *, aligned_alloc, NULL, (size_t alignment, size_t n), (alignment, n))
WRAP(int, posix_memalign, ENOMEM, (void **out, size_t alignment, size_t n), (out, alignment, n))
WRAP(char *, strdup, NULL, (const char *text), (text))
WRAP(char *, strndup, NULL, (const char *text, size_t n), (text, n))
WRAP(FILE *, open_memstream, NULL, (char **text, size_t *n), (text, n))
WRAP(int, vasprintf, -1, (char **out, const char *format, va_list rest), (out, format, rest))

int __wrap_asprintf(char **out, const char *format, ...);
int __wrap_asprintf(char **out, const char *format, ...)
{
    va_list rest;
    va_start(rest, format);
    int length = __wrap_vasprintf(out, format, rest);
    va_end(rest);
    return length;
}
// NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp,bugprone-macro-parentheses)

typedef struct results {
    double samples[MOST_VALUES], spikes_ms[MOST_VALUES];
} results;

typedef struct study {
    axil_model *model;
    axil_sim *sim;
    char *description, *report;
    axil_error *error;
} study;

static axil_status carry_out(study *s, const char *name, results *out)
{
    char path[4096], checkpoint[4096];
    (void)snprintf(path, sizeof path, "%s/network/%s", AX_FUZZ_SEEDS, name);
    (void)snprintf(checkpoint, sizeof checkpoint, "%s/checkpoint", scratch_folder());
    const axil_model_options loading = {.size = sizeof loading, .threads = 1};
    const axil_sim_options options = {.size = sizeof options, .threads = 1, .backend = "multicore"};
    const char *bias = "{\"population\": \"points\", \"cell\": 0, \"variable\": \"bias\"}";
    const char *weights = "{\"projection\": 1, \"variable\": \"weight\"}";
    axil_error **err = &s->error;
    AX_TRY(axil_model_load(path, &loading, &s->model, err));
    AX_TRY(axil_model_inspect(s->model, &s->description, err));
    AX_TRY(axil_sim_create(s->model, &options, &s->sim, err));
    AX_TRY(axil_sim_run(s->sim, 1, err));
    AX_TRY(axil_sim_set(s->sim, bias, &(double){0.6}, 1, err));
    AX_TRY(axil_sim_set(s->sim, weights, &(double){0.003}, 1, err));
    AX_TRY(axil_sim_checkpoint(s->sim, checkpoint, err));
    AX_TRY(axil_sim_reset(s->sim, err));
    AX_TRY(axil_sim_resume(s->sim, checkpoint, err));
    AX_TRY(axil_sim_run(s->sim, 4, err));
    AX_TRY(axil_sim_report(s->sim, &s->report, err));
    failing_allocation = -1; /* Check allocates too. */
    const axil_spike_arrays arrays = {
        .size = sizeof arrays, .capacity = MOST_VALUES, .time_ms = out->spikes_ms};
    ck_assert_int_gt(axil_sim_take_spikes(s->sim, &arrays), 0);
    ck_assert_int_gt(axil_sim_take_traces(s->sim, 100, NULL, out->samples), 0);
    return AXIL_OK;
}

static axil_status attempt(const char *name, int64_t failing, results *out)
{
    study s = {0};
    memset(out, 0, sizeof *out);
    n_allocations = 0, failing_allocation = failing;
    axil_status status = carry_out(&s, name, out);
    failing_allocation = -1;
    const char *message = axil_error_message(s.error);
    ck_assert_msg(status == AXIL_OK || (status == AXIL_E_MEMORY && strstr(message, "memory")),
                  "allocation %ld: status %d, \"%s\"", (long)failing, status, message);
    axil_error_destroy(s.error);
    axil_text_destroy(s.description);
    axil_text_destroy(s.report);
    axil_sim_destroy(s.sim);
    axil_model_destroy(s.model);
    return status;
}

static const char *const models[] = {"model.json", "ensemble.json"};

START_TEST(each_failure_is_reported_or_changes_nothing)
{
    static results expected, found;
    ck_assert_int_eq(attempt(models[_i], INT64_MAX, &expected), AXIL_OK);
    int64_t count = n_allocations, n_reported = 0;
    int64_t stride = getenv("AXIL_TEST_EVERY_ALLOCATION") ? 1 : 1 + count / N_SAMPLED;
    for (int64_t failing = 0; failing < count; failing += stride) {
        if (attempt(models[_i], failing, &found) != AXIL_OK)
            n_reported++;
        else
            ck_assert_msg(memcmp((const char *)&found, (const char *)&expected, sizeof found) == 0,
                          "allocation %ld changed the results", (long)failing);
    }
    printf("%s: %ld allocations, %ld failures reported\n", models[_i], (long)count,
           (long)n_reported);
    ck_assert_int_gt(n_reported, 0);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("allocation");
    tcase_add_loop_test(add_case(suite, "allocation"), each_failure_is_reported_or_changes_nothing,
                        0, AX_COUNT_OF(models));
    return suite;
}
