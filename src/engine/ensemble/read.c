/* Reads "ensemble", and hands each path of "vary" to the entry that it names. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "engine/description/generators.h"
#include "engine/description/parts.h"
#include "engine/ensemble/spec.h"
#include "engine/instruments/entries.h"
#include "support/text.h"

/* One member of "vary". Its key is cut at the first '.'. */
typedef struct path {
    const ax_field *root, *field;
    ax_description *description;
    int32_t n_copies;
    const char *head;
    char *rest;
} path;

bool ax_varies_Ra(const ax_variation *variation)
{
    return variation->region.count > 0 && strcmp(variation->variable, "Ra") == 0;
}

static axil_status check_length(const ax_field *list, int32_t n_copies)
{
    if (!ax_is(list, json_type_array))
        return ax_expected(list, "a list with one value for each copy");
    if (ax_length_of(list) == n_copies)
        return AXIL_OK;
    return ax_refuse(list, "has %d value%s, but \"copies\" is %d; expected one for each copy",
                     ax_length_of(list), ax_length_of(list) == 1 ? "" : "s", n_copies);
}

static axil_status read_number(const ax_field *field, void *number)
{
    return ax_read_number(field, AX_ANY_NUMBER, number);
}

static axil_status read_numbers(const ax_field *list, const double **numbers)
{
    int32_t count = 0;
    return AX_READ_ITEMS(list, AX_ELEMENTS, read_number, *numbers, count);
}

/* Leaves the region empty if the text is none, as a label need not be. */
static axil_status read_place_as_region(const ax_field *field, ax_variation *variation)
{
    ax_reader quiet = *field->reader;
    quiet.err = NULL;
    ax_field place = {.reader = &quiet, .json = json_object_new_string(variation->place)};
    axil_status status =
        place.json ? ax_read_region_spec(&place, &variation->region) : AXIL_E_MEMORY;
    json_object_put(place.json);
    if (status != AXIL_OK)
        variation->region = (ax_region_spec){0};
    return status == AXIL_E_MEMORY ? ax_out_of_memory(field->reader->err) : AXIL_OK;
}

static axil_status vary_cell_type(const path *at, ax_cell_spec *cell)
{
    ax_variation *variation = AX_NEW(at->field->reader->arena, ax_variation, 1);
    if (!variation)
        return ax_out_of_memory(at->field->reader->err);
    const ax_variation **last = &cell->variations;
    while (*last)
        last = &((ax_variation *)*last)->next;
    *last = variation;
    AX_TRY(ax_read_where(at->field, &variation->where));
    AX_TRY(ax_read_key(at->field, &variation->path));
    char *dot = strchr(at->rest, '.');
    variation->variable = dot ? dot + 1 : at->rest;
    if (!dot && !cell->point)
        return ax_refuse(at->field,
                         "expected a label or a region before the parameter, as in "
                         "\"%s.syn.tau\" or \"%s.soma.hh.gnabar\"",
                         cell->name, cell->name);
    if (dot) {
        *dot = '\0';
        variation->place = at->rest;
        AX_TRY(read_place_as_region(at->field, variation));
    }
    return read_numbers(at->field, &variation->values);
}

static axil_status vary_projection(const path *at, ax_projection_spec *projection)
{
    projection->copies_scale = strcmp(at->rest, "scale") == 0;
    if (!projection->copies_scale && strcmp(at->rest, "weight") != 0)
        return ax_refuse(at->field,
                         "copies share their connections, so only \"%s.weight\" or "
                         "\"%s.scale\" can vary",
                         at->head, at->head);
    if (projection->weight_of_copy)
        return ax_refuse(at->field, "expected one of \"weight\" and \"scale\", and not both");
    return read_numbers(at->field, &projection->weight_of_copy);
}

static axil_status vary_stimulus(const path *at, ax_stimulus_entry *stimulus)
{
    if (strcmp(at->rest, "scale") != 0)
        return ax_refuse(at->field, "expected \"%s.scale\", a factor on its waveform", at->head);
    return read_numbers(at->field, &stimulus->scale_of_copy);
}

static bool begins_with_key(const char *text, const char *key)
{
    size_t length = strlen(key);
    return strncmp(text, key, length) == 0 && (text[length] == '\0' || text[length] == '.');
}

/* The key that an entry has its trains under, or NULL. */
static const char *kind_of_train(const ax_field *entry)
{
    static const char *const kinds[] = {"spikes", "poisson", "regular"};
    for (int i = 0; i < AX_COUNT_OF(kinds); i++)
        if (ax_member(entry, kinds[i]).is_given)
            return kinds[i];
    return NULL;
}

