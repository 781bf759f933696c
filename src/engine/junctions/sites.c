#include "engine/junctions/sites.h"

#include <string.h>

#include "engine/access/sections.h"
#include "support/text.h"

/* The lag makes Crank-Nicolson unstable at any node without capacitance. */
axil_status ax_place_junction(const ax_cell_type *type, int32_t section, double x,
                              ax_junction_site *out, axil_error **err)
{
    const ax_named_section *named = &type->naming->sections[section];
    *out = (ax_junction_site){section, ax_voltage_node_of(type, named, x), x};
    /* An end that holds nothing has no node, and gives its neighbour's. */
    bool is_end = x >= 1 || (x <= 0 && named->parent < 0);
    if (!is_end && type->lowered.capacitance_nF[out->node] > 0)
        return AXIL_OK;
    if (x > 0 && x < 1)
        return ax_fail(err, AXIL_E_INPUT,
                       "%s[%d](%g) in cell type \"%s\" has no capacitance, which a gap junction "
                       "needs; choose another site",
                       named->region, named->index, x, type->name);
    double half_segment = 0.5 / named->n_segments;
    return ax_fail(
        err, AXIL_E_INPUT,
        "%s[%d](%g) in cell type \"%s\" is a section's end, which has no membrane; a gap "
        "junction needs a site inside a segment, such as %s[%d](%g)",
        named->region, named->index, x, type->name, named->region, named->index,
        x > 0 ? 1 - half_segment : half_segment);
}

axil_status ax_find_junction_site(const ax_cell_type *type, ax_site_spec at, ax_junction_site *out,
                                  axil_error **err)
{
    const ax_cell_naming *naming = type->naming;
    if (naming->n_sections == 0)
        return ax_fail(err, AXIL_E_INPUT,
                       "cell type \"%s\" has no membrane for a gap junction; expected one with a "
                       "\"morphology\" or a \"point\"",
                       type->name);
    if (!at.section.region && type->n_compartments > type->subdivide)
        return ax_fail(
            err, AXIL_E_INPUT,
            "is missing; expected a site such as \"%s[%d](0.5)\", since cell type \"%s\" "
            "has %d compartments",
            naming->sections[0].region, naming->sections[0].index, type->name,
            type->n_compartments);
    if (!at.section.region)
        return ax_place_junction(type, 0, 0.5, out, err);
    ax_nearest nearest = {.word = at.section.region};
    for (int32_t i = 0; i < naming->n_sections; i++) {
        const ax_named_section *section = &naming->sections[i];
        if (section->index == at.section.index && strcmp(section->region, at.section.region) == 0)
            return ax_place_junction(type, i, at.x, out, err);
    }
    int32_t last_index = 0;
    for (int32_t i = 0; i < naming->n_sections; i++)
        ax_nearest_offer(&nearest, naming->sections[i].region);
    for (int32_t i = 0; i < naming->n_sections; i++)
        if (strcmp(naming->sections[i].region, nearest.best) == 0)
            last_index = AX_MAX(last_index, naming->sections[i].index);
    return ax_fail(err, AXIL_E_INPUT,
                   "cell type \"%s\" has no section %s[%d]; the nearest name is \"%s\", whose last "
                   "section is %s[%d]",
                   type->name, at.section.region, at.section.index, nearest.best, nearest.best,
                   last_index);
}
