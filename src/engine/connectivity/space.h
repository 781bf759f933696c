/* A population's cells sorted into nested boxes. Each box is halved at the median of its longest
 * side, so that clusters and outliers cost no more than an even spread. */
#ifndef AX_ENGINE_CONNECTIVITY_SPACE_H
#define AX_ENGINE_CONNECTIVITY_SPACE_H

#include "engine/description/wiring.h"

enum { AX_SPACE_DEPTH = 32 }; /* More than 2^31 cells would need. */

typedef struct ax_located_cell {
    ax_position at;
    int32_t cell;
} ax_located_cell;

typedef struct ax_box {
    ax_position low, high;
    int32_t begin, end; /* Of its cells. */
} ax_box;

/* Box 1 holds all cells, and the halves of box i are 2i and 2i + 1 if those are below n_boxes. */
typedef struct ax_space {
    int32_t n_boxes;
    const ax_box *boxes;
    const ax_located_cell *cells;
} ax_space;

/* There is at least one cell. False if memory ran out. */
bool ax_divide_space(const ax_position *at, int32_t n_cells, ax_arena *arena, ax_space *out);

#endif
