/* Turns the results that wait in a simulation into rows of its files of spikes and samples.
 * Calls that take a file are false if it has failed. */
#ifndef AX_MINIAPP_TABLES_H
#define AX_MINIAPP_TABLES_H

#include <axil/axil.h>

#include "table_file.h"

typedef struct ax_tables ax_tables;

/* The model must outlive the tables. NULL for lack of memory. */
ax_tables *ax_tables_create(const axil_model *model);
void ax_tables_destroy(ax_tables *tables);

/* kept_bytes is as for ax_table_start. */
bool ax_start_spikes(const ax_tables *tables, ax_table_file *table, off_t kept_bytes);
bool ax_start_traces(const ax_tables *tables, ax_table_file *table, off_t kept_bytes);

bool ax_write_spikes(ax_tables *tables, axil_sim *sim, ax_table_file *table);
bool ax_write_traces(ax_tables *tables, axil_sim *sim, ax_table_file *table);
bool ax_write_monitor(ax_tables *tables, axil_sim *sim, int64_t monitor, ax_table_file *table);

typedef struct ax_spike_row {
    double time_ms;
    int32_t population, cell, detector, copy;
} ax_spike_row;

/* The first spikes of a resumed run can precede the last ones of a run that reached its end. Those
 * are therefore held, and ax_write_spikes writes each where one long run would have. The first two
 * calls are false for lack of memory. */
bool ax_hold_spike(ax_tables *tables, ax_spike_row spike);
bool ax_hold_waiting_spikes(ax_tables *tables, axil_sim *sim);
const ax_spike_row *ax_held_spikes(const ax_tables *tables, int64_t *count);
bool ax_write_held_spikes(ax_tables *tables, ax_table_file *table);

#endif
