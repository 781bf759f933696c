#include "engine/morphology/geometry.h"

#include <math.h>

/* NEURON's stand-ins for zero, which decide what degenerate cones contribute. */
static const double shortest_section_um = 1e-9;
static const double shortest_cone_um = 1e-15;
static const double flat_cone_um = 1e-10;
static const double closed_cone_um = 1e-15;
static const double unbounded_lambda_um = 1e10;

/* Sections without length or width need these floors, which are far below anything physical. A
 * greater conductance would drown its neighbours in rounding, and a tree without any membrane has
 * a singular matrix. */
static const double least_resistance_megohm = 1e-8;
static const double least_area_um2 = 1e-9;

/* The differences are rounded to single precision, as NEURON's are. */
static double cone_length_um(const ax_point *start)
{
    float dx = start[1].x_um - start[0].x_um;
    float dy = start[1].y_um - start[0].y_um;
    float dz = start[1].z_um - start[0].z_um;
    return sqrt((double)dx * dx + (double)dy * dy + (double)dz * dz);
}

static double diameter_um(const ax_point *point)
{
    return fabs((double)point->diameter_um);
}

static double path_length_um(const ax_section *section)
{
    double length_um = 0;
    for (int32_t i = 0; i + 1 < section->n_points; i++)
        length_um += cone_length_um(&section->points[i]);
    return length_um;
}

double ax_section_length_um(const ax_section *section)
{
    return fmax(path_length_um(section), shortest_section_um);
}

/* A place that moves along a section, inside the cone from cone[0] to cone[1]. */
typedef struct cursor {
    const ax_point *cone, *last_cone;
    double cone_start_um, cone_end_um;
    double at_um, diameter_um;
} cursor;

/* Sums over cones with end diameters a and b. */
typedef struct integrals {
    double outline_um2;   /* (a + b) * length */
    double mantle_um2;    /* (a + b) * slant height */
    double narrow_per_um; /* length / (a * b) */
} integrals;

static void cross_cone(cursor *place, double end_um, double end_diameter_um, integrals *sums)
{
    double a_um = place->diameter_um, b_um = end_diameter_um;
    double length_um = end_um - place->at_um;
    sums->outline_um2 += (a_um + b_um) * length_um;

    length_um = fmax(length_um, shortest_cone_um);
    double opening_um = a_um * b_um / length_um;
    sums->narrow_per_um += 1 / (opening_um == 0 ? closed_cone_um : opening_um);

    double flare_um = 0.5 * (b_um - a_um);
    sums->mantle_um2 += (a_um + b_um) * sqrt(length_um * length_um + flare_um * flare_um);

    place->at_um = end_um;
    place->diameter_um = end_diameter_um;
}

/* Moves to end_um, adding to the sums, and returns the axial resistance of the way. */
static double advance_megohm(cursor *place, double end_um, double Ra_ohm_cm, integrals *sums)
{
    sums->narrow_per_um = 0;
    while (place->cone != place->last_cone && place->cone_end_um <= end_um) {
        place->cone++;
        cross_cone(place, place->cone_end_um, diameter_um(place->cone), sums);
        place->cone_start_um = place->cone_end_um;
        place->cone_end_um += cone_length_um(place->cone);
    }
    double span_um = place->cone_end_um - place->cone_start_um;
    double share = span_um < flat_cone_um ? 1 : (end_um - place->cone_start_um) / span_um;
    cross_cone(place, end_um,
               (1 - share) * diameter_um(place->cone) + share * diameter_um(place->cone + 1), sums);

    /* Rounding can take a diameter that tapers to nothing just below zero. */
    double megohm = fabs(sums->narrow_per_um) * Ra_ohm_cm / M_PI * 0.04;
    return fmax(megohm, least_resistance_megohm);
}

void ax_section_cut(const ax_section *section, int32_t n_segments, double Ra_ohm_cm,
                    ax_segment_geometry *out)
{
    double step_um = path_length_um(section) / n_segments;
    cursor place = {.cone = section->points,
                    .last_cone = section->points + section->n_points - 2,
                    .cone_end_um = cone_length_um(section->points),
                    .diameter_um = diameter_um(section->points)};
    for (int32_t i = 0; i < n_segments; i++) {
        integrals sums = {0};
        double middle_um = i * step_um + step_um / 2;
        out[i].near_megohm = advance_megohm(&place, middle_um, Ra_ohm_cm, &sums);
        out[i].far_megohm = advance_megohm(&place, middle_um + step_um / 2, Ra_ohm_cm, &sums);
        out[i].area_um2 = fmax(sums.mantle_um2 * 0.5 * M_PI, least_area_um2);
        out[i].diameter_um = step_um > 0 ? sums.outline_um2 * (0.5 / step_um) : place.diameter_um;
        /* NEURON has no finite answer for a segment without membrane. As a plain junction, a soma
         * traced as an outline of zero radii still joins its neurites. */
        if (sums.mantle_um2 == 0)
            out[i].near_megohm = out[i].far_megohm = least_resistance_megohm;
    }
}

void ax_cylinders_cut(double length_um, const double *diameters_um, int32_t n_segments,
                      int32_t n_per_diameter, double Ra_ohm_cm, ax_segment_geometry *out)
{
    double step_um = length_um / n_segments;
    for (int32_t i = 0; i < n_segments; i++) {
        double width_um = diameters_um[i / n_per_diameter];
        double half_megohm = 0.01 * Ra_ohm_cm * (step_um / 2) / (M_PI * width_um * width_um / 4);
        out[i].diameter_um = width_um;
        out[i].area_um2 = fmax(M_PI * width_um * step_um, least_area_um2);
        out[i].near_megohm = out[i].far_megohm = fmax(half_megohm, least_resistance_megohm);
    }
}

double ax_section_lambda_um(const ax_section *section, double frequency_Hz, double Ra_ohm_cm,
                            double cm_uF_per_cm2)
{
    double lambdas = 0, start_um = 0;
    for (int32_t i = 0; i + 1 < section->n_points; i++) {
        const ax_point *cone = &section->points[i];
        double end_um = start_um + cone_length_um(cone);
        double widths_um = diameter_um(cone) + diameter_um(cone + 1);
        /* A cone without width conducts nothing, so more segments would not resolve it. */
        if (widths_um > 0)
            lambdas += (end_um - start_um) / sqrt(widths_um);
        start_um = end_um;
    }
    lambdas *= sqrt(2) * 1e-5 * sqrt(4 * M_PI * frequency_Hz * Ra_ohm_cm * cm_uF_per_cm2);
    return lambdas > 0 ? fmax(start_um, shortest_section_um) / lambdas : unbounded_lambda_um;
}
