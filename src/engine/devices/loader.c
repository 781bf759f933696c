#include "engine/devices/loader.h"

#include <dlfcn.h>
#include <errno.h>
#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "support/error.h"

typedef struct table_head {
    int32_t version;
    const char *release;
} table_head;

AX_PRINTF(2, 3) static const void *refuse(ax_backend_failure *reason, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(reason->message, sizeof reason->message, format, arguments);
    va_end(arguments);
    return NULL;
}

/* Always a full path, so that no search reaches the working directory. */
static bool find_beside_library(const char *file, char *path, size_t capacity)
{
    Dl_info library;
    char folder[PATH_MAX];
    if (!dladdr(file, &library) || !realpath(library.dli_fname, folder))
        return false;
    *strrchr(folder, '/') = '\0';
    int length = snprintf(path, capacity, "%s/%s", folder, file);
    return length > 0 && (size_t)length < capacity && access(path, F_OK) == 0;
}

const void *ax_load_plugin(const ax_plugin_kind *kind, ax_backend_failure *reason)
{
    char path[PATH_MAX];
    const char *given = secure_getenv(kind->variable);
    if (!given || !*given) {
        if (!find_beside_library(kind->file, path, sizeof path))
            return refuse(reason, "there is no %s beside libaxil; it is built where %s is found",
                          kind->file, kind->needs);
    } else if (!realpath(given, path)) {
        return refuse(reason, "cannot load the %s plug-in %s: %s", kind->name, given,
                      strerror(errno));
    }
    /* It stays loaded: CUDA and MPI have threads and exit handlers of their own. */
    void *handle = dlopen(path, RTLD_NOW | RTLD_LOCAL | RTLD_NODELETE);
    if (!handle)
        return refuse(reason, "cannot load the %s plug-in: %s", kind->name, dlerror());
    const table_head *table = dlsym(handle, kind->symbol);
    dlclose(handle);
    if (!table)
        return refuse(reason, "%s is not a %s plug-in of Axil's", path, kind->name);
    if (table->version != kind->version || strcmp(table->release, AXIL_VERSION) != 0)
        return refuse(
            reason, "the %s plug-in is version %s (interface %d); expected %s (interface %d): %s",
            kind->name, table->release, table->version, AXIL_VERSION, kind->version, path);
    return table;
}
