/* Names for connections and targets that mean the same in any group. */
#ifndef AX_ENGINE_CHECKPOINT_ADDRESSES_H
#define AX_ENGINE_CHECKPOINT_ADDRESSES_H

#include "engine/checkpoint/parts.h"

/* The cell that has a target, among those whose first targets these are. */
int32_t ax_cell_of_target(const int32_t *first_target, int32_t n_cells, int32_t target);

/* Puts the serial of a connection's cell in that copy, its source, and how many from that source to
 * that cell come before it in the model. */
void ax_put_connection(const axil_model *model, const ax_circuit *circuit, int32_t connection,
                       int32_t copy, ax_output *out);

/* The circuit is NULL for another rank's cell, or a spoilt cursor. */
typedef struct ax_found_connection {
    ax_circuit *circuit;
    int32_t index;
} ax_found_connection;

/* Both take what follows the cell, which is given by its number. The target is among the cell's. */
ax_found_connection ax_take_connection(const ax_resume *resume, int32_t cell, int32_t source,
                                       ax_cursor *from);
axil_status ax_take_target(const ax_resume *resume, int32_t cell, ax_cursor *from, int32_t *out);

/* Whether its events carry its index among the kept ones, and not a weight. */
bool ax_is_kept_connection(const axil_model *model, const ax_circuit *circuit, int32_t connection);

#endif
