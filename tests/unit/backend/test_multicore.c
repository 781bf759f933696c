/* The multicore back end through its own interface, with kernels short enough to follow by hand. */
#include <stdlib.h>

#include "backend/backend.h"
#include "mechanisms/mechanism.h"
#include "random.h"
#include "runner.h"
#include "support/memory.h"

/* Three tiles of cells abreast, and one with the last cell and padding. */
enum { N_CELLS = 1201, N_POINTS = 5, N_STEPS = 4, LINE = 17 };

static const char *const instruction_sets[] = {"baseline", "avx2", "avx512"};

static int64_t count_none(const ax_mechanism *mechanism)
{
    (void)mechanism;
    return 0;
}

static void copy_parameters(const ax_mechanism *mechanism, ax_conditions conditions,
                            const double *parameters, double *scratch, double *constants)
{
    (void)conditions;
    scratch[0] = 0;
    for (int32_t p = 0; p < mechanism->n_parameters; p++)
        constants[p] = parameters[p];
}

static const ax_setup_calls setup = {.count_shared = count_none, .derive = copy_parameters};
static const ax_parameter parameters[] = {{.name = "amount"}, {.role = AX_CELL_NUMBER}};

/* Each point adds its amount to a sum. One whose amount is negative faults once t passes its size.
 * The state takes events as digits: a weight, or a self-event's flag. A weight of 1 sends flag 7
 * for the same time and flag 8 for 1 ms later, which emits. */
static const char kernels[] =
    "AX_KERNEL void AX_NAME(currents)(const ax_step *step, ax_instance at) {\n"
    "    ax_add_to_link(at, 0, ax_constant(at, 0));\n"
    "}\n"
    "AX_KERNEL void AX_NAME(advance)(const ax_step *step, ax_instance at) {\n"
    "    ax_real amount = ax_constant(at, 0), zero = ax_splat(0);\n"
    "    ax_fault(at, ax_and(ax_less(amount, zero), ax_less(zero, amount + step->t_ms)),\n"
    "             AX_NO_CONVERGENCE, 17);\n"
    "    ax_set_state(at, 1, ax_constant(at, 1));\n"
    "}\n"
    "AX_KERNEL void AX_NAME(receive)(const ax_step *step, ax_instance at) {\n"
    "    ax_real t = ax_splat(step->t_ms), digit = ax_splat(step->flag);\n"
    "    if (step->flag == 0) digit = ax_connection_value(at, ax_splat(step->connection), 0);\n"
    "    ax_set_state(at, 0, ax_state(at, 0) * 10.0 + digit);\n"
    "    ax_send(step, at, ax_equal(digit, ax_splat(1)), t + 1.0, ax_splat(8), 1);\n"
    "    ax_send(step, at, ax_equal(digit, ax_splat(1)), t, ax_splat(7), 2);\n"
    "    ax_emit(step, at, ax_equal(digit, ax_splat(8)), t, 3);\n"
    "}\n";

/* Cells of one node, each with N_POINTS points that have two connections, weighing 1 and 2. */
typedef struct fixture {
    ax_mechanism mechanism;
    const ax_mechanism *by_id;
    ax_link link;
    ax_node_field fields[AX_FIELDS_PER_ION];
    double amounts[N_CELLS][N_POINTS], weights[2 * N_POINTS * N_CELLS];
    ax_values values[N_CELLS][2];
    ax_instances instances[N_CELLS];
    ax_lowered_cell cells[N_CELLS];
    const ax_lowered_cell *cell_list[N_CELLS];
    ax_stream_keys keys[N_CELLS];
    int32_t first_kept[N_POINTS * N_CELLS + 1];
    ax_probe probes[N_CELLS][3]; /* The sum, and both states of the last point. */
    ax_backend_context *context;
    ax_backend_group *group;
    ax_group_layout layout;
} fixture;

