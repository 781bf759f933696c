/* Cuts NMODL, or the C of a VERBATIM block, into tokens, one at a time. */
#include "mechanisms/syntax/parser.h"

#include <string.h>

#include "support/text.h"

#define DIGITS "0123456789"
#define LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"

/* Words that end a list of names. Those that NEURON 9 has dropped are free to be names. */
// clang-format off
static const char *const keywords[] = {
    "AFTER", "ARTIFICIAL_CELL", "ASSIGNED", "BBCOREPOINTER", "BEFORE", "BREAKPOINT", "BY", "CHARGE",
    "COMPARTMENT", "CONDUCTANCE", "CONSERVE", "CONSTANT", "CONSTRUCTOR", "DEFINE", "DEPEND",
    "DERIVATIVE", "DESTRUCTOR", "DISCRETE", "ELECTRODE_CURRENT", "ELSE", "EXTERNAL", "FOR_NETCONS",
    "FROM", "FUNCTION", "FUNCTION_TABLE", "GLOBAL", "IF", "INCLUDE", "INDEPENDENT", "INITIAL",
    "KINETIC", "LAG", "LINEAR", "LOCAL", "LONGITUDINAL_DIFFUSION", "METHOD", "MUTEXLOCK",
    "MUTEXUNLOCK", "NET_RECEIVE", "NEURON", "NONLINEAR", "NONSPECIFIC_CURRENT", "PARAMETER",
    "POINTER", "POINT_PROCESS", "PROCEDURE", "PROTECT", "RANDOM", "RANGE", "READ", "SOLVE",
    "SOLVEFOR", "START", "STATE", "STEADYSTATE", "STEP", "SUFFIX", "TABLE", "THREADSAFE", "TO",
    "UNITS", "USEION", "VALENCE", "WATCH", "WHILE", "WITH", "WRITE", "else", "if", "while", NULL};
// clang-format on

static const char *const nmodl_signs[] = {"<->", "<=", ">=", "==", "!=", "&&", "||", NULL};
static const char *const c_signs[] = {"<=", ">=", "==", "!=", "&&", "||", "++",
                                      "--", "+=", "-=", "*=", "/=", NULL};

static bool is_in(char c, const char *set)
{
    return c != '\0' && strchr(set, c);
}

static bool starts_with(const char *text, const char *start)
{
    return strncmp(text, start, strlen(start)) == 0;
}

static const char *rest(const ax_lexer *lexer)
{
    return lexer->next.offset < lexer->end ? lexer->next.source->text + lexer->next.offset : "";
}

static size_t bytes_left(const ax_lexer *lexer)
{
    return (size_t)(lexer->end - lexer->next.offset);
}

static void skip(ax_lexer *lexer, size_t bytes)
{
    const char *text = rest(lexer);
    bytes = AX_MIN(bytes, bytes_left(lexer));
    for (size_t i = 0; i < bytes; i++)
        lexer->next.line += text[i] == '\n' || (text[i] == '\r' && text[i + 1] != '\n');
    lexer->next.offset += (int32_t)bytes;
}

static void skip_to_line_end(ax_lexer *lexer)
{
    skip(lexer, strcspn(rest(lexer), "\r\n"));
}

static void skip_c_comment(ax_parser *p)
{
    ax_lexer *lexer = &p->lexer;
    ax_place opening = lexer->next;
    skip(lexer, 2);
    while (*rest(lexer) && !starts_with(rest(lexer), "*/"))
        skip(lexer, 1);
    if (!*rest(lexer))
        ax_refuse(p, opening, "this comment has no end");
    skip(lexer, 2);
}

static bool is_c_include(const char *text)
{
    return *text == '#' && starts_with(text + 1 + strspn(text + 1, " \t"), "include");
}

static bool starts_line_comment(ax_language language, const char *text)
{
    if (language == AX_IN_C)
        return starts_with(text, "//");
    /* In a formula, a ? b : c must not pass for a. */
    return language == AX_IN_NMODL && is_in(*text, ":?");
}

/* To the end of the line or to a comment, which may run on over more lines. */
static void skip_c_include(ax_lexer *lexer)
{
    size_t length = strcspn(rest(lexer), "\r\n");
    const char *comment = memmem(rest(lexer), length, "/*", 2);
    skip(lexer, comment ? (size_t)(comment - rest(lexer)) : length);
}

static void skip_blanks(ax_parser *p)
{
    ax_lexer *lexer = &p->lexer;
    for (;;) {
        skip(lexer, strspn(rest(lexer), " \t\r\n\f\v"));
        if (starts_line_comment(lexer->language, rest(lexer)))
            skip_to_line_end(lexer);
        else if (lexer->language == AX_IN_C && is_c_include(rest(lexer)))
            skip_c_include(lexer);
        else if (lexer->language == AX_IN_C && starts_with(rest(lexer), "/*"))
            skip_c_comment(p);
        else
            return;
    }
}

/* Skips all lines up to and with the first that starts with `closing`, and tells where that word
 * is. As in NEURON, the word counts nowhere else in a line. */
static int32_t skip_block(ax_parser *p, const char *closing)
{
    ax_lexer *lexer = &p->lexer;
    for (;;) {
        skip(lexer, strspn(rest(lexer), " \t\r\n"));
        const char *line = rest(lexer);
        int32_t offset = lexer->next.offset;
        if (!*line) {
            ax_refuse(p, p->token.place, "no line after this %s starts with %s",
                      closing + strlen("END"), closing);
            return offset;
        }
        skip_to_line_end(lexer);
        if (starts_with(line, closing) && !is_in(line[strlen(closing)], LETTERS))
            return offset;
    }
}

