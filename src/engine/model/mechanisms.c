/* Loads a model's catalogue before its cell types are compiled, and afterwards sees which
 * mechanisms they use. */
#include "engine/model/compile.h"
#include "engine/model/parameters.h"
#include "engine/model/playing.h"

/* Returns how many names the model uses, and lists them unless `names` is NULL. */
static int64_t list_wanted(const ax_description *description, const char **names)
{
    int64_t count = 0;
#define WANT(name) (names ? (void)(names[count++] = (name)) : (void)count++)
    for (int32_t i = 0; i < description->n_globals; i++)
        WANT(description->globals[i].mechanism);
    for (int32_t type = 0; type < description->n_cells; type++) {
        const ax_cell_spec *cell = &description->cells[type];
        for (int32_t i = 0; i < cell->n_paints; i++) {
            for (int32_t k = 0; k < cell->paints[i].n_inserts; k++)
                WANT(cell->paints[i].inserts[k].mechanism);
        }
        for (int32_t i = 0; i < cell->n_places; i++) {
            if (cell->places[i].mechanism)
                WANT(cell->places[i].mechanism);
        }
    }
#undef WANT
    return count;
}

static axil_status load_catalogue(ax_compiler *compiler, const axil_model_options *options)
{
    const ax_description *description = compiler->description;
    int32_t n_own = description->n_mechanism_paths;
    int64_t n_paths = n_own + options->n_mechanisms, n_wanted = list_wanted(description, NULL);
    if (n_paths > INT32_MAX || n_wanted > INT32_MAX)
        return ax_fail(compiler->err, AXIL_E_INPUT, "mechanisms: more than %d are named",
                       INT32_MAX);
    const char **paths = AX_NEW(&compiler->scratch, const char *, n_paths);
    const char **wanted = AX_NEW(&compiler->scratch, const char *, n_wanted);
    if (!paths || !wanted)
        return ax_out_of_memory(compiler->err);
    for (int64_t i = 0; i < n_paths; i++)
        paths[i] = i < n_own ? description->mechanism_paths[i] : options->mechanisms[i - n_own];
    ax_catalogue_request request = {
        .n_paths = (int32_t)n_paths,
        .paths = paths,
        .n_wanted = (int32_t)list_wanted(description, wanted),
        .wanted = wanted,
        .options = {.use_tables = description->run.use_tables,
                    .crank_nicolson = description->run.crank_nicolson,
                    .exact_timing = description->run.exact_timing,
                    .single_precision = description->run.single_precision},
    };
    AX_TRY(ax_request_variants(compiler, &request));
    return ax_catalogue_load(&request, &compiler->model->catalogue, &compiler->model->warnings,
                             compiler->err);
}

static axil_status apply_globals(const ax_compiler *compiler, const ax_mechanism_spec *spec)
{
    ax_catalogue *catalogue = &compiler->model->catalogue;
    ax_mechanism *mechanism = ax_catalogue_find(catalogue, spec->mechanism);
    if (mechanism)
        return ax_set_globals(mechanism, spec->parameters, &catalogue->arena, compiler->err);
    return ax_unknown_name(compiler->err, "globals", spec->mechanism, "mechanism", spec->mechanism,
                           ax_nearest_mechanism(catalogue, spec->mechanism, AX_ALL_KINDS));
}

axil_status ax_load_mechanisms(ax_compiler *compiler, const axil_model_options *options)
{
    AX_TRY(load_catalogue(compiler, options));
    for (int32_t i = 0; i < compiler->description->n_globals; i++)
        AX_TRY(apply_globals(compiler, &compiler->description->globals[i]));
    return ax_fill_variants(compiler);
}

static axil_status compare_tabulated(const ax_compiler *compiler, const ax_instances *first,
                                     const ax_instances *other)
{
    const ax_mechanism *mechanism = first->mechanism;
    for (int32_t p = 0; compiler->model->run.use_tables && p < mechanism->n_parameters; p++) {
        ax_values values = other->parameters[p];
        if (mechanism->parameters[p].is_tabulated &&
            (values.each || values.all != ax_value_at(first->parameters[p], 0)))
            AX_TRY(ax_warn(&compiler->model->warnings, compiler->err,
                           "%s: a TABLE in %s reads %s, which differs between instances. NEURON "
                           "may build that table from one instance's value, and then gives other "
                           "results; with \"tables\": false the two agree",
                           compiler->description->origin, mechanism->name,
                           mechanism->parameters[p].name));
    }
    return AXIL_OK;
}

/* A fit is made for the values that all instances share and, where they differ, for the default. */
static void choose_fit_parameters(const ax_instances *instances, bool is_first)
{
    const ax_mechanism *mechanism = instances->mechanism;
    for (int32_t p = 0; mechanism->n_fitted > 0 && p < mechanism->n_parameters; p++) {
        ax_values values = instances->parameters[p];
        bool is_shared = !values.each && (is_first || values.all == mechanism->fit_parameters[p]);
        mechanism->fit_parameters[p] =
            is_shared ? values.all : mechanism->parameters[p].default_value;
    }
}

/* `first` holds, by id, the first instances met. */
static axil_status survey_type(const ax_compiler *compiler, const ax_cell_type *type,
                               const ax_instances **first)
{
    for (int32_t i = 0; i < type->lowered.n_mechanisms; i++) {
        const ax_instances *instances = &type->lowered.mechanisms[i];
        int32_t id = instances->mechanism->id;
        choose_fit_parameters(instances, !first[id]);
        if (!first[id])
            first[id] = instances;
        AX_TRY(compare_tabulated(compiler, first[id], instances));
    }
    return AXIL_OK;
}

axil_status ax_find_used_mechanisms(ax_compiler *compiler)
{
    axil_model *model = compiler->model;
    int32_t count = model->catalogue.n_mechanisms;
    const ax_instances **first = AX_NEW(&compiler->scratch, const ax_instances *, count);
    const ax_mechanism **used = AX_NEW(&model->arena, const ax_mechanism *, count);
    if (!first || !used)
        return ax_out_of_memory(compiler->err);
    for (int32_t i = 0; i < model->n_populations; i++) {
        const ax_population *population = &model->populations[i];
        for (int32_t k = 0; k < AX_MIN(population->n_cell_types, population->count); k++)
            AX_TRY(survey_type(compiler, ax_type_of(model, population, k), first));
    }
    for (int32_t id = 0; id < count; id++)
        used[id] = first[id] ? first[id]->mechanism : NULL;
    model->used_mechanisms = used;
    return AXIL_OK;
}
