/* Mailboxes, against an unsorted list that is searched for every answer. */
#include <math.h>
#include <string.h>

#include "backend/common/columns.h"
#include "random.h"
#include "runner.h"

enum { N_INSTANCES = 100, N_POSITIONS = 104, ROOM = 3, N_VALUES = 2, MOST_PENDING = 64 };

static int connections_of(int instance)
{
    return instance % 5;
}

static int position_of(int instance)
{
    return N_POSITIONS - 1 - instance;
}

/* One cell's, copied away from where they were built. Connection n weighs n + 1. */
static ax_mailboxes *make_mailboxes(ax_arena *arena)
{
    int32_t first_kept[N_INSTANCES + 1] = {0}, position[N_INSTANCES], zero = 0;
    double weights[5 * N_INSTANCES];
    for (int i = 0; i < N_INSTANCES; i++) {
        first_kept[i + 1] = first_kept[i] + connections_of(i);
        position[i] = position_of(i);
    }
    for (int n = 0; n < AX_COUNT_OF(weights); n++)
        weights[n] = n + 1;
    ax_mechanism mechanism = {.sends_to_itself = true, .n_connection_values = N_VALUES};
    const ax_instances instances = {.mechanism = &mechanism, .count = N_INSTANCES};
    const ax_instances *of_cell = &instances;
    ax_census census = {&mechanism, &of_cell, &zero, N_INSTANCES, NULL, position, false};
    ax_backend_settings settings = {.self_event_room = ROOM, .spare_shares = 256};
    ax_group_spec spec = {.first_kept = first_kept, .kept_weights = weights};
    ax_tile_plan plan = {
        .settings = &settings, .spec = &spec, .placement.n_cells = 1, .first_target = &zero};

    ax_mailboxes *built = ax_build_mailboxes(&plan, &census, N_POSITIONS, arena);
    ck_assert_ptr_nonnull(built);
    ax_mailboxes *mail = ax_arena_array(arena, built->n_bytes, 1, sizeof(double));
    ck_assert_ptr_nonnull(mail);
    memcpy(mail, built, (size_t)built->n_bytes);
    memset(built, 0xFF, (size_t)mail->n_bytes);
    for (int p = 0; p < N_POSITIONS; p++)
        ax_mailbox_clear(mail, p);
    return mail;
}

/* In the order sent. */
typedef struct reference {
    ax_self_event events[MOST_PENDING];
    int count, movable; /* The latter is an index, or -1. */
} reference;

static ax_self_event take_out(reference *list, int index)
{
    ax_self_event taken = list->events[index];
    list->count--;
    memmove(list->events + index, list->events + index + 1,
            (size_t)(list->count - index) * sizeof taken);
    list->movable -= list->movable > index;
    return taken;
}

static bool sends_alike(ax_mailboxes *mail, int i, reference *list, double now_ms, uint64_t *seed)
{
    ax_self_event event = {now_ms + random_below(seed, 12) - 1, random_below(seed, 3),
                           random_below(seed, connections_of(i) + 1), 0};
    int capacity = ROOM * AX_MAX(connections_of(i) + 1, 256 / N_INSTANCES);
    int expected = list->count == capacity ? AX_TOO_MANY_PENDING : AX_NO_FAULT;
    if (event.time_ms < now_ms)
        expected = AX_EVENT_IN_THE_PAST;
    if (expected == AX_NO_FAULT && event.flag == 1)
        list->movable = list->count;
    if (expected == AX_NO_FAULT)
        list->events[list->count++] = event;
    int cause = event.connection == connections_of(i) ? -1 : event.connection;
    return ax_mailbox_send(mail, position_of(i), now_ms, cause, event.time_ms, event.flag) ==
           expected;
}

static bool moves_alike(ax_mailboxes *mail, int i, reference *list, double now_ms, uint64_t *seed)
{
    double time_ms = now_ms + random_below(seed, 12) - 1;
    int expected = time_ms < now_ms ? AX_EVENT_IN_THE_PAST : AX_NO_FAULT;
    if (list->movable < 0)
        expected = AX_NOTHING_TO_MOVE;
    if (expected == AX_NO_FAULT) {
        ax_self_event moved = take_out(list, list->movable);
        moved.time_ms = time_ms;
        list->movable = list->count;
        list->events[list->count++] = moved;
    }
    return ax_mailbox_move(mail, position_of(i), now_ms, time_ms) == expected;
}

