/* What the compiler proves, keeps and refuses. tests/mechanisms checks the numbers. */
#include <stdio.h>
#include <string.h>

#include "mechanisms/compiler/compiler.h"
#include "runner.h"

static ax_arena arena;
static ax_warnings warnings;
static axil_error *error;
static ax_mechanism mechanism;
static bool single_precision;

static void release(void)
{
    ax_arena_release(&arena);
    ax_warnings_release(&warnings);
    axil_error_destroy(error);
    warnings = (ax_warnings){0};
    error = NULL;
    single_precision = false;
}

static axil_status try_compile(const char *head, const char *body)
{
    size_t bytes = strlen(head) + strlen(body) + 1;
    char *text = AX_NEW(&arena, char, (int64_t)bytes);
    (void)snprintf(text, bytes, "%s%s", head, body);
    ax_syntax syntax;
    ck_assert_msg(ax_parse_nmodl("x.mod", text, &arena, &syntax, &error) == AXIL_OK, "%s",
                  axil_error_message(error));
    const ax_compile_options options = {.use_tables = true, .single_precision = single_precision};
    return ax_compile_mechanism(&syntax, options, &arena, &mechanism, &warnings, &error);
}

static void compile(const char *head, const char *body)
{
    ck_assert_msg(try_compile(head, body) == AXIL_OK, "%s", axil_error_message(error));
}

static int count_in_kernel(const char *phase, const char *part)
{
    const char *at = strstr(mechanism.kernels, phase);
    ck_assert_ptr_nonnull(at);
    int count = 0;
    for (const char *end = strstr(at, "\n}\n"); (at = strstr(at + 1, part)) && at < end;)
        count++;
    return count;
}

static const char synapse[] = "NEURON { POINT_PROCESS x NONSPECIFIC_CURRENT i RANGE tau }\n"
                              "PARAMETER { tau = 2 } ASSIGNED { i } STATE { g h }\n";
#define DECAY(rest) "DERIVATIVE d { g' = -g/tau " rest " }\n"
#define CURRENT(i) "BREAKPOINT { SOLVE d METHOD cnexp i = " i " }\n"
#define JUMP "NET_RECEIVE(w) { g = g + w }\n"

static const struct {
    const char *text;
    bool is_linear;
} synapses[] = {
    {CURRENT("g*v") DECAY("") JUMP, true},
    {CURRENT("h*v/(1 + exp(-v/16))") DECAY("h' = g - h/5") JUMP, true},
    {CURRENT("g*v") DECAY("") "NET_RECEIVE(w) { if (w > 0) { g = g + w*w*t } }", true},
    {CURRENT("g*g*v") DECAY("") JUMP, false},
    {CURRENT("g*v + 0.1") DECAY("") JUMP, false},
    {CURRENT("g*v") DECAY("h' = 1 - h") JUMP, false},
    {CURRENT("h*v") DECAY("h' = g*(1 - h)") JUMP, false},
    {CURRENT("g*v") DECAY("") JUMP "INITIAL { g = 1 }", false},
    {CURRENT("g*v") DECAY("") "NET_RECEIVE(w) { g = w }", false},
    {CURRENT("g*v") DECAY("") "NET_RECEIVE(w) { g = g + w*(1 - g) }", false},
    {CURRENT("g*v") DECAY("") "NET_RECEIVE(w) { if (g < 1) { g = g + w } }", false},
    {CURRENT("g*v") DECAY("") "NET_RECEIVE(w) { g = g + w*exprand(1) }", false},
    {CURRENT("g*v") DECAY("") "NET_RECEIVE(w, n) { n = n + 1 g = g + w/n }", false},
    {CURRENT("g*v") DECAY("") "NET_RECEIVE(w) { g = g + w net_event(t) }", false},
};

START_TEST(only_synapses_that_superpose_may_merge)
{
    compile(synapse, synapses[_i].text);
    ck_assert_int_eq(mechanism.is_linear, synapses[_i].is_linear);
}
END_TEST

static const char density[] =
    "NEURON { SUFFIX x NONSPECIFIC_CURRENT i RANGE g, e GLOBAL scratch }\n"
    "PARAMETER { g = 2 e = -70 } ASSIGNED { i scratch n[3] }\n";

static const struct {
    const char *text;
    bool is_leak;
} leaks[] = {
    {"BREAKPOINT { scratch = v - e i = 3^((celsius - 6)/10)*g*scratch }", true},
    {"BREAKPOINT { i = g*(v - e)*(v - e) }", false},
    {"BREAKPOINT { i = g*(v - e)*t }", false},
    {"BREAKPOINT { i = g*(v - e)*dt }", false},
    {"BREAKPOINT { i = 0 if (v > e) { i = g*(v - e) } }", false},
    {"BREAKPOINT { i = g*(v - scratch) scratch = v }", false},
};

START_TEST(only_a_fixed_conductance_is_a_leak)
{
    compile(density, leaks[_i].text);
    ck_assert_int_eq(mechanism.is_leak, leaks[_i].is_leak);
}
END_TEST

