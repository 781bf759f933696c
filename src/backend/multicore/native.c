#include <stdlib.h>
#include <string.h>
#include <sys/utsname.h>

#include "backend/multicore/native_parts.h"

/* The compiler is not part of the key, so a full cache serves a machine that has none. */
static bool find_keys(ax_native_unit *units, int32_t n, const ax_native_flags *flags)
{
    struct utsname system = {0};
    (void)uname(&system);
    enum { N_FIXED = 2 };
    const char *texts[N_FIXED + AX_MOST_NATIVE_FLAGS] = {AXIL_VERSION, system.machine};
    memcpy(texts + N_FIXED, flags->words, sizeof flags->words);
    const char **sources = calloc((size_t)n, sizeof *sources);
    ax_cache_key *keys = calloc((size_t)n, sizeof *keys);
    const bool has_memory = sources && keys;
    for (int32_t i = 0; has_memory && i < n; i++)
        sources[i] = units[i].request->source;
    if (has_memory)
        ax_cache_keys_of(texts, N_FIXED + flags->count, sources, n, keys);
    for (int32_t i = 0; has_memory && i < n; i++)
        units[i].key = keys[i];
    free((void *)sources);
    free(keys);
    return has_memory;
}

static const ax_native_unit *find_original(const ax_native_unit *units, const ax_native_unit *unit)
{
    for (const ax_native_unit *earlier = units; earlier < unit; earlier++)
        if (strcmp(earlier->key.hex, unit->key.hex) == 0)
            return earlier;
    return NULL;
}

/* An entry can be sound and still not load, if it was made for another C library. */
static bool load_from_cache(ax_native_unit *unit, const char *symbol_name)
{
    ax_backend_failure ignored = {0};
    unit->object = ax_cache_read(&unit->key, &unit->object_bytes);
    if (unit->object && ax_open_native(unit, symbol_name, &ignored))
        return true;
    free(unit->object);
    unit->object = NULL;
    return false;
}

static bool load_units(ax_native_unit *units, int32_t n, const ax_native_flags *flags,
                       const char *symbol_name, ax_backend_failure *failure)
{
    if (!find_keys(units, n, flags))
        return ax_backend_out_of_memory(failure);
    bool any_missing = false;
    for (ax_native_unit *unit = units; unit < units + n; unit++) {
        unit->original = find_original(units, unit);
        unit->needs_compiling = !unit->original && !load_from_cache(unit, symbol_name);
        any_missing |= unit->needs_compiling;
    }
    if (any_missing && !ax_compile_native(units, n, flags, failure))
        return false;
    for (const ax_native_unit *unit = units; unit < units + n; unit++) {
        if (!unit->request->library && !ax_open_native(unit, symbol_name, failure))
            return false;
        if (unit->needs_compiling)
            (void)ax_cache_write(&unit->key, unit->object, unit->object_bytes);
    }
    return true;
}

static void clear_answer(ax_native_request *request)
{
    request->library = NULL;
    request->symbol = NULL;
}

bool ax_load_native(ax_native_request *requests, int32_t n, const char *isa_name,
                    const char *symbol_name, ax_backend_failure *failure)
{
    if (n <= 0)
        return true;
    for (int32_t i = 0; i < n; i++)
        clear_answer(&requests[i]);
    ax_native_flags flags = {0};
    if (!ax_choose_native_flags(isa_name, &flags))
        return ax_backend_fail(failure, "cannot compile for the instruction set %s", isa_name);
    ax_native_unit *units = calloc((size_t)n, sizeof *units);
    if (!units)
        return ax_backend_out_of_memory(failure);
    for (int32_t i = 0; i < n; i++)
        units[i].request = &requests[i];

    bool loaded = load_units(units, n, &flags, symbol_name, failure);
    for (int32_t i = 0; i < n; i++) {
        free(units[i].object);
        if (!loaded) {
            ax_unload_native(requests[i].library);
            clear_answer(&requests[i]);
        }
    }
    free(units);
    return loaded;
}
