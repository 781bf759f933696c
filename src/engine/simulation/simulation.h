/* A simulation: everything that changes while a model runs. */
#ifndef AX_ENGINE_SIMULATION_SIMULATION_H
#define AX_ENGINE_SIMULATION_SIMULATION_H

#include "engine/events/batch.h"
#include "engine/events/steps.h"
#include "engine/ranks/exchange.h"
#include "engine/ranks/share.h"
#include "engine/simulation/changes.h"
#include "engine/simulation/feed.h"
#include "engine/simulation/held.h"
#include "engine/simulation/queue.h"
#include "support/pool.h"

/* Some cells of one copy, and the connections into them. All groups of their copies share it. */
typedef struct ax_circuit {
    _Alignas(AX_CACHE_LINE_BYTES) ax_connections connections;
    int32_t n_cells, n_groups;
    const ax_cell_ref *cells;
    struct ax_group *groups;
    double *shared_values; /* By connection, as of the last meeting; see learning.h. Or NULL. */
} ax_circuit;

/* Cells that a back end advances together, and the events on their way to them. */
typedef struct ax_group {
    /* Aligned, since neighbouring groups are written by different threads. */
    _Alignas(AX_CACHE_LINE_BYTES) ax_backend_group *lowered;
    ax_group_layout layout;
    int32_t n_cells, n_probes;
    const ax_cell_ref *cells;
    const ax_probe *probes;
    const int32_t *probe_trace; /* The trace that each probe feeds. */
    ax_instrument_specs instruments;

    ax_circuit *circuit;
    ax_copies copies;
    const int32_t *origin;       /* By cell: the circuit's. NULL without an ensemble. */
    const int32_t *first_target; /* By cell. */
    ax_arena arena;

    ax_calendar calendar;
    ax_batch_scratch scratch;
    ax_batch_buffer buffers[2]; /* One is prepared while the back end reads the other. */
    ax_period_results results;
} ax_group;

static inline int32_t ax_origin_of(const ax_group *group, int32_t cell)
{
    return group->origin ? group->origin[cell] : cell;
}

/* The first failure in an ensemble's copy. */
typedef struct ax_stop {
    int64_t step;     /* At which it showed; AX_NEVER while the copy runs. */
    uint64_t verdict; /* Without its step. */
    int32_t cell;     /* Its number. */
} ax_stop;

enum { AX_ELSEWHERE = -1 };

typedef struct ax_cell_place {
    int32_t group, index; /* The group is AX_ELSEWHERE for another rank's cell. */
} ax_cell_place;

enum { AX_PREPARE_TASK = -1 };

typedef struct ax_task {
    int32_t group;
    int32_t host_task; /* Or AX_PREPARE_TASK. */
} ax_task;

typedef struct ax_unsent_spike {
    ax_spike spike;
    /* A crossing's step, or the earliest that an emission's events may be delivered in. */
    int64_t step;
    bool is_emitted;
} ax_unsent_spike;

typedef struct ax_worker_times {
    _Alignas(AX_CACHE_LINE_BYTES) double integrate_seconds;
    double events_seconds;
} ax_worker_times;

/* Since the last reset. */
typedef struct ax_totals {
    int64_t periods, spikes, samples, events;
    double run_seconds;
    double backend_seconds; /* Dispatching and collecting, which is where a device is awaited. */
    double exchange_seconds, progress_seconds;
    ax_exchange_totals exchange;
    /* Over the ranks, as of the last run's end. */
    int64_t events_elsewhere;
    double mean_wait_seconds;
} ax_totals;

struct axil_sim {
    const axil_model *model;
    ax_arena arena;
    ax_pool *pool;
    axil_ranks *ranks;          /* NULL if this process is alone. */
    struct ax_sharing *sharing; /* Likewise. */
    axil_progress_fn progress;
    void *progress_context;

