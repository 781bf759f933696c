/* A program as a user wrote it for release 0.1. It makes every call, in the working directory. */
#include <axil/axil.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define CHECK(condition) check(condition, __LINE__)
#define OK(call) check((call) == AXIL_OK, __LINE__)

static axil_error *error;

static void check(int holds, int line)
{
    if (holds)
        return;
    (void)fprintf(stderr, "client.c:%d: %s\n", line, error ? axil_error_message(error) : "wrong");
    exit(EXIT_FAILURE);
}

static void expect_key(char *json, const char *key)
{
    CHECK(strstr(json, key) != NULL);
    axil_text_destroy(json);
}

/* Two cells with a time constant of 10 ms, which fire within a step of each event that reaches
 * them. */
static const char text[] =
    "{\"format\": 1, \"run\": {\"tstop\": 1, \"sample\": 1},"
    " \"cells\": {\"lif\": {\"point\": {\"capacitance\": 0.1, \"leak\": 0.01, \"bias\": 0.1},"
    "  \"place\": {\"syn\": {\"mechanism\": \"ExpCurrent\", \"set\": {\"tau\": 0.05}}}}},"
    " \"populations\": {\"cells\": {\"cell\": \"lif\", \"count\": 2},"
    "  \"input\": {\"external\": true}},"
    " \"projections\": [{\"from\": \"input\", \"to\": \"cells\", \"target\": \"spike\","
    "  \"rule\": {\"file\": \"edges\"}, \"weight\": 30, \"delay\": 1}],"
    " \"record\": {\"v\": {\"population\": \"cells\"}},"
    " \"monitors\": {\"all\": {\"population\": \"cells\", \"sample\": 5}},"
    " \"ensemble\": {\"copies\": 2}}";

static axil_model *parse(const char *mod_file, int64_t unvaried)
{
    axil_tables *tables = NULL;
    OK(axil_tables_create(&tables, &error));
    OK(axil_tables_add(tables, "edges", "source", (const double[]){0}, 1, &error));
    OK(axil_tables_add(tables, "edges", "cell", (const double[]){1}, 1, &error));
    const axil_model_options options = {.size = sizeof options,
                                        .threads = 1,
                                        .mechanisms = &mod_file,
                                        .n_mechanisms = 1,
                                        .tables = tables,
                                        .unvaried = unvaried,
                                        .run = "{\"tstop\": 10}",
                                        .n_ranks = 1};
    axil_model *model = NULL;
    OK(axil_model_parse(text, ".", &options, &model, &error));
    axil_tables_destroy(tables);
    return model;
}

static int32_t take_edge(const double *values, int64_t n_rows, int64_t n_columns, void *weight)
{
    *(double *)weight = values[3];
    return n_rows != 1 || n_columns < 5;
}

static void ask_models(const axil_model *model, const axil_model *unvaried)
{
    CHECK(axil_model_tstop_ms(model) == 10);
    CHECK(axil_model_copies(model) == 2 && axil_model_copies(unvaried) == 0);
    CHECK(axil_model_count(model, AXIL_WARNINGS) == 0 && axil_model_count(model, AXIL_FILES) == 1);
    CHECK(strcmp(axil_model_text(model, AXIL_POPULATIONS, 1), "input") == 0);
    CHECK(strcmp(axil_model_text(model, AXIL_DETECTORS, 0), "spike") == 0);
    CHECK(strcmp(axil_model_text(model, AXIL_TRACES, 1), "v[1]") == 0);
    CHECK(strcmp(axil_model_text(model, AXIL_MONITORS, 0), "all") == 0);
    CHECK(axil_model_monitor_width(model, 0) == 4);
    char *json = NULL;
    OK(axil_model_inspect(model, &json, &error));
    expect_key(json, "\"cell_types\"");
    OK(axil_model_monitor_inspect(model, 0, &json, &error));
    expect_key(json, "\"columns\"");
    double weight = 0;
    OK(axil_model_export(unvaried, "{\"projection\": 0}", take_edge, &weight, &error));
    CHECK(weight == 30);
}

/* One spike at 2 ms, for copy 1. */
static int32_t generate(axil_sim *sim, double start_ms, double stop_ms, void *context)
{
    const double *time_ms = context;
    int64_t count = start_ms <= *time_ms && *time_ms < stop_ms;
    return axil_sim_emit(sim, time_ms, (const int64_t[]){0}, (const int64_t[]){1}, count, &error);
}

static int32_t on_progress(axil_sim *sim, double time_ms, void *context)
{
    return context == NULL || time_ms != axil_sim_time_ms(sim);
}

