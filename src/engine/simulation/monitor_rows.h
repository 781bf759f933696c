/* Takes monitors' rows from the groups to the caller. They wait on the rank that took them, and
 * are put together on rank 0. */
#ifndef AX_ENGINE_SIMULATION_MONITOR_ROWS_H
#define AX_ENGINE_SIMULATION_MONITOR_ROWS_H

#include "engine/instruments/monitors.h"
#include "engine/simulation/simulation.h"

typedef struct ax_monitor_rows {
    ax_sampling when;
    ax_queue queue;     /* For the caller. */
    int64_t n_gathered; /* Since time 0. */
    bool was_taken;     /* The row for time 0, while the simulation is initialised again. */

    /* This rank's rows: its groups' probes, after a row with their columns' numbers; or the totals
     * of all copies, after one that is unused. */
    double *own;
    int64_t own_width, n_own_rows, capacity;
} ax_monitor_rows;

/* These three are false for lack of memory. The first comes before the groups are made, the second
 * after. */
bool ax_open_monitors(axil_sim *sim, double dt_ms);
bool ax_list_own_columns(axil_sim *sim);

/* Keeps the rows of the period collected last, up to last_step. */
bool ax_keep_monitor_rows(axil_sim *sim, int64_t last_step);

void ax_close_monitors(axil_sim *sim);

/* The longest period whose rows stay within so many values. */
int64_t ax_most_monitored_steps(const axil_sim *sim, int64_t most_values);

/* Those gathered since time 0; and those up to last_step that have not been. */
int64_t ax_count_gathered_values(const axil_sim *sim);
int64_t ax_count_ungathered_values(const axil_sim *sim, int64_t last_step);

/* Drops all rows. Those up to and with that step count as taken; -1 for none. */
void ax_seek_monitors(axil_sim *sim, int64_t step);

/* These two enclose setting the initial state again, so that no row comes twice. */
void ax_note_taken_rows(axil_sim *sim);
void ax_drop_taken_rows(axil_sim *sim);

/* Collective: moves the rows up to last_step to rank 0's queues, and discards later ones. */
axil_status ax_gather_monitors(axil_sim *sim, int64_t last_step, axil_error **err);

/* Collective, and as ax_retake_first_sample. */
axil_status ax_retake_first_rows(axil_sim *sim, axil_error **err);

#endif
