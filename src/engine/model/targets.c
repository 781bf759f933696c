#include "engine/model/targets.h"

#include "engine/model/names.h"

axil_status ax_find_target(const ax_cell_type *type, const char *where, const char *target,
                           const ax_label **out, axil_error **err)
{
    ax_names labels = AX_NAMES(type->naming->labels, type->naming->n_labels);
    int32_t found = ax_names_find(labels, target);
    if (labels.count == 0)
        return ax_fail(err, AXIL_E_INPUT,
                       "%s.target: cell type \"%s\" has no label \"%s\"; add a synapse under its "
                       "\"place\"",
                       where, type->name, target);
    if (found < 0)
        return ax_fail(err, AXIL_E_INPUT,
                       "%s.target: cell type \"%s\" has no label \"%s\"; the nearest is \"%s\"",
                       where, type->name, target, ax_names_nearest(labels, target));
    const ax_label *label = *out = &type->naming->labels[found];
    if (!label->sites.target)
        return ax_fail(err, AXIL_E_INPUT,
                       "%s.target: \"%s\" in cell type \"%s\" (%s) receives no events; expected a "
                       "synapse's label",
                       where, target, type->name,
                       label->mechanism ? label->mechanism->name : "a detector");
    return AXIL_OK;
}
