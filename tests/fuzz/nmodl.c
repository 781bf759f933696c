/* Reads any bytes as a formula and as an NMODL file, and compiles what parses. */
#include "nmodl.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "mechanisms/compiler/compiler.h"
#include "mechanisms/syntax/formula.h"

static void require(bool holds, const char *promise, const axil_error *error)
{
    if (holds)
        return;
    (void)fprintf(stderr, "broken promise: %s\n%s\n", promise, axil_error_message(error));
    abort();
}

static bool succeeded(axil_status status, axil_error *error, const char *start)
{
    const char *message = axil_error_message(error);
    require(status == (error ? AXIL_E_INPUT : AXIL_OK), "only bad input fails, with a message",
            error);
    require(!error || strncmp(message, start, strlen(start)) == 0, "a message names the file",
            error);
    for (const char *c = message; *c; c++)
        require(*c == '\n' || (*c >= ' ' && *c <= '~'), "a message is printable", error);
    axil_error_destroy(error);
    return status == AXIL_OK;
}

static void try_formula(const char *text)
{
    ax_arena arena = {0};
    const ax_formula *formula = NULL;
    axil_error *error = NULL;
    axil_status status = ax_read_formula(text, &arena, &formula, &error);
    if (succeeded(status, error, ""))
        ax_formula_value(formula, 2, 100);
    ax_arena_release(&arena);
}

static void try_compiling(ax_syntax *syntax, ax_compile_options options, const char *path)
{
#ifdef AX_FUZZ_PARSER_ONLY
    (void)syntax, (void)options, (void)path;
#else
    ax_arena kept = {0};
    ax_mechanism mechanism = {0};
    ax_warnings warnings = {0};
    axil_error *error = NULL;
    axil_status status =
        ax_compile_mechanism(syntax, options, &kept, &mechanism, &warnings, &error);
    succeeded(status, error, path);
    ax_warnings_release(&warnings);
    ax_arena_release(&kept);
#endif
}

static void try_file(const char *text, ax_compile_options options)
{
    const char *path = "no-such-folder/fuzz.mod";
    ax_arena arena = {0};
    ax_syntax syntax;
    axil_error *error = NULL;
    axil_status status = ax_parse_nmodl(path, text, &arena, &syntax, &error);
    if (succeeded(status, error, path))
        try_compiling(&syntax, options, path);
    ax_arena_release(&arena);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *text = strndup((const char *)data, size);
    require(text, "there is memory for the input", NULL);
    /* Keeps INCLUDE away from the machine's files. */
    if (strstr(text, "INCLUDE"))
        for (char *slash = strchr(text, '/'); slash; slash = strchr(slash, '/'))
            *slash = '*';
    try_formula(text);
    try_file(text, (ax_compile_options){.use_tables = size & 1, .crank_nicolson = size & 2});
    free(text);
    return 0;
}
