/* Names for connections and targets that mean the same in any group. */
#ifndef AX_ENGINE_CHECKPOINT_ADDRESSES_H
#define AX_ENGINE_CHECKPOINT_ADDRESSES_H

#include "engine/checkpoint/parts.h"

/* The cell, in the group, that has one of its targets. */
int32_t ax_cell_of_target(const ax_group *group, int32_t target);

/* Puts the number of a connection's cell, its source, and how many from that source to that cell
 * come before it in the model. */
void ax_put_connection(const axil_model *model, const ax_group *group, int32_t connection,
                       ax_output *out);

/* A connection or a target in a group, which is NULL for another rank's cell or a spoilt cursor. */
typedef struct ax_found {
    ax_group *group;
    int32_t index;
} ax_found;

/* Both take what follows the cell's number. */
ax_found ax_take_connection(const ax_resume *resume, int32_t cell, int32_t source, ax_cursor *from);
axil_status ax_take_target(const ax_resume *resume, int32_t cell, ax_cursor *from, ax_found *out);

/* Whether events to a group's target carry the index of a kept connection, and not a weight. */
bool ax_keeps_connections(const axil_model *model, const ax_group *group, int32_t target);

#endif
