/* Short ways to read and extend the library's JSON. A missing member reads as zero or empty. */
#ifndef AX_MINIAPP_JSON_ACCESS_H
#define AX_MINIAPP_JSON_ACCESS_H

#include <json.h>
#include <stdbool.h>

json_object *ax_json_member(json_object *object, const char *key);
bool ax_json_flag(json_object *object, const char *key);
long long ax_json_whole(json_object *object, const char *key);
double ax_json_real(json_object *object, const char *key);
const char *ax_json_text(json_object *object, const char *key);

/* Zero for anything but an array. */
size_t ax_json_length(json_object *array);

/* Takes over a value fresh from its constructor. False if either step lacked memory. */
bool ax_json_set(json_object *object, const char *key, json_object *value);
bool ax_json_append(json_object *array, json_object *value);

bool ax_json_set_text(json_object *object, const char *key, const char *text);
bool ax_json_set_real(json_object *object, const char *key, double value);

/* The caller puts the object. NULL unless the path is a regular file that begins with JSON. */
json_object *ax_json_read(const char *path);

/* Indented text that lives as long as the object, or NULL. */
const char *ax_json_format(json_object *object);

/* Writes to standard output, and returns an exit status. */
int ax_json_print(json_object *object);

#endif
