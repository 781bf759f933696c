/* Messages that point into a file's text. */
#include "mechanisms/syntax/parser.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { SHOWN_BEFORE = 70, SHOWN_AFTER = 50, SHOWN_BYTES = SHOWN_BEFORE + SHOWN_AFTER + 8 };

static size_t line_start(ax_place place)
{
    size_t start = (size_t)place.offset;
    while (start > 0 && !strchr("\r\n", place.source->text[start - 1]))
        start--;
    return start;
}

/* One column each, and nothing that a terminal would obey or that is not UTF-8. */
static char harmless(char c)
{
    if (c == '\t')
        return ' ';
    return (char)((unsigned char)c < ' ' || (unsigned char)c > '~' ? '?' : c);
}

void ax_make_harmless(char *text)
{
    for (; *text; text++)
        *text = harmless(*text);
}

static void set_error_with_caret(axil_error **err, ax_place place, const char *cause)
{
    const char *here = place.source->text + place.offset;
    size_t before = (size_t)place.offset - line_start(place), after = strcspn(here, "\r\n");
    const char *opening = before > SHOWN_BEFORE ? "..." : "";
    const char *closing = after > SHOWN_AFTER ? "..." : "";
    before = AX_MIN(before, SHOWN_BEFORE);
    after = AX_MIN(after, SHOWN_AFTER);

    char line[SHOWN_BYTES];
    (void)snprintf(line, sizeof line, "%s%.*s%s", opening, (int)(before + after), here - before,
                   closing);
    ax_make_harmless(line);
    ax_set_error(err, "%s\n    %s\n    %*s^", cause, line, (int)(strlen(opening) + before), "");
}

void ax_set_error_at(axil_error **err, ax_place place, const char *format, ...)
{
    if (!err)
        return;
    char *cause = NULL;
    va_list arguments;
    va_start(arguments, format);
    int length = vasprintf(&cause, format, arguments);
    va_end(arguments);
    if (length < 0) {
        ax_set_error(err, "out of memory");
        return;
    }
    if (!place.source) {
        ax_set_error(err, "%s", cause);
    } else {
        set_error_with_caret(err, place, cause);
        if (place.source->path)
            ax_prefix_error(err, "%s:%d:%zu: ", place.source->path, place.line,
                            (size_t)place.offset - line_start(place) + 1);
    }
    free(cause);
}
