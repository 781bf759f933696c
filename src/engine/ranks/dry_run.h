/* Makes up the spikes of the ranks that a dry run lacks. */
#ifndef AX_ENGINE_RANKS_DRY_RUN_H
#define AX_ENGINE_RANKS_DRY_RUN_H

#include "engine/ranks/fired.h"
#include "engine/ranks/share.h"

/* Adds them to the share's own. Where it has m cells of a population, the k-th of the others' fires
 * with its (k mod m)-th. False if memory ran out. */
bool ax_make_up_spikes(const axil_model *model, const ax_share *share, ax_fired_list *list);

#endif
