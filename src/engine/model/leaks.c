/* Folds the mechanisms whose conductance never changes into the cable. */
#include <math.h>

#include "engine/model/draft.h"

/* Returns whether they differ from those that `parameters` held. */
static bool fill_parameters(const ax_draft *cell, const ax_mechanism *mechanism,
                            const ax_draft_instance *instance, double *parameters)
{
    bool has_changed = false;
    for (int32_t p = 0; p < mechanism->n_parameters; p++) {
        double value = ax_parameter_of(cell, mechanism, instance, p);
        has_changed |= value != parameters[p];
        parameters[p] = value;
    }
    return has_changed;
}

static axil_status fold_leak(ax_draft *cell, const ax_mechanism *mechanism, double *leak_uS,
                             double *drive_nA)
{
    const ax_draft_mechanism *use = &cell->mechanisms[mechanism->id];
    double *parameters = AX_NEW(&cell->scratch, double, mechanism->n_parameters);
    double *scratch = AX_NEW(&cell->scratch, double, mechanism->n_scratch);
    double *constants = AX_NEW(&cell->scratch, double, mechanism->n_constants);
    if (!parameters || !scratch || !constants)
        return ax_out_of_memory(cell->err);
    ax_conditions conditions = {.dt_ms = cell->run->dt_ms, .celsius = cell->run->celsius};
    for (int32_t i = 0; i < use->n_instances; i++) {
        const ax_draft_instance *instance = &use->instances[i];
        if (fill_parameters(cell, mechanism, instance, parameters) || i == 0)
            mechanism->setup->derive(mechanism, conditions, parameters, scratch, constants);
        double area_um2 = ax_geometry_of(cell, instance->segment)->area_um2;
        ax_add_leak(constants, area_um2, &leak_uS[instance->node], &drive_nA[instance->node]);
        const ax_section *shape = &cell->sections[instance->segment.section].shape;
        if (!isfinite(leak_uS[instance->node]) || !isfinite(drive_nA[instance->node]))
            return ax_fail(cell->err, AXIL_E_INPUT,
                           "%s: the current of %s in %s[%d] is out of a number's range; check its "
                           "parameters and the section's size",
                           cell->spec->where, mechanism->name, shape->region, shape->index);
    }
    return AXIL_OK;
}

axil_status ax_fold_leaks(ax_draft *cell)
{
    ax_lowered_cell *lowered = &cell->type->lowered;
    double *leak_uS = AX_NEW(ax_arena_for_membrane(cell), double, lowered->n_nodes);
    double *drive_nA = AX_NEW(ax_arena_for_membrane(cell), double, lowered->n_nodes);
    if (!leak_uS || !drive_nA)
        return ax_out_of_memory(cell->err);
    lowered->leak_uS = leak_uS;
    lowered->leak_drive_nA = drive_nA;
    for (int32_t id = 0; id < cell->catalogue->n_mechanisms; id++) {
        const ax_mechanism *mechanism = cell->catalogue->mechanisms[id];
        if (mechanism->is_leak && cell->mechanisms[id].n_instances > 0)
            AX_TRY(fold_leak(cell, mechanism, leak_uS, drive_nA));
    }
    return AXIL_OK;
}
