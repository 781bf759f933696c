/* Finds .mod files, and takes each from its text to a mechanism. */
#include <dirent.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>

#include "mechanisms/catalogue_parts.h"
#include "support/text.h"

void ax_mod_files_release(ax_mod_files *files)
{
    for (int64_t i = 0; i < files->count; i++) {
        ax_warnings_release(&files->items[i].warnings);
        axil_error_destroy(files->items[i].fault);
    }
    free(files->items);
    ax_arena_release(&files->scratch);
    *files = (ax_mod_files){0};
}

ax_mod_file *ax_add_mod_file(ax_mod_files *files, const char *path)
{
    const char *copy = ax_arena_text(&files->scratch, path);
    if (!copy || !AX_RESERVE(files->items, files->capacity, files->count + 1))
        return NULL;
    files->items[files->count] = (ax_mod_file){.path = copy};
    return &files->items[files->count++];
}

/* Hidden files are editors' locks and the "._" companions that macOS leaves in archives. */
static int has_mod_name(const struct dirent *entry)
{
    const char *ending = strrchr(entry->d_name, '.');
    return entry->d_name[0] != '.' && ending && strcasecmp(ending, ".mod") == 0;
}

/* By bytes, since the order of mechanisms affects rounding and must not depend on the locale. */
static int compare_entries(const struct dirent **a, const struct dirent **b)
{
    return strcmp((*a)->d_name, (*b)->d_name);
}

/* False for lack of memory. A broken link is kept, so that reading it explains the fault. */
static bool add_entry(ax_mod_files *files, const char *folder, const char *name)
{
    char *path = NULL;
    if (asprintf(&path, "%s%s%s", folder, folder[strlen(folder) - 1] == '/' ? "" : "/", name) < 0)
        return false;
    struct stat facts;
    bool skipped = stat(path, &facts) == 0 && !S_ISREG(facts.st_mode);
    ax_mod_file *file = skipped ? NULL : ax_add_mod_file(files, path);
    free(path);
    if (file)
        file->is_from_folder = true;
    return skipped || file;
}

static axil_status add_folder(ax_mod_files *files, const char *folder, axil_error **err)
{
    struct dirent **entries = NULL;
    int n_entries = scandir(folder, &entries, has_mod_name, compare_entries);
    if (n_entries < 0 && errno == ENOMEM)
        return ax_out_of_memory(err);
    if (n_entries < 0)
        return ax_fail(err, AXIL_E_INPUT, "%s: cannot list: %s", folder, strerror(errno));
    int64_t n_before = files->count;
    bool added = true;
    for (int i = 0; i < n_entries; i++) {
        added = added && add_entry(files, folder, entries[i]->d_name);
        free(entries[i]);
    }
    free(entries);
    if (!added)
        return ax_out_of_memory(err);
    if (files->count == n_before)
        return ax_fail(err, AXIL_E_INPUT,
                       "%s: this folder holds no .mod files; subfolders are not searched", folder);
    return AXIL_OK;
}

axil_status ax_find_mod_files(ax_mod_files *files, const char *path, axil_error **err)
{
    struct stat facts;
    if (stat(path, &facts) != 0)
        return ax_fail(err, AXIL_E_INPUT,
                       "%s: cannot open: %s; expected a .mod file or a folder of them", path,
                       strerror(errno));
    if (S_ISDIR(facts.st_mode))
        return add_folder(files, path, err);
    return ax_add_mod_file(files, path) ? AXIL_OK : ax_out_of_memory(err);
}

static axil_status read_file(ax_mod_file *file, ax_arena *scratch, axil_error **err)
{
    char *text = NULL;
    size_t length = 0;
    AX_TRY(ax_read_text_within(file->path, AX_MAX_SOURCE_BYTES, &text, &length, err));
    /* The grammar allows it, and it would load as a mechanism that does nothing. */
    bool is_blank = strspn(text, " \t\r\n") == length;
    file->text = ax_arena_text(scratch, text);
    free(text);
    if (is_blank)
        return ax_fail(err, AXIL_E_INPUT, "%s: this file is empty; expected NMODL", file->path);
    return file->text ? AXIL_OK : ax_out_of_memory(err);
}

axil_status ax_compile_mod_file(ax_mod_file *file, ax_compile_options options, ax_arena *scratch,
                                ax_arena *kept, axil_error **err)
{
    if (!file->text)
        AX_TRY(read_file(file, scratch, err));
    AX_TRY(ax_parse_nmodl(file->path, file->text, scratch, &file->syntax, err));
    file->is_parsed = true;
    ax_mechanism *mechanism = AX_NEW(kept, ax_mechanism, 1);
    if (!mechanism)
        return ax_out_of_memory(err);
    AX_TRY(ax_compile_mechanism(&file->syntax, options, kept, mechanism, &file->warnings, err));
    file->mechanism = mechanism;
    return AXIL_OK;
}

axil_status ax_compile_variant(ax_mod_file *file, const ax_variant_request *variant,
                               ax_compile_options options, ax_arena *scratch, ax_arena *kept,
                               axil_error **err)
{
    options.n_plays = variant->n_plays;
    options.plays = variant->plays;
    ax_mod_file again = {.path = file->path, .text = file->text};
    axil_status status = ax_compile_mod_file(&again, options, scratch, kept, err);
    ax_warnings_release(&again.warnings);
    AX_TRY(status);
    again.mechanism->variant_name = ax_arena_text(kept, variant->name);
    again.mechanism->global_values = file->mechanism->global_values;
    again.mechanism->curves = file->mechanism->curves;
    file->variants[file->n_variants++] = again.mechanism;
    return again.mechanism->variant_name ? AXIL_OK : ax_out_of_memory(err);
}
