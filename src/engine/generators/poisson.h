/* The Poisson kind of generator. */
#ifndef AX_ENGINE_GENERATORS_POISSON_H
#define AX_ENGINE_GENERATORS_POISSON_H

#include "engine/generators/generator.h"

/* From time 0, whatever the generator's start and stop. */
double ax_integrate_rate(const ax_generator *generator, double until_ms);

/* Goes to a spike that is a few before the first at from_ms or later, or to that one. */
void ax_start_poisson(ax_trains *trains, double from_ms);
void ax_next_poisson_spike(ax_trains *trains);

#endif