    axil_error *gpu_problem; /* Why "auto" passed over a GPU that it wanted. */
    const ax_backend *backend;
    ax_backend_context *context;
    ax_backend_settings settings; /* Periods begin at the multiples of max_period_steps. */
    bool overlapped;              /* The next batch is prepared during a period. */
    bool has_emitters;
    int64_t emitter_delay_steps;  /* The least. */
    double step_cost;             /* A rank's, on average. */
    double most_generated_events; /* In a period. */
    int32_t n_circuits, n_groups;
    ax_circuit *circuits;
    ax_group *groups; /* Circuit by circuit. */
    int32_t first_own_copy, n_own_copies;
    /* By a cell's serial, with groups counted from 1: the pages of other ranks' cells then stay
     * untouched, and take no memory. */
    const ax_cell_place *sparse_places;
    int64_t n_all_groups, n_all_connections; /* On all ranks. */
    int64_t n_tasks;
    const ax_task *tasks; /* One period's, group by group. */

    ax_changes changes;
    /* By projection and cell, where chance decides the counts; filled by access/weights.c. */
    const int64_t **first_rows;

    const struct ax_shared_projection *shared_projections; /* As the ensemble's rules. */
    ax_stop *stops;                                        /* By copy; NULL without an ensemble. */
    int32_t n_stopped;

    int64_t step;
    double clock_ms; /* At that step, as in ax_batch. */
    bool is_running, needs_reset;
    int next_buffer;       /* Which of each group's buffers is not with the back end. */
    int64_t period_events; /* In the batches dispatched last. */
    ax_feed feed;
    ax_fired_list fired;     /* By the groups, in the period collected last. */
    ax_unsent_spike *unsent; /* Fired spikes that the calendars have not had. */
    int64_t n_unsent, unsent_capacity;
    ax_held_spikes held;      /* Those that a later period could still precede. */
    ax_queue spikes, samples; /* For the caller. A sample is a row of all traces. */

    struct ax_monitor_rows *monitors;

    double build_seconds;
    ax_totals totals;
    ax_device_counters calls_at_start;
    ax_worker_times *worker_times;
};

static inline bool ax_is_on_device(const axil_sim *sim)
{
    return sim->backend != &ax_multicore_backend;
}

static inline double ax_time_of_step_ms(const axil_sim *sim, int64_t step)
{
    return (double)step * sim->settings.dt_ms;
}

static inline int64_t ax_step_of_event(const axil_sim *sim, double time_ms)
{
    return ax_event_step(time_ms, sim->settings.dt_ms, sim->settings.exact_timing);
}

static inline ax_cell_place ax_place_of_serial(const axil_sim *sim, int32_t serial)
{
    ax_cell_place place = sim->sparse_places[serial];
    return (ax_cell_place){place.group + AX_ELSEWHERE, place.index};
}

/* The cell is a simulated one. */
static inline ax_cell_place ax_place_of_cell(const axil_sim *sim, ax_cell_ref cell)
{
    return ax_place_of_serial(sim, ax_serial_of_cell(sim->model, cell));
}

static inline ax_cell_place ax_place_of_trace(const axil_sim *sim, const ax_trace *trace)
{
    return ax_place_of_serial(sim, trace->cell * sim->model->n_copies + trace->copy);
}

static inline bool ax_has_stopped(const axil_sim *sim, int32_t copy)
{
    return sim->stops && sim->stops[copy].step != AX_NEVER;
}

/* In one copy. */
static inline int64_t ax_count_own_connections(const axil_sim *sim)
{
    int64_t count = 0;
    for (int32_t i = 0; i < sim->n_circuits; i++)
        count += sim->circuits[i].connections.count;
    return count;
}

/* On average, and with the search in each group counted as one. */
static inline double ax_events_per_spike(const axil_sim *sim)
{
    return (double)sim->model->n_connections / ax_rank_count(sim->ranks) /
               AX_MAX(sim->model->n_sources, 1) +
           sim->n_groups;
}

/* Whether a changed constant also changes the initial state that the simulation is in. */
static inline bool ax_would_initialise(const axil_sim *sim)
{
    return sim->step == 0 && !sim->changes.has_set_state;
}

