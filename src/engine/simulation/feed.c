#include "engine/simulation/flood.h"

static int64_t count_given_before(const axil_sim *sim, int64_t known, int64_t end_step)
{
    const axil_model *model = sim->model;
    while (known < model->n_given_spikes &&
           ax_step_of_event(sim, model->given_spikes[known].time_ms) < end_step)
        known++;
    return known;
}

/* The schedules themselves are started in their groups' tasks. */
static bool set_up(axil_sim *sim)
{
    ax_feed *feed = &sim->feed;
    if (!ax_list_externals(&feed->externals, sim->model, &sim->arena, feed->fed_step))
        return false;
    if (ax_generates_spikes(sim->model)) {
        feed->schedules = AX_NEW(&feed->arena, ax_schedule, sim->n_groups);
        if (!feed->schedules || !ax_index_generators(sim->model, &feed->arena, &feed->index))
            return false;
        feed->n_schedules = sim->n_groups;
    }
    feed->is_set_up = true;
    return true;
}

static axil_status plan_generated(axil_sim *sim, axil_error **err)
{
    ax_feed *feed = &sim->feed;
    double from_ms = ax_time_of_step_ms(sim, feed->fed_step);
    double until_ms = ax_time_of_step_ms(sim, feed->end_step);
    feed->n_generated = 0;
    for (int32_t copy = 0; feed->n_schedules > 0 && copy < sim->model->n_copies; copy++)
        feed->n_generated += ax_expected_events(sim->model, &feed->index, copy, from_ms, until_ms);
    feed->n_generated /= ax_rank_count(sim->ranks);
    return ax_check_flood(feed->n_generated, from_ms, until_ms, err);
}

axil_status ax_plan_feed(axil_sim *sim, int64_t end_step, axil_error **err)
{
    ax_feed *feed = &sim->feed;
    if (!feed->is_set_up && !set_up(sim))
        return ax_out_of_memory(err);
    feed->end_step = AX_MAX(end_step, feed->fed_step);
    feed->end_given = count_given_before(sim, feed->n_given_sent, end_step);
    feed->n_injected = ax_take_injections(&feed->injected, end_step, sim->settings.dt_ms,
                                          sim->settings.exact_timing);
    return plan_generated(sim, err);
}

double ax_count_planned_events(const axil_sim *sim)
{
    const ax_feed *feed = &sim->feed;
    int64_t n_spikes = feed->end_given - feed->n_given_sent + feed->n_injected;
    for (int32_t i = 0; i < feed->externals.count; i++)
        n_spikes += feed->externals.items[i].count;
    /* Starting a train costs about as much as an event. */
    bool starts = feed->n_schedules > 0 && !feed->schedules[0].slots;
    double n_started = starts ? (double)sim->model->n_sources + sim->model->n_cells : 0;
    return (double)n_spikes * sim->n_own_copies * ax_events_per_spike(sim) + feed->n_generated +
           n_started;
}

static bool is_replaced(const axil_model *model, int32_t source)
{
    return model->ensemble && model->ensemble->varies_given_spikes &&
           model->populations[ax_population_with(model, source)].of_copy;
}

static bool send_given(const axil_sim *sim, ax_calendar *calendar)
{
    for (int64_t i = sim->feed.n_given_sent; i < sim->feed.end_given; i++) {
        const ax_given_spike *spike = &sim->model->given_spikes[i];
        if (!is_replaced(sim->model, spike->source) &&
            !ax_calendar_add_given(calendar, spike->source, AX_EVERY_COPY, spike->time_ms))
            return false;
    }
    return true;
}

static bool send_generated(const axil_sim *sim, int32_t index)
{
    const ax_feed *feed = &sim->feed;
    if (feed->n_schedules == 0)
        return true;
    ax_schedule *schedule = &feed->schedules[index];
    ax_group *group = &sim->groups[index];
    if (!schedule->slots &&
        !ax_start_schedule(schedule, sim->model, &feed->index, group->cells, group->first_target,
                           group->n_cells, &group->calendar, feed->fed_step))
        return false;
    return ax_send_scheduled(schedule, sim->model, feed->end_step, &group->calendar);
}

/* These go by their times, and not by their steps, since that is how they were asked for. */
static bool send_answers(const axil_sim *sim, ax_calendar *calendar)
{
    const ax_feed *feed = &sim->feed;
    double end_ms = ax_time_of_step_ms(sim, feed->end_step);
    for (int32_t i = 0; i < feed->externals.count; i++) {
        const ax_external *external = &feed->externals.items[i];
        for (int64_t k = 0; k < external->count; k++) {
            ax_answer spike = external->spikes[k];
            if (spike.time_ms < end_ms &&
                !ax_calendar_add_emitted(calendar, spike.source, spike.copy, spike.time_ms,
                                         feed->fed_step))
                return false;
        }
    }
    return true;
}

static bool send_injected(const ax_feed *feed, int32_t group, ax_calendar *calendar)
{
    for (int64_t i = feed->n_injected - 1; i >= 0; i--) {
        const ax_injection *event = &feed->injected.items[feed->injected.count + i];
        if (event->group == AX_EVERY_GROUP &&
            !ax_calendar_add_given(calendar, event->address, event->copy, event->time_ms))
            return false;
        if (event->group == group &&
            !ax_calendar_add_injected(calendar, event->address, event->time_ms, event->weight))
            return false;
    }
    return true;
}

bool ax_feed_group(const axil_sim *sim, int32_t group)
{
    ax_calendar *calendar = &sim->groups[group].calendar;
    return send_given(sim, calendar) && send_generated(sim, group) && send_answers(sim, calendar) &&
           send_injected(&sim->feed, group, calendar);
}

void ax_finish_feed(axil_sim *sim)
{
    sim->feed.fed_step = sim->feed.end_step;
    sim->feed.n_given_sent = sim->feed.end_given;
    ax_drop_answers(&sim->feed.externals, ax_time_of_step_ms(sim, sim->feed.fed_step));
}

static void forget_places(ax_feed *feed, int64_t fed_step)
{
    for (int32_t i = 0; i < feed->n_schedules; i++)
        ax_release_schedule(&feed->schedules[i]);
    ax_arena_release(&feed->arena);
    ax_seek_externals(&feed->externals, fed_step);
    *feed =
        (ax_feed){.fed_step = fed_step, .injected = feed->injected, .externals = feed->externals};
}

void ax_seek_feed(axil_sim *sim, int64_t fed_step)
{
    forget_places(&sim->feed, fed_step);
    sim->feed.n_given_sent = count_given_before(sim, 0, fed_step);
}

void ax_release_feed(ax_feed *feed)
{
    forget_places(feed, 0);
    ax_injected_clear(&feed->injected);
}
