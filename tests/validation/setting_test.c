/* Values that are set between runs, against models that are written with them. */
#include <stdlib.h>

#include "variables.h"

/* Cells 0, 2 and 4 are of the type that changes, and share tiles with the others. */
#define CHANGED(rest) "{'population': 'p', 'cell': [4, 0, 2], " rest "}"
#define EVERY(rest) "{'population': 'p', " rest "}"

/* A knob stands in the model's text as $ and its letter. */
static const struct {
    char letter;
    const char *selector;
    double before, after;
} knobs[] = {
    {'a', CHANGED("'on': 'soma', 'variable': 'hh.gnabar'"), 0.12, 0.2},
    {'b', CHANGED("'on': 'dend', 'variable': 'pas.g'"), 2e-4, 7e-4},
    {'c', CHANGED("'on': ['axon', 'dend[1]'], 'variable': 'cm'"), 1, 1.7},
    {'d', CHANGED("'on': 'axon', 'variable': 'ena'"), 50, 41},
    {'e', CHANGED("'at': 'soma(0.5)', 'variable': 'ko'"), 2.5, 4},
    {'f', CHANGED("'on': 'soma', 'variable': 'cao'"), 2, 1.1},
    {'g', CHANGED("'on': 'dend[0]', 'variable': 'eca'"), 120, 20},
    {'h', CHANGED("'of': 'step', 'variable': 'amp'"), 0.3, 0.5},
    {'i', CHANGED("'of': 'syn', 'variable': 'tau2'"), 3, 1},
    {'j', CHANGED("'on': 'all', 'variable': 'drain.g'"), 1e-4, 3e-4},
    {'k', CHANGED("'of': 'follower', 'variable': 'charge'"), 1, 9},
    {'l', "{'mechanism': 'drain', 'variable': 'e'}", -60, -45},
    {'m', "{'mechanism': 'Follower', 'variable': 'gain'}", 1e-3, 5e-3},
};

enum { EVERY_KNOB = (1 << COUNT(knobs)) - 1 };

static const char cell_text[] =
    "{'morphology': {'sections': [{'name': 'soma', 'length': 20, 'diameter': 15, 'segments': 1},"
    " {'name': 'dend', 'parent': 'soma(1)', 'length': 90.1, 'diameter': [2, 0.7], 'segments': 3},"
    " {'name': 'axon', 'parent': 'soma(0)', 'length': 50, 'diameters': [1.1, 0.9], 'segments': 2},"
    " {'name': 'dend[1]', 'parent': 'dend(1)', 'segments': 2,"
    "  'points': [[0, 0, 0, 1], [10, 20, 0, 0.8], [10, 40, 7, 0.5]]}]},"
    " 'paint': [{'on': 'all', 'insert': {'drain': {'g': $j}}},"
    " {'on': ['soma', 'axon'], 'insert': {'hh': {}}}, {'on': ['axon', 'dend[1]'], 'cm': $c},"
    " {'on': 'soma', 'insert': {'hh': {'gnabar': $a}, 'pool': {}}, 'ions': {'ko': $e, 'cao': $f}},"
    " {'on': 'axon', 'ions': {'ena': $d}}, {'on': 'dend[0]', 'ions': {'eca': $g}},"
    " {'on': 'dend', 'insert': {'pas': {'g': $b, 'e': '-65 + distance/50'}}}],"
    " 'place': {'step': {'at': 'soma(0.5)', 'mechanism': 'IClamp', 'set': {'dur': 9, 'amp': $h}},"
    " 'syn': {'at': ['dend(0.5)', 'dend[1](1)'], 'mechanism': 'Exp2Syn', 'set': {'tau2': $i}},"
    " 'calcium': {'at': ['soma(0.5)', 'dend(0.5)'], 'mechanism': 'Tally', 'set': {'gain': 0.01}},"
    " 'follower': {'at': 'soma(0.5)', 'mechanism': 'Follower', 'set': {'charge': $k,"
    "  'first': {'variable': 'hh.gnabar'}, 'second': {'variable': 'drain.e'}}},"
    " 'spike': {'at': 'axon(1)', 'threshold': 0}}}";

static const char *const records[] = {
    "'at': 'soma(0.5)'",
    "'at': 'dend[1](1)'",
    "'at': 'soma(0.5)', 'variable': 'eca'",
    "'at': 'soma(0.5)', 'variable': 'ek'",
    "'at': 'soma(0.5)', 'variable': 'hh.gnabar'",
    "'at': 'dend(0.5)', 'variable': 'pas.i'",
    "'at': 'dend(0.1)', 'variable': 'pas.g'",
    "'at': 'axon(0.9)', 'variable': 'cm'",
    "'at': 'axon(0.9)', 'variable': 'drain.e'",
    "'of': 'step', 'variable': 'amp'",
};

