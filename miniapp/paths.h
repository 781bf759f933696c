/* Checks on where the command is about to write. Those that give an int give an exit status. */
#ifndef AX_MINIAPP_PATHS_H
#define AX_MINIAPP_PATHS_H

#include <axil/axil.h>
#include <limits.h>
#include <stdbool.h>

typedef struct ax_path {
    char text[PATH_MAX];
} ax_path;

/* Empty, and so no file's path, if it would be too long. */
ax_path ax_join_path(const char *folder, const char *name);
ax_path ax_folder_of(const char *path);

/* Changes nothing. Refuses a folder that could not be made or written. `flag` named it. */
int ax_check_folder(const char *flag, const char *folder);
int ax_make_folders(const char *folder);

/* True if both exist and are one file, whatever links or spellings lead there. */
bool ax_is_same_file(const char *path, const char *other);

/* The file read for the model that `path` leads to, or NULL. */
const char *ax_find_input(const axil_model *model, const char *path);

/* Refuses if writing or removing that file of the folder would destroy one of the model's. */
int ax_protect_input(const axil_model *model, const char *folder, const char *name);

/* Removes a file of the folder, if it is there. */
int ax_remove_file(const char *folder, const char *name);

#endif