static void describe_cell(fixture *f, int32_t c)
{
    static const int32_t nodes[N_POINTS] = {0}, sources[N_POINTS] = {0, 1, 2, 3, 4}, root = -1;
    static const double zero = 0, one = 1;
    f->values[c][0].each = f->amounts[c];
    f->instances[c] = (ax_instances){.mechanism = &f->mechanism,
                                     .count = N_POINTS,
                                     .node = nodes,
                                     .scale.all = c % 2, /* Zero is not padding. */
                                     .parameters = f->values[c],
                                     .source = sources};
    f->cells[c] = (ax_lowered_cell){.n_nodes = 1,
                                    .height = 1,
                                    .parent = &root,
                                    .axial_uS = &zero,
                                    .capacitance_nF = &one,
                                    .leak_uS = &zero,
                                    .leak_drive_nA = &zero,
                                    .n_mechanisms = 1,
                                    .mechanisms = &f->instances[c],
                                    .n_targets = N_POINTS,
                                    .fields = f->fields,
                                    .n_emitters = N_POINTS};
    f->cell_list[c] = &f->cells[c];
    f->keys[c].cell = 3 * c;
    f->probes[c][0] = (ax_probe){c, {.mechanism = AX_FIELD, .column = AX_CURRENT}};
    f->probes[c][1] = (ax_probe){c, {.index = N_POINTS - 1, .column = 0}};
    f->probes[c][2] = (ax_probe){c, {.index = N_POINTS - 1, .column = 1}};
}

static fixture *describe(void)
{
    fixture *f = calloc(1, sizeof *f);
    ck_assert_ptr_nonnull(f);
    f->link = (ax_link){.value = AX_CURRENT, .is_written = true, .field = AX_CURRENT};
    f->fields[AX_CURRENT].is_live = true;
    f->by_id = &f->mechanism;
    f->mechanism = (ax_mechanism){
        .name = "tally",
        .n_parameters = 2,
        .parameters = parameters,
        .n_links = 1,
        .links = &f->link,
        .n_constants = 2,
        .n_states = 2,
        .n_scratch = 1,
        .n_shared_scratch = 1,
        .setup = &setup,
        .receives_events = true,
        .sends_to_itself = true,
        .emits_spikes = true,
        .can_fault = true,
        .n_connection_values = 1,
        .has_kernel = {[AX_CURRENTS] = true, [AX_ADVANCE] = true, [AX_RECEIVE] = true},
        .kernels = kernels};
    for (int32_t c = 0; c < N_CELLS; c++)
        describe_cell(f, c);
    for (int32_t n = 0; n < AX_COUNT_OF(f->weights); n++) {
        f->first_kept[n / 2 + 1] = n + 1;
        f->weights[n] = 1 + n % 2;
    }
    return f;
}

static void create(fixture *f, const char *instruction_set)
{
    setenv("AXIL_ISA", instruction_set, 1);
    setenv("AXIL_CACHE", scratch_folder(), 1);
    ax_backend_settings settings = {.dt_ms = 1,
                                    .v_limit_mV = 1000,
                                    .mechanisms = &f->by_id,
                                    .n_mechanisms = 1,
                                    .n_fields = AX_FIELDS_PER_ION,
                                    .self_event_room = 1,
                                    .spare_shares = 256,
                                    .sample_steps = N_STEPS,
                                    .max_period_steps = N_STEPS,
                                    .n_workers = 1};
    ax_group_spec spec = {.n_cells = N_CELLS,
                          .cells = f->cell_list,
                          .stream_keys = f->keys,
                          .n_probes = 3 * N_CELLS,
                          .probes = (const ax_probe *)f->probes,
                          .first_kept = f->first_kept,
                          .kept_weights = f->weights};
    ax_backend_failure failure = {0};
    bool made =
        ax_multicore_backend.open(&settings, &f->context, &failure) &&
        ax_multicore_backend.create_group(f->context, &spec, &f->group, &f->layout, &failure);
    ck_assert_msg(made, "%s", failure.message);
    ck_assert_int_eq(f->layout.n_tiles, 4);
}

static void destroy(fixture *f)
{
    ax_multicore_backend.destroy_group(f->group);
    ax_multicore_backend.close(f->context);
    free(f);
}

static ax_period_results run(const fixture *f, ax_batch batch)
{
    ax_backend_failure failure = {0};
    ax_period_results results = {0};
    bool ran = ax_multicore_backend.prepare(f->group, &batch, &failure) &&
               ax_multicore_backend.dispatch(f->group, &failure);
    for (int32_t task = 0; ran && task < f->layout.n_host_tasks; task++)
        ran = ax_multicore_backend.run_host_task(f->group, task, 0, &failure);
    ck_assert(ran && ax_multicore_backend.collect(f->group, &results, &failure));
    return results;
}

