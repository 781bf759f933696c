#include "engine/model/network_needs.h"

#include <stdlib.h>

#include "engine/connectivity/connections.h"
#include "engine/junctions/junctions.h"
#include "engine/junctions/spec.h"
#include "engine/model/cell_needs.h"
#include "engine/model/rules.h"

/* In bytes, while a group is set up: an end is listed, sorted and given to the back end, and a cell
 * is described, looked up and given a port. */
enum { SET_UP_PER_END = sizeof(ax_junction_end) + 12 + 16, SET_UP_PER_COUPLED_CELL = 20 + 16 + 24 };

/* With fewer, no cluster is worth a search. */
enum { MANY_ENDS = 100000 };

/* The weights, or the delays, that every cell of a population gets. */
typedef struct column {
    bool is_seen, varies;
    double first;
} column;

typedef struct columns {
    column weight, delay_ms;
} columns;

static void note_value(column *values, bool is_drawn, double value)
{
    if (!values->is_seen)
        values->first = value;
    values->is_seen = true;
    values->varies |= is_drawn || value != values->first;
}

/* A group makes room for a random rule's values whether or not it then draws a connection. */
static bool reaches_every_cell(const axil_model *model, const ax_projection *projection)
{
    if (projection->n_connections == 0 || projection->rule == AX_RULE_EDGES)
        return false;
    return projection->random ||
           projection->n_connections >= model->populations[projection->to].count;
}

static bool is_kept_by_targets(const axil_model *model, const ax_projection *projection)
{
    const ax_population *to = &model->populations[projection->to];
    for (int32_t i = 0; i < to->n_cell_types; i++) {
        ax_sites sites = projection->sites[i];
        if (sites.count > 0 &&
            !ax_target_keeps_connections(&ax_type_of(model, to, i)->lowered, sites.target[0]))
            return false;
    }
    return true;
}

/* Where one of a group's weights differs from another, each of its connections has its own. So it
 * is with delays. A projection that draws them has counted its own. */
axil_status ax_require_weights_and_delays(ax_compiler *compiler)
{
    const axil_model *model = compiler->model;
    columns *into = AX_NEW(&compiler->scratch, columns, model->n_populations);
    if (!into)
        return ax_out_of_memory(compiler->err);
    for (int32_t i = 0; i < model->n_projections; i++) {
        const ax_projection *p = &model->projections[i];
        if (!reaches_every_cell(model, p))
            continue;
        note_value(&into[p->to].weight, p->drawn_weight, p->weight);
        note_value(&into[p->to].delay_ms, p->drawn_delay, p->delay_ms);
    }
    for (int32_t i = 0; i < model->n_projections; i++) {
        const ax_projection *p = &model->projections[i];
        bool has_weights = into[p->to].weight.varies || is_kept_by_targets(model, p);
        int n_columns =
            (has_weights && !p->drawn_weight) + (into[p->to].delay_ms.varies && !p->drawn_delay);
        ax_need need =
            ax_connection_need(&compiler->description->projections[i], (double)p->n_connections);
        need.bytes = p->n_sure_connections * n_columns * sizeof(double);
        AX_TRY(ax_demand_memory(compiler, need));
    }
    return AXIL_OK;
}

/* Coupled cells lie in one group, and so on one rank. */
axil_status ax_require_coupled_cells(const ax_compiler *compiler)
{
    const axil_model *model = compiler->model;
    if (!model->coupling || model->coupling->first_end[model->n_cells] < MANY_ENDS)
        return AXIL_OK;
    double *cluster_bytes = calloc((size_t)model->n_cells, sizeof *cluster_bytes), most_bytes = 0;
    if (!cluster_bytes)
        return ax_out_of_memory(compiler->err);
    const int32_t *first_end = model->coupling->first_end;
    for (int32_t cell = 0; cell < model->n_cells; cell++) {
        double n_ends = first_end[cell + 1] - first_end[cell];
        double *bytes = &cluster_bytes[model->first_coupled_cell[cell]];
        *bytes += AX_BYTES_PER_CELL + SET_UP_PER_COUPLED_CELL + SET_UP_PER_END * n_ends;
        most_bytes = AX_MAX(most_bytes, *bytes);
    }
    free(cluster_bytes);
    int32_t largest = 0;
    for (int32_t i = 1; i < model->n_junction_sets; i++)
        if (model->junction_sets[i].count > model->junction_sets[largest].count)
            largest = i;
    ax_need need = ax_connection_need(&compiler->description->junction_sets[largest].pairs,
                                      (double)model->junction_sets[largest].count);
    need.holder = AX_IN_SETUP;
    need.things = "junctions";
    need.bytes = most_bytes;
    return ax_demand_memory(compiler, need);
}
