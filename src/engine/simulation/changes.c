/* Reads and sets a simulation's constants, copying what it shares with the model as it goes. */
#include <string.h>

#include "engine/model/indices.h"
#include "engine/simulation/simulation.h"

void *ax_own_array(ax_changes *changes, const void *array, const void *models, int64_t count,
                   size_t element_bytes)
{
    if (array != models)
        return (void *)array;
    void *copy = ax_arena_array(&changes->arena, count, element_bytes, _Alignof(double));
    return copy && count > 0 ? memcpy(copy, models, (size_t)count * element_bytes) : copy;
}

static const ax_mechanism *with_own_globals(ax_changes *changes, const ax_mechanism *mechanism)
{
    if (mechanism->n_globals == 0)
        return mechanism;
    ax_mechanism *copy = AX_OWN(changes, mechanism, mechanism, 1);
    if (!copy)
        return NULL;
    copy->global_values =
        AX_OWN(changes, copy->global_values, mechanism->global_values, mechanism->n_globals);
    return copy->global_values ? copy : NULL;
}

axil_status ax_changes_init(ax_changes *changes, const axil_model *model, axil_error **err)
{
    int32_t count = model->catalogue.n_mechanisms;
    changes->mechanisms = AX_NEW(&changes->arena, const ax_mechanism *, count);
    changes->used = AX_NEW(&changes->arena, const ax_mechanism *, count);
    changes->has_new_globals = AX_NEW(&changes->arena, bool, count);
    if (!changes->mechanisms || !changes->used || !changes->has_new_globals)
        return ax_out_of_memory(err);
    for (int32_t id = 0; id < count; id++) {
        changes->mechanisms[id] = with_own_globals(changes, model->catalogue.mechanisms[id]);
        if (!changes->mechanisms[id])
            return ax_out_of_memory(err);
        changes->used[id] = model->used_mechanisms[id] ? changes->mechanisms[id] : NULL;
    }
    return AXIL_OK;
}

int32_t ax_find_instances(const ax_lowered_cell *cell, int32_t mechanism_id)
{
    for (int32_t i = 0; i < cell->n_mechanisms; i++)
        if (cell->mechanisms[i].mechanism->id == mechanism_id)
            return i;
    return -1;
}

int32_t ax_find_leak(const ax_membrane *membrane, int32_t mechanism_id)
{
    for (int32_t i = 0; i < membrane->n_leaks; i++)
        if (membrane->leaks[i].mechanism->id == mechanism_id)
            return i;
    return -1;
}

int32_t ax_find_instance(const ax_instances *instances, int32_t node)
{
    int32_t found = ax_lower_bound(instances->node, instances->count, node);
    return found < instances->count && instances->node[found] == node ? found : -1;
}

static ax_own_cell *own_cell_of(const axil_sim *sim, ax_cell_ref cell)
{
    return sim->changes.cells ? sim->changes.cells[ax_number_of_cell(sim->model, cell)] : NULL;
}

const ax_lowered_cell *ax_present_cell(const axil_sim *sim, ax_cell_ref cell)
{
    const ax_own_cell *own = own_cell_of(sim, cell);
    return own ? own->lowered : &ax_type_of_cell(sim->model, cell)->lowered;
}

/* In these two, `own` is NULL for the type's own value. */
static double get_parameter(const ax_cell_type *type, const ax_own_cell *own, ax_constant constant)
{
    int32_t leak = ax_find_leak(type->membrane, constant.mechanism_id);
    if (leak < 0) {
        const ax_lowered_cell *lowered = own ? own->lowered : &type->lowered;
        int32_t found = ax_find_instances(lowered, constant.mechanism_id);
        return ax_value_at(lowered->mechanisms[found].parameters[constant.column], constant.index);
    }
    double *const *columns = own && own->leak_parameters ? own->leak_parameters[leak] : NULL;
    if (columns && columns[constant.column])
        return columns[constant.column][constant.index];
    ax_profile profile = type->membrane->leaks[leak].parameters[constant.column];
    return ax_stretch_at(profile, constant.index).value;
}

