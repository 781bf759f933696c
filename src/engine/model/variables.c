/* Finds the variable that a record or a POINTER names. */
#include <stdio.h>
#include <string.h>

#include "engine/model/firing.h"
#include "support/text.h"

enum { NAME_BYTES = 128 };

static const char *const ion_units[AX_SLOPE] = {
    [AX_REVERSAL] = "mV", [AX_INSIDE] = "mM", [AX_OUTSIDE] = "mM", [AX_CURRENT] = "mA/cm2"};

/* Everything that has a value at a place is offered to a search, so that one list serves to find
 * the variable and, if that fails, to suggest another. */
typedef struct variable_search {
    const ax_draft *cell;
    const char *wanted;
    ax_reference *out;
    bool is_found, is_suggesting;
    const ax_site *sampled_site; /* NULL for a POINTER. */
    ax_nearest nearest;
    char nearest_name[NAME_BYTES];
} variable_search;

static void suggest(variable_search *search, const char *mechanism, const char *variable)
{
    char name[NAME_BYTES], in_neuron[NAME_BYTES];
    (void)snprintf(name, sizeof name, "%s%s%s", mechanism ? mechanism : "", mechanism ? "." : "",
                   variable);
    (void)snprintf(in_neuron, sizeof in_neuron, "%s_%s", variable, mechanism ? mechanism : "");
    ax_nearest nearest = search->nearest;
    ax_nearest_offer(&nearest, name);
    if (mechanism)
        ax_nearest_offer(&nearest, in_neuron);
    if (nearest.best == name || nearest.best == in_neuron) {
        memcpy(search->nearest_name, name, strlen(name) + 1);
        search->nearest.best = search->nearest_name;
        search->nearest.distance = nearest.distance;
    }
}

/* True if this is the first to match. `mechanism` is NULL for a bare name. */
static bool offer(variable_search *search, const char *mechanism, const char *variable,
                  const char *unit)
{
    if (search->is_suggesting)
        suggest(search, mechanism, variable);
    const char *rest = search->wanted;
    if (mechanism) {
        size_t length = strlen(mechanism);
        if (strncmp(rest, mechanism, length) != 0 || rest[length] != '.')
            return false;
        rest += length + 1;
    }
    bool is_first = !search->is_found && strcmp(rest, variable) == 0;
    search->is_found |= is_first;
    if (is_first)
        search->out->unit = unit;
    return is_first;
}

static void find_constant(const variable_search *search, double value, ax_constant constant,
                          const ax_draft_instance *holder)
{
    search->out->observable = (ax_observable){.mechanism = AX_FIXED_VALUE, .value = value};
    search->out->constant = constant;
    search->out->holder = holder;
}

static void offer_instance(variable_search *search, const ax_mechanism *mechanism,
                           ax_draft_instance *instance)
{
    const char *prefix = mechanism->is_point ? NULL : mechanism->name;
    for (int32_t i = 0; i < mechanism->n_variables; i++) {
        const ax_variable *variable = &mechanism->variables[i];
        if (offer(search, prefix, variable->name, variable->unit) ||
            (variable->alias && offer(search, prefix, variable->alias, variable->unit)))
            *search->out = (ax_reference){
                .observable = {.mechanism = mechanism->id, .column = variable->column},
                .instance = instance,
                .is_fixed = variable->is_fixed,
                .unit = variable->unit,
            };
    }
    for (int32_t i = 0; i < mechanism->n_parameters; i++) {
        const ax_parameter *parameter = &mechanism->parameters[i];
        if (parameter->role == AX_GIVEN &&
            (offer(search, prefix, parameter->name, parameter->unit) ||
             (parameter->alias && offer(search, prefix, parameter->alias, parameter->unit))))
            find_constant(search, ax_parameter_of(search->cell, mechanism, instance, i),
                          (ax_constant){AX_PARAMETER, mechanism->id, .column = i}, instance);
    }
    for (int32_t i = 0; i < mechanism->n_globals; i++) {
        if (offer(search, prefix, mechanism->globals[i].name, mechanism->globals[i].unit))
            find_constant(search, mechanism->global_values[i],
                          (ax_constant){AX_GLOBAL, mechanism->id, .column = i}, NULL);
    }
}

