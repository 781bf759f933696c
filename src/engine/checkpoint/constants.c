/* The parameters, globals, capacitances and initial ion values that differ from the model's. */
#include <string.h>

#include "engine/checkpoint/layout.h"
#include "engine/model/bounds.h"

enum { NO_CELL = -1 };

/* Calls `visit` for each of them. It may set the one that it is given. */
typedef struct survey {
    const axil_sim *sim;
    void (*visit)(struct survey *walk, ax_cell_ref cell, ax_constant constant);
    ax_output *out;

    axil_sim *reverted;
    axil_status status;
    axil_error **err;
} survey;

static void survey_column(survey *walk, ax_cell_ref cell, ax_constant constant, int32_t count)
{
    for (constant.index = 0; constant.index < count; constant.index++)
        if (ax_get_constant(walk->sim, cell, constant) !=
            ax_model_constant(walk->sim->model, cell, constant))
            walk->visit(walk, cell, constant);
}

static void survey_globals(survey *walk)
{
    const ax_catalogue *catalogue = &walk->sim->model->catalogue;
    for (int32_t id = 0; id < catalogue->n_mechanisms; id++)
        for (int32_t k = 0; k < catalogue->mechanisms[id]->n_globals; k++)
            survey_column(walk, (ax_cell_ref){0}, (ax_constant){AX_GLOBAL, id, k, 0}, 1);
}

static void survey_parameters(survey *walk, ax_cell_ref cell, const ax_own_cell *own)
{
    const ax_cell_type *type = ax_variant_of_cell(walk->sim->model, cell);
    for (int32_t m = 0; m < type->lowered.n_mechanisms; m++) {
        const ax_instances *models = &type->lowered.mechanisms[m];
        const ax_mechanism *mechanism = models->mechanism;
        for (int32_t p = 0; !mechanism->is_leak && p < mechanism->n_parameters; p++)
            if (own->lowered->mechanisms[m].parameters[p].each != models->parameters[p].each)
                survey_column(walk, cell, (ax_constant){AX_PARAMETER, mechanism->id, p, 0},
                              models->count);
    }
    for (int32_t i = 0; own->leak_parameters && i < type->membrane->n_leaks; i++) {
        const ax_mechanism *leak = type->membrane->leaks[i].mechanism;
        for (int32_t p = 0; own->leak_parameters[i] && p < leak->n_parameters; p++)
            if (own->leak_parameters[i][p])
                survey_column(walk, cell, (ax_constant){AX_PARAMETER, leak->id, p, 0},
                              type->lowered.n_nodes);
    }
}

static void survey_cell(survey *walk, int32_t serial)
{
    const ax_own_cell *own = walk->sim->changes.cells[serial];
    ax_cell_ref cell = ax_cell_of_serial(walk->sim->model, serial);
    const ax_lowered_cell *models = &ax_variant_of_cell(walk->sim->model, cell)->lowered;
    if (own->cm_uF_per_cm2)
        survey_column(walk, cell, (ax_constant){.kind = AX_CM}, models->n_nodes);
    /* Concentrations first, since a reversal potential may follow from them. */
    for (int32_t f = walk->sim->settings.n_fields - 1; f >= 0; f--)
        if (own->lowered->fields[f].initial.each != models->fields[f].initial.each)
            survey_column(walk, cell, (ax_constant){AX_ION_VALUE, .column = f}, models->n_nodes);
    survey_parameters(walk, cell, own);
}

/* A rank changes only its own cells. */
static void survey_cells(survey *walk)
{
    const axil_sim *sim = walk->sim;
    for (int32_t serial = 0; sim->changes.cells && serial < ax_count_serials(sim->model); serial++)
        if (sim->changes.cells[serial])
            survey_cell(walk, serial);
}

static void save_constant(survey *walk, ax_cell_ref cell, ax_constant constant)
{
    const axil_model *model = walk->sim->model;
    ax_output *out = walk->out;
    ax_begin_record(out, AX_CONSTANT_SECTION);
    ax_put_int(out, constant.kind == AX_GLOBAL ? NO_CELL : ax_serial_of_cell(model, cell));
    if (constant.kind == AX_GLOBAL || constant.kind == AX_PARAMETER) {
        const ax_mechanism *owner = model->catalogue.mechanisms[constant.mechanism_id];
        const ax_parameter *list = constant.kind == AX_GLOBAL ? owner->globals : owner->parameters;
        ax_put_text(out, ax_unique_name(owner));
        ax_put_text(out, list[constant.column].name);
    } else {
        ax_put_text(out, "");
        ax_put_text(out, constant.kind == AX_CM
                             ? "cm"
                             : ax_name_of_field(&model->catalogue, constant.column));
    }
    ax_put_int(out, constant.index);
    ax_put_number(out, ax_get_constant(walk->sim, cell, constant));
}

void ax_save_constants(const axil_sim *sim, ax_output *out)
{
    survey walk = {.sim = sim, .visit = save_constant, .out = out};
    if (ax_rank_index(sim->ranks) == 0)
        survey_globals(&walk);
    survey_cells(&walk);
}

static void revert_constant(survey *walk, ax_cell_ref cell, ax_constant constant)
{
    if (walk->status == AXIL_OK)
        walk->status =
            ax_set_constant(walk->reverted, cell, constant,
                            ax_model_constant(walk->sim->model, cell, constant), walk->err);
}

axil_status ax_revert_constants(axil_sim *sim, axil_error **err)
{
    survey walk = {.sim = sim, .visit = revert_constant, .reverted = sim, .err = err};
    survey_globals(&walk);
    survey_cells(&walk);
    return walk.status;
}

