/* Lays an ensemble's copies of a circuit out as the cells of one group. A cell's copies are
 * neighbours, so that a back end can put them abreast; but coupled cells stay together, copy by
 * copy, so that a tile can hold all of its cells' peers. */
#ifndef AX_ENGINE_SIMULATION_COPIES_H
#define AX_ENGINE_SIMULATION_COPIES_H

#include "engine/simulation/simulation.h"

/* The group has its circuit, and its first copy and their count. These are false without memory.
 * The first sets the cells and where their copies lie; the second does so for their targets. */
bool ax_spread_cells(const axil_model *model, ax_arena *arena, ax_group *group);
bool ax_spread_targets(const axil_model *model, ax_arena *arena, ax_group *group);

/* Gives the spec the circuit's kept connections, for every copy. */
bool ax_spread_kept(const axil_model *model, const ax_group *group, ax_arena *scratch,
                    ax_group_spec *spec);

#endif
