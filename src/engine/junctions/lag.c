/* What it costs that a junction sees its peer's voltage from the start of the step.
 *
 * Accuracy: the lag draws the current g * dt * dv/dt, as a capacitance of g * dt would.
 *
 * Stability: backward Euler always is stable. Crank-Nicolson is stable if 2 C / dt + W has no
 * negative eigenvalue, where C holds the nodes' capacitances and W the conductances between them.
 * By Gershgorin's theorem it has none if, at each node, the sum of g / sqrt(C * C_peer) is at most
 * 2 / dt. For one junction that bound is exact. */
#include <math.h>
#include <stdio.h>

#include "engine/junctions/coupling.h"

enum { PLACE_BYTES = 512 };

/* Of the capacitance that a site charges within a step. */
static const double most_added_share = 0.1;

typedef struct node_sums {
    double conductance_uS, rate_per_ms;
} node_sums;

typedef struct survey {
    ax_compiler *compiler;
    ax_coupling *coupling;
    int32_t *type_of_cell;
    const double **input_uS; /* By type and node; NULL until it is needed. */
    node_sums *sums;         /* By node; zero between cells. */
    double worst_share, worst_conductance_uS;
    int32_t worst_end;
} survey;

static double in_series(double one_uS, double other_uS)
{
    return one_uS * other_uS / (one_uS + other_uS);
}

/* The current that a jump of 1 mV at each node draws in one step. It flows into the neighbours'
 * capacitance too, so shorter segments do not make a junction less accurate. */
static const double *find_input_conductances(const ax_lowered_cell *cell, double dt_ms,
                                             ax_arena *arena)
{
    double *input_uS = AX_NEW(arena, double, cell->n_nodes);
    if (!input_uS)
        return NULL;
    for (int32_t node = cell->n_nodes - 1; node >= 0; node--) {
        input_uS[node] += cell->capacitance_nF[node] / dt_ms;
        if (node > 0)
            input_uS[cell->parent[node]] += in_series(cell->axial_uS[node], input_uS[node]);
    }
    for (int32_t node = 1; node < cell->n_nodes; node++) {
        double axial_uS = cell->axial_uS[node];
        double rest_uS = input_uS[cell->parent[node]] - in_series(axial_uS, input_uS[node]);
        input_uS[node] += in_series(axial_uS, fmax(rest_uS, 0));
    }
    return input_uS;
}

static double capacitance_nF(const survey *all, int32_t cell, int32_t node)
{
    return all->compiler->model->cell_types[all->type_of_cell[cell]].lowered.capacitance_nF[node];
}

static void survey_cell(survey *all, int32_t cell, const double *input_uS)
{
    ax_coupling *coupling = all->coupling;
    for (int32_t i = coupling->first_end[cell]; i < coupling->first_end[cell + 1]; i++) {
        ax_junction_end end = coupling->ends[i];
        node_sums *sums = &all->sums[end.node];
        sums->conductance_uS += end.conductance_uS;
        sums->rate_per_ms += end.conductance_uS / sqrt(capacitance_nF(all, cell, end.node)) /
                             sqrt(capacitance_nF(all, end.peer_cell, end.peer_node));
        if (sums->rate_per_ms > 0 && 2 / sums->rate_per_ms < coupling->stable_dt_ms) {
            coupling->stable_dt_ms = 2 / sums->rate_per_ms;
            coupling->least_stable_end = i;
        }
        if (sums->conductance_uS / input_uS[end.node] > all->worst_share) {
            all->worst_share = sums->conductance_uS / input_uS[end.node];
            all->worst_conductance_uS = sums->conductance_uS;
            all->worst_end = i;
        }
    }
    for (int32_t i = coupling->first_end[cell]; i < coupling->first_end[cell + 1]; i++)
        all->sums[coupling->ends[i].node] = (node_sums){0};
}

static bool begin_survey(survey *all)
{
    const axil_model *model = all->compiler->model;
    ax_arena *scratch = &all->compiler->scratch;
    int32_t most_nodes = 0;
    for (int32_t type = 0; type < model->n_cell_types; type++)
        most_nodes = AX_MAX(most_nodes, model->cell_types[type].lowered.n_nodes);
    all->type_of_cell = AX_NEW(scratch, int32_t, model->n_cells);
    all->input_uS = AX_NEW(scratch, const double *, model->n_cell_types);
    all->sums = AX_NEW(scratch, node_sums, most_nodes);
    if (!all->type_of_cell || !all->input_uS || !all->sums)
        return false;
    for (int32_t p = 0; p < model->n_populations; p++) {
        const ax_population *population = &model->populations[p];
        for (int32_t i = 0; population->n_cell_types > 0 && i < population->count; i++)
            all->type_of_cell[population->first_cell + i] =
                population->cell_types[i % population->n_cell_types];
    }
    return true;
}

static void name_end(const axil_model *model, ax_junction_end end, char place[PLACE_BYTES])
{
    const ax_population *population = model->populations;
    while (population->n_cell_types == 0 || end.cell - population->first_cell >= population->count)
        population++;
    int32_t index = end.cell - population->first_cell;
    const ax_cell_type *type = ax_type_of(model, population, index);
    char site[PLACE_BYTES / 2] = "";
    if (type->lowered.n_nodes > 1)
        ax_cell_type_name_node(type, end.node, site, sizeof site);
    (void)snprintf(place, PLACE_BYTES, "%s%scell %d of \"%s\"", site, site[0] ? " in " : "", index,
                   population->name);
}

axil_status ax_assess_lag(ax_compiler *compiler, ax_coupling *coupling)
{
    axil_model *model = compiler->model;
    survey all = {.compiler = compiler, .coupling = coupling};
    if (!begin_survey(&all))
        return ax_out_of_memory(compiler->err);
    coupling->stable_dt_ms = INFINITY;
    for (int32_t cell = 0; cell < model->n_cells; cell++) {
        if (coupling->first_end[cell] == coupling->first_end[cell + 1])
            continue;
        int32_t type = all.type_of_cell[cell];
        if (!all.input_uS[type])
            all.input_uS[type] = find_input_conductances(&model->cell_types[type].lowered,
                                                         model->run.dt_ms, &compiler->scratch);
        if (!all.input_uS[type])
            return ax_out_of_memory(compiler->err);
        survey_cell(&all, cell, all.input_uS[type]);
    }
    if (all.worst_share <= most_added_share)
        return AXIL_OK;
    char place[PLACE_BYTES];
    name_end(model, coupling->ends[all.worst_end], place);
    return ax_warn(&model->warnings, compiler->err,
                   "%s: junctions: the peer's voltage lags by a step, so at a step of %g ms the %g "
                   "uS at %s act like %.3g%% more capacitance there; use a shorter step",
                   compiler->description->origin, model->run.dt_ms, all.worst_conductance_uS, place,
                   100 * all.worst_share);
}

axil_status ax_check_junction_step(const axil_model *model, axil_error **err)
{
    const double dt_ms = model->run.dt_ms;
    const ax_coupling *coupling = model->coupling;
    if (!coupling || !model->run.crank_nicolson || dt_ms <= coupling->stable_dt_ms)
        return AXIL_OK;
    char place[PLACE_BYTES];
    name_end(model, coupling->ends[coupling->least_stable_end], place);
    return ax_fail(err, AXIL_E_INPUT,
                   "dt is %g ms, at which the gap junctions at %s can make Crank-Nicolson "
                   "unstable; expected less than %g ms, or \"backward-euler\"",
                   dt_ms, place, coupling->stable_dt_ms);
}
