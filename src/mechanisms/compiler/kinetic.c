/* KINETIC schemes, by NEURON's `sparse` method: a backward Euler step, in whose matrix the rates
 * count as constants. Its tolerance is too wide to hide a different iteration, so this follows
 * NEURON's pass for pass. */
#include "mechanisms/compiler/solvers.h"

enum { MOST_ITERATIONS = 21, MOST_RESTARTS = 7, MOST_MOLECULES = 16 };
static const double tolerance = 1e-6;

/* -1 for what is not solved for. */
static int32_t row_of_slot(const ax_equations *equations, int32_t slot)
{
    for (int32_t row = 0; row < equations->n; row++)
        if (equations->slots[row] == slot)
            return row;
    return -1;
}

static int32_t row_of(ax_lowering *l, const ax_expression *reactant)
{
    return reactant->symbol->is_state ? row_of_slot(l->equations, ax_known_slot(l, reactant)) : -1;
}

static int count_of(ax_lowering *l, const ax_expression *reactant)
{
    if (!(reactant->number >= 0 && reactant->number <= MOST_MOLECULES))
        ax_reject(l->unit, reactant->place, "the count is %g; expected at most %d",
                  reactant->number, MOST_MOLECULES);
    return (int)reactant->number;
}

/* The rate times the reactants, with one factor of `omitted` left out. */
static ax_id mass_action(ax_lowering *l, ax_id rate, const ax_expression *reactants,
                         const ax_expression *omitted)
{
    for (const ax_expression *reactant = reactants; reactant; reactant = reactant->next)
        for (int k = reactant == omitted; k < count_of(l, reactant); k++)
            rate = ax_times(l->graph, rate, ax_read(l, reactant));
    return rate;
}

/* Adds an amount, times each one's count, to a column of the reactants' rows. */
static void add_to_rows(ax_lowering *l, const ax_expression *reactants, int32_t column,
                        ax_id amount)
{
    amount = AX_MAKE(l->graph, SELECT, l->condition, amount, AX_ZERO);
    for (const ax_expression *reactant = reactants; reactant; reactant = reactant->next) {
        int32_t row = row_of(l, reactant);
        if (row < 0)
            continue;
        ax_id *entry = &ax_row(l->equations->matrix, row)[column];
        ax_id count = ax_number(l->graph, count_of(l, reactant));
        *entry = ax_plus(l->graph, *entry, ax_times(l->graph, count, amount));
    }
}

/* One direction of a reaction: adds its slopes to the matrix, and returns its flux. */
static ax_id add_direction(ax_lowering *l, const ax_expression *rate_text,
                           const ax_expression *from, const ax_expression *to)
{
    if (!rate_text)
        return AX_ZERO;
    ax_id rate = ax_evaluate(l, rate_text);
    for (const ax_expression *reactant = from; reactant; reactant = reactant->next) {
        int32_t column = row_of(l, reactant);
        if (column < 0)
            continue;
        ax_id scaled = ax_times(l->graph, rate, ax_number(l->graph, count_of(l, reactant)));
        ax_id slope = mass_action(l, scaled, from, reactant);
        add_to_rows(l, from, column, slope);
        add_to_rows(l, to, column, AX_MAKE(l->graph, NEGATE, slope));
    }
    return mass_action(l, rate, from, NULL);
}

static void add_reaction(ax_lowering *l, const ax_statement *reaction)
{
    bool is_flux = reaction->kind == AX_DO_FLUX;
    ax_id forward =
        is_flux ? AX_ZERO : add_direction(l, reaction->value, reaction->target, reaction->products);
    ax_id backward = is_flux
                         ? ax_evaluate(l, reaction->value)
                         : add_direction(l, reaction->limit, reaction->products, reaction->target);
    if (is_flux && row_of(l, reaction->target) < 0)
        ax_reject(l->unit, reaction->target->place, "a flux needs a STATE that is solved for");
    ax_id net = ax_minus(l->graph, forward, backward);
    add_to_rows(l, reaction->target, l->equations->n, AX_MAKE(l->graph, NEGATE, net));
    add_to_rows(l, reaction->products, l->equations->n, net);
    l->values[l->routine->forward_flux] = forward;
    l->values[l->routine->backward_flux] = backward;
}

