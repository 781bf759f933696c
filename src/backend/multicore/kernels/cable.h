/* The implicit voltage step of a tile.
 *
 * Each node obeys  shunt * v + (sum over neighbours of axial * (v - v_neighbour)) = drive.
 * Going up, a subtree is replaced by its Norton equivalent. With
 *
 *     loss = shunt / (shunt + axial)    and    open = drive / (shunt + axial)
 *
 * the parent's shunt gains axial * loss and its drive axial * open; going down,
 * v = open + (1 - loss) * v_parent. Nothing cancels, so a tiny segment with a huge axial
 * conductance costs no accuracy, and axial currents are never formed.
 *
 * A parent adds its joints in an order fixed by the cell, then its chain. So the bits do not
 * depend on the tile. Lanes are separated by selects, not by factors of zero, so that one cell's
 * NaN never reaches another. */
#ifndef AX_MULTICORE_CABLE_H
#define AX_MULTICORE_CABLE_H

#include "backend/multicore/kernels/vector.h"
#include "backend/multicore/tile.h"

enum { WIDE_LANES = AX_WIDE_VECTORS * AX_VECTOR_LANES };

/* The kinds of tile, each of which gets its own code. */
typedef enum { NARROW, WIDE, ABREAST, ABREAST_BY_ROW } tile_form;

/* One of the cable's constants, for the vector of slots from `slot` on. */
AX_KERNEL ax_real cable_at(const double *values, int64_t slot, const bool is_by_row)
{
    return is_by_row ? ax_splat(values[(uint64_t)slot / WIDE_LANES]) : ax_load(values + slot);
}

/* The part of the equations that needs no mechanism. */
AX_KERNEL void start_equations(const ax_tile *tile, ax_equations equations, int64_t slot, ax_real v,
                               const bool is_by_row)
{
    ax_store(equations.shunt_uS + slot, cable_at(tile->cable.fixed_uS, slot, is_by_row));
    ax_store(equations.drive_nA + slot,
             ax_fma(cable_at(tile->cable.capacitive_uS, slot, is_by_row), v,
                    cable_at(tile->cable.leak_drive_nA, slot, is_by_row)));
}

AX_KERNEL void join_upward(const double *axial_uS, ax_equations equations, ax_joint joint,
                           const tile_form form)
{
    double *shunt = equations.shunt_uS, *drive = equations.drive_nA;
    if (form < ABREAST) {
        double axial = -axial_uS[joint.head];
        shunt[joint.parent] = ax_scalar_fma(axial, shunt[joint.head], shunt[joint.parent]);
        drive[joint.parent] = ax_scalar_fma(axial, drive[joint.head], drive[joint.parent]);
        return;
    }
#pragma GCC unroll 4
    for (int64_t lane = 0; lane < WIDE_LANES; lane += AX_VECTOR_LANES) {
        int64_t head = joint.head + lane, parent = joint.parent + lane;
        ax_real axial = -cable_at(axial_uS, head, form == ABREAST_BY_ROW);
        ax_store(shunt + parent, ax_fma(axial, ax_load(shunt + head), ax_load(shunt + parent)));
        ax_store(drive + parent, ax_fma(axial, ax_load(drive + head), ax_load(drive + parent)));
    }
}

AX_KERNEL void join_downward(ax_equations equations, int64_t head, const double *parent_mV,
                             const tile_form form)
{
    const double *loss = equations.shunt_uS + head;
    double *open = equations.drive_nA + head;
    if (form < ABREAST) {
        *open = ax_scalar_fma(1 - *loss, *parent_mV, *open);
        return;
    }
#pragma GCC unroll 4
    for (int64_t lane = 0; lane < WIDE_LANES; lane += AX_VECTOR_LANES)
        ax_store(open + lane, ax_fma(1.0 - ax_load(loss + lane), ax_load(parent_mV + lane),
                                     ax_load(open + lane)));
}

