/* What 1 nA out of each node adds to each channel of a sum. */
#include "engine/instruments/monitors.h"
#include "engine/instruments/segments.h"

static double weight_of(const ax_monitor *monitor, int32_t place, const ax_sited_node *source,
                        int32_t channel)
{
    if (monitor->kind == AX_OF_DIPOLE)
        return source->middle_um[channel];
    if (monitor->kind == AX_OF_WEIGHTS)
        return ax_row_for_cell(&monitor->weights, channel, place)[source->segment] /
               monitor->total_scale;
    const ax_electrodes *all = &monitor->electrodes;
    const double *place_um = all->at[channel].um;
    return (all->has_point_sources ? ax_point_source_mV(source, place_um)
                                   : ax_line_source_mV(source, place_um)) /
           all->conductivity_S_per_m;
}

void ax_fill_weights(const axil_model *model, const ax_monitor *monitor, ax_cell_ref cell,
                     double *weights)
{
    const int64_t n_nodes = ax_type_of_cell(model, cell)->lowered.n_nodes;
    const int32_t place = ax_find_in_list(model, &monitor->cells, cell);
    for (ax_node_walk walk = {.model = model, .cell = cell}; ax_walk_on(&walk);) {
        for (int32_t channel = 0; channel < monitor->n_columns; channel++) {
            int64_t block = channel / AX_BLOCK_CHANNELS * n_nodes + walk.at.node;
            weights[block * AX_BLOCK_CHANNELS + channel % AX_BLOCK_CHANNELS] =
                weight_of(monitor, place, &walk.at, channel);
        }
    }
}
