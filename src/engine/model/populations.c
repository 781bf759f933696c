/* Numbers cells, detector labels and sources of spikes, and gathers the given spikes. */
#include <stdlib.h>
#include <string.h>

#include "engine/connectivity/stream.h"
#include "engine/ensemble/ensemble.h"
#include "engine/generators/generator.h"
#include "engine/model/compile.h"
#include "engine/model/indices.h"
#include "engine/model/naming.h"
#include "engine/model/positions.h"

typedef struct population_lookup {
    ax_named_index *cell_types; /* Sorted by name. */
    /* The last population, counted from 1, that listed each cell type and detector label. */
    int32_t *type_seen_in, *label_seen_in;
    int32_t *labels; /* Room for one population's. */
} population_lookup;

static int compare_spikes(const void *first, const void *second)
{
    const ax_given_spike *a = first, *b = second;
    if (a->time_ms != b->time_ms)
        return a->time_ms < b->time_ms ? -1 : 1;
    return a->source - b->source;
}

static bool is_source(const axil_model *model, const ax_place_spec *place)
{
    if (!place->mechanism)
        return true;
    /* An unknown name is reported when its cell type is compiled. */
    const ax_mechanism *mechanism = ax_catalogue_find(&model->catalogue, place->mechanism);
    return mechanism && ax_is_source(mechanism, place->n_sites);
}

static axil_status gather_detector_labels(ax_compiler *compiler)
{
    const ax_description *description = compiler->description;
    int64_t n_places = 0;
    for (int32_t i = 0; i < description->n_cells; i++)
        n_places += description->cells[i].n_places;
    const char **all = AX_NEW(&compiler->scratch, const char *, n_places);
    if (!all)
        return ax_out_of_memory(compiler->err);
    size_t n_all = 0;
    for (int32_t i = 0; i < description->n_cells; i++) {
        for (int32_t k = 0; k < description->cells[i].n_places; k++) {
            if (is_source(compiler->model, &description->cells[i].places[k]))
                all[n_all++] = description->cells[i].places[k].label;
        }
    }
    axil_model *model = compiler->model;
    model->n_detector_labels = ax_sort_distinct_names(all, n_all);
    model->detector_labels = ax_copy_names(all, model->n_detector_labels, &model->arena);
    return model->detector_labels ? AXIL_OK : ax_out_of_memory(compiler->err);
}

static axil_status make_lookup(ax_compiler *compiler, population_lookup *lookup)
{
    int32_t n_types = compiler->description->n_cells, n_labels = compiler->model->n_detector_labels;
    lookup->cell_types = AX_NEW(&compiler->scratch, ax_named_index, n_types);
    lookup->type_seen_in = AX_NEW(&compiler->scratch, int32_t, n_types);
    lookup->label_seen_in = AX_NEW(&compiler->scratch, int32_t, n_labels);
    lookup->labels = AX_NEW(&compiler->scratch, int32_t, n_labels);
    if (!lookup->cell_types || !lookup->type_seen_in || !lookup->label_seen_in || !lookup->labels)
        return ax_out_of_memory(compiler->err);
    for (int32_t i = 0; i < n_types; i++)
        lookup->cell_types[i] = (ax_named_index){compiler->description->cells[i].name, i};
    qsort(lookup->cell_types, (size_t)n_types, sizeof *lookup->cell_types, ax_compare_names);
    return AXIL_OK;
}

static axil_status resolve_cell_types(const ax_compiler *compiler, const population_lookup *lookup,
                                      const ax_population_spec *spec, ax_population *population)
{
    int32_t *types = AX_NEW(&compiler->model->arena, int32_t, spec->n_cell_types);
    if (!types)
        return ax_out_of_memory(compiler->err);
    ax_names names = AX_NAMES(lookup->cell_types, compiler->description->n_cells);
    for (int32_t i = 0; i < spec->n_cell_types; i++) {
        const char *name = spec->cell_types[i];
        int32_t found = ax_names_find(names, name);
        if (found < 0)
            return ax_unknown_name(compiler->err, spec->where, "cell", "cell type", name,
                                   ax_names_nearest(names, name));
        types[i] = lookup->cell_types[found].index;
    }
    population->n_cell_types = spec->n_cell_types;
    population->cell_types = types;
    return AXIL_OK;
}

