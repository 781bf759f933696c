/* Makes symbols of a file's declarations, as tolerantly as NEURON does. */
#include <string.h>

#include "mechanisms/compiler/symbols.h"

/* The variable of that name, which is made if there is none. */
static ax_symbol *variable_named(ax_symbols *symbols, const char *name, ax_place place)
{
    ax_symbol *symbol = ax_find_symbol(symbols, name);
    if (symbol)
        return symbol;
    symbol = ax_publish_symbol(symbols, ax_new_symbol(symbols, AX_NAMES_VARIABLE, name, place));
    return ax_give_slots(symbols, symbol, 0);
}

static ax_symbol *declare_special(ax_symbols *symbols, const char *name, ax_special special)
{
    ax_symbol *symbol = variable_named(symbols, name, symbols->unit->place);
    symbol->special = special;
    return symbol;
}

static void declare_specials(ax_symbols *symbols)
{
    symbols->time = declare_special(symbols, "t", AX_IS_TIME);
    symbols->dt = declare_special(symbols, "dt", AX_IS_DT);
    declare_special(symbols, "celsius", AX_IS_CELSIUS);
    if (symbols->unit->syntax->kind == AX_ARTIFICIAL_CELL)
        return;
    symbols->voltage = declare_special(symbols, "v", AX_IS_VOLTAGE);
    declare_special(symbols, "diam", AX_IS_DIAMETER);
    declare_special(symbols, "area", AX_IS_AREA);
}

static void declare_handles(ax_symbols *symbols)
{
    ax_unit *unit = symbols->unit;
    for (const ax_declaration *name = unit->syntax->pointers; name; name = name->next) {
        ax_symbol *pointer = ax_new_symbol(symbols, AX_NAMES_POINTER, name->name, name->place);
        ax_publish_symbol(symbols, pointer)->index = symbols->pointers.count;
        AX_APPEND(unit, symbols->pointers, (ax_pointer){.name = ax_keep_text(unit, name->name)});
    }
    for (const ax_declaration *name = unit->syntax->randoms; name; name = name->next)
        ax_publish_symbol(symbols, ax_new_stream(symbols, name->name, name->place));
}

/* NEURON enforces no limits in angle brackets, so only those of built-in mechanisms count. */
static ax_value_range range_of(const ax_declaration *name)
{
    if (name->low > 0)
        return name->high == 1 ? AX_FRACTION : AX_ABOVE_ZERO;
    return name->low == 0 ? AX_ZERO_OR_MORE : AX_ANY_FINITE;
}

/* `like` says what kind of variables these are. */
static void declare_variables(ax_symbols *symbols, const ax_declaration *list, ax_symbol like)
{
    for (const ax_declaration *name = list; name; name = name->next) {
        const ax_symbol *known = ax_find_symbol(symbols, name->name);
        if (known && (known->special || known->kind == AX_NAMES_POINTER)) {
            if (name->n_elements > 0 || (like.is_state && known->kind != AX_NAMES_POINTER))
                ax_reject(symbols->unit, name->place, "%s cannot be %s", name->name,
                          like.is_state ? "a STATE" : "an array");
            continue;
        }
        ax_symbol *symbol = ax_new_symbol(symbols, AX_NAMES_VARIABLE, name->name, name->place);
        symbol->is_parameter = like.is_parameter;
        symbol->is_state = symbol->is_range = symbol->is_assigned = like.is_state;
        symbol->is_constant = like.is_constant;
        symbol->is_global = like.is_global;
        symbol->unit = name->unit;
        symbol->value = name->has_value ? name->value : 0;
        symbol->range = symbols->unit->options.is_builtin ? range_of(name) : AX_ANY_FINITE;
        ax_give_slots(symbols, symbol, name->n_elements);
        if (known && list == symbols->unit->syntax->locals)
            AX_APPEND(symbols->unit, symbols->masks, symbol);
        else
            ax_publish_symbol(symbols, symbol);
    }
}

