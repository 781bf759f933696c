/* Finds what each name in the code means, and checks that each statement is in its right block. */
#include <string.h>

#include "mechanisms/compiler/functions.h"
#include "support/text.h"

typedef struct binder {
    ax_unit *unit;
    ax_symbols *symbols;
    ax_routine *routine;
    ax_symbol_list scope;          /* Innermost last. */
    AX_LIST(ax_routine *) reached; /* In the order found. */
    bool collects_unknowns, may_break;
} binder;

static void bind_expression(binder *b, ax_expression *expression);
static void bind_statements(binder *b, ax_statement *list);

static void reach(binder *b, ax_routine *routine)
{
    if (routine->is_reached)
        return;
    routine->is_reached = true;
    AX_APPEND(b->unit, b->reached, routine);
}

static ax_symbol *add_local(binder *b, const char *name, ax_place place, int32_t n_elements)
{
    ax_symbol *local = ax_new_symbol(b->symbols, AX_NAMES_LOCAL, name, place);
    AX_APPEND(b->unit, b->scope, local);
    return ax_give_slots(b->symbols, local, n_elements);
}

static void add_locals(binder *b, ax_declaration *names)
{
    for (ax_declaration *name = names; name; name = name->next)
        name->symbol = add_local(b, name->name, name->place, name->n_elements);
}

static void add_connection_values(binder *b, ax_declaration *names, int32_t connection)
{
    int32_t index = 0;
    for (ax_declaration *name = names; name; name = name->next) {
        ax_symbol *value =
            ax_new_symbol(b->symbols, AX_NAMES_CONNECTION_VALUE, name->name, name->place);
        value->slot = connection;
        value->index = index++;
        name->symbol = value;
        AX_APPEND(b->unit, b->scope, value);
    }
    b->symbols->n_connection_values = AX_MAX(b->symbols->n_connection_values, index);
}

static _Noreturn void reject_unknown(binder *b, ax_place place, const char *name, bool is_called)
{
    ax_nearest nearest = {.word = name};
    for (int32_t i = 0; i < b->symbols->named.count; i++)
        if ((b->symbols->named.items[i]->routine != NULL) == is_called)
            ax_nearest_offer(&nearest, b->symbols->named.items[i]->name);
    for (int32_t i = 0; !is_called && i < b->scope.count; i++)
        ax_nearest_offer(&nearest, b->scope.items[i]->name);
    if (is_called)
        ax_offer_functions(&nearest);
    ax_reject(b->unit, place, "%s is %s; the nearest known name is %s", name,
              is_called ? "not defined here, nor a function that Axil has" : "not declared",
              nearest.best ? nearest.best : "none");
}

/* NEURON declares m0, the start of a state m, by itself. */
static ax_symbol *declare_start(binder *b, const ax_expression *name)
{
    const ax_symbol *state = ax_state_started_by(b->symbols, name->name);
    if (!state)
        reject_unknown(b, name->place, name->name, false);
    return ax_declare_start(b->symbols, state, name->name);
}

static ax_symbol *find_variable(binder *b, const ax_expression *name)
{
    ax_spend(b->unit, b->scope.count + b->symbols->masks.count);
    for (int32_t i = b->scope.count - 1; i >= 0 && !name->skips_locals; i--)
        if (strcmp(b->scope.items[i]->name, name->name) == 0)
            return b->scope.items[i];
    for (int32_t i = b->symbols->masks.count - 1; i >= 0; i--) {
        ax_symbol *mask = b->symbols->masks.items[i];
        if (mask->place.offset < name->place.offset && strcmp(mask->name, name->name) == 0)
            return mask;
    }
    ax_symbol *symbol = ax_find_symbol(b->symbols, name->name);
    if (symbol && (symbol->routine || symbol->kind == AX_NAMES_STREAM))
        ax_reject(b->unit, name->place, "%s is not a variable", name->name);
    return symbol ? symbol : declare_start(b, name);
}

static void add_unknown(binder *b, ax_symbol *state)
{
    ax_spend(b->unit, b->routine->unknowns.count);
    for (int32_t i = 0; i < b->routine->unknowns.count; i++)
        if (b->routine->unknowns.items[i] == state)
            return;
    AX_APPEND(b->unit, b->routine->unknowns, state);
}

