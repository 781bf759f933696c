/* The "ensemble" of a model file. What it varies is noted in the entries that it belongs to. */
#ifndef AX_ENGINE_ENSEMBLE_SPEC_H
#define AX_ENGINE_ENSEMBLE_SPEC_H

#include "engine/description/description.h"

struct ax_field;

/* Mechanisms' streams multiply a trial by 2^32 at most, and that must stay exact. */
enum { AX_MOST_COPIES = 1000000, AX_LAST_TRIAL = 1000000 };

/* The refusal of a path, which takes the other one. */
#define AX_VARIED_TWICE "reaches a value that \"%s\" varies too; expected one path for each value"

/* A parameter of a cell type. */
typedef struct ax_variation {
    const char *where, *path;
    const char *place;     /* A label or a region; NULL for a point neuron's own parameter. */
    ax_region_spec region; /* The place as one, or empty if it cannot be. */
    const char *variable;
    const double *values;            /* By copy. */
    const struct ax_variation *next; /* In the file's order. */
} ax_variation;

bool ax_varies_Ra(const ax_variation *variation);

/* A projection whose copies learn together. */
typedef struct ax_sharing_rule {
    int32_t projection;
    int32_t argument; /* Of NET_RECEIVE; 0 is the weight. */
    double interval_ms, least, most;
    bool takes_mean; /* Or else the sum. */
} ax_sharing_rule;

typedef struct ax_ensemble_spec {
    int32_t n_copies;
    const int32_t *trials; /* By copy. */
    int32_t n_paths, n_rules;
    const char *const *paths; /* The keys of "vary". */
    const ax_sharing_rule *rules;
} ax_ensemble_spec;

/* After the rest of the file. Sets out->ensemble, if there is one. */
axil_status ax_read_ensemble(const struct ax_field *root, ax_description *out);

/* inputs.c: reads a population or a drive again for each copy, with that copy's values in place.
 * `head` is the first part of the paths that belong to it. */
axil_status ax_vary_population(const struct ax_field *vary, const char *head,
                               const struct ax_field *entry, int32_t n_copies,
                               ax_population_spec *population);
axil_status ax_vary_drive(const struct ax_field *vary, const char *head,
                          const struct ax_field *entry, int32_t n_copies,
                          struct ax_drive_spec *drive);

#endif
