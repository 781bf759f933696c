/* What a compiled cell type remembers of its sections and labels. A model may hold thousands of
 * types, so nothing here grows with the number of nodes. */
#ifndef AX_ENGINE_MODEL_NAMING_H
#define AX_ENGINE_MODEL_NAMING_H

#include "engine/model/model.h"
#include "mechanisms/mechanism.h"

typedef struct ax_named_section {
    const char *region;
    int32_t index, parent;
    int32_t first_node, n_segments;
    double parent_x, length_um, area_um2;
} ax_named_section;

typedef struct ax_label {
    const char *name;
    const ax_mechanism *mechanism; /* NULL: a detector. */
    double threshold_mV;
    ax_sites sites; /* Without targets unless the mechanism receives events. */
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
    const int32_t *mechanisms; /* Catalogue ids of all that is painted or placed. */
} ax_cell_naming;

#endif