static void require_block(binder *b, ax_place place, ax_block_kind kind, const char *message)
{
    if (b->routine->block->kind != kind)
        ax_reject(b->unit, place, "%s", message);
}

static ax_symbol *bind_name(binder *b, ax_expression *name)
{
    ax_symbol *symbol = find_variable(b, name);
    if ((name->left != NULL) != (symbol->n_elements > 0))
        ax_reject(b->unit, name->place,
                  name->left ? "%s is not an array" : "%s is an array, and needs an index",
                  name->name);
    bind_expression(b, name->left);
    if (symbol->is_state && b->collects_unknowns && !b->routine->block->solved_for)
        add_unknown(b, symbol);
    if (symbol->kind == AX_NAMES_CONNECTION_VALUE && symbol->index > 0)
        b->symbols->keeps_connections = true;
    if (name->is_derivative && !symbol->is_state)
        ax_reject(b->unit, name->place, "%s has a derivative, so it must be a STATE", name->name);
    name->symbol = symbol;
    return symbol;
}

static void bind_target(binder *b, ax_expression *target)
{
    if (target->kind != AX_SYNTAX_NAME)
        ax_reject(b->unit, target->place, "expected a variable");
    ax_symbol *symbol = bind_name(b, target);
    if (target->is_derivative) {
        require_block(b, target->place, AX_BLOCK_DERIVATIVE,
                      "a differential equation belongs in a DERIVATIVE block");
        add_unknown(b, symbol);
    }
    b->symbols->keeps_connections |= symbol->kind == AX_NAMES_CONNECTION_VALUE;
    symbol->is_assigned |= b->routine->is_reached;
    if (symbol->special >= AX_IS_TIME && b->routine->is_reached)
        ax_reject(b->unit, target->place,
                  "%s belongs to the simulation, and a mechanism cannot assign it; set it in the "
                  "model file",
                  symbol->name);
    if (symbol->is_global && !symbol->is_constant && !b->unit->syntax->says_threadsafe)
        b->symbols->is_threadsafe = false;
}

static void check_count(binder *b, const ax_expression *call, int fewest, int most)
{
    int count = 0;
    for (const ax_expression *argument = call->left; argument; argument = argument->next)
        count++;
    if (count < fewest || count > most)
        ax_reject(b->unit, call->place, "%s takes %s%d argument%s, not %d", call->name,
                  fewest < most ? (count < fewest ? "at least " : "at most ") : "",
                  count < fewest ? fewest : most, (count < fewest ? fewest : most) == 1 ? "" : "s",
                  count);
}

/* Returns the first argument that is an ordinary value. */
static ax_expression *bind_function(binder *b, ax_expression *call)
{
    const ax_function *function = ax_find_function(call->name);
    if (!function)
        reject_unknown(b, call->place, call->name, true);
    check_count(b, call, function->fewest_arguments, function->most_arguments);
    ax_symbol *symbol = ax_new_symbol(b->symbols, AX_NAMES_FUNCTION, call->name, call->place);
    symbol->function = function;
    call->symbol = symbol;
    ax_symbols *symbols = b->symbols;
    bool runs = b->routine->is_reached;
    symbols->sends_to_itself |= runs && function->trait == AX_SENDS;
    symbols->emits_spikes |= runs && function->trait == AX_EMITS;
    if (runs && (function->trait == AX_SENDS || function->trait == AX_EMITS) &&
        !symbols->blocks[AX_BLOCK_NET_RECEIVE])
        ax_reject(b->unit, call->place, "%s needs a NET_RECEIVE block", call->name);
    if (function->trait == AX_USES_OLD_STREAM && !b->unit->syntax->says_threadsafe)
        symbols->is_threadsafe = false;
    if (function->trait == AX_ASSIGNS_FIRST)
        bind_target(b, call->left);
    if (function->trait == AX_TAKES_STREAM) {
        ax_expression *name = call->left;
        name->symbol = name->kind == AX_SYNTAX_NAME ? ax_find_symbol(symbols, name->name) : NULL;
        if (!name->symbol || name->symbol->kind != AX_NAMES_STREAM)
            ax_reject(b->unit, name->place, "expected a name that is declared RANDOM");
        return name->next;
    }
    return function->trait == AX_PRINTS ? NULL : call->left;
}

