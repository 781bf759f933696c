/* Multiplies a task's stashed membrane currents by their weights, and adds them to the totals. A
 * cell's sum goes through its nodes in order, so it does not depend on the tile. */
#ifndef AX_MULTICORE_SUMS_H
#define AX_MULTICORE_SUMS_H

#include "backend/multicore/kernels/instruments.h"

/* Totals are not aligned. */
AX_KERNEL void add_in_limbs(double *total, ax_real share)
{
#pragma GCC unroll 3
    for (int limb = 0; limb < AX_LIMBS; limb++, total += AX_BLOCK_CHANNELS) {
        ax_real part = (share + ax_limb_shifter(limb)) - ax_limb_shifter(limb), sum;
        share -= part;
        memcpy(&sum, total, sizeof sum);
        sum += part;
        memcpy(total, &sum, sizeof sum);
    }
}

/* One vector of channels, for so many neighbouring rows of the stash. */
AX_KERNEL void weigh_rows(const double *weights, const double *stash, int64_t n_nodes,
                          const int n_rows, ax_real *shares)
{
    ax_real sums[AX_STASHED_ROWS] = {0};
    for (int64_t node = 0; node < n_nodes; node++) {
        ax_real weight = ax_load(weights + node * AX_BLOCK_CHANNELS);
#pragma GCC unroll 8
        for (int r = 0; r < n_rows; r++)
            sums[r] = ax_fma(weight, ax_splat(stash[node * AX_STASHED_ROWS + r]), sums[r]);
    }
#pragma GCC unroll 8
    for (int r = 0; r < n_rows; r++)
        shares[r] = sums[r];
}

static void add_term(const period *run, const ax_tile_monitor *monitor, const ax_tile_term *term,
                     int64_t first_row, int64_t end_row)
{
    const double *stash = stash_of(run, term->first_node);
    const int64_t only = first_row % AX_STASHED_ROWS;
    for (int64_t channel = 0; channel < (int64_t)monitor->n_blocks * AX_BLOCK_CHANNELS;
         channel += AX_VECTOR_LANES) {
        int64_t block = channel / AX_BLOCK_CHANNELS, lane = channel % AX_BLOCK_CHANNELS;
        const double *weights = AX_IN_INSTRUMENTS(double, run->tile->instruments, term->weights) +
                                block * term->n_nodes * AX_BLOCK_CHANNELS + lane;
        ax_real shares[AX_STASHED_ROWS];
        if (end_row - first_row == 1)
            weigh_rows(weights, stash + only, term->n_nodes, 1, shares + only);
        else
            weigh_rows(weights, stash, term->n_nodes, AX_STASHED_ROWS, shares);
        double *total = run->task->totals + monitor->first_value + term->first_value +
                        block * AX_BLOCK_VALUES + lane;
        for (int64_t row = first_row; row < end_row; row++)
            add_in_limbs(total + row * monitor->width, shares[row % AX_STASHED_ROWS]);
    }
}

AX_ROUTINE void add_to_totals(const period *run)
{
    ax_instruments *all = run->tile->instruments;
    const ax_batch *batch = run->task->batch;
    for (int m = 0; m < all->n_monitors; m++) {
        const ax_tile_monitor *monitor = ax_monitors_of(all) + m;
        int64_t first_row = ax_rows_after(monitor->when, batch->first_step, run->task->first_step);
        int64_t end_row = batch->n_steps == 0 ? ax_is_sampled(monitor->when, 0)
                                              : ax_rows_after(monitor->when, batch->first_step,
                                                              run->task->end_step);
        for (int i = 0; first_row < end_row && i < monitor->n_terms; i++)
            add_term(run, monitor, AX_IN_INSTRUMENTS(ax_tile_term, all, monitor->terms) + i,
                     first_row, end_row);
    }
}

#endif
