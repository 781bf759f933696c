/* SWC files as people save them give the clean file's cell, or a message with the cause. */
#include <stdio.h>
#include <string.h>

#include "engine/morphology/geometry.h"
#include "runner.h"

#define SOMA "1 1 0 0 0 5.5 -1\n"
#define DEND "2 3 6.5 0 0 1 1\n3 3 16 2 0 0.5 2\n"

static ax_arena arena;
static ax_warnings warnings;

static void release(void)
{
    ax_warnings_release(&warnings);
    ax_arena_release(&arena);
}

static ax_morphology read_path(const char *path)
{
    ax_morphology shape;
    axil_error *error = NULL;
    axil_status status = ax_morphology_read(path, &arena, &shape, &warnings, &error);
    ck_assert_msg(status == AXIL_OK, "%s", axil_error_message(error));
    return shape;
}

static ax_morphology read_swc(const char *text)
{
    return read_path(write_scratch_file("cell.swc", text));
}

static void assert_refused(const char *path, const char *message)
{
    ax_morphology shape;
    axil_error *error = NULL;
    ck_assert_int_eq(ax_morphology_read(path, &arena, &shape, &warnings, &error), AXIL_E_INPUT);
    assert_contains(axil_error_message(error), message);
    axil_error_destroy(error);
}

static void assert_same(ax_morphology a, ax_morphology b)
{
    ck_assert_int_eq(a.n_sections, b.n_sections);
    for (int32_t i = 0; i < a.n_sections; i++) {
        const ax_section *got = &a.sections[i], *wanted = &b.sections[i];
        ck_assert_str_eq(got->region, wanted->region);
        ck_assert_int_eq(got->parent, wanted->parent);
        ck_assert_double_eq(got->parent_x, wanted->parent_x);
        ck_assert_int_eq(got->n_points, wanted->n_points);
        ck_assert_mem_eq(got->points, wanted->points, (size_t)got->n_points * sizeof(ax_point));
    }
}

static const struct {
    const char *swc, *warning;
} spellings[] = {
    {"3 3 16 2 0 0.5 2\n" SOMA "2 3 6.5 0 0 1 1\n", NULL},
    {"\xEF\xBB\xBF# a, b; c\r\n\r\n 1 1 0 0 0 5.5 -1 # soma\r2 3 6.5 0 0 1 1\r3 3 16 2 0 .5 2",
     NULL},
    {"1\t1\t0 0 0 5,5\t-1\n2\t3\t6,5\t0\t0\t1\t1\n3 3 16 2 0 0,5 2\n", NULL},
    {"2024 cell;;\nn;T;x;y;z;R;P\n1;1;0;0;0;5,5;-1\n;;;\n2;3;6,5;0;0;1;1\n3;3;16;2;0;0,5;2;\n",
     NULL},
    {"1,1,0,0,0,5.5,-1\n2, 3, 6.5, 0, 0, 1, 1\n3 , 3 , 16 , 2 , 0 , 0.5 , 2,\n", NULL},
    {"\"# a, b\",,\n1,1,0,0,0,\"5,5\",-1\n2,3,\"6,5\",0,0,1,1\n\"3\",3,16,2,0,\"0,5\",2\n", NULL},
    {",node_id,Parent ID,X,Y,Z,radius,label\n0,1,-1,0,0,0,5.5,1\n1,2,1,6.5,0,0,1,3\n"
     "2,3,2,16,2,0,0.5,3\n",
     NULL},
    {"id type x (um) y (um) z (um) radius (um) parent\n" SOMA DEND, NULL},
    {"Node ID\tType\tx (um)\ty (um)\tz (um)\tRadius\tParent ID\n" SOMA DEND, NULL},
    {"id,type,y (\xC2\xB5m),x (\xC2\xB5m),z "
     "[\xC2\xB5m],r,parent\n1,1,0,0,0,5.5,-1\n2,3,0,6.5,0,1,1\n"
     "3,3,2,16,0,0.5,2\n",
     NULL},
    {"10 1 0 0 0 5.5 0 a\n2e1 3.0 65e-1 0 0 +1 10 b\n30 3 16 2 0 0.5 20 c\n", NULL},
    {"1 1 0 0 0 5.5 1\n" DEND, NULL},
    {"1 3 16 2 0 0.5 2\n2 3 6.5 0 0 1 3\n3 1 0 0 0 5.5 -1\n", ":1: the parent's id is greater"},
    {SOMA "dendrites\n" DEND "end\n",
     ":2: skipped text that is neither a point nor a # comment (and 1 more"},
    {SOMA DEND "4 3 2", ":4: the last row is incomplete"},
};

START_TEST(other_spellings_give_the_same_cell)
{
    assert_same(read_swc(spellings[_i].swc), read_swc(SOMA DEND));
    ck_assert_int_eq(warnings.count, spellings[_i].warning != NULL);
    if (spellings[_i].warning)
        assert_contains(warnings.messages[0], spellings[_i].warning);
}
END_TEST