static void bind_call(binder *b, ax_expression *call)
{
    ax_expression *arguments = call->left;
    if (!ax_find_symbol(b->symbols, call->name))
        ax_declare_formula(b->symbols, call->name);
    const ax_symbol *callee = call->symbol = ax_find_symbol(b->symbols, call->name);
    if (!callee || !callee->routine) {
        arguments = bind_function(b, call);
    } else {
        if (callee->routine->block->kind > AX_BLOCK_FUNCTION_TABLE)
            ax_reject(b->unit, call->place, "%s holds equations; use SOLVE", call->name);
        check_count(b, call, callee->routine->n_arguments, callee->routine->n_arguments);
        if (callee->kind == AX_NAMES_ROUTINE && b->routine->is_reached)
            reach(b, callee->routine);
    }
    for (; arguments; arguments = arguments->next)
        bind_expression(b, arguments);
}

static void bind_expression(binder *b, ax_expression *expression)
{
    if (!expression)
        return;
    if (expression->kind == AX_SYNTAX_STRING)
        ax_reject(b->unit, expression->place, "expected a number, not text");
    if (expression->kind == AX_SYNTAX_NAME) {
        bind_name(b, expression);
    } else if (expression->kind == AX_SYNTAX_CALL) {
        bind_call(b, expression);
    } else {
        bind_expression(b, expression->left);
        bind_expression(b, expression->right);
    }
}

/* Arrays stand for all their elements here. */
static void bind_whole_names(binder *b, ax_expression *list)
{
    for (ax_expression *name = list; name; name = name->next) {
        name->symbol = find_variable(b, name);
        if (name->symbol->kind != AX_NAMES_VARIABLE)
            ax_reject(b->unit, name->place, "%s must be declared outside any block of code",
                      name->name);
    }
}

static void bind_reactants(binder *b, ax_expression *list)
{
    b->collects_unknowns = true;
    for (ax_expression *name = list; name; name = name->next)
        bind_name(b, name);
    b->collects_unknowns = false;
}

static void bind_solve(binder *b, ax_statement *solve)
{
    solve->symbol = ax_find_symbol(b->symbols, solve->name);
    if (!solve->symbol || solve->symbol->kind != AX_NAMES_ROUTINE)
        reject_unknown(b, solve->place, solve->name, true);
    if (b->routine->is_reached)
        reach(b, solve->symbol->routine);
    if (solve->symbol->routine->block->kind >= AX_BLOCK_LINEAR)
        b->symbols->is_threadsafe = false;
}

static void bind_table(binder *b, ax_statement *table)
{
    ax_block_kind kind = b->routine->block->kind;
    if ((kind != AX_BLOCK_FUNCTION && kind != AX_BLOCK_PROCEDURE) || b->routine->n_arguments != 1 ||
        b->routine->table)
        ax_reject(b->unit, table->place,
                  "a TABLE belongs, once, in a FUNCTION or PROCEDURE of one argument");
    if (table->count < 1 || table->count > AX_MOST_TABLE_INTERVALS)
        ax_reject(b->unit, table->place, "the TABLE has %d intervals; expected 1 to %d",
                  table->count, AX_MOST_TABLE_INTERVALS);
    b->routine->table = table;
    /* Its names are looked up outside the block, where the table is built. */
    ax_symbol_list scope = b->scope;
    b->scope = (ax_symbol_list){0};
    if (kind == AX_BLOCK_FUNCTION)
        table->target = NULL;
    bind_whole_names(b, table->target);
    bind_whole_names(b, table->products);
    bind_expression(b, table->value);
    bind_expression(b, table->limit);
    b->scope = scope;
}

