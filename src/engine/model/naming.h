/* What a compiled cell type remembers of its sections and labels. A model may hold thousands of
 * types, so only a section that is given segment by segment, or point by point, keeps anything for
 * each of its segments. */
#ifndef AX_ENGINE_MODEL_NAMING_H
#define AX_ENGINE_MODEL_NAMING_H

#include "engine/model/distances.h"
#include "engine/model/model.h"
#include "engine/morphology/geometry.h"
#include "mechanisms/mechanism.h"

typedef enum { AX_ONE_CONE, AX_CYLINDERS, AX_TRACED } ax_section_form;

typedef struct ax_segment_size {
    double area_um2, diameter_um;
} ax_segment_size;

typedef struct ax_named_section {
    const char *region;
    int32_t index, parent;
    int32_t first_node;
    int16_t n_segments;
    uint8_t form; /* An ax_section_form. */
    bool has_far_end_node;
    double parent_x, length_um, area_um2;
    union {
        float diameter_um[2]; /* Of the one cone. */
        /* In a traced section, three floats for each end of a segment follow these. */
        const ax_segment_size *sizes;
    };
} ax_named_section;

/* The segment whose membrane is nearest to a position. */
static inline int32_t ax_segment_of(const ax_named_section *section, double x)
{
    return AX_MIN((int32_t)(x * section->n_segments), section->n_segments - 1);
}

/* Gives each segment's area and diameter, with the bits that the model was lowered from. */
void ax_measure_section(const ax_named_section *section, ax_segment_geometry *out);

/* Segment k lies between ends k and k + 1. NaN in a section that is not traced. */
double ax_segment_end_um(const ax_named_section *section, int32_t end, int32_t axis);

typedef struct ax_label {
    const char *name;
    const ax_mechanism *mechanism; /* NULL: a detector. */
    double threshold_mV;
    ax_sites sites;          /* Without targets unless the mechanism receives events. */
    const int32_t *instance; /* For each site, where there is a mechanism but no targets. */
} ax_label;

/* Whether a label is a source of spikes. A source is known by its label alone, so it has one site.
 */
static inline bool ax_is_source(const ax_mechanism *mechanism, int32_t n_sites)
{
    return !mechanism || (mechanism->emits_spikes && n_sites == 1);
}

/* A section's far end, where it has a node, follows its last segment. */
typedef struct ax_cell_naming {
    int32_t n_sections, n_labels, n_mechanisms;
    int32_t near_end_node; /* Of the root section; -1 if it has none. */
    const ax_named_section *sections;
    const ax_label *labels;    /* Sorted by name. */
    const ax_label *point;     /* That of a point neuron's own mechanism; NULL in other cells. */
    const int32_t *mechanisms; /* Catalogue ids of all that is painted or placed. */
    _Atomic(const ax_named_section *) laid_out; /* See layout.h. */
} ax_cell_naming;

/* The sections' indices, each after its parent's. This and the next are NULL without memory. */
const int32_t *ax_order_sections(const ax_cell_naming *naming, ax_arena *arena);
const ax_route *ax_find_routes(const ax_cell_naming *naming, ax_arena *arena);

#endif
