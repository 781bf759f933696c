/* What generators and drives refuse, and how they say so. */
#include "engine/generators/export.h"
#include "rig.h"

#define POPULATION(keys) MODEL("'populations': {'p': {" keys "}}")
#define RATE(rate) POPULATION("'poisson': {'rate': " rate "}")
#define DRIVEN(count, keys)                                                                        \
    MODEL("'cells': {'c': {" BALL ", 'place': {"                                                   \
          " 'syn': {'at': {'spread': 'soma', 'count': 1000}, 'mechanism': 'ExpSyn'},"              \
          " 'plastic': {'at': 'soma(0.5)', 'mechanism': 'ExpSynSTP'},"                             \
          " 'spike': {'at': 'soma(0.5)', 'threshold': 0}}}},"                                      \
          " 'populations': {'p': {'cell': 'c', 'count': " count "}, 'x': {'external': true}},"     \
          " 'drives': [{" keys "}]")
#define DRIVE(keys) DRIVEN("2", "'to': 'p', 'target': 'syn', " keys)
#define NOISE "'weight': 1, 'poisson': {'rate': 1}"

static const struct {
    const char *text, *message;
} refusals[] = {
    {POPULATION("'count': 2"),
     "p: needs one of \"cell\", \"spikes\", \"poisson\", \"regular\" or \"external\""},
    {POPULATION("'poisson': {'rate': 1}, 'external': true"),
     "has both \"poisson\" and \"external\""},
    {POPULATION("'external': false"), "p.external: is false; expected true"},
    {POPULATION("'poisson': 5"), "p.poisson: is 5; expected an object such as {\"rate\": 10}"},
    {POPULATION("'poisson': {}"), "p.poisson.rate: is missing; expected a rate in Hz, or"},
    {POPULATION("'poisson': {'rate': 1, 'end': 3}"), "p.poisson.end: unknown key"},
    {POPULATION("'poisson': {'rate': 1, 'start': -1}"), "p.poisson.start: is -1; expected"},
    {POPULATION("'poisson': {'rate': 1, 'start': 4, 'stop': 3}"),
     "p.poisson.stop: is 3 ms; expected no less than the \"start\" of 4 ms"},
    {RATE("-1"), "p.poisson.rate: is -1; expected a finite number, zero or more"},
    {RATE("200000000"), "is 200000000; expected a rate of at most 1e8 Hz"},
    {RATE("{'time': [], 'value': []}"), "rate.time: is []; expected a list of one or more times"},
    {RATE("{'time': [1], 'value': 2}"), "rate.value: is 2; expected a list with a rate in Hz"},
    {RATE("{'time': [1, 2], 'value': [2]}"), "has 1 rates; expected one for each of the 2 times"},
    {RATE("{'time': [2, 1], 'value': [2, 2]}"),
     "time[1]: is 1; expected no less than the 2 before"},
    {RATE("{'time': [1, 2], 'value': [2, -2]}"), "rate.value[1]: is -2"},
    {POPULATION("'regular': 5"), "p.regular: is 5; expected an object such as {\"interval\": 10}"},
    {POPULATION("'regular': {'interval': 0}"), "interval: is 0; expected a finite, positive"},
    {POPULATION("'regular': {'interval': 1e-9}"), "expected an interval of at least 1e-5 ms"},
    {MODEL("'populations': {}, 'drives': [3]"), "drives[0]: is 3; expected an object"},
    {DRIVE("'weight': 1"), "drives[0]: needs one of \"poisson\", \"regular\" or \"spikes\""},
    {DRIVE("'poisson': {'rate': 1}"), "drives[0].weight: is missing"},
    {DRIVE("'weight': {'uniform': [0, 1]}"), "for weights that differ, use a population"},
    {DRIVE("'weight': 1, 'external': true"),
     "make a population with \"external\", and a projection"},
    {DRIVE("'weight': 1, 'spikes': 3"), "spikes: is 3; expected a list of times, such a list for"},
    {DRIVE("'weight': 1, 'spikes': [1, -1]"), "drives[0].spikes[1]: is -1"},
    {DRIVE("'weight': 1, 'spikes': [[1]]"), "lists 1 trains; expected one for each of the 2 cells"},
    {DRIVE("'weight': 1, 'spikes': 'cell.csv'"), "cell.csv:3: cell is 2, but \"p\" has 2"},
    {DRIVE("'weight': 1, 'spikes': 'site.csv'"), "site.csv:2: site is 1000, but \"syn\" has 1000"},
    {DRIVEN("2", "'to': 'q', 'target': 'syn', " NOISE), "drives[0].to: "},
    {DRIVEN("2", "'to': 'x', 'target': 'syn', " NOISE), "only simulated cells can be driven"},
    {DRIVEN("2", "'to': 'p', 'target': 'sin', " NOISE), "no label \"sin\"; the nearest is \"syn\""},
    {DRIVEN("2", "'to': 'p', 'target': 'spike', " NOISE), "(a detector) receives no events"},
    {DRIVEN("2", "'to': 'p', 'target': 'plastic', " NOISE),
     "(ExpSynSTP) keeps values for each connection, and a drive has no connections; make a "
     "population with \"poisson\", and a projection from it"}};

