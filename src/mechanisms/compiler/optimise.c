/* Runs the passes of rewrite.h over each kernel. */
#include "mechanisms/compiler/program.h"
#include "mechanisms/compiler/rewrite.h"

typedef enum {
    ANY_ROUNDING,
    EXACT_UNLESS_INEXACT, /* Pointless for a value that cannot have NEURON's bits anyway. */
    EXACT                 /* Equality guards a singularity, so even that must not move. */
} demand;

static demand demand_on_operands(ax_node node, const bool *is_compared)
{
    switch (node.op) {
    case AX_OP_EQUAL:
        return EXACT;
    case AX_OP_STORE:
        return is_compared[node.index] ? EXACT_UNLESS_INEXACT : ANY_ROUNDING;
    case AX_OP_LESS:
    case AX_OP_AT_MOST:
    case AX_OP_FLOOR:
    case AX_OP_TRUNCATE:
    case AX_OP_LIBRARY:
        return EXACT_UNLESS_INEXACT;
    default:
        return node.op >= AX_OP_SET_ELEMENT && node.op != AX_OP_ADD_CURRENT &&
                       node.op != AX_OP_ADD_TO_LINK
                   ? EXACT_UNLESS_INEXACT
                   : ANY_ROUNDING;
    }
}

/* Also notes the states that exact values read, and sets *grew if there are new ones. */
static const bool *find_exact(const ax_graph *kernel, bool *is_compared, bool *grew)
{
    demand *demands = AX_SCRATCH(kernel->unit, demand, kernel->nodes.count);
    bool *is_exact = AX_SCRATCH(kernel->unit, bool, kernel->nodes.count);
    for (ax_id id = kernel->nodes.count - 1; id > 0; id--) {
        ax_node node = ax_node_of(kernel, id);
        if (demands[id] == EXACT_UNLESS_INEXACT && (node.dependence & AX_ON_INEXACT))
            demands[id] = ANY_ROUNDING;
        is_exact[id] = demands[id] != ANY_ROUNDING;
        if (node.op == AX_OP_LOAD && is_exact[id] && !is_compared[node.index])
            *grew = is_compared[node.index] = true;
        demand passed = AX_MAX(demands[id], demand_on_operands(node, is_compared));
        for (int k = 0; k < ax_operations[node.op].n_operands; k++)
            demands[node.operands[k]] = AX_MAX(demands[node.operands[k]], passed);
    }
    return is_exact;
}

static const int32_t *count_uses(const ax_program *program, const ax_graph *kernel)
{
    int32_t *uses = AX_SCRATCH(kernel->unit, int32_t, kernel->nodes.count);
    for (ax_id id = kernel->nodes.count - 1; id > 0; id--) {
        ax_node node = ax_node_of(kernel, id);
        bool counts = ax_operations[node.op].kind >= AX_PINNED || uses[id] > 0;
        if (node.op == AX_OP_STORE)
            counts = program->storage[node.index] == AX_STORED;
        for (int k = 0;
             counts && node.op != AX_OP_ADD_TO_LINK && k < ax_operations[node.op].n_operands; k++)
            uses[node.operands[k]]++;
    }
    return uses;
}

static ax_graph *apply(const ax_program *program, ax_graph *kernel, const ax_pass *pass,
                       bool *is_compared)
{
    bool grew = false;
    ax_rewrite rewrite = {.from = kernel,
                          .to = ax_new_graph(kernel->unit),
                          .copies = AX_SCRATCH(kernel->unit, ax_id, kernel->nodes.count),
                          .uses = count_uses(program, kernel),
                          .is_exact = find_exact(kernel, is_compared, &grew)};
    rewrite.plan = pass->prepare ? pass->prepare(&rewrite) : NULL;
    for (ax_id id = 1; id < kernel->nodes.count; id++) {
        ax_id remade = ax_varies(kernel, id) ? pass->remake(&rewrite, id) : 0;
        rewrite.copies[id] =
            remade ? remade : ax_copy_node(rewrite.to, ax_node_of(kernel, id), rewrite.copies);
    }
    return ax_prune(rewrite.to);
}

/* A finite difference would lose five of a float's seven digits. */
static void narrow(ax_program *program, ax_phase phase, bool *is_compared)
{
    const ax_graph *kernel = program->kernels[phase];
    bool grew = false;
    if (kernel && !(phase == AX_CURRENTS && program->lowering.has_difference))
        program->is_single[phase] =
            ax_choose_singles(program, kernel, find_exact(kernel, is_compared, &grew));
}

void ax_optimise(ax_program *program)
{
    static const ax_pass *const passes[] = {&ax_expand_powers, &ax_share_exponentials,
                                            &ax_gather_factors, &ax_share_reciprocals,
                                            &ax_fuse_multiply_adds};
    const ax_lowering *l = &program->lowering;
    bool *is_compared = AX_SCRATCH(l->unit, bool, l->symbols->owners.count);
    for (bool grew = true; grew;) {
        grew = false;
        for (int phase = 0; phase < AX_N_PHASES; phase++)
            if (program->kernels[phase])
                find_exact(program->kernels[phase], is_compared, &grew);
    }
    /* What runs only once keeps NEURON's order of operations. */
    for (int phase = 0; phase < AX_N_PHASES; phase++) {
        int n_passes = phase <= AX_AFTER_INITIAL ? 1 : AX_COUNT_OF(passes);
        for (int i = 0; program->kernels[phase] && i < n_passes; i++)
            program->kernels[phase] =
                apply(program, program->kernels[phase], passes[i], is_compared);
    }
    for (int i = 0; program->fitted.graph && i < AX_COUNT_OF(passes); i++)
        program->fitted.fallback = apply(program, program->fitted.fallback, passes[i], is_compared);
    if (l->unit->options.single_precision) {
        narrow(program, AX_CURRENTS, is_compared);
        narrow(program, AX_ADVANCE, is_compared);
    }
}
