/* Where the values that a selector names lie in the cells of one type. */
#ifndef AX_ENGINE_ACCESS_SLOTS_H
#define AX_ENGINE_ACCESS_SLOTS_H

#include "engine/access/selector.h"

/* A parameter that its mechanism goes on changing is both live and a constant. */
typedef struct ax_slot {
    ax_observable live; /* With the back end; or else a fixed value, unless it is a constant. */
    ax_constant constant;
    /* Of merged synapses: the first slot of the same instance, and whether a site that is not
     * selected has it too. */
    int32_t first_alike;
    bool is_shared;
} ax_slot;

static inline bool ax_is_live(const ax_slot *slot)
{
    return slot->live.mechanism != AX_FIXED_VALUE;
}

typedef struct ax_slots {
    int32_t count;
    ax_slot *items;
    ax_value_range range;
    bool is_output;   /* Only a cell that records it has it. */
    bool are_factors; /* On waveforms. That goes for all or none. */
} ax_slots;

/* Refuses what cannot be set, if that is the purpose. The slots lie in the selector's arena. */
axil_status ax_find_slots(const axil_model *model, ax_selector *selector, const ax_cell_type *type,
                          bool is_setting, ax_slots *out, axil_error **err);

/* For a selection of which only a part follows waveforms. */
axil_status ax_refuse_partly_played(const ax_selector *selector, axil_error **err);

/* The one slot of a selector of a global. */
axil_status ax_find_global_slot(ax_selector *selector, ax_slots *out, axil_error **err);

/* Writes where a label's slot or an output lies, such as "dend[3](0.25)" or "site 2 of \"syn\"". */
void ax_name_slot(const ax_selector *selector, const ax_cell_type *type, const ax_slots *slots,
                  int32_t index, char *text, size_t capacity);

#endif
