/* Models whose results were computed by NEURON, in cases/NAME/expected. */
#include <json.h>
#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "harness.h"

static const char *const cases[] = {
    "soma-hh",     "soma-hh-table", "branched-taper",          "crank-nicolson", "synapses",
    "ring",        "assigned",      "assigned-crank-nicolson", "zero-radius",    "calcium-kinetics",
    "self-events", "plasticity",    "voltage-clamp",
};

/* NEURON takes conductances from a difference of two currents, which costs it some digits. */
static const double share_of_range = 1e-5;

enum { MAX_LINE = 1024 };

static const char *case_path(const char *name, const char *file)
{
    static char path[PATH_MAX];
    (void)snprintf(path, sizeof path, "%s/%s/%s", CASES_FOLDER, name, file);
    return path;
}

static FILE *open_after_header(const char *path)
{
    char header[MAX_LINE];
    FILE *file = fopen(path, "r");
    ck_assert_msg(file && fgets(header, sizeof header, file), "cannot read %s", path);
    return file;
}

static void read_traces(const char *path, results *to)
{
    FILE *file = open_after_header(path);
    for (char line[MAX_LINE]; fgets(line, sizeof line, file);) {
        char *rest = line;
        int64_t row = to->n_samples;
        add_samples(to, 1);
        to->time_ms[row] = strtod(rest, &rest);
        for (int64_t i = 0; i < to->n_traces; i++)
            to->values[row * to->n_traces + i] = strtod(rest + 1, &rest);
    }
    ck_assert_int_eq(fclose(file), 0);
}

static int32_t index_of(const axil_model *model, axil_list list, const char *name)
{
    for (int32_t i = 0; i < axil_model_count(model, list); i++)
        if (strcmp(axil_model_text(model, list, i), name) == 0)
            return i;
    return -1;
}

static void read_spikes(const char *path, const axil_model *model, results *to)
{
    FILE *file = open_after_header(path);
    for (char line[MAX_LINE]; fgets(line, sizeof line, file);) {
        char *rest = line;
        spike next = {.time_ms = strtod(strsep(&rest, ","), NULL)};
        next.population = index_of(model, AXIL_POPULATIONS, strsep(&rest, ","));
        next.cell = strtol(strsep(&rest, ","), NULL, 10);
        next.detector = index_of(model, AXIL_DETECTORS, strsep(&rest, "\r\n"));
        add_spike(to, next);
    }
    ck_assert_int_eq(fclose(file), 0);
}

static double range_of(const results *from, int64_t trace)
{
    double low = INFINITY, high = -INFINITY;
    for (int64_t i = 0; i < from->n_samples; i++) {
        low = fmin(low, value_at(from, i, trace));
        high = fmax(high, value_at(from, i, trace));
    }
    return high - low;
}

static void assert_same_counts(const axil_sim *sim, const char *path)
{
    static const char *const keys[] = {"compartments", "steps", "spikes"};
    json_object *report = json_object_from_file(path);
    ck_assert_ptr_nonnull(report);
    for (int i = 0; i < COUNT(keys); i++)
        ck_assert_double_eq(reported(sim, keys[i]),
                            json_object_get_double(json_object_object_get(report, keys[i])));
    json_object_put(report);
}

START_TEST(results_match_neuron)
{
    const char *name = cases[_i];
    axil_model *model = NULL;
    axil_error *error = NULL;
    if (axil_model_load(case_path(name, "model.json"), NULL, &model, &error) != AXIL_OK)
        ck_abort_msg("%s", axil_error_message(error));
    results got = empty_results(model), expected = empty_results(model);
    read_traces(case_path(name, "expected/traces.csv"), &expected);
    read_spikes(case_path(name, "expected/spikes.csv"), model, &expected);

    axil_sim *sim = create_sim(model, NULL);
    run_to(sim, axil_model_tstop_ms(model));
    take_results(sim, &got);
    assert_same_counts(sim, case_path(name, "expected/report.json"));
    assert_close(&got, &expected, INFINITY); /* Spikes and times. */
    for (int64_t i = 0; i < got.n_traces; i++) {
        double share = largest_gap(&got, &expected, i) / range_of(&expected, i);
        ck_assert_msg(share <= share_of_range, "%s: %s is off by %g of its range", name,
                      axil_model_text(model, AXIL_TRACES, i), share);
    }
    release_results(&got);
    release_results(&expected);
    axil_sim_destroy(sim);
    axil_model_destroy(model);
}
END_TEST

void add_neuron_tests(Suite *suite)
{
    tcase_add_loop_test(add_case(suite, "neuron"), results_match_neuron, 0, COUNT(cases));
}
