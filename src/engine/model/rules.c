#include "engine/model/rules.h"

#include "engine/connectivity/sources.h"
#include "engine/connectivity/space.h"
#include "engine/description/csv.h"
#include "engine/model/edges.h"
#include "engine/model/positions.h"

enum { CELLS_IN_ESTIMATE = 64, MOST_SOURCES_IN_ESTIMATE = 1 << 20 };

/* Fewer cells are sorted in space within a moment. */
enum { MANY_CELLS = 100000 };

double ax_count_sure_connections(const ax_projection_spec *spec, double count)
{
    if (spec->rule == AX_RULE_DISTANCE)
        return count / 2;
    return spec->rule == AX_RULE_PROBABILITY ? fmax(count - 10 * sqrt(count), 0) : count;
}

ax_need ax_connection_need(const ax_projection_spec *spec, double count)
{
    const char *key = spec->rule == AX_RULE_IN_DEGREE     ? "rule.in_degree"
                      : spec->rule == AX_RULE_PROBABILITY ? "rule.probability"
                                                          : "rule";
    return (ax_need){AX_IN_SIMULATION, {count, spec->where, key}, count, .things = "connections"};
}

axil_status ax_blame_edge(const ax_compiler *compiler, const ax_projection_spec *spec, int64_t edge)
{
    ax_prefix_row(spec->edges.file, spec->edges.line, edge, compiler->err);
    ax_prefix_error(compiler->err, "%s.rule.file: ", spec->where);
    return AXIL_E_INPUT;
}

/* The model has its own copy of all but the table's cells and lines. */
static axil_status require_edges(const ax_compiler *compiler, const ax_projection_spec *spec)
{
    const ax_edge_table *table = &spec->edges;
    size_t row_bytes = sizeof(int32_t) * (1 + !!table->site) +
                       sizeof(double) * (!!table->weight + !!table->delay_ms);
    ax_need need = {
        AX_IN_LOADING, {1, spec->where, "rule.file"}, (double)table->count, .things = "rows"};
    need.bytes = need.count * (double)(row_bytes + sizeof(int32_t) * (1 + !!table->line));
    AX_TRY(ax_demand_memory(compiler, need));
    need.holder = AX_IN_MODEL;
    need.bytes = need.count * (double)row_bytes;
    return ax_demand_memory(compiler, need);
}

static axil_status compile_edges(const ax_compiler *compiler, const ax_projection_spec *spec,
                                 ax_projection *out)
{
    const ax_population *from = &compiler->model->populations[out->from];
    const ax_population *to = &compiler->model->populations[out->to];
    const ax_edge_table *table = &spec->edges;
    for (int64_t i = 0; i < table->count; i++) {
        bool is_source = table->source[i] >= from->count;
        if (!is_source && table->cell[i] < to->count)
            continue;
        const ax_population *passed = is_source ? from : to;
        ax_set_error(compiler->err, "%s is %d, but \"%s\" has %d, counted from 0",
                     is_source ? "source" : "cell", is_source ? table->source[i] : table->cell[i],
                     passed->name, passed->count);
        return ax_blame_edge(compiler, spec, i);
    }
    out->n_connections = table->count;
    AX_TRY(require_edges(compiler, spec));
    if (!ax_sort_edges(table, to->count, &compiler->model->arena, &out->edges))
        return ax_out_of_memory(compiler->err);
    return AXIL_OK;
}

axil_status ax_require_positions(const ax_compiler *compiler, const ax_projection_spec *spec,
                                 const ax_projection *projection, const char *key)
{
    const ax_population *from = &compiler->model->populations[projection->from];
    const ax_population *to = &compiler->model->populations[projection->to];
    if (from->positions && to->positions)
        return AXIL_OK;
    return ax_fail(compiler->err, AXIL_E_INPUT,
                   "%s.%s: needs distances, but the population \"%s\" has no \"positions\"",
                   spec->where, key, from->positions ? to->name : from->name);
}

static axil_status check_in_degree(const ax_compiler *compiler, const ax_projection_spec *spec,
                                   const ax_projection *projection)
{
    const ax_random_rule *rule = projection->random;
    int32_t n_candidates = ax_count_candidates(compiler->model, projection);
    if (rule->in_degree <= n_candidates || (rule->allows_repeats && n_candidates > 0))
        return AXIL_OK;
    bool excludes_self = ax_excludes_self(projection);
    return ax_fail(compiler->err, AXIL_E_INPUT,
                   "%s.rule.in_degree: is %d, but \"%s\" has %d to choose from%s%s", spec->where,
                   rule->in_degree, compiler->model->populations[projection->from].name,
                   n_candidates, excludes_self ? " without \"self\": true" : "",
                   n_candidates > 0 ? "; expected no more, or \"repeats\": true" : "");
}

/* From a few cells, since the exact mean would take a pass over all pairs. `least` is a lower
 * bound, with room for five standard errors, and for a fifth of the cells that were all missed. */
