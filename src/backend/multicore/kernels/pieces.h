/* The time loop of one tile with exact timing, which backend/common/clocks.h explains. */
#ifndef AX_MULTICORE_PIECES_H
#define AX_MULTICORE_PIECES_H

#include <math.h>

#include "backend/multicore/kernels/instruments.h"

/* Shows the kernels each slot's piece. */
static void spread_clocks(const period *run)
{
    const ax_tile *tile = run->tile;
    double *start_ms = by_slot(run, START_MS), *length_ms = by_slot(run, LENGTH_MS);
    for (int64_t slot = 0; slot < count_slots(tile); slot++) {
        const ax_cell_clock *clock = &tile->clocks[tile->slot_cells[slot]];
        start_ms[slot] = clock->start_ms;
        length_ms[slot] = clock->length_ms;
    }
}

static ax_timeline start_clocks(period *run, int32_t first_step, int32_t end_step)
{
    const ax_tile *tile = run->tile;
    const ax_timeline line = {run->task->batch->first_step, run->task->settings->dt_ms, end_step};
    for (int32_t c = 0; c < tile->n_cells; c++)
        ax_start_clock(&tile->clocks[c], line, first_step);
    for (int64_t slot = count_slots(tile); slot < ax_slots_with_spare_row(tile); slot++)
        by_slot(run, START_MS)[slot] = by_slot(run, LENGTH_MS)[slot] = 0;
    run->pass.start_ms = by_slot(run, START_MS);
    run->pass.length_ms = by_slot(run, LENGTH_MS);
    run->pass.length_share = 1;
    if (first_step == end_step)
        spread_clocks(run);
    return line;
}

static void deliver_one(period *run, const ax_delivery *delivery, ax_round when)
{
    ax_pass *pass = &run->pass;
    ax_address target = run->tile->targets[delivery->target - run->tile->first_target];
    const ax_block *block = &run->tile->blocks[target.block];
    if (block->mail) {
        receive_in_turn(block, pass, target.position, when, pass->events[delivery->first_event]);
        return;
    }
    pass->delivery = delivery;
    pass->deliveries_end = delivery + 1;
    block->kernels[AX_RECEIVE](block, pass);
}

/* Leaves the time of the cell's next event from the batch in its clock. */
static void deliver_to_cell(period *run, ax_timeline line, int32_t cell)
{
    const ax_batch *batch = run->task->batch;
    ax_cell_clock *clock = &run->tile->clocks[cell];
    clock->due.ms = AX_NEVER_MS;
    if (batch->n_deliveries == 0)
        return;
    const ax_round when = ax_present_round(clock, line);
    const int32_t end = batch->first_delivery[run->tile->first_cell + cell + 1];
    for (; clock->next_delivery < end; clock->next_delivery++) {
        const ax_delivery *next = &batch->deliveries[clock->next_delivery];
        double arrival_ms =
            ax_arrival_ms(clock, line, next->step, batch->events[next->first_event].time_ms);
        if (!ax_is_due(when, arrival_ms)) {
            clock->due.ms = arrival_ms;
            return;
        }
        deliver_one(run, next, when);
    }
}

typedef enum { SERVE_PRESENT, SERVE_PAST, NOTE_DUE } errand;

AX_KERNEL void visit_mailbox(period *run, ax_timeline line, const ax_block *block, int32_t position,
                             errand what)
{
    ax_cell_clock *clock = &run->tile->clocks[block->cells[position]];
    double due_ms = ax_due_times(block->mail)[position];
    if (!ax_is_running(clock))
        return;
    if (what == NOTE_DUE) {
        clock->due.ms = AX_MIN(clock->due.ms, ax_cut_for_event_ms(clock, due_ms));
        return;
    }
    ax_round when = what == SERVE_PAST ? ax_past_round(clock, line) : ax_present_round(clock, line);
    if (ax_is_due(when, due_ms))
        receive_self_events(block, &run->pass, position, when, AX_NEVER_MS);
}

/* Most instances have nothing pending before the cells stop. */
static void visit_mailboxes(period *run, ax_timeline line, ax_block_list list, errand what)
{
    const ax_real horizon_ms = ax_splat(ax_boundary_ms(line, line.end_step + 1));
    for (int32_t b = 0; b < list.count; b++) {
        const ax_block *block = list.blocks[b];
        const double *due_ms = ax_due_times(block->mail);
        for (int32_t first = 0; first < block->n_positions; first += AX_VECTOR_LANES)
            for (unsigned lanes = ax_mask_bits(ax_less(ax_load(due_ms + first), horizon_ms)); lanes;
                 lanes &= lanes - 1)
                visit_mailbox(run, line, block, first + __builtin_ctz(lanes), what);
    }
}

