#include "engine/connectivity/connections.h"

#include <inttypes.h>
#include <stdlib.h>

#include "engine/connectivity/sort.h"
#include "mechanisms/mechanism.h"

/* A payload or delay, which needs an array only if it varies. */
typedef struct column {
    bool varies;
    double first;
    double *each;
} column;

enum { NOT_KEPT = -1 };

typedef struct builder {
    const axil_model *model;
    const ax_incoming *incoming;
    const ax_cell_ref *cells;
    int32_t n_cells;

    column payload, delay_ms;
    double max_delay_ms;
    int32_t *target;
    ax_keyed *by_source;
    ax_keyed *place; /* The index is where the sort put each connection. */

    /* NULL unless a target keeps its connections. */
    int32_t *n_kept; /* For each target: how many were visited so far, or NOT_KEPT. */
    int32_t *first_kept;
    double *kept_weights;
} builder;

axil_status ax_list_incoming(const axil_model *model, ax_arena *arena, ax_incoming *out,
                             axil_error **err)
{
    out->first = AX_NEW(arena, int32_t, model->n_populations);
    out->next = AX_NEW(arena, int32_t, model->n_projections);
    if (!out->first || !out->next)
        return ax_out_of_memory(err);
    for (int32_t i = 0; i < model->n_populations; i++)
        out->first[i] = -1;
    for (int32_t i = model->n_projections - 1; i >= 0; i--) {
        int32_t *first = &out->first[model->projections[i].to];
        out->next[i] = *first;
        *first = i;
    }
    return AXIL_OK;
}

int64_t ax_visit_bundles(const axil_model *model, const ax_incoming *incoming,
                         const ax_cell_ref *cells, int32_t n_cells, ax_bundle_fn visit,
                         void *context)
{
    ax_group_bundle b = {0};
    for (; b.cell < n_cells; b.cell++) {
        ax_cell_ref cell = cells[b.cell];
        for (int32_t p = incoming->first[cell.population]; p >= 0; p = incoming->next[p]) {
            if (model->projections[p].n_connections == 0)
                continue;
            b.bundle = ax_bundle_to(model, &model->projections[p], cell.index);
            if (b.bundle.count > 0)
                visit(context, &b);
            b.first += b.bundle.count;
        }
        b.first_target += ax_type_of_cell(model, cell)->lowered.n_targets;
    }
    return b.first;
}

static int64_t visit_bundles(builder *build, ax_bundle_fn visit)
{
    return ax_visit_bundles(build->model, build->incoming, build->cells, build->n_cells, visit,
                            build);
}

/* Returns the largest value. */
static double survey_column(column *values, const ax_group_bundle *b, const double *each,
                            double all)
{
    double largest = ax_value_in(&b->bundle, each, all, 0);
    if (b->first == 0)
        values->first = largest;
    for (int64_t n = 0; n < (each ? b->bundle.count : 1); n++) {
        double value = ax_value_in(&b->bundle, each, all, n);
        values->varies |= value != values->first;
        largest = AX_MAX(largest, value);
    }
    return largest;
}

static void survey(void *context, const ax_group_bundle *b)
{
    builder *build = context;
    const ax_projection *p = b->bundle.projection;
    survey_column(&build->payload, b, p->edges.weight, p->weight);
    double longest_ms = survey_column(&build->delay_ms, b, p->edges.delay_ms, p->delay_ms);
    build->max_delay_ms = AX_MAX(build->max_delay_ms, longest_ms);
}

static void list_sources(void *context, const ax_group_bundle *b)
{
    builder *build = context;
    const ax_projection *p = b->bundle.projection;
    const ax_population *from = &build->model->populations[p->from];
    for (int32_t n = 0; n < b->bundle.count; n++) {
        int32_t cell = ax_source_in(&b->bundle, n);
        int32_t offset = p->source_offset[from->n_cell_types > 1 ? cell % from->n_cell_types : 0];
        int32_t index = (int32_t)(b->first + n);
        build->by_source[index] =
            (ax_keyed){from->first_source + cell * from->sources_per_cell + offset, index};
    }
}

/* Fills by_source and place, which share one block. The caller frees by_source. */
static bool sort_by_source(builder *build, int32_t count)
{
    build->by_source = calloc(2 * (size_t)count, sizeof *build->by_source);
    if (!build->by_source)
        return false;
    build->place = build->by_source + count;
    visit_bundles(build, list_sources);
    ax_sort_by_key(build->by_source, build->place, count, build->model->n_sources);
    for (int32_t i = 0; i < count; i++)
        build->place[build->by_source[i].index].index = i;
    return true;
}

/* A target's connections come here in the model's order. */
static double keep_or_carry(builder *build, int32_t target, double weight)
{
    if (!build->n_kept || build->n_kept[target] == NOT_KEPT)
        return weight;
    int32_t index = build->n_kept[target]++;
    build->kept_weights[build->first_kept[target] + index] = weight;
    return index;
}

static void fill_columns(void *context, const ax_group_bundle *in_group)
{
    builder *build = context;
    const ax_bundle *b = &in_group->bundle;
    const ax_projection *p = b->projection;
    for (int32_t n = 0; n < b->count; n++) {
        int32_t place = build->place[in_group->first + n].index;
        int32_t target = build->target[place] = in_group->first_target + ax_target_in(b, n);
        if (build->payload.each)
            build->payload.each[place] =
                keep_or_carry(build, target, ax_value_in(b, p->edges.weight, p->weight, n));
        if (build->delay_ms.each)
            build->delay_ms.each[place] = ax_value_in(b, p->edges.delay_ms, p->delay_ms, n);
    }
}

