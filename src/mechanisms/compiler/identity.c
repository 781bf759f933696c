/* What a checkpoint knows a mechanism and its columns by. The names are part of that format: they
 * follow from the file alone, and never from how this compiler numbers things. */
#include <stdio.h>

#include "mechanisms/compiler/program.h"
#include "support/digest.h"

/* Those that are not the file's own hold a space. */
typedef struct naming {
    ax_unit *unit;
    const ax_symbols *symbols;
    const char **of_slot;
} naming;

static const char *numbered(ax_unit *unit, const char *before, int number, const char *after)
{
    char digits[16];
    (void)snprintf(digits, sizeof digits, " %d", number);
    return ax_join(unit, ax_join(unit, before, digits), after);
}

static const char *own_name(const naming *names, int32_t slot)
{
    const ax_symbol *symbol = names->symbols->owners.items[slot];
    int32_t element = slot - symbol->slot;
    if (symbol->kind == AX_NAMES_STREAM)
        return numbered(names->unit, ax_join(names->unit, "RANDOM ", symbol->name), element, "");
    const char *name = ax_element_name(names->unit, symbol, element);
    if (ax_find_symbol(names->symbols, symbol->name) == symbol)
        return name;
    return numbered(names->unit, ax_join(names->unit, name, " of line"), symbol->place.line, "");
}

static const char *name_of_slot(const naming *names, int32_t slot)
{
    if (names->of_slot[slot])
        return names->of_slot[slot];
    return names->symbols->owners.items[slot]->name ? own_name(names, slot)
                                                    : numbered(names->unit, "slot", slot, "");
}

static void name_companion(const naming *names, const ax_symbol *companion, const ax_symbol *state,
                           const char *role)
{
    for (int32_t k = 0; k < ax_slot_count(state); k++)
        names->of_slot[companion->slot + k] =
            ax_join(names->unit, role, own_name(names, state->slot + k));
}

static void name_table(const naming *names, const ax_symbol *owner)
{
    const char *table = ax_join(names->unit, "TABLE ", owner->name);
    const char *saw = ax_join(names->unit, table, " saw ");
    const char **captured = names->of_slot + owner->routine->captured;
    captured[0] = table;
    for (int32_t k = 0; k < names->symbols->tabled_slots.count; k++)
        captured[k + 1] =
            ax_join(names->unit, saw, name_of_slot(names, names->symbols->tabled_slots.items[k]));
}

static void name_play(const naming *names, const ax_played_parameter *played)
{
    const char *name = played->symbol->name;
    names->of_slot[played->shown] = ax_join(names->unit, "played ", name);
    if (!played->has_noise)
        return;
    names->of_slot[played->coloured] = ax_join(names->unit, "noise of ", name);
    names->of_slot[played->white] = ax_join(names->unit, "white noise of ", name);
    names->of_slot[played->last_draw] = ax_join(names->unit, "last draw of ", name);
}

static void name_compilers_own(const naming *names)
{
    const ax_symbols *symbols = names->symbols;
    for (int32_t i = 0; i < symbols->named.count; i++) {
        const ax_symbol *state = symbols->named.items[i];
        if (state->is_state) {
            name_companion(names, state->derivative, state, "derivative of ");
            name_companion(names, state->residual, state, "residual of ");
        }
    }
    for (int32_t i = 0; i < symbols->diffusing.count; i++) {
        ax_diffusing_state own = symbols->diffusing.items[i];
        name_companion(names, own.volume, own.state, "volume of ");
        name_companion(names, own.rate, own.state, "diffusion of ");
    }
    for (int32_t i = 0; i < symbols->watches.count; i++) {
        ax_watch watch = symbols->watches.items[i];
        names->of_slot[watch.is_active] = numbered(names->unit, "WATCH", i, " is active");
        names->of_slot[watch.was_above] = numbered(names->unit, "WATCH", i, " held");
        names->of_slot[watch.flag] = numbered(names->unit, "WATCH", i, " flag");
    }
    for (int32_t i = 0; i < symbols->played.count; i++)
        name_play(names, &symbols->played.items[i]);
    for (int32_t i = 0; i < symbols->routines.count; i++)
        if (symbols->routines.items[i]->routine->table)
            name_table(names, symbols->routines.items[i]);
}

