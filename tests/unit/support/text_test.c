#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "runner.h"
#include "support/memory.h"
#include "support/text.h"

static void assert_reads_as(const char *contents, const char *expected)
{
    char *text = NULL;
    size_t length = 0;
    const char *path = write_scratch_file("text", contents);
    ck_assert_int_eq(ax_read_text(path, &text, &length, NULL), AXIL_OK);
    ck_assert_str_eq(text, expected);
    ck_assert_uint_eq(length, strlen(expected));
    free(text);
}

START_TEST(a_file_is_read_whole_without_its_byte_order_mark)
{
    assert_reads_as("", "");
    assert_reads_as("one\r\ntwo", "one\r\ntwo");
    assert_reads_as("\xEF\xBB\xBFone\n", "one\n");
}
END_TEST

static void assert_unreadable(const char *path, const char *cause)
{
    char *text = NULL;
    size_t length = 0;
    axil_error *error = NULL;
    ck_assert_int_eq(ax_read_text(path, &text, &length, &error), AXIL_E_INPUT);
    assert_contains(axil_error_message(error), path);
    assert_contains(axil_error_message(error), cause);
    axil_error_destroy(error);
}

START_TEST(an_unreadable_file_is_named_with_the_cause)
{
    assert_unreadable(scratch_folder(), "cannot read");
    const char *path = write_scratch_file("wide", "");
    FILE *file = fopen(path, "wb");
    ck_assert_ptr_nonnull(file);
    ck_assert_uint_eq(fwrite("\xFF\xFEx\0y\0", 1, 6, file), 6);
    ck_assert_int_eq(fclose(file), 0);
    assert_unreadable(path, "byte 4 is NUL");
    ck_assert_int_eq(remove(path), 0);
    assert_unreadable(path, "cannot open");
}
END_TEST

START_TEST(lines_end_in_any_of_the_three_ways)
{
    static const char *const expected[] = {"a", "b", "c", "", "", "d"};
    char text[] = "a\nb\r\nc\r\r\n\nd", *cursor = text;
    for (int i = 0; i < AX_COUNT_OF(expected); i++)
        ck_assert_pstr_eq(ax_next_line(&cursor), expected[i]);
    ck_assert_ptr_null(ax_next_line(&cursor));
}
END_TEST

static double parsed(const char *text, bool decimal_comma)
{
    double value = 0;
    return ax_parse_number(text, text + strlen(text), decimal_comma, &value) ? value : NAN;
}

START_TEST(numbers_round_as_in_strtod)
{
    unsigned short seed[3] = {1, 2, 3};
    for (int i = 0; i < 20000; i++) {
        char text[64];
        double value = (erand48(seed) - 0.5) * pow(10, i % 13 - 4);
        (void)snprintf(text, sizeof text, i % 5 ? "%.*f" : "%+.*e", i % 19, value);
        if (parsed(text, false) != strtod(text, NULL))
            ck_abort_msg("%s was read as %.17g", text, parsed(text, false));
    }
}
END_TEST

START_TEST(only_whole_finite_decimals_are_numbers)
{
    static const char *const wrong[] = {"",   "-",   ".",   "1.2.3", "1e",   "1 2",
                                        "1x", "1,5", "nan", "inf",   "0x10", "1e999"};
    for (int i = 0; i < AX_COUNT_OF(wrong); i++)
        ck_assert_msg(isnan(parsed(wrong[i], false)), "\"%s\" was accepted", wrong[i]);
    ck_assert_double_eq(parsed("-1,5", true), -1.5);
    ck_assert_double_eq(parsed("1,5E2", true), 150);
    ck_assert(isnan(parsed("1,000.5", true)));
}
END_TEST

static const char *nearest_to(const char *word)
{
    static const char *const known[] = {"delay",  "weight", "Ra",       "rule",
                                        "target", "Ih.gIh", "Ih.gIhbar"};
    ax_nearest nearest = {.word = word};
    for (int i = 0; i < AX_COUNT_OF(known); i++)
        ax_nearest_offer(&nearest, known[i]);
    return nearest.best;
}

START_TEST(a_misspelling_finds_its_name)
{
    ck_assert_str_eq(nearest_to("wieght"), "weight");
    ck_assert_str_eq(nearest_to("RULE"), "rule");
    ck_assert_str_eq(nearest_to("ra"), "Ra");
    ck_assert_str_eq(nearest_to("gIhbar_Ih"), "Ih.gIhbar");
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("text");
    TCase *tests = add_case(suite, "text");
    tcase_add_test(tests, a_file_is_read_whole_without_its_byte_order_mark);
    tcase_add_test(tests, an_unreadable_file_is_named_with_the_cause);
    tcase_add_test(tests, lines_end_in_any_of_the_three_ways);
    tcase_add_test(tests, numbers_round_as_in_strtod);
    tcase_add_test(tests, only_whole_finite_decimals_are_numbers);
    tcase_add_test(tests, a_misspelling_finds_its_name);
    return suite;
}
