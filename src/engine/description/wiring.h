/* Random rules, distributions and positions, as a model file gives them. */
#ifndef AX_ENGINE_DESCRIPTION_WIRING_H
#define AX_ENGINE_DESCRIPTION_WIRING_H

#include "engine/description/description.h"
#include "engine/description/field.h"

typedef enum { AX_FALLS_AS_GAUSSIAN, AX_FALLS_EXPONENTIALLY, AX_ENDS_AT_RADIUS } ax_falloff;

typedef struct ax_random_rule {
    double probability; /* For a distance rule, that at no distance. */
    int32_t in_degree;
    bool allows_self, allows_repeats;
    ax_falloff falloff;
    double length_um;
    uint64_t key; /* Of its streams; set in the model's copy. */
} ax_random_rule;

typedef enum {
    AX_DRAW_UNIFORM,     /* From `least` to `most`. */
    AX_DRAW_NORMAL,      /* `centre` is the mean, and `scale` the standard deviation. */
    AX_DRAW_LOGNORMAL,   /* The same, of the logarithm. */
    AX_DRAW_EXPONENTIAL, /* `scale` is the mean without limits. */
    AX_DRAW_BY_DISTANCE  /* `least` plus the distance over `scale`, a velocity in um/ms. */
} ax_distribution_kind;

/* Cut off at its limits, which are finite. */
typedef struct ax_distribution {
    ax_distribution_kind kind;
    double centre, scale, least, most;
    uint64_t key; /* Of its streams; set in the model's copy. */
} ax_distribution;

typedef struct ax_position {
    double um[3];
} ax_position;

typedef enum { AX_ON_GRID, AX_IN_BOX, AX_AS_LISTED } ax_layout;

typedef struct ax_positions_spec {
    ax_layout layout;
    int32_t grid[3];
    ax_position origin, spacing;
    ax_position corners[2];
    const ax_position *listed; /* One for each cell. */
} ax_positions_spec;

/* rules.c: sets `rule` and, as that needs, `shift`, `edges` or `random`. */
axil_status ax_read_rule(const ax_field *field, ax_projection_spec *projection);

/* distributions.c: each reads a number into *fixed, or else a distribution. `range` is
 * AX_ANY_NUMBER or AX_NOT_NEGATIVE. */
axil_status ax_read_drawn_value(const ax_field *field, ax_range range, double *fixed,
                                const ax_distribution **drawn);
axil_status ax_read_delay(const ax_field *field, double *fixed_ms, const ax_distribution **drawn);

/* positions.c: reads the population's "positions", if it has the key. Its count must be known. */
axil_status ax_read_positions(const ax_field *population_field, ax_population_spec *population);

#endif
