/* Makes a cell type's variants with the very edits that axil_sim_set would make, and so with the
 * bits of a model that is written with those values. */
#include <stdlib.h>
#include <string.h>

#include "engine/access/sections.h"
#include "engine/access/slots.h"
#include "engine/ensemble/ensemble.h"
#include "engine/model/bounds.h"
#include "engine/model/editor.h"

static const ax_label *find_label(const ax_cell_type *type, const char *name)
{
    int32_t found =
        name ? ax_names_find(AX_NAMES(type->naming->labels, type->naming->n_labels), name) : -1;
    return found >= 0 ? &type->naming->labels[found] : NULL;
}

static bool has_region(const ax_cell_type *type, ax_region_spec region)
{
    for (int32_t i = 0; region.count > 0 && i < type->naming->n_sections; i++)
        if (strcmp(region.names[0].region, "all") == 0 ||
            strcmp(region.names[0].region, type->naming->sections[i].region) == 0)
            return true;
    return false;
}

/* A selector's message begins with its own name and key, which the model file does not have. */
static axil_status blame_variation(const ax_variation *variation, axil_status status,
                                   axil_error **err)
{
    if (status != AXIL_E_INPUT || !err)
        return status;
    axil_error *cause = *err;
    const char *text = axil_error_message(cause);
    for (int i = 0; i < 2 && strstr(text, ": "); i++)
        text = strstr(text, ": ") + 2;
    ax_set_error(err, "%s: %s", variation->where, text);
    axil_error_destroy(cause);
    return status;
}

/* Where a label and a region have one name, the label comes first if it has the parameter. */
static axil_status find_varied_slots(const axil_model *model, const ax_cell_type *type,
                                     const ax_variation *variation, ax_selector *selector,
                                     ax_slots *out, axil_error **err)
{
    const ax_label *label = find_label(type, variation->place);
    if (label && !label->mechanism && strcmp(variation->variable, "threshold") == 0)
        return ax_fail(err, AXIL_E_INPUT,
                       "%s: a detector's threshold is the same in all copies; to compare "
                       "thresholds, place a detector for each",
                       variation->where);
    selector->variable = variation->variable;
    selector->site = -1;
    selector->of = variation->place;
    selector->on = (ax_region_spec){0};
    if (has_region(type, variation->region)) {
        if (label && label->mechanism &&
            ax_find_slots(model, selector, type, true, out, NULL) == AXIL_OK)
            return AXIL_OK;
        selector->of = NULL;
        selector->on = variation->region;
    }
    return blame_variation(variation, ax_find_slots(model, selector, type, true, out, err), err);
}

/* A concentration that changes still has an initial value. */
static axil_status check_slots(const ax_variation *variation, const ax_slots *slots,
                               axil_error **err)
{
    for (ax_slot *slot = slots->items; slot < slots->items + slots->count; slot++) {
        if (slot->live.mechanism == AX_FIELD)
            *slot = (ax_slot){
                .live.mechanism = AX_FIXED_VALUE,
                .constant = {AX_ION_VALUE, .column = slot->live.column, .index = slot->live.index}};
        if (slot->constant.kind == AX_UNCHANGING)
            return ax_fail(err, AXIL_E_INPUT, "%s: \"%s\" is a state; expected a parameter",
                           variation->where, variation->variable);
    }
    return AXIL_OK;
}

static axil_status refuse_value(const ax_variation *variation, int32_t copy, const char *expected,
                                axil_error **err)
{
    return ax_fail(err, AXIL_E_INPUT, "%s[%d]: is %g; expected %s", variation->where, copy,
                   variation->values[copy], expected);
}

static axil_status check_values(const axil_model *model, const ax_variation *variation,
                                const ax_slots *slots, axil_error **err)
{
    for (int32_t copy = 0; copy < model->n_copies; copy++) {
        const char *expected =
            ax_what_range_expects(slots->range, variation->values[copy], model->run.v_limit_mV);
        if (expected)
            return refuse_value(variation, copy, expected, err);
    }
    return AXIL_OK;
}

/* One type's variations, with what they name. */
typedef struct plan {
    axil_model *model;
    const ax_cell_type *type;
    const ax_variation *variations;
    ax_slots *slots; /* For each; none for Ra, which compiling the type has varied. */
    int64_t n_live_values;
    ax_claim *claims;
    int64_t n_claims, claim_capacity;
} plan;

static bool add_claim(plan *all, ax_constant constant, int32_t variation)
{
    if (!AX_RESERVE(all->claims, all->claim_capacity, all->n_claims + 1))
        return false;
    all->claims[all->n_claims++] = (ax_claim){constant, variation};
    return true;
}

static axil_status plan_Ra(plan *all, const ax_variation *variation, int32_t index,
                           ax_selector *selector, axil_error **err)
{
    int32_t n_sections = all->type->naming->n_sections;
    bool *is_selected = AX_NEW(&selector->arena, bool, n_sections);
    if (!is_selected)
        return ax_out_of_memory(err);
    selector->on = variation->region;
    AX_TRY(ax_mark_sections(selector, all->type, is_selected, err));
    for (int32_t i = 0; i < n_sections; i++)
        if (is_selected[i] && !add_claim(all, (ax_constant){AX_UNCHANGING, .index = i}, index))
            return ax_out_of_memory(err);
    return AXIL_OK;
}

static axil_status plan_variation(plan *all, const ax_variation *variation, int32_t index,
                                  ax_selector *selector, axil_error **err)
{
    if (ax_varies_Ra(variation) && has_region(all->type, variation->region))
        return plan_Ra(all, variation, index, selector, err);
    ax_slots *slots = &all->slots[index];
    AX_TRY(find_varied_slots(all->model, all->type, variation, selector, slots, err));
    AX_TRY(check_slots(variation, slots, err));
    AX_TRY(check_values(all->model, variation, slots, err));
    for (int32_t i = 0; i < slots->count; i++) {
        all->n_live_values += ax_is_live(&slots->items[i]);
        if (!add_claim(all, slots->items[i].constant, index))
            return ax_out_of_memory(err);
    }
    return AXIL_OK;
}

