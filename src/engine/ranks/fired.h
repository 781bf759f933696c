/* One period's spikes, in the form in which they are sorted and sent. */
#ifndef AX_ENGINE_RANKS_FIRED_H
#define AX_ENGINE_RANKS_FIRED_H

#include "engine/model/model.h"

typedef enum {
    AX_CROSSED, /* At the end of its step. */
    AX_EMITTED,
    /* No spike, but news for all ranks that a cell of an ensemble has failed. The source is the
     * cell's serial, and the time holds the bits of its verdict that are not the step's. */
    AX_FAILED
} ax_fired_kind;

typedef struct ax_fired {
    double time_ms;
    int32_t source;     /* Its serial. */
    int16_t steps_done; /* Of its period, when it was made. */
    int16_t kind;
} ax_fired;

/* Zero-initialised, this is empty. */
typedef struct ax_fired_list {
    ax_fired *spikes, *scratch;
    int64_t count, capacity, scratch_capacity;
} ax_fired_list;

/* By time and source. It merges the stretches that are in order. False if memory ran out. */
bool ax_sort_fired(ax_fired_list *list);

void ax_release_fired(ax_fired_list *list);

int32_t ax_population_with(const axil_model *model, int32_t source);

#endif
