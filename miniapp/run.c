/* axil run: simulates a model, and streams its results to files. Every rank takes the same path
 * through this file, so what one finds out alone is shared before any acts on it. */
#include <errno.h>
#include <signal.h>
#include <stdatomic.h>
#include <string.h>
#include <unistd.h>

#include "commands.h"
#include "console.h"
#include "model_file.h"
#include "progress.h"
#include "report.h"
#include "results.h"

typedef struct run_state {
    const ax_arguments *arguments;
    axil_ranks *ranks;
    bool writes; /* This is rank 0. */
    axil_model *model;
    ax_model_digests digests;
    axil_sim *sim;
    ax_progress bar;
    ax_results *results; /* NULL on other ranks. */
    double stage_start_seconds;
    int agreed_signal;
} run_state;

/* mpirun passes SIGUSR1 on without killing the ranks a moment later, as it does after SIGTERM. */
static const int stop_signals[] = {SIGINT, SIGTERM, SIGHUP, SIGUSR1};
enum { N_STOP_SIGNALS = sizeof stop_signals / sizeof *stop_signals };

/* Atomic, since any of the simulation's threads may receive the signal. */
static atomic_int stop_signal;

static void request_stop(int number)
{
    stop_signal = number;
}

static void catch_signals(void)
{
    const struct sigaction stop = {.sa_handler = request_stop, .sa_flags = SA_RESTART};
    struct sigaction hang_up;
    bool is_detached = sigaction(SIGHUP, NULL, &hang_up) != 0 || hang_up.sa_handler == SIG_IGN;
    for (int i = 0; i < N_STOP_SIGNALS; i++)
        if (stop_signals[i] != SIGHUP || !is_detached)
            sigaction(stop_signals[i], &stop, NULL);
    /* These two would kill the process in the middle of a row; ignored, they fail the write. */
    (void)signal(SIGXFSZ, SIG_IGN);
    (void)signal(SIGPIPE, SIG_IGN);
}

/* A signal that any rank has received, or zero. */
static int agree_on_signal(axil_ranks *ranks)
{
    int received = stop_signal;
    for (int i = 0; i < N_STOP_SIGNALS; i++)
        if (ax_on_any_rank(ranks, received == stop_signals[i]))
            return stop_signals[i];
    return 0;
}

static bool is_checkpoint_due(const run_state *run)
{
    double interval_seconds = run->arguments->checkpoint_seconds;
    return interval_seconds > 0 && ax_wall_seconds() - run->stage_start_seconds >= interval_seconds;
}

static int32_t on_progress(axil_sim *sim, double time_ms, void *context)
{
    (void)sim;
    run_state *run = context;
    if (!run->writes)
        return stop_signal != 0;
    if (!ax_results_save(run->results))
        return 1;
    ax_progress_draw(&run->bar, time_ms);
    return stop_signal != 0 || is_checkpoint_due(run);
}

static int load_model(run_state *run)
{
    const ax_arguments *arguments = run->arguments;
    bool needs_digests = run->writes && (arguments->checkpoint || arguments->resume);
    json_object *source = NULL;
    int status = ax_load_model(arguments, axil_ranks_count(run->ranks), &run->model,
                               needs_digests ? &source : NULL);
    if (source && status == AX_EXIT_OK && !ax_digest_model(source, run->model, &run->digests))
        status = ax_no_memory();
    json_object_put(source);
    return status == AX_EXIT_OK && run->writes ? ax_protect_inputs(arguments, run->model) : status;
}

static int create_simulation(run_state *run)
{
    const ax_arguments *arguments = run->arguments;
    const axil_sim_options options = {.size = sizeof options,
                                      .threads = arguments->threads,
                                      .group_size = arguments->group_size,
                                      .backend = arguments->backend,
                                      .progress = on_progress,
                                      .progress_context = run,
                                      .ranks = run->ranks};
    if (!arguments->quiet)
        run->bar = ax_announce_compiling(run->model);
    axil_error *error = NULL;
    axil_status outcome = axil_sim_create(run->model, &options, &run->sim, &error);
    ax_progress_erase(&run->bar);
    if (outcome == AXIL_OK && arguments->resume)
        outcome = axil_sim_resume(run->sim, arguments->resume, &error);
    return ax_exit_for(outcome, error);
}

