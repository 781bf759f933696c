/* INCLUDE: finds a file and parses it in place. */
#include "mechanisms/syntax/parser.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "support/text.h"

enum { MOST_INCLUDED_FILES = 100 };

typedef struct ax_inclusion {
    char path[PATH_MAX];
    struct stat file;
    const struct ax_inclusion *outer;
} ax_inclusion;

/* Only a regular file counts, since reading a pipe or a device may never end. */
static bool is_in_folder(const char *folder, size_t length, const char *name, ax_inclusion *found)
{
    const char *slash = length > 0 && folder[length - 1] != '/' ? "/" : "";
    int bytes =
        snprintf(found->path, sizeof found->path, "%.*s%s%s", (int)length, folder, slash, name);
    return bytes >= 0 && bytes < PATH_MAX && stat(found->path, &found->file) == 0 &&
           S_ISREG(found->file.st_mode);
}

static bool is_beside(const ax_source *source, const char *name, ax_inclusion *found)
{
    const char *slash = strrchr(source->path, '/');
    return is_in_folder(source->path, slash ? (size_t)(slash + 1 - source->path) : 0, name, found);
}

static bool find(const ax_parser *p, const char *name, ax_inclusion *found)
{
    if (name[0] == '/')
        return is_in_folder("", 0, name, found);
    if (is_beside(p->token.place.source, name, found) || is_beside(p->syntax->sources, name, found))
        return true;
    const char *folders = getenv("MODL_INCLUDE"); // NOLINT(concurrency-mt-unsafe)
    while (folders && *folders) {
        size_t length = strcspn(folders, ":");
        if (length > 0 && is_in_folder(folders, length, name, found))
            return true;
        folders += length + (folders[length] == ':');
    }
    return false;
}

static bool is_being_read(const ax_inclusion *inclusion)
{
    for (const ax_inclusion *outer = inclusion->outer; outer; outer = outer->outer)
        if (outer->file.st_dev == inclusion->file.st_dev &&
            outer->file.st_ino == inclusion->file.st_ino)
            return true;
    return false;
}

static void parse_included(ax_parser *p, const ax_inclusion *inclusion)
{
    char *text = NULL;
    size_t length = 0;
    axil_error *cause = NULL;
    axil_status status = ax_read_text(inclusion->path, &text, &length, &cause);
    if (status == AXIL_E_MEMORY)
        ax_stop_for_memory(p);
    if (status != AXIL_OK) {
        ax_refuse(p, p->token.place, "%s", axil_error_message(cause));
        axil_error_destroy(cause);
        return;
    }
    ax_lexer resumed = p->lexer;
    ax_start_reading(p, ax_add_source(p, inclusion->path, text));
    free(text);
    p->inclusion = inclusion;
    ax_parse_top_level(p);
    p->inclusion = inclusion->outer;
    ax_start_reading(p, resumed);
}

/* include = "INCLUDE" STRING */
void ax_parse_include(ax_parser *p)
{
    if (p->token.kind != AX_TOKEN_STRING) {
        ax_refuse_token(p, "a file's name in double quotes");
        return;
    }
    ax_place place = p->token.place;
    const char *name = ax_copy_span(p, p->token.text + 1, (size_t)p->token.length - 2);
    ax_inclusion *inclusion = AX_NEW(p->arena, ax_inclusion, 1);
    if (!inclusion) {
        ax_stop_for_memory(p);
        return;
    }
    inclusion->outer = p->inclusion;
    if (!find(p, name, inclusion))
        ax_refuse(p, place, "there is no file \"%s\" beside this one or in MODL_INCLUDE's folders",
                  name);
    else if (is_being_read(inclusion))
        ax_refuse(p, place, "\"%s\" includes itself", name);
    p->included_bytes += (size_t)inclusion->file.st_size;
    if (++p->n_included_files > MOST_INCLUDED_FILES || p->included_bytes > AX_MAX_SOURCE_BYTES)
        ax_refuse(p, place, "a file may include at most %d files and %d bytes in all",
                  MOST_INCLUDED_FILES, AX_MAX_SOURCE_BYTES);
    if (p->status == AXIL_OK)
        parse_included(p, inclusion);
}
