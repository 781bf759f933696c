/* axil export: writes what a model's rules stand for as tables that other simulators can read. */
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "commands.h"
#include "console.h"
#include "export_model.h"
#include "model_file.h"
#include "paths.h"

enum { MOST_COLUMNS = 8, MOST_LABELS = 4, NAME_BYTES = 64 };

static const char index_name[] = "index.json", model_name[] = "exported.json";

/* One sort of table. There is one for each entry of the model file's `section`, or for each that
 * has one of `keys`. `name` is the selector's key. Files are named by it and the entry's number,
 * never by the user's text. */
typedef struct table_kind {
    const char *name, *section, *keys[MOST_LABELS];
    bool needs_request; /* By --segments. */
    int64_t n_columns;
    ax_column columns[MOST_COLUMNS];
    const char *labels[MOST_LABELS];                         /* The entry's keys for the index. */
    bool (*use_table)(json_object *entry, const char *file); /* NULL: no table can stand there. */
} table_kind;

static const table_kind kinds[] = {
    {.name = "projection",
     .section = "projections",
     .n_columns = 5,
     .columns = {{.name = "source", .is_index = true},
                 {.name = "cell", .is_index = true},
                 {.name = "site", .is_index = true},
                 {.name = "weight"},
                 {.name = "delay"}},
     .labels = {"from", "to", "target", "detector"},
     .use_table = ax_use_edge_table},
    {.name = "spikes",
     .section = "populations",
     .keys = {"poisson", "regular", "spikes"},
     .n_columns = 2,
     .columns = {{.name = "time"}, {.name = "cell", .is_index = true}},
     .use_table = ax_use_spike_table},
    {.name = "drive",
     .section = "drives",
     .n_columns = 3,
     .columns = {{.name = "time"},
                 {.name = "cell", .is_index = true},
                 {.name = "site", .is_index = true}},
     .labels = {"to", "target", "weight"}},
    {.name = "positions",
     .section = "populations",
     .keys = {"positions"},
     .n_columns = 3,
     .columns = {{.name = "x"}, {.name = "y"}, {.name = "z"}},
     .use_table = ax_use_position_table},
    {.name = "segments",
     .section = "populations",
     .needs_request = true,
     .n_columns = 8,
     .columns = {{.name = "cell", .is_index = true},
                 {.name = "x0"},
                 {.name = "y0"},
                 {.name = "z0"},
                 {.name = "x1"},
                 {.name = "y1"},
                 {.name = "z1"},
                 {.name = "diameter"}}},
    {.name = "junction",
     .section = "junctions",
     .n_columns = 3,
     .columns = {{.name = "source", .is_index = true},
                 {.name = "cell", .is_index = true},
                 {.name = "conductance"}},
     .labels = {"from", "to", "at"},
     .use_table = ax_use_junction_table},
    {0},
};

typedef struct table_job {
    const table_kind *kind;
    json_object *entry;
    size_t number;
    const char *population; /* The entry's name, if it has one. */
    char file[NAME_BYTES];
    ax_table_file table;
    int64_t n_rows;
} table_job;

typedef struct export_state {
    const ax_arguments *arguments;
    axil_model *model;
    json_object *source, *index, *tables;
} export_state;

typedef int (*job_fn)(export_state *state, table_job *job);

static int visit(export_state *state, table_job job, job_fn act)
{
    const table_kind *kind = job.kind;
    const ax_word_list *requests = &state->arguments->segments;
    bool has_table = !kind->keys[0] && !kind->needs_request;
    for (int64_t i = 0; kind->needs_request && job.population && i < requests->count; i++)
        has_table |= strcmp(requests->words[i], job.population) == 0;
    for (int i = 0; i < MOST_LABELS && kind->keys[i]; i++)
        has_table |= ax_json_member(job.entry, kind->keys[i]) != NULL;
    job.table.format = state->arguments->format;
    (void)snprintf(job.file, sizeof job.file, "%s-%zu.%s", kind->name, job.number,
                   ax_format_name(job.table.format));
    return has_table ? act(state, &job) : AX_EXIT_OK;
}

static int for_each_table(export_state *state, job_fn act)
{
    int status = AX_EXIT_OK;
    for (const table_kind *kind = kinds; kind->name && status == AX_EXIT_OK; kind++) {
        json_object *section = ax_json_member(state->source, kind->section);
        table_job job = {.kind = kind};
        for (; job.number < ax_json_length(section) && status == AX_EXIT_OK; job.number++) {
            job.entry = json_object_array_get_idx(section, job.number);
            status = visit(state, job, act);
        }
        if (!json_object_is_type(section, json_type_object))
            continue;
        json_object_iter member;
        json_object_object_foreachC(section, member)
        {
            job.population = member.key;
            job.entry = member.val;
            if (status == AX_EXIT_OK)
                status = visit(state, job, act);
            job.number++;
        }
    }
    return status;
}

