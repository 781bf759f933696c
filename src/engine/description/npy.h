/* Reads a table from a NumPy file that holds a structured array. */
#ifndef AX_ENGINE_NPY_H
#define AX_ENGINE_NPY_H

#include "engine/description/csv.h"

/* Whether the name ends as those of NumPy's files and of pickles do. */
bool ax_names_numpy_file(const char *path);

/* As ax_csv_read, but the results have no lines. */
axil_status ax_npy_read(ax_csv_table *table, ax_arena *arena, axil_error **err);

#endif
