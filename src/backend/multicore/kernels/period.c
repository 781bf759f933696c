/* The time loop of one tile, in the order that mechanisms/kernels/phases.h gives. Compiled once for
 * each instruction set, as AX_ISA_SYMBOL. */
#include <math.h>
#include <string.h>

#include "backend/multicore/kernels/pieces.h"
#include "backend/multicore/kernels/single_cable.h"
#include "backend/multicore/kernels/sums.h"
#include "backend/step_clock.h"

AX_KERNEL void add_currents(period *run, bool is_metered)
{
    const ax_tile *tile = run->tile;
    run_phase(tile, &run->pass, AX_BEFORE_CURRENTS);
    if (tile->n_summed > 0)
        memset(tile->sums, 0, (size_t)tile->n_summed * sizeof *tile->sums);
    if (is_metered)
        add_metered_currents(run);
    else
        run_phase(tile, &run->pass, AX_CURRENTS);
}

static void detect_crossings(period *run)
{
    ax_tile *tile = run->tile;
    for (int32_t i = 0; i < tile->n_detectors; i++) {
        ax_tile_detector *detector = &tile->detectors[i];
        bool is_above = tile->v_mV[detector->slot] > detector->threshold_mV;
        if (__builtin_expect(is_above == detector->is_above, true))
            continue;
        detector->is_above = is_above;
        if (!is_above)
            continue;
        if (AX_RESERVE(tile->crossings, tile->crossing_capacity, tile->n_crossings + 1))
            tile->crossings[tile->n_crossings++] =
                (ax_crossing){run->pass.steps_done, detector->cell, detector->index};
        else
            run->out_of_memory = true;
    }
}

static void take_sample(const ax_tile *tile, const ax_tile_task *task, int64_t row)
{
    for (int32_t i = 0; i < tile->n_probes; i++)
        sample_probe(tile, task, row, i);
}

static void start_all_equations(const ax_tile *tile, ax_equations equations)
{
    int64_t n_slots = (int64_t)tile->n_rows * tile->lanes;
    for (int64_t slot = 0; slot < n_slots; slot += AX_VECTOR_LANES)
        start_equations(tile, equations, slot, ax_load(tile->v_mV + slot), tile->cable_shift > 0);
}

/* That costs about half a step. A meter would miss the shunts. */
static void set_passive_rows_apart(period *run)
{
    const ax_tile *tile = run->tile;
    if (run->task->end_step - run->task->first_step < 3 || run->task->settings->single_precision ||
        (tile->instruments && tile->instruments->has_meter))
        return;
    run->passive =
        (passive_rows){tile->n_active_rows, by_slot(run, INVERSE), by_slot(run, FOLLOWED)};
    find_passive_losses(tile, run->pass.equations.shunt_uS, run->passive);
}

/* Faults have their verdicts already. */
static void judge_voltages(period *run)
{
    ax_tile *tile = run->tile;
    const unsigned long long verdict = ax_verdict(run->pass.steps_done, AX_HEALTHY);
    const ax_real limit_mV = ax_splat(run->task->settings->v_limit_mV);
    for (int64_t slot = 0; slot < count_slots(tile); slot += AX_VECTOR_LANES) {
        unsigned sound = ax_mask_bits(ax_at_most(ax_abs(ax_load(tile->v_mV + slot)), limit_mV));
        for (unsigned lanes = ~sound & ((1U << AX_VECTOR_LANES) - 1); lanes; lanes &= lanes - 1) {
            int32_t cell = tile->slot_cells[slot + __builtin_ctz(lanes)];
            if (cell < tile->n_cells)
                ax_lower_verdict(&tile->verdicts[cell], verdict);
        }
    }
    tile->has_verdicts = true;
    run->pass.fault_key = AX_HEALTHY;
}

/* True, and noted in the tile, if the step that has just ended stops it. */
AX_KERNEL bool has_failed(period *run, bool is_plausible)
{
    if (__builtin_expect(is_plausible && run->pass.fault_key == AX_HEALTHY, true))
        return false;
    if (run->tile->verdicts)
        judge_voltages(run);
    else
        note_failure(run->tile, run->pass.steps_done, run->pass.fault_key);
    return run->tile->is_unhealthy;
}

static void set_initial_state(period *run)
{
    ax_tile *tile = run->tile;
    ax_pass *pass = &run->pass;
    ax_reset_tile(tile, run->task->settings->v_init_mV);
    if (tile->clocks)
        start_clocks(run, 0, 0);
    run_phase(tile, pass, AX_BEFORE_INITIAL);
    run_phase(tile, pass, AX_INITIAL);
    run_phase(tile, pass, AX_CONNECT);
    run_phase(tile, pass, AX_AFTER_INITIAL);
    receive_all_remaining(tile->senders, pass, ax_initial_round());
    start_all_equations(tile, pass->equations);
    const bool is_metered = has_instruments(tile) && tile->instruments->has_meter;
    add_currents(run, is_metered);
    if (is_metered) {
        start_meter(run, true);
        read_meter(run);
    }
    run_phase(tile, pass, AX_BEFORE_STEP);
    take_sample(tile, run->task, 0);
    if (has_instruments(tile))
        sample_monitors(run);
    detect_crossings(run);
    has_failed(run, true);
}

AX_KERNEL bool solve(const period *run, double bound_mV)
{
    const ax_backend_settings *settings = run->task->settings;
    if (__builtin_expect(settings->single_precision, false))
        return solve_cable_in_single(run->tile, run->pass.equations, (float *)by_slot(run, FLOATS),
                                     bound_mV, settings->crank_nicolson);
    return solve_cable(run->tile, run->pass.equations, &run->passive, bound_mV,
                       settings->crank_nicolson);
}

