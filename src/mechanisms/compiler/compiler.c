/* Runs the passes, and describes what they made. */
#include <string.h>

#include "mechanisms/compiler/playing.h"
#include "mechanisms/compiler/program.h"
#include "support/digest.h"

/* The first VERBATIM that is real C, or NULL. */
static const ax_statement *find_foreign(const ax_statement *list)
{
    for (const ax_statement *statement = list; statement; statement = statement->next) {
        const ax_statement *found =
            statement->kind == AX_DO_FOREIGN ? statement : find_foreign(statement->body);
        found = found ? found : find_foreign(statement->otherwise);
        if (found)
            return found;
    }
    return NULL;
}

static bool has_procedure(const ax_syntax *syntax, const char *name)
{
    for (const ax_code_block *block = syntax->blocks; block; block = block->next)
        if (block->kind == AX_BLOCK_PROCEDURE && strcmp(block->name, name) == 0)
            return true;
    return false;
}

/* NEURON's example of an artificial cell that plays a vector. Most networks carry a copy. */
static bool is_vec_stim(const ax_syntax *syntax)
{
    return syntax->kind == AX_ARTIFICIAL_CELL && syntax->has_verbatim &&
           has_procedure(syntax, "play") && has_procedure(syntax, "element");
}

static void refuse_real_c(ax_unit *unit)
{
    for (const ax_code_block *block = unit->syntax->blocks; block; block = block->next) {
        const ax_statement *foreign = find_foreign(block->body);
        if (foreign || block->kind == AX_BLOCK_VERBATIM)
            ax_reject(unit, foreign ? foreign->place : block->place,
                      "this VERBATIM block holds C that Axil cannot translate; write it in NMODL. "
                      "Axil takes only return, plain assignments, if, printf, hoc_execerror and "
                      "#include there");
    }
}

/* Without a SUFFIX, NEURON names a mechanism after its file. */
static const char *name_of(ax_unit *unit)
{
    if (unit->syntax->name)
        return ax_keep_text(unit, unit->syntax->name);
    const char *path = unit->syntax->sources->path, *slash = strrchr(path, '/');
    const char *name = slash ? slash + 1 : path;
    size_t length = strcspn(name, ".");
    return memcpy(AX_KEPT(unit, char, (int64_t)length + 1), name, length);
}

static void describe_names(const ax_program *program, ax_mechanism *out)
{
    ax_unit *unit = program->lowering.unit;
    const ax_symbols *symbols = program->lowering.symbols;
    AX_LIST(ax_variable) variables = {0};
    for (int32_t slot = 0; slot < symbols->owners.count; slot++) {
        const ax_symbol *symbol = symbols->owners.items[slot];
        if (!ax_is_recordable(symbol))
            continue;
        bool is_output = program->storage[slot] != AX_STORED;
        ax_variable variable = {
            .name = ax_keep_text(unit, ax_element_name(unit, symbol, slot - symbol->slot)),
            .unit = ax_keep_text(unit, symbol->unit),
            .column = program->columns[slot] + (is_output ? program->n_states : 0),
            .is_state = symbol->is_state,
            .is_fixed = (program->fixed[slot] && !symbol->is_in_memory) || symbol->shows};
        if (symbol->shows)
            variable.alias = symbols->parameters.items[symbol->shows->index].alias;
        AX_APPEND(unit, variables, variable);
    }
    out->n_variables = variables.count, out->variables = AX_KEEP_LIST(unit, variables);
    out->n_parameters = symbols->parameters.count;
    out->parameters = AX_KEEP_LIST(unit, symbols->parameters);
    out->n_globals = symbols->globals.count, out->globals = AX_KEEP_LIST(unit, symbols->globals);
    out->n_ions = symbols->ions.count, out->ions = AX_KEEP_LIST(unit, symbols->ions);
    out->n_curves = symbols->curves.count, out->curves = AX_KEEP_LIST(unit, symbols->curves);
    out->fit_parameters = AX_KEPT(unit, double, out->n_parameters);
    for (int32_t i = 0; i < out->n_parameters; i++)
        out->fit_parameters[i] = out->parameters[i].default_value;
    out->global_values = AX_KEPT(unit, double, out->n_globals);
    for (int32_t i = 0; i < out->n_globals; i++)
        out->global_values[i] = out->globals[i].default_value;
}

