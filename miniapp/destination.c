#include "destination.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "console.h"
#include "json_access.h"
#include "paths.h"

const char *ax_file_name(ax_file file, ax_format format)
{
    static const char *const names[AX_N_FORMATS][AX_N_FILES] = {
        {"spikes.csv", "traces.csv", "report.json", "checkpoints.jsonl"},
        {"spikes.npy", "traces.npy", "report.json", "checkpoints.jsonl"}};
    return names[format][file];
}

static ax_path path_of(const ax_arguments *arguments, ax_file file, ax_format format)
{
    return ax_join_path(arguments->out, ax_file_name(file, format));
}

/* Only a report shows that files of the other format are results, and not the user's own. */
static ax_format earlier_format(const ax_arguments *arguments)
{
    json_object *report = ax_json_read(path_of(arguments, AX_REPORT_FILE, AX_CSV).text);
    ax_format format = arguments->format;
    if (ax_json_member(report, "backend"))
        format = ax_find_format(ax_json_text(report, "format")) == AX_NPY ? AX_NPY : AX_CSV;
    json_object_put(report);
    return format;
}

/* By name too, since the result may not exist yet. */
static const char *result_at(const ax_arguments *arguments, const char *path)
{
    const char *slash = strrchr(path, '/'), *name = slash ? slash + 1 : path;
    for (ax_format format = 0; format < AX_N_FORMATS; format++)
        for (ax_file file = 0; file < AX_N_FILES; file++)
            if (strcmp(name, ax_file_name(file, format)) == 0 ||
                ax_is_same_file(path, path_of(arguments, file, format).text))
                return ax_file_name(file, format);
    return NULL;
}

/* A checkpoint is made beside its place and then renamed, and only trying shows that this works. */
static int try_writing_beside(const char *path)
{
    char *trial = NULL;
    if (asprintf(&trial, "%s.XXXXXX", path) < 0)
        return ax_no_memory();
    int descriptor = mkstemp(trial), error = errno;
    if (descriptor >= 0) {
        close(descriptor);
        unlink(trial);
    }
    free(trial);
    return descriptor >= 0 ? AX_EXIT_OK : ax_refuse_path(path, "write a checkpoint", error);
}

static int check_checkpoint_path(const ax_arguments *arguments)
{
    const char *path = arguments->checkpoint, *result = result_at(arguments, path);
    if (result)
        return ax_refuse("--checkpoint %s: %s is for results; choose another name", path, result);
    struct stat facts;
    if (path[strlen(path) - 1] == '/' || strcmp(path, arguments->out) == 0 ||
        (stat(path, &facts) == 0 && !S_ISREG(facts.st_mode)))
        return ax_refuse("--checkpoint %s: this is a folder or a device; expected a file", path);
    ax_path folder = ax_folder_of(path);
    if (stat(folder.text, &facts) == 0)
        return try_writing_beside(path);
    return ax_check_folder("--checkpoint", folder.text);
}

int ax_check_destination(const ax_arguments *arguments)
{
    int status = ax_check_folder("--out", arguments->out);
    return status == AX_EXIT_OK && arguments->checkpoint ? check_checkpoint_path(arguments)
                                                         : status;
}

static int protect_from_results(const ax_arguments *arguments, const axil_model *model,
                                ax_format format)
{
    int status = AX_EXIT_OK;
    for (ax_file file = 0; file < AX_N_FILES && status == AX_EXIT_OK; file++) {
        const char *name = ax_file_name(file, format);
        if (arguments->resume &&
            ax_is_same_file(arguments->resume, path_of(arguments, file, format).text))
            return ax_refuse("--resume %s: this is where the run's %s goes; expected a checkpoint",
                             arguments->resume, name);
        status = ax_protect_input(model, arguments->out, name);
    }
    return status;
}

