#include "results.h"

#include <errno.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "console.h"
#include "monitor_columns.h"
#include "paths.h"
#include "report.h"

struct ax_results {
    const ax_arguments *arguments;
    const axil_model *model;
    axil_sim *sim;
    int64_t setup_resident_bytes;
    ax_tables *rows;
    ax_result_files files;
    ax_output_file report, ledger;
    ax_mark start;
    double checkpoint_ms; /* Of the last one written, or NaN. */
    bool have_begun, are_continued;
    int begin_status;
    ax_table_file tables[];
};

ax_results *ax_results_create(const ax_arguments *arguments, const axil_model *model,
                              ax_model_digests digests, axil_sim *sim, int64_t setup_resident_bytes)
{
    const ax_result_files files = ax_files_of_model(model, arguments->format);
    ax_results *results = malloc(sizeof *results + (size_t)files.n_tables * sizeof(ax_table_file));
    if (!results)
        return NULL;
    double start_ms = axil_sim_time_ms(sim);
    *results = (ax_results){.arguments = arguments,
                            .model = model,
                            .sim = sim,
                            .setup_resident_bytes = setup_resident_bytes,
                            .rows = ax_tables_create(model),
                            .files = files,
                            .start = {digests, start_ms, start_ms},
                            .checkpoint_ms = NAN};
    for (int64_t i = 0; i < files.n_tables; i++)
        results->tables[i] = (ax_table_file){.format = files.format};
    if (results->rows)
        return results;
    free(results);
    return NULL;
}

void ax_results_destroy(ax_results *results)
{
    if (!results)
        return;
    for (int64_t i = 0; i < results->files.n_tables; i++)
        ax_table_release(&results->tables[i]);
    ax_output_release(&results->ledger);
    ax_output_release(&results->report);
    ax_tables_destroy(results->rows);
    free(results);
}

bool ax_results_have_begun(const ax_results *results)
{
    return results->have_begun;
}

static bool add_names(json_object *object, const char *key, const axil_model *model, axil_list list)
{
    json_object *names = json_object_new_array();
    bool is_whole = ax_json_set(object, key, names);
    for (int64_t i = 0; is_whole && i < axil_model_count(model, list); i++)
        is_whole = ax_json_append(names, json_object_new_string(axil_model_text(model, list, i)));
    return is_whole;
}

static bool add_spike_names(json_object *report, const axil_model *model)
{
    json_object *names = json_object_new_object();
    return ax_json_set(report, "spike_names", names) &&
           add_names(names, "population", model, AXIL_POPULATIONS) &&
           add_names(names, "detector", model, AXIL_DETECTORS);
}

static bool describe_files(const ax_results *results, json_object *report)
{
    const ax_arguments *arguments = results->arguments;
    if (arguments->resume && !(ax_json_set_real(report, "resumed_ms", results->start.time_ms) &&
                               ax_json_set_real(report, "first_ms", results->start.first_ms)))
        return false;
    if (!isnan(results->checkpoint_ms) &&
        !ax_json_set_real(report, "checkpoint_ms", results->checkpoint_ms))
        return false;
    return ax_json_set_text(report, "format", ax_format_name(arguments->format)) &&
           (arguments->format != AX_NPY || (add_spike_names(report, results->model) &&
                                            ax_add_monitor_columns(report, results->model)));
}

/* The caller puts the report. NULL for lack of memory. */
static json_object *save_report(ax_results *results, const char *status, const char *error)
{
    json_object *report = ax_make_report(results->sim, results->setup_resident_bytes);
    const char *text = NULL;
    if (report && describe_files(results, report) && ax_json_set_text(report, "status", status) &&
        (!error || ax_json_set_text(report, "error", error)))
        text = ax_json_format(report);
    if (!text) {
        json_object_put(report);
        return NULL;
    }
    ax_output_replace(&results->report, text);
    return report;
}

static int plan_resuming(ax_results *results, ax_continuation *kept)
{
    const ax_arguments *arguments = results->arguments;
    if (!ax_find_continuation(arguments, &results->files, &results->start, results->rows, kept))
        return ax_no_memory();
    results->start.first_ms = kept->first_ms;
    results->are_continued = !kept->obstacle;
    if (kept->obstacle)
        return ax_set_results_aside(arguments, &results->files, kept->obstacle, &results->report);
    if (kept->drops_rows)
        ax_complain("warning: the results in %s go on beyond the checkpoint; this run replaces "
                    "those after %.15g ms",
                    arguments->out, results->start.time_ms);
    return AX_EXIT_OK;
}

