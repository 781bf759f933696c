/* Users' mechanisms through the public calls. */
#include <math.h>

#include "fixture.h"

static const char soma_with_decay[] =
    "{\"format\": 1, \"run\": {\"tstop\": 2, \"sample\": 1},"
    " \"cells\": {\"ball\": {"
    "  \"morphology\": {\"sections\": [{\"name\": \"soma\", \"length\": 20, \"diameter\": 20}]},"
    "  \"paint\": [{\"on\": \"soma\", \"insert\": {\"decay\": {}}}]}},"
    " \"populations\": {\"cell\": {\"cell\": \"ball\"}},"
    " \"record\": {\"x\": {\"population\": \"cell\", \"at\": \"soma(0.5)\","
    "                      \"variable\": \"decay.x\"}}}";

static void save_decay(const char *path, const char *rate)
{
    save(path,
         "NEURON { SUFFIX decay }\nSTATE { x }\nINITIAL { x = 1 }\n"
         "BREAKPOINT { SOLVE fall METHOD cnexp }\nDERIVATIVE fall { x' = %s }\n",
         rate);
}

static axil_sim *start(const char *mechanisms)
{
    const axil_model_options loading = {
        .size = sizeof loading, .mechanisms = &mechanisms, .n_mechanisms = 1};
    const axil_sim_options options = {.size = sizeof options, .backend = "multicore"};
    axil_model *model = NULL;
    axil_sim *sim = NULL;
    axil_error *error = NULL;
    /* The options' paths do not start from the model's folder. */
    bool started =
        axil_model_parse(soma_with_decay, "elsewhere", &loading, &model, &error) == AXIL_OK &&
        axil_sim_create(model, &options, &sim, &error) == AXIL_OK;
    ck_assert_msg(started, "%s", axil_error_message(error));
    ck_assert_int_eq(axil_model_count(model, AXIL_FILES), 1);
    assert_contains(axil_model_text(model, AXIL_FILES, 0), mechanisms);
    axil_model_destroy(model);
    return sim;
}

static double x_at(axil_sim *sim, double time_ms)
{
    double x = NAN;
    ck_assert_int_eq(axil_sim_run(sim, time_ms, NULL), AXIL_OK);
    while (axil_sim_trace_sample_count(sim) > 0)
        axil_sim_take_traces(sim, 1, NULL, &x);
    return x;
}

START_TEST(two_models_give_one_name_their_own_meanings)
{
    save_decay("falling/decay.mod", "-x/4");
    save_decay("rising/decay.mod", "3 - x");
    axil_sim *falling = start("falling"), *rising = start("rising");
    /* cnexp is exact for these equations, which leaves the rounding of 80 steps. */
    ck_assert_double_eq_tol(x_at(falling, 1), exp(-0.25), 1e-13);
    ck_assert_double_eq_tol(x_at(rising, 1), 3 - 2 * exp(-1), 1e-13);
    axil_sim *twin = start("falling");
    axil_sim_destroy(falling);
    ck_assert_double_eq_tol(x_at(rising, 2), 3 - 2 * exp(-2), 1e-13);
    ck_assert_double_eq_tol(x_at(twin, 2), exp(-0.5), 1e-13);
    axil_sim_destroy(rising);
    axil_sim_destroy(twin);
}
END_TEST

START_TEST(describing_refuses_bad_arguments)
{
    char stale[] = "stale", *json = stale;
    ck_assert_int_eq(axil_mechanism_inspect(NULL, &json, NULL), AXIL_E_INPUT);
    ck_assert_ptr_null(json);
    ck_assert_int_eq(axil_mechanism_inspect("a.mod", NULL, NULL), AXIL_E_INPUT);
    ck_assert_int_eq(axil_mechanism_inspect("absent.mod", &json, NULL), AXIL_E_INPUT);
    ck_assert_int_eq(axil_mechanism_inspect(".", &json, NULL), AXIL_E_INPUT);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("catalogue-models");
    TCase *tests = add_catalogue_case(suite, "models");
    tcase_add_test(tests, two_models_give_one_name_their_own_meanings);
    tcase_add_test(tests, describing_refuses_bad_arguments);
    return suite;
}
