/* Resolves the sources and targets of projections. */
#include <math.h>
#include <string.h>

#include "engine/connectivity/stream.h"
#include "engine/generators/drives.h"
#include "engine/model/cell_needs.h"
#include "engine/model/draws.h"
#include "engine/model/indices.h"
#include "engine/model/naming.h"
#include "engine/model/rules.h"
#include "engine/model/targets.h"
#include "support/text.h"

/* One projection being compiled. */
typedef struct linker {
    ax_compiler *compiler;
    const ax_projection_spec *spec;
    ax_projection *out;
    const ax_population *from, *to;
    /* For each entry of the populations' cell_types. A type that takes no part in any
     * connection need not have the detector or the label. */
    bool *sends, *receives;
    bool *emits; /* It sends, with times between the steps: net_event, or exact timing. */
    bool *has_counted_trains;    /* By population. */
    const ax_mechanism *synapse; /* That of all its targets; NULL if they differ. */
} linker;

static int32_t type_entries(const ax_population *population)
{
    return AX_MAX(population->n_cell_types, 1);
}

/* Most populations have one type, and then need no division for each edge. */
static int32_t type_entry_of(const ax_population *population, int32_t cell)
{
    return population->n_cell_types > 1 ? cell % population->n_cell_types : 0;
}

static double least_delay_ms(const ax_projection_spec *spec)
{
    return spec->drawn_delay ? spec->drawn_delay->least : spec->delay_ms;
}

static void survey_edges(const linker *link)
{
    const ax_edge_table *table = &link->spec->edges;
    double least_ms = table->delay_ms ? INFINITY : least_delay_ms(link->spec);
    for (int64_t i = 0; i < table->count; i++) {
        link->sends[type_entry_of(link->from, table->source[i])] = true;
        link->receives[type_entry_of(link->to, table->cell[i])] = true;
        if (table->delay_ms)
            least_ms = AX_MIN(least_ms, table->delay_ms[i]);
    }
    link->out->min_delay_ms = least_ms;
}

/* Marks the types of the cells from `first` to just before `end`. */
static void mark_types(const ax_population *population, int64_t first, int64_t end, bool *marks)
{
    int32_t n_entries = type_entries(population);
    for (int64_t cell = first; cell < AX_MIN(end, first + n_entries); cell++)
        marks[cell % n_entries] = true;
}

/* Whatever a random rule draws, every type must be fit for it. */
static void survey_rule(const linker *link)
{
    int64_t n_from = link->from->count, n_to = link->to->count, shift = link->out->shift;
    int64_t end = link->out->rule == AX_RULE_SHIFT ? shift + AX_MIN(n_from, n_to) : n_to;
    link->out->min_delay_ms = least_delay_ms(link->spec);
    mark_types(link->from, 0, n_from, link->sends);
    mark_types(link->to, shift, AX_MIN(end, n_to), link->receives);
    mark_types(link->to, 0, end - n_to, link->receives);
}

static axil_status refuse_source(const linker *link, const ax_cell_type *type, int32_t n_sources)
{
    const ax_projection_spec *spec = link->spec;
    const char *const *names = link->compiler->model->detector_labels;
    axil_error **err = link->compiler->err;
    for (int32_t i = 0; i < type->naming->n_labels; i++) {
        const ax_label *label = &type->naming->labels[i];
        bool is_meant = spec->detector ? strcmp(spec->detector, label->name) == 0 : n_sources == 0;
        if (is_meant && label->mechanism && label->mechanism->emits_spikes)
            return ax_fail(err, AXIL_E_INPUT,
                           "%s.%s: \"%s\" in cell type \"%s\" has %d sites, whose spikes could not "
                           "be told apart; give each source its own label",
                           spec->where, spec->detector ? "detector" : "from", label->name,
                           type->name, label->sites.count);
    }
    if (n_sources == 0)
        return ax_fail(err, AXIL_E_INPUT,
                       "%s.from: cell type \"%s\" has no detector; place one with a \"threshold\"",
                       spec->where, type->name);
    if (!spec->detector)
        return ax_fail(err, AXIL_E_INPUT,
                       "%s.detector: cell type \"%s\" has %d detectors; name one, such as \"%s\"",
                       spec->where, type->name, n_sources, names[type->detector_label[0]]);
    ax_nearest nearest = {.word = spec->detector};
    for (int32_t i = 0; i < n_sources; i++)
        ax_nearest_offer(&nearest, names[type->detector_label[i]]);
    return ax_fail(err, AXIL_E_INPUT,
                   "%s.detector: cell type \"%s\" has no detector \"%s\"; the nearest is \"%s\"",
                   spec->where, type->name, spec->detector, nearest.best);
}

