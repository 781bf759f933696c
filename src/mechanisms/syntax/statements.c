/* The statements of a block of code. Each rule starts after its keyword. */
#include "mechanisms/syntax/parser.h"

#define IN(block) (1U << AX_BLOCK_##block)
#define ANYWHERE (~0U)

ax_statement *ax_add_statement(ax_parser *p, ax_statement_list *list, ax_statement_kind kind,
                               ax_place place)
{
    ax_statement *statement = AX_NEW_NODE(p, ax_statement);
    statement->kind = kind;
    statement->place = place;
    *(list->last ? &list->last->next : &list->first) = statement;
    list->last = statement;
    return statement;
}

void ax_nest_statements(ax_parser *p)
{
    if (++p->statement_depth >= AX_MAX_SYNTAX_DEPTH)
        ax_refuse(p, p->token.place, "statements are nested more than %d deep here",
                  AX_MAX_SYNTAX_DEPTH);
}

void ax_add_local_names(ax_parser *p, const ax_declaration *names, bool are_integers)
{
    ax_local_names *inner = AX_NEW_NODE(p, ax_local_names);
    *inner = (ax_local_names){names, are_integers, p->locals};
    p->locals = inner;
}

static ax_statement *parse_body_with(ax_parser *p, const ax_declaration *names, bool are_integers)
{
    const ax_local_names *outer = p->locals;
    ax_add_local_names(p, names, are_integers);
    ax_statement *body = ax_parse_body(p);
    p->locals = outer;
    return body;
}

static ax_expression *parse_in_parentheses(ax_parser *p)
{
    ax_expect(p, "(");
    ax_expression *value = ax_parse_value(p);
    ax_expect(p, ")");
    return value;
}

/* "LOCAL" locals */
static void parse_local(ax_parser *p, ax_statement *s)
{
    ax_parse_locals(p, &s->names);
    ax_add_local_names(p, s->names, false);
}

/* if = "if" "(" value ")" body ("else" (if | body))? */
static void parse_if(ax_parser *p, ax_statement *s)
{
    s->value = parse_in_parentheses(p);
    s->body = ax_parse_body(p);
    if (!ax_accept(p, "else") && !ax_accept(p, "ELSE"))
        return;
    ax_place place = p->token.place;
    if (!ax_accept(p, "if") && !ax_accept(p, "IF")) {
        s->otherwise = ax_parse_body(p);
        return;
    }
    s->otherwise = ax_add_statement(p, &(ax_statement_list){0}, AX_DO_IF, place);
    ax_nest_statements(p);
    parse_if(p, s->otherwise);
    p->statement_depth--;
}

/* "while" "(" value ")" body */
static void parse_while(ax_parser *p, ax_statement *s)
{
    s->value = parse_in_parentheses(p);
    s->body = ax_parse_body(p);
}

/* "FROM" NAME "=" index "TO" index ("BY" index)? body */
static void parse_from(ax_parser *p, ax_statement *s)
{
    s->names = ax_parse_declared_name(p);
    ax_expect(p, "=");
    s->value = ax_parse_index(p);
    ax_expect(p, "TO");
    s->limit = ax_parse_index(p);
    if (ax_accept(p, "BY"))
        s->stride = ax_parse_index(p);
    s->body = parse_body_with(p, s->names, true);
}

/* "SOLVE" NAME (("METHOD" | "STEADYSTATE") NAME)? ("IFERROR" body)?
 * A solver that fails ends the run, so the last part has no use. */
static void parse_solve(ax_parser *p, ax_statement *s)
{
    s->name = ax_expect_name(p);
    s->is_steady_state = ax_accept(p, "STEADYSTATE");
    if (s->is_steady_state || ax_accept(p, "METHOD"))
        s->method = ax_expect_name(p);
    if (ax_accept(p, "IFERROR"))
        ax_parse_body(p);
}

/* "TABLE" names? ("DEPEND" names)? "FROM" value "TO" value "WITH" COUNT */
static void parse_table(ax_parser *p, ax_statement *s)
{
    if (p->token.kind == AX_TOKEN_NAME)
        s->target = ax_parse_bare_names(p);
    if (ax_accept(p, "DEPEND"))
        s->products = ax_parse_bare_names(p);
    ax_expect(p, "FROM");
    s->value = ax_parse_value(p);
    ax_expect(p, "TO");
    s->limit = ax_parse_value(p);
    ax_expect(p, "WITH");
    s->count = ax_expect_count(p);
}

