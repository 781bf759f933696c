/* Gives painted values to segments. A formula is evaluated wherever its value is needed, so a
 * cell holds nothing by segment for it, and one without formulas pays nothing. */
#include <math.h>

#include "engine/model/draft.h"
#include "mechanisms/syntax/formula.h"

/* From the section's near end to the node of a position. */
static double node_along_um(const ax_draft *cell, ax_site site)
{
    const ax_draft_section *section = &cell->sections[site.section];
    if (site.x <= 0 || site.x >= 1)
        return site.x * section->length_um;
    return (ax_segment_at(cell, site) + 0.5) / section->n_segments * section->length_um;
}

static double distance_um(const ax_draft_section *section, double along_um)
{
    return section->entry_distance_um + fabs(along_um - section->entry_along_um);
}

/* The first section need not be the root, so paths climb to the root and descend elsewhere. */
static void measure_distances(ax_draft *cell)
{
    ax_draft_section *sections = cell->sections;
    for (int32_t i = 0; i < cell->n_sections; i++)
        sections[i].entry_distance_um = i == 0 ? 0 : NAN;
    sections[0].entry_along_um = node_along_um(cell, (ax_site){0, 0.5});
    for (int32_t i = 0; sections[i].shape.parent >= 0; i = sections[i].shape.parent) {
        ax_site joint = {sections[i].shape.parent, sections[i].shape.parent_x};
        sections[joint.section].entry_along_um = node_along_um(cell, joint);
        sections[joint.section].entry_distance_um = distance_um(&sections[i], 0);
    }
    for (int32_t i = 0; i < cell->n_sections; i++) {
        ax_draft_section *section = &sections[cell->tree_order[i]];
        ax_site joint = {section->shape.parent, section->shape.parent_x};
        if (isnan(section->entry_distance_um))
            section->entry_distance_um =
                distance_um(&sections[joint.section], node_along_um(cell, joint));
    }
}

static double segment_distance_um(const ax_draft_section *section, int32_t index)
{
    return distance_um(section, (index + 0.5) / section->n_segments * section->length_um);
}

double ax_formula_in(const ax_draft *cell, const ax_formula_spec *formula, ax_segment segment)
{
    const ax_draft_section *section = &cell->sections[segment.section];
    return ax_formula_value(formula->parsed, section->segments[segment.index].diameter_um,
                            segment_distance_um(section, segment.index));
}

static axil_status check_value(const ax_draft *cell, ax_draft_value value, int32_t index,
                               ax_value_range range)
{
    const ax_draft_section *section = &cell->sections[index];
    for (int32_t k = 0; (ax_is_formula(value) || ax_is_each(value)) && k < section->n_segments;
         k++) {
        double result = ax_value_in(cell, value, (ax_segment){index, k});
        const char *expected = ax_what_range_expects(range, result, INFINITY);
        if (!expected)
            continue;
        if (ax_is_each(value))
            return ax_fail(cell->err, AXIL_E_INPUT, "%s[%td]: is %g, for %s[%d](%g); expected %s",
                           value.setting->each->where,
                           value.each + k / cell->type->subdivide - value.setting->each->numbers,
                           result, section->shape.region, section->shape.index,
                           (k + 0.5) / section->n_segments, expected);
        return ax_fail(cell->err, AXIL_E_INPUT,
                       "%s: the formula gives %g at %s[%d](%g), where diam is %g and distance "
                       "is %g; expected %s",
                       value.setting->formula->where, isnan(result) ? NAN : result,
                       section->shape.region, section->shape.index, (k + 0.5) / section->n_segments,
                       section->segments[k].diameter_um, segment_distance_um(section, k), expected);
    }
    return AXIL_OK;
}

static axil_status check_section(const ax_draft *cell, int32_t index)
{
    AX_TRY(check_value(cell, cell->sections[index].cm_uF_per_cm2, index, AX_ZERO_OR_MORE));
    for (int32_t id = 0; id < cell->catalogue->n_mechanisms; id++) {
        const ax_mechanism *mechanism = cell->catalogue->mechanisms[id];
        ax_draft_value *const *painted = cell->mechanisms[id].painted;
        for (int32_t p = 0; painted && painted[index] && p < mechanism->n_parameters; p++)
            AX_TRY(check_value(cell, painted[index][p], index, mechanism->parameters[p].range));
    }
    for (int32_t ion = 0; ion < cell->catalogue->n_ions; ion++) {
        for (ax_ion_value value = 0; value < AX_SLOPE; value++) {
            const ax_draft_value *painted = cell->ions[ion].painted[value];
            if (painted)
                AX_TRY(check_value(cell, painted[index], index,
                                   ax_is_concentration(value) ? AX_ZERO_OR_MORE : AX_ANY_FINITE));
        }
    }
    return AXIL_OK;
}

axil_status ax_check_varying_values(ax_draft *cell)
{
    if (!cell->has_varying_values)
        return AXIL_OK;
    measure_distances(cell);
    for (int32_t i = 0; i < cell->n_sections; i++)
        AX_TRY(check_section(cell, i));
    return AXIL_OK;
}
