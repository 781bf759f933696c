/* The lowered-cell interface between the engine and a back end. Private, and versioned because a
 * back end may be a plug-in.
 *
 * Step s leads from time s * dt to (s + 1) * dt. For each period the engine dispatches every
 * group, runs their host tasks while it prepares the next batches, and collects every group. */
#ifndef AX_BACKEND_BACKEND_H
#define AX_BACKEND_BACKEND_H

#include <stddef.h>

#include "backend/events.h"
#include "backend/instruments.h"

enum { AX_BACKEND_VERSION = 8 };

typedef struct ax_backend_context ax_backend_context; /* What one simulation's groups share. */
typedef struct ax_backend_group ax_backend_group;
struct ax_group_state;

/* Filled by a call that returns false. */
typedef struct ax_backend_failure {
    bool out_of_memory;
    char message[1024];
} ax_backend_failure;

typedef struct ax_backend_settings {
    double dt_ms, celsius, v_init_mV, v_limit_mV;
    bool crank_nicolson, fits_rates;
    bool exact_timing;      /* Each cell splits its steps at its events; see common/clocks.h. */
    bool single_precision;  /* Of the solve, as of the mechanisms. Never with exact timing. */
    bool outlasts_failures; /* Cells get verdicts, and the others go on; see ax_period_results. */
    uint64_t seed;
    /* By id; NULL for one that no simulated cell has. They outlive the context. */
    const struct ax_mechanism *const *mechanisms;
    int32_t n_mechanisms, n_fields;
    /* An instance has this room for pending self-events, times its shares: its connections plus
     * one, or two if it is artificial; or, if more, spare_shares over its kind's count in the cell.
     */
    int32_t self_event_room, spare_shares;
    int64_t sample_steps;     /* Samples are taken at the multiples of this. */
    int32_t max_period_steps; /* No batch is longer. */
    int32_t n_workers;
    int32_t device; /* Which of a plug-in's. */
} ax_backend_settings;

/* One end of a gap junction: its node loses conductance_uS * (v - the peer's v). As in NEURON, the
 * peer's voltage is the one at the start of the step. Cells are counted in the group. */
typedef struct ax_junction_end {
    int32_t cell, node, peer_cell, peer_node;
    double conductance_uS;
} ax_junction_end;

/* What tells a cell's random streams from those of others. */
typedef struct ax_stream_keys {
    uint32_t population;
    int32_t cell, trial;
} ax_stream_keys;

/* A group's targets are numbered through its cells in this order. The arrays need only last
 * through create_group; the lowered cells outlive the group. */
typedef struct ax_group_spec {
    int32_t n_cells;
    const ax_lowered_cell *const *cells; /* Alike ones should be neighbours. */
    const ax_stream_keys *stream_keys;   /* By cell. */
    int32_t n_probes;
    const ax_probe *probes; /* By rising cell. */
    /* Connections that the back end keeps: those to mechanisms with connection values. Target t
     * has first_kept[t + 1] - first_kept[t], in the model's order. NULL if no target is such. */
    const int32_t *first_kept;
    const double *kept_weights;
    /* By rising cell, and a cell's in the model's order. Both ends of each junction are here, and
     * coupled cells should be neighbours. Only create_group reads them. */
    int32_t n_junction_ends;
    const ax_junction_end *junction_ends;
    int64_t n_connections; /* Into the group: a guide to the size of its batches. */
    ax_instrument_specs instruments;
} ax_group_spec;

/* A back end cuts a group into tiles of consecutive cells. Valid as long as the group. */
typedef struct ax_group_layout {
    int32_t n_tiles;
    const int32_t *first_target; /* n_tiles + 1 entries. */
    int32_t n_host_tasks;        /* Per period. Zero where a device does the work. */
    /* For exact timing: each cell stands as a tile, and takes its events one by one in time order.
     */
    bool is_by_cell;
} ax_group_layout;

/* One period's work for one group. A batch of no steps at step 0 sets the initial state; its
 * results are the sample at time 0 and the detectors that start above their thresholds. */
typedef struct ax_batch {
    int64_t first_step;
    /* NEURON's t at that step: dt / 2 added twice a step, rounding and all. Mechanisms see this
     * clock, since many compare t with times that lie exactly on a step. */
    double clock_ms;
    int32_t n_steps, n_events, n_deliveries;
    const ax_event *events;        /* Each delivery's by time, then the engine's order for ties. */
    const ax_delivery *deliveries; /* By tile, step, time if is_by_cell, and target. */
    const int32_t *first_delivery; /* n_tiles + 1 entries; not read without deliveries. */
} ax_batch;

typedef struct ax_crossing {
    int32_t steps_done; /* It fired at time (first_step + steps_done) * dt. */
    int32_t cell, detector;
} ax_crossing;

/* A net_event or, with exact timing, a crossing after time 0. Its time is no earlier than that of
 * the event that caused it: half a step before the step that made it, unless a delay of less than a
 * step made that event late. */
typedef struct ax_emission {
    double time_ms;
    int32_t steps_done; /* As a crossing's: 1 in the batch's first step, 0 while initialising. */
    int32_t cell, source;
} ax_emission;

/* The earliest step that failed, and in it the lowest cell with a mechanism's fault (then the least
 * id, line and cause) or, without any, with a voltage beyond the limit: that cell's first node
 * that is not finite, or else its largest. Results from then on mean nothing. */
