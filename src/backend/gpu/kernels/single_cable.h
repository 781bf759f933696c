/* The implicit voltage step of a tile, in single precision. The arithmetic and its order are those
 * of backend/multicore/kernels/single_cable.h, which explains them. */
#ifndef AX_GPU_SINGLE_CABLE_H
#define AX_GPU_SINGLE_CABLE_H

#include "backend/gpu/kernels/cable.h"
#include "backend/gpu/kernels/single.h"

/* During the solve, a node's shunt and its drive each make room for two floats. The former holds
 * the shunt and the residual, and then loss and shed. The latter holds the axial conductance, with
 * the gap and then the change. */
typedef struct ax_two {
    float first, second;
} ax_two;

AX_KERNEL ax_two unpack(double both)
{
    ax_two two = {__uint_as_float((unsigned)bits_of(both)),
                  __uint_as_float((unsigned)(bits_of(both) >> 32))};
    return two;
}

AX_KERNEL double pack(float first, float second)
{
    return from_halves(__float_as_uint(second), __float_as_uint(first));
}

AX_KERNEL void narrow_node(ax_workspace work, int slot, double parent_mV)
{
    double shunt_uS = work.shunt_uS[slot], v_mV = work.v_mV[slot];
    double residual_nA = fma(-shunt_uS, v_mV, work.drive_nA[slot]);
    work.shunt_uS[slot] = pack(ax_narrow(shunt_uS), ax_narrow(residual_nA));
    work.drive_nA[slot] = pack(ax_narrow(work.axial_uS[slot]), ax_narrow(parent_mV - v_mV));
}

/* Only its parent knows where a head hangs, so that node's thread takes it. */
AX_KERNEL void narrow_equations(ax_workspace work, int n_slots, int lanes)
{
    AX_FOR_EACH (slot, n_slots) {
        long long axial = __double_as_longlong(work.axial_uS[slot]);
        if (axial >= 0)
            narrow_node(work, slot, work.v_mV[axial > 0 ? slot - lanes : slot]);
        for (int head = work.branches[slot].first; head != 0; head = work.branches[head].next)
            narrow_node(work, head, work.v_mV[slot]);
    }
}

typedef struct ax_single_equivalent {
    float link, loss, shed;
} ax_single_equivalent;

AX_KERNEL ax_single_equivalent eliminate_change(ax_workspace work, int slot,
                                                ax_single_equivalent below)
{
    ax_two equation = unpack(work.shunt_uS[slot]), upward = unpack(work.drive_nA[slot]);
    float shunt = equation.first, residual = equation.second;
    for (int head = work.branches[slot].first; head != 0; head = work.branches[head].next) {
        float axial = -unpack(work.drive_nA[head]).first;
        shunt = fmaf(axial, unpack(work.shunt_uS[head]).first, shunt);
        residual = fmaf(axial, unpack(work.shunt_uS[head]).second, residual);
    }
    if (below.link > 0) {
        shunt = fmaf(below.link, below.loss, shunt);
        residual = fmaf(below.link, below.shed, residual);
    }
    float link = upward.first, gap = upward.second, inverse = 1.0F / (shunt + fabsf(link));
    ax_single_equivalent own = {link, shunt * inverse, fmaf(-shunt, gap, residual) * inverse};
    work.shunt_uS[slot] = pack(own.loss, own.shed);
    work.drive_nA[slot] = pack(link, fmaf(fabsf(link), gap, residual) * inverse);
    return own;
}

AX_KERNEL float follow_parent(ax_workspace work, int slot, float parent_change)
{
    ax_two own = unpack(work.drive_nA[slot]);
    float change = fmaf(1 - unpack(work.shunt_uS[slot]).first, parent_change, own.second);
    work.drive_nA[slot] = pack(own.first, change);
    return change;
}

AX_KERNEL float substitute_change(ax_workspace work, int slot, float above)
{
    ax_two own = unpack(work.drive_nA[slot]);
    float change = own.first > 0 ? follow_parent(work, slot, above) : own.second;
    for (int head = work.branches[slot].first; head != 0; head = work.branches[head].next)
        follow_parent(work, head, change);
    return change;
}

/* As solve_rows. */
AX_KERNEL void solve_changes(ax_workspace work, int n_slots, int lanes)
{
    int lane = (int)threadIdx.x;
    ax_single_equivalent below = {0, 0, 0};
    for (int first = n_slots - lanes; first >= 0; first -= lanes) {
        if (lane < lanes)
            below = eliminate_change(work, first + lane, below);
        __syncwarp();
    }
    float change = 0;
    for (int first = 0; first < n_slots; first += lanes) {
        if (lane < lanes)
            change = substitute_change(work, first + lane, change);
        __syncwarp();
    }
}

/* As solve_cable. Magnitudes have the order of their bits, with NaN last. */
AX_KERNEL bool solve_cable_in_single(const ax_launch *launch, const ax_device_tile *tile,
                                     ax_workspace work)
{
    narrow_equations(work, tile->n_slots, tile->lanes);
    __syncthreads();
    if (threadIdx.x < AX_GPU_LANES)
        solve_changes(work, tile->n_slots, tile->lanes);
    __syncthreads();
    bool plausible = true;
    AX_FOR_EACH (slot, tile->n_slots) {
        float change = unpack(work.drive_nA[slot]).second;
        double v_mV = work.v_mV[slot] + ax_widen(launch->crank_nicolson ? 2 * change : change);
        plausible = plausible && bits_of(v_mV) << 1 <= bits_of(launch->v_limit_mV) << 1;
        start_equations(launch->memory, tile, work, slot, v_mV);
    }
    __syncthreads();
    return plausible;
}

#endif
