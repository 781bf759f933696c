#include "engine/access/weights.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "engine/access/rows.h"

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

/* One projection's weights on their way to or from the caller. */
typedef struct transfer {
    axil_sim *sim;
    const ax_projection *projection;
    ax_rows rows;
    ax_incoming incoming;
    double *read;          /* By position; NULL when setting. */
    const double *written; /* By position times the stride, which is 0 where one stands for all. */
    int64_t stride;
} transfer;

/* A group's part of that. */
typedef struct share {
    const transfer *job;
    ax_group *group;
    bool has_new_payloads;
    /* The connections whose weight the back end keeps. Events carry those of the others. */
    int64_t n_kept, place_capacity, position_capacity;
    ax_probe *places;
    int64_t *positions;
    double *weights;
} share;

static double new_weight(const transfer *job, int64_t position)
{
    return job->written[position * job->stride] +
           0.0; /* Turns -0 into 0, as reading a file does. */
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
    const ax_cell_type *type = ax_type_of_cell(part->job->sim->model, part->group->cells[b->cell]);
    return ax_target_keeps_connections(&type->lowered, ax_target_in(&b->bundle, 0));
}

static bool list_kept(share *part, const ax_group_bundle *b)
{
    const ax_connections *table = &part->group->connections;
    for (int32_t n = 0; n < b->bundle.count; n++) {
        ax_observable weight = {.mechanism = AX_KEPT_WEIGHT,
                                .index = ax_target_in(&b->bundle, n),
                                .column = (int32_t)table->payload.each[table->place[b->first + n]]};
        for (ax_matches m = matches_of(part->job, &b->bundle, n); m.begin < m.end; m.begin++) {
            if (!AX_RESERVE(part->places, part->place_capacity, part->n_kept + 1) ||
                !AX_RESERVE(part->positions, part->position_capacity, part->n_kept + 1))
                return false;
            part->places[part->n_kept] = (ax_probe){b->cell, weight};
            part->positions[part->n_kept++] = ax_position_of_match(&part->job->rows, m.begin);
        }
    }
    return true;
}

static bool move_carried(share *part, const ax_group_bundle *b)
{
    const transfer *job = part->job;
    ax_connections *table = &part->group->connections;
    if (!job->read && !ax_make_payloads_writable(table))
        return false;
    part->has_new_payloads = !job->read;
    for (int32_t n = 0; n < b->bundle.count; n++) {
        int32_t place = table->place[b->first + n];
        for (ax_matches m = matches_of(job, &b->bundle, n); m.begin < m.end; m.begin++) {
            int64_t position = ax_position_of_match(&job->rows, m.begin);
            if (job->read)
                job->read[position] = ax_value_at(table->payload, place);
            else
                table->writable_payload[place] = new_weight(job, position);
        }
    }
    return true;
}

static bool move_bundle(void *context, const ax_group_bundle *b)
{
    share *part = context;
    if (b->bundle.projection != part->job->projection)
        return true;
    return is_kept(part, b) ? list_kept(part, b) : move_carried(part, b);
}

static axil_status read_kept(const share *part, axil_error **err)
{
    axil_sim *sim = part->job->sim;
    /* NET_RECEIVE's INITIAL may be due to run again, and may assign the weight. */
    if (!sim->needs_reset)
        AX_TRY(ax_apply_changes(sim, err));
    ax_backend_failure failure = {0};
    if (!sim->backend->read_values(part->group->lowered, part->places, part->n_kept, part->weights,
                                   &failure))
        return ax_backend_error(sim, &failure, err);
    for (int64_t i = 0; i < part->n_kept; i++)
        part->job->read[part->positions[i]] = part->weights[i];
    return AXIL_OK;
}

static axil_status write_kept(const share *part, axil_error **err)
{
    axil_sim *sim = part->job->sim;
    for (int64_t i = 0; i < part->n_kept; i++)
        part->weights[i] = new_weight(part->job, part->positions[i]);
    ax_backend_failure failure = {0};
    if (!sim->backend->write_values(part->group->lowered, part->places, part->n_kept, part->weights,
                                    &failure))
        return ax_backend_error(sim, &failure, err);
    /* NET_RECEIVE's INITIAL may read the weight, so at time 0 it counts as a new parameter. */
    sim->changes.is_pending |= ax_would_initialise(sim);
    return AXIL_OK;
}

