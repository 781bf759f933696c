/* What the name of a variable means, wherever in a cell it is asked for. */
#ifndef AX_ENGINE_ACCESS_MEANING_H
#define AX_ENGINE_ACCESS_MEANING_H

#include "engine/access/selector.h"

typedef enum {
    AX_MEANS_VOLTAGE,
    AX_MEANS_CM,
    AX_MEANS_DIAMETER,
    AX_MEANS_AREA,
    AX_MEANS_DISTANCE,
    AX_MEANS_COORDINATE,
    AX_MEANS_FIELD,
    AX_MEANS_MEMBER /* Of a mechanism. */
} ax_meaning_kind;

typedef struct ax_meaning {
    ax_meaning_kind kind;
    int32_t end, axis, field;
    const ax_mechanism *mechanism;
    const ax_variable *variable; /* Or NULL. It may have a parameter's name. */
    int32_t parameter, global;   /* Or -1. */
} ax_meaning;

/* A name in a segment, such as "v" or "hh.m". */
axil_status ax_mean_in_segment(const ax_catalogue *catalogue, const ax_cell_type *type,
                               const char *name, ax_meaning *out, axil_error **err);

/* A bare name in a mechanism. */
axil_status ax_mean_in_mechanism(const ax_mechanism *mechanism, const char *name, ax_meaning *out,
                                 axil_error **err);

#endif
