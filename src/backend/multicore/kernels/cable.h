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
 * NaN never reaches another.
 *
 * Below a tile's last mechanism the shunts never change, and so neither do the losses. A task works
 * them out once, and its steps then take those passive rows without a division. The arithmetic is
 * the same. */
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

/* The rows from `first` on. Their shunts in the equations hold their losses. */
typedef struct passive_rows {
    int32_t first;
    double *inverse;  /* By slot: 1 / (shunt + axial). */
    double *followed; /* 1 - loss; or -1 where the parent is not one row up. */
} passive_rows;

AX_KERNEL void start_drive(const ax_tile *tile, ax_equations equations, int64_t slot, ax_real v,
                           const bool is_by_row)
{
    ax_store(equations.drive_nA + slot,
             ax_fma(cable_at(tile->cable.capacitive_uS, slot, is_by_row), v,
                    cable_at(tile->cable.leak_drive_nA, slot, is_by_row)));
}

/* The part of the equations that needs no mechanism. */
AX_KERNEL void start_equations(const ax_tile *tile, ax_equations equations, int64_t slot, ax_real v,
                               const bool is_by_row)
{
    ax_store(equations.shunt_uS + slot, cable_at(tile->cable.fixed_uS, slot, is_by_row));
    start_drive(tile, equations, slot, v, is_by_row);
}

