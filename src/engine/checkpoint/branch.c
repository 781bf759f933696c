/* Copies that start from one model's state have its values wherever what varies is part of the
 * state. This gives them their own again. */
#include <stdlib.h>

#include "backend/state.h"
#include "engine/checkpoint/addresses.h"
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

typedef struct varied_weight {
    const ax_projection *projection;
    int32_t target, column; /* In its cell, and among that target's connections. */
} varied_weight;

/* A circuit's kept connections whose weights vary. */
typedef struct varied_weights {
    const axil_model *model;
    const ax_circuit *circuit;
    const ax_group *group; /* The one being visited. */
    varied_weight *items;
    int64_t count, capacity;
    int64_t *first, *end; /* By the circuit's cell. */
} varied_weights;

static bool list_varied(void *context, const ax_group_bundle *b)
{
    varied_weights *list = context;
    const ax_connections *table = &list->circuit->connections;
    const int32_t *place = table->place + b->first;
    if (!b->bundle.projection->weight_of_copy ||
        !ax_is_kept_connection(list->model, list->circuit, *place))
        return true;
    if (!AX_RESERVE(list->items, list->capacity, list->count + b->bundle.count))
        return false;
    if (list->end[b->cell] == 0)
        list->first[b->cell] = list->count;
    for (int32_t n = 0; n < b->bundle.count; n++)
        list->items[list->count++] =
            (varied_weight){b->bundle.projection, table->target[place[n]] - b->first_target,
                            (int32_t)ax_value_at(table->payload, place[n])};
    list->end[b->cell] = list->count;
    return true;
}

/* Both the weight that has been learnt, and the one that a reset restores. */
static void vary_weight(varied_weight varied, const ax_lowered_cell *lowered, int32_t copy,
                        ax_cell_state *state)
{
    for (int32_t m = 0; m < lowered->n_mechanisms; m++) {
        const ax_instances *synapses = &lowered->mechanisms[m];
        int32_t instance = varied.target - synapses->first_target;
        if (synapses->first_target < 0 || instance < 0 || instance >= synapses->count)
            continue;
        const ax_mailbox_state *box = &state->mechanisms[m].mailboxes[instance];
        double *learnt =
            box->values + (int64_t)varied.column * synapses->mechanism->n_connection_values;
        double *given = box->weights + varied.column;
        *learnt = ax_weight_in_copy(varied.projection, *learnt, copy);
        *given = ax_weight_in_copy(varied.projection, *given, copy);
    }
}

static bool vary_weights_of_cell(void *context, ax_cell_state *state)
{
    const varied_weights *list = context;
    ax_cell_ref cell = list->group->cells[state->cell];
    int32_t origin = ax_origin_of(list->group, state->cell);
    for (int64_t i = list->first[origin]; i < list->end[origin]; i++)
        vary_weight(list->items[i], &ax_type_of_cell(list->model, cell)->lowered, cell.copy, state);
    return true;
}

static axil_status write_weights(const axil_sim *sim, varied_weights *list, axil_error **err)
{
    for (int32_t g = 0; list->count > 0 && g < list->circuit->n_groups; g++) {
        list->group = &list->circuit->groups[g];
        ax_backend_failure failure = {0};
        if (!sim->backend->write_state(list->group->lowered,
                                       &(ax_group_state){vary_weights_of_cell, list}, &failure))
            return ax_backend_error(sim, &failure, err);
    }
    return AXIL_OK;
}

static axil_status vary_weights(const axil_sim *sim, const ax_incoming *incoming,
                                ax_circuit *circuit, ax_arena *scratch, axil_error **err)
{
    ax_connections *table = &circuit->connections;
    if (!table->variation)
        return AXIL_OK;
    varied_weights list = {.model = sim->model,
                           .circuit = circuit,
                           .first = AX_NEW(scratch, int64_t, circuit->n_cells),
                           .end = AX_NEW(scratch, int64_t, circuit->n_cells)};
    ax_walk walk = {sim->model, incoming, circuit->cells, circuit->n_cells};
    bool is_listed = list.first && list.end &&
                     ax_find_places(sim->model, incoming, walk.cells, walk.n_cells, table) &&
                     ax_visit_bundles(&walk, AX_SOURCES_ONLY, list_varied, &list);
    axil_status status = is_listed ? write_weights(sim, &list, err) : ax_out_of_memory(err);
    free(list.items);
    return status;
}

static axil_status vary_state(axil_sim *sim, ax_arena *scratch, axil_error **err)
{
    for (int32_t g = 0; g < sim->n_groups; g++)
        AX_TRY(vary_cells(sim, &sim->groups[g], scratch, err));
    ax_incoming incoming;
    AX_TRY(ax_list_incoming(sim->model, scratch, &incoming, err));
    for (int32_t c = 0; c < sim->n_circuits; c++)
        AX_TRY(vary_weights(sim, &incoming, &sim->circuits[c], scratch, err));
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
