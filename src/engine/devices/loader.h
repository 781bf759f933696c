/* Loads plug-ins, so that libaxil itself needs neither CUDA nor MPI. */
#ifndef AX_ENGINE_DEVICES_LOADER_H
#define AX_ENGINE_DEVICES_LOADER_H

#include "backend/backend.h"

typedef struct ax_plugin_kind {
    const char *name, *file, *symbol;
    const char *variable; /* In the environment; it names another file. */
    const char *needs;    /* What the build must find to make it. */
    int32_t version;
} ax_plugin_kind;

/* The plug-in's table, which begins with its version and release; or NULL, with the reason. */
const void *ax_load_plugin(const ax_plugin_kind *kind, ax_backend_failure *reason);

#endif
