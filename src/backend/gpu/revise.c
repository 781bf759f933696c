/* Gives a group on the device new numbers in place, so that its state stays. */
#include <stdlib.h>
#include <string.h>

#include "backend/gpu/builder.h"
#include "backend/gpu/window.h"

typedef struct update {
    ax_window window;
    ax_span in_annex;   /* Holds all that was written there, counted from its start. */
    bool has_new_tiles; /* Some offsets in the host's list of them. */
    int32_t tile;
    ax_revision revision;
} update;

/* Into the window, or the annex. */
static void put(update *work, ax_offset offset, const double *values, int64_t count)
{
    ax_backend_group *group = work->window.group;
    ax_offset begin = offset - (ax_offset)group->annex_at,
              bytes = count * (ax_offset)sizeof *values;
    memcpy(begin < 0 ? work->window.bytes + offset : group->annex.bytes + begin, values,
           (size_t)bytes);
    if (begin < 0)
        return;
    work->in_annex.begin = AX_MIN(work->in_annex.begin, begin);
    work->in_annex.end = AX_MAX(work->in_annex.end, begin + bytes);
}

static bool move_to_annex(ax_backend_group *group, ax_offset *offset, int64_t count)
{
    ax_offset begin = ax_append_zeros(&group->annex, count);
    if (!group->annex.failed)
        *offset = (ax_offset)group->annex_at + begin;
    return !group->annex.failed;
}

static bool revise_in_cable(update *work, ax_offset *offset, const double *values)
{
    ax_backend_group *group = work->window.group;
    const ax_device_tile *tile = &group->tiles[work->tile];
    if (tile->shares_constants && *offset < (ax_offset)group->annex_at) {
        work->has_new_tiles = true;
        if (!move_to_annex(group, offset, tile->n_slots))
            return false;
    }
    put(work, *offset, values, tile->n_slots);
    return true;
}

/* Axial conductances never change. */
static bool revise_cable(update *work)
{
    ax_tile_plan *plan = &work->revision.plan;
    ax_device_tile *tile = &work->window.group->tiles[work->tile];
    const double *values = ax_make_cable(&plan->placement, plan->settings, &plan->arena);
    if (!values)
        return false;
    ax_cable cable = ax_cable_in(values, tile->n_slots);
    return revise_in_cable(work, &tile->capacitive_uS, cable.capacitive_uS) &&
           revise_in_cable(work, &tile->fixed_uS, cable.fixed_uS) &&
           revise_in_cable(work, &tile->leak_drive_nA, cable.leak_drive_nA);
}

static void revise_fields(update *work)
{
    ax_tile_plan *plan = &work->revision.plan;
    const ax_window *window = &work->window;
    const ax_device_tile *tile = &window->group->tiles[work->tile];
    for (int32_t f = 0; f < plan->settings->n_fields; f++) {
        ax_offset present = ax_field_in_window(window, work->tile, f);
        plan->is_live[f] = present != 0;
        if (!plan->is_live[f])
            continue;
        ax_offset initial = tile->initial_fields + present - tile->fields;
        ax_refresh_constant_field(plan, f, AX_IN_WINDOW(double, window, present));
        ax_fill_field(plan, f, tile->n_slots, AX_IN_WINDOW(double, window, initial));
    }
}

static bool revise_column(update *work, const double *values, int64_t count,
                          ax_device_column *column)
{
    ax_backend_group *group = work->window.group;
    bool *has_room = ax_take_room(&work->revision);
    bool varies = ax_column_varies(values, count), varied = column->position_mask != 0;
    *has_room |= varied && !group->tiles[work->tile].shares_constants;
    if (!*has_room && (varies || varied)) {
        if (!move_to_annex(group, &column->values, count))
            return false;
        *has_room = true;
    }
    column->position_mask = varies ? -1 : 0;
    put(work, column->values, values, varies ? count : 1);
    return true;
}

static bool revise_block(update *work, const ax_census *census, ax_device_block *block)
{
    ax_tile_plan *plan = &work->revision.plan;
    int64_t count = census->count;
    const double *values = ax_constant_columns(plan, census, count);
    const ax_location *locations = ax_pointee_locations(plan, census, count);
    if (!values || !locations)
        return false;
    const ax_device_place *places = AX_IN_WINDOW(ax_device_place, &work->window, block->pointees);
    for (int64_t i = 0; i < count * block->n_pointers; i++)
        if (locations[i].block == AX_FIXED_VALUE)
            put(work, places[i].value, &locations[i].value, 1);
    ax_device_column *columns = (ax_device_column *)(block + 1);
    for (int32_t k = 1; k < ax_count_columns(census->mechanism); k++)
        if (columns[k].slot_mask == 0 &&
            !revise_column(work, values + k * count, count, &columns[k]))
            return false;
    return true;
}

