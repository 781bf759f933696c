/* Turns the C of a VERBATIM block into ordinary statements, if it is no more than NMODL could say.
 *
 * A copy of the parser reads it, without messages. Any failure there means real C. */
#include "mechanisms/syntax/parser.h"

#include <string.h>

// clang-format off
static const char *const pure_functions[] = {
    "acos", "asin", "atan", "atan2", "ceil", "cos", "cosh", "erf", "exp", "fabs", "floor", "fmod",
    "log", "log10", "nrn_ghk", "pow", "sin", "sinh", "sqrt", "tan", "tanh", NULL};
// clang-format on

static const struct {
    const char *sign;
    ax_expression_kind kind;
    bool by_one;
} updates[] = {{"+=", AX_SYNTAX_ADD, false},      {"-=", AX_SYNTAX_SUBTRACT, false},
               {"*=", AX_SYNTAX_MULTIPLY, false}, {"/=", AX_SYNTAX_DIVIDE, false},
               {"++", AX_SYNTAX_ADD, true},       {"--", AX_SYNTAX_SUBTRACT, true}};

/* Bounds the search for a name, which would otherwise make the time quadratic. */
enum { MOST_LOCALS_SEARCHED = 2000 };

static void parse_statement(ax_parser *p, ax_statement_list *list);

static void give_up(ax_parser *p)
{
    ax_refuse(p, p->token.place, "real C");
}

static const ax_local_names *find_local(ax_parser *p, const char *name)
{
    int n_searched = 0;
    for (const ax_local_names *scope = p->locals; scope && p->status == AXIL_OK;
         scope = scope->outer) {
        for (const ax_declaration *local = scope->names; local; local = local->next) {
            if (strcmp(local->name, name) == 0)
                return scope;
            if (++n_searched > MOST_LOCALS_SEARCHED) {
                give_up(p);
                break;
            }
        }
    }
    return NULL;
}

bool ax_translate_c_name(ax_parser *p, ax_expression *variable)
{
    if (p->status != AXIL_OK)
        return false;
    bool says_local = strncmp(variable->name, "_l", 2) == 0;
    const char *name = variable->name + (says_local ? 2 : 0);
    const ax_local_names *scope = says_local ? find_local(p, name) : NULL;
    /* NEURON's internal names start or end with an underscore. */
    bool is_internal = !says_local && (name[0] == '_' || name[strlen(name) - 1] == '_');
    if (says_local ? !scope : is_internal && strcmp(name, "cvode_active_") != 0)
        give_up(p);
    variable->skips_locals = !says_local;
    variable->name = name;
    return scope && scope->are_integers;
}

void ax_check_c_function(ax_parser *p, const ax_expression *call)
{
    for (const char *const *name = pure_functions; *name; name++)
        if (strcmp(*name, call->name) == 0)
            return;
    give_up(p);
}

/* Skips to the end of a parenthesis that is open, over anything that has no effect. */
static void skip_arguments(ax_parser *p)
{
    static const char *const effects[] = {"=", "++", "--", "+=", "-=", "*=", "/=", ";", "#", NULL};
    for (int n_open = 1; n_open > 0 && p->status == AXIL_OK;) {
        bool may_act = p->token.kind == AX_TOKEN_NAME && !ax_at_any(p, pure_functions);
        n_open += ax_at(p, "(") - ax_at(p, ")");
        if (p->token.kind == AX_TOKEN_END || ax_at_any(p, effects))
            give_up(p);
        ax_advance(p);
        if (may_act && ax_at(p, "("))
            give_up(p);
    }
}

/* prototype = "extern" (NAME | "*")+ "(" ... ")" ";" */
static void skip_prototype(ax_parser *p)
{
    while (p->token.kind == AX_TOKEN_NAME || ax_at(p, "*"))
        ax_advance(p);
    ax_expect(p, "(");
    skip_arguments(p);
    ax_expect(p, ";");
}

/* label = "static" "const"? "char" ("*" | "const")* NAME ("[" "]")? "=" STRING+ ";" */
static void skip_label(ax_parser *p)
{
    ax_accept(p, "const");
    ax_expect(p, "char");
    while (ax_at(p, "*") || ax_at(p, "const"))
        ax_advance(p);
    ax_expect_name(p);
    if (ax_accept(p, "["))
        ax_expect(p, "]");
    ax_expect(p, "=");
    while (p->token.kind == AX_TOKEN_STRING)
        ax_advance(p);
    ax_expect(p, ";");
}

/* nothing = prototype | label | ";" */
static bool accept_nothing(ax_parser *p)
{
    if (ax_accept(p, "extern"))
        skip_prototype(p);
    else if (ax_accept(p, "static"))
        skip_label(p);
    else
        return ax_accept(p, ";");
    return true;
}

/* print = ("printf" "(" | ("fprintf" | "fflush") "(" ("stdout" | "stderr" | "NULL")) ... ")" ";" */
static void parse_print(ax_parser *p, ax_statement *s)
{
    bool names_a_stream = !ax_at(p, "printf");
    s->value = ax_new_expression(p, AX_SYNTAX_CALL, s->place, NULL, NULL);
    s->value->name = "printf";
    ax_advance(p);
    ax_expect(p, "(");
    if (names_a_stream && !ax_accept(p, "stdout") && !ax_accept(p, "NULL"))
        ax_expect(p, "stderr");
    skip_arguments(p);
    ax_expect(p, ";");
}

/* stop = ("hoc_execerror" | "exit" | "abort") "(" ... ")" ";" */
static void parse_stop(ax_parser *p, ax_statement *s)
{
    s->value = ax_new_expression(p, AX_SYNTAX_CALL, s->place, NULL, NULL);
    s->value->name = "hoc_execerror";
    ax_advance(p);
    ax_expect(p, "(");
    skip_arguments(p);
    ax_expect(p, ";");
}

