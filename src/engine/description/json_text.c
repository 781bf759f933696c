#include "engine/description/json_text.h"

#include <json_visit.h>
#include <printbuf.h>
#include <stdlib.h>
#include <string.h>

#include "support/error.h"
#include "support/memory.h"
#include "support/text.h"

enum { DEEPEST_NESTING = 32 };

static const char white_space[] = " \t\r\n";
static const char bad_string[] =
    "a string holds a bad escape, a tab or a line break; write a backslash as \\\\";

typedef struct source {
    const char *text, *origin;
    json_tokener *tokener;
    axil_error **err;
} source;

typedef struct position {
    int line, column;
} position;

/* Columns count characters, as editors do, not bytes. */
static position position_of(const char *text, const char *place)
{
    position at = {1, 1};
    for (const char *c = text; c < place; c++) {
        if (*c == '\n' || (*c == '\r' && c[1] != '\n'))
            at = (position){at.line + 1, 1};
        else if (((unsigned char)*c & 0xC0) != 0x80)
            at.column++;
    }
    return at;
}

static axil_status fail_syntax(const source *in, const char *place, const char *cause)
{
    position at = position_of(in->text, place);
    return ax_fail(in->err, AXIL_E_INPUT, "%s:%d:%d: not valid JSON: %s", in->origin, at.line,
                   at.column, cause);
}

static bool is_digit(char c)
{
    return c >= '0' && c <= '9';
}

static bool starts_with(const char *text, const char *start)
{
    return strncmp(text, start, strlen(start)) == 0;
}

static ptrdiff_t count_digits_before(const char *text, const char *place)
{
    const char *first = place;
    while (first > text && is_digit(first[-1]))
        first--;
    return place - first;
}

/* json-c has one phrase for most mistakes, so the usual ones get their own. */
static const char *syntax_cause(const char *text, const char *place, enum json_tokener_error code)
{
    const char *previous = place;
    while (previous > text && strchr(white_space, previous[-1]))
        previous--;
    if (*place == '\0')
        return previous == text ? "it is empty"
                                : "it ends too early; a bracket or quote is not closed";
    /* Text pasted from a document has these. */
    if (starts_with(place, "\xE2\x80\x9C") || starts_with(place, "\xE2\x80\x9D"))
        return "this quote is curly; strings need straight double quotes";
    if (starts_with(place, "\xC2\xA0"))
        return "this is a no-break space; write a plain one";
    if (code == json_tokener_error_parse_utf8_string)
        return "this is not UTF-8; save the file as UTF-8 text";
    if (code == json_tokener_error_parse_string)
        return bad_string;
    if (code == json_tokener_error_parse_number && count_digits_before(text, place) > 18)
        return "this number has too many digits; write it with an exponent";
    if (*place == '/' || *place == '#')
        return "comments are not allowed";
    if (*place == '\'')
        return "strings need double quotes";
    if ((*place == '}' || *place == ']') && previous > text && previous[-1] == ',')
        return "a comma may not come before a closing bracket";
    if (code == json_tokener_error_parse_object_key_name && is_digit(*place) && place - text >= 2 &&
        place[-1] == ',' && is_digit(place[-2]))
        return "a number may not hold a comma; write a decimal point, and no thousands separator";
    return json_tokener_error_desc(code);
}

/* Moves *cursor from a string's opening quote to just past its closing one. */
static axil_status skip_string(const source *in, const char **cursor)
{
    const char *c = *cursor + 1;
    for (; *c != '"'; c += *c == '\\' ? 2 : 1) {
        if (*c == '\\' && strncmp(c, "\\u0000", 6) == 0)
            return fail_syntax(in, c, "a string may not hold \\u0000");
        /* Only some versions of json-c refuse these, and a model must open with all. */
        if ((unsigned char)*c < ' ')
            return fail_syntax(in, c, bad_string);
    }
    *cursor = c + 1;
    return AXIL_OK;
}

