#include "engine/ranks/costs.h"

#include "engine/generators/drives.h"

/* Rates are not known before a run. This is 10 Hz. */
static const double usual_spikes_per_ms = 0.01;

static double cost_of_type(const ax_cell_type *type)
{
    double cost = AX_MAX(type->lowered.n_nodes, 1);
    for (int32_t i = 0; i < type->lowered.n_mechanisms; i++)
        cost += type->lowered.mechanisms[i].count;
    return cost;
}

double ax_step_cost(const axil_model *model)
{
    double cost = 0;
    for (int32_t p = 0; p < model->n_populations; p++) {
        const ax_population *population = &model->populations[p];
        for (int32_t i = 0; i < AX_MIN(population->n_cell_types, population->count); i++) {
            int32_t n_alike = (population->count - 1 - i) / population->n_cell_types + 1;
            cost += n_alike * cost_of_type(ax_type_of(model, population, i));
        }
    }
    return cost * model->n_copies;
}

/* A table gives each cell's connections. Of a rule, the mean stands for all. */
static void add_connections(const axil_model *model, const ax_projection *projection, ax_costs *to)
{
    double cost = AX_WORK_PER_EVENT * usual_spikes_per_ms * model->run.dt_ms;
    const int64_t *first = projection->edges.first;
    double mean = (double)projection->n_connections / model->populations[projection->to].count;
    for (int32_t i = 0; i < to->count; i++)
        to->each[i] += cost * (first ? (double)(first[i + 1] - first[i]) : mean);
}

static void add_cells(const axil_model *model, int32_t p, ax_costs *to)
{
    const ax_population *population = &model->populations[p];
    for (int32_t i = 0; i < to->count; i++) {
        if (i >= population->n_cell_types)
            to->each[i] = to->each[i - population->n_cell_types];
        else
            to->each[i] =
                cost_of_type(ax_type_of(model, population, i)) +
                AX_WORK_PER_EVENT * model->run.dt_ms * ax_drive_events_per_ms(model, p, i);
    }
    for (int32_t i = 0; model->coupling && i < to->count; i++)
        to->each[i] += ax_count_junction_ends(model, population->first_cell + i);
}

static int32_t count_different(const axil_model *model, const ax_population *population)
{
    if (model->coupling && population->n_cell_types > 0)
        return population->count;
    return AX_MIN(population->n_cell_types, population->count);
}

const ax_costs *ax_estimate_costs(const axil_model *model, ax_arena *arena)
{
    ax_costs *costs = AX_NEW(arena, ax_costs, model->n_populations);
    if (!costs)
        return NULL;
    for (int32_t p = 0; p < model->n_populations; p++)
        costs[p].count = count_different(model, &model->populations[p]);
    const ax_projection *projections = model->projections;
    for (int32_t i = 0; i < model->n_projections; i++)
        if (projections[i].edges.first && projections[i].n_connections > 0)
            costs[projections[i].to].count = model->populations[projections[i].to].count;

    for (int32_t p = 0; p < model->n_populations; p++) {
        costs[p].each = AX_NEW(arena, double, costs[p].count);
        if (!costs[p].each)
            return NULL;
        add_cells(model, p, &costs[p]);
    }
    for (int32_t i = 0; i < model->n_projections; i++)
        if (projections[i].n_connections > 0)
            add_connections(model, &projections[i], &costs[projections[i].to]);
    return costs;
}
