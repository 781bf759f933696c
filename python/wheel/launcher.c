/* The wheel's `axil` command. It becomes the real program, which lies in the package beside its
 * library. A script would add Python's start to every run, and change how signals are handled. */
#include <errno.h>
#include <glob.h>
#include <limits.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* From the parent of bin/: as in environments, --user and --prefix; --target; and --home. */
static const char *const layouts[] = {"lib*/py*/*-packages/axil/lib/axil", "axil/lib/axil",
                                      "lib*/python/axil/lib/axil"};

static bool find_prefix(char prefix[PATH_MAX])
{
    if (!realpath("/proc/self/exe", prefix))
        return false;
    for (int level = 0; level < 2 && *prefix; level++)
        *strrchr(prefix, '/') = '\0';
    return true;
}

/* Several versions of Python may share one bin/, where the latest installation left this file. */
static const char *latest_installed(const glob_t *found)
{
    const char *latest = NULL;
    time_t latest_time = 0;
    for (size_t i = 0; i < found->gl_pathc; i++) {
        struct stat file;
        if (stat(found->gl_pathv[i], &file) == 0 && (!latest || file.st_ctime > latest_time)) {
            latest = found->gl_pathv[i];
            latest_time = file.st_ctime;
        }
    }
    return latest;
}

static bool find_program(const char *prefix, char program[PATH_MAX])
{
    /* The prefix is no pattern, whatever characters it holds. */
    char pattern[2 * PATH_MAX + 64];
    size_t length = 0;
    for (const char *letter = prefix; *letter; letter++) {
        if (strchr("\\*?[", *letter))
            pattern[length++] = '\\';
        pattern[length++] = *letter;
    }
    bool is_found = false;
    for (size_t i = 0; i < sizeof layouts / sizeof *layouts && !is_found; i++) {
        glob_t found = {0};
        (void)snprintf(pattern + length, sizeof pattern - length, "/%s", layouts[i]);
        const char *latest = glob(pattern, 0, NULL, &found) == 0 ? latest_installed(&found) : NULL;
        is_found = latest && snprintf(program, PATH_MAX, "%s", latest) < PATH_MAX;
        globfree(&found);
    }
    return is_found;
}

/* Has `plot` and `converge` use the package's own Python, even if its environment is not active. */
static void name_python(const char *prefix, const char *program)
{
    char version[32], python[PATH_MAX + 64];
    (void)snprintf(python, sizeof python, "%s/bin/python3", prefix);
    if (sscanf(program + strlen(prefix), "/%*[^/]/python%31[0-9.t]", version) == 1) {
        (void)snprintf(python, sizeof python, "%s/bin/python%s", prefix, version);
        if (access(python, X_OK) != 0)
            (void)snprintf(python, sizeof python, "python%s", version);
    } else if (access(python, X_OK) != 0) {
        return;
    }
    (void)setenv("AXIL_PYTHON", python, false);
}

int main(int argc, char **argv)
{
    char prefix[PATH_MAX], program[PATH_MAX];
    if (!find_prefix(prefix) || !find_program(prefix, program)) {
        (void)fputs("axil: cannot find the Python package that this command was installed with; "
                    "use 'python -m axil', or install it again\n",
                    stderr);
        return 1;
    }
    if (argc > 1 && (strcmp(argv[1], "plot") == 0 || strcmp(argv[1], "converge") == 0))
        name_python(prefix, program);
    execv(program, argv);
    (void)fprintf(stderr, "axil: cannot start %s: %s\n", program, strerror(errno));
    return 1;
}
