/* What the parser's files share.
 *
 * The first failure is kept in `status`, and from then on every token is AX_TOKEN_END. So rules
 * need not check each step: their loops end, and the tree they leave is thrown away. */
#ifndef AX_MECHANISMS_PARSER_H
#define AX_MECHANISMS_PARSER_H

#include "mechanisms/syntax/syntax.h"
#include "mechanisms/syntax/units.h"

enum { AX_MAX_DEFINITIONS = 1000 };

typedef enum { AX_IN_NMODL, AX_IN_FORMULA, AX_IN_C } ax_language;

typedef enum {
    AX_TOKEN_END,
    AX_TOKEN_NAME,
    AX_TOKEN_KEYWORD,
    AX_TOKEN_NUMBER,
    AX_TOKEN_STRING, /* With its quotes. */
    AX_TOKEN_SIGN,
    AX_TOKEN_VERBATIM /* The text between the two keywords. */
} ax_token_kind;

typedef struct ax_token {
    ax_token_kind kind;
    ax_place place;
    const char *text;
    int32_t length;
    double number;
    bool is_integer;
} ax_token;

typedef struct ax_lexer {
    ax_language language;
    ax_place next; /* Just after the current token. */
    int32_t end;
} ax_lexer;

typedef struct ax_define {
    const char *name;
    double value;
    const struct ax_define *next;
} ax_define;

/* Local names in reach, which C spells differently. */
typedef struct ax_local_names {
    const ax_declaration *names;
    bool are_integers;
    const struct ax_local_names *outer;
} ax_local_names;

typedef struct ax_expression_node {
    ax_expression expression;
    int height;
    bool is_integer; /* In the C that NEURON would write, where such a quotient truncates. */
} ax_expression_node;

/* Where the next element of each of the file's lists goes. */
typedef struct ax_list_ends {
    ax_source *last_source;
    ax_ion_statement **ions;
    ax_declaration **range, **global, **nonspecific_currents, **electrode_currents, **pointers;
    ax_declaration **randoms, **parameters, **assigned, **states, **constants, **locals;
    ax_code_block **blocks;
} ax_list_ends;

typedef struct ax_parser {
    ax_arena *arena;
    axil_error **err;
    axil_status status;
    ax_place refused_at;
    ax_lexer lexer;
    ax_token token;

    ax_syntax *syntax;
    ax_list_ends ends;
    const ax_define *defines;
    const ax_unit_definition *units;
    const struct ax_inclusion *inclusion; /* The innermost INCLUDE being read. */
    int n_definitions, n_included_files;
    size_t included_bytes;

    ax_block_kind block;
    const ax_local_names *locals;
    int expression_depth, statement_depth;
    bool in_index;

    /* Stands in for a node when memory runs out. */
    union {
        ax_expression_node expression;
        ax_statement statement;
        ax_declaration declaration;
        ax_code_block block;
        ax_ion_statement ion;
        ax_source source;
        ax_define define;
        ax_unit_definition unit;
        ax_local_names locals;
    } spare;
} ax_parser;

typedef struct ax_statement_list {
    ax_statement *first, *last;
} ax_statement_list;

/* source.c */
void ax_make_harmless(char *text);

/* lexer.c */
void ax_start_reading(ax_parser *p, ax_lexer lexer);
void ax_advance(ax_parser *p);
/* Reads "(text)" if it comes next; else NULL. */
const char *ax_accept_unit(ax_parser *p);

/* parser.c. `word` is the spelling of a name, a keyword or a sign. */
AX_PRINTF(3, 4) void ax_refuse(ax_parser *p, ax_place place, const char *format, ...);
void ax_refuse_token(ax_parser *p, const char *expected);
void ax_stop_for_memory(ax_parser *p);
#define AX_NEW_NODE(p, type) ((type *)ax_new_node(p, sizeof(type)))
void *ax_new_node(ax_parser *p, size_t bytes);
const char *ax_copy_span(ax_parser *p, const char *text, size_t length);
ax_lexer ax_add_source(ax_parser *p, const char *path, const char *text);
bool ax_at(const ax_parser *p, const char *word);
bool ax_at_any(const ax_parser *p, const char *const *words); /* Ends with NULL. */
bool ax_accept(ax_parser *p, const char *word);
void ax_expect(ax_parser *p, const char *word);
/* False after the brace that closes the one at `opening`, and after a failure. */
bool ax_inside_braces(ax_parser *p, ax_place opening);
const char *ax_expect_name(ax_parser *p);
double ax_expect_number(ax_parser *p);
int32_t ax_expect_count(ax_parser *p);

/* expressions.c */
ax_expression *ax_new_expression(ax_parser *p, ax_expression_kind kind, ax_place place,
                                 ax_expression *left, ax_expression *right);
ax_expression *ax_new_number(ax_parser *p, ax_place place, double number);
ax_expression *ax_parse_value(ax_parser *p);
ax_expression *ax_parse_index(ax_parser *p);
ax_expression *ax_parse_bare_name(ax_parser *p);
ax_expression *ax_parse_bare_names(ax_parser *p);
ax_expression *ax_parse_variable(ax_parser *p);
ax_expression *ax_parse_variable_or_call(ax_parser *p);

/* declarations.c */
ax_declaration *ax_parse_declared_name(ax_parser *p);
ax_declaration **ax_parse_locals(ax_parser *p, ax_declaration **end);
ax_declaration *ax_parse_arguments(ax_parser *p);
bool ax_accept_declarations(ax_parser *p);

/* statements.c */
ax_statement *ax_add_statement(ax_parser *p, ax_statement_list *list, ax_statement_kind kind,
                               ax_place place);
/* Goes one level down. The caller restores statement_depth. */
void ax_nest_statements(ax_parser *p);
void ax_add_local_names(ax_parser *p, const ax_declaration *names, bool are_integers);
ax_statement *ax_parse_body(ax_parser *p);

/* verbatim.c */
void ax_parse_verbatim(ax_parser *p, ax_statement_list *list);
/* Gives a variable of C its name in NMODL, or fails. True if C holds it in an int. */
bool ax_translate_c_name(ax_parser *p, ax_expression *variable);
void ax_check_c_function(ax_parser *p, const ax_expression *call);

/* include.c and file.c */
void ax_parse_include(ax_parser *p);
void ax_parse_top_level(ax_parser *p);

#endif
