/* Makes a cell type's variants with the very edits that axil_sim_set would make, and so with the
 * bits of a model that is written with those values. */
#include <stdlib.h>
#include <string.h>

#include "engine/access/slots.h"
#include "engine/ensemble/ensemble.h"
#include "engine/model/editor.h"

static bool has_label(const ax_cell_type *type, const char *name)
{
    int32_t found = ax_names_find(AX_NAMES(type->naming->labels, type->naming->n_labels), name);
    return found >= 0 && type->naming->labels[found].mechanism;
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
    selector->variable = variation->variable;
    selector->site = -1;
    selector->of = variation->place;
    selector->on = (ax_region_spec){0};
    if (has_region(type, variation->region)) {
        if (has_label(type, variation->place) &&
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

static axil_status check_values(const axil_model *model, const ax_variation *variation,
                                const ax_slots *slots, axil_error **err)
{
    for (int32_t copy = 0; copy < model->n_copies; copy++) {
        const char *expected =
            ax_what_range_expects(slots->range, variation->values[copy], model->run.v_limit_mV);
        if (expected)
            return ax_fail(err, AXIL_E_INPUT, "%s[%d]: is %g; expected %s", variation->where, copy,
                           variation->values[copy], expected);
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
} plan;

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

static axil_status make_all(const ax_compiler *compiler, plan *all, ax_selector *selector,
                            const ax_variant **out)
{
    axil_error **err = compiler->err;
    int32_t count = 0;
    for (const ax_variation *one = all->variations; one; one = one->next)
        count++;
    ax_slots *slots = all->slots = AX_NEW(&selector->arena, ax_slots, count);
    ax_variant *variants = AX_NEW(&all->model->arena, ax_variant, all->model->n_copies);
    if (!slots || !variants)
        return ax_out_of_memory(err);
    for (const ax_variation *one = all->variations; one; one = one->next, slots++) {
        if (ax_varies_Ra(one) && has_region(all->type, one->region))
            continue;
        AX_TRY(find_varied_slots(all->model, all->type, one, selector, slots, err));
        AX_TRY(check_slots(one, slots, err));
        AX_TRY(check_values(all->model, one, slots, err));
        for (int32_t i = 0; i < slots->count; i++)
            all->n_live_values += ax_is_live(&slots->items[i]);
    }
    for (int32_t copy = 0; copy < all->model->n_copies; copy++)
        if (!make_variant(all, copy, &variants[copy]))
            return ax_out_of_memory(err);
    *out = variants;
    return AXIL_OK;
}

axil_status ax_make_variants(const ax_compiler *compiler, int32_t type, const ax_variant **out)
{
    plan all = {.model = compiler->model,
                .type = &compiler->model->cell_types[type],
                .variations = compiler->description->cells[type].variations};
    ax_selector selector = {0};
    axil_status status = make_all(compiler, &all, &selector, out);
    ax_arena_release(&selector.arena);
    return status;
}
