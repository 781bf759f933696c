#include "engine/access/variables.h"

#include <inttypes.h>
#include <math.h>

#include "engine/access/transfer.h"
#include "engine/model/bounds.h"
#include "engine/simulation/instruments.h"

enum { PLACE_BYTES = 256 };

/* One call of axil_sim_get or axil_sim_set. */
typedef struct request {
    axil_sim *sim;
    ax_selector *selector;
    bool is_setting;
    ax_choice choice;
    bool has_states;              /* Live values that are no parameters. */
    bool has_factors, has_values; /* Parameters that follow waveforms, and all else. */
    axil_error **err;
} request;

static void survey_slots(request *call, const ax_slots *slots)
{
    for (const ax_slot *slot = slots->items; slot < slots->items + slots->count; slot++) {
        call->choice.has_live |= ax_is_live(slot);
        call->has_states |= ax_is_live(slot) && slot->constant.kind == AX_UNCHANGING;
        call->has_factors |= slots->are_factors;
        call->has_values |= !slots->are_factors;
    }
}

static axil_status choose_global(request *call)
{
    ax_slots *slots = AX_NEW(&call->selector->arena, ax_slots, 1);
    ax_chosen_cell *chosen = AX_NEW(&call->selector->arena, ax_chosen_cell, 1);
    if (!slots || !chosen)
        return ax_out_of_memory(call->err);
    chosen->slots = slots;
    call->choice = (ax_choice){.n_cells = 1, .cells = chosen, .n_values = 1};
    return ax_find_global_slot(call->selector, slots, call->err);
}

static axil_status choose_cells(request *call)
{
    ax_selector *selector = call->selector;
    const axil_model *model = call->sim->model;
    const ax_population *population = &model->populations[selector->population];
    ax_slots *of_type = AX_NEW(&selector->arena, ax_slots, population->n_cell_types);
    ax_choice *choice = &call->choice;
    choice->cells =
        AX_NEW(&selector->arena, ax_chosen_cell, (int64_t)selector->n_cells * selector->n_copies);
    if (!of_type || !choice->cells)
        return ax_out_of_memory(call->err);
    for (int32_t i = 0; selector->n_copies > 0 && i < selector->n_cells; i++) {
        ax_cell_ref cell = ax_selected_cell(selector, i, 0);
        ax_slots *slots = &of_type[cell.index % population->n_cell_types];
        if (!slots->items) {
            AX_TRY(ax_find_slots(model, selector, ax_type_of_cell(model, cell), call->is_setting,
                                 slots, call->err));
            survey_slots(call, slots);
        }
        for (int32_t k = 0; k < selector->n_copies; k++) {
            cell.copy = ax_selected_copy(selector, k);
            ax_cell_place place = ax_place_of_cell(call->sim, cell);
            if (place.group != AX_ELSEWHERE)
                choice->cells[choice->n_cells++] =
                    (ax_chosen_cell){cell, place, slots, choice->n_values + k, selector->n_copies};
        }
        choice->n_values += (int64_t)slots->count * selector->n_copies;
    }
    return call->has_factors && call->has_values ? ax_refuse_partly_played(selector, call->err)
                                                 : AXIL_OK;
}

static axil_status choose(request *call)
{
    ax_selector *selector = call->selector;
    if (selector->kind == AX_SELECTS_GLOBAL)
        return choose_global(call);
    const ax_population *population = &call->sim->model->populations[selector->population];
    if (population->n_cell_types == 0)
        return ax_refuse_selector(
            call->err, "population: \"%s\" holds given spike trains, which have no variables",
            population->name);
    if (!selector->variable && !selector->of)
        selector->variable = "v";
    return choose_cells(call);
}

static axil_status check_not_failed(const request *call)
{
    if (!call->sim->needs_reset)
        return AXIL_OK;
    return ax_refuse_selector(
        call->err, "variable: \"%s\" has no value, as the simulation has failed; reset it first",
        call->selector->variable);
}

/* A back end may store more outputs than are recorded, but which depends on how cells are grouped.
 */
