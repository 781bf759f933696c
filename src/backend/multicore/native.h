/* Compiles C at run time with the system's compiler, through the cache, and loads the result. */
#ifndef AX_MULTICORE_NATIVE_H
#define AX_MULTICORE_NATIVE_H

#include "backend/backend.h"

typedef struct ax_native_request {
    const char *source; /* A whole unit, which includes only system headers. */
    const char *name;   /* For messages. */
    void *library;      /* These two are the answer. Each library is unloaded once. */
    const void *symbol;
} ax_native_request;

/* isa_name is an AX_ISA_NAME, and every source exports symbol_name. After a failure nothing is
 * loaded and every library is NULL. Threads and processes may call this at once. */
bool ax_load_native(ax_native_request *requests, int32_t n, const char *isa_name,
                    const char *symbol_name, ax_backend_failure *failure);

/* Accepts NULL. */
void ax_unload_native(void *library);

#endif
