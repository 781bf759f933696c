/* Which files a catalogue reads, which it refuses, and the order of its mechanisms. */
#include <unistd.h>

#include "fixture.h"

static void save_pool(const char *path, const char *name)
{
    save(path, "NEURON { SUFFIX %s USEION ca WRITE cai }\nASSIGNED { cai }\nINITIAL { cai = 1 }",
         name);
}

START_TEST(ids_follow_neurons_order)
{
    save_mechanism("mod/b.mod", "second", "");
    save_pool("mod/c.mod", "late_pool");
    save_mechanism("mod/Z.MOD", "first", "");
    save_pool("mod/a.mod", "early_pool");
    save_mechanism("alone.mod", "third", "");
    load(NAMES("mod", "alone.mod"),
         NAMES("hh", "NetStim", "ExpSyn", "AlphaSynapse", "IClamp", "pas"));

    const ax_ion *ions = catalogue.ions;
    const ax_mechanism *expected[] = {ions[0].centring,
                                      ions[1].centring,
                                      ions[2].centring,
                                      found("late_pool"),
                                      found("early_pool"),
                                      ions[0].nernst,
                                      ions[1].nernst,
                                      ions[2].nernst,
                                      found("pas"),
                                      found("IClamp"),
                                      found("AlphaSynapse"),
                                      found("ExpSyn"),
                                      found("hh"),
                                      found("NetStim"),
                                      found("first"),
                                      found("second"),
                                      found("third"),
                                      catalogue.inward_diffusion,
                                      catalogue.outward_diffusion};
    ck_assert_int_eq(catalogue.n_mechanisms, AX_COUNT_OF(expected));
    for (int id = 0; id < AX_COUNT_OF(expected); id++) {
        ck_assert_ptr_eq(catalogue.mechanisms[id], expected[id]);
        ck_assert_int_eq(expected[id]->id, id);
    }
}
END_TEST

START_TEST(builtins_that_are_not_named_are_only_suggested)
{
    load(NAMES(NULL), NAMES("pas"));
    ck_assert_ptr_null(ax_catalogue_find(&catalogue, "NetStim"));
    ck_assert_str_eq(ax_nearest_mechanism(&catalogue, "netstim", AX_POINT_PROCESSES), "NetStim");
    ck_assert_str_eq(ax_nearest_mechanism(&catalogue, "hh2", AX_ALL_KINDS), "hh");
    ck_assert_str_ne(ax_nearest_mechanism(&catalogue, "hh2", AX_POINT_PROCESSES), "hh");
    ck_assert_str_ne(ax_nearest_mechanism(&catalogue, "ion_nernst", AX_DENSITIES), "ion_nernst");
}
END_TEST

START_TEST(a_file_replaces_a_builtin)
{
    load(NAMES(NULL), NAMES("hh"));
    int32_t n_builtins = catalogue.n_mechanisms;
    ck_assert_int_eq(catalogue.n_files, 0);
    save_mechanism("own.mod", "hh", "");
    load(NAMES("own.mod", "own.mod"), NAMES("hh", "hh"));
    ck_assert_int_eq(catalogue.n_mechanisms, n_builtins);
    ck_assert_str_eq(found("hh")->path, "own.mod");
}
END_TEST

START_TEST(folders_give_only_their_visible_mod_files)
{
    save("mod/a.mod", "NEURON { SUFFIX a }\nINCLUDE \"shared.inc\"\n");
    save("mod/b.mod", "NEURON { SUFFIX b }\nINCLUDE \"shared.inc\"\n");
    save("mod/shared.inc", "PARAMETER { k = 1 }\n");
    static const char *const others[] = {"mod/._a.mod", "mod/a.mod~", "mod/mod", "mod/x86_64/c.mod",
                                         "mod/folder.mod/d.mod"};
    for (int i = 0; i < AX_COUNT_OF(others); i++)
        save(others[i], "?!{");
    load(NAMES("mod/"), NAMES("a"));
    ck_assert_int_eq(warnings.count, 0);
    ck_assert_int_eq(catalogue.n_files, 3);
    ck_assert_str_eq(catalogue.files[0], "mod/a.mod");
    ck_assert_str_eq(catalogue.files[1], "mod/b.mod");
    ck_assert_str_eq(catalogue.files[2], "mod/shared.inc");
}
END_TEST

