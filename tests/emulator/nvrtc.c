/* A stand-in for NVRTC. It compiles the same source as C, with the compiler that built it. */
#include "backend/gpu/nvrtc.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "runtime/images.h"
#include "runtime/kernel_language.h"
#include "support/memory.h"

/* Images depend on the two runtime headers above, and a change to either compiles this again. */
const char ax_nvrtc_identity[] = "emulated, built " __DATE__ " " __TIME__;

enum { SUCCESS, OUT_OF_MEMORY, INVALID_OPTION, COMPILATION };

static const int architectures[] = {75, 80, 90};

static const char prelude[] =
    "#include \"runtime/images.h\"\n"
    "#include \"runtime/kernel_language.h\"\n"
    "static ax_kernel_services ax_services;\n"
    "#define ax_position (*ax_services.position)\n"
    "#define ax_block_barrier ax_services.block_barrier\n"
    "#define ax_warp_barrier ax_services.warp_barrier\n"
    "#define ax_dynamic_shared_memory ax_services.dynamic_shared_memory\n";

static const char epilogue[] =
    "static void ax_run(const void *argument) { ax_run_period(*(const ax_launch *)argument); }\n"
    "const ax_emulated_kernel *ax_link_image(ax_kernel_services services)\n"
    "{\n"
    "    static const ax_emulated_kernel kernels[] = {\n"
    "        {\"ax_run_period\", ax_run, sizeof(ax_launch), AX_GPU_THREADS}, {0}};\n"
    "    ax_services = services;\n"
    "    return kernels;\n"
    "}\n";

typedef struct contents {
    char *bytes;
    size_t size;
} contents;

struct ax_nvrtc_program {
    char *source;
    contents object, log;
    bool is_ptx;
};

static int count_architectures(int *count)
{
    *count = AX_COUNT_OF(architectures);
    return SUCCESS;
}

static int list_architectures(int *out)
{
    memcpy(out, architectures, sizeof architectures);
    return SUCCESS;
}

static int destroy(ax_nvrtc_program **program)
{
    free((*program)->source);
    free((*program)->object.bytes);
    free((*program)->log.bytes);
    free(*program);
    *program = NULL;
    return SUCCESS;
}

static int create(ax_nvrtc_program **program, const char *source, const char *name, int n_headers,
                  const char *const *headers, const char *const *names)
{
    (void)name, (void)n_headers, (void)headers, (void)names;
    char *whole = NULL;
    if (asprintf(&whole, "%s%s\n%s", prelude, source, epilogue) < 0)
        return OUT_OF_MEMORY;
    *program = calloc(1, sizeof **program);
    if (!*program) {
        free(whole);
        return OUT_OF_MEMORY;
    }
    (*program)->source = whole;
    return SUCCESS;
}

/* Reads and removes it. Empty on failure. */
static contents take_file(const char *path)
{
    contents taken = {0};
    FILE *file = fopen(path, "rb");
    if (!file)
        return taken;
    long size = fseek(file, 0, SEEK_END) == 0 ? ftell(file) : 0;
    taken.bytes = size > 0 && fseek(file, 0, SEEK_SET) == 0 ? malloc((size_t)size) : NULL;
    if (taken.bytes)
        taken.size = fread(taken.bytes, 1, (size_t)size, file);
    (void)fclose(file);
    (void)unlink(path);
    return taken;
}

static bool run_compiler(const char *source, const char *object, const char *log)
{
    const char *words[] = {AX_COMPILER_WORDS "-std=c11",
                           "-O1",
                           "-ffp-contract=off",
                           "-Werror=implicit-function-declaration",
                           "-fPIC",
                           "-shared",
                           "-o",
                           object,
                           "-xc",
                           source,
                           "-lm",
                           NULL};
    posix_spawn_file_actions_t actions;
    if (posix_spawn_file_actions_init(&actions) != 0)
        return false;
    pid_t child = 0;
    int status = 1;
    if (posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, log, O_WRONLY, 0) == 0 &&
        posix_spawnp(&child, words[0], &actions, NULL, (char *const *)words, environ) == 0)
        while (waitpid(child, &status, 0) < 0 && errno == EINTR)
            continue;
    (void)posix_spawn_file_actions_destroy(&actions);
    return status == 0;
}

