/* Lists the junctions that each entry of "junctions" stands for. */
#include <inttypes.h>
#include <string.h>

#include "engine/connectivity/bundles.h"
#include "engine/connectivity/stream.h"
#include "engine/junctions/coupling.h"
#include "engine/junctions/repeats.h"
#include "engine/junctions/spec.h"
#include "engine/model/naming.h"
#include "engine/model/rules.h"

typedef struct side {
    const ax_side_spec *spec;
    const ax_population *population;
    const char *column_prefix;
    /* For each entry of the population's cell_types, with node -1 until a junction needs it. A
     * type that takes no part need not have the site. */
    ax_junction_site *sites;
} side;

/* One set being compiled. */
typedef struct coupler {
    ax_compiler *compiler;
    const ax_junction_spec *spec;
    ax_projection pairs;
    side sides[2];
    int64_t n_earlier; /* In the sets before it. */
    int32_t count;
    ax_junction *junctions;
    ax_arena scratch;
    ax_bundle_room room;
} coupler;

static bool is_within_population(const coupler *set)
{
    return set->pairs.from == set->pairs.to;
}

static axil_status begin_side(coupler *set, const char *name, const char *key, side *out,
                              int32_t *population)
{
    const char *where = set->spec->pairs.where;
    AX_TRY(ax_find_population(set->compiler, name, where, key, population));
    out->population = &set->compiler->model->populations[*population];
    if (out->population->n_cell_types == 0)
        return ax_fail(set->compiler->err, AXIL_E_INPUT,
                       "%s.%s: \"%s\" holds spike trains; only simulated cells can be coupled",
                       where, key, name);
    out->sites = AX_NEW(&set->scratch, ax_junction_site, out->population->n_cell_types);
    if (!out->sites)
        return ax_out_of_memory(set->compiler->err);
    for (int32_t i = 0; i < out->population->n_cell_types; i++)
        out->sites[i].node = -1;
    return AXIL_OK;
}

static axil_status find_site_in_row(const coupler *set, const side *one, const ax_cell_type *type,
                                    int64_t row, ax_junction_site *out)
{
    axil_error **err = set->compiler->err;
    int32_t section = one->spec->section[row];
    double x = one->spec->x[row];
    if (section >= type->naming->n_sections)
        return ax_fail(err, AXIL_E_INPUT,
                       "%ssection is %d, but cell type \"%s\" has %d, counted from 0",
                       one->column_prefix, section, type->name, type->naming->n_sections);
    if (x < 0 || x > 1)
        return ax_fail(err, AXIL_E_INPUT, "%sx is %g; expected a position from 0 to 1",
                       one->column_prefix, x);
    return ax_place_junction(type, section, x, out, err);
}

static axil_status find_site(const coupler *set, const side *one, int32_t cell, int64_t row,
                             ax_junction_site *out)
{
    const ax_cell_type *type = ax_type_of(set->compiler->model, one->population, cell);
    if (one->spec->section)
        return find_site_in_row(set, one, type, row, out) == AXIL_OK
                   ? AXIL_OK
                   : ax_blame_edge(set->compiler, &set->spec->pairs, row);
    ax_junction_site *known = &one->sites[cell % one->population->n_cell_types];
    if (known->node < 0 &&
        ax_find_junction_site(type, one->spec->at, known, set->compiler->err) != AXIL_OK) {
        ax_prefix_error(set->compiler->err, "%s.at: ", set->spec->pairs.where);
        return AXIL_E_INPUT;
    }
    *out = *known;
    return AXIL_OK;
}

/* Fills in the nodes. */
static axil_status find_sites(const coupler *set, int64_t row, ax_junction *junction,
                              ax_junction_site sites[2])
{
    AX_TRY(find_site(set, &set->sides[0], junction->source, row, &sites[0]));
    AX_TRY(find_site(set, &set->sides[1], junction->cell, row, &sites[1]));
    junction->source_node = sites[0].node;
    junction->node = sites[1].node;
    return AXIL_OK;
}

static bool joins_node_to_itself(const coupler *set, ax_junction junction)
{
    return is_within_population(set) && junction.source == junction.cell &&
           junction.source_node == junction.node;
}

/* Then a junction from one cell to another is the same as one back. */
static bool is_symmetric(const coupler *set)
{
    ax_site_spec a = set->spec->sides[0].at, b = set->spec->sides[1].at;
    return is_within_population(set) &&
           (!a.section.region || (strcmp(a.section.region, b.section.region) == 0 &&
                                  a.section.index == b.section.index && a.x == b.x));
}

/* These rules consider each pair of cells from both sides, and one side must decide alone. */
static bool considers_both_directions(const ax_projection *pairs)
{
    return pairs->rule == AX_RULE_ALL || ax_count_is_by_chance(pairs);
}

