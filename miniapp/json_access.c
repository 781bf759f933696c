#include "json_access.h"

#include <stdio.h>
#include <sys/stat.h>

#include "console.h"
#include "decimal.h"

json_object *ax_json_member(json_object *object, const char *key)
{
    return json_object_object_get(object, key);
}

bool ax_json_flag(json_object *object, const char *key)
{
    return json_object_get_boolean(ax_json_member(object, key));
}

long long ax_json_whole(json_object *object, const char *key)
{
    return json_object_get_int64(ax_json_member(object, key));
}

double ax_json_real(json_object *object, const char *key)
{
    return json_object_get_double(ax_json_member(object, key));
}

const char *ax_json_text(json_object *object, const char *key)
{
    const char *text = json_object_get_string(ax_json_member(object, key));
    return text ? text : "";
}

size_t ax_json_length(json_object *array)
{
    return json_object_is_type(array, json_type_array) ? json_object_array_length(array) : 0;
}

bool ax_json_set(json_object *object, const char *key, json_object *value)
{
    if (value && json_object_object_add(object, key, value) == 0)
        return true;
    json_object_put(value);
    return false;
}

bool ax_json_append(json_object *array, json_object *value)
{
    if (value && json_object_array_add(array, value) == 0)
        return true;
    json_object_put(value);
    return false;
}

bool ax_json_set_text(json_object *object, const char *key, const char *text)
{
    return ax_json_set(object, key, json_object_new_string(text));
}

bool ax_json_set_real(json_object *object, const char *key, double value)
{
    char text[AX_DECIMAL_BYTES + 1];
    *ax_write_time(text, value) = '\0';
    return ax_json_set(object, key, json_object_new_double_s(value, text));
}

json_object *ax_json_read(const char *path)
{
    struct stat facts;
    return stat(path, &facts) == 0 && S_ISREG(facts.st_mode) ? json_object_from_file(path) : NULL;
}

const char *ax_json_format(json_object *object)
{
    return json_object_to_json_string_ext(
        object, JSON_C_TO_STRING_PRETTY | JSON_C_TO_STRING_SPACED | JSON_C_TO_STRING_NOSLASHESCAPE);
}

int ax_json_print(json_object *object)
{
    const char *text = ax_json_format(object);
    if (!text)
        return ax_no_memory();
    (void)puts(text);
    return AX_EXIT_OK;
}
