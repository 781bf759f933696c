/* Merges the groups' crossings and emissions into sorted spikes, and hands those to the caller. */
#include <math.h>
#include <stdlib.h>

#include "backend/failure_keys.h"
#include "engine/model/indices.h"
#include "engine/simulation/simulation.h"
#include "support/sized.h"

/* `source` is numbered within the cell. */
static int32_t serial_of_source(const axil_model *model, ax_cell_ref cell, int32_t source)
{
    const ax_population *population = &model->populations[cell.population];
    int32_t label = ax_type_of_cell(model, cell)->detector_label[source];
    int32_t number =
        population->first_source + cell.index * population->sources_per_cell +
        ax_lower_bound(population->detector_labels, population->sources_per_cell, label);
    return number * model->n_copies + cell.copy;
}

static void list_fired_in(const axil_sim *sim, const ax_group *group, ax_fired_list *list)
{
    const unsigned long long *verdicts = group->results.verdicts;
    for (int64_t i = 0; i < group->results.n_crossings; i++) {
        const ax_crossing *crossing = &group->results.crossings[i];
        list->spikes[list->count++] = (ax_fired){
            ax_time_of_step_ms(sim, sim->step + crossing->steps_done),
            serial_of_source(sim->model, group->cells[crossing->cell], crossing->detector),
            (int16_t)crossing->steps_done, AX_CROSSED};
    }
    for (int64_t i = 0; i < group->results.n_emissions; i++) {
        const ax_emission *emission = &group->results.emissions[i];
        /* Its time may be no number, which could not be sorted. */
        if (verdicts && ax_steps_to_verdict(verdicts[emission->cell]) <= emission->steps_done)
            continue;
        list->spikes[list->count++] =
            (ax_fired){emission->time_ms,
                       serial_of_source(sim->model, group->cells[emission->cell], emission->source),
                       (int16_t)emission->steps_done, AX_EMITTED};
    }
    for (int32_t i = 0; verdicts && i < group->n_cells; i++)
        if (verdicts[i] != AX_HEALTHY && !ax_has_stopped(sim, group->cells[i].copy))
            list->spikes[list->count++] =
                ax_news_of_failure(sim->model, group->cells[i], verdicts[i]);
}

bool ax_list_fired(axil_sim *sim)
{
    ax_fired_list *list = &sim->fired;
    list->count = 0;
    for (const ax_group *group = sim->groups; group < sim->groups + sim->n_groups; group++) {
        int64_t n_new = group->results.n_crossings + group->results.n_emissions +
                        (group->results.verdicts ? group->n_cells : 0);
        if (!AX_RESERVE(list->spikes, list->capacity, list->count + n_new))
            return false;
        list_fired_in(sim, group, list);
    }
    return true;
}

/* Results after a failure mean nothing, and their times may be no numbers. */
static void drop_later(ax_fired_list *list, int64_t most_steps_done)
{
    int64_t count = 0;
    for (int64_t i = 0; i < list->count; i++)
        if (list->spikes[i].steps_done <= most_steps_done)
            list->spikes[count++] = list->spikes[i];
    list->count = count;
}

static ax_unsent_spike make_unsent(const axil_sim *sim, ax_fired fired, int64_t first_step)
{
    /* Counted from the end of the step that made an emission. With less than a step of delay,
     * events wait for the next step. With more, this only keeps rounding from putting one in a
     * batch that is already made. Neither depends on the period. */
    bool is_emitted = fired.kind == AX_EMITTED;
    int64_t wait_steps = is_emitted ? AX_MAX(sim->emitter_delay_steps - 1, 0) : 0;
    div_t source = div(fired.source, sim->model->n_copies);
    ax_spike spike = {fired.time_ms, source.quot, source.rem};
    return (ax_unsent_spike){spike, first_step + fired.steps_done + wait_steps, is_emitted};
}

