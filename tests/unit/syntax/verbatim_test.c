#include <stdio.h>
#include <string.h>

#include "outline.h"
#include "runner.h"

/* The C starts on line 2. */
static const char *const translations[][2] = {
    {"/* a\n*/ // b\n# include <math.h>\n;", ""},
    {"extern double* f(double, int); static const char id[] = \"a\\\"\" \"b\";", ""},
    {"return; return 0; return _lv + 1;", "return; return 0; return (v+1)"},
    {"printf(\"%g)\\n\", exp(x)); fprintf (stderr, \"a\"); fflush(stdout);",
     "call printf(); call printf(); call printf()"},
    {"#include <stdlib.h> /* a\n b */", ""},
    {"fflush(NULL); hoc_execerror(\"full\", 0); exit(1);",
     "call printf(); call hoc_execerror(); call hoc_execerror()"},
    {"cai=_ion_cai;", "ion cai cai"},
    {"_lf = g * nrn_ghk((_lv), ci, co, 2);", "set f (g*nrn_ghk(v,ci,co,2))"},
    {"x *= a + b; y[_li]++; --z;", "set x (x*(a+b)); set y[int(i)] (y[int(i)]+1); set z (z-1)"},
    {"if (a && !b) x = 1; else if (c) { x = 2; } else return;",
     "if (a&&!(b)) {set x 1} {if c {set x 2} {return}}"},
    {"x = 1/2; x = 1./2; x = -(1+2)/2;", "set x int((1/2)); set x (1/2); set x int((-((1+2))/2))"},
    {"x = _li/2; x = _lv/2;", "set x int((i/2)); set x (v/2)"},
    {"x = 1;\ndouble y;", "foreign 3"},
    {"#if A\nx = 1;\n#endif", "foreign 2"},
    {"x = a ^ 2;", "foreign 2"},
    {"x = 010;", "foreign 2"},
    {"x = a ? b : c;", "foreign 2"},
    {"x = ifarg(1);", "foreign 2"},
    {"x = _p_rng;", "foreign 2"},
    {"x = nrn_nthread_;", "foreign 2"},
    {"x = _lgone;", "foreign 2"}, /* Its braces have closed. */
    {"x = _l;", "foreign 2"},
    {"_li = 0.5;", "foreign 2"},
    {"_ion_cai = cai;", "foreign 2"},
    {"x = _ion_cai + 1;", "foreign 2"},
    {"printf(\"%g\", x++);", "foreign 2"},
    {"printf(\"%g\", draw());", "foreign 2"},
    {"fprintf(file, \"a\");", "foreign 2"},
    {"if (a) {", "foreign 2"},
    {"/* open", "foreign 2"},
    {"printf(\"open\\", "foreign 2"}};

START_TEST(only_trivial_c_is_translated)
{
    char text[300], expected[300];
    const char *outline = translations[_i][1];
    (void)snprintf(text, sizeof text,
                   "{ LOCAL gone } FROM i = 0 TO 1 { VERBATIM\n%s\nENDVERBATIM\nf() }",
                   translations[_i][0]);
    (void)snprintf(expected, sizeof expected, "block {local gone}; from i 0 1 {%s%scall f()}",
                   outline, *outline ? "; " : "");
    outline = outline_of_body("FUNCTION f(v)", text);
    ck_assert_str_eq(outline, expected);
}
END_TEST

START_TEST(only_real_c_leaves_a_block)
{
    const ax_syntax *syntax = parsed("a.mod", "VERBATIM\n#include <a.h>\nENDVERBATIM");
    ck_assert(syntax->has_verbatim && !syntax->blocks);
    syntax = parsed("a.mod", "VERBATIM\n#include <a.h>\nstatic int n;\nENDVERBATIM");
    ck_assert(syntax->blocks->kind == AX_BLOCK_VERBATIM && syntax->blocks->place.line == 3);
    assert_contains(syntax->blocks->body->name, "static int n;");
}
END_TEST

START_TEST(deep_c_is_foreign)
{
    const char *outline =
        outline_of_file(repeated("INITIAL { VERBATIM ", "if (a) ", 50000, ";\nENDVERBATIM\n}"));
    ck_assert_str_eq(outline, "block {foreign 1}");
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("verbatim");
    TCase *tests = add_case(suite, "verbatim");
    tcase_add_loop_test(tests, only_trivial_c_is_translated, 0, AX_COUNT_OF(translations));
    tcase_add_test(tests, only_real_c_leaves_a_block);
    tcase_add_test(tests, deep_c_is_foreign);
    return suite;
}