static const struct {
    const char *swc, *message;
} faults[] = {
    {"", "cell.swc: no points"},
    {"# only\nid type x y z radius parent\n", "cell.swc: no points"},
    {"1 1 0 0 0 5\n", ":1: the row ends after column 6"},
    {SOMA "4 3 1\n" DEND, ":2: the row ends after column 3"},
    {SOMA "2 3 nan 0 0 1 1\n", ":2: x is \"nan\"; expected a finite number"},
    {"1,1,#N/A,0,0,5,-1\n", ":1: x is \"#N/A\""},
    {"1;1;0;;0;5;-1\n", ":1: y is \"\""},
    {SOMA "2 3 0 0 1e39 1 1\n", ":2: z is 1e39; expected a magnitude"},
    {SOMA "2 3.5 6 0 0 1 1\n", ":2: type is \"3.5\"; expected a whole number"},
    {SOMA "-2 3 6 0 0 1 1\n", ":2: id is -2"},
    {SOMA "2 3 1,200 0 0 1 1\n", "both commas (line 2) and points (line 1)"},
    {"1,1,0,0,0,5,5,-1\n", ":1: commas divide the row into 8 values"},
    {"id type x y z diameter parent\n" SOMA, ":1: the header has no radius column"},
    {"id,type,x,y,z,radius (nm),parent\n" SOMA,
     ":1: the column \"radius (nm)\" states another unit"},
    {"id type x y z diameter (um) parent\n" SOMA, ":1: the header has no radius column"},
    {"id x y z radius kind parent\n" SOMA, ":1: the header has no type column"},
    {SOMA DEND "2 3 9 9 9 1 1\n", ":4: id 2 is also on line 2"},
    {SOMA "2 3 6 0 0 1 7\n", ":2: parent is 7"},
    {SOMA "2 3 6 0 0 1 2\n", ":2: point 2 is its own ancestor"},
    {"1 3 0 0 0 1 2\n2 3 6 0 0 1 1\n", "is its own ancestor"},
};

START_TEST(faults_are_named_with_their_line)
{
    assert_refused(write_scratch_file("cell.swc", faults[_i].swc), faults[_i].message);
}
END_TEST

START_TEST(the_extension_picks_the_format_in_any_case)
{
    ck_assert_int_eq(read_path(write_scratch_file("cell.CNG.SwC", SOMA)).n_sections, 1);
    assert_refused(write_scratch_file("cell.txt", SOMA), "ends in .swc or .asc");
    assert_refused("no/such.swc", "no/such.swc: cannot open");
}
END_TEST

START_TEST(reordering_keeps_a_three_point_soma)
{
    assert_same(read_swc("1 3 16 0 0 1 2\n2 3 6 0 0 1 5\n3 1 0 -5 0 5 5\n4 1 0 5 0 5 5\n"
                         "5 1 0 0 0 5 -1\n"),
                read_swc("1 1 0 0 0 5 -1\n2 3 6 0 0 1 1\n3 3 16 0 0 1 2\n"));
}
END_TEST

START_TEST(numbers_are_rounded_once)
{
    /* Just above the midpoint of 1 and the next float, but as a double exactly on it. */
    ax_morphology shape = read_swc("1 1 0 1.0000000596046448 0 5 -1\n");
    ck_assert_double_eq(shape.sections[0].points[0].y_um, 1 + 0x1p-23);
}
END_TEST

START_TEST(huge_radii_suggest_another_unit)
{
    read_swc("1 1 0 0 0 5500 -1\n");
    ck_assert_int_eq(warnings.count, 1);
    assert_contains(warnings.messages[0], ":1: radius is over 200 um");
}
END_TEST

START_TEST(a_long_cable_numbered_from_its_tip_is_one_section)
{
    enum { N_POINTS = 100000 };
    char path[4096];
    (void)snprintf(path, sizeof path, "%s/long.swc", scratch_folder());
    FILE *file = fopen(path, "w");
    ck_assert_ptr_nonnull(file);
    for (int id = 1; id <= N_POINTS; id++)
        (void)fprintf(file, "%d 2 %d 0 0 1 %d\n", id, id, id < N_POINTS ? id + 1 : -1);
    ck_assert_int_eq(fclose(file), 0);

    ax_morphology shape = read_path(path);
    ck_assert_int_eq(shape.n_sections, 1);
    ck_assert_double_eq(ax_section_length_um(shape.sections), N_POINTS - 1);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("SWC files");
    TCase *files = add_case(suite, "files");
    tcase_add_checked_fixture(files, NULL, release);
    tcase_add_loop_test(files, other_spellings_give_the_same_cell, 0, AX_COUNT_OF(spellings));
    tcase_add_loop_test(files, faults_are_named_with_their_line, 0, AX_COUNT_OF(faults));
    tcase_add_test(files, the_extension_picks_the_format_in_any_case);
    tcase_add_test(files, reordering_keeps_a_three_point_soma);
    tcase_add_test(files, numbers_are_rounded_once);
    tcase_add_test(files, huge_radii_suggest_another_unit);
    tcase_add_test(files, a_long_cable_numbered_from_its_tip_is_one_section);
    return suite;
}
