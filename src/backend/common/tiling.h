/* Cuts a group into tiles of consecutive cells. */
#ifndef AX_BACKEND_TILING_H
#define AX_BACKEND_TILING_H

#include "backend/common/placement.h"
#include "backend/failure_keys.h"

/* The first_ arrays have n_tiles + 1 entries, and count within the group. */
typedef struct ax_tiling {
    ax_tile_rules rules;
    int32_t n_tiles;
    const ax_lowered_cell **cells;
    const int32_t *first_cell, *first_target, *first_probe;
    const bool *is_abreast; /* By tile. */
} ax_tiling;

int32_t ax_tile_of_cell(const ax_tiling *tiling, int32_t cell);

/* These calls are false for lack of memory. */
bool ax_cut_into_tiles(const ax_group_spec *spec, ax_tile_rules rules, ax_arena *arena,
                       ax_tiling *out);

bool ax_place_tile(const ax_tiling *tiling, int32_t tile, ax_arena *arena, ax_placement *out);

/* Decodes a group's least failure key, given the failed tile's fault key and, if that is
 * AX_HEALTHY, its voltages by slot. */
bool ax_locate_failure(const ax_tiling *tiling, uint64_t failure_key, uint64_t fault_key,
                       const double *v_mV, double limit_mV, ax_health *health);

#endif