START_TEST(paths_that_give_nothing_are_refused)
{
    save_mechanism("model/mod/a.mod", "a", "");
    const char *message = refusal(NAMES("model"), NAMES(NULL));
    assert_contains(message, "model: this folder holds no .mod files");
    message = refusal(NAMES("model/mod", "absent"), NAMES(NULL));
    assert_contains(message, "absent: cannot open");
}
END_TEST

START_TEST(copies_count_once)
{
    save_mechanism("one/a.mod", "a", "");
    save_mechanism("two/copy.mod", "a", "");
    ck_assert_int_eq(symlink("one", "link"), 0);
    load(NAMES("one"), NAMES("a"));
    int32_t n_mechanisms = catalogue.n_mechanisms;
    load(NAMES("one", "./one/a.mod", "link", "two"), NAMES("a"));
    ck_assert_int_eq(catalogue.n_mechanisms, n_mechanisms);
    ck_assert_str_eq(found("a")->path, "one/a.mod");
}
END_TEST

START_TEST(rivals_for_a_wanted_name_are_refused)
{
    save("one/a.mod", "NEURON { SUFFIX a }\nINCLUDE \"k.inc\"\n");
    save("two/a.mod", "NEURON { SUFFIX a }\nINCLUDE \"k.inc\"\n");
    save("one/k.inc", "PARAMETER { k = 1 }\n");
    save("two/k.inc", "PARAMETER { k = 2 }\n");
    load(NAMES("one", "two"), NAMES("pas"));
    const char *message = refusal(NAMES("one", "two"), NAMES("pas", "a"));
    assert_contains(message, "one/a.mod and two/a.mod define a differently");
}
END_TEST

static const struct {
    const char *text, *name;
} faulty[] = {
    {"NEURON { SUFFIX x1 }\nINITIAL { 1 = }", "x1"},
    {"NEURON { SUFFIX x1 }\nINITIAL {\nVERBATIM\nsrand48(1);\nENDVERBATIM\n}", "x1"},
    {"PARAMETER { = }\nNEURON { POINT_PROCESS\tx1 }", "x1"},
    {"PARAMETER { = }\nNEURON { SUFFIX hh }", "hh"},
    {"NEURON { SUFIX x1 }", "x1"},
    {"INITIAL { 1 = }", "bad"},
};

START_TEST(a_faulty_file_matters_only_if_wanted)
{
    save_mechanism("mod/good.mod", "x", "");
    save("mod/bad.mod", "%s", faulty[_i].text);
    load(NAMES("mod"), NAMES("x", "pas"));
    ck_assert_int_eq(warnings.count, 1);
    assert_contains(warnings.messages[0], "mod/bad.mod:");
    ck_assert_int_eq(catalogue.n_files, 2);

    const char *message = refusal(NAMES("mod"), NAMES("x", faulty[_i].name));
    assert_contains(message, "mod/bad.mod:");
    assert_contains(message, "^");
    message = refusal(NAMES("mod/bad.mod"), NAMES("pas"));
    assert_contains(message, "mod/bad.mod:");
}
END_TEST

START_TEST(an_unreadable_file_is_blamed_for_a_missing_name)
{
    save("mod/wide.mod", "\xFF\xFEN%cE%c", 0, 0);
    load(NAMES("mod"), NAMES("pas"));
    ck_assert_int_eq(warnings.count, 1);
    const char *message = refusal(NAMES("mod"), NAMES("kdr"));
    assert_contains(message, "UTF-16");
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("catalogue-files");
    TCase *tests = add_catalogue_case(suite, "files");
    tcase_add_test(tests, ids_follow_neurons_order);
    tcase_add_test(tests, builtins_that_are_not_named_are_only_suggested);
    tcase_add_test(tests, a_file_replaces_a_builtin);
    tcase_add_test(tests, folders_give_only_their_visible_mod_files);
    tcase_add_test(tests, paths_that_give_nothing_are_refused);
    tcase_add_test(tests, copies_count_once);
    tcase_add_test(tests, rivals_for_a_wanted_name_are_refused);
    tcase_add_loop_test(tests, a_faulty_file_matters_only_if_wanted, 0, AX_COUNT_OF(faulty));
    tcase_add_test(tests, an_unreadable_file_is_blamed_for_a_missing_name);
    return suite;
}