static bool pops_alike(ax_mailboxes *mail, int i, reference *list, int step, uint64_t *seed)
{
    double before_ms = step + 1 - random_below(seed, 3);
    int first = 0;
    for (int k = 1; k < list->count; k++)
        if (list->events[k].time_ms < list->events[first].time_ms)
            first = k;
    ax_self_event got = {0};
    ax_pop_outcome outcome =
        ax_mailbox_pop(mail, position_of(i), ax_main_round(step, 1), before_ms, &got);
    if (list->count == 0 || list->events[first].time_ms >= before_ms)
        return outcome == AX_NONE_DUE;
    ax_self_event expected = take_out(list, first);
    if (expected.flag == 1)
        list->movable = -1;
    return outcome == AX_POPPED && got.time_ms == expected.time_ms && got.flag == expected.flag &&
           got.connection == expected.connection;
}

START_TEST(random_traffic_matches_a_plain_list)
{
    ax_arena arena = {0};
    ax_mailboxes *mail = make_mailboxes(&arena);
    reference *lists = AX_NEW(&arena, reference, N_INSTANCES);
    ck_assert_ptr_nonnull(lists);
    for (int i = 0; i < N_INSTANCES; i++)
        lists[i].movable = -1;
    uint64_t seed = 1;
    for (int step = 0; step < 300; step++) {
        bool is_alike = true;
        for (int n = 0; n < 10 * N_INSTANCES && is_alike; n++) {
            int i = random_below(&seed, N_INSTANCES), choice = random_below(&seed, 6);
            if (choice == 0)
                is_alike = moves_alike(mail, i, &lists[i], step, &seed);
            else if (choice <= 1 + i % 3)
                is_alike = sends_alike(mail, i, &lists[i], step, &seed);
            else
                is_alike = pops_alike(mail, i, &lists[i], step, &seed);
        }
        ck_assert_msg(is_alike, "they differ in step %d", step);
    }
    ax_arena_release(&arena);
}
END_TEST

START_TEST(clearing_restores_weights_and_drops_events)
{
    ax_arena arena = {0};
    ax_mailboxes *mail = make_mailboxes(&arena);
    for (int i = 0, n = 0; i < N_INSTANCES; i++) {
        int position = position_of(i);
        for (int c = 0; c <= connections_of(i); c++)
            for (int k = 0; k < N_VALUES; k++)
                ax_connection_row(mail, position, c)[k] = -1;
        ck_assert_int_eq(ax_mailbox_send(mail, position, 0, -1, 5, 1), AX_NO_FAULT);
        ax_mailbox_clear(mail, position);
        ck_assert(ax_due_times(mail)[position] == AX_NEVER_MS);
        ck_assert_int_eq(ax_mailbox_move(mail, position, 0, 1), AX_NOTHING_TO_MOVE);
        for (int c = 0; c <= connections_of(i); c++) {
            double weight = c < connections_of(i) ? ++n : 0;
            ck_assert_double_eq(ax_connection_row(mail, position, c)[0], weight);
            ck_assert_double_eq(ax_connection_row(mail, position, c)[1], 0);
        }
    }
    ax_arena_release(&arena);
}
END_TEST

START_TEST(a_chain_without_delay_ends_at_the_limit)
{
    ax_arena arena = {0};
    ax_mailboxes *mail = make_mailboxes(&arena);
    int position = position_of(0);
    ck_assert_int_eq(ax_mailbox_send(mail, position, 0, -1, NAN, 0), AX_EVENT_IN_THE_PAST);
    ax_mailbox_send(mail, position, 0, -1, 0, 0);
    for (int step = 0; step < 2; step++) {
        ax_self_event event;
        ax_round when = ax_main_round(step, 1);
        int n_received = 0;
        for (; ax_mailbox_pop(mail, position, when, AX_NEVER_MS, &event) == AX_POPPED; n_received++)
            ax_mailbox_send(mail, position, 0, -1, 0, 0);
        ck_assert_int_eq(n_received, 100000);
        ck_assert_int_eq(ax_mailbox_pop(mail, position, when, AX_NEVER_MS, &event), AX_ENDLESS);
    }
    ax_arena_release(&arena);
}
END_TEST

START_TEST(a_time_on_the_half_step_waits)
{
    ck_assert(ax_is_due(ax_main_round(40, 0.025), 1.0124));
    ck_assert(!ax_is_due(ax_main_round(40, 0.025), 1.0125 - 1e-12));
    ck_assert(ax_is_due(ax_early_round(40, 0.025), 0.9999));
    ck_assert(!ax_is_due(ax_early_round(40, 0.025), 1 - 1e-12));
    ck_assert(ax_is_due(ax_initial_round(), 0));
    ck_assert(!ax_is_due(ax_initial_round(), 1e-12));
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("mailbox");
    TCase *tests = add_case(suite, "mailbox");
    tcase_add_test(tests, random_traffic_matches_a_plain_list);
    tcase_add_test(tests, clearing_restores_weights_and_drops_events);
    tcase_add_test(tests, a_chain_without_delay_ends_at_the_limit);
    tcase_add_test(tests, a_time_on_the_half_step_waits);
    return suite;
}
