/* The operations of the intermediate form, what they mean, and how kernels spell them. */
#ifndef AX_COMPILER_OPERATIONS_H
#define AX_COMPILER_OPERATIONS_H

#include <stdbool.h>

/* What a value follows from. The first four are known before a run. */
enum {
    AX_ON_SETTINGS = 1 << 0, /* Globals and the temperature. */
    AX_ON_DT = 1 << 1,
    AX_ON_PARAMETERS = 1 << 2,
    AX_ON_GRID = 1 << 3, /* A table's argument, while the table is built. */
    AX_ON_RUN = 1 << 4,
    /* The voltage, an ion, or a function that kernels round in their own way. Such a value cannot
     * have NEURON's last bits, so nothing is lost by rounding it differently. */
    AX_ON_INEXACT = 1 << 5
};

typedef enum {
    AX_PURE,      /* Equal operands give the same node. */
    AX_PURE_MASK, /* And it is true or false, not a number. */
    AX_PINNED,    /* It stays where it was made, in order with others like it. */
    AX_EFFECT     /* Pinned, with no value. */
} ax_operation_kind;

#define AX_ON_MEMBRANE (AX_ON_RUN | AX_ON_INEXACT)

/* X(name, operands, kind, dependence, cost, spelling). In a spelling $0 to $3 are the operands,
 * $i is the node's index and $n its number. Those without one are the emitter's own business. */
