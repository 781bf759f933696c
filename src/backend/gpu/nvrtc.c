#include "backend/gpu/nvrtc.h"

#include <cuda_runtime_api.h>
#include <dlfcn.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "backend/common/failure.h"

#include "support/memory.h"

const char ax_nvrtc_identity[] = "NVRTC";

enum { MAJOR_VERSION = CUDART_VERSION / 1000 };

/* The folder is empty for the system's own search, and otherwise ends in a slash. The runtime's
 * major version comes first, since the driver is known to load that one's code. */
static void *open_in(const char *root, const char *folder)
{
    char path[PATH_MAX];
    int length = snprintf(path, sizeof path, "%s%slibnvrtc.so.%d", root, folder, MAJOR_VERSION);
    if (length < 0 || length >= (int)sizeof path)
        return NULL;
    void *library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    *strrchr(path, '.') = '\0';
    return library ? library : dlopen(path, RTLD_NOW | RTLD_LOCAL);
}

/* Relative paths are passed over, so that no code comes from the working directory. */
static void *search(void)
{
    const char *home = secure_getenv("CUDA_HOME");
    const char *places[][2] = {{home, "/lib64/"}, {home, "/lib/"}, {AX_CUDA_LIBRARY_FOLDER, "/"}};
    void *library = open_in("", "");
    for (int i = 0; i < AX_COUNT_OF(places) && !library; i++)
        if (places[i][0] && places[i][0][0] == '/')
            library = open_in(places[i][0], places[i][1]);
    return library;
}

static void *open_library(ax_backend_failure *failure)
{
    const char *named = secure_getenv("AXIL_NVRTC");
    bool is_named = named && named[0];
    if (is_named && named[0] != '/') {
        ax_backend_fail(
            failure, "AXIL_NVRTC is \"%.500s\"; expected the absolute path of libnvrtc.so", named);
        return NULL;
    }
    void *library = is_named ? dlopen(named, RTLD_NOW | RTLD_LOCAL) : search();
    if (!library)
        ax_backend_fail(failure,
                        "compiling .mod files for the GPU needs NVRTC, which cannot be loaded "
                        "(%.500s); install the CUDA Toolkit %d and set CUDA_HOME to its folder or "
                        "AXIL_NVRTC to its libnvrtc.so, or use the multicore back end",
                        dlerror(), MAJOR_VERSION);
    return library;
}

static bool find_call(void *library, const char *name, void *call, ax_backend_failure *failure)
{
    void *address = dlsym(library, name);
    memcpy(call, (const void *)&address, sizeof address);
    if (!address)
        ax_backend_fail(failure, "the NVRTC library lacks %s; expected that of the CUDA Toolkit %d",
                        name, MAJOR_VERSION);
    return address != NULL;
}

/* NVRTC opens a second library by its bare name, which fails if the toolkit is not on the system's
 * path, unless that one is loaded already. */
static bool load_companion(void *library, ax_backend_failure *failure)
{
    int (*version)(int *major, int *minor) = NULL;
    if (!find_call(library, "nvrtcVersion", (void *)&version, failure))
        return false;
    int major = 0, minor = 0;
    char folder[PATH_MAX], path[PATH_MAX + 64];
    if (version(&major, &minor) == 0 && dlinfo(library, RTLD_DI_ORIGIN, folder) == 0) {
        (void)snprintf(path, sizeof path, "%s/libnvrtc-builtins.so.%d.%d", folder, major, minor);
        (void)dlopen(path, RTLD_NOW | RTLD_LOCAL);
    }
    return true;
}

bool ax_open_nvrtc(ax_nvrtc *nvrtc, ax_backend_failure *failure)
{
    void *library = open_library(failure);
#define FIND(name) find_call(library, "nvrtc" #name, (void *)&nvrtc->name, failure)
    return library && load_companion(library, failure) && FIND(GetNumSupportedArchs) &&
           FIND(GetSupportedArchs) && FIND(CreateProgram) && FIND(DestroyProgram) &&
           FIND(CompileProgram) && FIND(GetProgramLogSize) && FIND(GetProgramLog) &&
           FIND(GetCUBINSize) && FIND(GetCUBIN) && FIND(GetPTXSize) && FIND(GetPTX) &&
           FIND(GetErrorString);
}
