/* Lowers the instances that a back end gets to columns of nodes, scales and parameters. */
#include <string.h>

#include "engine/model/draft.h"

axil_status ax_keep_values(const ax_draft *cell, const double *values, int32_t count,
                           ax_values *out)
{
    int32_t n_alike = 1;
    while (n_alike < count && values[n_alike] == values[0])
        n_alike++;
    if (n_alike == count) {
        *out = (ax_values){.all = values[0]};
        return AXIL_OK;
    }
    double *each = AX_NEW(cell->kept, double, count);
    if (!each)
        return ax_out_of_memory(cell->err);
    *out = (ax_values){.each = memcpy(each, values, (size_t)count * sizeof *each)};
    return AXIL_OK;
}

static double scale_of(const ax_draft *cell, const ax_mechanism *mechanism,
                       const ax_draft_instance *instance)
{
    if (mechanism->is_point)
        return 1;
    return mechanism->is_leak ? 0 : ax_geometry_of(cell, instance->segment)->area_um2 / 100;
}

/* `column` has room for one value of each kept instance. */
static axil_status keep_columns(const ax_draft *cell, const ax_mechanism *mechanism, double *column,
                                ax_instances *out)
{
    const ax_draft_mechanism *use = &cell->mechanisms[mechanism->id];
    const ax_draft_instance *end = use->instances + use->n_instances;
    int32_t *node = AX_NEW(cell->kept, int32_t, use->n_kept);
    ax_values *parameters = AX_NEW(cell->kept, ax_values, mechanism->n_parameters);
    if (!node || !parameters)
        return ax_out_of_memory(cell->err);
    out->node = node;
    out->parameters = parameters;
    for (int32_t p = 0; p < mechanism->n_parameters; p++) {
        for (const ax_draft_instance *instance = use->instances; instance < end; instance++) {
            if (instance->is_kept)
                column[instance->lowered] = ax_parameter_of(cell, mechanism, instance, p);
        }
        AX_TRY(ax_keep_values(cell, column, use->n_kept, &parameters[p]));
    }
    for (const ax_draft_instance *instance = use->instances; instance < end; instance++) {
        if (!instance->is_kept)
            continue;
        node[instance->lowered] = instance->node;
        column[instance->lowered] = scale_of(cell, mechanism, instance);
    }
    return ax_keep_values(cell, column, use->n_kept, &out->scale);
}

axil_status ax_lower_mechanisms(ax_draft *cell)
{
    const ax_catalogue *catalogue = cell->catalogue;
    ax_lowered_cell *lowered = &cell->type->lowered;
    int32_t most_kept = 0;
    for (int32_t id = 0; id < catalogue->n_mechanisms; id++) {
        AX_TRY(ax_choose_instances(cell, catalogue->mechanisms[id]));
        lowered->n_mechanisms += cell->mechanisms[id].n_kept > 0;
        most_kept = AX_MAX(most_kept, cell->mechanisms[id].n_kept);
    }
    ax_instances *next = AX_NEW(cell->kept, ax_instances, lowered->n_mechanisms);
    double *column = AX_NEW(&cell->scratch, double, most_kept);
    if (!next || !column)
        return ax_out_of_memory(cell->err);
    lowered->mechanisms = next;
    for (int32_t id = 0; id < catalogue->n_mechanisms; id++) {
        const ax_mechanism *mechanism = catalogue->mechanisms[id];
        ax_draft_mechanism *use = &cell->mechanisms[id];
        if (use->n_kept == 0)
            continue;
        use->lowered = next++;
        *use->lowered =
            (ax_instances){.mechanism = mechanism, .count = use->n_kept, .first_target = -1};
        if (mechanism->receives_events) {
            use->lowered->first_target = lowered->n_targets;
            lowered->n_targets += use->n_kept;
        }
        AX_TRY(keep_columns(cell, mechanism, column, use->lowered));
    }
    return AXIL_OK;
}
