#include "support/text.h"

#include <errno.h>
#include <inttypes.h>
#include <locale.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "support/error.h"
#include "support/memory.h"

enum { PIECE_BYTES = 1 << 20 };

typedef struct growing_text {
    char *bytes;
    int64_t length, capacity;
} growing_text;

/* In pieces, so that a binary file is refused at its start. Stops a byte past the limit. */
static axil_status read_pieces(FILE *file, int64_t most_bytes, growing_text *text, axil_error **err)
{
    do {
        if (!AX_RESERVE(text->bytes, text->capacity, text->length + 2))
            return ax_out_of_memory(err);
        int64_t room = AX_MIN(text->capacity - 1, most_bytes + 1) - text->length;
        char *piece = text->bytes + text->length;
        size_t n_read = fread(piece, 1, (size_t)AX_MIN(room, PIECE_BYTES), file);
        if (ferror(file))
            return ax_fail(err, AXIL_E_INPUT, "cannot read: %s", strerror(errno));
        const char *nul = memchr(piece, '\0', n_read);
        if (nul)
            return ax_fail(err, AXIL_E_INPUT,
                           "byte %td is NUL, as in UTF-16 or binary files; save it as UTF-8 text",
                           nul - text->bytes + 1);
        piece[n_read] = '\0';
        text->length += (int64_t)n_read;
    } while (!feof(file) && text->length <= most_bytes);
    return AXIL_OK;
}

static axil_status read_within(FILE *file, int64_t most_bytes, growing_text *text, axil_error **err)
{
    struct stat facts;
    bool is_sized = fstat(fileno(file), &facts) == 0 && S_ISREG(facts.st_mode);
    if (!is_sized)
        most_bytes = AX_MIN(most_bytes, AX_MOST_PIPED_BYTES);
    else if (facts.st_size > most_bytes)
        return ax_fail(err, AXIL_E_INPUT,
                       "is too large: it has %" PRId64 " bytes, and the limit is %" PRId64 " MiB",
                       (int64_t)facts.st_size, most_bytes >> 20);
    else if (!AX_RESERVE(text->bytes, text->capacity, facts.st_size + 2))
        return ax_out_of_memory(err);
    AX_TRY(read_pieces(file, most_bytes, text, err));
    if (text->length > most_bytes)
        return ax_fail(err, AXIL_E_INPUT,
                       "is too large: it goes on past the limit of %" PRId64 " MiB%s",
                       most_bytes >> 20, is_sized ? "" : " for a pipe or device");
    return AXIL_OK;
}

static axil_status fail_to_open(const char *path, int cause, axil_error **err)
{
    return ax_fail(err, cause == ENOMEM ? AXIL_E_MEMORY : AXIL_E_INPUT, "%s: cannot open: %s", path,
                   strerror(cause));
}

axil_status ax_read_text_within(const char *path, int64_t most_bytes, char **text, size_t *length,
                                axil_error **err)
{
    *text = NULL;
    FILE *file = fopen(path, "rbe");
    if (!file)
        return fail_to_open(path, errno, err);
    growing_text whole = {0};
    axil_status status = read_within(file, most_bytes, &whole, err);
    (void)fclose(file);
    if (status != AXIL_OK) {
        free(whole.bytes);
        ax_prefix_error(err, "%s: ", path);
        return status;
    }
    if (strncmp(whole.bytes, "\xEF\xBB\xBF", 3) == 0) {
        whole.length -= 3;
        memmove(whole.bytes, whole.bytes + 3, (size_t)whole.length + 1);
    }
    *text = whole.bytes;
    *length = (size_t)whole.length;
    return AXIL_OK;
}

axil_status ax_read_text(const char *path, char **text, size_t *length, axil_error **err)
{
    return ax_read_text_within(path, AX_MOST_TEXT_BYTES, text, length, err);
}

char *ax_next_line(char **cursor)
{
    char *line = *cursor;
    if (*line == '\0')
        return NULL;
    char *end = line + strcspn(line, "\r\n");
    *cursor = end + (end[0] != '\0') + (end[0] == '\r' && end[1] == '\n');
    *end = '\0';
    return line;
}

/* Up to 15 digits and their power of ten are exact doubles, so one division rounds correctly.
 * Edge tables hold millions of such numbers, and strtod is several times slower. */
