#include "support/error.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "support/memory.h"

/* With each new one, so that time stays linear in their number. */
enum { WARNINGS_COMPARED = 1000 };

/* An axil_error is its own message. This one stands in when there is no memory for another. */
static const char no_memory[] = "out of memory";

AX_PRINTF(1, 0) static char *format_text(const char *format, va_list arguments)
{
    char *text = NULL;
    if (vasprintf(&text, format, arguments) < 0)
        return NULL;
    /* A message quotes its file, whose control codes a terminal would hide or obey. */
    for (char *c = text; *c; c++)
        if (((unsigned char)*c < ' ' && *c != '\n' && *c != '\t') || *c == 127)
            *c = '?';
    return text;
}

void ax_set_error(axil_error **err, const char *format, ...)
{
    if (!err)
        return;
    va_list arguments;
    va_start(arguments, format);
    const char *text = format_text(format, arguments);
    va_end(arguments);
    *err = (axil_error *)(text ? text : no_memory);
}

void ax_prefix_error(axil_error **err, const char *format, ...)
{
    if (!err || !*err)
        return;
    va_list arguments;
    va_start(arguments, format);
    char *prefix = format_text(format, arguments);
    va_end(arguments);
    if (!prefix)
        return;
    axil_error *cause = *err;
    ax_set_error(err, "%s%s", prefix, axil_error_message(cause));
    axil_error_destroy(cause);
    free(prefix);
}

const char *axil_error_message(const axil_error *error)
{
    return error ? (const char *)error : "";
}

void axil_error_destroy(axil_error *error)
{
    if ((const char *)error != no_memory)
        free(error);
}

axil_status ax_warn(ax_warnings *list, axil_error **err, const char *format, ...)
{
    if (!AX_RESERVE(list->messages, list->capacity, list->count + 1))
        return ax_out_of_memory(err);
    va_list arguments;
    va_start(arguments, format);
    char *text = format_text(format, arguments);
    va_end(arguments);
    if (!text)
        return ax_out_of_memory(err);
    for (int64_t i = AX_MAX(list->count - WARNINGS_COMPARED, 0); i < list->count; i++) {
        if (strcmp(list->messages[i], text) == 0) {
            free(text);
            return AXIL_OK;
        }
    }
    list->messages[list->count++] = text;
    return AXIL_OK;
}

void ax_warnings_release(ax_warnings *list)
{
    for (int64_t i = 0; i < list->count; i++)
        free(list->messages[i]);
    free(list->messages);
    *list = (ax_warnings){0};
}
