/* Reads and changes the constants of one lowered cell, for a simulation or for an ensemble's copy.
 * Calls that are false or NULL have run out of memory. */
#ifndef AX_ENGINE_MODEL_EDITOR_H
#define AX_ENGINE_MODEL_EDITOR_H

#include "engine/model/membrane.h"

/* It shares every array with its type until that array is first changed. */
typedef struct ax_own_cell {
    /* A back end knows a changed cell by its address, so these two take turns. */
    ax_lowered_cell versions[2], *lowered;
    bool is_pending; /* The back end has not had this version. */
    bool has_new_cable, has_new_ions;
    /* By node, or NULL where the type's membrane still holds; the second by leak and parameter. */
    double *cm_uF_per_cm2, ***leak_parameters;
} ax_own_cell;

/* Reading needs neither the model nor the arena, and takes NULL for a cell that is its type. */
typedef struct ax_editor {
    const axil_model *model;
    const ax_mechanism *const *mechanisms; /* The catalogue's, with the globals that apply. */
    ax_arena *arena;
    const ax_cell_type *type;
    ax_own_cell *own;
} ax_editor;

double ax_read_constant(const ax_editor *edit, ax_constant constant);

/* For any but a global. */
bool ax_change_constant(const ax_editor *edit, ax_constant constant, double value);

/* Works out what follows from the changes: the cable, and the values that POINTERs see. */
bool ax_finish_editing(const ax_editor *edit);

/* The type's membrane with the changes, so that the cell can serve as a type itself. */
const ax_membrane *ax_edited_membrane(const ax_editor *edit);

/* refold.c: works out the capacitances and leaks again. */
bool ax_refold_cable(const ax_editor *edit);

/* The same for a type that does not keep them. */
bool ax_fill_membrane(const ax_membrane_source *source, double *values);

/* The array itself if it is the cell's own, or else a copy of the type's. */
#define AX_OWN(edit, array, types, count)                                                          \
    ((array) != (types) ? (void *)(array) : AX_DUPLICATE((edit)->arena, types, count))

static inline const ax_mechanism *const *ax_models_mechanisms(const axil_model *model)
{
    return (const ax_mechanism *const *)model->catalogue.mechanisms;
}

/* The index of a mechanism's instances in a cell, or of its leak; -1 if it has none. */
int32_t ax_find_instances(const ax_lowered_cell *cell, int32_t mechanism_id);
int32_t ax_find_leak(const ax_membrane *membrane, int32_t mechanism_id);

/* The instance of a density at a node, or -1. */
int32_t ax_find_instance(const ax_instances *instances, int32_t node);

#endif
