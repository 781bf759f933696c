#include "engine/description/field.h"

#include <inttypes.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "support/text.h"

enum { PATH_BYTES = 1024, PHRASE_BYTES = 256, LONGEST_QUOTATION = 60 };

ax_field ax_member(const ax_field *object, const char *key)
{
    ax_field member = {.reader = object->reader, .parent = object, .key = key};
    member.is_given = json_object_object_get_ex(object->json, key, &member.json);
    return member;
}

ax_field ax_element(const ax_field *list, int32_t index)
{
    ax_field element = {.reader = list->reader, .parent = list, .index = index};
    element.is_given = index < ax_length_of(list);
    /* json-c aborts on what is no list. */
    if (element.is_given)
        element.json = json_object_array_get_idx(list->json, (size_t)index);
    return element;
}

/* Writes "cells.tree.paint[2]", from the outermost field inwards. */
static void write_path(const ax_field *field, char path[PATH_BYTES])
{
    const ax_field *written = field;
    while (written->parent)
        written = written->parent;
    path[0] = '\0';
    while (written != field) {
        const ax_field *next = field;
        while (next->parent && next->parent != written)
            next = next->parent;
        size_t used = strlen(path);
        if (next->key)
            (void)snprintf(path + used, PATH_BYTES - used, "%s%s", used ? "." : "", next->key);
        else
            (void)snprintf(path + used, PATH_BYTES - used, "[%" PRId32 "]", next->index);
        written = next;
    }
}

axil_status ax_blame(const ax_field *field, axil_status status)
{
    if (status != AXIL_OK) {
        char path[PATH_BYTES];
        write_path(field, path);
        ax_prefix_error(field->reader->err, "%s: %s%s", field->reader->origin, path,
                        path[0] ? ": " : "");
    }
    return status;
}

void ax_set_field_error(const ax_field *field, const char *format, ...)
{
    char *cause = NULL;
    va_list arguments;
    va_start(arguments, format);
    if (vasprintf(&cause, format, arguments) < 0)
        cause = NULL;
    va_end(arguments);
    ax_set_error(field->reader->err, "%s", cause ? cause : "out of memory");
    free(cause);
    (void)ax_blame(field, AXIL_E_INPUT);
}

/* json-c clamps whole numbers to 64 bits. */
static bool is_clamped(const ax_field *field)
{
    return ax_is(field, json_type_int) && (json_object_get_int64(field->json) == INT64_MIN ||
                                           json_object_get_uint64(field->json) == UINT64_MAX);
}

static const char *describe(const ax_field *field)
{
    if (!field->is_given)
        return "missing";
    if (is_clamped(field))
        return "a whole number with too many digits";
    const char *text = json_object_to_json_string_ext(field->json, JSON_C_TO_STRING_NOSLASHESCAPE);
    if (text && strlen(text) <= LONGEST_QUOTATION)
        return text;
    if (ax_is(field, json_type_object))
        return "an object";
    if (ax_is(field, json_type_array))
        return "a list";
    return ax_is(field, json_type_string) ? "a long string" : "a long number";
}

void ax_set_expected_error(const ax_field *field, const char *expected)
{
    ax_set_field_error(field, "is %s; expected %s", describe(field), expected);
}

axil_status ax_field_warn(const ax_field *field, const char *message)
{
    const ax_reader *reader = field->reader;
    char path[PATH_BYTES];
    write_path(field, path);
    return ax_warn(reader->warnings, reader->err, "%s: %s: %s", reader->origin, path, message);
}

static axil_status check_key(const ax_field *object, const char *key, const char *const *known)
{
    for (int i = 0; known[i]; i++)
        if (strcmp(key, known[i]) == 0)
            return AXIL_OK;
    ax_nearest nearest = {.word = key};
    char all[PHRASE_BYTES] = "";
    for (int i = 0; known[i]; i++) {
        ax_nearest_offer(&nearest, known[i]);
        size_t used = strlen(all);
        (void)snprintf(all + used, sizeof all - used, "%s%s", i ? ", " : "", known[i]);
    }
    ax_field member = ax_member(object, key);
    return ax_refuse(&member, "unknown key; did you mean \"%s\"? The keys here are %s",
                     nearest.best, all);
}