/* Gives the source's place among the type's labels. */
static axil_status find_source(const linker *link, const ax_cell_type *type, int32_t *index)
{
    const ax_label *labels = type->naming->labels;
    int32_t n_sources = type->lowered.n_detectors + type->lowered.n_emitters;
    const char *name = link->spec->detector;
    if (!name && n_sources == 1)
        name = link->compiler->model->detector_labels[type->detector_label[0]];
    *index = name ? ax_names_find(AX_NAMES(labels, type->naming->n_labels), name) : -1;
    if (*index >= 0 && ax_is_source(labels[*index].mechanism, labels[*index].sites.count))
        return AXIL_OK;
    return refuse_source(link, type, n_sources);
}

static axil_status resolve_sources(const linker *link)
{
    axil_model *model = link->compiler->model;
    const ax_population *from = link->from;
    if (from->n_cell_types == 0 && link->spec->detector)
        return ax_fail(
            link->compiler->err, AXIL_E_INPUT,
            "%s.detector: \"%s\" holds %s spike trains, which have no detectors; remove the key",
            link->spec->where, from->name, from->generator ? "generated" : "given");
    int32_t *offsets = AX_NEW(&model->arena, int32_t, type_entries(from));
    if (!offsets)
        return ax_out_of_memory(link->compiler->err);
    link->out->source_offset = offsets;
    for (int32_t i = 0; i < from->n_cell_types; i++) {
        if (!link->sends[i])
            continue;
        const ax_cell_type *type = ax_type_of(model, from, i);
        int32_t index = 0;
        AX_TRY(find_source(link, type, &index));
        const ax_label *label = &type->naming->labels[index];
        link->emits[i] = label->mechanism != NULL || model->run.exact_timing;
        int32_t detector =
            ax_names_find(AX_NAMES(model->detector_labels, model->n_detector_labels), label->name);
        offsets[i] = ax_lower_bound(from->detector_labels, from->sources_per_cell, detector);
    }
    return AXIL_OK;
}

static double least_emitter_delay_ms(const linker *link)
{
    const ax_edge_table *table = &link->spec->edges;
    bool any_emits = false;
    for (int32_t i = 0; i < link->from->n_cell_types; i++)
        any_emits |= link->emits[i];
    if (!any_emits || !table->delay_ms)
        return any_emits ? link->out->min_delay_ms : INFINITY;
    double least_ms = INFINITY;
    for (int64_t i = 0; i < table->count; i++) {
        if (link->emits[type_entry_of(link->from, table->source[i])])
            least_ms = AX_MIN(least_ms, table->delay_ms[i]);
    }
    return least_ms;
}

static axil_status note_emitter_delay(const linker *link)
{
    axil_model *model = link->compiler->model;
    double delay_ms = least_emitter_delay_ms(link);
    model->min_emitter_delay_ms = AX_MIN(model->min_emitter_delay_ms, delay_ms);
    if (delay_ms >= model->run.dt_ms)
        return AXIL_OK;
    return ax_warn(
        &model->warnings, link->compiler->err,
        "%s: %s: a delay of %g ms is less than the step of %g ms, so %s",
        link->compiler->description->origin, link->spec->where, delay_ms, model->run.dt_ms,
        model->run.exact_timing ? "spikes can arrive as late as the end of their step"
                                : "spikes from net_event can arrive a step later than in NEURON");
}

