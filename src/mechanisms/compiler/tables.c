/* TABLE. NEURON builds one when it is first needed, from the values of that moment, and again only
 * when a name after DEPEND changes.
 *
 * Where the entries follow from globals alone, all instances share a real table. Otherwise the body
 * is evaluated at the two rows around the argument, which gives the same numbers. */
#include <string.h>

#include "mechanisms/compiler/lowering.h"

/* The function's value, then the slots listed. */
static int32_t list_entries(ax_lowering *l, const ax_routine *routine, int32_t **slots)
{
    AX_LIST(int32_t) list = {0};
    if (routine->block->kind == AX_BLOCK_FUNCTION)
        AX_APPEND(l->unit, list, routine->result);
    for (const ax_expression *name = routine->table->target; name; name = name->next) {
        if (name->symbol->is_in_memory)
            ax_reject(l->unit, name->place,
                      "%s is in a TABLE, so constants must decide its every index", name->name);
        for (int32_t k = 0; k < ax_slot_count(name->symbol); k++)
            AX_APPEND(l->unit, list, name->symbol->slot + k);
    }
    *slots = list.items;
    return list.count;
}

static bool names_slot(const ax_expression *list, int32_t slot)
{
    for (const ax_expression *name = list; name; name = name->next)
        if (slot >= name->symbol->slot && slot < name->symbol->slot + ax_slot_count(name->symbol))
            return true;
    return false;
}

static ax_id run_for_table(ax_lowering *l, const ax_routine *routine, ax_id argument)
{
    const ax_routine *outer = l->tabulating;
    l->tabulating = routine;
    ax_id result = ax_run(l, routine, routine->block->body, &argument);
    l->tabulating = outer;
    return result;
}

/* Building leaves behind whatever else the body assigns, often a temperature factor. */
static void build(ax_lowering *l, const void *code)
{
    const ax_routine *routine = code;
    ax_id *before = ax_save_values(l), last = ax_evaluate(l, routine->table->limit);
    run_for_table(l, routine, last);
    for (int32_t k = 0; k < l->symbols->tabled_slots.count; k++) {
        int32_t slot = l->symbols->tabled_slots.items[k];
        l->values[routine->captured + 1 + k] = before[slot];
        if (names_slot(routine->table->target, slot) || l->symbols->owners.items[slot]->special)
            l->values[slot] = before[slot];
    }
    l->values[routine->captured] = AX_ONE;
    ax_release_values(l, before);
}

static void build_if_new(ax_lowering *l, const ax_routine *routine)
{
    ax_lower_branch(l, AX_MAKE(l->graph, EQUAL, l->values[routine->captured], AX_ZERO), build,
                    routine, NULL);
}

void ax_build_remaining_tables(ax_lowering *l)
{
    for (int32_t i = 0; i < l->symbols->routines.count; i++)
        if (l->symbols->routines.items[i]->routine->table)
            build_if_new(l, l->symbols->routines.items[i]->routine);
}

/* Evaluates the entries at one argument as the table's builder would, and changes nothing. */
static const ax_id *evaluate_row(ax_lowering *l, const ax_routine *routine, ax_id argument)
{
    int32_t *slots = NULL, n_entries = list_entries(l, routine, &slots);
    int32_t n_effects = l->effects.count;
    ax_id *before = ax_save_values(l), *entries = AX_SCRATCH(l->unit, ax_id, n_entries);
    for (int32_t k = 0; k < l->symbols->tabled_slots.count; k++) {
        int32_t slot = l->symbols->tabled_slots.items[k];
        if (!names_slot(routine->table->products, slot))
            l->values[slot] = before[routine->captured + 1 + k];
    }
    ax_id result = run_for_table(l, routine, argument);
    for (int32_t k = 0; k < n_entries; k++)
        entries[k] = slots[k] == routine->result ? result : l->values[slots[k]];
    ax_restore_values(l, before);
    ax_release_values(l, before);
    if (ax_op_of(l->graph, argument) == AX_OP_GRID)
        l->effects.count = n_effects;
    return entries;
}

static bool is_shared(const ax_lowering *l, const ax_id *values, int32_t count)
{
    for (int32_t k = 0; k < count; k++)
        if (ax_node_of(l->graph, values[k]).dependence & (AX_ON_RUN | AX_ON_PARAMETERS))
            return false;
    return true;
}

static int32_t find_or_add(ax_lowering *l, ax_table table)
{
    ax_spend(l->unit, l->tables.count);
    for (int32_t i = 0; i < l->tables.count; i++) {
        const ax_table *known = &l->tables.items[i];
        if (known->low == table.low && known->high == table.high &&
            known->n_intervals == table.n_intervals && known->n_entries == table.n_entries &&
            memcmp(known->entries, table.entries, (size_t)table.n_entries * sizeof(ax_id)) == 0)
            return i;
    }
    AX_APPEND(l->unit, l->tables, table);
    return l->tables.count - 1;
}

/* Only a file that is not thread-safe has its table rebuilt for each instance's value. */
static void note_tabulated_parameters(ax_lowering *l, const ax_routine *routine, ax_table table)
{
    bool *is_needed = AX_SCRATCH(l->unit, bool, l->graph->nodes.count);
    ax_mark_needs(l->graph, table.entries, table.n_entries, is_needed);
    for (const ax_expression *name = routine->table->products; name; name = name->next)
        is_needed[l->values[name->symbol->slot]] &= l->symbols->is_threadsafe;
    for (ax_id id = 1; id < l->graph->nodes.count; id++)
        if (is_needed[id] && ax_op_of(l->graph, id) == AX_OP_PARAMETER)
            l->symbols->parameters.items[ax_node_of(l->graph, id).index].is_tabulated = true;
}

