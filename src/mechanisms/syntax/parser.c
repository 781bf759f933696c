/* The steps that all grammar rules are made of. */
#include "mechanisms/syntax/parser.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

enum { LONGEST_CAUSE = 512, LONGEST_QUOTE = 40, LARGEST_COUNT = 10000000 };

void ax_refuse(ax_parser *p, ax_place place, const char *format, ...)
{
    if (p->status != AXIL_OK)
        return;
    char cause[LONGEST_CAUSE];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);
    ax_make_harmless(cause);
    p->status = ax_fail_at(p->err, place, "%s", cause);
    p->refused_at = place;
    p->token.kind = AX_TOKEN_END;
}

void ax_refuse_token(ax_parser *p, const char *expected)
{
    ax_token token = p->token;
    if (token.kind == AX_TOKEN_END)
        ax_refuse(p, token.place, "expected %s, but the %s ends here", expected,
                  p->lexer.language == AX_IN_FORMULA ? "formula" : "file");
    else if (token.kind == AX_TOKEN_VERBATIM)
        ax_refuse(p, token.place, "expected %s, but found VERBATIM", expected);
    else
        ax_refuse(p, token.place, "expected %s, but found %s'%.*s'", expected,
                  token.kind == AX_TOKEN_KEYWORD ? "the keyword " : "",
                  AX_MIN(token.length, LONGEST_QUOTE), token.text);
}

void ax_stop_for_memory(ax_parser *p)
{
    if (p->status == AXIL_OK)
        p->status = ax_out_of_memory(p->err);
    p->token.kind = AX_TOKEN_END;
}

void *ax_new_node(ax_parser *p, size_t bytes)
{
    void *node = ax_arena_array(p->arena, 1, bytes, _Alignof(ax_parser));
    if (node)
        return node;
    ax_stop_for_memory(p);
    return memset(&p->spare, 0, sizeof p->spare);
}

const char *ax_copy_span(ax_parser *p, const char *text, size_t length)
{
    char *copy = AX_NEW(p->arena, char, (int64_t)length + 1);
    if (copy)
        return memcpy(copy, text, length);
    ax_stop_for_memory(p);
    return "";
}

ax_lexer ax_add_source(ax_parser *p, const char *path, const char *text)
{
    size_t length = strlen(text);
    if (length > AX_MAX_SOURCE_BYTES) {
        ax_refuse(p, (ax_place){0}, "%s has %zu bytes; at most %d are accepted",
                  path ? path : "the formula", length, AX_MAX_SOURCE_BYTES);
        length = 0;
    }
    ax_source *source = AX_NEW_NODE(p, ax_source);
    source->path = path ? ax_copy_span(p, path, strlen(path)) : NULL;
    source->text = ax_copy_span(p, text, length);
    if (p->ends.last_source)
        p->ends.last_source->next = source;
    p->ends.last_source = source;
    /* Old editors end a file with ^Z or ^D, and may leave rubbish after it. */
    return (ax_lexer){.next = {source, 0, 1}, .end = (int32_t)strcspn(source->text, "\x1a\x04")};
}

bool ax_at(const ax_parser *p, const char *word)
{
    const ax_token *token = &p->token;
    bool is_word = token->kind == AX_TOKEN_NAME || token->kind == AX_TOKEN_KEYWORD ||
                   token->kind == AX_TOKEN_SIGN;
    return is_word && strncmp(token->text, word, (size_t)token->length) == 0 &&
           word[token->length] == '\0';
}

bool ax_at_any(const ax_parser *p, const char *const *words)
{
    while (*words && !ax_at(p, *words))
        words++;
    return *words != NULL;
}

bool ax_accept(ax_parser *p, const char *word)
{
    if (!ax_at(p, word))
        return false;
    ax_advance(p);
    return true;
}

void ax_expect(ax_parser *p, const char *word)
{
    if (ax_accept(p, word))
        return;
    char quoted[LONGEST_QUOTE];
    (void)snprintf(quoted, sizeof quoted, "'%s'", word);
    ax_refuse_token(p, quoted);
}

bool ax_inside_braces(ax_parser *p, ax_place opening)
{
    if (p->token.kind != AX_TOKEN_END)
        return !ax_accept(p, "}");
    ax_refuse(p, opening, "this '{' has no '}'");
    return false;
}

const char *ax_expect_name(ax_parser *p)
{
    if (p->token.kind != AX_TOKEN_NAME) {
        ax_refuse_token(p, "a name");
        return "";
    }
    const char *name = ax_copy_span(p, p->token.text, (size_t)p->token.length);
    ax_advance(p);
    return name;
}

/* number = "-"? NUMBER */
double ax_expect_number(ax_parser *p)
{
    bool is_negative = ax_accept(p, "-");
    if (p->token.kind != AX_TOKEN_NUMBER)
        ax_refuse_token(p, "a number");
    double number = p->token.number;
    ax_advance(p);
    return is_negative ? -number : number;
}

int32_t ax_expect_count(ax_parser *p)
{
    ax_token token = p->token;
    if (token.kind != AX_TOKEN_NUMBER || !token.is_integer || token.number < 1 ||
        token.number > LARGEST_COUNT) {
        ax_refuse_token(p, "a whole number from 1 to 10000000");
        return 1;
    }
    ax_advance(p);
    return (int32_t)token.number;
}
