/* The language of compiled kernels: the part of C that CUDA shares, with no headers.
 *
 * A kernel is `AX_KERNEL void AX_NAME(phase)(const ax_step *step, ax_instance at)`, with a phase
 * from phases.h. It is written for one instance, and a back end decides what that means by
 * defining the names below. AX_RECEIVE runs for one event and AX_CONNECT for one connection; these
 * and the kernels that need their order get one instance, alike in every lane. Others may get a
 * vector of instances, with padding that must have no effect.
 *
 * Arithmetic, before this file:
 *   ax_real, ax_mask     a double and a bool, or vectors of them; ax_real has + - * / and negation
 *   ax_splat(double), ax_truth(bool), ax_select(mask, yes, no)
 *   ax_less, ax_at_most, ax_equal (false for NaN); ax_and, ax_or, ax_not
 *   ax_fma, ax_abs, ax_sqrt, ax_floor, ax_trunc; ax_min, ax_max (the second argument for NaN)
 *   ax_lookup(table, i) is table[i], and ax_interpolate(table, i, share) adds share * table[i + 1]
 *   ax_fit_place, with its x, and ax_evaluate_pair(table, place, &one, &other)    see fit.h
 *   AX_EACH(f, x), AX_EACH_2(f, x, y)      a function of the C library, lane by lane
 *   AX_INFINITY, AX_NAN                    doubles
 *   ax_single, ax_narrow, ax_widen         floats for ax_real's lanes, with + - * and negation
 *   ax_single_fma; and ax_single_place, ax_place_in_single_fit(v), ax_evaluate_single_pair and
 *   ax_single_fit_holds(place, first_value)
 * This file adds ax_exp, ax_log, ax_pow, ax_random, ax_normal, ax_curve_at and ax_waves_at.
 *
 * The instance, after this file and before the kernels. k is an int; other values are ax_real:
 *   ax_any(at, mask)                       a bool, which ignores padding
 *   ax_voltage(at), ax_set_voltage(at, v)  the latter in AX_RECEIVE alone
 *   ax_place_in_fit(at)                    in AX_ADVANCE alone
 *   ax_piece_time(step, at), ax_piece_length(step, at)    t and dt, with exact timing
 *   ax_constant(at, k), ax_state(at, k), ax_set_state(at, k, value)
 *   ax_element(at, i), ax_set_element(at, mask, i, value)    the state in column i, by lane
 *   ax_is_recorded(at), a bool; and only then ax_output(at, k), ax_set_output(at, k, value)
 *   ax_link_value(at, k), ax_set_link(at, k, value)
 *   ax_is_linked(at, k), a bool; and only then ax_add_to_link(at, k, value)
 *   ax_pointee(at, k), ax_set_pointee(at, mask, k, value)
 *   ax_add_current(at, conductance, drive) at most once, in AX_CURRENTS: the outward current near
 *                                          the present voltage is conductance * v - drive
 *   ax_fuse_current(at, conductance, drive)    the same in fewer operations, and rounded less
 *   ax_fault(at, mask, cause, line)        two ints; the run ends after this step
 *   ax_send(step, at, mask, time, flag, line), ax_move(step, at, mask, time, line)
 *   ax_emit(step, at, mask, time, line)
 *   ax_connection_count(at), ax_connection_value(at, i, k),
 *   ax_set_connection_value(at, mask, i, k, value)
 *       i counts an instance's connections in the model's order. One more row, numbered by the
 *       count, serves self-events that no connection caused.
 *
 * As in NEURON, a self-event inherits the connection of the event that sent it, and ax_move moves
 * the one with flag 1 that was sent last, unless one with flag 1 has been received since. */
#ifndef AX_MECHANISMS_KERNEL_H
#define AX_MECHANISMS_KERNEL_H

#include "mechanisms/kernels/curve.h"
#include "mechanisms/kernels/exponential.h"
#include "mechanisms/kernels/fit.h"
#include "mechanisms/kernels/logarithm.h"
#include "mechanisms/kernels/phases.h"
#include "mechanisms/kernels/playing.h"
#include "mechanisms/kernels/random.h"

/* A constant, so that kernels for NEURON's timing hold nothing of the other. */
#ifndef AX_EXACT_TIMING
#define AX_EXACT_TIMING 0
#endif

/* Likewise, for a back end whose solve is compiled with the kernels. */
#ifndef AX_SINGLE_PRECISION
#define AX_SINGLE_PRECISION 0
#endif

typedef struct ax_step {
    double t_ms;          /* NEURON's clock (see ax_batch), or in AX_RECEIVE the event's time. */
    const double *shared; /* The mechanism's shared values. */
    unsigned long long seed;
    /* In AX_RECEIVE and AX_CONNECT. `weight` serves mechanisms without connection values, and the
     * other two the rest. Elsewhere `connection` is -1. */
    double weight, flag;
    int connection;
    /* With exact timing, but not in AX_RECEIVE: t and dt are these shares of the cell's piece. */
    int is_in_piece;
    double time_share, length_share;
} ax_step;

#endif
