/* A model's copies. They share all of it but what is here, and what its populations, drives and
 * projections have for each copy. */
#ifndef AX_ENGINE_ENSEMBLE_ENSEMBLE_H
#define AX_ENGINE_ENSEMBLE_ENSEMBLE_H

#include "engine/ensemble/claims.h"
#include "engine/model/compile.h"

/* A varied parameter that its mechanism goes on changing. */
typedef struct ax_live_value {
    ax_observable place;
    double value;
} ax_live_value;

/* A cell type as one copy has it. It shares every array but those that differ. */
typedef struct ax_variant {
    ax_cell_type type;
    const ax_claims *varied; /* The same in all copies. */
    bool has_new_ions;
    int64_t n_live_values;
    ax_live_value *live_values;
} ax_variant;

typedef struct ax_ensemble {
    ax_ensemble_spec spec;
    const ax_variant *const *variants; /* By cell type and copy; NULL where nothing varies. */
    bool varies_given_spikes;
} ax_ensemble;

/* These come before the populations, after them, and after all else. */
axil_status ax_begin_ensemble(ax_compiler *compiler, bool is_unvaried);
axil_status ax_check_copies(const ax_compiler *compiler);
axil_status ax_finish_ensemble(ax_compiler *compiler);

/* variants.c: one for each copy, in the model's arena. */
axil_status ax_make_variants(const ax_compiler *compiler, int32_t type, const ax_variant **out);

static inline int32_t ax_trial_of(const axil_model *model, int32_t copy)
{
    return model->ensemble ? model->ensemble->spec.trials[copy] : model->run.trial;
}

/* NULL where the copies have the type itself. */
static inline const ax_variant *ax_find_variant(const axil_model *model, const ax_cell_type *type,
                                                int32_t copy)
{
    const ax_variant *all =
        model->ensemble ? model->ensemble->variants[type - model->cell_types] : NULL;
    return all ? &all[copy] : NULL;
}

static inline const ax_cell_type *ax_type_in_copy(const axil_model *model, const ax_cell_type *type,
                                                  int32_t copy)
{
    const ax_variant *variant = ax_find_variant(model, type, copy);
    return variant ? &variant->type : type;
}

#endif
