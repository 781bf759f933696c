/* The processes that share a simulation. Every call takes NULL for a process that is alone.
 *
 * A collective call must be made by all ranks, in the same order. So a rank that has failed never
 * returns before the next one, but takes its status there. In a dry run nothing is sent. */
#ifndef AX_ENGINE_RANKS_RANKS_H
#define AX_ENGINE_RANKS_RANKS_H

#include <stdbool.h>

#include "mpi/transport.h"
#include "support/error.h"

struct axil_ranks {
    const ax_transport *transport; /* NULL if this process is alone, or in a dry run. */
    ax_link *link;
    ax_link_shape shape;
    bool is_dry_run;
};

static inline int32_t ax_rank_index(const axil_ranks *ranks)
{
    return ranks ? ranks->shape.index : 0;
}

static inline int32_t ax_rank_count(const axil_ranks *ranks)
{
    return ranks ? ranks->shape.count : 1;
}

/* The other ranks do not exist, and neither do their cells. */
static inline bool ax_is_dry_run(const axil_ranks *ranks)
{
    return ranks && ranks->is_dry_run;
}

/* The rest are collective. */

/* Use the next two. */
axil_status ax_compare_outcomes(axil_ranks *ranks, axil_status status, const char *call,
                                uint64_t digest, axil_error **err);

/* Begins a public call, as ax_ranks_agree. It also fails unless all ranks are in that call, and
 * have the same digest of its arguments. Inline, so that static analysis sees a failure stay one.
 */
static inline axil_status ax_ranks_enter(axil_ranks *ranks, axil_status status, const char *call,
                                         uint64_t digest, axil_error **err)
{
    axil_status agreed = ax_compare_outcomes(ranks, status, call, digest, err);
    return agreed != AXIL_OK ? agreed : status;
}

/* If any rank has failed, all get the status and the message of the lowest that has. *err is read
 * only where `status` is a failure. */
static inline axil_status ax_ranks_agree(axil_ranks *ranks, axil_status status, axil_error **err)
{
    return ax_ranks_enter(ranks, status, "axil_ranks_agree", 0, err);
}

/* Leaves the combination of all ranks' values, each of 8 bytes, with every rank. */
void ax_ranks_combine(axil_ranks *ranks, ax_combination how, void *values, int64_t count);

/* Copies rank 0's bytes to the others. */
void ax_ranks_broadcast(axil_ranks *ranks, void *bytes, int64_t count);

typedef axil_status (*ax_bytes_fn)(void *context, int32_t rank, const void *bytes, int64_t count,
                                   axil_error **err);

/* Calls `take` on rank 0 with each rank's bytes, in the ranks' order, until it fails. The bytes of
 * others are aligned as by malloc. All ranks get the same status. */
axil_status ax_ranks_gather(axil_ranks *ranks, const void *bytes, int64_t count, ax_bytes_fn take,
                            void *context, axil_error **err);

#endif
