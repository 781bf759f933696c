/* A model's fingerprint: a digest for each of its parts, by name. To the outline that was taken on
 * loading it adds what the model still holds, since most simulations never need it. */
#include <stdlib.h>

#include "engine/checkpoint/outline.h"
#include "engine/checkpoint/parts.h"

#include "engine/generators/drives.h"
#include "engine/instruments/stimuli.h"
#include "engine/junctions/junctions.h"
#include "engine/model/naming.h"
#include "engine/model/positions.h"
#include "support/digest.h"

typedef struct part_list {
    const axil_model *model;
    ax_arena arena;
    ax_model_part *parts;
    int64_t count, capacity;
    bool lacks_memory, is_without_ensemble;
} part_list;

static void add(part_list *list, const char *name, uint64_t digest)
{
    list->lacks_memory |= !name || !AX_RESERVE(list->parts, list->capacity, list->count + 1);
    if (!list->lacks_memory)
        list->parts[list->count++] = (ax_model_part){name, digest, 0};
}

static void add_member(part_list *list, const char *key, const char *name, uint64_t digest)
{
    add(list, ax_join_texts(&list->arena, key, ".", name), digest);
}

static void add_element(part_list *list, const char *key, int32_t index, uint64_t digest)
{
    add(list, ax_name_element(&list->arena, key, index), digest);
}

static bool has_subdivided_cells(const axil_model *model)
{
    for (int32_t i = 0; i < model->n_populations; i++)
        for (int32_t k = 0; k < model->populations[i].n_cell_types; k++)
            if (ax_type_of(model, &model->populations[i], k)->subdivide > 1)
                return true;
    return false;
}

/* The limits on voltages and self-events change no result. A run that met one can so go on. */
static void add_run(part_list *list)
{
    const ax_run_settings *run = &list->model->run;
    add(list, "run.celsius", ax_digest_number(0, run->celsius));
    add(list, "run.v_init", ax_digest_number(0, run->v_init_mV));
    add(list, "run.method", run->crank_nicolson);
    add(list, "run.timing", run->exact_timing);
    add(list, "run.tables", run->use_tables);
    add(list, "run.merge_synapses", run->merge_synapses);
    add(list, "run.seed", run->seed);
    add(list, "run.trial", (uint64_t)run->trial);
    if (has_subdivided_cells(list->model))
        add(list, "run.subdivide", (uint64_t)run->subdivide);
}

static bool is_from_file(const ax_catalogue *catalogue, const ax_mechanism *mechanism)
{
    for (int32_t i = 0; i < catalogue->n_files; i++)
        if (strcmp(catalogue->files[i], mechanism->path) == 0)
            return true;
    return false;
}

/* A built-in one is known by its name, so that a release may reword it. */
static void add_mechanisms(part_list *list)
{
    const axil_model *model = list->model;
    bool *is_used = AX_NEW(&list->arena, bool, model->catalogue.n_mechanisms);
    list->lacks_memory |= !is_used;
    for (int32_t type = 0; is_used && type < model->n_cell_types; type++)
        for (int32_t i = 0; i < model->cell_types[type].naming->n_mechanisms; i++)
            is_used[model->cell_types[type].naming->mechanisms[i]] = true;
    for (int32_t id = 0; is_used && id < model->catalogue.n_mechanisms; id++) {
        const ax_mechanism *mechanism = model->catalogue.mechanisms[id];
        if (is_used[id] && is_from_file(&model->catalogue, mechanism))
            add_member(list, "mechanisms", mechanism->name, mechanism->source_digest);
    }
}

static uint64_t digest_numbers(uint64_t digest, const double *numbers, int64_t count)
{
    return ax_digest_word(ax_digest_numbers(digest, numbers, numbers ? count : 0), numbers != NULL);
}

static uint64_t digest_indices(uint64_t digest, const int32_t *indices, int64_t count)
{
    for (int64_t i = 0; indices && i < count; i++)
        digest = ax_digest_word(digest, (uint32_t)indices[i]);
    return ax_digest_word(digest, indices != NULL);
}

static uint64_t digest_population(const axil_model *model, const ax_population *population)
{
    uint64_t digest = ax_digest_word(0, (uint32_t)population->count);
    for (int32_t k = 0; k < population->n_cell_types; k++)
        digest = ax_digest_text(digest, ax_type_of(model, population, k)->name);
    for (int32_t i = 0; population->positions && i < population->count; i++)
        digest = digest_numbers(digest, population->positions->at[i].um, 3);
    return digest;
}

