/* What makes a cell type's spikes: a point neuron's mechanism, or another label. */
#ifndef AX_ENGINE_MODEL_FIRING_H
#define AX_ENGINE_MODEL_FIRING_H

#include "engine/description/point.h"
#include "engine/model/draft.h"

/* That of a point neuron's own mechanism; NULL in other cells. */
static inline const ax_draft_label *ax_point_label(const ax_draft *cell)
{
    return cell->spec->point ? &cell->labels[cell->spec->point->place] : NULL;
}

/* These passes follow ax_place_labels. */
axil_status ax_check_firing(const ax_draft *cell);

/* Sets the POINTERs post_v and post_threshold of point processes, where the model does not. */
axil_status ax_aim_at_spike_source(ax_draft *cell);

#endif
