#include "engine/model/editor.h"

#include "engine/model/indices.h"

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

double ax_read_constant(const ax_editor *edit, ax_constant constant)
{
    const ax_own_cell *own = edit->own;
    if (constant.kind == AX_GLOBAL)
        return edit->mechanisms[constant.mechanism_id]->global_values[constant.column];
    if (constant.kind == AX_PARAMETER)
        return get_parameter(edit->type, own, constant);
    const ax_lowered_cell *lowered = own ? own->lowered : &edit->type->lowered;
    if (constant.kind == AX_ION_VALUE)
        return ax_value_at(lowered->fields[constant.column].initial, constant.index);
    if (own && own->cm_uF_per_cm2)
        return own->cm_uF_per_cm2[constant.index];
    return ax_stretch_at(edit->type->membrane->cm_uF_per_cm2, constant.index).value;
}

static bool set_value(ax_arena *arena, ax_values *values, ax_values models, int32_t count,
                      int32_t index, double value)
{
    if (values->each == models.each) {
        double *each = AX_NEW(arena, double, count);
        if (!each)
            return false;
        for (int32_t i = 0; i < count; i++)
            each[i] = ax_value_at(models, i);
        values->each = each;
    }
    ((double *)values->each)[index] = value;
    return true;
}

static bool set_in_profile(const ax_editor *edit, double **by_node, ax_profile profile,
                           int32_t node, double value)
{
    if (!*by_node) {
        *by_node = AX_NEW(edit->arena, double, edit->type->lowered.n_nodes);
        if (!*by_node)
            return false;
        for (int32_t i = 0; i < edit->type->lowered.n_nodes; i++)
            (*by_node)[i] = ax_stretch_at(profile, i).value;
    }
    (*by_node)[node] = value;
    edit->own->has_new_cable = true;
    return true;
}

static bool set_in_instance(const ax_editor *edit, int32_t found, int32_t parameter,
                            int32_t instance, double value)
{
    ax_lowered_cell *lowered = edit->own->lowered;
    const ax_instances *models = &edit->type->lowered.mechanisms[found];
    ax_instances *all =
        AX_OWN(edit, lowered->mechanisms, edit->type->lowered.mechanisms, lowered->n_mechanisms);
    if (!all)
        return false;
    lowered->mechanisms = all;
    ax_values *columns =
        AX_OWN(edit, all[found].parameters, models->parameters, models->mechanism->n_parameters);
    if (!columns)
        return false;
    all[found].parameters = columns;
    return set_value(edit->arena, &columns[parameter], models->parameters[parameter], models->count,
                     instance, value);
}

static bool set_in_leak(const ax_editor *edit, int32_t index, ax_constant constant, double value)
{
    const ax_membrane *membrane = edit->type->membrane;
    const ax_leak *leak = &membrane->leaks[index];
    ax_own_cell *own = edit->own;
    if (!own->leak_parameters)
        own->leak_parameters = AX_NEW(edit->arena, double **, membrane->n_leaks);
    if (own->leak_parameters && !own->leak_parameters[index])
        own->leak_parameters[index] = AX_NEW(edit->arena, double *, leak->mechanism->n_parameters);
    return own->leak_parameters && own->leak_parameters[index] &&
           set_in_profile(edit, &own->leak_parameters[index][constant.column],
                          leak->parameters[constant.column], constant.index, value);
}

static bool set_parameter(const ax_editor *edit, ax_constant constant, double value)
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

static bool set_ion_value(const ax_editor *edit, ax_constant constant, double value)
{
    const axil_model *model = edit->model;
    ax_lowered_cell *lowered = edit->own->lowered;
    const ax_node_field *models = edit->type->lowered.fields;
    ax_node_field *fields =
        AX_OWN(edit, lowered->fields, models, (int64_t)model->catalogue.n_ions * AX_FIELDS_PER_ION);
    if (!fields)
        return false;
    lowered->fields = fields;
    edit->own->has_new_ions = true;
    int32_t field = constant.column, node = constant.index, ion = field / AX_FIELDS_PER_ION;
    if (!set_value(edit->arena, &fields[field].initial, models[field].initial, lowered->n_nodes,
                   node, value))
        return false;
    if (!(ax_stretch_at(edit->type->membrane->ions[ion], node).flags & AX_STARTS_BY_NERNST))
        return true;
    int32_t first = ion * AX_FIELDS_PER_ION;
    double reversal_mV = ax_nernst_mV(ax_value_at(fields[first + AX_INSIDE].initial, node),
                                      ax_value_at(fields[first + AX_OUTSIDE].initial, node),
                                      model->catalogue.ions[ion].valence, model->run.celsius);
    return set_value(edit->arena, &fields[first + AX_REVERSAL].initial,
                     models[first + AX_REVERSAL].initial, lowered->n_nodes, node, reversal_mV);
}

