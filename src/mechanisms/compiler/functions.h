/* The functions that NMODL has without a definition. */
#ifndef AX_COMPILER_FUNCTIONS_H
#define AX_COMPILER_FUNCTIONS_H

#include "mechanisms/compiler/lowering.h"
#include "support/text.h"

typedef enum {
    AX_PLAIN,
    AX_SENDS,
    AX_EMITS,
    AX_PRINTS, /* Its arguments are not looked at. */
    AX_ASSIGNS_FIRST,
    AX_TAKES_STREAM,
    AX_USES_OLD_STREAM
} ax_function_trait;

enum { AX_MOST_FUNCTION_ARGUMENTS = 4 };

typedef struct ax_call {
    const ax_expression *syntax;
    const ax_symbol *stream;
    int n_values;
    ax_id x[AX_MOST_FUNCTION_ARGUMENTS]; /* The arguments that are values. */
} ax_call;

typedef struct ax_function {
    const char *name;
    ax_id (*lower)(ax_lowering *l, const ax_call *call); /* NULL where `op` is all it does. */
    int fewest_arguments, most_arguments;
    ax_function_trait trait;
    ax_op op;
} ax_function;

/* Each list ends with a NULL name. */
extern const ax_function ax_random_functions[], ax_event_functions[];

/* NULL if there is none. */
const ax_function *ax_find_function(const char *name);
void ax_offer_functions(ax_nearest *nearest);

/* formulas.c: declares a function that is itself written in NMODL, if there is one of that name. */
void ax_declare_formula(ax_symbols *symbols, const char *name);

/* random.c: a standard normal number, from the instance's stream of that name. */
ax_id ax_normal_of(ax_lowering *l, const char *stream, ax_id count);

ax_id ax_call_function(ax_lowering *l, const ax_expression *call);

#endif
