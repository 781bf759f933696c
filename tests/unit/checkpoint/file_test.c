/* The file: its frame, damage to it, how it is replaced, and one that must open for ever. */
#include <glob.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "rig.h"

enum { MOST_BYTES = 1 << 16, HEAD_BYTES = 12, END_BYTES = 16 };

typedef struct contents {
    size_t size;
    unsigned char bytes[MOST_BYTES];
} contents;

static void read_file(const char *path, contents *out)
{
    FILE *file = fopen(path, "rb");
    ck_assert_ptr_nonnull(file);
    out->size = fread(out->bytes, 1, MOST_BYTES, file);
    ck_assert(out->size < MOST_BYTES && fclose(file) == 0);
}

static void write_checkpoint(const contents *from, size_t size)
{
    /* Some file systems write a truncated file out at once. */
    (void)remove(checkpoint_path());
    FILE *file = fopen(checkpoint_path(), "wb");
    ck_assert(file && fwrite(from->bytes, 1, size, file) == size && fclose(file) == 0);
}

/* CRC-32 by its definition. */
static void write_sealed(contents *file)
{
    uint32_t rest = UINT32_MAX;
    for (size_t i = 0; i < file->size - 4; i++) {
        rest ^= file->bytes[i];
        for (int bit = 0; bit < 8; bit++)
            rest = rest & 1 ? rest >> 1 ^ 0xEDB88320U : rest >> 1;
    }
    for (size_t i = 0; i < 4; i++)
        file->bytes[file->size - 4 + i] = (unsigned char)(~rest >> 8 * i);
    write_checkpoint(file, file->size);
}

static const char lasting_path[] = OWN_FOLDER "/format-1.checkpoint";

/* Never change this or the next, which made that file. */
static axil_model *lasting_model(void)
{
    return model_from(
        "{'format': 1, 'run': {'tstop': 6, 'seed': 7}, 'cells': {"
        " 'ball': {" BALL ", 'paint': [{'on': 'all', 'insert': {'hh': {}, 'pas': {'g': 1e-4}}}],"
        "  'place': {'syn': {'at': 'soma(0.5)', 'mechanism': 'ExpSyn', 'set': {'tau': 1}},"
        "   'learn': {'at': 'soma(0.5)', 'mechanism': 'ExpSynSTDP'},"
        "   'spike': {'at': 'soma(0.5)', 'threshold': -10}}},"
        " 'noise': {'place': {'out': {'mechanism': 'NetStim',"
        "  'set': {'start': 0, 'interval': 0.1, 'noise': 0.5, 'number': 1e9}}}}},"
        " 'populations': {'balls': {'cell': 'ball', 'count': 2}, 'given': {'spikes': [[0.2]]},"
        "  'noise': {'cell': 'noise', 'count': 2}},"
        " 'projections': [{'from': 'noise', 'to': 'balls', 'target': 'learn', 'rule': 'one_to_one',"
        "   'weight': 0.001, 'delay': 0.5},"
        "  {'from': 'given', 'to': 'balls', 'target': 'syn', 'rule': 'all', 'weight': 0.002,"
        "   'delay': 3}],"
        " 'drives': [{'to': 'balls', 'target': 'syn', 'weight': 1e-4, 'regular': {'interval': "
        "0.2}}],"
        " 'record': {'v': {'population': 'balls', 'cell': 1, 'at': 'soma(0.5)'},"
        "  'ina': {'population': 'balls', 'at': 'soma(0.5)', 'variable': 'ina'},"
        "  'i': {'population': 'balls', 'of': 'learn', 'variable': 'i'}}}");
}

static void begin_lasting_run(axil_sim *sim)
{
    run_to(sim, 2);
    set_to(sim, "'population': 'balls', 'cell': 1, 'on': 'all', 'variable': 'hh.gkbar'", 0.03);
    set_to(sim, "'population': 'balls', 'on': 'all', 'variable': 'pas.g'", 2e-4);
    set_to(sim, "'population': 'balls', 'cell': 0, 'on': 'all', 'variable': 'ek'", -80);
    set_to(sim, "'projection': 1, 'variable': 'weight'", 0.003);
    inject(sim, "'population': 'given', 'cell': 0", 2.9, NULL);
    inject(sim, "'population': 'balls', 'cell': 1, 'of': 'syn'", 4, &(double){0.004});
}