int ax_protect_inputs(const ax_arguments *arguments, const axil_model *model)
{
    const char *input = arguments->checkpoint ? ax_find_input(model, arguments->checkpoint) : NULL;
    if (input)
        return ax_refuse("--checkpoint %s: this would overwrite %s, an input of this run; choose "
                         "another name",
                         arguments->checkpoint, input);
    int status = protect_from_results(arguments, model, arguments->format);
    ax_format earlier = earlier_format(arguments);
    if (status == AX_EXIT_OK && earlier != arguments->format)
        status = protect_from_results(arguments, model, earlier);
    return status;
}

int ax_open_result(const ax_arguments *arguments, ax_file which, ax_output_file *file)
{
    if (ax_output_open(file, arguments->out, ax_file_name(which, arguments->format)))
        return AX_EXIT_OK;
    return ax_refuse_path(file->path ? file->path : arguments->out, "write", file->error);
}

int ax_claim_destination(const ax_arguments *arguments, ax_output_file *report)
{
    int status = ax_make_folders(arguments->out);
    if (status == AX_EXIT_OK && arguments->checkpoint)
        status = ax_make_folders(ax_folder_of(arguments->checkpoint).text);
    /* Again, now that every folder exists. */
    if (status == AX_EXIT_OK)
        status = ax_check_destination(arguments);
    if (status == AX_EXIT_OK)
        status = ax_open_result(arguments, AX_REPORT_FILE, report);

    /* Some file systems have no locks, so only a lock that is held stops the run. */
    if (status == AX_EXIT_OK && report->is_regular &&
        flock(report->descriptor, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK)
        return ax_refuse("--out %s: another run is writing here; choose another folder",
                         arguments->out);
    return status;
}

static bool holds_anything(const char *path)
{
    struct stat facts;
    return stat(path, &facts) == 0 && S_ISREG(facts.st_mode) && facts.st_size > 0;
}

int ax_remove_stale_results(const ax_arguments *arguments)
{
    ax_format other = arguments->format == AX_CSV ? AX_NPY : AX_CSV;
    bool are_results = earlier_format(arguments) == other;
    int status = AX_EXIT_OK;
    for (ax_file file = 0; file <= AX_TRACES_FILE && status == AX_EXIT_OK; file++) {
        ax_path path = path_of(arguments, file, other);
        if (are_results)
            status = ax_remove_file(arguments->out, ax_file_name(file, other));
        else if (holds_anything(path.text))
            ax_complain("warning: %s is no result of this run, and is left as it is", path.text);
    }
    return status;
}

static int make_subfolder(const char *folder, ax_path *subfolder)
{
    for (int number = 1;; number++) {
        char name[32];
        (void)snprintf(name, sizeof name, "earlier-%d", number);
        *subfolder = ax_join_path(folder, name);
        if (mkdir(subfolder->text, 0777) == 0)
            return AX_EXIT_OK;
        if (errno != EEXIST)
            return ax_refuse_path(folder, "make a folder here", errno);
    }
}

int ax_set_results_aside(const ax_arguments *arguments, const char *reason, ax_output_file *report)
{
    const ax_format formats[] = {arguments->format, earlier_format(arguments)};
    ax_path subfolder = {""};
    for (int i = 0; i < 2 * AX_N_FILES; i++) {
        const char *name = ax_file_name((ax_file)(i / 2), formats[i % 2]);
        ax_path path = ax_join_path(arguments->out, name);
        if (!holds_anything(path.text))
            continue;
        int status = *subfolder.text ? AX_EXIT_OK : make_subfolder(arguments->out, &subfolder);
        if (status != AX_EXIT_OK)
            return status;
        if (rename(path.text, ax_join_path(subfolder.text, name).text) != 0)
            return ax_refuse_path(path.text, "move", errno);
    }
    if (!*subfolder.text)
        return AX_EXIT_OK;
    ax_complain("warning: the results in %s cannot be continued, since %s; they are now in %s",
                arguments->out, reason, subfolder.text);
    ax_output_release(report);
    return ax_claim_destination(arguments, report);
}
