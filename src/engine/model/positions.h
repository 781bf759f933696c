/* Where a population's cells lie. */
#ifndef AX_ENGINE_MODEL_POSITIONS_H
#define AX_ENGINE_MODEL_POSITIONS_H

#include <math.h>

#include "engine/description/wiring.h"
#include "engine/model/compile.h"

typedef struct ax_positions {
    const ax_position *at;  /* For each cell. */
    struct ax_space *space; /* Empty until a distance rule from the population is compiled. */
} ax_positions;

/* Leaves *out alone if the population has none. */
axil_status ax_compile_positions(const ax_compiler *compiler, const ax_population_spec *spec,
                                 const ax_positions **out);

static inline double ax_length_um(double x_um, double y_um, double z_um)
{
    return sqrt(x_um * x_um + y_um * y_um + z_um * z_um);
}

static inline double ax_distance_um(const ax_position *a, const ax_position *b)
{
    return ax_length_um(a->um[0] - b->um[0], a->um[1] - b->um[1], a->um[2] - b->um[2]);
}

#endif