static axil_status check_recorded(const request *call, const ax_chosen_cell *chosen)
{
    const ax_slots *slots = chosen->slots;
    if (!slots->is_output || slots->count == 0)
        return AXIL_OK;
    const ax_cell_type *type = ax_type_of_cell(call->sim->model, chosen->cell);
    ax_observable output = slots->items[0].live;
    bool *is_recorded =
        AX_NEW(&call->selector->arena, bool, type->lowered.mechanisms[output.mechanism].count);
    if (!is_recorded)
        return ax_out_of_memory(call->err);
    const ax_group *group = &call->sim->groups[chosen->place.group];
    for (int32_t list = 0; list < ax_count_probe_lists(group); list++) {
        ax_probe_span own = ax_probes_in_cell(group, list, chosen->place.index);
        for (const ax_probe *probe = own.first; probe != own.end; probe++)
            if (probe->observable.mechanism == output.mechanism &&
                probe->observable.column == output.column)
                is_recorded[probe->observable.index] = true;
    }
    for (int32_t i = 0; i < slots->count; i++) {
        if (is_recorded[slots->items[i].live.index])
            continue;
        char place[PLACE_BYTES];
        ax_name_slot(call->selector, type, slots, i, place, sizeof place);
        return ax_refuse_selector(
            call->err,
            "variable: \"%s\" is not stored at %s in cell %d; record it there to read it",
            call->selector->variable, place, chosen->cell.index);
    }
    return AXIL_OK;
}

static void read_constants(const axil_sim *sim, const ax_chosen_cell *chosen, double *values)
{
    for (int32_t i = 0; i < chosen->slots->count; i++) {
        const ax_slot *slot = &chosen->slots->items[i];
        values[ax_position_of_slot(chosen, i)] =
            slot->constant.kind == AX_UNCHANGING
                ? slot->live.value
                : ax_get_constant(sim, chosen->cell, slot->constant);
    }
}

static axil_status check_getting(request *call)
{
    AX_TRY(choose(call));
    for (int64_t i = 0; i < call->choice.n_cells; i++)
        AX_TRY(check_recorded(call, &call->choice.cells[i]));
    return call->choice.has_live ? check_not_failed(call) : AXIL_OK;
}

axil_status ax_get_variables(axil_sim *sim, ax_selector *selector, double *values, int64_t capacity,
                             int64_t *count, axil_error **err)
{
    request call = {.sim = sim, .selector = selector, .err = err};
    ax_choice *choice = &call.choice;
    AX_TRY(ax_ranks_agree(sim->ranks, check_getting(&call), err));
    *count = choice->n_values;
    if (capacity < *count || *count == 0)
        return AXIL_OK;
    ax_blank_values(sim, values, *count);
    for (int64_t i = 0; i < choice->n_cells; i++)
        read_constants(sim, &choice->cells[i], values);
    if (choice->has_live)
        AX_TRY(ax_apply_changes(sim, err));
    axil_status status = choice->has_live ? ax_read_live(sim, choice, values, err) : AXIL_OK;
    return ax_merge_values(sim, status, values, *count, err);
}

static axil_status refuse_value(const request *call, double value, int64_t position,
                                const char *expected)
{
    return ax_fail(call->err, AXIL_E_INPUT, "value %" PRId64 " for \"%s\" is %g; expected %s",
                   position, call->selector->variable, isnan(value) ? NAN : value, expected);
}

static axil_status check_range(const request *call, ax_value_range range, double value,
                               int64_t position)
{
    const char *expected = ax_what_range_expects(range, value, call->sim->settings.v_limit_mV);
    return expected ? refuse_value(call, value, position, expected) : AXIL_OK;
}

static axil_status check_values(const request *call, const ax_chosen_cell *chosen, ax_values values)
{
    const ax_slots *slots = chosen->slots;
    for (int32_t i = 0; i < slots->count; i++) {
        const ax_slot *slot = &slots->items[i];
        double value = ax_given_value(values, ax_position_of_slot(chosen, i));
        AX_TRY(check_range(call, slots->range, value,
                           values.each ? ax_position_of_slot(chosen, i) : 0));
        double others =
            slot->is_shared
                ? ax_get_constant(call->sim, chosen->cell, slot->constant)
                : ax_given_value(values, ax_position_of_slot(chosen, slot->first_alike));
        if (value == others)
            continue;
        char place[PLACE_BYTES];
        ax_name_slot(call->selector, ax_type_of_cell(call->sim->model, chosen->cell), slots, i,
                     place, sizeof place);
        return ax_fail(call->err, AXIL_E_INPUT,
                       "\"%s\" cannot be %g at %s in cell %d, which is merged with a synapse where "
                       "it is %g; set run.merge_synapses to false",
                       call->selector->variable, value, place, chosen->cell.index, others);
    }
    return AXIL_OK;
}

