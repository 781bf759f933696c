#include "backend/common/group.h"

#include <stdlib.h>

static bool lay_out(const ax_tiling *tiling, bool is_by_cell, ax_arena *arena, ax_group_layout *out)
{
    *out = (ax_group_layout){.n_tiles = tiling->n_tiles, .first_target = tiling->first_target};
    if (!is_by_cell)
        return true;
    int32_t n_cells = tiling->first_cell[tiling->n_tiles];
    int32_t *first_target = AX_NEW(arena, int32_t, (int64_t)n_cells + 1);
    for (int32_t c = 0; first_target && c < n_cells; c++)
        first_target[c + 1] = first_target[c] + tiling->cells[c]->n_targets;
    *out = (ax_group_layout){.n_tiles = n_cells, .first_target = first_target, .is_by_cell = true};
    return first_target != NULL;
}

bool ax_init_common_group(ax_common_group *group, const ax_group_spec *spec, ax_group_recipe recipe,
                          ax_group_layout *layout)
{
    group->atlas = (ax_atlas){.tiling = &group->tiling,
                              .settings = recipe.settings,
                              .context = recipe.context,
                              .choose_positions = recipe.choose_positions};
    group->n_probes = spec->n_probes;
    group->instruments = spec->instruments;
    group->shared = recipe.shared;
    group->shared_version = recipe.shared->version;
    if (recipe.settings->outlasts_failures) {
        group->verdicts = AX_NEW(&group->arena, unsigned long long, spec->n_cells);
        if (!group->verdicts)
            return false;
    }
    return ax_cut_into_tiles(spec, recipe.rules, &group->arena, &group->tiling) &&
           lay_out(&group->tiling, recipe.settings->exact_timing, &group->arena, layout);
}

void ax_release_common_group(ax_common_group *group)
{
    free(group->crossings);
    free(group->emissions);
    ax_arena_release(&group->atlas.arena);
    ax_arena_release(&group->arena);
}