static bool may_reach(const transfer *job, const ax_group *group)
{
    for (int32_t i = 0; i < group->n_cells; i++)
        if (group->cells[i].population == job->projection->to &&
            ax_expected_in_bundle(job->sim->model, job->projection, group->cells[i].index) > 0)
            return true;
    return false;
}

static axil_status move_share(share *part, axil_error **err)
{
    const transfer *job = part->job;
    ax_group *group = part->group;
    if (!may_reach(job, group))
        return AXIL_OK;
    ax_walk walk = {job->sim->model, &job->incoming, group->cells, group->n_cells};
    if (!ax_find_places(walk.model, walk.incoming, walk.cells, walk.n_cells, &group->connections) ||
        !ax_visit_bundles(&walk, AX_WITH_SITES, move_bundle, part))
        return ax_out_of_memory(err);
    if (part->has_new_payloads)
        ax_calendar_refresh_payloads(&group->calendar);
    if (part->n_kept == 0)
        return AXIL_OK;
    part->weights = calloc((size_t)part->n_kept, sizeof *part->weights);
    if (!part->weights)
        return ax_out_of_memory(err);
    return job->read ? read_kept(part, err) : write_kept(part, err);
}

/* A batch left by a cancelled run needs no care: every run makes its first one anew. */
static axil_status move_weights(transfer *job, ax_arena *arena, axil_error **err)
{
    AX_TRY(ax_list_incoming(job->sim->model, arena, &job->incoming, err));
    for (int32_t g = 0; g < job->sim->n_groups; g++) {
        share part = {.job = job, .group = &job->sim->groups[g]};
        axil_status status = move_share(&part, err);
        free(part.places);
        free(part.positions);
        free(part.weights);
        AX_TRY(status);
    }
    return AXIL_OK;
}

axil_status ax_get_connections(axil_sim *sim, ax_selector *selector, double *values,
                               int64_t capacity, int64_t *count, axil_error **err)
{
    const ax_projection *projection = &sim->model->projections[selector->projection];
    property wanted = WEIGHT;
    AX_TRY(find_property(selector, &wanted, err));
    transfer job = {.sim = sim, .projection = projection, .read = values};
    AX_TRY(ax_select_rows(sim, selector, &job.rows, err));
    *count = job.rows.count;
    if (*count == 0 || *count > capacity)
        return AXIL_OK;
    if (wanted != WEIGHT)
        return get_fixed(sim->model, projection, &job.rows, wanted, values, err);
    return move_weights(&job, &selector->arena, err);
}

axil_status ax_set_weights(axil_sim *sim, ax_selector *selector, const double *values,
                           int64_t count, axil_error **err)
{
    const ax_projection *projection = &sim->model->projections[selector->projection];
    property wanted = WEIGHT;
    AX_TRY(find_property(selector, &wanted, err));
    if (wanted != WEIGHT)
        return ax_refuse_selector(
            err, "variable: a connection's \"%s\" cannot be set; only its \"weight\" can",
            selector->variable);
    transfer job = {.sim = sim, .projection = projection, .written = values, .stride = count > 1};
    AX_TRY(ax_select_rows(sim, selector, &job.rows, err));
    if (count != 1 && count != job.rows.count)
        return ax_fail(err, AXIL_E_INPUT,
                       "got %" PRId64 " weights for projection %d; expected %" PRId64
                       ", or one for all its selected connections",
                       count, selector->projection, job.rows.count);
    for (int64_t i = 0; i < count; i++)
        if (!isfinite(values[i]))
            return ax_fail(err, AXIL_E_INPUT, "weight %" PRId64 " is %g; expected a finite number",
                           i, values[i]);
    return move_weights(&job, &selector->arena, err);
}
