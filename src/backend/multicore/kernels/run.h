/* What a tile's time loop is made of, under either timing. */
#ifndef AX_MULTICORE_RUN_H
#define AX_MULTICORE_RUN_H

#include "backend/multicore/kernels/cable.h"
#include "backend/multicore/kernels/events.h"

typedef struct period {
    ax_pass pass; /* First, so that `emit` can find the rest. */
    ax_tile *tile;
    const ax_tile_task *task;
    passive_rows passive;
    bool out_of_memory;
} period;

static void emit(ax_pass *pass, double time_ms, int32_t cell, int32_t source)
{
    period *run = (period *)pass;
    ax_tile *tile = run->tile;
    int32_t steps_done = pass->clocks ? pass->clocks[cell].steps_done : pass->steps_done;
    if (AX_RESERVE(tile->emissions, tile->emission_capacity, tile->n_emissions + 1))
        tile->emissions[tile->n_emissions++] =
            (ax_emission){time_ms, steps_done, tile->first_cell + cell, source};
    else
        run->out_of_memory = true;
}

/* After the equations: those of exact timing, of passive rows, or of single precision. */
typedef enum {
    START_MS = 2,
    LENGTH_MS,
    BEFORE_MV,
    INVERSE = 2,
    FOLLOWED,
    FLOATS = 2
} scratch_array;

AX_KERNEL double *by_slot(const period *run, scratch_array array)
{
    return run->task->scratch + array * ax_slots_with_spare_row(run->tile);
}

AX_KERNEL int64_t count_slots(const ax_tile *tile)
{
    return (int64_t)tile->n_rows * tile->lanes;
}

AX_KERNEL void run_phase(const ax_tile *tile, ax_pass *pass, ax_phase phase)
{
    const ax_block_list list = tile->by_phase[phase];
    for (int32_t b = 0; b < list.count; b++)
        list.blocks[b]->kernels[phase](list.blocks[b], pass);
}

static void publish_voltages(const period *run, int32_t steps_done)
{
    const ax_junctions all = run->task->junctions;
    for (int32_t i = run->tile->ports.first; i < run->tile->ports.end; i++)
        ax_published_row(all, steps_done)[i] = run->tile->v_mV[all.ports[i].slot];
}

static void add_junction_currents(const period *run, int32_t step)
{
    const ax_junctions all = run->task->junctions;
    const ax_equations equations = run->pass.equations;
    for (int32_t i = run->tile->ports.first; i < run->tile->ports.end; i++)
        ax_add_junction_currents(all, all.ports[i], step, equations.shunt_uS, equations.drive_nA);
}

AX_KERNEL bool has_junctions(const ax_tile *tile)
{
    return __builtin_expect(tile->ports.end > tile->ports.first, false);
}

AX_KERNEL void sample_probe(const ax_tile *tile, const ax_tile_task *task, int64_t row, int32_t i)
{
    task->samples[row * task->sample_columns + tile->first_probe + i] = *tile->probes[i];
}

static void note_failure(ax_tile *tile, int32_t steps_done, uint64_t fault_key)
{
    tile->is_unhealthy = true;
    tile->unhealthy_steps_done = steps_done;
    tile->fault_key = fault_key;
}

#endif
