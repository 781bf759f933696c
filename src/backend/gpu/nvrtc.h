/* NVIDIA's run-time compiler. It is opened only when needed, so built-in mechanisms run without. */
#ifndef AX_GPU_NVRTC_H
#define AX_GPU_NVRTC_H

#include "backend/backend.h"

typedef struct ax_nvrtc_program ax_nvrtc_program;

/* NVRTC's calls of these names. Each gives zero on success. */
typedef struct ax_nvrtc {
    int (*GetNumSupportedArchs)(int *count);
    int (*GetSupportedArchs)(int *architectures);
    int (*CreateProgram)(ax_nvrtc_program **program, const char *source, const char *name,
                         int n_headers, const char *const *headers, const char *const *names);
    int (*DestroyProgram)(ax_nvrtc_program **program);
    int (*CompileProgram)(ax_nvrtc_program *program, int n_options, const char *const *options);
    int (*GetProgramLogSize)(ax_nvrtc_program *program, size_t *n_bytes);
    int (*GetProgramLog)(ax_nvrtc_program *program, char *log);
    int (*GetCUBINSize)(ax_nvrtc_program *program, size_t *n_bytes);
    int (*GetCUBIN)(ax_nvrtc_program *program, char *cubin);
    int (*GetPTXSize)(ax_nvrtc_program *program, size_t *n_bytes);
    int (*GetPTX)(ax_nvrtc_program *program, char *ptx);
    const char *(*GetErrorString)(int status);
} ax_nvrtc;

/* The emulated device has its own definitions of these two. */

/* Part of every cache key, so that no other compiler's work is taken for this one's. */
extern const char ax_nvrtc_identity[];

/* The library stays loaded, since it has threads' data and exit handlers of its own. */
bool ax_open_nvrtc(ax_nvrtc *nvrtc, ax_backend_failure *failure);

#endif
