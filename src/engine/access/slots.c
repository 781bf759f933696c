#include "engine/access/slots.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#include "engine/access/meaning.h"
#include "engine/access/sections.h"
#include "engine/model/editor.h"
#include "engine/model/layout.h"

typedef struct finder {
    const axil_model *model;
    ax_selector *selector;
    const ax_cell_type *type;
    bool is_setting;
    ax_meaning meaning;
    int32_t instances, leak;          /* The mechanism's among the cell's, or -1. */
    const ax_named_section *sections; /* Laid out, for a coordinate. */
    const ax_route *routes;           /* Only for a distance. */
    ax_slots *out;
    axil_error **err;
} finder;

#define refuse_variable(find, format, ...)                                                         \
    ax_refuse_selector((find)->err, "variable: \"%s\" " format, (find)->selector->variable,        \
                       __VA_ARGS__)

static axil_status refuse_in(const finder *find, const ax_named_section *section, const char *what,
                             const char *advice)
{
    return refuse_variable(find, "%s in %s[%d] of cell type \"%s\"%s", what, section->region,
                           section->index, find->type->name, advice);
}

static axil_status refuse_absent(const finder *find, const ax_named_section *section)
{
    return refuse_in(find, section, "does not exist", "");
}

static axil_status refuse_unrecorded(const finder *find, const ax_named_section *section)
{
    return refuse_in(find, section, "is not stored", "; record it there to read it");
}

static ax_slot *add_slot(const finder *find)
{
    ax_slot *slot = &find->out->items[find->out->count];
    *slot = (ax_slot){.live.mechanism = AX_FIXED_VALUE, .first_alike = find->out->count++};
    return slot;
}

static bool is_stored(const ax_meaning *meaning)
{
    return meaning->variable && meaning->variable->column < meaning->mechanism->n_states;
}

static bool is_state(const ax_meaning *meaning)
{
    return is_stored(meaning) && !meaning->variable->is_fixed;
}

/* Where a mechanism only adjusts a parameter for its own use, the name means the given value. */
static bool is_with_backend(const ax_meaning *meaning)
{
    return is_state(meaning) ||
           (meaning->variable && meaning->parameter < 0 && meaning->global < 0);
}

/* NULL if it can be set somewhere. */
static const char *why_read_only(const ax_meaning *meaning)
{
    switch (meaning->kind) {
    case AX_MEANS_VOLTAGE:
    case AX_MEANS_CM:
        return NULL;
    case AX_MEANS_FIELD:
        return ax_field_is_sum(meaning->field) ? "is a sum of currents" : NULL;
    case AX_MEANS_MEMBER:
        if (is_state(meaning) || meaning->parameter >= 0)
            return NULL;
        return meaning->global >= 0 ? "is a GLOBAL, which a selector with \"mechanism\" can set"
                                    : "is computed by its mechanism";
    default:
        return "is part of the morphology";
    }
}

static ax_value_range range_of(const ax_meaning *meaning)
{
    if (meaning->kind == AX_MEANS_VOLTAGE)
        return AX_WITHIN_VOLTAGE_LIMIT;
    if (meaning->kind == AX_MEANS_FIELD)
        return meaning->field % AX_FIELDS_PER_ION == AX_REVERSAL ? AX_ANY_FINITE : AX_ZERO_OR_MORE;
    if (meaning->kind != AX_MEANS_MEMBER)
        return AX_ABOVE_ZERO;
    return meaning->parameter >= 0 ? meaning->mechanism->parameters[meaning->parameter].range
                                   : AX_ANY_FINITE;
}

/* Once the meaning is known. */
static axil_status begin_slots(finder *find, int32_t count)
{
    const ax_meaning *meaning = &find->meaning;
    const char *why = find->is_setting ? why_read_only(meaning) : NULL;
    if (why)
        return refuse_variable(find, "%s, so it can only be read here", why);
    if (meaning->kind == AX_MEANS_MEMBER) {
        find->instances = ax_find_instances(&find->type->lowered, meaning->mechanism->id);
        find->leak = ax_find_leak(find->type->membrane, meaning->mechanism->id);
        find->out->is_output = is_with_backend(meaning) && !is_stored(meaning);
    }
    find->out->range = range_of(meaning);
    find->out->items = AX_NEW(&find->selector->arena, ax_slot, count);
    return find->out->items ? AXIL_OK : ax_out_of_memory(find->err);
}

