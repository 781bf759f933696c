#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "engine/ranks/ranks.h"
#include "support/digest.h"
#include "support/memory.h"

static bool is_linked(const axil_ranks *ranks)
{
    return ranks && ranks->transport;
}

void ax_ranks_combine(axil_ranks *ranks, ax_combination how, void *values, int64_t count)
{
    if (is_linked(ranks))
        ranks->transport->combine(ranks->link, how, values, count);
}

void ax_ranks_broadcast(axil_ranks *ranks, void *bytes, int64_t count)
{
    if (is_linked(ranks))
        ranks->transport->broadcast(ranks->link, 0, bytes, count);
}

/* Its size is fixed, since lack of memory may be the news. */
typedef struct bad_news {
    axil_status status;
    char message[8188];
} bad_news;

static axil_status spread_failure(axil_ranks *ranks, int32_t from, axil_status status,
                                  axil_error **err)
{
    bad_news news = {.status = status};
    if (status != AXIL_OK && err) {
        (void)snprintf(news.message, sizeof news.message, "%s", axil_error_message(*err));
        axil_error_destroy(*err);
    } else {
        (void)snprintf(news.message, sizeof news.message, "rank %d failed", from);
    }
    ranks->transport->broadcast(ranks->link, from, &news, sizeof news);
    return ax_fail(err, news.status, "%s", news.message);
}

axil_status ax_compare_outcomes(axil_ranks *ranks, axil_status status, const char *call,
                                uint64_t digest, axil_error **err)
{
    if (!is_linked(ranks))
        return status;
    /* The least of a value and of its complement show whether all ranks have the same. */
    int64_t signature = (int64_t)(ax_fnv1a(digest, call, strlen(call)) >> 1);
    int64_t least[] = {status == AXIL_OK ? INT32_MAX : ranks->shape.index, signature, ~signature};
    ax_ranks_combine(ranks, AX_LEAST, least, AX_COUNT_OF(least));
    if (least[0] < INT32_MAX)
        return spread_failure(ranks, (int32_t)least[0], status, err);
    if (least[1] == ~least[2])
        return AXIL_OK;
    status = ax_fail(err, AXIL_E_INPUT,
                     "%s: the ranks differ in their calls, arguments or models; expected all to "
                     "make the same calls, in the same order",
                     call);
    return spread_failure(ranks, 0, status, err);
}

/* After a failure it still receives, so that no rank is left waiting. */
static axil_status take_from_others(axil_ranks *ranks, axil_status status, void *room,
                                    ax_bytes_fn take, void *context, axil_error **err)
{
    for (int32_t rank = 1; rank < ranks->shape.count; rank++) {
        int64_t count = 0;
        ranks->transport->receive(ranks->link, rank, &count, sizeof count);
        ranks->transport->receive(ranks->link, rank, room, count);
        if (status == AXIL_OK)
            status = take(context, rank, room, count, err);
    }
    return status;
}

axil_status ax_ranks_gather(axil_ranks *ranks, const void *bytes, int64_t count, ax_bytes_fn take,
                            void *context, axil_error **err)
{
    if (!is_linked(ranks))
        return take(context, 0, bytes, count, err);
    bool is_first = ranks->shape.index == 0;
    int64_t most_bytes = is_first ? 1 : count;
    ax_ranks_combine(ranks, AX_MOST, &most_bytes, 1);
    void *room = is_first ? malloc((size_t)most_bytes) : NULL;
    axil_status status =
        ax_ranks_agree(ranks, is_first && !room ? ax_out_of_memory(err) : AXIL_OK, err);
    if (status != AXIL_OK) {
        free(room);
        return status;
    }
    if (is_first) {
        status = take(context, 0, bytes, count, err);
        status = take_from_others(ranks, status, room, take, context, err);
    } else {
        ranks->transport->send(ranks->link, 0, &count, sizeof count);
        ranks->transport->send(ranks->link, 0, bytes, count);
    }
    free(room);
    return ax_ranks_agree(ranks, status, err);
}
