#include "mechanisms/compiler/hoist.h"

#include "mechanisms/kernels/fit.h"

enum { MOST_SHARED_VALUES = 1 << 26 };

ax_hoisted ax_begin_hoisting(const ax_program *program)
{
    const ax_lowering *l = &program->lowering;
    return (ax_hoisted){.program = program,
                        .graph = ax_new_graph(l->unit),
                        .table_numbers = AX_SCRATCH(l->unit, int32_t, l->tables.count),
                        .n_shared = l->symbols->curves.count + (l->symbols->played.count > 0)};
}

const ax_id *ax_import_invariants(ax_hoisted *hoisted, const ax_graph *kernel)
{
    ax_id *copies = AX_SCRATCH(kernel->unit, ax_id, kernel->nodes.count);
    for (ax_id id = 1; id < kernel->nodes.count; id++)
        if (!ax_varies(kernel, id))
            copies[id] = ax_copy_node(hoisted->graph, ax_node_of(kernel, id), copies);
    return copies;
}

static int32_t place_in(ax_unit *unit, ax_ids *list, ax_id value)
{
    ax_spend(unit, list->count);
    for (int32_t i = 0; i < list->count; i++)
        if (list->items[i] == value)
            return i;
    AX_APPEND(unit, *list, value);
    return list->count - 1;
}

int32_t ax_constant_column(ax_hoisted *hoisted, ax_id value)
{
    return place_in(hoisted->graph->unit, &hoisted->constants, value);
}

int64_t ax_shared_offset(ax_hoisted *hoisted, ax_id value)
{
    int32_t place = place_in(hoisted->graph->unit, &hoisted->shared, value);
    if (place == hoisted->shared_offsets.count)
        AX_APPEND(hoisted->graph->unit, hoisted->shared_offsets, hoisted->n_shared++);
    return hoisted->shared_offsets.items[place];
}

static void add_table(ax_hoisted *hoisted, const ax_table *table)
{
    const ax_lowering *l = &hoisted->program->lowering;
    ax_ids results = {0};
    AX_APPEND(l->unit, results, table->low);
    AX_APPEND(l->unit, results, table->high);
    for (int32_t k = 0; k < table->n_entries; k++)
        AX_APPEND(l->unit, results, table->entries[k]);
    hoisted->n_shared += hoisted->n_shared % 2; /* A value and its rise are loaded as one. */
    ax_setup_table kept = {ax_keep_code(l->graph, results.items, results.count), table->n_intervals,
                           hoisted->n_shared};
    AX_APPEND(l->unit, hoisted->tables, kept);
    hoisted->n_shared += 2 * (int64_t)table->n_entries * (table->n_intervals + 1);
    if (hoisted->n_shared > MOST_SHARED_VALUES)
        ax_reject(l->unit, l->unit->place, "the TABLEs have over %d entries",
                  MOST_SHARED_VALUES / 2);
}

int64_t ax_table_offset(ax_hoisted *hoisted, int32_t table)
{
    if (hoisted->table_numbers[table] == 0) {
        add_table(hoisted, &hoisted->program->lowering.tables.items[table]);
        hoisted->table_numbers[table] = hoisted->tables.count;
    }
    return hoisted->tables.items[hoisted->table_numbers[table] - 1].offset;
}

int64_t ax_add_fit(ax_hoisted *hoisted, bool is_single)
{
    const ax_fitted_functions *fitted = &hoisted->program->fitted;
    ax_setup_code code = ax_keep_code(fitted->graph, fitted->values.items, fitted->values.count);
    ax_node *nodes = (ax_node *)code.nodes;
    for (ax_node *node = nodes; node < nodes + code.n_nodes; node++)
        if (node->op == AX_OP_INTERPOLATE || node->op == AX_OP_LOOK_UP)
            node->index = (int32_t)(ax_table_offset(hoisted, node->index) + (int64_t)node->number);
    int64_t offset = (hoisted->n_shared + AX_FIT_ROW_VALUES - 1) & -AX_FIT_ROW_VALUES;
    hoisted->fit = (ax_setup_fit){code, offset, is_single};
    hoisted->n_shared =
        offset + AX_FIT_HEADER_VALUES + (int64_t)(code.n_results + 1) / 2 * AX_FIT_TABLE_VALUES;
    return offset;
}

void ax_finish_hoisting(ax_hoisted *hoisted, ax_mechanism *mechanism)
{
    ax_unit *unit = hoisted->graph->unit;
    ax_setup_program *setup = AX_KEPT(unit, ax_setup_program, 1);
    setup->constants =
        ax_keep_code(hoisted->graph, hoisted->constants.items, hoisted->constants.count);
    setup->shared = ax_keep_code(hoisted->graph, hoisted->shared.items, hoisted->shared.count);
    setup->shared_offsets = AX_KEEP_LIST(unit, hoisted->shared_offsets);
    setup->n_tables = hoisted->tables.count;
    setup->tables = AX_KEEP_LIST(unit, hoisted->tables);
    setup->fit = hoisted->fit;
    setup->end_of_tables = hoisted->n_shared;

    mechanism->setup = &ax_interpreted_setup;
    mechanism->setup_program = setup;
    mechanism->n_constants = hoisted->constants.count;
    mechanism->n_scratch = AX_MAX(setup->constants.n_nodes, setup->shared.n_nodes);
    mechanism->n_fitted = setup->fit.code.n_results;
    mechanism->n_shared_scratch = AX_MAX(mechanism->n_scratch, ax_fit_scratch(&setup->fit.code));
    for (int32_t i = 0; i < setup->n_tables; i++)
        mechanism->n_shared_scratch =
            AX_MAX(mechanism->n_shared_scratch, setup->tables[i].code.n_nodes);
}
