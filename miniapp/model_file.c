#include "model_file.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "commands.h"
#include "console.h"
#include "paths.h"

/* The same as the library allows a pipe. */
enum { MOST_PIPED_MIB = 128, FIRST_PIECE_BYTES = 1 << 16 };

static int check_kind(const ax_arguments *arguments)
{
    const char *command = arguments->command == AX_RUN ? "run" : "export";
    if (ax_is_morphology_file(arguments->input))
        return ax_refuse("%s is a morphology; %s needs a model file (JSON) that names it, and "
                         "'axil inspect' describes it",
                         arguments->input, command);
    if (ax_is_mod_file(arguments->input))
        return ax_refuse("%s is a mechanism; %s needs a model file (JSON) that names it, and "
                         "'axil mod' describes it",
                         arguments->input, command);
    return AX_EXIT_OK;
}

static int read_text(const char *path, char **text)
{
    FILE *file = fopen(path, "re");
    if (!file)
        return ax_refuse_path(path, "open", errno);
    size_t capacity = 0;
    errno = ENODATA;
    bool is_read = getdelim(text, &capacity, '\0', file) > 0;
    int error = errno;
    (void)fclose(file);
    return is_read ? AX_EXIT_OK : ax_refuse_path(path, "read", error);
}

/* A pipe may never end. */
static int read_pieces(const char *path, FILE *pipe, char **text)
{
    const size_t most_bytes = (size_t)MOST_PIPED_MIB << 20;
    size_t length = 0;
    for (size_t room = FIRST_PIECE_BYTES; length <= most_bytes; room *= 2) {
        char *grown = realloc(*text, room + 2);
        if (!grown)
            return ax_refuse_path(path, "read", ENOMEM);
        *text = grown;
        length += fread(grown + length, 1, room + 1 - length, pipe);
        grown[length] = '\0';
        if (ferror(pipe))
            return ax_refuse_path(path, "read", errno);
        if (strlen(grown) < length)
            return ax_refuse("%s: byte %zu is NUL, as in UTF-16 or binary files; save it as UTF-8 "
                             "text",
                             path, strlen(grown) + 1);
        if (feof(pipe))
            return AX_EXIT_OK;
    }
    return ax_refuse("%s: is too large: it goes on past the limit of %d MiB for a pipe or device",
                     path, MOST_PIPED_MIB);
}

static int read_pipe(const char *path, char **text)
{
    FILE *pipe = fopen(path, "re");
    if (!pipe)
        return ax_refuse_path(path, "open", errno);
    int status = read_pieces(path, pipe, text);
    (void)fclose(pipe);
    return status;
}

static int parse_source(const char *path, const char *text, json_object **source)
{
    static const char byte_order_mark[] = "\xEF\xBB\xBF";
    if (strncmp(text, byte_order_mark, strlen(byte_order_mark)) == 0)
        text += strlen(byte_order_mark);
    *source = json_tokener_parse(text);
    if (json_object_is_type(*source, json_type_object))
        return AX_EXIT_OK;
    ax_complain("%s: cannot read it a second time: it changed, or memory ran out", path);
    return AX_EXIT_FAILED;
}

static bool is_pipe(const char *path)
{
    struct stat facts;
    return stat(path, &facts) == 0 && !S_ISREG(facts.st_mode) && !S_ISDIR(facts.st_mode);
}

int ax_load_model(const ax_arguments *arguments, int64_t n_ranks, axil_model **model,
                  json_object **source)
{
    const char *path = arguments->input;
    char *text = NULL;
    int status = check_kind(arguments);
    /* A pipe can be read only once. */
    if (status == AX_EXIT_OK && source && is_pipe(path))
        status = read_pipe(path, &text);
    if (status == AX_EXIT_OK) {
        axil_model_options options = ax_model_options(arguments);
        options.n_ranks = n_ranks;
        axil_error *error = NULL;
        axil_status outcome =
            text ? axil_model_parse(text, ax_folder_of(path).text, &options, model, &error)
                 : axil_model_load(path, &options, model, &error);
        status = ax_exit_for(outcome, error);
    }
    if (status == AX_EXIT_OK)
        ax_print_warnings(*model);
    if (status == AX_EXIT_OK && source && !text)
        status = read_text(path, &text);
    if (status == AX_EXIT_OK && source && text)
        status = parse_source(path, text, source);
    free(text);
    return status;
}