/* return = "return" value? ";" */
static void parse_return(ax_parser *p, ax_statement *s)
{
    if (!ax_at(p, ";"))
        s->value = ax_parse_value(p);
    ax_expect(p, ";");
}

/* branch = "{" statement* "}" | statement */
static ax_statement *parse_branch(ax_parser *p)
{
    ax_statement_list list = {0};
    ax_place opening = p->token.place;
    ax_nest_statements(p);
    if (ax_accept(p, "{"))
        while (ax_inside_braces(p, opening))
            parse_statement(p, &list);
    else
        parse_statement(p, &list);
    p->statement_depth--;
    return list.first;
}

/* if = "if" "(" value ")" branch ("else" branch)? */
static void parse_if(ax_parser *p, ax_statement *s)
{
    ax_expect(p, "(");
    s->value = ax_parse_value(p);
    ax_expect(p, ")");
    s->body = parse_branch(p);
    if (ax_accept(p, "else"))
        s->otherwise = parse_branch(p);
}

/* Reads the target a second time, since the compiler needs a tree without shared nodes. */
static ax_expression *reread_variable(ax_parser *p, ax_lexer lexer, ax_token token)
{
    ax_lexer resumed_lexer = p->lexer;
    ax_token resumed_token = p->token;
    p->lexer = lexer;
    p->token = token;
    ax_expression *variable = ax_parse_variable(p);
    p->lexer = resumed_lexer;
    if (p->status == AXIL_OK)
        p->token = resumed_token;
    return variable;
}

static int next_update(const ax_parser *p)
{
    for (int i = 0; i < AX_COUNT_OF(updates); i++)
        if (ax_at(p, updates[i].sign))
            return i;
    return -1;
}

static void parse_assigned_value(ax_parser *p, ax_statement *s)
{
    ax_expect(p, "=");
    if (p->token.kind == AX_TOKEN_NAME && strncmp(p->token.text, "_ion_", 5) == 0) {
        const char *name = ax_expect_name(p);
        s->kind = AX_DO_READ_ION;
        s->name = *name ? name + 5 : name;
    } else {
        s->value = ax_parse_value(p);
    }
}

/* assignment = (variable "=" (ION_NAME | value) | variable UPDATE value | variable STEP |
 *               STEP variable) ";" */
static void parse_assignment(ax_parser *p, ax_statement *s)
{
    int update = next_update(p);
    bool is_prefix = update >= 0 && updates[update].by_one;
    if (is_prefix)
        ax_advance(p);
    ax_lexer lexer = p->lexer;
    ax_token token = p->token;
    s->target = ax_parse_variable(p);
    if (((ax_expression_node *)s->target)->is_integer)
        give_up(p);
    if (!is_prefix)
        update = next_update(p);
    if (update < 0 || p->status != AXIL_OK) {
        parse_assigned_value(p, s);
    } else {
        ax_expression *old = reread_variable(p, lexer, token);
        if (!is_prefix)
            ax_advance(p);
        ax_expression *change =
            updates[update].by_one ? ax_new_number(p, s->place, 1) : ax_parse_value(p);
        s->value = ax_new_expression(p, updates[update].kind, s->place, old, change);
    }
    ax_expect(p, ";");
}

/* statement = nothing | print | stop | return | "break" ";" | if | "{" statement* "}" | assignment
 */
static void parse_statement(ax_parser *p, ax_statement_list *list)
{
    static const char *const printers[] = {"printf", "fprintf", "fflush", NULL};
    static const char *const stoppers[] = {"hoc_execerror", "exit", "abort", NULL};
    ax_place place = p->token.place;
    if (accept_nothing(p))
        return;
    if (p->block == AX_BLOCK_VERBATIM) {
        give_up(p);
    } else if (ax_at_any(p, printers)) {
        parse_print(p, ax_add_statement(p, list, AX_DO_CALL, place));
    } else if (ax_at_any(p, stoppers)) {
        parse_stop(p, ax_add_statement(p, list, AX_DO_CALL, place));
    } else if (ax_accept(p, "return")) {
        parse_return(p, ax_add_statement(p, list, AX_DO_RETURN, place));
    } else if (ax_accept(p, "break")) {
        ax_add_statement(p, list, AX_DO_BREAK, place);
        ax_expect(p, ";");
    } else if (ax_accept(p, "if")) {
        parse_if(p, ax_add_statement(p, list, AX_DO_IF, place));
    } else if (ax_at(p, "{")) {
        ax_statement *block = ax_add_statement(p, list, AX_DO_BLOCK, place);
        block->body = parse_branch(p);
    } else {
        parse_assignment(p, ax_add_statement(p, list, AX_DO_ASSIGN, place));
    }
}

void ax_parse_verbatim(ax_parser *p, ax_statement_list *list)
{
    ax_token block = p->token;
    ax_place start = block.place;
    start.offset += (int32_t)strlen("VERBATIM");
    p->syntax->has_verbatim = true;

    ax_parser c = *p;
    c.err = NULL;
    ax_statement_list translated = {0};
    ax_start_reading(&c, (ax_lexer){AX_IN_C, start, start.offset + block.length});
    while (c.token.kind != AX_TOKEN_END)
        parse_statement(&c, &translated);

    if (c.status == AXIL_E_MEMORY) {
        ax_stop_for_memory(p);
    } else if (c.status != AXIL_OK) {
        ax_statement *foreign = ax_add_statement(p, list, AX_DO_FOREIGN, c.refused_at);
        foreign->name = ax_copy_span(p, block.text, (size_t)block.length);
    } else if (translated.first) {
        *(list->last ? &list->last->next : &list->first) = translated.first;
        list->last = translated.last;
    }
    ax_advance(p);
}
