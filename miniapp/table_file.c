#include "table_file.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "decimal.h"

const char *ax_format_name(ax_format format)
{
    return format == AX_NPY ? "npy" : "csv";
}

ax_format ax_find_format(const char *name)
{
    ax_format format = 0;
    while (format < AX_N_FORMATS && strcmp(name, ax_format_name(format)) != 0)
        format++;
    return format;
}

/* A sign alone is harmless: "-70mV" stays as it is, since it can call nothing. */
static bool spreadsheet_would_execute(const char *name)
{
    name += strspn(name, " \t\r\n");
    if (*name == '+' || *name == '-' || *name == '@')
        return strpbrk(name, "(|!") != NULL;
    return *name == '=';
}

/* Every character doubled, with a comma, two quotes and an apostrophe. */
size_t ax_csv_name_bytes(const char *name)
{
    return 2 * strlen(name) + 4;
}

/* Quoted as RFC 4180 asks. */
char *ax_write_csv_name(char *text, const char *name)
{
    bool quoted = strpbrk(name, ",;\"\t\r\n") != NULL;
    *text++ = ',';
    if (quoted)
        *text++ = '"';
    if (spreadsheet_would_execute(name))
        *text++ = '\'';
    for (; *name; name++) {
        if (*name == '"')
            *text++ = '"';
        *text++ = *name;
    }
    if (quoted)
        *text++ = '"';
    return text;
}

static bool write_csv_header(ax_output_file *file, const ax_column *columns, int64_t n_columns)
{
    size_t bytes = 0;
    for (int64_t i = 0; i < n_columns; i++)
        bytes += ax_csv_name_bytes(columns[i].name);
    char *text = ax_output_begin_row(file, bytes);
    if (!text)
        return false;
    /* The first column's name is never the user's. */
    text = stpcpy(text, columns[0].name);
    for (int64_t i = 1; i < n_columns; i++)
        text = ax_write_csv_name(text, columns[i].name);
    ax_output_end_row(file, text);
    return ax_output_flush(file);
}

static bool write_npy_header(ax_output_file *file, const ax_npy_header *header)
{
    char *bytes = ax_output_begin_row(file, header->size);
    if (!bytes)
        return false;
    ax_output_end_bytes(file, mempcpy(bytes, header->bytes, header->size));
    return ax_output_flush(file);
}

/* An array's header must never promise more rows than the file holds, even if the process is
 * killed: so it follows rows that are added, and goes before rows that are dropped. */
static bool update_row_count(ax_table_file *table, off_t file_bytes)
{
    ax_npy_header *header = &table->header;
    if (!header->bytes || file_bytes < (off_t)header->size)
        return !table->file.error;
    ax_npy_set_rows(header, (file_bytes - (off_t)header->size) / (off_t)header->row_bytes);
    return ax_output_patch(&table->file, (off_t)header->shape_offset,
                           header->bytes + header->shape_offset,
                           header->size - header->shape_offset);
}

bool ax_table_start(ax_table_file *table, const ax_column *columns, int64_t n_columns,
                    off_t kept_bytes)
{
    ax_output_file *file = &table->file;
    if (table->format == AX_NPY && !ax_npy_make_header(columns, n_columns, &table->header))
        return ax_output_fail(file, ENOMEM);
    if (!update_row_count(table, kept_bytes) || !ax_output_keep(file, kept_bytes))
        return false;
    if (kept_bytes > 0)
        return true;
    return table->format == AX_NPY ? write_npy_header(file, &table->header)
                                   : write_csv_header(file, columns, n_columns);
}

static char *write_binary(char *bytes, const ax_column *column, double value)
{
    if (!column->is_index)
        return mempcpy(bytes, &value, sizeof value);
    int32_t index = (int32_t)value;
    return mempcpy(bytes, &index, sizeof index);
}

bool ax_table_add_numbers(ax_table_file *table, const ax_column *columns, int64_t n_columns,
                          const double *values)
{
    char *text = ax_output_begin_row(&table->file, (size_t)n_columns * (AX_DECIMAL_BYTES + 1));
    if (!text)
        return false;
    if (table->format == AX_NPY) {
        for (int64_t i = 0; i < n_columns; i++)
            text = write_binary(text, &columns[i], values[i]);
        ax_output_end_bytes(&table->file, text);
        return true;
    }
    for (int64_t i = 0; i < n_columns; i++) {
        text = columns[i].is_index ? ax_write_whole(text, (uint64_t)values[i])
                                   : ax_write_double(text, values[i]);
        *text++ = ',';
    }
    ax_output_end_row(&table->file, text - 1);
    return true;
}

bool ax_table_flush(ax_table_file *table)
{
    ax_output_flush(&table->file);
    return update_row_count(table, table->file.written_bytes);
}

bool ax_table_close(ax_table_file *table)
{
    if (table->file.is_open)
        ax_table_flush(table);
    return ax_output_close(&table->file);
}

void ax_table_release(ax_table_file *table)
{
    ax_table_close(table);
    ax_output_release(&table->file);
    free(table->header.bytes);
    table->header = (ax_npy_header){0};
}
