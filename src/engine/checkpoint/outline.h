/* Digests of a model file's entries, taken while its JSON is at hand. Neither white space, the
 * order of keys, the spelling of numbers nor paths show in them. */
#ifndef AX_ENGINE_CHECKPOINT_OUTLINE_H
#define AX_ENGINE_CHECKPOINT_OUTLINE_H

#include "engine/model/model.h"

struct json_object;

typedef struct ax_model_part {
    const char *name; /* Such as "cells.tree" or "projections[2]". */
    uint64_t digest;
    /* For an entry of "junctions" whose rule is a file, its index plus one. Otherwise zero. */
    int32_t junction_table;
} ax_model_part;

/* The entries but for `run`, `mechanisms` and `record`, and without the tables that they name. */
typedef struct ax_fingerprint {
    int32_t n_parts;
    const ax_model_part *parts;
} ax_fingerprint;

/* Sets description->fingerprint, from the JSON that the description was read from. */
axil_status ax_outline_description(struct json_object *root, ax_description *description,
                                   axil_error **err);

/* Copies that to the model, and adds the contents of morphology files. */
axil_status ax_keep_outline(const ax_description *description, axil_model *model, axil_error **err);

/* Names for parts. NULL for lack of memory. */
const char *ax_join_texts(ax_arena *arena, const char *first, const char *second,
                          const char *third);
const char *ax_name_element(ax_arena *arena, const char *key, int32_t index);

#endif
