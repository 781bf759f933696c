/* The blocks that declare names, and DEFINE. */
#include "mechanisms/syntax/parser.h"

#include <math.h>
#include <string.h>

ax_declaration *ax_parse_declared_name(ax_parser *p)
{
    ax_declaration *declared = AX_NEW_NODE(p, ax_declaration);
    *declared = (ax_declaration){.place = p->token.place, .low = -INFINITY, .high = INFINITY};
    declared->name = ax_expect_name(p);
    return declared;
}

static ax_declaration **append(ax_declaration **end, ax_declaration *declared)
{
    *end = declared;
    return &declared->next;
}

/* names = NAME ("," NAME)* */
static ax_declaration **parse_names(ax_parser *p, ax_declaration **end)
{
    do
        end = append(end, ax_parse_declared_name(p));
    while (ax_accept(p, ","));
    return end;
}

/* sized = NAME ("[" COUNT "]")? */
static ax_declaration *parse_sized_name(ax_parser *p)
{
    ax_declaration *declared = ax_parse_declared_name(p);
    if (ax_accept(p, "[")) {
        declared->n_elements = ax_expect_count(p);
        ax_expect(p, "]");
    }
    return declared;
}

/* locals = sized ("," sized)* */
ax_declaration **ax_parse_locals(ax_parser *p, ax_declaration **end)
{
    do
        end = append(end, parse_sized_name(p));
    while (ax_accept(p, ","));
    return end;
}

/* arguments = "(" (NAME unit? ("," NAME unit?)*)? ")" */
ax_declaration *ax_parse_arguments(ax_parser *p)
{
    ax_declaration *first = NULL, **end = &first;
    ax_expect(p, "(");
    if (ax_accept(p, ")"))
        return NULL;
    do {
        ax_declaration *argument = ax_parse_declared_name(p);
        argument->unit = ax_accept_unit(p);
        end = append(end, argument);
    } while (ax_accept(p, ","));
    ax_expect(p, ")");
    return first;
}

static void parse_given_value(ax_parser *p, ax_declaration *declared)
{
    declared->has_value = true;
    declared->value = ax_expect_number(p);
}

/* limits = "<" number "," number ">"
 * tolerance = "<" number ">", which only a variable step would use */
static void accept_limits(ax_parser *p, ax_declaration *declared)
{
    if (!ax_accept(p, "<"))
        return;
    double first = ax_expect_number(p);
    if (ax_accept(p, ",")) {
        declared->low = first;
        declared->high = ax_expect_number(p);
    }
    ax_expect(p, ">");
}

/* parameter = sized ("=" number)? unit? limits? */
static void parse_parameter(ax_parser *p)
{
    ax_declaration *declared = parse_sized_name(p);
    if (ax_accept(p, "="))
        parse_given_value(p, declared);
    declared->unit = ax_accept_unit(p);
    accept_limits(p, declared);
    p->ends.parameters = append(p->ends.parameters, declared);
}

/* variable = sized ("FROM" number "TO" number ("WITH" number)?)? ("START" number)? unit?
 *            tolerance?
 * NEURON does not enforce the range. */
static ax_declaration *parse_variable(ax_parser *p)
{
    ax_declaration *declared = parse_sized_name(p);
    if (ax_at(p, "'"))
        ax_refuse(p, declared->place, "derivatives cannot be declared; declare the state %s alone",
                  declared->name);
    if (ax_accept(p, "FROM")) {
        ax_expect_number(p);
        ax_expect(p, "TO");
        ax_expect_number(p);
        if (ax_accept(p, "WITH"))
            ax_expect_number(p);
    }
    if (ax_accept(p, "START"))
        parse_given_value(p, declared);
    declared->unit = ax_accept_unit(p);
    accept_limits(p, declared);
    return declared;
}

static void parse_assigned(ax_parser *p)
{
    p->ends.assigned = append(p->ends.assigned, parse_variable(p));
}

static void parse_state(ax_parser *p)
{
    p->ends.states = append(p->ends.states, parse_variable(p));
}

/* independent = "SWEEP"? variable
 * It is t, whatever the file says. */
