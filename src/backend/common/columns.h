/* What a back end stores for each instance, once it has chosen the census's positions.
 *
 * Positions without an instance are padding. Results are NULL for lack of memory. */
#ifndef AX_BACKEND_COLUMNS_H
#define AX_BACKEND_COLUMNS_H

#include "backend/common/address.h"
#include "backend/common/census.h"
#include "backend/common/mailbox.h"

/* The scale, each constant, and a column for each link, n_positions each, in the plan's arena.
 * A link's column holds its field's initial values if it is read and the field is not live.
 * Padding has a scale of zero, and otherwise the first instance's values. */
const double *ax_constant_columns(ax_tile_plan *plan, const ax_census *census, int64_t n_positions);

bool ax_column_varies(const double *values, int64_t count);

/* By position: the cell within the tile, and its ax_instances' source. Both are -1 for padding. */
const int32_t *ax_position_cells(const ax_tile_plan *plan, const ax_census *census,
                                 int64_t n_positions, ax_arena *arena);
const int32_t *ax_position_sources(const ax_tile_plan *plan, const ax_census *census,
                                   int64_t n_positions, ax_arena *arena);

void ax_fill_target_addresses(const ax_tile_plan *plan, ax_address *targets);

/* An ax_observable in the tile's terms. These need every census's positions. */
typedef struct ax_location {
    int32_t block;    /* Among the plan's mechanisms; or negative, as in ax_observable. */
    int32_t position; /* Or the slot. */
    int32_t column;   /* Through the states, then the outputs; or a live field's number. */
    double value;     /* A fixed one. */
} ax_location;

ax_location ax_probe_location(const ax_tile_plan *plan, int32_t probe);

/* The mechanism's n_pointers for each position, in the plan's arena. Padding's are fixed zeros. */
const ax_location *ax_pointee_locations(ax_tile_plan *plan, const ax_census *census,
                                        int64_t n_positions);

static inline bool ax_has_mailboxes(const ax_mechanism *mechanism)
{
    return mechanism->n_connection_values > 0 || mechanism->sends_to_itself;
}

/* One block of n_bytes, which may be copied to any multiple of 8. Every position, padding
 * included, needs ax_mailbox_clear before other use. */
ax_mailboxes *ax_build_mailboxes(const ax_tile_plan *plan, const ax_census *census,
                                 int64_t n_positions, ax_arena *arena);

#endif
