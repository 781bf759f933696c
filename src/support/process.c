#include "support/process.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <sched.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "support/memory.h"

static int redirect(posix_spawn_file_actions_t *actions, const char *log_path)
{
    int cause = posix_spawn_file_actions_addopen(actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    if (!cause)
        cause = posix_spawn_file_actions_addopen(actions, STDOUT_FILENO, log_path,
                                                 O_WRONLY | O_CREAT | O_TRUNC, S_IRUSR | S_IWUSR);
    return cause ? cause : posix_spawn_file_actions_adddup2(actions, STDOUT_FILENO, STDERR_FILENO);
}

/* A compiler waits for its own children, which it cannot while SIGCHLD is ignored. */
static int restore_signals(posix_spawnattr_t *attributes)
{
    sigset_t signals;
    sigemptyset(&signals);
    int cause = posix_spawnattr_setsigmask(attributes, &signals);
    sigaddset(&signals, SIGCHLD);
    if (!cause)
        cause = posix_spawnattr_setsigdefault(attributes, &signals);
    if (!cause)
        cause =
            posix_spawnattr_setflags(attributes, POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF);
    return cause;
}

int ax_start_process(const char *const *arguments, const char *log_path, pid_t *process)
{
    posix_spawn_file_actions_t actions;
    posix_spawnattr_t attributes;
    int cause = posix_spawn_file_actions_init(&actions);
    if (cause)
        return cause;
    cause = posix_spawnattr_init(&attributes);
    if (!cause) {
        cause = redirect(&actions, log_path);
        if (!cause)
            cause = restore_signals(&attributes);
        if (!cause)
            cause = posix_spawnp(process, arguments[0], &actions, &attributes,
                                 (char *const *)arguments, environ);
        posix_spawnattr_destroy(&attributes);
    }
    posix_spawn_file_actions_destroy(&actions);
    return cause;
}

ax_process_state ax_check_process(pid_t process)
{
    int status = 0;
    pid_t ended = waitpid(process, &status, WNOHANG);
    if (ended == 0)
        return AX_STILL_RUNNING;
    if (ended < 0)
        return AX_ENDED_UNSEEN;
    return WIFEXITED(status) && WEXITSTATUS(status) == 0 ? AX_SUCCEEDED : AX_FAILED;
}

int ax_count_usable_cpus(void)
{
    cpu_set_t allowed;
    if (sched_getaffinity(0, sizeof allowed, &allowed) == 0)
        return CPU_COUNT(&allowed);
    long online = sysconf(_SC_NPROCESSORS_ONLN);
    return (int)AX_MAX(1, online);
}

bool ax_make_temporary_folder(char path[PATH_MAX])
{
    const char *const parents[] = {secure_getenv("TMPDIR"), "/tmp", "/var/tmp"};
    for (int i = 0; i < AX_COUNT_OF(parents); i++) {
        /* A relative path could be taken for an option. Room is left for the files' names. */
        if (parents[i] && parents[i][0] == '/' &&
            snprintf(path, PATH_MAX, "%s/axil-XXXXXX", parents[i]) < PATH_MAX - NAME_MAX - 1 &&
            mkdtemp(path))
            return true;
    }
    return false;
}

void ax_remove_temporary_folder(const char *path)
{
    DIR *folder = opendir(path);
    if (folder) {
        for (const struct dirent *entry = NULL; (entry = readdir(folder));)
            (void)unlinkat(dirfd(folder), entry->d_name, 0);
        closedir(folder);
    }
    (void)rmdir(path);
}
