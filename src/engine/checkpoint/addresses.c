#include "engine/checkpoint/addresses.h"

#include "engine/checkpoint/layout.h"
#include "engine/model/indices.h"

int32_t ax_cell_of_target(const int32_t *first_target, int32_t n_cells, int32_t target)
{
    return ax_lower_bound(first_target, n_cells, target + 1) - 1;
}

static int32_t cell_of_connection(const ax_circuit *circuit, int32_t connection)
{
    const ax_connections *table = &circuit->connections;
    return ax_cell_of_target(table->first_target, circuit->n_cells, table->target[connection]);
}

/* A source's connections go by cell, but a cell's targets come in any order. */
static int32_t first_to_cell(const ax_connections *table, ax_span span, int32_t cell)
{
    while (span.begin < span.end) {
        int32_t middle = span.begin + (span.end - span.begin) / 2;
        if (table->target[middle] < table->first_target[cell])
            span.begin = middle + 1;
        else
            span.end = middle;
    }
    return span.begin;
}

void ax_put_connection(const axil_model *model, const ax_circuit *circuit, int32_t connection,
                       int32_t copy, ax_output *out)
{
    const ax_connections *table = &circuit->connections;
    int32_t cell = cell_of_connection(circuit, connection);
    int32_t row = ax_lower_bound(table->first, table->n_sources, connection + 1) - 1;
    ax_span span = {table->first[row], table->first[row + 1]};
    ax_put_int(out, ax_serial_of_cell(model, circuit->cells[cell]) + copy);
    ax_put_int(out, table->source[row]);
    ax_put_int(out, connection - first_to_cell(table, span, cell));
}

ax_found_connection ax_take_connection(const ax_resume *resume, int32_t cell, int32_t source,
                                       ax_cursor *from)
{
    const axil_sim *sim = resume->sim;
    const ax_found_connection none = {0};
    int32_t ordinal = ax_take_int(from, 0, INT32_MAX);
    if (from->is_spoilt)
        return none;
    ax_cell_place place =
        ax_place_of_serial(sim, cell * sim->model->n_copies + sim->first_own_copy);
    if (place.group == AX_ELSEWHERE)
        return none;
    ax_circuit *circuit = sim->groups[place.group].circuit;
    int32_t origin = ax_origin_of(&sim->groups[place.group], place.index);
    ax_span span = ax_connections_from(&circuit->connections, source);
    int32_t first = first_to_cell(&circuit->connections, span, origin);
    bool exists =
        ordinal < span.end - first && cell_of_connection(circuit, first + ordinal) == origin;
    return ax_require(from, exists) ? (ax_found_connection){circuit, first + ordinal} : none;
}

static const ax_saved_block *block_of_target(const ax_saved_type *type, int32_t target)
{
    for (const ax_saved_block *block = type->blocks; block < type->blocks + type->n_blocks; block++)
        if (block->first_target >= 0 && target >= block->first_target &&
            target - block->first_target < block->count)
            return block;
    return NULL;
}

axil_status ax_take_target(const ax_resume *resume, int32_t cell, ax_cursor *from, int32_t *out)
{
    const axil_model *model = resume->sim->model;
    int32_t target = ax_take_int(from, 0, INT32_MAX);
    if (from->is_spoilt)
        return AXIL_OK;
    ax_cell_ref own = ax_cell_of_number(model, cell);
    const ax_saved_block *block = block_of_target(ax_saved_type_of(resume, own), target);
    if (!ax_require(from, block != NULL))
        return AXIL_OK;
    int32_t saved = target - block->first_target, instance = block->our_instance[saved];
    if (instance == AX_UNMATCHED && block->regrouped[saved])
        return ax_refuse_regrouping(resume, own, block->regrouped[saved], "an event on its way");
    if (ax_require(from, instance != AX_UNMATCHED))
        *out = ax_type_of_cell(model, own)->lowered.mechanisms[block->ours].first_target + instance;
    return AXIL_OK;
}

bool ax_is_kept_connection(const axil_model *model, const ax_circuit *circuit, int32_t connection)
{
    const ax_connections *table = &circuit->connections;
    int32_t cell = cell_of_connection(circuit, connection);
    return ax_target_keeps_connections(&ax_type_of_cell(model, circuit->cells[cell])->lowered,
                                       table->target[connection] - table->first_target[cell]);
}
