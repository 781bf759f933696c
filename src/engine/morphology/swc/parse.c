/* Reads the rows of an SWC file, as tracing programs and spreadsheets save them. */
#include <inttypes.h>
#include <locale.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "engine/morphology/swc/samples.h"
#include "support/text.h"

enum { ID, TYPE, X, Y, Z, RADIUS, PARENT, N_COLUMNS };
enum { MOST_FIELDS = 32, LONGEST_QUOTATION = 40 };

#define BLANKS " \t\v\f"
#define COLUMN_LIST "id, type, x, y, z, radius, parent"

static const struct column {
    const char *name;
    bool whole;
    double limit;
    const char *headings[10];
} columns[N_COLUMNS] = {
    {"id", true, 9e15, {"id", "n", "index", "sample", "sampleid", "pointno", "node", "nodeid"}},
    {"type", true, 2e9, {"type", "t", "label", "tag", "structure", "typeid"}},
    {"x", false, 1e12, {"x", "xum"}},
    {"y", false, 1e12, {"y", "yum"}},
    {"z", false, 1e12, {"z", "zum"}},
    {"radius", false, 1e12, {"radius", "r", "radiusum", "rum"}},
    {"parent", true, 9e15, {"parent", "p", "pid", "parentid", "parentsample"}},
};

typedef struct field {
    const char *begin, *end;
} field;

typedef struct row {
    field fields[MOST_FIELDS];
    int n_fields; /* Without empty ones at the end. */
    char separator;
} row;

typedef struct parser {
    ax_swc_file *file;
    int64_t line;
    int position[N_COLUMNS]; /* Which field holds each column. */
    bool has_header;
    int64_t decimal_comma_line, decimal_point_line; /* The first of each, or 0. */
    int64_t short_line;                             /* A row that lacks columns, or 0. */
    int n_short_fields;
    ax_swc_tally skipped;
} parser;

#define fail_at(p, at_line, format, ...)                                                           \
    ax_fail((p)->file->err, AXIL_E_INPUT, "%s:%" PRId64 ": " format, (p)->file->path, at_line,     \
            __VA_ARGS__)

static field trimmed(const char *begin, const char *end)
{
    while (begin < end && strchr(BLANKS "\"", *begin))
        begin++;
    while (begin < end && strchr(BLANKS "\"", end[-1]))
        end--;
    return (field){begin, end};
}

/* `separators` is one character, or BLANKS, of which any run counts as one. */
static void split(const char *text, const char *separators, row *out)
{
    out->n_fields = 0;
    out->separator = separators[0];
    for (int i = 0; i < MOST_FIELDS; i++) {
        text += strspn(text, BLANKS);
        const char *closing_quote = *text == '"' ? strchr(text + 1, '"') : NULL;
        const char *end = closing_quote ? closing_quote : text;
        end += strcspn(end, separators);
        out->fields[i] = trimmed(text, end);
        if (out->fields[i].begin < out->fields[i].end)
            out->n_fields = i + 1;
        if (*end == '\0')
            break;
        text = end + 1;
    }
}

/* Commas separate only where nothing else does, since they may be decimal commas. */
static void split_row(const char *text, row *out)
{
    if (strpbrk(text, ";|")) {
        split(text, strchr(text, ';') ? ";" : "|", out);
        return;
    }
    row by_commas;
    split(text, ",", &by_commas);
    split(text, BLANKS, out);
    bool blanks_suffice = out->n_fields >= N_COLUMNS && !strstr(text, ", ");
    if (!blanks_suffice && (by_commas.n_fields >= out->n_fields || by_commas.n_fields == 0 ||
                            by_commas.n_fields >= N_COLUMNS))
        *out = by_commas;
}

static bool is_number(field text)
{
    double value = 0;
    return ax_parse_number(text.begin, text.end, true, &value);
}

static bool holds(field text, char c)
{
    return memchr(text.begin, c, (size_t)(text.end - text.begin)) != NULL;
}

/* A title may begin with a number too, so before the first sample that is not enough. */
static bool is_sample_row(const parser *p, const row *cells)
{
    int n_numbers = 0;
    for (int i = 0; i < cells->n_fields; i++)
        n_numbers += is_number(cells->fields[i]);
    return n_numbers >= 4 || (p->file->n_samples > 0 && is_number(cells->fields[0]));
}

