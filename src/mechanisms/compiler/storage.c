/* A variable needs a column only if some phase reads what an earlier one left. The others are
 * scratch, however they were declared, and those that users can record are outputs. */
#include "mechanisms/compiler/program.h"

typedef struct liveness {
    ax_program *program;
    ax_storage *needs; /* By node. */
    ax_ids pending[AX_STORED + 1];
} liveness;

bool ax_is_recordable(const ax_symbol *symbol)
{
    return symbol->kind == AX_NAMES_VARIABLE && symbol->is_range && !symbol->special &&
           (symbol->is_assigned || symbol->index < 0);
}

/* INITIAL also writes every default. */
static bool stores(const ax_program *program, int phase, int32_t slot)
{
    const ax_phase_code *code = &program->phases[phase];
    if (!code->exit || program->lowering.symbols->owners.items[slot]->is_in_memory)
        return false;
    return code->exit[slot] != code->entry[slot] ||
           (phase == AX_INITIAL &&
            ax_op_of(program->lowering.graph, code->exit[slot]) != AX_OP_LOAD);
}

static void keep_slot(liveness *live, int32_t slot, ax_storage storage)
{
    ax_program *program = live->program;
    if (program->storage[slot] >= storage)
        return;
    program->storage[slot] = storage;
    for (int phase = 0; phase < AX_N_PHASES; phase++)
        if (stores(program, phase, slot))
            AX_APPEND(program->lowering.unit, live->pending[storage],
                      program->phases[phase].exit[slot]);
}

/* Only pure nodes can wait under a test for recording. */
static void propagate(liveness *live)
{
    ax_graph *graph = live->program->lowering.graph;
    for (;;) {
        ax_storage level = live->pending[AX_STORED].count ? AX_STORED : AX_STORED_IF_RECORDED;
        if (live->pending[level].count == 0)
            return;
        ax_id id = live->pending[level].items[--live->pending[level].count];
        ax_node node = ax_node_of(graph, id);
        if (ax_operations[node.op].kind >= AX_PINNED)
            level = AX_STORED;
        if (live->needs[id] >= level)
            continue;
        live->needs[id] = level;
        ax_list_needs(graph, id, &live->pending[level]);
        if (node.op == AX_OP_LOAD)
            keep_slot(live, node.index, level);
    }
}

static void find_storage(ax_program *program)
{
    ax_lowering *l = &program->lowering;
    liveness live = {program, AX_SCRATCH(l->unit, ax_storage, l->graph->nodes.count), {{0}}};
    program->storage = AX_SCRATCH(l->unit, ax_storage, l->symbols->owners.count);
    for (int phase = 0; phase < AX_N_PHASES; phase++)
        for (int32_t i = 0; i < program->phases[phase].effects.count; i++)
            AX_APPEND(l->unit, live.pending[AX_STORED], program->phases[phase].effects.items[i]);
    for (int32_t slot = 0; slot < l->symbols->owners.count; slot++) {
        const ax_symbol *symbol = l->symbols->owners.items[slot];
        if (symbol->is_in_memory || (symbol->is_state && !symbol->special))
            keep_slot(&live, slot, AX_STORED);
        else if (ax_is_recordable(symbol))
            keep_slot(&live, slot, AX_STORED_IF_RECORDED);
    }
    for (int32_t i = 0; i < l->symbols->diffusing.count; i++) {
        ax_diffusing_state diffusing = l->symbols->diffusing.items[i];
        for (int32_t k = 0; k < ax_slot_count(diffusing.state); k++) {
            keep_slot(&live, diffusing.volume->slot + k, AX_STORED);
            keep_slot(&live, diffusing.rate->slot + k, AX_STORED);
        }
    }
    propagate(&live);
}

static void number_columns(ax_program *program)
{
    const ax_lowering *l = &program->lowering;
    program->columns = AX_SCRATCH(l->unit, int32_t, l->symbols->owners.count);
    for (int32_t slot = 0; slot < l->symbols->owners.count; slot++) {
        const ax_symbol *symbol = l->symbols->owners.items[slot];
        if (program->storage[slot] == AX_STORED_IF_RECORDED)
            program->columns[slot] = program->n_outputs++;
        if (program->storage[slot] != AX_STORED)
            continue;
        program->columns[slot] = program->n_states++;
        if (symbol->is_global && symbol->is_assigned && slot == symbol->slot)
            ax_warn_at(l->unit, symbol->place,
                       "%s keeps its value from one call to the next; NEURON shares it among all "
                       "instances, and Axil gives each its own",
                       symbol->name);
    }
}

static ax_graph *cut_kernel(ax_program *program, int phase)
{
    ax_lowering *l = &program->lowering;
    ax_ids roots = program->phases[phase].effects;
    for (int32_t slot = 0; slot < l->symbols->owners.count; slot++) {
        if (program->storage[slot] == AX_UNSTORED || !stores(program, phase, slot))
            continue;
        ax_node store = {
            .op = AX_OP_STORE, .index = slot, .operands = {program->phases[phase].exit[slot]}};
        AX_APPEND(l->unit, roots, ax_make(l->graph, store));
    }
    /* A target needs its kernel even if events change nothing. */
    bool is_needed = roots.count > 0 || (phase == AX_RECEIVE && program->phases[phase].exit);
    return is_needed ? ax_extract(l->graph, roots.items, roots.count) : NULL;
}

void ax_choose_storage(ax_program *program)
{
    find_storage(program);
    number_columns(program);
    for (int phase = 0; phase < AX_N_PHASES; phase++)
        program->kernels[phase] = cut_kernel(program, phase);
}
