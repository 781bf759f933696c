#include "engine/access/weights.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "engine/access/rows.h"
#include "engine/simulation/kept.h"
#include "engine/simulation/learning.h"

typedef enum { WEIGHT, DELAY, SOURCE, CELL, SITE, N_PROPERTIES } property;

static const char *const property_names[N_PROPERTIES] = {"weight", "delay", "source", "cell",
                                                         "site"};

static axil_status find_property(const ax_selector *selector, property *out, axil_error **err)
{
#define EXPECTED "expected \"weight\", \"delay\", \"source\", \"cell\" or \"site\""
    if (!selector->variable)
        return ax_refuse_selector(err, "variable: is missing; " EXPECTED);
    for (int i = 0; i < N_PROPERTIES; i++) {
        if (strcmp(selector->variable, property_names[i]) == 0) {
            *out = (property)i;
            return AXIL_OK;
        }
    }
    return ax_refuse_selector(err, "variable: a connection has no \"%s\"; " EXPECTED,
                              selector->variable);
#undef EXPECTED
}

static double fixed_value(const ax_bundle *b, property wanted, int32_t n)
{
    if (wanted == DELAY)
        return ax_delay_in(b, n);
    if (wanted == CELL)
        return b->cell;
    return wanted == SOURCE ? ax_source_in(b, n) : ax_site_in(b, n);
}

static axil_status get_fixed(const axil_model *model, const ax_projection *projection,
                             const ax_rows *rows, property wanted, double *values, axil_error **err)
{
    int parts = (wanted == DELAY ? AX_WITH_DELAYS : 0) | (wanted == SITE ? AX_WITH_SITES : 0);
    ax_bundle_room room = {0};
    bool has_room = true;
    for (int32_t cell = 0; has_room && cell < model->populations[projection->to].count; cell++) {
        ax_bundle b;
        has_room = ax_expand_bundle(model, projection, cell, parts, &room, &b);
        for (int32_t n = 0; has_room && n < b.count; n++)
            for (ax_matches m = ax_match_row(rows, &b, n); m.begin < m.end; m.begin++)
                values[ax_position_of_match(rows, m.begin)] = fixed_value(&b, wanted, n);
    }
    ax_bundle_room_release(&room);
    return has_room ? AXIL_OK : ax_out_of_memory(err);
}

/* One projection's weights on their way to or from the caller, who has a row for each position and
 * a column for each selected copy. */
typedef struct transfer {
    axil_sim *sim;
    ax_selector *selector;
    const ax_projection *projection;
    ax_rows rows;
    ax_incoming incoming;
    const int32_t *column_of_copy; /* -1 for one that is not selected. */
    double *read;                  /* NULL when setting. */
    const double *written;
    int64_t row_stride, column_stride; /* Zero where one value stands for all. */
} transfer;

/* A circuit's part of that. */
typedef struct share {
    const transfer *job;
    ax_circuit *circuit;
    bool has_new_payloads;
    /* The connections whose weight the back end keeps. Events carry those of the others. */
    int64_t n_kept, connection_capacity, position_capacity;
    int32_t *connections;
    int64_t *positions;
} share;

static double new_weight(const transfer *job, int64_t position, int32_t column)
{
    /* Adding zero turns -0 into 0, as reading a file does. */
    return job->written[position * job->row_stride + column * job->column_stride] + 0.0;
}

static bool is_one_for_all_copies(const transfer *job, int64_t position)
{
    for (int32_t k = 1; job->column_stride > 0 && k < job->selector->n_copies; k++)
        if (new_weight(job, position, k) != new_weight(job, position, 0))
            return false;
    return job->selector->n_copies == job->sim->model->n_copies;
}

/* Of several new weights for one connection, the last counts. */
static ax_matches matches_of(const transfer *job, const ax_bundle *b, int32_t n)
{
    ax_matches m = ax_match_row(&job->rows, b, n);
    if (!job->read && m.begin < m.end)
        m.begin = m.end - 1;
    return m;
}

/* All of a bundle's targets have one mechanism. */
static bool is_kept(const share *part, const ax_group_bundle *b)
{
    const ax_cell_type *type =
        ax_type_of_cell(part->job->sim->model, part->circuit->cells[b->cell]);
    return ax_target_keeps_connections(&type->lowered, ax_target_in(&b->bundle, 0));
}

