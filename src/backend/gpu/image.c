#include "backend/gpu/image.h"

#include <string.h>

#include "backend/common/clocks.h"
#include "backend/common/instruments.h"
#include "backend/gpu/builder.h"

/* A warp's worth of doubles begins on a memory transaction's boundary. */
enum { ALIGNMENT_BYTES = 32 };

ax_offset ax_append(ax_image *image, const void *data, int64_t bytes)
{
    ax_offset offset = image->size;
    int64_t padded_bytes = (bytes + ALIGNMENT_BYTES - 1) / ALIGNMENT_BYTES * ALIGNMENT_BYTES;
    image->failed =
        image->failed || !AX_RESERVE(image->bytes, image->capacity, offset + padded_bytes);
    if (image->failed || bytes == 0)
        return offset;
    memset(image->bytes + offset, 0, (size_t)padded_bytes);
    if (data)
        memcpy(image->bytes + offset, data, (size_t)bytes);
    image->size += padded_bytes;
    return offset;
}

ax_offset ax_share_bytes(const ax_tile_builder *builder, const void *data, int64_t bytes)
{
    bool is_known = false;
    ax_shelved *item = ax_shelve(builder->shelf, data, bytes, &is_known);
    if (!item) {
        builder->image->failed = true;
        return 0;
    }
    if (is_known)
        builder->tiles[item->tile].shares_constants = builder->tile->shares_constants = true;
    else
        item->offset = ax_append(builder->image, data, bytes);
    item->tile = (int32_t)(builder->tile - builder->tiles);
    return item->offset;
}

static bool add_cable(const ax_tile_builder *builder)
{
    const ax_placement *placement = &builder->plan->placement;
    ax_device_tile *tile = builder->tile;
    tile->lanes = placement->lanes;
    int32_t n_slots = tile->n_slots = placement->n_rows * placement->lanes;
    const double *values = ax_make_cable(placement, builder->plan->settings, &builder->plan->arena);
    ax_device_branches *branches = AX_NEW(&builder->plan->arena, ax_device_branches, n_slots);
    if (!values || !branches)
        return false;
    /* Each list runs from the highest node down, the order in which the CPU adds them too. */
    for (int32_t c = 0; c < placement->n_cells; c++) {
        for (int32_t node = 1; node < placement->cells[c]->n_nodes; node++) {
            if (!placement->is_head[placement->first_node[c] + node])
                continue;
            int32_t head = ax_slot_of(placement, c, node);
            int32_t parent = ax_slot_of(placement, c, placement->cells[c]->parent[node]);
            branches[head].next = branches[parent].first;
            branches[parent].first = head;
        }
    }
    ax_cable cable = ax_cable_in(values, n_slots);
    tile->v_mV = ax_append_zeros(builder->image, n_slots);
    tile->axial_uS = AX_SHARE(builder, cable.axial_uS, n_slots);
    tile->capacitive_uS = AX_SHARE(builder, cable.capacitive_uS, n_slots);
    tile->fixed_uS = AX_SHARE(builder, cable.fixed_uS, n_slots);
    tile->leak_drive_nA = AX_SHARE(builder, cable.leak_drive_nA, n_slots);
    tile->branches = AX_SHARE(builder, branches, n_slots);
    return true;
}

/* Sums come first, so that they can be zeroed as one array. */
static bool add_fields(ax_tile_builder *builder)
{
    ax_tile_plan *plan = builder->plan;
    ax_device_tile *tile = builder->tile;
    int32_t n_fields = plan->settings->n_fields;
    int64_t n_slots = tile->n_slots;
    for (int32_t field = 0; field < n_fields; field++) {
        tile->n_fields += plan->is_live[field];
        tile->n_sums += plan->is_live[field] && ax_field_is_sum(field);
    }
    double *initial = AX_NEW(&plan->arena, double, tile->n_fields *n_slots);
    builder->fields = AX_NEW(&plan->arena, ax_offset, n_fields);
    if (!initial || !builder->fields)
        return false;
    tile->fields = ax_append_zeros(builder->image, tile->n_fields * n_slots);
    for (int32_t field = 0, next_sum = 0, next_other = tile->n_sums; field < n_fields; field++) {
        if (!plan->is_live[field])
            continue;
        int64_t first = (ax_field_is_sum(field) ? next_sum++ : next_other++) * n_slots;
        ax_fill_field(plan, field, n_slots, initial + first);
        builder->fields[field] = tile->fields + first * (ax_offset)sizeof(double);
    }
    tile->initial_fields = AX_APPEND(builder->image, initial, tile->n_fields * n_slots);
    tile->field_offsets = AX_APPEND(builder->image, builder->fields, n_fields);
    return true;
}

static bool add_detectors(const ax_tile_builder *builder, const ax_tile_detector *listed)
{
    ax_tile_plan *plan = builder->plan;
    ax_device_detector *detectors = AX_NEW(&plan->arena, ax_device_detector, plan->n_detectors);
    if (!detectors)
        return false;
    ax_device_tile *tile = builder->tile;
    tile->n_detectors = plan->n_detectors;
    for (int32_t i = 0; i < plan->n_detectors; i++)
        detectors[i] =
            (ax_device_detector){.threshold_mV = listed[i].threshold_mV, .slot = listed[i].slot};
    tile->detectors = AX_APPEND(builder->image, detectors, tile->n_detectors);
    tile->first_detector = builder->image->n_detectors;
    builder->image->n_detectors += tile->n_detectors;
    return true;
}