static void describe_diffusion(const ax_program *program, ax_mechanism *out)
{
    const ax_symbols *symbols = program->lowering.symbols;
    AX_LIST(ax_diffusion) all = {0};
    for (int32_t i = 0; i < symbols->diffusing.count; i++) {
        ax_diffusing_state own = symbols->diffusing.items[i];
        for (int32_t k = 0; k < ax_slot_count(own.state); k++) {
            ax_diffusion diffusion = {.column = program->columns[own.state->slot + k],
                                      .link = -1,
                                      .volume_column = program->columns[own.volume->slot + k],
                                      .rate_column = program->columns[own.rate->slot + k]};
            for (int32_t link = 0; own.state->special && link < out->n_links; link++)
                if (out->links[link].ion == own.state->ion &&
                    out->links[link].value == own.state->ion_value && out->links[link].is_written)
                    diffusion.link = link;
            if (own.state->special && diffusion.link < 0)
                ax_reject(symbols->unit, own.state->place, "%s diffuses, so USEION must WRITE it",
                          own.state->name);
            AX_APPEND(symbols->unit, all, diffusion);
        }
    }
    out->n_diffusions = all.count, out->diffusions = AX_KEEP_LIST(symbols->unit, all);
}

static void note_behaviour(ax_node node, ax_pointer *pointers, ax_mechanism *out)
{
    if (node.op == AX_OP_POINTEE || node.op == AX_OP_SET_POINTEE) {
        ax_pointer *pointer = &pointers[node.index];
        *(node.op == AX_OP_POINTEE ? &pointer->is_read : &pointer->is_written) = true;
        out->is_ordered = true;
    }
    out->is_ordered |= node.op == AX_OP_SET_LINK && out->is_point;
    out->sets_voltage |= node.op == AX_OP_SET_VOLTAGE;
    out->can_fault |= node.op >= AX_OP_FAULT;
}

static bool keeps_to_itself(const ax_graph *kernel)
{
    for (ax_id id = 1; kernel && id < kernel->nodes.count; id++) {
        ax_op op = ax_op_of(kernel, id);
        if (op == AX_OP_POINTEE || op == AX_OP_SET_POINTEE || op == AX_OP_SET_LINK ||
            op == AX_OP_ADD_TO_LINK)
            return false;
    }
    return true;
}

static void describe_behaviour(const ax_program *program, ax_mechanism *out)
{
    const ax_symbols *symbols = program->lowering.symbols;
    ax_pointer *pointers = AX_KEEP_LIST(symbols->unit, symbols->pointers);
    out->n_pointers = symbols->pointers.count, out->pointers = pointers;
    out->receives_events = program->kernels[AX_RECEIVE] != NULL;
    out->can_fault = out->sends_to_itself = symbols->sends_to_itself;
    out->emits_spikes = symbols->emits_spikes;
    out->n_connection_values =
        symbols->keeps_connections ? AX_MAX(symbols->n_connection_values, 1) : 0;
    for (int phase = 0; phase < AX_N_PHASES; phase++) {
        const ax_graph *kernel = program->kernels[phase];
        out->keeps_to_itself[phase] = keeps_to_itself(kernel);
        for (ax_id id = 1; kernel && id < kernel->nodes.count; id++)
            note_behaviour(ax_node_of(kernel, id), pointers, out);
    }
    /* Such a point reads a sum while its neighbours add to it. */
    for (int32_t i = 0; i < out->n_links; i++)
        out->is_ordered |= out->is_point && out->links[i].is_read && out->links[i].is_written;
}

