/* Each cell's state, as its back end shows it. */

#include "backend/state.h"
#include "engine/checkpoint/layout.h"
#include "engine/simulation/instruments.h"

/* A group whose cells are being saved or restored. One of the first two is NULL. */
typedef struct visit {
    ax_output *out;
    ax_resume *resume;
    const axil_sim *sim;
    const ax_group *group;
    axil_status status;

    ax_cell_ref cell;
    const ax_lowered_cell *lowered;
    ax_cell_state *state;
} visit;

static void turn_to(visit *now, ax_cell_state *state)
{
    const ax_group *group = now->group;
    now->state = state;
    now->cell = group->cells[state->cell];
    now->lowered = &ax_type_of_cell(now->sim->model, now->cell)->lowered;
}

static bool is_among(ax_observable observable, int32_t mechanism, int32_t first, int32_t end)
{
    return observable.mechanism == mechanism && observable.column >= first &&
           observable.column < end;
}

/* Whether a probe or a POINTER reads one of these columns in the cell. Unlike what a back end
 * stores, this does not depend on the cell's neighbours. */
static bool is_read(const visit *now, int32_t mechanism, int32_t first, int32_t end)
{
    for (int32_t list = 0; list < ax_count_probe_lists(now->group); list++) {
        ax_probe_span own = ax_probes_in_cell(now->group, list, now->state->cell);
        for (const ax_probe *probe = own.first; probe != own.end; probe++)
            if (is_among(probe->observable, mechanism, first, end))
                return true;
    }
    for (int32_t m = 0; m < now->lowered->n_mechanisms; m++) {
        const ax_instances *holders = &now->lowered->mechanisms[m];
        for (int64_t i = 0; i < (int64_t)holders->count * holders->mechanism->n_pointers; i++)
            if (is_among(holders->pointees[i], mechanism, first, end))
                return true;
    }
    return false;
}

static int64_t count_values(const ax_mechanism *mechanism, const ax_mailbox_state *box)
{
    return ((int64_t)box->n_connections + 1) * mechanism->n_connection_values;
}

static void save_mailbox(const ax_mechanism *mechanism, const ax_mailbox_state *box, ax_output *out)
{
    ax_put_int(out, box->n_connections);
    ax_put_numbers(out, box->weights, box->n_connections);
    ax_put_numbers(out, box->values, count_values(mechanism, box));
    if (!mechanism->sends_to_itself)
        return;
    ax_put_int(out, box->n_waiting);
    ax_put_int(out, box->movable);
    for (const ax_waiting_event *event = box->waiting; event < box->waiting + box->n_waiting;
         event++) {
        ax_put_number(out, event->time_ms);
        ax_put_number(out, event->flag);
        ax_put_int(out, event->connection);
    }
}

static void save_instances(const visit *now, int32_t index)
{
    const ax_instances *instances = &now->lowered->mechanisms[index];
    const ax_mechanism *mechanism = instances->mechanism;
    const ax_instances_state *state = &now->state->mechanisms[index];
    bool has_outputs = state->n_columns > mechanism->n_states &&
                       is_read(now, index, mechanism->n_states, state->n_columns);
    int64_t n_columns = has_outputs ? state->n_columns : mechanism->n_states;
    ax_put_flag(now->out, has_outputs);
    ax_put_numbers(now->out, state->columns, n_columns * instances->count);
    for (int32_t i = 0; state->mailboxes && i < instances->count; i++)
        save_mailbox(mechanism, &state->mailboxes[i], now->out);
}

static bool save_cell(void *context, ax_cell_state *state)
{
    visit *now = context;
    turn_to(now, state);
    const ax_lowered_cell *cell = now->lowered;
    ax_output *out = now->out;
    ax_begin_record(out, AX_CELL_SECTION);
    ax_put_int(out, ax_serial_of_cell(now->sim->model, now->cell));
    int64_t begun = ax_begin_length(out);
    ax_put_numbers(out, state->v_mV, cell->n_nodes);
    for (int32_t f = 0; f < now->sim->settings.n_fields; f++)
        if (ax_is_saved_field(cell, f))
            ax_put_numbers(out, state->fields[f], cell->n_nodes);
    for (int32_t i = 0; i < cell->n_detectors; i++)
        ax_put_flag(out, state->is_above[i]);
    for (int32_t m = 0; m < cell->n_mechanisms; m++)
        if (ax_is_saved_mechanism(cell->mechanisms[m].mechanism))
            save_instances(now, m);
    ax_end_length(out, begun);
    return ax_can_put(out);
}

void ax_save_cells(const axil_sim *sim, ax_output *out)
{
    for (int32_t g = 0; g < sim->n_groups && ax_can_put(out); g++) {
        visit now = {.out = out, .sim = sim, .group = &sim->groups[g]};
        ax_backend_failure failure = {0};
        if (!sim->backend->read_state(now.group->lowered, &(ax_group_state){save_cell, &now},
                                      &failure) &&
            ax_can_put(out))
            out->status = ax_backend_error(sim, &failure, out->err);
    }
}

