/* The mechanisms and ions of one model: the built-in ones that it names, and those of its .mod
 * files. */
#ifndef AX_MECHANISMS_CATALOGUE_H
#define AX_MECHANISMS_CATALOGUE_H

#include "mechanisms/compiler/compiler.h"

/* An ion's own arithmetic is done by two mechanisms that users cannot name. They are densities
 * whose only parameters are the model's to supply, and the model puts them where they apply. */
typedef struct ax_ion {
    const char *name;
    const char *value_names[AX_SLOPE]; /* Such as "eca", "cai", "cao" and "ica". */
    double valence;
    double defaults[AX_CURRENT];
    const ax_mechanism *nernst;   /* Keeps the reversal potential up with the concentrations. */
    const ax_mechanism *centring; /* Moves the current to the middle of a Crank-Nicolson step. */
} ax_ion;

/* Ids are in NEURON's order: each ion's centring, the writers of a concentration from the last
 * loaded to the first, each ion's Nernst, the other built-ins, the other files as loaded, and
 * the two sweeps of diffusion. Variants follow their mechanism. */
typedef struct ax_catalogue {
    ax_arena arena;
    int32_t n_mechanisms, n_ions, n_files;
    ax_mechanism **mechanisms; /* By id. */
    const ax_ion *ions;        /* na, k and ca, then the files' own. */
    const char *const *files;  /* Every file read, included ones too. */
    const ax_mechanism *inward_diffusion, *outward_diffusion;
} ax_catalogue;

/* A wanted mechanism, compiled once more to play these parameters. */
typedef struct ax_variant_request {
    const char *mechanism, *name;
    int32_t n_plays;
    const ax_play *plays;
} ax_variant_request;

typedef struct ax_catalogue_request {
    int32_t n_paths, n_wanted, n_variants;
    const char *const *paths;  /* Files, or folders of them. */
    const char *const *wanted; /* The names that the model uses; repeats are fine. */
    const ax_variant_request *variants;
    ax_compile_options options;
} ax_catalogue_request;

/* A file's mechanism replaces a built-in one of its name. A faulty file in a folder is an error
 * only if it may hold a wanted name, and otherwise a warning. The compiler's warnings are kept for
 * wanted mechanisms alone. The caller releases out->arena, also after a failure. */
axil_status ax_catalogue_load(const ax_catalogue_request *request, ax_catalogue *out,
                              ax_warnings *warnings, axil_error **err);

/* False for those of ions and of diffusion. */
bool ax_is_nameable(const ax_mechanism *mechanism);

/* By ax_unique_name. NULL if there is none. */
ax_mechanism *ax_catalogue_find(const ax_catalogue *catalogue, const char *name);

typedef enum { AX_DENSITIES = 1, AX_POINT_PROCESSES = 2, AX_ALL_KINDS = 3 } ax_mechanism_kinds;

/* What a misspelt name may have meant. Every built-in one counts, also if it is not loaded. */
const char *ax_nearest_mechanism(const ax_catalogue *catalogue, const char *name,
                                 ax_mechanism_kinds kinds);

/* In mV, with NEURON's constants and its answers for a concentration of zero or less. */
double ax_nernst_mV(double inside_mM, double outside_mM, double valence, double celsius);

#endif
