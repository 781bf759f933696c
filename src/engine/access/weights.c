#include "engine/access/weights.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "engine/connectivity/bundles.h"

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
        return ax_value_in(b, b->projection->edges.delay_ms, b->projection->delay_ms, n);
    if (wanted == CELL)
        return b->cell;
    return wanted == SOURCE ? ax_source_in(b, n) : ax_site_in(b, n);
}

static void get_fixed(const axil_model *model, const ax_projection *projection, property wanted,
                      double *values)
{
    for (int32_t cell = 0; cell < model->populations[projection->to].count; cell++) {
        ax_bundle b = ax_bundle_to(model, projection, cell);
        for (int32_t n = 0; n < b.count; n++)
            values[ax_row_in(&b, n)] = fixed_value(&b, wanted, n);
    }
}

/* One projection's weights on their way to or from the caller. */
typedef struct transfer {
    axil_sim *sim;
    const ax_projection *projection;
    ax_incoming incoming;
    double *read;          /* By row; NULL when setting. */
    const double *written; /* By row times the stride, which is 0 where one stands for all. */
    int64_t stride;
} transfer;

/* A group's part of that. */
typedef struct share {
    const transfer *job;
    ax_group *group;
    int64_t n_carried; /* Connections whose events carry the weight. */
    int64_t n_kept;    /* Those whose weight the back end has; the arrays are for them. */
    ax_probe *places;
    int64_t *rows;
    double *weights;
} share;

static double new_weight(const transfer *job, int64_t row)
{
    return job->written[row * job->stride] + 0.0; /* Turns -0 into 0, as reading a file does. */
}

/* All of a bundle's targets have one mechanism. */
static bool is_kept(const share *part, const ax_group_bundle *b)
{
    const ax_cell_type *type = ax_type_of_cell(part->job->sim->model, part->group->cells[b->cell]);
    return ax_target_keeps_connections(&type->lowered, ax_target_in(&b->bundle, 0));
}

static void count_bundle(void *context, const ax_group_bundle *b)
{
    share *part = context;
    if (b->bundle.projection == part->job->projection)
        *(is_kept(part, b) ? &part->n_kept : &part->n_carried) += b->bundle.count;
}

static void list_kept(share *part, const ax_group_bundle *b)
{
    const ax_connections *table = &part->group->connections;
    for (int32_t n = 0; n < b->bundle.count; n++) {
        ax_observable weight = {.mechanism = AX_KEPT_WEIGHT,
                                .index = ax_target_in(&b->bundle, n),
                                .column = (int32_t)table->payload.each[table->place[b->first + n]]};
        part->places[part->n_kept] = (ax_probe){b->cell, weight};
        part->rows[part->n_kept++] = ax_row_in(&b->bundle, n);
    }
}

static void move_bundle(void *context, const ax_group_bundle *b)
{
    share *part = context;
    const transfer *job = part->job;
    if (b->bundle.projection != job->projection)
        return;
    if (is_kept(part, b)) {
        list_kept(part, b);
        return;
    }
    const ax_connections *table = &part->group->connections;
    for (int32_t n = 0; n < b->bundle.count; n++) {
        int64_t row = ax_row_in(&b->bundle, n);
        int32_t place = table->place[b->first + n];
        if (job->read)
            job->read[row] = ax_value_at(table->payload, place);
        else
            table->writable_payload[place] = new_weight(job, row);
    }
}

static void visit_share(share *part, ax_bundle_fn visit)
{
    ax_visit_bundles(part->job->sim->model, &part->job->incoming, part->group->cells,
                     part->group->n_cells, visit, part);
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
        part->job->read[part->rows[i]] = part->weights[i];
    return AXIL_OK;
}

static axil_status write_kept(const share *part, axil_error **err)
{
    axil_sim *sim = part->job->sim;
    for (int64_t i = 0; i < part->n_kept; i++)
        part->weights[i] = new_weight(part->job, part->rows[i]);
    ax_backend_failure failure = {0};
    if (!sim->backend->write_values(part->group->lowered, part->places, part->n_kept, part->weights,
                                    &failure))
        return ax_backend_error(sim, &failure, err);
    /* NET_RECEIVE's INITIAL may read the weight, so at time 0 it counts as a new parameter. */
    sim->changes.is_pending |= ax_would_initialise(sim);
    return AXIL_OK;
}

static axil_status move_share(share *part, ax_arena *scratch, axil_error **err)
{
    const transfer *job = part->job;
    ax_group *group = part->group;
    visit_share(part, count_bundle);
    if (part->n_carried + part->n_kept == 0)
        return AXIL_OK;
    bool changes_payloads = !job->read && part->n_carried > 0;
    if (!ax_find_places(job->sim->model, &job->incoming, group->cells, group->n_cells,
                        &group->connections) ||
        (changes_payloads && !ax_make_payloads_writable(&group->connections)))
        return ax_out_of_memory(err);
    part->places = AX_NEW(scratch, ax_probe, part->n_kept);
    part->rows = AX_NEW(scratch, int64_t, part->n_kept);
    part->weights = AX_NEW(scratch, double, part->n_kept);
    if (!part->places || !part->rows || !part->weights)
        return ax_out_of_memory(err);

    part->n_kept = 0;
    visit_share(part, move_bundle);
    if (changes_payloads)
        ax_calendar_refresh_payloads(&group->calendar);
    if (part->n_kept == 0)
        return AXIL_OK;
    return job->read ? read_kept(part, err) : write_kept(part, err);
}

/* A batch left by a cancelled run needs no care: every run makes its first one anew. */
static axil_status move_weights(transfer *job, ax_arena *arena, axil_error **err)
{
    AX_TRY(ax_list_incoming(job->sim->model, arena, &job->incoming, err));
    for (int32_t g = 0; g < job->sim->n_groups; g++) {
        share part = {.job = job, .group = &job->sim->groups[g]};
        ax_arena scratch = {0};
        axil_status status = move_share(&part, &scratch, err);
        ax_arena_release(&scratch);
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
    *count = projection->n_connections;
    if (*count == 0 || *count > capacity)
        return AXIL_OK;
    if (wanted != WEIGHT) {
        get_fixed(sim->model, projection, wanted, values);
        return AXIL_OK;
    }
    transfer job = {.sim = sim, .projection = projection, .read = values};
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
    if (count != 1 && count != projection->n_connections)
        return ax_fail(err, AXIL_E_INPUT,
                       "got %" PRId64 " weights for projection %d; expected %" PRId64
                       ", or one for all",
                       count, selector->projection, projection->n_connections);
    for (int64_t i = 0; i < count; i++)
        if (!isfinite(values[i]))
            return ax_fail(err, AXIL_E_INPUT, "weight %" PRId64 " is %g; expected a finite number",
                           i, values[i]);
    transfer job = {.sim = sim, .projection = projection, .written = values, .stride = count > 1};
    return move_weights(&job, &selector->arena, err);
}
