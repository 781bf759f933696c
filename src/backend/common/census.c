#include "backend/common/census.h"

static bool take_census(ax_tile_plan *plan, ax_census *census)
{
    const ax_placement *placement = &plan->placement;
    census->first = AX_NEW(&plan->arena, int32_t, placement->n_cells);
    if (!census->first)
        return false;
    int64_t count = 0;
    for (int32_t c = 0; c < placement->n_cells; c++) {
        census->first[c] = (int32_t)count;
        count += census->of_cell[c] ? census->of_cell[c]->count : 0;
        if (count > INT32_MAX - AX_MAX_LANES)
            return false;
    }
    census->count = (int32_t)count;
    census->slot = AX_NEW(&plan->arena, int32_t, count);
    census->position = AX_NEW(&plan->arena, int32_t, count);
    if (!census->slot || !census->position)
        return false;
    for (int32_t c = 0; c < placement->n_cells; c++)
        for (int32_t i = 0; census->of_cell[c] && i < census->of_cell[c]->count; i++)
            census->slot[census->first[c] + i] =
                ax_slot_of(placement, c, census->of_cell[c]->node[i]);
    return true;
}

static bool find_mechanisms(ax_tile_plan *plan)
{
    int32_t n_ids = plan->settings->n_mechanisms, n_cells = plan->placement.n_cells;
    ax_census *by_id = plan->mechanisms = AX_NEW(&plan->arena, ax_census, n_ids);
    plan->block_of = AX_NEW(&plan->arena, int32_t, n_ids);
    if (!by_id || !plan->block_of)
        return false;
    for (int32_t c = 0; c < n_cells; c++) {
        const ax_lowered_cell *cell = plan->placement.cells[c];
        for (int32_t m = 0; m < cell->n_mechanisms; m++) {
            ax_census *census = &by_id[cell->mechanisms[m].mechanism->id];
            if (!census->of_cell)
                census->of_cell = AX_NEW(&plan->arena, const ax_instances *, n_cells);
            if (!census->of_cell)
                return false;
            census->of_cell[c] = &cell->mechanisms[m];
        }
    }
    for (int32_t id = 0; id < n_ids; id++) {
        if (!by_id[id].of_cell)
            continue;
        by_id[id].mechanism = plan->settings->mechanisms[id];
        if (!take_census(plan, &by_id[id]))
            return false;
        plan->is_ordered |= by_id[id].mechanism->is_ordered || by_id[id].mechanism->sets_voltage;
        plan->block_of[id] = plan->n_mechanisms;
        plan->mechanisms[plan->n_mechanisms++] = by_id[id];
    }
    return true;
}

static void note_reader(ax_tile_plan *plan, const ax_lowered_cell *cell, ax_observable observable)
{
    if (observable.mechanism == AX_FIELD)
        plan->is_live[observable.column] = true;
    if (observable.mechanism < 0)
        return;
    const ax_mechanism *mechanism = cell->mechanisms[observable.mechanism].mechanism;
    if (observable.column >= mechanism->n_states)
        plan->mechanisms[plan->block_of[mechanism->id]].is_recorded = true;
}

static void note_pointers(ax_tile_plan *plan, const ax_lowered_cell *cell)
{
    for (int32_t m = 0; m < cell->n_mechanisms; m++) {
        const ax_instances *instances = &cell->mechanisms[m];
        int64_t n_pointees = (int64_t)instances->count * instances->mechanism->n_pointers;
        for (int64_t i = 0; i < n_pointees; i++)
            note_reader(plan, cell, instances->pointees[i]);
    }
}

static void note_live_fields(ax_tile_plan *plan, const ax_lowered_cell *cell)
{
    for (int32_t f = 0; f < plan->settings->n_fields; f++) {
        ax_node_field field = cell->fields[f];
        /* Such a sum changes when it is zeroed, which must not depend on the cell's neighbours. */
        bool is_zeroed = ax_field_is_sum(f) && (field.initial.each || field.initial.all != 0);
        plan->is_live[f] |= field.is_live || is_zeroed;
    }
}

bool ax_plan_instances(const ax_tiling *tiling, int32_t tile, const ax_backend_settings *settings,
                       ax_tile_plan *plan)
{
    *plan = (ax_tile_plan){.settings = settings, .first_cell = tiling->first_cell[tile]};
    return ax_place_tile(tiling, tile, &plan->arena, &plan->placement) && find_mechanisms(plan);
}

