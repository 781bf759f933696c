/* Lowers each phase, and finds the variables that keep the value that INITIAL gave them.
 *
 * That search is optimistic: it takes every value known before the run to be fixed, and starts
 * again without those that some phase then changes. */
#include <string.h>

#include "mechanisms/compiler/playing.h"
#include "mechanisms/compiler/program.h"
#include "mechanisms/compiler/solvers.h"

static const ax_block_kind block_of_phase[AX_N_PHASES] = {
    [AX_BEFORE_INITIAL] = AX_BLOCK_BEFORE_INITIAL,
    [AX_INITIAL] = AX_BLOCK_INITIAL,
    [AX_CONNECT] = AX_BLOCK_NET_RECEIVE,
    [AX_AFTER_INITIAL] = AX_BLOCK_AFTER_INITIAL,
    [AX_RECEIVE] = AX_BLOCK_NET_RECEIVE,
    [AX_WATCH] = AX_BLOCK_NET_RECEIVE,
    [AX_BEFORE_CURRENTS] = AX_BLOCK_BEFORE_BREAKPOINT,
    [AX_CURRENTS] = AX_BLOCK_BREAKPOINT,
    [AX_ADVANCE] = AX_BLOCK_BREAKPOINT,
    [AX_AFTER_ADVANCE] = AX_BLOCK_AFTER_SOLVE,
    [AX_BEFORE_STEP] = AX_BLOCK_BEFORE_STEP,
};

static ax_id supplied_value(ax_lowering *l, const ax_symbol *symbol)
{
    bool is_in_piece = l->unit->options.exact_timing && l->phase > AX_RECEIVE;
    switch (symbol->special) {
    case AX_IS_VOLTAGE:
        return ax_leaf(l->graph, AX_OP_VOLTAGE, 0);
    case AX_IS_ION_VALUE:
        return ax_leaf(l->graph, AX_OP_LINK, ax_link_to(l, symbol, symbol->ion_value));
    case AX_IS_TIME:
        if (l->phase <= AX_AFTER_INITIAL)
            return AX_ZERO;
        return ax_leaf(l->graph, is_in_piece ? AX_OP_PIECE_TIME : AX_OP_TIME, 0);
    case AX_IS_DT:
        return ax_leaf(l->graph, is_in_piece ? AX_OP_PIECE_LENGTH : AX_OP_DT, 0);
    case AX_IS_CELSIUS:
        return ax_leaf(l->graph, AX_OP_CELSIUS, 0);
    default: /* Reading the others goes round the slots. */
        return AX_ZERO;
    }
}

static ax_id entry_value(ax_program *program, int32_t slot)
{
    ax_lowering *l = &program->lowering;
    const ax_symbol *symbol = l->symbols->owners.items[slot];
    if (symbol->kind == AX_NAMES_LOCAL || symbol->is_in_memory)
        return AX_ZERO;
    if (symbol->special)
        return supplied_value(l, symbol);
    const ax_phase_code *before = &program->phases[AX_BEFORE_INITIAL];
    bool is_untouched =
        l->phase == AX_BEFORE_INITIAL ||
        (l->phase == AX_INITIAL && (!before->exit || before->exit[slot] == before->entry[slot]));
    if (is_untouched || !symbol->is_assigned)
        return ax_default_value(l, slot);
    return program->fixed[slot] ? program->fixed[slot] : ax_leaf(l->graph, AX_OP_LOAD, slot);
}

static void set_element(ax_lowering *l, const ax_symbol *array, ax_id index, ax_id value)
{
    ax_add_effect(l, (ax_node){.op = AX_OP_SET_ELEMENT,
                               .index = array->slot,
                               .operands = {l->guard, index, value}});
}

/* Counts in the array's first slot, which has no other use. */
static ax_id fill_element(ax_lowering *l, const void *code)
{
    const ax_symbol *array = code;
    ax_id *counter = &l->values[array->slot];
    set_element(l, array, *counter, ax_default_value(l, array->slot));
    *counter = ax_plus(l->graph, *counter, AX_ONE);
    return ax_below(l->graph, *counter, ax_number(l->graph, array->n_elements));
}

