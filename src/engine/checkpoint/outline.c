#include "engine/checkpoint/outline.h"

#include <json.h>
#include <stdio.h>
#include <stdlib.h>

#include "engine/description/waveform.h"
#include "support/digest.h"
#include "support/text.h"

enum { OBJECT = 1, ARRAY, TEXT, NUMBER, FLAG };

/* Where a value lies, as far as that decides which of its members are left out. */
typedef enum { ELSEWHERE, IN_ENTRY, IN_POPULATION, IN_FILE_HOLDER } context;

static bool is_one_of(const char *key, const char *const *keys, int count)
{
    for (int i = 0; i < count; i++)
        if (strcmp(key, keys[i]) == 0)
            return true;
    return false;
}

#define IS_ONE_OF(key, ...)                                                                        \
    is_one_of(key, (const char *[]){__VA_ARGS__}, AX_COUNT_OF(((const char *[]){__VA_ARGS__})))

/* As a path of "vary" does, unless it ends in a parameter of that name. */
static bool varies_spikes(const char *key, json_object *values)
{
    const char *rest = strchr(key, '.');
    if (!rest || !IS_ONE_OF(rest, ".spikes", ".spikes.file") ||
        !json_object_is_type(values, json_type_array))
        return false;
    json_type kind = json_object_get_type(json_object_array_get_idx(values, 0));
    return kind != json_type_int && kind != json_type_double;
}

/* Paths, and what can be written in several ways. The fingerprint has these from the model. */
static bool is_left_out(context where, const char *key, json_object *value)
{
    if (where == IN_POPULATION)
        return IS_ONE_OF(key, "cell", "count", "spikes");
    if (where == IN_ENTRY)
        return strcmp(key, "spikes") == 0 || varies_spikes(key, value);
    return where == IN_FILE_HOLDER && strcmp(key, "file") == 0;
}

static context context_of_member(context where, const char *key)
{
    if (strcmp(key, "play") == 0)
        return IN_FILE_HOLDER;
    bool is_entry = where == IN_ENTRY || where == IN_POPULATION;
    return is_entry && IS_ONE_OF(key, "morphology", "rule", "positions") ? IN_FILE_HOLDER
                                                                         : ELSEWHERE;
}

static uint64_t digest_of(json_object *value, context where);

/* A sum, in which the order of the keys is lost. */
static uint64_t digest_members(json_object *object, context where)
{
    uint64_t sum = 0;
    struct json_object_iter member;
    json_object_object_foreachC(object, member)
    {
        if (!is_left_out(where, member.key, member.val))
            sum += ax_digest_text(digest_of(member.val, context_of_member(where, member.key)),
                                  member.key);
    }
    return ax_digest_word(OBJECT, sum);
}

static uint64_t digest_elements(json_object *array, context where)
{
    uint64_t digest = ax_digest_word(0, ARRAY);
    for (size_t i = 0, count = json_object_array_length(array); i < count; i++)
        digest = ax_digest_word(digest, digest_of(json_object_array_get_idx(array, i), where));
    return digest;
}

static uint64_t digest_of(json_object *value, context where)
{
    switch (json_object_get_type(value)) {
    case json_type_object:
        return digest_members(value, where);
    case json_type_array:
        return digest_elements(value, where == IN_FILE_HOLDER ? where : ELSEWHERE);
    case json_type_string:
        return ax_digest_text(TEXT, json_object_get_string(value));
    case json_type_boolean:
        return ax_digest_word(FLAG, json_object_get_boolean(value) ? 0x100 : 0);
    default:
        return ax_digest_number(NUMBER, json_object_get_double(value));
    }
}

static bool counts(const char *key)
{
    return !IS_ONE_OF(key, "format", "run", "mechanisms", "record", "monitors", "stimuli");
}

static int64_t count_entries(json_object *list)
{
    if (json_object_is_type(list, json_type_object))
        return json_object_object_length(list);
    return json_object_is_type(list, json_type_array) ? (int64_t)json_object_array_length(list) : 0;
}

const char *ax_join_texts(ax_arena *arena, const char *first, const char *second, const char *third)
{
    char *text = AX_NEW(arena, char, (int64_t)(strlen(first) + strlen(second) + strlen(third) + 1));
    if (text)
        stpcpy(stpcpy(stpcpy(text, first), second), third);
    return text;
}

const char *ax_name_element(ax_arena *arena, const char *key, int32_t index)
{
    char brackets[16];
    (void)snprintf(brackets, sizeof brackets, "[%d]", index);
    return ax_join_texts(arena, key, brackets, "");
}

