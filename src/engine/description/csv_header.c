#include "engine/description/csv_header.h"

#include <stdio.h>
#include <string.h>

#include "support/text.h"

enum { NAME_BYTES = 64, LIST_BYTES = 256, LAST_HEADER_LINE = 10000 };

static const char separators[] = ",;\t| ";

static bool is_blank(char c, char separator)
{
    return c == ' ' || (c == '\t' && separator != '\t');
}

static bool ends_line(char c)
{
    return c == '\0' || c == '\n' || c == '\r';
}

/* A spreadsheet's "#N/A" or "#DIV/0!" is a bad value: as a comment it would drop its row. */
static bool starts_comment(const char *c)
{
    if (*c != '#' || strncmp(c, "#N/A", 4) == 0 || strncmp(c, "#NV", 3) == 0)
        return false;
    size_t n_letters = strspn(c + 1, "ABCDEFGHIJKLMNOPQRSTUVWXYZ/0");
    return n_letters == 0 || (c[1 + n_letters] != '!' && c[1 + n_letters] != '?');
}

static ax_csv_field trim(ax_csv_field field)
{
    while (field.begin < field.end && is_blank(*field.begin, ' '))
        field.begin++;
    while (field.end > field.begin && is_blank(field.end[-1], ' '))
        field.end--;
    return field;
}

/* The space in "time (ms)" separates nothing. */
static bool precedes_unit(const char *c)
{
    return c[0] == ' ' && (c[1] == '(' || c[1] == '[');
}

ax_csv_field ax_csv_next_field(const char **cursor, char separator)
{
    const char *c = *cursor;
    while (is_blank(*c, separator))
        c++;
    const char *begin = c;
    char also_separator = (char)(separator == ' ' ? '\t' : separator);
    for (bool is_quoted = false; !ends_line(*c); c++) {
        if (*c == '"')
            is_quoted = !is_quoted;
        else if (!is_quoted && (*c == separator || *c == also_separator || starts_comment(c)) &&
                 !precedes_unit(c))
            break;
    }
    *cursor = ends_line(*c) || *c == '#' ? NULL : c + 1;
    ax_csv_field field = trim((ax_csv_field){begin, c});
    if (field.end - field.begin >= 2 && *field.begin == '"' && field.end[-1] == '"')
        return trim((ax_csv_field){field.begin + 1, field.end - 1});
    return field;
}

static ax_csv_column *column_named(const ax_csv_table *table, ax_csv_field field)
{
    const char *name_end = ax_split_heading(field.begin, field.end).name_end;
    for (int i = 0; i < table->n_columns; i++)
        if (ax_spells(field.begin, name_end, table->columns[i].name))
            return &table->columns[i];
    return NULL;
}

/* One way to read one line. */
typedef struct candidate {
    const char *text;
    int32_t line;
    char separator;
    bool is_comment;
    int64_t n_known, n_numbers, n_others;
} candidate;

static void count_fields(const ax_csv_table *table, candidate *reading)
{
    for (const char *cursor = reading->text; cursor;) {
        ax_csv_field field = ax_csv_next_field(&cursor, reading->separator);
        double number = 0;
        if (column_named(table, field))
            reading->n_known++;
        else if (ax_parse_number(field.begin, field.end, true, &number))
            reading->n_numbers++;
        else if (field.begin != field.end)
            reading->n_others++;
    }
}

static bool is_data(const candidate *reading, int least_numbers)
{
    return !reading->is_comment && reading->n_numbers >= least_numbers &&
           reading->n_known + reading->n_others == 0;
}

static bool has_only_known_names(const candidate *reading)
{
    return reading->n_known >= 2 && reading->n_numbers + reading->n_others == 0;
}

/* A title may mention the columns too. So a line without a comment sign or a space between its
 * names wins, even with a wrong name in it; among equals, the one nearest the data does. */