/* A search can take memory for the whole cell, of which only the slots are kept. */
static axil_status plan_apart(plan *all, const ax_variation *variation, int32_t index,
                              ax_arena *scratch, axil_error **err)
{
    ax_selector selector = {0};
    axil_status status = plan_variation(all, variation, index, &selector, err);
    ax_slots *slots = &all->slots[index];
    if (status == AXIL_OK && slots->items) {
        slots->items = AX_DUPLICATE(scratch, slots->items, slots->count);
        status = slots->items ? AXIL_OK : ax_out_of_memory(err);
    }
    ax_arena_release(&selector.arena);
    return status;
}

/* With all of a copy's values in place, since a bound may vary too. */
static axil_status check_bounds(const plan *all, const ax_variation *variation,
                                const ax_slots *slots, const ax_variant *variants, axil_error **err)
{
    if (slots->count == 0)
        return AXIL_OK;
    ax_bound bound = ax_bound_of(all->model, all->type, slots->items[0].constant);
    for (int32_t copy = 0; bound.partner >= 0 && copy < all->model->n_copies; copy++) {
        ax_editor reader = {.type = &variants[copy].type};
        for (int32_t i = 0; i < slots->count; i++) {
            double limit =
                ax_read_constant(&reader, ax_partner_of(bound, slots->items[i].constant));
            char expected[AX_BOUND_PHRASE_BYTES];
            if (ax_breaks_bound(bound, variation->values[copy], limit, expected))
                return refuse_value(variation, copy, expected, err);
        }
    }
    return AXIL_OK;
}

static bool apply_variations(const plan *all, const ax_editor *edit, int32_t copy, ax_variant *out)
{
    const ax_slots *slots = all->slots;
    for (const ax_variation *one = all->variations; one; one = one->next, slots++) {
        for (const ax_slot *slot = slots->items; slot && slot < slots->items + slots->count;
             slot++) {
            if (!ax_change_constant(edit, slot->constant, one->values[copy]))
                return false;
            if (ax_is_live(slot))
                out->live_values[out->n_live_values++] =
                    (ax_live_value){slot->live, one->values[copy]};
        }
    }
    return ax_finish_editing(edit);
}

static bool make_variant(const plan *all, int32_t copy, ax_variant *out)
{
    axil_model *model = all->model;
    out->type = *all->type;
    out->live_values = AX_NEW(&model->arena, ax_live_value, all->n_live_values);
    ax_own_cell own = {.lowered = &out->type.lowered};
    ax_editor edit = {model, ax_models_mechanisms(model), &model->arena, all->type, &own};
    if (all->type->axial_uS_of_copy)
        own.lowered->axial_uS = all->type->axial_uS_of_copy + (int64_t)copy * own.lowered->n_nodes;
    if (!out->live_values || !apply_variations(all, &edit, copy, out))
        return false;
    out->has_new_ions = own.has_new_ions;
    out->type.membrane = ax_edited_membrane(&edit);
    return out->type.membrane != NULL;
}

/* Every copy gets the arrays that the first got. */
static axil_status demand_variants(const ax_compiler *compiler, size_t first_bytes)
{
    ax_need need = {AX_IN_MODEL, .count = 1, .things = "varied cell types",
                    .bytes = (double)(sizeof(ax_variant) + first_bytes), .is_for_each_copy = true};
    return ax_demand_memory(compiler, need);
}

static axil_status make_all(const ax_compiler *compiler, plan *all, ax_arena *scratch,
                            const ax_variant **out)
{
    axil_error **err = compiler->err;
    int32_t count = 0;
    for (const ax_variation *one = all->variations; one; one = one->next)
        count++;
    ax_arena *kept = &all->model->arena;
    all->slots = AX_NEW(scratch, ax_slots, count);
    ax_variant *variants = AX_NEW(kept, ax_variant, all->model->n_copies);
    ax_claims *varied = AX_NEW(kept, ax_claims, 1);
    if (!all->slots || !variants || !varied)
        return ax_out_of_memory(err);
    int32_t index = 0;
    for (const ax_variation *one = all->variations; one; one = one->next)
        AX_TRY(plan_apart(all, one, index++, scratch, err));
    *varied = (ax_claims){all->n_claims, AX_DUPLICATE(kept, all->claims, all->n_claims)};
    if (!varied->items)
        return ax_out_of_memory(err);
    AX_TRY(ax_settle_claims(varied, all->variations, err));
    const size_t used_bytes = kept->used_bytes;
    for (int32_t copy = 0; copy < all->model->n_copies; copy++) {
        variants[copy].varied = varied;
        if (!make_variant(all, copy, &variants[copy]))
            return ax_out_of_memory(err);
        if (copy == 0)
            AX_TRY(demand_variants(compiler, kept->used_bytes - used_bytes));
    }
    const ax_slots *slots = all->slots;
    for (const ax_variation *one = all->variations; one; one = one->next)
        AX_TRY(check_bounds(all, one, slots++, variants, err));
    *out = variants;
    return AXIL_OK;
}

axil_status ax_make_variants(const ax_compiler *compiler, int32_t type, const ax_variant **out)
{
    plan all = {.model = compiler->model,
                .type = &compiler->model->cell_types[type],
                .variations = compiler->description->cells[type].variations};
    ax_arena scratch = {0};
    axil_status status = make_all(compiler, &all, &scratch, out);
    free(all.claims);
    ax_arena_release(&scratch);
    return status;
}
