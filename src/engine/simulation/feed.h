/* Feeds the calendars with what no simulated cell fires: generated and given spikes, drives, and
 * injected events. */
#ifndef AX_ENGINE_SIMULATION_FEED_H
#define AX_ENGINE_SIMULATION_FEED_H

#include "engine/events/injected.h"
#include "engine/generators/external.h"
#include "engine/generators/schedule.h"

/* Zero-initialised, this is at time 0. */
typedef struct ax_feed {
    /* The calendars have had all that is dated in the steps before this one. A cancelled run can
     * leave it ahead of the simulation. */
    int64_t fed_step;
    int64_t n_given_sent;
    ax_injected injected; /* Events that the calendars have not had. */
    ax_externals externals;

    /* These are made again after a seek. */
    bool is_set_up;
    ax_arena arena;
    ax_generator_index index;
    int32_t n_schedules; /* One for each group, or none if the model generates nothing. */
    ax_schedule *schedules;

    /* What ax_plan_feed chose. The injected events lie as ax_take_injections left them. */
    int64_t end_step, end_given, n_injected;
    double n_generated; /* Events, on average. */
} ax_feed;

/* On the caller's thread, before a batch is made: chooses what is dated before end_step.
 * ax_ask_generators must have come that far. */
axil_status ax_plan_feed(axil_sim *sim, int64_t end_step, axil_error **err);

/* Roughly how many events the plan makes. */
double ax_count_planned_events(const axil_sim *sim);

/* Once for each group, on any thread. False if memory ran out. */
bool ax_feed_group(const axil_sim *sim, int32_t group);

/* After every group has been fed. */
void ax_finish_feed(axil_sim *sim);

/* Goes on from this step, as if all before it had been fed. Injected events stay, and so do
 * the callers' generators, which are asked from there. */
void ax_seek_feed(axil_sim *sim, int64_t fed_step);

void ax_release_feed(ax_feed *feed);

#endif
