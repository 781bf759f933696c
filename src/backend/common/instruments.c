#include "backend/common/instruments.h"

/* The same walk first measures the block, with no memory, and then fills it. */
typedef struct layout {
    ax_tile_plan *plan;
    ax_instruments head, *block;
    int64_t n_slots;
    int32_t end_cell;
    bool *has_electrode; /* By slot. */
    double *by_node;
} layout;

#define TAKE(room, type, count) take_bytes(room, (int64_t)sizeof(type) * (count))
static long long take_bytes(layout *room, int64_t n_bytes)
{
    long long offset = room->head.n_bytes;
    room->head.n_bytes += (n_bytes + AX_CACHE_LINE_BYTES - 1) & -AX_CACHE_LINE_BYTES;
    return offset;
}

static bool reads_membrane(const ax_probe *probes, int32_t first, int32_t end)
{
    for (int32_t i = first; i < end; i++)
        if (probes[i].observable.mechanism == AX_MEMBRANE_CURRENT)
            return true;
    return false;
}

static void list_slots(const layout *room, ax_tile_term term)
{
    int *slots = AX_IN_INSTRUMENTS(int, room->block, term.slots);
    for (int32_t node = 0; node < term.n_nodes; node++)
        slots[node] = ax_slot_of(&room->plan->placement, term.cell, node);
}

static void add_terms(layout *room, const ax_monitor_spec *spec, ax_tile_monitor *monitor)
{
    const ax_tile_plan *plan = room->plan;
    int32_t first = AX_FIRST_FROM_CELL(spec->terms, spec->n_terms, plan->first_cell);
    monitor->n_terms = AX_FIRST_FROM_CELL(spec->terms, spec->n_terms, room->end_cell) - first;
    monitor->terms = TAKE(room, ax_tile_term, monitor->n_terms);
    ax_tile_term made = {0};
    for (int32_t i = 0; i < monitor->n_terms; i++) {
        ax_term term = spec->terms[first + i];
        made.cell = term.cell - plan->first_cell;
        made.n_nodes = plan->placement.cells[made.cell]->n_nodes;
        made.first_node = room->head.n_term_nodes;
        room->head.n_term_nodes += made.n_nodes;
        made.first_value = (int64_t)term.total * spec->n_blocks * AX_BLOCK_VALUES;
        made.slots = TAKE(room, int, made.n_nodes);
        bool has_own_weights = i == 0 || !term.repeats_weights;
        if (has_own_weights)
            made.weights =
                TAKE(room, double, (int64_t)spec->n_blocks *made.n_nodes *AX_BLOCK_CHANNELS);
        if (!room->block)
            continue;
        AX_IN_INSTRUMENTS(ax_tile_term, room->block, monitor->terms)[i] = made;
        list_slots(room, made);
        if (has_own_weights)
            spec->weights.fill(spec->weights.context, term.cell,
                               AX_IN_INSTRUMENTS(double, room->block, made.weights));
    }
}

static void add_monitors(layout *room)
{
    const ax_tile_plan *plan = room->plan;
    const ax_instrument_specs *specs = &plan->spec->instruments;
    room->head.monitors = TAKE(room, ax_tile_monitor, specs->n_monitors);
    int32_t next_probe = plan->n_traced;
    for (int32_t m = 0; m < specs->n_monitors; m++) {
        const ax_monitor_spec *spec = &specs->monitors[m];
        int32_t first = AX_FIRST_FROM_CELL(spec->probes, spec->n_probes, plan->first_cell);
        int32_t end = AX_FIRST_FROM_CELL(spec->probes, spec->n_probes, room->end_cell);
        ax_tile_monitor made = {.when = spec->when,
                                .first_value = spec->first_value,
                                .width = spec->width,
                                .first_probe = next_probe,
                                .n_probes = end - first,
                                .first_column = first,
                                .n_blocks = spec->n_blocks};
        next_probe += made.n_probes;
        add_terms(room, spec, &made);
        made.needs_meter = made.n_terms > 0 || reads_membrane(spec->probes, first, end);
        room->head.has_meter |= made.needs_meter;
        if (made.n_probes == 0 && made.n_terms == 0)
            continue;
        if (room->block)
            ax_monitors_of(room->block)[room->head.n_monitors] = made;
        room->head.n_monitors++;
    }
}