static axil_status check_bounds(const request *call, const ax_chosen_cell *chosen, ax_values values)
{
    const axil_model *model = call->sim->model;
    const ax_slots *slots = chosen->slots;
    if (slots->count == 0 || slots->items[0].constant.kind != AX_PARAMETER)
        return AXIL_OK;
    ax_bound bound =
        ax_bound_of(model, ax_type_of_cell(model, chosen->cell), slots->items[0].constant);
    for (int32_t i = 0; bound.partner >= 0 && i < slots->count; i++) {
        int64_t position = ax_position_of_slot(chosen, i);
        double value = ax_given_value(values, position);
        double limit = ax_get_constant(call->sim, chosen->cell,
                                       ax_partner_of(bound, slots->items[i].constant));
        char expected[AX_BOUND_PHRASE_BYTES];
        if (ax_breaks_bound(bound, value, limit, expected))
            return refuse_value(call, value, values.each ? position : 0, expected);
    }
    return AXIL_OK;
}

static axil_status write_constants(const request *call, const ax_chosen_cell *chosen,
                                   ax_values values)
{
    for (int32_t i = 0; i < chosen->slots->count; i++) {
        ax_constant constant = chosen->slots->items[i].constant;
        /* Adding zero turns -0 into 0, as reading a model file does. */
        double value = ax_given_value(values, ax_position_of_slot(chosen, i)) + 0.0;
        if (constant.kind != AX_UNCHANGING)
            AX_TRY(ax_set_constant(call->sim, chosen->cell, constant, value, call->err));
    }
    return AXIL_OK;
}

static axil_status write_states(request *call, ax_values values)
{
    axil_sim *sim = call->sim;
    /* A parameter that lives on as a state starts from its new value anyway. */
    if (!call->has_states && (sim->needs_reset || ax_would_initialise(sim)))
        return AXIL_OK;
    AX_TRY(ax_apply_changes(sim, call->err));
    sim->changes.has_set_state = sim->changes.has_stale_sample = true;
    axil_status status =
        ax_ranks_agree(sim->ranks, ax_write_live(sim, &call->choice, values, call->err), call->err);
    sim->needs_reset |= status != AXIL_OK;
    return status;
}

static axil_status check_setting(request *call, ax_values given, int64_t count)
{
    const ax_choice *choice = &call->choice;
    AX_TRY(choose(call));
    if (count != 1 && count != choice->n_values)
        return ax_fail(
            call->err, AXIL_E_INPUT,
            "there are %" PRId64 " values for \"%s\"; expected %" PRId64 ", or one for all", count,
            call->selector->variable ? call->selector->variable : "", choice->n_values);
    for (int64_t i = 0; i < choice->n_cells; i++) {
        AX_TRY(check_values(call, &choice->cells[i], given));
        AX_TRY(check_bounds(call, &choice->cells[i], given));
    }
    return call->has_states ? check_not_failed(call) : AXIL_OK;
}

axil_status ax_set_variables(axil_sim *sim, ax_selector *selector, const double *values,
                             int64_t count, axil_error **err)
{
    request call = {.sim = sim, .selector = selector, .is_setting = true, .err = err};
    const ax_choice *choice = &call.choice;
    ax_values given = count == 1 ? (ax_values){.all = values[0]} : (ax_values){.each = values};
    AX_TRY(ax_ranks_agree(sim->ranks, check_setting(&call, given, count), err));
    axil_status status = AXIL_OK;
    for (int64_t i = 0; status == AXIL_OK && i < choice->n_cells; i++)
        status = write_constants(&call, &choice->cells[i], given);
    AX_TRY(ax_agree_on_changes(sim, status, err));
    return choice->has_live ? write_states(&call, given) : AXIL_OK;
}
