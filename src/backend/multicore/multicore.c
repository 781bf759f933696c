/* The multicore back end: groups of tiles, each tile a host task. */
#include <stdlib.h>
#include <string.h>

#include "backend/common/instruments.h"
#include "backend/multicore/denormals.h"
#include "backend/multicore/group.h"
#include "backend/multicore/state.h"

static bool open_context(const ax_backend_settings *settings, ax_backend_context **out,
                         ax_backend_failure *failure)
{
    ax_backend_context *context = *out = calloc(1, sizeof *context);
    if (!context)
        return ax_backend_out_of_memory(failure);
    context->settings = *settings;
    context->scratch = AX_NEW(&context->arena, ax_scratch, settings->n_workers);
    if (!context->scratch)
        return ax_backend_out_of_memory(failure);
    if (!ax_make_shared_values(settings, &context->arena, &context->shared, failure))
        return false;
    context->isa = ax_choose_isa(failure);
    return context->isa && ax_link_kernels(context->isa, settings->mechanisms,
                                           settings->n_mechanisms, &context->kernels, failure);
}

static void close_context(ax_backend_context *context)
{
    if (!context)
        return;
    for (int32_t worker = 0; context->scratch && worker < context->settings.n_workers; worker++)
        free(context->scratch[worker].values);
    ax_unlink_kernels(&context->kernels);
    ax_arena_release(&context->arena);
    free(context);
}

static const char *processor(const ax_backend_context *context)
{
    return context->isa->name;
}

static ax_tile_rules rules_for(const ax_isa *isa)
{
    return (ax_tile_rules){
        .narrow_lanes = isa->vector_lanes,
        .wide_lanes = isa->wide_lanes,
        /* With fewer, a step's fixed costs show; with more, the tile has left the cache. */
        .fewest_nodes = 512,
        .most_nodes = 16384,
        /* A joint is a scalar store, and a vector load soon after it would stall. */
        .gap_rows = 4,
        .puts_work_first = true,
        /* A band of cells must stay in the second level of the cache. */
        .most_abreast_bytes = 640 * 1024 / isa->wide_lanes,
        .most_abreast_nodes = 16384 / isa->wide_lanes,
    };
}

static int32_t count_active_rows(const ax_backend_group *group, const ax_tile_plan *plan,
                                 const ax_tile *tile)
{
    int32_t end = 0;
    for (const ax_census *all = plan->mechanisms; all < plan->mechanisms + plan->n_mechanisms;
         all++)
        for (int32_t i = 0; i < all->count; i++)
            end = AX_MAX(end, all->slot[i] + 1);
    for (int32_t i = tile->ports.first; i < tile->ports.end; i++)
        end = AX_MAX(end, group->coupling.ports[i].slot + 1);
    return (end + tile->lanes - 1) / tile->lanes;
}

static bool build_tile(ax_backend_group *group, const ax_group_spec *spec, int32_t index,
                       ax_shelf *shelf)
{
    const ax_backend_context *context = group->context;
    ax_tile *tile = &group->tiles[index];
    tile->first_cell = group->common.tiling.first_cell[index];
    tile->first_target = group->common.tiling.first_target[index];
    tile->first_probe = group->common.tiling.first_probe[index];
    tile->verdicts = group->common.verdicts ? group->common.verdicts + tile->first_cell : NULL;
    ax_tile_plan plan;
    ax_tile_builder builder = {.plan = &plan,
                               .vector_lanes = context->isa->vector_lanes,
                               .shared = context->shared.of_mechanism,
                               .kernels = context->kernels.of_mechanism,
                               .kept = &group->common.arena,
                               .shelf = shelf};
    shelf->next = 0;
    bool built = ax_plan_tile(&group->common.tiling, index, spec, &context->settings, &plan) &&
                 ax_build_cable(&builder, tile) && ax_build_fields(&builder, tile) &&
                 ax_build_instruments(&plan, &group->common.arena, &tile->instruments) &&
                 ax_build_blocks(&builder, tile);
    if (built) {
        tile->ports =
            ax_place_ports(&group->coupling, &group->common.tiling, index, &plan.placement);
        tile->n_active_rows = count_active_rows(group, &plan, tile);
    }
    ax_arena_release(&plan.arena);
    return built;
}

