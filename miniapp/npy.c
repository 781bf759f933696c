#include "npy.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "decimal.h"

enum { MAGIC_BYTES = 6, ALIGNMENT = 64, SHAPE_BYTES = 24, ROOM_FOR_PUNCTUATION = 64 };

static const char byte_order = __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__ ? '<' : '>';

static bool is_ascii(const char *name)
{
    for (; *name; name++)
        if ((unsigned char)*name > 127)
            return false;
    return true;
}

/* The header is a Python literal, so a name must not be able to end its string. */
static char *write_literal(char *text, const char *name)
{
    *text++ = '\'';
    for (; *name; name++) {
        unsigned char letter = (unsigned char)*name;
        if (letter < ' ' || letter == '\'' || letter == '\\')
            text += snprintf(text, sizeof "\\x00", "\\x%02x", letter);
        else
            *text++ = *name;
    }
    *text++ = '\'';
    return text;
}

static char *write_field(char *text, const ax_column *column)
{
    text = stpcpy(write_literal(stpcpy(text, "("), column->name), ", '");
    *text++ = byte_order;
    text = stpcpy(text, column->is_index ? "i4'" : "f8'");
    if (column->repeats == 0)
        return stpcpy(text, ")");
    text = stpcpy(ax_write_whole(stpcpy(text, ", ("), (uint64_t)column->repeats), ",");
    if (column->inner_repeats > 0)
        text = ax_write_whole(stpcpy(text, " "), (uint64_t)column->inner_repeats);
    return stpcpy(text, "))");
}

bool ax_npy_make_header(const ax_column *columns, int64_t n_columns, ax_npy_header *header)
{
    *header = (ax_npy_header){0};
    size_t room = ROOM_FOR_PUNCTUATION + SHAPE_BYTES + ALIGNMENT;
    bool needs_utf8 = false;
    for (const ax_column *column = columns; column < columns + n_columns; column++) {
        room += 4 * strlen(column->name) + ROOM_FOR_PUNCTUATION;
        needs_utf8 |= !is_ascii(column->name);
        header->row_bytes += (column->is_index ? sizeof(int32_t) : sizeof(double)) *
                             (size_t)(column->repeats > 0 ? column->repeats : 1) *
                             (size_t)(column->inner_repeats > 0 ? column->inner_repeats : 1);
    }
    char *start = header->bytes = calloc(room, 1);
    if (!start)
        return false;

    /* Version 1 is the one that every reader knows; 3 has UTF-8 and a wider length. */
    size_t length_bytes = needs_utf8 ? 4 : 2, prefix_bytes = MAGIC_BYTES + 2 + length_bytes;
    *stpcpy(start, "\x93NUMPY") = needs_utf8 ? 3 : 1;
    char *text = stpcpy(start + prefix_bytes, "{'descr': [");
    for (int64_t i = 0; i < n_columns; i++)
        text = write_field(stpcpy(text, i > 0 ? ", " : ""), &columns[i]);
    header->shape_offset = (size_t)(stpcpy(text, "], 'fortran_order': False, 'shape': (") - start);
    header->size = (header->shape_offset + SHAPE_BYTES + ALIGNMENT) / ALIGNMENT * ALIGNMENT;
    for (size_t i = 0; i < length_bytes; i++)
        start[MAGIC_BYTES + 2 + i] = (char)((header->size - prefix_bytes) >> (8 * i));
    ax_npy_set_rows(header, 0);
    return true;
}

void ax_npy_set_rows(ax_npy_header *header, int64_t n_rows)
{
    char *last = header->bytes + header->size - 1;
    char *text = ax_write_whole(header->bytes + header->shape_offset, (uint64_t)n_rows);
    text = stpcpy(text, ",), }");
    memset(text, ' ', (size_t)(last - text));
    *last = '\n';
}