static int create_results(run_state *run, int64_t start_bytes)
{
    if (!run->writes)
        return AX_EXIT_OK;
    run->results = ax_results_create(run->arguments, run->model, run->digests, run->sim,
                                     ax_resident_bytes() - start_bytes);
    return run->results ? AX_EXIT_OK : ax_no_memory();
}

/* False on every rank if the results could not be written. */
static bool save_stage(run_state *run, bool is_complete)
{
    bool is_saved = true;
    if (run->writes)
        is_saved = run->arguments->checkpoint ? ax_results_mark(run->results, is_complete)
                                              : ax_results_save(run->results);
    return !ax_on_any_rank(run->ranks, !is_saved);
}

static axil_status write_checkpoint(run_state *run, axil_error **error)
{
    axil_status outcome = axil_sim_checkpoint(run->sim, run->arguments->checkpoint, error);
    if (outcome == AXIL_OK && run->writes)
        ax_results_seal(run->results);
    return outcome;
}

/* Checkpoints on the way are made by cancelling and continuing, which leaves no trace in the
 * results. AXIL_E_CANCELLED, for a signal or a file that failed, comes without an error. */
static axil_status run_stages(run_state *run, double tstop_ms, axil_error **error)
{
    for (;;) {
        run->stage_start_seconds = ax_wall_seconds();
        axil_status outcome = axil_sim_run(run->sim, tstop_ms, error);
        if (outcome != AXIL_OK && outcome != AXIL_E_CANCELLED)
            return outcome;
        axil_error_destroy(*error);
        *error = NULL;
        if (!save_stage(run, outcome == AXIL_OK))
            return AXIL_E_CANCELLED;
        axil_status written = run->arguments->checkpoint ? write_checkpoint(run, error) : AXIL_OK;
        if (written != AXIL_OK || outcome == AXIL_OK)
            return written;
        run->agreed_signal = agree_on_signal(run->ranks);
        if (run->agreed_signal)
            return AXIL_E_CANCELLED;
    }
}

static int conclude(run_state *run, axil_status outcome, const axil_error *error)
{
    const char *failure = error ? axil_error_message(error) : NULL;
    if (failure && outcome == AXIL_E_INPUT && !ax_results_have_begun(run->results))
        return ax_refuse("%s", failure);
    return ax_results_conclude(run->results, outcome == AXIL_E_CANCELLED, failure);
}

static int simulate(run_state *run)
{
    double tstop_ms = axil_model_tstop_ms(run->model);
    if (!run->arguments->quiet)
        run->bar = ax_progress_start(axil_sim_time_ms(run->sim), tstop_ms);
    catch_signals();
    axil_error *error = NULL;
    axil_status outcome = run_stages(run, tstop_ms, &error);
    ax_progress_erase(&run->bar);
    int status = ax_agree(run->ranks, run->writes ? conclude(run, outcome, error) : AX_EXIT_OK);
    axil_error_destroy(error);
    return status == AX_EXIT_OK && run->agreed_signal ? 128 + run->agreed_signal : status;
}

/* One command line serves a job's first launch and every later one. */
static ax_arguments settle_resuming(ax_arguments arguments)
{
    if (arguments.checkpoint && arguments.resume &&
        strcmp(arguments.resume, arguments.checkpoint) == 0 &&
        access(arguments.resume, F_OK) != 0 && errno == ENOENT) {
        ax_complain("there is no %s yet, so the run starts at time 0", arguments.resume);
        arguments.resume = NULL;
    }
    return arguments;
}

int ax_run(const ax_arguments *given, axil_ranks *ranks)
{
    const ax_arguments settled = settle_resuming(*given), *arguments = &settled;
    int64_t start_bytes = ax_resident_bytes();
    run_state run = {
        .arguments = arguments, .ranks = ranks, .writes = axil_ranks_index(ranks) == 0};
    int status = ax_agree(ranks, run.writes ? ax_check_destination(arguments) : AX_EXIT_OK);
    if (status == AX_EXIT_OK)
        status = ax_agree(ranks, load_model(&run));
    if (status == AX_EXIT_OK)
        status = create_simulation(&run);
    if (status == AX_EXIT_OK)
        status = ax_agree(ranks, create_results(&run, start_bytes));
    if (status == AX_EXIT_OK)
        status = simulate(&run);
    ax_results_destroy(run.results);
    axil_sim_destroy(run.sim);
    axil_model_destroy(run.model);
    return status;
}