static int32_t count_saved_cells(const ax_resume *resume)
{
    return resume->sim->model->n_cells * AX_MAX(resume->moment.n_copies, 1);
}

static ax_extent extent_of(const ax_resume *resume, ax_cell_ref cell)
{
    const axil_model *model = resume->sim->model;
    return resume->cells[ax_is_branching(resume) ? ax_number_of_cell(model, cell)
                                                 : ax_serial_of_cell(model, cell)];
}

static axil_status note_cell(ax_resume *resume, ax_cursor *from, void *context)
{
    (void)context;
    int32_t serial = ax_take_int(from, 0, count_saved_cells(resume) - 1);
    int64_t length = ax_take_long(from, 1, INT64_MAX), offset = from->offset;
    if (ax_take_bytes(from, length) && ax_require(from, resume->cells[serial].length == 0))
        resume->cells[serial] = (ax_extent){offset, length};
    return AXIL_OK;
}

axil_status ax_find_cells(ax_resume *resume)
{
    const axil_model *model = resume->sim->model;
    resume->cells = AX_NEW(&resume->arena, ax_extent, count_saved_cells(resume));
    if (!resume->cells)
        return ax_out_of_memory(resume->err);
    AX_TRY(ax_read_records(resume, AX_CELL_SECTION, note_cell, NULL));
    for (int32_t serial = 0; serial < ax_count_serials(model); serial++) {
        ax_cell_ref cell = ax_cell_of_serial(model, serial);
        if (extent_of(resume, cell).length == 0 || !ax_saved_type_of(resume, cell)->is_saved)
            return ax_misfit(resume, AX_CELL_SECTION);
    }
    return AXIL_OK;
}

static const char *population_of(const visit *now)
{
    return now->sim->model->populations[now->cell.population].name;
}

static axil_status restore_waiting(const visit *now, const ax_mechanism *mechanism, ax_cursor *from,
                                   ax_mailbox_state *box)
{
    box->n_waiting = ax_take_count(from);
    box->movable = ax_take_int(from, -1, box->n_waiting - 1);
    if (box->n_waiting > box->capacity)
        return ax_fail(now->resume->err, AXIL_E_INPUT,
                       "%s in cell %d of \"%s\" has %d self-events on their way, and room for %d; "
                       "raise run.self_event_room",
                       mechanism->name, now->cell.index, population_of(now), box->n_waiting,
                       box->capacity);
    box->waiting = AX_NEW(&now->state->arena, ax_waiting_event, box->n_waiting);
    if (!box->waiting)
        return ax_out_of_memory(now->resume->err);
    for (int32_t i = 0; i < box->n_waiting; i++) {
        ax_waiting_event *event = &box->waiting[i];
        event->time_ms = ax_take_number(from);
        ax_take_numbers(from, &event->flag, 1);
        event->connection = ax_take_int(from, 0, box->n_connections);
        ax_require(from, (i == 0 || event[-1].time_ms <= event->time_ms) &&
                             (i != box->movable || event->flag == 1));
    }
    return AXIL_OK;
}

static axil_status restore_mailboxes(const visit *now, const ax_saved_block *block, ax_cursor *from)
{
    ax_mailbox_state *boxes = now->state->mechanisms[block->ours].mailboxes;
    for (int32_t i = 0; boxes && i < block->count && ax_require(from, block->our_instance[i] >= 0);
         i++) {
        ax_mailbox_state *box = &boxes[block->our_instance[i]];
        ax_take_int(from, box->n_connections, box->n_connections);
        ax_take_numbers(from, box->weights, box->n_connections);
        ax_take_numbers(from, box->values, count_values(block->mechanism, box));
        if (block->mechanism->sends_to_itself)
            AX_TRY(restore_waiting(now, block->mechanism, from, box));
    }
    return AXIL_OK;
}

/* A column that the file lacks keeps what initialising left there. */
static axil_status check_missing(const visit *now, const ax_saved_block *block, int32_t column)
{
    const ax_mechanism *mechanism = block->mechanism;
    ax_column_identity own = mechanism->columns[column];
    const ax_saved_moment *moment = &now->resume->moment;
    if (column < mechanism->n_states)
        return ax_fail(now->resume->err, AXIL_E_INPUT,
                       "lacks \"%s\" of %s, which this release of Axil keeps from step to step; "
                       "resume with the release that wrote it",
                       own.name, mechanism->name);
    bool is_as_initialised =
        ax_is_at_start(moment) ||
        (!moment->has_set_constants && (own.life == AX_SET_AT_START || moment->step == 0));
    if (own.life == AX_RENEWED_EACH_STEP || is_as_initialised ||
        !is_read(now, block->ours, column, column + 1))
        return AXIL_OK;
    return ax_fail(now->resume->err, AXIL_E_INPUT,
                   "lacks \"%s\" of %s in cell %d of \"%s\", which depends on the run so far and "
                   "is kept only where it is recorded; leave it out of record, or record it from "
                   "the start",
                   own.name, mechanism->name, now->cell.index, population_of(now));
}

