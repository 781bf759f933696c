/* Warns where an ensemble varies a value that is painted as a gradient. */
#include <math.h>

#include "engine/access/meaning.h"
#include "engine/access/sections.h"
#include "engine/ensemble/spec.h"
#include "engine/model/draft.h"

/* A default where nothing is painted. */
static ax_draft_value painted_value(const ax_draft *cell, const ax_meaning *meaning,
                                    int32_t section)
{
    const ax_draft_value none = {0};
    if (meaning->kind == AX_MEANS_CM)
        return cell->sections[section].cm_uF_per_cm2;
    if (meaning->kind == AX_MEANS_FIELD) {
        const ax_draft_ion *ion = &cell->ions[meaning->field / AX_FIELDS_PER_ION];
        const ax_draft_value *painted = ion->painted[meaning->field % AX_FIELDS_PER_ION];
        return painted ? painted[section] : none;
    }
    if (meaning->kind != AX_MEANS_MEMBER || meaning->parameter < 0)
        return none;
    ax_draft_value *const *painted = cell->mechanisms[meaning->mechanism->id].painted;
    return painted && painted[section] ? painted[section][meaning->parameter] : none;
}

static axil_status check_variation(const ax_draft *cell, const ax_variation *variation,
                                   bool *is_selected)
{
    /* Any other path is a label's or Ra's, or is refused later. */
    ax_meaning meaning;
    if (ax_mark_sections(&(ax_selector){.on = variation->region}, cell->type, is_selected, NULL) !=
            AXIL_OK ||
        ax_mean_in_segment(cell->catalogue, cell->type, variation->variable, &meaning, NULL) !=
            AXIL_OK)
        return AXIL_OK;
    const ax_setting *gradient = NULL;
    double least = INFINITY, most = -INFINITY;
    for (int32_t i = 0; i < cell->n_sections; i++) {
        ax_draft_value value = painted_value(cell, &meaning, i);
        if (!is_selected[i] || !(ax_is_formula(value) || ax_is_each(value)))
            continue;
        gradient = gradient ? gradient : value.setting;
        for (int32_t k = 0; k < cell->sections[i].n_segments; k++) {
            double number = ax_value_in(cell, value, (ax_segment){i, k});
            least = fmin(least, number);
            most = fmax(most, number);
        }
    }
    if (!gradient || least == most)
        return AXIL_OK;
    return ax_warn(cell->warnings, cell->err,
                   "%s: %s: gives all segments one value, and so flattens the gradient from %g to "
                   "%g of %s; to scale it by copy, leave this path out, and get, multiply and set "
                   "the values",
                   cell->origin, variation->where, least, most,
                   gradient->kind == AX_SET_TO_FORMULA ? gradient->formula->where
                                                       : gradient->each->where);
}

axil_status ax_check_varied_gradients(ax_draft *cell)
{
    for (const ax_variation *one = cell->spec->variations; cell->has_varying_values && one;
         one = one->next) {
        ax_arena scratch = {0};
        bool *is_selected = AX_NEW(&scratch, bool, cell->n_sections);
        axil_status status =
            is_selected ? check_variation(cell, one, is_selected) : ax_out_of_memory(cell->err);
        ax_arena_release(&scratch);
        AX_TRY(status);
    }
    return AXIL_OK;
}