static uint64_t key_of(const ax_mechanism *mechanism)
{
    uint64_t start = AX_FNV_START + mechanism->is_ordered + 2UL * mechanism->exact_timing;
    return ax_fnv1a(start, mechanism->kernels, strlen(mechanism->kernels));
}

static void refuse_kept_dt(const ax_program *program)
{
    ax_unit *unit = program->lowering.unit;
    const ax_routine *initial = program->lowering.symbols->blocks[AX_BLOCK_INITIAL];
    for (int phase = AX_WATCH; unit->options.exact_timing && phase < AX_N_PHASES; phase++)
        for (ax_id id = 1; program->kernels[phase] && id < program->kernels[phase]->nodes.count;
             id++)
            if (ax_op_of(program->kernels[phase], id) == AX_OP_DT)
                ax_reject(unit, initial ? initial->block->place : unit->place,
                          "a value is made from dt here and used in every step, but with exact "
                          "timing dt varies; work it out where it is used, or remove run.timing");
}

static void run_passes(ax_unit *unit, ax_mechanism *out)
{
    ax_syntax *syntax = unit->syntax;
    *out = (ax_mechanism){.name = name_of(unit),
                          .path = ax_keep_text(unit, syntax->sources->path),
                          .is_point = syntax->kind != AX_SUFFIX,
                          .is_artificial = syntax->kind == AX_ARTIFICIAL_CELL,
                          .is_electrode = syntax->electrode_currents != NULL,
                          .is_given_train = is_vec_stim(syntax),
                          .exact_timing = unit->options.exact_timing};
    out->is_nothing = strcmp(out->name, "nothing") == 0;
    if (out->is_given_train)
        *syntax =
            (ax_syntax){.sources = syntax->sources, .name = syntax->name, .kind = syntax->kind};
    refuse_real_c(unit);

    ax_symbols *symbols = AX_SCRATCH(unit, ax_symbols, 1);
    symbols->unit = unit;
    ax_declare(symbols);
    if (!out->is_point && symbols->blocks[AX_BLOCK_NET_RECEIVE])
        ax_reject(unit, symbols->blocks[AX_BLOCK_NET_RECEIVE]->block->place,
                  "NET_RECEIVE needs a POINT_PROCESS or an ARTIFICIAL_CELL");
    ax_bind(symbols);
    ax_finish_symbols(symbols);
    ax_declare_plays(symbols);

    ax_program program = {0};
    ax_lower_program(&program, symbols);
    ax_choose_storage(&program);
    refuse_kept_dt(&program);
    ax_find_kept_values(&program);
    ax_identify(&program, out);
    out->is_linear = ax_instances_can_merge(&program);
    out->is_leak = !out->is_electrode && ax_is_a_leak(&program);
    ax_separate_fitted(&program);
    ax_optimise(&program);
    ax_emit_program(&program, out);
    describe_names(&program, out);
    describe_diffusion(&program, out);
    describe_behaviour(&program, out);
    out->kernel_key = key_of(out);
}

/* Apart from its caller, whose locals a jump might otherwise leave stale. */
static __attribute__((noinline)) void try_passes(ax_unit *unit, ax_mechanism *out)
{
    if (setjmp(unit->way_out) == 0) /* NOLINT(cert-err52-cpp): unit.h gives the reason. */
        run_passes(unit, out);
}

axil_status ax_compile_mechanism(ax_syntax *syntax, ax_compile_options options, ax_arena *kept,
                                 ax_mechanism *out, ax_warnings *warnings, axil_error **err)
{
    ax_unit unit = {.syntax = syntax,
                    .options = options,
                    .kept = kept,
                    .warnings = warnings,
                    .err = err,
                    .place = {syntax->sources, 0, 1}};
    try_passes(&unit, out);
    ax_arena_release(&unit.scratch);
    return unit.status;
}
