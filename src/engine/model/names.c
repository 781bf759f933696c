#include "engine/model/names.h"

#include <stdlib.h>
#include <string.h>

#include "support/text.h"

int ax_compare_names(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

int32_t ax_names_find(ax_names names, const char *name)
{
    if (names.count == 0)
        return -1;
    const char *found = bsearch((const void *)&name, names.items, (size_t)names.count,
                                names.item_bytes, ax_compare_names);
    return found ? (int32_t)((size_t)(found - (const char *)names.items) / names.item_bytes) : -1;
}

static const char *name_at(ax_names names, int32_t index)
{
    return *(const char *const *)((const char *)names.items + (size_t)index * names.item_bytes);
}

int32_t ax_names_scan(ax_names names, const char *name)
{
    for (int32_t i = 0; i < names.count; i++) {
        if (strcmp(name_at(names, i), name) == 0)
            return i;
    }
    return -1;
}

int32_t ax_sort_distinct_names(const char **names, size_t count)
{
    qsort((void *)names, count, sizeof *names, ax_compare_names);
    int32_t n_left = 0;
    for (size_t i = 0; i < count; i++) {
        if (n_left == 0 || strcmp(names[n_left - 1], names[i]) != 0)
            names[n_left++] = names[i];
    }
    return n_left;
}

const char **ax_copy_names(const char *const *names, int32_t count, ax_arena *arena)
{
    const char **copies = AX_NEW(arena, const char *, count);
    for (int32_t i = 0; copies && i < count; i++) {
        copies[i] = ax_arena_text(arena, names[i]);
        if (!copies[i])
            return NULL;
    }
    return copies;
}

const char *ax_names_nearest(ax_names names, const char *name)
{
    ax_nearest nearest = {.word = name};
    for (int32_t i = 0; i < names.count; i++)
        ax_nearest_offer(&nearest, name_at(names, i));
    return nearest.best;
}

void ax_set_unknown_name(axil_error **err, const char *where, const char *key, const char *kind,
                         const char *name, const char *nearest)
{
    if (nearest)
        ax_set_error(err, "%s.%s: there is no %s \"%s\"; the nearest is \"%s\"", where, key, kind,
                     name, nearest);
    else
        ax_set_error(err, "%s.%s: there is no %s \"%s\", nor any other", where, key, kind, name);
}