static void spread_currents(const layout *room, const ax_stimulus_spec *spec, int32_t cell,
                            double *by_slot)
{
    const ax_placement *placement = &room->plan->placement;
    int32_t in_tile = cell - room->plan->first_cell;
    double *by_node = room->by_node + placement->first_node[in_tile];
    spec->currents_nA.fill(spec->currents_nA.context, cell, by_node);
    for (int32_t node = 0; node < placement->cells[in_tile]->n_nodes; node++) {
        by_slot[ax_slot_of(placement, in_tile, node)] = by_node[node];
        by_node[node] = 0;
    }
}

static void add_stimuli(layout *room)
{
    const ax_instrument_specs *specs = &room->plan->spec->instruments;
    room->head.stimuli = TAKE(room, ax_tile_stimulus, specs->n_stimuli);
    for (int32_t s = 0; s < specs->n_stimuli; s++) {
        const ax_stimulus_spec *spec = &specs->stimuli[s];
        int32_t first = AX_FIRST_FROM_CELL(spec->cells, spec->n_cells, room->plan->first_cell);
        int32_t end = AX_FIRST_FROM_CELL(spec->cells, spec->n_cells, room->end_cell);
        if (first == end)
            continue;
        ax_tile_stimulus made = {spec->wave, TAKE(room, double, room->n_slots)};
        int index = room->head.n_stimuli++;
        if (!room->block)
            continue;
        AX_IN_INSTRUMENTS(ax_tile_stimulus, room->block, room->head.stimuli)[index] = made;
        for (int32_t i = first; i < end; i++)
            spread_currents(room, spec, spec->cells[i],
                            AX_IN_INSTRUMENTS(double, room->block, made.currents_nA));
    }
}

static void add_meter(layout *room)
{
    ax_instruments *head = &room->head;
    head->gain_uS = TAKE(room, double, room->n_slots);
    head->membrane_nA = TAKE(room, double, room->n_slots);
    head->electrodes = head->n_bytes;
    for (int32_t slot = 0; slot < room->n_slots; slot++) {
        if (room->has_electrode[slot] && room->block)
            ax_electrodes_of(room->block)[head->n_electrodes].slot = slot;
        head->n_electrodes += room->has_electrode[slot];
    }
    TAKE(room, ax_electrode, head->n_electrodes);
}

static void lay_out(layout *room)
{
    const ax_tile_plan *plan = room->plan;
    room->head = (ax_instruments){.has_meter = reads_membrane(plan->probes, 0, plan->n_traced)};
    room->head.traces_every = room->head.has_meter ? plan->settings->sample_steps : 0;
    TAKE(room, ax_instruments, 1);
    add_monitors(room);
    add_stimuli(room);
    if (room->head.has_meter)
        add_meter(room);
}

static void find_electrodes(const layout *room)
{
    const ax_tile_plan *plan = room->plan;
    for (int32_t b = 0; b < plan->n_mechanisms; b++) {
        const ax_census *census = &plan->mechanisms[b];
        for (int32_t i = 0; census->mechanism->is_electrode && i < census->count; i++)
            room->has_electrode[census->slot[i]] = true;
    }
}

bool ax_build_instruments(ax_tile_plan *plan, ax_arena *arena, ax_instruments **out)
{
    const ax_instrument_specs *specs = &plan->spec->instruments;
    *out = NULL;
    if (specs->n_monitors == 0 && specs->n_stimuli == 0 &&
        !reads_membrane(plan->probes, 0, plan->n_traced))
        return true;
    layout room = {.plan = plan,
                   .n_slots = (int64_t)plan->placement.n_rows * plan->placement.lanes,
                   .end_cell = plan->first_cell + plan->placement.n_cells};
    room.has_electrode = AX_NEW(&plan->arena, bool, room.n_slots);
    room.by_node = AX_NEW(&plan->arena, double, plan->placement.n_nodes);
    if (!room.has_electrode || !room.by_node)
        return false;
    find_electrodes(&room);
    lay_out(&room);
    if (room.head.n_monitors == 0 && room.head.n_stimuli == 0 && !room.head.has_meter)
        return true;
    room.block = ax_arena_array(arena, room.head.n_bytes, 1, AX_CACHE_LINE_BYTES);
    if (!room.block)
        return false;
    *room.block = room.head;
    lay_out(&room);
    *out = room.block;
    return true;
}
