/* axil bench: generates a network, runs it, and says where time and memory went. */
#include <math.h>
#include <stdlib.h>

#include "commands.h"
#include "console.h"
#include "network.h"
#include "progress.h"
#include "report.h"

static const double default_tstop_ms = 100;

/* The model is JSON text, in which each of these takes some hundred bytes once parsed. */
static int check_size(const ax_network_shape *shape, double tstop_ms)
{
    const double most = 2e7;
    double compartments =
        fmin((double)shape->cells, (double)shape->cell_types) * (double)shape->compartments;
    double inputs = (double)shape->synapses * (1 + shape->rate_Hz * tstop_ms / 1000);
    if (compartments > most)
        return ax_refuse("the distinct trees would have %.3g compartments, and at most %.3g can be "
                         "generated; lower --compartments or --cell-types",
                         compartments, most);
    if (inputs > most)
        return ax_refuse("the input would have %.3g trains and spikes, and at most %.3g can be "
                         "generated; lower --synapses, --rate or --tstop",
                         inputs, most);
    return AX_EXIT_OK;
}

static int generate_model(const ax_arguments *arguments, double tstop_ms, axil_model **model)
{
    char *text = NULL;
    size_t bytes = 0;
    FILE *out = open_memstream(&text, &bytes);
    if (!out)
        return ax_no_memory();
    ax_write_network(out, &arguments->network, tstop_ms, arguments->dt_ms);
    bool complete = !ferror(out);
    if (fclose(out) != 0 || !complete) {
        free(text);
        return ax_no_memory();
    }
    const axil_model_options options = ax_model_options(arguments);
    axil_error *error = NULL;
    axil_status outcome = axil_model_parse(text, NULL, &options, model, &error);
    free(text);
    return ax_exit_for(outcome, error);
}

static int32_t on_progress(axil_sim *sim, double time_ms, void *bar)
{
    const axil_spike_arrays discard = {.size = sizeof discard,
                                       .capacity = axil_sim_spike_count(sim)};
    axil_sim_take_spikes(sim, &discard);
    ax_progress_draw(bar, time_ms);
    return 0;
}

static void print_measurements(json_object *report)
{
    static const char *const phases[] = {"load",   "build",    "integrate",
                                         "events", "exchange", "progress"};
    ax_print_summary(report, true);
    for (size_t i = 0; i < sizeof phases / sizeof *phases; i++)
        printf("%-10s %-10s %8.3f s\n", i == 0 ? "Phases" : "", phases[i],
               ax_json_real(ax_json_member(report, "phase_seconds"), phases[i]));
    double setup_bytes = ax_json_real(report, "setup_resident_bytes");
    printf("Memory     %.1f MB held after set-up ", setup_bytes / 1e6);
    if (ax_json_whole(report, "ranks") > 1)
        printf("on rank 0");
    else
        printf("(%.0f bytes a compartment)", setup_bytes / ax_json_real(report, "compartments"));
    printf(", %.1f MB at the peak\n", ax_json_real(report, "peak_resident_bytes") / 1e6);
    printf("Speed      %.2f ns per compartment-step\n",
           ax_json_real(report, "ns_per_compartment_step"));
}

static int print_report(const axil_sim *sim, int64_t setup_resident_bytes, bool as_json)
{
    json_object *report = ax_make_report(sim, setup_resident_bytes);
    if (!report)
        return ax_no_memory();
    double work = ax_json_real(report, "compartments") * ax_json_real(report, "steps");
    int status = AX_EXIT_OK;
    if (work == 0)
        status = ax_refuse("--tstop is shorter than a step, which leaves nothing to measure");
    else if (!ax_json_set_real(report, "ns_per_compartment_step",
                               1e9 * ax_json_real(report, "run_seconds") / work))
        status = ax_no_memory();
    else if (as_json)
        status = ax_json_print(report);
    else
        print_measurements(report);
    json_object_put(report);
    return status;
}

static int measure(const ax_arguments *arguments, axil_ranks *ranks, const axil_model *model,
                   int64_t start_bytes)
{
    ax_progress bar = {0};
    const axil_sim_options options = {.size = sizeof options,
                                      .threads = arguments->threads,
                                      .group_size = arguments->group_size,
                                      .backend = arguments->backend,
                                      .progress = on_progress,
                                      .progress_context = &bar,
                                      .ranks = ranks};
    axil_sim *sim = NULL;
    axil_error *error = NULL;
    ax_progress notice = ax_announce_compiling(model);
    axil_status outcome = axil_sim_create(model, &options, &sim, &error);
    ax_progress_erase(&notice);
    if (outcome != AXIL_OK)
        return ax_exit_for(outcome, error);
    int64_t setup_bytes = ax_resident_bytes() - start_bytes;

    bar = ax_progress_start(0, axil_model_tstop_ms(model));
    outcome = axil_sim_run(sim, axil_model_tstop_ms(model), &error);
    ax_progress_erase(&bar);
    int status = ax_exit_for(outcome, error);
    if (status == AX_EXIT_OK)
        status = print_report(sim, setup_bytes, arguments->json);
    axil_sim_destroy(sim);
    return status;
}

int ax_bench(const ax_arguments *arguments, axil_ranks *ranks)
{
    double tstop_ms = isnan(arguments->tstop_ms) ? default_tstop_ms : arguments->tstop_ms;
    int status = check_size(&arguments->network, tstop_ms);
    if (status != AX_EXIT_OK)
        return status;
    if (arguments->print_model) {
        ax_write_network(stdout, &arguments->network, tstop_ms, arguments->dt_ms);
        return AX_EXIT_OK;
    }
    int64_t start_bytes = ax_resident_bytes();
    axil_model *model = NULL;
    status = ax_agree(ranks, generate_model(arguments, tstop_ms, &model));
    if (status == AX_EXIT_OK) {
        ax_print_warnings(model);
        status = ax_agree(ranks, measure(arguments, ranks, model, start_bytes));
    }
    axil_model_destroy(model);
    return status;
}
