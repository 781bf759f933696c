/* Estimates of each cell's work in one step, in units of a node or a mechanism's instance. */
#ifndef AX_ENGINE_RANKS_COSTS_H
#define AX_ENGINE_RANKS_COSTS_H

#include "engine/connectivity/connections.h"
#include "engine/junctions/junctions.h"

enum { AX_WORK_PER_EVENT = 15 };

/* One population's. The values repeat through its cells. */
typedef struct ax_costs {
    int32_t count; /* Zero if it has no simulated cells. */
    double *each;
} ax_costs;

/* By population, with the events that connections and drives bring. NULL if memory ran out. */
const ax_costs *ax_estimate_costs(const axil_model *model, ax_arena *arena);

static inline double ax_cost_of(const ax_costs *costs, ax_cell_ref cell)
{
    const ax_costs *cycle = &costs[cell.population];
    return cycle->each[cycle->count > 1 ? cell.index % cycle->count : 0];
}

static inline int32_t ax_count_junction_ends(const axil_model *model, int32_t cell_number)
{
    const int32_t *first = model->coupling ? model->coupling->first_end + cell_number : NULL;
    return first ? first[1] - first[0] : 0;
}

/* Of all cells, without events. */
double ax_step_cost(const axil_model *model);

#endif
