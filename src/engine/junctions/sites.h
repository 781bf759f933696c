/* Finds where on its cells one side of a set of junctions lies. */
#ifndef AX_ENGINE_JUNCTIONS_SITES_H
#define AX_ENGINE_JUNCTIONS_SITES_H

#include "engine/model/model.h"

typedef struct ax_junction_site {
    int32_t section, node;
    double x;
} ax_junction_site;

/* Both refuse a site without membrane. Their messages leave out the place in the model file. */

/* Without a region in `at`, the cell must have had one compartment before run.subdivide. */
axil_status ax_find_junction_site(const ax_cell_type *type, ax_site_spec at, ax_junction_site *out,
                                  axil_error **err);

/* The section is counted in the cell's order, and x lies from 0 to 1. */
axil_status ax_place_junction(const ax_cell_type *type, int32_t section, double x,
                              ax_junction_site *out, axil_error **err);

#endif
