/* The rules of docs/numerics.md, one node and one step at a time. It differs from the library on
 * purpose: it solves for the change in voltage by textbook elimination, calls the C library's
 * exp, merges nothing, and knows no periods. */
#include <math.h>
#include <stdlib.h>

#include "network.h"

enum { GATE_M, GATE_H, GATE_N, N_GATES };

typedef struct node {
    int parent;
    const section *membrane; /* NULL at an end. */
    double axial_uS, area_um2;
    double v_mV, gates[N_GATES];
    double diagonal_uS, inflow_nA;
} node;

typedef struct synapse_state {
    double rising_uS, decaying_uS;
} synapse_state;

typedef struct cell {
    const cell_type *type;
    int n_nodes;
    node *nodes;
    int *first_node; /* Of each section. */
    synapse_state synapses[N_SYNAPSE_KINDS][N_SITES];
    bool is_above;
} cell;

typedef struct event {
    double time_ms;
    const connection *link;
} event;

typedef struct solver {
    const network *net;
    cell *cells;
    int n_pending;
    event *pending;
    results out;
} solver;

typedef struct kinetics {
    double steady, tau_ms;
} kinetics;

static double x_over_expm1(double x)
{
    return x == 0 ? 1 : x / expm1(x);
}

/* Hodgkin and Huxley's rates at 6.3 degrees, with rest at -65 mV. */
static kinetics exact_kinetics(int gate, double v)
{
    double opening, closing;
    if (gate == GATE_M) {
        opening = x_over_expm1(-(v + 40) / 10);
        closing = 4 * exp(-(v + 65) / 18);
    } else if (gate == GATE_H) {
        opening = 0.07 * exp(-(v + 65) / 20);
        closing = 1 / (1 + exp(-(v + 35) / 10));
    } else {
        opening = 0.1 * x_over_expm1(-(v + 55) / 10);
        closing = 0.125 * exp(-(v + 65) / 80);
    }
    return (kinetics){opening / (opening + closing), 1 / (opening + closing)};
}

static kinetics gate_kinetics(const network *net, int gate, double v_mV)
{
    if (!net->recipe.use_tables)
        return exact_kinetics(gate, v_mV);
    double held_mV = fmin(fmax(v_mV, -100), 100), share = held_mV - floor(held_mV);
    kinetics low = exact_kinetics(gate, floor(held_mV));
    kinetics high = exact_kinetics(gate, floor(held_mV) + 1);
    return (kinetics){low.steady + share * (high.steady - low.steady),
                      low.tau_ms + share * (high.tau_ms - low.tau_ms)};
}

static double radius_um(const section *part, double x)
{
    return (part->diameter_um[0] + x * (part->diameter_um[1] - part->diameter_um[0])) / 2;
}

static double cone_area_um2(const section *part, double from, double to)
{
    double near = radius_um(part, from), far = radius_um(part, to);
    return M_PI * (near + far) * hypot((to - from) * part->length_um, far - near);
}

static double cone_conductance_uS(const section *part, double from, double to)
{
    return 100 * M_PI * radius_um(part, from) * radius_um(part, to) /
           (part->Ra_ohm_cm * (to - from) * part->length_um);
}

static node *node_at(const cell *in, site at)
{
    while (at.x == 0 && at.section > 0)
        at = in->type->sections[at.section].parent;
    if (at.x == 0)
        return in->nodes;
    int segment = (int)(at.x * in->type->sections[at.section].n_segments);
    return &in->nodes[in->first_node[at.section] + segment];
}

static void add_section_nodes(cell *to, int index)
{
    const section *part = &to->type->sections[index];
    double width = 1.0 / part->n_segments;
    int parent = (int)(node_at(to, (site){index, 0}) - to->nodes);
    to->first_node[index] = to->n_nodes;
    for (int i = 0; i <= part->n_segments; i++) {
        node *added = &to->nodes[to->n_nodes];
        added->parent = parent;
        added->axial_uS =
            cone_conductance_uS(part, fmax(0, (i - 0.5) * width), fmin(1, (i + 0.5) * width));
        if (i < part->n_segments) {
            added->membrane = part;
            added->area_um2 = cone_area_um2(part, i * width, (i + 1) * width);
        }
        parent = to->n_nodes++;
    }
}

