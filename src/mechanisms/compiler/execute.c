/* Lowers statements and calls. */
#include "mechanisms/compiler/solvers.h"

enum {
    MOST_UNROLLED_PASSES = 64, /* Of a loop, times those of the loops around it. */
    MOST_PASSES = 10000000
};

/* What a routine's has_returned holds between a break and the end of its loop. */
static const double broken = 2;

static void execute_list(ax_lowering *l, const void *list)
{
    ax_execute(l, list);
}

static ax_id has_not_returned(ax_lowering *l)
{
    return AX_MAKE(l->graph, EQUAL, l->values[l->routine->has_returned], AX_ZERO);
}

static ax_id loop_goes_on(ax_lowering *l, const ax_statement *loop)
{
    ax_id holds = 0;
    if (loop->kind == AX_DO_WHILE) {
        holds = ax_evaluate_mask(l, loop->value);
    } else {
        ax_id limit = ax_evaluate(l, loop->limit);
        holds = AX_MAKE(l->graph, AT_MOST, l->values[loop->names->symbol->slot], limit);
    }
    return ax_both(l->graph, holds, has_not_returned(l));
}

static ax_id lower_pass(ax_lowering *l, const void *code)
{
    const ax_statement *loop = code;
    ax_execute(l, loop->body);
    l->unit->place = loop->place;
    if (loop->kind == AX_DO_FROM) {
        ax_id stride = loop->stride ? ax_evaluate(l, loop->stride) : AX_ONE;
        int32_t counter = loop->names->symbol->slot;
        l->values[counter] = ax_plus(l->graph, l->values[counter], stride);
    }
    return loop_goes_on(l, loop);
}

/* How many passes to write out while constants keep the loop going. */
static double passes_to_unroll(ax_lowering *l, const ax_statement *loop)
{
    double allowed = (double)MOST_UNROLLED_PASSES / l->unrolled_passes;
    if (loop->kind == AX_DO_WHILE)
        return allowed;
    ax_id span = ax_evaluate(l, loop->limit);
    span = ax_minus(l->graph, span, l->values[loop->names->symbol->slot]);
    double passes = ax_is_literal(l->graph, span) ? ax_node_of(l->graph, span).number + 1 : 0;
    /* Equations are gathered while compiling, so loops around them must be written out. */
    return passes <= allowed || l->equations ? passes : 0;
}

static void execute_loop(ax_lowering *l, const ax_statement *loop)
{
    if (loop->kind == AX_DO_FROM)
        l->values[loop->names->symbol->slot] = ax_evaluate(l, loop->value);
    double passes = passes_to_unroll(l, loop);
    int32_t outer_passes = l->unrolled_passes;
    if (passes >= 1 && !l->equations)
        l->unrolled_passes = (int32_t)(outer_passes * passes);
    ax_id goes_on = loop_goes_on(l, loop);
    for (int64_t done = 0; goes_on == AX_TRUE && (double)done < passes; done++)
        goes_on = lower_pass(l, loop);
    l->unrolled_passes = outer_passes;
    if (goes_on != AX_FALSE)
        ax_lower_loop(l, goes_on, (ax_loop){lower_pass, loop, MOST_PASSES, AX_ENDLESS_LOOP});
    ax_id *has_returned = &l->values[l->routine->has_returned];
    ax_id has_broken = AX_MAKE(l->graph, EQUAL, *has_returned, ax_number(l->graph, broken));
    *has_returned = AX_MAKE(l->graph, SELECT, has_broken, AX_ZERO, *has_returned);
}

static void clear_locals(ax_lowering *l, const ax_declaration *names)
{
    for (const ax_declaration *name = names; name; name = name->next)
        for (int32_t k = 0; k < ax_slot_count(name->symbol); k++)
            l->values[name->symbol->slot + k] = AX_ZERO;
}

