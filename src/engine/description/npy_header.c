#include "engine/description/npy_header.h"

#include <errno.h>
#include <inttypes.h>
#include <string.h>

#include "engine/description/csv_header.h"

enum {
    MAGIC_BYTES = 6,
    MOST_HEADER_BYTES = 10000, /* As numpy.load. */
    MOST_ROW_BYTES = 1 << 16,
    LIST_BYTES = 256
};

typedef struct parser {
    const char *next;
    const ax_csv_table *table;
    ax_csv_header names;
    ax_npy_header *out;
    axil_error **err;
} parser;

void ax_set_npy_advice(const ax_csv_table *table, const char *what, axil_error **err)
{
    char names[LIST_BYTES] = "";
    for (int i = 0; i < table->n_columns; i++) {
        size_t used = strlen(names);
        if (table->columns[i].is_required)
            (void)snprintf(names + used, sizeof names - used, "%s%s", used ? ", " : "",
                           table->columns[i].name);
    }
    ax_set_error(err,
                 "%s; expected a .npy file of one structured array, as from "
                 "numpy.save(\"table.npy\", numpy.rec.fromarrays([%s], names=\"%s\"))",
                 what, names, names);
}

static axil_status refuse_syntax(const parser *p)
{
    return ax_fail(p->err, AXIL_E_INPUT,
                   "its header is damaged at \"%.*s\"; save the array again with numpy.save",
                   (int)AX_MIN(strcspn(p->next, "\n"), 20), p->next);
}

static bool take(parser *p, const char *token)
{
    p->next += strspn(p->next, " \t\r\n");
    if (strncmp(p->next, token, strlen(token)) != 0)
        return false;
    p->next += strlen(token);
    return true;
}

static axil_status expect(parser *p, const char *token)
{
    return take(p, token) ? AXIL_OK : refuse_syntax(p);
}

static bool take_string(parser *p, ax_csv_field *text)
{
    if (!take(p, "'") && !take(p, "\""))
        return false;
    const char *end = p->next;
    while (*end && *end != p->next[-1])
        end += end[0] == '\\' && end[1] ? 2 : 1;
    *text = (ax_csv_field){p->next, end};
    p->next = end + (*end != '\0');
    return *end != '\0';
}

static bool is_text(ax_csv_field text, const char *word)
{
    size_t length = (size_t)(text.end - text.begin);
    return length == strlen(word) && memcmp(text.begin, word, length) == 0;
}

/* Moves *digits past them. A number of more than 18 digits stops growing. */
static int64_t scan_count(const char **digits)
{
    int64_t count = 0;
    for (; **digits >= '0' && **digits <= '9'; ++*digits)
        count = count < INT64_MAX / 10 ? count * 10 + (**digits - '0') : count;
    return count;
}

/* type = ("<" | ">" | "|" | "=") kind digits
 * The size is zero if there is more to it. */
static ax_npy_field read_type(ax_csv_field type)
{
    if (type.end - type.begin < 2 || !strchr("<>|=", type.begin[0]))
        return (ax_npy_field){0};
    const char *digits = type.begin + 2;
    int64_t n_bytes = scan_count(&digits);
    char foreign = __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__ ? '>' : '<';
    return (ax_npy_field){.kind = type.begin[1],
                          .n_bytes = digits == type.end ? (int)AX_MIN(n_bytes, INT32_MAX) : 0,
                          .is_swapped = type.begin[0] == foreign};
}

static bool is_number(ax_npy_field field)
{
    bool is_whole = field.kind == 'i' || field.kind == 'u';
    if (field.n_bytes == 1)
        return is_whole;
    return (is_whole || field.kind == 'f') &&
           (field.n_bytes == 2 || field.n_bytes == 4 || field.n_bytes == 8);
}

static axil_status add_field(parser *p, ax_csv_field name, ax_csv_field type)
{
    ax_npy_header *out = p->out;
    ax_npy_field field = read_type(type);
    field.offset = out->row_bytes;
    out->row_bytes += field.n_bytes;
    bool is_padding = name.begin == name.end && field.kind == 'V';
    if (is_padding)
        return AXIL_OK;
    AX_TRY(ax_csv_add_name(p->table, name, out->n_fields, &p->names, p->err));
    field.column = p->names.named[out->n_fields].column;
    out->fields[out->n_fields++] = field;
    if (is_number(field))
        return AXIL_OK;
    return ax_fail(p->err, AXIL_E_INPUT,
                   "the column \"%s\" has the type '%.*s'%s; expected integers or floats of up to "
                   "64 bits, so convert it with astype",
                   field.column->name, AX_CSV_QUOTE(type),
                   field.kind == 'O' ? " of pickled objects" : "");
}

static axil_status refuse_compound(const parser *p, ax_csv_field name)
{
    return ax_fail(p->err, AXIL_E_INPUT,
                   "the column \"%.*s\" has several values in each row; expected a field of its "
                   "own for each number",
                   AX_CSV_QUOTE(name));
}

/* field = "(" (name | "(" title "," name ")") "," type ")" */
static axil_status read_field(parser *p)
{
    ax_csv_field name, type;
    AX_TRY(expect(p, "("));
    bool has_title = take(p, "(");
    if (has_title && !(take_string(p, &name) && take(p, ",")))
        return refuse_syntax(p);
    if (!take_string(p, &name) || (has_title && !take(p, ")")) || !take(p, ","))
        return refuse_syntax(p);
    if (take(p, "["))
        return refuse_compound(p, name);
    if (!take_string(p, &type))
        return refuse_syntax(p);
    if (take(p, ",") && take(p, "("))
        return refuse_compound(p, name);
    AX_TRY(expect(p, ")"));
    return add_field(p, name, type);
}

