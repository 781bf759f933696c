#include "engine/connectivity/connections.h"

#include <stdlib.h>
#include <string.h>

#include "engine/connectivity/placer.h"
#include "mechanisms/mechanism.h"

/* A payload or delay, which needs an array only if it varies. */
typedef struct column {
    bool is_seen, varies;
    double first;
    double *each;
} column;

enum { NOT_KEPT = -1 };

typedef struct builder {
    ax_walk walk;
    ax_placer placer;
    column payload, delay_ms;
    double max_delay_ms;
    int32_t *target;
    bool varies_by_copy;
    int32_t *variation, *kept_projection; /* NULL unless it does. */

    /* NULL unless a target keeps its connections. */
    int32_t *n_kept; /* For each target: how many were visited so far, or NOT_KEPT. */
    int32_t *first_kept;
    double *kept_weights;
} builder;

static void note_value(column *values, double value)
{
    if (!values->is_seen)
        values->first = value;
    values->is_seen = true;
    values->varies |= value != values->first;
}

/* `each` is a column of the edge file, or NULL. */
static void survey_column(column *values, const ax_projection *p, int32_t cell, const double *each,
                          double all)
{
    if (!each) {
        note_value(values, all);
        return;
    }
    for (int64_t i = p->edges.first[cell]; i < p->edges.first[cell + 1] && !values->varies; i++)
        note_value(values, each[i]);
}

/* Finds the columns that vary, without drawing anything. */
static void survey(builder *build)
{
    const ax_walk *walk = &build->walk;
    for (int32_t i = 0; i < walk->n_cells; i++) {
        ax_cell_ref cell = walk->cells[i];
        for (int32_t k = walk->incoming->first[cell.population]; k >= 0;
             k = walk->incoming->next[k]) {
            const ax_projection *p = &walk->model->projections[k];
            if (ax_expected_in_bundle(walk->model, p, cell.index) == 0)
                continue;
            build->varies_by_copy |= p->weight_of_copy != NULL;
            build->payload.varies |= p->drawn_weight != NULL;
            build->delay_ms.varies |= p->drawn_delay != NULL;
            if (!p->drawn_weight)
                survey_column(&build->payload, p, cell.index, p->edges.weight, p->weight);
            if (!p->drawn_delay)
                survey_column(&build->delay_ms, p, cell.index, p->edges.delay_ms, p->delay_ms);
        }
    }
}

static int32_t number_of_projection(const builder *build, const ax_group_bundle *b)
{
    return (int32_t)(b->bundle.projection - build->walk.model->projections);
}

/* All of a bundle's targets have one mechanism. */
static bool is_carried(const builder *build, const ax_group_bundle *b)
{
    return !build->n_kept ||
           build->n_kept[b->first_target + ax_target_in(&b->bundle, 0)] == NOT_KEPT;
}

/* A target's connections come here in the model's order. */
static inline double keep_or_carry(builder *build, const ax_group_bundle *b, int32_t n)
{
    double weight = ax_weight_in(&b->bundle, n);
    if (!build->n_kept)
        return weight;
    int32_t target = b->first_target + ax_target_in(&b->bundle, n);
    if (build->n_kept[target] == NOT_KEPT)
        return weight;
    int32_t index = build->n_kept[target]++;
    build->kept_weights[build->first_kept[target] + index] = weight;
    if (build->kept_projection)
        build->kept_projection[build->first_kept[target] + index] = number_of_projection(build, b);
    return index;
}

static bool fill_columns(void *context, const ax_group_bundle *in_group)
{
    builder *build = context;
    const ax_bundle *b = &in_group->bundle;
    const int32_t *places = ax_place_bundle(&build->placer, in_group);
    for (int32_t n = 0; n < b->count; n++)
        build->target[places[n]] = in_group->first_target + ax_target_in(b, n);
    for (int32_t n = 0; build->payload.each && n < b->count; n++)
        build->payload.each[places[n]] = keep_or_carry(build, in_group, n);
    bool is_varied = b->projection->weight_of_copy && is_carried(build, in_group);
    for (int32_t n = 0; is_varied && n < b->count; n++)
        build->variation[places[n]] = -1 - number_of_projection(build, in_group);
    double longest_ms = build->max_delay_ms;
    for (int32_t n = 0; build->delay_ms.each && n < b->count; n++) {
        double delay_ms = build->delay_ms.each[places[n]] = ax_delay_in(b, n);
        longest_ms = AX_MAX(longest_ms, delay_ms);
    }
    build->max_delay_ms = longest_ms;
    return true;
}

