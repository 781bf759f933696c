#include "destination.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "console.h"

ax_path ax_result_path(const ax_arguments *arguments, const ax_result_files *files, int64_t file)
{
    return ax_join_path(arguments->out, ax_file_name(files, file).text);
}

static int refuse_result_as_checkpoint(const char *path, const char *result)
{
    return ax_refuse("--checkpoint %s: %s is for results; choose another name", path, result);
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
    const char *path = arguments->checkpoint;
    const char *slash = strrchr(path, '/'), *name = slash ? slash + 1 : path;
    if (ax_is_result_name(name))
        return refuse_result_as_checkpoint(path, name);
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

static int protect_from_result(const ax_arguments *arguments, const axil_model *model,
                               const char *name)
{
    ax_path path = ax_join_path(arguments->out, name);
    if (arguments->checkpoint && ax_is_same_file(arguments->checkpoint, path.text))
        return refuse_result_as_checkpoint(arguments->checkpoint, name);
    if (arguments->resume && ax_is_same_file(arguments->resume, path.text))
        return ax_refuse("--resume %s: this is where the run's %s goes; expected a checkpoint",
                         arguments->resume, name);
    return ax_protect_input(model, arguments->out, name);
}

static int protect_from_results(const ax_arguments *arguments, const axil_model *model,
                                const ax_result_files *files)
{
    int status = AX_EXIT_OK;
    for (int64_t file = AX_FIRST_FILE; file < files->n_tables && status == AX_EXIT_OK; file++)
        status = protect_from_result(arguments, model, ax_file_name(files, file).text);
    return status;
}

int ax_protect_inputs(const ax_arguments *arguments, const axil_model *model)
{
    const char *input = arguments->checkpoint ? ax_find_input(model, arguments->checkpoint) : NULL;
    if (input)
        return ax_refuse("--checkpoint %s: this would overwrite %s, an input of this run; choose "
                         "another name",
                         arguments->checkpoint, input);
    const ax_result_files own = ax_files_of_model(model, arguments->format);
    const ax_result_files earlier = ax_files_of_earlier_run(arguments->out, arguments->format);
    int status = protect_from_results(arguments, model, &own);
    if (status == AX_EXIT_OK)
        status = protect_from_results(arguments, model, &earlier);
    json_object_put(earlier.report);
    return status;
}

int ax_open_result(const ax_arguments *arguments, const ax_result_files *files, int64_t which,
                   ax_output_file *file)
{
    if (ax_output_open(file, arguments->out, ax_file_name(files, which).text))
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
    const ax_result_files files = ax_files_of_model(NULL, arguments->format);
    if (status == AX_EXIT_OK)
        status = ax_open_result(arguments, &files, AX_REPORT_FILE, report);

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

static bool has_table(const ax_result_files *files, const char *name)
{
    for (int64_t i = 0; i < files->n_tables; i++)
        if (strcmp(name, ax_file_name(files, i).text) == 0)
            return true;
    return false;
}

/* Only a report shows that files are results, and not the user's own. */
int ax_remove_stale_results(const ax_arguments *arguments, const ax_result_files *files)
{
    const ax_result_files earlier = ax_files_of_earlier_run(arguments->out, files->format);
    int status = AX_EXIT_OK;
    for (int64_t i = 0; i < earlier.n_tables && status == AX_EXIT_OK; i++) {
        ax_path name = ax_file_name(&earlier, i);
        if (!has_table(files, name.text))
            status = ax_remove_file(arguments->out, name.text);
    }
    json_object_put(earlier.report);

    ax_result_files other = *files;
    other.format = files->format == AX_CSV ? AX_NPY : AX_CSV;
    for (int64_t i = 0; i < other.n_tables && status == AX_EXIT_OK; i++) {
        ax_path path = ax_result_path(arguments, &other, i);
        if (holds_anything(path.text))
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

/* Makes the subfolder, unless it has a name already or there is nothing to move. */
static int move_files(const ax_arguments *arguments, const ax_result_files *files,
                      ax_path *subfolder)
{
    for (int64_t file = AX_FIRST_FILE; file < files->n_tables; file++) {
        ax_path path = ax_result_path(arguments, files, file);
        if (!holds_anything(path.text))
            continue;
        int status = *subfolder->text ? AX_EXIT_OK : make_subfolder(arguments->out, subfolder);
        if (status != AX_EXIT_OK)
            return status;
        ax_path aside = ax_join_path(subfolder->text, ax_file_name(files, file).text);
        if (rename(path.text, aside.text) != 0)
            return ax_refuse_path(path.text, "move", errno);
    }
    return AX_EXIT_OK;
}

int ax_set_results_aside(const ax_arguments *arguments, const ax_result_files *files,
                         const char *reason, ax_output_file *report)
{
    const ax_result_files earlier = ax_files_of_earlier_run(arguments->out, files->format);
    ax_path subfolder = {""};
    int status = move_files(arguments, &earlier, &subfolder);
    json_object_put(earlier.report);
    if (status == AX_EXIT_OK)
        status = move_files(arguments, files, &subfolder);
    if (status != AX_EXIT_OK || !*subfolder.text)
        return status;
    ax_complain("warning: the results in %s cannot be continued, since %s; they are now in %s",
                arguments->out, reason, subfolder.text);
    ax_output_release(report);
    return ax_claim_destination(arguments, report);
}
