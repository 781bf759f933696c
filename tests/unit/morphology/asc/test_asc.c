/* Neurolucida files. Expected points and trees are what NEURON 9's Import3d gives, except for
 * files that it cannot read or leaves in pieces. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "engine/morphology/asc.h"
#include "runner.h"

#define SOMA "(\"CellBody\" (CellBody) (9 1 0) (1 5 0) (-8 2 0) (-2 -5 0))\n"
#define FAR_SOMA "(\"Cell Body\" (109 1 0) (101 5 0) (92 2 0) (98 -5 0))\n"
#define TRUNK "((Dendrite) (0 0 0 2) (0 9 0 2)"

static ax_arena arena;
static ax_warnings warnings;
static axil_error *error;
static ax_morphology cell;

static void release(void)
{
    ax_arena_release(&arena);
    ax_warnings_release(&warnings);
    axil_error_destroy(error);
    error = NULL;
}

static axil_status try_reading(const char *text)
{
    release();
    return ax_read_asc(write_scratch_file("cell.asc", text), &arena, &cell, &warnings, &error);
}

static void read_cell(const char *text)
{
    axil_status status = try_reading(text);
    ck_assert_msg(status == AXIL_OK, "%s", axil_error_message(error));
}

/* Compares with a list of "section:points<parent(x)". */
static void assert_tree(const char *expected)
{
    char text[1024] = "";
    FILE *out = fmemopen(text, sizeof text, "w");
    ck_assert_ptr_nonnull(out);
    for (int32_t i = 0; i < cell.n_sections; i++) {
        const ax_section *section = &cell.sections[i];
        (void)fprintf(out, "%s%s[%d]:%d", i ? " " : "", section->region, section->index,
                      section->n_points);
        if (section->parent >= 0) {
            const ax_section *parent = &cell.sections[section->parent];
            (void)fprintf(out, "<%s[%d](%g)", parent->region, parent->index, section->parent_x);
        }
    }
    ck_assert_int_eq(fclose(out), 0);
    ck_assert_str_eq(text, expected);
}

/* The tolerance is one step of single precision at 10 um. */
static void assert_points(int32_t section, const ax_point *expected, int32_t n)
{
    ck_assert_int_eq(cell.sections[section].n_points, n);
    for (int32_t i = 0; i < n; i++) {
        const ax_point *point = &cell.sections[section].points[i];
        ck_assert_double_eq_tol(point->x_um, expected[i].x_um, 1e-6);
        ck_assert_double_eq_tol(point->y_um, expected[i].y_um, 1e-6);
        ck_assert_double_eq_tol(point->z_um, expected[i].z_um, 1e-6);
        ck_assert_double_eq_tol(point->diameter_um, expected[i].diameter_um, 1e-6);
    }
}

START_TEST(a_concave_tilted_contour_gives_neurons_soma)
{
    static const ax_point expected[] = {
        {-9.993693F, -2.6683087F, -0.50414604F, 1.4175944F},
        {-9.113192F, -2.3353252F, -0.40425724F, 2.4527638F},
        {-8.232691F, -2.002342F, -0.30436838F, 4.5231023F},
        {-7.3521895F, -1.6693585F, -0.20447956F, 6.5934405F},
        {-6.4716887F, -1.336375F, -0.104590714F, 8.663779F},
        {-5.5911875F, -1.0033915F, -0.0047018817F, 9.781279F},
        {-4.710686F, -0.6704081F, 0.095186956F, 9.972681F},
        {-3.8301852F, -0.33742467F, 0.1950758F, 9.91365F},
        {-2.949684F, -0.004441224F, 0.2949646F, 9.398036F},
        {-2.0691829F, 0.32854223F, 0.39485347F, 9.54979F},
        {-1.1886817F, 0.66152567F, 0.4947423F, 9.934594F},
        {-0.30818066F, 0.9945091F, 0.59463114F, 10.319399F},
        {0.57232046F, 1.3274926F, 0.69452F, 10.704203F},
        {1.4528216F, 1.660476F, 0.7944088F, 11.089007F},
        {2.3333228F, 1.9934595F, 0.89429766F, 11.473812F},
        {3.2138238F, 2.326443F, 0.99418646F, 11.194695F},
        {4.094325F, 2.6594265F, 1.0940753F, 9.643456F},
        {4.974826F, 2.9924097F, 1.1939641F, 8.0922165F},
        {5.855327F, 3.3253932F, 1.2938529F, 6.5409775F},
        {6.7358284F, 3.6583767F, 1.3937418F, 7.0954046F},
        {7.6163297F, 3.9913602F, 1.4936306F, 5.381346F},
    };
    read_cell("(\"Soma\" (9 1 0.5) (6 5 1) (7 2.5 1) (1 7 2) (-4 3 1.5) (-8 4 0) (-10 -3 -1) (-2 "
              "-6 0) (5 -4 0.25))\n");
    assert_points(0, expected, AX_COUNT_OF(expected));
    ck_assert_int_eq(warnings.count, 0);
}
END_TEST