static bool list_kept(share *part, const ax_group_bundle *b)
{
    for (int32_t n = 0; n < b->bundle.count; n++) {
        for (ax_matches m = matches_of(part->job, &b->bundle, n); m.begin < m.end; m.begin++) {
            if (!AX_RESERVE(part->connections, part->connection_capacity, part->n_kept + 1) ||
                !AX_RESERVE(part->positions, part->position_capacity, part->n_kept + 1))
                return false;
            part->connections[part->n_kept] = part->circuit->connections.place[b->first + n];
            part->positions[part->n_kept++] = ax_position_of_match(&part->job->rows, m.begin);
        }
    }
    return true;
}

static bool move_payload(const transfer *job, ax_connections *table, int32_t connection,
                         int64_t position)
{
    if (!job->read && is_one_for_all_copies(job, position))
        return ax_set_payload(table, connection, table->first_copy, table->n_copies,
                              new_weight(job, position, 0));
    for (int32_t copy = table->first_copy; copy < table->first_copy + table->n_copies; copy++) {
        int32_t column = job->column_of_copy[copy];
        if (column < 0)
            continue;
        if (job->read)
            job->read[position * job->row_stride + column] =
                ax_payload_in_copy(table, connection, copy);
        else if (!ax_set_payload(table, connection, copy, 1, new_weight(job, position, column)))
            return false;
    }
    return true;
}

static bool move_carried(share *part, const ax_group_bundle *b)
{
    const transfer *job = part->job;
    ax_connections *table = &part->circuit->connections;
    part->has_new_payloads = !job->read;
    for (int32_t n = 0; n < b->bundle.count; n++)
        for (ax_matches m = matches_of(job, &b->bundle, n); m.begin < m.end; m.begin++)
            if (!move_payload(job, table, table->place[b->first + n],
                              ax_position_of_match(&job->rows, m.begin)))
                return false;
    return true;
}

static bool move_bundle(void *context, const ax_group_bundle *b)
{
    share *part = context;
    if (b->bundle.projection != part->job->projection)
        return true;
    return is_kept(part, b) ? list_kept(part, b) : move_carried(part, b);
}

static axil_status move_kept(const share *part, axil_error **err)
{
    const transfer *job = part->job;
    axil_sim *sim = job->sim;
    /* NET_RECEIVE's INITIAL may be due to run again, and may assign the weight. */
    if (job->read && !sim->needs_reset)
        AX_TRY(ax_apply_changes(sim, err));
    AX_TRY(ax_transfer_kept(sim,
                            &(ax_kept_transfer){part->circuit, AX_KEPT_WEIGHT, part->n_kept,
                                                part->connections, part->positions,
                                                job->column_of_copy, job->row_stride,
                                                job->column_stride, job->read, job->written},
                            err));
    if (job->read)
        return AXIL_OK;
    bool is_shared = ax_rule_for_weights(sim->model, job->selector->projection) != NULL;
    for (int64_t i = 0; is_shared && i < part->n_kept; i++)
        part->circuit->shared_values[part->connections[i]] = new_weight(job, part->positions[i], 0);
    /* NET_RECEIVE's INITIAL may read the weight, so at time 0 it counts as a new parameter. */
    sim->changes.is_pending |= ax_would_initialise(sim);
    return AXIL_OK;
}

static bool may_reach(const transfer *job, const ax_circuit *circuit)
{
    for (int32_t i = 0; i < circuit->n_cells; i++)
        if (circuit->cells[i].population == job->projection->to &&
            ax_expected_in_bundle(job->sim->model, job->projection, circuit->cells[i].index) > 0)
            return true;
    return false;
}

static axil_status move_share(share *part, axil_error **err)
{
    const transfer *job = part->job;
    ax_circuit *circuit = part->circuit;
    if (!may_reach(job, circuit))
        return AXIL_OK;
    ax_walk walk = {job->sim->model, &job->incoming, circuit->cells, circuit->n_cells};
    if (!ax_find_places(walk.model, walk.incoming, walk.cells, walk.n_cells,
                        &circuit->connections) ||
        !ax_visit_bundles(&walk, AX_WITH_SITES, move_bundle, part))
        return ax_out_of_memory(err);
    for (int32_t g = 0; part->has_new_payloads && g < circuit->n_groups; g++)
        ax_calendar_refresh_payloads(&circuit->groups[g].calendar);
    return part->n_kept > 0 ? move_kept(part, err) : AXIL_OK;
}

