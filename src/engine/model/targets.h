/* Finds the synapses that a "target" names. */
#ifndef AX_ENGINE_MODEL_TARGETS_H
#define AX_ENGINE_MODEL_TARGETS_H

#include "engine/model/naming.h"

/* Fails unless the label receives events. `where` is the place of the object with the key. */
axil_status ax_find_target(const ax_cell_type *type, const char *where, const char *target,
                           const ax_label **out, axil_error **err);

#endif
