#include <math.h>
#include <stdio.h>
#include <string.h>

#include "outline.h"
#include "runner.h"

/* The groupings are those of the C that NEURON's translator writes. */
static const char *const expressions[][2] = {{"-x^2", "-((x^2))"},
                                             {"exp(-((v+83)/23)^2)", "exp(-((((v+83)/23)^2)))"},
                                             {"a^-b*c", "((a^-(b))*c)"},
                                             {"a^b^c", "(a^(b^c))"},
                                             {"a^-b^c", "(a^-((b^c)))"},
                                             {"a-b-c/d/e", "((a-b)-((c/d)/e))"},
                                             {"-a*b", "(-(a)*b)"},
                                             {"a - -b", "(a--(b))"},
                                             {"!a==b", "(!(a)==b)"},
                                             {"a==b<c", "(a==(b<c))"},
                                             {"a<-1", "(a<-(1))"},
                                             {"a||b&&c>=d+e", "(a||(b&&(c>=(d+e))))"},
                                             {"1/2", "(1/2)"},
                                             {"(a>b)/((a>0)+(b>0))", "int(((a>b)/((a>0)+(b>0))))"},
                                             {"10 (mV)^2 + (0.001)*3(/ms)", "((10^2)+(0.001*3))"},
                                             {"1. + .5 + 2e3 + 1.E-2", "(((1+0.5)+2000)+0.01)"},
                                             {"y[i+1]", "y[(int(i)+1)]"},
                                             {"y[(n-1)/2]", "y[int(((int(n)-1)/2))]"},
                                             {"y[INT(a/2.5)]", "y[int((a/2.5))]"},
                                             {"f() + g(a, \"b:c\")", "(f()+g(a,\"b:c\"))"}};

START_TEST(operators_bind_as_in_neuron)
{
    char statement[100], expected[100];
    (void)snprintf(statement, sizeof statement, "x = %s", expressions[_i][0]);
    (void)snprintf(expected, sizeof expected, "set x %s", expressions[_i][1]);
    const char *outline = outline_of_body("INITIAL", statement);
    ck_assert_str_eq(outline, expected);
}
END_TEST

static const char *const statements[][3] = {
    {"INITIAL", "LOCAL a, b[3] a = 1 f(a) { b[0] = a }",
     "local a,b[3]; set a 1; call f(a); block {set b[0] a}"},
    {"INITIAL", "IF (a) {x=1} ELSE if (b) {x=2} else {x=3}",
     "if a {set x 1} {if b {set x 2} {set x 3}}"},
    {"INITIAL", "WHILE (a) { while (b) { f() } }", "while a {while b {call f()}}"},
    {"INITIAL", "FROM i = 0 TO n-1 BY 2 { f(i) }", "from i 0 (int(n)-1) 2 {call f(i)}"},
    {"INITIAL", "SOLVE k STEADYSTATE sparse SOLVE p", "solve k steady sparse; solve p"},
    {"BREAKPOINT", "SOLVE d METHOD cnexp IFERROR { f() }", "solve d cnexp"},
    {"BREAKPOINT", "CONDUCTANCE g USEION na CONDUCTANCE h MUTEXLOCK PROTECT a = 1 MUTEXUNLOCK",
     "set a 1"},
    {"BREAKPOINT", "UNITSOFF a = UNITSON 1\nCOMMENT\n} ENDCOMMENT\n ENDCOMMENT }", "set a 1"},
    {"BREAKPOINT", "RESET = 1 PLOT = SECTION", "set RESET 1; set PLOT SECTION"},
    {"DERIVATIVE d", "m' = -m c'[1] = 2", "set m' -(m); set c'[1] 2"},
    {"PROCEDURE p()", "TABLE a, b DEPEND dt, q FROM -100 TO 100 (mV) WITH 200",
     "table a,b dt,q -(100) 100 200"},
    {"FUNCTION f(v)", "TABLE FROM a TO b WITH 3", "table a b 3"},
    {"KINETIC k", "~ 2x + y[0] <-> 3 z (a, b)", "react 2 x,1 y[0] 3 z a b"},
    {"KINETIC k", "~ 2e -> (a) ~ x << (-b)", "react 2 e a; flux 1 x -(b)"},
    {"KINETIC k", "CONSERVE a + 2b = 1", "conserve 1 a,2 b 1"},
    {"KINETIC k", "COMPARTMENT i, d*v[i] {a b} COMPARTMENT w {c}",
     "compartment i a,b (d*v[int(i)]); compartment c w"},
    {"KINETIC k", "LONGITUDINAL_DIFFUSION i, d {a}", "diffusion i a d"},
    {"LINEAR l", "~ a*x + y = 1 ~ x = y", "equation ((a*x)+y) 1; equation x y"},
    {"NET_RECEIVE(w)", "WATCH (v > 1 (mV)) 2, (v < a) 3", "watch (v>1) 2; watch (v<a) 3"},
    {"NET_RECEIVE(w)", "INITIAL { w = 1 } FOR_NETCONS(u) { u = w }",
     "initial {set w 1}; netcons u {set u w}"},
    {"DEFINE N 3 DEFINE M -2 INITIAL", "LOCAL a[N] a[N/2] = N/M",
     "local a[3]; set a[int((3/2))] (3/-2)"}};

START_TEST(statements_fill_their_fields)
{
    const char *outline = outline_of_body(statements[_i][0], statements[_i][1]);
    ck_assert_str_eq(outline, statements[_i][2]);
}
END_TEST

