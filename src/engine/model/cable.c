/* Numbers a cell's nodes and works out its passive cable.
 *
 * A section's end has no membrane. With nothing attached, no current flows to it and its voltage
 * is its neighbour's, so it gets a node only if it holds a section or a point process. */
#include <math.h>

#include "engine/ensemble/spec.h"
#include "engine/model/draft.h"

/* A square nanometre. Geometry gives a segment without membrane a far smaller area, but not 0. */
static const double least_membrane_um2 = 1e-6;

typedef struct cable {
    int32_t *parent;
    double *axial_uS, *capacitance_nF;
} cable;

ax_site ax_owner_of(const ax_draft *cell, ax_site site)
{
    return site.x <= 0 ? cell->sections[site.section].anchor : site;
}

int32_t ax_node_at(const ax_draft *cell, ax_site site)
{
    site = ax_owner_of(cell, site);
    const ax_draft_section *section = &cell->sections[site.section];
    if (site.x <= 0 && cell->has_near_end_node)
        return cell->near_end_node;
    if (site.x >= 1 && section->has_far_end_node)
        return section->first_node + section->n_segments;
    return section->first_node + ax_segment_at(cell, site);
}

static void attach_at(ax_draft *cell, ax_site site)
{
    site = ax_owner_of(cell, site);
    cell->has_near_end_node |= site.x <= 0;
    cell->sections[site.section].has_far_end_node |= site.x >= 1;
}

static void find_used_ends(ax_draft *cell)
{
    for (int32_t i = 1; i < cell->n_sections; i++)
        attach_at(cell, (ax_site){cell->tree_order[i], 0});
    for (int32_t i = 0; i < cell->spec->n_places; i++) {
        const ax_draft_label *label = &cell->labels[i];
        for (int32_t k = 0;
             label->mechanism && ax_has_sites(label->spec) && k < label->spec->n_sites; k++)
            attach_at(cell, label->points[k].site);
    }
}

/* The root's near end comes just before the first section that hangs from it, or else last. */
static int32_t number_nodes(ax_draft *cell)
{
    int32_t n_nodes = 0;
    cell->near_end_node = -1;
    for (int32_t i = 0; i < cell->n_sections; i++) {
        ax_draft_section *section = &cell->sections[cell->tree_order[i]];
        if (i > 0 && section->anchor.x <= 0 && cell->near_end_node < 0)
            cell->near_end_node = n_nodes++;
        section->first_node = n_nodes;
        n_nodes += section->n_segments + section->has_far_end_node;
    }
    if (cell->has_near_end_node && cell->near_end_node < 0)
        cell->near_end_node = n_nodes++;
    return AX_MAX(n_nodes, 1);
}

static void join(const cable *out, int32_t node, int32_t parent, double resistance_megohm)
{
    out->parent[node] = parent;
    out->axial_uS[node] = 1 / resistance_megohm;
}

static void join_section(const ax_draft *cell, int32_t index, const cable *out)
{
    const ax_draft_section *section = &cell->sections[index];
    const ax_segment_geometry *segments = section->segments;
    int32_t first = section->first_node, n = section->n_segments;
    if (section->shape.parent >= 0)
        join(out, first, ax_node_at(cell, (ax_site){index, 0}), segments[0].near_megohm);
    else if (cell->has_near_end_node)
        join(out, cell->near_end_node, first, segments[0].near_megohm);
    for (int32_t k = 1; k < n; k++)
        join(out, first + k, first + k - 1, segments[k - 1].far_megohm + segments[k].near_megohm);
    if (section->has_far_end_node)
        join(out, first + n, first + n - 1, segments[n - 1].far_megohm);
}

static void add_membrane(const ax_draft *cell, int32_t index, const cable *out)
{
    const ax_draft_section *section = &cell->sections[index];
    for (int32_t k = 0; k < section->n_segments; k++)
        out->capacitance_nF[section->first_node + k] =
            ax_capacitance_nF(ax_value_in(cell, section->cm_uF_per_cm2, (ax_segment){index, k}),
                              section->segments[k].area_um2);
}

static bool is_sound(const cable *out, int32_t node)
{
    return (node == 0 || isnormal(out->axial_uS[node])) && isfinite(out->capacitance_nF[node]);
}

