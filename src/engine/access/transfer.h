/* Moves the live values of selected cells between the caller's array and the back end. */
#ifndef AX_ENGINE_ACCESS_TRANSFER_H
#define AX_ENGINE_ACCESS_TRANSFER_H

#include "engine/access/slots.h"
#include "engine/simulation/simulation.h"

typedef struct ax_chosen_cell {
    ax_cell_ref cell;
    ax_cell_place place;
    const ax_slots *slots;
    int64_t first_value, stride; /* In the caller's array. */
} ax_chosen_cell;

static inline int64_t ax_position_of_slot(const ax_chosen_cell *chosen, int32_t slot)
{
    return chosen->first_value + slot * chosen->stride;
}

typedef struct ax_choice {
    int64_t n_cells;
    ax_chosen_cell *cells; /* Those of this rank. */
    int64_t n_values;
    bool has_live;
} ax_choice;

/* These put the cells in the order of their places. */
axil_status ax_read_live(axil_sim *sim, ax_choice *choice, double *values, axil_error **err);
axil_status ax_write_live(axil_sim *sim, ax_choice *choice, ax_values values, axil_error **err);

/* Before and after each rank reads its own values: in the end, every rank has all. */
void ax_blank_values(const axil_sim *sim, double *values, int64_t count);
axil_status ax_merge_values(axil_sim *sim, axil_status status, double *values, int64_t count,
                            axil_error **err);

/* Like ax_value_at, for arrays of any length. */
static inline double ax_given_value(ax_values values, int64_t index)
{
    return values.each ? values.each[index] : values.all;
}

#endif
