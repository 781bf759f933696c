#include "engine/model/firing.h"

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

/* The parameter that holds the voltage at which a mechanism fires, or -1. */
static int32_t find_firing_level(const ax_mechanism *mechanism)
{
    int32_t peak = find_parameter(mechanism, "v_peak");
    return peak >= 0 ? peak : find_parameter(mechanism, "v_threshold");
}

static axil_status check_reset(const ax_draft *cell, const ax_draft_label *label)
{
    const ax_mechanism *mechanism = label->mechanism;
    if (mechanism->is_artificial)
        return ax_fail(cell->err, AXIL_E_INPUT,
                       "%s.mechanism: %s is an ARTIFICIAL_CELL, which has no membrane; put it "
                       "under \"place\" in a type without \"point\"",
                       label->spec->where, mechanism->name);
    int32_t level = find_firing_level(mechanism), reset = find_parameter(mechanism, "v_reset");
    if (level < 0 || reset < 0 || label->values[reset].number < label->values[level].number)
        return AXIL_OK;
    return ax_fail(cell->err, AXIL_E_INPUT, "%s.v_reset: is %g mV; expected less than %s, %g mV",
                   label->spec->where, label->values[reset].number,
                   mechanism->parameters[level].name, label->values[level].number);
}

static bool is_one_number(ax_draft_value value)
{
    return !ax_is_formula(value) && !ax_is_each(value);
}

static axil_status check_weight_bounds(const ax_draft *cell, const ax_draft_label *label)
{
    if (!label->mechanism || strcmp(label->mechanism->name, "ExpSynSTDP") != 0)
        return AXIL_OK;
    int32_t low = find_parameter(label->mechanism, "w_min");
    int32_t high = find_parameter(label->mechanism, "w_max");
    if (low < 0 || high < 0 || !is_one_number(label->values[low]) ||
        !is_one_number(label->values[high]) ||
        label->values[low].number <= label->values[high].number)
        return AXIL_OK;
    return ax_fail(cell->err, AXIL_E_INPUT, "%s.set.w_min: is %g uS; expected at most w_max, %g uS",
                   label->spec->where, label->values[low].number, label->values[high].number);
}

axil_status ax_check_firing(const ax_draft *cell)
{
    for (int32_t i = 0; i < cell->spec->n_places; i++)
        AX_TRY(check_weight_bounds(cell, &cell->labels[i]));
    const ax_draft_label *point = ax_point_label(cell);
    return point ? check_reset(cell, point) : AXIL_OK;
}

static bool fires_at_a_voltage(const ax_draft_label *label)
{
    const ax_mechanism *mechanism = label->mechanism;
    return !mechanism || (ax_is_source(mechanism, label->spec->n_sites) &&
                          !mechanism->is_artificial && find_firing_level(mechanism) >= 0);
}

/* The one labelled "spike", or else the only one. NULL if there is neither. */
static const ax_draft_label *find_spike_source(const ax_draft *cell)
{
    const ax_draft_label *found = NULL;
    int32_t n_found = 0;
    for (int32_t i = 0; i < cell->spec->n_places; i++) {
        if (!fires_at_a_voltage(&cell->labels[i]))
            continue;
        found = &cell->labels[i];
        if (strcmp(found->spec->label, "spike") == 0)
            return found;
        n_found++;
    }
    return n_found == 1 ? found : NULL;
}

/* NULL unless the label's mechanism has this POINTER, and the model leaves it unset. */
static ax_draft_value *find_unset_pointer(const ax_draft_label *label, const char *name)
{
    const ax_mechanism *mechanism = label->mechanism;
    int32_t index =
        mechanism ? ax_names_scan(AX_NAMES(mechanism->pointers, mechanism->n_pointers), name) : -1;
    ax_draft_value *value = index >= 0 ? &label->values[mechanism->n_parameters + index] : NULL;
    return value && !value->setting ? value : NULL;
}

static axil_status aim(ax_draft *cell, ax_variable_spec target, ax_draft_value *pointer)
{
    if (!pointer)
        return AXIL_OK;
    ax_variable_spec *variable = AX_NEW(&cell->scratch, ax_variable_spec, 1);
    ax_setting *setting = AX_NEW(&cell->scratch, ax_setting, 1);
    if (!variable || !setting)
        return ax_out_of_memory(cell->err);
    *variable = target;
    *setting = (ax_setting){.kind = AX_SET_TO_VARIABLE, .variable = variable};
    pointer->setting = setting;
    return AXIL_OK;
}

static axil_status aim_label(ax_draft *cell, const ax_draft_label *label,
                             const ax_draft_label *source)
{
    ax_draft_value *voltage = find_unset_pointer(label, "post_v");
    ax_draft_value *threshold = find_unset_pointer(label, "post_threshold");
    if (!voltage && !threshold)
        return AXIL_OK;
    if (!source)
        return ax_fail(cell->err, AXIL_E_INPUT,
                       "%s: %s follows the cell's spikes, but the cell has no detector, or several "
                       "and none labelled \"spike\"; add that one, or set post_v and "
                       "post_threshold",
                       label->spec->where, label->mechanism->name);
    const ax_mechanism *firing = source->mechanism;
    ax_variable_spec target = {.where = label->spec->where, .of = source->spec->label, .name = "v"};
    AX_TRY(aim(cell, target, voltage));
    target.name = firing ? firing->parameters[find_firing_level(firing)].name : "threshold";
    return aim(cell, target, threshold);
}

axil_status ax_aim_at_spike_source(ax_draft *cell)
{
    const ax_draft_label *source = find_spike_source(cell);
    for (int32_t i = 0; i < cell->spec->n_places; i++)
        AX_TRY(aim_label(cell, &cell->labels[i], source));
    return AXIL_OK;
}
