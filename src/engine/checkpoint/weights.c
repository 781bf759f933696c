/* The weights that events carry, where they differ from the model's. Those that a back end keeps
 * are part of their cell's state. */
#include "engine/checkpoint/addresses.h"

/* Saves each changed weight or, without `out`, gives it the model's value again. */
typedef struct survey {
    const axil_model *model;
    ax_output *out;
    ax_arena arena;
    ax_incoming incoming;
    ax_bundle_room room;
} survey;

/* `place` has the bundle's connections' indices in the table. */
static void survey_bundle(const survey *walk, const ax_group *group, const ax_bundle *bundle,
                          const int32_t *place)
{
    double *weights = group->connections.writable_payload;
    for (int32_t n = 0; n < bundle->count; n++) {
        if (weights[place[n]] == ax_weight_in(bundle, n))
            continue;
        if (!walk->out) {
            weights[place[n]] = ax_weight_in(bundle, n);
            continue;
        }
        ax_begin_record(walk->out, AX_WEIGHT_SECTION);
        ax_put_connection(walk->model, group, place[n], walk->out);
        ax_put_number(walk->out, weights[place[n]]);
    }
}

/* This and the next are false for lack of memory. */
static bool survey_group(survey *walk, const ax_group *group)
{
    const ax_connections *table = &group->connections;
    const int32_t *place = table->place;
    for (const ax_cell_ref *cell = group->cells; cell < group->cells + group->n_cells; cell++) {
        for (int32_t p = walk->incoming.first[cell->population]; p >= 0;
             p = walk->incoming.next[p]) {
            ax_bundle bundle;
            if (!ax_expand_bundle(walk->model, &walk->model->projections[p], cell->index,
                                  AX_WITH_WEIGHTS, &walk->room, &bundle))
                return false;
            if (bundle.count > 0 &&
                !ax_keeps_connections(walk->model, group, table->target[*place]))
                survey_bundle(walk, group, &bundle, place);
            place += bundle.count;
        }
    }
    return true;
}

/* Whatever changes a weight first finds the table's places, so other tables cost nothing. */
static bool survey_groups(const axil_sim *sim, ax_output *out)
{
    survey walk = {.model = sim->model, .out = out};
    bool is_done = ax_list_incoming(sim->model, &walk.arena, &walk.incoming, NULL) == AXIL_OK;
    for (int32_t g = 0; is_done && g < sim->n_groups; g++) {
        const ax_group *group = &sim->groups[g];
        if (group->connections.place && group->connections.writable_payload)
            is_done = survey_group(&walk, group);
    }
    ax_bundle_room_release(&walk.room);
    ax_arena_release(&walk.arena);
    return is_done;
}

void ax_save_weights(const axil_sim *sim, ax_output *out)
{
    if (!survey_groups(sim, out))
        ax_note_lack_of_memory(out);
}

axil_status ax_revert_weights(axil_sim *sim, axil_error **err)
{
    return survey_groups(sim, NULL) ? AXIL_OK : ax_out_of_memory(err);
}

/* The context is the model's ax_incoming. */
static axil_status restore_weight(ax_resume *resume, ax_cursor *from, void *context)
{
    const axil_model *model = resume->sim->model;
    int32_t cell = ax_take_int(from, 0, model->n_cells - 1);
    int32_t source = ax_take_int(from, 0, model->n_sources - 1);
    ax_found found = ax_take_connection(resume, cell, source, from);
    double weight = ax_take_number(from);
    if (!found.group)
        return AXIL_OK;
    ax_connections *table = &found.group->connections;
    if (!ax_require(from, !ax_keeps_connections(model, found.group, table->target[found.index])) ||
        !resume->applies)
        return AXIL_OK;
    if (!ax_find_places(model, context, found.group->cells, found.group->n_cells, table) ||
        !ax_make_payloads_writable(table))
        return ax_out_of_memory(resume->err);
    table->writable_payload[found.index] = weight;
    return AXIL_OK;
}

axil_status ax_restore_weights(ax_resume *resume)
{
    ax_incoming incoming;
    AX_TRY(ax_list_incoming(resume->sim->model, &resume->arena, &incoming, resume->err));
    return ax_read_records(resume, AX_WEIGHT_SECTION, restore_weight, &incoming);
}