static cell make_cell(const network *net, const cell_type *type)
{
    int n_nodes = 1;
    for (int i = 0; i < type->n_sections; i++)
        n_nodes += type->sections[i].n_segments + 1;
    cell made = {.type = type,
                 .n_nodes = 1,
                 .nodes = allocate((size_t)n_nodes, sizeof(node)),
                 .first_node = allocate((size_t)type->n_sections, sizeof(int))};
    for (int i = 0; i < type->n_sections; i++)
        add_section_nodes(&made, i);
    for (int i = 0; i < n_nodes; i++) {
        made.nodes[i].v_mV = net->v_init_mV;
        for (int gate = 0; gate < N_GATES; gate++)
            made.nodes[i].gates[gate] = gate_kinetics(net, gate, net->v_init_mV).steady;
    }
    return made;
}

static void add_conductance(node *at, double g_uS, double reversal_mV)
{
    at->diagonal_uS += g_uS;
    at->inflow_nA += g_uS * (reversal_mV - at->v_mV);
}

static void start_equation(node *at, double solved_ms)
{
    at->diagonal_uS = at->inflow_nA = 0;
    const section *part = at->membrane;
    if (!part)
        return;
    double to_uS = at->area_um2 / 100;
    at->diagonal_uS = 1e-5 * part->cm_uF_per_cm2 * at->area_um2 / solved_ms;
    if (part->has_pas)
        add_conductance(at, to_uS * part->pas_g, part->pas_e_mV);
    if (part->has_hh) {
        double m = at->gates[GATE_M], h = at->gates[GATE_H], n = at->gates[GATE_N];
        add_conductance(at, to_uS * part->gnabar * m * m * m * h, 50);
        add_conductance(at, to_uS * part->gkbar * n * n * n * n, part->ek_mV);
        add_conductance(at, to_uS * part->gl, -54.3);
    }
}

static void add_point_currents(cell *in, double time_ms)
{
    for (int kind = 0; kind < N_SYNAPSE_KINDS; kind++) {
        const synapses *placed = &in->type->synapses[kind];
        for (int i = 0; i < N_SITES; i++) {
            synapse_state state = in->synapses[kind][i];
            add_conductance(node_at(in, placed->sites[i]), state.decaying_uS - state.rising_uS,
                            placed->e_mV);
        }
    }
    for (int i = 0; i < N_CLAMPS; i++) {
        const clamp *placed = &in->type->clamps[i];
        if (time_ms >= placed->delay_ms && time_ms < placed->delay_ms + placed->duration_ms)
            node_at(in, placed->at)->inflow_nA += placed->amplitude_nA;
    }
}

/* Leaves each node's change of voltage in inflow_nA. */
static void solve_tree(node *nodes, int n_nodes)
{
    for (int i = 1; i < n_nodes; i++) {
        node *child = &nodes[i], *parent = &nodes[child->parent];
        add_conductance(child, child->axial_uS, parent->v_mV);
        add_conductance(parent, child->axial_uS, child->v_mV);
    }
    for (int i = n_nodes - 1; i > 0; i--) {
        node *child = &nodes[i], *parent = &nodes[child->parent];
        double share = child->axial_uS / child->diagonal_uS;
        parent->diagonal_uS -= share * child->axial_uS;
        parent->inflow_nA += share * child->inflow_nA;
    }
    for (int i = 0; i < n_nodes; i++) {
        if (i > 0)
            nodes[i].inflow_nA += nodes[i].axial_uS * nodes[nodes[i].parent].inflow_nA;
        nodes[i].inflow_nA /= nodes[i].diagonal_uS;
    }
}

static void advance_states(const network *net, cell *in)
{
    double warming = pow(3, (net->celsius - 6.3) / 10);
    for (int i = 0; i < in->n_nodes; i++) {
        node *at = &in->nodes[i];
        if (!at->membrane || !at->membrane->has_hh)
            continue;
        for (int gate = 0; gate < N_GATES; gate++) {
            kinetics towards = gate_kinetics(net, gate, at->v_mV);
            at->gates[gate] = towards.steady + (at->gates[gate] - towards.steady) *
                                                   exp(-DT_MS * warming / towards.tau_ms);
        }
    }
    for (int kind = 0; kind < N_SYNAPSE_KINDS; kind++) {
        for (int i = 0; i < N_SITES; i++) {
            in->synapses[kind][i].rising_uS *= exp(-DT_MS / in->type->synapses[kind].rise_ms);
            in->synapses[kind][i].decaying_uS *= exp(-DT_MS / in->type->synapses[kind].decay_ms);
        }
    }
}

