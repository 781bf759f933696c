/* Axil's C interface: load a model, simulate it, and read spikes and samples.
 *
 * The library keeps no global state, and never prints or exits. A call that can fail returns a
 * status and, unless `err` is NULL, stores an error in *err for the caller to destroy. Every
 * destroy accepts NULL. Text is UTF-8.
 *
 * Structs that begin with `size` grow at the end. Write `T x = {.size = sizeof x};`, and zero
 * then selects each field's default. */
#ifndef AXIL_AXIL_H
#define AXIL_AXIL_H

#include <stdint.h>

#if defined(__GNUC__)
#define AXIL_API __attribute__((visibility("default")))
#else
#define AXIL_API
#endif

#ifdef __cplusplus
extern "C" {
#endif

typedef struct axil_error axil_error;
typedef struct axil_model axil_model;
typedef struct axil_ranks axil_ranks;
typedef struct axil_sim axil_sim;
typedef struct axil_tables axil_tables;

typedef int32_t axil_status;
enum {
    AXIL_OK = 0,
    AXIL_E_INPUT = 1,     /* A file, model, option or argument is wrong. */
    AXIL_E_MEMORY = 2,    /* Not enough memory. */
    AXIL_E_NUMERICAL = 3, /* A voltage was not plausible, or a mechanism could not go on. */
    AXIL_E_CANCELLED = 4, /* A function of yours asked to stop. */
    AXIL_E_PLATFORM = 5   /* The operating system or a device failed. */
};

/* Such as "0.1.0". */
AXIL_API const char *axil_version(void);

/* The place and the cause, for people. Valid until the error is destroyed. */
AXIL_API const char *axil_error_message(const axil_error *error);
AXIL_API void axil_error_destroy(axil_error *error);

/* Frees text that a call returned through a `char **`. */
AXIL_API void axil_text_destroy(char *text);

/* A JSON object that lists the CPU and the GPUs found, or says why there are no GPUs. */
AXIL_API axil_status axil_devices_inspect(char **json, axil_error **err);

/* Compiles one NMODL file, down to this processor's machine code in the cache, and describes its
 * mechanism as a JSON object. Several threads may call this at once. */
AXIL_API axil_status axil_mechanism_inspect(const char *path, char **json, axil_error **err);

/* Tables in memory, for connections and spike trains too large to pass as text. Where a model
 * names a CSV file, a table of exactly that name stands in for it, with the same columns. */

AXIL_API axil_status axil_tables_create(axil_tables **out, axil_error **err);
AXIL_API void axil_tables_destroy(axil_tables *tables);

/* Copies one column into a table, which is made if it is new. */
AXIL_API axil_status axil_tables_add(axil_tables *tables, const char *table, const char *column,
                                     const double *values, int64_t count, axil_error **err);

/* Models are immutable: any number of simulations and threads may share one. */

typedef struct axil_model_options {
    uint64_t size;
    int64_t threads; /* For loading; as in axil_sim_options. */
    /* .mod files or folders besides the model's own, relative to the working directory. */
    const char *const *mechanisms;
    int64_t n_mechanisms;
    const axil_tables *tables; /* May be NULL. Not needed once the model is loaded. */
    /* Unless zero, loads the one model that an ensemble varies, from whose checkpoints all copies
     * can go on. */
    int64_t unvaried;
    /* A JSON object of settings that replace those of the model's "run", such as
     * {"dt": 0.01}, or NULL. */
    const char *run;
    /* How many ranks will simulate it, or zero if that is not known. A model that cannot fit in
     * their memory is then refused before the work of loading it, and not by axil_sim_create. */
    int64_t n_ranks;
} axil_model_options;

/* Reads a model file. `options` may be NULL. */
AXIL_API axil_status axil_model_load(const char *path, const axil_model_options *options,
                                     axil_model **out, axil_error **err);

/* Reads a model from JSON text. Paths in it are relative to `folder`, or to the working
 * directory if that is NULL. */
AXIL_API axil_status axil_model_parse(const char *json, const char *folder,
                                      const axil_model_options *options, axil_model **out,
                                      axil_error **err);

/* Simulations hold their own reference, so a model may be destroyed before them. */
AXIL_API void axil_model_destroy(axil_model *model);

AXIL_API double axil_model_tstop_ms(const axil_model *model);

/* Of its ensemble, or 0 if it has none. */
AXIL_API int64_t axil_model_copies(const axil_model *model);

typedef int32_t axil_list;
enum {
    AXIL_POPULATIONS = 1, /* Names, sorted. */
    AXIL_DETECTORS = 2,   /* Labels, sorted. */
    AXIL_TRACES = 3,   /* Names, in the order of `record`; an ensemble has each for all copies. */
    AXIL_WARNINGS = 4, /* What was repaired or has no effect in the input. */
    AXIL_FILES = 5,    /* The path of every file that was read. */
    AXIL_MONITORS = 6  /* Names, in the order of `monitors`. */
};

AXIL_API int64_t axil_model_count(const axil_model *model, axil_list list);

/* Valid as long as the model. NULL if the index is out of range. */
AXIL_API const char *axil_model_text(const axil_model *model, axil_list list, int64_t index);

/* A JSON object that describes cell types, sections, populations and projections. */
AXIL_API axil_status axil_model_inspect(const axil_model *model, char **json, axil_error **err);

/* The values in each sample of one of AXIL_MONITORS: its columns, each for all of an ensemble's
 * copies. -1 if there is no such monitor. */
AXIL_API int64_t axil_model_monitor_width(const axil_model *model, int64_t monitor);

/* A JSON object with its "name", "variable", "unit" (or null) and the names of its "columns". */
AXIL_API axil_status axil_model_monitor_inspect(const axil_model *model, int64_t monitor,
                                                char **json, axil_error **err);

/* Takes n_rows rows of n_columns values; a later release may add columns at the end. A result other
 * than zero cancels the export. */
typedef int32_t (*axil_rows_fn)(const double *values, int64_t n_rows, int64_t n_columns,
                                void *context);

/* Hands over, a few rows at a time, a table that the model's rules stand for. The selector is a
 * JSON object such as {"projection": 0}; the manual lists them, and their columns. */
AXIL_API axil_status axil_model_export(const axil_model *model, const char *selector,
                                       axil_rows_fn take, void *context, axil_error **err);

/* Ranks are processes that share one simulation through MPI. Every rank makes the same calls that
 * return a status, in the same order and with the same arguments, and gets the same status. Spikes
 * and samples go to rank 0 alone. */

typedef struct axil_ranks_options {
    uint64_t size;
    /* The address of an MPI_Comm. With NULL, the ranks are those that an MPI launcher started with
     * this process; without a launcher it is alone, and needs no MPI. */
    const void *communicator;
    /* Above zero, this process plays rank 0 of so many, and the others' spikes are made up. */
    int64_t dry_run_ranks;
} axil_ranks_options;

/* `options` may be NULL. The ranks must outlive their simulations. */
AXIL_API axil_status axil_ranks_create(const axil_ranks_options *options, axil_ranks **out,
                                       axil_error **err);
AXIL_API void axil_ranks_destroy(axil_ranks *ranks);

AXIL_API int64_t axil_ranks_index(const axil_ranks *ranks);
AXIL_API int64_t axil_ranks_count(const axil_ranks *ranks);

/* Shares the outcome of what each rank did alone, such as loading the model. If any failed, all get
 * the status and the message of the lowest that did. `message` may be NULL. */
AXIL_API axil_status axil_ranks_agree(axil_ranks *ranks, axil_status status, const char *message,
                                      axil_error **err);

/* One thread at a time may use a simulation. */

/* Called between integration periods on the thread that called axil_sim_run: about twenty times
 * a second, and sooner when results pile up. It may take spikes and samples and ask for the
 * report, but make no other use of the simulation. A result other than zero cancels the run. */
typedef int32_t (*axil_progress_fn)(axil_sim *sim, double time_ms, void *context);

typedef struct axil_sim_options {
    uint64_t size;
    int64_t threads;     /* n is n; 0 is all cores; -n is all but n, and at least one. */
    int64_t group_size;  /* Cells per group. Zero lets Axil choose. */
    const char *backend; /* "auto" (or NULL), "multicore" or "gpu". */
    axil_progress_fn progress;
    void *progress_context;
    axil_ranks *ranks; /* NULL: this process alone. */
} axil_sim_options;

/* Makes a simulation at time 0, with the sample for that time ready. `options` may be NULL. */
AXIL_API axil_status axil_sim_create(const axil_model *model, const axil_sim_options *options,
                                     axil_sim **out, axil_error **err);
AXIL_API void axil_sim_destroy(axil_sim *sim);

/* Runs to until_ms, rounded to a whole step; it may lie beyond the model's tstop. Stages give
 * the same bits as one run, and a cancelled run can be continued. After AXIL_E_NUMERICAL,
 * AXIL_E_MEMORY or AXIL_E_PLATFORM the results so far can be taken, and running needs a reset. */
AXIL_API axil_status axil_sim_run(axil_sim *sim, double until_ms, axil_error **err);

/* Returns to time 0, and discards events in flight and results not yet taken. */
AXIL_API axil_status axil_sim_reset(axil_sim *sim, axil_error **err);

AXIL_API double axil_sim_time_ms(const axil_sim *sim);

/* Results wait in the simulation until they are taken. */
AXIL_API int64_t axil_sim_spike_count(const axil_sim *sim);
AXIL_API int64_t axil_sim_trace_sample_count(const axil_sim *sim);

/* The caller's arrays, each of `capacity` elements, or NULL if not wanted. */
typedef struct axil_spike_arrays {
    uint64_t size;
    int64_t capacity;
    double *time_ms;
    int32_t *population; /* Index into AXIL_POPULATIONS. */
    int64_t *cell;       /* Index within the population. */
    int32_t *detector;   /* Index into AXIL_DETECTORS. */
    int64_t *copy;       /* Of an ensemble. */
} axil_spike_arrays;

/* Moves the oldest spikes into the arrays, sorted by time, population, cell, detector and copy.
 * Those of net_event are sorted within each run. Returns how many, or -1 if an argument is wrong.
 */
AXIL_API int64_t axil_sim_take_spikes(axil_sim *sim, const axil_spike_arrays *arrays);

/* Moves up to `capacity` of the oldest samples out. Each is one element of time_ms and one row
 * of `values`, with a column for each of AXIL_TRACES. Either array may be NULL. Returns how
 * many, or -1 if an argument is wrong. A model that records nothing makes no samples. */
AXIL_API int64_t axil_sim_take_traces(axil_sim *sim, int64_t capacity, double *time_ms,
                                      double *values);

/* The same two for one of AXIL_MONITORS, whose rows have its width. */
AXIL_API int64_t axil_sim_monitor_sample_count(const axil_sim *sim, int64_t monitor);
AXIL_API int64_t axil_sim_take_monitor(axil_sim *sim, int64_t monitor, int64_t capacity,
                                       double *time_ms, double *values);

/* Between runs, values can be read and changed. A selector is a JSON object in the words of the
 * model file's `record`, such as {"population": "pyr", "on": "apic", "variable": "hh.gnabar"}; the
 * manual lists them. Changes belong to the simulation, never to its model. */

/* Stores how many values the selector names in *count and, if they all fit, the values. */
AXIL_API axil_status axil_sim_get(axil_sim *sim, const char *selector, double *values,
                                  int64_t capacity, int64_t *count, axil_error **err);

/* Takes as many values as the selector names, or one for all. After AXIL_E_INPUT nothing has
 * changed. Parameters and weights outlast a reset; states do not. */
AXIL_API axil_status axil_sim_set(axil_sim *sim, const char *selector, const double *values,
                                  int64_t count, axil_error **err);

/* Adds events at the present time or later: to one synapse, with their weights; or, with NULL for
 * those, as spikes of one given or generated train. A reset discards them. */
AXIL_API axil_status axil_sim_inject(axil_sim *sim, const char *selector, const double *time_ms,
                                     const double *weights, int64_t count, axil_error **err);

/* Makes the spikes of an "external" population from start_ms up to, but not with, stop_ms, by
 * calling axil_sim_emit. It is called about once a period, on the thread that called axil_sim_run,
 * and each span of time is asked for once. A result other than zero cancels the run, and the span
 * is asked for again when that goes on. */
typedef int32_t (*axil_generator_fn)(axil_sim *sim, double start_ms, double stop_ms, void *context);

AXIL_API axil_status axil_sim_set_generator(axil_sim *sim, const char *population,
                                            axil_generator_fn generate, void *context,
                                            axil_error **err);

/* For a generator alone. Spikes may come in any order. With NULL for `copy`, each goes to all of
 * an ensemble's copies. */
AXIL_API axil_status axil_sim_emit(axil_sim *sim, const double *time_ms, const int64_t *cell,
                                   const int64_t *copy, int64_t count, axil_error **err);

/* Between runs, writes all that is needed to go on from the present time. An older file of that
 * name is replaced only by a complete one. */
AXIL_API axil_status axil_sim_checkpoint(axil_sim *sim, const char *path, axil_error **err);

/* Goes to a checkpoint's time and state, and discards results not yet taken. The model and dt must
 * be the same, but for tstop and what is recorded. An ensemble also takes a checkpoint of its
 * unvaried model, for every copy. After AXIL_E_INPUT nothing has changed. */
AXIL_API axil_status axil_sim_resume(axil_sim *sim, const char *path, axil_error **err);

/* A JSON object of counts and timings since the last reset: report.json, without what only
 * the command knows. */
AXIL_API axil_status axil_sim_report(const axil_sim *sim, char **json, axil_error **err);

#ifdef __cplusplus
}
#endif

#endif
