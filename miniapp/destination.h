/* The folder that receives a run's results. */
#ifndef AX_MINIAPP_DESTINATION_H
#define AX_MINIAPP_DESTINATION_H

#include <axil/axil.h>

#include "output_file.h"

enum { AX_SPIKES_FILE, AX_TRACES_FILE, AX_REPORT_FILE, AX_N_FILES };

/* Changes nothing. Refuses a folder that cannot be written. */
int ax_check_destination(const char *folder);

/* Changes nothing. Refuses a folder in which a result would replace one of the model's files. */
int ax_protect_inputs(const char *folder, const axil_model *model);

/* Makes the folder and opens its files, and empties them only once all are open. */
int ax_open_destination(const char *folder, ax_output_file files[AX_N_FILES]);

#endif