START_TEST(a_stack_of_contours_gives_neurons_soma)
{
    static const ax_point expected[] = {
        {-0.3589898F, 0.22214907F, 0.0F, 4.229766F},
        {-0.5470919F, 1.253643F, 2.0F, 8.409666F},
        {1.2524753F, 1.7376238F, 5.0F, 3.5070047F},
    };
    read_cell("(\"CellBody\" (3 0 0) (0 2 0) (-3 0 0) (1 -2 0))\n"
              "(\"CellBody\" (6 1 2) (0 5 2) (-5 0 2) (0 -4 2))\n"
              "(\"CellBody\" (4 1 5) (1 3 5) (-1 0 5))\n");
    assert_tree("soma[0]:3");
    assert_points(0, expected, AX_COUNT_OF(expected));
    ck_assert_int_eq(warnings.count, 0);
}
END_TEST

START_TEST(children_start_where_their_parent_ends)
{
    read_cell(SOMA TRUNK "((3 9 0 1) | (0 9 0 0.5) (0 12 1 0.25)))");
    assert_points(1, (ax_point[]){{0, 0, 0, 2}, {0, 9, 0, 2}}, 2);
    assert_points(2, (ax_point[]){{0, 9, 0, 1}, {3, 9, 0, 1}}, 2);
    assert_points(3, (ax_point[]){{0, 9, 0, 0.5F}, {0, 12, 1, 0.25F}}, 2);
}
END_TEST

START_TEST(a_lone_point_becomes_a_cylinder)
{
    read_cell("((Axon) (1 2 3 4))");
    assert_points(0, (ax_point[]){{-1, 2, 3, 4}, {1, 2, 3, 4}, {3, 2, 3, 4}}, 3);
}
END_TEST

static const char *const spellings[] = {
    "((Axon)(1.5 2 -3 0.5)(4 5 6 1))",
    "\xEF\xBB\xBF; title (\r\n((Axon)\r\n\t(1.5 2 -3 0.5) ; 1, R)\r\n\r\n(4 5 6 1))\r\n",
    "; title\r((Axon) ; a\r(1.5 2 -3 0.5)\r(4 5 6 1))",
    "((Axon), (1.5, 2, -3, 0.5), (4,5,6,1))",
    "((Axon) (1,5 2,00 -3,00 0,5) (4 5 6 1))",
    "((Axon) (15e-1 +2 -3. .5 S1) (4 5 6 1 S2 (1 2 3 4)) Incomplete)",
    "(Description \"a ; ( b\") (ImageCoords) (Thumbnail \"\") (Sections S1 \"f\" 0 0 0)"
    "((Color RGB (1, 2, 3)) (Axon) (Set \"s\") (1.5 2 -3 0.5) (4 5 6 1))",
    "((Axon) (1.5 2 -3 0.5) <(Class 4 \"none\") (9 9 9 1)> <(8 8 8 1)> (4 5 6 1)"
    "(Dot (Color Red) (7 7 7 1)) Normal)",
    "((Axon) (1.5 2 -3 0.5) (Cross (Name \"m\") (7 7 7 1)) (4 5 6 1))",
    "(\"Pia\" (Closed) (0 0 0 1) (9 0 0 1) (0 9 0 1)) (Flower (Color Red) (1 1 1 1))"
    "((Font \"Arial\" 12) (1 1 1 1) \"text\") (Set \"s\" ((Axon) (1.5 2 -3 0.5) (4 5 6 1)))",
};

START_TEST(spelling_and_decoration_change_nothing)
{
    read_cell(spellings[_i]);
    assert_tree("axon[0]:2");
    assert_points(0, (ax_point[]){{1.5F, 2, -3, 0.5F}, {4, 5, 6, 1}}, 2);
    ck_assert_int_eq(warnings.count, 0);
}
END_TEST

