/* What is refused or warned of in rules, distributions and positions. */
#include "networks.h"

#define NETWORK(positions, keys)                                                                   \
    MODEL(CELLS                                                                                    \
          ", 'populations': {'in': {'spikes': [[1]]}, 'p': {'cell': 'c', 'count': 4" positions     \
          "}}, 'projections': [{'to': 'p', 'target': 'syn', " keys "}]")
#define RULE(rule) NETWORK(, "'from': 'p', 'weight': 1, 'delay': 1, 'rule': " rule)
#define WEIGHT(weight) NETWORK(, "'from': 'p', 'rule': 'all', 'delay': 1, 'weight': " weight)
#define DELAY(delay) NETWORK(, "'from': 'p', 'rule': 'all', 'weight': 1, 'delay': " delay)
#define SITE(site) RULE("'all', 'site': " site)
#define POSITIONS(positions)                                                                       \
    NETWORK(", 'positions': " positions, "'from': 'p', 'rule': 'all', 'weight': 1, 'delay': 1")

typedef struct example {
    const char *model, *message;
} example;

static const example mistakes[] = {
    {RULE("{}"), "rule: needs one of"},
    {RULE("{'probabilty': 1}"), "did you mean \"probability\""},
    {RULE("{'probability': 1.5}"), "rule.probability: is 1.5; expected a number from 0 to 1"},
    {RULE("{'probability': 1, 'in_degree': 2}"), "has both"},
    {RULE("{'probability': 1, 'repeats': true}"), "rule.repeats: unknown key"},
    {RULE("{'shift': 1, 'self': true}"), "rule.self: unknown key"},
    {RULE("{'in_degree': 1, 'self': 1}"), "rule.self: is 1; expected true or false"},
    {RULE("{'in_degree': -1}"), "rule.in_degree: is -1"},
    {RULE("{'in_degree': 4}"), "is 4, but \"p\" has 3 to choose from without \"self\""},
    {RULE("{'in_degree': 1, 'distance': {'within': 1}}"), "has both"},
    {RULE("{'distance': {'within': 1}}"), "rule.probability: is missing"},
    {RULE("{'probability': 1, 'distance': 5}"), "rule.distance: is 5; expected one of"},
    {RULE("{'probability': 1, 'distance': {'gaussian': 0}}"), "distance.gaussian: is 0"},
    {RULE("{'probability': 1, 'distance': {'within': 1}}"), "\"p\" has no \"positions\""},

    {WEIGHT("{'min': 1}"), "expected a number, or a distribution"},
    {WEIGHT("{'uniform': [2, 1]}"), "expected [lowest, highest]"},
    {WEIGHT("{'uniform': [1, 2], 'normal': [1, 2]}"), "has both"},
    {WEIGHT("{'uniform': [1, 2], 'min': 3}"), "has no values between"},
    {WEIGHT("{'normal': 1}"), "weight.normal: is 1; expected [mean, standard deviation]"},
    {WEIGHT("{'normal': [1, -1]}"), "weight.normal[1]: is -1"},
    {WEIGHT("{'normal': [0, 1], 'min': 3}"), "has 0.13% of its values between"},
    {WEIGHT("{'normal': [0, 0], 'min': 3}"), "has no values between"},
    {WEIGHT("{'normal': [0, 1], 'min': 1, 'max': 0}"), "\"min\" is 1 and \"max\" is 0"},
    {WEIGHT("{'lognormal': [-5, 1]}"), "not of their logarithms"},
    {WEIGHT("{'lognormal': [1e-200, 1]}"), "below 1e150 times the mean"},
    {WEIGHT("{'lognormal': [1, 1], 'max': -1}"), "has 0% of its values"},
    {WEIGHT("{'exponential': 0}"), "weight.exponential: is 0"},
    {WEIGHT("{'exponential': 1, 'max': -1}"), "has no values between"},
    {WEIGHT("{'velocity': 1}"), "weight.velocity: unknown key"},

    {DELAY("{'uniform': [-1, 1]}"), "delay.uniform[0]: is -1"},
    {DELAY("{'normal': [2, 1]}"), "delay: needs a \"min\""},
    {DELAY("{'exponential': 2}"), "delay: needs a \"min\""},
    {DELAY("{'velocity': 300}"), "delay: needs a \"min\""},
    {DELAY("{'normal': [2, 1], 'min': -1}"), "delay.min: is -1"},
    {DELAY("{'velocity': 300, 'min': 1, 'max': 2}"), "has both"},
    {DELAY("{'velocity': 300, 'min': 1}"), "delay.velocity: needs distances"},

    {SITE("2"), "site: is 2; expected \"random\""},
    {SITE("{'weights': [0, 0, 0, 0, 0]}"), "positive sum"},
    {SITE("{'weights': [1, -1]}"), "site.weights[1]: is -1"},
    {SITE("{'weights': [1, 1]}"), "has 2, but \"syn\" has 5 in cell type \"c\""},

    {POSITIONS("3"), "positions: is 3; expected a list"},
    {POSITIONS("[[0, 0, 0]]"), "gives 1 position, but the population's \"count\" is 4"},
    {POSITIONS("[[0, 0]]"), "expected [x, y, z]"},
    {POSITIONS("[[0, 0, 1e300]]"), "expected at most 1e9 um"},
    {POSITIONS("{'grid': [2, 2], 'spacing': 1}"), "such as [20, 20, 1]"},
    {POSITIONS("{'grid': [2, 2, 2], 'spacing': 1}"), "gives 8 positions"},
    {POSITIONS("{'grid': [2, 2, 1]}"), "positions.spacing: is missing"},
    {POSITIONS("{'box': [[0, 0, 0]]}"), "two opposite corners"},
    {POSITIONS("{'box': [[0, 0, 0], [1, 1, 1]], 'spacing': 1}"), "spacing: unknown key"},
    {POSITIONS("{'file': 'far.csv'}"), "far.csv:3: y is 1e+10"},
};

