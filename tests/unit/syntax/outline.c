#include "outline.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "runner.h"

enum { TEXT_BYTES = 1 << 20 };

static char outline[TEXT_BYTES];
static size_t outline_length;
static ax_arena arena;
static ax_syntax syntax;

AX_PRINTF(1, 2) static void put(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    /* NOLINTBEGIN(clang-analyzer-valist.Uninitialized): wrong where a file is built twice. */
    int length =
        vsnprintf(outline + outline_length, TEXT_BYTES - outline_length, format, arguments);
    /* NOLINTEND(clang-analyzer-valist.Uninitialized) */
    va_end(arguments);
    outline_length = AX_MIN(outline_length + (size_t)length, TEXT_BYTES - 1);
}

static void put_expressions(const ax_expression *e);

static void put_expression(const ax_expression *e)
{
    static const char *const signs[] = {"",  "",  "",  "",   "-", "!",  "int", "+",  "-",  "*",
                                        "/", "^", "<", "<=", ">", ">=", "==",  "!=", "&&", "||"};
    if (e->kind == AX_SYNTAX_NUMBER) {
        put("%g", e->number);
    } else if (e->kind == AX_SYNTAX_STRING) {
        put("\"%s\"", e->name);
    } else if (e->kind == AX_SYNTAX_NAME) {
        if (e->number != 0)
            put("%g ", e->number);
        put("%s%s%s", e->name, e->is_derivative ? "'" : "", e->left ? "[" : "");
        put_expressions(e->left);
        put("%s", e->left ? "]" : "");
    } else if (e->right) {
        put("(");
        put_expression(e->left);
        put("%s", signs[e->kind]);
        put_expression(e->right);
        put(")");
    } else {
        put("%s(", e->kind == AX_SYNTAX_CALL ? e->name : signs[e->kind]);
        put_expressions(e->left);
        put(")");
    }
}

static void put_expressions(const ax_expression *e)
{
    for (; e; e = e->next) {
        put_expression(e);
        put("%s", e->next ? "," : "");
    }
}

static void put_names(const ax_declaration *names)
{
    for (const ax_declaration *d = names; d; d = d->next) {
        put("%s%s", d == names ? " " : ",", d->name);
        if (d->n_elements > 0)
            put("[%d]", d->n_elements);
    }
}

static void put_body(const ax_statement *s);

static void put_statement(const ax_statement *s)
{
    static const char *const kinds[] = {
        "set",     "call",     "local",  "block", "if",       "while",       "from",      "solve",
        "table",   "equation", "react",  "flux",  "conserve", "compartment", "diffusion", "watch",
        "netcons", "initial",  "return", "break", "ion",      "foreign"};
    const ax_expression *parts[] = {s->target, s->products, s->value, s->limit, s->stride};
    put("%s", kinds[s->kind]);
    if (s->kind == AX_DO_FOREIGN) {
        put(" %d", s->place.line);
        return;
    }
    put_names(s->names);
    for (int i = 0; i < AX_COUNT_OF(parts); i++) {
        put("%s", parts[i] ? " " : "");
        put_expressions(parts[i]);
    }
    if (s->name)
        put(" %s", s->name);
    if (s->method)
        put(" %s%s", s->is_steady_state ? "steady " : "", s->method);
    if (s->count > 0)
        put(" %d", s->count);
    if (s->body || s->otherwise)
        put_body(s->body);
    if (s->otherwise)
        put_body(s->otherwise);
}

static void put_statements(const ax_statement *s)
{
    for (; s; s = s->next) {
        put_statement(s);
        put("%s", s->next ? "; " : "");
    }
}

static void put_body(const ax_statement *s)
{
    put(" {");
    put_statements(s);
    put("}");
}

/* After a failure, the outline is the message. */
static bool parse(const char *path, const char *text)
{
    axil_error *error = NULL;
    ax_arena_release(&arena);
    outline_length = 0;
    axil_status status = ax_parse_nmodl(path, text, &arena, &syntax, &error);
    ck_assert_int_eq(status, error ? AXIL_E_INPUT : AXIL_OK);
    put("%s", axil_error_message(error));
    axil_error_destroy(error);
    return status == AXIL_OK;
}

const ax_syntax *parsed(const char *path, const char *text)
{
    ck_assert_msg(parse(path, text), "%s", outline);
    return &syntax;
}

const char *outline_of_path(const char *path, const char *text)
{
    if (!parse(path, text))
        return outline;
    for (const ax_code_block *block = syntax.blocks; block; block = block->next) {
        put("%s", block->name ? block->name : "block");
        put_names(block->arguments);
        put("%s", block->solved_for ? " for " : "");
        put_expressions(block->solved_for);
        put_body(block->body);
        put("%s", block->next ? " " : "");
    }
    return outline;
}

const char *outline_of_file(const char *text)
{
    return outline_of_path("a.mod", text);
}

const char *outline_of_body(const char *opening, const char *statements)
{
    static char text[TEXT_BYTES];
    ck_assert_int_lt(snprintf(text, sizeof text, "%s { %s\n}", opening, statements), TEXT_BYTES);
    if (parse("a.mod", text))
        put_statements(syntax.blocks->body);
    return outline;
}

const char *repeated(const char *before, const char *unit, int count, const char *after)
{
    static char text[TEXT_BYTES];
    ck_assert_uint_lt(strlen(before) + strlen(unit) * (size_t)count + strlen(after), TEXT_BYTES);
    char *end = stpcpy(text, before);
    for (int i = 0; i < count; i++)
        end = stpcpy(end, unit);
    stpcpy(end, after);
    return text;
}