static double get_in_cell(const ax_cell_type *type, const ax_own_cell *own, ax_constant constant)
{
    if (constant.kind == AX_PARAMETER)
        return get_parameter(type, own, constant);
    const ax_lowered_cell *lowered = own ? own->lowered : &type->lowered;
    if (constant.kind == AX_ION_VALUE)
        return ax_value_at(lowered->fields[constant.column].initial, constant.index);
    if (own && own->cm_uF_per_cm2)
        return own->cm_uF_per_cm2[constant.index];
    return ax_stretch_at(type->membrane->cm_uF_per_cm2, constant.index).value;
}

double ax_get_constant(const axil_sim *sim, ax_cell_ref cell, ax_constant constant)
{
    if (constant.kind == AX_GLOBAL)
        return sim->changes.mechanisms[constant.mechanism_id]->global_values[constant.column];
    return get_in_cell(ax_type_of_cell(sim->model, cell), own_cell_of(sim, cell), constant);
}

double ax_model_constant(const axil_model *model, ax_cell_ref cell, ax_constant constant)
{
    if (constant.kind == AX_GLOBAL)
        return model->catalogue.mechanisms[constant.mechanism_id]->global_values[constant.column];
    return get_in_cell(ax_type_of_cell(model, cell), NULL, constant);
}

ax_own_cell *ax_edit_cell(axil_sim *sim, ax_cell_ref cell)
{
    ax_changes *changes = &sim->changes;
    if (!changes->cells)
        changes->cells = AX_NEW(&changes->arena, ax_own_cell *, sim->model->n_cells);
    if (!changes->cells)
        return NULL;
    const ax_lowered_cell *before = ax_present_cell(sim, cell);
    ax_own_cell **own = &changes->cells[ax_number_of_cell(sim->model, cell)];
    if (!*own)
        *own = AX_NEW(&changes->arena, ax_own_cell, 1);
    if (*own && !(*own)->is_pending) {
        (*own)->lowered = &(*own)->versions[before == &(*own)->versions[0]];
        *(*own)->lowered = *before;
        (*own)->is_pending = changes->is_pending = true;
    }
    return *own;
}

/* What sets one constant of one cell. Its calls are false if memory ran out. */
typedef struct editor {
    ax_changes *changes;
    const ax_cell_type *type;
    ax_own_cell *own;
} editor;

static bool set_value(ax_changes *changes, ax_values *values, ax_values models, int32_t count,
                      int32_t index, double value)
{
    if (values->each == models.each) {
        double *each = AX_NEW(&changes->arena, double, count);
        if (!each)
            return false;
        for (int32_t i = 0; i < count; i++)
            each[i] = ax_value_at(models, i);
        values->each = each;
    }
    ((double *)values->each)[index] = value;
    return true;
}

static bool set_in_profile(const editor *edit, double **by_node, ax_profile profile, int32_t node,
                           double value)
{
    if (!*by_node) {
        *by_node = AX_NEW(&edit->changes->arena, double, edit->type->lowered.n_nodes);
        if (!*by_node)
            return false;
        for (int32_t i = 0; i < edit->type->lowered.n_nodes; i++)
            (*by_node)[i] = ax_stretch_at(profile, i).value;
    }
    (*by_node)[node] = value;
    edit->own->has_new_cable = true;
    return true;
}

static bool set_in_instance(const editor *edit, int32_t found, int32_t parameter, int32_t instance,
                            double value)
{
    ax_lowered_cell *lowered = edit->own->lowered;
    const ax_instances *models = &edit->type->lowered.mechanisms[found];
    ax_instances *all = AX_OWN(edit->changes, lowered->mechanisms, edit->type->lowered.mechanisms,
                               lowered->n_mechanisms);
    if (!all)
        return false;
    lowered->mechanisms = all;
    ax_values *columns = AX_OWN(edit->changes, all[found].parameters, models->parameters,
                                models->mechanism->n_parameters);
    if (!columns)
        return false;
    all[found].parameters = columns;
    return set_value(edit->changes, &columns[parameter], models->parameters[parameter],
                     models->count, instance, value);
}

