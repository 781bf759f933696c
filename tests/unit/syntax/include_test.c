#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "outline.h"
#include "runner.h"

static const char *in_scratch(const char *name)
{
    static char path[PATH_MAX];
    (void)snprintf(path, sizeof path, "%s/%s", scratch_folder(), name);
    return path;
}

static const char *outline_of_main(const char *text)
{
    return outline_of_path(in_scratch("main.mod"), text);
}

START_TEST(a_file_is_read_in_place_with_its_definitions)
{
    ck_assert_int_eq(mkdir(in_scratch("parts"), 0700), 0);
    write_scratch_file("parts/a.inc", "INCLUDE \"b.inc\" INCLUDE \"top.inc\" PROCEDURE a() {}");
    write_scratch_file("parts/b.inc", "\xEF\xBB\xBF DEFINE N 3");
    write_scratch_file("top.inc", "PROCEDURE top() {}\r\x1a");
    const char *text = "INCLUDE \"parts/a.inc\" INITIAL { x = N }";
    const char *outline = outline_of_main(text);
    ck_assert_str_eq(outline, "top {} a {} block {set x 3}");
    const ax_source *sources = parsed(in_scratch("main.mod"), text)->sources;
    ck_assert_str_eq(sources->text, text);
    assert_contains(sources->next->next->path, "parts/b.inc");
}
END_TEST

START_TEST(modl_include_lists_further_folders)
{
    ck_assert_int_eq(mkdir(in_scratch("library"), 0700), 0);
    write_scratch_file("library/far.inc", "PROCEDURE far() {}");
    const char *outline = outline_of_main("INCLUDE \"far.inc\"");
    assert_contains(outline, "main.mod:1:9: there is no file \"far.inc\"");
    char folders[2 * PATH_MAX];
    (void)snprintf(folders, sizeof folders, "%s/none::%s", scratch_folder(), in_scratch("library"));
    ck_assert_int_eq(setenv("MODL_INCLUDE", folders, 1), 0);
    outline = outline_of_main("INCLUDE \"far.inc\"");
    ck_assert_str_eq(outline, "far {}");
}
END_TEST

START_TEST(an_error_names_the_included_file)
{
    write_scratch_file("bad.inc", "\nINITIAL {");
    const char *message = outline_of_main("INCLUDE \"bad.inc\" }");
    assert_contains(message, "bad.inc:2:9: this '{' has no '}'");
}
END_TEST

START_TEST(cycles_are_refused)
{
    write_scratch_file("one.inc", "INCLUDE \"two.inc\"");
    write_scratch_file("two.inc", "INCLUDE \"./one.inc\"");
    const char *message = outline_of_main("INCLUDE \"one.inc\"");
    assert_contains(message, "two.inc:1:9: \"./one.inc\" includes itself");
}
END_TEST

START_TEST(the_total_is_bounded)
{
    write_scratch_file("empty.inc", "");
    write_scratch_file("many.inc", repeated("", "INCLUDE \"empty.inc\"\n", 20, ""));
    const char *message = outline_of_main(repeated("", "INCLUDE \"many.inc\"\n", 20, ""));
    assert_contains(message, "may include at most 100 files");
}
END_TEST

START_TEST(a_pipe_is_not_read)
{
    ck_assert_int_eq(mkfifo(in_scratch("pipe"), 0600), 0);
    const char *message = outline_of_main("INCLUDE \"pipe\"");
    assert_contains(message, "there is no file \"pipe\"");
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("include");
    TCase *tests = add_case(suite, "include");
    tcase_add_test(tests, a_file_is_read_in_place_with_its_definitions);
    tcase_add_test(tests, modl_include_lists_further_folders);
    tcase_add_test(tests, an_error_names_the_included_file);
    tcase_add_test(tests, cycles_are_refused);
    tcase_add_test(tests, the_total_is_bounded);
    tcase_add_test(tests, a_pipe_is_not_read);
    return suite;
}
