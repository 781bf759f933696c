/* A tile's meter, stimuli and monitors, which backend/common/meter.h describes. A tile without
 * them has a time loop of its own. */
#ifndef AX_MULTICORE_INSTRUMENTS_H
#define AX_MULTICORE_INSTRUMENTS_H

#include "backend/multicore/kernels/run.h"

/* This follows the arithmetic. */
#include "mechanisms/kernels/wave.h"

AX_KERNEL bool has_instruments(const ax_tile *tile)
{
    return __builtin_expect(tile->instruments != NULL, false);
}

AX_KERNEL ax_meter meter_of(const period *run)
{
    const ax_equations equations = run->pass.equations;
    return ax_meter_of(run->tile->instruments, equations.shunt_uS, equations.drive_nA,
                       run->tile->v_mV, run->task->settings->crank_nicolson);
}

/* AX_CURRENTS, for a step that is metered. */
AX_ROUTINE void add_metered_currents(period *run)
{
    ax_instruments *all = run->tile->instruments;
    const ax_meter meter = meter_of(run);
    const ax_block_list list = run->tile->by_phase[AX_CURRENTS];
    for (int32_t b = 0; b < list.count; b++) {
        int n_electrodes = list.blocks[b]->is_electrode ? all->n_electrodes : 0;
        for (int i = 0; i < n_electrodes; i++)
            ax_hold_electrode(meter, ax_electrodes_of(all) + i);
        list.blocks[b]->kernels[AX_CURRENTS](list.blocks[b], &run->pass);
        for (int i = 0; i < n_electrodes; i++)
            ax_note_electrode(meter, ax_electrodes_of(all) + i);
    }
}

AX_ROUTINE void start_meter(const period *run, bool is_initial)
{
    ax_instruments *all = run->tile->instruments;
    const ax_meter meter = meter_of(run);
    const int64_t n_slots = count_slots(run->tile);
    for (int64_t slot = 0; is_initial && slot < n_slots; slot++)
        ax_zero_meter(meter, slot);
    for (int64_t slot = is_initial ? n_slots : 0; slot < n_slots; slot++)
        ax_start_meter(meter, slot);
    for (int i = 0; i < all->n_electrodes; i++)
        ax_discount_electrode(meter, ax_electrodes_of(all) + i);
}

AX_ROUTINE void read_meter(const period *run)
{
    const ax_meter meter = meter_of(run);
    for (int64_t slot = 0, end = count_slots(run->tile); slot < end; slot++)
        ax_read_meter(meter, slot);
}

AX_KERNEL double *stash_of(const period *run, long long node)
{
    return run->task->scratch + ax_stash_offset(run->tile) + node * AX_STASHED_ROWS;
}

static void stimulate_pieces(const period *run, const double *wave, const double *currents_nA)
{
    const ax_tile *tile = run->tile;
    double *by_clock = stash_of(run, tile->instruments->n_term_nodes);
    for (int32_t c = 0; c <= tile->n_cells; c++) {
        const ax_cell_clock *clock = &tile->clocks[c];
        by_clock[c] =
            ax_wave_at(wave, ax_piece_middle_ms(clock), clock->start_ms, clock->length_ms);
    }
    for (int64_t slot = 0; slot < count_slots(tile); slot++)
        run->pass.equations.drive_nA[slot] += currents_nA[slot] * by_clock[tile->slot_cells[slot]];
}

AX_ROUTINE void stimulate(const period *run)
{
    ax_instruments *all = run->tile->instruments;
    double *drive_nA = run->pass.equations.drive_nA;
    for (int s = 0; s < all->n_stimuli; s++) {
        ax_tile_stimulus stimulus = AX_IN_INSTRUMENTS(ax_tile_stimulus, all, all->stimuli)[s];
        const double *wave = run->task->waves + stimulus.wave;
        const double *currents_nA = AX_IN_INSTRUMENTS(double, all, stimulus.currents_nA);
        if (run->tile->clocks) {
            stimulate_pieces(run, wave, currents_nA);
            continue;
        }
        const double factor = ax_wave_in_step(wave, run->pass.t_ms, run->task->settings->dt_ms);
        for (int64_t slot = 0, end = factor != 0 ? count_slots(run->tile) : 0; slot < end; slot++)
            drive_nA[slot] += currents_nA[slot] * factor;
    }
}

/* The monitor's row for a cell that has just ended a step or a piece, or -1. */
AX_KERNEL int64_t row_of_cell(const period *run, const ax_tile_monitor *monitor, int32_t cell)
{
    const ax_cell_clock *clock = &run->pass.clocks[cell];
    return ax_has_ended_step(clock)
               ? ax_row_after(monitor->when, run->task->batch->first_step, clock->steps_done)
               : -1;
}

static void stash_currents(const period *run, const ax_tile_term *term, int64_t row)
{
    ax_instruments *all = run->tile->instruments;
    const double *membrane_nA = AX_IN_INSTRUMENTS(double, all, all->membrane_nA);
    const int *slots = AX_IN_INSTRUMENTS(int, all, term->slots);
    double *stash = stash_of(run, term->first_node) + row % AX_STASHED_ROWS;
    for (int64_t node = 0; node < term->n_nodes; node++)
        stash[node * AX_STASHED_ROWS] = membrane_nA[slots[node]];
}

static void sample_monitor(const period *run, const ax_tile_monitor *monitor)
{
    const ax_tile *tile = run->tile;
    const bool is_by_cell = run->pass.clocks != NULL;
    int64_t row = ax_row_after(monitor->when, run->task->batch->first_step, run->pass.steps_done);
    if (!is_by_cell && row < 0)
        return;
    double *columns = run->task->monitored + monitor->first_value + monitor->first_column;
    for (int i = 0, probe = monitor->first_probe; i < monitor->n_probes; i++, probe++) {
        row = is_by_cell ? row_of_cell(run, monitor, tile->probe_cells[probe]) : row;
        if (row >= 0)
            columns[row * monitor->width + i] = *tile->probes[probe];
    }
    const ax_tile_term *terms = AX_IN_INSTRUMENTS(ax_tile_term, tile->instruments, monitor->terms);
    for (int i = 0; i < monitor->n_terms; i++) {
        row = is_by_cell ? row_of_cell(run, monitor, terms[i].cell) : row;
        if (row >= 0)
            stash_currents(run, &terms[i], row);
    }
}

AX_ROUTINE void sample_monitors(const period *run)
{
    ax_instruments *all = run->tile->instruments;
    for (int m = 0; m < all->n_monitors; m++)
        sample_monitor(run, ax_monitors_of(all) + m);
}

#endif