static axil_status list_detector_labels(const ax_compiler *compiler,
                                        const population_lookup *lookup, int32_t ordinal,
                                        ax_population *population)
{
    axil_model *model = compiler->model;
    int32_t count = 0;
    for (int32_t i = 0; i < population->n_cell_types; i++) {
        int32_t type = population->cell_types[i];
        if (lookup->type_seen_in[type] == ordinal)
            continue;
        lookup->type_seen_in[type] = ordinal;
        const ax_cell_spec *cell = &compiler->description->cells[type];
        for (int32_t k = 0; k < cell->n_places; k++) {
            if (!is_source(model, &cell->places[k]))
                continue;
            int32_t label = ax_names_find(
                AX_NAMES(model->detector_labels, model->n_detector_labels), cell->places[k].label);
            if (lookup->label_seen_in[label] != ordinal)
                lookup->labels[count++] = label;
            lookup->label_seen_in[label] = ordinal;
        }
    }
    int32_t *labels = AX_NEW(&model->arena, int32_t, count);
    if (!labels)
        return ax_out_of_memory(compiler->err);
    memcpy(labels, lookup->labels, (size_t)count * sizeof *labels);
    ax_sort_indices(labels, count);
    population->sources_per_cell = count;
    population->detector_labels = labels;
    return AXIL_OK;
}

static axil_status number_population(const ax_compiler *compiler, const ax_population_spec *spec,
                                     ax_population *population)
{
    axil_model *model = compiler->model;
    int64_t n_cells = (int64_t)model->n_cells + (spec->n_cell_types > 0 ? spec->count : 0);
    int64_t n_sources = model->n_sources + (int64_t)spec->count * population->sources_per_cell;
    if (n_cells > INT32_MAX || n_sources > INT32_MAX)
        return ax_fail(compiler->err, AXIL_E_INPUT,
                       "%s.count: with these %d the model passes the limit of %d %s", spec->where,
                       spec->count, INT32_MAX,
                       n_cells > INT32_MAX ? "cells" : "detectors and spike trains");
    population->first_cell = model->n_cells;
    population->first_source = model->n_sources;
    model->n_cells = (int32_t)n_cells;
    model->n_sources = (int32_t)n_sources;
    model->n_given_spikes += spec->n_spikes;
    return AXIL_OK;
}

/* NULL without memory. */
static const ax_generator *compile_varied(ax_compiler *compiler, const ax_population_spec *spec)
{
    if (spec->generator)
        return ax_compile_generator(spec->generator, 0, &compiler->model->arena);
    ax_site_spike *spikes = AX_NEW(&compiler->scratch, ax_site_spike, spec->n_spikes);
    for (int64_t i = 0; spikes && i < spec->n_spikes; i++)
        spikes[i] = (ax_site_spike){spec->spikes[i].time_ms, spec->spikes[i].cell, AX_EVERY};
    ax_generator given = {.kind = AX_SEQUENCE, .n_spikes = spec->n_spikes, .spikes = spikes};
    return spikes ? ax_compile_generator(&given, 0, &compiler->model->arena) : NULL;
}

static axil_status compile_generators(ax_compiler *compiler, const ax_population_spec *spec,
                                      ax_population *population)
{
    axil_model *model = compiler->model;
    uint64_t key = ax_stream_key(model->run.seed, AX_FOR_TRAINS, ax_number_of_name(spec->name));
    if (spec->generator) {
        population->generator = ax_compile_generator(
            spec->generator, ax_key_in_trial(key, model->run.trial), &model->arena);
        if (!population->generator)
            return ax_out_of_memory(compiler->err);
    }
    bool is_random = spec->generator && spec->generator->kind == AX_POISSON;
    if (!model->ensemble || (!spec->of_copy && !is_random))
        return AXIL_OK;
    AX_TRY(ax_demand_memory(compiler, (ax_need){AX_IN_MODEL,
                                                {1, spec->where, "count"},
                                                1,
                                                "generators",
                                                sizeof(ax_generator),
                                                .is_for_each_copy = true}));
    ax_generator *of_copy = AX_NEW(&model->arena, ax_generator, model->n_copies);
    population->of_copy = of_copy;
    for (int32_t copy = 0; copy < model->n_copies; copy++) {
        const ax_generator *own =
            spec->of_copy ? compile_varied(compiler, &spec->of_copy[copy]) : population->generator;
        if (!of_copy || !own)
            return ax_out_of_memory(compiler->err);
        of_copy[copy] = *own;
        of_copy[copy].key = ax_key_in_trial(key, ax_trial_of(model, copy));
    }
    return AXIL_OK;
}

