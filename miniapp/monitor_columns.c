#include "monitor_columns.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

json_object *ax_describe_monitor(const axil_model *model, int64_t monitor)
{
    char *text = NULL;
    if (axil_model_monitor_inspect(model, monitor, &text, NULL) != AXIL_OK)
        return NULL;
    json_object *description = json_tokener_parse(text);
    axil_text_destroy(text);
    return description;
}

/* One field holds all columns, so that NumPy sees a matrix. */
static bool start_array(int64_t width, int64_t n_copies, ax_table_file *table, off_t kept_bytes)
{
    const ax_column columns[] = {{.name = "time"},
                                 {.name = "values",
                                  .repeats = n_copies > 0 ? width / n_copies : width,
                                  .inner_repeats = n_copies}};
    return ax_table_start(table, columns, width > 0 ? 2 : 1, kept_bytes);
}

/* NULL for lack of memory. */
static char *name_value(json_object *names, int64_t n_copies, int64_t value)
{
    size_t column = (size_t)(n_copies > 0 ? value / n_copies : value);
    const char *name = json_object_get_string(json_object_array_get_idx(names, column));
    if (n_copies == 0)
        return strdup(name);
    char *text = NULL;
    return asprintf(&text, "%s[%lld]", name, (long long)(value % n_copies)) < 0 ? NULL : text;
}

static bool start_text(json_object *names, int64_t width, int64_t n_copies, ax_table_file *table,
                       off_t kept_bytes)
{
    ax_column *columns = names ? calloc((size_t)width + 1, sizeof *columns) : NULL;
    if (!columns)
        return ax_output_fail(&table->file, ENOMEM);
    columns[0].name = "time";
    bool has_names = true;
    for (int64_t i = 0; has_names && i < width; i++) {
        columns[1 + i].name = name_value(names, n_copies, i);
        has_names = columns[1 + i].name != NULL;
    }
    bool is_started = has_names ? ax_table_start(table, columns, width + 1, kept_bytes)
                                : ax_output_fail(&table->file, ENOMEM);
    for (int64_t i = 0; i < width; i++)
        free((void *)columns[1 + i].name);
    free(columns);
    return is_started;
}

bool ax_start_monitor(const axil_model *model, int64_t monitor, ax_table_file *table,
                      off_t kept_bytes)
{
    int64_t width = axil_model_monitor_width(model, monitor), n_copies = axil_model_copies(model);
    if (table->format == AX_NPY)
        return start_array(width, n_copies, table, kept_bytes);
    json_object *description = ax_describe_monitor(model, monitor);
    bool is_started =
        start_text(ax_json_member(description, "columns"), width, n_copies, table, kept_bytes);
    json_object_put(description);
    return is_started;
}

bool ax_add_monitor_columns(json_object *report, const axil_model *model)
{
    int64_t count = axil_model_count(model, AXIL_MONITORS);
    if (count == 0)
        return true;
    json_object *by_name = json_object_new_object();
    bool is_whole = ax_json_set(report, "monitor_columns", by_name);
    for (int64_t i = 0; is_whole && i < count; i++) {
        json_object *description = ax_describe_monitor(model, i);
        is_whole = ax_json_set(by_name, axil_model_text(model, AXIL_MONITORS, i),
                               json_object_get(ax_json_member(description, "columns")));
        json_object_put(description);
    }
    return is_whole;
}
