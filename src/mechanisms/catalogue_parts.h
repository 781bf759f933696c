/* The steps of loading a catalogue: finding files, compiling each, and gathering their ions. */
#ifndef AX_MECHANISMS_CATALOGUE_PARTS_H
#define AX_MECHANISMS_CATALOGUE_PARTS_H

#include "mechanisms/catalogue.h"

/* Zero-initialised but for its path, this is a file that has not been read. */
typedef struct ax_mod_file {
    const char *path;
    const char *text; /* NULL if it could not be read. */
    bool is_from_folder, is_parsed, is_wanted;
    ax_syntax syntax;
    ax_mechanism *mechanism; /* NULL if the file is faulty or another stands for it. */
    int32_t n_variants;
    ax_mechanism **variants;
    ax_warnings warnings;
    axil_error *fault;
} ax_mod_file;

typedef struct ax_mod_files {
    ax_arena scratch; /* Paths, texts and syntax. */
    ax_mod_file *items;
    int64_t count, capacity;
} ax_mod_files;

void ax_mod_files_release(ax_mod_files *files);

/* Appends a file, without reading it. NULL for lack of memory. */
ax_mod_file *ax_add_mod_file(ax_mod_files *files, const char *path);

/* Appends a file, or a folder's .mod files in order of name. */
axil_status ax_find_mod_files(ax_mod_files *files, const char *path, axil_error **err);

/* Reads the file unless it has its text, and compiles it into `kept`. */
axil_status ax_compile_mod_file(ax_mod_file *file, ax_compile_options options, ax_arena *scratch,
                                ax_arena *kept, axil_error **err);

/* Adds one to the variants of a compiled file, which have room for it. */
axil_status ax_compile_variant(ax_mod_file *file, const ax_variant_request *variant,
                               ax_compile_options options, ax_arena *scratch, ax_arena *kept,
                               axil_error **err);

/* NaN unless the ion is na, k or ca. */
double ax_standard_valence(const char *ion);

/* Refuses a VALENCE that contradicts that. */
axil_status ax_check_standard_valences(const ax_syntax *syntax, axil_error **err);

/* What each ion gets a copy of. */
typedef struct ax_ion_templates {
    const ax_mechanism *nernst, *centring;
} ax_ion_templates;

/* Sets catalogue->ions and n_ions, and the field of every link of the files' mechanisms. */
axil_status ax_gather_ions(const ax_mod_files *files, ax_ion_templates templates,
                           ax_catalogue *catalogue, axil_error **err);

#endif
