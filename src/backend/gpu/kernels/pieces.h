/* The chores of exact timing, which backend/common/clocks.h explains. It follows the set. */
#ifndef AX_GPU_PIECES_H
#define AX_GPU_PIECES_H

#include "backend/gpu/kernels/events.h"
#include "backend/gpu/kernels/instruments.h"
#include "backend/gpu/kernels/results.h"

/* Begins the steps that the cells take without waiting for each other, and ends in a barrier. */
AX_KERNEL void start_clocks(ax_tile_run *run, int first_step)
{
    const ax_launch *launch = run->launch;
    bool is_coupled = run->tile->n_ports > 0 && first_step < launch->end_step;
    run->line.first_step = launch->first_step;
    run->line.dt_ms = launch->dt_ms;
    run->line.end_step = is_coupled ? first_step + 1 : launch->end_step;
    AX_FOR_EACH (cell, run->tile->n_cells) {
        ax_cell_clock *clock = clocks_of(run) + cell;
        ax_start_clock(clock, run->line, first_step);
        if (first_step == 0 && launch->first_delivery)
            clock->next_delivery = launch->first_delivery[run->tile->first_cell + cell];
    }
    __syncthreads();
}

/* Gives the time of the cell's next event from the batch. */
AX_KERNEL double deliver_to_cell(const ax_tile_run *run, int cell)
{
    const ax_launch *launch = run->launch;
    ax_cell_clock *clock = clocks_of(run) + cell;
    if (!launch->first_delivery)
        return AX_NEVER_MS;
    for (int end = launch->first_delivery[run->tile->first_cell + cell + 1];
         clock->next_delivery < end; clock->next_delivery++) {
        ax_delivery next = launch->deliveries[clock->next_delivery];
        double arrival_ms =
            ax_arrival_ms(clock, run->line, next.step, launch->events[next.first_event].time_ms);
        if (!ax_is_due(ax_present_round(clock, run->line), arrival_ms))
            return arrival_ms;
        serve_target(target_of(run, next), AX_STEP_START, next.first_event, next.first_event + 1,
                     false);
    }
    return AX_NEVER_MS;
}

AX_KERNEL void deliver_to_cells(const ax_tile_run *run)
{
    AX_FOR_EACH (cell, run->tile->n_cells)
        if (ax_is_running(clocks_of(run) + cell))
            clocks_of(run)[cell].due.ms = deliver_to_cell(run, cell);
}

AX_KERNEL void note_self_events(const ax_tile_run *run, ax_device_job job)
{
    ax_instance at = instance_in(run, job.block);
    AX_FOR_EACH_INSTANCE (at, -1) {
        double due_ms = ax_due_times(mail_of(at))[at.position];
        if (due_ms < AX_NEVER_MS && ax_is_running(at.clock))
            atomicMin(&at.clock->due.bits, (unsigned long long)__double_as_longlong(
                                               ax_cut_for_event_ms(at.clock, due_ms)));
    }
}

AX_KERNEL void plan_pieces(const ax_tile_run *run)
{
    AX_FOR_EACH (cell, run->tile->n_cells)
        if (ax_is_running(clocks_of(run) + cell))
            ax_plan_piece(clocks_of(run) + cell, run->line);
}

/* The cable's constants are those of a whole step. */
AX_KERNEL void start_piece_equations(const ax_tile_run *run)
{
    char *memory = run->launch->memory;
    const ax_device_tile *tile = run->tile;
    AX_FOR_EACH (slot, tile->n_slots) {
        const ax_cell_clock *clock = clock_at(run, slot);
        double ratio = ax_is_running(clock) ? run->line.dt_ms / clock->length_ms : 1;
        double capacitive_uS = AX_AT(double, memory, tile->capacitive_uS)[slot];
        run->work.shunt_uS[slot] =
            fma(capacitive_uS, ratio - 1, AX_AT(double, memory, tile->fixed_uS)[slot]);
        run->work.drive_nA[slot] = fma(capacitive_uS * ratio, run->work.v_mV[slot],
                                       AX_AT(double, memory, tile->leak_drive_nA)[slot]);
    }
    AX_FOR_EACH (d, tile->n_detectors) {
        ax_device_detector *detector = AX_AT(ax_device_detector, memory, tile->detectors) + d;
        detector->before_mV = run->work.v_mV[detector->slot];
    }
}

