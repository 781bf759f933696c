/* The values that a variable may be given. */
#ifndef AX_MECHANISMS_RANGES_H
#define AX_MECHANISMS_RANGES_H

#include <math.h>
#include <stdbool.h>
#include <stddef.h>

typedef enum {
    AX_ANY_FINITE,
    AX_ZERO_OR_MORE,
    AX_ABOVE_ZERO,
    AX_FRACTION,
    AX_WITHIN_VOLTAGE_LIMIT
} ax_value_range;

/* What the range expects, for people, or NULL if the value is in it. */
static inline const char *ax_what_range_expects(ax_value_range range, double value,
                                                double v_limit_mV)
{
    static const char *const expected[] = {
        [AX_ANY_FINITE] = "a finite number",
        [AX_ZERO_OR_MORE] = "a finite number, zero or more",
        [AX_ABOVE_ZERO] = "a finite, positive number",
        [AX_FRACTION] = "a number above 0 and at most 1",
        [AX_WITHIN_VOLTAGE_LIMIT] = "a voltage within run.v_limit",
    };
    bool fits = isfinite(value) && (range != AX_ZERO_OR_MORE || value >= 0) &&
                (range != AX_ABOVE_ZERO || value > 0) &&
                (range != AX_FRACTION || (value > 0 && value <= 1)) &&
                (range != AX_WITHIN_VOLTAGE_LIMIT || fabs(value) <= v_limit_mV);
    return fits ? NULL : expected[range];
}

#endif
