/* A JSON value that knows its place in the model file, and checked ways to read one.
 * Every reader fails on an absent field; ask `is_given` first where a key is optional. */
#ifndef AX_ENGINE_FIELD_H
#define AX_ENGINE_FIELD_H

#include <json.h>

#include "support/error.h"
#include "support/memory.h"

typedef struct ax_reader {
    ax_arena *arena;
    const char *origin, *folder;
    ax_warnings *warnings;
    axil_error **err;
    const axil_tables *tables;                /* May be NULL. */
    const struct ax_table_file **table_files; /* Where ax_read_table notes its files. */
} ax_reader;

/* A field must not outlive its parent. */
typedef struct ax_field {
    const ax_reader *reader;
    const struct ax_field *parent; /* NULL at the top. */
    const char *key;               /* NULL in a list. */
    int32_t index;                 /* Among the parent's members or elements. */
    bool is_given;
    json_object *json; /* NULL also for JSON's null. */
} ax_field;

ax_field ax_member(const ax_field *object, const char *key);
ax_field ax_element(const ax_field *list, int32_t index);

static inline bool ax_is(const ax_field *field, json_type type)
{
    return json_object_is_type(field->json, type);
}

/* Zero if the field is no list. */
static inline int32_t ax_length_of(const ax_field *list)
{
    return ax_is(list, json_type_array) ? (int32_t)json_object_array_length(list->json) : 0;
}

/* Messages begin "<origin>: <path>: ". */
AX_PRINTF(2, 3) void ax_set_field_error(const ax_field *field, const char *format, ...);
#define ax_refuse(field, ...) (ax_set_field_error(field, __VA_ARGS__), (axil_status)AXIL_E_INPUT)

/* Says what the field is, or that it is missing, and what was expected. */
void ax_set_expected_error(const ax_field *field, const char *expected);
#define ax_expected(field, what) (ax_set_expected_error(field, what), (axil_status)AXIL_E_INPUT)

/* Puts the field's place in front of the error of a call that failed; returns its status. */
axil_status ax_blame(const ax_field *field, axil_status status);
axil_status ax_field_warn(const ax_field *field, const char *message);

/* The field is an object, and has no keys but these. */
#define AX_CHECK_KEYS(object, ...) ax_check_keys(object, (const char *const[]){__VA_ARGS__, NULL})
axil_status ax_check_keys(const ax_field *object, const char *const *known);
axil_status ax_check_not_both(const ax_field *object, const char *one, const char *other);
axil_status ax_check_one_of(const ax_field *object, const char *one, const char *other);

typedef enum { AX_ANY_NUMBER, AX_NOT_NEGATIVE, AX_POSITIVE } ax_range;

axil_status ax_read_number(const ax_field *field, ax_range range, double *value);
axil_status ax_read_whole(const ax_field *field, int64_t least, int64_t most, int64_t *value);
axil_status ax_read_count(const ax_field *field, int32_t least, int32_t *value);

/* These keep *value if the object lacks the key. */
axil_status ax_optional_number(const ax_field *object, const char *key, ax_range range,
                               double *value);
axil_status ax_optional_count(const ax_field *object, const char *key, int32_t least,
                              int32_t *value);
axil_status ax_optional_flag(const ax_field *object, const char *key, bool *value);

axil_status ax_check_stop(const ax_field *stop, double start_ms, double stop_ms);

/* True if the field is this string. */
bool ax_is_text(const ax_field *field, const char *text);

/* These copy into the arena. Text is never empty. */
axil_status ax_read_string(const ax_field *field, const char **text);
axil_status ax_read_path(const ax_field *field, const char **path);
axil_status ax_read_where(const ax_field *field, const char **where);
axil_status ax_read_key(const ax_field *member, const char **key);
/* A key that the user chose, such as a population's name or a label. */
axil_status ax_read_name(const ax_field *member, const char **name);

typedef enum {
    AX_MEMBERS,    /* Of an object; none if it is absent. */
    AX_ELEMENTS,   /* Of a list; none if it is absent. */
    AX_ONE_OR_MORE /* The elements of a list that is not empty, or else the field itself. */
} ax_collection;

typedef axil_status (*ax_item_fn)(const ax_field *field, void *item);

/* Makes a zeroed array in the arena, and has `read` fill each item. */
#define AX_READ_ITEMS(field, kind, read, items, count)                                             \
    ax_read_items(field, kind, read, sizeof *(items), (void *)&(items), &(count))
axil_status ax_read_items(const ax_field *field, ax_collection kind, ax_item_fn read,
                          size_t item_bytes, void *array_address, int32_t *count);

#endif
