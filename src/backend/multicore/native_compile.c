/* Runs the system's C compiler on several sources at once, in a temporary folder. */
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>

#include "backend/multicore/native_parts.h"
#include "support/descriptor.h"
#include "support/memory.h"
#include "support/process.h"

static const char *const common_flags[] = {
    "-std=c11",        "-D_GNU_SOURCE",      "-DNDEBUG", "-O2",   "-ffp-contract=off",
    "-fno-math-errno", "-fno-trapping-math", "-w",       "-pipe", "-fPIC",
    "-shared",         "-Wl,-Bsymbolic"};

/* The flags of meson.build, and a ceiling for compilers whose default is wider. */
static const struct {
    const char *name, *flags[4];
} instruction_sets[] = {
#if defined(__x86_64__)
    {"sse2", {"-mno-avx"}},
    {"avx2", {"-mavx2", "-mfma", "-mno-avx512f"}},
    {"avx512", {"-mavx512f", "-mavx512dq", "-mfma"}},
#elif defined(__aarch64__)
    {"neon", {NULL}},
#else
    {"generic", {NULL}},
#endif
};

bool ax_choose_native_flags(const char *isa_name, ax_native_flags *flags)
{
    for (int i = 0; i < AX_COUNT_OF(instruction_sets); i++) {
        if (strcmp(isa_name, instruction_sets[i].name) != 0)
            continue;
        memcpy(flags->words, common_flags, sizeof common_flags);
        flags->count = AX_COUNT_OF(common_flags);
        for (const char *const *flag = instruction_sets[i].flags; *flag; flag++)
            flags->words[flags->count++] = *flag;
        return true;
    }
    return false;
}

typedef struct compilation {
    ax_native_unit *units;
    const ax_native_flags *flags;
    ax_backend_failure *failure;
    const char *compiler;
    char folder[PATH_MAX];
    pid_t *processes; /* By unit; zero unless it is running. */
    int32_t n_units, n_running;
    int32_t first_failed; /* Its message is kept, whatever the timing. n_units if there is none. */
} compilation;

typedef struct file_path {
    char text[PATH_MAX + 32];
} file_path;

static file_path path_of(const compilation *work, int32_t unit, const char *ending)
{
    file_path path;
    (void)snprintf(path.text, sizeof path.text, "%s/%d.%s", work->folder, (int)unit, ending);
    return path;
}

static bool write_source(const char *path, const char *source)
{
    int file = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, S_IRUSR | S_IWUSR);
    if (file < 0)
        return false;
    bool written = ax_write_all(file, source, strlen(source));
    return close(file) == 0 && written;
}

/* With a NUL after it. NULL if the file is missing or empty. */
static char *read_file(const char *path, size_t *n_bytes)
{
    int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return NULL;
    struct stat status;
    *n_bytes = fstat(file, &status) == 0 ? (size_t)status.st_size : 0;
    char *bytes = *n_bytes ? calloc(*n_bytes + 1, 1) : NULL;
    if (bytes && !ax_read_all(file, bytes, *n_bytes)) {
        free(bytes);
        bytes = NULL;
    }
    close(file);
    return bytes;
}

static int run_compiler(compilation *work, int32_t unit, const char *compiler)
{
    file_path source = path_of(work, unit, "c"), object = path_of(work, unit, "so");
    file_path log = path_of(work, unit, "log");
    const char *files[] = {source.text, "-o", object.text, "-lm", NULL};
    const char *arguments[1 + AX_MOST_NATIVE_FLAGS + AX_COUNT_OF(files)] = {compiler};
    memcpy(arguments + 1, work->flags->words, sizeof work->flags->words);
    memcpy(arguments + 1 + work->flags->count, files, sizeof files);
    pid_t process = 0;
    int cause = ax_start_process(arguments, log.text, &process);
    if (cause)
        return cause;
    work->compiler = compiler;
    work->processes[unit] = process;
    work->n_running++;
    return 0;
}