static void fill_member(const finder *find, int32_t instance, int32_t node, ax_slot *slot)
{
    const ax_meaning *meaning = &find->meaning;
    int32_t id = meaning->mechanism->id;
    if (is_with_backend(meaning))
        slot->live = (ax_observable){find->instances, instance, meaning->variable->column, 0};
    if (meaning->parameter >= 0)
        slot->constant =
            (ax_constant){AX_PARAMETER, id, meaning->parameter, find->leak >= 0 ? node : instance};
    else if (!is_with_backend(meaning))
        slot->constant = (ax_constant){AX_GLOBAL, id, meaning->global, 0};
}

static axil_status fill_density(const finder *find, const ax_named_section *section, int32_t node,
                                ax_slot *slot)
{
    int32_t instance = -1;
    if (find->instances >= 0)
        instance = ax_find_instance(&find->type->lowered.mechanisms[find->instances], node);
    bool has_leak =
        find->leak >= 0 &&
        ax_stretch_at(find->type->membrane->leaks[find->leak].presence, node).flags & AX_IS_PRESENT;
    if (instance < 0 && !has_leak)
        return refuse_absent(find, section);
    if (instance < 0 && is_with_backend(&find->meaning))
        return refuse_unrecorded(find, section);
    fill_member(find, instance, node, slot);
    return AXIL_OK;
}

static axil_status fill_field(const finder *find, const ax_named_section *section, int32_t node,
                              ax_slot *slot)
{
    int32_t field = find->meaning.field;
    ax_ion_value value = field % AX_FIELDS_PER_ION;
    uint32_t flags =
        ax_stretch_at(find->type->membrane->ions[field / AX_FIELDS_PER_ION], node).flags;
    if (!(flags & AX_IS_PRESENT))
        return refuse_absent(find, section);
    if (find->is_setting && value == AX_REVERSAL && flags & AX_STARTS_BY_NERNST)
        return refuse_in(find, section, "is given by Nernst's equation",
                         "; set a concentration instead");
    bool is_live = find->type->lowered.fields[field].is_live;
    if (value == AX_REVERSAL && flags & AX_FOLLOWS_NERNST)
        is_live &= (flags & AX_REVERSAL_IS_READ) != 0;
    bool changes = ax_ion_value_changes(flags, value);
    if (changes && !is_live)
        return refuse_unrecorded(find, section);
    if (changes || (is_live && value == AX_CURRENT))
        slot->live = (ax_observable){AX_FIELD, node, field, 0};
    else if (value != AX_CURRENT)
        slot->constant = (ax_constant){AX_ION_VALUE, .column = field, .index = node};
    return AXIL_OK;
}

static axil_status add_segment(const finder *find, const ax_named_section *section, int32_t index,
                               const ax_segment_geometry *sizes)
{
    const ax_meaning *meaning = &find->meaning;
    int32_t node = section->first_node + index;
    ax_slot *slot = add_slot(find);
    switch (meaning->kind) {
    case AX_MEANS_VOLTAGE:
        if (find->selector->at.section.region)
            node = ax_voltage_node_of(find->type, section, find->selector->at.x);
        slot->live = (ax_observable){.mechanism = AX_VOLTAGE, .index = node};
        return AXIL_OK;
    case AX_MEANS_CM:
        slot->constant = (ax_constant){AX_CM, .index = node};
        return AXIL_OK;
    case AX_MEANS_DIAMETER:
        slot->live.value = sizes[index].diameter_um;
        return AXIL_OK;
    case AX_MEANS_AREA:
        slot->live.value = sizes[index].area_um2;
        return AXIL_OK;
    case AX_MEANS_DISTANCE:
        slot->live.value = ax_segment_distance_um(&find->routes[section - find->sections], index);
        return AXIL_OK;
    case AX_MEANS_COORDINATE:
        slot->live.value = ax_segment_end_um(section, index + meaning->end, meaning->axis);
        return AXIL_OK;
    case AX_MEANS_FIELD:
        return fill_field(find, section, node, slot);
    default:
        return fill_density(find, section, node, slot);
    }
}

static axil_status add_section(const finder *find, const ax_named_section *section)
{
    bool needs_sizes =
        find->meaning.kind == AX_MEANS_DIAMETER || find->meaning.kind == AX_MEANS_AREA;
    ax_segment_geometry *sizes =
        AX_NEW(&find->selector->arena, ax_segment_geometry, needs_sizes ? section->n_segments : 0);
    if (!sizes)
        return ax_out_of_memory(find->err);
    if (needs_sizes)
        ax_measure_section(section, sizes);
    if (find->selector->at.section.region)
        return add_segment(find, section, ax_segment_of(section, find->selector->at.x), sizes);
    for (int32_t k = 0; k < section->n_segments; k++)
        AX_TRY(add_segment(find, section, k, sizes));
    return AXIL_OK;
}