static int check_table(export_state *state, table_job *job)
{
    return ax_protect_input(state->model, state->arguments->out, job->file);
}

static int32_t take_rows(const double *values, int64_t n_rows, int64_t n_columns, void *context)
{
    table_job *job = context;
    const table_kind *kind = job->kind;
    for (int64_t i = 0; i < n_rows; i++)
        if (!ax_table_add_numbers(&job->table, kind->columns, kind->n_columns,
                                  values + i * n_columns))
            return 1;
    job->n_rows += n_rows;
    return 0;
}

static int fill_table(const export_state *state, table_job *job)
{
    json_object *selector = json_object_new_object();
    const char *text = NULL;
    if (selector && ax_json_set(selector, job->kind->name,
                                job->population ? json_object_new_string(job->population)
                                                : json_object_new_int64((int64_t)job->number)))
        text = ax_json_format(selector);
    axil_error *error = NULL;
    axil_status outcome =
        text ? axil_model_export(state->model, text, take_rows, job, &error) : AXIL_E_MEMORY;
    json_object_put(selector);
    if (!text)
        return ax_no_memory();
    /* The file has failed, and the caller says why. */
    if (outcome == AXIL_E_CANCELLED) {
        axil_error_destroy(error);
        return AX_EXIT_OK;
    }
    return ax_exit_for(outcome, error);
}

static bool add_to_index(export_state *state, const table_job *job)
{
    json_object *item = json_object_new_object();
    bool is_whole = ax_json_append(state->tables, item) &&
                    ax_json_set_text(item, "file", job->file) &&
                    ax_json_set_text(item, "kind", job->kind->name) &&
                    ax_json_set(item, "rows", json_object_new_int64(job->n_rows)) &&
                    (!job->population || ax_json_set_text(item, "population", job->population));
    for (int i = 0; is_whole && i < MOST_LABELS && job->kind->labels[i]; i++) {
        json_object *value = ax_json_member(job->entry, job->kind->labels[i]);
        is_whole = !value || ax_json_set(item, job->kind->labels[i], json_object_get(value));
    }
    return is_whole;
}

static void print_table(const table_job *job)
{
    printf("%-20s %12lld row%-1s  ", job->file, (long long)job->n_rows, ax_plural(job->n_rows));
    if (job->population)
        printf("%s", job->population);
    if (ax_json_member(job->entry, "from"))
        printf("%s -> ", ax_json_text(job->entry, "from"));
    printf("%s", ax_json_text(job->entry, "to"));
    if (ax_json_member(job->entry, "target"))
        printf(".%s", ax_json_text(job->entry, "target"));
    printf("\n");
}

static int report_file(const ax_output_file *file, const char *folder)
{
    return file->error ? ax_refuse_path(file->path ? file->path : folder, "write", file->error)
                       : AX_EXIT_OK;
}

static int write_table(export_state *state, table_job *job)
{
    const table_kind *kind = job->kind;
    const char *folder = state->arguments->out;
    int status = AX_EXIT_OK;
    if (ax_output_open(&job->table.file, folder, job->file) &&
        ax_table_start(&job->table, kind->columns, kind->n_columns, 0))
        status = fill_table(state, job);
    ax_table_close(&job->table);
    if (status == AX_EXIT_OK)
        status = report_file(&job->table.file, folder);
    /* A part of a table would pass for all of it. */
    if (status != AX_EXIT_OK && job->table.file.is_regular)
        (void)unlink(job->table.file.path);
    ax_table_release(&job->table);
    if (status != AX_EXIT_OK)
        return status;
    if (!add_to_index(state, job) || (kind->use_table && !kind->use_table(job->entry, job->file)))
        return ax_no_memory();
    if (!state->arguments->quiet)
        print_table(job);
    return AX_EXIT_OK;
}

static int write_json(const char *folder, const char *name, json_object *object)
{
    const char *text = ax_json_format(object);
    if (!text)
        return ax_no_memory();
    ax_output_file file = {0};
    if (ax_output_open(&file, folder, name))
        ax_output_replace(&file, text);
    ax_output_close(&file);
    int status = report_file(&file, folder);
    ax_output_release(&file);
    return status;
}