START_TEST(mistakes_are_named)
{
    write_scratch_file("far.csv", "x,y,z\n0,0,0\n0,1e10,0\n0,0,0\n0,0,0\n");
    axil_model *model = NULL;
    axil_error *error = NULL;
    ck_assert_int_eq(try_load(mistakes[_i].model, 1, &model, &error), AXIL_E_INPUT);
    assert_contains(axil_error_message(error), mistakes[_i].message);
    axil_error_destroy(error);
}
END_TEST

static const example warnings[] = {
    {DELAY("{'uniform': [0, 5]}"), "delay: can be as short as 0 ms"},
    {DELAY("{'exponential': 1, 'min': 0.04}"), "delay: can be as short as 0.04 ms"},
    {DELAY("{'exponential': 1, 'min': 0.05}"), NULL},
    {NETWORK(, "'from': 'in', 'rule': 'all', 'weight': 1, 'delay': {'uniform': [0, 5]}"), NULL},
    {RULE("{'probability': 0}"), "makes no connections"},
    {RULE("{'in_degree': 0}"), "makes no connections"},
    {RULE("{'file': 'sited.csv'}, 'site': 'random'"), "site: has no effect"},
};

START_TEST(doubts_are_warned_of)
{
    write_scratch_file("sited.csv", "source,cell,site\n0,1,2\n");
    axil_model *model = load(warnings[_i].model);
    assert_warning(model, warnings[_i].message);
    axil_model_destroy(model);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("wiring errors");
    TCase *tests = add_case(suite, "errors");
    tcase_add_loop_test(tests, mistakes_are_named, 0, AX_COUNT_OF(mistakes));
    tcase_add_loop_test(tests, doubts_are_warned_of, 0, AX_COUNT_OF(warnings));
    return suite;
}
