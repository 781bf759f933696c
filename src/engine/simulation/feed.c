#include "engine/simulation/simulation.h"

static int64_t count_given_before(const axil_sim *sim, int64_t known, int64_t end_step)
{
    const axil_model *model = sim->model;
    while (known < model->n_given_spikes &&
           ax_step_of_event(sim, model->given_spikes[known].time_ms) < end_step)
        known++;
    return known;
}

axil_status ax_plan_feed(axil_sim *sim, int64_t end_step, axil_error **err)
{
    (void)err;
    ax_feed *feed = &sim->feed;
    feed->end_step = AX_MAX(end_step, feed->fed_step);
    feed->end_given = count_given_before(sim, feed->n_given_sent, end_step);
    feed->n_injected = ax_take_injections(&feed->injected, end_step, sim->settings.dt_ms,
                                          sim->settings.exact_timing);
    return AXIL_OK;
}

double ax_count_planned_events(const axil_sim *sim)
{
    const ax_feed *feed = &sim->feed;
    return (double)(feed->end_given - feed->n_given_sent + feed->n_injected) *
           ax_events_per_spike(sim);
}

static bool send_given(const axil_sim *sim, ax_calendar *calendar)
{
    for (int64_t i = sim->feed.n_given_sent; i < sim->feed.end_given; i++) {
        const ax_given_spike *spike = &sim->model->given_spikes[i];
        if (!ax_calendar_add_given(calendar, spike->source, spike->time_ms))
            return false;
    }
    return true;
}

static bool send_injected(const ax_feed *feed, int32_t group, ax_calendar *calendar)
{
    for (int64_t i = feed->n_injected - 1; i >= 0; i--) {
        const ax_injection *event = &feed->injected.items[feed->injected.count + i];
        if (event->group == AX_EVERY_GROUP &&
            !ax_calendar_add_given(calendar, event->address, event->time_ms))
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
    return send_given(sim, calendar) && send_injected(&sim->feed, group, calendar);
}

void ax_finish_feed(axil_sim *sim)
{
    sim->feed.fed_step = sim->feed.end_step;
    sim->feed.n_given_sent = sim->feed.end_given;
}

void ax_seek_feed(axil_sim *sim, int64_t fed_step)
{
    sim->feed.fed_step = fed_step;
    sim->feed.n_given_sent = count_given_before(sim, 0, fed_step);
}

void ax_release_feed(ax_feed *feed)
{
    ax_injected_clear(&feed->injected);
}