/* Returns where the parts end. Their names are NULL for lack of memory. */
static ax_model_part *add_entries(const char *key, json_object *list, ax_arena *arena,
                                  ax_model_part *next)
{
    context where = strcmp(key, "populations") == 0 ? IN_POPULATION
                    : strcmp(key, "globals") == 0   ? ELSEWHERE
                                                    : IN_ENTRY;
    if (json_object_is_type(list, json_type_object)) {
        struct json_object_iter entry;
        json_object_object_foreachC(list, entry)
        {
            *next++ = (ax_model_part){ax_join_texts(arena, key, ".", entry.key),
                                      digest_of(entry.val, where), 0};
        }
        return next;
    }
    for (int32_t i = 0; i < count_entries(list); i++) {
        json_object *entry = json_object_array_get_idx(list, (size_t)i);
        bool has_table = json_object_object_get(json_object_object_get(entry, "rule"), "file");
        *next++ = (ax_model_part){ax_name_element(arena, key, i), digest_of(entry, where),
                                  has_table && strcmp(key, "junctions") == 0 ? i + 1 : 0};
    }
    return next;
}

axil_status ax_outline_description(json_object *root, ax_description *description, axil_error **err)
{
    int64_t count = 0;
    struct json_object_iter list;
    json_object_object_foreachC(root, list)
    {
        count += counts(list.key) ? count_entries(list.val) : 0;
    }
    ax_fingerprint *outline = AX_NEW(&description->arena, ax_fingerprint, 1);
    ax_model_part *parts = AX_NEW(&description->arena, ax_model_part, count), *next = parts;
    if (!outline || !parts)
        return ax_out_of_memory(err);
    json_object_object_foreachC(root, list)
    {
        if (counts(list.key))
            next = add_entries(list.key, list.val, &description->arena, next);
    }
    for (int64_t i = 0; i < count; i++)
        if (!parts[i].name)
            return ax_out_of_memory(err);
    *outline = (ax_fingerprint){(int32_t)count, parts};
    description->fingerprint = outline;
    return AXIL_OK;
}

static axil_status digest_file(const char *path, uint64_t *digest, axil_error **err)
{
    char *text = NULL;
    size_t length = 0;
    AX_TRY(ax_read_text(path, &text, &length, err));
    *digest = ax_digest_text(0, text);
    free(text);
    return AXIL_OK;
}

/* Now, since a file may be gone or changed by the time of a checkpoint. */
static axil_status add_morphologies(const ax_description *description, ax_arena *arena,
                                    ax_model_part *next, axil_error **err)
{
    const char *last_path = "";
    uint64_t digest = 0;
    for (int32_t i = 0; i < description->n_cells; i++) {
        const ax_cell_spec *cell = &description->cells[i];
        if (!cell->morphology.file)
            continue;
        if (strcmp(cell->morphology.file, last_path) != 0)
            AX_TRY(digest_file(cell->morphology.file, &digest, err));
        last_path = cell->morphology.file;
        *next = (ax_model_part){ax_join_texts(arena, "cells.", cell->name, ".morphology.file"),
                                digest, 0};
        if (!next++->name)
            return ax_out_of_memory(err);
    }
    return AXIL_OK;
}

static axil_status add_waveforms(const ax_description *description, ax_arena *arena,
                                 ax_model_part *next, axil_error **err)
{
    for (int32_t i = 0; i < description->n_cells; i++) {
        for (const ax_played *one = description->cells[i].played; one; one = one->next) {
            *next = (ax_model_part){ax_arena_text(arena, one->waveform.where), 0, 0};
            next->digest = ax_digest_numbers(0, one->waveform.parts, one->waveform.n_parts_values);
            if (!next++->name)
                return ax_out_of_memory(err);
        }
    }
    return AXIL_OK;
}

axil_status ax_keep_outline(const ax_description *description, axil_model *model, axil_error **err)
{
    const ax_fingerprint *given = description->fingerprint;
    int32_t n_played = (int32_t)ax_count_played(description), count = given->n_parts + n_played;
    for (int32_t i = 0; i < description->n_cells; i++)
        count += description->cells[i].morphology.file != NULL;
    ax_fingerprint *kept = AX_NEW(&model->arena, ax_fingerprint, 1);
    ax_model_part *parts = AX_NEW(&model->arena, ax_model_part, count);
    if (!kept || !parts)
        return ax_out_of_memory(err);
    for (int32_t i = 0; i < given->n_parts; i++) {
        parts[i] = given->parts[i];
        parts[i].name = ax_arena_text(&model->arena, parts[i].name);
        if (!parts[i].name)
            return ax_out_of_memory(err);
    }
    *kept = (ax_fingerprint){count, parts};
    model->fingerprint = kept;
    AX_TRY(add_waveforms(description, &model->arena, parts + given->n_parts, err));
    return add_morphologies(description, &model->arena, parts + given->n_parts + n_played, err);
}
