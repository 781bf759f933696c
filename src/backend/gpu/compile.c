#include "backend/gpu/compile.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "backend/common/failure.h"
#include "backend/gpu/nvrtc.h"
#include "support/memory.h"

/* Only explicit multiply-adds are fused, as on the CPU. */
static const char arithmetic_option[] = "--fmad=false";

ax_cache_key ax_device_code_key(const char *source, int architecture)
{
    char target[64];
    (void)snprintf(target, sizeof target, "sm_%d", architecture);
    const char *texts[] = {ax_nvrtc_identity, AXIL_VERSION, arithmetic_option, target, source};
    return ax_cache_key_of(texts, AX_COUNT_OF(texts));
}

static bool succeeded(const ax_nvrtc *nvrtc, int status, ax_backend_failure *failure)
{
    if (status != 0)
        ax_backend_fail(failure, "NVRTC could not compile the mechanisms: %s",
                        nvrtc->GetErrorString(status));
    return status == 0;
}

/* The newest that NVRTC knows and the device can run. Zero on failure. */
static int nearest_architecture(const ax_nvrtc *nvrtc, int wanted, ax_backend_failure *failure)
{
    int count = 0, nearest = 0;
    if (!succeeded(nvrtc, nvrtc->GetNumSupportedArchs(&count), failure))
        return 0;
    int *known = calloc((size_t)count + 1, sizeof *known);
    if (!known)
        return ax_backend_out_of_memory(failure);
    if (succeeded(nvrtc, nvrtc->GetSupportedArchs(known), failure)) {
        for (int i = 0; i < count; i++)
            nearest = known[i] <= wanted ? AX_MAX(nearest, known[i]) : nearest;
        if (nearest == 0)
            ax_backend_fail(failure,
                            "the device has compute capability %d.%d, and this NVRTC needs %d.%d",
                            wanted / 10, wanted % 10, known[0] / 10, known[0] % 10);
    }
    free(known);
    return nearest;
}

typedef int measure_call(ax_nvrtc_program *program, size_t *n_bytes);
typedef int fetch_call(ax_nvrtc_program *program, char *bytes);

static char *fetch_output(const ax_nvrtc *nvrtc, ax_nvrtc_program *program, measure_call *measure,
                          fetch_call *fetch, size_t *n_bytes, ax_backend_failure *failure)
{
    if (!succeeded(nvrtc, measure(program, n_bytes), failure))
        return NULL;
    char *bytes = calloc(*n_bytes + 1, 1);
    if (bytes ? succeeded(nvrtc, fetch(program, bytes), failure)
              : ax_backend_out_of_memory(failure))
        return bytes;
    free(bytes);
    return NULL;
}

static void append_log(const ax_nvrtc *nvrtc, ax_nvrtc_program *program,
                       ax_backend_failure *failure)
{
    ax_backend_failure ignored = {0};
    size_t n_bytes = 0, length = strlen(failure->message);
    char *log = fetch_output(nvrtc, program, nvrtc->GetProgramLogSize, nvrtc->GetProgramLog,
                             &n_bytes, &ignored);
    if (log && log[0])
        (void)snprintf(failure->message + length, sizeof failure->message - length, "\n%s", log);
    free(log);
}

char *ax_compile_device_code(const char *source, int architecture, size_t *n_bytes,
                             ax_backend_failure *failure)
{
    ax_nvrtc nvrtc;
    ax_nvrtc_program *program = NULL;
    int nearest =
        ax_open_nvrtc(&nvrtc, failure) ? nearest_architecture(&nvrtc, architecture, failure) : 0;
    if (nearest == 0 ||
        !succeeded(&nvrtc, nvrtc.CreateProgram(&program, source, "period.cu", 0, NULL, NULL),
                   failure))
        return NULL;

    bool is_known = nearest == architecture;
    char target[64];
    (void)snprintf(target, sizeof target, "-arch=%s_%d", is_known ? "sm" : "compute", nearest);
    /* Warnings about unused helpers would push an error out of the message. */
    const char *options[] = {arithmetic_option, target, "--disable-warnings"};
    char *code = NULL;
    if (succeeded(&nvrtc, nvrtc.CompileProgram(program, AX_COUNT_OF(options), options), failure))
        code = fetch_output(&nvrtc, program, is_known ? nvrtc.GetCUBINSize : nvrtc.GetPTXSize,
                            is_known ? nvrtc.GetCUBIN : nvrtc.GetPTX, n_bytes, failure);
    else
        append_log(&nvrtc, program, failure);
    (void)nvrtc.DestroyProgram(&program);
    return code;
}
