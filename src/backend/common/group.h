/* The part of a cell group that is alike on every back end. */
#ifndef AX_BACKEND_COMMON_GROUP_H
#define AX_BACKEND_COMMON_GROUP_H

#include "backend/common/atlas.h"
#include "backend/common/settings.h"

typedef struct ax_common_group {
    ax_arena arena; /* The back end may use it too. */
    ax_tiling tiling;
    ax_atlas atlas;
    int32_t n_probes;
    ax_instrument_specs instruments;

    const ax_shared_values *shared;
    int64_t shared_version; /* That its constants follow from; -1 after a failed update. */

    /* Room for a period's results. */
    unsigned long long *verdicts; /* By cell; NULL unless the settings outlast failures. */
    ax_crossing *crossings;
    ax_emission *emissions;
    int64_t crossing_capacity, emission_capacity;
} ax_common_group;

/* What a back end brings to each of its groups. The pointers outlive them. */
typedef struct ax_group_recipe {
    const ax_backend_context *context;
    const ax_backend_settings *settings;
    const ax_shared_values *shared;
    ax_tile_rules rules;
    ax_position_rule *choose_positions;
} ax_group_recipe;

/* Cuts a zeroed group into tiles, and gives its layout without host tasks. The group must not move
 * afterwards. False for lack of memory; the caller releases it either way. */
bool ax_init_common_group(ax_common_group *group, const ax_group_spec *spec, ax_group_recipe recipe,
                          ax_group_layout *layout);
void ax_release_common_group(ax_common_group *group);

/* Then an update must redo every tile. */
static inline bool ax_has_old_globals(const ax_common_group *group)
{
    return group->shared_version != group->shared->version;
}

static inline void ax_end_update(ax_common_group *group, bool succeeded)
{
    group->shared_version = succeeded ? group->shared->version : -1;
}

#endif
