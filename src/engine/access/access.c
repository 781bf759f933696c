/* The public calls that read and change a simulation between runs. */
#include <inttypes.h>
#include <string.h>

#include "engine/access/inject.h"
#include "engine/access/selector.h"
#include "engine/access/transfer.h"
#include "engine/access/variables.h"
#include "engine/access/weights.h"
#include "support/digest.h"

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

/* `status` is that of the other arguments. The caller releases out->arena, also after a failure. */
static axil_status enter(axil_sim *sim, axil_status status, const char *call, const char *selector,
                         int64_t count, ax_selector *out, axil_error **err)
{
    *out = (ax_selector){0};
    if (status == AXIL_OK && !selector)
        status = ax_fail(err, AXIL_E_INPUT, "%s: selector is NULL", call);
    if (status == AXIL_OK)
        status = ax_read_selector(sim->model, selector, out, err);
    uint64_t digest = selector ? ax_fnv1a((uint64_t)count, selector, strlen(selector)) : 0;
    return ax_ranks_enter(sim->ranks, status, call, digest, err);
}

static axil_status get_connections(axil_sim *sim, ax_selector *selector, double *values,
                                   int64_t capacity, int64_t *count, axil_error **err)
{
    if (!sim->ranks)
        return ax_get_connections(sim, selector, values, capacity, count, err);
    AX_TRY(ax_ranks_agree(sim->ranks, ax_get_connections(sim, selector, NULL, 0, count, err), err));
    if (capacity < *count || *count == 0)
        return AXIL_OK;
    /* On all ranks, before those with kept weights would on their own. */
    if (!sim->needs_reset)
        AX_TRY(ax_apply_changes(sim, err));
    ax_blank_values(sim, values, *count);
    axil_status status = ax_get_connections(sim, selector, values, capacity, count, err);
    return ax_merge_values(sim, status, values, *count, err);
}

axil_status axil_sim_get(axil_sim *sim, const char *selector, double *values, int64_t capacity,
                         int64_t *count, axil_error **err)
{
    if (count)
        *count = 0;
    AX_TRY(ax_check_idle(sim, __func__, err));
    axil_status status = count ? check_array(values, "values", capacity, __func__, err)
                               : ax_fail(err, AXIL_E_INPUT, "%s: count is NULL", __func__);
    ax_selector parsed;
    status = enter(sim, status, __func__, selector, capacity, &parsed, err);
    if (status == AXIL_OK && parsed.kind == AX_SELECTS_PROJECTION)
        status = get_connections(sim, &parsed, values, capacity, count, err);
    else if (status == AXIL_OK)
        status = ax_get_variables(sim, &parsed, values, capacity, count, err);
    ax_arena_release(&parsed.arena);
    return status;
}

axil_status axil_sim_set(axil_sim *sim, const char *selector, const double *values, int64_t count,
                         axil_error **err)
{
    AX_TRY(ax_check_idle(sim, __func__, err));
    axil_status status = check_array(values, "values", count, __func__, err);
    ax_selector parsed;
    status = enter(sim, status, __func__, selector, count, &parsed, err);
    if (status == AXIL_OK && parsed.kind == AX_SELECTS_PROJECTION)
        status = ax_agree_on_changes(sim, ax_set_weights(sim, &parsed, values, count, err), err);
    else if (status == AXIL_OK)
        status = ax_set_variables(sim, &parsed, values, count, err);
    ax_arena_release(&parsed.arena);
    return status;
}

axil_status axil_sim_inject(axil_sim *sim, const char *selector, const double *time_ms,
                            const double *weights, int64_t count, axil_error **err)
{
    AX_TRY(ax_check_idle(sim, __func__, err));
    axil_status status = check_array(time_ms, "time_ms", count, __func__, err);
    if (status == AXIL_OK && sim->needs_reset)
        status =
            ax_fail(err, AXIL_E_INPUT, "%s: the simulation has failed; reset it first", __func__);
    ax_selector parsed;
    status = enter(sim, status, __func__, selector, count, &parsed, err);
    if (status == AXIL_OK)
        status =
            ax_ranks_agree(sim->ranks, ax_inject(sim, &parsed, time_ms, weights, count, err), err);
    ax_arena_release(&parsed.arena);
    return status;
}