static bool allocate_column(column *values, ax_connections *table, ax_values *out)
{
    values->each = values->varies ? AX_NEW(&table->arena, double, table->count) : NULL;
    *out = (ax_values){values->each, values->first};
    return values->each || !values->varies;
}

static bool index_sources(const ax_keyed *sorted, ax_connections *table)
{
    int32_t n_sources = 0;
    for (int32_t i = 0; i < table->count; i++)
        n_sources += i == 0 || sorted[i].key != sorted[i - 1].key;
    int32_t *source = AX_NEW(&table->arena, int32_t, n_sources);
    int32_t *first = AX_NEW(&table->arena, int32_t, (int64_t)n_sources + 1);
    if (!source || !first)
        return false;
    for (int32_t i = 0, n = 0; i < table->count; i++) {
        if (i == 0 || sorted[i].key != sorted[i - 1].key) {
            source[n] = sorted[i].key;
            first[n++] = i;
        }
    }
    first[n_sources] = table->count;
    table->n_sources = n_sources;
    table->source = source;
    table->first = first;
    return true;
}

/* Sorts the sources alone and then writes each connection once, which keeps the peak low. */
static bool fill_table(builder *build, ax_connections *table)
{
    table->target = build->target = AX_NEW(&table->arena, int32_t, table->count);
    if (!table->target || !allocate_column(&build->payload, table, &table->payload) ||
        !allocate_column(&build->delay_ms, table, &table->delay_ms) ||
        !sort_by_source(build, table->count))
        return false;
    table->writable_payload = build->payload.each;
    visit_bundles(build, fill_columns);
    bool indexed = index_sources(build->by_source, table);
    free(build->by_source);
    return indexed;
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
    for (int32_t i = 0; i < build->n_cells; i++) {
        const ax_lowered_cell *cell = &ax_type_of_cell(build->model, build->cells[i])->lowered;
        for (int32_t m = 0; m < cell->n_mechanisms; m++)
            any_keeps |= keeps_connections(&cell->mechanisms[m]);
        n_targets += cell->n_targets;
    }
    return any_keeps ? n_targets : 0;
}

static void start_kept_counts(builder *build)
{
    int32_t *n_kept = build->n_kept;
    for (int32_t i = 0; i < build->n_cells; i++) {
        const ax_lowered_cell *cell = &ax_type_of_cell(build->model, build->cells[i])->lowered;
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

static void count_kept(void *context, const ax_group_bundle *b)
{
    builder *build = context;
    for (int32_t n = 0; n < b->bundle.count; n++) {
        int32_t *n_kept = &build->n_kept[b->first_target + ax_target_in(&b->bundle, n)];
        *n_kept += *n_kept != NOT_KEPT;
    }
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
    visit_bundles(build, count_kept);
    for (int32_t target = 0; target < n_targets; target++)
        first[target + 1] = first[target] + AX_MAX(build->n_kept[target], 0);
    start_kept_counts(build);

    build->payload.varies |= first[n_targets] > 0;
    kept->first = build->first_kept = first;
    kept->weights = build->kept_weights = AX_NEW(&kept->arena, double, first[n_targets]);
    return kept->weights != NULL;
}

static bool list_first_targets(const builder *build, ax_connections *table)
{
    int32_t *first = AX_NEW(&table->arena, int32_t, build->n_cells);
    for (int32_t i = 1; first && i < build->n_cells; i++)
        first[i] =
            first[i - 1] + ax_type_of_cell(build->model, build->cells[i - 1])->lowered.n_targets;
    table->first_target = first;
    return first != NULL;
}

axil_status ax_connect_cells(const axil_model *model, const ax_incoming *incoming,
                             const ax_cell_ref *cells, int32_t n_cells, ax_connections *out,
                             axil_error **err)
{
    *out = (ax_connections){0};
    builder build = {.model = model, .incoming = incoming, .cells = cells, .n_cells = n_cells};
    int64_t count = visit_bundles(&build, survey);
    if (count > INT32_MAX)
        return ax_fail(err, AXIL_E_INPUT,
                       "a group of %d cells has %" PRId64 " connections; expected at most %d, so "
                       "choose a smaller group size",
                       n_cells, count, INT32_MAX);
    out->count = (int32_t)count;
    out->max_delay_ms = build.max_delay_ms;
    if (!list_first_targets(&build, out) || !make_room_for_kept(&build, &out->kept) ||
        (out->count > 0 && !fill_table(&build, out)))
        return ax_out_of_memory(err);
    return AXIL_OK;
}

bool ax_find_places(const axil_model *model, const ax_incoming *incoming, const ax_cell_ref *cells,
                    int32_t n_cells, ax_connections *table)
{
    if (table->place || table->count == 0)
        return true;
    builder build = {.model = model, .incoming = incoming, .cells = cells, .n_cells = n_cells};
    if (!sort_by_source(&build, table->count))
        return false;
    int32_t *place = AX_NEW(&table->arena, int32_t, table->count);
    for (int32_t i = 0; place && i < table->count; i++)
        place[i] = build.place[i].index;
    free(build.by_source);
    table->place = place;
    return place != NULL;
}

bool ax_make_payloads_writable(ax_connections *table)
{
    if (table->writable_payload)
        return true;
    double *each = AX_NEW(&table->arena, double, table->count);
    for (int32_t i = 0; each && i < table->count; i++)
        each[i] = table->payload.all;
    table->payload.each = table->writable_payload = each;
    return each != NULL;
}

void ax_connections_release(ax_connections *connections)
{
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
