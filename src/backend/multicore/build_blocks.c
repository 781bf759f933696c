/* Fills a tile's blocks, and points targets, probes and POINTERs at their values. */
#include "backend/multicore/build.h"

static bool keep_scale(const ax_tile_builder *builder, const ax_census *all, const double *values,
                       ax_block *block)
{
    double *scale = AX_NEW(&builder->plan->arena, double, block->n_positions);
    if (!scale)
        return false;
    for (int32_t position = 0; position < block->n_positions; position++)
        scale[position] = -1;
    for (int32_t i = 0; i < all->count; i++)
        scale[all->position[i]] = values[all->position[i]];
    return ax_keep_column(builder, scale, block->n_positions, &block->scale);
}

static bool fill_constants(const ax_tile_builder *builder, const ax_tile *tile,
                           const ax_census *all, ax_block *block)
{
    const ax_mechanism *mechanism = all->mechanism;
    int64_t count = block->n_positions;
    const double *values = ax_constant_columns(builder->plan, all, count);
    ax_column *constants = AX_NEW(builder->kept, ax_column, mechanism->n_constants);
    ax_block_link *links = AX_NEW(builder->kept, ax_block_link, mechanism->n_links);
    if (!values || !constants || !links || !keep_scale(builder, all, values, block))
        return false;
    block->constants = constants;
    block->links = links;
    for (int32_t k = 0; k < mechanism->n_constants; k++)
        if (!ax_keep_column(builder, values + (k + 1) * count, count, &constants[k]))
            return false;
    values += (mechanism->n_constants + 1) * count;
    for (int32_t k = 0; k < mechanism->n_links; k++) {
        block->has_fields |= builder->plan->is_live[mechanism->links[k].field];
        if (builder->plan->is_live[mechanism->links[k].field])
            links[k].field = tile->fields[mechanism->links[k].field].values;
        else if (!ax_keep_column(builder, values + k * count, count, &links[k].fixed))
            return false;
    }
    return true;
}

static bool add_variables(const ax_tile_builder *builder, const ax_census *all, ax_block *block)
{
    int64_t count = block->n_positions;
    block->states = ax_new_vectors(builder, count * ax_stored_columns(all));
    if (block->states && all->is_recorded)
        block->outputs = block->states + count * block->n_states;
    return block->states != NULL;
}

static bool add_messages(const ax_tile_builder *builder, const ax_census *all, ax_block *block)
{
    const ax_mechanism *mechanism = all->mechanism;
    int32_t count = block->n_positions;
    if (mechanism->can_fault || mechanism->sends_to_itself || mechanism->emits_spikes) {
        const int32_t *cells = ax_position_cells(builder->plan, all, count, &builder->plan->arena);
        block->cells = AX_KEEP(builder, cells, count);
        if (!block->cells)
            return false;
    }
    if (mechanism->emits_spikes) {
        const int32_t *sources =
            ax_position_sources(builder->plan, all, count, &builder->plan->arena);
        block->sources = AX_KEEP(builder, sources, count);
        if (!block->sources)
            return false;
    }
    if (!ax_has_mailboxes(mechanism))
        return true;
    block->mail = ax_build_mailboxes(builder->plan, all, block->n_positions, builder->kept);
    return block->mail != NULL;
}

static bool build_block(const ax_tile_builder *builder, const ax_tile *tile, const ax_census *all,
                        ax_block *block)
{
    const ax_mechanism *mechanism = all->mechanism;
    *block = (ax_block){.kernels = builder->kernels[mechanism->id],
                        .shared = builder->shared[mechanism->id],
                        .id = mechanism->id,
                        .count = all->count,
                        .is_electrode = mechanism->is_electrode,
                        .n_states = mechanism->n_states,
                        .n_outputs = mechanism->n_outputs,
                        .n_pointers = mechanism->n_pointers};
    return ax_choose_positions(builder, all, block) && fill_constants(builder, tile, all, block) &&
           add_variables(builder, all, block) && add_messages(builder, all, block);
}

