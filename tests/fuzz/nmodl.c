/* Reads any bytes as a formula and as an NMODL file, and compiles what parses. */
#include <stdlib.h>
#include <string.h>

#include "mechanisms/compiler/compiler.h"
#include "mechanisms/syntax/formula.h"
#include "targets.h"

static bool accepted(axil_status status, axil_error *error, const char *start)
{
    const char *message = axil_error_message(error);
    require(!error || strncmp(message, start, strlen(start)) == 0, "the file comes first", error);
    for (const unsigned char *c = (const unsigned char *)message; *c; c++)
        require(*c < 128 && *c != '\t', "a message is ASCII, and its caret lines up", error);
    return succeeded(status, error, start);
}

static void try_formula(const char *text)
{
    ax_arena arena = {0};
    const ax_formula *formula = NULL;
    axil_error *error = NULL;
    axil_status status = ax_read_formula(text, &arena, &formula, &error);
    if (accepted(status, error, ""))
        ax_formula_value(formula, 2, 100);
    ax_arena_release(&arena);
}

static void try_compiling(ax_syntax *syntax, ax_compile_options options, const char *path)
{
    ax_arena kept = {0};
    ax_mechanism mechanism = {0};
    ax_warnings warnings = {0};
    axil_error *error = NULL;
    axil_status status =
        ax_compile_mechanism(syntax, options, &kept, &mechanism, &warnings, &error);
    accepted(status, error, path);
    ax_warnings_release(&warnings);
    ax_arena_release(&kept);
}

static void try_file(const char *text, const ax_compile_options *options)
{
    const char *path = "no-such-folder/fuzz.mod";
    ax_arena arena = {0};
    ax_syntax syntax;
    axil_error *error = NULL;
    axil_status status = ax_parse_nmodl(path, text, &arena, &syntax, &error);
    if (accepted(status, error, path) && options)
        try_compiling(&syntax, *options, path);
    ax_arena_release(&arena);
}

static void try_text(const uint8_t *data, size_t size, const ax_compile_options *options)
{
    char *text = strndup((const char *)data, size);
    require(text, "there is memory for the input", NULL);
    /* Keeps INCLUDE away from the machine's files. */
    if (strstr(text, "INCLUDE"))
        for (char *slash = strchr(text, '/'); slash; slash = strchr(slash, '/'))
            *slash = '*';
    try_formula(text);
    try_file(text, options);
    free(text);
}

void fuzz_parser(const uint8_t *data, size_t size)
{
    try_text(data, size, NULL);
}

void fuzz_compiler(const uint8_t *data, size_t size)
{
    try_text(data, size,
             &(ax_compile_options){.use_tables = size & 1,
                                   .crank_nicolson = size & 2,
                                   .exact_timing = (size & 12) == 4,
                                   .single_precision = (size & 12) == 8});
}