static void execute_one(ax_lowering *l, const void *code)
{
    const ax_statement *statement = code;
    l->unit->place = statement->place;
    switch (statement->kind) {
    case AX_DO_ASSIGN:
        if (statement->target->is_derivative)
            ax_add_differential_equation(l, statement);
        else
            ax_write(l, statement->target, ax_evaluate(l, statement->value));
        break;
    case AX_DO_CALL:
        ax_evaluate(l, statement->value);
        break;
    case AX_DO_LOCAL:
        clear_locals(l, statement->names);
        break;
    case AX_DO_BLOCK:
        ax_execute(l, statement->body);
        break;
    case AX_DO_IF:
        ax_lower_branch(l, ax_evaluate_mask(l, statement->value), execute_list, statement->body,
                        statement->otherwise);
        break;
    case AX_DO_WHILE:
    case AX_DO_FROM:
        execute_loop(l, statement);
        break;
    case AX_DO_SOLVE:
        /* BREAKPOINT's are taken out, and run when the states advance. */
        if (l->routine->block->kind != AX_BLOCK_BREAKPOINT)
            ax_solve(l, statement);
        break;
    case AX_DO_EQUATION:
        ax_add_algebraic_equation(l, statement);
        break;
    case AX_DO_REACTION:
    case AX_DO_FLUX:
    case AX_DO_CONSERVE:
    case AX_DO_DIFFUSION:
        ax_add_to_scheme(l, statement);
        break;
    case AX_DO_WATCH:
        ax_start_watching(l, statement);
        break;
    case AX_DO_FOR_NETCONS:
        ax_lower_for_netcons(l, statement);
        break;
    case AX_DO_RETURN:
        if (statement->value && l->routine->block->kind == AX_BLOCK_FUNCTION)
            l->values[l->routine->result] = ax_evaluate(l, statement->value);
        l->values[l->routine->has_returned] = AX_ONE;
        break;
    case AX_DO_BREAK:
        l->values[l->routine->has_returned] = ax_number(l->graph, broken);
        break;
    case AX_DO_READ_ION: {
        int32_t link = ax_link_to(l, statement->symbol, statement->symbol->ion_value);
        ax_write(l, statement->target, ax_leaf(l->graph, AX_OP_LINK, link));
        break;
    }
    default: /* The rest are declarations, which other code looks for. */
        break;
    }
}

void ax_execute(ax_lowering *l, const ax_statement *list)
{
    ax_go_deeper(l);
    for (const ax_statement *statement = list; statement; statement = statement->next)
        ax_lower_branch(l, has_not_returned(l), execute_one, statement, NULL);
    l->depth--;
}

static void begin_event(ax_lowering *l, const ax_routine *receive)
{
    ax_graph *graph = l->graph;
    if (l->symbols->sends_to_itself && l->phase == AX_RECEIVE)
        l->values[receive->flag] = ax_leaf(graph, AX_OP_FLAG, 0);
    ax_id connection = ax_leaf(graph, AX_OP_CONNECTION, 0);
    ax_id spare_row = ax_leaf(graph, AX_OP_CONNECTION_COUNT, 0);
    l->values[receive->connection] =
        AX_MAKE(graph, SELECT, ax_below(graph, connection, AX_ZERO), spare_row, connection);
}

ax_id ax_run(ax_lowering *l, const ax_routine *routine, const ax_statement *body,
             const ax_id *arguments)
{
    const ax_routine *caller = l->routine;
    ax_place place = l->unit->place;
    ax_id *callers = ax_save_values(l);
    ax_symbol *const *owners = l->symbols->owners.items;
    for (int32_t slot = routine->first_local; slot < routine->end_of_locals; slot++)
        if (owners[slot]->kind == AX_NAMES_LOCAL)
            l->values[slot] = AX_ZERO;
    for (int32_t k = 0; arguments && k < routine->n_arguments; k++)
        l->values[routine->first_argument + k] = arguments[k];
    if (routine->block->kind == AX_BLOCK_NET_RECEIVE)
        begin_event(l, routine);

    l->routine = routine;
    ax_execute(l, body);
    ax_id result = l->values[routine->result];

    for (int32_t slot = routine->first_local; slot < routine->end_of_locals; slot++)
        if (owners[slot]->kind == AX_NAMES_LOCAL)
            l->values[slot] = callers[slot];
    ax_release_values(l, callers);
    l->routine = caller;
    l->unit->place = place;
    return result;
}

void ax_run_blocks(ax_lowering *l, ax_block_kind kind)
{
    for (int32_t i = 0; i < l->symbols->routines.count; i++) {
        const ax_routine *routine = l->symbols->routines.items[i]->routine;
        if (routine->block->kind == kind)
            ax_run(l, routine, routine->block->body, NULL);
    }
}
