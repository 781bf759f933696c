/* Turns records and POINTERs into constants and observables. They are resolved before mechanisms
 * and ions are lowered, since what they name decides which instances and fields exist, and are
 * bound afterwards. */
#include "engine/model/draft.h"

void ax_observe_reference(ax_draft *cell, const ax_reference *reference, bool is_pointed_to)
{
    ax_observable observable = reference->observable;
    if (reference->instance)
        reference->instance->is_observed = true;
    if (observable.mechanism == AX_FIELD)
        ax_observe_field(cell, observable.column, observable.index, is_pointed_to);
}

/* NULL if a POINTER may write it. */
static const char *why_read_only(const ax_draft *cell, const ax_reference *reference)
{
    ax_observable observable = reference->observable;
    if (observable.mechanism == AX_VOLTAGE)
        return "is a voltage, which only the cable's solution sets";
    if (observable.mechanism == AX_FIXED_VALUE)
        return "is a constant";
    if (observable.mechanism == AX_FIELD &&
        ax_is_set_by_nernst(cell, observable.column, observable.index))
        return "follows Nernst's equation there";
    return reference->is_fixed ? "is one that its own mechanism relies on never to change" : NULL;
}

static axil_status refuse_unset(const ax_draft *cell, const ax_mechanism *mechanism,
                                const ax_draft_instance *instance, const char *pointer)
{
    static const char example[] = "{\"at\": \"soma(0.5)\", \"variable\": \"v\"}";
    if (mechanism->is_point)
        return ax_fail(cell->err, AXIL_E_INPUT,
                       "%s.set: the POINTER %s of %s is not set; add, for example, \"%s\": %s",
                       cell->labels[instance->label].spec->where, pointer, mechanism->name, pointer,
                       example);
    const ax_section *shape = &cell->sections[instance->segment.section].shape;
    return ax_fail(cell->err, AXIL_E_INPUT,
                   "%s.paint: the POINTER %s of %s is not set in %s[%d]; add, for example, \"%s\": "
                   "%s to its parameters",
                   cell->spec->where, pointer, mechanism->name, shape->region, shape->index,
                   pointer, example);
}

static axil_status resolve_pointer(ax_draft *cell, const ax_mechanism *mechanism,
                                   const ax_draft_instance *instance, int32_t index,
                                   ax_reference *out)
{
    const ax_pointer *pointer = &mechanism->pointers[index];
    const ax_setting *setting = instance->values[mechanism->n_parameters + index].setting;
    if (!setting) {
        out->observable.mechanism = AX_FIXED_VALUE;
        return pointer->is_read || pointer->is_written
                   ? refuse_unset(cell, mechanism, instance, pointer->name)
                   : AXIL_OK;
    }
    AX_TRY(ax_find_variable(cell, setting->variable, instance, out));
    const char *why = pointer->is_written ? why_read_only(cell, out) : NULL;
    if (why)
        return ax_fail(cell->err, AXIL_E_INPUT,
                       "%s: %s writes to its POINTER %s, but \"%s\" %s; aim it at a state or a "
                       "concentration",
                       setting->variable->where, mechanism->name, pointer->name,
                       setting->variable->name, why);
    ax_observe_reference(cell, out, true);
    if (pointer->is_written && out->observable.mechanism == AX_FIELD)
        ax_note_written_pointee(cell, out->observable.column, out->observable.index);
    return AXIL_OK;
}

static axil_status resolve_pointers(ax_draft *cell, const ax_mechanism *mechanism)
{
    ax_draft_mechanism *use = &cell->mechanisms[mechanism->id];
    if (mechanism->n_pointers == 0 || use->n_instances == 0)
        return AXIL_OK;
    ax_reference *next = use->pointees =
        AX_NEW(&cell->scratch, ax_reference, (int64_t)use->n_instances * mechanism->n_pointers);
    if (!next)
        return ax_out_of_memory(cell->err);
    for (int32_t i = 0; i < use->n_instances; i++) {
        for (int32_t p = 0; p < mechanism->n_pointers; p++)
            AX_TRY(resolve_pointer(cell, mechanism, &use->instances[i], p, next++));
    }
    return AXIL_OK;
}

axil_status ax_resolve_references(ax_draft *cell)
{
    for (int32_t id = 0; id < cell->catalogue->n_mechanisms; id++)
        AX_TRY(resolve_pointers(cell, cell->catalogue->mechanisms[id]));
    for (int32_t i = 0; i < cell->n_records; i++) {
        ax_draft_record *record = &cell->records[i];
        AX_TRY(ax_find_variable(cell, &record->spec->variable, NULL, &record->reference));
        ax_observe_reference(cell, &record->reference, false);
    }
    return AXIL_OK;
}

