#include "engine/model/demand.h"

#include <math.h>
#include <stdio.h>

#include "engine/model/compile.h"
#include "support/memory_limit.h"

/* So little needs no question to the system. */
static const double few_bytes = 1e7;

/* What a model really takes is seldom more than this many times its lower bound. */
static const double most_excess = 16;

static void add_need(ax_demand *demand, int32_t n_copies, ax_need need)
{
    if (need.is_for_each_copy) {
        need.cause = ax_larger_factor(need.cause, (ax_factor){n_copies, "ensemble", "copies"});
        need.count *= n_copies;
        need.bytes *= n_copies;
    }
    ax_held *held = &demand->by[need.holder];
    held->bytes =
        need.holder == AX_IN_SETUP ? fmax(held->bytes, need.bytes) : held->bytes + need.bytes;
    if (need.bytes <= held->largest_bytes)
        return;
    held->largest_bytes = need.bytes;
    (void)snprintf(held->cause, sizeof held->cause, "%.160s.%s: with %.0f %s%s", need.cause.where,
                   need.cause.key, need.count, need.things,
                   need.is_for_each_copy && n_copies > 1 ? " over all copies" : "");
}

/* What one rank needs, and the holder of the largest part. */
typedef struct estimate {
    double bytes;
    const ax_held *largest;
} estimate;

static estimate estimate_rank(const ax_demand *demand, int64_t n_ranks, bool with_reserve)
{
    const ax_held *model = &demand->by[AX_IN_MODEL], *shared = &demand->by[AX_IN_SIMULATION],
                  *setup = &demand->by[AX_IN_SETUP], *reserve = &demand->by[AX_IN_RESERVE];
    estimate own = {demand->by[AX_IN_LOADING].bytes, &demand->by[AX_IN_LOADING]};
    double reserved_bytes = with_reserve ? reserve->bytes : 0;
    double share_bytes = n_ranks > 0 ? (shared->bytes + reserved_bytes) / (double)n_ranks : 0;
    if (share_bytes > own.bytes)
        own = (estimate){share_bytes, reserved_bytes > shared->bytes ? reserve : shared};
    if (n_ranks > 0 && setup->bytes > own.bytes)
        own = (estimate){setup->bytes, setup};
    return (estimate){model->bytes + own.bytes, model->bytes > own.bytes ? model : own.largest};
}

/* Whether `margin` times the estimate passes a limit, and then which. */
static bool passes_limit(const ax_demand *demand, int64_t n_ranks, double margin, estimate *need,
                         double *limit_bytes)
{
    estimate allocated = estimate_rank(demand, n_ranks, true);
    if (allocated.bytes < few_bytes)
        return false;
    *need = allocated;
    *limit_bytes = ax_address_limit_bytes();
    if (margin * need->bytes > *limit_bytes)
        return true;
    *need = estimate_rank(demand, n_ranks, false);
    *limit_bytes = ax_memory_limit_bytes();
    return margin * need->bytes > *limit_bytes;
}

axil_status ax_check_demand(const ax_demand *demand, int64_t n_ranks, axil_error **err)
{
    estimate need;
    double limit_bytes = 0;
    if (!passes_limit(demand, n_ranks, 1, &need, &limit_bytes))
        return AXIL_OK;
    return ax_fail(err, AXIL_E_INPUT,
                   "%s the model needs at least %.3g GB of memory%s, and this process can have "
                   "%.3g GB",
                   need.largest->cause, need.bytes / 1e9, n_ranks > 1 ? " on each rank" : "",
                   limit_bytes / 1e9);
}

axil_status ax_explain_shortage(const ax_demand *demand, int64_t n_ranks, axil_status status,
                                axil_error **err)
{
    estimate need;
    double limit_bytes = 0;
    if (status != AXIL_E_MEMORY || !passes_limit(demand, n_ranks, most_excess, &need, &limit_bytes))
        return status;
    if (err)
        axil_error_destroy(*err);
    return ax_fail(err, AXIL_E_INPUT,
                   "%s: %s the model ran out of memory; this process can have %.3g GB",
                   demand->origin, need.largest->cause, limit_bytes / 1e9);
}

axil_status ax_demand_memory(const ax_compiler *compiler, ax_need need)
{
    ax_demand *demand = &compiler->model->demand;
    add_need(demand, compiler->model->n_copies, need);
    /* A model may have very many small needs, and a question to the system takes longer than one.
     */
    bool is_small = need.bytes * compiler->model->n_copies < few_bytes;
    return is_small ? AXIL_OK : ax_check_demand(demand, compiler->n_ranks, compiler->err);
}

axil_status ax_foresee_memory(const ax_compiler *compiler, ax_need need)
{
    if (need.bytes < few_bytes)
        return AXIL_OK;
    ax_demand demand = compiler->model->demand;
    add_need(&demand, compiler->model->n_copies, need);
    return ax_check_demand(&demand, compiler->n_ranks, compiler->err);
}