static bool set_in_leak(const editor *edit, int32_t index, ax_constant constant, double value)
{
    const ax_membrane *membrane = edit->type->membrane;
    const ax_leak *leak = &membrane->leaks[index];
    ax_own_cell *own = edit->own;
    if (!own->leak_parameters)
        own->leak_parameters = AX_NEW(&edit->changes->arena, double **, membrane->n_leaks);
    if (own->leak_parameters && !own->leak_parameters[index])
        own->leak_parameters[index] =
            AX_NEW(&edit->changes->arena, double *, leak->mechanism->n_parameters);
    return own->leak_parameters && own->leak_parameters[index] &&
           set_in_profile(edit, &own->leak_parameters[index][constant.column],
                          leak->parameters[constant.column], constant.index, value);
}

static bool set_parameter(const editor *edit, ax_constant constant, double value)
{
    const ax_lowered_cell *models = &edit->type->lowered;
    int32_t found = ax_find_instances(models, constant.mechanism_id);
    int32_t leak = ax_find_leak(edit->type->membrane, constant.mechanism_id);
    if (leak < 0)
        return set_in_instance(edit, found, constant.column, constant.index, value);
    /* A leak also has an instance where its current is recorded or pointed to. */
    int32_t instance =
        found < 0 ? -1 : ax_find_instance(&models->mechanisms[found], constant.index);
    return set_in_leak(edit, leak, constant, value) &&
           (instance < 0 || set_in_instance(edit, found, constant.column, instance, value));
}

static bool set_ion_value(const editor *edit, const axil_model *model, ax_constant constant,
                          double value)
{
    ax_lowered_cell *lowered = edit->own->lowered;
    const ax_node_field *models = edit->type->lowered.fields;
    ax_node_field *fields = AX_OWN(edit->changes, lowered->fields, models,
                                   (int64_t)model->catalogue.n_ions * AX_FIELDS_PER_ION);
    if (!fields)
        return false;
    lowered->fields = fields;
    edit->own->has_new_ions = true;
    int32_t field = constant.column, node = constant.index, ion = field / AX_FIELDS_PER_ION;
    if (!set_value(edit->changes, &fields[field].initial, models[field].initial, lowered->n_nodes,
                   node, value))
        return false;
    if (!(ax_stretch_at(edit->type->membrane->ions[ion], node).flags & AX_STARTS_BY_NERNST))
        return true;
    int32_t first = ion * AX_FIELDS_PER_ION;
    double reversal_mV = ax_nernst_mV(ax_value_at(fields[first + AX_INSIDE].initial, node),
                                      ax_value_at(fields[first + AX_OUTSIDE].initial, node),
                                      model->catalogue.ions[ion].valence, model->run.celsius);
    return set_value(edit->changes, &fields[first + AX_REVERSAL].initial,
                     models[first + AX_REVERSAL].initial, lowered->n_nodes, node, reversal_mV);
}

static bool set_in_cell(axil_sim *sim, ax_cell_ref cell, ax_constant constant, double value)
{
    editor edit = {&sim->changes, ax_type_of_cell(sim->model, cell), ax_edit_cell(sim, cell)};
    if (!edit.own)
        return false;
    if (constant.kind == AX_PARAMETER)
        return set_parameter(&edit, constant, value);
    if (constant.kind == AX_ION_VALUE)
        return set_ion_value(&edit, sim->model, constant, value);
    return set_in_profile(&edit, &edit.own->cm_uF_per_cm2, edit.type->membrane->cm_uF_per_cm2,
                          constant.index, value);
}

axil_status ax_set_constant(axil_sim *sim, ax_cell_ref cell, ax_constant constant, double value,
                            axil_error **err)
{
    ax_changes *changes = &sim->changes;
    changes->has_set_constants = true;
    if (constant.kind != AX_GLOBAL)
        return set_in_cell(sim, cell, constant, value) ? AXIL_OK : ax_out_of_memory(err);
    changes->mechanisms[constant.mechanism_id]->global_values[constant.column] = value;
    changes->has_new_globals[constant.mechanism_id] = changes->is_pending = true;
    return AXIL_OK;
}
