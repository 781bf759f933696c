/* Finds users' names by bisection, and says which name was meant when there is no match. */
#ifndef AX_ENGINE_MODEL_NAMES_H
#define AX_ENGINE_MODEL_NAMES_H

#include <stddef.h>

#include "support/error.h"
#include "support/memory.h"

/* A view of an array of structs whose first member is a name, sorted as strcmp does. */
typedef struct ax_names {
    const void *items;
    int32_t count;
    size_t item_bytes;
} ax_names;

#define AX_NAMES(array, count) ((ax_names){(array), (count), sizeof *(array)})

/* An item for arrays that cannot be sorted themselves. */
typedef struct ax_named_index {
    const char *name;
    int32_t index;
} ax_named_index;

/* For qsort, on any struct whose first member is a name. */
int ax_compare_names(const void *a, const void *b);

/* The item's position, or -1. */
int32_t ax_names_find(ax_names names, const char *name);

/* The same for a few items, which need not be sorted. */
int32_t ax_names_scan(ax_names names, const char *name);

/* Sorts names and removes repeats. Returns how many are left. */
int32_t ax_sort_distinct_names(const char **names, size_t count);

/* NULL without memory. */
const char **ax_copy_names(const char *const *names, int32_t count, ax_arena *arena);

/* NULL if there are no names. */
const char *ax_names_nearest(ax_names names, const char *name);

/* Reports that `name`, given at where.key, is no `kind`. `nearest` may be NULL. */
void ax_set_unknown_name(axil_error **err, const char *where, const char *key, const char *kind,
                         const char *name, const char *nearest);
#define ax_unknown_name(...) (ax_set_unknown_name(__VA_ARGS__), (axil_status)AXIL_E_INPUT)

#endif