/* reactants = COUNT? variable ("+" COUNT? variable)* */
static ax_expression *parse_reactants(ax_parser *p)
{
    ax_expression *first = NULL, **end = &first;
    do {
        int32_t count = p->token.kind == AX_TOKEN_NUMBER ? ax_expect_count(p) : 1;
        ax_expression *reactant = ax_parse_variable(p);
        if (reactant->is_derivative)
            ax_refuse(p, reactant->place, "a derivative cannot be a reactant");
        reactant->number = count;
        *end = reactant;
        end = &reactant->next;
    } while (ax_accept(p, "+"));
    return first;
}

/* "~" reactants ("<->" reactants "(" value "," value ")" | ("->" | "<<") "(" value ")") */
static void parse_reaction(ax_parser *p, ax_statement *s)
{
    s->kind = AX_DO_REACTION;
    s->target = parse_reactants(p);
    if (ax_accept(p, "<->")) {
        s->products = parse_reactants(p);
        ax_expect(p, "(");
        s->value = ax_parse_value(p);
        ax_expect(p, ",");
        s->limit = ax_parse_value(p);
        ax_expect(p, ")");
        return;
    }
    if (ax_accept(p, "-")) {
        ax_expect(p, ">");
    } else if (ax_accept(p, "<")) {
        ax_expect(p, "<");
        s->kind = AX_DO_FLUX;
        if (s->target->next || s->target->number != 1)
            ax_refuse(p, s->target->place, "a flux goes into one state, without a count");
    } else {
        ax_refuse_token(p, "'<->', '->' or '<<'");
    }
    s->value = parse_in_parentheses(p);
}

/* "~" value "=" value, or a reaction */
static void parse_equation(ax_parser *p, ax_statement *s)
{
    if (p->block == AX_BLOCK_KINETIC) {
        parse_reaction(p, s);
        return;
    }
    if (ax_at(p, "+"))
        ax_refuse(p, s->place, "'~+' is not supported; write each equation whole after '~'");
    s->target = ax_parse_value(p);
    ax_expect(p, "=");
    s->value = ax_parse_value(p);
}

/* "CONSERVE" reactants "=" value */
static void parse_conserve(ax_parser *p, ax_statement *s)
{
    s->target = parse_reactants(p);
    ax_expect(p, "=");
    s->value = ax_parse_value(p);
}

static bool comma_follows(const ax_parser *p)
{
    ax_parser ahead = *p;
    ahead.err = NULL;
    ax_advance(&ahead);
    return ax_at(&ahead, ",");
}

/* ("COMPARTMENT" | "LONGITUDINAL_DIFFUSION") (NAME ",")? value "{" NAME+ "}" */
static void parse_compartment(ax_parser *p, ax_statement *s)
{
    if (comma_follows(p)) {
        s->names = ax_parse_declared_name(p);
        ax_expect(p, ",");
    }
    s->value = ax_parse_value(p);
    ax_place opening = p->token.place;
    ax_expect(p, "{");
    s->target = ax_parse_bare_name(p);
    for (ax_expression *last = s->target; ax_inside_braces(p, opening); last = last->next)
        last->next = ax_parse_bare_name(p);
}

/* watch = "(" value ("<" | ">") value ")" number */
static void parse_watch(ax_parser *p, ax_statement *s)
{
    s->value = parse_in_parentheses(p);
    if (s->value->kind != AX_SYNTAX_LESS && s->value->kind != AX_SYNTAX_GREATER)
        ax_refuse(p, s->value->place, "WATCH needs a comparison with '<' or '>'");
    ax_place place = p->token.place;
    s->limit = ax_new_number(p, place, ax_expect_number(p));
}

/* "FOR_NETCONS" arguments body */
static void parse_for_netcons(ax_parser *p, ax_statement *s)
{
    s->names = ax_parse_arguments(p);
    s->body = parse_body_with(p, s->names, false);
}

/* "INITIAL" body */
static void parse_initial(ax_parser *p, ax_statement *s)
{
    s->body = ax_parse_body(p);
}

