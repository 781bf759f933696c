/* Finds a period's first failure, and says where it was and what to do about it. */
#include <math.h>
#include <stdio.h>

#include "engine/simulation/simulation.h"

/* As within a group: the earlier step, and in one step a fault before the voltage it may spoil. */
static bool comes_before(const ax_health *a, const ax_health *b)
{
    if (a->steps_done != b->steps_done)
        return a->steps_done < b->steps_done;
    return a->fault != AX_NO_FAULT && b->fault == AX_NO_FAULT;
}

/* Cells have one order whatever the grouping, so a tie always names the same cell. */
const ax_group *ax_first_failed_group(const axil_sim *sim)
{
    const ax_group *first = NULL;
    for (int32_t g = 0; g < sim->n_groups; g++) {
        const ax_health *health = &sim->groups[g].results.health;
        if (health->failed && (!first || comes_before(health, &first->results.health)))
            first = &sim->groups[g];
    }
    return first;
}

static axil_status describe_voltage(const axil_sim *sim, const ax_health *health, ax_cell_ref cell,
                                    int64_t step, axil_error **err)
{
    const char *population = sim->model->populations[cell.population].name;
    if (health->node < 0)
        return ax_fail(err, AXIL_E_NUMERICAL,
                       "population %s, cell %d: at %.10g ms a voltage is not finite, or not from "
                       "-%g to %g mV (run.v_limit)",
                       population, cell.index, ax_time_of_step_ms(sim, step),
                       sim->settings.v_limit_mV, sim->settings.v_limit_mV);
    char site[256];
    ax_cell_type_name_node(ax_type_of_cell(sim->model, cell), health->node, site, sizeof site);
    return ax_fail(err, AXIL_E_NUMERICAL,
                   "population %s, cell %d, %s: the voltage is %g mV at %.10g ms; expected a "
                   "finite value from -%g to %g mV (run.v_limit)",
                   population, cell.index, site,
                   isnan(health->v_mV) ? NAN : health->v_mV, /* Without a NaN's sign. */
                   ax_time_of_step_ms(sim, step), sim->settings.v_limit_mV,
                   sim->settings.v_limit_mV);
}

static const char *cause_and_remedy(ax_fault_cause cause)
{
    switch (cause) {
    case AX_NO_CONVERGENCE:
        return "the equations did not converge; check their parameters and initial values, or "
               "use a smaller dt";
    case AX_SINGULAR_SYSTEM:
        return "the equations have no single solution; check that they are independent, and "
               "that their coefficients are finite and not all zero";
    case AX_INDEX_OUT_OF_RANGE:
        return "an index is outside its array; expected one from 0 to the array's size less one";
    case AX_ENDLESS_LOOP:
        return "a loop does not end; check its condition and the values that it depends on";
    case AX_EVENT_IN_THE_PAST:
        return "an event's time is in the past or not a number; give net_send a delay of 0 or "
               "more, and net_move and net_event a time of t or later";
    case AX_NOTHING_TO_MOVE:
        return "net_move has no event to move; first send one with net_send and flag 1";
    case AX_TOO_MANY_PENDING:
        return "an instance has no room for another self-event; raise run.self_event_room";
    case AX_ENDLESS_EVENTS:
        return "an instance makes too many events in one step; check for a net_send that "
               "repeats with no delay, or use a smaller dt";
    case AX_STOPPED_BY_FILE:
        return "the file's own code stopped the run; that line says why";
    case AX_NO_FAULT:
        break;
    }
    return "it failed";
}

static axil_status describe_fault(const axil_sim *sim, const ax_health *health, ax_cell_ref cell,
                                  int64_t step, axil_error **err)
{
    const ax_mechanism *mechanism = sim->model->catalogue.mechanisms[health->mechanism_id];
    char line[16] = "", when[64] = "while initialising at 0 ms", room[32] = "";
    if (health->line > 0)
        (void)snprintf(line, sizeof line, ":%d", health->line);
    if (step > 0)
        (void)snprintf(when, sizeof when, "in the step from %.10g ms",
                       ax_time_of_step_ms(sim, step - 1));
    if (health->fault == AX_TOO_MANY_PENDING)
        (void)snprintf(room, sizeof room, ", which is %d", sim->settings.self_event_room);
    return ax_fail(err, AXIL_E_NUMERICAL, "%s%s: %s in population %s, cell %d, %s: %s%s",
                   mechanism->path, line, mechanism->name,
                   sim->model->populations[cell.population].name, cell.index, when,
                   cause_and_remedy((ax_fault_cause)health->fault), room);
}

axil_status ax_describe_failure(const axil_sim *sim, const ax_health *health, ax_cell_ref cell,
                                int64_t step, axil_error **err)
{
    if (health->fault == AX_NO_FAULT)
        return describe_voltage(sim, health, cell, step, err);
    return describe_fault(sim, health, cell, step, err);
}
