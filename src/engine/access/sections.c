#include "engine/access/sections.h"

#include <string.h>

#include "support/text.h"

static axil_status refuse_name(const ax_cell_type *type, const char *key, ax_section_name name,
                               axil_error **err)
{
    const ax_cell_naming *naming = type->naming;
    ax_nearest nearest = {.word = name.region};
    int32_t n_alike = 0, least = INT32_MAX, most = 0;
    for (int32_t i = 0; i < naming->n_sections; i++) {
        const ax_named_section *section = &naming->sections[i];
        ax_nearest_offer(&nearest, section->region);
        if (strcmp(section->region, name.region) != 0)
            continue;
        n_alike++;
        least = AX_MIN(least, section->index);
        most = AX_MAX(most, section->index);
    }
    if (n_alike > 0)
        return ax_refuse_selector(err,
                                  "%s: there is no section %s[%d]; cell type \"%s\" has %d of that "
                                  "name, from %s[%d] to %s[%d]",
                                  key, name.region, name.index, type->name, n_alike, name.region,
                                  least, name.region, most);
    if (!nearest.best)
        return ax_refuse_selector(err, "%s: cell type \"%s\" has no sections", key, type->name);
    return ax_refuse_selector(
        err, "%s: cell type \"%s\" has no section named \"%s\"; the nearest is \"%s\"", key,
        type->name, name.region, nearest.best);
}

static axil_status mark_name(const ax_cell_type *type, const char *key, ax_section_name name,
                             bool *is_selected, axil_error **err)
{
    bool is_all = strcmp(name.region, "all") == 0, is_found = is_all;
    for (int32_t i = 0; i < type->naming->n_sections; i++) {
        const ax_named_section *section = &type->naming->sections[i];
        if (is_all || ((name.index < 0 || name.index == section->index) &&
                       strcmp(name.region, section->region) == 0))
            is_selected[i] = is_found = true;
    }
    return is_found ? AXIL_OK : refuse_name(type, key, name, err);
}

axil_status ax_mark_sections(const ax_selector *selector, const ax_cell_type *type,
                             bool *is_selected, axil_error **err)
{
    if (selector->at.section.region)
        return mark_name(type, "at", selector->at.section, is_selected, err);
    for (int32_t i = 0; i < selector->on.count; i++)
        AX_TRY(mark_name(type, "on", selector->on.names[i], is_selected, err));
    return AXIL_OK;
}

int32_t ax_voltage_node_of(const ax_cell_type *type, const ax_named_section *section, double x)
{
    if (x <= 0 && section->parent >= 0)
        return type->lowered.parent[section->first_node];
    if (x <= 0 && type->naming->near_end_node >= 0)
        return type->naming->near_end_node;
    if (x >= 1 && section->has_far_end_node)
        return section->first_node + section->n_segments;
    return section->first_node + ax_segment_of(section, x);
}