AX_KERNEL void run_phase_at(period *run, ax_phase phase, double time_share, double length_share)
{
    run->pass.time_share = time_share;
    run->pass.length_share = length_share;
    run_phase(run->tile, &run->pass, phase);
}

static void take_due_events(period *run, ax_timeline line)
{
    const ax_tile *tile = run->tile;
    for (int32_t c = 0; c < tile->n_cells; c++)
        if (ax_is_running(&tile->clocks[c]))
            deliver_to_cell(run, line, c);
    visit_mailboxes(run, line, tile->senders, SERVE_PRESENT);
    if (tile->by_phase[AX_WATCH].count == 0)
        return;
    spread_clocks(run);
    run_phase_at(run, AX_WATCH, 0, 0);
    visit_mailboxes(run, line, tile->by_phase[AX_WATCH], SERVE_PRESENT);
}

static void plan_pieces(period *run, ax_timeline line)
{
    const ax_tile *tile = run->tile;
    visit_mailboxes(run, line, tile->senders, NOTE_DUE);
    for (int32_t c = 0; c < tile->n_cells; c++)
        if (ax_is_running(&tile->clocks[c]))
            ax_plan_piece(&tile->clocks[c], line);
    spread_clocks(run);
}

/* The cable's constants are those of a whole step. */
static void start_piece_equations(const period *run)
{
    const ax_tile tile = *run->tile;
    const ax_equations equations = run->pass.equations;
    const ax_real dt_ms = ax_splat(run->task->settings->dt_ms);
    const double *lengths_ms = by_slot(run, LENGTH_MS);
    const bool is_by_row = tile.cable_shift > 0;
    double *before_mV = by_slot(run, BEFORE_MV);
    for (int64_t slot = 0; slot < count_slots(&tile); slot += AX_VECTOR_LANES) {
        ax_real length_ms = ax_load(lengths_ms + slot), v = ax_load(tile.v_mV + slot);
        ax_real ratio = dt_ms / ax_select(ax_less(ax_splat(0), length_ms), length_ms, dt_ms);
        ax_real capacitive_uS = cable_at(tile.cable.capacitive_uS, slot, is_by_row);
        ax_store(before_mV + slot, v);
        ax_store(equations.shunt_uS + slot, ax_fma(capacitive_uS, ratio - 1.0,
                                                   cable_at(tile.cable.fixed_uS, slot, is_by_row)));
        ax_store(
            equations.drive_nA + slot,
            ax_fma(capacitive_uS * ratio, v, cable_at(tile.cable.leak_drive_nA, slot, is_by_row)));
    }
}

/* Copies `others` to the slots that wait or, without them, zero to those that run. */
static void overwrite_slots(const period *run, double *values, const double *others)
{
    const double *lengths_ms = by_slot(run, LENGTH_MS);
    const ax_real zero = ax_splat(0);
    for (int64_t slot = 0, end = count_slots(run->tile); slot < end; slot += AX_VECTOR_LANES) {
        ax_mask runs = ax_less(zero, ax_load(lengths_ms + slot));
        ax_real own = ax_load(values + slot);
        ax_store(values + slot, others ? ax_select(runs, own, ax_load(others + slot))
                                       : ax_select(runs, zero, own));
    }
}

/* Cells that wait are solved too, and then get their voltages back. */
static void solve_pieces(period *run)
{
    ax_tile *tile = run->tile;
    const ax_backend_settings *settings = run->task->settings;
    bool is_plausible =
        solve_cable(tile, run->pass.equations, &run->passive,
                    nextafter(settings->v_limit_mV, INFINITY), settings->crank_nicolson);
    overwrite_slots(run, tile->v_mV, by_slot(run, BEFORE_MV));
    for (int64_t slot = 0; !is_plausible && slot < count_slots(tile); slot++) {
        ax_cell_clock *clock = &tile->clocks[tile->slot_cells[slot]];
        if (ax_is_running(clock) && !(fabs(tile->v_mV[slot]) <= settings->v_limit_mV))
            clock->is_implausible = true;
    }
}