static axil_status note_key(const source *in, json_object *seen, const char *key, const char *place)
{
    json_object *offset = NULL;
    if (json_object_object_get_ex(seen, key, &offset)) {
        position at = position_of(in->text, place);
        position first = position_of(in->text, in->text + json_object_get_int(offset));
        return ax_fail(in->err, AXIL_E_INPUT,
                       "%s:%d:%d: duplicate key \"%s\"; it is first given on line %d", in->origin,
                       at.line, at.column, key, first.line);
    }
    offset = json_object_new_int((int32_t)(place - in->text));
    if (offset && json_object_object_add(seen, key, offset) == 0)
        return AXIL_OK;
    json_object_put(offset);
    return ax_out_of_memory(in->err);
}

/* Keys are decoded before they are compared, since escapes give one key several spellings. */
static axil_status check_key(const source *in, json_object *seen, const char *begin,
                             const char *end)
{
    /* The tokener switches locale on every call, which is slow, and few keys need it. */
    int length = (int)(end - begin);
    json_tokener_reset(in->tokener);
    json_object *key = memchr(begin, '\\', (size_t)length)
                           ? json_tokener_parse_ex(in->tokener, begin, length)
                           : json_object_new_string_len(begin + 1, length - 2);
    if (!key)
        return ax_out_of_memory(in->err);
    axil_status status = note_key(in, seen, json_object_get_string(key), begin);
    json_object_put(key);
    return status;
}

/* The keys met so far in each object that is open. */
typedef struct open_objects {
    json_object *keys[DEEPEST_NESTING];
    int depth;
    int64_t n_keys; /* In all objects so far. */
} open_objects;

/* json-c keeps the last of two equal keys without a word. The text has passed its parser, so
 * strings are closed, brackets match, and nesting is bounded. */
static axil_status scan_keys(const source *in, open_objects *open)
{
    const char *c = in->text;
    while ((c = strpbrk(c, "{}\"'"))) {
        const char *begin = c;
        if (*c == '\'')
            return fail_syntax(in, c, "strings need double quotes");
        if (*c == '"') {
            AX_TRY(skip_string(in, &c));
            if (open->depth > 0 && c[strspn(c, white_space)] == ':') {
                AX_TRY(check_key(in, open->keys[open->depth - 1], begin, c));
                open->n_keys++;
            }
        } else if (*c++ == '{') {
            open->keys[open->depth] = json_object_new_object();
            if (!open->keys[open->depth++])
                return ax_out_of_memory(in->err);
        } else if (open->depth > 0) {
            json_object_put(open->keys[--open->depth]);
        }
    }
    return AXIL_OK;
}

/* No string, number or word is longer. The text may be anything. */
static size_t longest_token_bytes(const char *text)
{
    size_t longest = 0;
    for (const char *c = text; *c; c += *c != '\0') {
        const char *begin = c;
        for (bool is_quoted = false; *c && (is_quoted || *c != ','); c++) {
            is_quoted ^= *c == '"';
            c += *c == '\\' && c[1];
        }
        longest = AX_MAX(longest, (size_t)(c - begin));
    }
    return longest;
}

/* Before 0.17, json-c cuts a token short if its buffer cannot grow. So it grows here, once. */
static bool reserve_token_buffer(const source *in)
{
    return printbuf_memset(in->tokener->pb, 0, 0, (int)longest_token_bytes(in->text) + 2) == 0;
}

// NOLINTNEXTLINE(readability-non-const-parameter): json-c fixes the signature.
static int count_member(json_object *value, int flags, json_object *parent, const char *key,
                        size_t *index, void *n_members)
{
    (void)value, (void)parent, (void)index;
    *(int64_t *)n_members += key && flags != JSON_C_VISIT_SECOND;
    return JSON_C_VISIT_RETURN_CONTINUE;
}