static bool allocate_column(column *values, ax_connections *table, ax_values *out)
{
    values->each = values->varies ? AX_NEW(&table->arena, double, table->count) : NULL;
    *out = (ax_values){values->each, values->first};
    return values->each || !values->varies;
}

/* Each connection is written once, straight to its place. */
static bool fill_table(builder *build, ax_connections *table)
{
    table->target = build->target = AX_NEW(&table->arena, int32_t, table->count);
    build->max_delay_ms = build->delay_ms.first;
    if (build->varies_by_copy)
        table->variation = build->variation = AX_NEW(&table->arena, int32_t, table->count);
    if (!table->target || (build->varies_by_copy && !table->variation) ||
        !allocate_column(&build->payload, table, &table->payload) ||
        !allocate_column(&build->delay_ms, table, &table->delay_ms) ||
        !ax_visit_bundles(&build->walk, AX_WITH_ALL, fill_columns, build))
        return false;
    table->writable_payload = build->payload.each;
    table->max_delay_ms = build->max_delay_ms;
    return true;
}

static bool keeps_connections(const ax_instances *instances)
{
    return instances->first_target >= 0 && instances->mechanism->n_connection_values > 0;
}

bool ax_target_keeps_connections(const ax_lowered_cell *cell, int32_t target)
{
    for (int32_t m = 0; m < cell->n_mechanisms; m++) {
        const ax_instances *instances = &cell->mechanisms[m];
        int32_t instance = target - instances->first_target;
        if (keeps_connections(instances) && instance >= 0 && instance < instances->count)
            return true;
    }
    return false;
}

/* The group's targets, or zero if none of them keeps its connections. */
static int32_t count_targets_if_any_keeps(const builder *build)
{
    int32_t n_targets = 0;
    bool any_keeps = false;
    for (int32_t i = 0; i < build->walk.n_cells; i++) {
        const ax_lowered_cell *cell =
            &ax_type_of_cell(build->walk.model, build->walk.cells[i])->lowered;
        for (int32_t m = 0; m < cell->n_mechanisms; m++)
            any_keeps |= keeps_connections(&cell->mechanisms[m]);
        n_targets += cell->n_targets;
    }
    return any_keeps ? n_targets : 0;
}

static void start_kept_counts(builder *build)
{
    int32_t *n_kept = build->n_kept;
    for (int32_t i = 0; i < build->walk.n_cells; i++) {
        const ax_lowered_cell *cell =
            &ax_type_of_cell(build->walk.model, build->walk.cells[i])->lowered;
        for (int32_t target = 0; target < cell->n_targets; target++)
            n_kept[target] = NOT_KEPT;
        for (int32_t m = 0; m < cell->n_mechanisms; m++) {
            const ax_instances *instances = &cell->mechanisms[m];
            for (int32_t n = 0; keeps_connections(instances) && n < instances->count; n++)
                n_kept[instances->first_target + n] = 0;
        }
        n_kept += cell->n_targets;
    }
}

static bool count_kept(void *context, const ax_group_bundle *b)
{
    builder *build = context;
    for (int32_t n = 0; n < b->bundle.count; n++) {
        int32_t *n_kept = &build->n_kept[b->first_target + ax_target_in(&b->bundle, n)];
        *n_kept += *n_kept != NOT_KEPT;
    }
    return true;
}