/* True if every voltage is below the bound. A step always ends, so that which fault is found does
 * not depend on the cells that share a tile. */
AX_KERNEL bool take_step(period *run, double bound_mV, const bool is_instrumented)
{
    const ax_tile *tile = run->tile;
    ax_pass *pass = &run->pass;
    const double dt_ms = run->task->settings->dt_ms;
    const int32_t in_batch = run->pass.steps_done++;
    const int64_t step = run->task->batch->first_step + in_batch;
    const double next_ms = ax_clock_at(step + 1, pass->t_ms, dt_ms);
    if (tile->by_phase[AX_WATCH].count > 0) {
        run_early_round(tile, pass, in_batch, ax_early_round(step, dt_ms));
        run_phase(tile, pass, AX_WATCH);
    }
    run_main_round(tile, pass, in_batch, ax_early_round(step, dt_ms), ax_main_round(step, dt_ms));
    pass->t_ms += dt_ms / 2;
    const bool is_metered = is_instrumented && ax_is_metered(tile->instruments, step + 1);
    add_currents(run, is_metered);
    if (has_junctions(tile))
        add_junction_currents(run, in_batch);
    if (is_metered)
        start_meter(run, false);
    if (is_instrumented)
        stimulate(run);
    bool is_plausible = solve(run, bound_mV);
    if (is_metered)
        read_meter(run);
    pass->t_ms += dt_ms / 2;
    run_phase(tile, pass, AX_ADVANCE);
    run_phase(tile, pass, AX_AFTER_ADVANCE);
    run_phase(tile, pass, AX_BEFORE_STEP);
    pass->t_ms = next_ms;
    return is_plausible;
}

AX_KERNEL void take_steps(period *run, const bool is_instrumented)
{
    const ax_backend_settings *settings = run->task->settings;
    const ax_batch *batch = run->task->batch;
    const double bound_mV = nextafter(settings->v_limit_mV, INFINITY);
    const int64_t every = settings->sample_steps,
                  first_step = batch->first_step + run->pass.steps_done;
    int64_t steps_to_sample = every - first_step % every;
    int64_t sample_row = first_step / every - batch->first_step / every;
    start_all_equations(run->tile, run->pass.equations);
    set_passive_rows_apart(run);
    while (run->pass.steps_done < run->task->end_step && !run->out_of_memory) {
        if (has_failed(run, take_step(run, bound_mV, is_instrumented)))
            return;
        detect_crossings(run);
        if (has_junctions(run->tile))
            publish_voltages(run, run->pass.steps_done);
        if (--steps_to_sample == 0) {
            take_sample(run->tile, run->task, sample_row++);
            steps_to_sample = every;
        }
        if (is_instrumented)
            sample_monitors(run);
    }
}

static void begin_period(ax_tile *tile, const ax_tile_task *task)
{
    const ax_batch *batch = task->batch;
    tile->n_crossings = tile->n_emissions = 0;
    tile->is_unhealthy = tile->has_verdicts = false;
    for (int32_t c = 0; tile->verdicts && c < tile->n_cells; c++)
        tile->verdicts[c] = AX_HEALTHY;
    tile->clock_ms = batch->clock_ms;
    tile->delivery = tile->deliveries_end = NULL;
    if (batch->n_deliveries == 0)
        return;
    for (int32_t c = 0; tile->clocks && c < tile->n_cells; c++)
        tile->clocks[c].next_delivery = batch->first_delivery[tile->first_cell + c];
    if (!tile->clocks) {
        tile->delivery = batch->deliveries + batch->first_delivery[task->index];
        tile->deliveries_end = batch->deliveries + batch->first_delivery[task->index + 1];
    }
}

static bool run_tile(ax_tile *tile, const ax_tile_task *task)
{
    if (task->begins_period)
        begin_period(tile, task);
    if (tile->is_unhealthy)
        return true;
    ax_pass pass = {.t_ms = tile->clock_ms,
                    .connection = -1,
                    .seed = task->settings->seed,
                    .v_mV = tile->v_mV,
                    .equations = {task->scratch, task->scratch + ax_slots_with_spare_row(tile)},
                    .capacitive_uS = tile->cable.capacitive_uS,
                    .leak_drive_nA = tile->cable.leak_drive_nA,
                    .cable_shift = tile->cable_shift,
                    .delivery = tile->delivery,
                    .deliveries_end = tile->deliveries_end,
                    .events = task->batch->events,
                    .targets = tile->targets,
                    .first_target = tile->first_target,
                    .fault_key = AX_HEALTHY,
                    .verdicts = tile->verdicts,
                    .steps_done = task->first_step,
                    .emit = emit};
    period run = {.pass = pass, .tile = tile, .task = task, .passive.first = tile->n_rows};
    if (task->begins_period)
        publish_voltages(&run, 0);
    if (task->batch->n_steps == 0)
        set_initial_state(&run);
    else if (tile->clocks)
        take_exact_steps(&run);
    else if (has_instruments(tile))
        take_steps(&run, true);
    else
        take_steps(&run, false);
    if (has_instruments(tile))
        add_to_totals(&run);
    tile->delivery = run.pass.delivery;
    tile->clock_ms = run.pass.t_ms;
    return !run.out_of_memory;
}

extern const ax_kernel_tables AX_TABLES_SYMBOL;

const ax_isa AX_ISA_SYMBOL = {AX_ISA_NAME, AX_VECTOR_LANES, WIDE_LANES, run_tile,
                              &AX_TABLES_SYMBOL};
