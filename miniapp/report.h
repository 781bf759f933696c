/* The library's report with the process's memory added, and its summary for people. */
#ifndef AX_MINIAPP_REPORT_H
#define AX_MINIAPP_REPORT_H

#include <axil/axil.h>

#include "json_access.h"

/* Memory in use, after handing back to the system what is free. Zero where it is unknown. */
int64_t ax_resident_bytes(void);

/* The caller puts the object. NULL for lack of memory. */
json_object *ax_make_report(const axil_sim *sim, int64_t setup_resident_bytes);

/* Says what was simulated, on what, and how much happened. */
void ax_print_summary(json_object *report, bool has_detectors);

#endif
