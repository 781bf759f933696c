/* Finds the ranks that this process is one of. */
#include "engine/ranks/ranks.h"

#include <inttypes.h>
#include <stdlib.h>

#include "engine/devices/loader.h"
#include "support/memory.h"
#include "support/sized.h"

enum { MOST_DRY_RUN_RANKS = 1 << 20, UNKNOWN_COUNT = -1 };

/* How many processes a launcher has started with this one. PMIx alone does not tell. */
static int64_t count_launched(void)
{
    static const char *const variables[] = {"OMPI_COMM_WORLD_SIZE", "PMI_SIZE"};
    for (int i = 0; i < AX_COUNT_OF(variables); i++) {
        const char *text = getenv(variables[i]);
        int64_t count = text ? strtoll(text, NULL, 10) : 0;
        if (count > 0)
            return count;
    }
    return getenv("PMIX_RANK") ? UNKNOWN_COUNT : 1;
}

static axil_status open_link(axil_ranks *ranks, const void *communicator, axil_error **err)
{
    static const ax_plugin_kind kind = {.name = "MPI",
                                        .file = "libaxil-mpi.so",
                                        .symbol = "ax_mpi_plugin",
                                        .variable = "AXIL_MPI_PLUGIN",
                                        .needs = "MPI",
                                        .version = AX_TRANSPORT_VERSION};
    ax_backend_failure reason = {0};
    const ax_transport *transport = ax_load_plugin(&kind, &reason);
    const char *problem =
        transport ? transport->open(communicator, &ranks->link, &ranks->shape) : reason.message;
    if (problem)
        return ax_fail(err, AXIL_E_PLATFORM, "%s, but MPI cannot be used: %s",
                       communicator ? "a communicator was given"
                                    : "an MPI launcher started this process",
                       problem);
    ranks->transport = transport;
    return AXIL_OK;
}

static axil_status start_dry_run(axil_ranks *ranks, const axil_ranks_options *options,
                                 axil_error **err)
{
    if (options->dry_run_ranks < 0 || options->dry_run_ranks > MOST_DRY_RUN_RANKS)
        return ax_fail(err, AXIL_E_INPUT, "a dry run has %" PRId64 " ranks; expected 1 to %d",
                       options->dry_run_ranks, MOST_DRY_RUN_RANKS);
    if (options->communicator || count_launched() > 1)
        return ax_fail(err, AXIL_E_INPUT,
                       "a dry run is one process; expected no communicator, and no MPI launcher");
    ranks->shape.count = (int32_t)options->dry_run_ranks;
    ranks->is_dry_run = true;
    return AXIL_OK;
}

static axil_status find_ranks(axil_ranks *ranks, const axil_ranks_options *given, axil_error **err)
{
    axil_ranks_options options;
    AX_TRY(ax_read_sized(&options, sizeof options, given, "axil_ranks_options", err));
    ranks->shape = (ax_link_shape){.count = 1, .node_count = 1};
    if (options.dry_run_ranks != 0)
        return start_dry_run(ranks, &options, err);
    if (options.communicator)
        return open_link(ranks, options.communicator, err);
    int64_t n_launched = count_launched();
    if (n_launched == 1)
        return AXIL_OK;
    AX_TRY(open_link(ranks, NULL, err));
    if (n_launched != UNKNOWN_COUNT && n_launched != ranks->shape.count)
        return ax_fail(err, AXIL_E_PLATFORM,
                       "the launcher started %" PRId64 " processes, but MPI finds %d; expected the "
                       "launcher of the MPI that Axil was built with",
                       n_launched, ranks->shape.count);
    return AXIL_OK;
}

axil_status axil_ranks_create(const axil_ranks_options *options, axil_ranks **out, axil_error **err)
{
    if (!out)
        return ax_fail(err, AXIL_E_INPUT, "%s: out is NULL", __func__);
    *out = NULL;
    axil_ranks *ranks = calloc(1, sizeof *ranks);
    if (!ranks)
        return ax_out_of_memory(err);
    axil_status status = find_ranks(ranks, options, err);
    if (status == AXIL_OK)
        *out = ranks;
    else
        axil_ranks_destroy(ranks);
    return status;
}

void axil_ranks_destroy(axil_ranks *ranks)
{
    if (ranks && ranks->transport)
        ranks->transport->close(ranks->link);
    free(ranks);
}

int64_t axil_ranks_index(const axil_ranks *ranks)
{
    return ax_rank_index(ranks);
}

int64_t axil_ranks_count(const axil_ranks *ranks)
{
    return ax_rank_count(ranks);
}

axil_status axil_ranks_agree(axil_ranks *ranks, axil_status status, const char *message,
                             axil_error **err)
{
    if (status != AXIL_OK && message)
        ax_set_error(err, "%s", message);
    else if (status != AXIL_OK)
        ax_set_error(err, "rank %d failed", ax_rank_index(ranks));
    return ax_ranks_agree(ranks, status, err);
}