static bool build_tiles(ax_backend_group *group, const ax_group_spec *spec)
{
    bool built = true;
    ax_shelf shelf = {0};
    for (int32_t t = 0; built && t < group->common.tiling.n_tiles; t++)
        built = build_tile(group, spec, t, &shelf);
    ax_release_shelf(&shelf);
    return built;
}

static bool choose_positions(const ax_backend_context *context, ax_tile_plan *plan,
                             const ax_census *census)
{
    ax_tile_builder builder = {
        .plan = plan, .vector_lanes = context->isa->vector_lanes, .kept = &plan->arena};
    ax_block unused;
    return ax_choose_positions(&builder, census, &unused);
}

static bool couple_tiles(ax_backend_group *group, const ax_group_spec *spec)
{
    ax_port_plan *coupling = &group->coupling;
    if (!ax_find_coupling(spec, &group->common.tiling, &group->common.arena, coupling))
        return false;
    if (coupling->n_ports == 0)
        return true;
    double *published_mV = AX_NEW(&group->common.arena, double, 2 * (int64_t)coupling->n_ports);
    group->junctions =
        (ax_junctions){coupling->ports, coupling->bridges, published_mV, coupling->n_ports};
    group->teams = ax_form_teams(coupling, group->common.tiling.n_tiles, &group->common.arena);
    return published_mV && group->teams;
}

static bool create_group(ax_backend_context *context, const ax_group_spec *spec,
                         ax_backend_group **out, ax_group_layout *layout,
                         ax_backend_failure *failure)
{
    ax_backend_group *group = *out = calloc(1, sizeof *group);
    ax_group_recipe recipe = {context, &context->settings, &context->shared,
                              rules_for(context->isa), choose_positions};
    if (!group || !ax_init_common_group(&group->common, spec, recipe, layout))
        return ax_backend_out_of_memory(failure);
    int32_t n_tiles = group->common.tiling.n_tiles;
    group->context = context;
    group->tiles = AX_NEW(&group->common.arena, ax_tile, n_tiles);
    group->samples = AX_NEW(&group->common.arena, double,
                            ax_max_sample_rows(&context->settings) * spec->n_probes);
    group->monitored = AX_NEW(&group->common.arena, double, spec->instruments.n_monitored_values);
    group->totals = AX_NEW(&group->common.arena, double *, context->settings.n_workers);
    if (!group->tiles || !group->samples || !group->monitored || !group->totals ||
        !couple_tiles(group, spec))
        return ax_backend_out_of_memory(failure);
    layout->n_host_tasks = n_tiles;
    return build_tiles(group, spec) || ax_backend_out_of_memory(failure);
}

static void destroy_group(ax_backend_group *group)
{
    if (!group)
        return;
    for (int32_t t = 0; group->tiles && t < group->common.tiling.n_tiles; t++) {
        free(group->tiles[t].crossings);
        free(group->tiles[t].emissions);
    }
    for (int32_t w = 0; group->totals && w < group->context->settings.n_workers; w++)
        free(group->totals[w]);
    ax_release_common_group(&group->common);
    free(group);
}

static bool prepare(ax_backend_group *group, const ax_batch *batch, ax_backend_failure *failure)
{
    (void)failure;
    group->prepared = *batch;
    return true;
}

static bool dispatch(ax_backend_group *group, ax_backend_failure *failure)
{
    (void)failure;
    group->running = group->prepared;
    for (int32_t t = 0; group->teams && t < group->common.tiling.n_tiles; t++)
        if (group->teams[t] && group->teams[t]->first_tile == t)
            ax_ready_team(group->teams[t]);
    return true;
}