static void take_results(axil_sim *sim)
{
    double time_ms[11], values[22];
    int32_t population[2], detector[2];
    int64_t cell[2], copy[2];
    const axil_spike_arrays spikes = {sizeof spikes, 2, time_ms, population, cell, detector, copy};
    CHECK(axil_sim_spike_count(sim) == 2 && axil_sim_take_spikes(sim, &spikes) == 2);
    CHECK(fabs(time_ms[0] - 3.025) < 1e-9 && cell[0] == 1 && copy[0] == 1);
    CHECK(fabs(time_ms[1] - 7.025) < 1e-9 && cell[1] == 1 && copy[1] == 0);
    CHECK(population[0] == 0 && detector[0] == 0);

    /* Backward Euler's closed form, for 400 steps towards -55 mV. */
    const double expected_mV = -55 - 10 / pow(1.0025, 400);
    CHECK(axil_sim_trace_sample_count(sim) == 11);
    CHECK(axil_sim_take_traces(sim, 11, time_ms, values) == 11);
    CHECK(time_ms[10] == 10 && fabs(values[21] - expected_mV) < 1e-9);
    CHECK(axil_sim_monitor_sample_count(sim, 0) == 3);
    CHECK(axil_sim_take_monitor(sim, 0, 3, time_ms, values) == 3);
    CHECK(time_ms[1] == 5 && fabs(values[8] - expected_mV) < 1e-9);
}

static void simulate(const axil_model *model, axil_ranks *ranks)
{
    double spike_ms = 2;
    const axil_sim_options options = {.size = sizeof options,
                                      .threads = 1,
                                      .group_size = 1,
                                      .backend = "multicore",
                                      .progress = on_progress,
                                      .progress_context = &spike_ms,
                                      .ranks = ranks};
    axil_sim *sim = NULL;
    OK(axil_sim_create(model, &options, &sim, &error));
    OK(axil_sim_set_generator(sim, "input", generate, &spike_ms, &error));
    OK(axil_sim_inject(sim,
                       "{\"population\": \"cells\", \"cell\": 1, \"of\": \"syn\", \"copy\": 0}",
                       (const double[]){7}, (const double[]){200}, 1, &error));
    OK(axil_sim_run(sim, 10, &error));
    take_results(sim);
    char *json = NULL;
    OK(axil_sim_report(sim, &json, &error));
    expect_key(json, "\"run_seconds\"");
    OK(axil_sim_checkpoint(sim, "client.checkpoint", &error));

    const char *bias = "{\"population\": \"cells\", \"variable\": \"bias\"}";
    double values[4];
    int64_t count = 0;
    OK(axil_sim_set(sim, bias, (const double[]){0, 0, 0, -1e6}, 4, &error));
    OK(axil_sim_reset(sim, &error));
    OK(axil_sim_get(sim, bias, values, 4, &count, &error));
    CHECK(axil_sim_time_ms(sim) == 0 && count == 4 && values[3] == -1e6);
    OK(axil_sim_resume(sim, "client.checkpoint", &error));
    OK(axil_sim_get(sim, bias, values, 4, &count, &error));
    CHECK(axil_sim_time_ms(sim) == 10 && values[3] == 0.1);
    CHECK(axil_sim_run(sim, 5, NULL) == AXIL_E_INPUT);
    axil_sim_destroy(sim);
}

static void share_failures(axil_ranks *ranks)
{
    CHECK(axil_ranks_index(ranks) == 0 && axil_ranks_count(ranks) == 1);
    axil_model *model = NULL;
    axil_error *own = NULL, *shared = NULL;
    axil_status status = axil_model_load("missing.json", NULL, &model, &own);
    CHECK(axil_ranks_agree(ranks, status, axil_error_message(own), &shared) == AXIL_E_INPUT);
    CHECK(model == NULL && strstr(axil_error_message(shared), "missing.json") != NULL);
    axil_error_destroy(own);
    axil_error_destroy(shared);
}

/* Its argument is a .mod file. */
int main(int argc, char **argv)
{
    CHECK(argc == 2 && strchr(axil_version(), '.') != NULL);
    char *json = NULL;
    OK(axil_devices_inspect(&json, &error));
    expect_key(json, "\"gpus\"");
    OK(axil_mechanism_inspect(argv[1], &json, &error));
    expect_key(json, "\"point_process\"");

    const axil_ranks_options alone = {
        .size = sizeof alone, .communicator = NULL, .dry_run_ranks = 0};
    axil_ranks *ranks = NULL;
    OK(axil_ranks_create(&alone, &ranks, &error));
    share_failures(ranks);
    axil_model *model = parse(argv[1], 0), *unvaried = parse(argv[1], 1);
    ask_models(model, unvaried);
    simulate(model, ranks);
    axil_model_destroy(model);
    axil_model_destroy(unvaried);
    axil_ranks_destroy(ranks);
    return 0;
}
