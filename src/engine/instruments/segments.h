/* Where a cell's segments lie, for the potentials around it. */
#ifndef AX_ENGINE_INSTRUMENTS_SEGMENTS_H
#define AX_ENGINE_INSTRUMENTS_SEGMENTS_H

#include "engine/model/naming.h"

/* A node with its segment. Coordinates may be NaN until ax_check_coordinates has passed. */
typedef struct ax_sited_node {
    int32_t node, segment; /* The latter counts through the cell's sections. */
    bool is_end;           /* It has no membrane, and the segment is the nearest. */
    double from_um[3], to_um[3], middle_um[3];
    double diameter_um;
} ax_sited_node;

/* Zero but for the first two, this is a walk that has not begun. */
typedef struct ax_node_walk {
    const axil_model *model;
    ax_cell_ref cell;
    int32_t section, in_section, first_segment;
    ax_sited_node at;
} ax_node_walk;

/* Goes to the next node, in the order of the segments. False after the last. */
bool ax_walk_on(ax_node_walk *walk);

int32_t ax_count_segments_of(const ax_cell_type *type);

/* The potential, in mV, that 1 nA out of the segment makes in a medium of 1 S/m. No place counts as
 * nearer to the source than the segment's radius. */
double ax_point_source_mV(const ax_sited_node *source, const double *place_um);
double ax_line_source_mV(const ax_sited_node *source, const double *place_um);

#endif
