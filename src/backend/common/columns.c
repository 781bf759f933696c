#include "backend/common/columns.h"

#include <string.h>

#include "backend/common/settings.h"

/* The last instance's parameters, and the values of its columns after the scale. */
typedef struct derivation {
    double *parameters, *scratch, *values;
    bool has_begun;
} derivation;

static double parameter_of(const ax_tile_plan *plan, const ax_instances *instances, int32_t cell,
                           int32_t instance, int32_t parameter)
{
    const ax_stream_keys *keys = &plan->spec->stream_keys[plan->first_cell + cell];
    switch (instances->mechanism->parameters[parameter].role) {
    case AX_CELL_NUMBER:
        return keys->cell;
    case AX_POPULATION_KEY:
        return keys->population;
    case AX_TRIAL:
        return keys->trial;
    default:
        return ax_value_at(instances->parameters[parameter], instance);
    }
}

static void derive_constants(const ax_tile_plan *plan, const ax_instances *instances, int32_t cell,
                             int32_t instance, derivation *last)
{
    const ax_mechanism *mechanism = plan->settings->mechanisms[instances->mechanism->id];
    bool changed = !last->has_begun;
    for (int32_t p = 0; p < mechanism->n_parameters; p++) {
        double value = parameter_of(plan, instances, cell, instance, p);
        double both[2] = {value, last->parameters[p]};
        changed |= ax_column_varies(both, 2);
        last->parameters[p] = value;
    }
    if (changed && mechanism->n_constants > 0)
        mechanism->setup->derive(mechanism, ax_conditions_of(plan->settings), last->parameters,
                                 last->scratch, last->values);
    last->has_begun = true;
}

static void read_fixed_links(const ax_tile_plan *plan, const ax_mechanism *mechanism, int32_t cell,
                             int32_t node, double *values)
{
    for (int32_t k = 0; k < mechanism->n_links; k++) {
        int32_t field = mechanism->links[k].field;
        if (mechanism->links[k].is_read && !plan->is_live[field])
            values[k] = ax_value_at(plan->placement.cells[cell]->fields[field].initial, node);
    }
}

const double *ax_constant_columns(ax_tile_plan *plan, const ax_census *census, int64_t n_positions)
{
    const ax_mechanism *mechanism = census->mechanism;
    int32_t n_values = mechanism->n_constants + mechanism->n_links;
    double *scale = AX_NEW(&plan->arena, double, (n_values + 1) * n_positions);
    derivation last = {.parameters = AX_NEW(&plan->arena, double, mechanism->n_parameters),
                       .scratch = AX_NEW(&plan->arena, double, mechanism->n_scratch),
                       .values = AX_NEW(&plan->arena, double, n_values)};
    if (!scale || !last.parameters || !last.scratch || !last.values)
        return NULL;
    double *columns = scale + n_positions;
    for (int32_t c = 0; c < plan->placement.n_cells; c++) {
        const ax_instances *own = census->of_cell[c];
        for (int32_t i = 0; own && i < own->count; i++) {
            int32_t instance = census->first[c] + i, position = census->position[instance];
            derive_constants(plan, own, c, i, &last);
            read_fixed_links(plan, mechanism, c, own->node[i],
                             last.values + mechanism->n_constants);
            scale[position] = ax_value_at(own->scale, i);
            for (int32_t k = 0; k < n_values; k++) {
                for (int64_t padding = 0; instance == 0 && padding < n_positions; padding++)
                    columns[k * n_positions + padding] = last.values[k];
                columns[k * n_positions + position] = last.values[k];
            }
        }
    }
    return scale;
}

bool ax_column_varies(const double *values, int64_t count)
{
    const char *bytes = (const char *)values;
    return memcmp(bytes, bytes + sizeof *values, (size_t)(count - 1) * sizeof *values) != 0;
}

static int32_t *all_padding(int64_t n_positions, ax_arena *arena)
{
    int32_t *numbers = AX_NEW(arena, int32_t, n_positions);
    for (int64_t position = 0; numbers && position < n_positions; position++)
        numbers[position] = -1;
    return numbers;
}

const int32_t *ax_position_cells(const ax_tile_plan *plan, const ax_census *census,
                                 int64_t n_positions, ax_arena *arena)
{
    int32_t *cells = all_padding(n_positions, arena);
    for (int32_t c = 0; cells && c < plan->placement.n_cells; c++)
        for (int32_t i = 0; census->of_cell[c] && i < census->of_cell[c]->count; i++)
            cells[census->position[census->first[c] + i]] = c;
    return cells;
}

const int32_t *ax_position_sources(const ax_tile_plan *plan, const ax_census *census,
                                   int64_t n_positions, ax_arena *arena)
{
    int32_t *sources = all_padding(n_positions, arena);
    for (int32_t c = 0; sources && c < plan->placement.n_cells; c++) {
        const ax_instances *own = census->of_cell[c];
        for (int32_t i = 0; own && own->source && i < own->count; i++)
            sources[census->position[census->first[c] + i]] = own->source[i];
    }
    return sources;
}

void ax_fill_target_addresses(const ax_tile_plan *plan, ax_address *targets)
{
    for (int32_t c = 0; c < plan->placement.n_cells; c++) {
        for (int32_t block = 0; block < plan->n_mechanisms; block++) {
            const ax_census *census = &plan->mechanisms[block];
            const ax_instances *own = census->of_cell[c];
            for (int32_t i = 0; own && own->first_target >= 0 && i < own->count; i++)
                targets[own->first_target + i] =
                    (ax_address){block, census->position[census->first[c] + i]};
        }
        targets += plan->placement.cells[c]->n_targets;
    }
}

static ax_location locate(const ax_tile_plan *plan, int32_t cell, ax_observable observable)
{
    ax_location location = {observable.mechanism, 0, observable.column, observable.value};
    if (observable.mechanism >= 0) {
        const ax_instances *own = &plan->placement.cells[cell]->mechanisms[observable.mechanism];
        location.block = plan->block_of[own->mechanism->id];
        const ax_census *census = &plan->mechanisms[location.block];
        location.position = census->position[census->first[cell] + observable.index];
    } else if (observable.mechanism != AX_FIXED_VALUE) {
        location.position = ax_slot_of(&plan->placement, cell, observable.index);
    }
    return location;
}

ax_location ax_probe_location(const ax_tile_plan *plan, int32_t probe)
{
    return locate(plan, plan->probes[probe].cell - plan->first_cell,
                  plan->probes[probe].observable);
}

const ax_location *ax_pointee_locations(ax_tile_plan *plan, const ax_census *census,
                                        int64_t n_positions)
{
    int64_t n_pointers = census->mechanism->n_pointers;
    ax_location *locations = AX_NEW(&plan->arena, ax_location, n_positions * n_pointers);
    if (!locations)
        return NULL;
    for (int64_t i = 0; i < n_positions * n_pointers; i++)
        locations[i].block = AX_FIXED_VALUE;
    for (int32_t c = 0; c < plan->placement.n_cells; c++) {
        const ax_instances *own = census->of_cell[c];
        for (int32_t i = 0; own && i < own->count; i++)
            for (int64_t k = 0; k < n_pointers; k++)
                locations[census->position[census->first[c] + i] * n_pointers + k] =
                    locate(plan, c, own->pointees[i * n_pointers + k]);
    }
    return locations;
}
