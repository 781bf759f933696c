/* What mechanisms/kernels/kernel.h asks a back end to define: an instance's values. */
#ifndef AX_MULTICORE_INSTANCE_H
#define AX_MULTICORE_INSTANCE_H

#include "backend/multicore/block.h"
#include "backend/multicore/kernels/single.h"
#include "mechanisms/kernels/kernel.h"

/* A vector of instances or, if is_single, one whose values fill every lane. Inlining makes
 * is_single a constant, and keeps the copies of the block's and the pass's fields in registers. */
typedef struct ax_instance {
    const ax_block *block;
    ax_pass *pass;
    bool is_single, is_aligned, is_recorded;
    bool is_contiguous; /* Single or aligned. */
    bool has_no_fields; /* Known while compiling; otherwise each link is asked. */
    intptr_t position;
    double *states; /* Its first column. */
    const int32_t *slots;
    ax_column scale;
    const ax_column *constants;
    const ax_block_link *links;
    double *v_mV;
    ax_equations equations;
    const ax_real *fit_x; /* In AX_ADVANCE, as in ax_fit_place. */
    const uint32_t *fit_rows;
    ax_real start_ms, length_ms; /* With exact timing, as in ax_cell_clock. */
} ax_instance;
_Static_assert(sizeof(ax_instance) <= 256, "GCC copies a larger one through memory");

AX_KERNEL ax_real load_lanes(ax_instance at, const double *values)
{
    return at.is_single ? ax_splat(*values) : ax_load(values);
}

/* A single instance is never called while its cell waits. */
AX_KERNEL bool may_wait(ax_instance at)
{
    return AX_EXACT_TIMING && !at.is_single;
}

AX_KERNEL ax_mask is_running(ax_instance at)
{
    return ax_less(ax_splat(0), at.length_ms);
}

AX_KERNEL void store_lanes(ax_instance at, double *values, ax_real value)
{
    if (at.is_single)
        *values = value[0];
    else if (may_wait(at))
        ax_store(values, ax_select(is_running(at), value, ax_load(values)));
    else
        ax_store(values, value);
}

AX_KERNEL ax_real read_column(ax_instance at, ax_column column)
{
    return load_lanes(at, column.values + (at.position & column.position_mask));
}

AX_KERNEL ax_mask is_instance(ax_instance at)
{
    return ax_at_most(ax_splat(0), read_column(at, at.scale));
}

/* A bit for each instance that the mask holds for. */
AX_KERNEL unsigned chosen_lanes(ax_instance at, ax_mask mask)
{
    if (may_wait(at))
        mask = ax_and(mask, is_running(at));
    return at.is_single ? ax_mask_bits(mask) & 1 : ax_mask_bits(ax_and(mask, is_instance(at)));
}

AX_KERNEL bool ax_any(ax_instance at, ax_mask mask)
{
    return chosen_lanes(at, mask) != 0;
}

/* Packed instances cost far more than the jump that this leaves them. */
AX_KERNEL bool is_one_load(ax_instance at)
{
    return __builtin_expect(at.is_contiguous, true);
}

/* Of a single instance, or the first of an aligned vector. */
AX_KERNEL intptr_t slot_of(ax_instance at)
{
    if (at.is_single && !at.is_aligned)
        return at.slots[at.position];
    intptr_t first = at.slots[(uintptr_t)at.position / AX_VECTOR_LANES];
    return at.is_single ? first + (at.position & (AX_VECTOR_LANES - 1)) : first;
}

AX_KERNEL ax_real read_nodes(ax_instance at, const double *by_slot)
{
    return is_one_load(at) ? load_lanes(at, by_slot + slot_of(at))
                           : ax_gather(by_slot, at.slots + at.position);
}

/* Both layouts add the same numbers to a node, in the model's order. */
AX_KERNEL void write_nodes(ax_instance at, double *by_slot, ax_real value, bool adds)
{
    if (is_one_load(at)) {
        ax_real old = read_nodes(at, by_slot);
        store_lanes(at, by_slot + slot_of(at),
                    ax_select(is_instance(at), adds ? old + value : value, old));
        return;
    }
    for (int lane = 0; lane < AX_VECTOR_LANES; lane++) {
        double *node = by_slot + at.slots[at.position + lane]; /* Padding's is in the spare row. */
        if (!may_wait(at) || at.length_ms[lane] > 0)
            *node = adds ? *node + value[lane] : value[lane];
    }
}

AX_KERNEL ax_real ax_piece_time(const ax_step *step, ax_instance at)
{
    return at.start_ms + step->time_share * at.length_ms;
}

AX_KERNEL ax_real ax_piece_length(const ax_step *step, ax_instance at)
{
    return step->length_share * at.length_ms;
}

AX_KERNEL ax_real ax_voltage(ax_instance at)
{
    return read_nodes(at, at.v_mV);
}

AX_KERNEL ax_fit_place ax_place_in_fit(ax_instance at)
{
    return (ax_fit_place){*at.fit_x, at.fit_rows};
}

/* The node's equation was begun with the old voltage, and no current has been added to it yet. */
AX_KERNEL void ax_set_voltage(ax_instance at, ax_real v)
{
    intptr_t slot = slot_of(at), in_cable = slot >> at.pass->cable_shift;
    at.v_mV[slot] = v[0];
    at.equations.drive_nA[slot] =
        ax_scalar_fma(at.pass->capacitive_uS[in_cable], v[0], at.pass->leak_drive_nA[in_cable]);
}

