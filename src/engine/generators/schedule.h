/* The generated trains that reach one group, filed by the step of their next spike, so that a
 * period costs nothing for those that are silent in it. */
#ifndef AX_ENGINE_GENERATORS_SCHEDULE_H
#define AX_ENGINE_GENERATORS_SCHEDULE_H

#include "engine/events/calendar.h"
#include "engine/generators/drives.h"

/* Where a model has generators that need no caller. */
typedef struct ax_generator_index {
    int32_t n_populations, n_projections;
    const int32_t *populations; /* With a Poisson or a regular generator. */
    const int32_t *projections; /* From those. */
} ax_generator_index;

/* Whether the model has any. */
bool ax_generates_spikes(const axil_model *model);

/* These and the calls below are false if memory ran out. */
bool ax_index_generators(const axil_model *model, ax_arena *arena, ax_generator_index *out);

/* How many events they cause in one copy in that time, on average. */
double ax_expected_events(const axil_model *model, const ax_generator_index *index, int32_t copy,
                          double from_ms, double until_ms);

/* Zero-initialised, this has not been started. */
typedef struct ax_schedule {
    _Alignas(AX_CACHE_LINE_BYTES) int64_t step; /* All before it has been sent. */
    struct ax_scheduled *entries;
    int64_t count, capacity;
    /* A ring with a list for each step. It has a slot for every entry, so on average a step looks
     * at no more than one that is not due. */
    int64_t *slots, n_slots;
} ax_schedule;

/* Takes on the sources that the calendar's group has connections from, and its cells' drives. */
bool ax_start_schedule(ax_schedule *schedule, const axil_model *model,
                       const ax_generator_index *index, const ax_cell_ref *cells,
                       const int32_t *first_target, int32_t n_cells, const ax_calendar *calendar,
                       int64_t step);

/* Gives the calendar the spikes of the steps before end_step. */
bool ax_send_scheduled(ax_schedule *schedule, const axil_model *model, int64_t end_step,
                       ax_calendar *calendar);

void ax_release_schedule(ax_schedule *schedule);

#endif
