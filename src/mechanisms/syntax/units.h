/* The arithmetic of units, which only the constants of a UNITS block need. */
#ifndef AX_MECHANISMS_UNITS_H
#define AX_MECHANISMS_UNITS_H

enum { AX_N_BASE_UNITS = 5 };

typedef struct ax_quantity {
    double factor;
    int powers[AX_N_BASE_UNITS]; /* Of metre, kilogram, second, coulomb and kelvin. */
    const char *unknown;         /* The first word without a meaning, or NULL. */
    int unknown_length;
} ax_quantity;

typedef struct ax_unit_definition {
    const char *name;
    ax_quantity meaning;
    const struct ax_unit_definition *next;
} ax_unit_definition;

/* `text` is what stands between the parentheses. A file's own definitions come first. */
ax_quantity ax_evaluate_unit(const char *text, const ax_unit_definition *own);

#endif
