/* The constants that a simulation has changed. They lie in its own copies of cells and mechanisms,
 * and reach the back end together, when it is next needed. */
#ifndef AX_ENGINE_SIMULATION_CHANGES_H
#define AX_ENGINE_SIMULATION_CHANGES_H

#include "engine/connectivity/connections.h"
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

/* Everything is made once and then changed in place, so the arena stays bounded. */
typedef struct ax_changes {
    ax_arena arena;
    const ax_mechanism **mechanisms; /* The whole catalogue's, with this simulation's globals. */
    const ax_mechanism **used;       /* Those of them that the model's used_mechanisms has. */
    ax_own_cell **cells;             /* By number, NULL where unchanged; or NULL. */
    double *trace_constants;         /* By trace, or NULL. */

    bool is_pending;        /* A constant has changed since the back end was last told. */
    bool *has_new_globals;  /* By id. */
    bool has_set_state;     /* Since the last reset. */
    bool has_set_constants; /* Ever. */
    bool has_stale_sample;  /* The one for time 0. */
} ax_changes;

axil_status ax_changes_init(ax_changes *changes, const axil_model *model, axil_error **err);

/* The cell as the simulation has it now. */
const ax_lowered_cell *ax_present_cell(const axil_sim *sim, ax_cell_ref cell);

/* These ignore the cell for a global. */
double ax_get_constant(const axil_sim *sim, ax_cell_ref cell, ax_constant constant);
double ax_model_constant(const axil_model *model, ax_cell_ref cell, ax_constant constant);
axil_status ax_set_constant(axil_sim *sim, ax_cell_ref cell, ax_constant constant, double value,
                            axil_error **err);

/* The simulation's own copy, marked as pending. This and the next are NULL without memory. */
ax_own_cell *ax_edit_cell(axil_sim *sim, ax_cell_ref cell);

/* The array itself if it is the simulation's own, or else a copy of the model's. */
void *ax_own_array(ax_changes *changes, const void *array, const void *models, int64_t count,
                   size_t element_bytes);
#define AX_OWN(changes, array, models, count)                                                      \
    ax_own_array(changes, array, models, count, sizeof *(array))

/* The index of a mechanism's instances in a cell, or of its leak; -1 if it has none. */
int32_t ax_find_instances(const ax_lowered_cell *cell, int32_t mechanism_id);
int32_t ax_find_leak(const ax_membrane *membrane, int32_t mechanism_id);

/* The instance of a density at a node, or -1. */
int32_t ax_find_instance(const ax_instances *instances, int32_t node);

/* own_cable.c: works out a pending cell's capacitances and leaks again. */
axil_status ax_refold_cable(axil_sim *sim, ax_cell_ref cell, ax_own_cell *own, axil_error **err);

/* updates.c: tells the back end of the changed constants. After a failure, running needs a reset.
 * The second also brings the state and the results for time 0 up to date. */
axil_status ax_update_backend(axil_sim *sim, axil_error **err);
axil_status ax_apply_changes(axil_sim *sim, axil_error **err);

#endif