/* It replaces the equation of its last state that is no array and is not yet replaced. */
static void add_conservation(ax_lowering *l, const ax_statement *law)
{
    ax_graph *graph = l->graph;
    ax_equations *equations = l->equations;
    int32_t replaced = -1;
    for (const ax_expression *state = law->target; state; state = state->next) {
        int32_t row = row_of(l, state);
        if (row < 0)
            ax_reject(l->unit, state->place, "only a STATE that is solved for can be conserved");
        if (!equations->is_conserved[row] && (replaced < 0 || state->symbol->n_elements == 0))
            replaced = row;
    }
    if (replaced < 0 || l->condition != AX_TRUE)
        ax_reject(l->unit, law->place,
                  "CONSERVE needs a state of its own, and constants must decide an `if` around it");
    equations->is_conserved[replaced] = true;
    ax_id *row = ax_row(equations->conserved, replaced), excess = ax_evaluate(l, law->value);
    for (const ax_expression *state = law->target; state; state = state->next) {
        int32_t column = row_of(l, state);
        row[column] = ax_times(graph, ax_number(graph, state->number), equations->volumes[column]);
        excess = ax_minus(graph, excess, ax_times(graph, row[column], ax_read(l, state)));
    }
    row[equations->n] = excess;
}

/* NULL unless the state diffuses. */
static ax_diffusing_state *diffusion_of(const ax_lowering *l, const ax_symbol *state)
{
    ax_spend(l->unit, l->symbols->diffusing.count);
    for (int32_t i = 0; i < l->symbols->diffusing.count; i++)
        if (l->symbols->diffusing.items[i].state == state)
            return &l->symbols->diffusing.items[i];
    return NULL;
}

/* The value of a COMPARTMENT or LONGITUDINAL_DIFFUSION for one element. */
static ax_id evaluate_for(ax_lowering *l, const ax_statement *statement, int32_t element)
{
    if (statement->names)
        l->values[statement->names->symbol->slot] = ax_number(l->graph, element);
    return ax_evaluate(l, statement->value);
}

/* The model moves such states along the cable, after all mechanisms have advanced. */
static void note_diffusion(ax_lowering *l, const ax_statement *diffusion)
{
    for (const ax_expression *name = diffusion->target; name; name = name->next) {
        const ax_diffusing_state *own = diffusion_of(l, name->symbol);
        for (int32_t k = 0; k < ax_slot_count(own->state); k++) {
            if (own->state->is_in_memory || !own->has_volume)
                ax_reject(
                    l->unit, name->place,
                    "%s diffuses, so it needs a COMPARTMENT, and indices that constants decide",
                    name->name);
            l->values[own->rate->slot + k] = evaluate_for(l, diffusion, k);
        }
    }
}

void ax_add_to_scheme(ax_lowering *l, const ax_statement *statement)
{
    ax_gathering(l);
    if (statement->kind == AX_DO_CONSERVE)
        add_conservation(l, statement);
    else if (statement->kind == AX_DO_DIFFUSION)
        note_diffusion(l, statement);
    else
        add_reaction(l, statement);
}

static void set_volumes(ax_lowering *l, ax_equations *equations, const ax_statement *compartment,
                        const ax_symbol *state)
{
    ax_diffusing_state *diffusing = diffusion_of(l, state);
    if (diffusing)
        diffusing->has_volume = true;
    for (int32_t k = 0; k < ax_slot_count(state); k++) {
        int32_t row = row_of_slot(equations, state->slot + k);
        ax_spend(l->unit, equations->n);
        if (row >= 0)
            equations->volumes[row] = evaluate_for(l, compartment, k);
        if (diffusing)
            l->values[diffusing->volume->slot + k] = evaluate_for(l, compartment, k);
    }
}

/* NEURON evaluates volumes before the block's first statement, wherever they are declared. */
static void find_volumes(ax_lowering *l, ax_equations *equations, const ax_statement *list)
{
    for (const ax_statement *statement = list; statement; statement = statement->next) {
        find_volumes(l, equations, statement->body);
        find_volumes(l, equations, statement->otherwise);
        if (statement->kind != AX_DO_COMPARTMENT)
            continue;
        for (const ax_expression *name = statement->target; name; name = name->next)
            if (name->symbol && name->symbol->is_state)
                set_volumes(l, equations, statement, name->symbol);
    }
}