static void add_populations(part_list *list)
{
    const axil_model *model = list->model;
    uint64_t *of_spikes = AX_NEW(&list->arena, uint64_t, model->n_populations);
    list->lacks_memory |= !of_spikes;
    for (int64_t i = 0; of_spikes && i < model->n_given_spikes; i++) {
        ax_given_spike spike = model->given_spikes[i];
        int32_t p = ax_population_with(model, spike.source);
        uint32_t cell = (uint32_t)(spike.source - model->populations[p].first_source);
        of_spikes[p] = ax_digest_word(ax_digest_number(of_spikes[p], spike.time_ms), cell);
    }
    for (int32_t p = 0; of_spikes && p < model->n_populations; p++)
        add_member(list, "populations", model->populations[p].name,
                   ax_digest_word(digest_population(model, &model->populations[p]), of_spikes[p]));
}

static uint64_t digest_edges(const ax_edges *edges, int32_t n_cells)
{
    uint64_t digest = 0;
    for (int32_t cell = 0; cell < n_cells; cell++)
        digest = ax_digest_word(digest, (uint64_t)edges->first[cell + 1]);
    int64_t count = edges->first[n_cells];
    digest = digest_indices(digest_indices(digest, edges->source, count), edges->site, count);
    return digest_numbers(digest_numbers(digest, edges->weight, count), edges->delay_ms, count);
}

static uint64_t digest_junctions(const ax_junction_set *set)
{
    uint64_t digest = 0;
    for (const ax_junction *one = set->junctions; one < set->junctions + set->count; one++) {
        int32_t ends[] = {one->source, one->cell, one->source_node, one->node};
        digest = digest_indices(digest, ends, AX_COUNT_OF(ends));
        digest = ax_digest_number(digest, one->conductance_uS);
    }
    return digest;
}

static uint64_t digest_sequence(const ax_generator *generator)
{
    uint64_t digest = 0;
    for (int64_t i = 0; i < generator->n_spikes; i++) {
        ax_site_spike spike = generator->spikes[i];
        digest = ax_digest_number(digest, spike.time_ms);
        digest = digest_indices(digest, (int32_t[]){spike.cell, spike.site}, 2);
    }
    return digest;
}

static uint64_t digest_stimulus(const axil_model *model, const ax_stimulus *stimulus)
{
    uint64_t digest = digest_numbers(stimulus->source.kind, stimulus->source.vector.um, 3);
    digest = ax_digest_number(digest, stimulus->source.conductivity_S_per_m);
    for (int32_t i = 0; i < stimulus->cells.n_populations; i++)
        digest = ax_digest_text(digest, model->populations[stimulus->cells.populations[i]].name);
    digest = digest_numbers(digest, model->waves + stimulus->wave, stimulus->n_wave_values);
    return digest_numbers(digest, stimulus->transfer_mV.numbers, stimulus->transfer_mV.row_length);
}

static void add_tables(part_list *list)
{
    const axil_model *model = list->model;
    for (int32_t i = 0; i < model->n_projections; i++) {
        const ax_projection *projection = &model->projections[i];
        if (projection->rule == AX_RULE_EDGES)
            add_element(list, "projections", i,
                        digest_edges(&projection->edges, model->populations[projection->to].count));
    }
    for (int32_t i = 0; i < model->n_drives; i++)
        add_element(list, "drives", i, digest_sequence(model->drives[i].generator));
    for (int32_t i = 0; i < model->n_stimuli; i++)
        add_element(list, "stimuli", i, digest_stimulus(model, &model->stimuli[i]));
    /* Not those of rules, whose drawn conductances may differ in last bits between C libraries. */
    for (int32_t i = 0; i < model->fingerprint->n_parts; i++) {
        ax_model_part part = model->fingerprint->parts[i];
        if (part.junction_table > 0)
            add(list, part.name, digest_junctions(&model->junction_sets[part.junction_table - 1]));
    }
}