static bool reserve_scratch(ax_scratch *own, int64_t n_doubles)
{
    if (n_doubles <= own->capacity)
        return true;
    void *values = NULL;
    if (posix_memalign(&values, AX_CACHE_LINE_BYTES, (size_t)n_doubles * sizeof(double)) != 0)
        return false;
    free(own->values);
    *own = (ax_scratch){memset(values, 0, (size_t)n_doubles * sizeof(double)), n_doubles};
    return true;
}

/* A worker's share of a period. */
typedef struct shift {
    ax_backend_group *group;
    ax_scratch *scratch;
    double *totals;
    bool out_of_memory;
} shift;

static void run_steps(shift *work, int32_t index, int32_t first_step, int32_t end_step,
                      bool begins_period)
{
    const ax_backend_group *group = work->group;
    ax_tile *tile = &group->tiles[index];
    work->out_of_memory |= !reserve_scratch(work->scratch, ax_scratch_doubles(tile));
    ax_tile_task task = {.settings = &group->context->settings,
                         .batch = &group->running,
                         .index = index,
                         .begins_period = begins_period,
                         .first_step = first_step,
                         .end_step = end_step,
                         .junctions = group->junctions,
                         .samples = group->samples,
                         .sample_columns = group->common.n_probes,
                         .monitored = group->monitored,
                         .totals = work->totals,
                         .waves = group->common.instruments.waves,
                         .scratch = work->scratch->values};
    /* Others must not go on with a tile that missed a round. */
    if (work->out_of_memory || !group->context->isa->run_tile(tile, &task))
        work->out_of_memory = tile->is_unhealthy = true;
}

/* Round 0 only publishes the voltages, which may have been set since the last period. */
static void run_round(void *context, int32_t index, int32_t round)
{
    run_steps(context, index, AX_MAX(round - 1, 0), round, round == 0);
}

/* In stretches whose samples fit the stash. */
static void run_whole_period(shift *work, int32_t index)
{
    ax_instruments *all = work->group->tiles[index].instruments;
    const int32_t n_steps = work->group->running.n_steps;
    int64_t most_steps = n_steps;
    for (int m = 0; all && m < all->n_monitors; m++)
        if (ax_monitors_of(all)[m].n_terms > 0)
            most_steps = AX_MIN(most_steps, ax_monitors_of(all)[m].when.every * AX_STASHED_ROWS);
    int32_t done = 0;
    do {
        int32_t end_step = (int32_t)AX_MIN(done + most_steps, n_steps);
        run_steps(work, index, done, end_step, done == 0);
        done = end_step;
    } while (done < n_steps);
}

static bool run_host_task(ax_backend_group *group, int32_t index, int worker,
                          ax_backend_failure *failure)
{
    size_t n_summed = (size_t)group->common.instruments.n_summed_values;
    if (n_summed > 0 && !group->totals[worker])
        group->totals[worker] = calloc(n_summed, sizeof(double));
    shift work = {group, &group->context->scratch[worker], group->totals[worker],
                  .out_of_memory = n_summed > 0 && !group->totals[worker]};
    int32_t n_steps = group->running.n_steps;
    uint64_t callers_mode = ax_swap_float_mode(AX_TILE_FLOAT_MODE);
    if (group->teams && group->teams[index] && n_steps > 0)
        ax_join_team(group->teams[index], index, n_steps + 1, run_round, &work);
    else
        run_whole_period(&work, index);
    ax_swap_float_mode(callers_mode);
    return !work.out_of_memory || ax_backend_out_of_memory(failure);
}