double *ax_tile_value(const ax_tile *tile, int32_t vector_lanes, ax_location where)
{
    if (where.block == AX_VOLTAGE)
        return tile->v_mV + where.position;
    if (where.block == AX_MEMBRANE_CURRENT) {
        ax_instruments *all = tile->instruments;
        return all && all->has_meter
                   ? AX_IN_INSTRUMENTS(double, all, all->membrane_nA) + where.position
                   : NULL;
    }
    if (where.block == AX_FIELD) {
        double *values = where.column < tile->n_fields ? tile->fields[where.column].values : NULL;
        return values ? values + where.position : NULL;
    }
    const ax_block *block = &tile->blocks[where.block];
    intptr_t lanes = vector_lanes, output = where.column - block->n_states;
    if (output < 0)
        return block->states + ax_first_column(where.position, block->n_states, lanes) +
               where.column * lanes;
    if (!block->outputs)
        return NULL;
    return block->outputs + ax_first_column(where.position, block->n_outputs, lanes) +
           output * lanes;
}

/* NULL for lack of memory, which only a fixed value needs. */
static double *value_at(const ax_tile_builder *builder, const ax_tile *tile, ax_location where)
{
    if (where.block != AX_FIXED_VALUE)
        return ax_tile_value(tile, builder->vector_lanes, where);
    double *fixed = AX_NEW(builder->kept, double, 1);
    if (fixed)
        *fixed = where.value;
    return fixed;
}

static bool set_pointers(const ax_tile_builder *builder, const ax_tile *tile, const ax_census *all,
                         ax_block *block)
{
    int64_t count = (int64_t)block->n_positions * block->n_pointers;
    if (count == 0)
        return true;
    const ax_location *locations = ax_pointee_locations(builder->plan, all, block->n_positions);
    double **pointees = AX_NEW(builder->kept, double *, count);
    if (!locations || !pointees)
        return false;
    block->pointees = pointees;
    for (int64_t i = 0; i < count; i++) {
        pointees[i] = value_at(builder, tile, locations[i]);
        if (!pointees[i])
            return false;
    }
    return true;
}

/* Those with a kernel for the phase or, for AX_N_PHASES, those that can have self-events. */
static bool list_blocks(const ax_tile_builder *builder, const ax_tile *tile, int phase,
                        ax_block_list *list)
{
    const ax_block **blocks = AX_NEW(builder->kept, const ax_block *, tile->n_blocks);
    list->blocks = blocks;
    for (int32_t b = 0; blocks && b < tile->n_blocks; b++)
        if (phase == AX_N_PHASES ? builder->plan->mechanisms[b].mechanism->sends_to_itself
                                 : tile->blocks[b].kernels[phase] != NULL)
            blocks[list->count++] = &tile->blocks[b];
    return blocks != NULL;
}

bool ax_build_blocks(const ax_tile_builder *builder, ax_tile *tile)
{
    ax_tile_plan *plan = builder->plan;
    ax_address *targets = AX_NEW(&plan->arena, ax_address, plan->n_targets);
    tile->n_blocks = plan->n_mechanisms;
    tile->blocks = AX_NEW(builder->kept, ax_block, tile->n_blocks);
    tile->n_probes = plan->n_traced;
    tile->probes = AX_NEW(builder->kept, const double *, plan->n_probes);
    bool built = targets && tile->blocks && tile->probes;
    for (int32_t b = 0; built && b < tile->n_blocks; b++)
        built = build_block(builder, tile, &plan->mechanisms[b], &tile->blocks[b]);
    for (int32_t b = 0; built && b < tile->n_blocks; b++)
        built = set_pointers(builder, tile, &plan->mechanisms[b], &tile->blocks[b]);
    for (int phase = 0; built && phase < AX_N_PHASES; phase++)
        built = list_blocks(builder, tile, phase, &tile->by_phase[phase]);
    if (!built || !list_blocks(builder, tile, AX_N_PHASES, &tile->senders))
        return false;
    ax_fill_target_addresses(plan, targets);
    for (int32_t i = 0; i < plan->n_probes; i++)
        tile->probes[i] = value_at(builder, tile, ax_probe_location(plan, i));
    tile->targets = AX_KEEP(builder, targets, plan->n_targets);
    return tile->targets != NULL;
}
