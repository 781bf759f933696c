/* Gives painted values to segments. A formula is evaluated wherever its value is needed, so a
 * cell holds nothing by segment for it, and one without formulas pays nothing. */
#include <math.h>

#include "engine/model/draft.h"
#include "mechanisms/syntax/formula.h"

static axil_status measure_distances(ax_draft *cell)
{
    cell->routes = AX_NEW(&cell->scratch, ax_route, cell->n_sections);
    if (!cell->routes)
        return ax_out_of_memory(cell->err);
    for (int32_t i = 0; i < cell->n_sections; i++) {
        const ax_draft_section *section = &cell->sections[i];
        cell->routes[i] = (ax_route){section->shape.parent, section->n_segments,
                                     section->shape.parent_x, .length_um = section->length_um};
    }
    ax_measure_routes(cell->routes, cell->tree_order, cell->n_sections);
    return AXIL_OK;
}

double ax_formula_in(const ax_draft *cell, const ax_formula_spec *formula, ax_segment segment)
{
    const ax_draft_section *section = &cell->sections[segment.section];
    return ax_formula_value(formula->parsed, section->segments[segment.index].diameter_um,
                            ax_segment_distance_um(&cell->routes[segment.section], segment.index));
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
                       section->segments[k].diameter_um,
                       ax_segment_distance_um(&cell->routes[index], k), expected);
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
    AX_TRY(measure_distances(cell));
    for (int32_t i = 0; i < cell->n_sections; i++)
        AX_TRY(check_section(cell, i));
    return AXIL_OK;
}
