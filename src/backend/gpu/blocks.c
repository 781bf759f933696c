/* Lays out a tile's mechanisms, and all that refers to their instances. */
#include "backend/common/columns.h"
#include "backend/gpu/builder.h"

/* Each stored column then begins as the image's arrays do. */
enum { STRIDE_MULTIPLE = 4 };

/* Stably by slot, so that a node's instances are neighbours in the model's order, and a warp's
 * nodes lie in different banks of shared memory. */
const int32_t *ax_choose_device_positions(ax_tile_plan *plan, const ax_census *census)
{
    int32_t n_slots = plan->placement.n_rows * plan->placement.lanes;
    int32_t *first = AX_NEW(&plan->arena, int32_t, n_slots + 1);
    int32_t *slots = AX_NEW(&plan->arena, int32_t, census->count);
    if (!first || !slots)
        return NULL;
    for (int32_t i = 0; i < census->count; i++)
        first[census->slot[i] + 1]++;
    for (int32_t slot = 0; slot < n_slots; slot++)
        first[slot + 1] += first[slot];
    for (int32_t i = 0; i < census->count; i++) {
        census->position[i] = census->mechanism->is_ordered ? i : first[census->slot[i]]++;
        slots[census->position[i]] = census->slot[i];
    }
    return slots;
}

static bool add_columns(const ax_tile_builder *builder, const ax_census *census,
                        ax_device_block *block)
{
    int64_t count = census->count;
    const double *values = ax_constant_columns(builder->plan, census, count);
    if (!values)
        return false;
    ax_device_column *columns = (ax_device_column *)(block + 1);
    for (int32_t k = 0; k < ax_count_columns(census->mechanism); k++, values += count) {
        int32_t link = k - block->first_link;
        int32_t field = link >= 0 ? census->mechanism->links[link].field : -1;
        if (field >= 0 && builder->plan->is_live[field]) {
            columns[k] = (ax_device_column){.values = builder->fields[field], .slot_mask = -1};
            continue;
        }
        bool varies = ax_column_varies(values, count);
        /* One that does not vary stays the tile's own, and only keeps its place on the shelf. */
        columns[k].values = AX_SHARE(builder, values, varies ? count : 0);
        if (!varies)
            columns[k].values = AX_APPEND(builder->image, values, 1);
        columns[k].position_mask = varies ? -1 : 0;
    }
    return true;
}

static bool add_emitters(const ax_tile_builder *builder, const ax_census *census,
                         const int32_t *cells, ax_device_block *block)
{
    ax_tile_plan *plan = builder->plan;
    ax_image *image = builder->image;
    const int32_t *sources = ax_position_sources(plan, census, census->count, &plan->arena);
    int32_t *emitters = AX_NEW(&plan->arena, int32_t, census->count);
    int64_t most = (int64_t)image->n_emitters + census->count;
    if (!sources || !emitters || most > INT32_MAX ||
        !AX_RESERVE(image->emitters, image->emitter_capacity, most))
        return false;
    for (int32_t i = 0; i < census->count; i++) {
        emitters[i] = sources[i] < 0 ? -1 : image->n_emitters++;
        if (emitters[i] >= 0)
            image->emitters[emitters[i]] =
                (ax_spike_source){plan->first_cell + cells[i], sources[i]};
    }
    block->emitters = AX_APPEND(image, emitters, census->count);
    return true;
}

static bool add_mailboxes(const ax_tile_builder *builder, const ax_census *census,
                          ax_device_block *block)
{
    ax_tile_plan *plan = builder->plan;
    const ax_mailboxes *mail = ax_build_mailboxes(plan, census, census->count, &plan->arena);
    if (mail)
        block->mail = ax_append(builder->image, mail, mail->n_bytes);
    return mail != NULL;
}

static bool add_block(const ax_tile_builder *builder, const ax_census *census,
                      ax_device_block *block)
{
    const ax_mechanism *mechanism = census->mechanism;
    int32_t count = census->count;
    *block = (ax_device_block){
        .member = builder->members[mechanism->id],
        .mechanism_id = mechanism->id,
        .count = count,
        .first_link = 1 + mechanism->n_constants,
        .n_pointers = mechanism->n_pointers,
        .n_states = mechanism->n_states,
        .n_stored = ax_stored_columns(census),
        .stride = (count + STRIDE_MULTIPLE - 1) / STRIDE_MULTIPLE * STRIDE_MULTIPLE,
        .is_recorded = census->is_recorded,
        .has_connections = mechanism->n_connection_values > 0,
        .has_watch = mechanism->has_kernel[AX_WATCH],
        .sends_to_itself = mechanism->sends_to_itself,
        .shared = builder->shared[mechanism->id],
        .mail = -1,
    };
    const int32_t *slots = ax_choose_device_positions(builder->plan, census);
    const int32_t *cells =
        slots ? ax_position_cells(builder->plan, census, count, &builder->plan->arena) : NULL;
    if (!cells)
        return false;
    block->slots = AX_SHARE(builder, slots, count);
    /* Here an emission may also find no room. */
    bool can_fault = mechanism->can_fault || mechanism->emits_spikes || mechanism->sends_to_itself;
    builder->tile->can_fault |= can_fault;
    if (can_fault || builder->plan->is_ordered)
        block->cells = AX_SHARE(builder, cells, count);
    block->stored = ax_append_zeros(builder->image, (int64_t)block->n_stored * block->stride);
    return add_columns(builder, census, block) &&
           (!mechanism->emits_spikes || add_emitters(builder, census, cells, block)) &&
           (!ax_has_mailboxes(mechanism) || add_mailboxes(builder, census, block));
}

