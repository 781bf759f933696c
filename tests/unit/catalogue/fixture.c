#include "fixture.h"

#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

ax_catalogue catalogue;
ax_warnings warnings;
static axil_error *error;

static void enter_new_folder(void)
{
    char folder[PATH_MAX];
    (void)snprintf(folder, sizeof folder, "%s/XXXXXX", scratch_folder());
    ck_assert_ptr_nonnull(mkdtemp(folder));
    ck_assert_int_eq(chdir(folder), 0);
    ck_assert_int_eq(setenv("AXIL_CACHE", "cache", 1), 0);
}

static void release(void)
{
    ax_arena_release(&catalogue.arena);
    ax_warnings_release(&warnings);
    axil_error_destroy(error);
    error = NULL;
}

TCase *add_catalogue_case(Suite *suite, const char *name)
{
    TCase *tests = add_case(suite, name);
    tcase_add_checked_fixture(tests, enter_new_folder, release);
    return tests;
}

void save(const char *path, const char *format, ...)
{
    for (const char *slash = strchr(path, '/'); slash; slash = strchr(slash + 1, '/')) {
        char folder[PATH_MAX];
        (void)snprintf(folder, sizeof folder, "%.*s", (int)(slash - path), path);
        (void)mkdir(folder, S_IRWXU);
    }
    FILE *file = fopen(path, "wb");
    ck_assert_ptr_nonnull(file);
    va_list arguments;
    va_start(arguments, format);
    /* NOLINTNEXTLINE(clang-analyzer-valist.Uninitialized): wrong where a file is built twice. */
    int n_written = vfprintf(file, format, arguments);
    va_end(arguments);
    ck_assert(fclose(file) == 0 && n_written >= 0);
}

void save_mechanism(const char *path, const char *name, const char *statements)
{
    save(path, "NEURON { SUFFIX %s %s }\n", name, statements);
}

static axil_status try_to_load(const char *const *paths, const char *const *wanted)
{
    release();
    ax_catalogue_request request = {.paths = paths, .wanted = wanted, .options.use_tables = true};
    while (paths[request.n_paths])
        request.n_paths++;
    while (wanted[request.n_wanted])
        request.n_wanted++;
    return ax_catalogue_load(&request, &catalogue, &warnings, &error);
}

void load(const char *const *paths, const char *const *wanted)
{
    axil_status status = try_to_load(paths, wanted);
    ck_assert_msg(status == AXIL_OK, "%s", axil_error_message(error));
}

const char *refusal(const char *const *paths, const char *const *wanted)
{
    ck_assert_int_eq(try_to_load(paths, wanted), AXIL_E_INPUT);
    return axil_error_message(error);
}

const ax_mechanism *found(const char *name)
{
    const ax_mechanism *mechanism = ax_catalogue_find(&catalogue, name);
    ck_assert_msg(mechanism, "there is no %s", name);
    return mechanism;
}