static void integrate_pieces(period *run, int32_t first_step)
{
    const ax_tile *tile = run->tile;
    const bool is_halved = run->task->settings->crank_nicolson;
    start_piece_equations(run);
    if (is_halved)
        run_phase_at(run, AX_ADVANCE, 0.5, 0.5);
    run_phase_at(run, AX_BEFORE_CURRENTS, 0.5, 1);
    for (int64_t first = 0; first < tile->n_summed; first += ax_slots_with_spare_row(tile))
        overwrite_slots(run, tile->sums + first, NULL);
    const bool is_metered = has_instruments(tile) && tile->instruments->has_meter;
    if (is_metered)
        add_metered_currents(run);
    else
        run_phase(tile, &run->pass, AX_CURRENTS);
    add_junction_currents(run, first_step);
    if (is_metered)
        start_meter(run, false);
    if (has_instruments(tile))
        stimulate(run);
    solve_pieces(run);
    if (is_metered)
        read_meter(run);
    run_phase_at(run, AX_ADVANCE, 1, is_halved ? 0.5 : 1);
    run_phase_at(run, AX_AFTER_ADVANCE, 1, 1);
    run_phase_at(run, AX_BEFORE_STEP, 1, 1);
}

static void time_crossings(period *run)
{
    const ax_tile *tile = run->tile;
    const double *before_mV = by_slot(run, BEFORE_MV);
    for (int32_t i = 0; i < tile->n_detectors; i++) {
        ax_tile_detector *detector = &tile->detectors[i];
        int32_t cell = detector->cell - tile->first_cell;
        double v_mV = tile->v_mV[detector->slot];
        bool is_above = v_mV > detector->threshold_mV;
        if (is_above == detector->is_above || !ax_is_running(&tile->clocks[cell]))
            continue;
        detector->is_above = is_above;
        if (is_above)
            emit(&run->pass,
                 ax_crossing_ms(&tile->clocks[cell], before_mV[detector->slot], v_mV,
                                detector->threshold_mV),
                 cell, detector->index);
    }
}

/* False once no cell runs. */
static bool finish_pieces(period *run, ax_timeline line)
{
    const ax_tile *tile = run->tile;
    time_crossings(run);
    run_phase_at(run, AX_WATCH, 1, 1);
    visit_mailboxes(run, line, tile->by_phase[AX_WATCH], SERVE_PAST);
    for (int32_t i = 0; i < tile->n_probes; i++) {
        int64_t row = ax_sample_row(&tile->clocks[tile->probe_cells[i]], line,
                                    run->task->settings->sample_steps);
        if (row >= 0)
            sample_probe(tile, run->task, row, i);
    }
    if (has_instruments(tile))
        sample_monitors(run);
    bool any_runs = false;
    for (int32_t c = 0; c < tile->n_cells; c++) {
        if (ax_is_running(&tile->clocks[c]))
            ax_finish_piece(&tile->clocks[c], line);
        any_runs |= ax_is_running(&tile->clocks[c]);
    }
    return any_runs;
}

/* The failure is then found by its voltage, which those of later failures must not hide. */
static void note_first_failure(ax_tile *tile)
{
    int32_t first = ax_first_failed_cell(tile->clocks, tile->n_cells);
    if (first < 0)
        return;
    note_failure(tile, tile->clocks[first].steps_done, tile->clocks[first].fault_key);
    for (int64_t slot = 0; slot < count_slots(tile); slot++)
        if (tile->slot_cells[slot] != first)
            tile->v_mV[slot] = 0;
}

static void give_verdicts(ax_tile *tile)
{
    for (int32_t c = 0; c < tile->n_cells; c++) {
        const ax_cell_clock *clock = &tile->clocks[c];
        if (!ax_has_failed(clock))
            continue;
        ax_lower_verdict(&tile->verdicts[c], ax_verdict(clock->steps_done, clock->fault_key));
        tile->has_verdicts = true;
    }
}

/* Cells with junctions wait for each other after every step. */
static void take_exact_steps(period *run)
{
    ax_tile *tile = run->tile;
    run->pass.clocks = tile->clocks;
    for (int32_t step = run->task->first_step; step < run->task->end_step && !tile->is_unhealthy;) {
        ax_timeline line =
            start_clocks(run, step, has_junctions(tile) ? step + 1 : run->task->end_step);
        do {
            take_due_events(run, line);
            plan_pieces(run, line);
            integrate_pieces(run, step);
        } while (finish_pieces(run, line) && !run->out_of_memory);
        if (tile->verdicts)
            give_verdicts(tile);
        else
            note_first_failure(tile);
        step = line.end_step;
        publish_voltages(run, step);
    }
}

#endif