static int32_t require_parameter(const ax_parameter *list, int32_t count, const char *name,
                                 ax_cursor *from)
{
    for (int32_t p = 0; p < count; p++)
        if (list[p].role == AX_GIVEN && strcmp(list[p].name, name) == 0)
            return p;
    ax_require(from, false);
    return 0;
}

static axil_status take_instance(const ax_resume *resume, ax_cell_ref cell, ax_cursor *from,
                                 ax_constant *constant)
{
    const ax_saved_type *type = ax_saved_type_of(resume, cell);
    for (const ax_saved_block *block = type->blocks; block < type->blocks + type->n_blocks;
         block++) {
        if (block->mechanism->id != constant->mechanism_id || block->ours == AX_UNMATCHED)
            continue;
        int32_t saved = ax_take_int(from, 0, block->count - 1);
        if (block->regrouped[saved] && !from->is_spoilt)
            return ax_refuse_regrouping(resume, cell, block->regrouped[saved],
                                        "a parameter that was set");
        constant->index = block->our_instance[saved];
        ax_require(from, constant->index != AX_UNMATCHED);
        return AXIL_OK;
    }
    ax_require(from, false);
    return AXIL_OK;
}

static axil_status take_in_cell(const ax_resume *resume, ax_cell_ref cell, const char *owner,
                                const char *name, ax_cursor *from, ax_constant *constant)
{
    const axil_model *model = resume->sim->model;
    const ax_cell_type *type = ax_type_of_cell(model, cell);
    if (*owner) {
        const ax_mechanism *mechanism = ax_require_mechanism(model, owner, from);
        if (!mechanism)
            return AXIL_OK;
        *constant = (ax_constant){
            AX_PARAMETER, mechanism->id,
            require_parameter(mechanism->parameters, mechanism->n_parameters, name, from), 0};
        if (!mechanism->is_leak)
            return take_instance(resume, cell, from, constant);
        ax_require(from, ax_find_leak(type->membrane, mechanism->id) >= 0);
    } else if (strcmp(name, "cm") == 0) {
        *constant = (ax_constant){.kind = AX_CM};
    } else {
        *constant = (ax_constant){AX_ION_VALUE, .column = ax_require_field(model, name, from)};
    }
    constant->index = ax_take_int(from, 0, type->lowered.n_nodes - 1);
    return AXIL_OK;
}

static ax_constant take_global(const axil_model *model, const char *owner, const char *name,
                               ax_cursor *from)
{
    const ax_mechanism *mechanism = ax_require_mechanism(model, owner, from);
    ax_take_int(from, 0, 0);
    if (!mechanism)
        return (ax_constant){0};
    return (ax_constant){AX_GLOBAL, mechanism->id,
                         require_parameter(mechanism->globals, mechanism->n_globals, name, from),
                         0};
}

static bool is_varied(const axil_model *model, ax_cell_ref cell, ax_constant constant)
{
    const ax_variant *variant = ax_find_variant(model, ax_type_of_cell(model, cell), 0);
    return variant && ax_is_claimed(variant->varied, constant);
}

/* A value that was set on the unvaried model has not yet met a bound that varies. */
static axil_status check_varied_bound(const ax_resume *resume, ax_cell_ref cell,
                                      ax_constant constant, double value)
{
    const axil_model *model = resume->sim->model;
    ax_bound bound = ax_bound_of(model, ax_type_of_cell(model, cell), constant);
    ax_constant partner = ax_partner_of(bound, constant);
    if (bound.partner < 0 || !is_varied(model, cell, partner))
        return AXIL_OK;
    for (cell.copy = 0; cell.copy < model->n_copies; cell.copy++) {
        char expected[AX_BOUND_PHRASE_BYTES];
        if (ax_breaks_bound(bound, value, ax_model_constant(model, cell, partner), expected))
            return ax_fail(resume->err, AXIL_E_INPUT,
                           "%s was set to %g in cell %d of \"%s\"; copy %d expects %s",
                           bound.mechanism->parameters[constant.column].name, value, cell.index,
                           model->populations[cell.population].name, cell.copy, expected);
    }
    return AXIL_OK;
}

static axil_status restore_constant(ax_resume *resume, ax_cursor *from, void *context)
{
    (void)context;
    const axil_model *model = resume->sim->model;
    ax_saved_serial saved = ax_take_serial(resume, from, NO_CELL, model->n_cells);
    int32_t number = saved.number;
    const char *owner = ax_take_text(from);
    const char *name = ax_take_text(from);
    ax_cell_ref cell = number == NO_CELL ? (ax_cell_ref){0} : ax_cell_of_number(model, number);
    ax_constant constant = {0};
    if (number == NO_CELL)
        constant = take_global(model, owner, name, from);
    else
        AX_TRY(take_in_cell(resume, cell, owner, name, from, &constant));
    double value = ax_take_number(from);
    bool branches = number != NO_CELL && ax_is_branching(resume);
    if (from->is_spoilt || (branches && is_varied(model, cell, constant)))
        return AXIL_OK;
    if (!resume->applies)
        return branches ? check_varied_bound(resume, cell, constant, value) : AXIL_OK;
    if (number == NO_CELL)
        return ax_set_constant(resume->sim, cell, constant, value, resume->err);
    for (cell.copy = saved.first_copy; cell.copy < saved.end_copy; cell.copy++)
        if (ax_place_of_cell(resume->sim, cell).group != AX_ELSEWHERE)
            AX_TRY(ax_set_constant(resume->sim, cell, constant, value, resume->err));
    return AXIL_OK;
}

axil_status ax_restore_constants(ax_resume *resume)
{
    return ax_read_records(resume, AX_CONSTANT_SECTION, restore_constant, NULL);
}
