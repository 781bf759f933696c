/* Finds where each of a group's connections lies once they are stably sorted by source.
 *
 * With at least as many connections as possible sources, one walk counts those of each source and
 * the next hands out places, with no memory for each connection. With fewer, it sorts them. Either
 * way, time and memory follow the group's connections and not the size of the network. */
#ifndef AX_ENGINE_CONNECTIVITY_PLACER_H
#define AX_ENGINE_CONNECTIVITY_PLACER_H

#include "engine/connectivity/walk.h"

typedef struct ax_placer {
    /* As in ax_connections. */
    int32_t count, n_sources;
    int32_t *source, *first;

    const axil_model *model;
    int32_t lowest_source;
    int32_t *next;   /* By source from the lowest: its next place. NULL if they were sorted. */
    int32_t *places; /* Of one bundle or, if they were sorted, of all connections. */
} ax_placer;

/* `source` and `first` live in the arena. The caller releases the placer, also after a failure. */
axil_status ax_start_placer(const ax_walk *walk, ax_arena *arena, ax_placer *out, axil_error **err);
void ax_placer_release(ax_placer *placer);

/* Takes each bundle of one walk in turn, and gives its connections' places. */
const int32_t *ax_place_bundle(ax_placer *placer, const ax_group_bundle *bundle);

#endif
