#include <stdio.h>
#include <string.h>

#include "outline.h"
#include "runner.h"

/* A backtick marks where the message must point. */
static const char *const mistakes[][2] = {
    {"`PARAMETERS { }", "expected a block such as NEURON"},
    {"INITIAL `{ x = 1", "this '{' has no '}'"},
    {"INITIAL { x = `}", "expected a number, a name or '(', but found '}'"},
    {"INITIAL { x = (1`", "expected ')', but the file ends here"},
    {"INITIAL { x = 1`; }", "expected a statement or '}', but found ';'"},
    {"INITIAL { x = 2 `(a\n) }", "this unit has no ')' on its line"},
    {"INITIAL { x = `1e999 }", "this number is too large"},
    {"INITIAL { x = `\xE2\x88\x92 1 }", "byte 0xE2 is not printable ASCII"},
    {"INITIAL { x =`\xC2\xA0 1 }", "this is a no-break space"},
    {"INITIAL { f(`\"a) }", "this string has no closing"},
    {"INITIAL { x[`1.5] = 1 }", "expected a whole number, but found '1.5'"},
    {"INITIAL { x = y`@1 }", "'@' belongs to DISCRETE blocks"},
    {"INITIAL { `TABLE FROM 0 TO 1 WITH 2 }", "'TABLE' is accepted only in FUNCTION and PROCEDURE"},
    {"INITIAL { `~ a = b }", "'~' is accepted only in KINETIC, LINEAR and NONLINEAR"},
    {"INITIAL { `LAG v BY d }", "LAG statements are not supported"},
    {"INITIAL { `FORALL i { } }", "FORALL statements are not supported"},
    {"INITIAL { `MATCH { } }", "MATCH statements are not supported"},
    {"`DISCRETE d { }", "DISCRETE blocks are not supported"},
    {"`PARTIAL d { }", "PARTIAL blocks are not supported"},
    {"DERIVATIVE d { `x'' = 1 }", "higher derivatives are not supported"},
    {"STATE { `x' }", "derivatives cannot be declared"},
    {"STATE { x[`0] }", "expected a whole number from 1 to"},
    {"STATE { x[`99999999999] }", "expected a whole number from 1 to"},
    {"PARAMETER { x = `y }", "expected a number, but found 'y'"},
    {"DEFINE N `1.5", "expected a whole number"},
    {"NEURON { `EXTERNAL a }", "EXTERNAL is not supported"},
    {"NEURON { RANGE a, `GLOBAL b }", "expected a name, but found the keyword 'GLOBAL'"},
    {"NEURON { USEION na `}", "expected READ or WRITE"},
    {"NEURON { `SUFIX a }", "expected SUFFIX, POINT_PROCESS"},
    {"KINETIC k { ~ a `= b }", "expected '<->', '->' or '<<'"},
    {"KINETIC k { ~ `a + b << (1) }", "a flux goes into one state"},
    {"KINETIC k { ~ `a' -> (1) }", "a derivative cannot be a reactant"},
    {"LINEAR l { `~+ a = b }", "'~+' is not supported"},
    {"`NET_RECEIVE() { }", "NET_RECEIVE needs at least one argument"},
    {"NET_RECEIVE(w) { WATCH (v `>= 1) 2 }", "WATCH needs a comparison with '<' or '>'"},
    {"`BEFORE SOLVE { }", "expected BEFORE INITIAL"},
    {"`COMMENT a ENDCOMMENT", "no line after this COMMENT starts with ENDCOMMENT"},
    {"`VERBATIM", "no line after this VERBATIM starts with ENDVERBATIM"},
    {"INCLUDE `units", "expected a file's name in double quotes"},
    {"UNITS { X = (faraday) `(coulomp) }", "the unit 'coulomp' is not known"},
    {"UNITS { (a) = (zork) X = `(a) (1) }", "the unit 'zork' is not known"},
    {"UNITS { X = `(faraday) (volt) }", "(faraday) cannot be expressed in (volt)"},
    {"UNITS { X = `(mole9-mole9) (1) }", "(mole9-mole9) in (1) is too large or too small"}};

START_TEST(a_message_has_its_place_and_cause)
{
    const char *marked = mistakes[_i][0];
    int before = (int)strcspn(marked, "`");
    char text[200], expected[200];
    (void)snprintf(text, sizeof text, "\r\n%.*s%s", before, marked, marked + before + 1);
    (void)snprintf(expected, sizeof expected, "a.mod:2:%d: %s", before + 1, mistakes[_i][1]);
    const char *message = outline_of_file(text);
    assert_contains(message, expected);
}
END_TEST

START_TEST(the_caret_stands_under_the_place)
{
    const char *message = outline_of_file("INITIAL {\r\tx = * 2 : \x1b[2J\xE9\r}");
    ck_assert_str_eq(message, "a.mod:2:6: expected a number, a name or '(', but found '*'\n"
                              "     x = * 2 : ?[2J?\n"
                              "         ^");
}
END_TEST

START_TEST(a_long_line_is_cut_around_the_place)
{
    char after[1000] = "$";
    memset(after + 1, 'y', sizeof after - 2);
    const char *message = outline_of_file(repeated("INITIAL {", " x = 1", 1000, after));
    assert_contains(message, "a.mod:1:6010: ");
    ck_assert_uint_lt(strlen(message), 300);
    const char *line = strchr(message, '\n'), *caret_line = strrchr(message, '\n');
    ck_assert_int_eq(line[strlen(caret_line) - 1], '$');
}
END_TEST

static const char *const too_deep[][2] = {
    {"INITIAL { x = ", "("},  {"INITIAL { x = ", "-"},          {"INITIAL { x = ", "f("},
    {"INITIAL { x = ", "a["}, {"INITIAL { x = ", "2^"},         {"INITIAL { x = ", "1+"},
    {"INITIAL ", "{"},        {"INITIAL { ", "if (a) {} else "}};

START_TEST(depth_is_bounded)
{
    const char *message = outline_of_file(repeated(too_deep[_i][0], too_deep[_i][1], 50000, ""));
    assert_contains(message, "more than 400");
}
END_TEST

START_TEST(definitions_are_bounded)
{
    const char *message = outline_of_file(repeated("UNITS {", "(a) = (m)", 1001, "}"));
    assert_contains(message, "at most 1000 units and DEFINE names");
}
END_TEST

START_TEST(the_name_outlives_a_failure)
{
    ax_arena arena = {0};
    ax_syntax syntax;
    ck_assert_int_eq(ax_parse_nmodl("a.mod", "NEURON { SUFFIX kv } }", &arena, &syntax, NULL),
                     AXIL_E_INPUT);
    ck_assert_str_eq(syntax.name, "kv");
    ax_arena_release(&arena);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("syntax errors");
    TCase *tests = add_case(suite, "errors");
    tcase_add_loop_test(tests, a_message_has_its_place_and_cause, 0, AX_COUNT_OF(mistakes));
    tcase_add_test(tests, the_caret_stands_under_the_place);
    tcase_add_test(tests, a_long_line_is_cut_around_the_place);
    tcase_add_loop_test(tests, depth_is_bounded, 0, AX_COUNT_OF(too_deep));
    tcase_add_test(tests, definitions_are_bounded);
    tcase_add_test(tests, the_name_outlives_a_failure);
    return suite;
}