static axil_status vary_drive(const path *at, int32_t index)
{
    ax_field drives = ax_member(at->root, "drives"), entry = ax_element(&drives, index);
    ax_drive_spec *drive = (ax_drive_spec *)&at->description->drives[index];
    const char *kind = kind_of_train(&entry);
    if (strcmp(at->rest, "weight") != 0 && !begins_with_key(at->rest, kind))
        return ax_refuse(at->field, "expected \"%s.weight\", or a path that begins \"%s.%s\"",
                         at->head, at->head, kind);
    return ax_vary_drive(at->field->parent, at->head, &entry, at->n_copies, drive);
}

/* True if the head is like "drives[2]". */
static bool names_element(const char *head, const char *list, int64_t *index)
{
    size_t length = strlen(list);
    if (strncmp(head, list, length) != 0 || head[length] != '[')
        return false;
    *index = strtoll(head + length + 1, NULL, 10);
    char written[32];
    (void)snprintf(written, sizeof written, "[%lld]", (long long)*index);
    return *index >= 0 && strcmp(head + length, written) == 0;
}

static axil_status check_index(const path *at, const char *what, int64_t index, int32_t count)
{
    if (index < count)
        return AXIL_OK;
    return ax_refuse(at->field, "there is no such %s; the model has %d, counted from 0", what,
                     count);
}

static axil_status refuse_head(const path *at, const ax_field *population)
{
    const ax_description *description = at->description;
    const char *kind = kind_of_train(population);
    if (kind)
        return ax_refuse(at->field, "expected a path that begins \"%s.%s\"", at->head, kind);
    if (ax_member(population, "external").is_given)
        return ax_refuse(at->field, "\"%s\" is external; its generator chooses each spike's copy",
                         at->head);
    ax_nearest nearest = {.word = at->head};
    for (int32_t i = 0; i < description->n_cells; i++)
        ax_nearest_offer(&nearest, description->cells[i].name);
    return ax_refuse(at->field,
                     "\"%s\" is %s; expected a path that begins with a cell type%s%s%s, a "
                     "population of spike trains, \"projections[0]\" or \"drives[0]\"",
                     at->head,
                     population->is_given ? "a population of cells" : "nothing that varies",
                     nearest.best ? " such as \"" : "", nearest.best ? nearest.best : "",
                     nearest.best ? "\"" : "");
}

static axil_status follow_path(const path *at)
{
    ax_description *description = at->description;
    int64_t index = 0;
    if (names_element(at->head, "projections", &index)) {
        AX_TRY(check_index(at, "projection", index, description->n_projections));
        return vary_projection(at, (ax_projection_spec *)&description->projections[index]);
    }
    if (names_element(at->head, "drives", &index)) {
        AX_TRY(check_index(at, "drive", index, description->n_drives));
        return vary_drive(at, (int32_t)index);
    }
    if (names_element(at->head, "stimuli", &index)) {
        AX_TRY(check_index(at, "stimulus", index, description->n_stimuli));
        return vary_stimulus(at, (ax_stimulus_entry *)&description->stimuli[index]);
    }
    ax_field populations = ax_member(at->root, "populations");
    ax_field entry = ax_member(&populations, at->head);
    const char *kind = kind_of_train(&entry);
    for (int32_t i = 0; kind && begins_with_key(at->rest, kind) && i < description->n_populations;
         i++)
        if (strcmp(description->populations[i].name, at->head) == 0)
            return ax_vary_population(at->field->parent, at->head, &entry, at->n_copies,
                                      (ax_population_spec *)&description->populations[i]);
    for (int32_t i = 0; i < description->n_cells; i++)
        if (strcmp(description->cells[i].name, at->head) == 0)
            return vary_cell_type(at, (ax_cell_spec *)&description->cells[i]);
    return refuse_head(at, &entry);
}

static axil_status read_key(const ax_field *member, void *key)
{
    return ax_read_key(member, (const char **)key);
}

