#include "engine/model/layout.h"

#include <math.h>
#include <stdlib.h>

#include "engine/model/positions.h"

/* Sections that hang from one site share a fan of this angle, the last one first. */
static const double fan_radians = 0.8;

/* Seen along z, a shorter section has no direction. */
static const double shortest_um = 1e-6;

typedef struct sibling {
    int32_t parent, section;
    double parent_x;
} sibling;

static bool shares_site(const sibling *a, const sibling *b)
{
    return a->parent == b->parent && a->parent_x == b->parent_x;
}

static int compare_siblings(const void *first, const void *second)
{
    const sibling *a = first, *b = second;
    if (shares_site(a, b))
        return b->section - a->section;
    return a->parent != b->parent ? a->parent - b->parent : a->parent_x < b->parent_x ? -1 : 1;
}

/* Each section's turn within its fan, or NULL. */
static const double *spread_fans(const ax_cell_naming *naming, ax_arena *scratch)
{
    const int32_t count = naming->n_sections;
    sibling *all = AX_NEW(scratch, sibling, count);
    double *radians = AX_NEW(scratch, double, count);
    if (!all || !radians)
        return NULL;
    for (int32_t i = 0; i < count; i++)
        all[i] = (sibling){naming->sections[i].parent, i, naming->sections[i].parent_x};
    qsort(all, (size_t)count, sizeof *all, compare_siblings);
    for (int32_t first = 0, end = 0; first < count; first = end) {
        while (end < count && shares_site(&all[first], &all[end]))
            end++;
        for (int32_t i = first; end - first > 1 && i < end; i++)
            radians[all[i].section] =
                (i - first) / (end - first - 1.0) * fan_radians - fan_radians / 2;
    }
    return radians;
}

/* NEURON keeps points and angles in single precision. */
typedef struct ray {
    float start_um[3];
    float radians; /* From the x axis, towards y. */
} ray;

/* The parent counts as the straight line between its ends. */
static ray leave_parent(const ax_named_section *parent, double x)
{
    ray out;
    float along_um[3];
    for (int32_t axis = 0; axis < 3; axis++) {
        double near_um = ax_segment_end_um(parent, 0, axis);
        double far_um = ax_segment_end_um(parent, parent->n_segments, axis);
        out.start_um[axis] = (float)(far_um * x + near_um * (1 - x));
        along_um[axis] = (float)(x < 0.5 ? -(far_um - near_um) : far_um - near_um);
    }
    bool has_direction = fabsf(along_um[0]) >= shortest_um || fabsf(along_um[1]) >= shortest_um;
    out.radians = has_direction ? atan2f(along_um[1], along_um[0]) : 0;
    if (x > 0 && x < 1)
        out.radians = (float)(out.radians + M_PI / 2);
    return out;
}

static void draw_straight(const ax_named_section *section, ray from, double turn_radians,
                          float *ends_um)
{
    const float radians = (float)(from.radians + turn_radians);
    const float *start_um = from.start_um;
    const float end_um[3] = {(float)(start_um[0] + section->length_um * cosf(radians)),
                             (float)(start_um[1] + section->length_um * sinf(radians)),
                             start_um[2]};
    for (int32_t k = 0; k <= section->n_segments; k++) {
        double share = (double)k / section->n_segments;
        for (int32_t axis = 0; axis < 3; axis++)
            *ends_um++ = (float)(start_um[axis] * (1 - share) + end_um[axis] * share);
    }
}

/* What a traced section points to, in units that keep the next one's aligned. */
static int64_t count_room(const ax_named_section *section)
{
    return section->form == AX_TRACED ? 0 : 2 * (int64_t)section->n_segments + 1;
}

/* The sections, followed by what the newly traced ones point to. NULL without memory. */
static ax_named_section *trace_sections(const ax_cell_naming *naming, int64_t n_room,
                                        ax_arena *scratch)
{
    const int32_t *order = ax_order_sections(naming, scratch);
    const double *turn_radians = spread_fans(naming, scratch);
    int32_t most_segments = 0;
    for (int32_t i = 0; i < naming->n_sections; i++)
        most_segments = AX_MAX(most_segments, naming->sections[i].n_segments);
    ax_segment_geometry *measured = AX_NEW(scratch, ax_segment_geometry, most_segments);
    if (!order || !turn_radians || !measured)
        return NULL;
    ax_named_section *all =
        calloc(1, (size_t)naming->n_sections * sizeof *all + (size_t)n_room * sizeof *all->sizes);
    if (!all)
        return NULL;
    ax_segment_size *room = (ax_segment_size *)(all + naming->n_sections);
    for (int32_t i = 0; i < naming->n_sections; i++) {
        const ax_named_section *given = &naming->sections[order[i]];
        all[order[i]] = *given;
        if (given->form == AX_TRACED)
            continue;
        ax_measure_section(given, measured);
        for (int32_t k = 0; k < given->n_segments; k++)
            room[k] = (ax_segment_size){measured[k].area_um2, measured[k].diameter_um};
        ray from = {0};
        if (given->parent >= 0)
            from = leave_parent(&all[given->parent], given->parent_x);
        draw_straight(given, from, turn_radians[order[i]], (float *)(room + given->n_segments));
        all[order[i]].form = AX_TRACED;
        all[order[i]].sizes = room;
        room += count_room(given);
    }
    return all;
}

axil_status ax_lay_out_sections(const ax_cell_naming *naming, axil_error **err)
{
    if (ax_is_laid_out(naming) || naming->point)
        return AXIL_OK;
    int64_t n_room = 0;
    for (int32_t i = 0; i < naming->n_sections; i++)
        n_room += count_room(&naming->sections[i]);
    ax_arena scratch = {0};
    ax_named_section *own = n_room > 0 ? trace_sections(naming, n_room, &scratch) : NULL;
    ax_arena_release(&scratch);
    if (n_room > 0 && !own)
        return ax_out_of_memory(err);
    const ax_named_section *none = NULL;
    if (!atomic_compare_exchange_strong(&((ax_cell_naming *)naming)->laid_out, &none,
                                        own ? own : naming->sections))
        free(own);
    return AXIL_OK;
}

void ax_release_layout(const ax_cell_naming *naming)
{
    if (naming && ax_sections_in_space(naming) != naming->sections)
        free((void *)ax_sections_in_space(naming));
}

double ax_gap_to_parent_um(const ax_cell_naming *naming, int32_t section)
{
    const ax_named_section *own = &ax_sections_in_space(naming)[section];
    if (own->parent < 0)
        return 0;
    const ax_named_section *parent = &ax_sections_in_space(naming)[own->parent];
    const int32_t k = ax_segment_of(parent, own->parent_x);
    const double share = own->parent_x * parent->n_segments - k;
    double chord_um[3], gap_um[3];
    for (int32_t axis = 0; axis < 3; axis++) {
        double near_um = ax_segment_end_um(parent, k, axis);
        chord_um[axis] = ax_segment_end_um(parent, k + 1, axis) - near_um;
        gap_um[axis] = ax_segment_end_um(own, 0, axis) - near_um - share * chord_um[axis];
    }
    /* By Stewart's theorem, a bent segment's points are no further than this from its chord's. */
    double path_um = parent->length_um / parent->n_segments;
    double straight_um = ax_length_um(chord_um[0], chord_um[1], chord_um[2]);
    double bend_um =
        sqrt(fmax(share * (1 - share) * (path_um * path_um - straight_um * straight_um), 0));
    return ax_length_um(gap_um[0], gap_um[1], gap_um[2]) - bend_um - parent->sizes[k].diameter_um;
}
