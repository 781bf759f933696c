/* Merges the groups' crossings and emissions into sorted spikes, and hands those to the caller. */
#include <math.h>
#include <stdlib.h>

#include "engine/model/indices.h"
#include "engine/simulation/simulation.h"
#include "support/sized.h"

/* `source` is numbered within the cell. */
static ax_spike spike_of(const axil_model *model, ax_cell_ref cell, int32_t source, double time_ms)
{
    const ax_population *population = &model->populations[cell.population];
    int32_t label = ax_type_of_cell(model, cell)->detector_label[source];
    int32_t offset =
        ax_lower_bound(population->detector_labels, population->sources_per_cell, label);
    int32_t first = population->first_source + cell.index * population->sources_per_cell;
    return (ax_spike){time_ms, first + offset, cell.population};
}

static void add_crossings(axil_sim *sim, const ax_group *group, int64_t last_step)
{
    for (int64_t i = 0; i < group->results.n_crossings; i++) {
        const ax_crossing *crossing = &group->results.crossings[i];
        int64_t step = sim->step + crossing->steps_done;
        if (step > last_step)
            continue;
        ax_spike spike = spike_of(sim->model, group->cells[crossing->cell], crossing->detector,
                                  ax_time_of_step_ms(sim, step));
        sim->unsent[sim->n_unsent++] = (ax_unsent_spike){spike, step, false};
    }
}

static void add_emissions(axil_sim *sim, const ax_group *group, int64_t last_step)
{
    /* Counted from the end of the step that made them. With less than a step of delay, events
     * wait for the next step. With more, this only keeps rounding from putting one in a batch that
     * is already made. Neither depends on the period. */
    int64_t least_wait_steps = AX_MAX(sim->emitter_delay_steps - 1, 0);
    for (int64_t i = 0; i < group->results.n_emissions; i++) {
        const ax_emission *emission = &group->results.emissions[i];
        int64_t step = sim->step + emission->steps_done;
        if (step > last_step)
            continue;
        ax_spike spike =
            spike_of(sim->model, group->cells[emission->cell], emission->source, emission->time_ms);
        sim->unsent[sim->n_unsent++] = (ax_unsent_spike){spike, step + least_wait_steps, true};
    }
}

static int compare_unsent(const void *left, const void *right)
{
    const ax_unsent_spike *a = left, *b = right;
    return ax_spike_precedes(b->spike, a->spike) - ax_spike_precedes(a->spike, b->spike);
}

static bool hand_over(axil_sim *sim, ax_spike spike)
{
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

bool ax_store_spikes(axil_sim *sim, int64_t last_step)
{
    int64_t first = sim->n_unsent;
    for (int32_t g = 0; g < sim->n_groups; g++) {
        const ax_group *group = &sim->groups[g];
        int64_t n_new = group->results.n_crossings + group->results.n_emissions;
        if (!AX_RESERVE(sim->unsent, sim->unsent_capacity, sim->n_unsent + n_new))
            return false;
        add_crossings(sim, group, last_step);
        add_emissions(sim, group, last_step);
    }
    double earliest_new_ms = INFINITY;
    if (sim->n_unsent > first) {
        qsort(sim->unsent + first, (size_t)(sim->n_unsent - first), sizeof *sim->unsent,
              compare_unsent);
        earliest_new_ms = sim->unsent[first].spike.time_ms;
    }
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
    const ax_population *population = &sim->model->populations[spike.population];
    int32_t offset = spike.source - population->first_source;
    if (to->time_ms)
        to->time_ms[index] = spike.time_ms;
    if (to->population)
        to->population[index] = spike.population;
    if (to->cell)
        to->cell[index] = offset / population->sources_per_cell;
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
