/* The folder that receives a run's results, and the file that receives its checkpoints. */
#ifndef AX_MINIAPP_DESTINATION_H
#define AX_MINIAPP_DESTINATION_H

#include "arguments.h"
#include "result_files.h"

ax_path ax_result_path(const ax_arguments *arguments, const ax_result_files *files, int64_t file);

/* Leaves everything as it was. Refuses places that cannot be written, and a checkpoint that would
 * replace a result. */
int ax_check_destination(const ax_arguments *arguments);

/* Changes nothing. Refuses a result or a checkpoint that would replace an input. */
int ax_protect_inputs(const ax_arguments *arguments, const axil_model *model);

/* Makes the folders, and opens the report with a lock that keeps other runs out. */
int ax_claim_destination(const ax_arguments *arguments, ax_output_file *report);

/* Leaves the file's contents alone. */
int ax_open_result(const ax_arguments *arguments, const ax_result_files *files, int64_t which,
                   ax_output_file *file);

/* Removes those of an earlier run's tables that this run does not replace. */
int ax_remove_stale_results(const ax_arguments *arguments, const ax_result_files *files);

/* Moves any earlier results to a new subfolder, with a warning that gives the reason. */
int ax_set_results_aside(const ax_arguments *arguments, const ax_result_files *files,
                         const char *reason, ax_output_file *report);

#endif
