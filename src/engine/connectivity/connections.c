#include "engine/connectivity/connections.h"

#include <inttypes.h>
#include <stdlib.h>

#include "engine/connectivity/sort.h"
#include "mechanisms/mechanism.h"

/* The connections that one projection makes to one cell. */
typedef struct bundle {
    const ax_projection *projection;
    const ax_sites *sites;
    int32_t first_target;
    int64_t count;
    int64_t first, stride; /* Of the edges or, for the other rules, of the source cells. */
} bundle;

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

    int64_t n_before; /* Connections in the bundles visited so far. */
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

static bundle bundle_to(const axil_model *model, const ax_projection *projection, int32_t cell)
{
    const ax_population *to = &model->populations[projection->to];
    int64_t n_from = model->populations[projection->from].count;
    bundle b = {.projection = projection, .sites = &projection->sites[cell % to->n_cell_types]};
    switch (projection->rule) {
    case AX_RULE_ALL:
        b.count = n_from;
        b.stride = 1;
        break;
    case AX_RULE_ONE_TO_ONE:
        b.count = 1;
        b.first = cell;
        break;
    case AX_RULE_SHIFT:
        /* More sources than cells wrap round several times. */
        b.stride = to->count;
        b.first = (cell + b.stride - projection->shift) % b.stride;
        b.count = (n_from - b.first + b.stride - 1) / b.stride;
        break;
    case AX_RULE_EDGES:
        b.first = projection->edges.first[cell];
        b.count = projection->edges.first[cell + 1] - b.first;
        break;
    }
    return b;
}

static void visit_bundles(builder *build, void (*visit)(builder *, const bundle *))
{
    const axil_model *model = build->model;
    int32_t first_target = 0;
    build->n_before = 0;
    for (int32_t i = 0; i < build->n_cells; i++) {
        ax_cell_ref cell = build->cells[i];
        for (int32_t p = build->incoming->first[cell.population]; p >= 0;
             p = build->incoming->next[p]) {
            if (model->projections[p].n_connections == 0)
                continue;
            bundle b = bundle_to(model, &model->projections[p], cell.index);
            b.first_target = first_target;
            if (b.count > 0)
                visit(build, &b);
            build->n_before += b.count;
        }
        first_target += ax_type_of_cell(model, cell)->lowered.n_targets;
    }
}

/* `each` is a column of the edge file, or NULL. */
static double value_in(const bundle *b, const double *each, double all, int64_t n)
{
    return each ? each[b->first + n] : all;
}

/* Returns the largest value. */
static double survey_column(column *values, bool is_first, const bundle *b, const double *each,
                            double all)
{
    double largest = value_in(b, each, all, 0);
    if (is_first)
        values->first = largest;
    for (int64_t n = 0; n < (each ? b->count : 1); n++) {
        double value = value_in(b, each, all, n);
        values->varies |= value != values->first;
        largest = AX_MAX(largest, value);
    }
    return largest;
}

static void survey(builder *build, const bundle *b)
{
    const ax_projection *p = b->projection;
    bool is_first = build->n_before == 0;
    survey_column(&build->payload, is_first, b, p->edges.weight, p->weight);
    double longest_ms =
        survey_column(&build->delay_ms, is_first, b, p->edges.delay_ms, p->delay_ms);
    build->max_delay_ms = AX_MAX(build->max_delay_ms, longest_ms);
}

static void list_sources(builder *build, const bundle *b)
{
    const ax_projection *p = b->projection;
    const ax_population *from = &build->model->populations[p->from];
    for (int64_t n = 0; n < b->count; n++) {
        int32_t cell = p->rule == AX_RULE_EDGES ? p->edges.source[b->first + n]
                                                : (int32_t)(b->first + n * b->stride);
        int32_t offset = p->source_offset[from->n_cell_types > 1 ? cell % from->n_cell_types : 0];
        int32_t index = (int32_t)(build->n_before + n);
        build->by_source[index] =
            (ax_keyed){from->first_source + cell * from->sources_per_cell + offset, index};
    }
}

static int32_t target_in(const bundle *b, int32_t n)
{
    const int32_t *site = b->projection->edges.site;
    return b->first_target + b->sites->target[site ? site[b->first + n] : n % b->sites->count];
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

static void fill_columns(builder *build, const bundle *b)
{
    const ax_projection *p = b->projection;
    for (int32_t n = 0; n < b->count; n++) {
        int32_t place = build->place[build->n_before + n].index;
        int32_t target = build->target[place] = target_in(b, n);
        if (build->payload.each)
            build->payload.each[place] =
                keep_or_carry(build, target, value_in(b, p->edges.weight, p->weight, n));
        if (build->delay_ms.each)
            build->delay_ms.each[place] = value_in(b, p->edges.delay_ms, p->delay_ms, n);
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
        !allocate_column(&build->delay_ms, table, &table->delay_ms))
        return false;
    build->by_source = calloc(2 * (size_t)table->count, sizeof *build->by_source);
    if (!build->by_source)
        return false;
    build->place = build->by_source + table->count;

    visit_bundles(build, list_sources);
    ax_sort_by_key(build->by_source, build->place, table->count, build->model->n_sources);
    for (int32_t i = 0; i < table->count; i++)
        build->place[build->by_source[i].index].index = i;
    visit_bundles(build, fill_columns);
    bool indexed = index_sources(build->by_source, table);
    free(build->by_source);
    return indexed;
}

static bool keeps_connections(const ax_instances *instances)
{
    return instances->first_target >= 0 && instances->mechanism->n_connection_values > 0;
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

static void count_kept(builder *build, const bundle *b)
{
    for (int32_t n = 0; n < b->count; n++) {
        int32_t *n_kept = &build->n_kept[target_in(b, n)];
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

axil_status ax_connect_cells(const axil_model *model, const ax_incoming *incoming,
                             const ax_cell_ref *cells, int32_t n_cells, ax_connections *out,
                             axil_error **err)
{
    *out = (ax_connections){0};
    builder build = {.model = model, .incoming = incoming, .cells = cells, .n_cells = n_cells};
    visit_bundles(&build, survey);
    if (build.n_before > INT32_MAX)
        return ax_fail(err, AXIL_E_INPUT,
                       "a group of %d cells has %" PRId64 " connections; expected at most %d, so "
                       "choose a smaller group size",
                       n_cells, build.n_before, INT32_MAX);
    out->count = (int32_t)build.n_before;
    out->max_delay_ms = build.max_delay_ms;
    if (!make_room_for_kept(&build, &out->kept) || (out->count > 0 && !fill_table(&build, out)))
        return ax_out_of_memory(err);
    return AXIL_OK;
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