/* An index may have been edited, so only names that an export gives are believed. */
static bool is_table_name(const char *name)
{
    for (const table_kind *kind = kinds; kind->name; kind++) {
        size_t length = strlen(kind->name);
        if (strncmp(name, kind->name, length) != 0 || name[length] != '-')
            continue;
        const char *ending = name + length + 1 + strspn(name + length + 1, "0123456789");
        return *ending == '.' && ax_find_format(ending + 1) != AX_N_FORMATS;
    }
    return false;
}

/* Once it is certain that none is an input, removes what an earlier export left. */
static int clear_folder(export_state *state)
{
    const char *folder = state->arguments->out;
    json_object *earlier = ax_json_read(ax_join_path(folder, index_name).text);
    json_object *tables = ax_json_member(earlier, "tables");
    int status = for_each_table(state, check_table);
    for (int removes = 0; removes <= 1; removes++) {
        for (size_t i = 0; i < 2 + ax_json_length(tables) && status == AX_EXIT_OK; i++) {
            const char *name = i == 0 ? index_name : model_name;
            if (i >= 2)
                name = ax_json_text(json_object_array_get_idx(tables, i - 2), "file");
            if (i < 2 || is_table_name(name))
                status = removes ? ax_remove_file(folder, name)
                                 : ax_protect_input(state->model, folder, name);
        }
    }
    json_object_put(earlier);
    return status;
}

static int32_t stop_at_once(const double *values, int64_t n_rows, int64_t n_columns, void *context)
{
    (void)values;
    (void)n_rows, (void)n_columns;
    (void)context;
    return 1;
}

/* The library refuses a population before its first row, so the folder can still be left alone. */
static int check_segments(const axil_model *model, const char *population)
{
    static const char place[] = "segments: ";
    json_object *selector = json_object_new_object();
    const char *text = selector && ax_json_set_text(selector, "segments", population)
                           ? ax_json_format(selector)
                           : NULL;
    axil_error *error = NULL;
    axil_status outcome =
        text ? axil_model_export(model, text, stop_at_once, NULL, &error) : AXIL_E_MEMORY;
    json_object_put(selector);
    int status = outcome == AXIL_E_MEMORY ? ax_no_memory() : AX_EXIT_OK;
    if (outcome == AXIL_E_INPUT) {
        const char *message = axil_error_message(error), *found = strstr(message, place);
        status =
            ax_refuse("--segments %s: %s", population, found ? found + strlen(place) : message);
    }
    axil_error_destroy(error);
    return status;
}

static bool start_index(export_state *state)
{
    json_object *index = state->index = json_object_new_object();
    if (!index || !ax_json_set_text(index, "version", axil_version()) ||
        !ax_json_set_text(index, "format", ax_format_name(state->arguments->format)) ||
        !ax_json_set_real(index, "tstop_ms", axil_model_tstop_ms(state->model)) ||
        !ax_json_set_text(index, "model", model_name))
        return false;
    state->tables = json_object_new_array();
    return ax_json_set(index, "tables", state->tables);
}

/* The index comes last, and so shows that the export is complete. */
static int write_all(export_state *state)
{
    const ax_arguments *arguments = state->arguments;
    int status = start_index(state) ? ax_detach_model(state->source, arguments) : ax_no_memory();
    if (status == AX_EXIT_OK)
        status = ax_make_folders(arguments->out);
    if (status == AX_EXIT_OK)
        status = clear_folder(state);
    if (status == AX_EXIT_OK)
        status = for_each_table(state, write_table);
    if (status == AX_EXIT_OK)
        status = write_json(arguments->out, model_name, state->source);
    if (status == AX_EXIT_OK)
        status = write_json(arguments->out, index_name, state->index);
    long long n_tables = (long long)ax_json_length(state->tables);
    if (status == AX_EXIT_OK && !arguments->quiet)
        printf("Wrote %lld table%s, %s and %s to %s\n", n_tables, ax_plural(n_tables), index_name,
               model_name, arguments->out);
    return status;
}

int ax_export(const ax_arguments *arguments)
{
    /* Ignored, this fails the write and does not end the process without a word. */
    (void)signal(SIGXFSZ, SIG_IGN);
    export_state state = {.arguments = arguments};
    int status = ax_check_folder("--out", arguments->out);
    if (status == AX_EXIT_OK)
        status = ax_load_model(arguments, 0, &state.model, &state.source);
    for (int64_t i = 0; i < arguments->segments.count && status == AX_EXIT_OK; i++)
        status = check_segments(state.model, arguments->segments.words[i]);
    if (status == AX_EXIT_OK)
        status = write_all(&state);
    json_object_put(state.index);
    json_object_put(state.source);
    axil_model_destroy(state.model);
    return status;
}
