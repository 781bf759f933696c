#include "engine/instruments/segments.h"

#include <math.h>

#include "engine/model/layout.h"
#include "engine/model/positions.h"

static void locate(ax_node_walk *walk, const ax_named_section *section, int32_t index)
{
    const ax_positions *positions = walk->model->populations[walk->cell.population].positions;
    ax_sited_node *at = &walk->at;
    at->segment = walk->first_segment + index;
    at->diameter_um = section->form == AX_TRACED ? section->sizes[index].diameter_um : NAN;
    for (int32_t axis = 0; axis < 3; axis++) {
        double shift_um = positions ? positions->at[walk->cell.index].um[axis] : 0;
        at->from_um[axis] = ax_segment_end_um(section, index, axis) + shift_um;
        at->to_um[axis] = ax_segment_end_um(section, index + 1, axis) + shift_um;
        at->middle_um[axis] = (at->from_um[axis] + at->to_um[axis]) / 2;
    }
}

/* A section's segments are followed by its far end, and the root's near end. */
bool ax_walk_on(ax_node_walk *walk)
{
    const ax_cell_naming *naming = ax_type_of_cell(walk->model, walk->cell)->naming;
    for (; walk->section < naming->n_sections; walk->section++, walk->in_section = 0) {
        const ax_named_section *section = &ax_sections_in_space(naming)[walk->section];
        int32_t n_own = section->n_segments + section->has_far_end_node, k = walk->in_section++;
        if (k < n_own || (k == n_own && section->parent < 0 && naming->near_end_node >= 0)) {
            walk->at.node = k < n_own ? section->first_node + k : naming->near_end_node;
            walk->at.is_end = k >= section->n_segments;
            locate(walk, section, k < n_own ? AX_MIN(k, section->n_segments - 1) : 0);
            return true;
        }
        walk->first_segment += section->n_segments;
    }
    return false;
}

int32_t ax_count_segments_of(const ax_cell_type *type)
{
    int32_t count = 0;
    for (int32_t i = 0; i < type->naming->n_sections; i++)
        count += type->naming->sections[i].n_segments;
    return count;
}

/* A section without width has no membrane current either, but its weights must be finite. */
static double least_distance_um(const ax_sited_node *source)
{
    return fmax(source->diameter_um / 2, 1e-6);
}

double ax_point_source_mV(const ax_sited_node *source, const double *place_um)
{
    const double *middle = source->middle_um;
    double distance_um =
        ax_length_um(place_um[0] - middle[0], place_um[1] - middle[1], place_um[2] - middle[2]);
    return 1 / (4 * M_PI * fmax(distance_um, least_distance_um(source)));
}

/* The mean of 1 / distance along the line. Its ends lie `near` and `far` from the foot of the
 * perpendicular, on the side where no difference cancels. */
double ax_line_source_mV(const ax_sited_node *source, const double *place_um)
{
    double squared_length = 0, squared_distance = 0, product = 0;
    for (int axis = 0; axis < 3; axis++) {
        double along = source->to_um[axis] - source->from_um[axis];
        double away = place_um[axis] - source->middle_um[axis];
        squared_length += along * along;
        squared_distance += away * away;
        product += along * away;
    }
    if (squared_length == 0)
        return ax_point_source_mV(source, place_um);
    double length = sqrt(squared_length), foot = fabs(product) / length;
    double least = least_distance_um(source);
    double squared_side = fmax(squared_distance - foot * foot, least * least);
    double near = foot - length / 2, far = foot + length / 2;
    double to_near = sqrt(near * near + squared_side), to_far = sqrt(far * far + squared_side);
    double below = near >= 0 ? to_near + near : squared_side / (to_near - near);
    double excess = length * (1 + 2 * foot / (to_near + to_far));
    return log1p(excess / below) / (4 * M_PI * length);
}
