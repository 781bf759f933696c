#include "backend/common/settings.h"

double **ax_make_shared_values(const ax_backend_settings *settings, ax_arena *arena)
{
    double **shared = AX_NEW(arena, double *, settings->n_mechanisms);
    for (int32_t id = 0; shared && id < settings->n_mechanisms; id++) {
        const ax_mechanism *mechanism = settings->mechanisms[id];
        int64_t n_shared = ax_count_shared(mechanism);
        shared[id] = AX_NEW(arena, double, n_shared);
        double *scratch = AX_NEW(arena, double, n_shared > 0 ? mechanism->n_scratch : 0);
        if (!shared[id] || !scratch)
            return NULL;
        if (n_shared > 0)
            mechanism->setup->fill_shared(mechanism, ax_conditions_of(settings), scratch,
                                          shared[id]);
    }
    return shared;
}
