#include "engine/model/naming.h"

#include <stdio.h>
#include <string.h>

#include "engine/connectivity/sort.h"
#include "engine/model/firing.h"

static ax_named_section name_section(const ax_draft_section *section, const char *region)
{
    ax_named_section named = {
        .region = region,
        .index = section->shape.index,
        .parent = section->shape.parent,
        .first_node = section->first_node,
        .n_segments = (int16_t)section->n_segments,
        .has_far_end_node = section->has_far_end_node,
        .parent_x = section->shape.parent_x,
        .length_um = section->length_um,
    };
    for (int32_t k = 0; k < section->n_segments; k++)
        named.area_um2 += section->segments[k].area_um2;
    return named;
}

static axil_status keep_sections(const ax_draft *cell, ax_cell_naming *naming)
{
    ax_named_section *sections = AX_NEW(cell->kept, ax_named_section, cell->n_sections);
    if (!sections)
        return ax_out_of_memory(cell->err);
    /* In the order of the keys, so that a region's sections share one copy of its name. */
    const char *region = NULL;
    for (int32_t i = 0; i < cell->n_sections; i++) {
        ax_section_key key = cell->keys[i];
        if (!region || strcmp(region, key.name.region) != 0)
            region = ax_arena_text(cell->kept, key.name.region);
        if (!region)
            return ax_out_of_memory(cell->err);
        sections[key.section] = name_section(&cell->sections[key.section], region);
        AX_TRY(ax_keep_shape(cell, &cell->sections[key.section], &sections[key.section]));
    }
    naming->n_sections = cell->n_sections;
    naming->sections = sections;
    return AXIL_OK;
}

static axil_status keep_label(const ax_draft *cell, const ax_draft_label *label, ax_label *out)
{
    *out = (ax_label){
        .name = ax_arena_text(cell->kept, label->spec->label),
        .mechanism = label->mechanism,
        .threshold_mV = label->spec->threshold_mV,
        .sites.count = label->spec->n_sites,
    };
    if (!out->name)
        return ax_out_of_memory(cell->err);
    if (!label->mechanism)
        return AXIL_OK;
    int32_t *numbers = AX_NEW(cell->kept, int32_t, out->sites.count);
    if (!numbers)
        return ax_out_of_memory(cell->err);
    int32_t first_target = cell->mechanisms[label->mechanism->id].lowered->first_target;
    for (int32_t k = 0; k < out->sites.count; k++)
        numbers[k] = AX_MAX(first_target, 0) + label->points[k].instance->lowered;
    if (first_target >= 0)
        out->sites.target = numbers;
    else
        out->instance = numbers;
    return AXIL_OK;
}

static bool is_used(const ax_draft_mechanism *use)
{
    return use->painted || use->is_placed;
}

static axil_status keep_mechanisms(const ax_draft *cell, ax_cell_naming *naming)
{
    for (int32_t id = 0; id < cell->catalogue->n_mechanisms; id++)
        naming->n_mechanisms += is_used(&cell->mechanisms[id]);
    int32_t *ids = AX_NEW(cell->kept, int32_t, naming->n_mechanisms);
    if (!ids)
        return ax_out_of_memory(cell->err);
    naming->mechanisms = ids;
    for (int32_t id = 0; id < cell->catalogue->n_mechanisms; id++) {
        if (is_used(&cell->mechanisms[id]))
            *ids++ = id;
    }
    return AXIL_OK;
}

axil_status ax_keep_naming(ax_draft *cell)
{
    ax_cell_naming *naming = AX_NEW(cell->kept, ax_cell_naming, 1);
    ax_label *labels = AX_NEW(cell->kept, ax_label, cell->spec->n_places);
    cell->type->name = ax_arena_text(cell->kept, cell->spec->name);
    if (!naming || !labels || !cell->type->name)
        return ax_out_of_memory(cell->err);
    cell->type->naming = naming;
    naming->near_end_node = cell->near_end_node;
    naming->n_labels = cell->spec->n_places;
    naming->labels = labels;
    for (int32_t i = 0; i < naming->n_labels; i++) {
        const ax_draft_label *label = &cell->labels[cell->labels_by_name[i].index];
        AX_TRY(keep_label(cell, label, &labels[i]));
        if (label == ax_point_label(cell))
            naming->point = &labels[i];
    }
    AX_TRY(keep_sections(cell, naming));
    return keep_mechanisms(cell, naming);
}

/* Nodes are numbered from the root outwards. */
const int32_t *ax_order_sections(const ax_cell_naming *naming, ax_arena *arena)
{
    const int32_t count = naming->n_sections;
    ax_keyed *by_node = AX_NEW(arena, ax_keyed, 2 * (int64_t)count);
    int32_t *order = AX_NEW(arena, int32_t, count), last_node = 0;
    if (!by_node || !order)
        return NULL;
    for (int32_t i = 0; i < count; i++) {
        by_node[i] = (ax_keyed){naming->sections[i].first_node, i};
        last_node = AX_MAX(last_node, naming->sections[i].first_node);
    }
    ax_sort_by_key(by_node, by_node + count, count, last_node + 1);
    for (int32_t i = 0; i < count; i++)
        order[i] = by_node[i].index;
    return order;
}

const ax_route *ax_find_routes(const ax_cell_naming *naming, ax_arena *arena)
{
    const int32_t *order = ax_order_sections(naming, arena);
    ax_route *routes = AX_NEW(arena, ax_route, naming->n_sections);
    if (!order || !routes)
        return NULL;
    for (int32_t i = 0; i < naming->n_sections; i++) {
        const ax_named_section *section = &naming->sections[i];
        routes[i] = (ax_route){section->parent, section->n_segments, section->parent_x,
                               .length_um = section->length_um};
    }
    ax_measure_routes(routes, order, naming->n_sections);
    return routes;
}

void ax_cell_type_name_node(const ax_cell_type *type, int32_t node, char *text, size_t capacity)
{
    const ax_cell_naming *naming = type->naming;
    bool is_near_end = node == naming->near_end_node;
    int32_t latest_first = is_near_end ? 0 : node;
    const ax_named_section *owner = NULL;
    for (int32_t i = 0; i < naming->n_sections; i++) {
        const ax_named_section *section = &naming->sections[i];
        if (section->first_node <= latest_first &&
            (!owner || section->first_node > owner->first_node))
            owner = section;
    }
    if (!owner) {
        (void)snprintf(text, capacity, "node %d", node);
        return;
    }
    double x = is_near_end ? 0 : AX_MIN((node - owner->first_node + 0.5) / owner->n_segments, 1);
    (void)snprintf(text, capacity, "%s[%d](%g)", owner->region, owner->index, x);
}