/* fields = "[" {field [","]} "]" */
static axil_status read_fields(parser *p)
{
    ax_csv_field type;
    if (take_string(p, &type))
        return ax_refuse_npy(p->table,
                             read_type(type).kind == 'O'
                                 ? "holds pickled Python objects"
                                 : "holds a plain array, whose columns have no names",
                             p->err);
    AX_TRY(expect(p, "["));
    while (!take(p, "]")) {
        AX_TRY(read_field(p));
        (void)take(p, ",");
    }
    return AXIL_OK;
}

/* shape = "(" {digits ["L"] [","]} ")" */
static axil_status read_shape(parser *p, int *n_dimensions)
{
    AX_TRY(expect(p, "("));
    p->out->n_rows = 1;
    for (*n_dimensions = 0; !take(p, ")"); ++*n_dimensions) {
        if (*p->next < '0' || *p->next > '9')
            return refuse_syntax(p);
        p->out->n_rows = scan_count(&p->next);
        (void)take(p, "L");
        (void)take(p, ",");
    }
    return AXIL_OK;
}

static axil_status check_extent(const parser *p, int n_dimensions)
{
    if (n_dimensions > 1)
        return ax_fail(p->err, AXIL_E_INPUT,
                       "the array has %d dimensions; expected one, so save array.ravel()",
                       n_dimensions);
    if (p->out->n_rows > INT32_MAX)
        return ax_fail(p->err, AXIL_E_INPUT, "has %" PRId64 " rows; expected at most %d",
                       p->out->n_rows, INT32_MAX);
    if (p->out->row_bytes > MOST_ROW_BYTES)
        return ax_fail(p->err, AXIL_E_INPUT,
                       "a row has %" PRId64 " bytes; expected at most %d, so remove the padding "
                       "with numpy.lib.recfunctions.repack_fields",
                       p->out->row_bytes, MOST_ROW_BYTES);
    return AXIL_OK;
}

/* dictionary = "{" {key ":" value [","]} "}"
 * With one dimension, "fortran_order" makes no difference. */
static axil_status read_dictionary(parser *p)
{
    int n_dimensions = -1;
    AX_TRY(expect(p, "{"));
    while (!take(p, "}")) {
        ax_csv_field key;
        if (!take_string(p, &key) || !take(p, ":"))
            return refuse_syntax(p);
        if (is_text(key, "descr"))
            AX_TRY(read_fields(p));
        else if (is_text(key, "shape"))
            AX_TRY(read_shape(p, &n_dimensions));
        else if (!is_text(key, "fortran_order") || !(take(p, "False") || take(p, "True")))
            return refuse_syntax(p);
        (void)take(p, ",");
    }
    if (n_dimensions < 0)
        return refuse_syntax(p);
    AX_TRY(ax_csv_check_required(p->table, &p->names, p->err));
    return check_extent(p, n_dimensions);
}

static axil_status read_bytes(FILE *file, void *bytes, size_t count, axil_error **err)
{
    if (fread(bytes, 1, count, file) == count)
        return AXIL_OK;
    if (ferror(file))
        return ax_fail(err, AXIL_E_INPUT, "cannot read: %s", strerror(errno));
    return ax_fail(err, AXIL_E_INPUT,
                   "ends within its header; save the array again with numpy.save");
}

static const char *name_other_format(const unsigned char *start)
{
    if (start[0] == 'P' && start[1] == 'K')
        return "is a .npz archive";
    return start[0] == 0x80 ? "is a pickle" : "is not in NumPy's format";
}

/* After the magic string come two bytes of version, and the length, lowest byte first. */
static axil_status read_header_length(FILE *file, const ax_csv_table *table, uint32_t *n_bytes,
                                      axil_error **err)
{
    unsigned char magic[MAGIC_BYTES] = {0}, version[2], length[4] = {0};
    if (fread(magic, 1, sizeof magic, file) < sizeof magic && ferror(file))
        return ax_fail(err, AXIL_E_INPUT, "cannot read: %s", strerror(errno));
    if (memcmp(magic, "\x93NUMPY", sizeof magic) != 0)
        return ax_refuse_npy(table, name_other_format(magic), err);
    AX_TRY(read_bytes(file, version, sizeof version, err));
    if (version[0] < 1 || version[0] > 3)
        return ax_fail(err, AXIL_E_INPUT, "has version %d.%d of NumPy's format; expected 1 to 3",
                       version[0], version[1]);
    AX_TRY(read_bytes(file, length, version[0] == 1 ? 2 : 4, err));
    *n_bytes = 0;
    for (int i = 3; i >= 0; i--)
        *n_bytes = *n_bytes << 8 | length[i];
    return AXIL_OK;
}

axil_status ax_npy_read_header(FILE *file, const ax_csv_table *table, ax_npy_header *out,
                               axil_error **err)
{
    uint32_t n_bytes = 0;
    AX_TRY(read_header_length(file, table, &n_bytes, err));
    if (n_bytes > MOST_HEADER_BYTES)
        return ax_fail(err, AXIL_E_INPUT, "its header has %" PRIu32 " bytes; expected at most %d",
                       n_bytes, MOST_HEADER_BYTES);
    char text[MOST_HEADER_BYTES + 1];
    AX_TRY(read_bytes(file, text, n_bytes, err));
    text[n_bytes] = '\0';
    /* Every column's name is ASCII, and messages must not quote Latin-1 or damaged bytes. */
    for (uint32_t i = 0; i < n_bytes; i++)
        if ((unsigned char)text[i] > '~')
            text[i] = '?';
    *out = (ax_npy_header){0};
    parser p = {.next = text, .table = table, .out = out, .err = err};
    return read_dictionary(&p);
}
