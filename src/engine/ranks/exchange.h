/* Gives every rank all ranks' spikes of one period, and a few flags.
 *
 * Each rank sends a part of one agreed size, so one collective does, and it can run while the cells
 * advance. A second one follows only if a rank has more spikes than fit. The size follows the
 * recent counts, which all ranks know. */
#ifndef AX_ENGINE_RANKS_EXCHANGE_H
#define AX_ENGINE_RANKS_EXCHANGE_H

#include "engine/ranks/fired.h"
#include "engine/ranks/ranks.h"

typedef struct ax_exchange_totals {
    int64_t collectives, spikes;
    int64_t bytes; /* That each rank receives, its own part included. */
    double wait_seconds;
} ax_exchange_totals;

typedef struct ax_exchange {
    axil_ranks *ranks;
    int32_t room; /* For spikes, in each part. */
    ax_fired *parts;
    int64_t parts_capacity;
    int64_t agreed_room, agreed_arrivals; /* What every rank is known to have memory for. */
    int *counts, *firsts;                 /* By rank. */
    ax_fired_list arrived;                /* Rank by rank; in a dry run, only this one's. */
} ax_exchange;

/* Not collective. False if memory ran out. */
bool ax_open_exchange(ax_exchange *exchange, axil_ranks *ranks);
void ax_close_exchange(ax_exchange *exchange);

/* `own` must stay as it is until the exchange is finished. */
void ax_begin_exchange(ax_exchange *exchange, const ax_fired_list *own, uint32_t flags);

/* Lets it move on. Only for the thread that began it. */
void ax_nudge_exchange(const ax_exchange *exchange);

/* Fills `arrived`, and joins all ranks' flags. If it fails, it does so on all. */
axil_status ax_finish_exchange(ax_exchange *exchange, const ax_fired_list *own, uint32_t *flags,
                               ax_exchange_totals *totals, axil_error **err);

#endif
