/* Which of a projection's connections a selector names, and where their values lie in the caller's
 * array. A row is a connection's number in the order that the user gave. */
#ifndef AX_ENGINE_ACCESS_ROWS_H
#define AX_ENGINE_ACCESS_ROWS_H

#include "engine/access/selector.h"
#include "engine/simulation/simulation.h"

typedef struct ax_chosen_row {
    int64_t row, position;
} ax_chosen_row;

typedef struct ax_rows {
    int64_t count;               /* Of the caller's values. */
    const int64_t *first_row;    /* By cell, where the count is by chance; or else NULL. */
    const ax_chosen_row *chosen; /* Sorted. NULL: all rows, in their order. */
} ax_rows;

/* The result lasts as long as the selector. */
axil_status ax_select_rows(axil_sim *sim, ax_selector *selector, ax_rows *out, axil_error **err);

/* A list may name a connection any number of times. */
typedef struct ax_matches {
    int64_t begin, end;
} ax_matches;

/* Those of a bundle's n-th connection. */
ax_matches ax_match_row(const ax_rows *rows, const ax_bundle *bundle, int32_t n);

static inline int64_t ax_position_of_match(const ax_rows *rows, int64_t match)
{
    return rows->chosen ? rows->chosen[match].position : match;
}

#endif