static void parse_independent(ax_parser *p)
{
    ax_accept(p, "SWEEP");
    parse_variable(p);
}

/* constant = NAME "=" number unit? */
static void parse_constant(ax_parser *p)
{
    ax_declaration *declared = ax_parse_declared_name(p);
    ax_expect(p, "=");
    parse_given_value(p, declared);
    declared->unit = ax_accept_unit(p);
    p->ends.constants = append(p->ends.constants, declared);
}

static const char *expect_unit(ax_parser *p)
{
    const char *text = ax_accept_unit(p);
    if (!text)
        ax_refuse_token(p, "a unit in parentheses");
    return text ? text : "";
}

/* Definitions are searched one by one, so their number is bounded. */
static void count_definition(ax_parser *p)
{
    if (++p->n_definitions > AX_MAX_DEFINITIONS)
        ax_refuse(p, p->token.place, "a file may define at most %d units and DEFINE names",
                  AX_MAX_DEFINITIONS);
}

/* unit_definition = unit "=" unit */
static void parse_unit_definition(ax_parser *p)
{
    count_definition(p);
    const char *name = expect_unit(p);
    ax_expect(p, "=");
    ax_quantity meaning = ax_evaluate_unit(expect_unit(p), p->units);
    ax_unit_definition *definition = AX_NEW_NODE(p, ax_unit_definition);
    *definition = (ax_unit_definition){name, meaning, p->units};
    p->units = definition;
}

static ax_quantity expect_known_unit(ax_parser *p, const char **text)
{
    ax_place place = p->token.place;
    *text = expect_unit(p);
    ax_quantity quantity = ax_evaluate_unit(*text, p->status == AXIL_OK ? p->units : NULL);
    if (quantity.unknown)
        ax_refuse(p, place, "the unit '%.*s' is not known; define it earlier in a UNITS block",
                  quantity.unknown_length, quantity.unknown);
    return quantity;
}

/* ratio = unit ("-" ">")? unit */
static void parse_ratio(ax_parser *p, ax_declaration *declared)
{
    ax_place place = p->token.place;
    const char *text = NULL;
    ax_quantity measured = expect_known_unit(p, &text);
    if (ax_accept(p, "-"))
        ax_expect(p, ">");
    ax_quantity unit = expect_known_unit(p, &declared->unit);
    declared->has_value = true;
    declared->value = measured.factor / unit.factor;
    if (memcmp(measured.powers, unit.powers, sizeof unit.powers) != 0)
        ax_refuse(p, place, "(%s) cannot be expressed in (%s): their dimensions differ", text,
                  declared->unit);
    if (!isnormal(declared->value))
        ax_refuse(p, place, "(%s) in (%s) is too large or too small", text, declared->unit);
}

/* units_entry = unit_definition | NAME "=" (ratio | number unit?) */
static void parse_units_entry(ax_parser *p)
{
    if (ax_at(p, "(")) {
        parse_unit_definition(p);
        return;
    }
    ax_declaration *declared = ax_parse_declared_name(p);
    ax_expect(p, "=");
    if (ax_at(p, "(")) {
        parse_ratio(p, declared);
    } else {
        parse_given_value(p, declared);
        declared->unit = ax_accept_unit(p);
    }
    p->ends.constants = append(p->ends.constants, declared);
}

/* ion = NAME ("READ" names)? ("WRITE" names)? (("VALENCE" | "CHARGE") number)? */
static void parse_ion(ax_parser *p)
{
    ax_ion_statement *ion = AX_NEW_NODE(p, ax_ion_statement);
    ion->place = p->token.place;
    ion->name = ax_expect_name(p);
    if (!ax_at(p, "READ") && !ax_at(p, "WRITE"))
        ax_refuse_token(p, "READ or WRITE");
    if (ax_accept(p, "READ"))
        parse_names(p, &ion->reads);
    if (ax_accept(p, "WRITE"))
        parse_names(p, &ion->writes);
    ion->valence = ax_accept(p, "VALENCE") || ax_accept(p, "CHARGE") ? ax_expect_number(p) : NAN;
    *p->ends.ions = ion;
    p->ends.ions = &ion->next;
}

