#include "engine/simulation/learning.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "engine/simulation/kept.h"

static int32_t count_rules(const axil_model *model)
{
    return model->ensemble ? model->ensemble->spec.n_rules : 0;
}

const ax_sharing_rule *ax_rule_for_weights(const axil_model *model, int32_t projection)
{
    for (int32_t i = 0; i < count_rules(model); i++) {
        const ax_sharing_rule *rule = &model->ensemble->spec.rules[i];
        if (rule->projection == projection && rule->argument == 0)
            return rule;
    }
    return NULL;
}

typedef struct lister {
    const ax_projection *projection;
    const int32_t *place; /* The present circuit's. */
    int32_t *connections;
    int64_t count, capacity;
} lister;

static bool list_bundle(void *context, const ax_group_bundle *b)
{
    lister *list = context;
    if (b->bundle.projection != list->projection)
        return true;
    if (!AX_RESERVE(list->connections, list->capacity, list->count + b->bundle.count))
        return false;
    memcpy(list->connections + list->count, list->place + b->first,
           (size_t)b->bundle.count * sizeof *list->place);
    list->count += b->bundle.count;
    return true;
}

static bool list_connections(axil_sim *sim, const ax_incoming *incoming, ax_shared_projection *out)
{
    lister list = {.projection = &sim->model->projections[out->rule->projection]};
    int64_t *first = AX_NEW(&sim->arena, int64_t, (int64_t)sim->n_circuits + 1);
    bool is_listed = first != NULL;
    for (int32_t c = 0; is_listed && c < sim->n_circuits; c++) {
        ax_circuit *circuit = &sim->circuits[c];
        ax_connections *table = &circuit->connections;
        ax_walk walk = {sim->model, incoming, circuit->cells, circuit->n_cells};
        if (!circuit->shared_values)
            circuit->shared_values = AX_NEW(&table->arena, double, table->count);
        is_listed = circuit->shared_values &&
                    ax_find_places(sim->model, incoming, walk.cells, walk.n_cells, table);
        list.place = table->place;
        is_listed = is_listed && ax_visit_bundles(&walk, AX_SOURCES_ONLY, list_bundle, &list);
        first[c + 1] = list.count;
    }
    out->first = first;
    out->connections = AX_DUPLICATE(&sim->arena, list.connections, list.count);
    free(list.connections);
    return is_listed && out->connections;
}

axil_status ax_set_up_learning(axil_sim *sim, axil_error **err)
{
    int32_t count = count_rules(sim->model);
    if (count == 0)
        return AXIL_OK;
    ax_incoming incoming;
    AX_TRY(ax_list_incoming(sim->model, &sim->arena, &incoming, err));
    ax_shared_projection *all = AX_NEW(&sim->arena, ax_shared_projection, count);
    sim->shared_projections = all;
    for (int32_t i = 0; all && i < count; i++) {
        all[i].rule = &sim->model->ensemble->spec.rules[i];
        all[i].every_steps =
            AX_MAX(ax_nearest_step(all[i].rule->interval_ms, sim->settings.dt_ms), 1);
        if (!list_connections(sim, &incoming, &all[i]))
            return ax_out_of_memory(err);
    }
    return all ? AXIL_OK : ax_out_of_memory(err);
}

int64_t ax_next_meeting(const axil_sim *sim, int64_t until_step)
{
    for (int32_t i = 0; i < count_rules(sim->model); i++) {
        int64_t every = sim->shared_projections[i].every_steps;
        until_step = AX_MIN(until_step, sim->step - sim->step % every + every);
    }
    return until_step;
}

/* One projection's values, by connection. */
typedef struct meeting {
    axil_sim *sim;
    const ax_shared_projection *shared;
    int64_t count;
    double *of_copies; /* A row of this rank's copies for each. */
    double *common;
} meeting;

static axil_status move_values(const meeting *now, bool reads, axil_error **err)
{
    const axil_sim *sim = now->sim;
    const ax_shared_projection *shared = now->shared;
    for (int32_t c = 0; c < sim->n_circuits; c++) {
        int64_t first = shared->first[c];
        ax_kept_transfer transfer = {.circuit = &sim->circuits[c],
                                     .value = AX_KEPT_VALUE - shared->rule->argument,
                                     .count = shared->first[c + 1] - first,
                                     .connections = shared->connections + first,
                                     .row_stride = reads ? sim->n_own_copies : 1,
                                     .column_stride = reads,
                                     .read =
                                         reads ? now->of_copies + first * sim->n_own_copies : NULL,
                                     .written = reads ? NULL : now->common + first};
        AX_TRY(ax_transfer_kept(sim, &transfer, err));
    }
    return AXIL_OK;
}

