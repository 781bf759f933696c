/* An entry of "junctions": reading it, and compiling all of them. */
#ifndef AX_ENGINE_JUNCTIONS_SPEC_H
#define AX_ENGINE_JUNCTIONS_SPEC_H

#include "engine/description/description.h"
#include "engine/description/field.h"
#include "engine/model/compile.h"

/* Where the junctions lie on the cells of one of the two populations. */
typedef struct ax_side_spec {
    ax_site_spec at;        /* Its region is NULL if it is not given. */
    const int32_t *section; /* NULL, or with `x` a site for each row of the table. */
    const double *x;
} ax_side_spec;

typedef struct ax_junction_spec {
    /* The place, the populations and the rule. The weights are the conductances in uS. */
    ax_projection_spec pairs;
    ax_side_spec sides[2]; /* In `from`, and in `to`. */
} ax_junction_spec;

/* An ax_item_fn. */
axil_status ax_read_junction_spec(const ax_field *field, void *junction_spec);

/* Follows the populations, their positions and the cell types. */
axil_status ax_compile_junctions(ax_compiler *compiler);

#endif
