/* Runs other programs, without a shell, whatever the host does about its own children. */
#ifndef AX_SUPPORT_PROCESS_H
#define AX_SUPPORT_PROCESS_H

#include <limits.h>
#include <stdbool.h>
#include <sys/types.h>

typedef enum {
    AX_STILL_RUNNING,
    AX_SUCCEEDED,
    AX_FAILED,
    AX_ENDED_UNSEEN /* The host ignores SIGCHLD, or took the exit status. */
} ax_process_state;

/* Finds arguments[0] on PATH. It gets no input, and all its output goes to the file at log_path.
 * Gives 0 or an errno. */
int ax_start_process(const char *const *arguments, const char *log_path, pid_t *process);

/* Does not wait. Once a process has ended, it must not be asked about again. */
ax_process_state ax_check_process(pid_t process);

/* How many CPUs a program started by this thread may use. */
int ax_count_usable_cpus(void);

/* Makes a private folder in TMPDIR, or failing that in /tmp or /var/tmp. False, with errno. */
bool ax_make_temporary_folder(char path[PATH_MAX]);

/* With the files in it. */
void ax_remove_temporary_folder(const char *path);

#endif
