#include "engine/model/firing.h"

#include <string.h>

#include "engine/model/bounds.h"

static bool is_one_number(ax_draft_value value)
{
    return !ax_is_formula(value) && !ax_is_each(value) && !ax_is_played(value);
}

static axil_status check_bound(const ax_draft *cell, int32_t place)
{
    const ax_draft_label *label = &cell->labels[place];
    bool is_point_neuron = cell->spec->point && place == cell->spec->point->place;
    ax_bound bound;
    int32_t lower =
        label->mechanism ? ax_find_bounded(label->mechanism, is_point_neuron, &bound) : -1;
    if (lower < 0)
        return AXIL_OK;
    ax_draft_value value = label->values[lower], limit = label->values[bound.partner];
    char expected[AX_BOUND_PHRASE_BYTES];
    if (!is_one_number(value) || !is_one_number(limit) ||
        !ax_breaks_bound(bound, value.number, limit.number, expected))
        return AXIL_OK;
    return ax_fail(cell->err, AXIL_E_INPUT, "%s.%s%s: is %g %s; expected %s", label->spec->where,
                   is_point_neuron ? "" : "set.", label->mechanism->parameters[lower].name,
                   value.number, bound.unit, expected);
}

axil_status ax_check_firing(const ax_draft *cell)
{
    const ax_draft_label *point = ax_point_label(cell);
    if (cell->spec->point && point->mechanism->is_artificial)
        return ax_fail(cell->err, AXIL_E_INPUT,
                       "%s.mechanism: %s is an ARTIFICIAL_CELL, which has no membrane; put it "
                       "under \"place\" in a type without \"point\"",
                       point->spec->where, point->mechanism->name);
    for (int32_t i = 0; i < cell->spec->n_places; i++)
        AX_TRY(check_bound(cell, i));
    return AXIL_OK;
}

static bool fires_at_a_voltage(const ax_draft_label *label)
{
    const ax_mechanism *mechanism = label->mechanism;
    return !mechanism || (ax_is_source(mechanism, label->spec->n_sites) &&
                          !mechanism->is_artificial && ax_find_firing_level(mechanism) >= 0);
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
    target.name = firing ? firing->parameters[ax_find_firing_level(firing)].name : "threshold";
    return aim(cell, target, threshold);
}

axil_status ax_aim_at_spike_source(ax_draft *cell)
{
    const ax_draft_label *source = find_spike_source(cell);
    for (int32_t i = 0; i < cell->spec->n_places; i++)
        AX_TRY(aim_label(cell, &cell->labels[i], source));
    return AXIL_OK;
}
