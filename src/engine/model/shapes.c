/* Remembers the size and position of a section's segments, and gives them back. */
#include <math.h>

#include "engine/model/draft.h"

static double distance_um(const ax_point *a, const ax_point *b)
{
    double dx = (double)b->x_um - a->x_um, dy = (double)b->y_um - a->y_um;
    double dz = (double)b->z_um - a->z_um;
    return sqrt(dx * dx + dy * dy + dz * dz);
}

static float between(float a, float b, double share)
{
    return (float)(a + share * ((double)b - a));
}

/* Finds the n_segments + 1 places that cut the path into equal lengths. */
static void find_ends(const ax_draft_section *section, float *ends_um)
{
    const ax_point *cone = section->shape.points, *last = cone + section->shape.n_points - 2;
    double start_um = 0, span_um = distance_um(cone, cone + 1);
    for (int32_t k = 0; k <= section->n_segments; k++) {
        double at_um = k < section->n_segments ? section->length_um * k / section->n_segments
                                               : (double)INFINITY;
        while (cone < last && start_um + span_um < at_um) {
            start_um += span_um;
            cone++;
            span_um = distance_um(cone, cone + 1);
        }
        double share = span_um > 0 ? fmin((at_um - start_um) / span_um, 1) : 0;
        *ends_um++ = between(cone[0].x_um, cone[1].x_um, share);
        *ends_um++ = between(cone[0].y_um, cone[1].y_um, share);
        *ends_um++ = between(cone[0].z_um, cone[1].z_um, share);
    }
}

axil_status ax_keep_shape(const ax_draft *cell, const ax_draft_section *section,
                          ax_named_section *out)
{
    bool has_points = !section->spec || section->spec->points;
    if (!has_points && !ax_is_cylinders(section)) {
        out->form = AX_ONE_CONE;
        out->diameter_um[0] = section->shape.points[0].diameter_um;
        out->diameter_um[1] = section->shape.points[1].diameter_um;
        return AXIL_OK;
    }
    int64_t n = section->n_segments, n_floats = has_points ? 3 * (n + 1) : 0;
    int64_t bytes = n * (int64_t)sizeof(ax_segment_size) + n_floats * (int64_t)sizeof(float);
    ax_segment_size *sizes = ax_arena_array(cell->kept, bytes, 1, _Alignof(ax_segment_size));
    if (!sizes)
        return ax_out_of_memory(cell->err);
    for (int32_t k = 0; k < n; k++)
        sizes[k] =
            (ax_segment_size){section->segments[k].area_um2, section->segments[k].diameter_um};
    if (has_points)
        find_ends(section, (float *)(sizes + n));
    out->form = has_points ? AX_TRACED : AX_CYLINDERS;
    out->sizes = sizes;
    return AXIL_OK;
}

void ax_measure_section(const ax_named_section *section, ax_segment_geometry *out)
{
    if (section->form == AX_ONE_CONE) {
        ax_point ends[2] = {
            {.diameter_um = section->diameter_um[0]},
            {.x_um = (float)section->length_um, .diameter_um = section->diameter_um[1]}};
        ax_section_cut(&(ax_section){.n_points = 2, .points = ends}, section->n_segments, 1, out);
        return;
    }
    for (int32_t k = 0; k < section->n_segments; k++)
        out[k] = (ax_segment_geometry){.area_um2 = section->sizes[k].area_um2,
                                       .diameter_um = section->sizes[k].diameter_um};
}

double ax_segment_end_um(const ax_named_section *section, int32_t end, int32_t axis)
{
    if (section->form != AX_TRACED)
        return NAN;
    const float *ends_um = (const float *)(section->sizes + section->n_segments);
    return ends_um[3 * end + axis];
}