/* The density has an instance there. */
static ax_draft_instance *instance_at(const ax_draft_mechanism *use, int32_t node)
{
    int32_t low = 0, high = use->n_instances - 1;
    while (low < high) {
        int32_t middle = low + (high - low) / 2;
        if (use->instances[middle].node < node)
            low = middle + 1;
        else
            high = middle;
    }
    return &use->instances[low];
}

/* A section's end has no membrane, and no node unless something is attached there. */
static void offer_membrane_current(variable_search *search)
{
    const ax_draft *cell = search->cell;
    if (!search->sampled_site || !offer(search, NULL, "i_membrane", "nA"))
        return;
    ax_site site = ax_owner_of(cell, *search->sampled_site);
    if ((site.x <= 0 && !cell->has_near_end_node) ||
        (site.x >= 1 && !cell->sections[site.section].has_far_end_node))
        find_constant(search, 0, (ax_constant){0}, NULL);
    else
        search->out->observable =
            (ax_observable){.mechanism = AX_MEMBRANE_CURRENT, .index = ax_node_at(cell, site)};
}

static void offer_membrane(variable_search *search, ax_segment segment, int32_t voltage_node)
{
    const ax_draft *cell = search->cell;
    const ax_catalogue *catalogue = cell->catalogue;
    const ax_draft_section *section = &cell->sections[segment.section];
    int32_t node = section->first_node + segment.index;
    if (offer(search, NULL, "v", "mV"))
        search->out->observable = (ax_observable){.mechanism = AX_VOLTAGE, .index = voltage_node};
    for (int32_t id = 0; !search->is_found && id < catalogue->n_mechanisms; id++) {
        const ax_draft_mechanism *use = &cell->mechanisms[id];
        if (use->painted && use->painted[segment.section])
            offer_instance(search, catalogue->mechanisms[id], instance_at(use, node));
    }
    offer_membrane_current(search);
    if (offer(search, NULL, "cm", "uF/cm2"))
        find_constant(search, ax_value_in(cell, section->cm_uF_per_cm2, segment),
                      (ax_constant){AX_CM, .index = node}, NULL);
    if (offer(search, NULL, "diam", "um"))
        find_constant(search, ax_geometry_of(cell, segment)->diameter_um, (ax_constant){0}, NULL);
    for (int32_t ion = 0; ion < catalogue->n_ions; ion++) {
        for (int32_t value = 0; value < AX_SLOPE && ax_is_ion_present(cell, ion, segment);
             value++) {
            if (offer(search, NULL, catalogue->ions[ion].value_names[value], ion_units[value]))
                search->out->observable =
                    (ax_observable){.mechanism = AX_FIELD,
                                    .index = node,
                                    .column = ion * AX_FIELDS_PER_ION + value};
        }
    }
}

static axil_status find_in_segment(variable_search *search, const ax_variable_spec *spec,
                                   ax_segment segment, int32_t voltage_node)
{
    offer_membrane(search, segment, voltage_node);
    if (search->is_found)
        return AXIL_OK;
    search->is_suggesting = true;
    offer_membrane(search, segment, voltage_node);
    const ax_draft *cell = search->cell;
    const ax_section *shape = &cell->sections[segment.section].shape;
    return ax_fail(cell->err, AXIL_E_INPUT,
                   "%s.variable: there is no \"%s\" in %s[%d] of cell type \"%s\"; the nearest "
                   "there is \"%s\"",
                   spec->where, spec->name, shape->region, shape->index, cell->spec->name,
                   search->nearest_name);
}

/* A POINTER can follow what makes a label's spikes: the voltage there, and a detector's threshold.
 */
static void offer_firing(variable_search *search, const ax_draft_label *label, int32_t site)
{
    if (ax_has_sites(label->spec) && offer(search, NULL, "v", "mV"))
        search->out->observable = (ax_observable){
            .mechanism = AX_VOLTAGE, .index = ax_node_at(search->cell, label->points[site].site)};
    if (!label->mechanism && offer(search, NULL, "threshold", "mV"))
        find_constant(search, label->spec->threshold_mV, (ax_constant){0}, NULL);
}