axil_status ax_check_keys(const ax_field *object, const char *const *known)
{
    if (!ax_is(object, json_type_object))
        return ax_expected(object, "an object");
    json_object_iter member;
    json_object_object_foreachC(object->json, member)
    {
        AX_TRY(check_key(object, member.key, known));
    }
    return AXIL_OK;
}

axil_status ax_check_not_both(const ax_field *object, const char *one, const char *other)
{
    if (ax_member(object, one).is_given && ax_member(object, other).is_given)
        return ax_refuse(object, "has both \"%s\" and \"%s\", which exclude each other", one,
                         other);
    return AXIL_OK;
}

axil_status ax_check_one_of(const ax_field *object, const char *one, const char *other)
{
    if (!ax_member(object, one).is_given && !ax_member(object, other).is_given)
        return ax_refuse(object, "needs either \"%s\" or \"%s\"", one, other);
    return ax_check_not_both(object, one, other);
}

axil_status ax_check_stop(const ax_field *stop, double start_ms, double stop_ms)
{
    if (stop_ms >= start_ms)
        return AXIL_OK;
    return ax_refuse(stop, "is %.15g ms; expected no less than the \"start\" of %.15g ms", stop_ms,
                     start_ms);
}

/* NaN if the field is no number. */
static double number_of(const ax_field *field)
{
    bool is_number = ax_is(field, json_type_double) || ax_is(field, json_type_int);
    return is_number && !is_clamped(field) ? json_object_get_double(field->json) : NAN;
}

axil_status ax_read_number(const ax_field *field, ax_range range, double *value)
{
    static const char *const expected[] = {[AX_ANY_NUMBER] = "a finite number",
                                           [AX_NOT_NEGATIVE] = "a finite number, zero or more",
                                           [AX_POSITIVE] = "a finite, positive number"};
    double number = number_of(field);
    if (!isfinite(number) || (range == AX_NOT_NEGATIVE && number < 0) ||
        (range == AX_POSITIVE && number <= 0))
        return ax_expected(field, expected[range]);
    *value = number + 0.0; /* Turns -0 into 0. */
    return AXIL_OK;
}

axil_status ax_read_whole(const ax_field *field, int64_t least, int64_t most, int64_t *value)
{
    double number = number_of(field);
    bool is_exact = ax_is(field, json_type_int)
                        ? !is_clamped(field) && json_object_get_uint64(field->json) <= INT64_MAX
                        : number == floor(number) && fabs(number) < 0x1p63;
    int64_t whole = is_exact ? json_object_get_int64(field->json) : 0;
    if (is_exact && whole >= least && whole <= most) {
        *value = whole;
        return AXIL_OK;
    }
    char expected[PHRASE_BYTES];
    (void)snprintf(expected, sizeof expected, "a whole number from %" PRId64 " to %" PRId64, least,
                   most);
    return ax_expected(field, expected);
}

axil_status ax_read_count(const ax_field *field, int32_t least, int32_t *value)
{
    int64_t whole = 0;
    AX_TRY(ax_read_whole(field, least, INT32_MAX, &whole));
    *value = (int32_t)whole;
    return AXIL_OK;
}

axil_status ax_optional_number(const ax_field *object, const char *key, ax_range range,
                               double *value)
{
    ax_field member = ax_member(object, key);
    return member.is_given ? ax_read_number(&member, range, value) : AXIL_OK;
}

axil_status ax_optional_count(const ax_field *object, const char *key, int32_t least,
                              int32_t *value)
{
    ax_field member = ax_member(object, key);
    return member.is_given ? ax_read_count(&member, least, value) : AXIL_OK;
}

axil_status ax_optional_flag(const ax_field *object, const char *key, bool *value)
{
    ax_field member = ax_member(object, key);
    if (!member.is_given)
        return AXIL_OK;
    if (!ax_is(&member, json_type_boolean))
        return ax_expected(&member, "true or false");
    *value = json_object_get_boolean(member.json);
    return AXIL_OK;
}

bool ax_is_text(const ax_field *field, const char *text)
{
    return ax_is(field, json_type_string) && strcmp(json_object_get_string(field->json), text) == 0;
}

