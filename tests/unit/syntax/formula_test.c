#include <string.h>

#include "mechanisms/syntax/formula.h"
#include "runner.h"

/* At a diameter of 2 and a distance of 100. Every result is exact. */
static const struct {
    const char *text;
    double value;
} formulas[] = {{"1/diam + distance*3 - +4", 296.5},
                {"-diam^2 + 2^-1", -3.5},
                {"(distance > 50 && diam <= 2) + 2*(diam == 3 || !diam) + 4*(diam != 1)", 5},
                {"(diam < 3)/((diam >= 2) + (distance >= 2))", 0.5},
                {"exp(0) + sqrt(distance) + log10(distance) + fabs(-1)", 14},
                {"max(diam, min(distance, 7)) + pow(diam, 3) + fmod(distance, 30)", 25}};

START_TEST(a_formula_has_its_value)
{
    ax_arena arena = {0};
    const ax_formula *formula = NULL;
    ck_assert_int_eq(ax_read_formula(formulas[_i].text, &arena, &formula, NULL), AXIL_OK);
    ck_assert_double_eq(ax_formula_value(formula, 2, 100), formulas[_i].value);
    ax_arena_release(&arena);
}
END_TEST

static const char *const mistakes[][2] = {
    {"2*distnce", "a formula knows only diam and distance, not 'distnce'; the nearest is "
                  "'distance'\n    2*distnce\n      ^"},
    {"sqr(diam)", "there is no function 'sqr'; the nearest is 'sqrt'"},
    {"pow(diam)", "pow takes 2 arguments, not 1"},
    {"exp()", "exp takes 1 argument, not 0"},
    {"exp(\"a\")", "expected a number, but found a string"},
    {"diam[0]", "diam is not an array"},
    {"", "expected a number, a name or '(', but the formula ends here"},
    {"2 (diam)", "expected an operator, but found '('"},
    {"1e-4*(50 < distance <= 100)", "comparisons cannot be chained; write a < b && b < c"},
    {"diam > 1 == 2", "comparisons cannot be chained"},
    {"diam == 1 < 2", "comparisons cannot be chained"},
    {"0,5", "expected an operator, but found ','"},
    {"diam > 1 ? 2 : 3", "expected an operator, but found '?'"}};

START_TEST(a_mistake_is_named)
{
    ax_arena arena = {0};
    const ax_formula *formula = NULL;
    axil_error *error = NULL;
    ck_assert_int_eq(ax_read_formula(mistakes[_i][0], &arena, &formula, &error), AXIL_E_INPUT);
    const char *message = axil_error_message(error);
    ck_assert_msg(strstr(message, mistakes[_i][1]) == message, "%s", message);
    axil_error_destroy(error);
    ax_arena_release(&arena);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("formula");
    TCase *tests = add_case(suite, "formula");
    tcase_add_loop_test(tests, a_formula_has_its_value, 0, AX_COUNT_OF(formulas));
    tcase_add_loop_test(tests, a_mistake_is_named, 0, AX_COUNT_OF(mistakes));
    return suite;
}
