/* Ions' defaults, valences, fields and own mechanisms. */
#include <math.h>

#include "fixture.h"

static void save_reader(const char *path, const char *name, const char *ion, const char *valence)
{
    save(path,
         "NEURON { SUFFIX %s USEION %s READ %so %s RANGE seen }\n"
         "ASSIGNED { %so seen }\nINITIAL { seen = %so }",
         name, ion, ion, valence, ion, ion);
}

START_TEST(defaults_are_neurons)
{
    static const struct {
        const char *name, *inside;
        double valence, defaults[3];
    } expected[] = {{"na", "nai", 1, {50, 10, 140}},
                    {"k", "ki", 1, {-77, 54.4, 2.5}},
                    {"ca", "cai", 2, {132.4579341637009, 5e-5, 2}},
                    {"cl", "cli", -1, {0, 1, 1}}};
    save_reader("a.mod", "a", "cl", "VALENCE -1");
    load(NAMES("a.mod"), NAMES("a"));
    ck_assert_int_eq(catalogue.n_ions, 4);
    for (int i = 0; i < 4; i++) {
        const ax_ion *ion = &catalogue.ions[i];
        ck_assert_str_eq(ion->name, expected[i].name);
        ck_assert_str_eq(ion->value_names[AX_INSIDE], expected[i].inside);
        ck_assert_double_eq(ion->valence, expected[i].valence);
        ck_assert_mem_eq(ion->defaults, expected[i].defaults, sizeof ion->defaults);
    }
    ck_assert_str_eq(catalogue.ions[3].value_names[AX_REVERSAL], "ecl");
    ck_assert_str_eq(catalogue.ions[3].value_names[AX_OUTSIDE], "clo");
    ck_assert_str_eq(catalogue.ions[3].value_names[AX_CURRENT], "icl");
    ck_assert_int_eq(found("a")->n_links, 1);
    ck_assert_int_eq(found("a")->links[0].field, 3 * AX_FIELDS_PER_ION + AX_OUTSIDE);
}
END_TEST

/* A bit for each of the ion's values that the mechanism reads, or else writes. */
static unsigned linked_values(const ax_mechanism *mechanism, int32_t ion, bool written)
{
    unsigned values = 0;
    for (int32_t i = 0; i < mechanism->n_links; i++) {
        const ax_link *link = &mechanism->links[i];
        ck_assert_int_eq(link->field / AX_FIELDS_PER_ION, ion);
        if (written ? link->is_written : link->is_read)
            values |= 1U << link->field % AX_FIELDS_PER_ION;
    }
    return values;
}

START_TEST(each_ion_has_its_own_hidden_mechanisms)
{
    save_reader("a.mod", "a", "cl", "VALENCE -1");
    load(NAMES("a.mod"), NAMES("a"));
    for (int32_t i = 0; i < catalogue.n_ions; i++) {
        const ax_mechanism *nernst = catalogue.ions[i].nernst;
        const ax_mechanism *centring = catalogue.ions[i].centring;
        ck_assert_str_eq(nernst->globals[0].name, "valence");
        ck_assert_double_eq(nernst->global_values[0], catalogue.ions[i].valence);
        ck_assert_uint_eq(linked_values(nernst, i, true), 1U << AX_REVERSAL);
        ck_assert_uint_eq(linked_values(centring, i, true), 1U << AX_CURRENT);
        ck_assert_uint_eq(linked_values(centring, i, false), 1U << AX_CURRENT | 1U << AX_SLOPE);
        ck_assert(nernst->n_ions == 0 && centring->n_ions == 0);
        ck_assert(!ax_is_nameable(nernst) && !ax_is_nameable(centring));
        ck_assert_ptr_null(ax_catalogue_find(&catalogue, nernst->name));
    }
    ck_assert_ptr_null(ax_catalogue_find(&catalogue, "ion_nernst"));
}
END_TEST

START_TEST(a_valence_may_come_from_any_file)
{
    /* The built-in templates call their ion x too. */
    save_reader("mod/a.mod", "a", "x", "");
    load(NAMES("mod"), NAMES("pas"));
    const char *message = refusal(NAMES("mod"), NAMES("a"));
    assert_contains(message, "mod/a.mod:1:");
    assert_contains(message, "no file gives the valence of x");

    save_reader("mod/b.mod", "b", "x", "VALENCE 3");
    load(NAMES("mod"), NAMES("a"));
    ck_assert_double_eq(catalogue.ions[3].valence, 3);
}
END_TEST

START_TEST(valences_conflict_only_where_it_matters)
{
    save_reader("mod/a.mod", "silent", "x", "");
    save_reader("mod/b.mod", "one", "x", "VALENCE 1");
    save_reader("mod/c.mod", "two", "x", "VALENCE 2");
    load(NAMES("mod"), NAMES("pas"));
    load(NAMES("mod"), NAMES("silent", "two"));
    ck_assert_double_eq(catalogue.ions[3].valence, 2);

    const char *message = refusal(NAMES("mod"), NAMES("one", "two"));
    assert_contains(message, "mod/c.mod:1:");
    assert_contains(message, "is 2 here, but 1 at mod/b.mod:1");
    message = refusal(NAMES("mod"), NAMES("silent"));
    assert_contains(message, "is 2 here, but 1 at mod/b.mod:1");
}
END_TEST

START_TEST(calcium_keeps_its_valence)
{
    save_reader("mod/a.mod", "a", "ca", "VALENCE 1");
    save_reader("mod/b.mod", "b", "ca", "VALENCE 2");
    load(NAMES("mod"), NAMES("b"));
    ck_assert_double_eq(catalogue.ions[2].valence, 2);
    const char *message = refusal(NAMES("mod"), NAMES("a"));
    assert_contains(message, "the VALENCE of ca is 1; expected 2");
}
END_TEST

START_TEST(nernst_follows_the_textbook)
{
    /* R and F as CODATA 2018 prints them, to ten digits. */
    double decade_mV = 1000 * 8.314462618 * 310.15 / 96485.33212 * log(10);
    ck_assert_double_eq_tol(ax_nernst_mV(1, 10, 1, 37), decade_mV, 1e-8);
    ck_assert_double_eq_tol(ax_nernst_mV(1, 100, -2, 37), -decade_mV, 1e-8);
    ck_assert_double_eq(ax_nernst_mV(0, 1, 1, 37), 1e6);
    ck_assert_double_eq(ax_nernst_mV(1, -1, 1, 37), -1e6);
    ck_assert_double_eq(ax_nernst_mV(0, 1, 0, 37), 0);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("catalogue-ions");
    TCase *tests = add_catalogue_case(suite, "ions");
    tcase_add_test(tests, defaults_are_neurons);
    tcase_add_test(tests, each_ion_has_its_own_hidden_mechanisms);
    tcase_add_test(tests, a_valence_may_come_from_any_file);
    tcase_add_test(tests, valences_conflict_only_where_it_matters);
    tcase_add_test(tests, calcium_keeps_its_valence);
    tcase_add_test(tests, nernst_follows_the_textbook);
    return suite;
}