/* Nothing is emptied or removed before every file is open. */
static int open_files(ax_results *results, ax_continuation *kept)
{
    const ax_arguments *arguments = results->arguments;
    const ax_result_files *files = &results->files;
    bool has_ledger = arguments->checkpoint || arguments->resume;
    int status = ax_claim_destination(arguments, &results->report);
    if (status == AX_EXIT_OK && arguments->resume)
        status = plan_resuming(results, kept);
    for (int64_t i = 0; i < files->n_tables && status == AX_EXIT_OK; i++)
        status = ax_open_result(arguments, files, i, &results->tables[i].file);
    if (status == AX_EXIT_OK)
        status = has_ledger
                     ? ax_open_result(arguments, files, AX_LEDGER_FILE, &results->ledger)
                     : ax_remove_file(arguments->out, ax_file_name(files, AX_LEDGER_FILE).text);
    return status == AX_EXIT_OK ? ax_remove_stale_results(arguments, files) : status;
}

static void start_table(ax_results *results, int64_t which, off_t kept_bytes)
{
    ax_table_file *table = &results->tables[which];
    if (which == AX_SPIKES_FILE)
        ax_start_spikes(results->rows, table, kept_bytes);
    else if (which == AX_TRACES_FILE)
        ax_start_traces(results->rows, table, kept_bytes);
    else
        ax_start_monitor(results->model, which - AX_FIRST_MONITOR_FILE, table, kept_bytes);
}

static bool write_mark(ax_results *results, const ax_mark *mark)
{
    return ax_write_mark(&results->ledger, mark, &results->files, results->tables, results->rows);
}

/* The early report marks a run that gets killed, and holds disk space for the final one. */
static void start_files(ax_results *results, const ax_continuation *kept)
{
    ax_output_keep(&results->ledger, kept->ledger_bytes);
    json_object_put(save_report(results, "running", NULL));
    for (int64_t i = 0; i < results->files.n_tables; i++)
        start_table(results, i, kept->table_bytes ? kept->table_bytes[i] : 0);
    /* So that these files can be continued from the same checkpoint once more. */
    const char *resume = results->arguments->resume;
    if (resume && !kept->is_sealed && write_mark(results, &results->start))
        ax_write_seal(&results->ledger, resume);
}

/* Earlier results are replaced only now that the library has accepted everything. */
static void begin_files(ax_results *results)
{
    results->have_begun = true;
    ax_continuation kept = {0};
    results->begin_status = open_files(results, &kept);
    if (results->begin_status == AX_EXIT_OK)
        start_files(results, &kept);
    free(kept.table_bytes);
}

static bool are_open(ax_results *results)
{
    if (!results->have_begun)
        begin_files(results);
    return results->begin_status == AX_EXIT_OK;
}

static const ax_output_file *failed_file(const ax_results *results)
{
    for (int64_t i = 0; i < results->files.n_tables; i++)
        if (results->tables[i].file.error)
            return &results->tables[i].file;
    if (results->report.error)
        return &results->report;
    return results->ledger.error ? &results->ledger : NULL;
}

bool ax_results_save(ax_results *results)
{
    if (!are_open(results))
        return false;
    ax_write_spikes(results->rows, results->sim, &results->tables[AX_SPIKES_FILE]);
    ax_write_traces(results->rows, results->sim, &results->tables[AX_TRACES_FILE]);
    for (int64_t i = AX_FIRST_MONITOR_FILE; i < results->files.n_tables; i++)
        ax_write_monitor(results->rows, results->sim, i - AX_FIRST_MONITOR_FILE,
                         &results->tables[i]);
    return !failed_file(results);
}

bool ax_results_mark(ax_results *results, bool is_complete)
{
    if (!are_open(results))
        return false;
    /* Spikes that came during the run are settled. Among those that its end released may be some
     * that a longer run would have put after spikes still to come. */
    if (is_complete && !ax_hold_waiting_spikes(results->rows, results->sim))
        return ax_output_fail(&results->tables[AX_SPIKES_FILE].file, ENOMEM);
    ax_mark mark = results->start;
    mark.time_ms = axil_sim_time_ms(results->sim);
    return ax_results_save(results) && write_mark(results, &mark);
}