static contents file, changed;
static axil_model *model;
static axil_sim *sim;

static void set_up(void)
{
    read_file(lasting_path, &file);
    changed = file;
    model = lasting_model();
    sim = create_sim(model, NULL);
}

static void tear_down(void)
{
    axil_sim_destroy(sim);
    axil_model_destroy(model);
}

/* The file was written after a cancel, at 2.25 ms. The tolerance is for other instruction sets and
 * C libraries; a lost event or state would show as millivolts. */
START_TEST(file_of_format_1_still_opens)
{
    axil_sim *plain = sim, *resumed = create_sim(model, NULL);
    begin_lasting_run(plain);
    results expected = empty_results(model);
    run_to(plain, 2.25);
    take_results(plain, &expected);
    release_results(&expected);
    expected = finish(plain, model);
    resume_from(resumed, lasting_path);
    results got = finish(resumed, model);
    ck_assert(got.n_samples == expected.n_samples && got.n_spikes >= expected.n_spikes);
    for (int trace = 0; trace < got.n_traces; trace++)
        ck_assert_double_lt(largest_gap(&got, &expected, trace), 1e-6);
    ck_assert_double_eq(reported(resumed, "spikes"), reported(plain, "spikes"));
    release_results(&got);
    release_results(&expected);
    axil_sim_destroy(resumed);
}
END_TEST

START_TEST(cut_or_damaged_file_changes_nothing)
{
    run_to(sim, 1);
    for (size_t size = 0; size < file.size; size += size < 40 || size > file.size - 40 ? 1 : 13) {
        write_checkpoint(&file, size);
        expect_refusal(sim, checkpoint_path(), size < 8 ? "is no checkpoint" : "is cut short");
    }
    for (size_t at = HEAD_BYTES; at < file.size; at += 7) {
        changed.bytes[at] ^= (unsigned char)(1U << at % 8);
        write_checkpoint(&changed, file.size);
        expect_refusal(sim, checkpoint_path(), "damaged");
        changed.bytes[at] = file.bytes[at];
    }
    write_checkpoint(&file, file.size + 1);
    expect_refusal(sim, checkpoint_path(), "damaged");
    results got = finish(sim, model), plain = simulate(model, NULL);
    sort_spikes(&got);
    expect_same(got, plain);
}
END_TEST

/* As a faulty program might write it. Some such files are valid, and some of those cannot run. */
START_TEST(wrong_contents_under_a_right_checksum_do_no_harm)
{
    int n_refused = 0;
    for (size_t at = HEAD_BYTES; at < file.size - END_BYTES; at++) {
        changed.bytes[at] ^= (unsigned char)(at % 3 ? 1U << at % 8 : 0xFF);
        write_sealed(&changed);
        changed.bytes[at] = file.bytes[at];
        axil_status status = axil_sim_resume(sim, checkpoint_path(), NULL);
        ck_assert(status == AXIL_OK || status == AXIL_E_INPUT);
        n_refused += status != AXIL_OK;
        if (status == AXIL_OK)
            (void)axil_sim_run(sim, axil_sim_time_ms(sim) + 0.3, NULL);
    }
    ck_assert_int_gt(n_refused, 0);
}
END_TEST

static void write_with_section(const char *tag)
{
    static const unsigned char rest[] = {3, 0, 0, 0, 0, 0, 0, 0, 'n', 'e', 'w'};
    size_t added = 4 + sizeof rest;
    changed.size = file.size + added;
    memcpy(changed.bytes + HEAD_BYTES, tag, 4);
    memcpy(changed.bytes + HEAD_BYTES + 4, rest, sizeof rest);
    memcpy(changed.bytes + HEAD_BYTES + added, file.bytes + HEAD_BYTES, file.size - HEAD_BYTES);
    write_sealed(&changed);
}

