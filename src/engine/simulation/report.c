/* A simulation's counts and timings as JSON. */
#include <math.h>

#include "engine/ensemble/ensemble.h"
#include "engine/instruments/monitors.h"
#include "engine/simulation/sharing.h"
#include "support/json_writer.h"

static void write_time(ax_writer *out, const char *key, double time)
{
    ax_write_number(out, key, round(time * 1e9) / 1e9);
}

/* Work that threads share is their mean, so that the phases compare with wall time. */
static void write_phases(ax_writer *out, const axil_sim *sim)
{
    int32_t n_workers = sim->settings.n_workers;
    double integrate_seconds = sim->totals.backend_seconds, events_seconds = 0;
    for (int32_t i = 0; i < n_workers; i++) {
        integrate_seconds += sim->worker_times[i].integrate_seconds / n_workers;
        events_seconds += sim->worker_times[i].events_seconds / n_workers;
    }
    ax_open_bracket(out, "phase_seconds", '{');
    write_time(out, "load", sim->model->load_seconds);
    write_time(out, "build", sim->build_seconds);
    write_time(out, "integrate", integrate_seconds);
    write_time(out, "events", events_seconds);
    write_time(out, "exchange", sim->totals.exchange_seconds);
    write_time(out, "progress", sim->totals.progress_seconds);
    ax_close_bracket(out, '}');
}

static void write_device_calls(ax_writer *out, const axil_sim *sim)
{
    ax_device_counters now = sim->backend->count_device_calls(sim->context);
    ax_open_bracket(out, "gpu", '{');
    if (sim->sharing)
        ax_write_count(out, "device", sim->settings.device);
    ax_write_count(out, "launches", now.launches - sim->calls_at_start.launches);
    ax_write_count(out, "copies", now.copies - sim->calls_at_start.copies);
    ax_write_count(out, "allocations", now.allocations - sim->calls_at_start.allocations);
    ax_close_bracket(out, '}');
}

static void write_exchange(ax_writer *out, const axil_sim *sim)
{
    const ax_exchange_totals *totals = &sim->totals.exchange;
    double n_periods = (double)AX_MAX(sim->totals.periods, 1);
    ax_open_bracket(out, "exchange", '{');
    ax_write_flag(out, "dry_run", ax_is_dry_run(sim->ranks));
    ax_write_count(out, "own_cells", sim->sharing->share.n_cells);
    if (sim->model->ensemble)
        ax_write_count(out, "own_copies", sim->n_own_copies);
    ax_write_count(out, "own_connections", ax_count_own_connections(sim));
    ax_write_number(out, "imbalance", round(sim->sharing->share.imbalance * 1e4) / 1e4);
    ax_write_number(out, "spikes_per_period",
                    round((double)totals->spikes / n_periods * 100) / 100);
    ax_write_number(out, "bytes_per_period", round((double)totals->bytes / n_periods));
    ax_write_count(out, "collectives", totals->collectives);
    write_time(out, "wait_seconds", sim->totals.mean_wait_seconds);
    ax_close_bracket(out, '}');
}

static void write_stopped_copies(ax_writer *out, const axil_sim *sim)
{
    ax_open_bracket(out, "stopped", '[');
    for (int32_t copy = 0; copy < sim->model->n_copies; copy++) {
        if (!ax_has_stopped(sim, copy))
            continue;
        axil_error *cause = NULL;
        (void)ax_describe_stop(sim, copy, &cause);
        ax_open_bracket(out, NULL, '{');
        ax_write_count(out, "copy", copy);
        write_time(out, "time_ms", ax_time_of_step_ms(sim, sim->stops[copy].step));
        ax_write_text(out, "error", axil_error_message(cause));
        ax_close_bracket(out, '}');
        axil_error_destroy(cause);
    }
    ax_close_bracket(out, ']');
}

/* What it takes to label the results, even where the model is not at hand. */
static void write_labels(ax_writer *out, const axil_model *model)
{
    ax_open_bracket(out, "populations", '[');
    for (int32_t i = 0; i < model->n_populations; i++) {
        if (model->populations[i].n_cell_types == 0)
            continue;
        ax_open_bracket(out, NULL, '{');
        ax_write_text(out, "name", model->populations[i].name);
        ax_write_count(out, "count", model->populations[i].count);
        ax_close_bracket(out, '}');
    }
    ax_close_bracket(out, ']');
    ax_open_bracket(out, "traces", '[');
    for (int32_t i = 0; i < model->n_traces; i += model->n_copies) {
        ax_open_bracket(out, NULL, '{');
        ax_write_text(out, "name", model->traces[i].record);
        ax_write_text(out, "variable", model->traces[i].variable);
        ax_write_text(out, "unit", model->traces[i].unit);
        ax_close_bracket(out, '}');
    }
    ax_close_bracket(out, ']');
    ax_describe_monitors(out, model);
}

static void write_trials(ax_writer *out, const axil_model *model)
{
    if (!model->ensemble) {
        ax_write_count(out, "trial", model->run.trial);
        return;
    }
    ax_open_bracket(out, "trials", '[');
    for (int32_t copy = 0; copy < model->n_copies; copy++)
        ax_write_count(out, NULL, ax_trial_of(model, copy));
    ax_close_bracket(out, ']');
}

static void write_report(ax_writer *out, const void *subject)
{
    const axil_sim *sim = subject;
    ax_write_text(out, "version", axil_version());
    ax_write_text(out, "backend", sim->backend->name);
    ax_write_text(out, "processor", sim->backend->processor(sim->context));
    ax_write_count(out, "ranks", ax_rank_count(sim->ranks));
    ax_write_count(out, "threads", sim->settings.n_workers);
    ax_write_count(out, "groups", sim->n_all_groups);
    ax_write_count(out, "cells", sim->model->n_cells);
    ax_write_count(out, "compartments", sim->model->n_compartments);
    ax_write_count(out, "connections", sim->n_all_connections);
    ax_write_text(out, "precision", sim->settings.single_precision ? "single" : "double");
    ax_write_count(out, "seed", (int64_t)sim->model->run.seed);
    write_trials(out, sim->model);
    ax_write_number(out, "dt_ms", sim->settings.dt_ms);
    ax_write_count(out, "steps", sim->step);
    ax_write_count(out, "periods", sim->totals.periods);
    ax_write_count(out, "period_steps", sim->settings.max_period_steps);
    ax_write_flag(out, "overlapped", sim->overlapped);
    ax_write_count(out, "spikes", sim->totals.spikes);
    ax_write_count(out, "events", sim->totals.events + sim->totals.events_elsewhere);
    write_time(out, "setup_seconds", sim->model->load_seconds + sim->build_seconds);
    write_time(out, "run_seconds", sim->totals.run_seconds);
    write_phases(out, sim);
    if (sim->model->ensemble) {
        ax_write_count(out, "copies", sim->model->n_copies);
        write_stopped_copies(out, sim);
    }
    if (sim->sharing)
        write_exchange(out, sim);
    if (ax_is_on_device(sim))
        write_device_calls(out, sim);
    if (sim->gpu_problem)
        ax_write_text(out, "gpu_problem", axil_error_message(sim->gpu_problem));
    write_labels(out, sim->model);
}

axil_status axil_sim_report(const axil_sim *sim, char **json, axil_error **err)
{
    if (json)
        *json = NULL;
    if (!sim || !json)
        return ax_fail(err, AXIL_E_INPUT, "%s: %s is NULL", __func__, json ? "sim" : "json");
    return ax_write_json(write_report, sim, json, err);
}