/* Counts them, and also lists them if there is room. */
static int64_t add_monitored(const ax_tile_plan *plan, ax_probe *room, int64_t count)
{
    const ax_instrument_specs *specs = &plan->spec->instruments;
    const int32_t end_cell = plan->first_cell + plan->placement.n_cells;
    for (int32_t m = 0; m < specs->n_monitors; m++) {
        const ax_monitor_spec *spec = &specs->monitors[m];
        for (int32_t i = AX_FIRST_FROM_CELL(spec->probes, spec->n_probes, plan->first_cell);
             i < spec->n_probes && spec->probes[i].cell < end_cell; i++, count++)
            if (room)
                room[count] = spec->probes[i];
    }
    return count;
}

static bool list_probes(ax_tile_plan *plan, int32_t first_traced, int32_t end_traced)
{
    plan->n_traced = end_traced - first_traced;
    int64_t count = add_monitored(plan, NULL, plan->n_traced);
    ax_probe *probes = count <= INT32_MAX ? AX_NEW(&plan->arena, ax_probe, count) : NULL;
    if (!probes)
        return false;
    for (int32_t i = 0; i < plan->n_traced; i++)
        probes[i] = plan->spec->probes[first_traced + i];
    plan->n_probes = (int32_t)add_monitored(plan, probes, plan->n_traced);
    plan->probes = probes;
    return true;
}

bool ax_plan_tile(const ax_tiling *tiling, int32_t tile, const ax_group_spec *spec,
                  const ax_backend_settings *settings, ax_tile_plan *plan)
{
    if (!ax_plan_instances(tiling, tile, settings, plan))
        return false;
    plan->spec = spec;
    plan->first_target = AX_NEW(&plan->arena, int32_t, plan->placement.n_cells);
    plan->is_live = AX_NEW(&plan->arena, bool, settings->n_fields);
    if (!plan->first_target || !plan->is_live ||
        !list_probes(plan, tiling->first_probe[tile], tiling->first_probe[tile + 1]))
        return false;
    for (int32_t c = 0; c < plan->placement.n_cells; c++) {
        const ax_lowered_cell *cell = plan->placement.cells[c];
        plan->first_target[c] = tiling->first_target[tile] + plan->n_targets;
        plan->n_targets += cell->n_targets;
        plan->n_detectors += cell->n_detectors;
        note_live_fields(plan, cell);
        note_pointers(plan, cell);
    }
    for (int32_t i = 0; i < plan->n_probes; i++)
        note_reader(plan, spec->cells[plan->probes[i].cell], plan->probes[i].observable);
    return true;
}

const int32_t *ax_slot_cells(const ax_placement *placement, ax_arena *arena)
{
    int64_t n_slots = (int64_t)placement->n_rows * placement->lanes;
    int32_t *cells = AX_NEW(arena, int32_t, n_slots);
    for (int64_t slot = 0; cells && slot < n_slots; slot++)
        cells[slot] = placement->n_cells;
    for (int32_t c = 0; cells && c < placement->n_cells; c++)
        for (int32_t node = 0; node < placement->cells[c]->n_nodes; node++)
            cells[ax_slot_of(placement, c, node)] = c;
    return cells;
}

const int32_t *ax_probe_cells(const ax_tile_plan *plan, ax_arena *arena)
{
    int32_t *cells = AX_NEW(arena, int32_t, plan->n_probes);
    for (int32_t i = 0; cells && i < plan->n_probes; i++)
        cells[i] = plan->probes[i].cell - plan->first_cell;
    return cells;
}

ax_tile_detector *ax_list_detectors(const ax_tile_plan *plan, ax_arena *arena)
{
    const ax_placement *placement = &plan->placement;
    ax_tile_detector *all = AX_NEW(arena, ax_tile_detector, plan->n_detectors), *next = all;
    for (int32_t c = 0; all && c < placement->n_cells; c++) {
        for (int32_t i = 0; i < placement->cells[c]->n_detectors; i++) {
            ax_detector detector = placement->cells[c]->detectors[i];
            *next++ = (ax_tile_detector){.threshold_mV = detector.threshold_mV,
                                         .slot = ax_slot_of(placement, c, detector.node),
                                         .cell = plan->first_cell + c,
                                         .index = i};
        }
    }
    return all;
}

void ax_fill_field(const ax_tile_plan *plan, int32_t field, int64_t n_slots, double *values)
{
    const ax_placement *placement = &plan->placement;
    for (int64_t slot = 0; slot < n_slots; slot++)
        values[slot] = ax_value_at(placement->cells[0]->fields[field].initial, 0);
    for (int32_t c = 0; c < placement->n_cells; c++)
        for (int32_t node = 0; node < placement->cells[c]->n_nodes; node++)
            values[ax_slot_of(placement, c, node)] =
                ax_value_at(placement->cells[c]->fields[field].initial, node);
}
