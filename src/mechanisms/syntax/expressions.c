/* Expressions. NEURON copies them into C, so all operators but ^ bind as they do there. */
#include "mechanisms/syntax/parser.h"

typedef struct binary_operator {
    const char *sign;
    ax_expression_kind kind;
    int strength;
} binary_operator;

enum { STRENGTH_OF_EQUALITY = 3, STRENGTH_OF_ORDER = 4, STRENGTH_OF_SUM = 5 };

static const binary_operator operators[] = {
    {"||", AX_SYNTAX_OR, 1},      {"&&", AX_SYNTAX_AND, 2},      {"==", AX_SYNTAX_EQUAL, 3},
    {"!=", AX_SYNTAX_UNEQUAL, 3}, {"<", AX_SYNTAX_LESS, 4},      {"<=", AX_SYNTAX_AT_MOST, 4},
    {">", AX_SYNTAX_GREATER, 4},  {">=", AX_SYNTAX_AT_LEAST, 4}, {"+", AX_SYNTAX_ADD, 5},
    {"-", AX_SYNTAX_SUBTRACT, 5}, {"*", AX_SYNTAX_MULTIPLY, 6},  {"/", AX_SYNTAX_DIVIDE, 6}};

static ax_expression *parse_binary(ax_parser *p, int least_strength);

static ax_expression_node *node_of(ax_expression *expression)
{
    return (ax_expression_node *)expression;
}

static bool is_integer(ax_expression *expression)
{
    return expression && node_of(expression)->is_integer;
}

static void refuse_depth(ax_parser *p, ax_place place)
{
    ax_refuse(p, place, "this expression is more than %d operations deep; split it up",
              AX_MAX_SYNTAX_DEPTH);
}

static void rise_above(ax_parser *p, ax_expression *parent, ax_expression *child)
{
    if (!child)
        return;
    ax_expression_node *node = node_of(parent);
    node->height = AX_MAX(node->height, node_of(child)->height + 1);
    if (node->height >= AX_MAX_SYNTAX_DEPTH)
        refuse_depth(p, parent->place);
}

static bool gives_integer(ax_expression_kind kind, ax_expression *left, ax_expression *right)
{
    if (kind >= AX_SYNTAX_ADD && kind <= AX_SYNTAX_DIVIDE)
        return is_integer(left) && is_integer(right);
    if (kind == AX_SYNTAX_NEGATE)
        return is_integer(left);
    return kind == AX_SYNTAX_NOT || kind == AX_SYNTAX_TRUNCATE || kind >= AX_SYNTAX_LESS;
}

ax_expression *ax_new_expression(ax_parser *p, ax_expression_kind kind, ax_place place,
                                 ax_expression *left, ax_expression *right)
{
    ax_expression_node *node = AX_NEW_NODE(p, ax_expression_node);
    node->expression = (ax_expression){.kind = kind, .place = place, .left = left, .right = right};
    node->is_integer = gives_integer(kind, left, right);
    rise_above(p, &node->expression, left);
    rise_above(p, &node->expression, right);
    return &node->expression;
}

ax_expression *ax_new_number(ax_parser *p, ax_place place, double number)
{
    ax_expression *expression = ax_new_expression(p, AX_SYNTAX_NUMBER, place, NULL, NULL);
    expression->number = number;
    return expression;
}

static ax_expression *truncated(ax_parser *p, ax_expression *value)
{
    return ax_new_expression(p, AX_SYNTAX_TRUNCATE, value->place, value, NULL);
}

ax_expression *ax_parse_bare_name(ax_parser *p)
{
    ax_expression *name = ax_new_expression(p, AX_SYNTAX_NAME, p->token.place, NULL, NULL);
    name->name = ax_expect_name(p);
    return name;
}

/* names = NAME ("," NAME)* */
ax_expression *ax_parse_bare_names(ax_parser *p)
{
    ax_expression *first = ax_parse_bare_name(p);
    for (ax_expression *last = first; ax_accept(p, ","); last = last->next)
        last->next = ax_parse_bare_name(p);
    return first;
}

/* variable = NAME "'"? ("[" index "]")? */
static ax_expression *finish_variable(ax_parser *p, ax_expression *variable)
{
    variable->is_derivative = p->lexer.language == AX_IN_NMODL && ax_accept(p, "'");
    if (variable->is_derivative && ax_at(p, "'"))
        ax_refuse(p, variable->place,
                  "higher derivatives are not supported; give %s' a state of its own",
                  variable->name);
    if (ax_at(p, "@"))
        ax_refuse(p, p->token.place, "'@' belongs to DISCRETE blocks, which are not supported");
    if (ax_accept(p, "[")) {
        variable->left = ax_parse_index(p);
        rise_above(p, variable, variable->left);
        ax_expect(p, "]");
    }
    if (p->lexer.language == AX_IN_C)
        node_of(variable)->is_integer = ax_translate_c_name(p, variable);
    return variable;
}

ax_expression *ax_parse_variable(ax_parser *p)
{
    return finish_variable(p, ax_parse_bare_name(p));
}

/* argument = STRING | value */
static ax_expression *parse_argument(ax_parser *p)
{
    if (p->token.kind != AX_TOKEN_STRING)
        return ax_parse_value(p);
    ax_expression *string = ax_new_expression(p, AX_SYNTAX_STRING, p->token.place, NULL, NULL);
    string->name = ax_copy_span(p, p->token.text + 1, (size_t)p->token.length - 2);
    ax_advance(p);
    return string;
}