static void linearise(ax_lowering *l, ax_equations *equations)
{
    ax_graph *graph = l->graph;
    int32_t n = equations->n;
    equations->matrix = ax_zero_matrix(l->unit, n);
    equations->conserved = ax_zero_matrix(l->unit, n);
    equations->is_conserved = AX_SCRATCH(l->unit, bool, n);
    equations->volumes = AX_SCRATCH(l->unit, ax_id, n);
    for (int32_t i = 0; i < n; i++)
        equations->volumes[i] = AX_ONE;
    find_volumes(l, equations, equations->routine->block->body);
    for (int32_t i = 0; i < n; i++) {
        ax_id *row = ax_row(equations->matrix, i);
        row[i] = ax_over(graph, equations->volumes[i], *ax_dt(l));
        row[n] = ax_times(graph, row[i],
                          ax_minus(graph, equations->before[i], l->values[equations->slots[i]]));
    }
    ax_run_equations(l, equations);
    for (int32_t i = 0; i < n; i++)
        for (int32_t j = 0; equations->is_conserved[i] && j <= n; j++)
            ax_row(equations->matrix, i)[j] = ax_row(equations->conserved, i)[j];
}

/* Returns the sum of the changes' sizes. */
static ax_id take_step(ax_lowering *l, ax_equations equations)
{
    linearise(l, &equations);
    const ax_id *changes = ax_solve_sparse(l, equations.matrix, equations.is_conserved);
    ax_id total = AX_ZERO;
    for (int32_t i = 0; i < equations.n; i++) {
        int32_t slot = equations.slots[i];
        ax_set_slot(l, slot, ax_plus(l->graph, l->values[slot], changes[i]));
        total = ax_plus(l->graph, total, AX_MAKE(l->graph, ABS, changes[i]));
    }
    return total;
}

/* Zeroes the states below a bound, and returns where there were any. */
static ax_id clear_negatives(ax_lowering *l, const ax_equations *equations, double bound)
{
    ax_id any = AX_FALSE;
    for (int32_t i = 0; i < equations->n; i++) {
        ax_id *state = &l->values[equations->slots[i]];
        ax_id is_below = ax_below(l->graph, *state, ax_number(l->graph, bound));
        *state = AX_MAKE(l->graph, SELECT, is_below, AX_ZERO, *state);
        any = AX_MAKE(l->graph, OR, any, is_below);
    }
    return any;
}

static ax_id iterate(ax_lowering *l, const void *code)
{
    ax_id change = take_step(l, *(const ax_equations *)code);
    clear_negatives(l, code, 0);
    return ax_below(l->graph, ax_number(l->graph, tolerance), change);
}

/* One linear step from wherever the last one ended, toward a steady state. */
static ax_id restart(ax_lowering *l, const void *code)
{
    ax_equations equations = *(const ax_equations *)code;
    equations.before = ax_present_unknowns(l, &equations);
    take_step(l, equations);
    return clear_negatives(l, &equations, -tolerance);
}

static bool is_first_order(const ax_expression *reactants)
{
    double molecules = 0;
    bool has_state = false;
    for (const ax_expression *reactant = reactants; reactant; reactant = reactant->next) {
        molecules += reactant->number;
        has_state |= reactant->symbol->is_state;
    }
    return !has_state || molecules <= 1;
}

static bool is_linear(const ax_statement *list)
{
    for (const ax_statement *statement = list; statement; statement = statement->next) {
        if (statement->kind == AX_DO_REACTION &&
            !(is_first_order(statement->target) && is_first_order(statement->products)))
            return false;
        if (!is_linear(statement->body) || !is_linear(statement->otherwise))
            return false;
    }
    return true;
}

void ax_solve_scheme(ax_lowering *l, ax_equations *equations, bool is_steady_state)
{
    bool takes_one_step = is_linear(equations->routine->block->body);
    if (is_steady_state && !takes_one_step) {
        ax_lower_loop(l, AX_TRUE, (ax_loop){restart, equations, MOST_RESTARTS, AX_NO_CONVERGENCE});
        equations->before = ax_present_unknowns(l, equations);
    }
    if (takes_one_step && !is_steady_state)
        take_step(l, *equations);
    else
        ax_lower_loop(l, AX_TRUE,
                      (ax_loop){iterate, equations, MOST_ITERATIONS, AX_NO_CONVERGENCE});

    /* So that what the block assigns, such as a pump's current, agrees with the solution. */
    linearise(l, equations);
    for (int32_t i = 0; i < equations->n; i++) {
        int32_t slot = equations->slots[i];
        ax_id change = ax_minus(l->graph, l->values[slot], equations->before[i]);
        l->values[ax_rate_slot(l, slot)] = ax_over(l->graph, change, *ax_dt(l));
    }
}
