/* A tile's instruments as kernels see them, in the part of C that CUDA shares.
 *
 * Before the solve, a node's equation holds all that crosses its membrane: shunt * v - drive. The
 * meter keeps that line, less what electrodes added to it, and reads it at the solved voltage. So
 * no axial current is formed, and measuring changes no bit of the run. */
#ifndef AX_BACKEND_METER_H
#define AX_BACKEND_METER_H

#include "backend/sampling.h"

/* A node with an electrode. What a mechanism adds to others is exactly zero. */
typedef struct ax_electrode {
    double held_uS, held_nA;   /* Its equation before the present mechanism. */
    double shunt_uS, drive_nA; /* The electrodes' part of that, so far in this step. */
    int slot;
} ax_electrode;

/* Here and below, a long long that names an array is its distance in bytes from the tile's
 * ax_instruments. */
typedef struct ax_tile_term {
    int cell, n_nodes;        /* The former in the tile. */
    long long first_node;     /* Among those of all the tile's terms. */
    long long first_value;    /* Of its total, in a row. */
    long long slots, weights; /* By node; and as in ax_monitor_spec. */
} ax_tile_term;

typedef struct ax_tile_monitor {
    ax_sampling when;
    long long first_value, width, terms;
    int first_probe, n_probes; /* Among the tile's. */
    int first_column, n_terms, n_blocks, needs_meter;
} ax_tile_monitor;

typedef struct ax_tile_stimulus {
    long long wave, currents_nA; /* The latter is by slot. */
} ax_tile_stimulus;

/* Begins a block that holds all of them, and may be copied to any multiple of 8. */
typedef struct ax_instruments {
    long long n_bytes, n_term_nodes;
    long long monitors, stimuli, electrodes;
    long long gain_uS, membrane_nA; /* By slot; only with a meter. */
    long long traces_every;         /* Zero unless the group's own probes need the meter. */
    int n_monitors, n_stimuli, n_electrodes, has_meter;
} ax_instruments;

#define AX_IN_INSTRUMENTS(type, all, offset) ((type *)((char *)(all) + (offset)))

AX_COMMON ax_tile_monitor *ax_monitors_of(ax_instruments *all)
{
    return AX_IN_INSTRUMENTS(ax_tile_monitor, all, all->monitors);
}

AX_COMMON ax_electrode *ax_electrodes_of(ax_instruments *all)
{
    return AX_IN_INSTRUMENTS(ax_electrode, all, all->electrodes);
}

/* Whether a sample needs the currents of the step that ends there. */
AX_COMMON int ax_is_metered(ax_instruments *all, long long step)
{
    for (int m = 0; m < all->n_monitors; m++)
        if (ax_monitors_of(all)[m].needs_meter && ax_is_sampled(ax_monitors_of(all)[m].when, step))
            return 1;
    return all->traces_every > 0 && step % all->traces_every == 0;
}

/* The arrays are by slot. Once started, a current is membrane_nA + gain_uS * the new voltage. */
typedef struct ax_meter {
    const double *shunt_uS, *drive_nA, *v_mV;
    double *gain_uS, *membrane_nA;
    double new_share; /* Of the new voltage in the solved one. */
} ax_meter;

AX_COMMON ax_meter ax_meter_of(ax_instruments *all, const double *shunt_uS, const double *drive_nA,
                               const double *v_mV, int crank_nicolson)
{
    ax_meter made = {shunt_uS,
                     drive_nA,
                     v_mV,
                     AX_IN_INSTRUMENTS(double, all, all->gain_uS),
                     AX_IN_INSTRUMENTS(double, all, all->membrane_nA),
                     crank_nicolson ? 0.5 : 1.0};
    return made;
}

/* These two enclose each electrode mechanism's currents. */
AX_COMMON void ax_hold_electrode(ax_meter meter, ax_electrode *one)
{
    one->held_uS = meter.shunt_uS[one->slot];
    one->held_nA = meter.drive_nA[one->slot];
}

AX_COMMON void ax_note_electrode(ax_meter meter, ax_electrode *one)
{
    one->shunt_uS += meter.shunt_uS[one->slot] - one->held_uS;
    one->drive_nA += meter.drive_nA[one->slot] - one->held_nA;
}

AX_COMMON void ax_start_meter(ax_meter meter, long long slot)
{
    double shunt_uS = meter.shunt_uS[slot];
    meter.membrane_nA[slot] =
        (1 - meter.new_share) * shunt_uS * meter.v_mV[slot] - meter.drive_nA[slot];
    meter.gain_uS[slot] = meter.new_share * shunt_uS;
}

/* In its place at time 0, when the voltage is level and no axial current flows. */
AX_COMMON void ax_zero_meter(ax_meter meter, long long slot)
{
    meter.gain_uS[slot] = meter.membrane_nA[slot] = 0;
}

AX_COMMON void ax_discount_electrode(ax_meter meter, ax_electrode *one)
{
    meter.gain_uS[one->slot] -= meter.new_share * one->shunt_uS;
    meter.membrane_nA[one->slot] -=
        (1 - meter.new_share) * one->shunt_uS * meter.v_mV[one->slot] - one->drive_nA;
    one->shunt_uS = one->drive_nA = 0;
}

AX_COMMON void ax_read_meter(ax_meter meter, long long slot)
{
    meter.membrane_nA[slot] += meter.gain_uS[slot] * meter.v_mV[slot];
}

#endif
