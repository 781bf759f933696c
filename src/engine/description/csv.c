#include "engine/description/csv.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "engine/description/csv_header.h"
#include "engine/description/npy.h"
#include "support/text.h"

#define MOST_FILE_BYTES (INT64_C(16) << 30)

typedef struct row_reader {
    ax_csv_table *table;
    ax_csv_header header;
    int32_t line;
    int32_t *indices[AX_CSV_MOST_COLUMNS]; /* These two are by the header's named columns. */
    double *numbers[AX_CSV_MOST_COLUMNS];
    char decimal_mark; /* Zero until a number has one. */
    int32_t decimal_mark_line;
    axil_error **err;
} row_reader;

static const char *expected_instead(ax_csv_kind kind, double value)
{
    if (kind == AX_CSV_INDEX)
        return "a whole number from 0 to 2147483647";
    return isfinite(value) ? "zero or more" : "a finite number";
}

static axil_status fail_value(const row_reader *reader, const ax_csv_column *column,
                              ax_csv_field field, const char *expected)
{
    return ax_fail(reader->err, AXIL_E_INPUT, "%s:%d: %s is \"%.*s\"; expected %s",
                   reader->table->path, reader->line, column->name, AX_CSV_QUOTE(field), expected);
}

/* Where a file has both points and commas, one of them may separate thousands. */
static axil_status check_decimal_mark(row_reader *reader, const ax_csv_column *column,
                                      ax_csv_field field, char mark)
{
    if (mark == ',' && reader->header.separator == ',')
        return fail_value(reader, column, field,
                          "a decimal point and no thousands separator, since commas separate this "
                          "file's columns");
    if (!reader->decimal_mark) {
        reader->decimal_mark = mark;
        reader->decimal_mark_line = reader->line;
    }
    if (mark != reader->decimal_mark)
        return ax_fail(reader->err, AXIL_E_INPUT,
                       "%s:%d: %s is \"%.*s\", but line %d has '%c' as its decimal mark; expected "
                       "one kind of mark, and no thousands separators",
                       reader->table->path, reader->line, column->name, AX_CSV_QUOTE(field),
                       reader->decimal_mark_line, reader->decimal_mark);
    return AXIL_OK;
}

/* An index written "2,000", or "2.000" among semicolons, may be two or two thousand. */
static bool may_group_thousands(ax_csv_field field, const char *mark, char separator)
{
    return (*mark == ',' || separator == ';') && field.end - mark == 4 && mark - field.begin <= 3 &&
           *field.begin != '0';
}

static axil_status read_number(row_reader *reader, const ax_csv_column *column, ax_csv_field field,
                               double *value)
{
    const char *mark = field.begin;
    while (mark < field.end && *mark != '.' && *mark != ',')
        mark++;
    if (!ax_parse_number(field.begin, field.end, true, value))
        return fail_value(reader, column, field,
                          "a finite number, without units or thousands separators");
    if (mark == field.end)
        return AXIL_OK;
    if (column->kind == AX_CSV_INDEX && may_group_thousands(field, mark, reader->header.separator))
        return fail_value(reader, column, field, "digits only, without a thousands separator");
    return check_decimal_mark(reader, column, field, *mark);
}

/* Most fields of a large file are short runs of digits. */
static bool parse_digits(ax_csv_field field, int32_t *value)
{
    if (field.end - field.begin > 9)
        return false;
    int32_t sum = 0;
    for (const char *c = field.begin; c < field.end; c++) {
        if (*c < '0' || *c > '9')
            return false;
        sum = sum * 10 + (*c - '0');
    }
    *value = sum;
    return true;
}

static axil_status read_value(row_reader *reader, int named, ax_csv_field field)
{
    const ax_csv_column *column = reader->header.named[named].column;
    int64_t row = reader->table->n_rows;
    if (column->kind == AX_CSV_INDEX && parse_digits(field, &reader->indices[named][row]))
        return AXIL_OK;
    double value = 0;
    AX_TRY(read_number(reader, column, field, &value));
    if (!ax_csv_accepts(column->kind, value))
        return fail_value(reader, column, field, expected_instead(column->kind, value));
    if (column->kind == AX_CSV_INDEX)
        reader->indices[named][row] = (int32_t)value;
    else
        reader->numbers[named][row] = value + 0.0; /* Turns -0 into 0. */
    return AXIL_OK;
}

