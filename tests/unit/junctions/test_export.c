/* Exports, through the public calls. */
#include <axil/axil.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "runner.h"

/* Enough for several buffers, and for two windows of rows that do not come by cell. */
enum { N_SOURCES = 70000, N_CELLS = 7, N_COLUMNS = 5 };

static const char model_format[] =
    "{\"format\": 1, \"run\": {\"tstop\": 4}, \"cells\": {\"dot\": {"
    "  \"point\": {\"capacitance\": 1},"
    "  \"place\": {\"syn\": {\"at\": [\"soma(0.4)\", \"soma(0.6)\"], \"mechanism\": \"ExpSyn\"}}}},"
    " \"populations\": {\"net\": {\"cell\": \"dot\", \"count\": 7},"
    "  \"in\": {\"spikes\": \"spikes\", \"count\": 70000}, \"own\": {\"external\": true},"
    "  \"clock\": {\"regular\": {\"interval\": 2, \"start\": 0}, \"count\": 2,"
    "   \"positions\": [[1, 2, 3], [4, 5, 6]]}},"
    " \"drives\": [{\"to\": \"net\", \"target\": \"syn\", \"weight\": 1,"
    "  \"regular\": {\"interval\": 9, \"start\": 1}}],"
    " \"junctions\": [{\"from\": \"net\", \"to\": \"net\", \"rule\": \"all\", \"conductance\": 0}],"
    " \"projections\": [{\"from\": \"in\", \"to\": \"net\", \"target\": \"syn\", \"rule\": %s,"
    "  \"weight\": {\"uniform\": [1, 2]}, \"delay\": 1.5}]}";

static int32_t cell_in_table(int32_t row)
{
    return row * 5 % N_CELLS;
}

static axil_model *load(const char *rule)
{
    static double source[N_SOURCES], cell[N_SOURCES];
    for (int32_t row = 0; row < N_SOURCES; row++) {
        source[row] = row;
        cell[row] = cell_in_table(row);
    }
    axil_tables *tables = NULL;
    ck_assert_int_eq(axil_tables_create(&tables, NULL), AXIL_OK);
    ck_assert_int_eq(axil_tables_add(tables, "edges", "source", source, N_SOURCES, NULL), AXIL_OK);
    ck_assert_int_eq(axil_tables_add(tables, "edges", "cell", cell, N_SOURCES, NULL), AXIL_OK);
    ck_assert_int_eq(axil_tables_add(tables, "spikes", "time", source, 6, NULL), AXIL_OK);
    ck_assert_int_eq(axil_tables_add(tables, "spikes", "cell", cell, 6, NULL), AXIL_OK);
    char text[sizeof model_format + 64];
    (void)snprintf(text, sizeof text, model_format, rule);
    axil_model_options options = {.size = sizeof options, .tables = tables};
    axil_model *model = NULL;
    axil_error *error = NULL;
    axil_status status = axil_model_parse(text, NULL, &options, &model, &error);
    ck_assert_msg(status == AXIL_OK, "%s", axil_error_message(error));
    axil_tables_destroy(tables);
    return model;
}

typedef struct table {
    int n_columns;
    int64_t n_rows, most_at_once;
    double *values;
} table;

static int32_t keep_rows(const double *values, int64_t n_rows, int64_t n_columns, void *context)
{
    table *kept = context;
    ck_assert_int_eq(n_columns, kept->n_columns);
    size_t row_bytes = (size_t)kept->n_columns * sizeof *values;
    char *all = realloc(kept->values, (size_t)(kept->n_rows + n_rows) * row_bytes);
    ck_assert_ptr_nonnull(all);
    memcpy(all + (size_t)kept->n_rows * row_bytes, values, (size_t)n_rows * row_bytes);
    kept->values = (void *)all;
    kept->n_rows += n_rows;
    kept->most_at_once = n_rows > kept->most_at_once ? n_rows : kept->most_at_once;
    return 0;
}

static table exported(const axil_model *model, const char *selector, int n_columns)
{
    table kept = {.n_columns = n_columns};
    ck_assert_int_eq(axil_model_export(model, selector, keep_rows, &kept, NULL), AXIL_OK);
    return kept;
}

static const char *const rules[] = {"{\"shift\": 3}", "{\"file\": \"edges\"}",
                                    "{\"probability\": 0.02}", "{\"in_degree\": 1500}"};

START_TEST(connections_come_in_the_order_of_their_weights)
{
    axil_model *model = load(rules[_i]);
    table kept = exported(model, "{\"projection\": 0}", N_COLUMNS);
    ck_assert_int_lt(kept.most_at_once, kept.n_rows / 2);
    axil_sim *sim = NULL;
    axil_sim_options options = {.size = sizeof options, .threads = 2, .backend = "multicore"};
    ck_assert_int_eq(axil_sim_create(model, &options, &sim, NULL), AXIL_OK);
    static double weights[N_SOURCES];
    int64_t count = 0, n_wrong = 0, n_seen[N_CELLS] = {0};
    ck_assert_int_eq(axil_sim_get(sim, "{\"projection\": 0, \"variable\": \"weight\"}", weights,
                                  N_SOURCES, &count, NULL),
                     AXIL_OK);
    ck_assert_int_eq(kept.n_rows, count);
    for (int32_t i = 0; i < count; i++) {
        const double *row = kept.values + (int64_t)i * N_COLUMNS;
        n_wrong += row[2] != (double)(n_seen[(int)row[1]]++ % 2);
        n_wrong += row[3] != weights[i] || row[4] != 1.5;
        if (_i < 2)
            n_wrong += row[0] != i || row[1] != (_i == 0 ? (i + 3) % N_CELLS : cell_in_table(i));
    }
    ck_assert_int_eq(n_wrong, 0);
    free(kept.values);
    axil_sim_destroy(sim);
    axil_model_destroy(model);
}
END_TEST

