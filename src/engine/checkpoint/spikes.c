/* Spikes that the calendars, or the caller, have not had yet. */
#include "engine/checkpoint/parts.h"

static void save_spike(const axil_model *model, ax_section_kind kind, ax_spike spike,
                       ax_output *out)
{
    ax_begin_record(out, kind);
    ax_put_int(out, spike.source * model->n_copies + spike.copy);
    ax_put_number(out, spike.time_ms);
}

void ax_save_spikes(const axil_sim *sim, ax_output *out)
{
    for (int64_t i = 0; i < sim->n_unsent; i++) {
        save_spike(sim->model, AX_UNSENT_SECTION, sim->unsent[i].spike, out);
        ax_put_long(out, sim->unsent[i].step);
        ax_put_flag(out, sim->unsent[i].is_emitted);
    }
    for (int64_t i = 0; i < sim->held.count; i++)
        save_spike(sim->model, AX_HELD_SECTION, sim->held.spikes[i], out);
}

/* In the first of the copies that it stands for. */
static ax_spike take_spike(const ax_resume *resume, ax_cursor *from, int32_t *end_copy)
{
    const axil_model *model = resume->sim->model;
    ax_saved_serial source = ax_take_serial(resume, from, 0, model->n_sources);
    ax_spike spike = {ax_take_number(from), source.number, source.first_copy};
    if (!from->is_spoilt)
        ax_require(from,
                   model->populations[ax_population_with(model, spike.source)].n_cell_types > 0);
    *end_copy = source.end_copy;
    return spike;
}

static axil_status restore_unsent(ax_resume *resume, ax_cursor *from, void *context)
{
    (void)context;
    axil_sim *sim = resume->sim;
    int32_t end_copy = 0;
    ax_unsent_spike unsent = {.spike = take_spike(resume, from, &end_copy)};
    unsent.step = ax_take_long(from, 0, 2 * AX_NEVER);
    unsent.is_emitted = ax_take_flag(from);
    if (from->is_spoilt || !resume->applies)
        return AXIL_OK;
    for (; unsent.spike.copy < end_copy; unsent.spike.copy++) {
        if (!AX_RESERVE(sim->unsent, sim->unsent_capacity, sim->n_unsent + 1))
            return ax_out_of_memory(resume->err);
        sim->unsent[sim->n_unsent++] = unsent;
    }
    return AXIL_OK;
}

static axil_status restore_held(ax_resume *resume, ax_cursor *from, void *context)
{
    (void)context;
    int32_t end_copy = 0;
    ax_spike spike = take_spike(resume, from, &end_copy);
    for (; !from->is_spoilt && resume->applies && spike.copy < end_copy; spike.copy++)
        if (!ax_hold_spike(&resume->sim->held, spike))
            return ax_out_of_memory(resume->err);
    return AXIL_OK;
}

axil_status ax_restore_spikes(ax_resume *resume)
{
    AX_TRY(ax_read_records(resume, AX_UNSENT_SECTION, restore_unsent, NULL));
    return ax_read_records(resume, AX_HELD_SECTION, restore_held, NULL);
}