AX_KERNEL void eliminate_upward(const ax_tile *tile, ax_equations equations, const tile_form form)
{
    const int n_vectors = form == NARROW ? 1 : AX_WIDE_VECTORS;
    const int64_t lanes = (int64_t)n_vectors * AX_VECTOR_LANES;
    const double *axial_uS = tile->cable.axial_uS;
    double *shunt = equations.shunt_uS, *drive = equations.drive_nA;
    const ax_joints upward = tile->upward;
    const ax_real zero = ax_splat(0);

    /* Of the row below. */
    ax_real link[AX_WIDE_VECTORS] = {0}, loss[AX_WIDE_VECTORS] = {0}, open[AX_WIDE_VECTORS] = {0};
    for (int32_t row = tile->n_rows - 1; row >= 0; row--) {
#pragma GCC unroll 4
        for (int k = 0; k < n_vectors; k++) {
            int64_t slot = row * lanes + (int64_t)k * AX_VECTOR_LANES;
            ax_real own_shunt = ax_load(shunt + slot), own_drive = ax_load(drive + slot);
            ax_mask chained = ax_less(zero, link[k]);
            own_shunt = ax_select(chained, ax_fma(link[k], loss[k], own_shunt), own_shunt);
            own_drive = ax_select(chained, ax_fma(link[k], open[k], own_drive), own_drive);
            link[k] = cable_at(axial_uS, slot, form == ABREAST_BY_ROW);
            ax_real inverse = 1.0 / (own_shunt + ax_abs(link[k]));
            loss[k] = own_shunt * inverse;
            open[k] = own_drive * inverse;
            ax_store(shunt + slot, loss[k]);
            ax_store(drive + slot, open[k]);
        }
        for (int32_t j = upward.first[row]; j < upward.first[row + 1]; j++)
            join_upward(axial_uS, equations, upward.joints[j], form);
    }
}

/* Stores the new voltages, and starts the next step's equations while each row is at hand.
 * True if every magnitude is below bound_mV. */
AX_KERNEL bool substitute_downward(const ax_tile *original, ax_equations equations, double bound_mV,
                                   const tile_form form, const bool crank_nicolson)
{
    const int n_vectors = form == NARROW ? 1 : AX_WIDE_VECTORS;
    const bool is_by_row = form == ABREAST_BY_ROW;
    const ax_tile tile = *original; /* A copy, so that stores cannot alias its pointers. */
    const int64_t lanes = (int64_t)n_vectors * AX_VECTOR_LANES;
    double *loss = equations.shunt_uS, *open = equations.drive_nA;
    const ax_real zero = ax_splat(0), bound = ax_splat(bound_mV);
    ax_mask plausible = ax_less(zero, bound);

    ax_real solved[AX_WIDE_VECTORS] = {0};
    _Alignas(ax_real) double half_step_mV[WIDE_LANES];
    for (int32_t row = 0; row < tile.n_rows; row++) {
#pragma GCC unroll 4
        for (int k = 0; k < n_vectors; k++) {
            int64_t lane = (int64_t)k * AX_VECTOR_LANES, slot = row * lanes + lane;
            ax_real own = ax_load(open + slot);
            ax_real v = solved[k] =
                ax_select(ax_less(zero, cable_at(tile.cable.axial_uS, slot, is_by_row)),
                          ax_fma(1.0 - ax_load(loss + slot), solved[k], own), own);
            if (crank_nicolson) {
                ax_store(half_step_mV + lane, v);
                v = v + (v - ax_load(tile.v_mV + slot));
            }
            plausible = ax_and_less(plausible, ax_abs(v), bound);
            ax_store(tile.v_mV + slot, v);
            start_equations(&tile, equations, slot, v, is_by_row);
        }
        for (int32_t j = tile.downward.first[row]; j < tile.downward.first[row + 1]; j++) {
            ax_joint joint = tile.downward.joints[j];
            const double *parent_mV = crank_nicolson ? half_step_mV + (joint.parent & (lanes - 1))
                                                     : tile.v_mV + joint.parent;
            join_downward(equations, joint.head, parent_mV, form);
        }
    }
    return ax_all(plausible);
}

AX_KERNEL bool solve_rows(const ax_tile *tile, ax_equations equations, double bound_mV,
                          const tile_form form, bool crank_nicolson)
{
    eliminate_upward(tile, equations, form);
    return crank_nicolson ? substitute_downward(tile, equations, bound_mV, form, true)
                          : substitute_downward(tile, equations, bound_mV, form, false);
}

static __attribute__((noinline)) bool solve_cable(const ax_tile *tile, ax_equations equations,
                                                  double bound_mV, bool crank_nicolson)
{
    if (tile->cable_shift > 0)
        return solve_rows(tile, equations, bound_mV, ABREAST_BY_ROW, crank_nicolson);
    if (tile->is_abreast)
        return solve_rows(tile, equations, bound_mV, ABREAST, crank_nicolson);
    return tile->lanes == AX_VECTOR_LANES
               ? solve_rows(tile, equations, bound_mV, NARROW, crank_nicolson)
               : solve_rows(tile, equations, bound_mV, WIDE, crank_nicolson);
}

#endif
