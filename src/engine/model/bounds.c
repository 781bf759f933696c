#include "engine/model/bounds.h"

#include <stdio.h>
#include <string.h>

static int32_t find_parameter(const ax_mechanism *mechanism, const char *name)
{
    for (int32_t p = 0; p < mechanism->n_parameters; p++) {
        const ax_parameter *parameter = &mechanism->parameters[p];
        if (parameter->role == AX_GIVEN && strcmp(parameter->name, name) == 0)
            return p;
    }
    return -1;
}

int32_t ax_find_firing_level(const ax_mechanism *mechanism)
{
    int32_t peak = find_parameter(mechanism, "v_peak");
    return peak >= 0 ? peak : find_parameter(mechanism, "v_threshold");
}

int32_t ax_find_bounded(const ax_mechanism *mechanism, bool is_point_neuron, ax_bound *out)
{
    int32_t lower = -1;
    *out = (ax_bound){.partner = -1};
    if (strcmp(mechanism->name, "ExpSynSTDP") == 0) {
        lower = find_parameter(mechanism, "w_min");
        *out = (ax_bound){mechanism, find_parameter(mechanism, "w_max"), true, false, "uS"};
    } else if (is_point_neuron) {
        lower = find_parameter(mechanism, "v_reset");
        *out = (ax_bound){mechanism, ax_find_firing_level(mechanism), true, true, "mV"};
    }
    return out->partner >= 0 ? lower : -1;
}

ax_bound ax_bound_of(const axil_model *model, const ax_cell_type *type, ax_constant constant)
{
    const ax_bound none = {.partner = -1};
    if (constant.kind != AX_PARAMETER)
        return none;
    const ax_mechanism *mechanism = model->catalogue.mechanisms[constant.mechanism_id];
    const ax_label *point = type->naming->point;
    ax_bound bound;
    int32_t lower = ax_find_bounded(mechanism, point && point->mechanism == mechanism, &bound);
    if (lower < 0 || (constant.column != lower && constant.column != bound.partner))
        return none;
    /* A played parameter's number is only a factor. */
    if (mechanism->parameters[lower].first_wave_setting > 0 ||
        mechanism->parameters[bound.partner].first_wave_setting > 0)
        return none;
    if (constant.column != lower) {
        bound.partner = lower;
        bound.is_upper = false;
    }
    return bound;
}

bool ax_breaks_bound(ax_bound bound, double value, double limit,
                     char expected[AX_BOUND_PHRASE_BYTES])
{
    if (value == limit ? !bound.is_strict : (value < limit) == bound.is_upper)
        return false;
    static const char *const relations[2][2] = {{"at least", "more than"},
                                                {"at most", "less than"}};
    (void)snprintf(expected, AX_BOUND_PHRASE_BYTES, "%s %s, %g %s",
                   relations[bound.is_upper][bound.is_strict],
                   bound.mechanism->parameters[bound.partner].name, limit, bound.unit);
    return true;
}
