/* The parts of an integration period. They are not collective. */
#ifndef AX_ENGINE_SIMULATION_PERIOD_H
#define AX_ENGINE_SIMULATION_PERIOD_H

#include "engine/simulation/simulation.h"

/* The present period, and the one whose batch is made meanwhile. */
typedef struct ax_period {
    int64_t first_step, end_step;
    int64_t next_end_step; /* The same as end_step if there is no such batch. */
    double end_clock_ms;
} ax_period;

static inline bool ax_prepares_next(const ax_period *period)
{
    return period->next_end_step > period->end_step;
}

ax_period ax_plan_period(const axil_sim *sim, int64_t until_step);

/* Each makes the groups' batches, of the present period or the next. */
axil_status ax_prepare_period(axil_sim *sim, const ax_period *period, axil_error **err);
axil_status ax_prepare_next_period(axil_sim *sim, const ax_period *period, axil_error **err);

/* Dispatches the prepared period and runs its host tasks, among which may be the next batches. */
axil_status ax_start_period(axil_sim *sim, const ax_period *period, bool prepares_next,
                            axil_error **err);

/* Waits for the groups' results. */
axil_status ax_collect_period(axil_sim *sim, axil_error **err);

/* Of a run's statuses, those that come from the caller's own functions leave the simulation sound.
 */
static inline bool ax_can_go_on(axil_status status)
{
    return status == AXIL_OK || status == AXIL_E_CANCELLED || status == AXIL_E_INPUT;
}

/* When the progress function was last called in this run. */
typedef struct ax_progress_mark {
    double seconds;
    int64_t n_values;
} ax_progress_mark;

/* Results that should not wait any longer. */
enum { AX_PILE_OF_VALUES = 1 << 18 };

/* Calls the progress function if there is one and it is due. */
axil_status ax_report_progress(axil_sim *sim, ax_progress_mark *last, axil_error **err);

#endif