static int rank(const candidate *reading)
{
    bool may_be_prose = reading->is_comment || reading->separator == ' ';
    if (reading->n_known == 0 || (reading->is_comment && !has_only_known_names(reading)))
        return 0;
    if (has_only_known_names(reading))
        return reading->is_comment ? 3 : 5;
    if (may_be_prose)
        return 1;
    return reading->n_known >= 2 ? 4 : 2;
}

static const char *line_after(const char *line)
{
    line += strcspn(line, "\r\n");
    return line + (line[0] != '\0') + (line[0] == '\r' && line[1] == '\n');
}

/* The header is the likeliest line above the first row of numbers. It may be a comment, which is
 * how numpy.savetxt writes it. *last_words is the last line up to there with unknown words. */
static candidate likeliest_header(const ax_csv_table *table, const char *text,
                                  candidate *last_words)
{
    candidate best = {0};
    for (int32_t line = 1; *text && line <= LAST_HEADER_LINE; line++, text = line_after(text)) {
        const char *first = text + strspn(text, " \t");
        bool is_comment = starts_comment(first);
        /* A lone number is a title, such as a year, except under the name of a lone column. */
        int least_numbers = table->n_columns == 1 && best.text ? 1 : 2;
        candidate reading = {0};
        for (const char *separator = separators; *separator; separator++) {
            reading = (candidate){.text = is_comment ? first + strspn(first, "#") : text,
                                  .line = line,
                                  .separator = *separator,
                                  .is_comment = is_comment};
            count_fields(table, &reading);
            if (is_data(&reading, least_numbers))
                return best;
            if (rank(&reading) > rank(&best) ||
                (rank(&reading) > 0 && rank(&reading) == rank(&best) && line > best.line))
                best = reading;
            if (!is_comment && has_only_known_names(&reading))
                return best;
        }
        if (reading.n_others > 0)
            *last_words = reading;
    }
    return best;
}

static const char *list_columns(const ax_csv_table *table, char list[LIST_BYTES])
{
    list[0] = '\0';
    for (int i = 0; i < table->n_columns; i++) {
        const ax_csv_column *column = &table->columns[i];
        size_t used = strlen(list);
        (void)snprintf(list + used, LIST_BYTES - used, "%s%s%s", i ? ", " : "", column->name,
                       column->is_required ? "" : " (optional)");
    }
    return list;
}

static bool has_column(const ax_csv_header *header, const ax_csv_column *column)
{
    for (int i = 0; i < header->n_named; i++)
        if (header->named[i].column == column)
            return true;
    return false;
}

/* The column that a name misspells, or else the nearest that the header lacks. NULL if none. */
static const char *meant_by(const ax_csv_table *table, const ax_csv_header *header,
                            ax_csv_field name)
{
    char word[NAME_BYTES];
    int length = snprintf(word, sizeof word, "%.*s", AX_CSV_QUOTE(name));
    ax_nearest any = {.word = word}, lacking = {.word = word};
    for (int i = 0; i < table->n_columns; i++) {
        ax_nearest_offer(&any, table->columns[i].name);
        if (!has_column(header, &table->columns[i]))
            ax_nearest_offer(&lacking, table->columns[i].name);
    }
    return any.distance <= length / 3 ? any.best : lacking.best;
}

static axil_status fail_unknown(const ax_csv_table *table, const ax_csv_header *header,
                                ax_csv_field field, axil_error **err)
{
    char list[LIST_BYTES];
    ax_heading heading = ax_split_heading(field.begin, field.end);
    const char *meant = meant_by(table, header, (ax_csv_field){field.begin, heading.name_end});
    if (!meant)
        return ax_fail(err, AXIL_E_INPUT, "unknown column \"%.*s\"; remove it. The columns are %s",
                       AX_CSV_QUOTE(field), list_columns(table, list));
    return ax_fail(err, AXIL_E_INPUT,
                   "unknown column \"%.*s\"; did you mean \"%s\"? The columns are %s%s",
                   AX_CSV_QUOTE(field), meant, list_columns(table, list),
                   heading.unit ? "; no unit is converted" : "");
}

