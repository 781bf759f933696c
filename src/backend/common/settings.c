#include "backend/common/settings.h"

bool ax_fill_shared_values(const ax_backend_settings *settings, double *const *shared)
{
    ax_arena temporary = {0};
    bool filled = true;
    for (int32_t id = 0; filled && id < settings->n_mechanisms; id++) {
        const ax_mechanism *mechanism = settings->mechanisms[id];
        if (ax_count_shared(mechanism) == 0)
            continue;
        double *scratch = AX_NEW(&temporary, double, mechanism->n_shared_scratch);
        filled = scratch != NULL;
        if (filled)
            mechanism->setup->fill_shared(mechanism, ax_conditions_of(settings), scratch,
                                          shared[id]);
    }
    ax_arena_release(&temporary);
    return filled;
}

double **ax_make_shared_values(const ax_backend_settings *settings, ax_arena *arena)
{
    double **shared = AX_NEW(arena, double *, settings->n_mechanisms);
    for (int32_t id = 0; shared && id < settings->n_mechanisms; id++) {
        shared[id] = ax_arena_array(arena, ax_count_shared(settings->mechanisms[id]),
                                    sizeof(double), AX_CACHE_LINE_BYTES);
        if (!shared[id])
            return NULL;
    }
    return shared && ax_fill_shared_values(settings, shared) ? shared : NULL;
}
