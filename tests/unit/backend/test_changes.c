/* Reading, writing and updating between periods, against probes and against new groups. */
#include <malloc.h>
#include <stdlib.h>
#include <string.h>

#include "rig.h"
#include "runner.h"

enum { MOST_VALUES = N_CELLS * PROBES_PER_CELL };

static const int alike[N_CELLS];

static void read_probed(rig *r, double *values)
{
    MUST(r, read_values, r->group, r->probes, r->spec.n_probes, values);
}

static double read_one(rig *r, ax_probe place)
{
    double value = 0;
    MUST(r, read_values, r->group, &place, 1, &value);
    return value;
}

static void write_one(rig *r, ax_probe place, double value)
{
    MUST(r, write_values, r->group, &place, 1, &value);
}

static void check_same(const rig *r, const double *values, const double *expected)
{
    ck_assert_mem_eq(values, expected, (size_t)r->spec.n_probes * sizeof *values);
}

/* Rounds take columns from uniform to varying and back, in some tiles and in all. */
static void choose_seeds(int round, int *seeds)
{
    for (int c = 0; c < N_CELLS; c++) {
        const int choices[] = {c == 70 ? 9 : 0, 0, c % 30 == 0 ? -c : 0, c + 1, -3, 2 * c + 1};
        seeds[c] = choices[round % 6];
    }
}

START_TEST(what_is_read_is_what_probes_sample)
{
    static const char *const instruction_sets[] = {"avx512", "baseline"};
    setenv("AXIL_ISA", instruction_sets[_i], 1);
    int seeds[N_CELLS];
    choose_seeds(3, seeds);
    rig *r = create_rig(seeds, 0);
    const double *samples = run_rig(r, -1).samples;
    static double values[MOST_VALUES];
    read_probed(r, values);
    check_same(r, values, samples);
    for (int32_t i = 0; i < r->spec.n_probes; i += 997)
        ck_assert_double_eq(read_one(r, r->probes[i]), samples[i]);

    ax_probe unrecorded = {0, {.mechanism = MIXER, .column = COPY_OF_V}};
    ck_assert(!r->backend->read_values(r->group, &unrecorded, 1, values, &r->failure));
    ck_assert_str_eq(r->failure.message, "a value that was asked for is not stored");
    destroy_rig(r);
}
END_TEST

START_TEST(an_updated_group_keeps_its_state_and_goes_on_as_a_new_one)
{
    static double before[MOST_VALUES], after[MOST_VALUES];
    int old_seeds[N_CELLS] = {0}, seeds[N_CELLS];
    rig *r = create_rig(alike, 0);
    for (int round = 0; round < 7; round++) {
        run_rig(r, -1);
        read_probed(r, before);
        if (round == 2 || round == 6) {
            r->global += 0.25;
            MUST(r, update_globals, r->context);
        }
        choose_seeds(round < 6 ? round : 5, seeds); /* At last, only the global changes. */
        update_rig(r, old_seeds, seeds);
        memcpy(old_seeds, seeds, sizeof seeds);
        read_probed(r, after);
        check_same(r, after, before);

        rig *fresh = create_rig(seeds, r->global);
        MUST(fresh, write_values, fresh->group, fresh->probes, fresh->spec.n_probes - 1, before);
        check_same(r, run_rig(r, -1).samples, run_rig(fresh, -1).samples);
        check_same(r, reset_rig(r).samples, reset_rig(fresh).samples);
        check_same(r, run_rig(r, -1).samples, run_rig(fresh, -1).samples);
        destroy_rig(fresh);
    }
    destroy_rig(r);
}
END_TEST

START_TEST(weights_and_pending_events_outlast_an_update)
{
    enum { CELL = 140, NODE = 9, TARGET = CELL * N_NODES + NODE };
    ax_probe first = {CELL, {.mechanism = AX_KEPT_WEIGHT, .index = NODE}}, second = first;
    second.observable.column = 1;
    ax_probe digits = {CELL, {.mechanism = MIXER, .index = NODE, .column = DIGITS}};
    rig *r = create_rig(alike, 0);
    ck_assert_double_eq(read_one(r, second), 2);
    run_rig(r, TARGET);
    write_one(r, second, 4);
    int seeds[N_CELLS];
    choose_seeds(3, seeds);
    update_rig(r, alike, seeds);
    run_rig(r, TARGET);
    ck_assert_double_eq(read_one(r, digits), 247);
    reset_rig(r);
    ck_assert_double_eq(read_one(r, first), 1);
    ck_assert_double_eq(read_one(r, second), 4);
    destroy_rig(r);
}
END_TEST