typedef struct ax_health {
    bool failed;
    int32_t steps_done, cell, node;
    double v_mV;
    int32_t fault; /* An ax_fault_cause. If there is one, these two replace node and v_mV: */
    int32_t mechanism_id, line; /* The line is 0 where none is to blame. */
} ax_health;

/* Valid until the group's next dispatch. */
typedef struct ax_period_results {
    int64_t n_crossings;
    const ax_crossing *crossings; /* In any order. */
    int64_t n_emissions;
    const ax_emission *emissions; /* Likewise. */
    /* A row of n_probes for each sample time after the batch's start, up to and with its end. */
    const double *samples;
    const double *monitored; /* Each monitor's rows, likewise. */
    ax_health health;
    /* In its place where the settings outlast failures: an ax_verdict for each cell, or NULL if all
     * are healthy. A failed cell's results mean nothing from then on, and it may fail again. */
    const unsigned long long *verdicts;
} ax_period_results;

/* A kept connection's values, as a probe's `mechanism`: `index` is the target in the cell, and
 * `column` the connection among that target's. Value k is AX_KEPT_VALUE - k. AX_KEPT_WEIGHT is
 * value 0 too, but writing it also sets what a reset restores. */
enum { AX_KEPT_WEIGHT = -5, AX_KEPT_VALUE = -6 };

/* Since the context was opened. */
typedef struct ax_device_counters {
    int64_t launches, copies, allocations;
} ax_device_counters;

/* Calls on different groups may come from different threads at once. */
typedef struct ax_backend {
    const char *name;

    bool (*open)(const ax_backend_settings *settings, ax_backend_context **out,
                 ax_backend_failure *failure);
    /* After its groups. Like destroy_group it accepts NULL, and what a failed call left. */
    void (*close)(ax_backend_context *context);
    /* What it runs on, such as "avx2". */
    const char *(*processor)(const ax_backend_context *context);
    /* NULL without a device. */
    ax_device_counters (*count_device_calls)(const ax_backend_context *context);

    bool (*create_group)(ax_backend_context *context, const ax_group_spec *spec,
                         ax_backend_group **out, ax_group_layout *layout,
                         ax_backend_failure *failure);
    void (*destroy_group)(ax_backend_group *group);

    /* Takes the next batch, and may overlap the present period. The batch's arrays must not
     * change until it has been collected. Preparing again replaces a batch not yet dispatched. */
    bool (*prepare)(ax_backend_group *group, const ax_batch *batch, ax_backend_failure *failure);
    /* Starts the prepared batch, without waiting. */
    bool (*dispatch)(ax_backend_group *group, ax_backend_failure *failure);
    /* Each task once between dispatch and collect, in any order or at once. */
    bool (*run_host_task)(ax_backend_group *group, int32_t task, int worker,
                          ax_backend_failure *failure);
    bool (*collect)(ax_backend_group *group, ax_period_results *results,
                    ax_backend_failure *failure);

    /* The calls below come between a collect and the next dispatch. A batch that was prepared
     * before them is prepared again. */

    /* Places come by rising cell, and are voltages, fields that are live in their cell, states, or
     * kept values. An output or a membrane current can be read if a probe of the group reads it. */
    bool (*read_values)(ax_backend_group *group, const ax_probe *places, int64_t count,
                        double *values, ax_backend_failure *failure);
    bool (*write_values)(ax_backend_group *group, const ax_probe *places, int64_t count,
                         const double *values, ax_backend_failure *failure);
    /* Takes other numbers for the same structure, and keeps all state. The group's own spec, but
     * without kept_weights; a cell whose pointer differs from the last one given has other
     * parameters, capacitances, leaks or initial fields. The old cell may then be freed. */
    bool (*update_cells)(ax_backend_group *group, const ax_group_spec *spec,
                         ax_backend_failure *failure);
    /* The global_values of the settings' mechanisms have changed. update_cells follows for every
     * group, and then redoes every cell. Back ends use the settings' mechanisms for set-up, since
     * those of lowered cells are the model's. */
    bool (*update_globals)(ax_backend_context *context, ax_backend_failure *failure);
    /* All that changes in a run, cell by cell, in a form that no layout shows in. */
    bool (*read_state)(ax_backend_group *group, struct ax_group_state *state,
                       ax_backend_failure *failure);
    bool (*write_state)(ax_backend_group *group, const struct ax_group_state *state,
                        ax_backend_failure *failure);
} ax_backend;

extern const ax_backend ax_multicore_backend;

/* What a multicore context would run on. NULL on failure. */
const char *ax_multicore_processor(ax_backend_failure *failure);

/* Compiles their kernels for this processor into the cache, as opening a context would. */
bool ax_multicore_compile(const struct ax_mechanism *const *mechanisms, int32_t n_mechanisms,
                          ax_backend_failure *failure);

typedef struct ax_device_info {
    char name[256];
    int32_t major, minor, multiprocessors;
    int32_t pci_domain, pci_bus, pci_device;
    int64_t memory_bytes, shared_bytes_per_block;
} ax_device_info;

/* The one symbol that the GPU plug-in exports, as ax_gpu_plugin. Its first two fields never move,
 * and must equal the library's AX_BACKEND_VERSION and AXIL_VERSION. */
typedef struct ax_plugin {
    int32_t version;
    const char *release;
    const ax_backend *backend;
    /* False, with the reason, if there is no usable device. */
    bool (*count_devices)(int32_t *count, ax_backend_failure *failure);
    bool (*describe_device)(int32_t index, ax_device_info *info, ax_backend_failure *failure);
} ax_plugin;

#endif
