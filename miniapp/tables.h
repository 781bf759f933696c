/* Turns the results that wait in a simulation into rows of spikes.csv and traces.csv. Calls are
 * false if the file has failed. */
#ifndef AX_MINIAPP_TABLES_H
#define AX_MINIAPP_TABLES_H

#include <axil/axil.h>

#include "output_file.h"

typedef struct ax_tables ax_tables;

/* The model must outlive the tables. NULL for lack of memory. */
ax_tables *ax_tables_create(const axil_model *model);
void ax_tables_destroy(ax_tables *tables);

bool ax_write_spike_header(ax_output_file *file);
bool ax_write_trace_header(const ax_tables *tables, ax_output_file *file);
bool ax_write_spikes(ax_tables *tables, axil_sim *sim, ax_output_file *file);
bool ax_write_traces(ax_tables *tables, axil_sim *sim, ax_output_file *file);

#endif
