/* The public calls that read and change a simulation between runs. */
#include <inttypes.h>

#include "engine/access/inject.h"
#include "engine/access/selector.h"
#include "engine/access/variables.h"
#include "engine/access/weights.h"

static axil_status check_call(const axil_sim *sim, const char *selector, const char *call,
                              axil_error **err)
{
    if (!sim || !selector)
        return ax_fail(err, AXIL_E_INPUT, "%s: %s is NULL", call, sim ? "selector" : "sim");
    if (sim->is_running)
        return ax_fail(err, AXIL_E_INPUT, "%s: called from the progress function", call);
    return AXIL_OK;
}

static axil_status check_array(const double *array, const char *name, int64_t count,
                               const char *call, axil_error **err)
{
    if (count < 0)
        return ax_fail(err, AXIL_E_INPUT, "%s: %s has %" PRId64 " elements; expected zero or more",
                       call, name, count);
    if (!array && count > 0)
        return ax_fail(err, AXIL_E_INPUT, "%s: %s is NULL", call, name);
    return AXIL_OK;
}

axil_status axil_sim_get(axil_sim *sim, const char *selector, double *values, int64_t capacity,
                         int64_t *count, axil_error **err)
{
    if (!count)
        return ax_fail(err, AXIL_E_INPUT, "%s: count is NULL", __func__);
    *count = 0;
    AX_TRY(check_call(sim, selector, __func__, err));
    AX_TRY(check_array(values, "values", capacity, __func__, err));
    ax_selector parsed;
    axil_status status = ax_read_selector(sim->model, selector, &parsed, err);
    if (status == AXIL_OK && parsed.kind == AX_SELECTS_PROJECTION)
        status = ax_get_connections(sim, &parsed, values, capacity, count, err);
    else if (status == AXIL_OK)
        status = ax_get_variables(sim, &parsed, values, capacity, count, err);
    ax_arena_release(&parsed.arena);
    return status;
}

axil_status axil_sim_set(axil_sim *sim, const char *selector, const double *values, int64_t count,
                         axil_error **err)
{
    AX_TRY(check_call(sim, selector, __func__, err));
    AX_TRY(check_array(values, "values", count, __func__, err));
    ax_selector parsed;
    axil_status status = ax_read_selector(sim->model, selector, &parsed, err);
    if (status == AXIL_OK && parsed.kind == AX_SELECTS_PROJECTION)
        status = ax_set_weights(sim, &parsed, values, count, err);
    else if (status == AXIL_OK)
        status = ax_set_variables(sim, &parsed, values, count, err);
    ax_arena_release(&parsed.arena);
    return status;
}

axil_status axil_sim_inject(axil_sim *sim, const char *selector, const double *time_ms,
                            const double *weights, int64_t count, axil_error **err)
{
    AX_TRY(check_call(sim, selector, __func__, err));
    AX_TRY(check_array(time_ms, "time_ms", count, __func__, err));
    if (sim->needs_reset)
        return ax_fail(err, AXIL_E_INPUT, "%s: the simulation has failed; reset it first",
                       __func__);
    ax_selector parsed;
    axil_status status = ax_read_selector(sim->model, selector, &parsed, err);
    if (status == AXIL_OK)
        status = ax_inject(sim, &parsed, time_ms, weights, count, err);
    ax_arena_release(&parsed.arena);
    return status;
}