static axil_status resolve_targets(linker *link)
{
    axil_model *model = link->compiler->model;
    ax_sites *sites = AX_NEW(&model->arena, ax_sites, link->to->n_cell_types);
    link->out->target_label = ax_arena_text(&model->arena, link->spec->target);
    if (!sites || !link->out->target_label)
        return ax_out_of_memory(link->compiler->err);
    link->out->sites = sites;
    bool is_first = true;
    for (int32_t i = 0; i < link->to->n_cell_types; i++) {
        if (!link->receives[i])
            continue;
        const ax_label *label = NULL;
        AX_TRY(ax_find_target(ax_type_of(model, link->to, i), link->spec->where, link->spec->target,
                              &label, link->compiler->err));
        sites[i] = label->sites;
        link->synapse = is_first || link->synapse == label->mechanism ? label->mechanism : NULL;
        is_first = false;
    }
    return AXIL_OK;
}

static axil_status check_edge_sites(const linker *link)
{
    const ax_edge_table *table = &link->spec->edges;
    for (int64_t i = 0; table->site && i < table->count; i++) {
        int32_t n_sites = link->out->sites[type_entry_of(link->to, table->cell[i])].count;
        if (table->site[i] < n_sites)
            continue;
        ax_set_error(link->compiler->err,
                     "site is %d, but \"%s\" has %d in cell %d, counted from 0", table->site[i],
                     link->spec->target, n_sites, table->cell[i]);
        return ax_blame_edge(link->compiler, link->spec, i);
    }
    return AXIL_OK;
}

static axil_status find_populations(linker *link)
{
    ax_compiler *compiler = link->compiler;
    const ax_projection_spec *spec = link->spec;
    AX_TRY(ax_find_population(compiler, spec->from, spec->where, "from", &link->out->from));
    AX_TRY(ax_find_population(compiler, spec->to, spec->where, "to", &link->out->to));
    link->from = &compiler->model->populations[link->out->from];
    link->to = &compiler->model->populations[link->out->to];
    if (link->to->n_cell_types == 0)
        return ax_fail(
            compiler->err, AXIL_E_INPUT,
            "%s.to: \"%s\" holds %s spike trains; only simulated cells receive connections",
            spec->where, spec->to, link->to->generator ? "generated" : "given");
    link->sends = AX_NEW(&compiler->scratch, bool, type_entries(link->from));
    link->receives = AX_NEW(&compiler->scratch, bool, type_entries(link->to));
    link->emits = AX_NEW(&compiler->scratch, bool, type_entries(link->from));
    return link->sends && link->receives && link->emits ? AXIL_OK : ax_out_of_memory(compiler->err);
}

/* These rules connect every source, and a train without an end has a place in a schedule. */
static axil_status require_trains(const linker *link)
{
    bool *is_counted = &link->has_counted_trains[link->out->from];
    ax_rule rule = link->out->rule;
    if (*is_counted || link->out->n_connections == 0 ||
        (rule != AX_RULE_ALL && rule != AX_RULE_ONE_TO_ONE && rule != AX_RULE_SHIFT))
        return AXIL_OK;
    *is_counted = true;
    for (int32_t copy = 0; copy < link->compiler->model->n_copies; copy++) {
        const ax_generator *generator = ax_generator_in_copy(link->from, copy);
        if (!generator || !ax_is_endless(generator))
            return AXIL_OK;
    }
    double count = link->from->count;
    return ax_demand_memory(link->compiler, (ax_need){AX_IN_SIMULATION,
                                                      {count, link->spec->where, "from"},
                                                      count,
                                                      "generated trains",
                                                      AX_BYTES_PER_TRAIN * count,
                                                      .is_for_each_copy = true});
}