static const char *const states[] = {
    EVERY("'on': 'all'"),
    EVERY("'at': 'soma(0)'"),
    EVERY("'at': 'soma(1)'"),
    EVERY("'at': 'dend(1)'"),
    EVERY("'at': 'dend[1](1)'"),
    EVERY("'on': ['soma', 'axon'], 'variable': 'hh.m'"),
    EVERY("'on': ['soma', 'axon'], 'variable': 'hh.h'"),
    EVERY("'on': ['soma', 'axon'], 'variable': 'hh.n'"),
    EVERY("'on': 'soma', 'variable': 'cai'"),
    EVERY("'of': 'syn', 'variable': 'A'"),
    EVERY("'of': 'syn', 'variable': 'B'"),
    EVERY("'of': 'calcium', 'variable': 'g'"),
    EVERY("'of': 'follower', 'variable': 'charge'"),
};

/* `turned` has a bit for each knob. */
static void append_with_knobs(text *to, const char *pattern, unsigned turned)
{
    for (const char *mark = strchr(pattern, '$'); mark; mark = strchr(pattern, '$')) {
        int knob = mark[1] - 'a';
        ck_assert_int_eq(knobs[knob].letter, mark[1]);
        append(to, "%.*s%.17g", (int)(mark - pattern), pattern,
               turned >> knob & 1 ? knobs[knob].after : knobs[knob].before);
        pattern = mark + 2;
    }
    append(to, "%s", pattern);
}

static axil_model *model_with(unsigned turned)
{
    text json = {0};
    append(&json, "{'format': 1, 'run': {'tstop': 3}, " MECHANISMS ", 'cells': {'changed': ");
    append_with_knobs(&json, cell_text, turned);
    append(&json, ", 'plain': ");
    append_with_knobs(&json, cell_text, 0);
    append_with_knobs(&json, "}, 'globals': {'drain': {'e': $l}, 'Follower': {'gain': $m}},",
                      turned);
    append(&json, " 'populations': {'p': {'cell': ['changed', 'plain'], 'count': 5},"
                  " 'input': {'spikes': [[0.2], [0.3], [1.5], [1.6]]}}, 'projections': [");
    for (int i = 0; i < 2; i++)
        append(&json,
               "%s{'from': 'input', 'to': 'p', 'target': '%s', 'rule': 'all', 'weight': %g,"
               " 'delay': 0.1}",
               comma(i), i ? "syn" : "calcium", i ? 0.002 : 1);
    append(&json, "], 'record': {");
    for (int i = 0; i < 5 * COUNT(records); i++)
        append(&json, "%s'r%d': {'population': 'p', 'cell': %d, %s}", comma(i), i, i % 5,
               records[i / 5]);
    append(&json, "}}");
    return model_from_text(&json);
}

static void turn(axil_sim *sim, unsigned turned, bool back)
{
    for (int knob = 0; knob < COUNT(knobs); knob++) {
        if (!(turned >> knob & 1))
            continue;
        double value = back ? knobs[knob].before : knobs[knob].after;
        set_value(sim, knobs[knob].selector, value);
        numbers got = get_values(sim, knobs[knob].selector);
        for (int64_t i = 0; i < got.count; i++)
            ck_assert_double_eq(got.at[i], value);
    }
}

static results run_and_take(axil_sim *sim, const axil_model *model, double until_ms)
{
    results got = empty_results(model);
    run_to(sim, until_ms);
    take_results(sim, &got);
    return got;
}

static void assert_run_gives(axil_sim *sim, const axil_model *model, const results *expected)
{
    results got = run_and_take(sim, model, 3);
    assert_same_bits(&got, expected);
    release_results(&got);
}

/* Each knob alone, and then all of them in three groupings. */
enum { N_TURNS = COUNT(knobs) + 3 };

static unsigned knobs_of_turn(int index)
{
    return index < COUNT(knobs) ? 1U << index : EVERY_KNOB;
}

static axil_sim *create_for_turn(const axil_model *model, int index)
{
    axil_sim_options options = threaded_options(1 + index % 2, index % 3 * INT64_C(2));
    return create_sim(model, &options);
}

