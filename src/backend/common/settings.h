/* What follows from the settings, alike on every back end. */
#ifndef AX_BACKEND_SETTINGS_H
#define AX_BACKEND_SETTINGS_H

#include "backend/common/failure.h"
#include "mechanisms/mechanism.h"
#include "support/memory.h"

static inline ax_conditions ax_conditions_of(const ax_backend_settings *settings)
{
    return (ax_conditions){settings->dt_ms, settings->celsius, settings->fits_rates};
}

/* Crank-Nicolson solves implicitly over half a step. */
static inline double ax_implicit_ms(const ax_backend_settings *settings)
{
    return settings->crank_nicolson ? settings->dt_ms / 2 : settings->dt_ms;
}

/* The most sample rows that one batch can give. */
static inline int64_t ax_max_sample_rows(const ax_backend_settings *settings)
{
    return settings->max_period_steps / settings->sample_steps + 1;
}

/* Accepts the NULL that the settings have for an absent mechanism. */
static inline int64_t ax_count_shared(const ax_mechanism *mechanism)
{
    return mechanism && mechanism->setup ? mechanism->setup->count_shared(mechanism) : 0;
}

/* What all instances of each mechanism share. */
typedef struct ax_shared_values {
    double **of_mechanism; /* By id. */
    int64_t version;       /* Counts the updates. */
} ax_shared_values;

bool ax_make_shared_values(const ax_backend_settings *settings, ax_arena *arena,
                           ax_shared_values *out, ax_backend_failure *failure);

/* Works them out again from the present globals. */
bool ax_update_shared_values(const ax_backend_settings *settings, ax_shared_values *shared,
                             ax_backend_failure *failure);

#endif
