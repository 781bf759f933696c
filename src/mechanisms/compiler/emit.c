/* Writes kernels in the language of mechanisms/kernels/kernel.h. No text of the user's goes into
 * them: a value is named by its node. */
#include <inttypes.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "mechanisms/compiler/hoist.h"
#include "mechanisms/kernels/fit.h"

typedef struct emitter {
    const ax_program *program;
    ax_unit *unit;
    ax_hoisted hoisted;
    AX_LIST(char) text;
    int indent;

    ax_graph *kernel;
    char letter;             /* That the names of its values begin with. */
    const ax_id *invariants; /* By node: its like in the hoisted graph. */
    const bool *is_single;   /* By node, or NULL. */
    bool *is_main;           /* By node: computed whatever is recorded. */
    ax_link *links;          /* By the lowering's links; `field` is its place among those used. */
    int32_t n_used_links;
} emitter;

AX_PRINTF(2, 3) static void put(emitter *e, const char *format, ...)
{
    char piece[160];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(piece, sizeof piece, format, arguments);
    va_end(arguments);
    for (const char *c = piece; *c; c++)
        AX_APPEND(e->unit, e->text, *c);
}

static void begin_line(emitter *e)
{
    put(e, "%*s", 4 * AX_MIN(e->indent, 8), "");
}

/* Exactly, and without a decimal point that the locale could change. */
static void put_literal(emitter *e, double value)
{
    const char *sign = signbit(value) ? "-" : "";
    if (fabs(value) < 1e15 && value == floor(value)) {
        put(e, "ax_splat(%s%" PRId64 ".0)", sign, (int64_t)fabs(value));
        return;
    }
    int exponent = 0;
    uint64_t digits = (uint64_t)ldexp(frexp(fabs(value), &exponent), 53);
    put(e, "ax_splat(%s0x%" PRIx64 "p%d)", sign, digits, exponent - 53);
}

static void put_invariant(emitter *e, ax_id id)
{
    ax_node node = ax_node_of(e->kernel, id);
    if (node.op == AX_OP_TRUTH) {
        put(e, "ax_truth(%d)", node.number != 0);
        return;
    }
    bool is_mask = ax_operations[node.op].kind == AX_PURE_MASK;
    put(e, "%s", is_mask ? "ax_less(ax_splat(0.0), " : "");
    if (node.op == AX_OP_NUMBER && isfinite(node.number))
        put_literal(e, node.number);
    else if (node.dependence & AX_ON_PARAMETERS)
        put(e, "ax_constant(at, %d)", ax_constant_column(&e->hoisted, e->invariants[id]));
    else
        put(e, "ax_splat(step->shared[%" PRId64 "])",
            ax_shared_offset(&e->hoisted, e->invariants[id]));
    put(e, "%s", is_mask ? ")" : "");
}

static int32_t use_link(emitter *e, ax_node node)
{
    ax_link *link = &e->links[node.index];
    if (!link->is_read && !link->is_written)
        link->field = e->n_used_links++;
    *(node.op == AX_OP_LINK ? &link->is_read : &link->is_written) = true;
    return link->field;
}

static bool is_single(const emitter *e, ax_id id)
{
    return e->is_single && e->is_single[id];
}

static void put_operand(emitter *e, ax_id id, bool as_single)
{
    const bool converts = is_single(e, id) != as_single;
    put(e, "%s", !converts ? "" : as_single ? "ax_narrow(" : "ax_widen(");
    if (ax_varies(e->kernel, id))
        put(e, "%c%d", e->letter, id);
    else
        put_invariant(e, id);
    put(e, "%s", converts ? ")" : "");
}

static void put_spelling(emitter *e, const char *spelling, ax_node node, bool takes_singles)
{
    for (const char *c = spelling; *c; c++) {
        if (*c != '$') {
            AX_APPEND(e->unit, e->text, *c);
            continue;
        }
        c++;
        if (*c == 'i' || *c == 'n')
            put(e, "%d", *c == 'i' ? node.index : (int)node.number);
        else
            put_operand(e, node.operands[*c - '0'], takes_singles);
    }
}