static void set_voltages(rig *r, int32_t c, double v_mV)
{
    for (int32_t node = 0; node < N_NODES; node++)
        write_one(r, (ax_probe){c, {.mechanism = AX_VOLTAGE, .index = node}}, v_mV);
}

START_TEST(a_written_voltage_fires_if_it_is_above_threshold_a_step_later)
{
    rig *r = create_rig(alike, 0);
    /* A step leaves between a fifth and a half of the voltage; the threshold is 10 mV. */
    set_voltages(r, 20, 11);
    set_voltages(r, 120, 1e3);
    ax_period_results results = run_rig(r, -1);
    ck_assert_int_eq(results.n_crossings, 1);
    ck_assert(results.crossings[0].cell == 120 && results.crossings[0].steps_done == 1);
    destroy_rig(r);
}
END_TEST

static ax_device_counters count_calls(const rig *r)
{
    return r->backend->count_device_calls ? r->backend->count_device_calls(r->context)
                                          : (ax_device_counters){0};
}

static size_t heap_bytes(void)
{
    struct mallinfo2 heap = mallinfo2();
    return heap.uordblks + heap.hblkhd;
}

START_TEST(repeated_updates_take_no_more_memory)
{
    int varied[N_CELLS];
    choose_seeds(0, varied);
    rig *r = create_rig(alike, 0);
    size_t early_bytes = 0;
    int64_t early_allocations = 0;
    for (int round = 0; round < 500; round++) {
        update_rig(r, alike, varied);
        update_rig(r, varied, alike);
        if (round == 0)
            early_allocations = count_calls(r).allocations;
        if (round == 20) /* Once the allocator's own caches are full. */
            early_bytes = heap_bytes();
    }
    /* One column a round would be a megabyte. */
    ck_assert_uint_le(heap_bytes(), early_bytes + 20000);
    ck_assert_int_eq(count_calls(r).allocations, early_allocations);
    destroy_rig(r);
}
END_TEST

START_TEST(copies_are_few_and_periods_make_no_more)
{
    static double values[MOST_VALUES];
    rig *r = create_rig(alike, 0);
    ax_device_counters start = count_calls(r);
    run_rig(r, 0);
    ax_device_counters ran = count_calls(r);
    int seeds[N_CELLS];
    choose_seeds(3, seeds);
    read_probed(r, values);
    MUST(r, write_values, r->group, r->probes, r->spec.n_probes - 1, values);
    update_rig(r, alike, seeds);
    ax_device_counters changed = count_calls(r);
    /* The list of tiles; the tiles, five times; a larger allocation; the new columns; and where
     * the tiles now find the constants that they shared. */
    ck_assert_int_le(changed.copies - ran.copies, 9);
    update_rig(r, seeds, seeds);
    run_rig(r, 0);
    ck_assert_int_eq(count_calls(r).copies - changed.copies, ran.copies - start.copies);
    ck_assert_int_eq(count_calls(r).allocations, changed.allocations);
    destroy_rig(r);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("changes");
    TCase *tests = add_case(suite, "between periods");
    tcase_add_loop_test(tests, what_is_read_is_what_probes_sample, 0, 2);
    tcase_add_test(tests, an_updated_group_keeps_its_state_and_goes_on_as_a_new_one);
    tcase_add_test(tests, weights_and_pending_events_outlast_an_update);
    tcase_add_test(tests, a_written_voltage_fires_if_it_is_above_threshold_a_step_later);
    tcase_add_test(tests, repeated_updates_take_no_more_memory);
    tcase_add_test(tests, copies_are_few_and_periods_make_no_more);
    return suite;
}
