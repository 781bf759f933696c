/* Spikes that the calendars, or the caller, have not had yet. */
#include "engine/checkpoint/parts.h"

static void save_spike(ax_section_kind kind, ax_spike spike, ax_output *out)
{
    ax_begin_record(out, kind);
    ax_put_int(out, spike.source);
    ax_put_number(out, spike.time_ms);
}

void ax_save_spikes(const axil_sim *sim, ax_output *out)
{
    for (int64_t i = 0; i < sim->n_unsent; i++) {
        save_spike(AX_UNSENT_SECTION, sim->unsent[i].spike, out);
        ax_put_long(out, sim->unsent[i].step);
        ax_put_flag(out, sim->unsent[i].is_emitted);
    }
    for (int64_t i = 0; i < sim->held.count; i++)
        save_spike(AX_HELD_SECTION, sim->held.spikes[i], out);
}

static ax_spike take_spike(const axil_model *model, ax_cursor *from)
{
    ax_spike spike = {.source = ax_take_int(from, 0, model->n_sources - 1)};
    spike.time_ms = ax_take_number(from);
    if (!from->is_spoilt) {
        spike.population = ax_population_with(model, spike.source);
        ax_require(from, model->populations[spike.population].n_cell_types > 0);
    }
    return spike;
}

static axil_status restore_unsent(ax_resume *resume, ax_cursor *from, void *context)
{
    (void)context;
    axil_sim *sim = resume->sim;
    ax_unsent_spike unsent = {.spike = take_spike(sim->model, from)};
    unsent.step = ax_take_long(from, 0, 2 * AX_NEVER);
    unsent.is_emitted = ax_take_flag(from);
    if (from->is_spoilt || !resume->applies)
        return AXIL_OK;
    if (!AX_RESERVE(sim->unsent, sim->unsent_capacity, sim->n_unsent + 1))
        return ax_out_of_memory(resume->err);
    sim->unsent[sim->n_unsent++] = unsent;
    return AXIL_OK;
}

static axil_status restore_held(ax_resume *resume, ax_cursor *from, void *context)
{
    (void)context;
    ax_spike spike = take_spike(resume->sim->model, from);
    if (from->is_spoilt || !resume->applies || ax_hold_spike(&resume->sim->held, spike))
        return AXIL_OK;
    return ax_out_of_memory(resume->err);
}

axil_status ax_restore_spikes(ax_resume *resume)
{
    AX_TRY(ax_read_records(resume, AX_UNSENT_SECTION, restore_unsent, NULL));
    return ax_read_records(resume, AX_HELD_SECTION, restore_held, NULL);
}
