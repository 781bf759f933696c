/* What a checkpoint's cells are made of, by name, and how that maps to this model's numbers. Those
 * differ with the release, the order of keys and what is recorded. */
#ifndef AX_ENGINE_CHECKPOINT_LAYOUT_H
#define AX_ENGINE_CHECKPOINT_LAYOUT_H

#include "engine/checkpoint/parts.h"

enum { AX_UNMATCHED = -1 };

typedef struct ax_saved_mechanism {
    bool is_saved;
    int32_t n_states, n_columns;
    int32_t *column; /* By this model's: the file's, or AX_UNMATCHED. */
} ax_saved_mechanism;

/* One mechanism's instances in a type, as the file has them. */
typedef struct ax_saved_block {
    const ax_mechanism *mechanism;
    int32_t ours; /* Among the lowered cell's mechanisms, or AX_UNMATCHED. */
    int32_t count, first_target;
    int32_t *saved_instance; /* By this model's. Only a leak's can be AX_UNMATCHED. */
    int32_t *our_instance;   /* By the file's. Also AX_UNMATCHED for one that is now several. */
    /* By the file's: NULL, or a label whose synapses there are merged in another way now. */
    const char **regrouped;
} ax_saved_block;

typedef struct ax_saved_type {
    bool is_saved;
    int32_t n_fields, n_blocks;
    int32_t *field, *detector; /* By the file's: this model's. */
    ax_saved_block *blocks;
} ax_saved_type;

void ax_save_layout(const axil_model *model, ax_output *out);
axil_status ax_read_layout(ax_resume *resume);

/* Axil's own helpers for ions and diffusion carry nothing from one step to the next. */
static inline bool ax_is_saved_mechanism(const ax_mechanism *mechanism)
{
    return ax_is_nameable(mechanism);
}

/* Nor does the slope of a current. */
static inline bool ax_is_saved_field(const ax_lowered_cell *cell, int32_t field)
{
    return cell->fields[field].is_live && field % AX_FIELDS_PER_ION != AX_SLOPE;
}

const char *ax_name_of_field(const ax_catalogue *catalogue, int32_t field);

/* These spoil the cursor if the model has none of that name. The first then gives NULL. */
const ax_mechanism *ax_require_mechanism(const axil_model *model, const char *name,
                                         ax_cursor *from);
int32_t ax_require_field(const axil_model *model, const char *name, ax_cursor *from);

static inline const ax_saved_type *ax_saved_type_of(const ax_resume *resume, ax_cell_ref cell)
{
    const axil_model *model = resume->sim->model;
    return &resume->types[ax_type_of_cell(model, cell) - model->cell_types];
}

/* Refuses to go on where a saved instance is regrouped, and `what` would have to be shared out. */
axil_status ax_refuse_regrouping(const ax_resume *resume, ax_cell_ref cell, const char *label,
                                 const char *what);

#endif