static void advance_cell(const network *net, cell *in, int step)
{
    double extrapolation = net->recipe.crank_nicolson ? 2 : 1;
    for (int i = 0; i < in->n_nodes; i++)
        start_equation(&in->nodes[i], DT_MS / extrapolation);
    add_point_currents(in, (step + 0.5) * DT_MS);
    solve_tree(in->nodes, in->n_nodes);
    for (int i = 0; i < in->n_nodes; i++)
        in->nodes[i].v_mV += extrapolation * in->nodes[i].inflow_nA;
    advance_states(net, in);
}

static void receive(cell *in, const connection *link)
{
    synapse_state *state = &in->synapses[link->kind][link->site];
    if (link->kind == EXP_SYN) {
        state->decaying_uS += link->weight_uS;
        return;
    }
    double rise = in->type->synapses[EXP2_SYN].rise_ms;
    double decay = in->type->synapses[EXP2_SYN].decay_ms;
    double peak_ms = log(decay / rise) / (1 / rise - 1 / decay);
    double jump_uS = link->weight_uS / (exp(-peak_ms / decay) - exp(-peak_ms / rise));
    state->rising_uS += jump_uS;
    state->decaying_uS += jump_uS;
}

static void send_spike(solver *run, int source, double time_ms)
{
    for (int i = 0; i < run->net->n_connections; i++) {
        const connection *link = &run->net->connections[i];
        if (link->source != source)
            continue;
        run->pending = make_room(run->pending, (size_t)run->n_pending + 1, sizeof(event));
        run->pending[run->n_pending++] = (event){time_ms + link->delay_ms, link};
    }
}

static void deliver_events(solver *run, int step)
{
    int n_waiting = 0;
    for (int i = 0; i < run->n_pending; i++) {
        event next = run->pending[i];
        if (next.time_ms < (step + 0.5) * DT_MS - 1e-9)
            receive(&run->cells[next.link->cell], next.link);
        else
            run->pending[n_waiting++] = next;
    }
    run->n_pending = n_waiting;
}

static void detect_spikes(solver *run, double time_ms)
{
    int n_east = run->net->n_east;
    for (int i = 0; i < run->net->recipe.n_cells; i++) {
        cell *in = &run->cells[i];
        bool was_above = in->is_above;
        in->is_above = node_at(in, in->type->detector)->v_mV > in->type->threshold_mV;
        if (was_above || !in->is_above)
            continue;
        add_spike(&run->out, (spike){.time_ms = time_ms,
                                     .population = i < n_east ? EAST : WEST,
                                     .cell = i < n_east ? i : i - n_east});
        send_spike(run, i, time_ms);
    }
}

static void take_sample(solver *run, int64_t row, double time_ms)
{
    results *out = &run->out;
    out->time_ms[row] = time_ms;
    for (int64_t i = 0; i < out->n_traces; i++) {
        const cell *in = &run->cells[i / N_PROBES];
        out->values[row * out->n_traces + i] = node_at(in, in->type->probes[i % N_PROBES])->v_mV;
    }
}

results reference_results(const network *net)
{
    int n_cells = net->recipe.n_cells, n_steps = (int)lround(net->recipe.tstop_ms / DT_MS);
    solver run = {.net = net,
                  .cells = allocate((size_t)n_cells, sizeof(cell)),
                  .out = {.n_traces = (int64_t)n_cells * N_PROBES}};
    for (int i = 0; i < n_cells; i++)
        run.cells[i] = make_cell(net, &net->types[i % net->recipe.n_types]);
    for (int train = 0; train < N_TRAINS; train++)
        for (int i = 0; i < SPIKES_PER_TRAIN; i++)
            send_spike(&run, n_cells + train, net->trains_ms[train][i]);
    add_samples(&run.out, n_steps / net->recipe.sample_steps + 1);

    for (int step = 0;; step++) {
        detect_spikes(&run, step * DT_MS);
        if (step % net->recipe.sample_steps == 0)
            take_sample(&run, step / net->recipe.sample_steps, step * DT_MS);
        if (step == n_steps)
            break;
        deliver_events(&run, step);
        for (int i = 0; i < n_cells; i++)
            advance_cell(net, &run.cells[i], step);
    }

    for (int i = 0; i < n_cells; i++) {
        free(run.cells[i].nodes);
        free(run.cells[i].first_node);
    }
    free(run.cells);
    free(run.pending);
    return run.out;
}