START_TEST(set_constants_give_the_bits_of_written_ones_and_outlast_a_reset)
{
    unsigned turned = knobs_of_turn(_i);
    axil_model *model = model_with(0);
    results expected = simulate_and_destroy(model_with(turned));
    axil_sim *sim = create_for_turn(model, _i), *other = create_sim(model, NULL);
    turn(sim, turned, false);
    assert_run_gives(sim, model, &expected);
    ck_assert_int_eq(axil_sim_reset(sim, NULL), AXIL_OK);
    assert_run_gives(sim, model, &expected);

    /* The other simulation of the model has seen nothing of it. */
    results unchanged = run_and_take(other, model, 3);
    ck_assert(!same_bits(&unchanged, &expected));
    turn(sim, turned, true);
    ck_assert_int_eq(axil_sim_reset(sim, NULL), AXIL_OK);
    assert_run_gives(sim, model, &unchanged);

    release_results(&expected);
    release_results(&unchanged);
    axil_sim_destroy(sim);
    axil_sim_destroy(other);
    axil_model_destroy(model);
}
END_TEST

START_TEST(a_change_during_a_run_goes_on_as_a_written_model_with_the_same_states)
{
    unsigned turned = knobs_of_turn(_i);
    axil_model *model = model_with(0), *written = model_with(turned);
    axil_sim *sim = create_for_turn(model, _i), *reference = create_sim(written, NULL);
    results early = run_and_take(sim, model, 1), other = run_and_take(reference, written, 1);
    turn(sim, turned, false);
    for (int i = 0; i < COUNT(states); i++) {
        numbers values = get_values(sim, states[i]);
        set_values(reference, states[i], values.at, values.count);
    }
    results got = run_and_take(sim, model, 3), expected = run_and_take(reference, written, 3);
    ck_assert_int_eq(got.n_samples, 80);
    ck_assert_mem_eq(got.values, expected.values, (size_t)(80 * got.n_traces) * sizeof(double));

    release_results(&early);
    release_results(&other);
    release_results(&got);
    release_results(&expected);
    axil_sim_destroy(sim);
    axil_sim_destroy(reference);
    axil_model_destroy(model);
    axil_model_destroy(written);
}
END_TEST

START_TEST(reading_gives_what_is_recorded)
{
    axil_model *model = model_with(0);
    axil_sim *sim = create_for_turn(model, _i);
    results got = run_and_take(sim, model, 2);
    for (int i = 0; i < COUNT(records); i++) {
        text selector = {0};
        append(&selector, EVERY("%s"), records[i]);
        numbers values = get_values(sim, selector.chars);
        ck_assert_int_eq(values.count, 5);
        for (int cell = 0; cell < 5; cell++)
            ck_assert_double_eq(values.at[cell], value_at(&got, 80, 5 * i + cell));
        free(selector.chars);
    }
    release_results(&got);
    axil_sim_destroy(sim);
    axil_model_destroy(model);
}
END_TEST

/* Only the cell with the pool has calcium that changes, but its tile's other cell has the array. */
START_TEST(a_constant_ion_value_changes_beside_a_cell_where_it_is_live)
{
#define CALCIUM "'place': {'t': {'at': 'soma(0.5)', 'mechanism': 'Tally'}}"
    axil_model *model = model_from(
        "{'format': 1, 'run': {'tstop': 1}, " MECHANISMS ", 'cells': {'fixed': {" BALL ", " CALCIUM
        "}, 'live': {" BALL ", 'paint': [{'on': 'all', 'insert': {'pool': {}}}], " CALCIUM "}},"
        " 'populations': {'p': {'cell': ['fixed', 'live'], 'count': 2}}}");
    axil_sim *sim = create_sim(model, NULL);
    run_to(sim, 1);
    set_value(sim, "{'population': 'p', 'cell': 0, 'on': 'all', 'variable': 'eca'}", 35);
    set_value(sim, EVERY("'of': 't', 'variable': 'g'"), 0.4);
    run_to(sim, 1 + DT_MS);
    /* One implicit step with 0.4 uS on 0.01 nF goes half of the way. */
    ck_assert_double_eq_tol(get_values(sim, EVERY("'on': 'all'")).at[0], -15, 1e-4);
    axil_sim_destroy(sim);
    axil_model_destroy(model);
}
END_TEST

void add_setting_tests(Suite *suite)
{
    TCase *tests = add_case(suite, "setting");
    tcase_add_loop_test(tests, set_constants_give_the_bits_of_written_ones_and_outlast_a_reset, 0,
                        N_TURNS);
    tcase_add_loop_test(
        tests, a_change_during_a_run_goes_on_as_a_written_model_with_the_same_states, 0, N_TURNS);
    tcase_add_loop_test(tests, reading_gives_what_is_recorded, 0, 3);
    tcase_add_test(tests, a_constant_ion_value_changes_beside_a_cell_where_it_is_live);
}