static axil_status prepare_geometry(finder *find)
{
    const ax_cell_naming *naming = find->type->naming;
    if (find->meaning.kind == AX_MEANS_COORDINATE) {
        AX_TRY(ax_lay_out_sections(naming, find->err));
        find->sections = ax_sections_in_space(naming);
    }
    if (find->meaning.kind != AX_MEANS_DISTANCE)
        return AXIL_OK;
    find->routes = ax_find_routes(naming, &find->selector->arena);
    return find->routes ? AXIL_OK : ax_out_of_memory(find->err);
}

static axil_status find_in_sections(finder *find)
{
    ax_selector *selector = find->selector;
    const ax_cell_naming *naming = find->type->naming;
    bool *is_selected = AX_NEW(&selector->arena, bool, naming->n_sections);
    if (!is_selected)
        return ax_out_of_memory(find->err);
    AX_TRY(ax_mark_sections(selector, find->type, is_selected, find->err));
    AX_TRY(ax_mean_in_segment(&find->model->catalogue, find->type, selector->variable,
                              &find->meaning, find->err));
    int32_t count = 0;
    for (int32_t i = 0; i < naming->n_sections; i++)
        count += is_selected[i] ? naming->sections[i].n_segments : 0;
    AX_TRY(begin_slots(find, selector->at.section.region ? 1 : count));
    AX_TRY(prepare_geometry(find));
    for (int32_t i = 0; i < naming->n_sections; i++)
        if (is_selected[i])
            AX_TRY(add_section(find, &find->sections[i]));
    return AXIL_OK;
}

static int32_t instance_at_site(const finder *find, const ax_label *label, int32_t site)
{
    if (label->instance)
        return label->instance[site];
    return label->sites.target[site] - find->type->lowered.mechanisms[find->instances].first_target;
}

/* How one instance of a synapse is used. */
typedef struct sharing {
    int32_t n_sites, n_selected, first_slot;
} sharing;

static axil_status note_merged_sites(const finder *find, const ax_label *label, int32_t first_site)
{
    const ax_cell_naming *naming = find->type->naming;
    int32_t n_instances = find->type->lowered.mechanisms[find->instances].count;
    sharing *uses = AX_NEW(&find->selector->arena, sharing, n_instances);
    if (!uses)
        return ax_out_of_memory(find->err);
    for (const ax_label *other = naming->labels; other < naming->labels + naming->n_labels; other++)
        for (int32_t k = 0; other->mechanism == label->mechanism && k < other->sites.count; k++)
            uses[instance_at_site(find, other, k)].n_sites++;
    for (int32_t i = 0; i < find->out->count; i++) {
        sharing *use = &uses[instance_at_site(find, label, first_site + i)];
        if (use->n_selected++ == 0)
            use->first_slot = i;
    }
    for (int32_t i = 0; i < find->out->count; i++) {
        sharing use = uses[instance_at_site(find, label, first_site + i)];
        ax_slot *slot = &find->out->items[i];
        if (use.n_sites > 1 && ax_is_live(slot))
            return refuse_variable(find,
                                   "at site %d of \"%s\" is merged with that of other synapses; "
                                   "set run.merge_synapses to false",
                                   first_site + i, label->name);
        slot->first_alike = use.first_slot;
        slot->is_shared = use.n_selected < use.n_sites;
    }
    return AXIL_OK;
}

static axil_status find_in_label(finder *find)
{
    const ax_selector *selector = find->selector;
    const ax_label *label = NULL;
    AX_TRY(ax_find_selected_label(selector, find->type, &label, find->err));
    AX_TRY(ax_mean_in_mechanism(label->mechanism, selector->variable, &find->meaning, find->err));
    int32_t first = AX_MAX(selector->site, 0), count = selector->site < 0 ? label->sites.count : 1;
    AX_TRY(begin_slots(find, count));
    for (int32_t site = first; site < first + count; site++)
        fill_member(find, instance_at_site(find, label, site), 0, add_slot(find));
    return label->mechanism->is_linear ? note_merged_sites(find, label, first) : AXIL_OK;
}

