/* The caller's own generators, against the same spikes as given ones. */
#include <math.h>

#include "rig.h"

/* Some lie on the edges of periods, and some in their last half step. */
#define TIMES 12.3, 0, 0.99, 1, 1, 1.995, 2, 7.77, 3.0125, 19, 5.5
#define QUOTE(...) #__VA_ARGS__
#define LIST(...) "[" QUOTE(__VA_ARGS__) "]"
static const double times_ms[] = {TIMES};

#define FROM(population, delay)                                                                    \
    ", {'from': '" population "', 'to': 'net', 'target': 'syn', 'rule': 'all', 'weight': 0.001,"   \
    " 'delay': " delay "}"

static axil_model *load_inputs(bool is_external, const char *timing, double ring_delay_ms)
{
    const char *external =
        ", 'one': {'external': true, 'count': 2}, 'two': {'external': true, 'count': 2}";
    const char *given =
        ", 'one': {'spikes': [[], " LIST(TIMES) "]}, 'two': {'spikes': [[], " LIST(TIMES) "]}";
    return load_network((network){timing, is_external ? external : given,
                                  FROM("one", "0") FROM("two", "0.31"), NULL, ring_delay_ms});
}

typedef struct source {
    double answered_ms;
    int n_calls;
    /* Each call whose number is a multiple of this emits, and then fails in one of two ways. */
    int failing_call;
    bool emits_badly;
    double bad_ms;
    int64_t bad_cell;
} source;

static int32_t generate(axil_sim *sim, double from_ms, double until_ms, void *context)
{
    source *own = context;
    ck_assert_double_eq(from_ms, own->answered_ms);
    ck_assert_double_gt(until_ms, from_ms);
    ck_assert_double_ge(from_ms, axil_sim_time_ms(sim));
    for (int i = 0; i < AX_COUNT_OF(times_ms); i++)
        if (times_ms[i] >= from_ms && times_ms[i] < until_ms)
            ck_assert_int_eq(axil_sim_emit(sim, &times_ms[i], &(int64_t){1}, NULL, 1, NULL),
                             AXIL_OK);
    ck_assert_int_eq(axil_sim_emit(sim, NULL, NULL, NULL, 0, NULL), AXIL_OK);
    if (own->failing_call == 0 || ++own->n_calls % own->failing_call != 0) {
        own->answered_ms = until_ms;
        return 0;
    }
    if (!own->emits_badly)
        return 1;
    ck_assert_int_eq(axil_sim_emit(sim, &own->bad_ms, &own->bad_cell, NULL, 1, NULL), AXIL_E_INPUT);
    return 0;
}

typedef struct trial {
    axil_sim *sim;
    source one, two;
    samples expected;
} trial;

static void set_generators(trial *t)
{
    ck_assert_int_eq(axil_sim_set_generator(t->sim, "one", generate, &t->one, NULL), AXIL_OK);
    ck_assert_int_eq(axil_sim_set_generator(t->sim, "two", generate, &t->two, NULL), AXIL_OK);
}

static void start(trial *t, const char *timing, double ring_delay_ms)
{
    run_plainly(load_inputs(false, timing, ring_delay_ms), &t->expected);
    axil_model *model = load_inputs(true, timing, ring_delay_ms);
    t->sim = simulate(model, (axil_sim_options){.threads = 2, .group_size = 2});
    axil_model_destroy(model);
    set_generators(t);
}

static void finish(trial *t)
{
    t->one.failing_call = t->two.failing_call = 0;
    assert_ends_like(t->sim, &t->expected);
    ck_assert_double_eq(t->one.answered_ms, TSTOP_MS);
    axil_sim_destroy(t->sim);
}

static void assert_run_fails(axil_sim *sim, axil_status expected, const char *message)
{
    axil_error *err = NULL;
    ck_assert_int_eq(axil_sim_run(sim, TSTOP_MS, &err), expected);
    assert_contains(axil_error_message(err), message);
    axil_error_destroy(err);
}

static const struct {
    const char *timing;
    double ring_delay_ms;
} settings[] = {{"steps", 2}, {"steps", 0.025}, {"steps", 100}, {"exact", 2}};

START_TEST(answers_act_as_given_spikes_in_stages_and_after_a_reset)
{
    trial t = {0};
    start(&t, settings[_i].timing, settings[_i].ring_delay_ms);
    for (int step = 0; step < N_STEPS; step += 17) {
        run_until(t.sim, step * DT_MS);
        ck_assert_double_eq(t.two.answered_ms, step * DT_MS);
    }
    assert_ends_like(t.sim, &t.expected);
    ck_assert_int_eq(axil_sim_reset(t.sim, NULL), AXIL_OK);
    t.one = t.two = (source){0};
    finish(&t);
}
END_TEST

START_TEST(a_cancelled_span_alone_is_asked_for_again)
{
    trial t = {.two.failing_call = 2};
    start(&t, settings[_i].timing, settings[_i].ring_delay_ms);
    run_until(t.sim, DT_MS);
    for (int i = 0; i < 5; i++) {
        assert_run_fails(t.sim, AXIL_E_CANCELLED, "the generator of \"two\" cancelled the run");
        /* A stage that ends inside what the other has answered. */
        run_until(t.sim, axil_sim_time_ms(t.sim) + DT_MS);
        t.two.n_calls = 1;
    }
    finish(&t);
}
END_TEST