static ax_ion_value ion_value_named(ax_unit *unit, const char *ion, const ax_declaration *name)
{
    const char *names[AX_SLOPE] = {ax_join(unit, "e", ion), ax_join(unit, ion, "i"),
                                   ax_join(unit, ion, "o"), ax_join(unit, "i", ion)};
    for (int value = 0; value < AX_SLOPE; value++)
        if (strcmp(name->name, names[value]) == 0)
            return (ax_ion_value)value;
    ax_reject(unit, name->place, "%s is not a value of the ion %s; expected %s, %s, %s or %s",
              name->name, ion, names[0], names[1], names[2], names[3]);
}

static ax_symbol *scalar_named(ax_symbols *symbols, const ax_declaration *name)
{
    ax_symbol *symbol = variable_named(symbols, name->name, name->place);
    if (symbol->kind != AX_NAMES_VARIABLE || symbol->n_elements > 0 ||
        (symbol->special && symbol->special != AX_IS_ION_VALUE))
        ax_reject(symbols->unit, name->place, "%s must be a plain variable to be listed here",
                  name->name);
    return symbol;
}

static void declare_current(ax_symbols *symbols, ax_symbol *current, int sign)
{
    current->current_sign = sign;
    current->is_range = true;
    current->is_global = false;
    symbols->has_currents = true;
}

static void declare_ion_values(ax_symbols *symbols, const ax_declaration *list, bool are_written)
{
    int32_t ion = symbols->ions.count - 1;
    ax_ion_use *use = &symbols->ions.items[ion];
    for (const ax_declaration *name = list; name; name = name->next) {
        ax_ion_value value = ion_value_named(symbols->unit, use->name, name);
        ax_symbol *symbol = scalar_named(symbols, name);
        symbol->ion = ion;
        symbol->ion_value = value;
        symbol->is_global = false;
        *(are_written ? &use->writes : &use->reads) |= 1U << value;
        *(are_written ? &symbol->is_ion_written : &symbol->is_ion_read) = true;
        /* NEURON fetches a concentration even where it is only written. */
        if (!are_written || value == AX_INSIDE || value == AX_OUTSIDE)
            symbol->special = AX_IS_ION_VALUE;
        if (are_written && value == AX_CURRENT)
            declare_current(symbols, symbol, 1);
    }
}

static void declare_ions(ax_symbols *symbols)
{
    ax_unit *unit = symbols->unit;
    for (const ax_ion_statement *ion = unit->syntax->ions; ion; ion = ion->next) {
        if (unit->syntax->kind == AX_ARTIFICIAL_CELL)
            ax_reject(unit, ion->place, "an ARTIFICIAL_CELL has no membrane, and so no ions");
        AX_APPEND(unit, symbols->ions,
                  (ax_ion_use){.name = ax_keep_text(unit, ion->name), .valence = ion->valence});
        declare_ion_values(symbols, ion->reads, false);
        declare_ion_values(symbols, ion->writes, true);
    }
}

static void declare_scope(ax_symbols *symbols, const ax_declaration *list, bool is_range)
{
    for (const ax_declaration *name = list; name; name = name->next) {
        /* Files list names that they never declare, and even those of their functions. */
        const ax_symbol *known = ax_find_symbol(symbols, name->name);
        if (known && known->kind != AX_NAMES_VARIABLE)
            continue;
        const ax_symbol *state = known ? NULL : ax_state_started_by(symbols, name->name);
        ax_symbol *symbol = state ? ax_declare_start(symbols, state, name->name)
                                  : variable_named(symbols, name->name, name->place);
        /* NEURON gives scripts no such variable. */
        if (!known && !state)
            continue;
        symbol->is_listed = true;
        symbol->is_range |= is_range;
        symbol->is_global = !symbol->is_range && !symbol->special;
    }
}

