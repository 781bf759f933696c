/* Branches as selects, and loops whose lanes finish independently. */
#include <string.h>

#include "mechanisms/compiler/lowering.h"

enum { DEEPEST_NESTING = 1200 };

static int32_t count_slots(const ax_lowering *l)
{
    ax_spend(l->unit, l->symbols->owners.count / 4);
    return l->symbols->owners.count;
}

ax_id *ax_save_values(ax_lowering *l)
{
    ax_id *saved = l->spare_values.count > 0 ? l->spare_values.items[--l->spare_values.count]
                                             : AX_SCRATCH(l->unit, ax_id, count_slots(l));
    return memcpy(saved, l->values, (size_t)count_slots(l) * sizeof *saved);
}

void ax_restore_values(ax_lowering *l, const ax_id *saved)
{
    memcpy(l->values, saved, (size_t)count_slots(l) * sizeof *saved);
}

void ax_release_values(ax_lowering *l, ax_id *saved)
{
    AX_APPEND(l->unit, l->spare_values, saved);
}

void ax_go_deeper(ax_lowering *l)
{
    ax_spend(l->unit, 16);
    if (++l->depth > DEEPEST_NESTING)
        ax_reject(l->unit, l->unit->place,
                  "calls are nested too deeply; a function may call itself only to a depth that "
                  "constants decide");
}

static void lower_side(ax_lowering *l, ax_id mask, ax_lower_fn *lower, const void *code)
{
    ax_id guard = l->guard, condition = l->condition;
    l->guard = ax_both(l->graph, guard, mask);
    l->condition = ax_both(l->graph, condition, mask);
    if (code)
        lower(l, code);
    l->guard = guard;
    l->condition = condition;
}

void ax_lower_branch(ax_lowering *l, ax_id mask, ax_lower_fn *lower, const void *yes,
                     const void *no)
{
    if (ax_is_literal(l->graph, mask)) {
        lower_side(l, AX_TRUE, lower, mask == AX_TRUE ? yes : no);
        return;
    }
    ax_id *before = ax_save_values(l);
    lower_side(l, mask, lower, yes);
    ax_id *if_yes = ax_save_values(l);
    ax_restore_values(l, before);
    lower_side(l, AX_MAKE(l->graph, NOT, mask), lower, no);
    for (int32_t slot = count_slots(l) - 1; slot >= 0; slot--)
        if (if_yes[slot] != l->values[slot])
            l->values[slot] = AX_MAKE(l->graph, SELECT, mask, if_yes[slot], l->values[slot]);
    ax_release_values(l, before);
    ax_release_values(l, if_yes);
}

void ax_add_effect(ax_lowering *l, ax_node effect)
{
    if (effect.operands[0] == AX_FALSE)
        return;
    effect.number = l->unit->place.line;
    ax_id id = ax_make(l->graph, effect);
    AX_APPEND(l->unit, l->effects, id);
}

void ax_add_fault(ax_lowering *l, ax_id mask, ax_fault_cause cause)
{
    ax_add_effect(l, (ax_node){.op = AX_OP_FAULT,
                               .index = (int32_t)cause,
                               .operands = {ax_both(l->graph, l->guard, mask)}});
}

typedef struct open_loop {
    int32_t number;
    ax_id wants_pass, passes; /* Carried. */
    ax_id is_active, goes_on;
    ax_id *start; /* By slot: the carried value, or else the one from outside. */
} open_loop;

static open_loop lower_pass(ax_lowering *l, ax_id enters, ax_loop loop, const bool *is_carried)
{
    ax_graph *graph = l->graph;
    open_loop open = {.number = graph->present_loop = ax_new_loop(graph)};
    for (int32_t slot = count_slots(l) - 1; slot >= 0; slot--)
        if (is_carried[slot])
            l->values[slot] = AX_MAKE(graph, CARRIED, l->values[slot]);
    open.start = ax_save_values(l);
    open.wants_pass = AX_MAKE(graph, CARRIED, ax_mask_as_number(graph, enters));
    open.passes = AX_MAKE(graph, CARRIED, AX_ZERO);
    open.is_active = l->guard = ax_number_as_mask(graph, open.wants_pass);
    open.goes_on = ax_both(graph, open.is_active, loop.pass(l, loop.code));
    return open;
}

/* True if the pass changed a slot that was not carried. */
static bool carry_more(const ax_lowering *l, const ax_id *start, bool *is_carried)
{
    bool grew = false;
    for (int32_t slot = count_slots(l) - 1; slot >= 0; slot--) {
        grew |= !is_carried[slot] && l->values[slot] != start[slot];
        is_carried[slot] |= l->values[slot] != start[slot];
    }
    return grew;
}

/* A lane that has finished keeps its values while others go on. Returns the REPEAT. */
static ax_id close_loop(ax_lowering *l, open_loop open, ax_loop loop, const bool *is_carried,
                        int32_t outer_loop)
{
    ax_graph *graph = l->graph;
    for (int32_t slot = count_slots(l) - 1; slot >= 0; slot--)
        if (is_carried[slot])
            AX_MAKE(graph, NEXT, open.start[slot],
                    AX_MAKE(graph, SELECT, open.is_active, l->values[slot], open.start[slot]));
    AX_MAKE(graph, NEXT, open.wants_pass, ax_mask_as_number(graph, open.goes_on));
    ax_id passes = ax_plus(graph, open.passes, AX_ONE);
    AX_MAKE(graph, NEXT, open.passes, passes);
    ax_id has_time = ax_below(graph, passes, ax_number(graph, loop.most_passes));
    ax_id repeats = ax_both(graph, open.goes_on, has_time);
    graph->present_loop = outer_loop;
    return ax_make(graph,
                   (ax_node){.op = AX_OP_REPEAT, .index = open.number, .operands = {repeats}});
}

/* Which slots a pass changes is found by trying, since carrying one may unfold a branch. */
void ax_lower_loop(ax_lowering *l, ax_id enters, ax_loop loop)
{
    ax_graph *graph = l->graph;
    ax_id guard = l->guard, *outside = ax_save_values(l);
    ax_place place = l->unit->place;
    int32_t outer_loop = graph->present_loop, n_effects = l->effects.count;
    bool *is_carried = AX_SCRATCH(l->unit, bool, count_slots(l));
    enters = ax_both(graph, guard, enters);
    open_loop open = lower_pass(l, enters, loop, is_carried);
    while (carry_more(l, open.start, is_carried)) {
        ax_release_values(l, open.start);
        ax_restore_values(l, outside);
        l->effects.count = n_effects;
        open = lower_pass(l, enters, loop, is_carried);
    }
    ax_id repeat = close_loop(l, open, loop, is_carried, outer_loop);
    for (int32_t slot = count_slots(l) - 1; slot >= 0; slot--)
        if (is_carried[slot])
            l->values[slot] = AX_MAKE(graph, RESULT, repeat, open.start[slot]);
    l->guard = guard;
    l->unit->place = place;
    if (loop.cause)
        ax_add_fault(l, ax_number_as_mask(graph, AX_MAKE(graph, RESULT, repeat, open.wants_pass)),
                     loop.cause);
    ax_release_values(l, open.start);
    ax_release_values(l, outside);
}