static inline axil_status ax_backend_error(const axil_sim *sim, const ax_backend_failure *failure,
                                           axil_error **err)
{
    return ax_fail(err, failure->out_of_memory ? AXIL_E_MEMORY : AXIL_E_PLATFORM, "%s back end: %s",
                   sim->backend->name, failure->message);
}

static inline axil_status ax_cancelled(const axil_sim *sim, axil_error **err)
{
    return ax_fail(err, AXIL_E_CANCELLED, "the run was cancelled at %.10g ms",
                   axil_sim_time_ms(sim));
}

/* For a public call that needs a simulation between runs. */
static inline axil_status ax_check_idle(const axil_sim *sim, const char *call, axil_error **err)
{
    if (!sim)
        return ax_fail(err, AXIL_E_INPUT, "%s: sim is NULL", call);
    if (sim->is_running)
        return ax_fail(err, AXIL_E_INPUT, "%s: called from the progress function", call);
    return AXIL_OK;
}

/* simulation.c: at time 0, sets the initial state again. Injected events stay, and results that
 * were taken do not come twice. */
axil_status ax_initialise_again(axil_sim *sim, axil_error **err);

/* groups.c: makes the groups and their tasks on the open back end. */
axil_status ax_create_groups(axil_sim *sim, const ax_share *share, int64_t group_size,
                             axil_error **err);
void ax_destroy_groups(axil_sim *sim);

/* The group's spec as it is now, without the kept connections. Its arrays lie in `scratch`. */
axil_status ax_make_group_spec(const axil_sim *sim, const ax_group *group, ax_arena *scratch,
                               ax_group_spec *out, axil_error **err);

/* run.c: sets the initial state, and stores the results for time 0. */
axil_status ax_initialise_groups(axil_sim *sim, axil_error **err);

/* results.c: stores what the groups returned for the period up to end_step, and moves the
 * simulation there or, if a cell failed, to the last sound step. */
axil_status ax_store_results(axil_sim *sim, int64_t end_step, axil_error **err);

/* At time 0, makes the sample that waits, if one does, show the present values. */
axil_status ax_retake_first_sample(axil_sim *sim, axil_error **err);

/* The samples up to last_step that have not been stored. */
int64_t ax_count_new_samples(const axil_sim *sim, int64_t last_step);

double ax_trace_constant(const axil_sim *sim, int32_t trace);
axil_status ax_read_probes(const axil_sim *sim, const ax_group *group, double *values,
                           axil_error **err);

/* updates.c: ends what each rank changed alone. Afterwards all know whether changes are pending. */
axil_status ax_agree_on_changes(axil_sim *sim, axil_status status, axil_error **err);

/* spikes.c: fills sim->fired. This and the next two are false if memory ran out. */
bool ax_list_fired(axil_sim *sim);

/* Takes the spikes that the period from first_step made up to last_step, for the calendars and the
 * caller. */
bool ax_store_spikes(axil_sim *sim, ax_fired_list *fired, int64_t first_step, int64_t last_step);

/* Lets the caller have the held spikes up to and with that time. */
bool ax_release_spikes(axil_sim *sim, double until_ms);

/* stops.c: what tells all ranks of a verdict. */
ax_fired ax_news_of_failure(const axil_model *model, ax_cell_ref cell, unsigned long long verdict);

/* Takes such news out of the period's spikes, and the spikes that came too late with them. */
void ax_take_failures(axil_sim *sim, ax_fired_list *list, int64_t first_step);

/* Unless it has stopped earlier. */
void ax_stop_copy(axil_sim *sim, int32_t copy, ax_stop stop);
void ax_restart_copies(axil_sim *sim);

void ax_blank_stopped(const axil_sim *sim, int64_t step, double *sample);

/* Leaves the cause in *err. */
axil_status ax_describe_stop(const axil_sim *sim, int32_t copy, axil_error **err);

/* failure.c: the group with the period's first failure, or NULL; and its message. A node of -1
 * is not known. */
const ax_group *ax_first_failed_group(const axil_sim *sim);
axil_status ax_describe_failure(const axil_sim *sim, const ax_health *health, ax_cell_ref cell,
                                int64_t step, axil_error **err);

#endif