static axil_status check_members(const source *in, json_object *root)
{
    open_objects open = {0};
    axil_status status = scan_keys(in, &open);
    while (open.depth > 0)
        json_object_put(open.keys[--open.depth]);
    AX_TRY(status);
    /* Before 0.17, json-c drops a member that it has no memory to add. */
    int64_t n_members = 0;
    (void)json_c_visit(root, 0, count_member, &n_members);
    return n_members == open.n_keys ? AXIL_OK : ax_out_of_memory(in->err);
}

static bool means_no_memory(enum json_tokener_error code)
{
#if JSON_C_VERSION_NUM >= (17 << 8)
    return code == json_tokener_error_memory;
#else
    (void)code;
    return false;
#endif
}

/* `text` is the source's, or a stand-in of the same length. */
static axil_status make_tree(const source *in, const char *text, size_t bytes, int flags,
                             json_object **root)
{
    json_tokener_reset(in->tokener);
    json_tokener_set_flags(in->tokener, flags);
    *root = json_tokener_parse_ex(in->tokener, text, (int)bytes + 1);
    enum json_tokener_error code = json_tokener_get_error(in->tokener);
    size_t parsed_bytes = json_tokener_get_parse_end(in->tokener);
    const char *place = in->text + (parsed_bytes < bytes ? parsed_bytes : bytes);
    if (means_no_memory(code))
        return ax_out_of_memory(in->err);
    if (code == json_tokener_error_depth) {
        position at = position_of(in->text, place);
        return ax_fail(in->err, AXIL_E_INPUT,
                       "%s:%d:%d: lists and objects are nested too deeply; the limit is %d levels",
                       in->origin, at.line, at.column, DEEPEST_NESTING);
    }
    if (code != json_tokener_success)
        return fail_syntax(in, place, syntax_cause(in->text, place, code));
    /* json-c reports success when it stops for lack of memory. */
    return place[strspn(place, white_space)] == '\0' ? AXIL_OK : ax_out_of_memory(in->err);
}

static bool is_ascii(const char *text)
{
    while (*text && (unsigned char)*text < 0x80)
        text++;
    return !*text;
}

/* In its strict mode, json-c 0.18 refuses every letter beyond ASCII. So that mode gets a copy
 * without them. */
static axil_status check_strictly(const source *in, size_t bytes)
{
    char *copy = strdup(in->text);
    if (!copy)
        return ax_out_of_memory(in->err);
    for (char *c = copy; *c; c++)
        if ((unsigned char)*c >= 0x80)
            *c = '?';
    json_object *root = NULL;
    axil_status status = make_tree(in, copy, bytes, JSON_TOKENER_STRICT, &root);
    json_object_put(root);
    free(copy);
    return status;
}

static axil_status parse(const source *in, json_object **root)
{
    size_t bytes = strnlen(in->text, (size_t)AX_MOST_TEXT_BYTES + 1);
    if (bytes > AX_MOST_TEXT_BYTES)
        return ax_fail(in->err, AXIL_E_INPUT,
                       "%s: is too large: the limit is %d MiB; move spikes and edges to tables",
                       in->origin, AX_MOST_TEXT_BYTES >> 20);
    if (!reserve_token_buffer(in))
        return ax_out_of_memory(in->err);
    bool is_plain = is_ascii(in->text);
    if (!is_plain)
        AX_TRY(check_strictly(in, bytes));
    AX_TRY(make_tree(in, in->text, bytes,
                     is_plain ? JSON_TOKENER_STRICT : JSON_TOKENER_VALIDATE_UTF8, root));
    return check_members(in, *root);
}

axil_status ax_json_parse(const char *text, const char *origin, json_object **root,
                          axil_error **err)
{
    *root = NULL;
    if (starts_with(text, "\xEF\xBB\xBF"))
        text += 3;
    source in = {text, origin, json_tokener_new_ex(DEEPEST_NESTING), err};
    if (!in.tokener)
        return ax_out_of_memory(err);
    axil_status status = parse(&in, root);
    json_tokener_free(in.tokener);
    return status;
}