static const struct {
    const char *text, *tree, *warning;
} trees[] = {
    {"((Apical) (0 1 0 1) (0 9 0 1))" TRUNK "((1 9 0 1) ((2 9 0 1)) | (3 9 0 1)))" SOMA
     "((Axon) (9.5 0 0 1) (20 0 0 1))",
     "soma[0]:21 axon[0]:2<soma[0](0.5) dend[0]:2<soma[0](0.5) dend[1]:2<dend[0](1) "
     "dend[2]:2<dend[1](1) dend[3]:2<dend[0](1) apic[0]:2<soma[0](0.5)",
     NULL},
    {SOMA "((Axon) (9.6 0 0 1) (20 0 0 1))", "soma[0]:21 axon[0]:2<soma[0](0.5)",
     ":2: a tree starts away from the soma"},
    {SOMA FAR_SOMA "((Axon) (99 0 0 1) (0 0 0 1))",
     "soma[0]:21 soma[1]:21<soma[0](0.5) axon[0]:2<soma[1](0.5)", ":2: a separate soma"},
    {TRUNK ")\n((Axon) (0 0 0 1) (5 0 0 1))", "axon[0]:2<dend[0](0) dend[0]:2",
     ":2: there is no soma"},
    {SOMA "((Axon) (0 0 0 1) ((1 0 0 1) |\n(0 0 0 1) (0 0 0 2) ((0 1 0 1))))",
     "soma[0]:21 axon[0]:2<soma[0](0.5) axon[1]:2<soma[0](0.5)",
     ":2: a branch of no length is left out, and any children hang from its parent (and 1 more)"},
    {TRUNK "((1 9 0 1) |\n))", "dend[0]:2 dend[1]:2<dend[0](1)", ":2: a branch without points"},
    {TRUNK "(\n(Dot (5 5 5 1)) (1 9 0 1)))", "dend[0]:2 dend[1]:3<dend[0](1)",
     ":2: the points of a marker"},
    {SOMA "((Axon) (Color Red) (0 0 0 1) (1 0 0 1))", "soma[0]:21 dend_0[0]:2<soma[0](0.5)",
     ":2: a tree whose last property"},
    {"(\"CellBody\" (0 0 0 1) (1 0 0 1))" TRUNK ")", "dend[0]:2", ":1: a soma contour of fewer"},
    {"(\"Body\" (CellBody) (9 1 0) (1 5 0) (-8 2 0))" TRUNK ")", "dend[0]:2",
     ":1: a cell body's contour gives no soma"},
    {"(\"Soma\" (-9 -4) (9 -4) (9 4) (-9 4))", "soma[0]:21", ":1: an edge of the soma contour"},
    {SOMA SOMA, "soma[0]:2", ":1: overlapping soma contours"},
    {TRUNK "\n(0 12 0))", "dend[0]:3", ":2: a point's diameter is zero or missing"},
    {TRUNK "\n(0 12 0 -1))", "dend[0]:3", ":2: a negative diameter"},
    {TRUNK ")\n)", "dend[0]:2", ":2: text after the last block"},
};

START_TEST(sections_are_numbered_and_joined_with_a_warning_for_each_oddity)
{
    read_cell(trees[_i].text);
    assert_tree(trees[_i].tree);
    ck_assert_int_eq(warnings.count, trees[_i].warning != NULL);
    if (trees[_i].warning)
        assert_contains(warnings.messages[0], trees[_i].warning);
}
END_TEST

static const struct {
    const char *text, *message;
} faults[] = {
    {"; nothing\n", "cell.asc: holds no cell"},
    {"My cell\n" SOMA, "cell.asc:1: found 'My'; expected '(' to open a Neurolucida block"},
    {SOMA ")\n" TRUNK ")", ":2: found ')'"},
    {SOMA "(1 2 3 4)", ":2: found '1'; expected a contour's name"},
    {SOMA TRUNK "\n", ":2: the tree that opens here is not closed"},
    {TRUNK "\r\n((1 1 1 1)\r\n", ":2: the fork that opens here is not closed"},
    {"\r(\"Soma\" (1 1 1 1)", ":2: the contour that opens here is not closed"},
    {SOMA "(Dot (1 1 1 1)", ":2: the bracket that opens here is not closed"},
    {SOMA "(Set \"s\"", ":2: the set that opens here is not closed"},
    {"(\"Soma\" (1 1 1 1)\n" TRUNK ")", ":2: found '('; expected a point, a property or ')'"},
    {SOMA "(Name \"open\n)", ":2: found '\"open'; expected a closing quote"},
    {TRUNK "\n(1 nan 1 1))", ":2: found 'nan'; expected a number"},
    {TRUNK "\n(1 1.2.3 1 1))", ":2: found '1.2.3'; expected a number between"},
    {TRUNK "\n(1 1e40 1 1))", ":2: found '1e40'; expected a number between"},
    {TRUNK "\n(1 2 3 4 5))", ":2: found '5'; expected ')'"},
    {TRUNK "\n1 2 3 4)", ":2: found '1'; expected a point in brackets"},
    {TRUNK " Normal\n(1 2 3 4))", ":2: found '('; expected '|' or ')'"},
    {TRUNK "\n| (1 2 3 4))", ":2: found '|'; expected ')', because no fork is open"},
    {TRUNK "\n<(1 2 3 4))", ":2: found ')'; expected '>'"},
    {TRUNK "\n(Normal | (1 2 3 4)))", ":2: found '|'; expected ')' to close a property"},
    {"\n(\"Soma\" (0 0 0) (1 1 1) (3 3 3))", ":2: the soma contour has no width"},
    {"\n(\"Soma\" (1 1 1) (1 1 1) (1 1 1))", ":2: the soma contour has no width"},
};

