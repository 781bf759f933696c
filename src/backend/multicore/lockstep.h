/* Tiles that gap junctions join take each step together, on however many threads come to help. */
#ifndef AX_MULTICORE_LOCKSTEP_H
#define AX_MULTICORE_LOCKSTEP_H

#include <stdatomic.h>

#include "backend/common/coupling.h"

typedef struct ax_team_member {
    _Alignas(AX_CACHE_LINE_BYTES) atomic_int rounds_begun;
} ax_team_member;

typedef struct ax_team {
    _Alignas(AX_CACHE_LINE_BYTES) atomic_llong n_finished; /* Rounds, summed over its tiles. */
    int32_t first_tile, n_tiles;
    ax_team_member *members;
} ax_team;

/* By tile, and NULL for one that runs alone. The result is NULL for lack of memory. */
ax_team **ax_form_teams(const ax_port_plan *coupling, int32_t n_tiles, ax_arena *arena);

/* Before any thread joins. */
void ax_ready_team(ax_team *team);

typedef void ax_round_fn(void *context, int32_t tile, int32_t round);

/* Runs rounds of the team's tiles, beginning with own_tile, until none is left to begin. No round
 * begins before every tile has finished the one before. A thread only ever waits for work that
 * another has begun, so one thread alone can do it all. */
void ax_join_team(ax_team *team, int32_t own_tile, int32_t n_rounds, ax_round_fn *run,
                  void *context);

#endif
