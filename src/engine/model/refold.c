/* Works out a changed cell's capacitances and leaks, in the model's order and with its bits. */
#include "engine/model/naming.h"
#include "engine/simulation/simulation.h"

typedef struct folding {
    const axil_sim *sim;
    ax_cell_ref cell;
    const ax_cell_type *type;
    ax_arena scratch;
    ax_segment_geometry *by_node; /* Without area at a section's end. */
    double *capacitance_nF, *leak_uS, *drive_nA;
} folding;

static double parameter_at(const folding *fold, const ax_mechanism *mechanism, int32_t parameter,
                           int32_t node)
{
    switch (mechanism->parameters[parameter].role) {
    case AX_GIVEN:
        return ax_get_constant(fold->sim, fold->cell,
                               (ax_constant){AX_PARAMETER, mechanism->id, parameter, node});
    case AX_DIAMETER:
        return fold->by_node[node].diameter_um;
    case AX_AREA:
        return fold->by_node[node].area_um2;
    default:
        return 0;
    }
}

static bool fold_leak(folding *fold, const ax_leak *leak)
{
    const axil_sim *sim = fold->sim;
    const ax_mechanism *mechanism = sim->changes.mechanisms[leak->mechanism->id];
    double *parameters = AX_NEW(&fold->scratch, double, mechanism->n_parameters);
    double *scratch = AX_NEW(&fold->scratch, double, mechanism->n_scratch);
    double *constants = AX_NEW(&fold->scratch, double, mechanism->n_constants);
    if (!parameters || !scratch || !constants)
        return false;
    ax_conditions conditions = {sim->model->run.dt_ms, sim->model->run.celsius};
    bool is_derived = false;
    for (int32_t node = 0; node < fold->type->lowered.n_nodes; node++) {
        double area_um2 = fold->by_node[node].area_um2;
        if (area_um2 == 0 || !(ax_stretch_at(leak->presence, node).flags & AX_IS_PRESENT))
            continue;
        for (int32_t p = 0; p < mechanism->n_parameters; p++) {
            double value = parameter_at(fold, mechanism, p, node);
            is_derived &= value == parameters[p];
            parameters[p] = value;
        }
        if (!is_derived)
            mechanism->setup->derive(mechanism, conditions, parameters, scratch, constants);
        is_derived = true;
        ax_add_leak(constants, area_um2, &fold->leak_uS[node], &fold->drive_nA[node]);
    }
    return true;
}

static bool fold_cable(folding *fold)
{
    const ax_cell_naming *naming = fold->type->naming;
    int32_t n_nodes = fold->type->lowered.n_nodes;
    fold->by_node = AX_NEW(&fold->scratch, ax_segment_geometry, n_nodes);
    if (!fold->by_node)
        return false;
    for (int32_t i = 0; i < naming->n_sections; i++)
        ax_measure_section(&naming->sections[i], fold->by_node + naming->sections[i].first_node);
    for (int32_t node = 0; node < n_nodes; node++) {
        double cm = ax_get_constant(fold->sim, fold->cell, (ax_constant){AX_CM, .index = node});
        fold->capacitance_nF[node] = ax_capacitance_nF(cm, fold->by_node[node].area_um2);
        fold->leak_uS[node] = fold->drive_nA[node] = 0;
    }
    for (int32_t i = 0; i < fold->type->membrane->n_leaks; i++)
        if (!fold_leak(fold, &fold->type->membrane->leaks[i]))
            return false;
    return true;
}

static double *own_column(axil_sim *sim, const double **column, const double *models, int32_t count)
{
    double *own = AX_OWN(&sim->changes, *column, models, count);
    if (own)
        *column = own;
    return own;
}

axil_status ax_refold_cable(axil_sim *sim, ax_cell_ref cell, ax_own_cell *own, axil_error **err)
{
    const ax_cell_type *type = ax_type_of_cell(sim->model, cell);
    const ax_lowered_cell *models = &type->lowered;
    ax_lowered_cell *lowered = own->lowered;
    int32_t count = models->n_nodes;
    folding fold = {
        .sim = sim,
        .cell = cell,
        .type = type,
        .capacitance_nF = own_column(sim, &lowered->capacitance_nF, models->capacitance_nF, count),
        .leak_uS = own_column(sim, &lowered->leak_uS, models->leak_uS, count),
        .drive_nA = own_column(sim, &lowered->leak_drive_nA, models->leak_drive_nA, count),
    };
    bool is_folded = fold.capacitance_nF && fold.leak_uS && fold.drive_nA && fold_cable(&fold);
    ax_arena_release(&fold.scratch);
    return is_folded ? AXIL_OK : ax_out_of_memory(err);
}
