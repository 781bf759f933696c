/* Finds the columns that monitors have in a cell type. They are resolved and bound as records are.
 */
#include <stdio.h>
#include <string.h>

#include "engine/instruments/monitors.h"
#include "engine/model/draft.h"

/* One monitor's columns while they are listed. */
typedef struct listing {
    ax_draft *cell;
    ax_draft_monitor *monitor;
    ax_variable_spec variable; /* At the present place. */
    const char **places;
} listing;

static axil_status make_room(listing *list, int64_t count)
{
    list->monitor->references = AX_NEW(&list->cell->scratch, ax_reference, count);
    list->monitor->columns->places = list->places = AX_NEW(list->cell->kept, const char *, count);
    return list->monitor->references && list->places ? AXIL_OK : ax_out_of_memory(list->cell->err);
}

static axil_status name_place(const listing *list, const char **out)
{
    const ax_variable_spec *variable = &list->variable;
    const char *name = variable->of ? variable->of : variable->at.section.region;
    if (!name)
        return AXIL_OK;
    char rest[48];
    if (variable->of)
        (void)snprintf(rest, sizeof rest, "[%d]", variable->site);
    else
        (void)snprintf(rest, sizeof rest, "[%d](%g)", variable->at.section.index, variable->at.x);
    char *text = AX_NEW(list->cell->kept, char, (int64_t)(strlen(name) + strlen(rest) + 1));
    if (!text)
        return ax_out_of_memory(list->cell->err);
    stpcpy(stpcpy(text, name), rest);
    *out = text;
    return AXIL_OK;
}

static axil_status add_column(const listing *list)
{
    int32_t column = list->monitor->columns->count++;
    ax_reference *reference = &list->monitor->references[column];
    AX_TRY(ax_find_variable(list->cell, &list->variable, NULL, reference));
    ax_observe_reference(list->cell, reference, false);
    return name_place(list, &list->places[column]);
}

/* Whether a node without membrane stands for this site. */
static bool is_end_node(const ax_draft *cell, ax_site site, int32_t node)
{
    const ax_draft_section *section = &cell->sections[site.section];
    if (site.x == 0)
        return cell->has_near_end_node && node == cell->near_end_node;
    return site.x == 1 && section->has_far_end_node &&
           node == section->first_node + section->n_segments;
}

static bool ends_in_node(const ax_draft *cell, ax_selection selection, int32_t node)
{
    for (int32_t i = 0; i < selection.count; i++)
        if (is_end_node(cell, cell->sections[selection.sections[i]].anchor, node) ||
            is_end_node(cell, (ax_site){selection.sections[i], 1}, node))
            return true;
    return false;
}

static axil_status warn_of_currents_at_ends(const listing *list, ax_selection selection)
{
    const ax_draft *cell = list->cell;
    for (const ax_draft_label *label = cell->labels; label < cell->labels + cell->spec->n_places;
         label++) {
        const ax_mechanism *mechanism = label->mechanism;
        if (!mechanism || mechanism->is_electrode || !mechanism->has_kernel[AX_CURRENTS])
            continue;
        for (const ax_draft_point *point = label->points;
             point < label->points + label->spec->n_sites; point++) {
            const ax_section *shape = &cell->sections[point->site.section].shape;
            const bool is_at_end = point->site.x == 0 || point->site.x == 1;
            if (is_at_end && ends_in_node(cell, selection, point->instance->node))
                return ax_warn(cell->warnings, cell->err,
                               "%s: %s.on: leaves out the current of %s at %s[%d](%g), as a "
                               "section's end is in no segment; monitor that site with \"at\"",
                               cell->origin, list->variable.where, label->spec->where,
                               shape->region, shape->index, point->site.x);
        }
    }
    return AXIL_OK;
}

static axil_status list_region(listing *list, ax_region_spec region)
{
    ax_draft *cell = list->cell;
    ax_selection selection;
    AX_TRY(ax_select_region(cell, region, list->variable.where, "on", &selection));
    if (strcmp(list->variable.name, "i_membrane") == 0)
        AX_TRY(warn_of_currents_at_ends(list, selection));
    int64_t count = 0;
    for (int32_t i = 0; i < selection.count; i++)
        count += cell->sections[selection.sections[i]].n_segments;
    AX_TRY(make_room(list, count));
    for (int32_t i = 0; i < selection.count; i++) {
        const ax_draft_section *section = &cell->sections[selection.sections[i]];
        for (int32_t k = 0; k < section->n_segments; k++) {
            list->variable.at = (ax_site_spec){{section->shape.region, section->shape.index},
                                               (k + 0.5) / section->n_segments};
            AX_TRY(add_column(list));
        }
    }
    return AXIL_OK;
}

/* An unknown label has one, whose search then fails. */
static int32_t count_sites_of(const ax_draft *cell, const char *label)
{
    int32_t found = ax_names_find(AX_NAMES(cell->labels_by_name, cell->spec->n_places), label);
    return found < 0 ? 1 : cell->labels[cell->labels_by_name[found].index].spec->n_sites;
}

static axil_status list_columns(ax_draft *cell, ax_draft_monitor *monitor)
{
    const ax_monitor_entry *entry = monitor->entry;
    listing list = {.cell = cell, .monitor = monitor, .variable = entry->variable};
    if (entry->on.count > 0)
        return list_region(&list, entry->on);
    if (!entry->sites && !entry->variable.of && !cell->spec->point)
        return ax_fail(cell->err, AXIL_E_INPUT,
                       "%s: needs one of \"at\", \"on\", \"of\", \"electrodes\", \"dipole\" and "
                       "\"weights\", as cell type \"%s\" is no point neuron",
                       entry->variable.where, cell->spec->name);
    int32_t count =
        entry->variable.of ? count_sites_of(cell, entry->variable.of) : AX_MAX(entry->n_sites, 1);
    AX_TRY(make_room(&list, count));
    for (int32_t i = 0; i < count; i++) {
        if (entry->sites)
            list.variable.at = entry->sites[i];
        else
            list.variable.site = i;
        AX_TRY(add_column(&list));
    }
    return AXIL_OK;
}

axil_status ax_resolve_monitors(ax_draft *cell)
{
    for (int32_t m = 0; m < cell->n_monitors; m++)
        AX_TRY(list_columns(cell, &cell->monitors[m]));
    return AXIL_OK;
}

static axil_status bind_columns(const ax_draft *cell, const ax_draft_monitor *monitor)
{
    ax_type_columns *columns = monitor->columns;
    ax_observable *observables = AX_NEW(cell->kept, ax_observable, columns->count);
    if (!observables)
        return ax_out_of_memory(cell->err);
    columns->observables = observables;
    for (int32_t i = 0; i < columns->count; i++) {
        observables[i] = ax_bind_reference(cell, &monitor->references[i]);
        columns->unit = monitor->references[i].unit;
        if (observables[i].mechanism == AX_FIXED_VALUE)
            return ax_fail(cell->err, AXIL_E_INPUT,
                           "%s.variable: \"%s\" stays at %g%s%s in cell type \"%s\"; expected a "
                           "value that can change during a run",
                           monitor->entry->variable.where, monitor->entry->variable.name,
                           observables[i].value, columns->places[i] ? " at " : "",
                           columns->places[i] ? columns->places[i] : "", cell->spec->name);
    }
    return AXIL_OK;
}

axil_status ax_bind_monitors(const ax_draft *cell)
{
    for (int32_t m = 0; m < cell->n_monitors; m++)
        AX_TRY(bind_columns(cell, &cell->monitors[m]));
    return AXIL_OK;
}
