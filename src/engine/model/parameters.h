/* Checks the mechanisms and settings that a model file names against the catalogue. */
#ifndef AX_ENGINE_MODEL_PARAMETERS_H
#define AX_ENGINE_MODEL_PARAMETERS_H

#include "engine/description/description.h"
#include "mechanisms/catalogue.h"

/* The value of a parameter, a POINTER, cm or an ion in a section or a label. */
typedef struct ax_draft_value {
    union {
        double number; /* Unless the setting is a formula, a variable or one for each segment. */
        const double *each; /* The section's part of a setting for each segment. */
    };
    const ax_setting *setting; /* NULL for a default. */
} ax_draft_value;

/* Its number is then a factor on the waveform. */
static inline bool ax_is_played(ax_draft_value value)
{
    return value.setting && value.setting->kind == AX_SET_TO_WAVEFORM;
}

/* A place in the model file, which messages write as "<where>.<key>". */
typedef struct ax_key_path {
    const char *where, *key;
} ax_key_path;

/* Finds a density to insert or a point process to place: the cell type's variant, if it has one. */
axil_status ax_find_mechanism(const ax_catalogue *catalogue, const ax_cell_spec *cell,
                              const char *name, bool is_point, ax_key_path path,
                              const ax_mechanism **out, axil_error **err);

/* An instance has a value for each parameter, and then for each POINTER. */
static inline int32_t ax_count_values(const ax_mechanism *mechanism)
{
    return mechanism->n_parameters + mechanism->n_pointers;
}

/* NULL without memory. */
ax_draft_value *ax_default_values(const ax_mechanism *mechanism, ax_arena *arena);

/* Checks the settings and puts them over default values. */
axil_status ax_read_parameters(const ax_mechanism *mechanism, ax_settings settings,
                               ax_key_path path, ax_draft_value *values, axil_error **err);

/* Gives the mechanism its globals and curves. What it keeps lives in the arena. */
axil_status ax_set_globals(ax_mechanism *mechanism, ax_settings settings, ax_arena *arena,
                           axil_error **err);

#endif