/* Compares letters only, so that "Parent ID" and "parent_id" are the same heading. */
static bool is_heading(field text, const char *heading)
{
    const char *name_end = ax_split_heading(text.begin, text.end).name_end;
    for (const char *c = text.begin; c < name_end; c++) {
        bool letter = (*c >= 'a' && *c <= 'z') || (*c >= 'A' && *c <= 'Z');
        if (letter && strncasecmp(c, heading++, 1) != 0)
            return false;
    }
    return *heading == '\0';
}

/* The earlier a heading is in the list, the more surely it means this column. */
static int find_heading(const row *cells, const char *const *headings)
{
    for (; *headings; headings++)
        for (int i = 0; i < cells->n_fields; i++)
            if (is_heading(cells->fields[i], *headings))
                return i;
    return -1;
}

/* Blanks separate values, but a heading such as "Node ID" or "x (um)" holds one. */
static void rejoin_headings(const char *text, row *cells)
{
    if (cells->separator != ' ')
        return;
    row by_tabs;
    split(text, "\t", &by_tabs);
    if (by_tabs.n_fields >= N_COLUMNS)
        *cells = by_tabs;
    int n_kept = 1;
    for (int i = 1; i < cells->n_fields; i++) {
        if (*cells->fields[i].begin == '(' || *cells->fields[i].begin == '[')
            cells->fields[n_kept - 1].end = cells->fields[i].end;
        else
            cells->fields[n_kept++] = cells->fields[i];
    }
    cells->n_fields = n_kept;
}

static axil_status check_unit(const parser *p, field text)
{
    ax_heading heading = ax_split_heading(text.begin, text.end);
    if (!heading.unit || ax_heading_is_in(heading, "um"))
        return AXIL_OK;
    return fail_at(
        p, p->line,
        "the column \"%.*s\" states another unit; expected (um), since none is converted",
        (int)AX_MIN(text.end - text.begin, LONGEST_QUOTATION), text.begin);
}

/* Text above the samples is a title, unless it names the coordinates. */
static axil_status read_header(parser *p, const char *text, row *cells)
{
    rejoin_headings(text, cells);
    int found[N_COLUMNS], unknown = -1;
    bool moved = false;
    for (int c = 0; c < N_COLUMNS; c++) {
        found[c] = find_heading(cells, columns[c].headings);
        unknown = found[c] < 0 ? c : unknown;
        moved = moved || (found[c] >= 0 && found[c] != c);
    }
    if (cells->n_fields < N_COLUMNS || found[X] < 0 || found[Y] < 0 || found[Z] < 0)
        return AXIL_OK;
    static const char *const diameter[] = {"diameter", "diam", "d", NULL};
    bool gives_diameters = found[RADIUS] < 0 && find_heading(cells, diameter) >= 0;
    if (unknown >= 0 && (moved || gives_diameters))
        return fail_at(p, p->line, "the header has no %s column; expected " COLUMN_LIST,
                       columns[gives_diameters ? RADIUS : unknown].name);
    for (int c = X; c <= RADIUS; c++)
        if (found[c] >= 0)
            AX_TRY(check_unit(p, cells->fields[found[c]]));
    if (unknown < 0)
        memcpy(p->position, found, sizeof found);
    p->has_header = true;
    return AXIL_OK;
}

/* With both in one file, one of them probably groups thousands. */
static axil_status check_decimal_mark(parser *p, field text)
{
    if (!p->decimal_comma_line && holds(text, ','))
        p->decimal_comma_line = p->line;
    if (!p->decimal_point_line && holds(text, '.'))
        p->decimal_point_line = p->line;
    if (p->decimal_comma_line && p->decimal_point_line)
        return fail_at(p, p->line,
                       "numbers hold both commas (line %" PRId64 ") and points (line %" PRId64
                       "); expected one decimal mark and no thousands separators",
                       p->decimal_comma_line, p->decimal_point_line);
    return AXIL_OK;
}

/* NEURON rounds the text straight to single precision. Going by way of a double differs only if
 * that lies midway between two floats, as multiples of a voxel's size often do. */
static axil_status round_to_float(const parser *p, field text, double *value)
{
    double rounded = (float)*value, mirrored = *value + (*value - rounded);
    if (mirrored != rounded && (float)mirrored == mirrored) {
        char digits[128] = "";
        for (int i = 0; i < text.end - text.begin && i + 1 < AX_COUNT_OF(digits); i++)
            digits[i] = (char)(text.begin[i] == ',' ? '.' : text.begin[i]);
        locale_t plain = newlocale(LC_ALL_MASK, "C", NULL);
        if (!plain)
            return ax_out_of_memory(p->file->err);
        rounded = strtof_l(digits, NULL, plain);
        freelocale(plain);
    }
    *value = rounded;
    return AXIL_OK;
}

