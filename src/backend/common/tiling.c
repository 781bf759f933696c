#include "backend/common/tiling.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "mechanisms/mechanism.h"

/* Branches can only begin below their parents, so lanes are nearly full only in a tile about twice
 * as tall as its tallest cell. */
static int32_t count_tile_cells(const ax_lowered_cell *const *cells, int32_t n_cells,
                                const ax_tile_rules *rules)
{
    int64_t n_nodes = 0, least_slots = 0;
    int32_t taken = 0;
    for (; taken < n_cells && n_nodes < AX_MAX(2 * least_slots, rules->fewest_nodes); taken++) {
        n_nodes += cells[taken]->n_nodes;
        /* Rows of a fixed width leave slots beside a tall cell, which cost nothing to fill. */
        bool is_free = rules->most_slots == 0 && n_nodes <= least_slots;
        if (taken > 0 && n_nodes > rules->most_nodes && !is_free)
            break;
        least_slots = AX_MAX(least_slots, (int64_t)cells[taken]->height * rules->wide_lanes);
    }
    return taken;
}

/* A node's cable and equations; an instance's states, its scale and a parameter or two. */
static int64_t estimate_bytes(const ax_lowered_cell *cell)
{
    int64_t n_values = 5 * (int64_t)cell->n_nodes;
    for (const ax_instances *own = cell->mechanisms; own < cell->mechanisms + cell->n_mechanisms;
         own++)
        n_values += (int64_t)own->count * (own->mechanism->n_states + 2);
    return n_values * (int64_t)sizeof(double);
}

/* Zero if the first cells would leave more than a quarter of the lanes empty. */
static int32_t count_abreast_cells(const ax_lowered_cell *const *cells, int32_t n_cells,
                                   const ax_tile_rules *rules)
{
    int32_t taken = 0, n_rows = 0, lanes = rules->wide_lanes;
    while (taken < n_cells && n_rows * lanes < rules->fewest_nodes &&
           cells[taken]->n_nodes <= rules->most_abreast_nodes - n_rows) {
        int32_t width = ax_count_band(cells + taken, n_cells - taken, lanes);
        if (4 * width < 3 * lanes || (rules->most_abreast_bytes > 0 &&
                                      estimate_bytes(cells[taken]) > rules->most_abreast_bytes))
            break;
        n_rows += cells[taken]->n_nodes;
        taken += width;
    }
    return taken;
}

/* For each cell and the end: whether no junction joins an earlier cell to this or a later one. */
static const bool *find_free_cuts(const ax_group_spec *spec, ax_arena *arena)
{
    bool *is_free = AX_NEW(arena, bool, (int64_t)spec->n_cells + 1);
    for (int32_t cell = 0, i = 0, last_peer = -1; is_free && cell <= spec->n_cells; cell++) {
        is_free[cell] = last_peer < cell;
        for (; i < spec->n_junction_ends && spec->junction_ends[i].cell == cell; i++)
            last_peer = AX_MAX(last_peer, spec->junction_ends[i].peer_cell);
    }
    return is_free;
}

/* A tile that holds all of its cells' peers need not wait for another. That is worth a smaller
 * tile, or one twice as large. */
static int32_t keep_coupled_cells(const ax_lowered_cell *const *cells, const bool *is_free,
                                  int32_t wanted, const ax_tile_rules *rules)
{
    int64_t n_nodes = 0;
    int32_t last_free = 0;
    for (int32_t taken = 1; taken <= 2 * (int64_t)wanted && last_free < wanted; taken++) {
        n_nodes += cells[taken - 1]->n_nodes;
        if (taken > wanted && n_nodes > rules->most_nodes)
            break;
        last_free = is_free[taken] ? taken : last_free;
    }
    return last_free > 0 ? last_free : wanted;
}

typedef struct cut {
    int32_t n_cells;
    bool is_abreast;
} cut;

static cut choose_cut(const ax_lowered_cell *const *cells, int32_t n_cells, const bool *is_free,
                      const ax_tile_rules *rules)
{
    int32_t n_abreast = count_abreast_cells(cells, n_cells, rules);
    if (n_abreast > 0 && is_free[n_abreast])
        return (cut){n_abreast, true};
    int32_t wanted = count_tile_cells(cells, n_cells, rules);
    return (cut){keep_coupled_cells(cells, is_free, wanted, rules), false};
}

