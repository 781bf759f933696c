/* Works out a cell's capacitances and leaks from its membrane, in the model's order and with its
 * bits. */
#include "engine/model/editor.h"
#include "engine/model/naming.h"

typedef struct folding {
    const ax_editor *edit;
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
        return ax_read_constant(fold->edit,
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
    const ax_run_settings *run = &fold->edit->model->run;
    const ax_mechanism *mechanism = fold->edit->mechanisms[leak->mechanism->id];
    double *parameters = AX_NEW(&fold->scratch, double, mechanism->n_parameters);
    double *scratch = AX_NEW(&fold->scratch, double, mechanism->n_scratch);
    double *constants = AX_NEW(&fold->scratch, double, mechanism->n_constants);
    if (!parameters || !scratch || !constants)
        return false;
    ax_conditions conditions = {.dt_ms = run->dt_ms, .celsius = run->celsius};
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
        double cm = ax_read_constant(fold->edit, (ax_constant){AX_CM, .index = node});
        fold->capacitance_nF[node] = ax_capacitance_nF(cm, fold->by_node[node].area_um2);
        fold->leak_uS[node] = fold->drive_nA[node] = 0;
    }
    for (int32_t i = 0; i < fold->type->membrane->n_leaks; i++)
        if (!fold_leak(fold, &fold->type->membrane->leaks[i]))
            return false;
    return true;
}

static double *own_column(const ax_editor *edit, const double **column, const double *models,
                          int32_t count)
{
    double *own = *column != models ? (double *)*column : AX_NEW(edit->arena, double, count);
    if (own)
        *column = own;
    return own;
}

bool ax_refold_cable(const ax_editor *edit)
{
    const ax_cell_type *type = edit->type;
    const ax_lowered_cell *models = &type->lowered;
    ax_lowered_cell *lowered = edit->own->lowered;
    int32_t count = models->n_nodes;
    folding fold = {
        .edit = edit,
        .type = type,
        .capacitance_nF = own_column(edit, &lowered->capacitance_nF, models->capacitance_nF, count),
        .leak_uS = own_column(edit, &lowered->leak_uS, models->leak_uS, count),
        .drive_nA = own_column(edit, &lowered->leak_drive_nA, models->leak_drive_nA, count),
    };
    bool is_folded = fold.capacitance_nF && fold.leak_uS && fold.drive_nA && fold_cable(&fold);
    ax_arena_release(&fold.scratch);
    return is_folded;
}

bool ax_fill_membrane(const ax_membrane_source *source, double *values)
{
    const ax_editor reader = {source->model, ax_models_mechanisms(source->model),
                              .type = source->type};
    const int64_t n_nodes = reader.type->lowered.n_nodes;
    folding fold = {.edit = &reader, .type = reader.type};
    fold.capacitance_nF = values;
    fold.leak_uS = values + n_nodes;
    fold.drive_nA = values + 2 * n_nodes;
    bool is_folded = fold_cable(&fold);
    ax_arena_release(&fold.scratch);
    return is_folded;
}