START_TEST(later_releases_can_add_sections)
{
    write_with_section("note");
    resume_from(sim, checkpoint_path());
    write_with_section("MORE");
    expect_refusal(sim, checkpoint_path(), "only a later release of Axil can read");
    file.bytes[8] = 2;
    write_sealed(&file);
    expect_refusal(sim, checkpoint_path(), "format 2; this release of Axil reads format 1");
}
END_TEST

static size_t count_drafts(void)
{
    text pattern = {0};
    append(&pattern, "%s.*.part", checkpoint_path());
    glob_t found = {0};
    size_t count = glob(pattern.chars, 0, NULL, &found) == 0 ? found.gl_pathc : 0;
    globfree(&found);
    free(pattern.chars);
    return count;
}

static void kill_self(int signal_number)
{
    (void)signal_number;
    (void)raise(SIGKILL);
}

/* A limit on the size of files stops a child at a chosen byte: with an error, or by killing it. */
START_TEST(write_that_does_not_end_leaves_the_last_checkpoint)
{
    write_checkpoint(&file, file.size);
    size_t n_drafts = count_drafts();
    pid_t child = fork();
    if (child == 0) {
        axil_sim *own = NULL;
        struct rlimit limit = {1000, 1000};
        if (axil_sim_create(
                model,
                &(axil_sim_options){sizeof(axil_sim_options), .threads = 1, .backend = "multicore"},
                &own, NULL) != AXIL_OK ||
            signal(SIGXFSZ, _i ? kill_self : SIG_IGN) == SIG_ERR ||
            setrlimit(RLIMIT_FSIZE, &limit) != 0)
            _exit(99);
        _exit(axil_sim_checkpoint(own, checkpoint_path(), NULL));
    }
    int status = 0;
    ck_assert_int_eq(waitpid(child, &status, 0), child);
    ck_assert(_i ? WIFSIGNALED(status) && WTERMSIG(status) == SIGKILL
                 : WIFEXITED(status) && WEXITSTATUS(status) == AXIL_E_PLATFORM);
    ck_assert_uint_eq(count_drafts(), n_drafts + (size_t)_i);
    resume_from(sim, checkpoint_path());
    ck_assert_double_eq(axil_sim_time_ms(sim), 2.25);
    save(sim);
}
END_TEST

START_TEST(wrong_paths_and_arguments_are_refused)
{
    ck_assert_int_eq(axil_sim_checkpoint(NULL, "x", NULL), AXIL_E_INPUT);
    ck_assert_int_eq(axil_sim_resume(sim, NULL, NULL), AXIL_E_INPUT);
    ck_assert_int_eq(axil_sim_checkpoint(sim, "", NULL), AXIL_E_INPUT);
    ck_assert_int_eq(axil_sim_checkpoint(sim, scratch_folder(), NULL), AXIL_E_INPUT);
    expect_refusal(sim, scratch_folder(), "is no regular file");
    text missing = {0};
    append(&missing, "%s/no/such/file", scratch_folder());
    ck_assert_int_eq(axil_sim_checkpoint(sim, missing.chars, NULL), AXIL_E_INPUT);
    expect_refusal(sim, missing.chars, "cannot be opened");
    free(missing.chars);
    run_to(sim, 1);
}
END_TEST

void add_file_tests(Suite *suite)
{
    TCase *tests = add_case(suite, "file");
    tcase_add_checked_fixture(tests, set_up, tear_down);
    tcase_add_test(tests, file_of_format_1_still_opens);
    tcase_add_test(tests, cut_or_damaged_file_changes_nothing);
    tcase_add_test(tests, wrong_contents_under_a_right_checksum_do_no_harm);
    tcase_add_test(tests, later_releases_can_add_sections);
    tcase_add_loop_test(tests, write_that_does_not_end_leaves_the_last_checkpoint, 0, 2);
    tcase_add_test(tests, wrong_paths_and_arguments_are_refused);
}
