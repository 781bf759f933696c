#include "engine/connectivity/space.h"

#include "engine/connectivity/stream.h"

enum { MOST_CELLS_IN_LEAF = 16 };

static void fit_box(ax_box *box, const ax_located_cell *cells)
{
    box->low = box->high = cells[box->begin].at;
    for (int32_t i = box->begin + 1; i < box->end; i++) {
        for (int axis = 0; axis < 3; axis++) {
            box->low.um[axis] = AX_MIN(box->low.um[axis], cells[i].at.um[axis]);
            box->high.um[axis] = AX_MAX(box->high.um[axis], cells[i].at.um[axis]);
        }
    }
}

static int longest_side(const ax_box *box)
{
    int longest = 0;
    for (int axis = 1; axis < 3; axis++)
        if (box->high.um[axis] - box->low.um[axis] > box->high.um[longest] - box->low.um[longest])
            longest = axis;
    return longest;
}

/* Hoare's selection: no cell before `middle` lies further along the axis than any from there on.
 * Random pivots keep it linear whatever order the cells come in. */
static void split_at(ax_located_cell *cells, const ax_box *box, int32_t middle, ax_stream *pivots)
{
    int axis = longest_side(box);
    for (int32_t first = box->begin, last = box->end - 1; first < last;) {
        double pivot_um = cells[first + ax_draw_below(pivots, last - first + 1)].at.um[axis];
        int32_t up = first, down = last;
        while (up <= down) {
            while (cells[up].at.um[axis] < pivot_um)
                up++;
            while (cells[down].at.um[axis] > pivot_um)
                down--;
            if (up > down)
                break;
            ax_located_cell swapped = cells[up];
            cells[up++] = cells[down];
            cells[down--] = swapped;
        }
        if (down < middle)
            first = up;
        if (middle < up)
            last = down;
    }
}

bool ax_divide_space(const ax_position *at, int32_t n_cells, ax_arena *arena, ax_space *out)
{
    int32_t n_leaves = 1;
    while ((int64_t)n_leaves * MOST_CELLS_IN_LEAF < n_cells)
        n_leaves *= 2;
    int32_t n_boxes = 2 * n_leaves;
    ax_box *boxes = AX_NEW(arena, ax_box, n_boxes);
    ax_located_cell *cells = AX_NEW(arena, ax_located_cell, n_cells);
    if (!boxes || !cells)
        return false;
    for (int32_t i = 0; i < n_cells; i++)
        cells[i] = (ax_located_cell){at[i], i};

    ax_stream pivots = ax_stream_of(0, 0);
    boxes[1].end = n_cells;
    for (int64_t i = 1; i < n_boxes; i++) {
        ax_box *box = &boxes[i];
        fit_box(box, cells);
        if (i >= n_leaves)
            continue;
        int32_t middle = box->begin + (box->end - box->begin) / 2;
        split_at(cells, box, middle, &pivots);
        boxes[2 * i] = (ax_box){.begin = box->begin, .end = middle};
        boxes[2 * i + 1] = (ax_box){.begin = middle, .end = box->end};
    }
    *out = (ax_space){n_boxes, boxes, cells};
    return true;
}
