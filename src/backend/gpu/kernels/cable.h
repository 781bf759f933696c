/* The implicit voltage step of a tile. The arithmetic and its order are those of
 * backend/multicore/kernels/cable.h, which explains them. */
#ifndef AX_GPU_CABLE_H
#define AX_GPU_CABLE_H

#include "backend/gpu/kernels/layout.h"
#include "backend/gpu/kernels/scalar.h"

#define AX_AT(type, memory, offset) ((type *)((memory) + (offset)))

/* The block's threads share out the numbers below `count`. */
/* NOLINTNEXTLINE(bugprone-macro-parentheses): i is declared here. */
#define AX_FOR_EACH(i, count) for (int i = (int)threadIdx.x; (i) < (count); (i) += AX_GPU_THREADS)

/* By slot; in shared memory if it fits. */
typedef struct ax_workspace {
    double *v_mV, *axial_uS, *shunt_uS, *drive_nA;
    ax_device_branches *branches;
} ax_workspace;

AX_KERNEL ax_workspace divide_workspace(double *memory, long long n_slots)
{
    ax_workspace work;
    work.v_mV = memory;
    work.axial_uS = memory + n_slots;
    work.shunt_uS = memory + 2 * n_slots;
    work.drive_nA = memory + 3 * n_slots;
    work.branches = (ax_device_branches *)(memory + 4 * n_slots);
    return work;
}

AX_KERNEL void start_equations(char *memory, const ax_device_tile *tile, ax_workspace work,
                               int slot, double v_mV)
{
    double shunt_uS = AX_AT(double, memory, tile->fixed_uS)[slot];
    double drive_nA = fma(AX_AT(double, memory, tile->capacitive_uS)[slot], v_mV,
                          AX_AT(double, memory, tile->leak_drive_nA)[slot]);
    work.v_mV[slot] = v_mV;
    work.shunt_uS[slot] = shunt_uS;
    work.drive_nA[slot] = drive_nA;
}

/* What a node hands to the one above it in its lane. */
typedef struct ax_equivalent {
    double link, loss, open;
} ax_equivalent;

/* Here and below, a node's own loads come first, so that they wait together. */
AX_KERNEL ax_equivalent eliminate_node(ax_workspace work, int slot, ax_equivalent below)
{
    double shunt = work.shunt_uS[slot], drive = work.drive_nA[slot], link = work.axial_uS[slot];
    for (int head = work.branches[slot].first; head != 0; head = work.branches[head].next) {
        shunt = fma(-work.axial_uS[head], work.shunt_uS[head], shunt);
        drive = fma(-work.axial_uS[head], work.drive_nA[head], drive);
    }
    if (below.link > 0) {
        shunt = fma(below.link, below.loss, shunt);
        drive = fma(below.link, below.open, drive);
    }
    double inverse = 1.0 / (shunt + fabs(link));
    ax_equivalent own = {link, shunt * inverse, drive * inverse};
    work.shunt_uS[slot] = own.loss;
    work.drive_nA[slot] = own.open;
    return own;
}

AX_KERNEL double substitute_node(ax_workspace work, int slot, double above_mV)
{
    const double *loss = work.shunt_uS;
    double *open = work.drive_nA;
    int head = work.branches[slot].first;
    double own_mV = open[slot], chained_mV = fma(1 - loss[slot], above_mV, own_mV);
    double v_mV = open[slot] = work.axial_uS[slot] > 0 ? chained_mV : own_mV;
    for (int next = 0; head != 0; head = next) {
        next = work.branches[head].next;
        open[head] = fma(1 - loss[head], v_mV, open[head]);
    }
    return v_mV;
}

/* One warp, a thread to a lane. A chain stays in its thread's registers; only branches pass
 * through memory, and always between different rows. Leaves the solution in drive_nA. */
AX_KERNEL void solve_rows(ax_workspace work, int n_slots, int lanes)
{
    int lane = (int)threadIdx.x;
    ax_equivalent below = {0, 0, 0};
    for (int first = n_slots - lanes; first >= 0; first -= lanes) {
        if (lane < lanes)
            below = eliminate_node(work, first + lane, below);
        __syncwarp();
    }
    double v_mV = 0;
    for (int first = 0; first < n_slots; first += lanes) {
        if (lane < lanes)
            v_mV = substitute_node(work, first + lane, v_mV);
        __syncwarp();
    }
}

AX_KERNEL double solved_voltage(const ax_launch *launch, ax_workspace work, int slot)
{
    double v_mV = work.drive_nA[slot];
    return launch->crank_nicolson ? v_mV + (v_mV - work.v_mV[slot]) : v_mV;
}

/* The whole block, after a barrier. Stores the new voltages and starts the next step's equations.
 * Ends in a barrier, and is true if the voltages that this thread stored are plausible. */
AX_KERNEL bool solve_cable(const ax_launch *launch, const ax_device_tile *tile, ax_workspace work)
{
    if (threadIdx.x < AX_GPU_LANES)
        solve_rows(work, tile->n_slots, tile->lanes);
    __syncthreads();
    bool plausible = true;
    AX_FOR_EACH (slot, tile->n_slots) {
        double v_mV = solved_voltage(launch, work, slot);
        plausible = plausible && fabs(v_mV) <= launch->v_limit_mV;
        start_equations(launch->memory, tile, work, slot, v_mV);
    }
    __syncthreads();
    return plausible;
}

#endif