/* Crossings then have times of their own, so they travel as emissions. */
static bool add_clocks(const ax_tile_builder *builder, const ax_tile_detector *detectors)
{
    ax_tile_plan *plan = builder->plan;
    ax_image *image = builder->image;
    ax_device_tile *tile = builder->tile;
    const int32_t *probe_cells = ax_probe_cells(plan, &plan->arena);
    int64_t n_emitters = (int64_t)image->n_emitters + plan->n_detectors;
    if (!probe_cells || n_emitters > INT32_MAX ||
        !AX_RESERVE(image->emitters, image->emitter_capacity, n_emitters))
        return false;
    tile->clocks = ax_append(image, NULL, (tile->n_cells + 1) * (int64_t)sizeof(ax_cell_clock));
    tile->probe_cells = AX_APPEND(image, probe_cells, plan->n_probes);
    tile->first_detector_emitter = image->n_emitters;
    for (int32_t i = 0; i < plan->n_detectors; i++)
        image->emitters[image->n_emitters++] =
            (ax_spike_source){detectors[i].cell, detectors[i].index};
    return true;
}

static bool add_slot_cells(const ax_tile_builder *builder)
{
    const int32_t *cells = ax_slot_cells(&builder->plan->placement, &builder->plan->arena);
    if (cells)
        builder->tile->slot_cells = AX_SHARE(builder, cells, builder->tile->n_slots);
    return cells != NULL;
}

static bool add_instruments(ax_tile_builder *builder)
{
    if (!ax_build_instruments(builder->plan, &builder->plan->arena, &builder->instruments))
        return false;
    const ax_instruments *all = builder->instruments;
    builder->tile->instruments = all ? ax_append(builder->image, all, all->n_bytes) : -1;
    return true;
}

static bool add_tile(ax_tile_builder *builder, ax_port_range ports)
{
    const ax_backend_settings *settings = builder->plan->settings;
    builder->shelf->next = 0;
    builder->tile->first_cell = builder->plan->first_cell;
    builder->tile->n_cells = builder->plan->placement.n_cells;
    builder->tile->first_port = ports.first;
    builder->tile->n_ports = ports.end - ports.first;
    const ax_tile_detector *detectors = ax_list_detectors(builder->plan, &builder->plan->arena);
    return detectors && add_cable(builder) && add_fields(builder) && add_instruments(builder) &&
           ax_add_blocks(builder) && ax_add_jobs(builder) && add_detectors(builder, detectors) &&
           (!settings->exact_timing || add_clocks(builder, detectors)) &&
           (!(settings->exact_timing || settings->outlasts_failures) || add_slot_cells(builder)) &&
           !builder->image->failed;
}

static void place_workspace(ax_image *image, ax_device_tile *tile, int64_t shared_limit_bytes)
{
    int64_t bytes = (int64_t)tile->n_slots * AX_GPU_WORKSPACE_BYTES_PER_SLOT;
    tile->workspace = bytes > shared_limit_bytes ? ax_append(image, NULL, bytes) : -1;
    if (tile->workspace < 0)
        image->shared_bytes = AX_MAX(image->shared_bytes, bytes);
}

bool ax_build_image(const ax_tiling *tiling, const ax_port_plan *coupling,
                    const ax_group_spec *spec, ax_image_inputs inputs, int64_t shared_limit_bytes,
                    ax_image *image)
{
    const ax_backend_settings *settings = inputs.settings;
    ax_arena temporary = {0};
    ax_shelf shelf = {0};
    ax_device_tile *tiles = AX_NEW(&temporary, ax_device_tile, tiling->n_tiles);
    ax_offset *shared = AX_NEW(&temporary, ax_offset, settings->n_mechanisms);
    bool built = tiles && shared;
    for (int32_t id = 0; built && id < settings->n_mechanisms; id++)
        shared[id] = ax_append_shared(image, settings, inputs.shared, id);
    for (int32_t t = 0; built && t < tiling->n_tiles; t++) {
        ax_tile_plan plan;
        ax_tile_builder builder = {.image = image,
                                   .plan = &plan,
                                   .tiles = tiles,
                                   .tile = &tiles[t],
                                   .shelf = &shelf,
                                   .shared = shared,
                                   .members = inputs.members};
        tiles[t].first_target = tiling->first_target[t];
        tiles[t].first_probe = tiling->first_probe[t];
        built = ax_plan_tile(tiling, t, spec, settings, &plan) &&
                add_tile(&builder, ax_place_ports(coupling, tiling, t, &plan.placement));
        ax_arena_release(&plan.arena);
        place_workspace(image, &tiles[t], shared_limit_bytes);
    }
    if (built) {
        image->tiles = AX_APPEND(image, tiles, tiling->n_tiles);
        image->fault_keys = ax_append_zeros(image, tiling->n_tiles);
        image->verdicts = ax_append_zeros(image, settings->outlasts_failures ? spec->n_cells : 0);
        image->ports = AX_APPEND(image, coupling->ports, coupling->n_ports);
        image->bridges = AX_APPEND(image, coupling->bridges, coupling->n_bridges);
        image->published_mV = ax_append_zeros(image, 2 * (int64_t)coupling->n_ports);
        image->waves = AX_APPEND(image, spec->instruments.waves, spec->instruments.n_wave_values);
        image->monitored = ax_append_zeros(image, spec->instruments.n_monitored_values);
    }
    ax_release_shelf(&shelf);
    ax_arena_release(&temporary);
    return built && !image->failed;
}
