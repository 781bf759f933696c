/* Which cells a model's junctions couple, and a voltage that is set between runs. */
#include <math.h>
#include <stdio.h>

#include "engine/junctions/junctions.h"
#include "runner.h"

enum { N_CELLS = 200 };

static axil_model *load(const char *junctions, int count)
{
    char text[1024];
    (void)snprintf(text, sizeof text,
                   "{\"format\": 1, \"run\": {\"tstop\": 1}, \"cells\": {\"dot\": {\"point\": {"
                   "\"capacitance\": 1, \"leak\": 0, \"v_threshold\": 100}}}, \"populations\": {"
                   "\"a\": {\"cell\": \"dot\", \"count\": %d}, \"ab\": {\"spikes\": [[1]]},"
                   "\"b\": {\"cell\": \"dot\", \"count\": %d}}, \"junctions\": [%s]}",
                   count, count, junctions);
    axil_model *model = NULL;
    axil_error *error = NULL;
    axil_status status = axil_model_parse(text, NULL, NULL, &model, &error);
    ck_assert_msg(status == AXIL_OK, "%s", axil_error_message(error));
    return model;
}

/* Lowers both cells' entries to the lower one. True if that changed one. */
static bool spread_lowest(const axil_model *model, const ax_junction_set *set, int32_t *lowest)
{
    bool has_changed = false;
    for (int64_t i = 0; i < set->count; i++) {
        int32_t *a = &lowest[model->populations[set->from].first_cell + set->junctions[i].source];
        int32_t *b = &lowest[model->populations[set->to].first_cell + set->junctions[i].cell];
        has_changed |= *a != *b;
        *a = *b = AX_MIN(*a, *b);
    }
    return has_changed;
}

START_TEST(each_cell_knows_the_lowest_that_it_is_coupled_to)
{
    axil_model *model = load(
        "{\"from\": \"b\", \"to\": \"a\", \"rule\": {\"probability\": 0.008}, \"conductance\": 1},"
        "{\"from\": \"b\", \"to\": \"b\", \"rule\": {\"probability\": 0.006}, \"conductance\": 1}",
        N_CELLS / 2);
    int32_t lowest[N_CELLS], n_clusters = 0;
    for (int32_t cell = 0; cell < N_CELLS; cell++)
        lowest[cell] = cell;
    while (spread_lowest(model, &model->junction_sets[0], lowest) ||
           spread_lowest(model, &model->junction_sets[1], lowest))
        ;
    ck_assert_mem_eq(model->first_coupled_cell, lowest, sizeof lowest);
    for (int32_t cell = 0; cell < N_CELLS; cell++)
        n_clusters += lowest[cell] == cell;
    ck_assert(n_clusters > 10 && n_clusters < N_CELLS - 10);
    axil_model_destroy(model);
}
END_TEST

START_TEST(peers_see_a_set_voltage_in_the_next_step)
{
    axil_model *model =
        load("{\"from\": \"a\", \"to\": \"b\", \"rule\": \"all\", \"conductance\": 2}", 1);
    axil_sim *sim = NULL;
    ck_assert_int_eq(axil_sim_create(model, NULL, &sim, NULL), AXIL_OK);
    ck_assert_int_eq(axil_sim_run(sim, 0.075, NULL), AXIL_OK);
    const char *format = "{\"population\": \"%s\", \"at\": \"soma(0.5)\", \"variable\": \"v\"}";
    char a[128], b[128];
    (void)snprintf(a, sizeof a, format, "a");
    (void)snprintf(b, sizeof b, format, "b");
    ck_assert_int_eq(axil_sim_set(sim, a, (const double[]){-23}, 1, NULL), AXIL_OK);
    ck_assert_int_eq(axil_sim_run(sim, 0.1, NULL), AXIL_OK);
    double v_mV = NAN;
    int64_t count = 0;
    ck_assert_int_eq(axil_sim_get(sim, b, &v_mV, 1, &count, NULL), AXIL_OK);
    /* One implicit step shares the 42 mV between C / dt = 40 uS and the junction's 2 uS. */
    ck_assert_double_eq_tol(v_mV, -63, 1e-9);
    axil_sim_destroy(sim);
    axil_model_destroy(model);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("coupling");
    TCase *all = add_case(suite, "coupling");
    tcase_add_test(all, each_cell_knows_the_lowest_that_it_is_coupled_to);
    tcase_add_test(all, peers_see_a_set_voltage_in_the_next_step);
    return suite;
}
