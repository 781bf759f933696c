#include "engine/generators/schedule.h"

#include <stdlib.h>

#include "engine/events/steps.h"
#include "engine/model/indices.h"

enum { NONE = -1 };

typedef struct ax_scheduled {
    ax_trains trains;
    int32_t drive;   /* NONE for a population's train. */
    int32_t address; /* The cell's first target in the group, or the train's source. */
    int32_t copy;
    int64_t next; /* In its slot. */
} entry;

static bool is_generated(const ax_population *population)
{
    return population->of_copy ||
           (population->generator && population->generator->kind != AX_EXTERNAL);
}

bool ax_generates_spikes(const axil_model *model)
{
    for (int32_t i = 0; i < model->n_populations; i++)
        if (is_generated(&model->populations[i]))
            return true;
    return model->n_drives > 0;
}

bool ax_index_generators(const axil_model *model, ax_arena *arena, ax_generator_index *out)
{
    int32_t *populations = AX_NEW(arena, int32_t, model->n_populations);
    int32_t *projections = AX_NEW(arena, int32_t, model->n_projections);
    if (!populations || !projections)
        return false;
    *out = (ax_generator_index){.populations = populations, .projections = projections};
    for (int32_t i = 0; i < model->n_populations; i++)
        if (is_generated(&model->populations[i]))
            populations[out->n_populations++] = i;
    for (int32_t i = 0; i < model->n_projections; i++)
        if (is_generated(&model->populations[model->projections[i].from]))
            projections[out->n_projections++] = i;
    return true;
}

double ax_expected_events(const axil_model *model, const ax_generator_index *index, int32_t copy,
                          double from_ms, double until_ms)
{
    double count = 0;
    for (int32_t i = 0; i < model->n_drives; i++) {
        const ax_drive *drive = ax_drive_in_copy(&model->drives[i], copy);
        count += (double)drive->n_sites * ax_expected_spikes(drive->generator, from_ms, until_ms);
    }
    for (int32_t i = 0; i < index->n_projections; i++) {
        const ax_projection *projection = &model->projections[index->projections[i]];
        const ax_generator *generator =
            ax_generator_in_copy(&model->populations[projection->from], copy);
        count +=
            (double)projection->n_connections * ax_expected_spikes(generator, from_ms, until_ms);
    }
    return count;
}

static int64_t step_of(const ax_trains *trains, const ax_calendar *calendar)
{
    return ax_event_step(trains->time_ms, calendar->dt_ms, calendar->exact_timing);
}

/* Finds the first spike that has not been sent, and keeps the trains if there is one. */
static bool add_entry(ax_schedule *schedule, const ax_calendar *calendar, entry added)
{
    ax_trains *trains = &added.trains;
    /* A spike can belong to a step that begins after it. */
    double from_ms = (double)(schedule->step - 1) * calendar->dt_ms - 1e-8;
    *trains = ax_trains_from(trains->generator, trains->cell, trains->n_sites, from_ms);
    while (step_of(trains, calendar) < schedule->step)
        ax_next_spike(trains);
    if (step_of(trains, calendar) == AX_NEVER)
        return true;
    if (!AX_RESERVE(schedule->entries, schedule->capacity, schedule->count + 1))
        return false;
    schedule->entries[schedule->count++] = added;
    return true;
}

static bool add_sources(ax_schedule *schedule, const ax_population *population, int32_t copy,
                        const ax_calendar *calendar)
{
    const ax_connections *table = calendar->connections;
    int32_t i = ax_lower_bound(table->source, table->n_sources, population->first_source);
    for (; i < table->n_sources; i++) {
        int32_t cell = table->source[i] - population->first_source;
        if (cell >= population->count)
            break;
        entry added = {.trains = {.generator = ax_generator_in_copy(population, copy),
                                  .cell = cell,
                                  .n_sites = 1},
                       .drive = NONE,
                       .address = table->source[i],
                       .copy = copy};
        if (!add_entry(schedule, calendar, added))
            return false;
    }
    return true;
}

