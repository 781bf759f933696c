/* Parameters of one instance that bound each other, such as v_reset and v_threshold. */
#ifndef AX_ENGINE_MODEL_BOUNDS_H
#define AX_ENGINE_MODEL_BOUNDS_H

#include "engine/model/naming.h"

enum { AX_BOUND_PHRASE_BYTES = 128 };

typedef struct ax_bound {
    const ax_mechanism *mechanism;
    int32_t partner; /* The parameter that is the bound, or -1 where there is none. */
    bool is_upper, is_strict;
    const char *unit;
} ax_bound;

/* Of a constant in a compiled type. */
ax_bound ax_bound_of(const axil_model *model, const ax_cell_type *type, ax_constant constant);

/* Gives the lower parameter of a mechanism's pair and its bound, or -1. `is_point_neuron` is for a
 * point neuron's own mechanism. */
int32_t ax_find_bounded(const ax_mechanism *mechanism, bool is_point_neuron, ax_bound *out);

/* The constant that bounds this one. */
static inline ax_constant ax_partner_of(ax_bound bound, ax_constant constant)
{
    constant.column = bound.partner;
    return constant;
}

/* If so, it writes what is expected, such as "less than v_threshold, -50 mV". */
bool ax_breaks_bound(ax_bound bound, double value, double limit,
                     char expected[AX_BOUND_PHRASE_BYTES]);

/* The parameter that holds the voltage at which a mechanism fires, or -1. */
int32_t ax_find_firing_level(const ax_mechanism *mechanism);

#endif
