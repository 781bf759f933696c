/* axil run: simulates a model, and streams its results to files. */
#include <math.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>

#include "commands.h"
#include "console.h"
#include "destination.h"
#include "progress.h"
#include "report.h"
#include "tables.h"

typedef struct run_state {
    const ax_arguments *arguments;
    axil_model *model;
    axil_sim *sim;
    int64_t setup_resident_bytes;
    ax_progress bar;
    ax_tables *tables;
    ax_output_file files[AX_N_FILES];
    bool files_begun;
    int open_status;
} run_state;

/* Atomic, since any of the simulation's threads may receive the signal. */
static atomic_int stop_signal;

static void request_stop(int number)
{
    stop_signal = number;
}

static void catch_signals(void)
{
    struct sigaction stop = {.sa_handler = request_stop, .sa_flags = SA_RESTART}, hang_up;
    sigaction(SIGINT, &stop, NULL);
    sigaction(SIGTERM, &stop, NULL);
    if (sigaction(SIGHUP, NULL, &hang_up) == 0 && hang_up.sa_handler != SIG_IGN)
        sigaction(SIGHUP, &stop, NULL);
    /* These two would kill the process in the middle of a row; ignored, they fail the write. */
    (void)signal(SIGXFSZ, SIG_IGN);
    (void)signal(SIGPIPE, SIG_IGN);
}

/* The caller puts the report. NULL for lack of memory. */
static json_object *save_report(run_state *run, const char *status, const char *error)
{
    json_object *report = ax_make_report(run->sim, run->setup_resident_bytes);
    const char *text = NULL;
    if (report && ax_json_set(report, "status", json_object_new_string(status)) &&
        (!error || ax_json_set(report, "error", json_object_new_string(error))))
        text = ax_json_format(report);
    if (!text) {
        json_object_put(report);
        return NULL;
    }
    ax_output_replace(&run->files[AX_REPORT_FILE], text);
    return report;
}

/* Earlier results are replaced only now that the library has accepted everything. The early
 * report marks a run that gets killed, and holds disk space for the final one. */
static void begin_files(run_state *run)
{
    run->files_begun = true;
    run->open_status = ax_open_destination(run->arguments->out, run->files);
    if (run->open_status != AX_EXIT_OK)
        return;
    json_object_put(save_report(run, "running", NULL));
    ax_write_spike_header(&run->files[AX_SPIKES_FILE]);
    ax_write_trace_header(run->tables, &run->files[AX_TRACES_FILE]);
}

static const ax_output_file *failed_file(const run_state *run)
{
    for (int i = 0; i < AX_N_FILES; i++)
        if (run->files[i].error)
            return &run->files[i];
    return NULL;
}

static bool save_results(run_state *run)
{
    if (!run->files_begun)
        begin_files(run);
    if (run->open_status != AX_EXIT_OK)
        return false;
    ax_write_spikes(run->tables, run->sim, &run->files[AX_SPIKES_FILE]);
    ax_write_traces(run->tables, run->sim, &run->files[AX_TRACES_FILE]);
    return !failed_file(run);
}

static int32_t on_progress(axil_sim *sim, double time_ms, void *context)
{
    (void)sim;
    run_state *run = context;
    if (!save_results(run))
        return 1;
    ax_progress_draw(&run->bar, time_ms);
    return stop_signal != 0;
}

static int load_model(run_state *run)
{
    const axil_model_options options = ax_model_options(run->arguments);
    axil_error *error = NULL;
    axil_status outcome = axil_model_load(run->arguments->input, &options, &run->model, &error);
    if (outcome != AXIL_OK)
        return ax_exit_for(outcome, error);
    ax_print_warnings(run->model);
    return ax_protect_inputs(run->arguments->out, run->model);
}

