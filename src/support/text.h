/* What every reader of users' files needs: the text, its lines, its numbers, and near misses. */
#ifndef AX_SUPPORT_TEXT_H
#define AX_SUPPORT_TEXT_H

#include <stdbool.h>
#include <stddef.h>

#include "axil/axil.h"

/* A pipe's length shows only as it is read, so its limit is what comes well within a second. */
enum { AX_MOST_TEXT_BYTES = 1 << 30, AX_MOST_PIPED_BYTES = 1 << 27 };

/* Reads a whole file into a malloc'ed, NUL-terminated buffer without any UTF-8 byte-order mark.
 * A file that holds a NUL byte is refused, and so is, unread, one over AX_MOST_TEXT_BYTES. */
axil_status ax_read_text(const char *path, char **text, size_t *length, axil_error **err);

/* The same with another limit, which is a whole number of MiB. */
axil_status ax_read_text_within(const char *path, int64_t most_bytes, char **text, size_t *length,
                                axil_error **err);

/* Cuts the next line off *cursor in place, at LF, CRLF or CR. NULL after the last. */
char *ax_next_line(char **cursor);

/* True if [begin, end) is exactly one finite decimal number, whatever the process's locale.
 * With decimal_comma, a comma may stand for the point. */
bool ax_parse_number(const char *begin, const char *end, bool decimal_comma, double *value);

/* True if [begin, end) is the word, in any letter case. */
bool ax_spells(const char *begin, const char *end, const char *word);

/* A column's heading, such as "Time (ms)" or "x[um]". `unit` is NULL if it states none. */
typedef struct ax_heading {
    const char *name_end, *unit, *unit_end;
} ax_heading;
ax_heading ax_split_heading(const char *begin, const char *end);

/* True if the stated unit is this one, in which a leading u stands for micro. */
bool ax_heading_is_in(ax_heading heading, const char *unit);

/* Finds the known name nearest to a misspelt one: set `word`, offer each name, read `best`. */
typedef struct ax_nearest {
    const char *word, *best;
    int distance;
} ax_nearest;
void ax_nearest_offer(ax_nearest *nearest, const char *known);

#endif
