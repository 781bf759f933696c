/* A run's files, from their start to the final report. Only rank 0 has them. */
#ifndef AX_MINIAPP_RESULTS_H
#define AX_MINIAPP_RESULTS_H

#include "ledger.h"

typedef struct ax_results ax_results;

/* Touches no file. The simulation is at the time where the run starts, and everything given must
 * outlive the results. NULL for lack of memory. */
ax_results *ax_results_create(const ax_arguments *arguments, const axil_model *model,
                              ax_model_digests digests, axil_sim *sim,
                              int64_t setup_resident_bytes);
void ax_results_destroy(ax_results *results);

/* Whether earlier results may have been replaced, which the first of the next calls does. */
bool ax_results_have_begun(const ax_results *results);

/* Writes what waits in the simulation. False if the run should stop, for ax_results_conclude to
 * say why. */
bool ax_results_save(ax_results *results);

/* Likewise before a checkpoint is written, and after. */
bool ax_results_mark(ax_results *results, bool is_complete);
void ax_results_seal(ax_results *results);

/* Writes the last rows and the report, tells how the run ended, and gives an exit status, in which
 * an interruption is no failure. `failure` is the library's message, or NULL. */
int ax_results_conclude(ax_results *results, bool is_interrupted, const char *failure);

#endif
