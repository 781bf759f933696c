/* What follows from the settings, alike on every back end. */
#ifndef AX_BACKEND_SETTINGS_H
#define AX_BACKEND_SETTINGS_H

#include "backend/backend.h"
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

/* Every mechanism's shared values, by id. NULL for lack of memory. */
double **ax_make_shared_values(const ax_backend_settings *settings, ax_arena *arena);

/* Works them out again from the present globals. False for lack of memory. */
bool ax_fill_shared_values(const ax_backend_settings *settings, double *const *shared);

/* Always false, for the caller to return. */
static inline bool ax_backend_out_of_memory(ax_backend_failure *failure)
{
    *failure = (ax_backend_failure){.out_of_memory = true, .message = "out of memory"};
    return false;
}

#endif