static axil_status check_cable(const ax_draft *cell, const cable *out)
{
    bool has_area = false, has_capacitance = false;
    for (int32_t i = 0; i < cell->n_sections; i++) {
        const ax_draft_section *section = &cell->sections[i];
        bool sound = section->shape.parent >= 0 || !cell->has_near_end_node ||
                     is_sound(out, cell->near_end_node);
        for (int32_t k = 0; k < section->n_segments + section->has_far_end_node; k++) {
            sound &= is_sound(out, section->first_node + k);
            has_area |=
                k < section->n_segments && section->segments[k].area_um2 > least_membrane_um2;
            has_capacitance |= out->capacitance_nF[section->first_node + k] > 0;
        }
        if (!sound)
            return ax_fail(cell->err, AXIL_E_INPUT,
                           "%s: a conductance or capacitance of %s[%d] is out of a number's range; "
                           "check its size, Ra (%g) and cm (%g)",
                           cell->spec->where, section->shape.region, section->shape.index,
                           section->Ra_ohm_cm,
                           ax_value_in(cell, section->cm_uF_per_cm2, (ax_segment){i, 0}));
    }
    /* A bare skeleton can still be inspected. */
    if (!cell->is_simulated || cell->n_sections == 0)
        return AXIL_OK;
    if (!has_area)
        return ax_fail(
            cell->err, AXIL_E_INPUT,
            "%s: the cell has no membrane area; a section needs a length and a diameter above zero",
            cell->spec->morphology.where);
    if (!has_capacitance)
        return ax_fail(cell->err, AXIL_E_INPUT,
                       "%s.paint: the cell has no capacitance; cm must be above zero somewhere",
                       cell->spec->where);
    return AXIL_OK;
}

static int32_t measure_height(const int32_t *parent, int32_t n_nodes, int32_t *zeroed_depth)
{
    int32_t deepest = 0;
    for (int32_t node = 1; node < n_nodes; node++) {
        zeroed_depth[node] = zeroed_depth[parent[node]] + 1;
        deepest = AX_MAX(deepest, zeroed_depth[node]);
    }
    return deepest + 1;
}

axil_status ax_lower_cable(ax_draft *cell)
{
    find_used_ends(cell);
    int32_t n_nodes = number_nodes(cell);
    cable out = {
        .parent = AX_NEW(cell->kept, int32_t, n_nodes),
        .axial_uS = AX_NEW(cell->kept, double, n_nodes),
        .capacitance_nF = AX_NEW(ax_arena_for_membrane(cell), double, n_nodes),
    };
    int32_t *depth = AX_NEW(&cell->scratch, int32_t, n_nodes);
    if (!depth || !out.parent || !out.axial_uS || !out.capacitance_nF)
        return ax_out_of_memory(cell->err);
    out.parent[0] = -1;
    /* Artificial cells need a node to lie at. With any capacitance, its voltage stays put. */
    if (cell->n_sections == 0)
        out.capacitance_nF[0] = 1;
    for (int32_t i = 0; i < cell->n_sections; i++) {
        join_section(cell, i, &out);
        add_membrane(cell, i, &out);
    }
    cell->type->lowered = (ax_lowered_cell){
        .n_nodes = n_nodes,
        .height = measure_height(out.parent, n_nodes, depth),
        .parent = out.parent,
        .axial_uS = out.axial_uS,
        .capacitance_nF = out.capacitance_nF,
    };
    return check_cable(cell, &out);
}

static axil_status paint_Ra(ax_draft *cell, const ax_variation *variation, int32_t copy)
{
    double Ra_ohm_cm = variation->values[copy];
    if (Ra_ohm_cm <= 0)
        return ax_fail(cell->err, AXIL_E_INPUT, "%s[%d]: is %g; expected a finite, positive number",
                       variation->where, copy, Ra_ohm_cm);
    ax_selection selection;
    AX_TRY(ax_select_region(cell, variation->region, variation->where, "region", &selection));
    for (int32_t i = 0; i < selection.count; i++) {
        cell->sections[selection.sections[i]].Ra_ohm_cm = Ra_ohm_cm;
        ax_cut_section(cell, &cell->sections[selection.sections[i]]);
    }
    return AXIL_OK;
}

/* Here, since only a draft still has the sections' shapes. The segments stay as they are. */
axil_status ax_vary_Ra(ax_draft *cell, int32_t n_copies)
{
    const ax_variation *first = cell->spec->variations;
    while (first && !ax_varies_Ra(first))
        first = first->next;
    if (!first)
        return AXIL_OK;
    const ax_lowered_cell *lowered = &cell->type->lowered;
    cable out = {AX_NEW(&cell->scratch, int32_t, lowered->n_nodes),
                 AX_NEW(cell->kept, double, (int64_t)n_copies * lowered->n_nodes),
                 (double *)lowered->capacitance_nF};
    if (!out.parent || !out.axial_uS)
        return ax_out_of_memory(cell->err);
    cell->type->axial_uS_of_copy = out.axial_uS;
    for (int32_t copy = 0; copy < n_copies; copy++, out.axial_uS += lowered->n_nodes) {
        for (const ax_variation *one = first; one; one = one->next)
            if (ax_varies_Ra(one))
                AX_TRY(paint_Ra(cell, one, copy));
        for (int32_t i = 0; i < cell->n_sections; i++)
            join_section(cell, i, &out);
        AX_TRY(check_cable(cell, &out));
    }
    return AXIL_OK;
}