typedef struct table_place {
    ax_id row, share; /* The share of the way to the next row. */
} table_place;

/* In this order of operands a NaN becomes row 0, so that no lookup leaves the table. */
static table_place find_place(ax_graph *graph, ax_table table, ax_id argument)
{
    ax_id n_intervals = ax_number(graph, table.n_intervals);
    ax_id interval = ax_over(graph, ax_minus(graph, table.high, table.low), n_intervals);
    ax_id per_unit = ax_over(graph, AX_ONE, interval);
    ax_id place = ax_times(graph, per_unit, ax_minus(graph, argument, table.low));
    place = AX_MAKE(graph, MIN, AX_MAKE(graph, MAX, place, AX_ZERO), n_intervals);
    ax_id row = AX_MAKE(graph, TRUNCATE, place);
    return (table_place){row, ax_minus(graph, place, row)};
}

static const ax_id *look_up(ax_lowering *l, ax_table table, table_place place)
{
    ax_id *found = AX_SCRATCH(l->unit, ax_id, table.n_entries);
    ax_node node = {.op = AX_OP_INTERPOLATE, .index = find_or_add(l, table)};
    node.operands[0] = ax_times(l->graph, place.row, ax_number(l->graph, 2.0 * table.n_entries));
    node.operands[1] = place.share;
    for (int32_t k = 0; k < table.n_entries; k++) {
        node.number = 2.0 * k;
        found[k] = ax_make(l->graph, node);
    }
    return found;
}

/* The rows' arguments still come from a table, since NEURON's are a running sum. */
static const ax_id *evaluate_between_rows(ax_lowering *l, const ax_routine *routine, ax_table table,
                                          table_place place)
{
    ax_graph *graph = l->graph;
    ax_id *grid = AX_SCRATCH(l->unit, ax_id, 1),
          *found = AX_SCRATCH(l->unit, ax_id, table.n_entries);
    *grid = ax_leaf(graph, AX_OP_GRID, 0);
    ax_table arguments = {table.low, table.high, table.n_intervals, 1, grid};
    const ax_id *rows[2];
    for (int side = 0; side < 2; side++) {
        table_place edge = {place.row, side == 0 ? AX_ZERO : AX_ONE};
        rows[side] = evaluate_row(l, routine, *look_up(l, arguments, edge));
    }
    for (int32_t k = 0; k < table.n_entries; k++) {
        ax_id rise = ax_minus(graph, rows[1][k], rows[0][k]);
        found[k] = ax_plus(graph, rows[0][k], ax_times(graph, place.share, rise));
    }
    return found;
}

/* NEURON builds a thread-safe file's tables all at once, in the file's order. */
static bool is_still_empty(ax_lowering *l, const ax_routine *routine)
{
    const ax_code_block *later = l->tabulating ? l->tabulating->block->next : NULL;
    while (later && later != routine->block)
        later = later->next;
    if (!later || !l->symbols->is_threadsafe)
        return false;
    ax_warn_at(l->unit, l->tabulating->table->place,
               "NEURON builds this TABLE before that of %s, and so reads zeros from it; Axil does "
               "the same. Move %s above, or set \"tables\" to false",
               routine->block->name, routine->block->name);
    return true;
}

static ax_id read_zeros(ax_lowering *l, const ax_routine *routine)
{
    int32_t *slots = NULL, n_entries = list_entries(l, routine, &slots);
    for (int32_t k = 0; k < n_entries; k++)
        if (slots[k] != routine->result)
            ax_set_slot(l, slots[k], AX_ZERO);
    return AX_ZERO;
}

ax_id ax_call_with_table(ax_lowering *l, const ax_routine *routine, ax_id argument)
{
    if (is_still_empty(l, routine))
        return read_zeros(l, routine);
    ax_go_deeper(l);
    build_if_new(l, routine);
    int32_t *slots = NULL;
    ax_table table = {.n_intervals = routine->table->count,
                      .n_entries = list_entries(l, routine, &slots)};
    table.low = ax_evaluate(l, routine->table->value);
    table.high = ax_evaluate(l, routine->table->limit);
    if (!is_shared(l, &table.low, 1) || !is_shared(l, &table.high, 1))
        ax_reject(l->unit, routine->table->place,
                  "a TABLE's bounds must be numbers, or GLOBALs that do not change");
    table.entries = evaluate_row(l, routine, ax_leaf(l->graph, AX_OP_GRID, 0));
    table_place place = find_place(l->graph, table, argument);

    bool is_real = is_shared(l, table.entries, table.n_entries);
    if (!is_real)
        note_tabulated_parameters(l, routine, table);
    const ax_id *found =
        is_real ? look_up(l, table, place) : evaluate_between_rows(l, routine, table, place);
    ax_id result = AX_ZERO;
    for (int32_t k = 0; k < table.n_entries; k++) {
        if (slots[k] == routine->result)
            result = found[k];
        else
            ax_set_slot(l, slots[k], found[k]);
    }
    l->depth--;
    return result;
}