/* Merged states cannot be parted, and a sum of parted ones is rounded in another way. */
static axil_status check_regrouped(const visit *now, const ax_saved_block *block,
                                   const unsigned char *numbers)
{
    for (int32_t i = 0; i < block->count; i++)
        if (block->regrouped[i] && ax_number_at(numbers, i) != 0)
            return ax_refuse_regrouping(now->resume, now->cell, block->regrouped[i], "their state");
    return AXIL_OK;
}

static axil_status restore_instances(const visit *now, const ax_saved_block *block, ax_cursor *from)
{
    const ax_saved_mechanism *saved = &now->resume->mechanisms[block->mechanism->id];
    int32_t n_saved = ax_take_flag(from) ? saved->n_columns : saved->n_states;
    int64_t column_bytes = block->count * (int64_t)sizeof(double);
    ax_require(from, n_saved <= from->left / column_bytes);
    const unsigned char *numbers =
        from->is_spoilt ? NULL : ax_take_bytes(from, n_saved * column_bytes);
    if (!numbers || block->ours == AX_UNMATCHED)
        return AXIL_OK;
    const ax_instances_state *state = &now->state->mechanisms[block->ours];
    int32_t count = now->lowered->mechanisms[block->ours].count;
    for (int32_t k = 0; k < state->n_columns; k++) {
        if (saved->column[k] == AX_UNMATCHED || saved->column[k] >= n_saved) {
            AX_TRY(check_missing(now, block, k));
            continue;
        }
        const unsigned char *column = numbers + saved->column[k] * column_bytes;
        if (block->mechanism->columns[k].life == AX_HAS_HISTORY)
            AX_TRY(check_regrouped(now, block, column));
        for (int32_t i = 0; i < count; i++)
            if (block->saved_instance[i] != AX_UNMATCHED)
                state->columns[(int64_t)k * count + i] =
                    ax_number_at(column, block->saved_instance[i]);
    }
    return restore_mailboxes(now, block, from);
}

/* A field that only one of the two runs has is a current or a reversal potential that is there to
 * be recorded. Each step works those out anew. */
static void restore_fields(const visit *now, const ax_saved_type *type, ax_cursor *from)
{
    int32_t n_nodes = now->lowered->n_nodes;
    for (int32_t i = 0; i < type->n_fields; i++) {
        double *values = now->state->fields[type->field[i]];
        if (values)
            ax_take_numbers(from, values, n_nodes);
        else
            ax_take_bytes(from, n_nodes * (int64_t)sizeof *values);
    }
}

static axil_status restore_cell(const visit *now)
{
    ax_resume *resume = now->resume;
    const ax_saved_type *type = ax_saved_type_of(resume, now->cell);
    ax_cursor from;
    AX_TRY(ax_read_extent(&resume->input, extent_of(resume, now->cell), &from, resume->err));
    ax_take_numbers(&from, now->state->v_mV, now->lowered->n_nodes);
    restore_fields(now, type, &from);
    for (int32_t i = 0; i < now->lowered->n_detectors; i++)
        now->state->is_above[type->detector[i]] = ax_take_flag(&from);
    for (int32_t b = 0; b < type->n_blocks; b++)
        AX_TRY(restore_instances(now, &type->blocks[b], &from));
    return ax_require(&from, from.left == 0) ? AXIL_OK : ax_misfit(resume, AX_CELL_SECTION);
}

static bool visit_to_restore(void *context, ax_cell_state *state)
{
    visit *now = context;
    turn_to(now, state);
    now->status = restore_cell(now);
    return now->status == AXIL_OK;
}

/* The first pass fills the back end's copies just the same, and it then drops them. */
axil_status ax_restore_cells(ax_resume *resume)
{
    const axil_sim *sim = resume->sim;
    for (const ax_group *group = sim->groups; group < sim->groups + sim->n_groups; group++) {
        visit now = {.resume = resume, .sim = sim, .group = group};
        ax_group_state state = {visit_to_restore, &now};
        ax_backend_failure failure = {0};
        if (!(resume->applies ? sim->backend->write_state(group->lowered, &state, &failure)
                              : sim->backend->read_state(group->lowered, &state, &failure)))
            return now.status != AXIL_OK ? now.status
                                         : ax_backend_error(sim, &failure, resume->err);
    }
    return AXIL_OK;
}