static axil_status check_count(const coupler *set, int64_t count)
{
    if (count <= AX_MOST_JUNCTIONS - set->n_earlier)
        return AXIL_OK;
    return ax_fail(set->compiler->err, AXIL_E_INPUT,
                   "%s.rule: makes about %" PRId64 " junctions; expected at most %d in the whole "
                   "model",
                   set->spec->pairs.where, count, AX_MOST_JUNCTIONS);
}

/* The model lists each and its two ends, and a back end has a peer and a conductance for an end. */
static axil_status require_junctions(const coupler *set, int64_t count, bool may_repeat)
{
    enum { BACKEND_BYTES_PER_END = 16 };
    ax_need need = ax_connection_need(&set->spec->pairs, (double)count);
    double n_listed = ax_count_sure_connections(&set->spec->pairs, need.count);
    double n_ends = may_repeat ? n_listed : 2 * n_listed;
    need.holder = AX_IN_MODEL;
    need.things = "junctions";
    need.bytes = n_listed * sizeof(ax_junction) + n_ends * sizeof(ax_junction_end);
    AX_TRY(ax_demand_memory(set->compiler, need));
    need.holder = AX_IN_SIMULATION;
    need.bytes = n_ends * BACKEND_BYTES_PER_END;
    need.is_for_each_copy = true;
    return ax_demand_memory(set->compiler, need);
}

/* Counts the pairs that the rule chooses and, once there is room for them, lists them. A table's
 * keep the order of its rows. */
static axil_status visit_pairs(coupler *set, bool keeps_half, int64_t *count)
{
    *count = 0;
    for (int32_t cell = 0; cell < set->sides[1].population->count; cell++) {
        ax_bundle bundle;
        if (!ax_expand_bundle(set->compiler->model, &set->pairs, cell,
                              set->junctions ? AX_WITH_WEIGHTS : AX_SOURCES_ONLY, &set->room,
                              &bundle))
            return ax_out_of_memory(set->compiler->err);
        for (int32_t n = 0; n < bundle.count; n++) {
            int32_t source = ax_source_in(&bundle, n);
            if (keeps_half && source >= cell)
                continue;
            int64_t place = set->pairs.rule == AX_RULE_EDGES ? ax_row_in(&bundle, 0, n) : *count;
            if (set->junctions)
                set->junctions[place] = (ax_junction){
                    .source = source, .cell = cell, .conductance_uS = ax_weight_in(&bundle, n)};
            ++*count;
        }
    }
    return AXIL_OK;
}

static axil_status list_pairs(coupler *set)
{
    bool keeps_half = is_symmetric(set) && considers_both_directions(&set->pairs);
    int64_t count = set->pairs.n_connections / (keeps_half ? 2 : 1);
    AX_TRY(check_count(set, count));
    AX_TRY(require_junctions(set, count, is_within_population(set) && !keeps_half));
    AX_TRY(visit_pairs(set, keeps_half, &count));
    AX_TRY(check_count(set, count));
    set->count = (int32_t)count;
    set->junctions = AX_NEW(&set->compiler->model->arena, ax_junction, count);
    return set->junctions ? visit_pairs(set, keeps_half, &count)
                          : ax_out_of_memory(set->compiler->err);
}

static axil_status refuse_other_conductance(const coupler *set, int32_t row, int32_t first)
{
    const ax_edge_table *table = &set->spec->pairs.edges;
    ax_set_error(set->compiler->err,
                 "conductance is %.15g, but %s %d joins the same two sites with %.15g; a junction "
                 "conducts both ways, so give it once",
                 table->weight[row], table->line ? "line" : "row",
                 table->line ? table->line[first] : first, table->weight[first]);
    return ax_blame_edge(set->compiler, &set->spec->pairs, row);
}

/* `sites` is as for ax_find_first_alike. */
static axil_status drop_repeats(coupler *set, const ax_junction_site *sites)
{
    const int32_t *first_alike = ax_find_first_alike(
        set->junctions, sites, set->count, set->sides[0].population->count, &set->scratch);
    if (!first_alike)
        return ax_out_of_memory(set->compiler->err);
    const double *given_uS = set->spec->pairs.edges.weight;
    int32_t n_kept = 0;
    for (int32_t i = 0; i < set->count; i++) {
        if (given_uS && given_uS[i] != given_uS[first_alike[i]])
            return refuse_other_conductance(set, i, first_alike[i]);
        if (first_alike[i] == i)
            set->junctions[n_kept++] = set->junctions[i];
    }
    set->count = n_kept;
    return AXIL_OK;
}

