/* Lengths, areas and resistances of a section, by NEURON's arithmetic. */
#ifndef AX_ENGINE_GEOMETRY_H
#define AX_ENGINE_GEOMETRY_H

#include "engine/morphology/morphology.h"

typedef struct ax_segment_geometry {
    double area_um2, diameter_um;
    /* Axial resistance from the middle to the segment's ends, toward x = 0 and toward x = 1. */
    double near_megohm, far_megohm;
} ax_segment_geometry;

double ax_section_length_um(const ax_section *section);

/* Fills out[0] to out[n_segments - 1]. Resistances are finite and positive. */
void ax_section_cut(const ax_section *section, int32_t n_segments, double Ra_ohm_cm,
                    ax_segment_geometry *out);

/* The same for a row of equally long cylinders, which is NEURON's section without 3-D points.
 * Each diameter is that of n_per_diameter segments. */
void ax_cylinders_cut(double length_um, const double *diameters_um, int32_t n_segments,
                      int32_t n_per_diameter, double Ra_ohm_cm, ax_segment_geometry *out);

/* The length constant at a frequency, as NEURON's lambda_f. */
double ax_section_lambda_um(const ax_section *section, double frequency_Hz, double Ra_ohm_cm,
                            double cm_uF_per_cm2);

#endif