/* Leaves the weights to fill_columns. */
static bool make_room_for_kept(builder *build, ax_kept_connections *kept)
{
    int32_t n_targets = count_targets_if_any_keeps(build);
    if (n_targets == 0)
        return true;
    build->n_kept = AX_NEW(&kept->arena, int32_t, n_targets);
    int32_t *first = AX_NEW(&kept->arena, int32_t, (int64_t)n_targets + 1);
    if (!build->n_kept || !first)
        return false;
    start_kept_counts(build);
    if (!ax_visit_bundles(&build->walk, AX_WITH_SITES, count_kept, build))
        return false;
    for (int32_t target = 0; target < n_targets; target++)
        first[target + 1] = first[target] + AX_MAX(build->n_kept[target], 0);
    start_kept_counts(build);

    build->payload.varies |= first[n_targets] > 0;
    kept->first = build->first_kept = first;
    kept->weights = build->kept_weights = AX_NEW(&kept->arena, double, first[n_targets]);
    if (build->varies_by_copy)
        kept->projection = build->kept_projection = AX_NEW(&kept->arena, int32_t, first[n_targets]);
    return kept->weights && (!build->varies_by_copy || kept->projection);
}

static bool list_first_targets(const builder *build, ax_connections *table)
{
    int32_t *first = AX_NEW(&table->arena, int32_t, build->walk.n_cells);
    for (int32_t i = 1; first && i < build->walk.n_cells; i++)
        first[i] = first[i - 1] +
                   ax_type_of_cell(build->walk.model, build->walk.cells[i - 1])->lowered.n_targets;
    table->first_target = first;
    return first != NULL;
}

static axil_status build_table(builder *build, ax_connections *table, axil_error **err)
{
    AX_TRY(ax_start_placer(&build->walk, &table->arena, &build->placer, err));
    table->count = build->placer.count;
    table->n_sources = build->placer.n_sources;
    table->source = build->placer.source;
    table->first = build->placer.first;
    survey(build);
    if (!list_first_targets(build, table) || !make_room_for_kept(build, &table->kept) ||
        (table->count > 0 && !fill_table(build, table)))
        return ax_out_of_memory(err);
    return AXIL_OK;
}

axil_status ax_connect_cells(const axil_model *model, const ax_incoming *incoming,
                             const ax_cell_ref *cells, int32_t n_cells, ax_connections *out,
                             axil_error **err)
{
    *out = (ax_connections){.projections = model->projections, .n_copies = model->n_copies};
    builder build = {.walk = {model, incoming, cells, n_cells}};
    axil_status status = build_table(&build, out, err);
    ax_placer_release(&build.placer);
    return status;
}

typedef struct place_list {
    ax_placer placer;
    int32_t *place;
} place_list;

static bool list_places(void *context, const ax_group_bundle *b)
{
    place_list *list = context;
    memcpy(list->place + b->first, ax_place_bundle(&list->placer, b),
           (size_t)b->bundle.count * sizeof *list->place);
    return true;
}

bool ax_find_places(const axil_model *model, const ax_incoming *incoming, const ax_cell_ref *cells,
                    int32_t n_cells, ax_connections *table)
{
    if (table->place || table->count == 0)
        return true;
    ax_walk walk = {model, incoming, cells, n_cells};
    ax_arena scratch = {0};
    place_list list = {.place = AX_NEW(&table->arena, int32_t, table->count)};
    if (list.place && ax_start_placer(&walk, &scratch, &list.placer, NULL) == AXIL_OK &&
        ax_visit_bundles(&walk, AX_SOURCES_ONLY, list_places, &list))
        table->place = list.place;
    ax_placer_release(&list.placer);
    ax_arena_release(&scratch);
    return table->place != NULL;
}

void ax_connections_release(ax_connections *connections)
{
    free(connections->own_payloads);
    ax_arena_release(&connections->arena);
    ax_arena_release(&connections->kept.arena);
}

ax_span ax_connections_from(const ax_connections *connections, int32_t source)
{
    if (connections->n_sources == 0)
        return (ax_span){0, 0};
    /* Halving without a branch, since spikes come in no predictable order. */
    int32_t at = 0;
    for (int32_t left = connections->n_sources; left > 1; left -= left / 2)
        at += connections->source[at + left / 2] <= source ? left / 2 : 0;
    if (connections->source[at] != source)
        return (ax_span){0, 0};
    return (ax_span){connections->first[at], connections->first[at + 1]};
}