static axil_status find_in_label(variable_search *search, const ax_variable_spec *spec,
                                 bool is_for_pointer)
{
    const ax_draft *cell = search->cell;
    ax_names names = AX_NAMES(cell->labels_by_name, cell->spec->n_places);
    int32_t found = ax_names_find(names, spec->of);
    if (found < 0)
        return ax_unknown_name(cell->err, spec->where, "of", "label", spec->of,
                               ax_names_nearest(names, spec->of));
    const ax_draft_label *label = &cell->labels[cell->labels_by_name[found].index];
    if (is_for_pointer && spec->site < label->spec->n_sites)
        offer_firing(search, label, spec->site);
    if (search->is_found)
        return AXIL_OK;
    if (!label->mechanism)
        return ax_fail(
            cell->err, AXIL_E_INPUT,
            "%s.of: \"%s\" is a detector, which has no variables; record its voltage with \"at\"",
            spec->where, spec->of);
    if (spec->site >= label->spec->n_sites)
        return ax_fail(cell->err, AXIL_E_INPUT,
                       "%s.site: there is no site %d; \"%s\" has %d, counted from 0", spec->where,
                       spec->site, spec->of, label->spec->n_sites);
    offer_instance(search, label->mechanism, label->points[spec->site].instance);
    if (search->is_found)
        return AXIL_OK;
    search->is_suggesting = true;
    offer_instance(search, label->mechanism, label->points[spec->site].instance);
    if (!search->nearest.best)
        return ax_fail(cell->err, AXIL_E_INPUT, "%s.variable: %s has no variables", spec->where,
                       label->mechanism->name);
    return ax_fail(cell->err, AXIL_E_INPUT,
                   "%s.variable: there is no \"%s\" in %s; the nearest there is \"%s\"",
                   spec->where, spec->name, label->mechanism->name, search->nearest_name);
}

static void offer_point(variable_search *search)
{
    const ax_draft_label *label = ax_point_label(search->cell);
    offer_firing(search, label, 0);
    if (offer(search, NULL, "capacitance", "nF"))
        find_constant(search, search->cell->sections[0].cm_uF_per_cm2.number,
                      (ax_constant){AX_CM, .index = 0}, NULL);
    offer_instance(search, label->mechanism, label->points[0].instance);
}

static axil_status find_in_point(variable_search *search, const ax_variable_spec *spec,
                                 bool is_for_pointer)
{
    offer_point(search);
    if (!search->is_found && is_for_pointer)
        offer_membrane(search, (ax_segment){0, 0}, 0);
    if (search->is_found)
        return AXIL_OK;
    search->is_suggesting = true;
    offer_point(search);
    return ax_fail(search->cell->err, AXIL_E_INPUT,
                   "%s.variable: there is no \"%s\" in the point neuron \"%s\"; the nearest there "
                   "is \"%s\"",
                   spec->where, spec->name, search->cell->spec->name, search->nearest_name);
}

axil_status ax_find_variable(const ax_draft *cell, const ax_variable_spec *spec,
                             const ax_draft_instance *owner, ax_reference *out)
{
    variable_search search = {
        .cell = cell, .wanted = spec->name, .out = out, .nearest.word = spec->name};
    if (spec->of)
        return find_in_label(&search, spec, owner != NULL);
    if (spec->at.section.region) {
        ax_site site;
        AX_TRY(ax_find_site(cell, spec->at, spec->where, "at", &site));
        search.sampled_site = owner ? NULL : &site;
        ax_segment segment = {site.section, ax_segment_at(cell, site)};
        return find_in_segment(&search, spec, segment, ax_node_at(cell, site));
    }
    if (cell->spec->point)
        return find_in_point(&search, spec, owner != NULL);
    if (!owner)
        return ax_fail(cell->err, AXIL_E_INPUT,
                       "%s: needs either \"at\" or \"of\", as cell type \"%s\" is no point neuron",
                       spec->where, cell->spec->name);
    if (owner->segment.section < 0)
        return ax_fail(cell->err, AXIL_E_INPUT,
                       "%s: needs either \"at\" or \"of\", as the mechanism lies in no segment",
                       spec->where);
    return find_in_segment(&search, spec, owner->segment, owner->node);
}
