/* Loads a shared object from bytes, so that what runs is what was checked.
 *
 * dlopen answers a path that it has seen with the library it loaded then, without looking at the
 * file. Every path here therefore spells out the unit's key. */
#include <dlfcn.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>

#include "backend/multicore/native_parts.h"
#include "support/descriptor.h"
#include "support/process.h"

/* Descriptors' numbers are reused, so the key goes in as steps that lead nowhere: "./" for each
 * bit that is set, and "//" for the others. */
static void name_descriptor(int file, const ax_cache_key *key, char path[PATH_MAX])
{
    char *end = stpcpy(path, "/proc/self/fd/");
    for (const char *digit = key->hex; *digit; digit++) {
        int value = *digit <= '9' ? *digit - '0' : *digit - 'a' + 10;
        for (int bit = 0; bit < 4; bit++)
            end = stpcpy(end, value >> bit & 1 ? "./" : "//");
    }
    (void)snprintf(end, PATH_MAX - (size_t)(end - path), "%d", file);
}

/* This needs no folder that allows both writing and running. */
static void *open_from_memory(const ax_native_unit *unit)
{
    int file = memfd_create("axil-kernels", MFD_CLOEXEC);
    if (file < 0)
        return NULL;
    char path[PATH_MAX];
    name_descriptor(file, &unit->key, path);
    void *library = NULL;
    if (ax_write_all(file, unit->object, unit->object_bytes))
        library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    close(file);
    return library;
}

/* For systems without /proc, or that forbid running memory files. */
static void *open_from_file(const ax_native_unit *unit, const char **cause)
{
    char folder[PATH_MAX], path[PATH_MAX + sizeof unit->key.hex];
    if (!ax_make_temporary_folder(folder)) {
        *cause = "no temporary folder can be made; set TMPDIR to one that you can write to";
        return NULL;
    }
    (void)snprintf(path, sizeof path, "%s/%s", folder, unit->key.hex);
    int file = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, S_IRWXU);
    bool written = file >= 0 && ax_write_all(file, unit->object, unit->object_bytes);
    if (file >= 0 && close(file) != 0)
        written = false;
    void *library = written ? dlopen(path, RTLD_NOW | RTLD_LOCAL) : NULL;
    if (!library)
        *cause = written ? dlerror() : strerror(errno);
    ax_remove_temporary_folder(folder);
    return library;
}

bool ax_open_native(const ax_native_unit *unit, const char *symbol_name,
                    ax_backend_failure *failure)
{
    ax_native_request *request = unit->request;
    const ax_native_unit *holder = unit->original ? unit->original : unit;
    const char *cause = "";
    void *library = open_from_memory(holder);
    if (!library)
        library = open_from_file(holder, &cause);
    if (!library)
        return ax_backend_fail(failure, "cannot load the compiled kernels of %s: %s", request->name,
                               cause);
    request->symbol = dlsym(library, symbol_name);
    if (!request->symbol) {
        ax_unload_native(library);
        return ax_backend_fail(failure, "the compiled kernels of %s do not export %s",
                               request->name, symbol_name);
    }
    request->library = library;
    return true;
}

void ax_unload_native(void *library)
{
    if (library)
        dlclose(library);
}