/* call = NAME "(" (argument ("," argument)*)? ")" */
ax_expression *ax_parse_variable_or_call(ax_parser *p)
{
    ax_expression *call = ax_parse_bare_name(p);
    if (!ax_accept(p, "("))
        return finish_variable(p, call);
    call->kind = AX_SYNTAX_CALL;
    if (p->lexer.language == AX_IN_C)
        ax_check_c_function(p, call);
    if (ax_accept(p, ")"))
        return call;
    ax_expression **end = &call->left;
    do {
        ax_expression *argument = parse_argument(p);
        rise_above(p, call, argument);
        *end = argument;
        end = &argument->next;
    } while (ax_accept(p, ","));
    ax_expect(p, ")");
    return call;
}

/* literal = NUMBER unit? */
static ax_expression *parse_literal(ax_parser *p)
{
    ax_expression *number = ax_new_number(p, p->token.place, p->token.number);
    if (p->in_index && !p->token.is_integer)
        ax_refuse_token(p, "a whole number");
    node_of(number)->is_integer =
        p->token.is_integer && (p->in_index || p->lexer.language == AX_IN_C);
    ax_advance(p);
    /* In a formula, 2 (diam) is more likely a product than a unit. */
    if (p->lexer.language == AX_IN_NMODL && !p->in_index)
        ax_accept_unit(p);
    return number;
}

/* primary = literal | "(" value ")" | variable | call, and in an index "INT" "(" value ")" */
static ax_expression *parse_primary(ax_parser *p)
{
    if (p->token.kind == AX_TOKEN_NUMBER)
        return parse_literal(p);
    if (ax_accept(p, "(")) {
        ax_expression *inner = parse_binary(p, 0);
        ax_expect(p, ")");
        return inner;
    }
    if (p->in_index && ax_accept(p, "INT")) {
        ax_expect(p, "(");
        ax_expression *inner = ax_parse_value(p);
        ax_expect(p, ")");
        return truncated(p, inner);
    }
    if (p->token.kind != AX_TOKEN_NAME)
        ax_refuse_token(p, "a number, a name or '('");
    ax_expression *named = ax_parse_variable_or_call(p);
    return p->in_index ? truncated(p, named) : named;
}

/* unary = ("-" | "!") unary | primary ("^" unary)? */
static ax_expression *parse_unary(ax_parser *p)
{
    ax_place place = p->token.place;
    if (++p->expression_depth > AX_MAX_SYNTAX_DEPTH)
        refuse_depth(p, place);
    ax_expression *result = NULL;
    if (ax_accept(p, "-")) {
        result = ax_new_expression(p, AX_SYNTAX_NEGATE, place, parse_unary(p), NULL);
    } else if (ax_accept(p, "!")) {
        result = ax_new_expression(p, AX_SYNTAX_NOT, place, parse_unary(p), NULL);
    } else if (p->lexer.language != AX_IN_NMODL && ax_accept(p, "+")) {
        result = parse_unary(p);
    } else {
        result = parse_primary(p);
        place = p->token.place;
        if (p->lexer.language != AX_IN_C && !p->in_index && ax_accept(p, "^"))
            result = ax_new_expression(p, AX_SYNTAX_POWER, place, result, parse_unary(p));
    }
    p->expression_depth--;
    return result;
}

static const binary_operator *next_operator(const ax_parser *p, int least_strength)
{
    for (int i = 0; i < AX_COUNT_OF(operators); i++)
        if (operators[i].strength >= least_strength && ax_at(p, operators[i].sign))
            return &operators[i];
    return NULL;
}

static bool compares(int strength)
{
    return strength == STRENGTH_OF_EQUALITY || strength == STRENGTH_OF_ORDER;
}

/* binary = unary (OPERATOR unary)*, with equal strengths grouped from the left */
static ax_expression *parse_binary(ax_parser *p, int least_strength)
{
    ax_expression *left = parse_unary(p);
    int last_strength = 0;
    for (const binary_operator *found; (found = next_operator(p, least_strength));) {
        ax_place place = p->token.place;
        /* C would compare the first comparison's 0 or 1, which a model's author never means. */
        bool stands_alone = p->lexer.language == AX_IN_FORMULA && compares(found->strength);
        if (stands_alone && compares(last_strength))
            ax_refuse(p, place, "comparisons cannot be chained; write a < b && b < c");
        last_strength = found->strength;
        ax_advance(p);
        ax_expression *right =
            parse_binary(p, stands_alone ? STRENGTH_OF_SUM : found->strength + 1);
        left = ax_new_expression(p, found->kind, place, left, right);
        if (found->kind == AX_SYNTAX_DIVIDE && is_integer(left) &&
            p->lexer.language != AX_IN_FORMULA)
            left = truncated(p, left);
    }
    return left;
}

static ax_expression *parse_in_mode(ax_parser *p, bool in_index)
{
    bool was_in_index = p->in_index;
    p->in_index = in_index;
    ax_expression *result = parse_binary(p, in_index ? STRENGTH_OF_SUM : 0);
    p->in_index = was_in_index;
    return result;
}

ax_expression *ax_parse_value(ax_parser *p)
{
    return parse_in_mode(p, false);
}

ax_expression *ax_parse_index(ax_parser *p)
{
    return parse_in_mode(p, true);
}
