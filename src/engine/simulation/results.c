/* Stores what the groups return from a period, and hands the samples to the caller. */
#include <stdlib.h>
#include <string.h>

#include "engine/simulation/monitor_rows.h"
#include "engine/simulation/sharing.h"

double ax_trace_constant(const axil_sim *sim, int32_t trace)
{
    const double *changed = sim->changes.trace_constants;
    return changed ? changed[trace] : sim->model->traces[trace].constant;
}

static void fill_constants(const axil_sim *sim, double *values)
{
    for (int32_t i = 0; i < sim->model->n_traces; i++)
        if (sim->model->traces[i].is_constant)
            values[i] = ax_trace_constant(sim, i);
}

static void fill_sample(const axil_sim *sim, int64_t row, double *values)
{
    int32_t n_probed = 0;
    for (int32_t g = 0; g < sim->n_groups; g++) {
        const ax_group *group = &sim->groups[g];
        for (int32_t i = 0; i < group->n_probes; i++)
            values[group->probe_trace[i]] = group->results.samples[row * group->n_probes + i];
        n_probed += group->n_probes;
    }
    if (n_probed < sim->model->n_traces)
        fill_constants(sim, values);
}

axil_status ax_read_probes(const axil_sim *sim, const ax_group *group, double *values,
                           axil_error **err)
{
    ax_backend_failure failure = {0};
    if (group->n_probes > 0 && !sim->backend->read_values(group->lowered, group->probes,
                                                          group->n_probes, values, &failure))
        return ax_backend_error(sim, &failure, err);
    return AXIL_OK;
}

static axil_status read_sample(const axil_sim *sim, double *of_group, double *values,
                               axil_error **err)
{
    for (const ax_group *group = sim->groups; group < sim->groups + sim->n_groups; group++) {
        AX_TRY(ax_read_probes(sim, group, of_group, err));
        for (int32_t i = 0; i < group->n_probes; i++)
            values[group->probe_trace[i]] = of_group[i];
    }
    fill_constants(sim, values);
    return AXIL_OK;
}

axil_status ax_retake_first_sample(axil_sim *sim, axil_error **err)
{
    AX_TRY(ax_retake_first_rows(sim, err));
    if (sim->sharing)
        return ax_retake_shared_sample(sim, err);
    if (sim->samples.count == 0)
        return AXIL_OK;
    ax_queue_clear(&sim->samples);
    double *values = ax_queue_push(&sim->samples, 1);
    double *of_group = malloc(sim->samples.item_bytes);
    axil_status status =
        values && of_group ? read_sample(sim, of_group, values, err) : ax_out_of_memory(err);
    if (status != AXIL_OK)
        ax_queue_clear(&sim->samples);
    free(of_group);
    return status;
}

int64_t ax_count_new_samples(const axil_sim *sim, int64_t last_step)
{
    if (sim->model->n_traces == 0 || last_step < 0)
        return 0;
    return last_step / sim->settings.sample_steps + 1 - sim->totals.samples;
}

static bool store_samples(axil_sim *sim, int64_t last_step)
{
    int32_t n_traces = sim->model->n_traces;
    int64_t count = ax_count_new_samples(sim, last_step);
    if (count == 0)
        return true;
    double *rows = ax_queue_push(&sim->samples, count);
    if (!rows)
        return false;
    for (int64_t row = 0; row < count; row++)
        fill_sample(sim, row, rows + row * n_traces);
    sim->totals.samples += count;
    return true;
}

axil_status ax_store_results(axil_sim *sim, int64_t end_step, axil_error **err)
{
    const ax_group *failed = ax_first_failed_group(sim);
    int64_t last_step = failed ? sim->step + failed->results.health.steps_done - 1 : end_step;
    if (last_step >= sim->step) {
        if (!ax_list_fired(sim) || !ax_store_spikes(sim, &sim->fired, sim->step, last_step) ||
            !store_samples(sim, last_step) || !ax_keep_monitor_rows(sim, last_step))
            return ax_out_of_memory(err);
        AX_TRY(ax_gather_monitors(sim, last_step, err));
        sim->step = last_step;
    }
    if (!failed)
        return AXIL_OK;
    if (!ax_release_spikes(sim, axil_sim_time_ms(sim)))
        return ax_out_of_memory(err);
    const ax_health *health = &failed->results.health;
    return ax_describe_failure(sim, health, failed->cells[health->cell], last_step + 1, err);
}

int64_t axil_sim_trace_sample_count(const axil_sim *sim)
{
    return sim ? sim->samples.count : 0;
}

int64_t axil_sim_take_traces(axil_sim *sim, int64_t capacity, double *time_ms, double *values)
{
    if (!sim || capacity < 0)
        return -1;
    int64_t count = AX_MIN(capacity, sim->samples.count);
    if (count == 0)
        return 0;
    int64_t first = sim->totals.samples - sim->samples.count;
    const double *rows = ax_queue_pop(&sim->samples, count);
    for (int64_t i = 0; time_ms && i < count; i++)
        time_ms[i] = ax_time_of_step_ms(sim, (first + i) * sim->settings.sample_steps);
    if (values)
        memcpy(values, rows, (size_t)count * sim->samples.item_bytes);
    for (int64_t i = 0; values && i < count; i++)
        ax_blank_stopped(sim, (first + i) * sim->settings.sample_steps,
                         values + i * sim->model->n_traces);
    return count;
}