static bool start_unit(compilation *work, int32_t unit)
{
    const ax_native_request *request = work->units[unit].request;
    if (!write_source(path_of(work, unit, "c").text, request->source))
        return ax_backend_fail(work->failure, "cannot compile %s: cannot write in %s: %s",
                               request->name, work->folder, strerror(errno));
    const char *chosen = secure_getenv("AXIL_CC");
    if (chosen && *chosen) {
        int cause = run_compiler(work, unit, chosen);
        return !cause || ax_backend_fail(work->failure,
                                         "cannot compile %s: AXIL_CC is \"%s\": %s; expected the "
                                         "name or path of gcc or clang, without arguments",
                                         request->name, chosen, strerror(cause));
    }
    const char *const usual[] = {"cc", "gcc", "clang"};
    for (int i = 0; i < AX_COUNT_OF(usual); i++) {
        int cause = run_compiler(work, unit, usual[i]);
        if (!cause)
            return true;
        if (cause != ENOENT && cause != EACCES && cause != ENOTDIR)
            return ax_backend_fail(work->failure, "cannot compile %s: cannot run %s: %s",
                                   request->name, usual[i], strerror(cause));
    }
    return ax_backend_fail(work->failure,
                           "cannot compile %s: none of cc, gcc and clang is on PATH; install a C "
                           "compiler (on Debian or Ubuntu: sudo apt install gcc libc6-dev), or "
                           "name one in AXIL_CC",
                           request->name);
}

static void finish_unit(compilation *work, int32_t unit, ax_process_state state)
{
    work->processes[unit] = 0;
    work->n_running--;
    /* Without an exit status the object must tell: a compiler that fails leaves none. */
    ax_native_unit *made = &work->units[unit];
    if (state != AX_FAILED)
        made->object = read_file(path_of(work, unit, "so").text, &made->object_bytes);
    if (made->object || unit > work->first_failed)
        return;
    work->first_failed = unit;
    size_t n_bytes = 0;
    char *log = read_file(path_of(work, unit, "log").text, &n_bytes);
    while (log && n_bytes > 0 && log[n_bytes - 1] == '\n')
        log[--n_bytes] = '\0';
    ax_backend_fail(work->failure, "%s could not compile the kernels of %s%s%s", work->compiler,
                    made->request->name, log ? ":\n" : ", and gave no reason", log ? log : "");
    free(log);
}

/* Polls, because waiting for any child would take the host's children too. */
static void wait_for_any(compilation *work)
{
    const struct timespec pause = {.tv_nsec = 2000000};
    for (int32_t n_before = work->n_running; work->n_running == n_before;) {
        (void)nanosleep(&pause, NULL);
        for (int32_t unit = 0; unit < work->n_units; unit++) {
            ax_process_state state =
                work->processes[unit] ? ax_check_process(work->processes[unit]) : AX_STILL_RUNNING;
            if (state != AX_STILL_RUNNING)
                finish_unit(work, unit, state);
        }
    }
}

static bool compile_all(compilation *work)
{
    int most_running = ax_count_usable_cpus();
    for (int32_t unit = 0; unit < work->first_failed; unit++) {
        if (work->units[unit].needs_compiling && !start_unit(work, unit))
            work->first_failed = unit;
        if (work->n_running >= most_running)
            wait_for_any(work);
    }
    while (work->n_running > 0)
        wait_for_any(work);
    return work->first_failed == work->n_units;
}

bool ax_compile_native(ax_native_unit *units, int32_t n, const ax_native_flags *flags,
                       ax_backend_failure *failure)
{
    compilation work = {
        .units = units, .flags = flags, .failure = failure, .n_units = n, .first_failed = n};
    if (!ax_make_temporary_folder(work.folder))
        return ax_backend_fail(failure,
                               "cannot make a temporary folder to compile mechanisms in: %s; set "
                               "TMPDIR to a folder that you can write to",
                               strerror(errno));
    work.processes = calloc((size_t)n, sizeof *work.processes);
    bool compiled = work.processes ? compile_all(&work) : ax_backend_out_of_memory(failure);
    free(work.processes);
    ax_remove_temporary_folder(work.folder);
    return compiled;
}
