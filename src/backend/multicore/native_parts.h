/* The steps of ax_load_native. */
#ifndef AX_MULTICORE_NATIVE_PARTS_H
#define AX_MULTICORE_NATIVE_PARTS_H

#include "backend/common/failure.h"
#include "backend/multicore/native.h"
#include "support/cache.h"

/* One source on its way to a shared object. */
typedef struct ax_native_unit {
    ax_native_request *request;
    ax_cache_key key;
    const struct ax_native_unit *original; /* An earlier one with the same source, or NULL. */
    bool needs_compiling;
    void *object; /* From malloc. */
    size_t object_bytes;
} ax_native_unit;

enum { AX_MOST_NATIVE_FLAGS = 24 };

typedef struct ax_native_flags {
    int count;
    const char *words[AX_MOST_NATIVE_FLAGS];
} ax_native_flags;

/* False for an instruction set that this machine's family does not have. */
bool ax_choose_native_flags(const char *isa_name, ax_native_flags *flags);

/* Gives an object to each unit that needs compiling, or after a failure to some. */
bool ax_compile_native(ax_native_unit *units, int32_t n, const ax_native_flags *flags,
                       ax_backend_failure *failure);

/* Answers the unit's request from its object, or from its original's. */
bool ax_open_native(const ax_native_unit *unit, const char *symbol_name,
                    ax_backend_failure *failure);

#endif