static bool estimate_in_degree(const axil_model *model, const ax_projection *projection,
                               double *mean, double *least)
{
    int32_t n_to = model->populations[projection->to].count;
    int32_t n_tried = AX_MIN(n_to, CELLS_IN_ESTIMATE);
    ax_source_list list = {0};
    bool has_room = true;
    int32_t i = 0;
    double n_drawn = 0, squares = 0;
    for (; has_room && i < n_tried && n_drawn < MOST_SOURCES_IN_ESTIMATE; i++) {
        /* Steps of the golden ratio do not fall in with the rows of a grid. */
        int32_t cell = n_tried == n_to ? i : (int32_t)(fmod(i * 0.6180339887498949, 1) * n_to);
        has_room = ax_draw_sources(model, projection, cell, &list);
        n_drawn += list.count;
        squares += (double)list.count * list.count;
    }
    *mean = n_drawn / i;
    double error = sqrt(fmax(squares / i - *mean * *mean, 0) / i);
    *least = i == n_to ? *mean : i == CELLS_IN_ESTIMATE ? 0.8 * (*mean - 5 * error) : 0;
    ax_source_list_release(&list);
    return has_room;
}

/* Before the cells are sorted in space. A junction takes more than a connection does. */
static axil_status foresee_by_distance(const ax_compiler *compiler, const ax_projection_spec *spec,
                                       const ax_projection *projection)
{
    const axil_model *model = compiler->model;
    double n_pairs =
        (double)ax_count_candidates(model, projection) * model->populations[projection->to].count;
    ax_need need = ax_connection_need(spec, n_pairs * ax_sample_probability(model, projection));
    need.things = "pairs of cells";
    need.bytes = sizeof(int32_t) * ax_count_sure_connections(spec, need.count);
    return ax_foresee_memory(compiler, need);
}

static axil_status count_by_chance(const ax_compiler *compiler, const ax_projection_spec *spec,
                                   ax_projection *out)
{
    axil_model *model = compiler->model;
    double in_degree = out->random->probability * ax_count_candidates(model, out);
    if (in_degree == 0)
        return AXIL_OK;
    if (out->rule == AX_RULE_DISTANCE) {
        const ax_population *from = &model->populations[out->from];
        ax_space *space = from->positions->space;
        if (from->count >= MANY_CELLS)
            AX_TRY(foresee_by_distance(compiler, spec, out));
        double least_in_degree = 0;
        if (!space->boxes)
            AX_TRY(ax_demand_memory(
                compiler, (ax_need){AX_IN_MODEL,
                                    {from->count, spec->where, "rule.distance"},
                                    from->count,
                                    "sources",
                                    .bytes = (double)from->count * sizeof(ax_located_cell)}));
        if ((!space->boxes &&
             !ax_divide_space(from->positions->at, from->count, &model->arena, space)) ||
            !estimate_in_degree(model, out, &in_degree, &least_in_degree))
            return ax_out_of_memory(compiler->err);
        out->n_sure_connections = floor(least_in_degree * model->populations[out->to].count);
    }
    out->n_connections = (int64_t)fmax(round(in_degree * model->populations[out->to].count), 1);
    return AXIL_OK;
}

static axil_status compile_random_rule(const ax_compiler *compiler, const ax_projection_spec *spec,
                                       uint64_t key, ax_projection *out)
{
    ax_random_rule *rule = AX_NEW(&compiler->model->arena, ax_random_rule, 1);
    if (!rule)
        return ax_out_of_memory(compiler->err);
    *rule = *spec->random;
    rule->key = key;
    out->random = rule;
    if (out->rule == AX_RULE_DISTANCE)
        AX_TRY(ax_require_positions(compiler, spec, out, "rule.distance"));
    int64_t n_to = compiler->model->populations[out->to].count;
    if (n_to == 0)
        return AXIL_OK;
    if (ax_count_is_by_chance(out))
        return count_by_chance(compiler, spec, out);
    out->n_connections = rule->in_degree * n_to;
    return check_in_degree(compiler, spec, out);
}

static axil_status compile_rule(const ax_compiler *compiler, const ax_projection_spec *spec,
                                uint64_t key, ax_projection *out)
{
    out->rule = spec->rule;
    if (spec->rule == AX_RULE_EDGES)
        return compile_edges(compiler, spec, out);
    if (spec->random)
        return compile_random_rule(compiler, spec, key, out);
    const ax_population *from = &compiler->model->populations[out->from];
    const ax_population *to = &compiler->model->populations[out->to];
    int64_t n_from = from->count, n_to = to->count;
    if (spec->rule == AX_RULE_ONE_TO_ONE && n_from != n_to)
        return ax_fail(
            compiler->err, AXIL_E_INPUT,
            "%s.rule: \"one_to_one\" needs equal sizes, but \"%s\" has %d and \"%s\" has %d",
            spec->where, from->name, from->count, to->name, to->count);
    if (n_to == 0)
        return AXIL_OK;
    if (spec->rule == AX_RULE_SHIFT)
        out->shift = (int32_t)((spec->shift % n_to + n_to) % n_to);
    out->n_connections = spec->rule == AX_RULE_ALL ? n_from * n_to : n_from;
    return AXIL_OK;
}

axil_status ax_compile_rule(const ax_compiler *compiler, const ax_projection_spec *spec,
                            uint64_t key, ax_projection *out)
{
    AX_TRY(compile_rule(compiler, spec, key, out));
    out->n_sure_connections =
        fmax(out->n_sure_connections, ax_count_sure_connections(spec, (double)out->n_connections));
    return AXIL_OK;
}

axil_status ax_keep_distribution(const ax_compiler *compiler, const ax_distribution *given,
                                 uint64_t key, const ax_distribution **out)
{
    if (!given)
        return AXIL_OK;
    ax_distribution *copy = AX_NEW(&compiler->model->arena, ax_distribution, 1);
    if (!copy)
        return ax_out_of_memory(compiler->err);
    *copy = *given;
    copy->key = key;
    *out = copy;
    return AXIL_OK;
}
