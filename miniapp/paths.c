#include "paths.h"

#include <errno.h>
#include <libgen.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "console.h"

ax_path ax_join_path(const char *folder, const char *name)
{
    ax_path path;
    if (snprintf(path.text, sizeof path.text, "%s/%s", folder, name) >= (int)sizeof path.text)
        path.text[0] = '\0';
    return path;
}

ax_path ax_folder_of(const char *path)
{
    ax_path copy, folder;
    (void)snprintf(copy.text, sizeof copy.text, "%s", path);
    (void)snprintf(folder.text, sizeof folder.text, "%s", dirname(copy.text));
    return folder;
}

int ax_check_folder(const char *flag, const char *folder)
{
    char copy[PATH_MAX], *path = copy;
    if (snprintf(copy, sizeof copy, "%s", folder) >= (int)sizeof copy)
        return ax_refuse_path(folder, "write here", ENAMETOOLONG);
    struct stat facts;
    while (stat(path, &facts) != 0) {
        if (errno != ENOENT || strcmp(path, ".") == 0)
            return ax_refuse_path(folder, "write here", errno);
        path = dirname(path);
    }
    if (!S_ISDIR(facts.st_mode))
        return ax_refuse("%s: %s is a file; expected a folder", flag, path);
    if (access(path, W_OK | X_OK) != 0)
        return ax_refuse_path(folder, "write here", errno);
    return AX_EXIT_OK;
}

int ax_make_folders(const char *folder)
{
    char path[PATH_MAX];
    for (size_t end = strspn(folder, "/"); folder[end]; end += strspn(folder + end, "/")) {
        end += strcspn(folder + end, "/");
        (void)snprintf(path, sizeof path, "%.*s", (int)end, folder);
        if (access(path, F_OK) != 0 && mkdir(path, 0777) != 0 && errno != EEXIST)
            return ax_refuse_path(path, "make this folder", errno);
    }
    return AX_EXIT_OK;
}

static bool leads_to(const char *path, const struct stat *file)
{
    struct stat facts;
    return stat(path, &facts) == 0 && facts.st_dev == file->st_dev && facts.st_ino == file->st_ino;
}

bool ax_is_same_file(const char *path, const char *other)
{
    struct stat file;
    return stat(path, &file) == 0 && leads_to(other, &file);
}

const char *ax_find_input(const axil_model *model, const char *path)
{
    struct stat file;
    int64_t n_inputs = stat(path, &file) == 0 ? axil_model_count(model, AXIL_FILES) : 0;
    for (int64_t i = 0; i < n_inputs; i++)
        if (leads_to(axil_model_text(model, AXIL_FILES, i), &file))
            return axil_model_text(model, AXIL_FILES, i);
    return NULL;
}

int ax_protect_input(const axil_model *model, const char *folder, const char *name)
{
    const char *input = ax_find_input(model, ax_join_path(folder, name).text);
    if (input)
        return ax_refuse("--out %s: replacing %s would destroy %s, an input of this run; choose "
                         "another folder",
                         folder, name, input);
    return AX_EXIT_OK;
}

int ax_remove_file(const char *folder, const char *name)
{
    ax_path path = ax_join_path(folder, name);
    if (unlink(path.text) != 0 && errno != ENOENT)
        return ax_refuse_path(path.text, "remove", errno);
    return AX_EXIT_OK;
}
