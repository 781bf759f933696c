#include "engine/ranks/exchange.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "support/clock.h"

/* Room beyond a few times the mean would have every rank pay for the burst of one. */
enum { SPARE_ROOM = 15, MOST_ROOM = 1 << 20, MOST_ROOM_OVER_MEAN = 4, FREE_ROOM = 256 };

/* It takes the place of a part's first spike. */
typedef struct header {
    int64_t n_spikes;
    uint64_t flags;
} header;
_Static_assert(sizeof(header) == sizeof(ax_fired), "a part is an array of spikes");

/* What the headers say together. */
typedef struct census {
    int64_t n_spikes, most_spikes;
    uint32_t flags;
} census;

/* A dry run's one part stands for all. */
static int32_t count_parts(const ax_exchange *exchange)
{
    return ax_is_dry_run(exchange->ranks) ? 1 : ax_rank_count(exchange->ranks);
}

static ax_fired *part_of(const ax_exchange *exchange, int32_t rank)
{
    return exchange->parts + (int64_t)rank * (exchange->room + 1);
}

static void copy_spikes(ax_fired *to, const ax_fired *from, int64_t count)
{
    if (count > 0)
        memcpy(to, from, (size_t)count * sizeof *to);
}

bool ax_open_exchange(ax_exchange *exchange, axil_ranks *ranks)
{
    *exchange = (ax_exchange){.ranks = ranks, .room = SPARE_ROOM, .agreed_room = SPARE_ROOM};
    int32_t n_parts = count_parts(exchange);
    exchange->counts = calloc((size_t)n_parts, sizeof(int));
    exchange->firsts = calloc((size_t)n_parts, sizeof(int));
    return exchange->counts && exchange->firsts &&
           AX_RESERVE(exchange->parts, exchange->parts_capacity,
                      (int64_t)n_parts * (SPARE_ROOM + 1));
}

void ax_close_exchange(ax_exchange *exchange)
{
    free(exchange->parts);
    free(exchange->counts);
    free(exchange->firsts);
    ax_release_fired(&exchange->arrived);
}

void ax_begin_exchange(ax_exchange *exchange, const ax_fired_list *own, uint32_t flags)
{
    const axil_ranks *ranks = exchange->ranks;
    ax_fired *part = part_of(exchange, ax_rank_index(ranks));
    size_t part_bytes = ((size_t)exchange->room + 1) * sizeof *part;
    memset(part, 0, part_bytes);
    memcpy(part, &(header){own->count, flags}, sizeof(header));
    copy_spikes(part + 1, own->spikes, AX_MIN(own->count, exchange->room));
    if (ranks->transport)
        ranks->transport->begin_sharing(ranks->link, exchange->parts, (int32_t)part_bytes);
}

void ax_nudge_exchange(const ax_exchange *exchange)
{
    if (exchange->ranks->transport)
        exchange->ranks->transport->nudge(exchange->ranks->link);
}

static census read_headers(ax_exchange *exchange)
{
    census all = {0};
    for (int32_t rank = 0; rank < count_parts(exchange); rank++) {
        header head;
        memcpy(&head, part_of(exchange, rank), sizeof head);
        exchange->counts[rank] = (int)AX_MIN(head.n_spikes, INT32_MAX);
        exchange->firsts[rank] = (int)AX_MIN(all.n_spikes, INT32_MAX);
        all.n_spikes += head.n_spikes;
        all.most_spikes = AX_MAX(all.most_spikes, head.n_spikes);
        all.flags |= (uint32_t)head.flags;
    }
    return all;
}

/* It grows at once and shrinks slowly, since activity often comes in waves. */
static int32_t choose_room(const ax_exchange *exchange, census all)
{
    int64_t fair = MOST_ROOM_OVER_MEAN * all.n_spikes / count_parts(exchange) + FREE_ROOM;
    int64_t wanted = AX_MIN(all.most_spikes + all.most_spikes / 2 + SPARE_ROOM, fair);
    int64_t shrunk = exchange->room - (exchange->room + 63) / 64;
    return (int32_t)AX_MIN(AX_MAX(wanted, shrunk), MOST_ROOM);
}

/* Buffers double, so the ranks seldom have to agree that they could. */
static axil_status make_room(ax_exchange *exchange, int64_t n_spikes, int32_t next_room,
                             ax_exchange_totals *totals, axil_error **err)
{
    if (n_spikes > INT32_MAX)
        return ax_fail(err, AXIL_E_MEMORY, "one period has %" PRId64 " spikes; expected at most %d",
                       n_spikes, INT32_MAX);
    if (n_spikes <= exchange->agreed_arrivals && next_room <= exchange->agreed_room)
        return AXIL_OK;
    int64_t arrivals = AX_MAX(2 * n_spikes + FREE_ROOM, exchange->agreed_arrivals);
    int64_t room = AX_MAX(2 * (int64_t)next_room, exchange->agreed_room);
    bool has_room =
        AX_RESERVE(exchange->arrived.spikes, exchange->arrived.capacity, arrivals) &&
        AX_RESERVE(exchange->parts, exchange->parts_capacity, count_parts(exchange) * (room + 1));
    totals->collectives++;
    AX_TRY(ax_ranks_agree(exchange->ranks, has_room ? AXIL_OK : ax_out_of_memory(err), err));
    exchange->agreed_arrivals = arrivals;
    exchange->agreed_room = room;
    return AXIL_OK;
}

static void unpack_parts(const ax_exchange *exchange)
{
    for (int32_t rank = 0; rank < count_parts(exchange); rank++)
        if (exchange->counts[rank] > 0)
            copy_spikes(exchange->arrived.spikes + exchange->firsts[rank],
                        part_of(exchange, rank) + 1, exchange->counts[rank]);
}

static void send_in_full(const ax_exchange *exchange, const ax_fired_list *own)
{
    const axil_ranks *ranks = exchange->ranks;
    ax_fired *spikes = exchange->arrived.spikes;
    copy_spikes(spikes + exchange->firsts[ax_rank_index(ranks)], own->spikes, own->count);
    if (ranks->transport)
        ranks->transport->share_unequal(ranks->link, spikes, sizeof *spikes, exchange->counts,
                                        exchange->firsts);
}

axil_status ax_finish_exchange(ax_exchange *exchange, const ax_fired_list *own, uint32_t *flags,
                               ax_exchange_totals *totals, axil_error **err)
{
    const axil_ranks *ranks = exchange->ranks;
    double start_seconds = ax_now_seconds();
    if (ranks->transport)
        ranks->transport->finish_sharing(ranks->link);
    totals->wait_seconds += ax_now_seconds() - start_seconds;

    census all = read_headers(exchange);
    int32_t next_room = choose_room(exchange, all);
    AX_TRY(make_room(exchange, all.n_spikes, next_room, totals, err));
    int64_t n_items = (int64_t)ax_rank_count(ranks) * (exchange->room + 1);
    if (all.most_spikes <= exchange->room) {
        unpack_parts(exchange);
    } else {
        send_in_full(exchange, own);
        n_items += all.n_spikes * (ax_rank_count(ranks) / count_parts(exchange));
        totals->collectives++;
    }
    totals->collectives++;
    totals->bytes += n_items * (int64_t)sizeof(ax_fired);
    exchange->arrived.count = all.n_spikes;
    exchange->room = next_room;
    *flags = all.flags;
    return AXIL_OK;
}