static ax_device_place place_of(const ax_tile_builder *builder, ax_location location)
{
    const ax_offset value_bytes = sizeof(double);
    if (location.block == AX_VOLTAGE)
        return (ax_device_place){0, location.position};
    if (location.block == AX_FIXED_VALUE)
        return (ax_device_place){AX_APPEND(builder->image, &location.value, 1), -1};
    if (location.block == AX_MEMBRANE_CURRENT)
        return (ax_device_place){builder->tile->instruments + builder->instruments->membrane_nA +
                                     value_bytes * location.position,
                                 -1};
    ax_offset column = location.block == AX_FIELD ? builder->fields[location.column]
                                                  : builder->blocks[location.block]->stored +
                                                        value_bytes * location.column *
                                                            builder->blocks[location.block]->stride;
    return (ax_device_place){column + value_bytes * location.position, -1};
}

static bool add_pointees(const ax_tile_builder *builder, const ax_census *census,
                         ax_device_block *block)
{
    int64_t count = (int64_t)census->count * block->n_pointers;
    const ax_location *locations = ax_pointee_locations(builder->plan, census, census->count);
    ax_device_place *places = AX_NEW(&builder->plan->arena, ax_device_place, count);
    if (!locations || !places)
        return false;
    for (int64_t i = 0; i < count; i++)
        places[i] = place_of(builder, locations[i]);
    block->pointees = AX_APPEND(builder->image, places, count);
    return true;
}

static bool add_targets_and_probes(const ax_tile_builder *builder)
{
    ax_tile_plan *plan = builder->plan;
    ax_address *addresses = AX_NEW(&plan->arena, ax_address, plan->n_targets);
    ax_device_address *targets = AX_NEW(&plan->arena, ax_device_address, plan->n_targets);
    ax_device_place *probes = AX_NEW(&plan->arena, ax_device_place, plan->n_probes);
    if (!addresses || !targets || !probes)
        return false;
    ax_fill_target_addresses(plan, addresses);
    for (int32_t i = 0; i < plan->n_targets; i++)
        targets[i] = (ax_device_address){ax_block_offset(builder, addresses[i].block),
                                         addresses[i].position};
    for (int32_t i = 0; i < plan->n_probes; i++)
        probes[i] = place_of(builder, ax_probe_location(plan, i));
    builder->tile->n_probes = plan->n_traced;
    builder->tile->targets = AX_SHARE(builder, targets, plan->n_targets);
    builder->tile->probes = AX_APPEND(builder->image, probes, plan->n_probes);
    return true;
}

bool ax_add_blocks(ax_tile_builder *builder)
{
    ax_tile_plan *plan = builder->plan;
    int64_t n_bytes = 0;
    for (int32_t b = 0; b < plan->n_mechanisms; b++)
        n_bytes += ax_descriptor_bytes(plan->mechanisms[b].mechanism);
    char *descriptors = ax_arena_array(&plan->arena, n_bytes, 1, _Alignof(ax_device_block));
    builder->blocks = AX_NEW(&plan->arena, ax_device_block *, plan->n_mechanisms);
    if (!descriptors || !builder->blocks || n_bytes > INT32_MAX)
        return false;
    char *next = descriptors;
    for (int32_t b = 0; b < plan->n_mechanisms; b++) {
        builder->blocks[b] = (ax_device_block *)next;
        next += ax_descriptor_bytes(plan->mechanisms[b].mechanism);
        if (!add_block(builder, &plan->mechanisms[b], builder->blocks[b]))
            return false;
    }
    for (int32_t b = 0; b < plan->n_mechanisms; b++)
        if (!add_pointees(builder, &plan->mechanisms[b], builder->blocks[b]))
            return false;
    builder->tile->is_ordered = plan->is_ordered;
    builder->tile->blocks = AX_APPEND(builder->image, descriptors, n_bytes);
    return add_targets_and_probes(builder);
}