static void assert_failure(axil_status status, axil_status expected, axil_error *err,
                           const char *message)
{
    ck_assert_int_eq(status, expected);
    assert_contains(axil_error_message(err), message);
    axil_error_destroy(err);
}

START_TEST(bad_generators_are_refused)
{
    write_scratch_file("cell.csv", "time,cell\n1,1\n0,2\n");
    write_scratch_file("site.csv", "time,cell,site\n1,1,1000\n");
    for (int i = 0; i < AX_COUNT_OF(refusals); i++) {
        axil_model *model = NULL;
        axil_error *err = NULL;
        axil_status status = try_load(refusals[i].text, 1, &model, &err);
        assert_failure(status, AXIL_E_INPUT, err, refusals[i].message);
    }
}
END_TEST

START_TEST(a_drive_without_cells_warns)
{
    axil_model *model = load(DRIVEN("0", "'to': 'p', 'target': 'syn', " NOISE));
    assert_warning(model, "drives[0]: drives no synapses");
    axil_sim *sim = simulate(model, (axil_sim_options){0});
    ck_assert_int_eq(axil_sim_run(sim, 0, NULL), AXIL_OK);
    ck_assert_int_eq(drive_spikes(model, 0, 100).count, 0);
    axil_sim_destroy(sim);
    axil_model_destroy(model);
}
END_TEST

START_TEST(only_known_trains_are_exported)
{
    axil_model *model = load(DRIVE(NOISE));
    const char *messages[] = {"\"p\" holds simulated cells, so only a run", "\"x\" is external"};
    for (int32_t i = 0; i < 2; i++) {
        axil_error *err = NULL;
        axil_status status = ax_visit_population_spikes(model, i, 1, NULL, NULL, &err);
        assert_failure(status, AXIL_E_INPUT, err, messages[i]);
    }
    axil_model_destroy(model);
}
END_TEST

START_TEST(a_flood_of_events_is_refused_before_it_is_made)
{
    /* 1e14 events in the first step. */
    axil_model *model = load("{'format': 1, 'run': {'tstop': 1, 'dt': 1e6}, " ONE_CELL(
        BALL ", 'place': {'syn': {'at': {'spread': 'soma', 'count': 1000},"
             " 'mechanism': 'ExpSyn'}}") ", 'drives': [{'to': 'p', 'target': 'syn',"
                                         " 'weight': 1, 'poisson': {'rate': 1e8}}]}");
    axil_sim *sim = simulate(model, (axil_sim_options){0});
    axil_error *err = NULL;
    axil_status status = axil_sim_run(sim, 1e6, &err);
    assert_failure(status, AXIL_E_INPUT, err,
                   "drives[0].poisson.rate: generators cause about 1e+14 events");
    axil_sim_destroy(sim);
    axil_model_destroy(model);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("generators-errors");
    TCase *tests = add_case(suite, "errors");
    tcase_add_test(tests, bad_generators_are_refused);
    tcase_add_test(tests, a_drive_without_cells_warns);
    tcase_add_test(tests, only_known_trains_are_exported);
    tcase_add_test(tests, a_flood_of_events_is_refused_before_it_is_made);
    return suite;
}
