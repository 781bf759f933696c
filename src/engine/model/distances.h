/* The length of the path from the middle of a cell's first section, as NEURON's distance(). */
#ifndef AX_ENGINE_MODEL_DISTANCES_H
#define AX_ENGINE_MODEL_DISTANCES_H

#include <stdint.h>

/* A section, as a part of paths. */
typedef struct ax_route {
    int32_t parent, n_segments;
    double parent_x, length_um;
    /* Where the path from the origin enters, and its length there. */
    double entry_along_um, entry_distance_um;
} ax_route;

/* Fills in the entries. `tree_order` lists the sections, each after its parent. */
void ax_measure_routes(ax_route *routes, const int32_t *tree_order, int32_t count);

/* To the segment's middle. */
double ax_segment_distance_um(const ax_route *route, int32_t index);

#endif