static void fill_arrays(ax_lowering *l)
{
    for (int32_t slot = 0; slot < l->symbols->owners.count; slot++) {
        const ax_symbol *array = l->symbols->owners.items[slot];
        if (!array->is_in_memory)
            continue;
        if (array->index >= 0) {
            ax_id index = ax_number(l->graph, slot - array->slot);
            set_element(l, array, index, ax_default_value(l, slot));
        } else if (slot == array->slot) {
            ax_lower_loop(l, AX_TRUE, (ax_loop){fill_element, array, INT32_MAX, AX_NO_FAULT});
            l->values[slot] = AX_ZERO;
        }
    }
}

typedef AX_LIST(const ax_statement *) statement_list;

static void find_statements(ax_unit *unit, const ax_statement *list, ax_statement_kind kind,
                            statement_list *found)
{
    for (const ax_statement *statement = list; statement; statement = statement->next) {
        if (statement->kind == kind)
            AX_APPEND(unit, *found, statement);
        find_statements(unit, statement->body, kind, found);
        find_statements(unit, statement->otherwise, kind, found);
    }
}

/* NEURON takes each SOLVE out of BREAKPOINT, even from under an `if`. The rest of the block
 * follows them if the mechanism has no current. */
static void lower_advance(ax_lowering *l)
{
    statement_list solves = {0};
    for (const ax_code_block *block = l->unit->syntax->blocks; block; block = block->next)
        if (block->kind == AX_BLOCK_BREAKPOINT)
            find_statements(l->unit, block->body, AX_DO_SOLVE, &solves);
    ax_id dt = *ax_dt(l);
    for (int32_t i = 0; i < solves.count; i++)
        if (l->unit->options.crank_nicolson && ax_solves_half_steps(solves.items[i]))
            *ax_dt(l) = ax_times(l->graph, dt, ax_number(l->graph, 0.5));
    for (int32_t i = 0; i < solves.count; i++)
        ax_solve(l, solves.items[i]);
    if (!l->symbols->has_currents)
        ax_run_blocks(l, AX_BLOCK_BREAKPOINT);
}

static void lower_connect(ax_lowering *l, const ax_routine *receive)
{
    statement_list initials = {0};
    find_statements(l->unit, receive->block->body, AX_DO_INITIAL, &initials);
    for (int32_t i = 0; i < initials.count; i++)
        ax_run(l, receive, initials.items[i]->body, NULL);
}

static void lower_code(ax_lowering *l)
{
    bool is_first =
        l->phase == (l->symbols->blocks[AX_BLOCK_BEFORE_INITIAL] ? AX_BEFORE_INITIAL : AX_INITIAL);
    ax_lower_plays(l, is_first);
    if (is_first) {
        fill_arrays(l);
        ax_run_blocks(l, AX_BLOCK_CONSTRUCTOR);
    }
    if (l->phase == AX_CONNECT)
        lower_connect(l, l->symbols->blocks[AX_BLOCK_NET_RECEIVE]);
    else if (l->phase == AX_WATCH)
        ax_check_watches(l);
    else if (l->phase == AX_CURRENTS)
        ax_lower_currents(l);
    else if (l->phase == AX_ADVANCE)
        lower_advance(l);
    else
        ax_run_blocks(l, block_of_phase[l->phase]);
    if (l->phase == AX_INITIAL)
        ax_build_remaining_tables(l);
}

static bool has_code(const ax_symbols *symbols, ax_phase phase)
{
    bool is_artificial = !symbols->voltage;
    if (phase == AX_CURRENTS && !symbols->has_currents)
        return false;
    if (is_artificial && (phase == AX_CURRENTS || phase == AX_ADVANCE))
        return false;
    return phase == AX_INITIAL || symbols->blocks[block_of_phase[phase]] ||
           ax_plays_in(symbols, phase);
}