/* A batch left by a cancelled run needs no care: every run makes its first one anew. */
static axil_status move_weights(transfer *job, axil_error **err)
{
    const axil_model *model = job->sim->model;
    ax_selector *selector = job->selector;
    int32_t *column_of_copy = AX_NEW(&selector->arena, int32_t, model->n_copies);
    if (!column_of_copy)
        return ax_out_of_memory(err);
    memset(column_of_copy, -1, (size_t)model->n_copies * sizeof *column_of_copy);
    for (int32_t k = 0; k < selector->n_copies; k++)
        column_of_copy[ax_selected_copy(selector, k)] = k;
    job->column_of_copy = column_of_copy;
    AX_TRY(ax_list_incoming(model, &selector->arena, &job->incoming, err));
    for (int32_t c = 0; c < job->sim->n_circuits; c++) {
        share part = {.job = job, .circuit = &job->sim->circuits[c]};
        axil_status status = move_share(&part, err);
        free(part.connections);
        free(part.positions);
        AX_TRY(status);
    }
    return AXIL_OK;
}

static axil_status begin_transfer(axil_sim *sim, ax_selector *selector, transfer *out,
                                  axil_error **err)
{
    *out = (transfer){.sim = sim,
                      .selector = selector,
                      .projection = &sim->model->projections[selector->projection],
                      .row_stride = selector->n_copies,
                      .column_stride = 1};
    return ax_select_rows(sim, selector, &out->rows, err);
}

axil_status ax_get_connections(axil_sim *sim, ax_selector *selector, double *values,
                               int64_t capacity, int64_t *count, axil_error **err)
{
    property wanted = WEIGHT;
    AX_TRY(find_property(selector, &wanted, err));
    if (wanted != WEIGHT && selector->copies)
        return ax_refuse_selector(err, "copy: all copies share a connection's \"%s\"",
                                  selector->variable);
    transfer job;
    AX_TRY(begin_transfer(sim, selector, &job, err));
    *count = job.rows.count * (wanted == WEIGHT ? selector->n_copies : 1);
    if (*count == 0 || *count > capacity)
        return AXIL_OK;
    if (wanted != WEIGHT)
        return get_fixed(sim->model, job.projection, &job.rows, wanted, values, err);
    job.read = values;
    return move_weights(&job, err);
}

static axil_status check_weights(const transfer *job, int64_t count, axil_error **err)
{
    const ax_selector *selector = job->selector;
    if (count != 1 && count != job->rows.count * selector->n_copies)
        return ax_fail(err, AXIL_E_INPUT,
                       "got %" PRId64 " weights for projection %d; expected %" PRId64
                       ", or one for all its selected connections",
                       count, selector->projection, job->rows.count * selector->n_copies);
    for (int64_t i = 0; i < count; i++)
        if (!isfinite(job->written[i]))
            return ax_fail(err, AXIL_E_INPUT, "weight %" PRId64 " is %g; expected a finite number",
                           i, job->written[i]);
    bool is_shared = ax_rule_for_weights(job->sim->model, selector->projection) != NULL;
    for (int64_t position = 0; is_shared && position < job->rows.count; position++)
        if (!is_one_for_all_copies(job, position))
            return ax_fail(err, AXIL_E_INPUT,
                           "the copies share the weights of projection %d; expected the same for "
                           "all of them",
                           selector->projection);
    return AXIL_OK;
}

axil_status ax_set_weights(axil_sim *sim, ax_selector *selector, const double *values,
                           int64_t count, axil_error **err)
{
    property wanted = WEIGHT;
    AX_TRY(find_property(selector, &wanted, err));
    if (wanted != WEIGHT)
        return ax_refuse_selector(
            err, "variable: a connection's \"%s\" cannot be set; only its \"weight\" can",
            selector->variable);
    transfer job;
    AX_TRY(begin_transfer(sim, selector, &job, err));
    job.written = values;
    if (count == 1)
        job.row_stride = job.column_stride = 0;
    AX_TRY(check_weights(&job, count, err));
    return move_weights(&job, err);
}