static bool collect_spikes(ax_backend_group *group, const ax_tile *tile, ax_period_results *results)
{
    if (!AX_RESERVE(group->common.crossings, group->common.crossing_capacity,
                    results->n_crossings + tile->n_crossings) ||
        !AX_RESERVE(group->common.emissions, group->common.emission_capacity,
                    results->n_emissions + tile->n_emissions))
        return false;
    for (int64_t i = 0; i < tile->n_crossings; i++)
        group->common.crossings[results->n_crossings++] = tile->crossings[i];
    for (int64_t i = 0; i < tile->n_emissions; i++)
        group->common.emissions[results->n_emissions++] = tile->emissions[i];
    results->crossings = group->common.crossings;
    results->emissions = group->common.emissions;
    return true;
}

static void collect_totals(ax_backend_group *group)
{
    int64_t count = group->common.instruments.n_summed_values;
    memset(group->monitored, 0, (size_t)count * sizeof(double));
    for (int32_t w = 0; w < group->context->settings.n_workers; w++) {
        double *own = group->totals[w];
        for (int64_t i = 0; own && i < count; i++) {
            group->monitored[i] += own[i];
            own[i] = 0;
        }
    }
}

static bool collect(ax_backend_group *group, ax_period_results *results,
                    ax_backend_failure *failure)
{
    *results = (ax_period_results){.samples = group->samples, .monitored = group->monitored};
    if (group->common.instruments.n_summed_values > 0)
        collect_totals(group);
    uint64_t failure_key = AX_HEALTHY;
    for (int32_t t = 0; t < group->common.tiling.n_tiles; t++) {
        const ax_tile *tile = &group->tiles[t];
        if (tile->is_unhealthy)
            failure_key =
                AX_MIN(failure_key, ax_failure_key(tile->unhealthy_steps_done, t, tile->fault_key));
        if (tile->has_verdicts)
            results->verdicts = group->common.verdicts;
        if (!collect_spikes(group, tile, results))
            return ax_backend_out_of_memory(failure);
    }
    if (failure_key == AX_HEALTHY)
        return true;
    const ax_tile *failed = &group->tiles[ax_failed_tile(failure_key)];
    return ax_locate_failure(&group->common.tiling, failure_key, failed->fault_key, failed->v_mV,
                             group->context->settings.v_limit_mV, &results->health) ||
           ax_backend_out_of_memory(failure);
}

static bool revise_tile(ax_backend_group *group, const ax_group_spec *spec, int32_t index)
{
    ax_revision revision;
    ax_tile_builder builder = {.plan = &revision.plan,
                               .vector_lanes = group->context->isa->vector_lanes,
                               .kept = &group->common.arena};
    bool revised = ax_plan_revision(&group->common.atlas, index, spec, &revision) &&
                   ax_revise_tile(&builder, &revision, &group->tiles[index]);
    ax_arena_release(&revision.plan.arena);
    return revised;
}

static bool update_cells(ax_backend_group *group, const ax_group_spec *spec,
                         ax_backend_failure *failure)
{
    bool redoes_all = ax_has_old_globals(&group->common), revised = true;
    for (int32_t t = 0; t < group->common.tiling.n_tiles; t++)
        if (ax_adopt_cells(&group->common.tiling, t, spec) || redoes_all)
            revised = revised && revise_tile(group, spec, t);
    ax_end_update(&group->common, revised);
    return revised || ax_backend_out_of_memory(failure);
}

static bool update_globals(ax_backend_context *context, ax_backend_failure *failure)
{
    return ax_update_shared_values(&context->settings, &context->shared, failure);
}

const ax_backend ax_multicore_backend = {
    .name = "multicore",
    .open = open_context,
    .close = close_context,
    .processor = processor,
    .create_group = create_group,
    .destroy_group = destroy_group,
    .prepare = prepare,
    .dispatch = dispatch,
    .run_host_task = run_host_task,
    .collect = collect,
    .read_values = ax_read_tile_values,
    .write_values = ax_write_tile_values,
    .update_cells = update_cells,
    .update_globals = update_globals,
    .read_state = ax_read_tile_states,
    .write_state = ax_write_tile_states,
};
