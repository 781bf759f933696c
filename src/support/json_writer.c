#include "support/json_writer.h"

#include <inttypes.h>
#include <locale.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

struct ax_writer {
    FILE *stream;
    bool follows_value; /* The next item needs a comma. */
    bool failed;        /* Nothing more is tried then, since each try at growing is slow. */
};

AX_PRINTF(2, 3) static void put(ax_writer *out, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    out->failed = out->failed || vfprintf(out->stream, format, arguments) < 0;
    va_end(arguments);
}

static void put_escaped(ax_writer *out, const char *text)
{
    for (const unsigned char *c = (const unsigned char *)text; *c && !out->failed; c++) {
        if (*c < ' ' || *c == '"' || *c == '\\')
            put(out, "\\u%04x", *c);
        else
            out->failed |= fputc(*c, out->stream) == EOF;
    }
}

static void put_double(ax_writer *out, double value)
{
    char brief[32];
    (void)snprintf(brief, sizeof brief, "%.15g", value);
    if (!isfinite(value))
        put(out, "null");
    else if (strtod(brief, NULL) == value)
        put(out, "%s", brief);
    else
        put(out, "%.17g", value);
}

static void begin_item(ax_writer *out, const char *key)
{
    if (out->follows_value)
        put(out, ",");
    if (key)
        put(out, "\"%s\":", key);
    out->follows_value = true;
}

void ax_open_bracket(ax_writer *out, const char *key, char bracket)
{
    begin_item(out, key);
    put(out, "%c", bracket);
    out->follows_value = false;
}

void ax_close_bracket(ax_writer *out, char bracket)
{
    put(out, "%c", bracket);
    out->follows_value = true;
}

void ax_write_text(ax_writer *out, const char *key, const char *text)
{
    begin_item(out, key);
    if (!text) {
        put(out, "null");
        return;
    }
    put(out, "\"");
    put_escaped(out, text);
    put(out, "\"");
}

void ax_write_count(ax_writer *out, const char *key, int64_t count)
{
    begin_item(out, key);
    put(out, "%" PRId64, count);
}

void ax_write_number(ax_writer *out, const char *key, double value)
{
    begin_item(out, key);
    put_double(out, value);
}

void ax_write_flag(ax_writer *out, const char *key, bool flag)
{
    begin_item(out, key);
    put(out, "%s", flag ? "true" : "false");
}

void ax_write_formatted(ax_writer *out, const char *key, const char *format, ...)
{
    char *text = NULL;
    va_list arguments;
    va_start(arguments, format);
    bool formatted = vasprintf(&text, format, arguments) >= 0;
    va_end(arguments);
    if (!formatted) {
        out->failed = true;
        return;
    }
    ax_write_text(out, key, text);
    free(text);
}

axil_status ax_write_json(void (*write)(ax_writer *out, const void *subject), const void *subject,
                          char **json, axil_error **err)
{
    char *text = NULL;
    size_t length = 0;
    ax_writer out = {.stream = open_memstream(&text, &length)};
    if (!out.stream)
        return ax_out_of_memory(err);
    /* JSON needs decimal points, whatever locale the host program has chosen. */
    locale_t plain = newlocale(LC_ALL_MASK, "C", NULL);
    if (plain) {
        locale_t previous = uselocale(plain);
        ax_open_bracket(&out, NULL, '{');
        write(&out, subject);
        ax_close_bracket(&out, '}');
        uselocale(previous);
        freelocale(plain);
    }
    if (fclose(out.stream) != 0 || !plain || out.failed || !text) {
        free(text);
        return ax_out_of_memory(err);
    }
    *json = text;
    return AXIL_OK;
}