#define AX_OPERATIONS(X)                                                                           \
    X(NONE, 0, AX_PURE, 0, 0, NULL)                                                                \
    X(NUMBER, 0, AX_PURE, 0, 0, NULL)                                                              \
    X(TRUTH, 0, AX_PURE_MASK, 0, 0, "ax_truth($n)")                                                \
    X(DT, 0, AX_PURE, AX_ON_DT, 0, NULL)                                                           \
    X(WHOLE_DT, 0, AX_PURE, AX_ON_DT, 0, NULL) /* Meant also where steps are cut in pieces. */     \
    X(CELSIUS, 0, AX_PURE, AX_ON_SETTINGS, 0, NULL)                                                \
    X(GLOBAL, 0, AX_PURE, AX_ON_SETTINGS, 0, NULL)                                                 \
    X(PARAMETER, 0, AX_PURE, AX_ON_PARAMETERS, 0, NULL)                                            \
    X(FIT_PARAMETER, 0, AX_PURE, AX_ON_SETTINGS, 0, NULL)                                          \
    X(GRID, 0, AX_PURE, AX_ON_GRID, 0, NULL)                                                       \
    X(UNKNOWN, 0, AX_PURE, AX_ON_RUN, 0, NULL)                                                     \
    X(LOAD, 0, AX_PURE, AX_ON_RUN, 1, NULL)                                                        \
    X(TIME, 0, AX_PURE, AX_ON_RUN, 0, "ax_splat(step->t_ms)")                                      \
    X(PIECE_TIME, 0, AX_PURE, AX_ON_RUN, 2, "ax_piece_time(step, at)")                             \
    X(PIECE_LENGTH, 0, AX_PURE, AX_ON_RUN, 1, "ax_piece_length(step, at)")                         \
    X(VOLTAGE, 0, AX_PURE, AX_ON_MEMBRANE, 1, "ax_voltage(at)")                                    \
    X(LINK, 0, AX_PURE, AX_ON_MEMBRANE, 1, "ax_link_value(at, $i)")                                \
    X(WEIGHT, 0, AX_PURE, AX_ON_RUN, 0, "ax_splat(step->weight)")                                  \
    X(FLAG, 0, AX_PURE, AX_ON_RUN, 0, "ax_splat(step->flag)")                                      \
    X(CONNECTION, 0, AX_PURE, AX_ON_RUN, 0, "ax_splat(step->connection)")                          \
    X(CONNECTION_COUNT, 0, AX_PURE, AX_ON_RUN, 0, "ax_connection_count(at)")                       \
    X(ADD, 2, AX_PURE, 0, 1, "$0 + $1")                                                            \
    X(SUBTRACT, 2, AX_PURE, 0, 1, "$0 - $1")                                                       \
    X(MULTIPLY, 2, AX_PURE, 0, 1, "$0 * $1")                                                       \
    X(DIVIDE, 2, AX_PURE, 0, 8, "$0 / $1")                                                         \
    X(NEGATE, 1, AX_PURE, 0, 0, "-$0")                                                             \
    X(FMA, 3, AX_PURE, 0, 1, "ax_fma($0, $1, $2)")                                                 \
    X(MIN, 2, AX_PURE, 0, 1, "ax_min($0, $1)")                                                     \
    X(MAX, 2, AX_PURE, 0, 1, "ax_max($0, $1)")                                                     \
    X(ABS, 1, AX_PURE, 0, 1, "ax_abs($0)")                                                         \
    X(SQRT, 1, AX_PURE, 0, 12, "ax_sqrt($0)")                                                      \
    X(FLOOR, 1, AX_PURE, 0, 1, "ax_floor($0)")                                                     \
    X(TRUNCATE, 1, AX_PURE, 0, 1, "ax_trunc($0)")                                                  \
    X(SELECT, 3, AX_PURE, 0, 1, "ax_select($0, $1, $2)")                                           \
    X(LESS, 2, AX_PURE_MASK, 0, 1, "ax_less($0, $1)")                                              \
    X(AT_MOST, 2, AX_PURE_MASK, 0, 1, "ax_at_most($0, $1)")                                        \
    X(EQUAL, 2, AX_PURE_MASK, 0, 1, "ax_equal($0, $1)")                                            \
    X(AND, 2, AX_PURE_MASK, 0, 1, "ax_and($0, $1)")                                                \
    X(OR, 2, AX_PURE_MASK, 0, 1, "ax_or($0, $1)")                                                  \
    X(NOT, 1, AX_PURE_MASK, 0, 1, "ax_not($0)")                                                    \
    X(EXP, 1, AX_PURE, 0, 18, "ax_exp($0)")                                                        \
    X(LOG, 1, AX_PURE, 0, 30, "ax_log($0)")                                                        \
    X(POWER, 2, AX_PURE, 0, 60, "ax_pow($0, $1)")                                                  \
    X(LIBRARY, 2, AX_PURE, 0, 300, NULL)                                                           \
    X(CURVE, 1, AX_PURE, AX_ON_SETTINGS, 100,                                                      \
      "ax_curve_at(step->shared + (int)step->shared[$i], $0)")                                     \
    X(LOOK_UP, 1, AX_PURE, AX_ON_RUN, 8, NULL)                                                     \
    X(INTERPOLATE, 2, AX_PURE, AX_ON_MEMBRANE, 10, NULL)                                           \
    X(FITTED, 1, AX_PURE, AX_ON_MEMBRANE, 12, "f$i")                                               \
    X(RANDOM, 4, AX_PURE, AX_ON_RUN, 400, "ax_random(step->seed, $0, $1, $2, $3)")                 \
    X(NORMAL, 4, AX_PURE, AX_ON_RUN, 400, "ax_normal(step->seed, $0, $1, $2, $3)")                 \
    X(WAVE, 4, AX_PURE, AX_ON_RUN, 60,                                                             \
      "ax_waves_at(step->shared + (int)step->shared[$i], $0, $1, $2, $3)")                         \
    X(CARRIED, 1, AX_PINNED, AX_ON_RUN, 0, NULL)                                                   \
    X(NEXT, 2, AX_PINNED, AX_ON_RUN, 0, NULL)                                                      \
    X(REPEAT, 1, AX_PINNED, AX_ON_RUN, 1, NULL)                                                    \
    X(RESULT, 2, AX_PINNED, AX_ON_RUN, 0, "$1")                                                    \
    X(ELEMENT, 1, AX_PINNED, AX_ON_RUN, 8, NULL)                                                   \
    X(POINTEE, 0, AX_PINNED, AX_ON_RUN, 1, "ax_pointee(at, $i)")                                   \
    X(CONNECTION_VALUE, 1, AX_PINNED, AX_ON_RUN, 1, "ax_connection_value(at, $0, $i)")             \
    X(MEND_FITTED, 1, AX_EFFECT, AX_ON_RUN, 1, "f$i = ax_select(is_fitted, f$i, $0)")              \
    X(STORE, 1, AX_EFFECT, AX_ON_RUN, 1, NULL)                                                     \
    X(SET_ELEMENT, 3, AX_EFFECT, AX_ON_RUN, 8, NULL)                                               \
    X(SET_POINTEE, 2, AX_EFFECT, AX_ON_RUN, 1, "ax_set_pointee(at, $0, $i, $1)")                   \
    X(SET_CONNECTION_VALUE, 3, AX_EFFECT, AX_ON_RUN, 1,                                            \
      "ax_set_connection_value(at, $0, $1, $i, $2)")                                               \
    X(SET_VOLTAGE, 1, AX_EFFECT, AX_ON_RUN, 1, "ax_set_voltage(at, $0)")                           \
    X(SET_LINK, 1, AX_EFFECT, AX_ON_RUN, 2, "ax_set_link(at, $i, $0)")                             \
    X(ADD_TO_LINK, 1, AX_EFFECT, AX_ON_RUN, 0, "ax_add_to_link(at, $i, $0)")                       \
    X(ADD_CURRENT, 2, AX_EFFECT, AX_ON_RUN, 4, "ax_add_current(at, $0, $1)")                       \
    X(FAULT, 1, AX_EFFECT, AX_ON_RUN, 1, "ax_fault(at, $0, $i, $n)")                               \
    X(SEND, 3, AX_EFFECT, AX_ON_RUN, 1, "ax_send(step, at, $0, $1, $2, $n)")                       \
    X(MOVE, 2, AX_EFFECT, AX_ON_RUN, 1, "ax_move(step, at, $0, $1, $n)")                           \
    X(EMIT, 2, AX_EFFECT, AX_ON_RUN, 1, "ax_emit(step, at, $0, $1, $n)")

#define AX_LIST_OPERATION(name, ...) AX_OP_##name,
typedef enum { AX_OPERATIONS(AX_LIST_OPERATION) AX_N_OPERATIONS } ax_op;

typedef struct ax_operation {
    int n_operands;
    ax_operation_kind kind;
    unsigned dependence;
    int cost; /* Roughly, in vector multiplications. */
    const char *spelling;
} ax_operation;

extern const ax_operation ax_operations[AX_N_OPERATIONS];

/* AX_OP_LIBRARY's index chooses one of these. One of a single argument ignores the second. */
typedef struct ax_library_function {
    const char *name;
    double (*of_one)(double);
    double (*of_two)(double, double);
} ax_library_function;

/* Ends with a NULL name. */
extern const ax_library_function ax_library_functions[];

/* The value of an operation from AX_OP_ADD to AX_OP_LIBRARY. Masks are 0 and 1. */
double ax_apply(ax_op op, int index, const double *x);

#endif
