/* A tile's meter, stimuli and monitors, which backend/common/meter.h describes. The arithmetic and
 * its order are the multicore back end's. */
#ifndef AX_GPU_INSTRUMENTS_H
#define AX_GPU_INSTRUMENTS_H

#include "backend/gpu/kernels/instance.h"

/* This follows the arithmetic. */
#include "mechanisms/kernels/wave.h"

AX_KERNEL ax_instruments *instruments_of(const ax_tile_run *run)
{
    return AX_AT(ax_instruments, run->launch->memory, run->tile->instruments);
}

AX_KERNEL void stimulate(const ax_tile_run *run)
{
    ax_instruments *all = instruments_of(run);
    for (int s = 0; s < all->n_stimuli; s++) {
        ax_tile_stimulus stimulus = AX_IN_INSTRUMENTS(ax_tile_stimulus, all, all->stimuli)[s];
        const double *wave = run->launch->waves + stimulus.wave;
        const double *currents_nA = AX_IN_INSTRUMENTS(double, all, stimulus.currents_nA);
        const double dt_ms = run->launch->dt_ms;
        double factor =
            AX_EXACT_TIMING ? 1 : ax_wave_in_step(wave, run->clock_ms + dt_ms / 2, dt_ms);
        if (factor == 0)
            continue;
        AX_FOR_EACH (slot, run->tile->n_slots) {
            if (AX_EXACT_TIMING) {
                const ax_cell_clock *clock = clock_at(run, slot);
                factor =
                    ax_wave_at(wave, ax_piece_middle_ms(clock), clock->start_ms, clock->length_ms);
            }
            run->work.drive_nA[slot] += currents_nA[slot] * factor;
        }
    }
}

AX_KERNEL void start_meter(const ax_tile_run *run, ax_meter meter)
{
    AX_FOR_EACH (slot, run->tile->n_slots) {
        if (run->steps_done == 0)
            ax_zero_meter(meter, slot);
        else
            ax_start_meter(meter, slot);
    }
    __syncthreads();
}

AX_KERNEL void run_instrument_job(const ax_tile_run *run, int chore)
{
    ax_instruments *all = instruments_of(run);
    if (chore == AX_STIMULATE) {
        stimulate(run);
        return;
    }
    if (!AX_EXACT_TIMING && run->steps_done > 0 &&
        !ax_is_metered(all, run->launch->first_step + run->steps_done))
        return;
    const ax_meter meter = ax_meter_of(all, run->work.shunt_uS, run->work.drive_nA, run->work.v_mV,
                                       run->launch->crank_nicolson);
    if (chore == AX_READ_METER) {
        AX_FOR_EACH (slot, run->tile->n_slots)
            ax_read_meter(meter, slot);
        return;
    }
    if (chore == AX_START_METER)
        start_meter(run, meter);
    AX_FOR_EACH (i, all->n_electrodes) {
        if (chore == AX_HOLD_ELECTRODES)
            ax_hold_electrode(meter, ax_electrodes_of(all) + i);
        else if (chore == AX_NOTE_ELECTRODES)
            ax_note_electrode(meter, ax_electrodes_of(all) + i);
        else
            ax_discount_electrode(meter, ax_electrodes_of(all) + i);
    }
}

AX_KERNEL bool is_by_cell(const ax_tile_run *run)
{
    return AX_EXACT_TIMING && run->steps_done > 0;
}

/* The monitor's row for a cell that has just ended a piece, or -1. */
AX_KERNEL long long row_of_cell(const ax_tile_run *run, const ax_tile_monitor *monitor, int cell)
{
    const ax_cell_clock *clock = clocks_of(run) + cell;
    return ax_has_ended_step(clock)
               ? ax_row_after(monitor->when, run->launch->first_step, clock->steps_done)
               : -1;
}

/* One thread takes one channel of one cell through its nodes. */
AX_KERNEL void add_term(ax_instruments *all, const ax_tile_term *term, int channel, double *row)
{
    long long block = channel / AX_BLOCK_CHANNELS, lane = channel % AX_BLOCK_CHANNELS;
    const double *membrane_nA = AX_IN_INSTRUMENTS(double, all, all->membrane_nA);
    const int *slots = AX_IN_INSTRUMENTS(int, all, term->slots);
    const double *weights = AX_IN_INSTRUMENTS(double, all, term->weights) +
                            block * term->n_nodes * AX_BLOCK_CHANNELS + lane;
    double share = 0;
    for (long long node = 0, end = term->n_nodes; node < end; node++)
        share = fma(AX_FIXED(weights[node * AX_BLOCK_CHANNELS]), membrane_nA[AX_FIXED(slots[node])],
                    share);
    double *total = row + term->first_value + block * AX_BLOCK_VALUES + lane;
    for (int limb = 0; limb < AX_LIMBS; limb++, total += AX_BLOCK_CHANNELS) {
        double part = (share + ax_limb_shifter(limb)) - ax_limb_shifter(limb);
        share -= part;
        atomicAdd(total, part);
    }
}

AX_KERNEL void sample_monitor(const ax_tile_run *run, const ax_tile_monitor *monitor)
{
    const ax_launch *launch = run->launch;
    long long row = ax_row_after(monitor->when, launch->first_step, run->steps_done);
    if (!is_by_cell(run) && row < 0)
        return;
    double *rows = launch->monitored + monitor->first_value;
    const ax_device_place *probes = AX_AT(ax_device_place, launch->memory, run->tile->probes);
    AX_FOR_EACH (i, monitor->n_probes) {
        int probe = monitor->first_probe + i;
        if (is_by_cell(run))
            row = row_of_cell(run, monitor,
                              AX_AT(int, launch->memory, run->tile->probe_cells)[probe]);
        if (row >= 0)
            rows[row * monitor->width + monitor->first_column + i] =
                read_place(launch->memory, run->work, probes[probe]);
    }
    ax_instruments *all = instruments_of(run);
    int n_channels = monitor->n_blocks * AX_BLOCK_CHANNELS;
    AX_FOR_EACH (i, monitor->n_terms * n_channels) {
        const ax_tile_term *term =
            AX_IN_INSTRUMENTS(ax_tile_term, all, monitor->terms) + i / n_channels;
        if (is_by_cell(run))
            row = row_of_cell(run, monitor, term->cell);
        if (row >= 0)
            add_term(all, term, i % n_channels, rows + row * monitor->width);
    }
}

/* Comes after a barrier, and ends in one if the tile has instruments. */
AX_KERNEL void sample_monitors(const ax_tile_run *run)
{
    if (run->tile->instruments < 0)
        return;
    ax_instruments *all = instruments_of(run);
    for (int m = 0; m < all->n_monitors; m++)
        sample_monitor(run, ax_monitors_of(all) + m);
    __syncthreads();
}

#endif