static axil_status settle_rule(coupler *set)
{
    int32_t n_kept = 0;
    for (int32_t i = 0; i < set->count; i++) {
        ax_junction_site sites[2];
        AX_TRY(find_sites(set, i, &set->junctions[i], sites));
        if (!joins_node_to_itself(set, set->junctions[i]))
            set->junctions[n_kept++] = set->junctions[i];
    }
    set->count = n_kept;
    bool may_repeat = is_symmetric(set) && !considers_both_directions(&set->pairs);
    return may_repeat ? drop_repeats(set, NULL) : AXIL_OK;
}

static axil_status settle_table(coupler *set)
{
    const ax_compiler *compiler = set->compiler;
    int32_t n_rows = set->count;
    ax_junction_site *sites = AX_NEW(&set->scratch, ax_junction_site, 2 * (int64_t)n_rows);
    if (!sites)
        return ax_out_of_memory(compiler->err);
    for (int64_t row = 0; row < n_rows; row++) {
        AX_TRY(find_sites(set, row, &set->junctions[row], &sites[2 * row]));
        if (!joins_node_to_itself(set, set->junctions[row]))
            continue;
        ax_set_error(compiler->err,
                     "both ends lie in one compartment of cell %d; expected two cells, or two "
                     "compartments of one",
                     set->junctions[row].cell);
        return ax_blame_edge(compiler, &set->spec->pairs, row);
    }
    if (is_within_population(set))
        AX_TRY(drop_repeats(set, sites));
    if (set->count == n_rows)
        return AXIL_OK;
    return ax_warn(&compiler->model->warnings, compiler->err,
                   "%s: %s.rule.file: a pair of sites is coupled once, so of the %d rows only %d "
                   "make junctions",
                   compiler->description->origin, set->spec->pairs.where, n_rows, set->count);
}

static axil_status compile_set(coupler *set, int32_t index)
{
    ax_compiler *compiler = set->compiler;
    const ax_projection_spec *spec = &set->spec->pairs;
    set->pairs.weight = spec->weight;
    set->sides[0] = (side){.spec = &set->spec->sides[0], .column_prefix = "source_"};
    set->sides[1] = (side){.spec = &set->spec->sides[1], .column_prefix = ""};
    AX_TRY(begin_side(set, spec->from, "from", &set->sides[0], &set->pairs.from));
    AX_TRY(begin_side(set, spec->to, "to", &set->sides[1], &set->pairs.to));
    if (is_within_population(set) && spec->random && spec->random->allows_repeats)
        return ax_fail(compiler->err, AXIL_E_INPUT,
                       "%s.rule.repeats: within one population a pair of sites is coupled once; "
                       "remove the key",
                       spec->where);
    uint64_t seed = compiler->model->run.seed;
    AX_TRY(
        ax_compile_rule(compiler, spec, ax_stream_key(seed, AX_FOR_JUNCTIONS, index), &set->pairs));
    AX_TRY(ax_keep_distribution(compiler, spec->drawn_weight,
                                ax_stream_key(seed, AX_FOR_CONDUCTANCES, index),
                                &set->pairs.drawn_weight));
    AX_TRY(list_pairs(set));
    AX_TRY(spec->rule == AX_RULE_EDGES ? settle_table(set) : settle_rule(set));
    if (set->count > 0)
        return AXIL_OK;
    return ax_warn(&compiler->model->warnings, compiler->err, "%s: %s: makes no junctions",
                   compiler->description->origin, spec->where);
}

axil_status ax_compile_junctions(ax_compiler *compiler)
{
    axil_model *model = compiler->model;
    int32_t n_sets = compiler->description->n_junction_sets;
    if (n_sets == 0)
        return AXIL_OK;
    ax_junction_set *sets = AX_NEW(&model->arena, ax_junction_set, n_sets);
    ax_coupling *coupling = AX_NEW(&model->arena, ax_coupling, 1);
    if (!sets || !coupling)
        return ax_out_of_memory(compiler->err);
    int64_t n_junctions = 0;
    for (int32_t i = 0; i < n_sets; i++) {
        coupler set = {.compiler = compiler,
                       .spec = &compiler->description->junction_sets[i],
                       .n_earlier = n_junctions};
        axil_status status = compile_set(&set, i);
        ax_arena_release(&set.scratch);
        ax_bundle_room_release(&set.room);
        AX_TRY(status);
        sets[i] = (ax_junction_set){set.pairs.from, set.pairs.to, set.count, set.junctions};
        n_junctions += set.count;
    }
    model->n_junction_sets = n_sets;
    model->junction_sets = sets;
    if (n_junctions == 0)
        return AXIL_OK;
    model->coupling = coupling;
    AX_TRY(ax_couple_cells(compiler, coupling));
    return ax_assess_lag(compiler, coupling);
}