static const struct {
    double time_ms;
    int64_t cell;
    const char *message;
} bad_spikes[] = {
    {1.5, 0, "\"two\": time 0 is 1.5 ms; expected one from 2 ms up to, but not with, 3 ms"},
    {3, 0, "time 0 is 3 ms"},
    {NAN, 0, "time 0 is nan ms"},
    {2.5, 2, "\"two\": cell 0 is 2, but the population has 2, counted from 0"},
    {2.5, -1, "cell 0 is -1"},
    {2.5, (int64_t)1 << 32, "cell 0 is 4294967296"}};

START_TEST(a_bad_spike_stops_a_run_that_can_go_on)
{
    trial t = {.two = {.failing_call = 3,
                       .emits_badly = true,
                       .bad_ms = bad_spikes[_i].time_ms,
                       .bad_cell = bad_spikes[_i].cell}};
    start(&t, "steps", 2);
    assert_run_fails(t.sim, AXIL_E_INPUT, bad_spikes[_i].message);
    finish(&t);
}
END_TEST

START_TEST(a_run_needs_every_generator)
{
    trial t = {0};
    start(&t, "steps", 2);
    ck_assert_int_eq(axil_sim_set_generator(t.sim, "two", NULL, NULL, NULL), AXIL_OK);
    assert_run_fails(t.sim, AXIL_E_INPUT, "\"two\" is external, and has no generator; set one");
    ck_assert_double_eq(axil_sim_time_ms(t.sim), 0);
    set_generators(&t);
    finish(&t);
}
END_TEST

static int32_t note_start(axil_sim *sim, double from_ms, double until_ms, void *context)
{
    source *own = context;
    if (isnan(own->answered_ms))
        own->answered_ms = from_ms;
    return generate(sim, from_ms, until_ms, context);
}

START_TEST(a_resumed_run_asks_for_what_its_checkpoint_lacks)
{
    trial t = {.two.failing_call = 3};
    start(&t, "steps", 2);
    assert_run_fails(t.sim, AXIL_E_CANCELLED, "cancelled");
    const char *path = write_scratch_file("state", "");
    ck_assert_int_eq(axil_sim_checkpoint(t.sim, path, NULL), AXIL_OK);
    ck_assert_int_eq(axil_sim_resume(t.sim, path, NULL), AXIL_OK);
    t.one = t.two = (source){.answered_ms = NAN};
    ck_assert_int_eq(axil_sim_set_generator(t.sim, "one", note_start, &t.one, NULL), AXIL_OK);
    ck_assert_int_eq(axil_sim_set_generator(t.sim, "two", note_start, &t.two, NULL), AXIL_OK);
    finish(&t);
}
END_TEST

static int32_t misbehave(axil_sim *sim, double from_ms, double until_ms, void *context)
{
    (void)from_ms;
    ck_assert_int_eq(axil_sim_run(sim, until_ms, NULL), AXIL_E_INPUT);
    ck_assert_int_eq(axil_sim_reset(sim, NULL), AXIL_E_INPUT);
    ck_assert_int_eq(axil_sim_set_generator(sim, "one", generate, context, NULL), AXIL_E_INPUT);
    ck_assert_int_eq(axil_sim_emit(sim, NULL, NULL, NULL, 1, NULL), AXIL_E_INPUT);
    return 1;
}

static void assert_not_set(axil_sim *sim, const char *population, const char *message)
{
    axil_error *err = NULL;
    ck_assert_int_eq(axil_sim_set_generator(sim, population, generate, NULL, &err), AXIL_E_INPUT);
    assert_contains(axil_error_message(err), message);
    axil_error_destroy(err);
}

START_TEST(misplaced_calls_are_refused)
{
    trial t = {0};
    start(&t, "steps", 2);
    assert_not_set(NULL, "one", "sim is NULL");
    assert_not_set(t.sim, NULL, "population is NULL");
    assert_not_set(t.sim, "net", "\"net\" takes no generator; expected one with \"external\"");
    assert_not_set(t.sim, "tw", "there is no population \"tw\"; the nearest is \"two\"");
    ck_assert_int_eq(axil_sim_emit(NULL, NULL, NULL, NULL, 0, NULL), AXIL_E_INPUT);
    ck_assert_int_eq(axil_sim_emit(t.sim, times_ms, &(int64_t){0}, NULL, 1, NULL), AXIL_E_INPUT);
    ck_assert_int_eq(axil_sim_set_generator(t.sim, "one", misbehave, NULL, NULL), AXIL_OK);
    assert_run_fails(t.sim, AXIL_E_INPUT, "the generator of \"one\": time_ms is NULL");
    set_generators(&t);
    finish(&t);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("generators-external");
    TCase *tests = add_case(suite, "external");
    tcase_add_loop_test(tests, answers_act_as_given_spikes_in_stages_and_after_a_reset, 0,
                        AX_COUNT_OF(settings));
    tcase_add_loop_test(tests, a_cancelled_span_alone_is_asked_for_again, 0, AX_COUNT_OF(settings));
    tcase_add_loop_test(tests, a_bad_spike_stops_a_run_that_can_go_on, 0, AX_COUNT_OF(bad_spikes));
    tcase_add_test(tests, a_run_needs_every_generator);
    tcase_add_test(tests, a_resumed_run_asks_for_what_its_checkpoint_lacks);
    tcase_add_test(tests, misplaced_calls_are_refused);
    return suite;
}