START_TEST(blocks_keep_their_order_and_kind)
{
    const char *text = "INITIAL {} BREAKPOINT {} NET_RECEIVE(w (uS), s) {} BEFORE INITIAL {} "
                       "AFTER INITIAL {} BEFORE BREAKPOINT {} AFTER SOLVE {} BEFORE STEP {} "
                       "CONSTRUCTOR {} DESTRUCTOR {} VERBATIM int i;\nENDVERBATIM\n"
                       "FUNCTION f(v (mV)) (/ms) {} PROCEDURE p() {} FUNCTION_TABLE t(a, b) (ms) "
                       "DERIVATIVE d {} KINETIC k {} LINEAR l SOLVEFOR x, y {} NONLINEAR n {}";
    int kind = 0;
    for (const ax_code_block *block = parsed("a.mod", text)->blocks; block; block = block->next)
        ck_assert_int_eq(block->kind, kind++);
    ck_assert_int_eq(kind, AX_BLOCK_NONLINEAR + 1);
    const char *outline = outline_of_file(text);
    assert_contains(outline, "f v {} p {} t a,b {} d {} k {} l for x,y {} n {}");
}
END_TEST

START_TEST(the_neuron_block_fills_its_lists)
{
    const ax_syntax *s =
        parsed("a.mod",
               "TITLE a { \"title\nNEURON { THREADSAFE a, b POINT_PROCESS p\n"
               "REPRESENTS NCIT:C17145 USEION ca READ cai, cao WRITE ica REPRESENTS [CHEBI:29108]\n"
               "USEION cl WRITE icl CHARGE -1 RANGE a RANGE b GLOBAL c POINTER d BBCOREPOINTER e\n"
               "NONSPECIFIC_CURRENT i ELECTRODE_CURRENT j RANDOM r SECTION s THREADSAFE }\n"
               "PLOT v, m VS t INDEPENDENT { t FROM 0 TO 1 WITH 1 (ms) }");
    ck_assert_str_eq(s->name, "p");
    ck_assert(s->kind == AX_POINT_PROCESS && s->says_threadsafe && !s->has_verbatim);
    ck_assert_str_eq(s->ions->reads->next->name, "cao");
    ck_assert_str_eq(s->ions->writes->name, "ica");
    ck_assert(isnan(s->ions->valence) && s->ions->next->valence == -1);
    ck_assert_str_eq(s->range->next->name, "b");
    ck_assert_str_eq(s->global->name, "c");
    ck_assert_str_eq(s->pointers->next->name, "e");
    ck_assert_str_eq(s->nonspecific_currents->name, "i");
    ck_assert_str_eq(s->electrode_currents->name, "j");
    ck_assert_str_eq(s->randoms->name, "r");
    ck_assert(!s->assigned && !s->blocks);
}
END_TEST

START_TEST(declarations_keep_values_units_and_limits)
{
    const ax_syntax *s =
        parsed("a.mod", "PARAMETER { e = -65 (mV) <-1e3,0> a[2] (1/ms) }\n"
                        "STATE { m FROM 0 TO 1 START 0.5 <1e-4> c[4] (mM) } ASSIGNED { v }\n"
                        "CONSTANT { q = 3 } LOCAL x[5], y");
    const ax_declaration *e = s->parameters, *a = e->next, *m = s->states;
    ck_assert(e->has_value && e->value == -65 && e->low == -1000 && e->high == 0);
    ck_assert_str_eq(e->unit, "mV");
    ck_assert(!a->has_value && a->n_elements == 2 && a->low == -INFINITY && a->high == INFINITY);
    ck_assert(m->has_value && m->value == 0.5 && !m->unit && m->high == INFINITY);
    ck_assert(m->next->n_elements == 4 && m->next->place.line == 2);
    ck_assert(s->assigned && s->constants->value == 3 && s->locals->n_elements == 5);
    ck_assert_ptr_null(s->name);
}
END_TEST

START_TEST(every_line_end_ends_comments_and_counts_once)
{
    const char *end = (const char *[]){"\n", "\r\n", "\r"}[_i];
    char text[300];
    (void)snprintf(text, sizeof text,
                   "TITLE \xB5m%s: caf\xE9%sCOMMENT%s\xFF%sENDCOMMENT%sINITIAL { ? x = 1%s"
                   "VERBATIM // a%sreturn;%sENDVERBATIM%sy = 2 }%s\x1a rubbish",
                   end, end, end, end, end, end, end, end, end, end);
    const char *outline = outline_of_file(text);
    ck_assert_str_eq(outline, "block {return; set y 2}");
    const ax_statement *first = parsed("a.mod", text)->blocks->body;
    ck_assert_int_eq(first->place.line, 8);
    ck_assert_int_eq(first->next->place.line, 10);
}
END_TEST

START_TEST(long_chains_and_lists_are_accepted)
{
    parsed("a.mod", repeated("INITIAL { if (a) {}", " else if (a) { x = 1 }", 390, "}"));
    parsed("a.mod", repeated("INITIAL { x = 1", " + 1", 390, "}"));
    parsed("a.mod", repeated("INITIAL {", " x = 1", 20000, "}"));
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("grammar");
    TCase *tests = add_case(suite, "grammar");
    tcase_add_loop_test(tests, operators_bind_as_in_neuron, 0, AX_COUNT_OF(expressions));
    tcase_add_loop_test(tests, statements_fill_their_fields, 0, AX_COUNT_OF(statements));
    tcase_add_test(tests, blocks_keep_their_order_and_kind);
    tcase_add_test(tests, the_neuron_block_fills_its_lists);
    tcase_add_test(tests, declarations_keep_values_units_and_limits);
    tcase_add_loop_test(tests, every_line_end_ends_comments_and_counts_once, 0, 3);
    tcase_add_test(tests, long_chains_and_lists_are_accepted);
    return suite;
}
