/* An NMODL file as a tree. Parsing checks form alone; the compiler gives names their meaning.
 *
 * INCLUDE, DEFINE, units and comments are gone by now. Everything lives in the caller's arena, and
 * lists are linked through `next` in the file's order. */
#ifndef AX_MECHANISMS_SYNTAX_H
#define AX_MECHANISMS_SYNTAX_H

#include "support/error.h"
#include "support/memory.h"

/* No expression or nest of statements is deeper, so passes may recurse. */
enum { AX_MAX_SYNTAX_DEPTH = 400 };

/* Of one file, and of all that it includes. */
enum { AX_MAX_SOURCE_BYTES = 1 << 24 };

typedef struct ax_source {
    const char *path, *text;
    const struct ax_source *next;
} ax_source;

typedef struct ax_place {
    const ax_source *source;
    int32_t offset, line;
} ax_place;

/* The message is "path:line:column: cause", the line of text, and a caret under the place. */
AX_PRINTF(3, 4) void ax_set_error_at(axil_error **err, ax_place place, const char *format, ...);
#define ax_fail_at(err, ...) (ax_set_error_at(err, __VA_ARGS__), (axil_status)AXIL_E_INPUT)

typedef enum {
    AX_SYNTAX_NUMBER,
    AX_SYNTAX_STRING, /* Only as an argument. */
    AX_SYNTAX_NAME,   /* `left` is the index, if it has one. */
    AX_SYNTAX_CALL,   /* `left` is the list of arguments. */
    AX_SYNTAX_NEGATE, /* These three have `left` alone. */
    AX_SYNTAX_NOT,
    AX_SYNTAX_TRUNCATE, /* Around the names and quotients of an index or a bound: C's (int). */
    AX_SYNTAX_ADD,
    AX_SYNTAX_SUBTRACT,
    AX_SYNTAX_MULTIPLY,
    AX_SYNTAX_DIVIDE,
    AX_SYNTAX_POWER,
    AX_SYNTAX_LESS,
    AX_SYNTAX_AT_MOST,
    AX_SYNTAX_GREATER,
    AX_SYNTAX_AT_LEAST,
    AX_SYNTAX_EQUAL,
    AX_SYNTAX_UNEQUAL,
    AX_SYNTAX_AND,
    AX_SYNTAX_OR
} ax_expression_kind;

typedef struct ax_expression {
    ax_expression_kind kind;
    ax_place place;
    double number; /* Also a reactant's count. */
    const char *name;
    bool skips_locals;  /* A name in C without the prefix of a local. */
    bool is_derivative; /* A name with a prime. */
    struct ax_expression *left, *right, *next;
    const struct ax_symbol *symbol; /* For the compiler to fill in. */
} ax_expression;

/* A name in a declaration, a parameter list or a list of the NEURON block. */
typedef struct ax_declaration {
    ax_place place;
    const char *name, *unit; /* The unit's text, or NULL. */
    int32_t n_elements;      /* Zero unless it is an array. */
    bool has_value;          /* After = or START. A unit constant always has one. */
    double value;
    double low, high; /* In angle brackets; else infinite. */
    struct ax_declaration *next;
    const struct ax_symbol *symbol; /* For the compiler to fill in. */
} ax_declaration;

typedef enum {
    AX_DO_ASSIGN,      /* target = value, where the target may be a derivative */
    AX_DO_CALL,        /* value */
    AX_DO_LOCAL,       /* names, which last to the end of the enclosing braces */
    AX_DO_BLOCK,       /* { body } */
    AX_DO_IF,          /* if (value) body else otherwise */
    AX_DO_WHILE,       /* while (value) body */
    AX_DO_FROM,        /* FROM names = value TO limit BY stride body; stride may be NULL */
    AX_DO_SOLVE,       /* SOLVE name METHOD method, or STEADYSTATE; method may be NULL */
    AX_DO_TABLE,       /* TABLE target... DEPEND products... FROM value TO limit WITH count */
    AX_DO_EQUATION,    /* ~ target = value in LINEAR and NONLINEAR, both any expression */
    AX_DO_REACTION,    /* ~ target... <-> products... (value, limit); for ->, limit is NULL */
    AX_DO_FLUX,        /* ~ target << (value) */
    AX_DO_CONSERVE,    /* CONSERVE target... = value */
    AX_DO_COMPARTMENT, /* COMPARTMENT names, value { target... }; names may be NULL */
    AX_DO_DIFFUSION,   /* LONGITUDINAL_DIFFUSION, with the fields of COMPARTMENT */
    AX_DO_WATCH,       /* WATCH (value) limit; a list of them gives one statement each */
    AX_DO_FOR_NETCONS, /* FOR_NETCONS(names) body */
    AX_DO_INITIAL,     /* INITIAL body, in NET_RECEIVE */
    AX_DO_RETURN,      /* From VERBATIM. value is what is returned, or NULL. */
    AX_DO_BREAK,       /* From VERBATIM. */
    AX_DO_READ_ION,    /* From VERBATIM: target = _ion_name; with `name` set */
    AX_DO_FOREIGN /* VERBATIM that is real C, placed at its first such line. `name` is its text. */
} ax_statement_kind;

