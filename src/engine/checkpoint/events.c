/* Events in the calendars, and injected ones that wait for their period. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "engine/checkpoint/addresses.h"

/* In place of a cell, for a spike that was injected into a given train. */
enum { NO_CELL = -1 };

/* In place of a source. Drives count down from the first. */
enum { BY_INJECTION = -1, BY_FIRST_DRIVE = -2 };

static int32_t put_cell_of_target(const axil_model *model, const ax_group *group, int32_t target,
                                  ax_output *out)
{
    int32_t cell = ax_cell_of_target(group->first_target, group->n_cells, target);
    ax_put_int(out, ax_serial_of_cell(model, group->cells[cell]));
    return target - group->first_target[cell];
}

static void save_event(const axil_model *model, const ax_group *group,
                       const ax_pending_event *event, ax_output *out)
{
    ax_begin_record(out, AX_EVENT_SECTION);
    ax_put_long(out, event->step);
    ax_put_number(out, event->time_ms);
    if (event->connection >= 0) {
        ax_put_connection(model, group->circuit, event->connection,
                          ax_copy_of_event(&group->copies, &group->circuit->connections, event),
                          out);
        return;
    }
    int32_t target = put_cell_of_target(model, group, event->target, out);
    ax_put_int(out, event->connection == AX_INJECTED
                        ? BY_INJECTION
                        : BY_FIRST_DRIVE - (event->connection - AX_FIRST_DRIVE));
    ax_put_int(out, target);
    ax_put_number(out, event->payload);
}

/* A bucket may still hold events that have been delivered. */
static void save_calendar(const axil_sim *sim, const ax_group *group, ax_output *out)
{
    const ax_calendar *calendar = &group->calendar;
    for (int32_t b = 0; b < calendar->n_buckets; b++)
        for (int64_t i = 0; i < calendar->buckets[b].count; i++)
            if (calendar->buckets[b].events[i].step >= sim->step)
                save_event(sim->model, group, &calendar->buckets[b].events[i], out);
}

static void save_injection(const axil_sim *sim, const ax_injection *event, ax_output *out)
{
    if (event->group == AX_EVERY_GROUP && ax_rank_index(sim->ranks) != 0)
        return;
    ax_begin_record(out, AX_INJECTION_SECTION);
    ax_put_number(out, event->time_ms);
    if (event->group == AX_EVERY_GROUP) {
        ax_put_int(out, NO_CELL);
        ax_put_int(out, event->address);
        ax_put_int(out, event->copy);
        return;
    }
    ax_put_int(out,
               put_cell_of_target(sim->model, &sim->groups[event->group], event->address, out));
    ax_put_number(out, event->weight);
}

static int compare_serials(const void *first, const void *second)
{
    const ax_injection *a = first, *b = second;
    return (a->serial > b->serial) - (a->serial < b->serial);
}

/* In the order given, which decides between simultaneous ones. */
static void save_injections(const axil_sim *sim, ax_output *out)
{
    size_t count = (size_t)sim->feed.injected.count;
    if (count == 0)
        return;
    ax_injection *sorted = malloc(count * sizeof *sorted);
    if (!sorted) {
        ax_note_lack_of_memory(out);
        return;
    }
    memcpy(sorted, sim->feed.injected.items, count * sizeof *sorted);
    qsort(sorted, count, sizeof *sorted, compare_serials);
    for (size_t i = 0; i < count; i++)
        save_injection(sim, &sorted[i], out);
    free(sorted);
}

void ax_save_events(const axil_sim *sim, ax_output *out)
{
    for (int32_t g = 0; g < sim->n_groups; g++)
        save_calendar(sim, &sim->groups[g], out);
    save_injections(sim, out);
}

/* For an event that carries its weight, and comes by no connection. */
static axil_status take_synapse(const ax_resume *resume, int32_t cell, ax_cursor *from,
                                int32_t *target, double *weight)
{
    const axil_model *model = resume->sim->model;
    AX_TRY(ax_take_target(resume, cell, from, target));
    *weight = ax_take_number(from);
    if (!from->is_spoilt)
        ax_require(from,
                   !ax_target_keeps_connections(
                       &ax_type_of_cell(model, ax_cell_of_number(model, cell))->lowered, *target));
    return AXIL_OK;
}