START_TEST(a_leaks_constants_are_its_conductance_and_drive)
{
    compile(density, leaks[0].text);
    double *scratch = AX_NEW(&arena, double, mechanism.n_scratch);
    double *constants = AX_NEW(&arena, double, mechanism.n_constants);
    mechanism.setup->derive(&mechanism, (ax_conditions){.dt_ms = 0.025, .celsius = 26},
                            (double[]){0.5, -60}, scratch, constants);
    ck_assert_double_eq_tol(constants[0], 9 * 0.5, 1e-14);
    ck_assert_double_eq_tol(constants[1], 9 * 0.5 * -60, 1e-12);
}
END_TEST

START_TEST(scratch_and_fixed_globals_need_no_storage)
{
    compile(density, "INITIAL { scratch = 2^celsius }\n"
                     "BREAKPOINT { n[0] = exp(v) i = scratch*n[0] }");
    ck_assert_int_eq(mechanism.n_states, 0);
    ck_assert_int_eq(warnings.count, 0);
    ck_assert_int_eq(count_in_kernel("(currents)", "ax_pow"), 0);
}
END_TEST

START_TEST(a_listed_name_needs_a_declaration_unless_it_starts_a_state)
{
    compile("NEURON { SUFFIX x RANGE ghost, m0 GLOBAL phantom }", "STATE { m START 3 }");
    ck_assert_int_eq(mechanism.n_globals, 0);
    ck_assert_int_eq(mechanism.n_variables, 1);
    ck_assert_int_eq(mechanism.n_parameters, 1);
    ck_assert_str_eq(mechanism.parameters[0].name, "m0");
    ck_assert_double_eq(mechanism.parameters[0].default_value, 3);
}
END_TEST

START_TEST(a_global_that_remembers_gets_a_warning)
{
    compile(density, leaks[5].text);
    ck_assert_int_eq(mechanism.n_states, 1);
    ck_assert_int_eq(warnings.count, 1);
    assert_contains(warnings.messages[0], "x.mod:2: scratch keeps its value");
}
END_TEST

static const char *const traps[][2] = {
    {"STATE { m } BREAKPOINT { SOLVE d METHOD cnexp } DERIVATIVE d { m' = 1 - m*m }",
     "m multiplies itself"},
    {"STATE { m } BREAKPOINT { SOLVE d } DERIVATIVE d { m' = 1 - m }", "without a METHOD"},
    {"STATE { m } INITIAL { SOLVE d STEADYSTATE derivimplicit } DERIVATIVE d { m' = 1 - m }",
     "a step of 1e-9 ms"},
    {"INITIAL { i = f(v) } FUNCTION f(x) { TABLE FROM 0 TO 1 WITH 2 f = h(x) }\n"
     "FUNCTION h(x) { TABLE FROM 0 TO 1 WITH 2 h = x }",
     "before that of h"},
};

START_TEST(a_trap_of_neurons_gets_a_warning)
{
    compile(density, traps[_i][0]);
    ck_assert_int_eq(warnings.count, 1);
    assert_contains(warnings.messages[0], traps[_i][1]);
}
END_TEST

START_TEST(a_gate_takes_one_exponential_for_its_rates_and_one_for_its_step)
{
    compile(density, "STATE { m } BREAKPOINT { SOLVE d METHOD cnexp i = g*m*(v - e) }\n"
                     "DERIVATIVE d { LOCAL a, b, tau\n"
                     "  a = exp((v + 30)/20) b = exp((v + 10)/10) tau = 1/(a + b)/3^(celsius/10)\n"
                     "  m' = (a/(a + b) - m)/tau }");
    ck_assert_int_eq(count_in_kernel("(advance)", "ax_exp("), 2);
    ck_assert_int_eq(count_in_kernel("(advance)", " / "), 1);
}
END_TEST

START_TEST(a_linear_implicit_step_needs_no_loop)
{
    compile(density, "STATE { a b } BREAKPOINT { SOLVE d METHOD derivimplicit i = a }\n"
                     "DERIVATIVE d { a' = b*exp(v) - a b' = a - b }");
    ck_assert_int_eq(count_in_kernel("(advance)", "for ("), 0);
    ck_assert(!mechanism.can_fault);
}
END_TEST

START_TEST(kernels_hold_none_of_the_users_text)
{
    compile("NEURON { SUFFIX peculiar RANGE peculiar_rate } ASSIGNED { peculiar_rate }",
            "INITIAL { peculiar_rate = v printf(\"peculiar\") }");
    ck_assert_ptr_null(strstr(mechanism.kernels, "peculiar"));
}
END_TEST

