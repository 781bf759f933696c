/* Finds a voltage's place in a fit: cubics that stand in for a mechanism's functions of it.
 *
 * A fit has a table for each pair of functions, with a row for each piece of the range. A row is a
 * cache line: both coefficients of 1, then of x, x^2 and x^3, where x goes from -1/2 to 1/2. In the
 * first table it is NaN unless every function's cubic is good enough. A fit in single precision is
 * the same values as floats, in the first half of that room. */
#ifndef AX_MECHANISMS_FIT_H
#define AX_MECHANISMS_FIT_H

/* Pieces begin at round voltages, which is where files put their cases and their TABLEs' rows. */
enum {
    AX_FIT_LOWEST_MV = -104,
    AX_FIT_PIECES_PER_MV = 8,
    AX_FIT_PIECES = 160 * AX_FIT_PIECES_PER_MV,
    AX_FIT_ROW_VALUES = 8,
    AX_FIT_TABLE_VALUES = AX_FIT_PIECES * AX_FIT_ROW_VALUES,
    AX_FIT_HEADER_VALUES = 8 /* The first is 1 if the tables are filled, and otherwise 0. */
};

/* A cubic is checked, and used, only this far out. A case that a file makes at one round voltage
 * is therefore still seen. */
#define AX_FIT_REACH (0.5 - 1.0 / 4096)

/* In pieces, from the middle of the first to 0 mV. */
#define AX_FIT_ORIGIN (-AX_FIT_LOWEST_MV * AX_FIT_PIECES_PER_MV - 0.5)

#ifdef AX_KERNEL
#define AX_USUALLY(condition) __builtin_expect(condition, 1)

/* Gives x, and where the row begins in a table. Out of range, x is beyond the reach. */
AX_KERNEL ax_real ax_find_piece(ax_real v, ax_real *row)
{
    ax_real place = ax_fma(v, ax_splat(AX_FIT_PIECES_PER_MV), ax_splat(AX_FIT_ORIGIN));
    place = ax_min(ax_max(place, ax_splat(0.5)), ax_splat(AX_FIT_PIECES - 1.5));
    ax_real piece = (place + 6755399441055744.0) - 6755399441055744.0;
    *row = piece * (double)AX_FIT_ROW_VALUES;
    return place - piece;
}

AX_KERNEL ax_mask ax_is_within_reach(ax_fit_place place)
{
    return ax_less(ax_abs(place.x), ax_splat(AX_FIT_REACH));
}
#endif

#endif
