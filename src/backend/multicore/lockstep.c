#include "backend/multicore/lockstep.h"

#include <sched.h>

/* Far longer than a tile's step. After it, the awaited thread has probably lost its core. */
enum { SPINS_BEFORE_YIELDING = 1 << 14 };

ax_team **ax_form_teams(const ax_port_plan *coupling, int32_t n_tiles, ax_arena *arena)
{
    ax_team **teams = AX_NEW(arena, ax_team *, n_tiles);
    for (int32_t first = 0, last = 0; teams && first < n_tiles; first = ++last) {
        while (coupling->joins_next[last])
            last++;
        if (last == first)
            continue;
        ax_team *team = AX_NEW(arena, ax_team, 1);
        ax_team_member *members = AX_NEW(arena, ax_team_member, last - first + 1);
        if (!team || !members)
            return NULL;
        team->first_tile = first;
        team->n_tiles = last - first + 1;
        team->members = members;
        for (int32_t t = first; t <= last; t++)
            teams[t] = team;
    }
    return teams;
}

void ax_ready_team(ax_team *team)
{
    atomic_store(&team->n_finished, 0);
    for (int32_t i = 0; i < team->n_tiles; i++)
        atomic_store(&team->members[i].rounds_begun, 0);
}

static bool claim(ax_team_member *member, int round)
{
    return atomic_load_explicit(&member->rounds_begun, memory_order_relaxed) == round &&
           atomic_compare_exchange_strong(&member->rounds_begun, &round, round + 1);
}

/* Gives the first round, from `least` on, that not all tiles have finished. */
static int32_t await_round(ax_team *team, int32_t least)
{
    for (int spins = 0;; spins += spins < SPINS_BEFORE_YIELDING) {
        long long n_finished = atomic_load(&team->n_finished);
        if (n_finished >= (long long)least * team->n_tiles)
            return (int32_t)(n_finished / team->n_tiles);
        if (spins == SPINS_BEFORE_YIELDING)
            (void)sched_yield();
    }
}

void ax_join_team(ax_team *team, int32_t own_tile, int32_t n_rounds, ax_round_fn *run,
                  void *context)
{
    for (int32_t round = await_round(team, 0); round < n_rounds;
         round = await_round(team, round + 1)) {
        /* Each thread keeps to its own order, so tiles mostly stay in one cache. */
        int32_t n_run = 0;
        for (int32_t k = 0; k < team->n_tiles; k++) {
            int32_t member = (own_tile - team->first_tile + k) % team->n_tiles;
            if (!claim(&team->members[member], round))
                continue;
            run(context, team->first_tile + member, round);
            n_run++;
        }
        atomic_fetch_add(&team->n_finished, n_run);
    }
}