static void bind_watch(binder *b, ax_statement *watch)
{
    require_block(b, watch->place, AX_BLOCK_NET_RECEIVE, "WATCH belongs in NET_RECEIVE");
    ax_expression_kind kind = watch->value->kind;
    if (kind < AX_SYNTAX_LESS || kind > AX_SYNTAX_AT_LEAST)
        ax_reject(b->unit, watch->value->place, "WATCH needs a comparison with < or >");
    bind_expression(b, watch->limit);
    ax_symbol_list scope = b->scope;
    b->scope = (ax_symbol_list){0};
    bind_expression(b, watch->value);
    b->scope = scope;
    b->symbols->sends_to_itself = true;
    AX_APPEND(b->unit, b->symbols->watches, (ax_watch){.statement = watch});
}

/* A statement that declares names for its own parts. */
static void bind_with_names(binder *b, ax_statement *statement)
{
    int32_t outer = b->scope.count;
    if (statement->kind == AX_DO_FOR_NETCONS) {
        require_block(b, statement->place, AX_BLOCK_NET_RECEIVE,
                      "FOR_NETCONS belongs in NET_RECEIVE");
        statement->symbol = add_local(b, "", statement->place, 0);
        add_connection_values(b, statement->names, statement->symbol->slot);
        b->symbols->keeps_connections = true;
    } else {
        add_locals(b, statement->names);
    }
    bind_expression(b, statement->value);
    bind_expression(b, statement->limit);
    bind_expression(b, statement->stride);
    bind_statements(b, statement->body);
    b->scope.count = outer;
}

static void add_diffusing_states(binder *b, const ax_statement *diffusion)
{
    if (b->unit->syntax->kind != AX_SUFFIX)
        ax_reject(b->unit, diffusion->place, "LONGITUDINAL_DIFFUSION needs a density mechanism");
    for (const ax_expression *name = diffusion->target; name; name = name->next) {
        if (!name->symbol->is_state)
            ax_reject(b->unit, name->place, "only a STATE can diffuse");
        for (int32_t i = 0; i < b->symbols->diffusing.count; i++)
            if (b->symbols->diffusing.items[i].state == name->symbol && b->routine->is_reached)
                ax_reject(b->unit, name->place, "%s already diffuses", name->name);
        if (b->routine->is_reached)
            AX_APPEND(b->unit, b->symbols->diffusing, (ax_diffusing_state){.state = name->symbol});
    }
}

static void bind_kinetic(binder *b, ax_statement *statement)
{
    require_block(b, statement->place, AX_BLOCK_KINETIC, "this belongs in a KINETIC block");
    if (statement->kind == AX_DO_COMPARTMENT) {
        /* Only states' volumes matter, and NEURON lets the list name anything. */
        for (ax_expression *name = statement->target; name; name = name->next)
            name->symbol = ax_find_symbol(b->symbols, name->name);
    } else if (statement->kind == AX_DO_DIFFUSION) {
        bind_whole_names(b, statement->target);
    } else {
        bind_reactants(b, statement->target);
        bind_reactants(b, statement->products);
    }
    if (statement->kind == AX_DO_DIFFUSION)
        add_diffusing_states(b, statement);
    bind_with_names(b, statement);
}

static void bind_equation(binder *b, ax_statement *equation)
{
    if (b->routine->block->kind < AX_BLOCK_LINEAR)
        ax_reject(b->unit, equation->place, "this belongs in a LINEAR or NONLINEAR block");
    b->collects_unknowns = true;
    bind_expression(b, equation->target);
    bind_expression(b, equation->value);
    b->collects_unknowns = false;
}

