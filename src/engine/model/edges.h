/* Sorts the rows of an edge file by cell. */
#ifndef AX_ENGINE_MODEL_EDGES_H
#define AX_ENGINE_MODEL_EDGES_H

#include "engine/model/model.h"

/* The table's cells lie below n_cells. False if memory ran out. */
bool ax_sort_edges(const ax_edge_table *table, int32_t n_cells, ax_arena *arena, ax_edges *out);

#endif