static const struct {
    const char *text, *message;
} faults[] = {
    {"INITIAL { scrach = 1 }",
     "x.mod:3:11: scrach is not declared; the nearest known name is scratch"},
    {"INITIAL { i = exq(1) }", "x.mod:3:15: exq is not defined here"},
    {"INITIAL { i = exp(1, 2) }", "exp takes 1 argument, not 2"},
    {"INITIAL { i = n }", "n is an array, and needs an index"},
    {"INITIAL { i = g[0] }", "g is not an array"},
    {"INITIAL { celsius = 37 }", "celsius belongs to the simulation"},
    {"NET_RECEIVE(w) { } NET_RECEIVE(w) { }", "another NET_RECEIVE block, at x.mod:3"},
    {"ASSIGNED { g }", "g is also declared at x.mod:2"},
    {"NEURON { USEION na READ ek }", "ek is not a value of the ion na"},
    {"NET_RECEIVE(w) { }", "NET_RECEIVE needs a POINT_PROCESS"},
    {"INITIAL { net_send(0, 1) }", "net_send needs a NET_RECEIVE block"},
    {"DERIVATIVE d { g' = 1 }", "g has a derivative, so it must be a STATE"},
    {"STATE { m } BREAKPOINT { SOLVE d METHOD heun } DERIVATIVE d { m' = 1 }", "solve d by heun"},
    {"STATE { a b } INITIAL { SOLVE s } LINEAR s { ~ a + b = 1 }", "1 equations for 2 states"},
    {"FUNCTION f(a, b) { TABLE FROM 0 TO 1 WITH 2 }", "of one argument"},
    {"INITIAL { i = f(v) } FUNCTION f(a) { TABLE FROM g TO 9 WITH 2 f = a }", "TABLE's bounds"},
    {"INITIAL { i = f(v) } FUNCTION f(a) { if (a > 0) { f = f(a - 1) } }", "nested too deeply"},
    {"INITIAL {\nVERBATIM\n  double *p = malloc(8);\nENDVERBATIM\n}", "x.mod:5:"},
};

START_TEST(a_fault_is_named_with_its_place)
{
    ck_assert_int_eq(try_compile(density, faults[_i].text), AXIL_E_INPUT);
    assert_contains(axil_error_message(error), faults[_i].message);
    assert_contains(axil_error_message(error), "^");
}
END_TEST

START_TEST(calls_that_multiply_without_end_are_refused)
{
    char text[4096] = "INITIAL { f0() } PROCEDURE f60() { i = i + v }\n";
    for (int k = 0; k < 60; k++)
        (void)snprintf(text + strlen(text), sizeof text - strlen(text),
                       "PROCEDURE f%d() { f%d() f%d() }\n", k, k + 1, k + 1);
    ck_assert_int_eq(try_compile(density, text), AXIL_E_INPUT);
    assert_contains(axil_error_message(error), "once its calls and loops are written out");
}
END_TEST

static const struct {
    const char *text, *phase;
    bool has_singles;
} narrowings[] = {
    {CURRENT("g*h*v") DECAY(""), "(currents)", true},
    {CURRENT("g*h*v*v") DECAY(""), "(currents)", false}, /* A finite difference. */
    {CURRENT("g*h/(1 + g*g)") DECAY(""), "(currents)", false},
    {CURRENT("exp(g*h)*g") DECAY(""), "(currents)", false},
    {CURRENT("g*(t - h)") DECAY(""), "(currents)", false},
    {CURRENT("g - h") DECAY(""), "(currents)", false},
    {CURRENT("g") DECAY(""), "(advance)", false}, /* No increment. */
    {CURRENT("g") "DERIVATIVE d { g' = h*h*h }", "(advance)", true},
    {CURRENT("g") "DERIVATIVE d { g' = h*h*h } BEFORE STEP { if (g > 1) { g = 0 } }", "(advance)",
     false},
};

START_TEST(single_precision_is_used_only_where_its_error_cannot_grow)
{
    single_precision = true;
    compile(synapse, narrowings[_i].text);
    ck_assert_msg((count_in_kernel(narrowings[_i].phase, "ax_single ") > 0) ==
                      narrowings[_i].has_singles,
                  "%.2000s", mechanism.kernels);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("compiler");
    TCase *tests = add_case(suite, "compiler");
    tcase_add_checked_fixture(tests, NULL, release);
    tcase_add_loop_test(tests, only_synapses_that_superpose_may_merge, 0, AX_COUNT_OF(synapses));
    tcase_add_loop_test(tests, only_a_fixed_conductance_is_a_leak, 0, AX_COUNT_OF(leaks));
    tcase_add_test(tests, a_leaks_constants_are_its_conductance_and_drive);
    tcase_add_test(tests, scratch_and_fixed_globals_need_no_storage);
    tcase_add_test(tests, a_listed_name_needs_a_declaration_unless_it_starts_a_state);
    tcase_add_test(tests, a_global_that_remembers_gets_a_warning);
    tcase_add_loop_test(tests, a_trap_of_neurons_gets_a_warning, 0, AX_COUNT_OF(traps));
    tcase_add_test(tests, a_gate_takes_one_exponential_for_its_rates_and_one_for_its_step);
    tcase_add_test(tests, a_linear_implicit_step_needs_no_loop);
    tcase_add_loop_test(tests, single_precision_is_used_only_where_its_error_cannot_grow, 0,
                        AX_COUNT_OF(narrowings));
    tcase_add_test(tests, kernels_hold_none_of_the_users_text);
    tcase_add_loop_test(tests, a_fault_is_named_with_its_place, 0, AX_COUNT_OF(faults));
    tcase_add_test(tests, calls_that_multiply_without_end_are_refused);
    return suite;
}