static void bind_statement(binder *b, ax_statement *statement)
{
    b->unit->place = statement->place;
    switch (statement->kind) {
    case AX_DO_LOCAL:
        add_locals(b, statement->names);
        break;
    case AX_DO_FROM:
    case AX_DO_FOR_NETCONS:
        bind_with_names(b, statement);
        break;
    case AX_DO_SOLVE:
        bind_solve(b, statement);
        break;
    case AX_DO_TABLE:
        bind_table(b, statement);
        break;
    case AX_DO_EQUATION:
        bind_equation(b, statement);
        break;
    case AX_DO_REACTION:
    case AX_DO_FLUX:
    case AX_DO_CONSERVE:
    case AX_DO_COMPARTMENT:
    case AX_DO_DIFFUSION:
        bind_kinetic(b, statement);
        break;
    case AX_DO_WATCH:
        bind_watch(b, statement);
        break;
    case AX_DO_INITIAL:
        require_block(b, statement->place, AX_BLOCK_NET_RECEIVE,
                      "only NET_RECEIVE may hold an INITIAL block");
        b->symbols->keeps_connections = true;
        bind_statements(b, statement->body);
        break;
    case AX_DO_BREAK:
        if (!b->may_break)
            ax_reject(b->unit, statement->place, "break belongs in a FROM or while loop");
        break;
    case AX_DO_READ_ION:
        bind_target(b, statement->target);
        statement->symbol = ax_find_symbol(b->symbols, statement->name);
        if (!statement->symbol || statement->symbol->special != AX_IS_ION_VALUE)
            ax_reject(b->unit, statement->place, "no USEION reads %s", statement->name);
        break;
    default:
        if (statement->target)
            bind_target(b, statement->target);
        bind_expression(b, statement->value);
        bind_statements(b, statement->body);
        bind_statements(b, statement->otherwise);
    }
}

static void bind_statements(binder *b, ax_statement *list)
{
    int32_t outer = b->scope.count;
    bool may_break = b->may_break;
    for (ax_statement *statement = list; statement; statement = statement->next) {
        ax_statement_kind kind = statement->kind;
        b->may_break = kind == AX_DO_FROM || kind == AX_DO_WHILE ||
                       (may_break && kind != AX_DO_FOR_NETCONS && kind != AX_DO_INITIAL);
        bind_statement(b, statement);
    }
    b->may_break = may_break;
    b->scope.count = outer;
}

static void add_implicit_locals(binder *b, ax_routine *routine)
{
    const ax_code_block *block = routine->block;
    routine->has_returned = ax_new_slot(b->symbols, AX_NAMES_LOCAL);
    bool has_value = block->kind == AX_BLOCK_FUNCTION;
    routine->result = add_local(b, has_value ? block->name : "", block->place, 0)->slot;
    if (block->kind == AX_BLOCK_KINETIC) {
        routine->forward_flux = add_local(b, "f_flux", block->place, 0)->slot;
        routine->backward_flux = add_local(b, "b_flux", block->place, 0)->slot;
    }
    if (block->kind == AX_BLOCK_NET_RECEIVE) {
        routine->flag = add_local(b, "flag", block->place, 0)->slot;
        routine->connection = ax_new_slot(b->symbols, AX_NAMES_LOCAL);
        routine->has_watched = ax_new_slot(b->symbols, AX_NAMES_LOCAL);
    }
}

static void bind_routine(binder *b, ax_routine *routine)
{
    const ax_code_block *block = routine->block;
    b->routine = routine;
    b->scope.count = 0;
    routine->first_local = b->symbols->owners.count;
    add_implicit_locals(b, routine);
    routine->first_argument = b->symbols->owners.count;
    if (block->kind == AX_BLOCK_NET_RECEIVE)
        add_connection_values(b, block->arguments, routine->connection);
    else
        add_locals(b, block->arguments);
    for (ax_expression *name = block->solved_for; name; name = name->next) {
        ax_symbol *state = find_variable(b, name);
        if (!state->is_state)
            ax_reject(b->unit, name->place, "%s is not a STATE", name->name);
        add_unknown(b, state);
    }
    bind_statements(b, block->body);
    routine->end_of_locals = b->symbols->owners.count;
}

/* Code that never runs is checked too, but last, and what it assigns does not count. */
void ax_bind(ax_symbols *symbols)
{
    binder b = {.unit = symbols->unit, .symbols = symbols};
    for (int32_t i = 0; i < symbols->routines.count; i++) {
        ax_routine *routine = symbols->routines.items[i]->routine;
        if (routine->block->kind < AX_BLOCK_DESTRUCTOR)
            reach(&b, routine);
    }
    for (int32_t i = 0; i < b.reached.count; i++)
        bind_routine(&b, b.reached.items[i]);
    for (int32_t i = 0; i < symbols->routines.count; i++)
        if (!symbols->routines.items[i]->routine->is_reached)
            bind_routine(&b, symbols->routines.items[i]->routine);
    symbols->keeps_connections |= symbols->sends_to_itself;
}
