/* axil mod: compiles .mod files, each on its own, and reports on them in the order given. */
#include <dirent.h>
#include <errno.h>
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>

#include "commands.h"
#include "console.h"
#include "mod_listing.h"

enum { MOST_THREADS = 64, STACK_BYTES = 8 << 20 };

typedef struct job {
    char *path;
    char *folder_problem; /* If the path is a folder that gave no files. */
    bool is_done;
    axil_status status;
    char *json;
    axil_error *error;
} job;

typedef struct job_list {
    job *jobs;
    size_t count, capacity;
    atomic_size_t n_started;

    pthread_mutex_t lock; /* Guards the rest, and each job's is_done. */
    size_t n_reported, n_loaded;
    int exit_status;
    json_object *report; /* NULL unless JSON is wanted. */
} job_list;

bool ax_is_mod_file(const char *path)
{
    const char *ending = strrchr(path, '.');
    return ending && strcasecmp(ending, ".mod") == 0;
}

/* Its path is `name`, in `folder` unless that is empty. NULL for lack of memory. */
static job *add_job(job_list *list, const char *folder, const char *name)
{
    if (list->count == list->capacity) {
        job *jobs = reallocarray(list->jobs, 2 * list->capacity + 16, sizeof *jobs);
        if (!jobs)
            return NULL;
        list->jobs = jobs;
        list->capacity = 2 * list->capacity + 16;
    }
    bool needs_slash = *folder && folder[strlen(folder) - 1] != '/';
    char *path = NULL;
    if (asprintf(&path, "%s%s%s", folder, needs_slash ? "/" : "", name) < 0)
        return NULL;
    list->jobs[list->count] = (job){.path = path};
    return &list->jobs[list->count++];
}

static bool add_bad_folder(job_list *list, const char *folder, const char *what, const char *why)
{
    job *added = add_job(list, "", folder);
    char *problem = NULL;
    if (!added || asprintf(&problem, "%s: %s%s", folder, what, why) < 0)
        return false;
    added->folder_problem = problem;
    added->status = AXIL_E_INPUT;
    return true;
}

/* These three choose and order a folder's files as a model's "mechanisms" does. */
static int has_mod_name(const struct dirent *entry)
{
    return entry->d_name[0] != '.' && ax_is_mod_file(entry->d_name);
}

static int compare_entries(const struct dirent **a, const struct dirent **b)
{
    return strcmp((*a)->d_name, (*b)->d_name);
}

static bool add_entry(job_list *list, const char *folder, const char *name)
{
    const job *added = add_job(list, folder, name);
    struct stat facts;
    if (added && stat(added->path, &facts) == 0 && !S_ISREG(facts.st_mode))
        free(list->jobs[--list->count].path);
    return added != NULL;
}

/* False for lack of memory. */
static bool add_path(job_list *list, const char *path)
{
    struct stat facts;
    if (stat(path, &facts) != 0 || !S_ISDIR(facts.st_mode))
        return add_job(list, "", path) != NULL;
    struct dirent **entries = NULL;
    int n_entries = scandir(path, &entries, has_mod_name, compare_entries);
    if (n_entries < 0)
        return add_bad_folder(list, path, "cannot list: ", strerror(errno));
    size_t n_before = list->count;
    bool added = true;
    for (int i = 0; i < n_entries; i++) {
        added = added && add_entry(list, path, entries[i]->d_name);
        free(entries[i]);
    }
    free(entries);
    if (added && list->count == n_before)
        return add_bad_folder(list, path, "this folder holds no .mod files; ",
                              "subfolders are not searched");
    return added;
}

/* Takes over the item. False for lack of memory. */
static bool add_to_report(json_object *report, const char *key, json_object *item)
{
    if (item && json_object_array_add(ax_json_member(report, key), item) == 0)
        return true;
    json_object_put(item);
    return false;
}

static int report_failure(json_object *report, const job *failed)
{
    const char *message =
        failed->folder_problem ? failed->folder_problem : axil_error_message(failed->error);
    (void)fflush(stdout);
    ax_complain("%s\n", message);
    if (report) {
        json_object *failure = json_object_new_object();
        if (!add_to_report(report, "failures", failure) ||
            !ax_json_set(failure, "path", json_object_new_string(failed->path)) ||
            !ax_json_set(failure, "error", json_object_new_string(message)))
            return ax_no_memory();
    }
    return failed->status == AXIL_E_INPUT ? AX_EXIT_USAGE : AX_EXIT_FAILED;
}

