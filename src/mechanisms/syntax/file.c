/* A file's top level, and the parser's entry points. */
#include "mechanisms/syntax/parser.h"

#include <string.h>

static const struct opening {
    const char *word, *second_word;
    ax_block_kind kind;
} openings[] = {{"INITIAL", NULL, AX_BLOCK_INITIAL},
                {"BREAKPOINT", NULL, AX_BLOCK_BREAKPOINT},
                {"NET_RECEIVE", NULL, AX_BLOCK_NET_RECEIVE},
                {"CONSTRUCTOR", NULL, AX_BLOCK_CONSTRUCTOR},
                {"DESTRUCTOR", NULL, AX_BLOCK_DESTRUCTOR},
                {"FUNCTION", NULL, AX_BLOCK_FUNCTION},
                {"PROCEDURE", NULL, AX_BLOCK_PROCEDURE},
                {"FUNCTION_TABLE", NULL, AX_BLOCK_FUNCTION_TABLE},
                {"DERIVATIVE", NULL, AX_BLOCK_DERIVATIVE},
                {"KINETIC", NULL, AX_BLOCK_KINETIC},
                {"LINEAR", NULL, AX_BLOCK_LINEAR},
                {"NONLINEAR", NULL, AX_BLOCK_NONLINEAR},
                {"BEFORE", "INITIAL", AX_BLOCK_BEFORE_INITIAL},
                {"BEFORE", "BREAKPOINT", AX_BLOCK_BEFORE_BREAKPOINT},
                {"BEFORE", "STEP", AX_BLOCK_BEFORE_STEP},
                {"AFTER", "INITIAL", AX_BLOCK_AFTER_INITIAL},
                {"AFTER", "SOLVE", AX_BLOCK_AFTER_SOLVE}};

static ax_code_block *add_block(ax_parser *p, ax_block_kind kind, ax_place place)
{
    ax_code_block *block = AX_NEW_NODE(p, ax_code_block);
    block->kind = kind;
    block->place = place;
    *p->ends.blocks = block;
    p->ends.blocks = &block->next;
    return block;
}

/* block = opening NAME? (arguments unit?)? ("SOLVEFOR" names)? body?, as far as its kind has them
 */
static void parse_block(ax_parser *p, ax_block_kind kind, ax_place place)
{
    ax_code_block *block = add_block(p, kind, place);
    p->block = kind;
    if (kind >= AX_BLOCK_FUNCTION) {
        ax_declaration *named = ax_parse_declared_name(p);
        block->name = named->name;
        if (kind == AX_BLOCK_FUNCTION)
            ax_add_local_names(p, named, false);
    }
    if (kind == AX_BLOCK_NET_RECEIVE ||
        (kind >= AX_BLOCK_FUNCTION && kind <= AX_BLOCK_FUNCTION_TABLE)) {
        block->arguments = ax_parse_arguments(p);
        ax_accept_unit(p);
        ax_add_local_names(p, block->arguments, false);
    }
    if (kind == AX_BLOCK_NET_RECEIVE) {
        static const ax_declaration flag = {.name = "flag"};
        ax_add_local_names(p, &flag, false);
        if (!block->arguments)
            ax_refuse(p, place, "NET_RECEIVE needs at least one argument, the weight");
    }
    if (kind >= AX_BLOCK_KINETIC && ax_accept(p, "SOLVEFOR"))
        block->solved_for = ax_parse_bare_names(p);
    if (kind != AX_BLOCK_FUNCTION_TABLE)
        block->body = ax_parse_body(p);
    p->locals = NULL;
}

static bool accept_block(ax_parser *p)
{
    const struct opening *end = openings + AX_COUNT_OF(openings), *first = openings;
    ax_place place = p->token.place;
    while (first < end && !ax_accept(p, first->word))
        first++;
    if (first == end)
        return false;
    for (const struct opening *o = first; o < end && strcmp(o->word, first->word) == 0; o++) {
        if (!o->second_word || ax_accept(p, o->second_word)) {
            parse_block(p, o->kind, place);
            return true;
        }
    }
    ax_refuse(p, place,
              "expected BEFORE INITIAL, AFTER INITIAL, BEFORE BREAKPOINT, AFTER SOLVE or "
              "BEFORE STEP");
    return true;
}

static void parse_outer_verbatim(ax_parser *p)
{
    ax_statement_list list = {0};
    p->block = AX_BLOCK_VERBATIM;
    ax_parse_verbatim(p, &list);
    if (list.first)
        add_block(p, AX_BLOCK_VERBATIM, list.first->place)->body = list.first;
}

/* plot = "PLOT" variable ("," variable)* "VS" variable */
static void skip_plot(ax_parser *p)
{
    do
        ax_parse_variable(p);
    while (ax_accept(p, ","));
    ax_expect(p, "VS");
    ax_parse_variable(p);
}

static void refuse_unknown_block(ax_parser *p)
{
    static const char *const unsupported[] = {"DISCRETE", "PARTIAL",     "MATCH", "TERMINAL",
                                              "STEPPED",  "MODEL_LEVEL", NULL};
    if (ax_at_any(p, unsupported))
        ax_refuse(p, p->token.place, "%.*s blocks are not supported", p->token.length,
                  p->token.text);
    else
        ax_refuse_token(p, "a block such as NEURON, PARAMETER, BREAKPOINT or PROCEDURE");
}

/* file = (declarations | block | VERBATIM | include | plot)* */
void ax_parse_top_level(ax_parser *p)
{
    while (p->token.kind != AX_TOKEN_END) {
        if (p->token.kind == AX_TOKEN_VERBATIM)
            parse_outer_verbatim(p);
        else if (ax_accept(p, "INCLUDE"))
            ax_parse_include(p);
        else if (ax_accept(p, "PLOT"))
            skip_plot(p);
        else if (!ax_accept_declarations(p) && !accept_block(p))
            refuse_unknown_block(p);
    }
}

axil_status ax_parse_nmodl(const char *path, const char *text, ax_arena *arena, ax_syntax *out,
                           axil_error **err)
{
    *out = (ax_syntax){0};
    ax_parser p = {.arena = arena, .err = err, .syntax = out};
    p.ends = (ax_list_ends){.ions = &out->ions,
                            .range = &out->range,
                            .global = &out->global,
                            .nonspecific_currents = &out->nonspecific_currents,
                            .electrode_currents = &out->electrode_currents,
                            .pointers = &out->pointers,
                            .randoms = &out->randoms,
                            .parameters = &out->parameters,
                            .assigned = &out->assigned,
                            .states = &out->states,
                            .constants = &out->constants,
                            .locals = &out->locals,
                            .blocks = &out->blocks};
    ax_lexer lexer = ax_add_source(&p, path, text);
    out->sources = lexer.next.source;
    ax_start_reading(&p, lexer);
    ax_parse_top_level(&p);
    if (p.status == AXIL_E_MEMORY)
        *out = (ax_syntax){.name = out->name};
    return p.status;
}

axil_status ax_parse_expression(const char *origin, const char *text, ax_arena *arena,
                                ax_expression **out, axil_error **err)
{
    ax_parser p = {.arena = arena, .err = err};
    ax_lexer lexer = ax_add_source(&p, origin, text);
    lexer.language = AX_IN_FORMULA;
    lexer.end = p.status == AXIL_OK ? (int32_t)strlen(text) : 0;
    ax_start_reading(&p, lexer);
    ax_expression *value = ax_parse_value(&p);
    if (p.token.kind != AX_TOKEN_END)
        ax_refuse_token(&p, "an operator");
    *out = p.status == AXIL_OK ? value : NULL;
    return p.status;
}