static axil_status require_connections(const linker *link)
{
    const ax_projection *out = link->out;
    const double n_sure = out->n_sure_connections;
    ax_need table = ax_connection_need(link->spec, (double)out->n_connections);
    table.bytes = n_sure * (double)(sizeof(int32_t) +
                                    sizeof(double) * (!!out->drawn_weight + !!out->drawn_delay));
    AX_TRY(ax_demand_memory(link->compiler, table));
    if (!link->synapse || link->synapse->n_connection_values == 0)
        return require_trains(link);
    /* Each copy keeps a connection's first weight, and its values. */
    ax_need kept = table;
    kept.bytes = n_sure * sizeof(double) * (1 + link->synapse->n_connection_values);
    kept.is_for_each_copy = true;
    AX_TRY(ax_demand_memory(link->compiler, kept));
    /* Spare shares, which are counted already, serve an instance's first connections. */
    const axil_model *model = link->compiler->model;
    double n_shares = n_sure - (double)ax_count_spare_shares(model) * link->to->count;
    if (link->synapse->sends_to_itself && !link->synapse->is_artificial && n_shares > 0)
        AX_TRY(ax_demand_memory(link->compiler, ax_self_event_need(model, kept.cause, n_shares)));
    return require_trains(link);
}

static axil_status compile_projection(ax_compiler *compiler, int32_t index,
                                      bool *has_counted_trains, ax_projection *out)
{
    axil_model *model = compiler->model;
    const ax_projection_spec *spec = &compiler->description->projections[index];
    *out = (ax_projection){
        .weight = spec->weight, .delay_ms = spec->delay_ms, .min_delay_ms = INFINITY};
    if (model->ensemble && spec->weight_of_copy) {
        out->weight_of_copy = AX_DUPLICATE(&model->arena, spec->weight_of_copy, model->n_copies);
        out->copies_scale = spec->copies_scale;
        if (!out->weight_of_copy)
            return ax_out_of_memory(compiler->err);
    }
    linker link = {
        .compiler = compiler, .spec = spec, .out = out, .has_counted_trains = has_counted_trains};
    AX_TRY(find_populations(&link));
    uint64_t key = ax_stream_key(model->run.seed, AX_FOR_SOURCES, (uint64_t)index);
    AX_TRY(ax_compile_rule(compiler, spec, key, out));
    if (out->n_connections > 0 && spec->rule == AX_RULE_EDGES)
        survey_edges(&link);
    else if (out->n_connections > 0)
        survey_rule(&link);
    AX_TRY(resolve_sources(&link));
    AX_TRY(note_emitter_delay(&link));
    AX_TRY(resolve_targets(&link));
    AX_TRY(check_edge_sites(&link));
    AX_TRY(ax_compile_draws(compiler, index, out));
    if (__builtin_add_overflow(model->n_connections, out->n_connections, &model->n_connections))
        return ax_fail(compiler->err, AXIL_E_INPUT,
                       "%s.rule: the model has more connections than 63 bits can count",
                       spec->where);
    if (out->n_connections == 0)
        return ax_warn(&model->warnings, compiler->err, "%s: %s: makes no connections",
                       compiler->description->origin, spec->where);
    return require_connections(&link);
}

axil_status ax_compile_projections(ax_compiler *compiler)
{
    int32_t count = compiler->description->n_projections;
    ax_projection *projections = AX_NEW(&compiler->model->arena, ax_projection, count);
    bool *has_counted_trains = AX_NEW(&compiler->scratch, bool, compiler->model->n_populations);
    if (!projections || !has_counted_trains)
        return ax_out_of_memory(compiler->err);
    compiler->model->min_emitter_delay_ms = INFINITY;
    for (int32_t i = 0; i < count; i++)
        AX_TRY(compile_projection(compiler, i, has_counted_trains, &projections[i]));
    compiler->model->n_projections = count;
    compiler->model->projections = projections;
    return AXIL_OK;
}