static axil_status compile_population(ax_compiler *compiler, const population_lookup *lookup,
                                      int32_t index, ax_population *population)
{
    const ax_population_spec *spec = &compiler->description->populations[index];
    *population = (ax_population){
        .name = ax_arena_text(&compiler->model->arena, spec->name),
        .count = spec->count,
        .sources_per_cell = 1,
        .n_given_spikes = spec->n_spikes,
    };
    if (!population->name)
        return ax_out_of_memory(compiler->err);
    if (spec->n_cell_types > 0) {
        AX_TRY(resolve_cell_types(compiler, lookup, spec, population));
        AX_TRY(list_detector_labels(compiler, lookup, index + 1, population));
    }
    AX_TRY(compile_generators(compiler, spec, population));
    return number_population(compiler, spec, population);
}

static axil_status gather_given_spikes(const ax_compiler *compiler, const ax_named_index *order)
{
    axil_model *model = compiler->model;
    ax_given_spike *spikes = AX_NEW(&model->arena, ax_given_spike, model->n_given_spikes);
    if (!spikes)
        return ax_out_of_memory(compiler->err);
    ax_given_spike *next = spikes;
    for (int32_t i = 0; i < model->n_populations; i++) {
        const ax_population_spec *spec = &compiler->description->populations[order[i].index];
        for (int64_t k = 0; k < spec->n_spikes; k++)
            *next++ = (ax_given_spike){spec->spikes[k].time_ms,
                                       model->populations[i].first_source + spec->spikes[k].cell};
    }
    qsort(spikes, (size_t)model->n_given_spikes, sizeof *spikes, compare_spikes);
    model->given_spikes = spikes;
    return AXIL_OK;
}

axil_status ax_compile_populations(ax_compiler *compiler)
{
    population_lookup lookup;
    AX_TRY(gather_detector_labels(compiler));
    AX_TRY(make_lookup(compiler, &lookup));
    int32_t count = compiler->description->n_populations;
    ax_named_index *order = AX_NEW(&compiler->scratch, ax_named_index, count);
    ax_population *populations = AX_NEW(&compiler->model->arena, ax_population, count);
    if (!order || !populations)
        return ax_out_of_memory(compiler->err);
    for (int32_t i = 0; i < count; i++)
        order[i] = (ax_named_index){compiler->description->populations[i].name, i};
    qsort(order, (size_t)count, sizeof *order, ax_compare_names);
    for (int32_t i = 0; i < count; i++)
        AX_TRY(compile_population(compiler, &lookup, order[i].index, &populations[i]));
    compiler->model->n_populations = count;
    compiler->model->populations = populations;
    return gather_given_spikes(compiler, order);
}

axil_status ax_place_populations(ax_compiler *compiler)
{
    for (int32_t i = 0; i < compiler->description->n_populations; i++) {
        const ax_population_spec *spec = &compiler->description->populations[i];
        int32_t index = 0;
        AX_TRY(ax_find_population(compiler, spec->name, spec->where, "name", &index));
        ax_population *population = (ax_population *)&compiler->model->populations[index];
        AX_TRY(ax_compile_positions(compiler, spec, &population->positions));
    }
    return AXIL_OK;
}

axil_status ax_find_population(const ax_compiler *compiler, const char *name, const char *where,
                               const char *key, int32_t *out)
{
    ax_names names = AX_NAMES(compiler->model->populations, compiler->model->n_populations);
    *out = ax_names_find(names, name);
    if (*out < 0)
        return ax_unknown_name(compiler->err, where, key, "population", name,
                               ax_names_nearest(names, name));
    return AXIL_OK;
}

/* It is in the last population that begins at or before it. Those without cells come earlier. */
ax_cell_ref ax_cell_of_number(const axil_model *model, int32_t number)
{
    int32_t low = 0, high = model->n_populations - 1;
    while (low < high) {
        int32_t middle = high - (high - low) / 2;
        if (model->populations[middle].first_cell <= number)
            low = middle;
        else
            high = middle - 1;
    }
    return (ax_cell_ref){low, number - model->populations[low].first_cell, 0};
}

ax_cell_ref ax_cell_of_serial(const axil_model *model, int32_t serial)
{
    ax_cell_ref cell = ax_cell_of_number(model, serial / model->n_copies);
    cell.copy = serial % model->n_copies;
    return cell;
}