/* "target..." and "products..." are lists of AX_SYNTAX_NAME. Those of a TABLE or a COMPARTMENT
 * have no index. Reactants have their count, 1 unless written, in `number`. */
typedef struct ax_statement {
    ax_statement_kind kind;
    ax_place place;
    ax_expression *target, *products, *value, *limit, *stride;
    ax_declaration *names;
    struct ax_statement *body, *otherwise, *next;
    const char *name, *method;
    bool is_steady_state;
    int32_t count;
    const struct ax_symbol *symbol; /* For the compiler to fill in. */
} ax_statement;

typedef enum {
    AX_BLOCK_INITIAL,
    AX_BLOCK_BREAKPOINT,
    AX_BLOCK_NET_RECEIVE,
    AX_BLOCK_BEFORE_INITIAL,
    AX_BLOCK_AFTER_INITIAL,
    AX_BLOCK_BEFORE_BREAKPOINT,
    AX_BLOCK_AFTER_SOLVE,
    AX_BLOCK_BEFORE_STEP,
    AX_BLOCK_CONSTRUCTOR,
    AX_BLOCK_DESTRUCTOR,
    AX_BLOCK_VERBATIM, /* Outside any block. Only real C leaves one, with an AX_DO_FOREIGN. */
    AX_BLOCK_FUNCTION, /* From here on, blocks have names. */
    AX_BLOCK_PROCEDURE,
    AX_BLOCK_FUNCTION_TABLE,
    AX_BLOCK_DERIVATIVE,
    AX_BLOCK_KINETIC,
    AX_BLOCK_LINEAR,
    AX_BLOCK_NONLINEAR
} ax_block_kind;

typedef struct ax_code_block {
    ax_block_kind kind;
    ax_place place;
    const char *name;
    ax_declaration *arguments;
    ax_expression *solved_for; /* The names after SOLVEFOR. */
    ax_statement *body;
    struct ax_code_block *next;
} ax_code_block;

typedef struct ax_ion_statement {
    ax_place place;
    const char *name;
    ax_declaration *reads, *writes;
    double valence; /* NaN if not given. */
    struct ax_ion_statement *next;
} ax_ion_statement;

typedef enum { AX_SUFFIX, AX_POINT_PROCESS, AX_ARTIFICIAL_CELL } ax_mechanism_kind;

typedef struct ax_syntax {
    const ax_source *sources; /* The file, then those that it includes. */
    const char *name;         /* NULL if the file gives none. */
    ax_mechanism_kind kind;
    bool says_threadsafe, has_verbatim;

    ax_ion_statement *ions;
    ax_declaration *range, *global, *nonspecific_currents, *electrode_currents;
    ax_declaration *pointers; /* BBCOREPOINTER too. */
    ax_declaration *randoms;
    ax_declaration *parameters, *assigned, *states;
    ax_declaration *constants; /* Of CONSTANT and UNITS blocks. */
    ax_declaration *locals;    /* Outside any block. */
    ax_code_block *blocks;
} ax_syntax;

/* `path` is for messages, and INCLUDE looks beside it. After a failure, out->name is set if the
 * parser got that far. */
axil_status ax_parse_nmodl(const char *path, const char *text, ax_arena *arena, ax_syntax *out,
                           axil_error **err);

/* A text that is one expression. If `origin` is NULL, a message has no path and line. */
axil_status ax_parse_expression(const char *origin, const char *text, ax_arena *arena,
                                ax_expression **out, axil_error **err);

#endif