void ax_declare_routine(ax_symbols *symbols, const ax_code_block *block)
{
    ax_unit *unit = symbols->unit;
    bool is_curve = block->kind == AX_BLOCK_FUNCTION_TABLE;
    ax_symbol *symbol = ax_new_symbol(symbols, is_curve ? AX_NAMES_CURVE : AX_NAMES_ROUTINE,
                                      block->name, block->place);
    ax_routine *routine = symbol->routine = AX_SCRATCH(unit, ax_routine, 1);
    routine->block = block;
    for (const ax_declaration *name = block->arguments; name; name = name->next)
        routine->n_arguments++;
    if (block->kind >= AX_BLOCK_FUNCTION)
        ax_publish_symbol(symbols, symbol);
    else if (!symbols->blocks[block->kind])
        symbols->blocks[block->kind] = routine;
    else if (block->kind == AX_BLOCK_NET_RECEIVE)
        ax_reject(unit, block->place, "there is another NET_RECEIVE block, at %s:%d",
                  symbols->blocks[block->kind]->block->place.source->path,
                  symbols->blocks[block->kind]->block->place.line);
    if (!is_curve) {
        AX_APPEND(unit, symbols->routines, symbol);
        return;
    }
    symbol->index = symbols->curves.count;
    AX_APPEND(
        unit, symbols->curves,
        (ax_curve){.name = ax_keep_text(unit, block->name), .n_arguments = routine->n_arguments});
}

/* One of NEURON's own settings, unless the file has taken its name. */
static void declare_switch(ax_symbols *symbols, const char *name, double value)
{
    if (ax_find_symbol(symbols, name))
        return;
    ax_symbol *setting = variable_named(symbols, name, symbols->unit->place);
    setting->is_constant = true;
    setting->value = value;
}

void ax_declare(ax_symbols *symbols)
{
    const ax_syntax *syntax = symbols->unit->syntax;
    symbols->is_threadsafe = syntax->says_threadsafe || !(syntax->has_verbatim || syntax->pointers);
    declare_specials(symbols);
    declare_handles(symbols);
    declare_variables(symbols, syntax->parameters,
                      (ax_symbol){.is_parameter = true, .is_global = true});
    declare_variables(symbols, syntax->states, (ax_symbol){.is_state = true});
    declare_variables(symbols, syntax->assigned, (ax_symbol){0});
    declare_variables(symbols, syntax->constants,
                      (ax_symbol){.is_constant = true, .is_global = true});
    declare_variables(symbols, syntax->locals, (ax_symbol){.is_constant = true, .is_global = true});
    for (const ax_code_block *block = syntax->blocks; block; block = block->next)
        ax_declare_routine(symbols, block);
    declare_ions(symbols);
    for (const ax_declaration *name = syntax->nonspecific_currents; name; name = name->next)
        declare_current(symbols, scalar_named(symbols, name), 1);
    for (const ax_declaration *name = syntax->electrode_currents; name; name = name->next)
        declare_current(symbols, scalar_named(symbols, name), -1);
    declare_scope(symbols, syntax->range, true);
    declare_scope(symbols, syntax->global, false);
    declare_switch(symbols, "secondorder", symbols->unit->options.crank_nicolson ? 2 : 0);
    declare_switch(symbols, "cvode_active_", 0);
}

const ax_symbol *ax_state_started_by(const ax_symbols *symbols, const char *name)
{
    size_t length = strlen(name);
    if (length < 2 || name[length - 1] != '0')
        return NULL;
    char *stem = memcpy(AX_SCRATCH(symbols->unit, char, (int64_t)length), name, length - 1);
    const ax_symbol *state = ax_find_symbol(symbols, stem);
    return state && state->is_state ? state : NULL;
}

ax_symbol *ax_declare_start(ax_symbols *symbols, const ax_symbol *state, const char *name)
{
    ax_symbol *start = variable_named(symbols, name, state->place);
    start->is_parameter = start->is_global = true;
    start->value = state->value;
    return start;
}

/* Scripts may set whatever the NEURON block lists, but it is pointless where the code does. */
static bool can_be_set(const ax_symbol *symbol)
{
    return symbol->kind == AX_NAMES_VARIABLE && !symbol->special && !symbol->is_constant &&
           (symbol->is_parameter || (symbol->is_listed && !symbol->is_assigned));
}