static int report_success(json_object *report, const job *loaded)
{
    json_object *mechanism = json_tokener_parse(loaded->json);
    if (!mechanism)
        return ax_no_memory();
    if (report)
        return add_to_report(report, "mechanisms", mechanism) ? AX_EXIT_OK : ax_no_memory();
    ax_print_mechanism(mechanism);
    json_object_put(mechanism);
    return AX_EXIT_OK;
}

/* Reports as far as the first job that is still under way. */
static void report_finished(job_list *list)
{
    while (list->n_reported < list->count && list->jobs[list->n_reported].is_done) {
        const job *next = &list->jobs[list->n_reported++];
        int status = next->status == AXIL_OK ? report_success(list->report, next)
                                             : report_failure(list->report, next);
        list->n_loaded += status == AX_EXIT_OK;
        /* A failure of the machine outranks a bad file, since it leaves files unjudged. */
        if (status != AX_EXIT_OK && list->exit_status != AX_EXIT_FAILED)
            list->exit_status = status;
    }
}

static void *work(void *context)
{
    job_list *list = context;
    for (size_t i; (i = list->n_started++) < list->count;) {
        job *own = &list->jobs[i];
        if (!own->folder_problem)
            own->status = axil_mechanism_inspect(own->path, &own->json, &own->error);
        pthread_mutex_lock(&list->lock);
        own->is_done = true;
        report_finished(list);
        pthread_mutex_unlock(&list->lock);
    }
    return NULL;
}

static int64_t count_cores(void)
{
    cpu_set_t allowed;
    return sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed) : 1;
}

/* A thread that cannot start only leaves more to the others, of which the caller is one. */
static void run_jobs(job_list *list, int64_t threads)
{
    int64_t n_helpers = (threads > 0 ? threads : count_cores() + threads) - 1, n_running = 0;
    pthread_t helpers[MOST_THREADS];
    pthread_attr_t attributes;
    if (pthread_attr_init(&attributes) == 0) {
        /* The compiler recurses, and some systems' default stacks are small. */
        (void)pthread_attr_setstacksize(&attributes, STACK_BYTES);
        while (n_running < n_helpers && n_running < MOST_THREADS &&
               (size_t)n_running + 1 < list->count &&
               pthread_create(&helpers[n_running], &attributes, work, list) == 0)
            n_running++;
        pthread_attr_destroy(&attributes);
    }
    work(list);
    while (n_running > 0)
        pthread_join(helpers[--n_running], NULL);
}

/* False for lack of memory. */
static bool plan_jobs(const ax_arguments *arguments, job_list *list)
{
    for (int64_t i = 0; i < arguments->mechanisms.count; i++)
        if (!add_path(list, arguments->mechanisms.words[i]))
            return false;
    if (!arguments->json)
        return true;
    list->report = json_object_new_object();
    return list->report && ax_json_set(list->report, "mechanisms", json_object_new_array()) &&
           ax_json_set(list->report, "failures", json_object_new_array());
}

static int conclude(const job_list *list)
{
    if (!list->report)
        printf("%zu of %zu file%s loaded\n", list->n_loaded, list->count,
               ax_plural((int64_t)list->count));
    else if (ax_json_print(list->report) != AX_EXIT_OK)
        return AX_EXIT_FAILED;
    return list->exit_status;
}

int ax_mod(const ax_arguments *arguments)
{
    job_list list = {.lock = PTHREAD_MUTEX_INITIALIZER};
    bool is_planned = plan_jobs(arguments, &list);
    if (is_planned)
        run_jobs(&list, AX_HAS_THREADS ? arguments->threads : 1);
    int status = is_planned ? conclude(&list) : ax_no_memory();
    for (size_t i = 0; i < list.count; i++) {
        free(list.jobs[i].path);
        free(list.jobs[i].folder_problem);
        axil_text_destroy(list.jobs[i].json);
        axil_error_destroy(list.jobs[i].error);
    }
    free(list.jobs);
    json_object_put(list.report);
    return status;
}
