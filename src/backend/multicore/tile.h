/* A tile: a few cells laid out in rows of vector lanes, small enough to stay in cache while it
 * runs through a whole period. backend/common/placement.h explains the slots. */
#ifndef AX_MULTICORE_TILE_H
#define AX_MULTICORE_TILE_H

#include "backend/common/columns.h"
#include "backend/common/coupling.h"
#include "backend/common/meter.h"
#include "backend/multicore/block.h"

/* Where the head of a chain hangs. */
typedef struct ax_joint {
    int32_t head, parent; /* Slots. */
} ax_joint;

/* Row r's joints are joints[first[r]] to joints[first[r + 1] - 1]. */
typedef struct ax_joints {
    const ax_joint *joints;
    const int32_t *first;
} ax_joints;

typedef struct ax_block_list {
    const ax_block *const *blocks; /* By rising id. */
    int32_t count;
} ax_block_list;

/* By slot, with the spare row. */
typedef struct ax_tile_field {
    double *values; /* NULL unless it is live. */
    ax_column initial;
} ax_tile_field;

typedef struct ax_tile {
    _Alignas(AX_CACHE_LINE_BYTES) int32_t n_rows; /* Tiles on different threads share no line. */
    int32_t n_active_rows; /* Up to the last with a mechanism or a junction. */
    int32_t lanes;
    int32_t n_cells, first_cell, first_target, first_probe;

    double *v_mV; /* By slot, and a spare row where the padding of packed blocks points. */
    /* Slot s has its constants at s >> cable_shift: where no lane differs, a row has one each. */
    ax_cable cable;
    int cable_shift;
    double *own_cable; /* Room for revised ones, or NULL. Those first built may be shared. */

    /* Each joint twice, under the row after which it applies going up and going down. Where cells
     * lie abreast, the first lane's stand for whole rows. */
    bool is_abreast;
    ax_joints upward, downward;

    int32_t n_fields; /* Up to the last live one. */
    ax_tile_field *fields;
    double *sums; /* The values of the live fields that are sums, one after another. */
    int64_t n_summed;

    int32_t n_blocks, n_detectors, n_probes;
    ax_block *blocks;
    ax_block_list by_phase[AX_N_PHASES], senders; /* The latter can have self-events. */
    const ax_address *targets;
    ax_tile_detector *detectors;
    const double **probes;       /* The monitors' follow the n_probes. */
    ax_instruments *instruments; /* Or NULL. */

    ax_port_range ports;

    /* For exact timing. One more clock, which never runs, is that of the empty slots. */
    ax_cell_clock *clocks;
    const int32_t *slot_cells, *probe_cells; /* The former also for verdicts. */

    /* Where the present period has got to. */
    const ax_delivery *delivery, *deliveries_end;
    double clock_ms;

    /* Its results. */
    ax_crossing *crossings;
    int64_t n_crossings, crossing_capacity;
    ax_emission *emissions;
    int64_t n_emissions, emission_capacity;
    bool is_unhealthy;
    int32_t unhealthy_steps_done;
    uint64_t fault_key;
    unsigned long long *verdicts; /* Among the group's; NULL unless it outlasts failures. */
    bool has_verdicts;
} ax_tile;

void ax_reset_tile(ax_tile *tile, double v_init_mV);

/* One tile's part of a period or, in lockstep, of one step. */
typedef struct ax_tile_task {
    const ax_backend_settings *settings;
    const ax_batch *batch;
    int32_t index;
    bool begins_period;
    int32_t first_step, end_step; /* In the batch. */
    ax_junctions junctions;
    double *samples; /* The group's first row. */
    int32_t sample_columns;
    double *monitored, *totals; /* The group's values; and the worker's own share of the sums. */
    const double *waves;
    double *scratch; /* ax_scratch_doubles of them, aligned to a cache line. */
} ax_tile_task;

static inline int64_t ax_slots_with_spare_row(const ax_tile *tile)
{
    return ((int64_t)tile->n_rows + 1) * tile->lanes;
}

/* A sum's weights would not stay in the cache, so they are read once for this many samples. No task
 * has more. */
enum { AX_STASHED_ROWS = 8 };

/* The equations; and the constants of passive rows, or the floats of a solve in single precision,
 * or for exact timing the pieces and the voltages before them. */
static inline int64_t ax_stash_offset(const ax_tile *tile)
{
    return (tile->clocks ? 5 : 4) * ax_slots_with_spare_row(tile);
}

/* With instruments there follow the currents of their terms, by node and row; and a number for
 * each clock. */
static inline int64_t ax_scratch_doubles(const ax_tile *tile)
{
    const ax_instruments *all = tile->instruments;
    return ax_stash_offset(tile) +
           (all ? all->n_term_nodes * AX_STASHED_ROWS + tile->n_cells + 1 : 0);
}

/* The kernels, compiled once for each instruction set. A row is one vector or wide_lanes. */
typedef struct ax_isa {
    const char *name;
    int32_t vector_lanes, wide_lanes;
    bool (*run_tile)(ax_tile *tile, const ax_tile_task *task); /* False for lack of memory. */
    const ax_kernel_tables *built_in;
} ax_isa;

/* The best that this processor has, up to any cap in the environment variable AXIL_ISA. */
const ax_isa *ax_choose_isa(ax_backend_failure *failure);

#endif
