/* Decides which file stands for each mechanism's name, and puts the mechanisms in order. */
#include <ctype.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#include "builtin_sources.h"
#include "mechanisms/catalogue_parts.h"
#include "support/text.h"

enum { N_BUILTINS = AX_COUNT_OF(ax_builtin_sources) };

typedef struct loader {
    ax_catalogue *catalogue;
    ax_mod_files files; /* The built-in ones, then the user's. */
    ax_ion_templates templates;
    const char **wanted; /* Sorted, without repeats. */
    int32_t n_wanted;
} loader;

static int compare_names(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

/* Returns how many are left. */
static int32_t sort_without_repeats(const char **names, int32_t count)
{
    qsort(names, (size_t)count, sizeof *names, compare_names);
    int32_t n_kept = 0;
    for (int32_t i = 0; i < count; i++)
        if (n_kept == 0 || strcmp(names[n_kept - 1], names[i]) != 0)
            names[n_kept++] = names[i];
    return n_kept;
}

static axil_status note_wanted(loader *load, const ax_catalogue_request *request, axil_error **err)
{
    load->wanted = AX_NEW(&load->files.scratch, const char *, request->n_wanted);
    if (!load->wanted)
        return ax_out_of_memory(err);
    for (int32_t i = 0; i < request->n_wanted; i++)
        load->wanted[i] = request->wanted[i];
    load->n_wanted = sort_without_repeats(load->wanted, request->n_wanted);
    return AXIL_OK;
}

static bool is_wanted(const loader *load, const char *name)
{
    return bsearch(&name, load->wanted, (size_t)load->n_wanted, sizeof name, compare_names);
}

/* The first file that stands for the name, or NULL. */
static ax_mod_file *find_holder(const loader *load, const char *name)
{
    for (int64_t i = 0; i < load->files.count; i++) {
        ax_mod_file *file = &load->files.items[i];
        if (file->mechanism && strcmp(file->mechanism->name, name) == 0)
            return file;
    }
    return NULL;
}

static ax_mechanism *take_template(const loader *load, const char *name)
{
    ax_mod_file *file = find_holder(load, name);
    ax_mechanism *template = file->mechanism;
    file->mechanism = NULL;
    file->is_parsed = false; /* Its ion is a placeholder, whose valence says nothing. */
    return template;
}

/* An underscore marks the built-in files that the model inserts on its own, and users cannot name.
 */
static bool is_template(const char *name)
{
    return strchr(name, '_') != NULL;
}

static axil_status compile_builtins(loader *load, ax_compile_options options, axil_error **err)
{
    options.is_builtin = true;
    for (int i = 0; i < N_BUILTINS; i++) {
        ax_mod_file *file = ax_add_mod_file(&load->files, ax_builtin_sources[i].name);
        if (!file)
            return ax_out_of_memory(err);
        if (!is_template(file->path) && !is_wanted(load, file->path))
            continue;
        file->text = ax_builtin_sources[i].text;
        AX_TRY(
            ax_compile_mod_file(file, options, &load->files.scratch, &load->catalogue->arena, err));
    }
    load->templates.nernst = take_template(load, "ion_nernst");
    load->templates.centring = take_template(load, "ion_centring");
    ax_mechanism *inward = take_template(load, "diffusion_inward");
    ax_mechanism *outward = take_template(load, "diffusion_outward");
    inward->name = outward->name = "longitudinal diffusion";
    load->catalogue->inward_diffusion = inward;
    load->catalogue->outward_diffusion = outward;
    return AXIL_OK;
}

/* Included files count, since two folders may give one INCLUDE different meanings. */
static bool have_equal_text(const ax_mod_file *first, const ax_mod_file *second)
{
    const ax_source *a = first->syntax.sources, *b = second->syntax.sources;
    while (a && b && strcmp(a->text, b->text) == 0) {
        a = a->next;
        b = b->next;
    }
    return !a && !b;
}

/* Leaves one file to stand for the name of this one, the latest to be compiled. */
static axil_status claim_name(const loader *load, ax_mod_file *file, axil_error **err)
{
    const char *name = file->mechanism->name;
    ax_mod_file *holder = find_holder(load, name);
    if (holder - load->files.items < N_BUILTINS) {
        holder->mechanism = NULL;
    } else if (holder != file) {
        if (is_wanted(load, name) && !have_equal_text(holder, file))
            return ax_fail(
                err, AXIL_E_INPUT,
                "%s and %s define %s differently; leave one out, or rename its mechanism",
                holder->path, file->path, name);
        file->mechanism = NULL;
        return AXIL_OK;
    }
    file->is_wanted = is_wanted(load, name);
    return AXIL_OK;
}

static axil_status pass_on_fault(const ax_mod_file *file, axil_status status, axil_error **err)
{
    return ax_fail(err, status, "%s", axil_error_message(file->fault));
}

/* A folder's faulty files keep their faults, to be judged once all names are known. */
static axil_status compile_users_files(loader *load, ax_compile_options options, axil_error **err)
{
    options.is_builtin = false;
    for (int64_t i = N_BUILTINS; i < load->files.count; i++) {
        ax_mod_file *file = &load->files.items[i];
        axil_status status = ax_compile_mod_file(file, options, &load->files.scratch,
                                                 &load->catalogue->arena, &file->fault);
        if (status == AXIL_OK)
            AX_TRY(claim_name(load, file, err));
        else if (status != AXIL_E_INPUT || !file->is_from_folder)
            return pass_on_fault(file, status, err);
    }
    return AXIL_OK;
}

static axil_status compile_variants(loader *load, const ax_catalogue_request *request,
                                    axil_error **err)
{
    ax_compile_options options = request->options;
    for (int32_t i = 0; i < request->n_variants; i++) {
        ax_mod_file *file = find_holder(load, request->variants[i].mechanism);
        if (!file)
            continue;
        if (!file->variants)
            file->variants = AX_NEW(&load->files.scratch, ax_mechanism *, request->n_variants);
        if (!file->variants)
            return ax_out_of_memory(err);
        options.is_builtin = file - load->files.items < N_BUILTINS;
        AX_TRY(ax_compile_variant(file, &request->variants[i], options, &load->files.scratch,
                                  &load->catalogue->arena, err));
    }
    return AXIL_OK;
}

static bool is_name_letter(char c)
{
    return isalnum((unsigned char)c) || c == '_';
}

static bool starts_with_word(const char *text, const char *word)
{
    return strncmp(text, word, strlen(word)) == 0 && !is_name_letter(text[strlen(word)]);
}

/* For a text that the parser gave up on before it came to the name. */
static bool seems_to_declare(const char *text, const char *name)
{
    static const char *const keywords[] = {"SUFFIX", "POINT_PROCESS", "ARTIFICIAL_CELL"};
    for (int i = 0; i < AX_COUNT_OF(keywords); i++) {
        for (const char *at = text; (at = strstr(at, keywords[i]));) {
            at += strlen(keywords[i]);
            at += strspn(at, " \t\r\n");
            if (starts_with_word(at, name))
                return true;
        }
    }
    return false;
}

static bool may_hold_wanted_name(const loader *load, const ax_mod_file *file)
{
    if (file->syntax.name)
        return is_wanted(load, file->syntax.name);
    const char *file_name = strrchr(file->path, '/') + 1;
    for (int32_t i = 0; i < load->n_wanted; i++) {
        const char *name = load->wanted[i];
        bool is_namesake = starts_with_word(file_name, name);
        if (file->text ? seems_to_declare(file->text, name) : is_namesake)
            return true;
        /* The fault may lie in the declaration itself, so a missing name needs less evidence. */
        if (!find_holder(load, name) && (!file->text || is_namesake || strstr(file->text, name)))
            return true;
    }
    return false;
}

static axil_status report_on_files(const loader *load, ax_warnings *warnings, axil_error **err)
{
    for (int64_t i = N_BUILTINS; i < load->files.count; i++) {
        const ax_mod_file *file = &load->files.items[i];
        if (file->fault && may_hold_wanted_name(load, file))
            return pass_on_fault(file, AXIL_E_INPUT, err);
        const char *fault = axil_error_message(file->fault);
        if (file->fault)
            AX_TRY(ax_warn(warnings, err, "skipped a file that the model does not use: %.*s",
                           (int)strcspn(fault, "\n"), fault));
        for (int64_t k = 0; file->is_wanted && k < file->warnings.count; k++)
            AX_TRY(ax_warn(warnings, err, "%s", file->warnings.messages[k]));
    }
    return AXIL_OK;
}

static axil_status list_files(const loader *load, axil_error **err)
{
    ax_catalogue *catalogue = load->catalogue;
    int64_t most = 0;
    for (int64_t i = N_BUILTINS; i < load->files.count; i++) {
        most++;
        for (const ax_source *source = load->files.items[i].syntax.sources; source;
             source = source->next)
            most++;
    }
    const char **paths = AX_NEW(&catalogue->arena, const char *, most);
    if (!paths)
        return ax_out_of_memory(err);
    int32_t count = 0;
    for (int64_t i = N_BUILTINS; i < load->files.count; i++) {
        const ax_mod_file *file = &load->files.items[i];
        paths[count++] = file->path;
        for (const ax_source *source = file->syntax.sources; source; source = source->next)
            paths[count++] = source->path;
    }
    count = sort_without_repeats(paths, count);
    for (int32_t i = 0; i < count; i++) {
        paths[i] = ax_arena_text(&catalogue->arena, paths[i]);
        if (!paths[i])
            return ax_out_of_memory(err);
    }
    catalogue->files = paths;
    catalogue->n_files = count;
    return AXIL_OK;
}

static bool writes_concentration(const ax_mechanism *mechanism)
{
    for (int32_t i = 0; i < mechanism->n_ions; i++)
        if (mechanism->ions[i].writes & (1U << AX_INSIDE | 1U << AX_OUTSIDE))
            return true;
    return false;
}

/* Every mechanism lives in the catalogue's arena, so none is really constant. */
static void give_next_id(ax_catalogue *catalogue, const ax_mechanism *mechanism)
{
    ax_mechanism *own = (ax_mechanism *)mechanism;
    own->id = catalogue->n_mechanisms++;
    catalogue->mechanisms[own->id] = own;
}

static void give_next_ids(ax_catalogue *catalogue, const ax_mod_file *file)
{
    give_next_id(catalogue, file->mechanism);
    for (int32_t i = 0; i < file->n_variants; i++)
        give_next_id(catalogue, file->variants[i]);
}

static axil_status put_in_order(const loader *load, int32_t n_variants, axil_error **err)
{
    ax_catalogue *catalogue = load->catalogue;
    const ax_mod_file *files = load->files.items;
    catalogue->mechanisms = AX_NEW(&catalogue->arena, ax_mechanism *,
                                   load->files.count + n_variants + 2 * (int64_t)catalogue->n_ions);
    if (!catalogue->mechanisms)
        return ax_out_of_memory(err);
    for (int32_t i = 0; i < catalogue->n_ions; i++)
        give_next_id(catalogue, catalogue->ions[i].centring);
    for (int64_t i = load->files.count - 1; i >= 0; i--)
        if (files[i].mechanism && writes_concentration(files[i].mechanism))
            give_next_ids(catalogue, &files[i]);
    for (int32_t i = 0; i < catalogue->n_ions; i++)
        give_next_id(catalogue, catalogue->ions[i].nernst);
    for (int64_t i = 0; i < load->files.count; i++)
        if (files[i].mechanism && !writes_concentration(files[i].mechanism))
            give_next_ids(catalogue, &files[i]);
    give_next_id(catalogue, catalogue->inward_diffusion);
    give_next_id(catalogue, catalogue->outward_diffusion);
    return AXIL_OK;
}

static axil_status load_all(loader *load, const ax_catalogue_request *request,
                            ax_warnings *warnings, axil_error **err)
{
    AX_TRY(note_wanted(load, request, err));
    AX_TRY(compile_builtins(load, request->options, err));
    for (int32_t i = 0; i < request->n_paths; i++)
        AX_TRY(ax_find_mod_files(&load->files, request->paths[i], err));
    AX_TRY(compile_users_files(load, request->options, err));
    AX_TRY(report_on_files(load, warnings, err));
    AX_TRY(compile_variants(load, request, err));
    AX_TRY(ax_gather_ions(&load->files, load->templates, load->catalogue, err));
    AX_TRY(list_files(load, err));
    return put_in_order(load, request->n_variants, err);
}

axil_status ax_catalogue_load(const ax_catalogue_request *request, ax_catalogue *out,
                              ax_warnings *warnings, axil_error **err)
{
    *out = (ax_catalogue){0};
    loader load = {.catalogue = out};
    axil_status status = load_all(&load, request, warnings, err);
    ax_mod_files_release(&load.files);
    return status;
}

static bool is_among(ax_mechanism_kinds kinds, bool is_point)
{
    return (kinds & (is_point ? AX_POINT_PROCESSES : AX_DENSITIES)) != 0;
}

const char *ax_nearest_mechanism(const ax_catalogue *catalogue, const char *name,
                                 ax_mechanism_kinds kinds)
{
    ax_nearest nearest = {.word = name};
    for (int i = 0; i < N_BUILTINS; i++) {
        const char *builtin = ax_builtin_sources[i].name;
        if (!is_template(builtin) && is_among(kinds, ax_builtin_sources[i].is_point))
            ax_nearest_offer(&nearest, builtin);
    }
    for (int32_t id = 0; id < catalogue->n_mechanisms; id++) {
        const ax_mechanism *mechanism = catalogue->mechanisms[id];
        if (ax_is_nameable(mechanism) && is_among(kinds, mechanism->is_point))
            ax_nearest_offer(&nearest, mechanism->name);
    }
    return nearest.best;
}

ax_mechanism *ax_catalogue_find(const ax_catalogue *catalogue, const char *name)
{
    for (int32_t id = 0; id < catalogue->n_mechanisms; id++) {
        ax_mechanism *mechanism = catalogue->mechanisms[id];
        if (strcmp(ax_unique_name(mechanism), name) == 0 && ax_is_nameable(mechanism))
            return mechanism;
    }
    return NULL;
}