void ax_results_seal(ax_results *results)
{
    results->checkpoint_ms = axil_sim_time_ms(results->sim);
    ax_write_seal(&results->ledger, results->arguments->checkpoint);
}

static void print_files(const ax_results *results, json_object *report)
{
    const ax_arguments *arguments = results->arguments;
    if (arguments->resume)
        printf("Resumed    at %s ms, from %s\n", ax_json_text(report, "resumed_ms"),
               arguments->resume);
    printf("Results    ");
    for (int64_t i = 0; i < results->files.n_tables; i++)
        printf("%s%s", i > 0 ? ", " : "", ax_file_name(&results->files, i).text);
    printf(" and report.json in %s\n", arguments->out);
    if (results->are_continued)
        printf("           They continue the earlier ones, from %s ms.\n",
               ax_json_text(report, "first_ms"));
    else if (arguments->resume)
        printf("           They start at the checkpoint's time, %s ms, and lack all before it.\n",
               ax_json_text(report, "first_ms"));
    if (arguments->checkpoint)
        printf("Checkpoint %s\n", arguments->checkpoint);
}

static void tell_early_end(const ax_results *results, json_object *report, const char *how,
                           bool can_go_on)
{
    const ax_arguments *arguments = results->arguments;
    const char *time_ms = ax_json_text(report, "time_ms");
    if (isnan(results->checkpoint_ms) || !can_go_on)
        ax_complain("%s at %s ms; the results so far are in %s", how, time_ms, arguments->out);
    else
        ax_complain("%s at %s ms; the results so far are in %s, and --resume %s goes on from %s ms",
                    how, time_ms, arguments->out, arguments->checkpoint,
                    ax_json_text(report, "checkpoint_ms"));
}

/* True if no copy is left. */
static bool tell_stopped_copies(json_object *report)
{
    enum { MOST_TOLD = 5 };
    json_object *stopped = ax_json_member(report, "stopped");
    size_t count = ax_json_length(stopped);
    for (size_t i = 0; i < count && i < MOST_TOLD; i++) {
        json_object *stop = json_object_array_get_idx(stopped, i);
        ax_complain("warning: copy %lld stopped: %s", ax_json_whole(stop, "copy"),
                    ax_json_text(stop, "error"));
    }
    if (count > MOST_TOLD)
        ax_complain("warning: so did %zu more, which report.json lists", count - MOST_TOLD);
    return count > 0 && (long long)count == ax_json_whole(report, "copies");
}

static void finish_tables(ax_results *results)
{
    ax_results_save(results);
    ax_write_held_spikes(results->rows, &results->tables[AX_SPIKES_FILE]);
    for (int64_t i = 0; i < results->files.n_tables; i++)
        ax_table_close(&results->tables[i]);
    ax_output_close(&results->ledger);
}

int ax_results_conclude(ax_results *results, bool is_interrupted, const char *failure)
{
    if (!are_open(results))
        return results->begin_status;
    finish_tables(results);
    json_object *early = ax_make_report(results->sim, 0);
    bool is_no_copy_left = tell_stopped_copies(early);
    if (is_no_copy_left && !failure)
        failure = "every copy has stopped";
    json_object_put(early);
    const ax_output_file *unwritten = failed_file(results);
    const char *error = unwritten ? strerror(unwritten->error) : failure;
    const char *unless_failed = is_interrupted ? "interrupted" : "completed";
    json_object *report = save_report(results, error ? "failed" : unless_failed, error);
    ax_output_close(&results->report);
    unwritten = failed_file(results);

    if (failure)
        ax_complain("%s", failure);
    if (unwritten) {
        ax_complain("%s: cannot write: %s; the results are incomplete", unwritten->path,
                    strerror(unwritten->error));
    } else if (!report) {
        return ax_no_memory();
    } else if (failure || is_interrupted) {
        tell_early_end(results, report, failure ? "failed" : "interrupted", !is_no_copy_left);
    } else if (!results->arguments->quiet) {
        ax_print_summary(report, axil_model_count(results->model, AXIL_DETECTORS) > 0);
        print_files(results, report);
    } else if (results->arguments->dry_run_ranks > 0) {
        ax_complain("warning: this was a dry run, so its results are not the model's");
    }
    json_object_put(report);
    return unwritten || failure ? AX_EXIT_FAILED : AX_EXIT_OK;
}
