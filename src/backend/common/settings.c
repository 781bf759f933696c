#include "backend/common/settings.h"

bool ax_update_shared_values(const ax_backend_settings *settings, ax_shared_values *shared,
                             ax_backend_failure *failure)
{
    shared->version++;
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
                                          shared->of_mechanism[id]);
    }
    ax_arena_release(&temporary);
    return filled || ax_backend_out_of_memory(failure);
}

bool ax_make_shared_values(const ax_backend_settings *settings, ax_arena *arena,
                           ax_shared_values *out, ax_backend_failure *failure)
{
    *out = (ax_shared_values){.of_mechanism = AX_NEW(arena, double *, settings->n_mechanisms)};
    if (!out->of_mechanism)
        return ax_backend_out_of_memory(failure);
    for (int32_t id = 0; id < settings->n_mechanisms; id++) {
        out->of_mechanism[id] = ax_arena_array(arena, ax_count_shared(settings->mechanisms[id]),
                                               sizeof(double), AX_CACHE_LINE_BYTES);
        if (!out->of_mechanism[id])
            return ax_backend_out_of_memory(failure);
    }
    return ax_update_shared_values(settings, out, failure);
}