static bool revise_tile(update *work, const ax_group_spec *spec)
{
    ax_tile_plan *plan = &work->revision.plan;
    bool revised =
        ax_plan_revision(&work->window.group->common.atlas, work->tile, spec, &work->revision) &&
        revise_cable(work);
    if (revised)
        revise_fields(work);
    for (int32_t b = 0; revised && b < plan->n_mechanisms; b++)
        revised = revise_block(work, &plan->mechanisms[b],
                               ax_block_in_window(&work->window, work->tile, b));
    ax_arena_release(&plan->arena);
    return revised;
}

static bool store(ax_backend_group *group, size_t offset, const char *from, ax_offset bytes,
                  ax_backend_failure *failure)
{
    return bytes <= 0 ||
           (ax_queue_copy(group->context, group->memory.bytes + offset, from, (size_t)bytes,
                          cudaMemcpyHostToDevice, group->stream, failure) &&
            AX_CUDA(failure, cudaStreamSynchronize, group->stream));
}

/* Offsets count from the start of one allocation, so a longer annex needs a new one. */
static bool make_room_for_annex(ax_backend_group *group, ax_backend_failure *failure)
{
    if (group->annex.size == 0 ||
        group->annex_at + (size_t)group->annex.size <= group->memory.capacity)
        return true;
    ax_buffer old = group->memory, larger = {0};
    if (!ax_reserve_buffer(group->context, &larger, group->annex_at + 2 * (size_t)group->annex.size,
                           failure))
        return false;
    bool queued = ax_queue_copy(group->context, larger.bytes, old.bytes, old.capacity,
                                cudaMemcpyDeviceToDevice, group->stream, failure);
    if (!ax_finish_copies(group, queued, failure)) {
        ax_backend_failure ignored = {0};
        (void)ax_release_buffer(&larger, &ignored);
        return false;
    }
    group->memory = larger;
    return ax_release_buffer(&old, failure);
}

static bool revise_wanted_tiles(update *work, const ax_group_spec *spec,
                                ax_backend_failure *failure)
{
    ax_backend_group *group = work->window.group;
    if (!ax_fetch_window(&work->window, failure))
        return false;
    group->annex.failed = false;
    for (work->tile = 0; work->tile < group->common.tiling.n_tiles; work->tile++)
        if (work->window.is_wanted[work->tile] && !revise_tile(work, spec))
            return ax_backend_out_of_memory(failure);
    ax_span written = work->in_annex;
    return make_room_for_annex(group, failure) &&
           (written.end == 0 ||
            store(group, group->annex_at + (size_t)written.begin,
                  group->annex.bytes + written.begin, written.end - written.begin, failure)) &&
           (!work->has_new_tiles ||
            store(group, (size_t)group->image.tiles, (const char *)group->tiles,
                  group->common.tiling.n_tiles * (ax_offset)sizeof *group->tiles, failure)) &&
           ax_store_window(&work->window, failure);
}

static bool store_shared_values(ax_backend_group *group, ax_backend_failure *failure)
{
    ax_image start = {0};
    for (int32_t id = 0; id < group->context->settings.n_mechanisms; id++)
        ax_append_shared(&start, &group->context->settings, group->context->shared.of_mechanism,
                         id);
    bool stored = start.failed ? ax_backend_out_of_memory(failure)
                               : store(group, 0, start.bytes, start.size, failure);
    free(start.bytes);
    return stored;
}

bool ax_update_device_cells(ax_backend_group *group, const ax_group_spec *spec,
                            ax_backend_failure *failure)
{
    update work = {.in_annex.begin = INT64_MAX};
    bool revised = ax_open_window(group, &work.window, failure);
    bool redoes_all = ax_has_old_globals(&group->common), any = false;
    for (int32_t t = 0; t < group->common.tiling.n_tiles; t++)
        if ((ax_adopt_cells(&group->common.tiling, t, spec) || redoes_all) && revised)
            any = work.window.is_wanted[t] = true;
    if (any)
        revised = revise_wanted_tiles(&work, spec, failure) &&
                  (!redoes_all || store_shared_values(group, failure));
    ax_close_window(&work.window);
    ax_end_update(&group->common, revised);
    return revised;
}

bool ax_update_device_globals(ax_backend_context *context, ax_backend_failure *failure)
{
    return ax_update_shared_values(&context->settings, &context->shared, failure);
}
