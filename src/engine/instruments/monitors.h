/* A model's monitors. */
#ifndef AX_ENGINE_INSTRUMENTS_MONITORS_H
#define AX_ENGINE_INSTRUMENTS_MONITORS_H

#include "backend/sampling.h"
#include "engine/instruments/cell_list.h"
#include "support/json_writer.h"

/* What a monitor of a variable reads in each cell of a type. */
typedef struct ax_type_columns {
    bool is_wanted;
    int32_t count;
    const ax_observable *observables;
    const char *const *places; /* Each like "dend[2](0.25)", or NULL in a point neuron. */
    const char *unit;
} ax_type_columns;

typedef struct ax_monitor {
    const char *name, *variable, *unit; /* The last may be NULL. */
    ax_monitor_kind kind;
    ax_monitor_times times;
    ax_cell_list cells;
    int32_t n_columns; /* In one copy. A sum's are its channels. */

    ax_type_columns *of_type;
    const int64_t *first_column; /* By the cell's place in the list. */

    ax_electrodes electrodes;
    ax_segment_matrix weights;
    double total_scale; /* A power of two, by which the back end's weights are divided. */
} ax_monitor;

/* The first comes before the cell types, which fill of_type, and the second after them. */
axil_status ax_begin_monitors(ax_compiler *compiler);
axil_status ax_finish_monitors(ax_compiler *compiler);

static inline bool ax_is_sum(const ax_monitor *monitor)
{
    return monitor->kind != AX_OF_VARIABLE;
}

static inline int32_t ax_count_blocks(const ax_monitor *monitor)
{
    return (monitor->n_columns + AX_BLOCK_CHANNELS - 1) / AX_BLOCK_CHANNELS;
}

/* The values of a sample, over all copies. */
static inline int64_t ax_monitor_width(const axil_model *model, const ax_monitor *monitor)
{
    return (int64_t)monitor->n_columns * model->n_copies;
}

static inline const ax_type_columns *ax_columns_in(const axil_model *model,
                                                   const ax_monitor *monitor, ax_cell_ref cell)
{
    return &monitor->of_type[ax_type_of_cell(model, cell) - model->cell_types];
}

/* weights.c: those of a listed cell in a sum, as in ax_monitor_spec. */
void ax_fill_weights(const axil_model *model, const ax_monitor *monitor, ax_cell_ref cell,
                     double *weights);

/* describe.c: the member "monitors" of an object. */
void ax_describe_monitors(ax_writer *out, const axil_model *model);

#endif