static const struct {
    const char *selector;
    int n_columns, n_rows;
    double first_values[6];
} small_tables[] = {
    {"{\"spikes\": \"clock\"}", 2, 4, {0, 0, 0, 1, 2, 0}},
    {"{\"spikes\": \"clock\", \"until\": 4.01}", 2, 6, {0, 0, 0, 1, 2, 0}},
    {"{\"spikes\": \"in\"}", 2, 4, {0, 0, 1, 5, 2, 3}},
    {"{\"drive\": 0}", 3, 2 * N_CELLS, {1, 0, 0, 1, 0, 1}},
    {"{\"positions\": \"clock\"}", 3, 2, {1, 2, 3, 4, 5, 6}},
    {"{\"junction\": 0}", 3, 21, {0, 1, 0, 0, 2, 0}},
};

START_TEST(other_tables_have_their_columns)
{
    axil_model *model = load("\"all\"");
    table kept = exported(model, small_tables[_i].selector, small_tables[_i].n_columns);
    ck_assert_int_eq(kept.n_rows, small_tables[_i].n_rows);
    for (int i = 0; i < 6; i++)
        ck_assert_double_eq(kept.values[i], small_tables[_i].first_values[i]);
    free(kept.values);
    axil_model_destroy(model);
}
END_TEST

static int32_t cancel(const double *values, int64_t n_rows, int64_t n_columns, void *n_calls)
{
    (void)values;
    (void)n_rows, (void)n_columns;
    return ++*(int *)n_calls;
}

START_TEST(a_cancelled_export_stops_at_once)
{
    static const char *const selectors[] = {"{\"projection\": 0}", "{\"junction\": 0}",
                                            "{\"drive\": 0, \"until\": 1e15}"};
    axil_model *model = load(rules[0]);
    for (size_t i = 0; i < sizeof selectors / sizeof *selectors; i++) {
        int n_calls = 0;
        ck_assert_int_eq(axil_model_export(model, selectors[i], cancel, &n_calls, NULL),
                         AXIL_E_CANCELLED);
        ck_assert_int_eq(n_calls, 1);
    }
    axil_model_destroy(model);
}
END_TEST

START_TEST(wrong_selectors_are_explained)
{
    static const char *const faults[][2] = {
        {NULL, "selector is NULL"},
        {"{", "selector:1"},
        {"{}", "selector: needs one of \"projection\""},
        {"{\"junctions\": 0}", "did you mean \"junction\"?"},
        {"{\"projection\": 1}", "projection: there is no projection 1; the model has 1"},
        {"{\"drive\": 1}", "drive: there is no drive 1"},
        {"{\"junction\": 1}", "junction: there is no set of junctions 1"},
        {"{\"projection\": 0, \"drive\": 0}", "has both \"projection\" and \"drive\""},
        {"{\"projection\": 0, \"until\": 1}", "has both \"projection\" and \"until\""},
        {"{\"drive\": 0, \"until\": -1}", "until: is -1"},
        {"{\"spikes\": \"clok\"}", "the nearest is \"clock\""},
        {"{\"spikes\": \"net\"}", "\"net\" holds simulated cells"},
        {"{\"spikes\": \"own\"}", "\"own\" is external"},
        {"{\"positions\": \"net\"}", "\"net\" has no \"positions\""}};
    axil_model *model = load(rules[0]);
    int n_calls = 0;
    for (size_t i = 0; i < sizeof faults / sizeof *faults; i++) {
        axil_error *error = NULL;
        ck_assert_int_eq(axil_model_export(model, faults[i][0], cancel, &n_calls, &error),
                         AXIL_E_INPUT);
        assert_contains(axil_error_message(error), faults[i][1]);
        axil_error_destroy(error);
    }
    ck_assert_int_eq(axil_model_export(NULL, "{}", cancel, &n_calls, NULL), AXIL_E_INPUT);
    ck_assert_int_eq(axil_model_export(model, "{\"drive\": 0}", NULL, NULL, NULL), AXIL_E_INPUT);
    ck_assert_int_eq(n_calls, 0);
    axil_model_destroy(model);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("export");
    TCase *all = add_case(suite, "export");
    tcase_add_loop_test(all, connections_come_in_the_order_of_their_weights, 0,
                        sizeof rules / sizeof *rules);
    tcase_add_loop_test(all, other_tables_have_their_columns, 0,
                        sizeof small_tables / sizeof *small_tables);
    tcase_add_test(all, a_cancelled_export_stops_at_once);
    tcase_add_test(all, wrong_selectors_are_explained);
    return suite;
}
