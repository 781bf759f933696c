#include "destination.h"

#include <errno.h>
#include <libgen.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "console.h"

static const char *const file_names[AX_N_FILES] = {"spikes.csv", "traces.csv", "report.json"};

/* A folder that is wrong is the user's to change; one that is full is a failure. */
static int refuse_path(const char *path, const char *action, int error)
{
    ax_complain("%s: cannot %s: %s", path, action, strerror(error));
    bool exhausted = error == ENOSPC || error == EDQUOT || error == ENOMEM || error == EIO;
    return exhausted ? AX_EXIT_FAILED : AX_EXIT_USAGE;
}

int ax_check_destination(const char *folder)
{
    char copy[PATH_MAX], *path = copy;
    if (snprintf(copy, sizeof copy, "%s", folder) >= (int)sizeof copy)
        return refuse_path(folder, "write results here", ENAMETOOLONG);
    struct stat facts;
    while (stat(path, &facts) != 0) {
        if (errno != ENOENT || strcmp(path, ".") == 0)
            return refuse_path(folder, "write results here", errno);
        path = dirname(path);
    }
    if (!S_ISDIR(facts.st_mode))
        return ax_refuse("--out %s: this is a file; expected a folder", path);
    if (access(path, W_OK | X_OK) != 0)
        return refuse_path(folder, "write results here", errno);
    return AX_EXIT_OK;
}

/* The files that a run would replace, known by identity so that no link or spelling hides one. */
typedef struct doomed_files {
    const char *folder;
    int count;
    const char *name[AX_N_FILES];
    struct stat facts[AX_N_FILES];
} doomed_files;

static doomed_files find_doomed_files(const char *folder)
{
    doomed_files doomed = {.folder = folder};
    for (int i = 0; i < AX_N_FILES; i++) {
        char path[PATH_MAX];
        if (snprintf(path, sizeof path, "%s/%s", folder, file_names[i]) < (int)sizeof path &&
            stat(path, &doomed.facts[doomed.count]) == 0)
            doomed.name[doomed.count++] = file_names[i];
    }
    return doomed;
}

static int check_input(const doomed_files *doomed, const char *path)
{
    struct stat input;
    if (stat(path, &input) != 0)
        return AX_EXIT_OK;
    for (int i = 0; i < doomed->count; i++)
        if (input.st_dev == doomed->facts[i].st_dev && input.st_ino == doomed->facts[i].st_ino)
            return ax_refuse("--out %s: writing %s would overwrite %s, an input of this run; "
                             "choose another folder",
                             doomed->folder, doomed->name[i], path);
    return AX_EXIT_OK;
}

int ax_protect_inputs(const char *folder, const axil_model *model)
{
    doomed_files doomed = find_doomed_files(folder);
    int64_t n_inputs = doomed.count > 0 ? axil_model_count(model, AXIL_FILES) : 0;
    int status = AX_EXIT_OK;
    for (int64_t i = 0; i < n_inputs && status == AX_EXIT_OK; i++)
        status = check_input(&doomed, axil_model_text(model, AXIL_FILES, i));
    return status;
}

static int make_folders(const char *folder)
{
    char path[PATH_MAX];
    for (size_t end = strspn(folder, "/"); folder[end]; end += strspn(folder + end, "/")) {
        end += strcspn(folder + end, "/");
        (void)snprintf(path, sizeof path, "%.*s", (int)end, folder);
        if (access(path, F_OK) != 0 && mkdir(path, 0777) != 0 && errno != EEXIST)
            return refuse_path(path, "make this folder", errno);
    }
    return AX_EXIT_OK;
}

int ax_open_destination(const char *folder, ax_output_file files[AX_N_FILES])
{
    int status = make_folders(folder);
    if (status != AX_EXIT_OK)
        return status;
    for (int i = 0; i < AX_N_FILES; i++)
        if (!ax_output_open(&files[i], folder, file_names[i]))
            return refuse_path(files[i].path ? files[i].path : folder, "write", files[i].error);

    /* Some file systems have no locks, so only a lock that is held stops the run. */
    const ax_output_file *report = &files[AX_REPORT_FILE];
    if (report->is_regular && flock(report->descriptor, LOCK_EX | LOCK_NB) != 0 &&
        errno == EWOULDBLOCK)
        return ax_refuse("--out %s: another run is writing here; choose another folder", folder);

    for (int i = 0; i < AX_N_FILES; i++)
        if (!ax_output_clear(&files[i]))
            return refuse_path(files[i].path, "write", files[i].error);
    return AX_EXIT_OK;
}
