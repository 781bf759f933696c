#include <stdio.h>
#include <string.h>

#include "outline.h"
#include "runner.h"

/* The doubles that NEURON 9's translator prints for these lines. */
static const struct {
    const char *definition;
    double value;
} constants[] = {{"(faraday) (coulomb)", 0x1.78e555060882cp+16},
                 {"(faraday) (kilocoulombs)", 0x1.81f0fae775425p+6},
                 {"(faraday) (10000 coulomb)", 0x1.34c0c8b92a9b7p+3},
                 {"(faraday) (coulomb/mole)", 0x1.777e5ea405752p+95},
                 {"(k-mole) (joule/degC)", 0x1.0a1013e8990bep+3},
                 {"(k-mole) (mV-coulomb/degC)", 0x1.03d3b37125759p+13},
                 {"(k) (eV/K)", 0x1.696fe94e2cf9fp-14},
                 {"(pi)(1)", 0x1.921fb54442d18p+1},
                 {"(e) (coulombs)", 0x1.7a4da290c1653p-63},
                 {"(mole) (1)", 0x1.fe185ca57c517p+78},
                 {"(hbar) (joule-sec)", 0x1.185a7057c690dp-113},
                 {"(mM) (1/um3)", 0x1.2725dd1d243aap-60},
                 {"(liter) (um3)", 0x1.c6bf526340003p+49},
                 {"(milli/liter) (/m3)", 0x1.ffffffffffffep-1},
                 {"(1|3 m) (cm)", 0x1.0aaaaaaaaaaaap+5},
                 {"(1.5-3 m) (cm)", 0x1.3333333333333p-3},
                 {"(foot) -> (inch)", 12},
                 {"96520 (anything)", 96520}};

START_TEST(constants_have_neurons_bits)
{
    char text[300];
    (void)snprintf(text, sizeof text,
                   "UNITS { (molar) = (1/liter) (mM) = (millimolar) (um) = (micron)\n"
                   "(mV) = (millivolt) X = %s }",
                   constants[_i].definition);
    const ax_declaration *constant = parsed("a.mod", text)->constants;
    ck_assert(constant->has_value);
    ck_assert_double_eq(constant->value, constants[_i].value);
}
END_TEST

START_TEST(a_files_own_units_come_first_and_take_prefixes)
{
    const char *text = "UNITS { (S) = (4 sec) (S) = (2 S) } UNITS { X = (kiloSs) (sec) }";
    ck_assert_double_eq(parsed("a.mod", text)->constants->value, 8000);
}
END_TEST

START_TEST(other_units_are_only_text)
{
    const char *text = "UNITS { (a) = (zork) } PARAMETER { x = 1 (% of: {it}) }";
    const char *unit = parsed("a.mod", text)->parameters->unit;
    ck_assert_str_eq(unit, "% of: {it}");
}
END_TEST

START_TEST(powers_cannot_overflow)
{
    const char *message =
        outline_of_file(repeated("UNITS { (a) = (m)", " (a) = (a9)", 50, " X = (a) (a) }"));
    assert_contains(message, "too large or too small");
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("units");
    TCase *tests = add_case(suite, "units");
    tcase_add_loop_test(tests, constants_have_neurons_bits, 0, AX_COUNT_OF(constants));
    tcase_add_test(tests, a_files_own_units_come_first_and_take_prefixes);
    tcase_add_test(tests, other_units_are_only_text);
    tcase_add_test(tests, powers_cannot_overflow);
    return suite;
}