ax_observable ax_bind_reference(const ax_draft *cell, const ax_reference *reference)
{
    const ax_lowered_cell *lowered = &cell->type->lowered;
    ax_observable observable = reference->observable;
    if (reference->instance) {
        const ax_instances *instances = cell->mechanisms[observable.mechanism].lowered;
        observable.mechanism = (int32_t)(instances - lowered->mechanisms);
        observable.index = reference->instance->lowered;
    } else if (observable.mechanism == AX_FIELD && !lowered->fields[observable.column].is_live) {
        double value = ax_value_at(lowered->fields[observable.column].initial, observable.index);
        observable = (ax_observable){.mechanism = AX_FIXED_VALUE, .value = value};
    }
    return observable;
}

static ax_constant constant_of(const ax_draft *cell, const ax_reference *reference)
{
    ax_observable observable = reference->observable;
    if (observable.mechanism == AX_FIELD)
        return (ax_constant){AX_ION_VALUE, .column = observable.column, .index = observable.index};
    ax_constant constant = reference->constant;
    if (constant.kind == AX_PARAMETER)
        constant.index = cell->catalogue->mechanisms[constant.mechanism_id]->is_leak
                             ? reference->holder->node
                             : reference->holder->lowered;
    return constant;
}

/* Returns how many there are, and lists them unless `out` is NULL. */
static int64_t list_constant_pointers(const ax_draft *cell, ax_constant_pointer *out)
{
    int64_t count = 0;
    for (int32_t id = 0; id < cell->catalogue->n_mechanisms; id++) {
        const ax_draft_mechanism *use = &cell->mechanisms[id];
        if (!use->pointees || !use->lowered)
            continue;
        int64_t n_pointers = use->lowered->mechanism->n_pointers;
        for (int64_t i = 0; i < use->n_instances * n_pointers; i++) {
            const ax_draft_instance *instance = &use->instances[i / n_pointers];
            if (!instance->is_kept || use->pointees[i].constant.kind == AX_UNCHANGING)
                continue;
            if (out)
                out[count] = (ax_constant_pointer){
                    .constant = constant_of(cell, &use->pointees[i]),
                    .mechanism = (int32_t)(use->lowered - cell->type->lowered.mechanisms),
                    .pointee = instance->lowered * n_pointers + i % n_pointers};
            count++;
        }
    }
    return count;
}

axil_status ax_keep_constant_pointers(const ax_draft *cell, ax_membrane *out)
{
    ax_constant_pointer *pointers =
        AX_NEW(cell->kept, ax_constant_pointer, list_constant_pointers(cell, NULL));
    if (!pointers)
        return ax_out_of_memory(cell->err);
    out->n_constant_pointers = list_constant_pointers(cell, pointers);
    out->constant_pointers = pointers;
    return AXIL_OK;
}

static axil_status bind_pointers(const ax_draft *cell, const ax_draft_mechanism *use)
{
    int32_t n_pointers = use->lowered->mechanism->n_pointers;
    ax_observable *next = AX_NEW(cell->kept, ax_observable, (int64_t)use->n_kept * n_pointers);
    if (!next)
        return ax_out_of_memory(cell->err);
    use->lowered->pointees = next;
    for (int64_t i = 0; i < use->n_instances; i++) {
        for (int32_t p = 0; use->instances[i].is_kept && p < n_pointers; p++)
            *next++ = ax_bind_reference(cell, &use->pointees[i * n_pointers + p]);
    }
    return AXIL_OK;
}

axil_status ax_bind_references(const ax_draft *cell)
{
    for (int32_t i = 0; i < cell->n_records; i++) {
        ax_trace *trace = cell->records[i].trace;
        trace->observable = ax_bind_reference(cell, &cell->records[i].reference);
        trace->unit = cell->records[i].reference.unit;
        trace->is_constant = trace->observable.mechanism == AX_FIXED_VALUE;
        trace->constant = trace->observable.value;
        trace->source = constant_of(cell, &cell->records[i].reference);
    }
    for (int32_t id = 0; id < cell->catalogue->n_mechanisms; id++) {
        const ax_draft_mechanism *use = &cell->mechanisms[id];
        if (use->pointees && use->lowered)
            AX_TRY(bind_pointers(cell, use));
    }
    return AXIL_OK;
}