START_TEST(errors_name_the_line_and_the_cause)
{
    ck_assert_int_eq(try_reading(faults[_i].text), AXIL_E_INPUT);
    assert_contains(axil_error_message(error), faults[_i].message);
}
END_TEST

START_TEST(forks_nest_deeper_than_a_stack_would_allow)
{
    enum { DEPTH = 200000 };
    char *text = NULL;
    size_t bytes = 0;
    FILE *out = open_memstream(&text, &bytes);
    ck_assert_ptr_nonnull(out);
    (void)fputs(TRUNK, out);
    for (int i = 1; i < DEPTH; i++)
        (void)fprintf(out, "((%d 0 0 1)", i);
    for (int i = 0; i < DEPTH; i++)
        (void)fputc(')', out);
    ck_assert_int_eq(fclose(out), 0);
    read_cell(text);
    free(text);
    ck_assert_int_eq(cell.n_sections, DEPTH);
    ck_assert_int_eq(cell.sections[DEPTH - 1].parent, DEPTH - 2);
}
END_TEST

static bool is_one_finite_tree(void)
{
    int n_roots = 0;
    for (int32_t i = 0; i < cell.n_sections; i++) {
        const ax_section *section = &cell.sections[i];
        int32_t ancestor = i;
        for (int32_t step = 0; step < cell.n_sections && ancestor >= 0; step++)
            ancestor = cell.sections[ancestor].parent;
        if (ancestor >= 0 || section->n_points < 2)
            return false;
        for (int32_t k = 0; k < section->n_points; k++) {
            ax_point point = section->points[k];
            if (!isfinite(point.x_um + point.y_um + point.z_um) || !(point.diameter_um >= 0))
                return false;
        }
        n_roots += section->parent < 0;
    }
    return n_roots == 1;
}

static const char damage[] = "()|<\"; -"; /* Its terminator cuts the file short. */

START_TEST(any_one_damaged_character_gives_one_tree_or_an_error)
{
    char text[] = SOMA FAR_SOMA TRUNK "<(1 1 1 1)> ((1 9 0 1) Low | (0 9 0 1) ((2 9 0 1))))"
                                      "((Axon) (1 1 1 1) (Dot (2 2 2 2)))";
    for (size_t i = 0; i + 1 < sizeof text; i++) {
        char original = text[i];
        text[i] = damage[_i];
        axil_status status = try_reading(text);
        ck_assert_msg(status == AXIL_OK ? is_one_finite_tree() : status == AXIL_E_INPUT, "%s",
                      text);
        text[i] = original;
    }
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("asc");
    TCase *tests = add_case(suite, "asc");
    tcase_add_checked_fixture(tests, NULL, release);
    tcase_add_test(tests, a_concave_tilted_contour_gives_neurons_soma);
    tcase_add_test(tests, a_stack_of_contours_gives_neurons_soma);
    tcase_add_test(tests, children_start_where_their_parent_ends);
    tcase_add_test(tests, a_lone_point_becomes_a_cylinder);
    tcase_add_loop_test(tests, spelling_and_decoration_change_nothing, 0, AX_COUNT_OF(spellings));
    tcase_add_loop_test(tests, sections_are_numbered_and_joined_with_a_warning_for_each_oddity, 0,
                        AX_COUNT_OF(trees));
    tcase_add_loop_test(tests, errors_name_the_line_and_the_cause, 0, AX_COUNT_OF(faults));
    tcase_add_test(tests, forks_nest_deeper_than_a_stack_would_allow);
    tcase_add_loop_test(tests, any_one_damaged_character_gives_one_tree_or_an_error, 0,
                        AX_COUNT_OF(damage));
    return suite;
}