static size_t number_length(const char *text)
{
    size_t length = strspn(text, DIGITS);
    if (text[length] == '.')
        length += 1 + strspn(text + length + 1, DIGITS);
    if (!is_in(text[length], "eE"))
        return length;
    size_t exponent = length + 1 + is_in(text[length + 1], "+-");
    size_t n_digits = strspn(text + exponent, DIGITS);
    return n_digits > 0 ? exponent + n_digits : length;
}

static size_t scan_number(ax_parser *p)
{
    ax_token *token = &p->token;
    size_t length = number_length(token->text);
    token->kind = AX_TOKEN_NUMBER;
    token->is_integer = strspn(token->text, DIGITS) == length;
    if (!ax_parse_number(token->text, token->text + length, false, &token->number))
        ax_refuse(p, token->place, "this number is too large or has too many digits");
    if (p->lexer.language == AX_IN_C && token->is_integer && *token->text == '0' &&
        token->number > 7)
        ax_refuse(p, token->place, "this number is octal");
    return length;
}

static size_t scan_string(ax_parser *p)
{
    const char *text = p->token.text;
    size_t length = 1, limit = bytes_left(&p->lexer);
    while (length < limit && text[length] != '"')
        length += p->lexer.language == AX_IN_C && text[length] == '\\' ? 2 : 1;
    p->token.kind = AX_TOKEN_STRING;
    if (length >= limit)
        ax_refuse(p, p->token.place, "this string has no closing '\"'");
    return length + 1;
}

static size_t scan_sign(ax_parser *p)
{
    const char *text = p->token.text;
    unsigned char byte = (unsigned char)*text;
    p->token.kind = AX_TOKEN_SIGN;
    if (starts_with(text, "\xC2\xA0"))
        ax_refuse(p, p->token.place, "this is a no-break space; replace it with a plain one");
    else if (byte < ' ' || byte > '~')
        ax_refuse(p, p->token.place,
                  "byte 0x%02X is not printable ASCII; only comments may hold it", byte);
    for (const char *const *sign = p->lexer.language == AX_IN_C ? c_signs : nmodl_signs; *sign;
         sign++)
        if (starts_with(text, *sign))
            return strlen(*sign);
    return 1;
}

static void scan(ax_parser *p)
{
    skip_blanks(p);
    const char *text = rest(&p->lexer);
    p->token = (ax_token){.kind = AX_TOKEN_END, .place = p->lexer.next, .text = text};
    size_t length = 0;
    if (!*text || p->status != AXIL_OK)
        return;
    if (is_in(*text, LETTERS) || (*text == '_' && p->lexer.language == AX_IN_C)) {
        p->token.kind = AX_TOKEN_NAME;
        length = strspn(text, LETTERS DIGITS "_");
    } else if (is_in(text[*text == '.'], DIGITS)) {
        length = scan_number(p);
    } else {
        length = *text == '"' ? scan_string(p) : scan_sign(p);
    }
    p->token.length = (int32_t)length;
    skip(&p->lexer, length);
}

/* Skips what the current word opens, if that means nothing to a simulation. */
static bool skip_annotation(ax_parser *p)
{
    ax_lexer *lexer = &p->lexer;
    if (ax_at(p, "COMMENT")) {
        skip_block(p, "ENDCOMMENT");
    } else if (ax_at(p, "TITLE")) {
        skip_to_line_end(lexer);
    } else if (ax_at(p, "REPRESENTS")) {
        skip(lexer, strspn(rest(lexer), " \t"));
        skip(lexer, strspn(rest(lexer), LETTERS DIGITS "_:[]"));
    } else {
        return ax_at(p, "UNITSON") || ax_at(p, "UNITSOFF");
    }
    return true;
}

static void classify_word(ax_parser *p)
{
    ax_token *token = &p->token;
    if (ax_at(p, "VERBATIM")) {
        int32_t start = p->lexer.next.offset;
        token->kind = AX_TOKEN_VERBATIM;
        token->text += token->length;
        token->length = skip_block(p, "ENDVERBATIM") - start;
    } else if (ax_at_any(p, keywords)) {
        token->kind = AX_TOKEN_KEYWORD;
    }
    for (const ax_define *define = p->defines; define && token->kind == AX_TOKEN_NAME;
         define = define->next) {
        if (ax_at(p, define->name)) {
            token->kind = AX_TOKEN_NUMBER;
            token->number = define->value;
            token->is_integer = true;
        }
    }
}

void ax_advance(ax_parser *p)
{
    while (p->status == AXIL_OK) {
        scan(p);
        if (p->token.kind != AX_TOKEN_NAME || p->lexer.language != AX_IN_NMODL)
            return;
        if (!skip_annotation(p)) {
            classify_word(p);
            return;
        }
    }
}

void ax_start_reading(ax_parser *p, ax_lexer lexer)
{
    p->lexer = lexer;
    ax_advance(p);
}

const char *ax_accept_unit(ax_parser *p)
{
    if (!ax_at(p, "("))
        return NULL;
    const char *text = rest(&p->lexer);
    size_t length = strcspn(text, ")\r\n");
    if (length >= bytes_left(&p->lexer) || text[length] != ')')
        ax_refuse(p, p->token.place, "this unit has no ')' on its line");
    skip(&p->lexer, length + 1);
    ax_advance(p);
    return ax_copy_span(p, text, length);
}