static bool find_first_cells(const ax_group_spec *spec, ax_arena *arena, ax_tiling *tiling)
{
    ax_arena temporary = {0};
    cut *cuts = AX_NEW(&temporary, cut, spec->n_cells);
    const bool *is_free = find_free_cuts(spec, &temporary);
    for (int32_t c = 0; cuts && is_free && c < spec->n_cells; c += cuts[tiling->n_tiles++].n_cells)
        cuts[tiling->n_tiles] =
            choose_cut(spec->cells + c, spec->n_cells - c, is_free + c, &tiling->rules);
    int32_t *first_cell = AX_NEW(arena, int32_t, tiling->n_tiles + 1);
    bool *is_abreast = AX_NEW(arena, bool, tiling->n_tiles);
    bool is_found = cuts && is_free && first_cell && is_abreast;
    for (int32_t t = 0; is_found && t < tiling->n_tiles; t++) {
        first_cell[t + 1] = first_cell[t] + cuts[t].n_cells;
        is_abreast[t] = cuts[t].is_abreast;
    }
    ax_arena_release(&temporary);
    tiling->first_cell = first_cell;
    tiling->is_abreast = is_abreast;
    return is_found;
}

bool ax_cut_into_tiles(const ax_group_spec *spec, ax_tile_rules rules, ax_arena *arena,
                       ax_tiling *out)
{
    const char *abreast = getenv("AXIL_ABREAST"); /* For comparing the two layouts. */
    if (abreast && strcmp(abreast, "0") == 0)
        rules.most_abreast_nodes = 0;
    *out = (ax_tiling){.rules = rules};
    if (!find_first_cells(spec, arena, out))
        return false;
    const ax_lowered_cell **cells = AX_NEW(arena, const ax_lowered_cell *, spec->n_cells);
    int32_t *first_target = AX_NEW(arena, int32_t, out->n_tiles + 1);
    int32_t *first_probe = AX_NEW(arena, int32_t, out->n_tiles + 1);
    if (!cells || !first_target || !first_probe)
        return false;
    for (int32_t t = 0, cell = 0, target = 0, probe = 0; t < out->n_tiles; t++) {
        for (; cell < out->first_cell[t + 1]; cell++) {
            cells[cell] = spec->cells[cell];
            target += cells[cell]->n_targets;
        }
        while (probe < spec->n_probes && spec->probes[probe].cell < cell)
            probe++;
        first_target[t + 1] = target;
        first_probe[t + 1] = probe;
    }
    out->cells = cells;
    out->first_target = first_target;
    out->first_probe = first_probe;
    return true;
}

int32_t ax_tile_of_cell(const ax_tiling *tiling, int32_t cell)
{
    int32_t low = 0, high = tiling->n_tiles;
    while (high - low > 1) {
        int32_t middle = low + (high - low) / 2;
        if (tiling->first_cell[middle] <= cell)
            low = middle;
        else
            high = middle;
    }
    return low;
}

bool ax_place_tile(const ax_tiling *tiling, int32_t tile, ax_arena *arena, ax_placement *out)
{
    int32_t first = tiling->first_cell[tile], count = tiling->first_cell[tile + 1] - first;
    if (tiling->is_abreast[tile])
        return ax_place_abreast(tiling->cells + first, count, tiling->rules.wide_lanes, arena, out);
    return ax_place_cells(tiling->cells + first, count, &tiling->rules, arena, out);
}

static bool find_worst_node(const ax_tiling *tiling, int32_t tile, const double *v_mV,
                            double limit_mV, ax_health *health)
{
    /* Slots are not kept for so rare a use; placing again gives the same ones. */
    ax_arena temporary = {0};
    ax_placement placement;
    bool placed = ax_place_tile(tiling, tile, &temporary, &placement);
    double worst_mV = limit_mV;
    for (int32_t c = 0; placed && c < placement.n_cells && worst_mV == limit_mV; c++) {
        for (int32_t node = 0; node < placement.cells[c]->n_nodes && isfinite(worst_mV); node++) {
            double own_mV = v_mV[ax_slot_of(&placement, c, node)];
            if (fabs(own_mV) <= worst_mV)
                continue;
            worst_mV = fabs(own_mV);
            health->cell = tiling->first_cell[tile] + c;
            health->node = node;
            health->v_mV = own_mV;
        }
    }
    ax_arena_release(&temporary);
    return placed;
}

bool ax_locate_failure(const ax_tiling *tiling, uint64_t failure_key, uint64_t fault_key,
                       const double *v_mV, double limit_mV, ax_health *health)
{
    int32_t tile = ax_failed_tile(failure_key);
    *health = (ax_health){.failed = true, .steps_done = (int32_t)(failure_key >> 32)};
    if (fault_key == AX_HEALTHY)
        return find_worst_node(tiling, tile, v_mV, limit_mV, health);
    health->fault = ax_cause_in(fault_key);
    health->line = ax_line_in(fault_key);
    health->mechanism_id = ax_mechanism_in(fault_key);
    health->cell = tiling->first_cell[tile] + (int32_t)(fault_key >> AX_FAULT_BITS);
    return true;
}
