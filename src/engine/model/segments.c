/* Counts the segments of sections, and cuts them once they are painted. */
#include <math.h>

#include "engine/model/draft.h"

static const double d_lambda_frequency_Hz = 100;

static const char *const rule_keys[] = {[AX_BY_MAX_LENGTH] = "segments.max_length",
                                        [AX_BY_CHUNK] = "segments.chunk",
                                        [AX_BY_D_LAMBDA] = "segments.d_lambda"};

/* A double, since a slip in the rule can ask for more than any integer holds. */
static double count_by_rule(const ax_morphology_spec *spec, const ax_draft_section *section)
{
    double value = spec->segment_rule_value;
    if (spec->segment_rule == AX_BY_MAX_LENGTH)
        return 1 + 2 * floor(ceil(section->length_um / value) / 2);
    if (spec->segment_rule == AX_BY_CHUNK)
        return 1 + 2 * floor(section->length_um / value);
    double lambda_um = ax_section_lambda_um(&section->shape, d_lambda_frequency_Hz,
                                            section->Ra_ohm_cm, section->cm_uF_per_cm2.number);
    return 1 + 2 * floor((section->length_um / (value * lambda_um) + 0.9) / 2);
}

static axil_status count_segments(const ax_draft *cell, ax_draft_section *section)
{
    const ax_morphology_spec *spec = &cell->spec->morphology;
    if (section->spec && section->spec->n_segments > 0) {
        section->n_segments = section->spec->n_segments;
        return AXIL_OK;
    }
    double count = count_by_rule(spec, section);
    if (!(count <= AX_MOST_SEGMENTS))
        return ax_fail(cell->err, AXIL_E_INPUT,
                       "%s.%s: %g cuts %s[%d], of length %g um, into %.9g segments; a "
                       "rule may give a section at most %d",
                       spec->where, rule_keys[spec->segment_rule], spec->segment_rule_value,
                       section->shape.region, section->shape.index, section->length_um, count,
                       AX_MOST_SEGMENTS);
    section->n_segments = (int32_t)count;
    return AXIL_OK;
}

static axil_status subdivide(const ax_draft *cell, ax_draft_section *section)
{
    int32_t factor = cell->type->subdivide, count = section->n_segments * factor;
    if (count > AX_MOST_SEGMENTS)
        return ax_fail(cell->err, AXIL_E_INPUT,
                       "run.subdivide: %s: subdividing by %d cuts %s[%d] into %d segments; a "
                       "section may have at most %d",
                       cell->spec->morphology.where, factor, section->shape.region,
                       section->shape.index, count, AX_MOST_SEGMENTS);
    section->n_segments = count;
    return AXIL_OK;
}

/* The key that does most to give the section its segments, before they are subdivided. */
static ax_factor blame_segments(const ax_draft *cell, const ax_draft_section *section)
{
    const ax_morphology_spec *spec = &cell->spec->morphology;
    bool is_given = section->spec && section->spec->n_segments > 0;
    ax_factor own = {section->n_segments, is_given ? section->spec->where : spec->where,
                     is_given ? "segments" : rule_keys[spec->segment_rule]};
    return ax_larger_factor(own, (ax_factor){cell->type->subdivide, "run", "subdivide"});
}

axil_status ax_count_segments(ax_draft *cell)
{
    bool has_cable = cell->n_sections > 0 && !cell->spec->point;
    cell->type->subdivide = has_cable ? cell->run->subdivide : 1;
    cell->type->n_compartments = 0;
    if (cell->spec->morphology.segment_rule == AX_BY_D_LAMBDA)
        AX_TRY(ax_paint_cable(cell));
    int64_t n_nodes = 1;
    ax_factor most = {0, cell->spec->where, "morphology"};
    for (int32_t i = 0; i < cell->n_sections; i++) {
        ax_draft_section *section = &cell->sections[i];
        AX_TRY(count_segments(cell, section));
        ax_factor cause = blame_segments(cell, section);
        most = ax_larger_factor(most, cause);
        AX_TRY(subdivide(cell, section));
        n_nodes += (int64_t)section->n_segments + 1;
        if (n_nodes > AX_MAX_NODES_PER_CELL)
            return ax_fail(
                cell->err, AXIL_E_INPUT,
                "%s.%s: with %d segments in %s[%d] the cell passes the limit of %d nodes",
                cause.where, cause.key, section->n_segments, section->shape.region,
                section->shape.index, AX_MAX_NODES_PER_CELL);
        cell->type->n_compartments += section->n_segments;
    }
    cell->all_segments = (ax_factor){cell->type->n_compartments, most.where, most.key};
    return AXIL_OK;
}

void ax_cut_section(const ax_draft *cell, const ax_draft_section *section)
{
    if (ax_is_cylinders(section))
        ax_cylinders_cut(section->length_um, section->spec->diameters_um, section->n_segments,
                         cell->type->subdivide, section->Ra_ohm_cm, section->segments);
    else
        ax_section_cut(&section->shape, section->n_segments, section->Ra_ohm_cm, section->segments);
}

axil_status ax_cut_sections(ax_draft *cell)
{
    ax_segment_geometry *segments =
        AX_NEW(&cell->scratch, ax_segment_geometry, cell->type->n_compartments);
    if (!segments)
        return ax_out_of_memory(cell->err);
    for (int32_t i = 0; i < cell->n_sections; i++) {
        ax_draft_section *section = &cell->sections[i];
        section->segments = segments;
        ax_cut_section(cell, section);
        segments += section->n_segments;
    }
    return AXIL_OK;
}

int32_t ax_segment_at(const ax_draft *cell, ax_site site)
{
    int32_t n_segments = cell->sections[site.section].n_segments;
    return AX_MIN((int32_t)(site.x * n_segments), n_segments - 1);
}