static int create_simulation(run_state *run)
{
    const ax_arguments *arguments = run->arguments;
    const axil_sim_options options = {.size = sizeof options,
                                      .dt_ms = arguments->dt_ms,
                                      .threads = arguments->threads,
                                      .group_size = arguments->group_size,
                                      .backend = arguments->backend,
                                      .progress = on_progress,
                                      .progress_context = run};
    if (!arguments->quiet)
        run->bar = ax_announce_compiling(run->model);
    axil_error *error = NULL;
    axil_status outcome = axil_sim_create(run->model, &options, &run->sim, &error);
    ax_progress_erase(&run->bar);
    return ax_exit_for(outcome, error);
}

/* Writes the final report, and tells how the run ended. `failure` is the library's, or NULL. */
static int conclude(run_state *run, bool interrupted, const char *failure)
{
    const char *folder = run->arguments->out;
    ax_output_close(&run->files[AX_SPIKES_FILE]);
    ax_output_close(&run->files[AX_TRACES_FILE]);
    const ax_output_file *unwritten = failed_file(run);
    const char *error = unwritten ? strerror(unwritten->error) : failure;
    const char *unless_failed = interrupted ? "interrupted" : "completed";
    json_object *report = save_report(run, error ? "failed" : unless_failed, error);
    ax_output_close(&run->files[AX_REPORT_FILE]);
    unwritten = failed_file(run);

    int status = AX_EXIT_FAILED;
    if (failure)
        ax_complain("%s", failure);
    if (unwritten) {
        ax_complain("%s: cannot write: %s; the results are incomplete", unwritten->path,
                    strerror(unwritten->error));
    } else if (!report) {
        status = ax_no_memory();
    } else if (failure || interrupted) {
        ax_complain("%s at %s ms; the results so far are in %s", failure ? "failed" : "interrupted",
                    ax_json_text(report, "time_ms"), folder);
        status = failure ? AX_EXIT_FAILED : 128 + stop_signal;
    } else {
        if (!run->arguments->quiet) {
            ax_print_summary(report);
            printf("Results    spikes.csv, traces.csv and report.json in %s\n", folder);
        }
        status = AX_EXIT_OK;
    }
    json_object_put(report);
    return status;
}

static int simulate(run_state *run)
{
    double tstop_ms = run->arguments->tstop_ms;
    if (isnan(tstop_ms))
        tstop_ms = axil_model_tstop_ms(run->model);
    if (!run->arguments->quiet)
        run->bar = ax_progress_start(tstop_ms);
    catch_signals();
    axil_error *error = NULL;
    axil_status outcome = axil_sim_run(run->sim, tstop_ms, &error);
    ax_progress_erase(&run->bar);
    if (outcome == AXIL_E_INPUT && !run->files_begun)
        return ax_exit_for(outcome, error);

    save_results(run);
    bool cancelled = outcome == AXIL_E_CANCELLED;
    const char *failure = outcome == AXIL_OK || cancelled ? NULL : axil_error_message(error);
    int status = run->open_status;
    if (status == AX_EXIT_OK)
        status = conclude(run, cancelled, failure);
    axil_error_destroy(error);
    return status;
}

int ax_run(const ax_arguments *arguments)
{
    if (ax_is_morphology_file(arguments->input))
        return ax_refuse("%s is a morphology; run needs a model file (JSON) that names it, and "
                         "'axil inspect' describes it",
                         arguments->input);
    if (ax_is_mod_file(arguments->input))
        return ax_refuse("%s is a mechanism; run needs a model file (JSON) that names it, and "
                         "'axil mod' describes it",
                         arguments->input);
    int64_t start_bytes = ax_resident_bytes();
    int status = ax_check_destination(arguments->out);
    if (status != AX_EXIT_OK)
        return status;

    run_state run = {.arguments = arguments};
    status = load_model(&run);
    if (status == AX_EXIT_OK)
        status = create_simulation(&run);
    if (status == AX_EXIT_OK) {
        run.setup_resident_bytes = ax_resident_bytes() - start_bytes;
        run.tables = ax_tables_create(run.model);
        status = run.tables ? simulate(&run) : ax_no_memory();
    }
    for (int i = 0; i < AX_N_FILES; i++)
        ax_output_release(&run.files[i]);
    ax_tables_destroy(run.tables);
    axil_sim_destroy(run.sim);
    axil_model_destroy(run.model);
    return status;
}
