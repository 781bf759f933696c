/* Lists an instance for each painted segment and each placed site, sorted by node. */
#include <stdlib.h>

#include "engine/model/draft.h"

typedef struct placed_point {
    int32_t node, label, site; /* In order of precedence for sorting. */
} placed_point;

static axil_status list_densities(ax_draft *cell, ax_draft_mechanism *use)
{
    int32_t count = 0;
    for (int32_t i = 0; i < cell->n_sections; i++)
        count += use->painted[i] ? cell->sections[i].n_segments : 0;
    use->instances = AX_NEW(&cell->scratch, ax_draft_instance, count);
    if (!use->instances)
        return ax_out_of_memory(cell->err);
    for (int32_t i = 0; i < cell->n_sections; i++) {
        int32_t index = cell->tree_order[i];
        const ax_draft_section *section = &cell->sections[index];
        for (int32_t k = 0; use->painted[index] && k < section->n_segments; k++)
            use->instances[use->n_instances++] = (ax_draft_instance){
                .node = section->first_node + k,
                .segment = {index, k},
                .values = use->painted[index],
            };
    }
    return AXIL_OK;
}

static int compare_points(const void *first, const void *second)
{
    const placed_point *a = first, *b = second;
    if (a->node != b->node)
        return a->node - b->node;
    return a->label != b->label ? a->label - b->label : a->site - b->site;
}

/* By node, then in the order placed. NULL without memory. */
static placed_point *sort_points(ax_draft *cell, const ax_mechanism *mechanism, int32_t *count)
{
    *count = 0;
    for (int32_t i = 0; i < cell->spec->n_places; i++)
        *count += cell->labels[i].mechanism == mechanism ? cell->labels[i].spec->n_sites : 0;
    placed_point *points = AX_NEW(&cell->scratch, placed_point, *count), *next = points;
    if (!points)
        return NULL;
    for (int32_t i = 0; i < cell->spec->n_places; i++) {
        const ax_draft_label *label = &cell->labels[i];
        bool has_sites = ax_has_sites(label->spec);
        for (int32_t k = 0; label->mechanism == mechanism && k < label->spec->n_sites; k++)
            *next++ = (placed_point){has_sites ? ax_node_at(cell, label->points[k].site) : 0, i, k};
    }
    qsort(points, (size_t)*count, sizeof *points, compare_points);
    return points;
}

static ax_segment segment_of(const ax_draft *cell, const ax_draft_label *label, ax_site site)
{
    if (!ax_has_sites(label->spec))
        return (ax_segment){.section = -1};
    site = ax_owner_of(cell, site);
    return (ax_segment){site.section, ax_segment_at(cell, site)};
}

static axil_status list_points(ax_draft *cell, const ax_mechanism *mechanism)
{
    ax_draft_mechanism *use = &cell->mechanisms[mechanism->id];
    const placed_point *points = sort_points(cell, mechanism, &use->n_instances);
    use->instances = AX_NEW(&cell->scratch, ax_draft_instance, use->n_instances);
    if (!points || !use->instances)
        return ax_out_of_memory(cell->err);
    for (int32_t i = 0; i < use->n_instances; i++) {
        const ax_draft_label *label = &cell->labels[points[i].label];
        ax_draft_point *point = &label->points[points[i].site];
        point->instance = &use->instances[i];
        *point->instance = (ax_draft_instance){.node = points[i].node,
                                               .segment = segment_of(cell, label, point->site),
                                               .label = points[i].label,
                                               .values = label->values};
    }
    return AXIL_OK;
}

axil_status ax_list_instances(ax_draft *cell)
{
    for (int32_t id = 0; id < cell->catalogue->n_mechanisms; id++) {
        if (cell->mechanisms[id].painted)
            AX_TRY(list_densities(cell, &cell->mechanisms[id]));
        else if (cell->mechanisms[id].is_placed)
            AX_TRY(list_points(cell, cell->catalogue->mechanisms[id]));
    }
    return AXIL_OK;
}

bool ax_has_membrane(const ax_draft *cell, const ax_draft_instance *instance)
{
    ax_segment segment = instance->segment;
    return segment.section >= 0 &&
           cell->sections[segment.section].first_node + segment.index == instance->node;
}

double ax_parameter_of(const ax_draft *cell, const ax_mechanism *mechanism,
                       const ax_draft_instance *instance, int32_t parameter)
{
    /* NEURON's area for a node without membrane, at which nA and mA/cm2 are the same number. */
    static const double no_membrane_um2 = 100;
    ax_segment segment = instance->segment;
    switch (mechanism->parameters[parameter].role) {
    case AX_GIVEN:
    case AX_WAVE_SETTING:
        return ax_value_in(cell, instance->values[parameter], segment);
    case AX_DIAMETER:
        return segment.section >= 0 ? ax_geometry_of(cell, segment)->diameter_um : 0;
    case AX_AREA:
        return ax_has_membrane(cell, instance) ? ax_geometry_of(cell, segment)->area_um2
                                               : no_membrane_um2;
    case AX_INSTANCE_NUMBER:
        return instance->lowered;
    default:
        return 0;
    }
}
