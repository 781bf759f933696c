#include "engine/events/injected.h"

#include <stdlib.h>

#include "engine/events/steps.h"
#include "support/memory.h"

static bool precedes(const ax_injection *a, const ax_injection *b)
{
    return a->time_ms != b->time_ms ? a->time_ms < b->time_ms : a->serial < b->serial;
}

bool ax_add_injections(ax_injected *injected, ax_injection pattern, const double *time_ms,
                       const double *weights, int64_t count)
{
    if (!AX_RESERVE(injected->items, injected->capacity, injected->count + count))
        return false;
    ax_injection *items = injected->items;
    for (int64_t i = 0; i < count; i++) {
        /* Adding zero turns -0 into 0, as reading a file does. */
        pattern.time_ms = time_ms[i] + 0.0;
        pattern.weight = weights ? weights[i] + 0.0 : 0;
        pattern.serial = injected->n_ever++;
        int64_t place = injected->count++;
        for (; place > 0 && precedes(&pattern, &items[(place - 1) / 2]); place = (place - 1) / 2)
            items[place] = items[(place - 1) / 2];
        items[place] = pattern;
    }
    return true;
}

static void move_earliest_behind(ax_injected *injected)
{
    ax_injection *items = injected->items;
    ax_injection earliest = items[0], moved = items[--injected->count];
    int64_t place = 0;
    for (int64_t child = 1; child < injected->count; child = 2 * place + 1) {
        child += child + 1 < injected->count && precedes(&items[child + 1], &items[child]);
        if (!precedes(&items[child], &moved))
            break;
        items[place] = items[child];
        place = child;
    }
    items[place] = moved;
    items[injected->count] = earliest;
}

int64_t ax_take_injections(ax_injected *injected, int64_t end_step, double dt_ms, bool exact_timing)
{
    int64_t count_before = injected->count;
    while (injected->count > 0 &&
           ax_event_step(injected->items[0].time_ms, dt_ms, exact_timing) < end_step)
        move_earliest_behind(injected);
    return count_before - injected->count;
}

void ax_injected_clear(ax_injected *injected)
{
    free(injected->items);
    *injected = (ax_injected){0};
}
