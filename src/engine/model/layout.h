/* Where a cell type's sections lie. Those without 3-D points lie where NEURON's define_shape() puts
 * them. No voltage depends on that, so it is worked out only when something first asks. */
#ifndef AX_ENGINE_MODEL_LAYOUT_H
#define AX_ENGINE_MODEL_LAYOUT_H

#include "engine/model/naming.h"

/* Does nothing the second time, or for a point neuron. Any threads may call it at once. */
axil_status ax_lay_out_sections(const ax_cell_naming *naming, axil_error **err);

static inline bool ax_is_laid_out(const ax_cell_naming *naming)
{
    return atomic_load(&naming->laid_out) != NULL;
}

/* The type's sections. All are traced, once they are laid out. */
static inline const ax_named_section *ax_sections_in_space(const ax_cell_naming *naming)
{
    return ax_is_laid_out(naming) ? atomic_load(&naming->laid_out) : naming->sections;
}

/* For the model's end. Accepts NULL. */
void ax_release_layout(const ax_cell_naming *naming);

/* The least that a laid-out section can start from its site on its parent, less that one's width.
 */
double ax_gap_to_parent_um(const ax_cell_naming *naming, int32_t section);

#endif
