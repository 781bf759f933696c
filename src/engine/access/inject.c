#include "engine/access/inject.h"

#include <inttypes.h>
#include <math.h>

#include "engine/events/steps.h"

/* The present is a product of steps and dt, and may round above the number that the user means. */
static const double rounding_ms = 1e-9;

static axil_status check_form(const ax_selector *selector, axil_error **err)
{
    if (selector->kind != AX_SELECTS_CELLS || selector->at.section.region ||
        selector->on.count > 0 || selector->variable)
        return ax_refuse_selector(err, "expected \"population\" and \"cell\" to inject into, with "
                                       "\"of\" and \"site\" for a synapse, and nothing else");
    if (selector->n_cells != 1)
        return ax_refuse_selector(err, "cell: names %d cells; expected one to inject into",
                                  selector->n_cells);
    return AXIL_OK;
}

static axil_status find_train(const ax_selector *selector, const ax_population *population,
                              int32_t k, bool has_weights, ax_injection *out, axil_error **err)
{
    if (selector->of)
        return ax_refuse_selector(
            err, "of: \"%s\" holds given spike trains, which have no synapses", population->name);
    if (has_weights)
        return ax_fail(err, AXIL_E_INPUT,
                       "\"%s\" holds given spike trains, whose connections have the weights; "
                       "expected times alone",
                       population->name);
    *out =
        (ax_injection){.group = AX_EVERY_GROUP,
                       .address = population->first_source + ax_selected_cell(selector, 0, k).index,
                       .copy = selector->copies ? selector->copies[k] : AX_EVERY_COPY};
    return AXIL_OK;
}

static axil_status check_label(const ax_selector *selector, const ax_label *label, axil_error **err)
{
    if (!label->sites.target)
        return ax_refuse_selector(err,
                                  "of: \"%s\" (%s) receives no events; expected a synapse's label",
                                  label->name, label->mechanism->name);
    if (label->mechanism->n_connection_values > 0)
        return ax_refuse_selector(err,
                                  "of: \"%s\" (%s) keeps values for each connection, so its events "
                                  "need one; connect a given spike train to it, and inject there",
                                  label->name, label->mechanism->name);
    if (selector->site < 0 && label->sites.count != 1)
        return ax_refuse_selector(
            err, "site: is missing, and \"%s\" has %d; expected one to inject into", label->name,
            label->sites.count);
    return AXIL_OK;
}

static axil_status find_synapse(const axil_sim *sim, const ax_selector *selector, int32_t k,
                                ax_injection *out, bool *is_here, axil_error **err)
{
    if (!selector->of)
        return ax_refuse_selector(err,
                                  "of: is missing; expected the label of a synapse to inject into");
    ax_cell_ref cell = ax_selected_cell(selector, 0, k);
    const ax_label *label = NULL;
    AX_TRY(ax_find_selected_label(selector, ax_type_of_cell(sim->model, cell), &label, err));
    AX_TRY(check_label(selector, label, err));
    ax_cell_place place = ax_place_of_cell(sim, cell);
    *is_here = place.group != AX_ELSEWHERE;
    if (!*is_here)
        return AXIL_OK;
    int32_t first_target = sim->groups[place.group].first_target[place.index];
    *out = (ax_injection){.group = place.group,
                          .address = first_target + label->sites.target[AX_MAX(selector->site, 0)]};
    return AXIL_OK;
}

static axil_status check_events(const axil_sim *sim, const double *time_ms, const double *weights,
                                int64_t count, axil_error **err)
{
    double now_ms = axil_sim_time_ms(sim);
    for (int64_t i = 0; i < count; i++) {
        if (!isfinite(time_ms[i]) || time_ms[i] < fmax(now_ms - rounding_ms, 0) ||
            ax_step_of_event(sim, time_ms[i]) < sim->step)
            return ax_fail(err, AXIL_E_INPUT,
                           "time %" PRId64 " is %.15g ms; expected a finite time, no earlier than "
                           "the present %.15g ms",
                           i, time_ms[i], now_ms);
        if (weights && !isfinite(weights[i]))
            return ax_fail(err, AXIL_E_INPUT, "weight %" PRId64 " is %g; expected a finite number",
                           i, weights[i]);
    }
    return AXIL_OK;
}

/* Into the k-th copy that is selected. */
static axil_status inject_once(axil_sim *sim, const ax_selector *selector, int32_t k,
                               const double *time_ms, const double *weights, int64_t count,
                               axil_error **err)
{
    const ax_population *population = &sim->model->populations[selector->population];
    ax_injection pattern = {0};
    bool is_here = true;
    if (population->n_cell_types == 0) {
        AX_TRY(find_train(selector, population, k, weights != NULL, &pattern, err));
    } else {
        AX_TRY(find_synapse(sim, selector, k, &pattern, &is_here, err));
        if (!weights && count > 0)
            return ax_fail(err, AXIL_E_INPUT,
                           "the weights are missing; expected one for each event to a synapse");
    }
    if (k == 0)
        AX_TRY(check_events(sim, time_ms, weights, count, err));
    /* Serial numbers mean the same on all ranks. */
    if (!is_here)
        sim->feed.injected.n_ever += count;
    else if (!ax_add_injections(&sim->feed.injected, pattern, time_ms, weights, count))
        return ax_out_of_memory(err);
    return AXIL_OK;
}

axil_status ax_inject(axil_sim *sim, const ax_selector *selector, const double *time_ms,
                      const double *weights, int64_t count, axil_error **err)
{
    AX_TRY(check_form(selector, err));
    bool is_one_for_all =
        sim->model->populations[selector->population].n_cell_types == 0 && !selector->copies;
    for (int32_t k = 0; k < (is_one_for_all ? 1 : selector->n_copies); k++)
        AX_TRY(inject_once(sim, selector, k, time_ms, weights, count, err));
    return AXIL_OK;
}
