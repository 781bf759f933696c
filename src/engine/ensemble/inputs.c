/* Varies spike trains. Each copy's values go into a duplicate of the entry, which its usual reader
 * then takes, so that whatever an entry can say can vary. */
#include <stdlib.h>
#include <string.h>

#include "engine/description/generators.h"
#include "engine/description/parts.h"
#include "engine/ensemble/spec.h"

/* `keys` is cut up in place. A path that the entry has no first key for is a cell type's of the
 * same name, or is refused in its own turn. */
static axil_status put_value(const ax_field *path, json_object *entry, char *keys, int32_t copy)
{
    for (bool is_first = true;; is_first = false) {
        char *key = strsep(&keys, ".");
        json_object *member = json_object_object_get(entry, key);
        if (is_first && !member)
            return AXIL_OK;
        if (!keys) {
            json_object *value = json_object_get(ax_element(path, copy).json);
            if (json_object_object_add(entry, key, value) == 0)
                return AXIL_OK;
            json_object_put(value);
            return ax_out_of_memory(path->reader->err);
        }
        if (!json_object_is_type(member, json_type_object))
            return ax_refuse(path, "\"%s\" has no keys of its own in the model", key);
        entry = member;
    }
}

/* Such as "input.poisson.rate" beside "input.poisson". */
static axil_status check_not_within_another(const ax_field *path)
{
    struct json_object_iter other;
    json_object_object_foreachC(path->parent->json, other)
    {
        size_t length = strlen(other.key);
        if (strncmp(path->key, other.key, length) == 0 && path->key[length] == '.' &&
            strchr(other.key, '.'))
            return ax_refuse(path, AX_VARIED_TWICE, other.key);
    }
    return AXIL_OK;
}

static axil_status put_values(const ax_field *duplicate, int32_t copy)
{
    const ax_field *vary = duplicate->parent;
    size_t length = strlen(duplicate->key);
    struct json_object_iter member;
    json_object_object_foreachC(vary->json, member)
    {
        if (strncmp(member.key, duplicate->key, length) != 0 || member.key[length] != '.')
            continue;
        ax_field path = ax_member(vary, member.key);
        if (copy == 0)
            AX_TRY(check_not_within_another(&path));
        char *keys = strdup(member.key + length + 1);
        axil_status status = keys ? put_value(&path, duplicate->json, keys, copy)
                                  : ax_out_of_memory(vary->reader->err);
        free(keys);
        AX_TRY(status);
    }
    return AXIL_OK;
}

static axil_status name_copy(axil_status status, int32_t copy, axil_error **err)
{
    if (status == AXIL_E_INPUT && err) {
        axil_error *cause = *err;
        ax_set_error(err, "%s (in copy %d)", axil_error_message(cause), copy);
        axil_error_destroy(cause);
    }
    return status;
}

static bool state_count(json_object *population, int32_t n_trains)
{
    json_object *count = json_object_new_int(n_trains);
    if (count && json_object_object_add(population, "count", count) == 0)
        return true;
    json_object_put(count);
    return false;
}

/* Every copy is held to a population's n_trains; a drive has -1. */
static axil_status read_copies(const ax_field *vary, const char *head, const ax_field *entry,
                               int32_t n_trains, int32_t n_copies, ax_item_fn read,
                               size_t item_bytes, void **items)
{
    const ax_reader *reader = vary->reader;
    ax_field duplicate = {.reader = reader, .parent = vary, .key = head, .is_given = true};
    char *next = *items = ax_arena_array(reader->arena, n_copies, item_bytes, _Alignof(double));
    if (!next || json_object_deep_copy(entry->json, &duplicate.json, NULL) != 0)
        return ax_out_of_memory(reader->err);
    json_object_object_del(duplicate.json, "positions");
    axil_status status = n_trains < 0 || state_count(duplicate.json, n_trains)
                             ? AXIL_OK
                             : ax_out_of_memory(reader->err);
    for (int32_t copy = 0; status == AXIL_OK && copy < n_copies; copy++, next += item_bytes) {
        status = put_values(&duplicate, copy);
        if (status == AXIL_OK)
            status = name_copy(read(&duplicate, next), copy, reader->err);
    }
    json_object_put(duplicate.json);
    return status;
}

axil_status ax_vary_population(const ax_field *vary, const char *head, const ax_field *entry,
                               int32_t n_copies, ax_population_spec *population)
{
    if (population->of_copy)
        return AXIL_OK;
    void *items = NULL;
    AX_TRY(read_copies(vary, head, entry, population->count, n_copies, ax_read_population_spec,
                       sizeof *population, &items));
    population->of_copy = items;
    return AXIL_OK;
}

axil_status ax_vary_drive(const ax_field *vary, const char *head, const ax_field *entry,
                          int32_t n_copies, ax_drive_spec *drive)
{
    void *items = (void *)drive->of_copy;
    if (!items)
        AX_TRY(read_copies(vary, head, entry, -1, n_copies, ax_read_drive_spec, sizeof *drive,
                           &items));
    drive->of_copy = items;
    return AXIL_OK;
}
