/* Copies that start from one model's state have its values wherever what varies is part of the
 * state. This gives them their own again, as axil_sim_set would. */
#include <stdlib.h>

#include "engine/checkpoint/addresses.h"
#include "engine/simulation/kept.h"
#include "engine/simulation/learning.h"

static const ax_variant *variant_of(const axil_model *model, ax_cell_ref cell)
{
    return ax_find_variant(model, ax_type_of_cell(model, cell), cell.copy);
}

/* Returns how many there are, and lists them unless `places` is NULL. */
static int64_t list_live_values(const axil_model *model, const ax_group *group, ax_probe *places,
                                double *values)
{
    int64_t count = 0;
    for (int32_t i = 0; i < group->n_cells; i++) {
        const ax_variant *variant = variant_of(model, group->cells[i]);
        for (int64_t k = 0; variant && places && k < variant->n_live_values; k++) {
            places[count + k] = (ax_probe){i, variant->live_values[k].place};
            values[count + k] = variant->live_values[k].value;
        }
        count += variant ? variant->n_live_values : 0;
    }
    return count;
}

static axil_status vary_cells(axil_sim *sim, const ax_group *group, ax_arena *scratch,
                              axil_error **err)
{
    for (int32_t i = 0; i < group->n_cells; i++) {
        const ax_variant *variant = variant_of(sim->model, group->cells[i]);
        if (!variant || !variant->has_new_ions)
            continue;
        ax_own_cell *own = ax_edit_cell(sim, group->cells[i]).own;
        if (!own)
            return ax_out_of_memory(err);
        own->has_new_ions = true;
    }
    int64_t count = list_live_values(sim->model, group, NULL, NULL);
    ax_probe *places = AX_NEW(scratch, ax_probe, count);
    double *values = AX_NEW(scratch, double, count);
    if (!places || !values)
        return ax_out_of_memory(err);
    list_live_values(sim->model, group, places, values);
    ax_backend_failure failure = {0};
    if (count > 0 && !sim->backend->write_values(group->lowered, places, count, values, &failure))
        return ax_backend_error(sim, &failure, err);
    return AXIL_OK;
}

/* A circuit's kept connections whose weights vary, with a row of this rank's copies for each. */
typedef struct varied_weights {
    const axil_model *model;
    ax_circuit *circuit;
    int32_t *connections;
    double *weights;
    int64_t count, connection_capacity, weight_capacity;
} varied_weights;

static bool list_varied(void *context, const ax_group_bundle *b)
{
    varied_weights *list = context;
    const ax_connections *table = &list->circuit->connections;
    if (!b->bundle.projection->weight_of_copy ||
        !ax_is_kept_connection(list->model, list->circuit, table->place[b->first]))
        return true;
    int64_t needed = list->count + b->bundle.count;
    if (!AX_RESERVE(list->connections, list->connection_capacity, needed) ||
        !AX_RESERVE(list->weights, list->weight_capacity, needed * table->n_copies))
        return false;
    for (int32_t n = 0; n < b->bundle.count; n++, list->count++) {
        list->connections[list->count] = table->place[b->first + n];
        for (int32_t i = 0; i < table->n_copies; i++)
            list->weights[list->count * table->n_copies + i] = ax_weight_in_copy(
                b->bundle.projection, ax_weight_in(&b->bundle, n), table->first_copy + i);
    }
    return true;
}

static axil_status vary_weights(const axil_sim *sim, const ax_incoming *incoming,
                                ax_circuit *circuit, axil_error **err)
{
    ax_connections *table = &circuit->connections;
    if (!table->variation)
        return AXIL_OK;
    varied_weights list = {.model = sim->model, .circuit = circuit};
    ax_walk walk = {sim->model, incoming, circuit->cells, circuit->n_cells};
    bool is_listed = ax_find_places(sim->model, incoming, walk.cells, walk.n_cells, table) &&
                     ax_visit_bundles(&walk, AX_WITH_WEIGHTS, list_varied, &list);
    ax_kept_transfer transfer = {.circuit = circuit,
                                 .value = AX_KEPT_WEIGHT,
                                 .count = list.count,
                                 .connections = list.connections,
                                 .row_stride = table->n_copies,
                                 .column_stride = 1,
                                 .written = list.weights};
    axil_status status = is_listed ? ax_transfer_kept(sim, &transfer, err) : ax_out_of_memory(err);
    free(list.connections);
    free(list.weights);
    return status;
}

static axil_status vary_state(axil_sim *sim, ax_arena *scratch, axil_error **err)
{
    for (int32_t g = 0; g < sim->n_groups; g++)
        AX_TRY(vary_cells(sim, &sim->groups[g], scratch, err));
    ax_incoming incoming;
    AX_TRY(ax_list_incoming(sim->model, scratch, &incoming, err));
    for (int32_t c = 0; c < sim->n_circuits; c++)
        AX_TRY(vary_weights(sim, &incoming, &sim->circuits[c], err));
    return AXIL_OK;
}

axil_status ax_branch_copies(axil_sim *sim, axil_error **err)
{
    ax_arena scratch = {0};
    axil_status status = vary_state(sim, &scratch, err);
    ax_arena_release(&scratch);
    AX_TRY(ax_agree_on_changes(sim, status, err));
    return ax_begin_learning(sim, err);
}