/* Without a place, a selector means a point neuron's node, or else its own mechanism. */
static axil_status find_in_point(finder *find)
{
    const ax_cell_naming *naming = find->type->naming;
    if (!naming->point)
        return ax_refuse_selector(find->err,
                                  "needs \"at\" with a site, \"on\" with a region such as \"all\", "
                                  "or \"of\" with a label, as cell type \"%s\" is no point neuron",
                                  find->type->name);
    const char *name = find->selector->variable;
    bool is_voltage = strcmp(name, "v") == 0;
    if (is_voltage || strcmp(name, "capacitance") == 0) {
        find->meaning.kind = is_voltage ? AX_MEANS_VOLTAGE : AX_MEANS_CM;
        AX_TRY(begin_slots(find, 1));
        return add_section(find, &naming->sections[0]);
    }
    AX_TRY(ax_mean_in_mechanism(naming->point->mechanism, name, &find->meaning, find->err));
    AX_TRY(begin_slots(find, 1));
    fill_member(find, instance_at_site(find, naming->point, 0), 0, add_slot(find));
    return AXIL_OK;
}

axil_status ax_refuse_partly_played(const ax_selector *selector, axil_error **err)
{
    return ax_refuse_selector(
        err,
        "variable: \"%s\" follows a waveform in only a part of the selection. "
        "Its number is a factor there, and the value itself elsewhere; select "
        "the two parts separately",
        selector->variable);
}

static bool is_factor(const finder *find, ax_constant constant)
{
    if (constant.kind != AX_PARAMETER)
        return false;
    const ax_mechanism *mechanism = find->model->catalogue.mechanisms[constant.mechanism_id];
    int32_t settings = mechanism->parameters[constant.column].first_wave_setting;
    constant.column = settings + AX_WAVE_NUMBER;
    return settings > 0 && ax_read_constant(&(ax_editor){.type = find->type}, constant) > 0;
}

static axil_status note_factors(const finder *find)
{
    ax_slots *slots = find->out;
    slots->are_factors = slots->count > 0 && is_factor(find, slots->items[0].constant);
    for (int32_t i = 1; i < slots->count; i++)
        if (is_factor(find, slots->items[i].constant) != slots->are_factors)
            return ax_refuse_partly_played(find->selector, find->err);
    return AXIL_OK;
}

axil_status ax_find_slots(const axil_model *model, ax_selector *selector, const ax_cell_type *type,
                          bool is_setting, ax_slots *out, axil_error **err)
{
    *out = (ax_slots){0};
    finder find = {.model = model,
                   .selector = selector,
                   .type = type,
                   .is_setting = is_setting,
                   .sections = type->naming->sections,
                   .out = out,
                   .err = err};
    bool has_place = selector->at.section.region || selector->on.count > 0;
    if (selector->of)
        AX_TRY(find_in_label(&find));
    else
        AX_TRY(has_place ? find_in_sections(&find) : find_in_point(&find));
    return note_factors(&find);
}

axil_status ax_find_global_slot(ax_selector *selector, ax_slots *out, axil_error **err)
{
    const ax_mechanism *mechanism = selector->mechanism;
    ax_meaning meaning;
    AX_TRY(ax_mean_in_mechanism(mechanism, selector->variable, &meaning, err));
    if (meaning.global < 0)
        return ax_refuse_selector(err,
                                  "variable: \"%s\" of %s is no GLOBAL, but has a value for each "
                                  "instance; select those by \"population\"",
                                  selector->variable, mechanism->name);
    ax_slot *slot = AX_NEW(&selector->arena, ax_slot, 1);
    if (!slot)
        return ax_out_of_memory(err);
    *slot = (ax_slot){.live.mechanism = AX_FIXED_VALUE,
                      .constant = {AX_GLOBAL, mechanism->id, meaning.global, 0}};
    *out = (ax_slots){.count = 1, .items = slot, .range = mechanism->globals[meaning.global].range};
    return AXIL_OK;
}

void ax_name_slot(const ax_selector *selector, const ax_cell_type *type, const ax_slots *slots,
                  int32_t index, char *text, size_t capacity)
{
    if (selector->of) {
        (void)snprintf(text, capacity, "site %d of \"%s\"", AX_MAX(selector->site, 0) + index,
                       selector->of);
        return;
    }
    ax_observable live = slots->items[index].live;
    ax_cell_type_name_node(type, type->lowered.mechanisms[live.mechanism].node[live.index], text,
                           capacity);
}