/* title = ("SUFFIX" | "POINT_PROCESS" | "ARTIFICIAL_CELL") NAME
 * Of several, NEURON keeps the last name and the furthest kind in this order. */
static bool accept_title(ax_parser *p)
{
    static const char *const words[] = {"SUFFIX", "POINT_PROCESS", "ARTIFICIAL_CELL"};
    for (int kind = 0; kind < AX_COUNT_OF(words); kind++) {
        if (!ax_accept(p, words[kind]))
            continue;
        p->syntax->kind = (ax_mechanism_kind)AX_MAX((int)p->syntax->kind, kind);
        const char *name = ax_expect_name(p);
        if (*name)
            p->syntax->name = name;
        return true;
    }
    return false;
}

static bool accept_list(ax_parser *p, const char *word, ax_declaration ***end)
{
    if (!ax_accept(p, word))
        return false;
    *end = parse_names(p, *end);
    return true;
}

/* neuron_entry = title | "USEION" ion | "THREADSAFE" names? | LIST_KEYWORD names */
static void parse_neuron_entry(ax_parser *p)
{
    ax_list_ends *ends = &p->ends;
    if (accept_title(p) || accept_list(p, "RANGE", &ends->range) ||
        accept_list(p, "GLOBAL", &ends->global) ||
        accept_list(p, "NONSPECIFIC_CURRENT", &ends->nonspecific_currents) ||
        accept_list(p, "ELECTRODE_CURRENT", &ends->electrode_currents) ||
        accept_list(p, "POINTER", &ends->pointers) ||
        accept_list(p, "BBCOREPOINTER", &ends->pointers) ||
        accept_list(p, "RANDOM", &ends->randoms))
        return;
    if (ax_accept(p, "USEION")) {
        parse_ion(p);
    } else if (ax_accept(p, "THREADSAFE")) {
        p->syntax->says_threadsafe = true;
        if (p->token.kind == AX_TOKEN_NAME && !ax_at(p, "SECTION"))
            ax_parse_bare_names(p);
    } else if (ax_accept(p, "SECTION")) {
        ax_parse_bare_names(p);
    } else if (ax_at(p, "EXTERNAL")) {
        ax_refuse(p, p->token.place,
                  "EXTERNAL is not supported; use a PARAMETER or a POINTER in its place");
    } else {
        ax_refuse_token(p, "SUFFIX, POINT_PROCESS, USEION, RANGE, GLOBAL or the like");
    }
}

/* define = NAME "-"? INTEGER */
static void parse_define(ax_parser *p)
{
    count_definition(p);
    const char *name = ax_expect_name(p);
    bool is_negative = ax_accept(p, "-");
    if (p->token.kind != AX_TOKEN_NUMBER || !p->token.is_integer)
        ax_refuse_token(p, "a whole number");
    ax_define *define = AX_NEW_NODE(p, ax_define);
    *define = (ax_define){name, is_negative ? -p->token.number : p->token.number, p->defines};
    p->defines = define;
    ax_advance(p);
}

/* declarations = "DEFINE" define | "LOCAL" locals | BLOCK_KEYWORD "{" entry* "}" */
bool ax_accept_declarations(ax_parser *p)
{
    static const struct {
        const char *word;
        void (*parse_entry)(ax_parser *p);
    } blocks[] = {{"NEURON", parse_neuron_entry},    {"UNITS", parse_units_entry},
                  {"PARAMETER", parse_parameter},    {"CONSTANT", parse_constant},
                  {"ASSIGNED", parse_assigned},      {"STATE", parse_state},
                  {"INDEPENDENT", parse_independent}};
    if (ax_accept(p, "DEFINE")) {
        parse_define(p);
        return true;
    }
    if (ax_accept(p, "LOCAL")) {
        p->ends.locals = ax_parse_locals(p, p->ends.locals);
        return true;
    }
    for (int i = 0; i < AX_COUNT_OF(blocks); i++) {
        if (!ax_accept(p, blocks[i].word))
            continue;
        ax_place opening = p->token.place;
        ax_expect(p, "{");
        while (ax_inside_braces(p, opening))
            blocks[i].parse_entry(p);
        return true;
    }
    return false;
}
