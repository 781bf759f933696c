/* The implicit voltage step of a tile, in single precision.
 *
 * Floats would bias a voltage, so this finds its change, in the way and the order of cable.h. Two
 * differences are taken in double first: residual = drive - shunt * v, and gap = v_parent - v. With
 *
 *     loss = shunt / (shunt + axial)    and    shed = (residual - shunt * gap) / (shunt + axial)
 *
 * the parent's shunt gains axial * loss and its residual axial * shed; going down,
 *
 *     change = (residual + axial * gap) / (shunt + axial) + (1 - loss) * change_parent.
 *
 * That first term is shed + gap, but neither is found from the other, since that would cancel. */
#ifndef AX_MULTICORE_SINGLE_CABLE_H
#define AX_MULTICORE_SINGLE_CABLE_H

#include "backend/multicore/kernels/cable.h"
#include "backend/multicore/kernels/single.h"

/* By slot. Until a row is eliminated, `loss` and `shed` hold its shunts and residuals, and `change`
 * its gaps. */
typedef struct single_rows {
    float *axial, *loss, *shed, *change;
} single_rows;

AX_KERNEL ax_single *singles_at(float *values, int64_t slot)
{
    return (ax_single *)(values + slot);
}

/* Where cells lie abreast, a joint stands for a row. */
AX_KERNEL int64_t joint_width(const tile_form form)
{
    return form < ABREAST ? 1 : WIDE_LANES;
}

/* Gaps are at first those to the row above. */
AX_KERNEL void narrow_equations(const ax_tile *tile, ax_equations equations, single_rows rows,
                                const tile_form form)
{
    const int64_t lanes = (int64_t)count_vectors(form) * AX_VECTOR_LANES;
    for (int64_t slot = 0; slot < tile->n_rows * lanes; slot += AX_VECTOR_LANES) {
        ax_real v = ax_load(tile->v_mV + slot), shunt = ax_load(equations.shunt_uS + slot);
        ax_single link = ax_narrow(cable_at(tile->cable.axial_uS, slot, form == ABREAST_BY_ROW));
        ax_single gap = ax_narrow(ax_load(tile->v_mV + (slot < lanes ? slot : slot - lanes)) - v);
        *singles_at(rows.axial, slot) = link;
        *singles_at(rows.loss, slot) = ax_narrow(shunt);
        *singles_at(rows.shed, slot) =
            ax_narrow(ax_fma(-shunt, v, ax_load(equations.drive_nA + slot)));
        *singles_at(rows.change, slot) = ax_if_positive(link, gap, (ax_single){0});
    }
    for (int32_t j = 0; j < tile->upward.first[tile->n_rows]; j++) {
        const ax_joint joint = tile->upward.joints[j];
        for (int64_t k = 0; k < joint_width(form); k++)
            rows.change[joint.head + k] =
                (float)(tile->v_mV[joint.parent + k] - tile->v_mV[joint.head + k]);
    }
}

AX_KERNEL void eliminate_changes(const ax_tile *tile, single_rows rows, int32_t row,
                                 const tile_form form)
{
    const int64_t lanes = (int64_t)count_vectors(form) * AX_VECTOR_LANES;
#pragma GCC unroll 4
    for (int64_t lane = 0; lane < lanes; lane += AX_VECTOR_LANES) {
        const int64_t slot = row * lanes + lane;
        ax_single shunt = *singles_at(rows.loss, slot), residual = *singles_at(rows.shed, slot);
        if (row + 1 < tile->n_rows) {
            ax_single link = *singles_at(rows.axial, slot + lanes);
            ax_single loss = *singles_at(rows.loss, slot + lanes);
            ax_single shed = *singles_at(rows.shed, slot + lanes);
            shunt = ax_if_positive(link, ax_single_fma(link, loss, shunt), shunt);
            residual = ax_if_positive(link, ax_single_fma(link, shed, residual), residual);
        }
        ax_single axial = (ax_single)((ax_indices)*singles_at(rows.axial, slot) & INT32_MAX);
        ax_single gap = *singles_at(rows.change, slot), inverse = 1.0F / (shunt + axial);
        *singles_at(rows.loss, slot) = shunt * inverse;
        *singles_at(rows.shed, slot) = ax_single_fma(-shunt, gap, residual) * inverse;
        *singles_at(rows.change, slot) = ax_single_fma(axial, gap, residual) * inverse;
    }
    for (int32_t j = tile->upward.first[row]; j < tile->upward.first[row + 1]; j++) {
        const ax_joint joint = tile->upward.joints[j];
        for (int64_t k = 0; k < joint_width(form); k++) {
            const int64_t head = joint.head + k, parent = joint.parent + k;
            rows.loss[parent] = ax_float_fma(-rows.axial[head], rows.loss[head], rows.loss[parent]);
            rows.shed[parent] = ax_float_fma(-rows.axial[head], rows.shed[head], rows.shed[parent]);
        }
    }
}