static bool is_output(const ax_program *program, int32_t slot)
{
    return program->storage[slot] == AX_STORED_IF_RECORDED;
}

static bool needs_marked(const ax_graph *graph, ax_node node, const bool *marks)
{
    for (int k = 0; k < ax_operations[node.op].n_operands; k++)
        if (marks[node.operands[k]])
            return true;
    return (node.loop && marks[graph->repeats.items[node.loop]]) || marks[node.next];
}

/* Marks the nodes that depend on an output's value from an earlier step. Only a loop leads back to
 * an earlier node, and so takes another sweep. */
static void mark_stale(const ax_program *program, const bool *is_renewed, bool *is_stale)
{
    const ax_graph *graph = program->lowering.graph;
    memset(is_stale, 0, (size_t)graph->nodes.count * sizeof *is_stale);
    for (bool has_grown = true; has_grown;) {
        has_grown = false;
        for (ax_id id = 1; id < graph->nodes.count; id++) {
            ax_node node = ax_node_of(graph, id);
            bool loads_stale =
                node.op == AX_OP_LOAD && is_output(program, node.index) && !is_renewed[node.index];
            if (!is_stale[id] && (loads_stale || needs_marked(graph, node, is_stale)))
                has_grown = is_stale[id] = true;
        }
    }
}

static bool assigns(const ax_program *program, int phase, int32_t slot)
{
    const ax_phase_code *code = &program->phases[phase];
    return code->exit && code->exit[slot] != code->entry[slot];
}

/* By slot: whether each step gives an output a value that owes nothing to earlier outputs. */
static const bool *find_renewed(const ax_program *program)
{
    const ax_lowering *l = &program->lowering;
    bool *is_renewed = AX_SCRATCH(l->unit, bool, l->symbols->owners.count);
    bool *is_stale = AX_SCRATCH(l->unit, bool, l->graph->nodes.count);
    for (int phase = AX_BEFORE_CURRENTS; program->n_outputs > 0 && phase < AX_N_PHASES; phase++) {
        if (!program->phases[phase].exit)
            continue;
        mark_stale(program, is_renewed, is_stale);
        for (int32_t slot = 0; slot < l->symbols->owners.count; slot++)
            if (is_output(program, slot) && assigns(program, phase, slot))
                is_renewed[slot] = !is_stale[program->phases[phase].exit[slot]];
    }
    return is_renewed;
}

static ax_column_life life_of(const ax_program *program, const bool *is_renewed, int32_t slot)
{
    if (!is_output(program, slot))
        return AX_HAS_HISTORY;
    if (is_renewed[slot])
        return AX_RENEWED_EACH_STEP;
    for (int phase = AX_RECEIVE; phase < AX_N_PHASES; phase++)
        if (assigns(program, phase, slot))
            return AX_HAS_HISTORY;
    return AX_SET_AT_START;
}

void ax_identify(const ax_program *program, ax_mechanism *mechanism)
{
    ax_unit *unit = program->lowering.unit;
    const ax_symbols *symbols = program->lowering.symbols;
    naming names = {unit, symbols, AX_SCRATCH(unit, const char *, symbols->owners.count)};
    name_compilers_own(&names);
    const bool *is_renewed = find_renewed(program);
    ax_column_identity *columns =
        AX_KEPT(unit, ax_column_identity, program->n_states + program->n_outputs);
    for (int32_t slot = 0; slot < symbols->owners.count; slot++)
        if (program->storage[slot] != AX_UNSTORED)
            columns[program->columns[slot] + (is_output(program, slot) ? program->n_states : 0)] =
                (ax_column_identity){ax_keep_text(unit, name_of_slot(&names, slot)),
                                     life_of(program, is_renewed, slot)};
    mechanism->columns = columns;
    for (const ax_source *source = unit->syntax->sources; source; source = source->next)
        mechanism->source_digest += ax_digest_text(0, source->text);
}
