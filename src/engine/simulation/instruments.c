#include "engine/simulation/instruments.h"

#include "engine/instruments/stimuli.h"
#include "engine/simulation/monitor_rows.h"

/* What an ax_node_source reads. */
typedef struct source {
    const axil_model *model;
    const ax_cell_ref *cells;
    const void *instrument;
} source;

static void fill_weights(const void *context, int32_t cell, double *weights)
{
    const source *from = context;
    ax_fill_weights(from->model, from->instrument, from->cells[cell], weights);
}

static void fill_currents(const void *context, int32_t cell, double *currents_nA)
{
    const source *from = context;
    ax_fill_stimulus_currents(from->model, from->instrument, from->cells[cell], currents_nA);
}

static const source *new_source(const axil_model *model, ax_group *group, const void *instrument)
{
    return AX_DUPLICATE(&group->arena, (&(source){model, group->cells, instrument}), 1);
}

/* The group's cells that are in the list. NULL for lack of memory. */
static const int32_t *find_cells(const axil_model *model, const ax_group *group,
                                 const ax_cell_list *list, ax_arena *arena, int32_t *count)
{
    *count = 0;
    for (int32_t c = 0; c < group->n_cells; c++)
        *count += ax_find_in_list(model, list, group->cells[c]) >= 0;
    int32_t *cells = AX_NEW(arena, int32_t, *count), *next = cells;
    for (int32_t c = 0; cells && c < group->n_cells; c++)
        if (ax_find_in_list(model, list, group->cells[c]) >= 0)
            *next++ = c;
    return cells;
}

static bool list_probes(const axil_model *model, ax_group *group, const ax_monitor *monitor,
                        const int32_t *cells, int32_t n_cells, ax_monitor_spec *out)
{
    for (int32_t i = 0; i < n_cells; i++)
        out->n_probes += ax_columns_in(model, monitor, group->cells[cells[i]])->count;
    ax_probe *next = AX_NEW(&group->arena, ax_probe, out->n_probes);
    out->probes = next;
    out->width = out->n_probes;
    for (int32_t i = 0; next && i < n_cells; i++) {
        const ax_type_columns *own = ax_columns_in(model, monitor, group->cells[cells[i]]);
        for (int32_t k = 0; k < own->count; k++)
            *next++ = (ax_probe){cells[i], own->observables[k]};
    }
    return next != NULL;
}

/* Each of the group's copies has a total. */
static bool list_terms(const axil_model *model, ax_group *group, const ax_monitor *monitor,
                       const int32_t *cells, int32_t n_cells, ax_monitor_spec *out)
{
    ax_term *terms = AX_NEW(&group->arena, ax_term, n_cells);
    out->terms = terms;
    out->n_terms = n_cells;
    out->n_blocks = ax_count_blocks(monitor);
    out->width = n_cells > 0 ? (int64_t)group->copies.count * out->n_blocks * AX_BLOCK_VALUES : 0;
    out->weights = (ax_node_source){fill_weights, new_source(model, group, monitor)};
    for (int32_t i = 0, previous = -1; terms && i < n_cells; i++) {
        ax_cell_ref cell = group->cells[cells[i]];
        int32_t number = ax_number_of_cell(model, cell);
        terms[i] = (ax_term){cells[i], cell.copy - group->copies.first, number == previous};
        previous = number;
    }
    return terms && out->weights.context;
}

static bool list_monitor(const axil_sim *sim, ax_group *group, int32_t index, ax_monitor_spec *out)
{
    const ax_monitor *monitor = &sim->model->monitors[index];
    ax_arena scratch = {0};
    int32_t n_cells = 0;
    const int32_t *cells = find_cells(sim->model, group, &monitor->cells, &scratch, &n_cells);
    out->when = sim->monitors[index].when;
    bool is_listed = cells && (ax_is_sum(monitor) ? list_terms : list_probes)(
                                  sim->model, group, monitor, cells, n_cells, out);
    ax_arena_release(&scratch);
    return is_listed;
}

static void place_rows(const axil_sim *sim, bool of_sums, ax_monitor_spec *specs, int64_t *n_values)
{
    for (int32_t m = 0; m < sim->model->n_monitors; m++) {
        if (ax_is_sum(&sim->model->monitors[m]) != of_sums)
            continue;
        specs[m].first_value = *n_values;
        *n_values += (sim->settings.max_period_steps / specs[m].when.every + 1) * specs[m].width;
    }
}

bool ax_equip_group(const axil_sim *sim, ax_group *group)
{
    const axil_model *model = sim->model;
    ax_monitor_spec *monitors = AX_NEW(&group->arena, ax_monitor_spec, model->n_monitors);
    ax_stimulus_spec *stimuli = AX_NEW(&group->arena, ax_stimulus_spec, model->n_stimuli);
    if (!monitors || !stimuli)
        return false;
    ax_instrument_specs *all = &group->instruments;
    *all = (ax_instrument_specs){model->n_monitors,
                                 model->n_stimuli,
                                 monitors,
                                 stimuli,
                                 .n_wave_values = model->n_wave_values,
                                 .waves = model->waves};
    for (int32_t m = 0; m < model->n_monitors; m++)
        if (!list_monitor(sim, group, m, &monitors[m]))
            return false;
    place_rows(sim, true, monitors, &all->n_monitored_values);
    all->n_summed_values = all->n_monitored_values;
    place_rows(sim, false, monitors, &all->n_monitored_values);
    for (int32_t s = 0; s < model->n_stimuli; s++) {
        const ax_stimulus *stimulus = &model->stimuli[s];
        ax_stimulus_spec *spec = &stimuli[s];
        spec->wave = stimulus->wave;
        spec->cells = find_cells(model, group, &stimulus->cells, &group->arena, &spec->n_cells);
        spec->currents_nA = (ax_node_source){fill_currents, new_source(model, group, stimulus)};
        if (!spec->cells || !spec->currents_nA.context)
            return false;
    }
    return true;
}

ax_probe_span ax_probes_in_cell(const ax_group *group, int32_t list, int32_t cell)
{
    const ax_monitor_spec *monitor = list > 0 ? &group->instruments.monitors[list - 1] : NULL;
    const ax_probe *probes = monitor ? monitor->probes : group->probes;
    int32_t count = monitor ? monitor->n_probes : group->n_probes;
    if (count == 0)
        return (ax_probe_span){0};
    return (ax_probe_span){probes + AX_FIRST_FROM_CELL(probes, count, cell),
                           probes + AX_FIRST_FROM_CELL(probes, count, cell + 1)};
}
