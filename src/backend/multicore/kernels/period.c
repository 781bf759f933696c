/* The time loop of one tile, in the order that mechanisms/kernels/phases.h gives. Compiled once for
 * each instruction set, as AX_ISA_SYMBOL. */
#include <math.h>
#include <string.h>

#include "backend/multicore/kernels/cable.h"
#include "backend/multicore/kernels/events.h"

typedef struct period {
    ax_pass pass; /* First, so that `emit` can find the rest. */
    ax_tile *tile;
    const ax_tile_task *task;
    int32_t steps_done; /* Once the present step is. */
    bool out_of_memory;
} period;

static void emit(ax_pass *pass, double time_ms, int32_t cell, int32_t source)
{
    period *run = (period *)pass;
    ax_tile *tile = run->tile;
    if (AX_RESERVE(tile->emissions, tile->emission_capacity, tile->n_emissions + 1))
        tile->emissions[tile->n_emissions++] =
            (ax_emission){time_ms, run->steps_done, tile->first_cell + cell, source};
    else
        run->out_of_memory = true;
}

AX_KERNEL void run_phase(const ax_tile *tile, ax_pass *pass, ax_phase phase)
{
    const ax_block_list list = tile->by_phase[phase];
    for (int32_t b = 0; b < list.count; b++)
        list.blocks[b]->kernels[phase](list.blocks[b], pass);
}

AX_KERNEL void add_currents(const ax_tile *tile, ax_pass *pass)
{
    run_phase(tile, pass, AX_BEFORE_CURRENTS);
    if (tile->n_summed > 0)
        memset(tile->sums, 0, (size_t)tile->n_summed * sizeof *tile->sums);
    run_phase(tile, pass, AX_CURRENTS);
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
                (ax_crossing){run->steps_done, detector->cell, detector->index};
        else
            run->out_of_memory = true;
    }
}

static void take_sample(const ax_tile *tile, const ax_tile_task *task, int64_t row)
{
    for (int32_t i = 0; i < tile->n_probes; i++)
        task->samples[row * task->sample_columns + tile->first_probe + i] = *tile->probes[i];
}

static void start_all_equations(const ax_tile *tile, ax_equations equations)
{
    int64_t n_slots = (int64_t)tile->n_rows * tile->lanes;
    for (int64_t slot = 0; slot < n_slots; slot += AX_VECTOR_LANES)
        start_equations(tile, equations, slot, ax_load(tile->v_mV + slot));
}

/* True, and noted in the tile, if the step that has just ended failed. */
AX_KERNEL bool has_failed(const period *run, bool is_plausible)
{
    if (__builtin_expect(is_plausible && run->pass.fault_key == AX_HEALTHY, true))
        return false;
    run->tile->is_unhealthy = true;
    run->tile->unhealthy_steps_done = run->steps_done;
    run->tile->fault_key = run->pass.fault_key;
    return true;
}

static void set_initial_state(period *run)
{
    ax_tile *tile = run->tile;
    ax_pass *pass = &run->pass;
    ax_reset_tile(tile, run->task->settings->v_init_mV);
    run_phase(tile, pass, AX_BEFORE_INITIAL);
    run_phase(tile, pass, AX_INITIAL);
    run_phase(tile, pass, AX_CONNECT);
    run_phase(tile, pass, AX_AFTER_INITIAL);
    receive_all_remaining(tile->senders, pass, ax_initial_round());
    start_all_equations(tile, pass->equations);
    add_currents(tile, pass);
    run_phase(tile, pass, AX_BEFORE_STEP);
    take_sample(tile, run->task, 0);
    detect_crossings(run);
    has_failed(run, true);
}

/* True if every voltage is below the bound. A step always ends, so that which fault is found does
 * not depend on the cells that share a tile. */
AX_KERNEL bool take_step(period *run, double bound_mV)
{
    const ax_tile *tile = run->tile;
    ax_pass *pass = &run->pass;
    const double dt_ms = run->task->settings->dt_ms;
    const int32_t in_batch = run->steps_done++;
    const int64_t step = run->task->batch->first_step + in_batch;
    if (tile->by_phase[AX_WATCH].count > 0) {
        run_early_round(tile, pass, in_batch, ax_early_round(step, dt_ms));
        run_phase(tile, pass, AX_WATCH);
    }
    run_main_round(tile, pass, in_batch, ax_early_round(step, dt_ms), ax_main_round(step, dt_ms));
    pass->t_ms += dt_ms / 2;
    add_currents(tile, pass);
    bool is_plausible =
        solve_cable(tile, pass->equations, bound_mV, run->task->settings->crank_nicolson);
    pass->t_ms += dt_ms / 2;
    run_phase(tile, pass, AX_ADVANCE);
    run_phase(tile, pass, AX_AFTER_ADVANCE);
    run_phase(tile, pass, AX_BEFORE_STEP);
    return is_plausible;
}

static void take_steps(period *run)
{
    const ax_backend_settings *settings = run->task->settings;
    const ax_batch *batch = run->task->batch;
    const double bound_mV = nextafter(settings->v_limit_mV, INFINITY);
    int64_t steps_to_sample = settings->sample_steps - batch->first_step % settings->sample_steps;
    int64_t sample_row = 0;
    start_all_equations(run->tile, run->pass.equations);
    while (run->steps_done < batch->n_steps && !run->out_of_memory) {
        if (has_failed(run, take_step(run, bound_mV)))
            return;
        detect_crossings(run);
        if (--steps_to_sample == 0) {
            take_sample(run->tile, run->task, sample_row++);
            steps_to_sample = settings->sample_steps;
        }
    }
}

static bool run_tile(ax_tile *tile, const ax_tile_task *task)
{
    ax_pass pass = {.t_ms = task->batch->clock_ms,
                    .connection = -1,
                    .seed = task->settings->seed,
                    .v_mV = tile->v_mV,
                    .equations = {task->scratch, task->scratch + ax_slots_with_spare_row(tile)},
                    .capacitive_uS = tile->cable.capacitive_uS,
                    .leak_drive_nA = tile->cable.leak_drive_nA,
                    .delivery = task->deliveries,
                    .deliveries_end = task->deliveries_end,
                    .events = task->batch->events,
                    .targets = tile->targets,
                    .first_target = tile->first_target,
                    .fault_key = AX_HEALTHY,
                    .emit = emit};
    period run = {.pass = pass, .tile = tile, .task = task};
    tile->n_crossings = tile->n_emissions = 0;
    tile->is_unhealthy = false;
    if (task->batch->n_steps == 0)
        set_initial_state(&run);
    else
        take_steps(&run);
    return !run.out_of_memory;
}

extern const ax_kernel_tables AX_TABLES_SYMBOL;

const ax_isa AX_ISA_SYMBOL = {AX_ISA_NAME, AX_VECTOR_LANES, AX_WIDE_VECTORS *AX_VECTOR_LANES,
                              run_tile, &AX_TABLES_SYMBOL};
