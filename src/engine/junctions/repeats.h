/* Finds the junctions within one population that join the same two sites as an earlier one. */
#ifndef AX_ENGINE_JUNCTIONS_REPEATS_H
#define AX_ENGINE_JUNCTIONS_REPEATS_H

#include "engine/junctions/junctions.h"
#include "engine/junctions/sites.h"

/* `sites` has the source's and the cell's for each junction, or is NULL if all lie at one site.
 * Gives for each junction the first that joins its sites, in either direction; mostly itself.
 * NULL if memory ran out. */
const int32_t *ax_find_first_alike(const ax_junction *junctions, const ax_junction_site *sites,
                                   int32_t count, int32_t n_cells, ax_arena *arena);

#endif