/* Those that need a place looked up first. */
static const char *spelling_of(emitter *e, ax_node *node)
{
    const ax_program *program = e->program;
    switch (node->op) {
    case AX_OP_LOAD:
    case AX_OP_STORE: {
        static const char *const spellings[2][2] = {
            {"ax_output(at, $i)", "ax_set_output(at, $i, $0)"},
            {"ax_state(at, $i)", "ax_set_state(at, $i, $0)"}};
        bool is_state = program->storage[node->index] == AX_STORED;
        node->index = program->columns[node->index];
        return spellings[is_state][node->op == AX_OP_STORE];
    }
    case AX_OP_ELEMENT:
    case AX_OP_SET_ELEMENT:
        node->index = program->columns[node->index];
        return node->op == AX_OP_ELEMENT ? "ax_element(at, $0 + ax_splat($i.0))"
                                         : "ax_set_element(at, $0, $1 + ax_splat($i.0), $2)";
    case AX_OP_LOOK_UP:
    case AX_OP_INTERPOLATE:
        node->index = (int32_t)(ax_table_offset(&e->hoisted, node->index) + (int64_t)node->number);
        return node->op == AX_OP_LOOK_UP ? "ax_lookup(step->shared + $i, $0)"
                                         : "ax_interpolate(step->shared + $i, $0, $1)";
    case AX_OP_LIBRARY: {
        const ax_library_function *function = &ax_library_functions[node->index];
        put(e, "%s(%s", function->of_one ? "AX_EACH" : "AX_EACH_2", function->name);
        return function->of_one ? ", $0)" : ", $0, $1)";
    }
    case AX_OP_LINK:
    case AX_OP_SET_LINK:
    case AX_OP_ADD_TO_LINK:
        node->index = use_link(e, *node);
        return ax_operations[node->op].spelling;
    case AX_OP_MEND_FITTED:
        return e->hoisted.fit.is_single ? "f$i = ax_narrow(ax_select(is_fitted, ax_widen(f$i), $0))"
                                        : ax_operations[node->op].spelling;
    case AX_OP_ADD_CURRENT:
        return e->unit->options.single_precision ? "ax_fuse_current(at, $0, $1)"
                                                 : ax_operations[node->op].spelling;
    case AX_OP_CARRIED:
        return "$0";
    case AX_OP_NEXT:
        return "$1";
    default:
        return ax_operations[node->op].spelling;
    }
}

static void put_node(emitter *e, ax_id id)
{
    ax_node node = ax_node_of(e->kernel, id);
    ax_operation_kind kind = ax_operations[node.op].kind;
    const char *number_type = is_single(e, id) ? "ax_single" : "ax_real";
    begin_line(e);
    if (kind != AX_EFFECT)
        put(e, "%s %c%d = ", kind == AX_PURE_MASK ? "ax_mask" : number_type, e->letter, id);
    const char *spelling = is_single(e, id) && node.op == AX_OP_FMA ? "ax_single_fma($0, $1, $2)"
                                                                    : spelling_of(e, &node);
    put_spelling(e, spelling, node, is_single(e, id));
    put(e, ";\n");
}

static void put_scope(emitter *e, int32_t loop, const bool *is_wanted);

static void put_loop(emitter *e, ax_node repeat, const bool *is_wanted)
{
    const ax_graph *kernel = e->kernel;
    for (ax_id id = 1; id < kernel->nodes.count; id++)
        if (ax_op_of(kernel, id) == AX_OP_CARRIED && ax_node_of(kernel, id).loop == repeat.index)
            put_node(e, id);
    begin_line(e);
    put(e, "for (;;) {\n");
    e->indent++;
    put_scope(e, repeat.index, is_wanted);
    for (ax_id id = 1; id < kernel->nodes.count; id++) {
        ax_node node = ax_node_of(kernel, id);
        if (node.op == AX_OP_CARRIED && node.loop == repeat.index) {
            begin_line(e);
            put(e, "x%d = x%d;\n", id, node.next);
        }
    }
    begin_line(e);
    put_spelling(e, "if (!ax_any(at, $0)) break;\n", repeat, false);
    e->indent--;
    begin_line(e);
    put(e, "}\n");
}

static void put_scope(emitter *e, int32_t loop, const bool *is_wanted)
{
    ax_spend(e->unit, e->kernel->nodes.count);
    for (ax_id id = 1; id < e->kernel->nodes.count; id++) {
        ax_node node = ax_node_of(e->kernel, id);
        if (!is_wanted[id] || node.loop != loop || !ax_varies(e->kernel, id) ||
            node.op == AX_OP_CARRIED)
            continue;
        if (node.op == AX_OP_REPEAT)
            put_loop(e, node, is_wanted);
        else
            put_node(e, id);
    }
}

/* A kernel does its own work first, then what only recording or other mechanisms may want, and
 * last overwrites what those parts may still read. */
