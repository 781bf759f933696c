/* A point neuron is read as a cell of one segment that holds its mechanism, so that all else treats
 * it like any cell. The area makes a number of uF/cm2 the same number of nF. */
#ifndef AX_ENGINE_DESCRIPTION_POINT_H
#define AX_ENGINE_DESCRIPTION_POINT_H

#include "engine/description/description.h"
#include "engine/description/field.h"

typedef struct ax_point_spec {
    int32_t place; /* Of its own mechanism, among the cell's places. */
} ax_point_spec;

/* Where everything in a point neuron lies. */
extern const ax_site_spec ax_point_site;

/* Adds what `point` stands for to a cell type whose paints and places have been read. */
axil_status ax_read_point(const ax_field *cell_field, ax_cell_spec *cell);

#endif
