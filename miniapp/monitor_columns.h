/* The names of a monitor's columns, for its file and for the report. */
#ifndef AX_MINIAPP_MONITOR_COLUMNS_H
#define AX_MINIAPP_MONITOR_COLUMNS_H

#include <axil/axil.h>

#include "json_access.h"
#include "table_file.h"

/* The caller puts the object. NULL for lack of memory. */
json_object *ax_describe_monitor(const axil_model *model, int64_t monitor);

/* As ax_table_start. */
bool ax_start_monitor(const axil_model *model, int64_t monitor, ax_table_file *table,
                      off_t kept_bytes);

/* Adds the names that arrays lack, unless there is no monitor. False for lack of memory. */
bool ax_add_monitor_columns(json_object *report, const axil_model *model);

#endif
