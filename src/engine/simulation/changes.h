/* The constants that a simulation has changed. They lie in its own copies of cells and mechanisms,
 * and reach the back end together, when it is next needed. */
#ifndef AX_ENGINE_SIMULATION_CHANGES_H
#define AX_ENGINE_SIMULATION_CHANGES_H

#include "engine/connectivity/connections.h"
#include "engine/ensemble/ensemble.h"
#include "engine/model/editor.h"

/* Everything is made once and then changed in place, so the arena stays bounded. */
typedef struct ax_changes {
    ax_arena arena;
    const ax_mechanism **mechanisms; /* The whole catalogue's, with this simulation's globals. */
    const ax_mechanism **used;       /* Those of them that the model's used_mechanisms has. */
    ax_own_cell **cells;             /* By serial, NULL where unchanged; or NULL. */
    double *trace_constants;         /* By trace, or NULL. */

    bool is_pending;        /* A constant has changed since the back end was last told. */
    bool *has_new_globals;  /* By id. */
    bool has_set_state;     /* Since the last reset. */
    bool has_set_constants; /* Ever. */
    bool has_stale_sample;  /* The one for time 0. */
} ax_changes;

axil_status ax_changes_init(ax_changes *changes, const axil_model *model, axil_error **err);

/* The cell as the model has it in its copy. */
const ax_cell_type *ax_variant_of_cell(const axil_model *model, ax_cell_ref cell);

/* NULL if the simulation has never changed it. */
ax_own_cell *ax_own_cell_of(const axil_sim *sim, ax_cell_ref cell);

/* The cell as the simulation has it now. */
const ax_lowered_cell *ax_present_cell(const axil_sim *sim, ax_cell_ref cell);

/* These ignore the cell for a global. */
double ax_get_constant(const axil_sim *sim, ax_cell_ref cell, ax_constant constant);
double ax_model_constant(const axil_model *model, ax_cell_ref cell, ax_constant constant);
axil_status ax_set_constant(axil_sim *sim, ax_cell_ref cell, ax_constant constant, double value,
                            axil_error **err);

/* For the simulation's own cell, which is marked as pending; or is NULL without memory. */
ax_editor ax_edit_cell(axil_sim *sim, ax_cell_ref cell);

/* updates.c: tells the back end of the changed constants. After a failure, running needs a reset.
 * The second also brings the state and the results for time 0 up to date. */
axil_status ax_update_backend(axil_sim *sim, axil_error **err);
axil_status ax_apply_changes(axil_sim *sim, axil_error **err);

#endif