static bool parse_short_decimal(const char *text, double *value)
{
    bool negative = *text == '-', after_point = false;
    int64_t digits = 0, divisor = 1;
    int n_digits = 0;
    for (const char *c = text + negative; *c; c++) {
        if (*c == '.' && !after_point) {
            after_point = true;
            continue;
        }
        if (*c < '0' || *c > '9' || ++n_digits > 15)
            return false;
        digits = digits * 10 + (*c - '0');
        divisor *= after_point ? 10 : 1;
    }
    *value = (negative ? -(double)digits : (double)digits) / (double)divisor;
    return n_digits > 0;
}

bool ax_parse_number(const char *begin, const char *end, bool decimal_comma, double *value)
{
    char text[128];
    size_t length = (size_t)(end - begin);
    if (length == 0 || length >= sizeof text)
        return false;
    for (size_t i = 0; i < length; i++)
        text[i] = (char)(decimal_comma && begin[i] == ',' ? '.' : begin[i]);
    text[length] = '\0';
    if (parse_short_decimal(text, value))
        return true;
    if (strspn(text, "0123456789+-.eE") != length)
        return false;
    locale_t plain = newlocale(LC_ALL_MASK, "C", NULL);
    if (!plain)
        return false;
    char *stop = NULL;
    *value = strtod_l(text, &stop, plain);
    freelocale(plain);
    return *stop == '\0' && isfinite(*value);
}

static int lower_case(char c)
{
    return c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c;
}

ax_heading ax_split_heading(const char *begin, const char *end)
{
    const char *open = begin;
    while (open < end && !strchr("()[]", *open))
        open++;
    const char *close = open + (open < end);
    while (close < end && !strchr("()[]", *close))
        close++;
    if (open == begin || close != end - 1 || !strchr("([", *open) || !strchr(")]", *close))
        return (ax_heading){end, NULL, NULL};
    ax_heading heading = {open, open + 1, close};
    while (heading.name_end > begin && heading.name_end[-1] == ' ')
        heading.name_end--;
    while (heading.unit < heading.unit_end && *heading.unit == ' ')
        heading.unit++;
    while (heading.unit < heading.unit_end && heading.unit_end[-1] == ' ')
        heading.unit_end--;
    return heading;
}

/* strncasecmp would depend on the process's locale. */
bool ax_spells(const char *begin, const char *end, const char *word)
{
    for (; begin < end && *word; begin++, word++)
        if (lower_case(*begin) != lower_case(*word))
            return false;
    return begin == end && *word == '\0';
}

bool ax_heading_is_in(ax_heading heading, const char *unit)
{
    /* The micro sign, Greek mu, and the micro sign as Excel saves it on Windows. */
    static const char *const micro[] = {"\xC2\xB5", "\xCE\xBC", "\xB5"};
    for (int i = 0; unit[0] == 'u' && i < AX_COUNT_OF(micro); i++)
        if (strncmp(heading.unit, micro[i], strlen(micro[i])) == 0)
            return ax_spells(heading.unit + strlen(micro[i]), heading.unit_end, unit + 1);
    return ax_spells(heading.unit, heading.unit_end, unit);
}

/* Levenshtein distance between the names' beginnings, ignoring case. */
static int edit_distance(const char *a, const char *b)
{
    enum { LONGEST = 63 };
    int n_a = (int)strnlen(a, LONGEST), n_b = (int)strnlen(b, LONGEST);
    int row[LONGEST + 1];
    for (int j = 0; j <= LONGEST; j++)
        row[j] = j;
    for (int i = 1; i <= n_a; i++) {
        int diagonal = row[0];
        row[0] = i;
        for (int j = 1; j <= n_b; j++) {
            int replaced = diagonal + (lower_case(a[i - 1]) != lower_case(b[j - 1]));
            int shifted = AX_MIN(row[j], row[j - 1]) + 1;
            diagonal = row[j];
            row[j] = AX_MIN(replaced, shifted);
        }
    }
    return row[n_b];
}

/* NEURON writes hh.gkbar as gkbar_hh. */
static bool is_neurons_spelling(const char *word, const char *known)
{
    const char *dot = strchr(known, '.');
    if (!dot || strlen(word) != strlen(known))
        return false;
    const char *member = dot + 1;
    size_t length = strlen(member);
    return strncmp(word, member, length) == 0 && word[length] == '_' &&
           strncmp(word + length + 1, known, (size_t)(dot - known)) == 0;
}

void ax_nearest_offer(ax_nearest *nearest, const char *known)
{
    int distance =
        is_neurons_spelling(nearest->word, known) ? 0 : edit_distance(nearest->word, known);
    if (!nearest->best || distance < nearest->distance) {
        nearest->best = known;
        nearest->distance = distance;
    }
}
