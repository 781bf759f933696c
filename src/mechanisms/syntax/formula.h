/* NMODL expressions in a model file, over a segment's place and size. */
#ifndef AX_MECHANISMS_FORMULA_H
#define AX_MECHANISMS_FORMULA_H

#include "mechanisms/syntax/syntax.h"

typedef struct ax_formula ax_formula;

/* Checks every name and call. A message gives the cause, the text and a caret, and no place. */
axil_status ax_read_formula(const char *text, ax_arena *arena, const ax_formula **out,
                            axil_error **err);

double ax_formula_value(const ax_formula *formula, double diam_um, double distance_um);

#endif
