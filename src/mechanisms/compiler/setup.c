#include "mechanisms/compiler/setup.h"

#include <string.h>

ax_setup_code ax_keep_code(ax_graph *graph, const ax_id *results, int32_t n_results)
{
    ax_id *kept_results = AX_KEPT(graph->unit, ax_id, n_results);
    for (int32_t i = 0; i < n_results; i++)
        kept_results[i] = results[i];
    const ax_graph *part = ax_extract(graph, kept_results, n_results);
    ax_node *nodes = AX_KEPT(graph->unit, ax_node, part->nodes.count);
    memcpy(nodes, part->nodes.items, (size_t)part->nodes.count * sizeof *nodes);
    return (ax_setup_code){part->nodes.count, n_results, nodes, kept_results};
}

static double curve_at(const ax_curve *curve, double x)
{
    if (curve->n_points == 0)
        return 0;
    int32_t low = 0, high = curve->n_points - 1;
    if (high == 0 || x <= curve->x[low])
        return curve->y[low];
    if (x >= curve->x[high])
        return curve->y[high];
    while (high - low > 1) {
        int32_t middle = low + (high - low) / 2;
        *(curve->x[middle] <= x ? &low : &high) = middle;
    }
    double share = (x - curve->x[low]) / (curve->x[high] - curve->x[low]);
    return curve->y[low] + share * (curve->y[high] - curve->y[low]);
}

double ax_setup_value(const ax_node *node, const ax_setup_inputs *given, const double *values)
{
    switch (node->op) {
    case AX_OP_NUMBER:
    case AX_OP_TRUTH:
        return node->number;
    case AX_OP_DT:
    case AX_OP_WHOLE_DT:
        return given->conditions.dt_ms;
    case AX_OP_CELSIUS:
        return given->conditions.celsius;
    case AX_OP_GLOBAL:
        return given->mechanism->global_values[node->index];
    case AX_OP_PARAMETER:
        return given->parameters ? given->parameters[node->index] : 0;
    case AX_OP_FIT_PARAMETER:
        return given->mechanism->fit_parameters[node->index];
    case AX_OP_GRID:
        return given->grid;
    case AX_OP_CURVE:
        return curve_at(&given->mechanism->curves[node->index], values[node->operands[0]]);
    default: {
        double x[AX_MAX_OPERANDS];
        for (int k = 0; k < AX_MAX_OPERANDS; k++)
            x[k] = values[node->operands[k]];
        return ax_apply(node->op, node->index, x);
    }
    }
}

static void interpret(const ax_setup_code *code, const ax_setup_inputs *given, double *values)
{
    values[0] = 0;
    for (ax_id id = 1; id < code->n_nodes; id++)
        values[id] = ax_setup_value(&code->nodes[id], given, values);
}

/* The arguments are a running sum, as NEURON's are: that decides whether one hits a singularity. */
static void fill_table(const ax_setup_table *table, ax_setup_inputs given, double *values,
                       double *row)
{
    const ax_id *results = table->code.results;
    int64_t n_entries = table->code.n_results - 2;
    interpret(&table->code, &given, values);
    double interval = (values[results[1]] - values[results[0]]) / table->n_intervals;
    given.grid = values[results[0]];
    for (int32_t i = 0; i <= table->n_intervals; i++, row += 2 * n_entries) {
        interpret(&table->code, &given, values);
        for (int64_t k = 0; k < n_entries; k++) {
            double *entry = row + 2 * k;
            entry[0] = values[results[2 + k]];
            entry[1] = 0;
            if (i > 0)
                entry[1 - 2 * n_entries] = entry[0] - entry[-2 * n_entries];
        }
        given.grid += interval;
    }
}

static int64_t count_shared(const ax_mechanism *mechanism)
{
    int64_t count = mechanism->setup_program->end_of_tables + mechanism->n_wave_values;
    for (int32_t i = 0; i < mechanism->n_curves; i++)
        count += 1 + 2 * (int64_t)AX_MAX(mechanism->curves[i].n_points, 1);
    return count;
}

static void fill_curves_and_waves(const ax_mechanism *mechanism, double *shared)
{
    double *next = shared + mechanism->setup_program->end_of_tables;
    for (int32_t i = 0; i < mechanism->n_curves; i++) {
        const ax_curve *curve = &mechanism->curves[i];
        int32_t n_points = AX_MAX(curve->n_points, 1);
        shared[i] = (double)(next - shared);
        *next++ = n_points;
        for (int32_t k = 0; k < n_points; k++)
            *next++ = n_points > 1 ? curve->x[k] : 0;
        for (int32_t k = 0; k < n_points; k++)
            *next++ = curve->n_points > 0 ? curve->y[k] : 0;
    }
    if (mechanism->n_wave_values > 0) {
        shared[mechanism->n_curves] = (double)(next - shared);
        memcpy(next, mechanism->waves, (size_t)mechanism->n_wave_values * sizeof *next);
    }
}

static void fill_shared(const ax_mechanism *mechanism, ax_conditions conditions, double *scratch,
                        double *shared)
{
    const ax_setup_program *program = mechanism->setup_program;
    ax_setup_inputs given = {.mechanism = mechanism, .conditions = conditions};
    interpret(&program->shared, &given, scratch);
    for (int32_t i = 0; i < program->shared.n_results; i++)
        shared[program->shared_offsets[i]] = scratch[program->shared.results[i]];
    for (int32_t i = 0; i < program->n_tables; i++)
        fill_table(&program->tables[i], given, scratch, shared + program->tables[i].offset);
    fill_curves_and_waves(mechanism, shared);
    if (program->fit.code.n_results > 0)
        ax_fill_fit(&program->fit, given, scratch, shared);
}

static void derive(const ax_mechanism *mechanism, ax_conditions conditions,
                   const double *parameters, double *scratch, double *constants)
{
    const ax_setup_code *code = &mechanism->setup_program->constants;
    interpret(code, &(ax_setup_inputs){mechanism, conditions, parameters, 0}, scratch);
    for (int32_t i = 0; i < code->n_results; i++)
        constants[i] = scratch[code->results[i]];
}

const ax_setup_calls ax_interpreted_setup = {count_shared, fill_shared, derive};
