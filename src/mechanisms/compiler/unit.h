/* What every pass of one compilation shares: memory, a limit on work, and the way out.
 *
 * Passes own nothing outside the arenas, so a failure jumps straight back to ax_compile_mechanism
 * and no pass has error paths. */
#ifndef AX_COMPILER_UNIT_H
#define AX_COMPILER_UNIT_H

#include <setjmp.h>

#include "mechanisms/compiler/compiler.h"

typedef struct ax_unit {
    ax_syntax *syntax;
    ax_compile_options options;
    ax_arena scratch, *kept;
    ax_warnings *warnings;
    axil_error **err;
    ax_place place; /* Of the statement at hand, for messages that have no better. */
    int64_t work;
    axil_status status;
    jmp_buf way_out;
} ax_unit;

_Noreturn void ax_give_up(ax_unit *unit, axil_status status);
#define ax_reject(unit, ...) ax_give_up(unit, ax_fail_at((unit)->err, __VA_ARGS__))

AX_PRINTF(3, 4) void ax_warn_at(ax_unit *unit, ax_place place, const char *format, ...);

/* Counts steps of work, and rejects a file whose loops and calls expand beyond all reason. */
void ax_spend(ax_unit *unit, int64_t steps);

/* Zeroed, and never NULL. */
#define AX_SCRATCH(unit, type, count)                                                              \
    ((type *)ax_unit_array(unit, &(unit)->scratch, count, sizeof(type)))
#define AX_KEPT(unit, type, count) ((type *)ax_unit_array(unit, (unit)->kept, count, sizeof(type)))
void *ax_unit_array(ax_unit *unit, ax_arena *arena, int64_t count, size_t element_bytes);

/* A copy in `kept`; NULL stays NULL. */
const char *ax_keep_text(ax_unit *unit, const char *text);

/* A growing array in scratch. Zero-initialised, it is empty. */
#define AX_LIST(type)                                                                              \
    struct {                                                                                       \
        type *items; /* NOLINT(bugprone-macro-parentheses): a type. */                             \
        int32_t count, capacity;                                                                   \
    }
#define AX_APPEND(unit, list, ...)                                                                 \
    do {                                                                                           \
        (list).items = ax_make_room(unit, (list).items, (list).count + 1, &(list).capacity,        \
                                    sizeof((list).items[0])); /* NOLINT(bugprone-sizeof-*) */      \
        (list).items[(list).count] = __VA_ARGS__;                                                  \
        (list).count++;                                                                            \
    } while (0)
#define AX_KEEP_LIST(unit, list)                                                                   \
    ax_keep_items(unit, (list).items, (list).count, sizeof((list).items[0]))
void *ax_keep_items(ax_unit *unit, const void *items, int32_t count, size_t element_bytes);
void *ax_make_room(ax_unit *unit, void *items, int32_t needed, int32_t *capacity,
                   size_t element_bytes);

#endif
