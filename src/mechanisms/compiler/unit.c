#include "mechanisms/compiler/unit.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

/* A few seconds. The largest published files take under a thousandth of it. */
static const int64_t most_work = 400000000;

void ax_give_up(ax_unit *unit, axil_status status)
{
    unit->status = status;
    longjmp(unit->way_out, 1);
}

void ax_warn_at(ax_unit *unit, ax_place place, const char *format, ...)
{
    char cause[512];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);
    axil_status status =
        ax_warn(unit->warnings, unit->err, "%s:%d: %s", place.source->path, place.line, cause);
    if (status != AXIL_OK)
        ax_give_up(unit, status);
}

void ax_spend(ax_unit *unit, int64_t steps)
{
    unit->work += steps;
    if (unit->work > most_work)
        ax_reject(unit, unit->place,
                  "the mechanism is too large once its calls and loops are written out");
}

void *ax_unit_array(ax_unit *unit, ax_arena *arena, int64_t count, size_t element_bytes)
{
    ax_spend(unit, count * (int64_t)element_bytes);
    void *array = ax_arena_array(arena, count, element_bytes, _Alignof(max_align_t));
    if (!array)
        ax_give_up(unit, ax_out_of_memory(unit->err));
    return array;
}

const char *ax_keep_text(ax_unit *unit, const char *text)
{
    if (!text)
        return NULL;
    size_t bytes = strlen(text) + 1;
    return memcpy(AX_KEPT(unit, char, (int64_t)bytes), text, bytes);
}

void *ax_make_room(ax_unit *unit, void *items, int32_t needed, int32_t *capacity,
                   size_t element_bytes)
{
    if (needed <= *capacity)
        return items;
    int64_t grown = AX_MAX(2 * (int64_t)needed, 16);
    void *moved = ax_unit_array(unit, &unit->scratch, grown, element_bytes);
    if (items)
        memcpy(moved, items, (size_t)*capacity * element_bytes);
    *capacity = (int32_t)grown;
    return moved;
}

void *ax_keep_items(ax_unit *unit, const void *items, int32_t count, size_t element_bytes)
{
    void *kept = ax_unit_array(unit, unit->kept, count, element_bytes);
    return count > 0 ? memcpy(kept, items, (size_t)count * element_bytes) : kept;
}