static axil_status read_value(parser *p, field text, const struct column *column, double *value)
{
    int shown = (int)AX_MIN(text.end - text.begin, LONGEST_QUOTATION);
    if (!ax_parse_number(text.begin, text.end, true, value) ||
        (column->whole && *value != floor(*value)))
        return fail_at(p, p->line, "%s is \"%.*s\"; expected a %s number", column->name, shown,
                       text.begin, column->whole ? "whole" : "finite");
    if (fabs(*value) > column->limit)
        return fail_at(p, p->line, "%s is %.*s; expected a magnitude of at most %g", column->name,
                       shown, text.begin, column->limit);
    AX_TRY(check_decimal_mark(p, text));
    return column->whole ? AXIL_OK : round_to_float(p, text, value);
}

static axil_status read_sample(parser *p, const row *cells)
{
    double values[N_COLUMNS];
    for (int c = 0; c < N_COLUMNS; c++)
        AX_TRY(read_value(p, cells->fields[p->position[c]], &columns[c], &values[c]));
    if (values[ID] < 0)
        return fail_at(p, p->line, "id is %.0f; expected 0 or more", values[ID]);

    ax_swc_file *file = p->file;
    if (file->n_samples == INT32_MAX - 1 ||
        !AX_RESERVE(file->samples, file->capacity, file->n_samples + 1))
        return ax_out_of_memory(file->err);
    file->samples[file->n_samples++] = (ax_swc_sample){
        .id = (int64_t)values[ID],
        .parent_id = (int64_t)values[PARENT],
        .line = p->line,
        .type = (int32_t)values[TYPE],
        .point = {(float)values[X], (float)values[Y], (float)values[Z], 2 * (float)values[RADIUS]},
    };
    return AXIL_OK;
}

static bool lacks_columns(const parser *p, const row *cells)
{
    for (int c = 0; c < N_COLUMNS; c++)
        if (p->position[c] >= cells->n_fields)
            return true;
    return false;
}

static axil_status refuse_short_row(const parser *p)
{
    return fail_at(p, p->short_line, "the row ends after column %d; expected " COLUMN_LIST,
                   p->n_short_fields);
}

/* A # among the columns starts no comment: it is a spreadsheet's error, such as #N/A. */
static void split_without_comment(const parser *p, char *text, row *cells)
{
    char *comment = strchr(text, '#');
    if (comment)
        *comment = '\0';
    split_row(text, cells);
    if (comment && cells->n_fields > 0 && is_number(cells->fields[0]) && lacks_columns(p, cells)) {
        *comment = '#';
        split_row(text, cells);
    }
}

static axil_status read_line(parser *p, char *text)
{
    row cells;
    split_without_comment(p, text, &cells);
    if (cells.n_fields == 0)
        return AXIL_OK;
    if (!is_sample_row(p, &cells)) {
        if (p->file->n_samples == 0)
            return read_header(p, text, &cells);
        ax_swc_count(&p->skipped, p->line);
        return AXIL_OK;
    }
    if (p->short_line)
        return refuse_short_row(p);
    if (lacks_columns(p, &cells)) {
        p->short_line = p->line;
        p->n_short_fields = cells.n_fields;
        return AXIL_OK;
    }
    if (cells.separator == ',' && cells.n_fields > N_COLUMNS && !p->has_header &&
        !strchr(text, '.'))
        return fail_at(p, p->line,
                       "commas divide the row into %d values, so some may be decimal commas; "
                       "expected " COLUMN_LIST ", with decimal points or another separator",
                       cells.n_fields);
    return read_sample(p, &cells);
}

axil_status ax_swc_parse(ax_swc_file *file, char *text)
{
    parser p = {.file = file, .position = {ID, TYPE, X, Y, Z, RADIUS, PARENT}};
    for (char *line = ax_next_line(&text); line; line = ax_next_line(&text)) {
        p.line++;
        AX_TRY(read_line(&p, line));
    }
    if (file->n_samples == 0 && p.short_line)
        return refuse_short_row(&p);
    if (file->n_samples == 0)
        return ax_fail(file->err, AXIL_E_INPUT, "%s: no points; expected rows of " COLUMN_LIST,
                       file->path);
    /* Some published files end in a fragment of a row, which NEURON passes over. */
    AX_TRY(ax_swc_warn(file, (ax_swc_tally){p.short_line > 0, p.short_line},
                       "the last row is incomplete and was skipped; the file may be cut short"));
    return ax_swc_warn(file, p.skipped, "skipped text that is neither a point nor a # comment");
}
