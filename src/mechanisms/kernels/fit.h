/* Finds a voltage's place in a fit: cubics that stand in for a mechanism's functions of it.
 *
 * A fit is a row for each piece of the range. A row has a cache line for each pair of functions:
 * both their coefficients of 1, then of x, x^2 and x^3, where x goes from -1/2 to 1/2. The whole
 * row is NaN where a cubic is not good enough. */
#ifndef AX_MECHANISMS_FIT_H
#define AX_MECHANISMS_FIT_H

/* Pieces begin at round voltages, which is where files put their cases and their TABLEs' rows. */
enum {
    AX_FIT_LOWEST_MV = -104,
    AX_FIT_PIECES_PER_MV = 8,
    AX_FIT_PIECES = 160 * AX_FIT_PIECES_PER_MV,
    AX_FIT_PAIR_VALUES = 8,
    AX_FIT_HEADER_VALUES = 8 /* The first is AX_FIT_PIECES_PER_MV, or NaN if there are no rows. */
};

/* A cubic is checked, and used, only this far out. A case that a file makes at one round voltage
 * is therefore still seen. */
#define AX_FIT_REACH (0.5 - 1.0 / 4096)

/* In pieces, from the middle of the first to 0 mV. */
#define AX_FIT_ORIGIN (-AX_FIT_LOWEST_MV * AX_FIT_PIECES_PER_MV - 0.5)

#ifdef AX_KERNEL
#define AX_USUALLY(condition) __builtin_expect(condition, 1)

typedef struct ax_fit_place {
    ax_mask is_inside;
    ax_fit_rows rows;
} ax_fit_place;

/* `origin` is AX_FIT_ORIGIN, or NaN for an instance that the fit was not made for. That, like a
 * voltage out of range, ends on the edge of a piece. */
AX_KERNEL ax_fit_place ax_place_in_fit(const double *fit, int n_pairs, ax_real v, ax_real origin)
{
    ax_real place = ax_max(ax_fma(v, ax_splat(fit[0]), origin), ax_splat(0.5));
    place = ax_min(place, ax_splat(AX_FIT_PIECES - 1.5));
    ax_real piece = (place + 6755399441055744.0) - 6755399441055744.0, x = place - piece;
    ax_fit_place found;
    found.is_inside = ax_less(ax_abs(x), ax_splat(AX_FIT_REACH));
    found.rows = ax_find_rows(piece, n_pairs * AX_FIT_PAIR_VALUES, x);
    return found;
}
#endif

#endif
