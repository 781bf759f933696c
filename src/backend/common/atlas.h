/* Finds a group's values between periods, and the tiles that an update must redo.
 *
 * Planning a tile again gives the same slots and positions, so nothing is kept for a tile until
 * it is first asked about. */
#ifndef AX_BACKEND_ATLAS_H
#define AX_BACKEND_ATLAS_H

#include "backend/common/columns.h"

/* Sets the census's positions as the back end did when it built the tile. */
typedef bool ax_position_rule(const ax_backend_context *context, ax_tile_plan *plan,
                              const ax_census *census);

/* Its group sets the first four, and releases the arena. */
typedef struct ax_atlas {
    ax_tiling *tiling;
    const ax_backend_settings *settings;
    const ax_backend_context *context;
    ax_position_rule *choose_positions;

    ax_arena arena;
    struct ax_tile_map *maps; /* By tile. */
} ax_atlas;

/* Where the back end has a place's value. Both are NULL if it has none. */
typedef struct ax_stored_value {
    double *present, *after_reset; /* Only a kept weight has the latter. */
} ax_stored_value;

ax_stored_value ax_stored_weight(ax_mailboxes *mail, ax_location location);

/* One of the two arrays is NULL. */
typedef struct ax_transfer {
    const ax_probe *places;
    int64_t count;
    double *read;
    const double *written;
} ax_transfer;

/* A kept weight's location is its target's, with the connection as the column. */
typedef ax_stored_value ax_value_finder(void *storage, int32_t tile, ax_location location,
                                        bool is_weight);

bool ax_transfer_values(ax_atlas *atlas, ax_transfer transfer, ax_value_finder *find, void *storage,
                        ax_backend_failure *failure);

/* Makes the next call possible. False for lack of memory. */
bool ax_map_tile(ax_atlas *atlas, int32_t tile);

typedef struct ax_whereabouts {
    int32_t block, count;
    const int32_t *position;
} ax_whereabouts;

/* The instances of one of a cell's mechanisms or, for AX_VOLTAGE and AX_FIELD, its nodes. The cell
 * is counted in the group. */
ax_whereabouts ax_find_in_tile(const ax_atlas *atlas, int32_t tile, int32_t cell,
                               int32_t mechanism);

/* Gives a tile the spec's cells. True if one of them is new. */
bool ax_adopt_cells(ax_tiling *tiling, int32_t tile, const ax_group_spec *spec);

/* A tile's plan with its positions, for new numbers. */
typedef struct ax_revision {
    ax_tile_plan plan;
    bool *next_has_room; /* For ax_take_room. */
} ax_revision;

/* False for lack of memory. The caller releases the plan's arena either way. */
bool ax_plan_revision(ax_atlas *atlas, int32_t tile, const ax_group_spec *spec,
                      ax_revision *revision);

/* The back end's note of whether the tile's next column has room of its own for values that vary;
 * false at first. Every revision must ask in the same order, at most once for each field, constant
 * and link. */
static inline bool *ax_take_room(ax_revision *revision)
{
    return revision->next_has_room++;
}

/* A field may have an array only for another cell's sake. Where it is constant in its own cell,
 * this gives its present values the initial ones. */
void ax_refresh_constant_field(const ax_tile_plan *plan, int32_t field, double *values);

#endif
