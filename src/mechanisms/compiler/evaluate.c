/* Lowers expressions. */
#include "mechanisms/compiler/functions.h"

static ax_id evaluate_call(ax_lowering *l, const ax_expression *call)
{
    const ax_symbol *callee = call->symbol;
    if (callee->kind == AX_NAMES_FUNCTION)
        return ax_call_function(l, call);
    const ax_routine *routine = callee->routine;
    ax_id *arguments = AX_SCRATCH(l->unit, ax_id, routine->n_arguments + 1), *next = arguments;
    for (const ax_expression *argument = call->left; argument; argument = argument->next)
        *next++ = ax_evaluate(l, argument);
    if (callee->kind == AX_NAMES_CURVE) {
        l->symbols->curves.items[callee->index].is_used = true;
        return ax_make(l->graph, (ax_node){.op = AX_OP_CURVE,
                                           .index = callee->index,
                                           .operands = {call->left ? arguments[0] : AX_ZERO}});
    }
    return routine->table ? ax_call_with_table(l, routine, arguments[0])
                          : ax_run(l, routine, routine->block->body, arguments);
}

typedef struct second_operand {
    const ax_expression *expression;
    ax_id *mask;
} second_operand;

static void evaluate_second(ax_lowering *l, const void *code)
{
    const second_operand *second = code;
    *second->mask = ax_evaluate_mask(l, second->expression);
}

/* As in C, the second operand has its effects only where the first leaves the answer open. */
static ax_id evaluate_logic(ax_lowering *l, const ax_expression *expression)
{
    bool is_and = expression->kind == AX_SYNTAX_AND;
    ax_id first = ax_evaluate_mask(l, expression->left), second = first;
    ax_lower_branch(l, is_and ? first : AX_MAKE(l->graph, NOT, first), evaluate_second,
                    &(second_operand){expression->right, &second}, NULL);
    return is_and ? ax_both(l->graph, first, second) : AX_MAKE(l->graph, OR, first, second);
}

static ax_id evaluate_binary(ax_lowering *l, const ax_expression *expression)
{
    static const struct {
        ax_op op;
        bool is_swapped;
    } meanings[] = {
        [AX_SYNTAX_ADD] = {AX_OP_ADD, false},
        [AX_SYNTAX_SUBTRACT] = {AX_OP_SUBTRACT, false},
        [AX_SYNTAX_MULTIPLY] = {AX_OP_MULTIPLY, false},
        [AX_SYNTAX_DIVIDE] = {AX_OP_DIVIDE, false},
        [AX_SYNTAX_POWER] = {AX_OP_POWER, false},
        [AX_SYNTAX_LESS] = {AX_OP_LESS, false},
        [AX_SYNTAX_AT_MOST] = {AX_OP_AT_MOST, false},
        [AX_SYNTAX_GREATER] = {AX_OP_LESS, true},
        [AX_SYNTAX_AT_LEAST] = {AX_OP_AT_MOST, true},
        [AX_SYNTAX_EQUAL] = {AX_OP_EQUAL, false},
        [AX_SYNTAX_UNEQUAL] = {AX_OP_EQUAL, false},
    };
    ax_node node = {.op = meanings[expression->kind].op};
    bool is_swapped = meanings[expression->kind].is_swapped;
    ax_id left = ax_evaluate(l, expression->left);
    node.operands[!is_swapped] = ax_evaluate(l, expression->right);
    node.operands[is_swapped] = left;
    ax_id value = ax_make(l->graph, node);
    return expression->kind == AX_SYNTAX_UNEQUAL ? AX_MAKE(l->graph, NOT, value) : value;
}

/* A number or a mask, whichever the expression gives. */
static ax_id evaluate_either(ax_lowering *l, const ax_expression *expression)
{
    switch (expression->kind) {
    case AX_SYNTAX_NUMBER:
        return ax_number(l->graph, expression->number);
    case AX_SYNTAX_NAME:
        return ax_read(l, expression);
    case AX_SYNTAX_CALL:
        return evaluate_call(l, expression);
    case AX_SYNTAX_NEGATE:
        return AX_MAKE(l->graph, NEGATE, ax_evaluate(l, expression->left));
    case AX_SYNTAX_TRUNCATE:
        return AX_MAKE(l->graph, TRUNCATE, ax_evaluate(l, expression->left));
    case AX_SYNTAX_NOT:
        return AX_MAKE(l->graph, NOT, ax_evaluate_mask(l, expression->left));
    case AX_SYNTAX_AND:
    case AX_SYNTAX_OR:
        return evaluate_logic(l, expression);
    default:
        return evaluate_binary(l, expression);
    }
}

static ax_id evaluate_as(ax_lowering *l, const ax_expression *expression, bool wants_mask)
{
    ax_go_deeper(l);
    ax_id value = evaluate_either(l, expression);
    l->depth--;
    if (wants_mask == (ax_operations[ax_op_of(l->graph, value)].kind == AX_PURE_MASK))
        return value;
    return wants_mask ? ax_number_as_mask(l->graph, value) : ax_mask_as_number(l->graph, value);
}

ax_id ax_evaluate(ax_lowering *l, const ax_expression *expression)
{
    return evaluate_as(l, expression, false);
}

ax_id ax_evaluate_mask(ax_lowering *l, const ax_expression *expression)
{
    return evaluate_as(l, expression, true);
}