AX_KERNEL void ax_add_current(ax_instance at, ax_real conductance, ax_real drive)
{
    ax_real scale = read_column(at, at.scale), zero = ax_splat(0);
    ax_mask counts = ax_less(zero, scale);
    ax_real added_uS = ax_select(counts, conductance * scale, zero);
    ax_real added_nA = ax_select(counts, drive * scale, zero);
    double *shunt_uS = at.equations.shunt_uS, *drive_nA = at.equations.drive_nA;
    if (is_one_load(at)) {
        intptr_t slot = slot_of(at);
        store_lanes(at, shunt_uS + slot, load_lanes(at, shunt_uS + slot) + added_uS);
        store_lanes(at, drive_nA + slot, load_lanes(at, drive_nA + slot) + added_nA);
        return;
    }
    for (int lane = 0; lane < AX_VECTOR_LANES; lane++) {
        int32_t slot = at.slots[at.position + lane];
        shunt_uS[slot] += added_uS[lane];
        drive_nA[slot] += added_nA[lane];
    }
}

AX_KERNEL void fuse_into_nodes(ax_instance at, double *by_slot, ax_real value)
{
    ax_real scale = read_column(at, at.scale), zero = ax_splat(0);
    value = ax_select(ax_less(zero, scale), value, zero);
    if (is_one_load(at)) {
        store_lanes(at, by_slot + slot_of(at), ax_fma(value, scale, read_nodes(at, by_slot)));
        return;
    }
    for (int lane = 0; lane < AX_VECTOR_LANES; lane++) {
        double *node = by_slot + at.slots[at.position + lane];
        *node = ax_scalar_fma(value[lane], scale[lane], *node);
    }
}

AX_KERNEL void ax_fuse_current(ax_instance at, ax_real conductance, ax_real drive)
{
    fuse_into_nodes(at, at.equations.shunt_uS, conductance);
    fuse_into_nodes(at, at.equations.drive_nA, drive);
}

AX_KERNEL ax_real ax_constant(ax_instance at, int k)
{
    return read_column(at, at.constants[k]);
}

AX_KERNEL ax_real ax_state(ax_instance at, int k)
{
    return load_lanes(at, at.states + (intptr_t)k * AX_VECTOR_LANES);
}

AX_KERNEL void ax_set_state(ax_instance at, int k, ax_real value)
{
    store_lanes(at, at.states + (intptr_t)k * AX_VECTOR_LANES, value);
}

/* Padding, and lanes that a branch excludes, may hold any index. */
AX_KERNEL int index_below(double index, int count)
{
    return index >= 0 && index < count ? (int)index : 0;
}

AX_KERNEL double *element_at(ax_instance at, ax_real i, int lane)
{
    return at.states + (intptr_t)index_below(i[lane], at.block->n_states) * AX_VECTOR_LANES + lane;
}

AX_KERNEL ax_real ax_element(ax_instance at, ax_real i)
{
    ax_real value = ax_splat(*element_at(at, i, 0));
    for (int lane = 1; !at.is_single && lane < AX_VECTOR_LANES; lane++)
        value[lane] = *element_at(at, i, lane);
    return value;
}

AX_KERNEL void ax_set_element(ax_instance at, ax_mask mask, ax_real i, ax_real value)
{
    for (unsigned lanes = chosen_lanes(at, mask); lanes; lanes &= lanes - 1)
        *element_at(at, i, __builtin_ctz(lanes)) = value[__builtin_ctz(lanes)];
}

AX_KERNEL bool ax_is_recorded(ax_instance at)
{
    return __builtin_expect(at.is_recorded, false);
}

AX_KERNEL double *output_at(ax_instance at, int k)
{
    return at.block->outputs + ax_first_column(at.position, at.block->n_outputs, AX_VECTOR_LANES) +
           (intptr_t)k * AX_VECTOR_LANES;
}

AX_KERNEL ax_real ax_output(ax_instance at, int k)
{
    return load_lanes(at, output_at(at, k));
}

AX_KERNEL void ax_set_output(ax_instance at, int k, ax_real value)
{
    store_lanes(at, output_at(at, k), value);
}

AX_KERNEL bool ax_is_linked(ax_instance at, int k)
{
    return !at.has_no_fields && __builtin_expect(at.links[k].field != NULL, false);
}

AX_KERNEL ax_real ax_link_value(ax_instance at, int k)
{
    return ax_is_linked(at, k) ? read_nodes(at, at.links[k].field)
                               : read_column(at, at.links[k].fixed);
}

AX_KERNEL void ax_set_link(ax_instance at, int k, ax_real value)
{
    write_nodes(at, at.links[k].field, value, false);
}

AX_KERNEL void ax_add_to_link(ax_instance at, int k, ax_real value)
{
    write_nodes(at, at.links[k].field, value, true);
}

/* A mechanism that uses a POINTER is ordered, so its instance is single. */
AX_KERNEL ax_real ax_pointee(ax_instance at, int k)
{
    return ax_splat(*at.block->pointees[at.position * at.block->n_pointers + k]);
}

AX_KERNEL void ax_set_pointee(ax_instance at, ax_mask mask, int k, ax_real value)
{
    if (ax_any(at, mask))
        *at.block->pointees[at.position * at.block->n_pointers + k] = value[0];
}

#endif
