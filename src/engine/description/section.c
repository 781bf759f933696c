/* Reads a section that the model file adds to a morphology. */
#include <float.h>
#include <math.h>

#include "engine/description/parts.h"

static axil_status read_point(const ax_field *field, void *item)
{
    enum { X, Y, Z, DIAMETER, N_NUMBERS };
    if (ax_length_of(field) != N_NUMBERS)
        return ax_expected(field, "a list of four numbers: x, y, z and diameter");
    float numbers[N_NUMBERS];
    for (int i = 0; i < N_NUMBERS; i++) {
        ax_field element = ax_element(field, i);
        double number = 0;
        AX_TRY(ax_read_number(&element, i == DIAMETER ? AX_NOT_NEGATIVE : AX_ANY_NUMBER, &number));
        /* The difference of two coordinates must fit as well. */
        if (fabs(number) > FLT_MAX / 2)
            return ax_expected(&element, "a number that fits in single precision");
        numbers[i] = (float)number;
    }
    *(ax_point *)item = (ax_point){numbers[X], numbers[Y], numbers[Z], numbers[DIAMETER]};
    return AXIL_OK;
}

static axil_status read_points(const ax_field *field, ax_section_spec *section)
{
    AX_TRY(ax_check_not_both(field, "points", "diameter"));
    AX_TRY(ax_check_not_both(field, "points", "diameters"));
    ax_field points = ax_member(field, "points");
    if (ax_length_of(&points) < 2)
        return ax_expected(&points, "a list of at least two points, each [x, y, z, diameter]");
    return AX_READ_ITEMS(&points, AX_ELEMENTS, read_point, section->points, section->n_points);
}

static axil_status read_positive(const ax_field *field, void *number)
{
    return ax_read_number(field, AX_POSITIVE, number);
}

static axil_status read_cylinders(const ax_field *field, ax_section_spec *section)
{
    int32_t count = ax_length_of(field);
    if (count == 0 || count > AX_MOST_SEGMENTS)
        return ax_expected(field, "a list of 1 to 32767 numbers: one for each segment");
    if (section->n_segments > 0 && section->n_segments != count)
        return ax_refuse(field, "has %d numbers, but \"segments\" is %d; expected as many", count,
                         section->n_segments);
    return AX_READ_ITEMS(field, AX_ELEMENTS, read_positive, section->diameters_um,
                         section->n_segments);
}

static axil_status read_cone(const ax_field *field, double diameter_um[2])
{
    bool is_list = ax_is(field, json_type_array);
    if (is_list && ax_length_of(field) != 2)
        return ax_expected(field, "one number, or a list of two: one for each end");
    for (int end = 0; end < 2; end++) {
        ax_field diameter = is_list ? ax_element(field, end) : *field;
        AX_TRY(ax_read_number(&diameter, AX_POSITIVE, &diameter_um[end]));
    }
    return AXIL_OK;
}

static axil_status read_shape(const ax_field *field, ax_section_spec *section)
{
    ax_field length = ax_member(field, "length"), diameter = ax_member(field, "diameter"),
             diameters = ax_member(field, "diameters");
    AX_TRY(ax_check_not_both(field, "points", "length"));
    if (ax_member(field, "points").is_given)
        return read_points(field, section);
    AX_TRY(ax_read_number(&length, AX_POSITIVE, &section->length_um));
    AX_TRY(ax_check_not_both(field, "diameter", "diameters"));
    return diameters.is_given ? read_cylinders(&diameters, section)
                              : read_cone(&diameter, section->diameter_um);
}

axil_status ax_read_section_spec(const ax_field *field, void *section_spec)
{
    ax_section_spec *section = section_spec;
    AX_TRY(AX_CHECK_KEYS(field, "name", "length", "diameter", "diameters", "points", "parent",
                         "segments"));
    ax_field name = ax_member(field, "name"), parent = ax_member(field, "parent"),
             segments = ax_member(field, "segments");
    AX_TRY(ax_read_where(field, &section->where));
    AX_TRY(ax_read_section_name(&name, &section->name));
    int64_t n_segments = 0;
    if (segments.is_given)
        AX_TRY(ax_read_whole(&segments, 1, AX_MOST_SEGMENTS, &n_segments));
    section->n_segments = (int32_t)n_segments;
    AX_TRY(read_shape(field, section));
    section->has_parent = parent.is_given;
    return parent.is_given ? ax_read_site_spec(&parent, &section->parent) : AXIL_OK;
}
