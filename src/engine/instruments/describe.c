/* Describes monitors and stimuli. */
#include "engine/instruments/monitors.h"
#include "engine/instruments/stimuli.h"

static void write_cells(ax_writer *out, const axil_model *model, const ax_cell_list *cells)
{
    ax_open_bracket(out, "populations", '[');
    for (int32_t i = 0; i < cells->n_populations; i++)
        ax_write_text(out, NULL, model->populations[cells->populations[i]].name);
    ax_close_bracket(out, ']');
    ax_write_count(out, "cells", cells->count);
}

static void write_labels(ax_writer *out, const ax_monitor *monitor)
{
    ax_write_text(out, "name", monitor->name);
    ax_write_text(out, "variable", monitor->variable);
    ax_write_text(out, "unit", monitor->unit);
}

void ax_describe_monitors(ax_writer *out, const axil_model *model)
{
    ax_open_bracket(out, "monitors", '[');
    for (int32_t m = 0; m < model->n_monitors; m++) {
        ax_open_bracket(out, NULL, '{');
        write_labels(out, &model->monitors[m]);
        write_cells(out, model, &model->monitors[m].cells);
        ax_write_count(out, "columns", model->monitors[m].n_columns);
        ax_close_bracket(out, '}');
    }
    ax_close_bracket(out, ']');
}

void ax_describe_stimuli(ax_writer *out, const axil_model *model)
{
    static const char *const kinds[] = {[AX_FROM_ELECTRODE] = "electrode",
                                        [AX_FROM_FIELD] = "field",
                                        [AX_FROM_TRANSFER] = "transfer"};
    ax_open_bracket(out, "stimuli", '[');
    for (int32_t s = 0; s < model->n_stimuli; s++) {
        ax_open_bracket(out, NULL, '{');
        ax_write_text(out, "source", kinds[model->stimuli[s].source.kind]);
        write_cells(out, model, &model->stimuli[s].cells);
        ax_close_bracket(out, '}');
    }
    ax_close_bracket(out, ']');
}

static void write_places(ax_writer *out, const axil_model *model, const ax_monitor *monitor)
{
    for (int32_t place = 0; place < monitor->cells.count; place++) {
        ax_cell_ref cell = ax_listed_cell(model, &monitor->cells, place);
        const ax_type_columns *own = ax_columns_in(model, monitor, cell);
        for (int32_t i = 0; i < own->count; i++)
            ax_write_formatted(out, NULL, "%d%s%s", cell.index, own->places[i] ? ":" : "",
                               own->places[i] ? own->places[i] : "");
    }
}

typedef struct subject {
    const axil_model *model;
    const ax_monitor *monitor;
} subject;

static void write_monitor(ax_writer *out, const void *context)
{
    const subject *one = context;
    const ax_monitor *monitor = one->monitor;
    write_labels(out, monitor);
    ax_open_bracket(out, "columns", '[');
    if (!ax_is_sum(monitor))
        write_places(out, one->model, monitor);
    for (int32_t channel = 0; ax_is_sum(monitor) && channel < monitor->n_columns; channel++) {
        if (monitor->kind == AX_OF_DIPOLE)
            ax_write_formatted(out, NULL, "%c", 'x' + channel);
        else
            ax_write_formatted(out, NULL, "%d", channel);
    }
    ax_close_bracket(out, ']');
}

int64_t axil_model_monitor_width(const axil_model *model, int64_t monitor)
{
    if (!model || monitor < 0 || monitor >= model->n_monitors)
        return -1;
    return ax_monitor_width(model, &model->monitors[monitor]);
}

axil_status axil_model_monitor_inspect(const axil_model *model, int64_t monitor, char **json,
                                       axil_error **err)
{
    if (json)
        *json = NULL;
    if (!model || !json)
        return ax_fail(err, AXIL_E_INPUT, "%s: %s is NULL", __func__, json ? "model" : "json");
    if (monitor < 0 || monitor >= model->n_monitors)
        return ax_fail(err, AXIL_E_INPUT,
                       "%s: there is no monitor %lld; the model has %d, counted from 0", __func__,
                       (long long)monitor, model->n_monitors);
    return ax_write_json(write_monitor, &(subject){model, &model->monitors[monitor]}, json, err);
}