/* The outline leaves given spikes out. */
static void add_varied_trains(part_list *list)
{
    const axil_model *model = list->model;
    uint64_t digest = 0;
    for (int32_t copy = 0; copy < model->n_copies; copy++) {
        for (int32_t i = 0; i < model->n_populations; i++)
            if (model->populations[i].of_copy)
                digest =
                    ax_digest_word(digest, digest_sequence(&model->populations[i].of_copy[copy]));
        for (int32_t i = 0; i < model->n_drives; i++)
            digest =
                ax_digest_word(digest, digest_sequence(model->drives[i].of_copy[copy].generator));
    }
    add(list, "ensemble.vary", digest);
}

static int compare_parts(const void *first, const void *second)
{
    return strcmp(((const ax_model_part *)first)->name, ((const ax_model_part *)second)->name);
}

/* Sorted by name. Digests of one name are added. False for lack of memory. */
static bool list_parts(part_list *list)
{
    const ax_fingerprint *outline = list->model->fingerprint;
    bool has_ensemble = list->model->ensemble && !list->is_without_ensemble;
    for (int32_t i = 0; i < outline->n_parts; i++)
        if (has_ensemble || strncmp(outline->parts[i].name, "ensemble.", strlen("ensemble.")) != 0)
            add(list, outline->parts[i].name, outline->parts[i].digest);
    if (has_ensemble)
        add_varied_trains(list);
    add_run(list);
    add_mechanisms(list);
    add_populations(list);
    add_tables(list);
    if (list->lacks_memory)
        return false;
    qsort(list->parts, (size_t)list->count, sizeof *list->parts, compare_parts);
    int64_t last = 0;
    for (int64_t i = 1; i < list->count; i++) {
        if (compare_parts(&list->parts[last], &list->parts[i]) == 0)
            list->parts[last].digest += list->parts[i].digest;
        else
            list->parts[++last] = list->parts[i];
    }
    list->count = last + 1;
    return true;
}

static void release_parts(part_list *list)
{
    free(list->parts);
    ax_arena_release(&list->arena);
}

void ax_save_fingerprint(const axil_sim *sim, ax_output *out)
{
    part_list list = {.model = sim->model};
    if (!list_parts(&list))
        ax_note_lack_of_memory(out);
    for (int64_t i = 0; i < list.count; i++) {
        ax_begin_record(out, AX_MODEL_SECTION);
        ax_put_text(out, list.parts[i].name);
        ax_put_word(out, list.parts[i].digest);
    }
    release_parts(&list);
}

static axil_status refuse(const ax_resume *resume, const char *part, const char *how)
{
    return ax_fail(
        resume->err, AXIL_E_INPUT,
        "is a checkpoint of another model: %s %s; expected the same model, but for "
        "record, monitors, and the tstop, sample, precision, fit_rates and limits of run",
        part, how);
}

typedef struct comparison {
    part_list list;
    int64_t n_matched;
    const char *differing; /* The first such part. */
} comparison;

static axil_status compare_next(ax_resume *resume, ax_cursor *from, void *context)
{
    comparison *both = context;
    const char *name = ax_take_text(from);
    uint64_t digest = ax_take_word(from);
    if (from->is_spoilt)
        return AXIL_OK;
    const ax_model_part *ours = &both->list.parts[both->n_matched];
    int order = both->n_matched++ < both->list.count ? strcmp(name, ours->name) : -1;
    if (order != 0 && both->differing)
        return refuse(resume, both->differing, "differs");
    if (order < 0)
        return refuse(resume, name, "is only in that one");
    if (order > 0)
        return refuse(resume, ours->name, "is only in this one");
    if (digest == ours->digest)
        return AXIL_OK;
    /* Another seed or step changes much else, so it is the cause to name. */
    if (strncmp(name, "run.", strlen("run.")) == 0)
        return refuse(resume, name, "differs");
    both->differing = both->differing ? both->differing : ours->name;
    return AXIL_OK;
}

axil_status ax_check_fingerprint(ax_resume *resume)
{
    comparison both = {
        .list = {.model = resume->sim->model, .is_without_ensemble = ax_is_branching(resume)}};
    axil_status status = list_parts(&both.list)
                             ? ax_read_records(resume, AX_MODEL_SECTION, compare_next, &both)
                             : ax_out_of_memory(resume->err);
    if (status == AXIL_OK && both.differing)
        status = refuse(resume, both.differing, "differs");
    if (status == AXIL_OK && both.n_matched < both.list.count)
        status = refuse(resume, both.list.parts[both.n_matched].name, "is only in this one");
    release_parts(&both.list);
    return status;
}