bool ax_change_constant(const ax_editor *edit, ax_constant constant, double value)
{
    if (constant.kind == AX_PARAMETER)
        return set_parameter(edit, constant, value);
    if (constant.kind == AX_ION_VALUE)
        return set_ion_value(edit, constant, value);
    return set_in_profile(edit, &edit->own->cm_uF_per_cm2, edit->type->membrane->cm_uF_per_cm2,
                          constant.index, value);
}

static bool refresh_pointee(const ax_editor *edit, const ax_constant_pointer *pointer)
{
    ax_lowered_cell *lowered = edit->own->lowered;
    const ax_instances *all_models = edit->type->lowered.mechanisms;
    const ax_instances *models = &all_models[pointer->mechanism];
    ax_instances *all = AX_OWN(edit, lowered->mechanisms, all_models, lowered->n_mechanisms);
    if (!all)
        return false;
    lowered->mechanisms = all;
    ax_observable *pointees = AX_OWN(edit, all[pointer->mechanism].pointees, models->pointees,
                                     (int64_t)models->count * models->mechanism->n_pointers);
    if (!pointees)
        return false;
    all[pointer->mechanism].pointees = pointees;
    pointees[pointer->pointee].value = ax_read_constant(edit, pointer->constant);
    return true;
}

bool ax_finish_editing(const ax_editor *edit)
{
    if (edit->own->has_new_cable && !ax_refold_cable(edit))
        return false;
    const ax_membrane *membrane = edit->type->membrane;
    for (int64_t i = 0; i < membrane->n_constant_pointers; i++)
        if (!refresh_pointee(edit, &membrane->constant_pointers[i]))
            return false;
    return true;
}

/* Without values, the profile stays. */
static bool survey_values(const ax_editor *edit, const double *by_node, ax_profile *profile)
{
    if (!by_node)
        return true;
    int32_t n_nodes = edit->type->lowered.n_nodes, count = 0;
    for (int32_t node = 0; node < n_nodes; node++)
        count += node == 0 || by_node[node] != by_node[node - 1];
    ax_stretch *next = AX_NEW(edit->arena, ax_stretch, count);
    *profile = (ax_profile){count, next};
    for (int32_t node = 0; next && node < n_nodes; node++)
        if (node == 0 || by_node[node] != by_node[node - 1])
            *next++ = (ax_stretch){.first_node = node, .value = by_node[node]};
    return profile->stretches != NULL;
}

static bool survey_leak(const ax_editor *edit, double *const *columns, ax_leak *leak)
{
    int32_t count = leak->mechanism->n_parameters;
    ax_profile *parameters = AX_DUPLICATE(edit->arena, leak->parameters, count);
    leak->parameters = parameters;
    for (int32_t p = 0; parameters && p < count; p++)
        if (!survey_values(edit, columns[p], &parameters[p]))
            return false;
    return parameters != NULL;
}

const ax_membrane *ax_edited_membrane(const ax_editor *edit)
{
    const ax_own_cell *own = edit->own;
    if (!own->cm_uF_per_cm2 && !own->leak_parameters)
        return edit->type->membrane;
    ax_membrane *membrane = AX_DUPLICATE(edit->arena, edit->type->membrane, 1);
    if (!membrane || !survey_values(edit, own->cm_uF_per_cm2, &membrane->cm_uF_per_cm2))
        return NULL;
    ax_leak *leaks = AX_DUPLICATE(edit->arena, membrane->leaks, membrane->n_leaks);
    membrane->leaks = leaks;
    for (int32_t i = 0; leaks && own->leak_parameters && i < membrane->n_leaks; i++)
        if (own->leak_parameters[i] && !survey_leak(edit, own->leak_parameters[i], &leaks[i]))
            return NULL;
    return leaks ? membrane : NULL;
}