static ax_cell_place place_in_copy(const axil_sim *sim, int32_t cell, int32_t copy)
{
    return ax_place_of_serial(sim, cell * sim->model->n_copies + copy);
}

/* Its target is among its cell's, unless it came by a connection. */
static bool add_to_copy(axil_sim *sim, int32_t cell, int32_t copy, ax_pending_event event)
{
    ax_cell_place place = place_in_copy(sim, cell, copy);
    if (place.group == AX_ELSEWHERE)
        return true;
    ax_group *group = &sim->groups[place.group];
    const ax_connections *table = &group->circuit->connections;
    if (event.connection < 0) {
        event.target += group->first_target[place.index];
    } else {
        event.target = ax_spread_to(&group->copies, group->copies.targets,
                                    table->target[event.connection], copy);
        event.payload = ax_payload_in_copy(table, event.connection, copy);
    }
    return ax_calendar_add(&group->calendar, event);
}

static axil_status restore_event(ax_resume *resume, ax_cursor *from, void *context)
{
    (void)context;
    const axil_model *model = resume->sim->model;
    ax_pending_event event = {.step = ax_take_long(from, resume->moment.step, AX_NEVER)};
    event.time_ms = ax_take_number(from);
    ax_saved_serial cell = ax_take_serial(resume, from, 0, model->n_cells);
    int32_t cause = ax_take_int(from, BY_INJECTION - model->n_drives, model->n_sources - 1);
    if (cause < 0) {
        AX_TRY(take_synapse(resume, cell.number, from, &event.target, &event.payload));
        event.connection =
            cause == BY_INJECTION ? AX_INJECTED : AX_FIRST_DRIVE + (BY_FIRST_DRIVE - cause);
    } else {
        event.connection = ax_take_connection(resume, cell.number, cause, from).index;
    }
    for (int32_t copy = cell.first_copy;
         !from->is_spoilt && resume->applies && copy < cell.end_copy; copy++)
        if (!add_to_copy(resume->sim, cell.number, copy, event))
            return ax_out_of_memory(resume->err);
    return AXIL_OK;
}

static axil_status restore_train_spike(const ax_resume *resume, ax_cursor *from, double time_ms)
{
    axil_sim *sim = resume->sim;
    ax_injection pattern = {.group = AX_EVERY_GROUP};
    pattern.address = ax_take_int(from, 0, sim->model->n_sources - 1);
    pattern.copy = ax_take_int(from, AX_EVERY_COPY, resume->moment.n_copies - 1);
    if (from->is_spoilt || !resume->applies ||
        ax_add_injections(&sim->feed.injected, pattern, &time_ms, NULL, 1))
        return AXIL_OK;
    return ax_out_of_memory(resume->err);
}

static axil_status restore_injection(ax_resume *resume, ax_cursor *from, void *context)
{
    (void)context;
    axil_sim *sim = resume->sim;
    double time_ms = ax_take_number(from), weight = 0;
    ax_require(from, isfinite(time_ms) && time_ms >= 0);
    ax_saved_serial cell = ax_take_serial(resume, from, NO_CELL, sim->model->n_cells);
    if (cell.number == NO_CELL)
        return restore_train_spike(resume, from, time_ms);
    int32_t target = 0;
    AX_TRY(take_synapse(resume, cell.number, from, &target, &weight));
    for (int32_t copy = cell.first_copy;
         !from->is_spoilt && resume->applies && copy < cell.end_copy; copy++) {
        ax_cell_place place = place_in_copy(sim, cell.number, copy);
        if (place.group == AX_ELSEWHERE)
            continue;
        ax_injection pattern = {.group = place.group,
                                .address =
                                    sim->groups[place.group].first_target[place.index] + target};
        if (!ax_add_injections(&sim->feed.injected, pattern, &time_ms, &weight, 1))
            return ax_out_of_memory(resume->err);
    }
    return AXIL_OK;
}

axil_status ax_restore_events(ax_resume *resume)
{
    AX_TRY(ax_read_records(resume, AX_EVENT_SECTION, restore_event, NULL));
    return ax_read_records(resume, AX_INJECTION_SECTION, restore_injection, NULL);
}