static axil_status fail_unnamed(const row_reader *reader, int64_t position, ax_csv_field field)
{
    const char *advice = "";
    if (position == 0)
        advice = "; save the file without row labels";
    else if (reader->header.separator == ',' && reader->table->n_columns == 1)
        advice = "; if that is a decimal comma, write a point";
    else if (reader->header.separator == ',')
        advice = "; if numbers hold decimal commas, separate the columns with semicolons";
    return ax_fail(reader->err, AXIL_E_INPUT,
                   "%s:%d: column %" PRId64 " holds \"%.*s\", but has no name in the header on "
                   "line %d%s",
                   reader->table->path, reader->line, position + 1, AX_CSV_QUOTE(field),
                   reader->header.line, advice);
}

/* A row without any value is skipped. */
static axil_status read_row(row_reader *reader, const char *cursor)
{
    const ax_csv_header *header = &reader->header;
    bool is_blank = true;
    int n_filled = 0;
    for (int64_t position = 0; cursor; position++) {
        ax_csv_field field = ax_csv_next_field(&cursor, header->separator);
        if (field.begin == field.end)
            continue;
        is_blank = false;
        if (n_filled == header->n_named || position < header->named[n_filled].position)
            return fail_unnamed(reader, position, field);
        if (position > header->named[n_filled].position)
            break;
        AX_TRY(read_value(reader, n_filled++, field));
    }
    if (is_blank)
        return AXIL_OK;
    if (n_filled < header->n_named)
        return ax_fail(reader->err, AXIL_E_INPUT, "%s:%d: %s is missing; expected a number",
                       reader->table->path, reader->line, header->named[n_filled].column->name);
    reader->table->lines[reader->table->n_rows++] = reader->line;
    return AXIL_OK;
}

static int64_t count_lines(const char *text, size_t length)
{
    int64_t n_lines = 1;
    for (size_t i = 0; i < length; i++)
        n_lines += (text[i] == '\n') | ((text[i] == '\r') & (text[i + 1] != '\n'));
    return n_lines;
}

bool ax_csv_make_array(ax_csv_column *column, int64_t n_rows, ax_arena *arena, int32_t **indices,
                       double **numbers)
{
    if (column->kind == AX_CSV_INDEX)
        column->indices = *indices = AX_NEW(arena, int32_t, n_rows);
    else
        column->numbers = *numbers = AX_NEW(arena, double, n_rows);
    return column->indices || column->numbers;
}

static bool make_arrays(row_reader *reader, int64_t most_rows, ax_arena *arena)
{
    for (int i = 0; i < reader->header.n_named; i++) {
        if (!ax_csv_make_array(reader->header.named[i].column, most_rows, arena,
                               &reader->indices[i], &reader->numbers[i]))
            return false;
    }
    reader->table->lines = AX_NEW(arena, int32_t, most_rows);
    return reader->table->lines != NULL;
}

static axil_status read_rows(ax_csv_table *table, char *text, size_t length, ax_arena *arena,
                             axil_error **err)
{
    int64_t n_lines = count_lines(text, length);
    if (n_lines >= INT32_MAX)
        return ax_fail(err, AXIL_E_INPUT, "%s: has %" PRId64 " lines; expected fewer than %d",
                       table->path, n_lines, INT32_MAX);
    row_reader reader = {.table = table, .err = err};
    AX_TRY(ax_csv_find_header(table, text, &reader.header, err));
    if (!make_arrays(&reader, n_lines, arena))
        return ax_out_of_memory(err);
    for (const char *line = NULL; (line = ax_next_line(&text));)
        if (++reader.line > reader.header.line)
            AX_TRY(read_row(&reader, line));
    return AXIL_OK;
}

axil_status ax_csv_read(ax_csv_table *table, ax_arena *arena, axil_error **err)
{
    char *text = NULL;
    size_t length = 0;
    AX_TRY(ax_read_text_within(table->path, MOST_FILE_BYTES, &text, &length, err));
    axil_status status = read_rows(table, text, length, arena, err);
    free(text);
    return status;
}

void ax_prefix_row(const char *name, const int32_t *lines, int64_t row, axil_error **err)
{
    if (lines)
        ax_prefix_error(err, "%s:%d: ", name, lines[row]);
    else if (ax_names_numpy_file(name))
        ax_prefix_error(err, "%s, row %" PRId64 ": ", name, row);
    else
        ax_prefix_error(err, "table \"%s\", row %" PRId64 ": ", name, row);
}

void ax_set_value_error(const ax_csv_table *table, const ax_csv_column *column, int64_t row,
                        double value, axil_error **err)
{
    ax_set_error(err, "%s is %.15g; expected %s", column->name, value,
                 expected_instead(column->kind, value));
    ax_prefix_row(table->path, table->lines, row, err);
}
