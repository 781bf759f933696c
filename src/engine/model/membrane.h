/* What a compiled cell type remembers of its membrane beyond the lowered cell, so that a
 * simulation can read and change what was painted. A model may hold thousands of types, so
 * neighbouring nodes that are alike share one entry. */
#ifndef AX_ENGINE_MODEL_MEMBRANE_H
#define AX_ENGINE_MODEL_MEMBRANE_H

#include "engine/model/model.h"
#include "mechanisms/mechanism.h"

/* It lasts until the next one's first node. */
typedef struct ax_stretch {
    int32_t first_node;
    uint32_t flags;
    double value;
} ax_stretch;

typedef struct ax_profile {
    int32_t count;
    const ax_stretch *stretches;
} ax_profile;

/* All zero where the profile has no stretch. */
ax_stretch ax_stretch_at(ax_profile profile, int32_t node);

/* The flags of a profile. All but the first are for ions. */
enum {
    AX_IS_PRESENT = 1,
    AX_STARTS_BY_NERNST = 2,
    AX_FOLLOWS_NERNST = 4,
    AX_REVERSAL_IS_READ = 8,
    AX_FIRST_WRITTEN = 16 /* Shifted left by an ax_ion_value that kernels or POINTERs write. */
};

static inline bool ax_ion_value_changes(uint32_t flags, ax_ion_value value)
{
    return flags & (uint32_t)AX_FIRST_WRITTEN << value ||
           (value == AX_REVERSAL && flags & AX_FOLLOWS_NERNST);
}

/* A mechanism that is folded into the cable. */
typedef struct ax_leak {
    const ax_mechanism *mechanism;
    ax_profile presence;
    const ax_profile *parameters; /* Empty for those that the model supplies. */
} ax_leak;

/* A POINTER whose pointee is a fixed value that a simulation may change. */
typedef struct ax_constant_pointer {
    ax_constant constant;
    int32_t mechanism; /* Among the lowered cell's. */
    int64_t pointee;
} ax_constant_pointer;

typedef struct ax_membrane {
    ax_profile cm_uF_per_cm2;
    const ax_profile *ions; /* As the catalogue's. */
    int32_t n_leaks;
    const ax_leak *leaks; /* By rising id. */
    int64_t n_constant_pointers;
    const ax_constant_pointer *constant_pointers;
} ax_membrane;

/* The model and its simulations share this arithmetic, and so get the same bits. */

static inline double ax_capacitance_nF(double cm_uF_per_cm2, double area_um2)
{
    return cm_uF_per_cm2 * area_um2 * 1e-5;
}

/* `constants` are those that the leak derives from its parameters. */
static inline void ax_add_leak(const double *constants, double area_um2, double *leak_uS,
                               double *drive_nA)
{
    enum { CONDUCTANCE, DRIVE };
    *leak_uS += constants[CONDUCTANCE] * area_um2 / 100;
    *drive_nA += constants[DRIVE] * area_um2 / 100;
}

#endif