/* The unit of a weight or a waveform is that of what it acts on, which is not known here. To let
 * any unit pass would take pA for nA. */
static axil_status check_unit(const ax_csv_column *column, ax_csv_field field, axil_error **err)
{
    ax_heading heading = ax_split_heading(field.begin, field.end);
    if (!heading.unit || (column->unit && ax_heading_is_in(heading, column->unit)))
        return AXIL_OK;
    if (column->unit)
        return ax_fail(
            err, AXIL_E_INPUT,
            "the column \"%.*s\" states another unit; expected (%s), since none is converted",
            AX_CSV_QUOTE(field), column->unit);
    return ax_fail(err, AXIL_E_INPUT,
                   "the column \"%.*s\" states a unit that cannot be checked; name it \"%s\", and "
                   "give %s",
                   AX_CSV_QUOTE(field), column->name,
                   column->kind == AX_CSV_INDEX ? "indices from 0"
                                                : "numbers in the unit that the model expects");
}

axil_status ax_csv_add_name(const ax_csv_table *table, ax_csv_field name, int64_t position,
                            ax_csv_header *header, axil_error **err)
{
    ax_csv_column *column = column_named(table, name);
    if (!column)
        return fail_unknown(table, header, name, err);
    AX_TRY(check_unit(column, name, err));
    if (has_column(header, column))
        return ax_fail(err, AXIL_E_INPUT, "the column \"%s\" appears twice", column->name);
    header->named[header->n_named].position = position;
    header->named[header->n_named++].column = column;
    return AXIL_OK;
}

axil_status ax_csv_check_required(const ax_csv_table *table, const ax_csv_header *header,
                                  axil_error **err)
{
    char list[LIST_BYTES];
    for (int i = 0; i < table->n_columns; i++)
        if (table->columns[i].is_required && !has_column(header, &table->columns[i]))
            return ax_fail(err, AXIL_E_INPUT, "the column \"%s\" is missing; expected %s",
                           table->columns[i].name, list_columns(table, list));
    return AXIL_OK;
}

static axil_status read_names(const ax_csv_table *table, const char *cursor, ax_csv_header *header,
                              axil_error **err)
{
    ax_csv_field unknown = {0};
    for (int64_t position = 0; cursor; position++) {
        ax_csv_field field = ax_csv_next_field(&cursor, header->separator);
        if (column_named(table, field))
            AX_TRY(ax_csv_add_name(table, field, position, header, err));
        else if (field.begin != field.end && !unknown.begin)
            unknown = field;
    }
    return unknown.begin ? fail_unknown(table, header, unknown, err)
                         : ax_csv_check_required(table, header, err);
}

static axil_status fail_headless(const ax_csv_table *table, const candidate *last_words,
                                 axil_error **err)
{
    char list[LIST_BYTES];
    if (!last_words->text)
        return ax_fail(err, AXIL_E_INPUT,
                       "%s: has no header; expected a line above the rows that names the "
                       "columns %s",
                       table->path, list_columns(table, list));
    ax_csv_field line = {last_words->text, last_words->text + strcspn(last_words->text, "\r\n")};
    return ax_fail(err, AXIL_E_INPUT,
                   "%s:%d: \"%.*s\" is not a header, nor is any line above it; expected one that "
                   "names the columns %s",
                   table->path, last_words->line, AX_CSV_QUOTE(trim(line)),
                   list_columns(table, list));
}

axil_status ax_csv_find_header(const ax_csv_table *table, const char *text, ax_csv_header *header,
                               axil_error **err)
{
    candidate last_words = {0}, best = likeliest_header(table, text, &last_words);
    if (!best.text)
        return fail_headless(table, &last_words, err);
    *header = (ax_csv_header){.separator = best.separator, .line = best.line};
    axil_status status = read_names(table, best.text, header, err);
    if (status != AXIL_OK)
        ax_prefix_error(err, "%s:%d: ", table->path, header->line);
    return status;
}