static axil_status read_variations(const ax_field *root, const ax_field *vary,
                                   ax_description *description, ax_ensemble_spec *spec)
{
    AX_TRY(AX_READ_ITEMS(vary, AX_MEMBERS, read_key, spec->paths, spec->n_paths));
    /* All lengths first, since an input's paths are read together. */
    for (int32_t i = 0; i < spec->n_paths; i++) {
        ax_field field = ax_member(vary, spec->paths[i]);
        AX_TRY(check_length(&field, spec->n_copies));
    }
    for (int32_t i = 0; i < spec->n_paths; i++) {
        ax_field field = ax_member(vary, spec->paths[i]);
        char *head = ax_arena_text(vary->reader->arena, spec->paths[i]);
        if (!head)
            return ax_out_of_memory(vary->reader->err);
        char *dot = strchr(head, '.');
        if (!dot || dot[1] == '\0')
            return ax_refuse(&field, "expected a path such as \"cell_type.label.parameter\"");
        *dot = '\0';
        AX_TRY(follow_path(&(path){root, &field, description, spec->n_copies, head, dot + 1}));
    }
    return AXIL_OK;
}

static axil_status read_trial(const ax_field *field, void *trial)
{
    int64_t value = 0;
    AX_TRY(ax_read_whole(field, 0, AX_LAST_TRIAL, &value));
    *(int32_t *)trial = (int32_t)value;
    return AXIL_OK;
}

static axil_status read_trials(const ax_field *ensemble, int32_t run_trial, ax_ensemble_spec *spec)
{
    ax_field field = ax_member(ensemble, "trials");
    if (field.is_given) {
        int32_t count = 0;
        AX_TRY(check_length(&field, spec->n_copies));
        if (run_trial != 0)
            AX_TRY(ax_field_warn(&field,
                                 "gives each copy its trial, so run.trial has no effect on them"));
        return AX_READ_ITEMS(&field, AX_ELEMENTS, read_trial, spec->trials, count);
    }
    /* So ensembles of different run.trial share no noise. */
    int64_t first = (int64_t)run_trial * spec->n_copies;
    if (first + spec->n_copies - 1 > AX_LAST_TRIAL)
        return ax_refuse(
            ensemble, "its trials, from \"run.trial\" times \"copies\" on, would pass the last, %d",
            AX_LAST_TRIAL);
    int32_t *trials = AX_NEW(field.reader->arena, int32_t, spec->n_copies);
    for (int32_t copy = 0; trials && copy < spec->n_copies; copy++)
        trials[copy] = (int32_t)first + copy;
    spec->trials = trials;
    return trials ? AXIL_OK : ax_out_of_memory(field.reader->err);
}

static axil_status read_rule(const ax_field *field, void *item)
{
    ax_sharing_rule *rule = item;
    AX_TRY(AX_CHECK_KEYS(field, "projection", "interval", "combine", "argument", "min", "max"));
    ax_field projection = ax_member(field, "projection"), interval = ax_member(field, "interval"),
             combine = ax_member(field, "combine");
    AX_TRY(ax_read_count(&projection, 0, &rule->projection));
    AX_TRY(ax_read_number(&interval, AX_POSITIVE, &rule->interval_ms));
    rule->takes_mean = ax_is_text(&combine, "mean");
    if (!rule->takes_mean && !ax_is_text(&combine, "sum"))
        return ax_expected(&combine, "\"sum\" or \"mean\"");
    AX_TRY(ax_optional_count(field, "argument", 0, &rule->argument));
    rule->least = -INFINITY;
    rule->most = INFINITY;
    AX_TRY(ax_optional_number(field, "min", AX_ANY_NUMBER, &rule->least));
    AX_TRY(ax_optional_number(field, "max", AX_ANY_NUMBER, &rule->most));
    if (rule->least <= rule->most)
        return AXIL_OK;
    return ax_refuse(field, "\"min\" is %g and \"max\" is %g; expected no more than \"max\"",
                     rule->least, rule->most);
}

axil_status ax_read_ensemble(const ax_field *root, ax_description *out)
{
    ax_field field = ax_member(root, "ensemble");
    if (!field.is_given)
        return AXIL_OK;
    AX_TRY(AX_CHECK_KEYS(&field, "copies", "vary", "trials", "share"));
    ax_ensemble_spec *spec = AX_NEW(root->reader->arena, ax_ensemble_spec, 1);
    if (!spec)
        return ax_out_of_memory(root->reader->err);
    out->ensemble = spec;
    ax_field copies = ax_member(&field, "copies"), vary = ax_member(&field, "vary"),
             share = ax_member(&field, "share");
    int64_t n_copies = 0;
    AX_TRY(ax_read_whole(&copies, 1, AX_MOST_COPIES, &n_copies));
    spec->n_copies = (int32_t)n_copies;
    AX_TRY(read_trials(&field, out->run.trial, spec));
    AX_TRY(read_variations(root, &vary, out, spec));
    return AX_READ_ITEMS(&share, AX_ELEMENTS, read_rule, spec->rules, spec->n_rules);
}