/* A reversal potential that is only written goes out even where this phase left it alone. */
static void write_back(ax_lowering *l, const ax_id *entry)
{
    for (int32_t i = 0; i < l->symbols->named.count; i++) {
        const ax_symbol *symbol = l->symbols->named.items[i];
        if (!symbol->is_ion_written || symbol->ion_value == AX_CURRENT)
            continue;
        bool is_due = !symbol->special && l->phase != AX_CONNECT && l->phase != AX_WATCH;
        if (l->values[symbol->slot] != entry[symbol->slot] || is_due)
            ax_add_effect(l, (ax_node){.op = AX_OP_SET_LINK,
                                       .index = ax_link_to(l, symbol, symbol->ion_value),
                                       .operands = {l->values[symbol->slot]}});
    }
    const ax_symbol *voltage = l->symbols->voltage;
    if (l->phase == AX_RECEIVE && voltage && l->values[voltage->slot] != entry[voltage->slot])
        ax_add_effect(l,
                      (ax_node){.op = AX_OP_SET_VOLTAGE, .operands = {l->values[voltage->slot]}});
}

static void lower_phase(ax_program *program, ax_phase phase)
{
    ax_lowering *l = &program->lowering;
    if (!has_code(l->symbols, phase))
        return;
    l->phase = phase;
    l->effects = (ax_ids){0};
    for (int32_t slot = 0; slot < l->symbols->owners.count; slot++)
        l->values[slot] = entry_value(program, slot);
    const ax_id *entry = ax_save_values(l);
    lower_code(l);
    write_back(l, entry);
    program->phases[phase] = (ax_phase_code){l->effects, entry, ax_save_values(l)};
}

static void guess_fixed_values(ax_program *program, const bool *changes)
{
    ax_lowering *l = &program->lowering;
    for (int32_t slot = 0; slot < l->symbols->owners.count; slot++) {
        ax_id value = program->phases[AX_INITIAL].exit[slot];
        bool is_known = !ax_varies(l->graph, value) && !l->symbols->owners.items[slot]->is_state;
        program->fixed[slot] = is_known && !changes[slot] ? value : 0;
        l->is_written[slot] = false;
    }
}

/* True if a guess was wrong. A RANGE variable that is written at all may be a POINTER's target, as
 * when one mechanism clears a sum that others add to. */
static bool find_changes(ax_program *program, bool *changes)
{
    const ax_lowering *l = &program->lowering;
    bool found = false;
    for (int32_t slot = 0; slot < l->symbols->owners.count; slot++) {
        const ax_symbol *symbol = l->symbols->owners.items[slot];
        if (!program->fixed[slot] || symbol->special)
            continue;
        changes[slot] = symbol->is_range && l->is_written[slot];
        for (int phase = AX_INITIAL + 1; phase < AX_N_PHASES; phase++) {
            const ax_phase_code *code = &program->phases[phase];
            changes[slot] |= code->exit && code->exit[slot] != code->entry[slot];
        }
        found |= changes[slot];
    }
    return found;
}

static void begin_attempt(ax_program *program)
{
    ax_lowering *l = &program->lowering;
    ax_clear_graph(l->graph);
    /* The value of `secondorder`, so that the method alone never renumbers a kernel's nodes. */
    (void)ax_number(l->graph, 2);
    l->guard = l->condition = AX_TRUE;
    l->must_restart = false;
    l->tables.count = 0;
    memset(program->phases, 0, sizeof program->phases);
    memset(program->fixed, 0, (size_t)l->symbols->owners.count * sizeof *program->fixed);
}

void ax_lower_program(ax_program *program, ax_symbols *symbols)
{
    ax_unit *unit = symbols->unit;
    int32_t n_slots = symbols->owners.count;
    program->lowering = (ax_lowering){.unit = unit,
                                      .symbols = symbols,
                                      .graph = ax_new_graph(unit),
                                      .values = AX_SCRATCH(unit, ax_id, n_slots),
                                      .is_written = AX_SCRATCH(unit, bool, n_slots),
                                      .unrolled_passes = 1};
    program->fixed = AX_SCRATCH(unit, ax_id, n_slots);
    bool *changes = AX_SCRATCH(unit, bool, n_slots);
    do {
        begin_attempt(program);
        for (int phase = 0; phase < AX_N_PHASES; phase++) {
            lower_phase(program, (ax_phase)phase);
            if (phase == AX_INITIAL)
                guess_fixed_values(program, changes);
        }
    } while (program->lowering.must_restart || find_changes(program, changes));
}
