/* Gap junctions in a compiled model, and their ends in one group of cells. */
#ifndef AX_ENGINE_JUNCTIONS_JUNCTIONS_H
#define AX_ENGINE_JUNCTIONS_JUNCTIONS_H

#include "backend/backend.h"
#include "engine/model/model.h"

/* Joins a cell of `from` to one of `to`. */
typedef struct ax_junction {
    int32_t source, cell; /* In their populations. */
    int32_t source_node, node;
    double conductance_uS;
} ax_junction;

/* An entry of "junctions". */
typedef struct ax_junction_set {
    int32_t from, to; /* Populations. */
    int64_t count;
    const ax_junction *junctions; /* In the model's order. */
} ax_junction_set;

/* All sets together, as each cell sees them. */
typedef struct ax_coupling {
    /* Cell c has the ends first_end[c] to first_end[c + 1] - 1. Cells have the model's numbers. */
    const int32_t *first_end;
    const ax_junction_end *ends;
    /* The longest step at which Crank-Nicolson is sure to be stable, and the end that sets it. */
    double stable_dt_ms;
    int32_t least_stable_end;
} ax_coupling;

/* Fills in the junction ends of the spec of these cells. They live in
 * the arena. */
axil_status ax_list_junction_ends(const axil_model *model, const ax_cell_ref *cells,
                                  ax_arena *arena, ax_group_spec *spec, axil_error **err);

/* Refuses a step at which the model's junctions can make a run unstable. */
axil_status ax_check_junction_step(const axil_model *model, axil_error **err);

#endif
