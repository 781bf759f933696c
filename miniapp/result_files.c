#include "result_files.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

static const char monitor_prefix[] = "monitor-";

ax_result_files ax_files_of_model(const axil_model *model, ax_format format)
{
    int64_t n_monitors = model ? axil_model_count(model, AXIL_MONITORS) : 0;
    return (ax_result_files){format, AX_FIRST_MONITOR_FILE + n_monitors, model, NULL};
}

static bool is_monitor_file(const char *name)
{
    if (strncmp(name, monitor_prefix, strlen(monitor_prefix)) != 0 || strlen(name) > NAME_MAX)
        return false;
    const char *start = name + strlen(monitor_prefix), *end = start;
    while (isalnum((unsigned char)*end) || *end == '_' || *end == '-')
        end++;
    return end > start && *end == '.' && ax_find_format(end + 1) != AX_N_FORMATS;
}

ax_result_files ax_files_of_earlier_run(const char *folder, ax_format format)
{
    ax_result_files files = ax_files_of_model(NULL, format);
    json_object *report =
        ax_json_read(ax_join_path(folder, ax_file_name(&files, AX_REPORT_FILE).text).text);
    if (!ax_json_member(report, "backend")) {
        json_object_put(report);
        return files;
    }
    files.report = report;
    files.format = ax_find_format(ax_json_text(report, "format")) == AX_NPY ? AX_NPY : AX_CSV;
    /* A report may have been edited, so only names that a monitor can have are believed. */
    json_object *monitors = ax_json_member(report, "monitors");
    for (int64_t i = (int64_t)ax_json_length(monitors) - 1; i >= 0; i--)
        if (!is_monitor_file(ax_file_name(&files, AX_FIRST_MONITOR_FILE + i).text))
            json_object_array_del_idx(monitors, (size_t)i, 1);
    files.n_tables += (int64_t)ax_json_length(monitors);
    return files;
}

static const char *monitor_name(const ax_result_files *files, int64_t monitor)
{
    if (files->model)
        return axil_model_text(files->model, AXIL_MONITORS, monitor);
    json_object *monitors = ax_json_member(files->report, "monitors");
    return ax_json_text(json_object_array_get_idx(monitors, (size_t)monitor), "name");
}

ax_path ax_file_stem(const ax_result_files *files, int64_t file)
{
    static const char *const stems[] = {"report", "checkpoints", "spikes", "traces"};
    ax_path stem;
    /* Cut short, a name is still too long for a file, and has room for an ending. */
    if (file >= AX_FIRST_MONITOR_FILE)
        (void)snprintf(stem.text, sizeof stem.text, "%s%.*s", monitor_prefix, NAME_MAX,
                       monitor_name(files, file - AX_FIRST_MONITOR_FILE));
    else
        stpcpy(stem.text, stems[file - AX_FIRST_FILE]);
    return stem;
}

ax_path ax_file_name(const ax_result_files *files, int64_t file)
{
    const char *ending = ax_format_name(files->format);
    if (file < 0)
        ending = file == AX_REPORT_FILE ? "json" : "jsonl";
    ax_path name = ax_file_stem(files, file);
    stpcpy(stpcpy(name.text + strlen(name.text), "."), ending);
    return name;
}

bool ax_is_result_name(const char *name)
{
    for (ax_format format = 0; format < AX_N_FORMATS; format++) {
        const ax_result_files files = ax_files_of_model(NULL, format);
        for (int64_t file = AX_FIRST_FILE; file < files.n_tables; file++)
            if (strcmp(name, ax_file_name(&files, file).text) == 0)
                return true;
    }
    return is_monitor_file(name);
}