static void list_parameters(ax_symbols *symbols)
{
    ax_unit *unit = symbols->unit;
    for (int32_t i = 0; i < symbols->named.count; i++) {
        ax_symbol *symbol = symbols->named.items[i];
        if (!can_be_set(symbol))
            continue;
        symbol->index = symbol->is_global ? symbols->globals.count : symbols->parameters.count;
        for (int32_t k = 0; k < ax_slot_count(symbol); k++) {
            ax_parameter parameter = {.name = ax_keep_text(unit, ax_element_name(unit, symbol, k)),
                                      .unit = ax_keep_text(unit, symbol->unit),
                                      .default_value = symbol->value,
                                      .range = symbol->range};
            /* A keyword in Python, where NEURON renames it. */
            if (strcmp(parameter.name, "del") == 0 && !ax_find_symbol(symbols, "delay"))
                parameter.name = "delay", parameter.alias = "del";
            if (symbol->is_global)
                AX_APPEND(unit, symbols->globals, parameter);
            else
                AX_APPEND(unit, symbols->parameters, parameter);
        }
    }
}

static bool may_change(const ax_symbol *symbol)
{
    return symbol->kind == AX_NAMES_VARIABLE && !symbol->is_in_memory &&
           (symbol->is_assigned || (symbol->special && symbol->special <= AX_IS_DT));
}

/* With exact timing a table follows dt, whether or not it DEPENDs on that. */
static void add_table_memories(ax_symbols *symbols)
{
    for (int32_t slot = 0; slot < symbols->owners.count; slot++)
        if (may_change(symbols->owners.items[slot]) &&
            !(symbols->unit->options.exact_timing && slot == symbols->dt->slot))
            AX_APPEND(symbols->unit, symbols->tabled_slots, slot);
    for (int32_t i = 0; i < symbols->routines.count; i++) {
        ax_routine *routine = symbols->routines.items[i]->routine;
        if (!routine->is_reached || !symbols->unit->options.use_tables)
            routine->table = NULL;
        if (!routine->table)
            continue;
        routine->captured = ax_new_slot(symbols, AX_NAMES_VARIABLE);
        for (int32_t k = 0; k < symbols->tabled_slots.count; k++)
            ax_new_slot(symbols, AX_NAMES_VARIABLE);
    }
}

/* A nameless variable of a state's shape. */
static ax_symbol *new_companion(ax_symbols *symbols, const ax_symbol *state)
{
    ax_symbol *companion = ax_new_symbol(symbols, AX_NAMES_VARIABLE, NULL, state->place);
    companion->is_assigned = true;
    return ax_give_slots(symbols, companion, state->n_elements);
}

void ax_finish_symbols(ax_symbols *symbols)
{
    list_parameters(symbols);
    add_table_memories(symbols);
    symbols->old_stream = ax_new_stream(symbols, "", symbols->unit->place);
    for (int32_t i = 0; i < symbols->named.count; i++) {
        ax_symbol *state = symbols->named.items[i];
        if (state->is_state) {
            state->derivative = new_companion(symbols, state);
            state->residual = new_companion(symbols, state);
        }
    }
    for (int32_t i = 0; i < symbols->diffusing.count; i++) {
        ax_diffusing_state *diffusing = &symbols->diffusing.items[i];
        diffusing->volume = new_companion(symbols, diffusing->state);
        diffusing->rate = new_companion(symbols, diffusing->state);
    }
    for (int32_t i = 0; i < symbols->watches.count; i++) {
        ax_watch *watch = &symbols->watches.items[i];
        watch->is_active = ax_new_slot(symbols, AX_NAMES_VARIABLE);
        watch->was_above = ax_new_slot(symbols, AX_NAMES_VARIABLE);
        watch->flag = ax_new_slot(symbols, AX_NAMES_VARIABLE);
        if (symbols->unit->options.exact_timing)
            watch->last_excess = ax_new_slot(symbols, AX_NAMES_VARIABLE);
    }
}