AX_KERNEL void substitute_changes(const ax_tile *tile, single_rows rows, int32_t row,
                                  const tile_form form)
{
    const int64_t lanes = (int64_t)count_vectors(form) * AX_VECTOR_LANES;
#pragma GCC unroll 4
    for (int64_t lane = 0; lane < lanes; lane += AX_VECTOR_LANES) {
        const int64_t slot = row * lanes + lane;
        ax_single *change = singles_at(rows.change, slot);
        ax_single above = row > 0 ? *singles_at(rows.change, slot - lanes) : (ax_single){0};
        ax_single chained = ax_single_fma(1.0F - *singles_at(rows.loss, slot), above, *change);
        *change = ax_if_positive(*singles_at(rows.axial, slot), chained, *change);
    }
    for (int32_t j = tile->downward.first[row]; j < tile->downward.first[row + 1]; j++) {
        const ax_joint joint = tile->downward.joints[j];
        for (int64_t k = 0; k < joint_width(form); k++)
            rows.change[joint.head + k] =
                ax_float_fma(1 - rows.loss[joint.head + k], rows.change[joint.parent + k],
                             rows.change[joint.head + k]);
    }
}

AX_KERNEL bool solve_changes(const ax_tile *original, ax_equations equations, float *room,
                             double bound_mV, const tile_form form, bool crank_nicolson)
{
    const ax_tile tile = *original;
    const int64_t lanes = (int64_t)count_vectors(form) * AX_VECTOR_LANES,
                  n_slots = tile.n_rows * lanes;
    const single_rows rows = {room, room + n_slots, room + 2 * n_slots, room + 3 * n_slots};
    narrow_equations(&tile, equations, rows, form);
    for (int32_t row = tile.n_rows - 1; row >= 0; row--)
        eliminate_changes(&tile, rows, row, form);
    ax_mask plausible = ax_truth(true);
    for (int32_t row = 0; row < tile.n_rows; row++) {
        substitute_changes(&tile, rows, row, form);
        for (int64_t slot = row * lanes; slot < (row + 1) * lanes; slot += AX_VECTOR_LANES) {
            ax_single change = *singles_at(rows.change, slot) * (crank_nicolson ? 2.0F : 1.0F);
            ax_real v = ax_load(tile.v_mV + slot) + ax_widen(change);
            plausible = ax_and_less(plausible, ax_abs(v), ax_splat(bound_mV));
            ax_store(tile.v_mV + slot, v);
            start_equations(&tile, equations, slot, v, form == ABREAST_BY_ROW);
        }
    }
    return ax_all(plausible);
}

/* As solve_cable. `room` is for four floats a slot. */
static __attribute__((noinline)) bool solve_cable_in_single(const ax_tile *tile,
                                                            ax_equations equations, float *room,
                                                            double bound_mV, bool crank_nicolson)
{
    if (tile->cable_shift > 0)
        return solve_changes(tile, equations, room, bound_mV, ABREAST_BY_ROW, crank_nicolson);
    if (tile->is_abreast)
        return solve_changes(tile, equations, room, bound_mV, ABREAST, crank_nicolson);
    return tile->lanes == AX_VECTOR_LANES
               ? solve_changes(tile, equations, room, bound_mV, NARROW, crank_nicolson)
               : solve_changes(tile, equations, room, bound_mV, WIDE, crank_nicolson);
}

#endif
