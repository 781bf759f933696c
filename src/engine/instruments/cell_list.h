/* The cells that a monitor or a stimulus has, and numbers for their segments. */
#ifndef AX_ENGINE_INSTRUMENTS_CELL_LIST_H
#define AX_ENGINE_INSTRUMENTS_CELL_LIST_H

#include "engine/instruments/entries.h"
#include "engine/model/compile.h"

/* They are in order by population as listed, and by index. */
typedef struct ax_cell_list {
    int32_t count, n_populations;
    const int32_t *populations;
    const int32_t *indices; /* Rising, in the one population; NULL for all cells. */
} ax_cell_list;

axil_status ax_compile_cell_list(const ax_compiler *compiler, const ax_cell_list_entry *entry,
                                 ax_cell_list *out);

/* In copy 0. */
ax_cell_ref ax_listed_cell(const axil_model *model, const ax_cell_list *list, int32_t place);

/* Its place, whatever its copy, or -1. */
int32_t ax_find_in_list(const axil_model *model, const ax_cell_list *list, ax_cell_ref cell);

/* Rows with a number for each of the cells' segments. */
typedef struct ax_segment_matrix {
    int32_t n_rows;
    int64_t row_length;
    const double *numbers;
    const int64_t *first_segment; /* By place; NULL if all cells have the whole row. */
} ax_segment_matrix;

/* The next two need the cell types. `key` is that of the entry which asks. */
axil_status ax_compile_matrix(const ax_compiler *compiler, const ax_cell_list *list,
                              const ax_matrix_entry *entry, const char *where, const char *key,
                              ax_segment_matrix *out);

/* Gives all the cells' segments coordinates, and refuses point neurons. */
axil_status ax_check_coordinates(const axil_model *model, const ax_cell_list *list,
                                 axil_error **err);

/* The same for a key of the model. It warns of sections that lie apart and, with `needs_positions`,
 * of cells that have none. */
axil_status ax_check_places(const ax_compiler *compiler, const ax_cell_list *list,
                            const char *where, const char *key, bool needs_positions);

static inline const double *ax_row_for_cell(const ax_segment_matrix *matrix, int32_t row,
                                            int32_t place)
{
    return matrix->numbers + row * matrix->row_length +
           (matrix->first_segment ? matrix->first_segment[place] : 0);
}

/* In one copy of all its cells. */
double ax_count_listed_nodes(const axil_model *model, const ax_cell_list *list);

#endif
