/* Weights that an ensemble's copies learn together. Between two meetings each copy changes its own;
 * at a meeting those changes are combined, and all copies go on from the result. */
#ifndef AX_ENGINE_SIMULATION_LEARNING_H
#define AX_ENGINE_SIMULATION_LEARNING_H

#include "engine/simulation/simulation.h"

typedef struct ax_shared_projection {
    const ax_sharing_rule *rule;
    int64_t every_steps;
    /* Its connections in the circuits' tables, circuit after circuit. Ranks that have all cells
     * have them in one order. */
    const int64_t *first;
    const int32_t *connections;
} ax_shared_projection;

/* Once the groups exist. */
axil_status ax_set_up_learning(axil_sim *sim, axil_error **err);

/* The rule that shares a projection's very weights, or NULL. */
const ax_sharing_rule *ax_rule_for_weights(const axil_model *model, int32_t projection);

/* The first meeting after the present step, or until_step if that is sooner. */
int64_t ax_next_meeting(const axil_sim *sim, int64_t until_step);

/* Both are collective. The first takes the values of copy 0 as the shared ones; the second combines
 * the projections that meet at the present step. */
axil_status ax_begin_learning(axil_sim *sim, axil_error **err);
axil_status ax_hold_meeting(axil_sim *sim, axil_error **err);

#endif