typedef enum { NO_PART, WORK, OUTPUTS, SUMS, UPDATES } part;

static part part_of(const emitter *e, ax_node node)
{
    if (node.op == AX_OP_STORE && e->program->storage[node.index] != AX_STORED)
        return OUTPUTS;
    if (node.op == AX_OP_ADD_TO_LINK)
        return SUMS;
    if (node.op == AX_OP_STORE || node.op == AX_OP_SET_LINK || node.op == AX_OP_SET_VOLTAGE ||
        node.op == AX_OP_ADD_CURRENT)
        return UPDATES;
    return ax_operations[node.op].kind >= AX_PINNED ? WORK : NO_PART;
}

static ax_ids list_part(const emitter *e, part wanted)
{
    ax_ids nodes = {0};
    for (ax_id id = 1; id < e->kernel->nodes.count; id++)
        if (part_of(e, ax_node_of(e->kernel, id)) == wanted)
            AX_APPEND(e->unit, nodes, id);
    return nodes;
}

/* The body of an `if`: these effects, and what only they need. */
static void put_optional(emitter *e, const ax_id *effects, int32_t n_effects)
{
    int32_t n_nodes = e->kernel->nodes.count;
    bool *is_wanted = memcpy(AX_SCRATCH(e->unit, bool, n_nodes), e->is_main, (size_t)n_nodes);
    ax_mark_needs(e->kernel, effects, n_effects, is_wanted);
    for (ax_id id = 1; id < n_nodes; id++)
        is_wanted[id] = is_wanted[id] && !e->is_main[id];
    e->indent++;
    put_scope(e, 0, is_wanted);
    e->indent--;
    put(e, "    }\n");
}

static void turn_to(emitter *e, ax_graph *kernel, const bool *singles, char letter)
{
    e->is_single = singles;
    e->kernel = kernel;
    e->letter = letter;
    e->invariants = ax_import_invariants(&e->hoisted, kernel);
}

static void put_fallback(emitter *e)
{
    ax_graph *kernel = e->kernel;
    const bool *singles = e->is_single;
    turn_to(e, e->program->fitted.fallback, NULL, 'y');
    bool *is_wanted = AX_SCRATCH(e->unit, bool, e->kernel->nodes.count);
    e->indent++;
    put_scope(e, 0, memset(is_wanted, true, (size_t)e->kernel->nodes.count));
    e->indent--;
    turn_to(e, kernel, singles, 'x');
}

/* Leaves the functions in f0 and on. `fitted` is any of the kernel's nodes that read them. */
static void put_fit(emitter *e, ax_id fitted)
{
    const int n_pairs = (e->program->fitted.values.count + 1) / 2;
    const bool single = is_single(e, fitted);
    put(e,
        single ? "    const float *fit = (const float *)(step->shared + %" PRId64 ");\n"
               : "    const double *fit = step->shared + %" PRId64 ";\n",
        ax_add_fit(&e->hoisted, single));
    put_spelling(e, "    ax_mask is_fitted = ax_and($0, ax_truth(fit[0] != 0));\n",
                 ax_node_of(e->kernel, fitted), false);
    for (int k = 0; k < 2 * n_pairs; k++)
        put(e, single ? "    ax_single f%d = {0};\n" : "    ax_real f%d = ax_splat(0.0);\n", k);
    put(e, "    if (AX_USUALLY(ax_any(at, is_fitted))) {\n");
    put(e, single ? "        ax_single_place place = ax_place_in_single_fit(ax_voltage(at));\n"
                  : "        ax_fit_place place = ax_place_in_fit(at);\n");
    for (int pair = 0; pair < n_pairs; pair++)
        put(e, "        ax_evaluate_%spair(fit + %d, place, &f%d, &f%d);\n",
            single ? "single_" : "", AX_FIT_HEADER_VALUES + pair * AX_FIT_TABLE_VALUES, 2 * pair,
            2 * pair + 1);
    put(e, single
               ? "        is_fitted = ax_and(is_fitted, ax_single_fit_holds(place, f0));\n    }\n"
               : "        is_fitted = ax_and(is_fitted, ax_is_within_reach(place));\n"
                 "        is_fitted = ax_and(is_fitted, ax_equal(f0, f0));\n    }\n");
    put(e, "    if (!AX_USUALLY(!ax_any(at, ax_not(is_fitted)))) {\n");
    put_fallback(e);
    put(e, "    }\n");
}

