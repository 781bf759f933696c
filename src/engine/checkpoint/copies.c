/* What only an ensemble has: its shared weights, and the copies that have stopped. */
#include "backend/failure_keys.h"
#include "engine/checkpoint/addresses.h"
#include "engine/checkpoint/layout.h"
#include "engine/simulation/learning.h"

static void save_shared(const axil_sim *sim, const ax_shared_projection *shared, ax_output *out)
{
    for (int32_t c = 0; c < sim->n_circuits; c++) {
        for (int64_t i = shared->first[c]; i < shared->first[c + 1]; i++) {
            ax_begin_record(out, AX_SHARED_SECTION);
            ax_put_connection(sim->model, &sim->circuits[c], shared->connections[i], 0, out);
            ax_put_numbers(out, &sim->circuits[c].shared_values[shared->connections[i]], 1);
        }
    }
}

static void save_stop(const axil_sim *sim, int32_t copy, ax_output *out)
{
    ax_stop stop = sim->stops[copy];
    ax_begin_record(out, AX_STOP_SECTION);
    ax_put_int(out, stop.cell * sim->model->n_copies + copy);
    ax_put_long(out, stop.step);
    ax_put_int(out, ax_cause_in(stop.verdict));
    if (ax_cause_in(stop.verdict) == AX_NO_FAULT)
        return;
    ax_put_text(out,
                ax_unique_name(sim->model->catalogue.mechanisms[ax_mechanism_in(stop.verdict)]));
    ax_put_int(out, ax_line_in(stop.verdict));
}

void ax_save_copies(const axil_sim *sim, ax_output *out)
{
    const ax_ensemble *ensemble = sim->model->ensemble;
    for (int32_t i = 0; ensemble && sim->first_own_copy == 0 && i < ensemble->spec.n_rules; i++)
        save_shared(sim, &sim->shared_projections[i], out);
    for (int32_t copy = 0; ax_rank_index(sim->ranks) == 0 && copy < sim->model->n_copies; copy++)
        if (ax_has_stopped(sim, copy))
            save_stop(sim, copy, out);
}

static axil_status restore_shared(ax_resume *resume, ax_cursor *from, void *context)
{
    (void)context;
    const axil_model *model = resume->sim->model;
    int32_t cell = ax_take_serial(resume, from, 0, model->n_cells).number;
    int32_t source = ax_take_int(from, 0, model->n_sources - 1);
    ax_found_connection found = ax_take_connection(resume, cell, source, from);
    double value = 0;
    ax_take_numbers(from, &value, 1);
    if (found.circuit && ax_require(from, found.circuit->shared_values != NULL) && resume->applies)
        found.circuit->shared_values[found.index] = value;
    return AXIL_OK;
}

static axil_status restore_stop(ax_resume *resume, ax_cursor *from, void *context)
{
    (void)context;
    const axil_model *model = resume->sim->model;
    ax_saved_serial cell = ax_take_serial(resume, from, 0, model->n_cells);
    ax_stop stop = {ax_take_long(from, 0, resume->moment.step), ax_verdict(0, AX_HEALTHY),
                    cell.number};
    int32_t cause = ax_take_int(from, 0, (1 << AX_CAUSE_BITS) - 1);
    if (cause != AX_NO_FAULT) {
        const ax_mechanism *mechanism = ax_require_mechanism(model, ax_take_text(from), from);
        int32_t line = ax_take_int(from, 0, INT32_MAX);
        stop.verdict = ax_fault_key(0, mechanism ? mechanism->id : 0, line, cause);
    }
    if (ax_require(from, resume->moment.n_copies > 0) && resume->applies)
        ax_stop_copy(resume->sim, cell.first_copy, stop);
    return AXIL_OK;
}

axil_status ax_restore_copies(ax_resume *resume)
{
    AX_TRY(ax_read_records(resume, AX_SHARED_SECTION, restore_shared, NULL));
    return ax_read_records(resume, AX_STOP_SECTION, restore_stop, NULL);
}