static bool is_made_up(const axil_sim *sim, ax_spike spike)
{
    if (!ax_is_dry_run(sim->ranks))
        return false;
    const ax_population *population =
        &sim->model->populations[ax_population_with(sim->model, spike.source)];
    int32_t index = (spike.source - population->first_source) / population->sources_per_cell;
    return ax_place_of_serial(sim, population->first_cell + index).group == AX_ELSEWHERE;
}

/* The other ranks only count. */
static bool hand_over(axil_sim *sim, ax_spike spike)
{
    if (is_made_up(sim, spike))
        return true;
    if (ax_rank_index(sim->ranks) > 0) {
        sim->totals.spikes++;
        return true;
    }
    ax_spike *room = ax_queue_push(&sim->spikes, 1);
    if (!room)
        return false;
    *room = spike;
    sim->totals.spikes++;
    return true;
}

bool ax_release_spikes(axil_sim *sim, double until_ms)
{
    while (sim->held.count > 0 && sim->held.spikes[0].time_ms <= until_ms)
        if (!hand_over(sim, ax_take_earliest_spike(&sim->held)))
            return false;
    return true;
}

/* Every spike made after `step` is later than this. None is earlier than the event that causes it,
 * and events lie within half a step of their delivery unless their delay was too short for that. */
static double settled_until_ms(const axil_sim *sim, int64_t step, double earliest_new_ms)
{
    double now_ms = fmin(ax_time_of_step_ms(sim, step), sim->clock_ms);
    double late_event_ms = earliest_new_ms + sim->model->min_emitter_delay_ms;
    return fmin(now_ms, late_event_ms) - sim->settings.dt_ms;
}

bool ax_store_spikes(axil_sim *sim, ax_fired_list *fired, int64_t first_step, int64_t last_step)
{
    drop_later(fired, last_step - first_step);
    ax_take_failures(sim, fired, first_step);
    int64_t first = sim->n_unsent;
    if (!ax_sort_fired(fired) ||
        !AX_RESERVE(sim->unsent, sim->unsent_capacity, first + fired->count))
        return false;
    for (int64_t i = 0; i < fired->count; i++)
        sim->unsent[sim->n_unsent++] = make_unsent(sim, fired->spikes[i], first_step);
    double earliest_new_ms = fired->count > 0 ? fired->spikes[0].time_ms : INFINITY;
    for (int64_t i = first; i < sim->n_unsent; i++) {
        ax_spike spike = sim->unsent[i].spike;
        if (!(sim->has_emitters ? ax_hold_spike(&sim->held, spike) : hand_over(sim, spike)))
            return false;
    }
    return sim->held.count == 0 ||
           ax_release_spikes(sim, settled_until_ms(sim, last_step, earliest_new_ms));
}

int64_t axil_sim_spike_count(const axil_sim *sim)
{
    return sim ? sim->spikes.count : 0;
}

static void export_spike(const axil_sim *sim, ax_spike spike, const axil_spike_arrays *to,
                         int64_t index)
{
    int32_t number = ax_population_with(sim->model, spike.source);
    const ax_population *population = &sim->model->populations[number];
    int32_t offset = spike.source - population->first_source;
    if (to->time_ms)
        to->time_ms[index] = spike.time_ms;
    if (to->population)
        to->population[index] = number;
    if (to->cell)
        to->cell[index] = offset / population->sources_per_cell;
    if (to->copy)
        to->copy[index] = spike.copy;
    if (to->detector)
        to->detector[index] = population->detector_labels[offset % population->sources_per_cell];
}

int64_t axil_sim_take_spikes(axil_sim *sim, const axil_spike_arrays *arrays)
{
    axil_spike_arrays to;
    if (!sim || !arrays ||
        ax_read_sized(&to, sizeof to, arrays, "axil_spike_arrays", NULL) != AXIL_OK ||
        to.capacity < 0)
        return -1;
    int64_t count = AX_MIN(to.capacity, sim->spikes.count);
    if (count == 0)
        return 0;
    const ax_spike *spikes = ax_queue_pop(&sim->spikes, count);
    for (int64_t i = 0; i < count; i++)
        export_spike(sim, spikes[i], &to, i);
    return count;
}
