/* Which files a run has in its folder: this run, or the one that the folder's report tells of. */
#ifndef AX_MINIAPP_RESULT_FILES_H
#define AX_MINIAPP_RESULT_FILES_H

#include "json_access.h"
#include "paths.h"
#include "table_file.h"

/* Files are numbered from AX_FIRST_FILE, so that the tables count from zero. Monitors come last. */
enum {
    AX_REPORT_FILE = -2,
    AX_LEDGER_FILE = -1,
    AX_SPIKES_FILE = 0,
    AX_TRACES_FILE = 1,
    AX_FIRST_MONITOR_FILE = 2,
    AX_FIRST_FILE = AX_REPORT_FILE
};

typedef struct ax_result_files {
    ax_format format;
    int64_t n_tables;
    const axil_model *model; /* This or the report names the monitors. */
    json_object *report;
} ax_result_files;

/* Without a model, there are no monitors. */
ax_result_files ax_files_of_model(const axil_model *model, ax_format format);

/* The caller puts their report. Without a run's report in the folder that is NULL, and the files
 * are those of a model without monitors in `format`. */
ax_result_files ax_files_of_earlier_run(const char *folder, ax_format format);

/* Without its ending, and with it. */
ax_path ax_file_stem(const ax_result_files *files, int64_t file);
ax_path ax_file_name(const ax_result_files *files, int64_t file);

/* True if the files of some model, in some format, have this name. */
bool ax_is_result_name(const char *name);

#endif
