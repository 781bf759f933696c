/* Tables in memory: their checks and messages, through the public calls. */
#include <axil/axil.h>
#include <math.h>
#include <string.h>

#include "runner.h"

static const char model_text[] =
    "{\"format\": 1, \"run\": {\"tstop\": 1}, \"cells\": {\"ball\": {"
    " \"morphology\": {\"sections\": [{\"name\": \"soma\", \"length\": 9, \"diameter\": 9}]},"
    " \"place\": {\"syn\": {\"at\": \"soma(0.5)\", \"mechanism\": \"ExpSyn\"}}}},"
    " \"populations\": {\"net\": {\"cell\": \"ball\", \"count\": 2},"
    "  \"in\": {\"spikes\": \"spikes\", \"count\": 3}},"
    " \"projections\": [{\"from\": \"in\", \"to\": \"net\", \"target\": \"syn\","
    "  \"rule\": {\"file\": \"edges\"}}]}";

/* One column that is added or replaced, by its second row. A NULL name leaves out "source". */
typedef struct change {
    const char *table, *column;
    double value;
    const char *message;
} change;

static axil_tables *tables_with(change changed, int64_t n_rows)
{
    static const char *const sound[][2] = {{"edges", "source"}, {"edges", "cell"},
                                           {"edges", "weight"}, {"edges", "delay"},
                                           {"spikes", "time"},  {"spikes", "cell"}};
    axil_tables *tables = NULL;
    ck_assert_int_eq(axil_tables_create(&tables, NULL), AXIL_OK);
    const char *column = changed.column ? changed.column : "source";
    for (size_t i = 0; i < sizeof sound / sizeof *sound; i++)
        if (strcmp(sound[i][0], changed.table) != 0 || strcmp(sound[i][1], column) != 0)
            ck_assert_int_eq(axil_tables_add(tables, sound[i][0], sound[i][1],
                                             (const double[]){1, 0}, n_rows, NULL),
                             AXIL_OK);
    if (changed.column)
        ck_assert_int_eq(axil_tables_add(tables, changed.table, column,
                                         (const double[]){0, changed.value}, n_rows, NULL),
                         AXIL_OK);
    return tables;
}

static axil_status load(axil_tables *consumed, axil_model **model, axil_error **error)
{
    axil_model_options options = {.size = sizeof options, .tables = consumed};
    axil_status status = axil_model_parse(model_text, scratch_folder(), &options, model, error);
    axil_tables_destroy(consumed);
    return status;
}

static void assert_refused(axil_status status, axil_error **error, const char *message)
{
    ck_assert_int_eq(status, AXIL_E_INPUT);
    assert_contains(axil_error_message(*error), message);
    axil_error_destroy(*error);
}

static const change faults[] = {
    {"edges", "source", 3,
     "projections[0].rule.file: table \"edges\", row 1: source is 3, but \"in\" has 3"},
    {"edges", "cell", 2, "row 1: cell is 2, but \"net\" has 2"},
    {"edges", "site", 1, "row 1: site is 1, but \"syn\" has 1 in cell 0"},
    {"edges", "cell", 0.5, "table \"edges\", row 1: cell is 0.5; expected a whole number"},
    {"edges", "cell", -1, "row 1: cell is -1; expected a whole number"},
    {"edges", "source", 2147483648.0, "row 1: source is 2147483648; expected a whole number"},
    {"edges", "source", NAN, "row 1: source is nan; expected a whole number"},
    {"edges", "weight", INFINITY, "row 1: weight is inf; expected a finite number"},
    {"edges", "delay", -0.25, "row 1: delay is -0.25; expected zero or more"},
    {"edges", "wieght", 1, "table \"edges\": unknown column \"wieght\"; did you mean \"weight\"?"},
    {"edges", "Cell", 1, "table \"edges\": the column \"cell\" appears twice"},
    {"edges", NULL, 0, "table \"edges\": the column \"source\" is missing"},
    {"spikes", "time", -1, "table \"spikes\", row 1: time is -1; expected zero or more"},
    {"spikes", "cell", 3, "in.spikes: table \"spikes\", row 1: cell is 3, but the population's"}};

START_TEST(a_fault_names_its_table_column_and_row)
{
    axil_model *model = NULL;
    axil_error *error = NULL;
    assert_refused(load(tables_with(faults[_i], 2), &model, &error), &error, faults[_i].message);
}
END_TEST

START_TEST(a_table_hides_the_file_of_its_name)
{
    write_scratch_file("edges", "not a table");
    int64_t n_rows = 2 * (int64_t)_i;
    axil_model *model = NULL;
    ck_assert_int_eq(
        load(tables_with((change){"edges", "weight", -0.5, NULL}, n_rows), &model, NULL), AXIL_OK);
    ck_assert_int_eq(axil_model_count(model, AXIL_FILES), 0);
    if (n_rows == 0)
        assert_contains(axil_model_text(model, AXIL_WARNINGS, 0), "the table has no rows");
    axil_model_destroy(model);
}
END_TEST

START_TEST(a_refused_column_leaves_the_table_as_it_was)
{
    const double values[] = {0, 0, 0};
    axil_tables *tables = tables_with((change){"edges", "weight", 1, NULL}, 2);
    axil_error *error = NULL;
    assert_refused(axil_tables_add(tables, "edges", "site", values, 3, &error), &error,
                   "table \"edges\": the column \"site\" has 3 rows, but \"source\" has 2");
    assert_refused(axil_tables_add(tables, "edges", "cell", values, 2, &error), &error,
                   "appears twice");
    assert_refused(axil_tables_add(tables, "new", "cell", values, -1, &error), &error,
                   "has -1 rows");
    assert_refused(axil_tables_add(tables, "new", "cell", NULL, 1, &error), &error,
                   "values is NULL");
    assert_refused(axil_tables_add(tables, "new", NULL, values, 1, &error), &error,
                   "column is NULL");
    assert_refused(axil_tables_add(tables, NULL, "cell", values, 1, &error), &error,
                   "table is NULL");
    assert_refused(axil_tables_add(NULL, "new", "cell", values, 1, &error), &error,
                   "tables is NULL");
    assert_refused(axil_tables_create(NULL, &error), &error, "out is NULL");
    axil_model *model = NULL;
    ck_assert_int_eq(load(tables, &model, NULL), AXIL_OK);
    axil_model_destroy(model);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("tables");
    TCase *tests = add_case(suite, "tables");
    tcase_add_loop_test(tests, a_fault_names_its_table_column_and_row, 0,
                        sizeof faults / sizeof *faults);
    tcase_add_loop_test(tests, a_table_hides_the_file_of_its_name, 0, 2);
    tcase_add_test(tests, a_refused_column_leaves_the_table_as_it_was);
    return suite;
}