static axil_status keep_text(const ax_field *field, const char *text, const char **copy)
{
    *copy = ax_arena_text(field->reader->arena, text);
    return *copy ? AXIL_OK : ax_out_of_memory(field->reader->err);
}

axil_status ax_read_string(const ax_field *field, const char **text)
{
    if (!ax_is(field, json_type_string) || ax_is_text(field, ""))
        return ax_expected(field, "a name in double quotes");
    return keep_text(field, json_object_get_string(field->json), text);
}

axil_status ax_read_path(const ax_field *field, const char **path)
{
    if (!ax_is(field, json_type_string) || ax_is_text(field, ""))
        return ax_expected(field, "a file's path in double quotes");
    const char *name = json_object_get_string(field->json), *folder = field->reader->folder;
    if (!folder || folder[0] == '\0' || name[0] == '/')
        return keep_text(field, name, path);
    char *joined = NULL;
    if (asprintf(&joined, "%s%s%s", folder, folder[strlen(folder) - 1] == '/' ? "" : "/", name) < 0)
        return ax_out_of_memory(field->reader->err);
    axil_status status = keep_text(field, joined, path);
    free(joined);
    return status;
}

axil_status ax_read_where(const ax_field *field, const char **where)
{
    char path[PATH_BYTES];
    write_path(field, path);
    return keep_text(field, path, where);
}

axil_status ax_read_key(const ax_field *member, const char **key)
{
    return keep_text(member, member->key, key);
}

axil_status ax_read_name(const ax_field *member, const char **name)
{
    if (member->key[0] == '\0')
        return ax_refuse(member->parent, "a name may not be empty");
    for (const char *c = member->key; *c; c++) {
        if (*c == '.' || *c == '[')
            return ax_refuse(member->parent,
                             "the name \"%s\" holds '%c'; names may not hold '.' or '['",
                             member->key, *c);
        if ((unsigned char)*c < ' ')
            return ax_refuse(member->parent, "the name \"%s\" holds a control character",
                             member->key);
    }
    return ax_read_key(member, name);
}

static axil_status count_items(const ax_field *field, ax_collection kind, int32_t *count)
{
    bool is_list = ax_is(field, json_type_array);
    *count = is_list ? (int32_t)json_object_array_length(field->json) : kind == AX_ONE_OR_MORE;
    if (kind == AX_ONE_OR_MORE)
        return *count > 0 ? AXIL_OK : ax_expected(field, "at least one entry");
    if (!field->is_given)
        return AXIL_OK;
    if (kind == AX_ELEMENTS)
        return is_list ? AXIL_OK : ax_expected(field, "a list");
    if (!ax_is(field, json_type_object))
        return ax_expected(field, "an object");
    *count = json_object_object_length(field->json);
    return AXIL_OK;
}

static axil_status read_members(const ax_field *object, ax_item_fn read, size_t item_bytes,
                                char *items)
{
    ax_field member = {.reader = object->reader, .parent = object, .is_given = true};
    json_object_iter entry;
    json_object_object_foreachC(object->json, entry)
    {
        member.key = entry.key;
        member.json = entry.val;
        AX_TRY(read(&member, items + (size_t)member.index * item_bytes));
        member.index++;
    }
    return AXIL_OK;
}

axil_status ax_read_items(const ax_field *field, ax_collection kind, ax_item_fn read,
                          size_t item_bytes, void *array_address, int32_t *count)
{
    AX_TRY(count_items(field, kind, count));
    char *items = ax_arena_array(field->reader->arena, *count, item_bytes, _Alignof(max_align_t));
    if (!items)
        return ax_out_of_memory(field->reader->err);
    memcpy(array_address, (const void *)&items, sizeof items);
    if (kind == AX_MEMBERS)
        return *count > 0 ? read_members(field, read, item_bytes, items) : AXIL_OK;
    bool is_list = ax_is(field, json_type_array);
    for (int32_t i = 0; i < *count; i++) {
        ax_field element = is_list ? ax_element(field, i) : *field;
        AX_TRY(read(&element, items + (size_t)i * item_bytes));
    }
    return AXIL_OK;
}