static void put_fit_if_read(emitter *e)
{
    for (ax_id id = 1; id < e->kernel->nodes.count; id++) {
        if (ax_op_of(e->kernel, id) == AX_OP_FITTED) {
            put_fit(e, id);
            return;
        }
    }
}

static void put_kernel(emitter *e, const char *name)
{
    ax_ids work = list_part(e, WORK), updates = list_part(e, UPDATES);
    ax_ids outputs = list_part(e, OUTPUTS), sums = list_part(e, SUMS);
    e->is_main = AX_SCRATCH(e->unit, bool, e->kernel->nodes.count);
    ax_mark_needs(e->kernel, work.items, work.count, e->is_main);
    ax_mark_needs(e->kernel, updates.items, updates.count, e->is_main);
    for (int32_t i = 0; i < updates.count; i++)
        e->is_main[updates.items[i]] = false;

    put(e, "AX_KERNEL void AX_NAME(%s)(const ax_step *step, ax_instance at)\n{\n", name);
    put(e, "    (void)step, (void)at;\n");
    put_fit_if_read(e);
    put_scope(e, 0, e->is_main);
    if (outputs.count > 0) {
        put(e, "    if (ax_is_recorded(at)) {\n");
        put_optional(e, outputs.items, outputs.count);
    }
    for (int32_t i = 0; i < sums.count; i++) {
        put(e, "    if (ax_is_linked(at, %d)) {\n",
            use_link(e, ax_node_of(e->kernel, sums.items[i])));
        put_optional(e, &sums.items[i], 1);
    }
    for (int32_t i = 0; i < updates.count; i++)
        put_node(e, updates.items[i]);
    put(e, "}\n\n");
}

static int64_t count_operations(const emitter *e)
{
    int64_t count = 0;
    for (ax_id id = 1; id < e->kernel->nodes.count; id++) {
        ax_node node = ax_node_of(e->kernel, id);
        if (e->is_main[id] && ax_varies(e->kernel, id))
            count += (int64_t)ax_operations[node.op].cost * (node.loop ? 2 : 1);
    }
    return count;
}

/* The model folds a leak into the cable, and finds it in the first two columns. */
static void hoist_leak(emitter *e)
{
    const ax_graph *kernel = e->program->kernels[AX_CURRENTS];
    const ax_id *invariants = ax_import_invariants(&e->hoisted, kernel);
    for (ax_id id = 1; id < kernel->nodes.count; id++)
        for (int k = 0; ax_op_of(kernel, id) == AX_OP_ADD_CURRENT && k < 2; k++)
            AX_APPEND(e->unit, e->hoisted.constants,
                      invariants[ax_node_of(kernel, id).operands[k]]);
}

static void keep_links(const emitter *e, ax_mechanism *mechanism)
{
    mechanism->n_links = e->n_used_links;
    mechanism->links = AX_KEPT(e->unit, ax_link, e->n_used_links);
    for (int32_t i = 0; i < e->program->lowering.links.count; i++)
        if (e->links[i].is_read || e->links[i].is_written)
            mechanism->links[e->links[i].field] = e->links[i];
}

void ax_emit_program(const ax_program *program, ax_mechanism *mechanism)
{
#define NAME_PHASE(phase, name) #name,
    static const char *const phase_names[AX_N_PHASES] = {AX_PHASES(NAME_PHASE)};
    emitter e = {.program = program,
                 .unit = program->lowering.unit,
                 .hoisted = ax_begin_hoisting(program),
                 .indent = 1,
                 .links = program->lowering.links.items};
    if (mechanism->is_leak)
        hoist_leak(&e);
    int64_t operations = 4;
    for (int phase = 0; phase < AX_N_PHASES; phase++) {
        mechanism->has_kernel[phase] = program->kernels[phase] != NULL;
        if (!program->kernels[phase])
            continue;
        turn_to(&e, program->kernels[phase], program->is_single[phase], 'x');
        put_kernel(&e, phase_names[phase]);
        operations += phase >= AX_WATCH ? count_operations(&e) + 2 : 0;
    }
    AX_APPEND(e.unit, e.text, '\0');
    mechanism->kernels = ax_keep_text(e.unit, e.text.items);
    mechanism->operations = (int32_t)AX_MIN(operations, 1000000);
    mechanism->n_states = program->n_states;
    mechanism->n_outputs = program->n_outputs;
    keep_links(&e, mechanism);
    ax_finish_hoisting(&e.hoisted, mechanism);
}
