/* The weights that events carry, where they differ from the model's. Those that a back end keeps
 * are part of their cell's state. */
#include "engine/checkpoint/addresses.h"

typedef enum {
    SAVE,
    REVERT,
    VARY /* Derives the copies' weights from the unvaried one. */
} survey_job;

typedef struct survey {
    const axil_model *model;
    survey_job job;
    ax_output *out;
    ax_circuit *circuit;
} survey;

static bool is_changed(const ax_connections *table, int32_t connection, const ax_bundle *bundle,
                       int32_t n, int32_t copy)
{
    return ax_payload_in_copy(table, connection, copy) !=
           ax_weight_in_copy(bundle->projection, ax_weight_in(bundle, n), copy);
}

/* A record stands for neighbouring copies with one weight. */
static void save_weight(const survey *walk, int32_t connection, const ax_bundle *bundle, int32_t n)
{
    const ax_connections *table = &walk->circuit->connections;
    int32_t last = table->first_copy + table->n_copies;
    for (int32_t first = table->first_copy, end = first; first < last; first = end) {
        double weight = ax_payload_in_copy(table, connection, first);
        bool differs = false;
        for (; end < last && ax_payload_in_copy(table, connection, end) == weight; end++)
            differs |= is_changed(table, connection, bundle, n, end);
        end = AX_MAX(end, first + 1);
        if (!differs)
            continue;
        ax_begin_record(walk->out, AX_WEIGHT_SECTION);
        ax_put_connection(walk->model, walk->circuit, connection, first, walk->out);
        ax_put_int(walk->out, end - first);
        ax_put_number(walk->out, weight);
    }
}

static bool survey_bundle(void *context, const ax_group_bundle *b)
{
    const survey *walk = context;
    ax_connections *table = &walk->circuit->connections;
    const int32_t *place = table->place + b->first;
    if (ax_is_kept_connection(walk->model, walk->circuit, *place))
        return true;
    int32_t projection = (int32_t)(b->bundle.projection - walk->model->projections);
    for (int32_t n = 0; n < b->bundle.count; n++) {
        if (walk->job == SAVE) {
            save_weight(walk, place[n], &b->bundle, n);
            continue;
        }
        double unvaried =
            walk->job == VARY ? ax_value_at(table->payload, place[n]) : ax_weight_in(&b->bundle, n);
        if (!ax_revert_payload(table, place[n], projection, unvaried))
            return false;
    }
    return true;
}

/* Whatever changes a weight first finds the table's places, so other tables cost nothing. False for
 * lack of memory. */
static bool survey_circuits(const axil_sim *sim, survey_job job, ax_output *out)
{
    ax_arena arena = {0};
    ax_incoming incoming;
    bool is_done = ax_list_incoming(sim->model, &arena, &incoming, NULL) == AXIL_OK;
    for (int32_t c = 0; is_done && c < sim->n_circuits; c++) {
        ax_circuit *circuit = &sim->circuits[c];
        ax_walk walk = {sim->model, &incoming, circuit->cells, circuit->n_cells};
        if (circuit->connections.place)
            is_done = ax_visit_bundles(&walk, AX_WITH_WEIGHTS, survey_bundle,
                                       &(survey){sim->model, job, out, circuit});
    }
    ax_arena_release(&arena);
    return is_done;
}

void ax_save_weights(const axil_sim *sim, ax_output *out)
{
    if (!survey_circuits(sim, SAVE, out))
        ax_note_lack_of_memory(out);
}

axil_status ax_revert_weights(axil_sim *sim, axil_error **err)
{
    return survey_circuits(sim, REVERT, NULL) ? AXIL_OK : ax_out_of_memory(err);
}

/* The context is the model's ax_incoming. */
static axil_status restore_weight(ax_resume *resume, ax_cursor *from, void *context)
{
    const axil_model *model = resume->sim->model;
    ax_saved_serial cell = ax_take_serial(resume, from, 0, model->n_cells);
    int32_t source = ax_take_int(from, 0, model->n_sources - 1);
    ax_found_connection found = ax_take_connection(resume, cell.number, source, from);
    int32_t n_copies = ax_take_int(from, 1, model->n_copies - cell.first_copy);
    double weight = ax_take_number(from);
    ax_circuit *circuit = found.circuit;
    if (!circuit || !ax_require(from, !ax_is_kept_connection(model, circuit, found.index)) ||
        !resume->applies)
        return AXIL_OK;
    ax_connections *table = &circuit->connections;
    if (ax_find_places(model, context, circuit->cells, circuit->n_cells, table) &&
        (ax_is_branching(resume)
             ? ax_set_unvaried_payload(table, found.index, weight)
             : ax_set_payload(table, found.index, cell.first_copy, n_copies, weight)))
        return AXIL_OK;
    return ax_out_of_memory(resume->err);
}

axil_status ax_restore_weights(ax_resume *resume)
{
    ax_incoming incoming;
    AX_TRY(ax_list_incoming(resume->sim->model, &resume->arena, &incoming, resume->err));
    AX_TRY(ax_read_records(resume, AX_WEIGHT_SECTION, restore_weight, &incoming));
    if (resume->applies && ax_is_branching(resume) && !survey_circuits(resume->sim, VARY, NULL))
        return ax_out_of_memory(resume->err);
    return AXIL_OK;
}