static const struct rule {
    const char *word;
    void (*parse)(ax_parser *p, ax_statement *s);
    ax_statement_kind kind;
    unsigned blocks;
    const char *blocks_text;
} rules[] = {
    {"LOCAL", parse_local, AX_DO_LOCAL, ANYWHERE, ""},
    {"if", parse_if, AX_DO_IF, ANYWHERE, ""},
    {"IF", parse_if, AX_DO_IF, ANYWHERE, ""},
    {"while", parse_while, AX_DO_WHILE, ANYWHERE, ""},
    {"WHILE", parse_while, AX_DO_WHILE, ANYWHERE, ""},
    {"FROM", parse_from, AX_DO_FROM, ANYWHERE, ""},
    {"SOLVE", parse_solve, AX_DO_SOLVE, ANYWHERE, ""},
    {"TABLE", parse_table, AX_DO_TABLE, IN(FUNCTION) | IN(PROCEDURE), "FUNCTION and PROCEDURE"},
    {"~", parse_equation, AX_DO_EQUATION, IN(KINETIC) | IN(LINEAR) | IN(NONLINEAR),
     "KINETIC, LINEAR and NONLINEAR"},
    {"CONSERVE", parse_conserve, AX_DO_CONSERVE, IN(KINETIC), "KINETIC"},
    {"COMPARTMENT", parse_compartment, AX_DO_COMPARTMENT, IN(KINETIC), "KINETIC"},
    {"LONGITUDINAL_DIFFUSION", parse_compartment, AX_DO_DIFFUSION, IN(KINETIC), "KINETIC"},
    {"WATCH", parse_watch, AX_DO_WATCH, IN(NET_RECEIVE), "NET_RECEIVE"},
    {"FOR_NETCONS", parse_for_netcons, AX_DO_FOR_NETCONS, IN(NET_RECEIVE), "NET_RECEIVE"},
    {"INITIAL", parse_initial, AX_DO_INITIAL, IN(NET_RECEIVE), "NET_RECEIVE"}};

static bool accept_keyword_statement(ax_parser *p, ax_statement_list *list)
{
    for (const struct rule *rule = rules; rule < rules + AX_COUNT_OF(rules); rule++) {
        if (!ax_at(p, rule->word))
            continue;
        if (!(rule->blocks & 1U << p->block))
            ax_refuse(p, p->token.place, "'%s' is accepted only in %s blocks", rule->word,
                      rule->blocks_text);
        do {
            ax_statement *statement = ax_add_statement(p, list, rule->kind, p->token.place);
            ax_advance(p);
            rule->parse(p, statement);
        } while (rule->kind == AX_DO_WATCH && ax_at(p, ","));
        return true;
    }
    return false;
}

/* hint = "CONDUCTANCE" NAME ("USEION" NAME)? | "MUTEXLOCK" | "MUTEXUNLOCK" | "PROTECT"
 * They help NEURON's translator and threads, and do not change what a mechanism means. */
static bool accept_hint(ax_parser *p)
{
    if (!ax_accept(p, "CONDUCTANCE"))
        return ax_accept(p, "MUTEXLOCK") || ax_accept(p, "MUTEXUNLOCK") || ax_accept(p, "PROTECT");
    ax_expect_name(p);
    if (ax_accept(p, "USEION"))
        ax_expect_name(p);
    return true;
}

/* simple = call | variable "=" value */
static void parse_simple(ax_parser *p, ax_statement_list *list)
{
    static const char *const unsupported[] = {"LAG",  "MATCH", "FORALL", "SENS",
                                              "PUTQ", "GETQ",  "RESET",  NULL};
    ax_token first = p->token;
    bool is_unsupported = ax_at_any(p, unsupported);
    ax_expression *named = first.kind == AX_TOKEN_NAME ? ax_parse_variable_or_call(p) : NULL;
    if (named && named->kind == AX_SYNTAX_CALL) {
        ax_add_statement(p, list, AX_DO_CALL, first.place)->value = named;
    } else if (is_unsupported && !ax_at(p, "=")) {
        ax_refuse(p, first.place, "%.*s statements are not supported", first.length, first.text);
    } else if (named) {
        ax_statement *assignment = ax_add_statement(p, list, AX_DO_ASSIGN, first.place);
        ax_expect(p, "=");
        assignment->target = named;
        assignment->value = ax_parse_value(p);
    } else {
        ax_refuse_token(p, "a statement or '}'");
    }
}

/* statement = VERBATIM | body | hint | KEYWORD ... | simple */
static void parse_statement(ax_parser *p, ax_statement_list *list)
{
    if (p->token.kind == AX_TOKEN_VERBATIM) {
        ax_parse_verbatim(p, list);
    } else if (ax_at(p, "{")) {
        ax_statement *block = ax_add_statement(p, list, AX_DO_BLOCK, p->token.place);
        block->body = ax_parse_body(p);
    } else if (!accept_hint(p) && !accept_keyword_statement(p, list)) {
        parse_simple(p, list);
    }
}

/* body = "{" statement* "}" */
ax_statement *ax_parse_body(ax_parser *p)
{
    ax_statement_list list = {0};
    const ax_local_names *outer = p->locals;
    ax_place opening = p->token.place;
    ax_nest_statements(p);
    ax_expect(p, "{");
    while (ax_inside_braces(p, opening))
        parse_statement(p, &list);
    p->statement_depth--;
    p->locals = outer;
    return list.first;
}
