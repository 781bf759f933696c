/* Joins mechanisms' kernels into one piece of source, for a back end's own source to include.
 *
 * Member n's kernels are named like k3_advance, and two macros follow them:
 *
 *   AX_SET_MEMBERS(X)   X(n, kernel_key) for each member
 *   AX_SET_KERNELS(X)   X(n, phase, function, is_ordered) for each kernel, is_ordered as 0 or 1
 *
 * The build writes the built-in mechanisms' set as "builtin_kernels.h", and the keys alone as
 * "builtin_keys.h", which holds only AX_SET_MEMBERS. */
#ifndef AX_MECHANISMS_KERNEL_SET_H
#define AX_MECHANISMS_KERNEL_SET_H

#include "mechanisms/mechanism.h"

/* A back end's source with its includes written out, cut where it includes "builtin_kernels.h".
 * The build makes these, so that another set can be compiled in that place at run time. */
typedef struct ax_kernel_frame {
    const char *before, *after;
} ax_kernel_frame;

/* The last two define AX_EXACT_TIMING and AX_SINGLE_PRECISION. */
typedef enum { AX_FOR_DEFAULTS, AX_FOR_EXACT_TIMING, AX_FOR_SINGLE_PRECISION } ax_kernel_mode;

/* Text from malloc, or NULL for lack of memory. */
char *ax_write_kernel_set(ax_kernel_frame frame, const ax_mechanism *const *members,
                          int32_t n_members, ax_kernel_mode mode);

#endif
