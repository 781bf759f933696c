/* A group as it lies in device memory. The host and the kernel both read this file, so it uses no
 * standard headers: NVRTC has none. */
#ifndef AX_GPU_LAYOUT_H
#define AX_GPU_LAYOUT_H

#include "backend/common/meter.h"
#include "backend/common/ports.h"
#include "backend/events.h"
#include "mechanisms/kernels/phases.h"

enum {
    AX_GPU_THREADS = 128, /* A block of them owns a tile. */
    AX_GPU_LANES = 32,    /* A row of a tile is at most one warp wide. */
    /* A tile's workspace: voltage, axial conductance, shunt, drive and branches. */
    AX_GPU_WORKSPACE_BYTES_PER_SLOT = 40,
    AX_GPU_STEPS_PER_WORD = 32,
    /* Room for emissions that those instances of a group share which have used up their own. */
    AX_GPU_SPARE_EMISSIONS = 1 << 17
};

/* Bytes from the start of the group's memory, so that the host can build it before it exists. */
typedef long long ax_offset;

/* Indexed by position or, for a live field, by slot. One that does not vary is one value, and
 * both its masks are 0. */
typedef struct ax_device_column {
    ax_offset values;
    int position_mask, slot_mask;
} ax_device_column;

/* One mechanism's instances in a tile: by slot or, if it is ordered, in the model's order. Columns
 * follow it in memory: the scale, the constants, and the links from first_link on. */
typedef struct ax_device_block {
    int member, mechanism_id, count, first_link, n_pointers;
    int n_states, n_stored,
        stride; /* Of the states and any recorded outputs, which are one array. */
    int is_recorded, has_connections, has_watch, sends_to_itself;
    ax_offset slots, cells, emitters; /* Ints by position. An emitter may be -1. */
    ax_offset stored, shared, pointees;
    ax_offset mail; /* -1 without mailboxes. */
} ax_device_block;

/* What a job does, unless it runs a kernel. */
typedef enum {
    AX_CLEAR_BLOCK = -1,
    AX_DELIVER = -2,
    AX_SERVE_SELF_EVENTS = -3,
    AX_ZERO_SUMS = -4,
    AX_SOLVE = -5,
    AX_ADD_JUNCTIONS = -6,
    /* For exact timing. */
    AX_NOTE_SELF_EVENTS = -7,
    AX_PLAN_PIECES = -8,
    AX_START_PIECES = -9,
    AX_TIME_CROSSINGS = -10,
    /* For instruments, from here down. */
    AX_STIMULATE = -11,
    AX_HOLD_ELECTRODES = -12,
    AX_NOTE_ELECTRODES = -13,
    AX_START_METER = -14,
    AX_READ_METER = -15
} ax_chore;

#define AX_KERNEL_NUMBER(member, phase) ((member) * (int)AX_N_PHASES + (int)(phase))

/* With exact timing, of a piece. The halves are those that Crank-Nicolson then advances over. */
typedef enum {
    AX_STEP_START,
    AX_STEP_MIDDLE,
    AX_STEP_END,
    AX_BEFORE_WATCH,
    AX_FIRST_HALF,
    AX_SECOND_HALF
} ax_moment;

/* One piece of a step's work, for all threads of a block. */
typedef struct ax_device_job {
    int action; /* An ax_chore, or an AX_KERNEL_NUMBER. */
    int moment, needs_barrier;
    int block; /* Bytes from the tile's first. */
    /* Ints by position, or -1. One thread takes, in turn, neighbours for which they are equal. */
    ax_offset owners;
} ax_device_job;

/* The chains that hang from a node, as a list of their heads' slots. Zero ends it. */
typedef struct ax_device_branches {
    int first, next;
} ax_device_branches;

/* The block is as a job's. */
typedef struct ax_device_address {
    int block, position;
} ax_device_address;

typedef struct ax_device_detector {
    double threshold_mV;
    int slot, is_above;
    double before_mV; /* With exact timing, at the start of the piece. */
} ax_device_detector;

/* What a probe or a POINTER reads. */
typedef struct ax_device_place {
    ax_offset value;
    int voltage_slot; /* -1 for any other value. */
} ax_device_place;

typedef struct ax_device_tile {
    int lanes, n_slots, n_detectors, n_probes, n_starting_jobs, n_step_jobs;
    int n_fields, n_sums; /* Live ones, n_slots long each. The sums come first. */
    int is_ordered, can_fault, first_target, first_detector, first_probe;
    ax_offset v_mV, axial_uS, capacitive_uS, fixed_uS, leak_drive_nA, branches;
    ax_offset blocks, starting_jobs, step_jobs, fields, initial_fields;
    ax_offset targets, detectors, probes; /* The monitors' probes follow the n_probes. */
    ax_offset instruments;                /* -1 without any. */
    int first_port, n_ports;
    int first_cell, n_cells;
    int shares_constants; /* For the host: some of them are another tile's too. */
    /* For exact timing, where detectors are emitters too. One more clock is the empty slots'.
     * Verdicts also need the slots' cells. */
    int first_detector_emitter;
    ax_offset clocks, slot_cells, probe_cells;
    ax_offset workspace;     /* -1 where it fits in shared memory. */
    ax_offset field_offsets; /* For the host: by field number, and 0 unless it is live. */
} ax_device_tile;

typedef struct ax_device_summary {
    unsigned long long failure_key;
    unsigned long long is_without_verdicts; /* Since the initial state was set. */
    long long n_crossing_words;
} ax_device_summary;

typedef struct ax_device_emission {
    double time_ms;
    int steps_done, emitter;
} ax_device_emission;

/* A period's emissions follow it in memory, in any order. */
typedef struct ax_device_outbox {
    unsigned long long n_emissions, n_spare_wanted;
} ax_device_outbox;

/* Crossings are bits, so that there is always room for all. Word w * n_detectors + d holds that
 * number in its high half, and in bit b whether detector d fired after 32 w + b steps. */
typedef struct ax_launch {
    char *memory;
    const ax_device_tile *tiles;
    unsigned long long *fault_keys; /* By tile. */
    unsigned long long *verdicts;   /* By cell; NULL unless failures are outlasted. */
    const int *first_delivery;      /* By tile or cell. NULL for a batch without events. */
    const ax_delivery *deliveries;
    const ax_event *events;
    double *samples, *monitored;
    const double *waves;
    unsigned long long *crossing_words;
    ax_device_summary *summary;
    ax_device_outbox *outbox;
    int *n_emitted; /* By emitter, in this period; at most emission_room. */

    unsigned long long seed;
    long long first_step, sample_steps;
    double clock_ms, dt_ms, v_init_mV, v_limit_mV;
    int n_steps, n_detectors, n_probes, emission_room, crank_nicolson;

    /* Where junctions join tiles, a period is a launch that publishes, and then one for each step.
     */
    ax_junctions junctions;
    int begins_period, steps_before, end_step;
} ax_launch;

#endif