/* As solve_cable, for the cells that run. */
AX_KERNEL void solve_pieces(const ax_tile_run *run)
{
    if (threadIdx.x < AX_GPU_LANES)
        solve_rows(run->work, run->tile->n_slots, run->tile->lanes);
    __syncthreads();
    AX_FOR_EACH (slot, run->tile->n_slots) {
        ax_cell_clock *clock = clock_at(run, slot);
        if (!ax_is_running(clock))
            continue;
        double v_mV = run->work.v_mV[slot] = solved_voltage(run->launch, run->work, slot);
        if (!(fabs(v_mV) <= run->launch->v_limit_mV))
            clock->is_implausible = 1;
    }
    __syncthreads();
}

AX_KERNEL void time_crossings(const ax_tile_run *run)
{
    const ax_device_tile *tile = run->tile;
    AX_FOR_EACH (d, tile->n_detectors) {
        ax_device_detector *detector =
            AX_AT(ax_device_detector, run->launch->memory, tile->detectors) + d;
        ax_cell_clock *clock = clock_at(run, detector->slot);
        double v_mV = run->work.v_mV[detector->slot];
        bool is_above = v_mV > detector->threshold_mV;
        if (!ax_is_running(clock) || is_above == (detector->is_above != 0))
            continue;
        detector->is_above = is_above;
        if (!is_above)
            continue;
        ax_device_emission crossing = {
            ax_crossing_ms(clock, detector->before_mV, v_mV, detector->threshold_mV),
            clock->steps_done, tile->first_detector_emitter + d};
        if (!post_emission(run->launch, crossing))
            atomicMin(&clock->fault_key,
                      ax_fault_key((int)(clock - clocks_of(run)), 0, 0, AX_ENDLESS_EVENTS));
    }
}

AX_KERNEL void sample_pieces(const ax_tile_run *run)
{
    const ax_launch *launch = run->launch;
    const int *cells = AX_AT(int, launch->memory, run->tile->probe_cells);
    AX_FOR_EACH (i, run->tile->n_probes) {
        long long row = ax_sample_row(clocks_of(run) + cells[i], run->line, launch->sample_steps);
        if (row >= 0)
            sample_probe(run, row, i);
    }
}

/* The host then finds the failure by its voltage, which those of later failures must not hide. */
AX_KERNEL void report_first_failure(const ax_tile_run *run)
{
    const ax_cell_clock *first =
        clocks_of(run) + ax_first_failed_cell(clocks_of(run), run->tile->n_cells);
    AX_FOR_EACH (slot, run->tile->n_slots)
        if (clock_at(run, slot) != first)
            run->work.v_mV[slot] = 0;
    if (threadIdx.x == 0) {
        run->launch->fault_keys[blockIdx.x] = first->fault_key;
        report_failure(run, first->steps_done, first->fault_key);
    }
}

/* After a pass's jobs. False if the launch has no more for this tile. */
AX_KERNEL bool finish_pieces(ax_tile_run *run)
{
    __syncthreads();
    sample_pieces(run);
    sample_monitors(run);
    __syncthreads();
    bool any_runs = false, any_failed = false;
    AX_FOR_EACH (cell, run->tile->n_cells) {
        ax_cell_clock *clock = clocks_of(run) + cell;
        if (ax_is_running(clock))
            ax_finish_piece(clock, run->line);
        any_runs = any_runs || ax_is_running(clock);
        if (ax_has_failed(clock) && run->launch->verdicts)
            give_verdict(run, cell, ax_verdict(clock->steps_done, clock->fault_key));
        else
            any_failed = any_failed || ax_has_failed(clock);
    }
    if (__syncthreads_or(any_runs))
        return true;
    if (__syncthreads_or(any_failed)) {
        report_first_failure(run);
        return false;
    }
    publish_voltages(run, run->line.end_step);
    if (run->line.end_step == run->launch->end_step)
        return false;
    run->steps_done = run->line.end_step + 1;
    start_clocks(run, run->line.end_step);
    return true;
}

#endif