/* Multiply-adds are never fused here, so the caller must not ask for that, as NVRTC's default
 * does. */
static bool read_options(ax_nvrtc_program *program, int n_options, const char *const *options)
{
    bool is_unfused = false, has_architecture = false;
    for (int i = 0; i < n_options; i++) {
        is_unfused |= strcmp(options[i], "--fmad=false") == 0;
        for (int k = 0; k < 2 * AX_COUNT_OF(architectures); k++) {
            char option[64];
            (void)snprintf(option, sizeof option, "-arch=%s_%d", k % 2 ? "compute" : "sm",
                           architectures[k / 2]);
            if (strcmp(options[i], option) == 0) {
                has_architecture = true;
                program->is_ptx = k % 2;
            }
        }
    }
    return is_unfused && has_architecture;
}

static int compile(ax_nvrtc_program *program, int n_options, const char *const *options)
{
    if (!read_options(program, n_options, options))
        return INVALID_OPTION;
    char source[PATH_MAX] = "", object[PATH_MAX] = "", log[PATH_MAX] = "";
    bool compiled = ax_write_temporary_file(program->source, strlen(program->source), source) &&
                    ax_write_temporary_file("", 0, object) && ax_write_temporary_file("", 0, log) &&
                    run_compiler(source, object, log);
    (void)unlink(source);
    program->object = take_file(object);
    program->log = take_file(log);
    return compiled && program->object.size > 0 ? SUCCESS : COMPILATION;
}

static int measure_log(ax_nvrtc_program *program, size_t *n_bytes)
{
    *n_bytes = program->log.size + 1;
    return SUCCESS;
}

static int fetch_log(ax_nvrtc_program *program, char *log)
{
    if (program->log.size > 0)
        memcpy(log, program->log.bytes, program->log.size);
    log[program->log.size] = '\0';
    return SUCCESS;
}

static int measure_image(ax_nvrtc_program *program, size_t *n_bytes)
{
    *n_bytes = sizeof(ax_image_header) + program->object.size;
    return SUCCESS;
}

static int fetch_image(ax_nvrtc_program *program, char *image)
{
    ax_image_header header = {AX_IMAGE_MARK, program->object.size};
    memcpy(image, &header, sizeof header);
    memcpy(image + sizeof header, program->object.bytes, program->object.size);
    return SUCCESS;
}

/* As in NVRTC, a virtual architecture has an empty cubin. */
static int measure_cubin(ax_nvrtc_program *program, size_t *n_bytes)
{
    *n_bytes = 0;
    return program->is_ptx ? SUCCESS : measure_image(program, n_bytes);
}

static int fetch_cubin(ax_nvrtc_program *program, char *cubin)
{
    return program->is_ptx ? SUCCESS : fetch_image(program, cubin);
}

static const char *describe(int status)
{
    const char *names[] = {"NVRTC_SUCCESS", "NVRTC_ERROR_OUT_OF_MEMORY",
                           "NVRTC_ERROR_INVALID_OPTION", "NVRTC_ERROR_COMPILATION"};
    return names[status];
}

bool ax_open_nvrtc(ax_nvrtc *nvrtc, ax_backend_failure *failure)
{
    if (getenv("AXIL_EMULATOR_NO_NVRTC")) {
        (void)snprintf(failure->message, sizeof failure->message, "the emulator has no NVRTC");
        return false;
    }
    *nvrtc = (ax_nvrtc){.GetNumSupportedArchs = count_architectures,
                        .GetSupportedArchs = list_architectures,
                        .CreateProgram = create,
                        .DestroyProgram = destroy,
                        .CompileProgram = compile,
                        .GetProgramLogSize = measure_log,
                        .GetProgramLog = fetch_log,
                        .GetCUBINSize = measure_cubin,
                        .GetCUBIN = fetch_cubin,
                        .GetPTXSize = measure_image,
                        .GetPTX = fetch_image,
                        .GetErrorString = describe};
    return true;
}