START_TEST(sums_keep_the_models_order_in_every_layout)
{
    fixture *f = describe();
    /* Cheap instances lie over their nodes. Costly ones are packed where that saves a vector, as
     * in the last tile, and ordered ones go singly. */
    f->mechanism.operations = _i % 3 == 0 ? 1 : 100000;
    f->mechanism.is_ordered = _i % 3 == 2;
    uint64_t seed = 1;
    for (int32_t c = 0; c < N_CELLS; c++)
        for (int i = 0; i < N_POINTS; i++)
            f->amounts[c][i] = 1.0 / (1 + random_below(&seed, 1000));
    create(f, instruction_sets[_i / 3]);
    run(f, (ax_batch){0});
    const double *sample = run(f, (ax_batch){.n_steps = N_STEPS}).samples;
    for (int32_t c = 0; c < N_CELLS; c++, sample += 3) {
        double sum = 0;
        for (int i = 0; i < N_POINTS; i++)
            sum += f->amounts[c][i];
        ck_assert_msg(sample[0] == sum && sample[2] == f->keys[c].cell, "cell %d", c);
    }
    destroy(f);
}
END_TEST

START_TEST(events_merge_in_order_and_a_reset_forgets_them)
{
    enum { CELL = 1100, TARGET = CELL * N_POINTS + N_POINTS - 1 };
    static const ax_event events[] = {{0.25, 0}, {0.25, 1}, {1.25, 1}, {1.375, 1}, {3, 0}};
    static const ax_delivery deliveries[] = {
        {0, TARGET, 0, 2}, {1, TARGET, 2, 2}, {3, TARGET, 4, 1}};
    static const int32_t first_delivery[] = {0, 0, 0, 3, 3};
    fixture *f = describe();
    create(f, instruction_sets[_i]);
    for (int again = 0; again < 2; again++) {
        run(f, (ax_batch){0});
        ax_period_results results = run(f, (ax_batch){.n_steps = N_STEPS,
                                                      .n_events = AX_COUNT_OF(events),
                                                      .n_deliveries = AX_COUNT_OF(deliveries),
                                                      .events = events,
                                                      .deliveries = deliveries,
                                                      .first_delivery = first_delivery});
        /* The last flag 8 is still pending. */
        ck_assert_double_eq(results.samples[3 * CELL + 1], 12728217);
        ck_assert_int_eq(results.n_emissions, 1);
        ax_emission spike = results.emissions[0];
        ck_assert(spike.time_ms == 1.25 && spike.steps_done == 2 && spike.cell == CELL &&
                  spike.source == N_POINTS - 1);
    }
    destroy(f);
}
END_TEST

START_TEST(the_earliest_fault_of_the_lowest_cell_is_named)
{
    fixture *f = describe();
    f->amounts[3][0] = -2.5;
    f->amounts[700][4] = f->amounts[701][0] = f->amounts[1100][0] = -1.5;
    create(f, instruction_sets[_i]);
    ck_assert(!run(f, (ax_batch){0}).health.failed);
    ax_health health = run(f, (ax_batch){.n_steps = N_STEPS}).health;
    ck_assert(health.failed && health.fault == AX_NO_CONVERGENCE && health.line == LINE);
    ck_assert_int_eq(health.steps_done, 2);
    ck_assert_int_eq(health.cell, 700);
    ck_assert(!run(f, (ax_batch){0}).health.failed);
    destroy(f);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("multicore");
    TCase *tests = add_case(suite, "kernels");
    int n_sets = AX_COUNT_OF(instruction_sets);
    tcase_add_loop_test(tests, sums_keep_the_models_order_in_every_layout, 0, 3 * n_sets);
    tcase_add_loop_test(tests, events_merge_in_order_and_a_reset_forgets_them, 0, n_sets);
    tcase_add_loop_test(tests, the_earliest_fault_of_the_lowest_cell_is_named, 0, n_sets);
    return suite;
}