static bool spreads_copies(const axil_sim *sim)
{
    return sim->n_own_copies < sim->model->n_copies;
}

/* Gives all ranks the values of that one. */
static void pass_on(const meeting *now, int32_t rank)
{
    if (!spreads_copies(now->sim))
        return;
    if (rank != ax_rank_index(now->sim->ranks))
        memset(now->common, 0, (size_t)now->count * sizeof *now->common);
    ax_ranks_combine(now->sim->ranks, AX_ANY_BITS, now->common, now->count);
}

/* A stopped copy's value is NaN, and so adds nothing. */
static void add_own_changes(const meeting *now)
{
    const axil_sim *sim = now->sim;
    const double *value = now->of_copies;
    for (int32_t c = 0; c < sim->n_circuits; c++) {
        for (int64_t i = now->shared->first[c]; i < now->shared->first[c + 1]; i++) {
            double before = sim->circuits[c].shared_values[now->shared->connections[i]];
            for (int32_t copy = 0; copy < sim->n_own_copies; copy++, value++)
                now->common[i] += isfinite(*value) ? *value - before : 0;
        }
    }
}

/* Rank after rank, so that the sum goes by rising copy however those are spread. */
static void combine_changes(const meeting *now)
{
    const axil_sim *sim = now->sim;
    int32_t n_turns = spreads_copies(sim) ? ax_rank_count(sim->ranks) : 1;
    for (int32_t rank = 0; rank < n_turns; rank++) {
        if (n_turns == 1 || rank == ax_rank_index(sim->ranks))
            add_own_changes(now);
        pass_on(now, rank);
    }
    const ax_sharing_rule *rule = now->shared->rule;
    double divisor = rule->takes_mean ? AX_MAX(sim->model->n_copies - sim->n_stopped, 1) : 1;
    for (int32_t c = 0; c < sim->n_circuits; c++) {
        for (int64_t i = now->shared->first[c]; i < now->shared->first[c + 1]; i++) {
            double before = sim->circuits[c].shared_values[now->shared->connections[i]];
            now->common[i] = fmin(fmax(before + now->common[i] / divisor, rule->least), rule->most);
        }
    }
}

static void take_first_copy(const meeting *now)
{
    for (int64_t i = 0; i < now->count; i++)
        now->common[i] = now->of_copies[i * now->sim->n_own_copies];
    pass_on(now, 0);
}

static axil_status agree_on_values(const meeting *now, void (*decide)(const meeting *now),
                                   axil_error **err)
{
    axil_sim *sim = now->sim;
    axil_status status =
        now->of_copies && now->common ? move_values(now, true, err) : ax_out_of_memory(err);
    AX_TRY(ax_ranks_agree(sim->ranks, status, err));
    decide(now);
    for (int32_t c = 0; c < sim->n_circuits; c++)
        for (int64_t i = now->shared->first[c]; i < now->shared->first[c + 1]; i++)
            sim->circuits[c].shared_values[now->shared->connections[i]] = now->common[i];
    return ax_ranks_agree(sim->ranks, move_values(now, false, err), err);
}

static axil_status meet(axil_sim *sim, const ax_shared_projection *shared,
                        void (*decide)(const meeting *now), axil_error **err)
{
    ax_arena scratch = {0};
    int64_t count = shared->first[sim->n_circuits];
    meeting now = {sim, shared, count, AX_NEW(&scratch, double, count * sim->n_own_copies),
                   AX_NEW(&scratch, double, count)};
    axil_status status = agree_on_values(&now, decide, err);
    ax_arena_release(&scratch);
    return status;
}

axil_status ax_begin_learning(axil_sim *sim, axil_error **err)
{
    for (int32_t i = 0; i < count_rules(sim->model); i++)
        AX_TRY(meet(sim, &sim->shared_projections[i], take_first_copy, err));
    return AXIL_OK;
}

axil_status ax_hold_meeting(axil_sim *sim, axil_error **err)
{
    for (int32_t i = 0; i < count_rules(sim->model); i++)
        if (sim->step % sim->shared_projections[i].every_steps == 0)
            AX_TRY(meet(sim, &sim->shared_projections[i], combine_changes, err));
    return AXIL_OK;
}