/* For the shunts, or for the drives. */
AX_KERNEL void join_upward(const double *axial_uS, double *values, ax_joint joint,
                           const tile_form form)
{
    if (form < ABREAST) {
        values[joint.parent] =
            ax_scalar_fma(-axial_uS[joint.head], values[joint.head], values[joint.parent]);
        return;
    }
#pragma GCC unroll 4
    for (int64_t lane = 0; lane < WIDE_LANES; lane += AX_VECTOR_LANES) {
        int64_t head = joint.head + lane, parent = joint.parent + lane;
        ax_real axial = -cable_at(axial_uS, head, form == ABREAST_BY_ROW);
        ax_store(values + parent, ax_fma(axial, ax_load(values + head), ax_load(values + parent)));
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

AX_KERNEL int count_vectors(const tile_form form)
{
    return form == NARROW ? 1 : AX_WIDE_VECTORS;
}

/* What a row hands to the one above it. */
typedef struct equivalents {
    ax_real link[AX_WIDE_VECTORS], loss[AX_WIDE_VECTORS], open[AX_WIDE_VECTORS];
} equivalents;

/* A node's shunt or drive, with what the next in its chain adds. */
AX_KERNEL ax_real with_chain(const double *own, ax_real link, ax_real below)
{
    return ax_select(ax_less(ax_splat(0), link), ax_fma(link, below, ax_load(own)), ax_load(own));
}

/* After start_equations. Only a vector at a time, since it is done once for many steps. */
static __attribute__((noinline)) void find_passive_losses(const ax_tile *tile, double *shunt,
                                                          passive_rows passive)
{
    const bool is_by_row = tile->cable_shift > 0;
    const tile_form form = is_by_row ? ABREAST_BY_ROW : tile->is_abreast ? ABREAST : WIDE;
    const int64_t lanes = tile->lanes;
    const double *axial_uS = tile->cable.axial_uS;
    for (int32_t row = tile->n_rows - 1; row >= passive.first; row--) {
        for (int64_t slot = row * lanes; slot < (row + 1) * lanes; slot += AX_VECTOR_LANES) {
            ax_real own = ax_load(shunt + slot), link = cable_at(axial_uS, slot, is_by_row);
            if (row + 1 < tile->n_rows)
                own = with_chain(shunt + slot, cable_at(axial_uS, slot + lanes, is_by_row),
                                 ax_load(shunt + slot + lanes));
            ax_real inverse = 1.0 / (own + ax_abs(link)), loss = own * inverse;
            ax_store(shunt + slot, loss);
            ax_store(passive.inverse + slot, inverse);
            ax_store(passive.followed + slot,
                     ax_select(ax_less(ax_splat(0), link), 1.0 - loss, ax_splat(-1)));
        }
        for (int32_t j = tile->upward.first[row]; j < tile->upward.first[row + 1]; j++)
            if (tile->upward.joints[j].parent >= passive.first * lanes)
                join_upward(axial_uS, shunt, tile->upward.joints[j], form);
    }
}

AX_KERNEL equivalents eliminate_passive(const ax_tile *tile, ax_equations equations,
                                        passive_rows passive, const tile_form form)
{
    const int64_t lanes = (int64_t)count_vectors(form) * AX_VECTOR_LANES;
    const int64_t first_slot = passive.first * lanes;
    const double *axial_uS = tile->cable.axial_uS;
    const ax_joints upward = tile->upward;
    equivalents below = {0};
    for (int32_t row = tile->n_rows - 1; row >= passive.first; row--) {
#pragma GCC unroll 4
        for (int k = 0; k < count_vectors(form); k++) {
            int64_t slot = row * lanes + (int64_t)k * AX_VECTOR_LANES;
            below.open[k] = with_chain(equations.drive_nA + slot, below.link[k], below.open[k]) *
                            ax_load(passive.inverse + slot);
            below.link[k] = cable_at(axial_uS, slot, form == ABREAST_BY_ROW);
            ax_store(equations.drive_nA + slot, below.open[k]);
        }
        for (int32_t j = upward.first[row]; j < upward.first[row + 1]; j++) {
            if (upward.joints[j].parent < first_slot)
                join_upward(axial_uS, equations.shunt_uS, upward.joints[j], form);
            join_upward(axial_uS, equations.drive_nA, upward.joints[j], form);
        }
    }
#pragma GCC unroll 4
    for (int k = 0; k < count_vectors(form); k++)
        below.loss[k] = ax_load(equations.shunt_uS + first_slot + (int64_t)k * AX_VECTOR_LANES);
    return below;
}

AX_KERNEL void eliminate_upward(const ax_tile *tile, ax_equations equations, passive_rows passive,
                                const tile_form form)
{
    const int64_t lanes = (int64_t)count_vectors(form) * AX_VECTOR_LANES;
    const double *axial_uS = tile->cable.axial_uS;
    double *shunt = equations.shunt_uS, *drive = equations.drive_nA;
    const ax_joints upward = tile->upward;
    equivalents below = eliminate_passive(tile, equations, passive, form);
    for (int32_t row = passive.first - 1; row >= 0; row--) {
#pragma GCC unroll 4
        for (int k = 0; k < count_vectors(form); k++) {
            int64_t slot = row * lanes + (int64_t)k * AX_VECTOR_LANES;
            ax_real own_shunt = with_chain(shunt + slot, below.link[k], below.loss[k]);
            ax_real own_drive = with_chain(drive + slot, below.link[k], below.open[k]);
            below.link[k] = cable_at(axial_uS, slot, form == ABREAST_BY_ROW);
            ax_real inverse = 1.0 / (own_shunt + ax_abs(below.link[k]));
            below.loss[k] = own_shunt * inverse;
            below.open[k] = own_drive * inverse;
            ax_store(shunt + slot, below.loss[k]);
            ax_store(drive + slot, below.open[k]);
        }
        for (int32_t j = upward.first[row]; j < upward.first[row + 1]; j++) {
            join_upward(axial_uS, shunt, upward.joints[j], form);
            join_upward(axial_uS, drive, upward.joints[j], form);
        }
    }
}

/* On the way down. */
typedef struct descent {
    ax_real solved[AX_WIDE_VECTORS]; /* In the row above. */
    ax_real bound_mV;
    ax_mask plausible; /* Every magnitude so far is below the bound. */
} descent;

/* Stores the new voltages, and starts the next step's equations while the row is at hand. */
AX_KERNEL void substitute_row(const ax_tile *tile, ax_equations equations, const double *followed,
                              int32_t row, descent *now, const tile_form form,
                              const bool crank_nicolson, const bool is_passive)
{
    const bool is_by_row = form == ABREAST_BY_ROW;
    const int64_t lanes = (int64_t)count_vectors(form) * AX_VECTOR_LANES;
    const ax_real zero = ax_splat(0);
    _Alignas(ax_real) double half_step_mV[WIDE_LANES];
#pragma GCC unroll 4
    for (int k = 0; k < count_vectors(form); k++) {
        int64_t lane = (int64_t)k * AX_VECTOR_LANES, slot = row * lanes + lane;
        ax_real own = ax_load(equations.drive_nA + slot);
        ax_real share =
            is_passive ? ax_load(followed + slot) : 1.0 - ax_load(equations.shunt_uS + slot);
        ax_mask chained = is_passive
                              ? ax_less(ax_splat(-1), share)
                              : ax_less(zero, cable_at(tile->cable.axial_uS, slot, is_by_row));
        ax_real v = now->solved[k] = ax_select(chained, ax_fma(share, now->solved[k], own), own);
        if (crank_nicolson) {
            ax_store(half_step_mV + lane, v);
            v = v + (v - ax_load(tile->v_mV + slot));
        }
        now->plausible = ax_and_less(now->plausible, ax_abs(v), now->bound_mV);
        ax_store(tile->v_mV + slot, v);
        if (is_passive)
            start_drive(tile, equations, slot, v, is_by_row);
        else
            start_equations(tile, equations, slot, v, is_by_row);
    }
    for (int32_t j = tile->downward.first[row]; j < tile->downward.first[row + 1]; j++) {
        ax_joint joint = tile->downward.joints[j];
        const double *parent_mV = crank_nicolson ? half_step_mV + (joint.parent & (lanes - 1))
                                                 : tile->v_mV + joint.parent;
        join_downward(equations, joint.head, parent_mV, form);
    }
}

/* True if every magnitude is below bound_mV. */
AX_KERNEL bool substitute_downward(const ax_tile *original, ax_equations equations,
                                   passive_rows passive, double bound_mV, const tile_form form,
                                   const bool crank_nicolson)
{
    const ax_tile tile = *original; /* A copy, so that stores cannot alias its pointers. */
    descent now = {.bound_mV = ax_splat(bound_mV), .plausible = ax_truth(true)};
    for (int32_t row = 0; row < passive.first; row++)
        substitute_row(&tile, equations, NULL, row, &now, form, crank_nicolson, false);
    for (int32_t row = passive.first; row < tile.n_rows; row++)
        substitute_row(&tile, equations, passive.followed, row, &now, form, crank_nicolson, true);
    return ax_all(now.plausible);
}

AX_KERNEL bool solve_rows(const ax_tile *tile, ax_equations equations, passive_rows passive,
                          double bound_mV, const tile_form form, bool crank_nicolson)
{
    eliminate_upward(tile, equations, passive, form);
    return crank_nicolson ? substitute_downward(tile, equations, passive, bound_mV, form, true)
                          : substitute_downward(tile, equations, passive, bound_mV, form, false);
}

static __attribute__((noinline)) bool solve_cable(const ax_tile *tile, ax_equations equations,
                                                  const passive_rows *passive, double bound_mV,
                                                  bool crank_nicolson)
{
    if (tile->cable_shift > 0)
        return solve_rows(tile, equations, *passive, bound_mV, ABREAST_BY_ROW, crank_nicolson);
    if (tile->is_abreast)
        return solve_rows(tile, equations, *passive, bound_mV, ABREAST, crank_nicolson);
    return tile->lanes == AX_VECTOR_LANES
               ? solve_rows(tile, equations, *passive, bound_mV, NARROW, crank_nicolson)
               : solve_rows(tile, equations, *passive, bound_mV, WIDE, crank_nicolson);
}

#endif