static bool add_drives(ax_schedule *schedule, const axil_model *model, ax_cell_ref cell,
                       int32_t first_target, const ax_calendar *calendar)
{
    for (int32_t i = model->first_drive[cell.population]; i != NONE; i = model->drives[i].next) {
        const ax_drive *drive = ax_drive_in_copy(&model->drives[i], cell.copy);
        entry added = {.trains = {.generator = drive->generator,
                                  .cell = cell.index,
                                  .n_sites = ax_driven_sites(model, drive, cell.index)->count},
                       .drive = i,
                       .address = first_target,
                       .copy = cell.copy};
        if (!add_entry(schedule, calendar, added))
            return false;
    }
    return true;
}

static void file_entry(ax_schedule *schedule, int64_t index, int64_t step)
{
    int64_t *slot = &schedule->slots[step & (schedule->n_slots - 1)];
    schedule->entries[index].next = *slot;
    *slot = index;
}

static bool make_slots(ax_schedule *schedule, const ax_calendar *calendar)
{
    schedule->n_slots = 1;
    while (schedule->n_slots < schedule->count)
        schedule->n_slots *= 2;
    schedule->slots = calloc((size_t)schedule->n_slots, sizeof *schedule->slots);
    if (!schedule->slots)
        return false;
    for (int64_t i = 0; i < schedule->n_slots; i++)
        schedule->slots[i] = NONE;
    for (int64_t i = 0; i < schedule->count; i++)
        file_entry(schedule, i, step_of(&schedule->entries[i].trains, calendar));
    return true;
}

bool ax_start_schedule(ax_schedule *schedule, const axil_model *model,
                       const ax_generator_index *index, const ax_cell_ref *cells,
                       const int32_t *first_target, int32_t n_cells, const ax_calendar *calendar,
                       int64_t step)
{
    schedule->step = step;
    const ax_copies *copies = &calendar->copies;
    for (int32_t copy = copies->first; copy < copies->first + copies->count; copy++)
        for (int32_t i = 0; i < index->n_populations; i++)
            if (!add_sources(schedule, &model->populations[index->populations[i]], copy, calendar))
                return false;
    for (int32_t i = 0; i < n_cells; i++)
        if (!add_drives(schedule, model, cells[i], first_target[i], calendar))
            return false;
    return make_slots(schedule, calendar);
}

static bool send_source(entry *due, int64_t end_step, ax_calendar *calendar)
{
    for (; step_of(&due->trains, calendar) < end_step; ax_next_spike(&due->trains))
        if (!ax_calendar_add_given(calendar, due->address, due->copy, due->trains.time_ms))
            return false;
    return true;
}

static bool send_drive(entry *due, const axil_model *model, int64_t end_step, ax_calendar *calendar)
{
    const ax_drive *drive = ax_drive_in_copy(&model->drives[due->drive], due->copy);
    ax_trains *trains = &due->trains;
    const int32_t *target = ax_driven_sites(model, drive, trains->cell)->target;
    for (int64_t step; (step = step_of(trains, calendar)) < end_step; ax_next_spike(trains)) {
        ax_pending_event event = {trains->time_ms, drive->weight, step,
                                  due->address + target[trains->site], AX_FIRST_DRIVE + due->drive};
        if (!ax_calendar_add(calendar, event))
            return false;
    }
    return true;
}

static bool send_slot(ax_schedule *schedule, const axil_model *model, int64_t *slot,
                      int64_t end_step, ax_calendar *calendar)
{
    int64_t index = *slot;
    *slot = NONE;
    while (index != NONE) {
        entry *due = &schedule->entries[index];
        int64_t next = due->next;
        if (!(due->drive == NONE ? send_source(due, end_step, calendar)
                                 : send_drive(due, model, end_step, calendar)))
            return false;
        int64_t step = step_of(&due->trains, calendar);
        if (step < AX_NEVER)
            file_entry(schedule, index, step);
        index = next;
    }
    return true;
}

bool ax_send_scheduled(ax_schedule *schedule, const axil_model *model, int64_t end_step,
                       ax_calendar *calendar)
{
    int64_t n_steps = AX_MIN(end_step - schedule->step, schedule->n_slots);
    for (int64_t i = 0; i < n_steps; i++) {
        int64_t *slot = &schedule->slots[(schedule->step + i) & (schedule->n_slots - 1)];
        if (!send_slot(schedule, model, slot, end_step, calendar))
            return false;
    }
    schedule->step = end_step;
    return true;
}

void ax_release_schedule(ax_schedule *schedule)
{
    free(schedule->entries);
    free(schedule->slots);
    *schedule = (ax_schedule){0};
}
